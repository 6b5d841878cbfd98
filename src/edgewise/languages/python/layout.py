"""The sub-projects of a repository, and the folders from which each one's imports start."""

import posixpath
import re
import shlex

from msgspec import Struct

from edgewise.languages.python.configuration import Configuration, read_configuration, strings, table
from edgewise.languages.python.dependencies import library_names
from edgewise.workspace.files import ProjectFiles, folders_above, join

_MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py")
_TOOL_FILES = ("pytest.ini", ".pytest.ini", "pytest.toml", "tox.ini", "mypy.ini", "ty.toml", "pyrightconfig.json")
_PACKAGE_DIR = re.compile(r"package_dir\s*=\s*\{([^}]*)")
_LITERAL_PAIR = re.compile(r"""["']([\w.]*)["']\s*:\s*["']([^"']*)["']""")
_CONFIGURED_PAIR = re.compile(r"(?m)^\s*([\w.]*)\s*=\s*(\S+)")
_ENTRY_POINT = re.compile(r"""=\s*["']?([\w.]+):([\w.]+)["']?\s*[,\]]*\s*$""", re.MULTILINE)
# Where tools are told the source roots, in `pyproject.toml` under `tool`; `*` is each item of a list.
_ROOT_SETTINGS = (
    ("setuptools", "packages", "find", "where"),
    ("poetry", "packages", "*", "from"),
    ("pdm", "build", "package-dir"),
    ("maturin", "python-source"),
    ("uv", "build-backend", "module-root"),
    ("hatch", "build", "targets", "wheel", "sources"),
    ("ty", "environment", "root"),
    ("ty", "environment", "extra-paths"),
    ("pyright", "extraPaths"),
    ("pyright", "executionEnvironments", "*", "root"),
    ("pyright", "executionEnvironments", "*", "extraPaths"),
)
_PYTEST_SETTINGS = (("pytest", "ini_options", "pythonpath"), ("pytest", "pythonpath"), ("tool:pytest", "pythonpath"))


class Layout(Struct):
    """`projects` maps each sub-project's folder to its source roots.

    `packages` gives the folder of each package that has another name than that. `entries` holds, by module name, what
    the projects declare as scripts and plug-ins. `libraries` are the top-level names that dependencies account for.
    """

    projects: dict[str, list[str]]
    packages: dict[str, str] = {}
    entries: dict[str, list[str]] = {}
    libraries: list[str] = []

    def roots_of(self, path: str) -> list[str]:
        """The source roots of the projects around a file, innermost first."""
        return list(dict.fromkeys(root for f in folders_above(path) for root in self.projects.get(f, ())))

    def all_roots(self) -> list[str]:
        return list(dict.fromkeys(root for roots in self.projects.values() for root in roots))


def find_layout(files: ProjectFiles) -> Layout:
    sources = set(files.sources)
    folders = {folder for path in sources for folder in folders_above(path)}

    def is_package(folder: str) -> bool:
        return f"{folder}/__init__.py".lstrip("/") in sources

    layout = Layout({}, {}, {}, library_names(files))
    declared: dict[str, list[str]] = {"": []}
    for path in files.named(*_MANIFESTS, *_TOOL_FILES):
        folder, name = posixpath.split(path)
        if folder not in folders or (name == "setup.py" and is_package(folder)):
            continue
        text = files.text(path) or ""
        settings = read_configuration(name, text)
        moved = _package_folders(name, text, settings)
        roots = [*_declared_roots(name, settings), *filter(None, [moved.pop("", "")])]
        if roots or name in _MANIFESTS:
            declared.setdefault(folder, []).extend(roots)
        layout.packages |= {package: at for package in moved if (at := join(folder, moved[package])) in folders}
        for module, function in _ENTRY_POINT.findall(text) if name in _MANIFESTS else ():
            layout.entries.setdefault(module, []).append(function)
    for folder, named in sorted(declared.items()):
        usual = [root for name in ("src", "lib", "python") if (root := join(folder, name)) and not is_package(root)]
        found = [*(join(folder, name) for name in named), *usual[:1], folder, *usual[1:]]
        layout.projects[folder] = [root for root in dict.fromkeys(found) if root is not None and root in folders]
    if is_package("") and files.root.name.isidentifier() and "" not in layout.packages.values():
        layout.packages[files.root.name] = ""
    return layout


def _declared_roots(name: str, settings: Configuration) -> list[str]:
    tools = {"ty.toml": {"ty": settings}, "pyrightconfig.json": {"pyright": settings}}.get(name, settings)
    tools = table(settings, "tool") if name == "pyproject.toml" else tools
    packages = strings(tools, "hatch", "build", "targets", "wheel", "packages")
    roots = [posixpath.dirname(package.rstrip("/")) for package in packages]
    roots += [root for keys in _ROOT_SETTINGS for root in strings(tools, *keys)]
    roots += [root for keys in _PYTEST_SETTINGS for listed in strings(tools, *keys) for root in _words(listed)]
    for listed in strings(tools, "mypy", "mypy_path"):
        roots += re.split(r"\s*[,:]\s*", listed.replace("$MYPY_CONFIG_FILE_DIR", "."))
    return roots + list(strings(tools, "options.packages.find", "where"))


def _package_folders(name: str, text: str, settings: Configuration) -> dict[str, str]:
    """Setuptools' `package_dir`: the folder of each package, and under the empty name that of all others."""
    if name == "setup.py":
        return dict(_LITERAL_PAIR.findall("".join(_PACKAGE_DIR.findall(text))))
    if name == "setup.cfg":
        return dict(_CONFIGURED_PAIR.findall("".join(strings(settings, "options", "package_dir"))))
    listed = table(settings, "tool", "setuptools", "package-dir")
    return {package: folder for package, folder in listed.items() if isinstance(folder, str)}


def _words(listed: str) -> list[str]:
    try:
        return shlex.split(listed)
    except ValueError:
        return []
