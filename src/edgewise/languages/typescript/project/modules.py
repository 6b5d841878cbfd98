"""From an import's specifier to a file, as the compiler and bundlers find it."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from edgewise.languages.typescript.conventions import COMMON_PACKAGES, PLATFORM_MODULES
from edgewise.languages.typescript.project.aliases import Patterns
from edgewise.languages.typescript.project.layout import Config, Layout, split_specifier
from edgewise.workspace.files import folders_above, join, nearest_folder

_ENDINGS = (".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".vue", ".svelte")
_SOURCES_OF = {
    ".js": (".ts", ".tsx", ".d.ts", ".js", ".jsx"),
    ".jsx": (".tsx", ".ts", ".d.ts", ".jsx"),
    ".mjs": (".mts", ".d.mts", ".mjs"),
    ".cjs": (".cts", ".d.cts", ".cjs"),
}
_BUILT_FOLDER = re.compile(r"(?:(?:dist|build|lib|out|esm?|cjs|types|modern|legacy)/)+")
_EXTENSION = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")
_BUNDLER_ALIASES = {
    "@/": ("src", "app", ""),
    "~/": ("src", "app", ""),
    "~~/": ("",),
    "@@/": ("",),
    "$lib/": ("src/lib",),
}


class Location(NamedTuple):
    """`path` is None for a module that is not a file of the project, and `evidence` then says why."""

    path: str | None
    evidence: str


class Modules:
    def __init__(self, layout: Layout, exists: Callable[[str], bool]) -> None:
        self._layout = layout
        self._exists = exists
        self._named: dict[str, list[str]] = {}
        for folder, package in sorted(layout.packages.items()):
            self._named.setdefault(package.name, []).append(folder)
        declared = {name for package in layout.packages.values() for name in package.dependencies}
        self._libraries = declared.union(*layout.installed.values())

    def find(self, folder: str, specifier: str) -> Location:
        """The module that a file in `folder` means."""
        specifier = specifier.partition("?")[0]
        configs, packages = self._layout.configs, self._layout.packages
        config = configs.get(nearest_folder(f"{folder}/", configs) or "")
        if specifier in (".", "..") or specifier.startswith(("./", "../")):
            found = self._relative(folder, specifier, config)
            return Location(found, "import" if found else "missing-module")
        own = nearest_folder(f"{folder}/", packages)
        if specifier.startswith("/"):
            # A development server serves the package's folder, or the page's.
            found = self.first(filter(None, (join(root, specifier[1:]) for root in (own or "", folder))))
            return Location(found, "loose-import" if found else "missing-module")
        candidates = self._configured(config, specifier) if config else []
        if own is not None and specifier.startswith("#"):
            candidates += self.with_sources(own, matches(packages[own].imports, specifier))
        if found := self.first(candidates):
            return Location(found, "import")
        name, rest = split_specifier(specifier)
        home = self.package(folder, name)
        if home is not None and (found := self.first(self.with_sources(home, matches(packages[home].exports, rest)))):
            return Location(found, "import" if packages[home].linked or home == own else "loose-import")
        return self._by_custom(own or "", specifier) or self._library(name, home)

    def _relative(self, folder: str, specifier: str, config: Config | None) -> str | None:
        path = join(folder, specifier)
        if path is None:
            return None
        roots = config.root_folders if config else []
        mirrored = [other + path[len(root) :] for root in roots for other in roots if path.startswith(f"{root}/")]
        return self.first([path, *mirrored], specifier.endswith(("/", ".")))

    def _configured(self, config: Config, specifier: str) -> list[str]:
        candidates = matches(config.paths, specifier)
        if config.base is not None:
            candidates += filter(None, [join(config.base, specifier)])
        return candidates + matches(self.aliases_of(config), specifier)

    def aliases_of(self, config: Config) -> Patterns:
        """An alias that has a library's name mostly stands for a mock in tests, and is left out."""
        return {key: paths for key, paths in config.aliases.items() if not self._is_foreign(split_specifier(key)[0])}

    def _is_foreign(self, name: str) -> bool:
        return name in self._libraries and name not in self._named

    def _library(self, name: str, home: str | None) -> Location:
        """Not found is not external: a package of the repository whose file is missing is no library either."""
        types = f"@types/{name.removeprefix('@').replace('/', '__')}"
        is_known = name in self._libraries or types in self._libraries or name in COMMON_PACKAGES
        is_library = name in PLATFORM_MODULES or (is_known and home is None)
        return Location(None, "outside-import" if is_library else "unknown-import")

    def automatic_folders(self, path: str) -> tuple[str, ...]:
        """The folders whose exports a file may use without an import."""
        home = nearest_folder(path, self._layout.automatic) if self._layout.automatic else None
        return () if home is None else tuple(self._layout.automatic[home])

    def _by_custom(self, package: str, specifier: str) -> Location | None:
        """The aliases that frameworks set, or that settings give in a way which cannot be read."""
        for prefix, folders in _BUNDLER_ALIASES.items():
            if f"{specifier}/".startswith(prefix):
                paths = (join(package, posixpath.join(each, specifier[len(prefix) :])) for each in folders)
                found = self.first(filter(None, paths))
                return Location(found, "loose-import" if found else "missing-module")
        return None

    def package(self, folder: str, name: str) -> str | None:
        """The folder of the repository's package that a name means, seen from a folder."""
        packages, homes = self._layout.packages, self._named.get(name, []) if name else []
        if not homes:
            return None
        around = [above for above in folders_above(f"{folder}/") if above in packages]
        own = [home for home in around[:1] if home in homes and name not in packages[home].dependencies]
        linked = [home for home in homes if packages[home].linked]
        if own or linked:
            return max(own or linked, key=lambda home: len(posixpath.commonprefix([f"{home}/", f"{folder}/"])))
        is_published = any(name in packages[above].dependencies for above in around)
        return homes[0] if len(homes) == 1 and not is_published else None

    def is_entry(self, path: str) -> bool:
        """Whether a file is its package's main module or one of its programs."""
        home = nearest_folder(path, self._layout.packages)
        if home is None:
            return False
        package = self._layout.packages[home]
        entries = [package.exports["."], *([program] for program in package.programs)]
        return any(self.first(self.with_sources(home, each)) == path for each in entries)

    def with_sources(self, package: str, paths: list[str]) -> list[str]:
        """A package's entry points, each after the sources that it would be built from."""
        config, prefix = self._layout.configs.get(package), f"{package}/" if package else ""
        found = []
        for path in paths:
            stem = _EXTENSION.sub("", path)
            found += [
                posixpath.join(source, stem[len(out) + 1 :])
                for out, source in (config.built if config else ())
                if stem.startswith(f"{out}/")
            ]
            found.append(path)
            if built := _BUILT_FOLDER.match(stem, len(prefix)):
                found.append(f"{prefix}src/{stem[built.end() :]}")
        return found

    def first(self, paths: Iterable[str], folder_only: bool = False) -> str | None:
        return next((each for path in paths for each in self._spellings(path, folder_only) if self._exists(each)), None)

    def _spellings(self, path: str, folder_only: bool) -> Iterator[str]:
        if not folder_only:
            stem, extension = posixpath.splitext(path)
            yield from (stem + ending for ending in _SOURCES_OF.get(extension, (extension,) if extension else ()))
            yield from (path + ending for ending in _ENDINGS)
        if package := self._layout.packages.get(path):
            for entry in self.with_sources(path, package.exports["."]):
                if entry != path and entry not in self._layout.packages:
                    yield from self._spellings(entry, False)
        yield from (posixpath.join(path, f"index{ending}") for ending in _ENDINGS)


def matches(patterns: Patterns, specifier: str) -> list[str]:
    """The paths of the exact pattern, or else of the one with the longest prefix."""
    if specifier in patterns:
        return list(patterns[specifier])
    best, found = -1, []
    for pattern, targets in patterns.items():
        prefix, star, suffix = pattern.partition("*")
        if star and len(prefix) > best and specifier.startswith(prefix) and specifier[len(prefix) :].endswith(suffix):
            middle = specifier[len(prefix) : len(specifier) - len(suffix)]
            best, found = len(prefix), [posixpath.normpath(target.replace("*", middle)) for target in targets]
    return found
