"""Which top-level names the project's dependencies account for. A *distribution* is what a requirement names."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator

from edgewise.languages.base import MissingDependencies
from edgewise.languages.python.configuration import Configuration, found, read_configuration, strings, table
from edgewise.languages.python.shapes import words
from edgewise.workspace.files import ProjectFiles

WIDELY_USED = words(
    "aiohttp anyio asgiref attr attrs babel boto3 botocore bs4 celery certifi cffi chardet click colorama "
    "cryptography cv2 dateutil django docutils dotenv fastapi flask h11 httpcore httpx hypothesis idna itsdangerous "
    "jinja2 jsonschema jwt lxml markupsafe matplotlib mock numpy openpyxl packaging pandas pil pip pkg_resources "
    "pluggy psutil psycopg psycopg2 pydantic pygments pytest pytz redis requests rest_framework rich scipy setuptools "
    "six sklearn sphinx sqlalchemy starlette tensorflow toml tomli torch tqdm trio twisted typer typing_extensions "
    "urllib3 uvicorn werkzeug yaml zope _typeshed"
)
"""These count as libraries even where nothing declares them. All names here are in lower case."""

# Standard in some supported version, though perhaps not in the one that runs edgewise.
SOMETIMES_STANDARD = words(
    "annotationlib asynchat asyncore cgi compression crypt distutils imghdr imp lib2to3 pipes smtpd telnetlib __main__"
)

_IMPORTED_AS = {
    "beautifulsoup4": "bs4",
    "djangorestframework": "rest_framework",
    "django_filter": "django_filters",
    "factory_boy": "factory",
    "gitpython": "git",
    "grpcio": "grpc",
    "mysqlclient": "mysqldb",
    "opencv_python": "cv2",
    "pillow": "pil",
    "protobuf": "google",
    "pycryptodome": "crypto",
    "pymongo": "bson",
    "pytest": "_pytest",
    "scikit_image": "skimage",
    "scikit_learn": "sklearn",
}
_AFFIXES = re.compile(r"^(python_|py|django_|flask_|types_)|(_python|_py|_binary|_stubs|py)$")
_REQUIREMENT = re.compile(r"(?m)^[ \t]*(?:- +)?([A-Za-z0-9][\w.-]*)[ \t]*(?:$|[\[(<>=!~;@#\\])")
_LISTED_IN_CODE = re.compile(
    r"(?is)(?:require[sd]?|requirements|deps|dependencies)\w*\s*=\s*[\[({](.*?)[\])}]\s*,?\s*$", re.M
)
_QUOTED = re.compile(r"""["']([^"'\n]+)["']""")
_REQUIRED = (("project", "dependencies"), ("options", "install_requires"))
_OPTIONAL = (
    ("project", "optional-dependencies", "*"),
    ("dependency-groups", "*"),
    ("build-system", "requires"),
    ("tool", "uv", "dev-dependencies"),
    ("tool", "pdm", "dev-dependencies", "*"),
    ("tool", "hatch", "envs", "*", "dependencies"),
    ("options", "tests_require"),
    ("options.extras_require", "*"),
    ("testenv", "deps"),
    ("package", "*", "name"),
    ("packages", "*", "name"),
)
_REQUIRED_TABLE = ("tool", "poetry", "dependencies")
_OPTIONAL_TABLES = (
    ("tool", "poetry", "dev-dependencies"),
    ("tool", "poetry", "group", "*", "dependencies"),
    ("packages",),
    ("dev-packages",),
    ("default",),
    ("develop",),
)
_INSTALLERS = {"uv.lock": "uv sync", "poetry.lock": "poetry install", "pdm.lock": "pdm install"}


def library_names(files: ProjectFiles) -> list[str]:
    """In lower case. A distribution's name only suggests those of its modules, so each gives a few."""
    declared = {name for path in files.project_files for name in _distributions(files, path)}
    names = {name for distribution in declared for name in _module_names(distribution)}
    names.update(entry.partition(".")[0].lower() for entry in _installed(files) if "-" not in entry)
    return sorted(filter(str.isidentifier, names))


def missing(files: ProjectFiles) -> MissingDependencies | None:
    """What the root project requires in any case, and that its own environment lacks, or else the active one."""
    entries = _installed(files) or _installed(files, filter(None, map(os.environ.get, ("VIRTUAL_ENV", "CONDA_PREFIX"))))
    installed = {_normal(entry.partition("-")[0]) for entry in entries if entry.endswith(("-info", ".egg-link"))}
    required: set[str] = set()
    for path in {"pyproject.toml", "setup.cfg", "requirements.txt"}.intersection(files.project_files):
        text = files.text(path) or ""
        listed = text.splitlines() if path.endswith(".txt") else _required(read_configuration(path, text))
        required.update(_named(line for line in listed if ";" not in line))
    names = sorted(required - installed - {"python"})
    command = next((_INSTALLERS[lock] for lock in _INSTALLERS if lock in files.project_files), None)
    plain = "pip install -r requirements.txt" if "requirements.txt" in files.project_files else "pip install -e ."
    if not entries and command != "uv sync":
        command = f"python -m venv .venv && .venv/bin/{plain}"
    return MissingDependencies(names, command or plain) if names else None


def _distributions(files: ProjectFiles, path: str) -> Iterator[str]:
    name, text = posixpath.basename(path), files.text(path) or ""
    if name == "setup.py":
        return _named(each for listed in _LISTED_IN_CODE.findall(text) for each in _QUOTED.findall(listed))
    if name.endswith((".txt", ".in", ".yml")):
        return _named([text, *re.findall(r"#egg=([\w.-]+)", text)])
    if name.endswith(".lock") and name != "Pipfile.lock":
        return _named(re.findall(r'(?m)^name = "(.*)"', text))  # These are too long to parse whole.
    settings = read_configuration(name, text)
    tables = (table(each) for keys in (_REQUIRED_TABLE, *_OPTIONAL_TABLES) for each in found(settings, *keys))
    listed = [each for keys in (*_REQUIRED, *_OPTIONAL) for each in strings(settings, *keys)]
    return _named([*listed, *(key for each in tables for key in each)])


def _required(settings: Configuration) -> list[str]:
    listed = [line for keys in _REQUIRED for each in strings(settings, *keys) for line in each.splitlines()]
    return listed + [name for name, version in table(settings, *_REQUIRED_TABLE).items() if isinstance(version, str)]


def _named(requirements: Iterable[str]) -> Iterator[str]:
    return (_normal(name) for each in requirements for name in _REQUIREMENT.findall(each))


def _normal(distribution: str) -> str:
    return re.sub(r"[-_.]+", "_", distribution).lower()


def _module_names(distribution: str) -> set[str]:
    bare = _AFFIXES.sub("", distribution)
    namespace = distribution.partition("_")[0]
    return {distribution, bare, bare.replace("_", ""), namespace, _IMPORTED_AS.get(distribution, "")}


def _installed(files: ProjectFiles, environments: Iterable[str] = (".venv", "venv")) -> list[str]:
    """The entries of the `site-packages`, by default of the project's own environment."""
    libraries = [f"{each}/lib" for each in environments]
    versions = [f"{each}/{version}" for each in libraries for version in files.folder(each) if version.startswith("py")]
    return [entry for version in versions for entry in files.folder(f"{version}/site-packages")]
