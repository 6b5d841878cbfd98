"""Sets rust-analyzer up with a crate graph of our own, so that it has no need to run Cargo."""

import os
import shutil
from pathlib import Path
from typing import Any

from edgewise.errors import EdgewiseError
from edgewise.languages.base import ServerContext, ServerWorkspace
from edgewise.languages.rust.conditions import options
from edgewise.workspace.cargo import Crate, Packages, crates
from edgewise.workspace.files import folders_above

_LIBRARY_SOURCE = "lib/rustlib/src/rust/library"


def workspaces(packages: Packages, context: ServerContext) -> list[ServerWorkspace]:
    """One run for all the crates: most of a start goes to reading the standard library."""
    files = context.files
    graph = crates(packages, files.sources)
    if context.trust and packages:
        outermost = [f for f in packages if not any(above in packages for above in folders_above(f))]
        projects: list[Any] = [str(files.root / folder / "Cargo.toml") for folder in outermost]
    elif graph:
        source = _library_source(context)
        projects = [{"sysroot_src": str(source), "crates": _crate_graph(packages, graph, files.root)}]
    else:
        return []
    return [ServerWorkspace(files.root, files.sources, {"projects": projects})]


def _crate_graph(packages: Packages, graph: list[Crate], root: Path) -> list[dict[str, Any]]:
    numbers = {crate.root: number for number, crate in enumerate(graph)}
    described = []
    for crate in graph:
        package = crate.package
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
                "cfg": options(package),
                "is_workspace_member": True,
                "source": {"include_dirs": [str(root)], "exclude_dirs": [str(root / "target"), str(root / ".git")]},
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
