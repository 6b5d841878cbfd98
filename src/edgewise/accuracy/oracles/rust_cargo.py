"""Asks Cargo for a project's crates and for what they depend on. It stays offline, and writes no lock file.

Without trust, Cargo runs in a folder outside the project, where it reads none of the project's settings.
"""

import os
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from msgspec import Struct

from edgewise.errors import EdgewiseError
from edgewise.workspace.files import folders_above

_SECONDS = 1800
_LIBRARY_KINDS = frozenset({"lib", "rlib", "dylib", "proc-macro"})


class _Target(Struct):
    name: str
    kind: list[str]
    src_path: str
    edition: str


class _Dependency(Struct):
    name: str
    kind: str | None
    features: list[str]
    rename: str | None = None
    path: str | None = None


class _Package(Struct):
    id: str
    name: str
    version: str
    manifest_path: str
    targets: list[_Target]
    dependencies: list[_Dependency]
    features: dict[str, list[str]]


class _Kind(Struct):
    kind: str | None


class _Link(Struct):
    name: str
    pkg: str
    dep_kinds: list[_Kind]


class _Node(Struct):
    id: str
    features: list[str]
    deps: list[_Link]


class _Resolve(Struct):
    nodes: list[_Node]


class _Metadata(Struct):
    packages: list[_Package]
    resolve: _Resolve | None


class _Message(Struct):
    """A line that `cargo check` prints: an artifact, or what a build script said."""

    reason: str
    package_id: str = ""
    target: _Target | None = None
    filenames: list[str] = []
    cfgs: list[str] = []
    env: list[tuple[str, str]] = []
    out_dir: str = ""


@dataclass(eq=False)
class Crate:
    """`root` is absolute. `built` is a library as Cargo compiled it, which it does only with trust."""

    root: str
    name: str
    edition: str = "2021"
    is_library: bool = False
    is_procedural: bool = False
    options: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)
    needs: dict[str, "Crate"] = field(default_factory=dict)
    needs_for_tests: dict[str, "Crate"] = field(default_factory=dict)
    built: str | None = None


def run_tool(words: Sequence[str], folder: Path, output: Path, more: dict[str, str] | None = None) -> str:
    """Run rustc or Cargo with its output in a file. Returns its first error, which is empty if it succeeded."""
    environment = {**os.environ, **(more or {}), "RUSTUP_AUTO_INSTALL": "0"}
    with output.open("wb") as file:
        try:
            done = subprocess.run(
                words,
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=subprocess.PIPE,
                errors="replace",
                timeout=_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise EdgewiseError(f"{Path(words[0]).name} did not finish: {error}") from error
    lines = done.stderr.strip().splitlines() or ["it failed"]
    return next((line for line in lines if "error" in line), lines[0]) if done.returncode else ""


class Cargo:
    def __init__(self, program: Path, root: Path, scratch: Path, platform: str, trust: bool) -> None:
        self.warnings: list[str] = []
        self._program, self._root, self._scratch = str(program), root, scratch
        self._platform, self._trust = platform, trust

    def crates(self, paths: Sequence[str]) -> list[Crate]:
        """The crates whose roots are among these files. Outside any package, `lib.rs` and `main.rs` are roots."""
        wanted = {str(self._root / path) for path in paths}
        folders = {folder for path in paths for folder in folders_above(path)}
        packaged = {folder for folder in folders if (self._root / folder / "Cargo.toml").is_file()}
        found: dict[str, Crate] = {}
        described: set[str] = set()
        for manifest in (self._root / folder / "Cargo.toml" for folder in sorted(packaged)):
            if str(manifest) not in described and (metadata := self._metadata(manifest)):
                described.update(package.manifest_path for package in metadata.packages)
                for crate in _crates(metadata, self._checked(manifest) if self._trust and metadata.resolve else []):
                    found.setdefault(crate.root, crate)
        for path in paths:
            if Path(path).name in ("lib.rs", "main.rs") and packaged.isdisjoint(folders_above(path)):
                found[str(self._root / path)] = Crate(str(self._root / path), Path(path).stem)
        return [crate for root, crate in sorted(found.items()) if root in wanted]

    def _run(self, manifest: Path, *words: str) -> tuple[bytes, str]:
        output = self._scratch / "cargo"
        folder = manifest.parent if self._trust else self._scratch
        failure = run_tool([self._program, *words, "--frozen", f"--manifest-path={manifest}"], folder, output)
        return output.read_bytes(), failure.replace(f"{self._root}/", "")

    def _metadata(self, manifest: Path) -> _Metadata | None:
        """With the packages from registries if a lock file names them and they are fetched, and else without."""
        for extent in (f"--filter-platform={self._platform}", "--no-deps"):
            printed, failure = self._run(manifest, "metadata", "--format-version=1", extent)
            if not failure:
                metadata = msgspec.json.decode(printed, type=_Metadata)
                needed = (each for package in metadata.packages for each in package.dependencies)
                if metadata.resolve is None and any(each.path is None for each in needed):
                    name = os.path.relpath(manifest, self._root)
                    self.warnings.append(f"the dependencies of {name} are missing; `cargo fetch` brings them")
                return metadata
        self.warnings.append(f"Cargo could not read {os.path.relpath(manifest, self._root)}: {failure}")
        return None

    def _checked(self, manifest: Path) -> list[_Message]:
        """Runs build scripts and procedural macros. What fails here is reported when its users fail to compile."""
        options = "--workspace", "--all-targets", "--keep-going", "--message-format=json"
        printed, _ = self._run(manifest, "check", *options, f"--target-dir={self._scratch / 'target'}")
        lines = (line for line in printed.splitlines() if line.startswith(b'{"reason"'))
        return [msgspec.json.decode(line, type=_Message) for line in lines]


def _crates(metadata: _Metadata, messages: list[_Message]) -> Iterator[Crate]:
    nodes = {node.id: node for node in (metadata.resolve.nodes if metadata.resolve else _own_nodes(metadata.packages))}
    scripts = {each.package_id: each for each in messages if each.reason == "build-script-executed"}
    by_package = {
        package.id: [_crate(package, target, nodes[package.id], scripts.get(package.id)) for target in package.targets]
        for package in metadata.packages
        if package.id in nodes
    }
    libraries = {package: crate for package, crates in by_package.items() for crate in crates if crate.is_library}
    # A library that build scripts use too is compiled twice. The one that is only checked comes last, and stands.
    for message in sorted(messages, key=lambda message: -len(message.filenames)):
        library = libraries.get(message.package_id)
        if library and message.target and message.target.src_path == library.root:
            usable = (name for name in message.filenames if name.endswith(".rmeta") != library.is_procedural)
            library.built = next((name for name in usable if _is_library_file(name)), library.built)
    for package, crates in by_package.items():
        links = [link for link in nodes[package].deps if link.pkg in libraries]
        for crate in crates:
            for link in links:
                is_for_tests = all(each.kind == "dev" for each in link.dep_kinds)
                (crate.needs_for_tests if is_for_tests else crate.needs)[link.name] = libraries[link.pkg]
            if package in libraries and not crate.is_library:
                crate.needs[libraries[package].name] = libraries[package]
            yield crate


def _is_library_file(name: str) -> bool:
    """For a library's tests, Cargo leaves an empty file of the same kind."""
    return Path(name).name.startswith("lib") and os.path.getsize(name) > 0


def _crate(package: _Package, target: _Target, node: _Node, script: _Message | None) -> Crate:
    name = target.name.replace("-", "_")
    crate = Crate(os.path.normpath(target.src_path), name, target.edition)
    crate.is_library, crate.is_procedural = not _LIBRARY_KINDS.isdisjoint(target.kind), "proc-macro" in target.kind
    crate.options = [f'feature="{feature}"' for feature in node.features]
    crate.environment = {
        "CARGO_PKG_NAME": package.name,
        "CARGO_PKG_VERSION": package.version,
        "CARGO_CRATE_NAME": name,
        "CARGO_MANIFEST_DIR": os.path.dirname(package.manifest_path),
    }
    if script:
        crate.options += script.cfgs
        crate.environment |= {**dict(script.env), "OUT_DIR": script.out_dir}
    return crate


def _own_nodes(packages: list[_Package]) -> list[_Node]:
    """What Cargo would resolve, as far as the workspace's own packages go."""
    by_folder = {os.path.dirname(package.manifest_path): package for package in packages}
    nodes = {package.id: _Node(package.id, [], []) for package in packages}
    linked: dict[tuple[str, str], _Package] = {}
    wanted = [(package, "default") for package in packages]
    for package in packages:
        for dependency in package.dependencies:
            if other := by_folder.get(dependency.path or ""):
                library = next((each.name for each in other.targets if _LIBRARY_KINDS.intersection(each.kind)), "")
                name = (dependency.rename or library).replace("-", "_")
                nodes[package.id].deps.append(_Link(name, other.id, [_Kind(dependency.kind)]))
                linked[package.id, dependency.rename or dependency.name] = other
                wanted += [(other, feature) for feature in dependency.features]
    for package, feature in wanted:
        dependency_name, _, inner = feature.partition("/")
        if inner and (other := linked.get((package.id, dependency_name.rstrip("?")))):
            wanted.append((other, inner))
        elif feature in package.features and feature not in nodes[package.id].features:
            nodes[package.id].features.append(feature)
            wanted += [(package, implied) for implied in package.features[feature]]
    return list(nodes.values())
