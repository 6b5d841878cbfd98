"""What the project files say: compiler settings by folder, and the packages that live in the repository."""

import fnmatch
import posixpath
import re
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from edgewise.languages.typescript.project.aliases import CONFIG_NAME, Patterns, read_aliases
from edgewise.workspace.files import ProjectFiles, folders_above, join, lenient_json, nearest_folder

_LISTED_FOLDER = re.compile(r"^\s*-\s*['\"]?([^'\"#\s]+)", re.MULTILINE)
_DEPENDENCY_KEYS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_OTHER_PLATFORMS = frozenset({"browser", "react-native", "deno", "bun", "worker"})
_MOST_EXTENDED = 32

_AUTOMATIC_FOLDERS = ("composables", "utils", "stores", "shared/utils", "shared/types")

Table = dict[str, object]


class Config(Struct, array_like=True):
    """The settings in force below a folder. `base` is `baseUrl`, and `built` pairs `outDir` with `rootDir`.

    `aliases` are those of bundlers and test runners. `file` is empty where there are only those.
    """

    file: str
    paths: Patterns = {}
    base: str | None = None
    root_folders: list[str] = []
    built: list[tuple[str, str]] = []
    aliases: Patterns = {}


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
    """All are by folder. `installed` names the packages in its `node_modules` that no manifest there asks for.

    `automatic` lists the folders whose exports need no import, as in Nuxt.
    """

    configs: dict[str, Config]
    packages: dict[str, Package]
    installed: dict[str, list[str]] = {}
    automatic: dict[str, list[str]] = {}


class Option(NamedTuple):
    """A compiler option, with the folder of the file that set it."""

    value: object
    folder: str


def find_layout(files: ProjectFiles) -> Layout:
    packages = _packages(files)
    configs: dict[str, Config] = {}
    reader = ConfigReader(files, packages)
    waiting = files.named("tsconfig.json") + files.named("jsconfig.json")
    for path in waiting:
        config = configs.setdefault(posixpath.dirname(path), Config(path))
        reader.apply(path, config)
        # A config that only lists references leaves the settings to those, which may have any name.
        references = read_json(files, path).get("references")
        for reference in references if isinstance(references, list) else ():
            target = reader.locate(posixpath.dirname(path), "".join(strings(table_of(reference).get("path"))))
            if target and target not in waiting:
                waiting.append(target)
    _add_aliases(files, configs, packages)
    installed = {folder: _undeclared(files, folder, packages) for folder in sorted({"", *packages})}
    return Layout(configs, packages, installed, _automatic(files))


def _add_aliases(files: ProjectFiles, configs: dict[str, Config], packages: dict[str, Package]) -> None:
    """A tool's aliases hold for its package, and for the folders with settings below that."""
    by_home: dict[str, Patterns] = {}
    for path in files.project_files:
        if CONFIG_NAME.fullmatch(posixpath.basename(path)):
            home = nearest_folder(path, packages) or ""
            if found := read_aliases(files, path, home):
                by_home[home] = found | by_home.get(home, {})
    for home in sorted(by_home.keys() - configs.keys()):
        above = nearest_folder(f"{home}/", configs)
        configs[home] = Config("") if above is None else replace(configs[above])
    for folder, config in configs.items():
        inherited = [by_home.get(above, {}) for above in folders_above(f"{folder}/")]
        config.aliases = {key: paths for aliases in reversed(inherited) for key, paths in aliases.items()}


def installed_in(files: ProjectFiles, folder: str) -> list[str]:
    place = posixpath.join(folder, "node_modules")
    names = [name for name in files.folder(place) if not name.startswith(".")]
    scoped = [f"{name}/{inner}" for name in names if name[0] == "@" for inner in files.folder(f"{place}/{name}")]
    return [name for name in names if name[0] != "@"] + scoped


def _undeclared(files: ProjectFiles, folder: str, packages: dict[str, Package]) -> list[str]:
    declared = packages[folder].dependencies if folder in packages else []
    return sorted(set(installed_in(files, folder)).difference(declared))


def _automatic(files: ProjectFiles) -> dict[str, list[str]]:
    found = {}
    for path in files.project_files:
        folder, name = posixpath.split(path)
        if name.startswith("nuxt.config."):
            roots = [posixpath.join(folder, inner) for inner in ("", "app", "src")]
            found[folder] = [posixpath.join(root, inner) for root in roots for inner in _AUTOMATIC_FOLDERS]
            found[posixpath.join(folder, "server")] = [
                posixpath.join(folder, each, "utils") for each in ("server", "shared")
            ]
    return found


def read_json(files: ProjectFiles, path: str) -> Table:
    """An object from JSON with comments and trailing commas; empty if the file is broken."""
    try:
        return table_of(lenient_json(files.text(path) or ""))
    except (ValueError, RecursionError):
        return {}


def table_of(value: object) -> Table:
    return value if isinstance(value, dict) else {}


def strings(value: object) -> list[str]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]


class ConfigReader:
    def __init__(self, files: ProjectFiles, packages: dict[str, Package]) -> None:
        self._files = files
        self._folders = {package.name: folder for folder, package in packages.items() if package.name}

    def locate(self, folder: str, relative: str) -> str | None:
        path = join(folder, relative) if relative else None
        spellings = (path, f"{path}.json", posixpath.join(path, "tsconfig.json")) if path is not None else ()
        return next((each for each in spellings if self._files.text(each) is not None), None)

    def options(self, path: str) -> dict[str, Option]:
        """The compiler options of a file, with those of the files that it extends."""
        found: dict[str, Option] = {}
        waiting, seen = [path], set[str]()
        while waiting and len(seen) < _MOST_EXTENDED:
            if (each := waiting.pop()) not in seen:
                seen.add(each)
                table, folder = read_json(self._files, each), posixpath.dirname(each)
                found = {
                    key: Option(value, folder) for key, value in table_of(table.get("compilerOptions")).items()
                } | found
                waiting += filter(None, (self._extended(folder, name) for name in strings(table.get("extends"))))
        return found

    def _extended(self, folder: str, specifier: str) -> str | None:
        if specifier.startswith("."):
            return self.locate(folder, specifier)
        name, rest = split_specifier(specifier)
        if name in self._folders:
            return self.locate(self._folders[name], rest)
        places = (posixpath.join(above, "node_modules", name) for above in folders_above(f"{folder}/"))
        return next(filter(None, (self.locate(place, rest) for place in places)), None)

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
            return located(options[key].folder, options[key].value) if key in options else []

        base = next(iter(folders("baseUrl")), None)
        patterns, folder = options.get("paths", Option({}, ""))
        for pattern, targets in table_of(patterns).items():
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
        folder: {name: version for key in _DEPENDENCY_KEYS for name, version in table_of(manifest.get(key)).items()}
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
        name = "".join(strings(manifest.get("name"))[:1])
        linked = name in in_place or any(
            fnmatch.fnmatchcase(folder, join(above, pattern) or "")
            for above in folders_above(folder)
            for pattern in members.get(above, ())
        )
        imports = {key: _targets(folder, value) for key, value in table_of(manifest.get("imports")).items()}
        programs = _targets(folder, manifest.get("bin"))
        packages[folder] = Package(name, _exports(folder, manifest), imports, sorted(wanted[folder]), linked, programs)
    return packages


def _exports(folder: str, manifest: Table) -> Patterns:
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
