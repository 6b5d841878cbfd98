"""The sub-projects of a repository, and the folders from which each one's imports start."""

import configparser
import contextlib
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from edgewise.workspace.files import ProjectFiles, folders_above, join

_PACKAGE_DIR = re.compile(r"""package_dir\s*=\s*\{\s*["']{2}\s*:\s*["']([^"']+)""")
_ENTRY_POINT = re.compile(r"""=\s*["']?([\w.]+):([\w.]+)["']?\s*[,\]]*\s*$""", re.MULTILINE)
# Where build and type-checking tools are told the source roots; `*` is each item of a list.
_ROOT_SETTINGS = (
    ("setuptools", "packages", "find", "where"),
    ("setuptools", "package-dir", ""),
    ("poetry", "packages", "*", "from"),
    ("pdm", "build", "package-dir"),
    ("maturin", "python-source"),
    ("uv", "build-backend", "module-root"),
    ("hatch", "build", "targets", "wheel", "sources"),
    ("pytest", "ini_options", "pythonpath"),
    ("pytest", "pythonpath"),
    ("ty", "environment", "root"),
    ("ty", "environment", "extra-paths"),
    ("pyright", "extraPaths"),
    ("mypy", "mypy_path"),
)


class Layout(Struct):
    """`projects` maps each sub-project's folder to its source roots. `package` names a root that is itself one.

    `entries` holds, by module name, what the projects declare as scripts and plug-ins.
    """

    projects: dict[str, list[str]]
    package: str = ""
    entries: dict[str, list[str]] = {}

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

    entries: dict[str, list[str]] = {}
    declared: dict[str, list[str]] = {"": []}
    for path in files.named("pyproject.toml", "setup.cfg", "setup.py"):
        folder = path.rpartition("/")[0]
        if folder in folders and not (path.endswith(".py") and is_package(folder)):
            declared.setdefault(folder, []).extend(_declared_roots(path, files.text(path) or ""))
            for module, name in _ENTRY_POINT.findall(files.text(path) or ""):
                entries.setdefault(module, []).append(name)
    projects = {}
    for folder, named in sorted(declared.items()):
        usual = [root for name in ("src", "lib", "python") if (root := join(folder, name)) and not is_package(root)]
        roots = [*(join(folder, name) for name in named), *usual[:1], folder, *usual[1:]]
        projects[folder] = [root for root in dict.fromkeys(roots) if root is not None and root in folders]
    return Layout(projects, files.root.name if is_package("") and files.root.name.isidentifier() else "", entries)


def _declared_roots(path: str, text: str) -> list[str]:
    if path.endswith(".py"):
        return _PACKAGE_DIR.findall(text)
    with contextlib.suppress(tomllib.TOMLDecodeError, configparser.Error, RecursionError):
        if path.endswith(".cfg"):
            parser = configparser.ConfigParser(interpolation=None)
            parser.read_string(text)
            return re.findall(r"(?m)^\s*=\s*(\S+)", parser.get("options", "package_dir", fallback=""))
        tools = tomllib.loads(text).get("tool")
        packages = _strings(tools, ("hatch", "build", "targets", "wheel", "packages"))
        named = [root for keys in _ROOT_SETTINGS for root in _strings(tools, keys)]
        return [package.rstrip("/").rpartition("/")[0] for package in packages] + named
    return []


def _strings(value: Any, keys: tuple[str, ...]) -> Iterator[str]:
    if isinstance(value, list) and keys[:1] in ((), ("*",)):
        for item in value:
            yield from _strings(item, keys[1:])
    elif keys and isinstance(value, dict):
        yield from _strings(value.get(keys[0]), keys[1:])
    elif not keys and isinstance(value, str):
        yield value
