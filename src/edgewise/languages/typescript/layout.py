"""What the project files say: compiler settings by folder, and the packages that live in the repository."""

import fnmatch
import posixpath
import re
from typing import Any

from msgspec import Struct

from edgewise.workspace.files import ProjectFiles, folders_above, join, lenient_json

_LISTED_FOLDER = re.compile(r"^\s*-\s*['\"]?([^'\"#\s]+)", re.MULTILINE)
_DEPENDENCY_KEYS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_OTHER_PLATFORMS = frozenset({"browser", "react-native", "deno", "bun", "worker"})
_MOST_EXTENDED = 32

Patterns = dict[str, list[str]]
"""Specifiers, with at most one `*`, and the paths from the root that each stands for."""


class Config(Struct, array_like=True):
    """The settings in force below a folder. `base` is `baseUrl`, and `built` pairs `outDir` with `rootDir`."""

    file: str
    paths: Patterns = {}
    base: str | None = None
    root_folders: list[str] = []
    built: list[tuple[str, str]] = []


class Package(Struct, array_like=True):
    """`exports` has the keys of package.json's. A `linked` package is one that the others use in place.

    `programs` are the files under `bin`.
    """

    name: str
    exports: Patterns
    imports: Patterns
    dependencies: list[str]
    linked: bool
    programs: list[str]


class Layout(Struct, array_like=True):
    """Both are by folder."""

    configs: dict[str, Config]
    packages: dict[str, Package]


def find_layout(files: ProjectFiles) -> Layout:
    packages = _packages(files)
    configs: dict[str, Config] = {}
    reader = ConfigReader(files, packages)
    waiting = files.named("tsconfig.json") + files.named("jsconfig.json")
    for path in waiting:
        config = configs.setdefault(posixpath.dirname(path), Config(path))
        reader.apply(path, config)
        # A config that only lists references leaves the settings to those, which may have any name.
        for reference in _of_type(read_json(files, path).get("references"), list):
            target = reader.locate(posixpath.dirname(path), _of_type(_of_type(reference, dict).get("path"), str))
            if target and target not in waiting:
                waiting.append(target)
    return Layout(configs, packages)


def read_json(files: ProjectFiles, path: str) -> dict[str, Any]:
    """An object from JSON with comments and trailing commas; empty if the file is broken."""
    try:
        found: dict[str, Any] = _of_type(lenient_json(files.text(path) or ""), dict)
    except (ValueError, RecursionError):
        return {}
    return found


def _of_type(value: object, kind: type) -> Any:
    return value if isinstance(value, kind) else kind()


def strings(value: object) -> list[str]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]


class ConfigReader:
    def __init__(self, files: ProjectFiles, packages: dict[str, Package]) -> None:
        self._files = files
        self._known = set(files.project_files)
        self._folders = {package.name: folder for folder, package in packages.items() if package.name}

    def locate(self, folder: str, relative: str) -> str | None:
        path = join(folder, relative) if relative else None
        spellings = (path, f"{path}.json", posixpath.join(path, "tsconfig.json")) if path is not None else ()
        return next((each for each in spellings if each in self._known), None)

    def options(self, path: str) -> dict[str, tuple[Any, str]]:
        """The compiler options, each with the folder of the file that set it."""
        found: dict[str, tuple[Any, str]] = {}
        waiting, seen = [path], set[str]()
        while waiting and len(seen) < _MOST_EXTENDED:
            if (each := waiting.pop()) not in seen:
                seen.add(each)
                table, folder = read_json(self._files, each), posixpath.dirname(each)
                found = {k: (v, folder) for k, v in _of_type(table.get("compilerOptions"), dict).items()} | found
                waiting += filter(None, (self._extended(folder, name) for name in strings(table.get("extends"))))
        return found

    def _extended(self, folder: str, specifier: str) -> str | None:
        if specifier.startswith("."):
            return self.locate(folder, specifier)
        name, rest = split_specifier(specifier)
        return self.locate(self._folders[name], rest) if name in self._folders else None

    def apply(self, path: str, config: Config) -> None:
        """Add a file's settings to those that the folder has so far."""
        options, own = self.options(path), posixpath.dirname(path)

        def located(folder: str, value: object) -> list[str]:
            found = (
                join(own, "." + each.removeprefix("${configDir}"))
                if each.startswith("${configDir}")
                else join(folder, each)
                for each in (spelled.replace("\\", "/") for spelled in strings(value))
            )
            return [each for each in found if each is not None]

        def folders(key: str) -> list[str]:
            return located(options[key][1], options[key][0]) if key in options else []

        base = next(iter(folders("baseUrl")), None)
        patterns, folder = options.get("paths", ({}, ""))
        for pattern, targets in _of_type(patterns, dict).items():
            config.paths.setdefault(pattern, located(folder if base is None else base, targets))
        config.base = base if config.base is None else config.base
        config.root_folders = config.root_folders or folders("rootDirs")
        sources = folders("rootDir") or [posixpath.join(own, "src"), own]
        config.built += [(out, source) for out in folders("outDir") + folders("declarationDir") for source in sources]


def split_specifier(specifier: str) -> tuple[str, str]:
    """A package's name, and the rest as a key of its `exports`."""
    words = specifier.split("/")
    count = 2 if specifier.startswith("@") else 1
    return "/".join(words[:count]), "/".join([".", *words[count:]])


def _packages(files: ProjectFiles) -> dict[str, Package]:
    manifests = {posixpath.dirname(path): read_json(files, path) for path in files.named("package.json")}
    members: dict[str, list[str]] = {}
    for folder, manifest in manifests.items():
        listed = manifest.get("workspaces")
        members[folder] = strings(listed.get("packages") if isinstance(listed, dict) else listed)
    for path in files.named("lerna.json"):
        members.setdefault(posixpath.dirname(path), []).extend(strings(read_json(files, path).get("packages")))
    for path in files.named("pnpm-workspace.yaml"):
        members.setdefault(posixpath.dirname(path), []).extend(_LISTED_FOLDER.findall(files.text(path) or ""))
    wanted = {
        folder: {
            name: version for key in _DEPENDENCY_KEYS for name, version in _of_type(manifest.get(key), dict).items()
        }
        for folder, manifest in manifests.items()
    }
    in_place = {
        name
        for versions in wanted.values()
        for name, version in versions.items()
        if str(version).startswith(("workspace:", "file:", "link:"))
    }
    packages = {}
    for folder, manifest in manifests.items():
        name = _of_type(manifest.get("name"), str)
        linked = name in in_place or any(
            fnmatch.fnmatchcase(folder, join(above, pattern) or "")
            for above in folders_above(folder)
            for pattern in members.get(above, ())
        )
        imports = {key: _targets(folder, value) for key, value in _of_type(manifest.get("imports"), dict).items()}
        programs = _targets(folder, manifest.get("bin"))
        packages[folder] = Package(name, _exports(folder, manifest), imports, sorted(wanted[folder]), linked, programs)
    return packages


def _exports(folder: str, manifest: dict[str, Any]) -> Patterns:
    given = manifest.get("exports")
    if not isinstance(given, dict) or not any(key.startswith(".") for key in given):
        given = {".": given}
    found = {key: _targets(folder, value) for key, value in given.items()}
    entries = [manifest.get(key) for key in ("types", "typings", "source", "main", "module")]
    found.setdefault(".", []).extend(_targets(folder, [*entries, "index", "src/index"]))
    found.setdefault("./*", _targets(folder, "*"))
    return found


def _targets(folder: str, value: object, depth: int = 8) -> list[str]:
    """The paths under all conditions, in their order."""
    if isinstance(value, dict):
        value = [inner for key, inner in sorted(value.items(), key=lambda item: item[0] in _OTHER_PLATFORMS)]
    if isinstance(value, list) and depth:
        return [path for inner in value for path in _targets(folder, inner, depth - 1)]
    path = join(folder, value) if isinstance(value, str) else None
    return [] if path is None else [path]
