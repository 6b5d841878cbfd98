"""Cargo's packages, and their requirements."""

import contextlib
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import tomlkit
from tomlkit.exceptions import TOMLKitError

from edgewise.languages.distribution import Distribution, Offered, Package, in_semver_range, is_published
from edgewise.languages.rust.cargo import parsed, read_packages
from edgewise.workspace.files import ProjectFiles, folders_above, nearest_folder

_SECTIONS = ("dependencies", "dev-dependencies", "build-dependencies")


class Implementation(Distribution):
    def packages(self, files: ProjectFiles, tag: str) -> list[Offered]:
        packages, sources = read_packages(files), defaultdict(list)
        for path in files.sources:
            sources[nearest_folder(path, packages)].append(path)
        offered = []
        for folder, package in sorted(packages.items()):
            name = _at(_manifest(files, folder), "package", "name")
            home = posixpath.dirname(package.library)
            if isinstance(name, str) and package.library in sources[folder] and is_published(f"{folder}/"):
                held = [path for path in sources[folder] if not home or path.startswith(f"{home}/")]
                offered.append(Offered(Package(name, _version(files, folder), folder, (name,)), held))
        return offered

    def imports(self, path: str, text: str) -> Iterable[str]:
        """Only what the manifest declares can be used."""
        return (name for name, _ in _dependencies(parsed(text))) if path.endswith("Cargo.toml") else ()

    def requirements(self, files: ProjectFiles) -> Iterable[tuple[str, str]]:
        for path in filter(is_published, files.named("Cargo.toml")):
            yield from _dependencies(parsed(files.text(path)))

    def admits(self, required: str, version: str) -> bool:
        """Cargo's ranges are npm's, but for the commas, and for a bare version, which has a caret."""
        clauses = (re.sub(r"^(?=\d[^*]*$)", "^", clause) for clause in required.replace(" ", "").split(","))
        return in_semver_range(" ".join(clauses), version)

    def joining_files(
        self, files: ProjectFiles, users: Sequence[str], packages: Sequence[Package]
    ) -> Mapping[str, str | None]:
        """Each manifest patches the packages to their folders."""
        patched = {}
        for path in files.named("Cargo.toml") if packages else ():
            with contextlib.suppress(TOMLKitError, TypeError, AttributeError):
                manifest = tomlkit.parse(files.text(path) or "").unwrap()
                patches = manifest.setdefault("patch", {}).setdefault("crates-io", {})
                for package in packages:
                    patches[package.name] = {"path": posixpath.relpath(package.folder, posixpath.dirname(path))}
                patched[path] = tomlkit.dumps(manifest)
        return patched


def _manifest(files: ProjectFiles, folder: str) -> object:
    return parsed(files.text(posixpath.join(folder, "Cargo.toml")))


def _version(files: ProjectFiles, folder: str) -> str:
    shared = (_at(_manifest(files, above), "workspace", "package", "version") for above in folders_above(f"{folder}/"))
    versions = (_at(_manifest(files, folder), "package", "version"), *shared)
    return next((version for version in versions if isinstance(version, str)), "")


def _dependencies(manifest: object) -> Iterator[tuple[str, str]]:
    holders = [manifest, _at(manifest, "workspace"), *_table(_at(manifest, "target")).values()]
    for listed in (_table(_at(holder, section)) for holder in holders for section in _SECTIONS):
        for key, written in listed.items():
            versions = written if isinstance(written, str) else _at(written, "version")
            yield str(_at(written, "package") or key), str(versions or "")


def _at(value: object, *keys: str) -> object:
    for key in keys:
        value = _table(value).get(key)
    return value


def _table(value: object) -> dict[str, object]:
    return value if isinstance(value, dict) else {}
