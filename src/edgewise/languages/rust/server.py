"""Sets rust-analyzer up with a crate graph of our own, so that it has no need to run Cargo."""

import os
import posixpath
import re
import shutil
from pathlib import Path

from edgewise.errors import EdgewiseError
from edgewise.languages.base import ServerContext, ServerWorkspace
from edgewise.languages.rust.cargo import Crate, Manifest, Packages, crates, parsed, read_packages
from edgewise.languages.rust.conditions import options
from edgewise.workspace.files import ProjectFiles, folders_above

_LIBRARY_SOURCE = "lib/rustlib/src/rust/library"


def workspaces(context: ServerContext) -> list[ServerWorkspace]:
    """One run for all the crates: most of a start goes to reading the standard library."""
    files, source = context.files, str(_library_source(context))
    manifests = {posixpath.dirname(path) for path in files.named("Cargo.toml")}
    packages = read_packages(files, _Registry(files).locate)
    if context.trust and manifests:
        outermost = sorted(folder for folder in manifests if manifests.isdisjoint(folders_above(folder)))
        projects = [str(files.root / folder / "Cargo.toml") for folder in outermost]
        hint = "Cargo could not load the workspace; try `cargo check --offline`"
        return [ServerWorkspace(files.root, files.sources, {"projects": projects, "library": source}, hint=hint)]
    own = crates({folder: each for folder, each in packages.items() if not folder.startswith("/")}, files.sources)
    if not own:
        return []
    outside = [Crate(each.library, each.name, each) for folder, each in packages.items() if folder.startswith("/")]
    graph = {"sysroot_src": source, "crates": _crate_graph(packages, own + outside, files.root)}
    # In its own folder the server obeys a toolchain file, Cargo's settings and the commands in a rust-analyzer.toml.
    elsewhere = context.scratch / "workspace"
    elsewhere.mkdir(exist_ok=True)
    return [ServerWorkspace(elsewhere, files.sources, {"projects": [graph], "library": source})]


def missing_crates(files: ProjectFiles) -> list[str]:
    """The project's own dependencies that Cargo has not fetched."""
    packages = read_packages(files, _Registry(files).locate)
    return sorted({name for folder, each in packages.items() if not folder.startswith("/") for name in each.missing})


class _Registry:
    """The packages that Cargo has unpacked on this machine, in the versions that the project's lock files name."""

    def __init__(self, files: ProjectFiles) -> None:
        home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo").absolute()
        self._files, self._home = files, home / "registry/src"
        self._folders = sorted(self._home.glob("*"))
        self._versions: dict[str, list[str]] = {}
        for path in files.named("Cargo.lock"):
            locked = parsed(files.text(path)).get("package")
            for entry in locked if isinstance(locked, list) else ():
                if isinstance(entry, dict):
                    self._versions.setdefault(str(entry.get("name")), []).append(str(entry.get("version")))

    def locate(self, name: str, wanted: str) -> tuple[str, Manifest] | None:
        numbers = re.findall(r"\d+", wanted)
        series = "".join(f"{number}." for number in numbers[: 2 if numbers[:1] == ["0"] else 1])
        versions = sorted(self._versions.get(name, ()), key=lambda each: not each.startswith(series))
        names = [each for version in versions if re.fullmatch(r"[\w.+-]+", each := f"{name}-{version}")]
        places = [registry / each for each in names for registry in self._folders]
        for folder in places:
            text = ProjectFiles(folder, (), ()).text("Cargo.toml")
            if text and "package" in (manifest := parsed(text)):
                return str(folder), manifest
        for place in (self._home, *places) if names else ():
            self._files.depend_on(place)
        return None


def _crate_graph(packages: Packages, graph: list[Crate], root: Path) -> list[dict[str, object]]:
    numbers = {crate.root: number for number, crate in enumerate(graph)}
    source = {"include_dirs": [str(root)], "exclude_dirs": [str(root / "target"), str(root / ".git")]}
    described: list[dict[str, object]] = []
    for crate in graph:
        package, is_own = crate.package, not crate.root.startswith("/")
        roots = {name: packages[folder].library for name, folder in package.dependencies.items() if folder is not None}
        roots[package.name] = package.library
        # The server drops the link that would close a cycle, and only those for tests can, so they come last.
        names = sorted(roots, key=lambda name: name in package.development)
        linked = [name for name in names if roots[name] in numbers and roots[name] != crate.root]
        described.append(
            {
                "display_name": crate.name,
                "root_module": str(root / crate.root),
                "edition": package.edition,
                "deps": [{"crate": numbers[roots[name]], "name": name} for name in linked],
                "cfg": [each for each in options(package) if is_own or each != "test"],
                "is_workspace_member": is_own,
                **({"source": source} if is_own else {}),
            }
        )
    return described


def _library_source(context: ServerContext) -> Path:
    """The standard library's crates, without the manifest above them that would make the server run Cargo."""
    rustup = Path(os.environ.get("RUSTUP_HOME") or Path.home() / ".rustup")
    places = [folder / _LIBRARY_SOURCE for folder in context.program.resolve().parents[:3]]
    places += sorted(rustup.glob(f"toolchains/*/{_LIBRARY_SOURCE}"), key=lambda each: "stable" not in str(each))
    found = next((place for place in places if (place / "core/src/lib.rs").is_file()), None)
    if found is None:
        raise EdgewiseError(
            "the source of Rust's standard library is missing; `edgewise servers install rust` or "
            "`rustup component add rust-src` brings it"
        )
    copy = context.scratch / "library"
    shutil.rmtree(copy, ignore_errors=True)
    copy.mkdir()
    for folder in found.iterdir():
        if folder.is_dir():
            (copy / folder.name).symlink_to(folder)
    return copy
