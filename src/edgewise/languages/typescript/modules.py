"""From an import's specifier to a file, as the compiler and bundlers find it."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from edgewise.languages.typescript.layout import Layout, Patterns, split_specifier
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
_BUNDLER_ALIASES = {"@/": ("src", ""), "~/": ("src", ""), "$lib/": ("src/lib",)}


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

    def find(self, folder: str, specifier: str) -> Location:
        """The module that a file in `folder` means."""
        specifier = specifier.partition("?")[0]
        configs, packages = self._layout.configs, self._layout.packages
        config = configs.get(nearest_folder(f"{folder}/", configs) or "")
        if specifier in (".", "..") or specifier.startswith(("./", "../")):
            path = join(folder, specifier)
            roots = config.root_folders if config else []
            mirrored = [
                other + path[len(root) :] for root in roots for other in roots if path and path.startswith(f"{root}/")
            ]
            found = self.first([path, *mirrored], specifier.endswith(("/", "."))) if path is not None else None
            return Location(found, "import" if found else "missing-module")
        own = nearest_folder(f"{folder}/", packages)
        candidates = matches(config.paths, specifier) if config else []
        if config and config.base is not None:
            candidates += filter(None, [join(config.base, specifier)])
        if own is not None and specifier.startswith("#"):
            candidates += self.with_sources(own, matches(packages[own].imports, specifier))
        if found := self.first(candidates):
            return Location(found, "import")
        name, rest = split_specifier(specifier)
        home = self.package(folder, name)
        if home is not None and (found := self.first(self.with_sources(home, matches(packages[home].exports, rest)))):
            return Location(found, "import" if packages[home].linked or home == own else "loose-import")
        return self._by_custom(own or "", specifier)

    def _by_custom(self, package: str, specifier: str) -> Location:
        """The aliases that a bundler's own settings usually give, which are code and so are not read."""
        for prefix, folders in _BUNDLER_ALIASES.items():
            if f"{specifier}/".startswith(prefix):
                paths = (join(package, posixpath.join(each, specifier[len(prefix) :])) for each in folders)
                found = self.first(filter(None, paths))
                return Location(found, "loose-import" if found else "missing-module")
        return Location(None, "outside-import")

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
