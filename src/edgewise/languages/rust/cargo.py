"""Cargo's packages and targets, read from the manifests alone: running Cargo would run what a project configures."""

import posixpath
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from msgspec import Struct

from edgewise.workspace.files import ProjectFiles, folders_above, join, nearest_folder

EDITIONS = ("2015", "2018", "2021", "2024")
_TARGET = re.compile(r"src/main\.rs|build\.rs|(?:src/bin|tests|examples|benches)/(?:[^/]+\.rs|[^/]+/main\.rs)")


class Package(Struct, array_like=True):
    """`name` is its library's. `dependencies` gives the folder of each one that is in the project, else None.

    `features` are those that are on when all the project's packages are built with their defaults. `missing`
    are the packages from a registry that were looked for and are not on this machine.
    """

    name: str = ""
    edition: str = "2021"
    library: str = ""
    targets: list[str] = []
    dependencies: dict[str, str | None] = {}
    development: list[str] = []
    features: list[str] = []
    procedural: bool = False
    missing: list[str] = []


Manifest = dict[str, Any]
"""A TOML table as it is written, in which any value may be of the wrong type."""
Packages = dict[str, Package]
"""By folder."""
Locator = Callable[[str, str], tuple[str, Manifest] | None]
"""Gives the folder and the manifest of a package outside the project, by its name and the version asked for."""


class Crate(NamedTuple):
    root: str
    name: str
    package: Package


def read_packages(files: ProjectFiles, installed: Locator | None = None) -> Packages:
    """With `installed`, also the dependencies that it finds and theirs, under their absolute folders."""
    reader = _Reader({posixpath.dirname(path): parsed(files.text(path)) for path in files.named("Cargo.toml")})
    # A dependency's own dependencies hold types that it hands on. Going further costs a server more than it gives.
    for locator in (installed, installed, None):
        reader.read_new_manifests(locator)
    reader.switch_features_on()
    return reader.packages


def parsed(text: str | None) -> Manifest:
    """A manifest that cannot be read still marks a package."""
    try:
        return tomllib.loads(text or "")
    except (tomllib.TOMLDecodeError, RecursionError):
        return {"package": {}}


def crates(packages: Packages, sources: Iterable[str]) -> list[Crate]:
    """The targets among these files, the libraries first. Outside any package, `lib.rs` and `main.rs` are targets."""
    found = []
    for path in sources:
        folder = nearest_folder(path, packages)
        package = Package() if folder is None else packages[folder]
        stem = posixpath.basename(path).removesuffix(".rs")
        if path == package.library:
            found.append(Crate(path, package.name, package))
        elif folder is None and stem in ("lib", "main"):
            found.append(Crate(path, stem, package))
        elif folder is not None and (path in package.targets or _TARGET.fullmatch(path[len(folder) :].lstrip("/"))):
            found.append(Crate(path, re.sub(r"\W", "_", stem), package))
    return sorted(found, key=lambda crate: (crate.root != crate.package.library, crate.root))


class _Reader:
    def __init__(self, manifests: dict[str, Manifest]) -> None:
        self.packages: Packages = {}
        self._manifests = manifests
        self._wanted_features: list[tuple[str, str]] = []
        # The folder of each dependency that was found, by the folder of its user and its key there.
        self._links: dict[tuple[str, str], str] = {}

    def read_new_manifests(self, installed: Locator | None) -> None:
        for folder in [each for each in self._manifests if self._is_package(each) and each not in self.packages]:
            self.packages[folder] = self._package(folder)
            self._wanted_features.append((folder, "default"))
            for section, key, written in _dependencies(self._manifests[folder], is_own=not folder.startswith("/")):
                self._add_dependency(folder, section, key, written, installed)

    def switch_features_on(self) -> None:
        while self._wanted_features:
            folder, feature = self._wanted_features.pop()
            name, _, inner = feature.partition("/")
            if inner and (place := self._links.get((folder, name.rstrip("?")))) is not None:
                self._wanted_features.append((place, inner))
            if folder in self.packages and name not in self.packages[folder].features and not re.search("[:?]", name):
                self.packages[folder].features.append(name)
                implied = _list(_table(self._manifests[folder], "features"), name, str)
                self._wanted_features += [(folder, each) for each in implied]
        for package in self.packages.values():
            package.features.sort()

    def _is_package(self, folder: str) -> bool:
        return "package" in self._manifests.get(folder, ())

    def _workspace_of(self, folder: str) -> str:
        above = folders_above(f"{folder}/")
        return next((each for each in above if "workspace" in self._manifests.get(each, ())), folder)

    def _package(self, folder: str) -> Package:
        manifest = self._manifests[folder]
        own, library = _table(manifest, "package"), _table(manifest, "lib")
        edition = own.get("edition", "2015" if own else "2021")
        if isinstance(edition, dict):
            workspace = _table(self._manifests[self._workspace_of(folder)], "workspace")
            edition = _table(workspace, "package").get("edition")
        listed = [target for kind in ("bin", "test", "example", "bench") for target in _list(manifest, kind, dict)]
        return Package(
            name=_library_name(manifest),
            edition=edition if edition in EDITIONS else "2021",
            library=_path(folder, library) or posixpath.join(folder, "src/lib.rs"),
            targets=[path for target in [*listed, {"path": own.get("build")}] if (path := _path(folder, target))],
            procedural=library.get("proc-macro") is True,
        )

    def _add_dependency(self, folder: str, section: str, key: str, written: object, installed: Locator | None) -> None:
        home = self._workspace_of(folder)
        entry, shared = _in_full(written), Manifest()
        if entry.get("workspace"):
            shared = _in_full(_table(_table(self._manifests[home], "workspace"), "dependencies").get(key))
        renamed = entry.get("package") or shared.get("package")
        patch = _table(_table(_table(self._manifests[home], "patch"), "crates-io"), str(renamed or key))
        places = _path(folder, entry), _path(home, shared), _path(home, patch)
        place = next((each for each in places if each is not None and self._is_package(each)), None)
        version = str((shared or entry).get("version", ""))
        package = self.packages[folder]
        if place is None and installed and {"git", "path"}.isdisjoint(shared or entry):
            if found := installed(str(renamed or key), version):
                place = found[0]
                self._manifests.setdefault(*found)
            else:
                package.missing.append(str(renamed or key))
        name = key.replace("-", "_") if renamed or place is None else _library_name(self._manifests[place])
        if name not in package.dependencies and section == "dev-dependencies":
            package.development.append(name)
        package.dependencies.setdefault(name, place)
        if place is not None:
            self._links[folder, key] = place
            self._wanted_features += [
                (place, each) for table in (entry, shared) for each in _list(table, "features", str)
            ]


def _dependencies(manifest: Manifest, is_own: bool) -> Iterator[tuple[str, str, object]]:
    """The section, key and value of each. Of a package from outside, only what its library always needs."""
    sections = ("dependencies", "build-dependencies", "dev-dependencies") if is_own else ("dependencies",)
    holders = [manifest, *_table(manifest, "target").values()] if is_own else [manifest]
    for section in sections:
        for holder in holders:
            for key, written in _table(holder, section).items():
                yield section, key, written


def _in_full(dependency: object) -> Manifest:
    """`name = "1"` is short for a table with that version."""
    return dependency if isinstance(dependency, dict) else {"version": dependency or ""}


def _library_name(manifest: Manifest) -> str:
    return re.sub(r"\W", "_", str(_table(manifest, "lib").get("name") or _table(manifest, "package").get("name", "")))


def _path(folder: str, table: Manifest) -> str | None:
    if not isinstance(table.get("path"), str):
        return None
    if folder.startswith("/"):
        return posixpath.join(folder, inner) if (inner := join("", table["path"])) else None
    return join(folder, table["path"])


def _table(holder: object, key: str) -> Manifest:
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, dict) else {}


def _list(holder: Manifest, key: str, kind: type) -> list[Any]:
    value = holder.get(key)
    return [each for each in value if isinstance(each, kind)] if isinstance(value, list) else []
