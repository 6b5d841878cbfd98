"""Cargo's packages and targets, read from the manifests alone: running Cargo would run what a project configures."""

import posixpath
import re
import tomllib
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from msgspec import Struct

from edgewise.workspace.files import ProjectFiles, folders_above, join, nearest_folder

EDITIONS = ("2015", "2018", "2021", "2024")
_TARGET = re.compile(r"src/main\.rs|build\.rs|(?:src/bin|tests|examples|benches)/(?:[^/]+\.rs|[^/]+/main\.rs)")


class Package(Struct, array_like=True):
    """`name` is its library's. `dependencies` gives the folder of each one that is in the project, else None.

    `features` are those that are on when all the project's packages are built with their defaults.
    """

    name: str = ""
    edition: str = "2021"
    library: str = ""
    targets: list[str] = []
    dependencies: dict[str, str | None] = {}
    development: list[str] = []
    features: list[str] = []
    procedural: bool = False


Packages = dict[str, Package]
"""By folder."""
Locator = Callable[[str, str], tuple[str, dict[str, Any]] | None]
"""Gives the folder and the manifest of a package outside the project, by its name and the version asked for."""


class Crate(NamedTuple):
    root: str
    name: str
    package: Package


def read_packages(files: ProjectFiles, installed: Locator | None = None) -> Packages:
    """With `installed`, also the dependencies that it finds and theirs, under their absolute folders."""
    manifests = {posixpath.dirname(path): parsed(files.text(path)) for path in files.named("Cargo.toml")}
    packages: Packages = {}
    wanted: list[tuple[str, str]] = []
    links: dict[tuple[str, str], str] = {}
    # A dependency's own dependencies hold types that it hands on. Going further costs a server more than it gives.
    for locator in (installed, installed, None):
        for folder in [each for each in manifests if "package" in manifests[each] and each not in packages]:
            packages[folder] = _package(folder, manifests, wanted, links, locator)
            wanted.append((folder, "default"))
    while wanted:
        folder, feature = wanted.pop()
        dependency, _, inner = feature.partition("/")
        if inner and (folder, dependency.rstrip("?")) in links:
            wanted.append((links[folder, dependency.rstrip("?")], inner))
        if folder in packages and dependency not in packages[folder].features and not re.search("[:?]", dependency):
            packages[folder].features.append(dependency)
            wanted += [(folder, each) for each in _list(_table(manifests[folder], "features"), dependency, str)]
    for package in packages.values():
        package.features.sort()
    return packages


def parsed(text: str | None) -> dict[str, Any]:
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


def _package(
    folder: str,
    manifests: dict[str, Any],
    wanted: list[tuple[str, str]],
    links: dict[tuple[str, str], str],
    installed: Locator | None,
) -> Package:
    manifest = manifests[folder]
    home = next((f for f in folders_above(f"{folder}/") if "workspace" in manifests.get(f, ())), folder)
    workspace, own = _table(manifests[home], "workspace"), _table(manifest, "package")
    edition = own.get("edition", "2015" if own else "2021")
    edition = _table(workspace, "package").get("edition") if isinstance(edition, dict) else edition
    library = _table(manifest, "lib")
    package = Package(
        name=_library_name(manifest),
        edition=edition if edition in EDITIONS else "2021",
        library=_path(folder, library) or posixpath.join(folder, "src/lib.rs"),
        procedural=library.get("proc-macro") is True,
    )
    listed = [target for kind in ("bin", "test", "example", "bench") for target in _list(manifest, kind, dict)]
    package.targets = [path for target in [*listed, {"path": own.get("build")}] if (path := _path(folder, target))]
    patches = _table(_table(manifests[home], "patch"), "crates-io")
    is_outside = folder.startswith("/")
    for section in ("dependencies", *(() if is_outside else ("build-dependencies", "dev-dependencies"))):
        for holder in (manifest, *(() if is_outside else _table(manifest, "target").values())):
            for key in _table(holder, section):
                entry = _table(holder[section], key)
                shared = _table(_table(workspace, "dependencies"), key) if entry.get("workspace") else {}
                renamed = entry.get("package") or shared.get("package")
                places = _path(folder, entry), _path(home, shared), _path(home, _table(patches, str(renamed or key)))
                place = next(
                    (each for each in places if each is not None and "package" in manifests.get(each, ())), None
                )
                if place is None and installed:
                    written = (
                        _table(workspace, "dependencies").get(key) if entry.get("workspace") else holder[section][key]
                    )
                    version = written.get("version", "") if isinstance(written, dict) else written
                    if found := installed(str(renamed or key), str(version)):
                        place = found[0]
                        manifests.setdefault(*found)
                name = key.replace("-", "_") if renamed or place is None else _library_name(manifests[place])
                if name not in package.dependencies and section == "dev-dependencies":
                    package.development.append(name)
                package.dependencies.setdefault(name, place)
                if place is not None:
                    links[folder, key] = place
                    wanted += [(place, each) for table in (entry, shared) for each in _list(table, "features", str)]
    return package


def _library_name(manifest: Any) -> str:
    return re.sub(r"\W", "_", str(_table(manifest, "lib").get("name") or _table(manifest, "package").get("name", "")))


def _path(folder: str, table: dict[str, Any]) -> str | None:
    if not isinstance(table.get("path"), str):
        return None
    if folder.startswith("/"):
        return posixpath.join(folder, inner) if (inner := join("", table["path"])) else None
    return join(folder, table["path"])


def _table(holder: Any, key: str) -> dict[str, Any]:
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, dict) else {}


def _list(holder: dict[str, Any], key: str, kind: type) -> list[Any]:
    value = holder.get(key)
    return [each for each in value if isinstance(each, kind)] if isinstance(value, list) else []
