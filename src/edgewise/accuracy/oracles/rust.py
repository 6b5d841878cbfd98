"""Truth from rustc's own dumps. It is run directly and outside the project, so no build script or wrapper runs.

The dumps bind a trait's method to the trait. The impl is then the one whose signature the call's types fit.
"""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from edgewise.accuracy.oracles.base import Truth, TruthSite, TruthTarget
from edgewise.accuracy.oracles.rust_dumps import Call, Dump, Name, Span, read_dumps
from edgewise.errors import EdgewiseError
from edgewise.lsp.servers import search_path
from edgewise.workspace.cargo import Crate, Packages, crates, read_packages
from edgewise.workspace.files import ProjectFiles, folders_above
from edgewise.workspace.source import UnreadableError, read_source

_SECONDS = 1800
_PARAMETER = re.compile(r"(?:impl [^/]*|\w+)/#\d+")
_Targets = list[TruthTarget] | None
"""Empty for an external target, and None where there is no telling."""


def judge(root: Path, paths: Sequence[str], trust: bool) -> Truth:
    program = shutil.which("rustc", path=os.pathsep.join(search_path(root)))
    if program is None:
        raise EdgewiseError("the oracle for Rust needs rustc on PATH; `rustup toolchain install stable` sets it up")
    manifests = {os.path.join(folder, "Cargo.toml") for path in paths for folder in folders_above(path)}
    packages = read_packages(ProjectFiles(root, paths, sorted(each for each in manifests if (root / each).is_file())))
    targets = crates(packages, sorted(paths))
    with tempfile.TemporaryDirectory(prefix="edgewise-") as scratch:
        compiler = _Compiler(program, root, packages, targets, Path(scratch))
        version = " ".join(compiler.run(["--version"]).split()[:2])
        dumps = {crate.root: dump for crate in targets if (dump := compiler.dump(crate))}
    if not dumps:
        raise EdgewiseError("; ".join(compiler.failures[:3]) or "there is no crate for rustc to compile")
    libraries = {c.name: dumps[c.root] for c in targets if c.root == c.package.library and c.root in dumps}
    reader = _Reader(root, frozenset(paths), libraries)
    for dump in dumps.values():
        reader.read(dump)
    return Truth(version, reader.sites(), reader.unjudged(), warnings=tuple(compiler.failures))


class _Compiler:
    def __init__(self, program: str, root: Path, packages: Packages, targets: list[Crate], scratch: Path) -> None:
        self.failures: list[str] = []
        self._program, self._root, self._packages, self._scratch = program, root, packages, scratch
        self._targets = {crate.root: crate for crate in targets}
        self._built: dict[str, Path | None] = {}

    def run(self, arguments: list[str], output: str = "output") -> str:
        """Gives the start of what it printed, and raises its first error."""
        cargo = {f"CARGO_{key}": "0" for key in ("PKG_NAME", "PKG_VERSION", "CRATE_NAME", "MANIFEST_DIR")}
        environment = {**cargo, **os.environ, "RUSTC_BOOTSTRAP": "1", "RUSTUP_AUTO_INSTALL": "0"}
        with (self._scratch / output).open("w+", errors="replace") as file:
            try:
                done = subprocess.run(
                    [self._program, *arguments],
                    cwd=self._scratch,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=file,
                    stderr=subprocess.PIPE,
                    errors="replace",
                    timeout=_SECONDS,
                )
            except (OSError, subprocess.TimeoutExpired) as error:
                raise EdgewiseError(f"rustc did not finish: {error}") from error
            if done.returncode:
                raise EdgewiseError(done.stderr.strip().partition("\n")[0].replace(f"{self._root}/", ""))
            file.seek(0)
            return file.read(200)

    def dump(self, crate: Crate) -> Dump | None:
        """With its tests if they compile, which they do not where they need other packages."""
        failure = ""
        for mode in ("--test", "--crate-type=lib"):
            arguments = [*self._arguments(crate, for_tests=True), mode, "-Ztrim-diagnostic-paths=no"]
            try:
                self.run([*arguments, "-Zunpretty=thir-flat"], "bodies")
                self.run([*arguments, "-Zunpretty=hir-tree"], "items")
            except EdgewiseError as error:
                failure = str(error)
                continue
            self.failures += [f"rustc left out the tests of {crate.root}: {failure}"] if failure else []
            return read_dumps(self._scratch / "items", self._scratch / "bodies")
        self.failures.append(f"rustc could not compile {crate.root}: {failure}")
        return None

    def _arguments(self, crate: Crate, *, for_tests: bool) -> list[str]:
        package = crate.package
        arguments = [str(self._root / crate.root), f"--crate-name={crate.name or 'unnamed'}", "-L."]
        arguments += [f"--edition={package.edition}", "--cap-lints=allow", "--error-format=short"]
        arguments += [f'--cfg=feature="{feature}"' for feature in package.features]
        needed = {
            name: folder
            for name, folder in package.dependencies.items()
            if for_tests or name not in package.development
        }
        roots = {name: self._packages[folder].library for name, folder in needed.items() if folder is not None}
        for name, root in (roots | {package.name: package.library}).items():
            if root != crate.root and (built := self._library(root)):
                arguments.append(f"--extern={name}={built}")
        return arguments

    def _library(self, root: str) -> Path | None:
        """A library's metadata. A procedural macro is never built, since using it would run it."""
        crate = self._targets.get(root)
        if root not in self._built and crate and not crate.package.procedural:
            made = self._scratch / f"lib{crate.name}-{len(self._built)}.rmeta"
            self._built[root] = None
            try:
                self.run([*self._arguments(crate, for_tests=False), "--crate-type=lib", f"--emit=metadata={made}"])
            except EdgewiseError:
                return None
            self._built[root] = made
        return self._built.get(root)


class _Reader:
    def __init__(self, root: Path, paths: frozenset[str], libraries: dict[str, Dump]) -> None:
        self._root, self._paths, self._libraries = root, paths, libraries
        self._found: dict[tuple[str, str, int, int, str], set[tuple[TruthTarget, ...] | None]] = {}
        self._lines = cache(self._read_lines)
        self._impls: dict[Name, list[Name]] = {}
        self._dumps: dict[str, Dump] = {}

    def sites(self) -> list[TruthSite]:
        """A site in a macro's body has a target for each expansion."""
        return [
            TruthSite(*site, targets)
            for site, found in sorted(self._found.items())
            if None not in found
            for targets in sorted(filter(None, found), key=str) or [()]
        ]

    def unjudged(self) -> int:
        return sum(site[0] == "call" and None in found for site, found in self._found.items())

    def read(self, dump: Dump) -> None:
        self._dumps = {name: other for name, other in self._libraries.items() if other is not dump} | {"": dump}
        self._impls = {}
        for crate, other in self._dumps.items():
            for path, declared in other.implemented.items():
                self._impls.setdefault(Name(declared.crate or crate, declared.path), []).append(Name(crate, path))
        for kind, span, name in dump.mentions:
            if not span.expanded:
                self._add(kind, self._last_word(span), self._targets(name))
        for path, declared in dump.implemented.items():
            self._add("overrides", self._name_place(Name("", path)), self._targets(declared))
        for call in dump.calls:
            place = self._last_word(call.span)
            if place is None or (call.span.expanded and (call.callee is None or call.callee.last != place[3])):
                continue
            if call.callee or (call.span.line, call.span.column) == place[1:3]:
                self._add("call", place, self._called(call, call.callee) if call.callee else [])

    def _add(self, kind: str, place: tuple[str, int, int, str] | None, targets: _Targets) -> None:
        if place:
            self._found.setdefault((kind, *place), set()).add(None if targets is None else tuple(targets))

    def _called(self, call: Call, callee: Name) -> _Targets:
        fitting = sorted(self._fitting(call, callee))
        if not fitting:
            return self._targets(callee)
        if len(fitting) > 1 and fitting[0][0] == fitting[1][0]:
            return None
        chosen = self._targets(fitting[0][1])
        # For a type that only its bounds describe, the bound and an impl for any type are equally good.
        is_opaque = _PARAMETER.fullmatch(call.subject) or call.subject.startswith(("dyn", "Alias("))
        also = self._targets(callee) if is_opaque else []
        return chosen and chosen + (also or [])

    def _fitting(self, call: Call, callee: Name) -> Iterator[tuple[int, Name]]:
        """The impls of a trait's function that a call fits, each with a number that is lower for a more exact one."""
        for impl in self._impls.get(callee, ()):
            dump = self._dumps[impl.crate]
            struct = dump.structs.get(impl.path.rpartition("::")[0])
            declared, actual = dump.signatures.get(impl.path, ""), call.signature
            if impl.crate:
                # Another crate spells the same types by their public paths.
                declared, actual = (re.sub(r"\w+::", "", each) for each in (declared, actual))
            fixed = _PARAMETER.split(declared)
            is_own = struct is None or call.subject.partition("<")[0].rpartition("::")[2] == struct
            if is_own and re.fullmatch(".+".join(map(re.escape, fixed)), actual):
                yield -sum(map(len, fixed)), impl

    def _targets(self, name: Name) -> _Targets:
        if name.crate not in self._dumps:
            return []
        if place := self._name_place(name):
            return [TruthTarget(place[0], place[1], place[1], place[3])]
        # A derived impl spans only the trait's name, and runs no code of the project. Other macros make real code.
        span = self._dumps[name.crate].spans.get(name.path)
        return [] if span and re.fullmatch(r"[A-Z]\w+", self._text(span)) else None

    def _name_place(self, name: Name) -> tuple[str, int, int, str] | None:
        span = self._dumps[name.crate].spans.get(name.path)
        pattern = rf"(?:^|\b(?:fn|struct|enum|union|trait|type)\s+)((?:r#)?{re.escape(name.last)})\b"
        found = re.search(pattern, self._text(span)) if span and not span.expanded else None
        return self._place(span, found.start(1), name.last) if span and found else None

    def _last_word(self, span: Span) -> tuple[str, int, int, str] | None:
        """The last segment of a path."""
        depth, last = 0, None
        for token in re.finditer(r"->|(?:r#|\$)?\w+|\S", self._text(span)):
            depth += (token[0] == "<") - (token[0] == ">")
            if not depth and re.match(r"[\w$]", token[0]):
                last = token
            elif not depth and token[0] not in ":>":
                return None
        return self._place(span, last.start(), last[0].removeprefix("r#")) if last and last[0][0] != "$" else None

    def _place(self, span: Span, offset: int, word: str) -> tuple[str, int, int, str]:
        before = self._text(span)[:offset].split("\n")
        column = len(before[-1]) + (span.column if len(before) == 1 else 1)
        return os.path.relpath(span.file, self._root), span.line + len(before) - 1, column, word

    def _text(self, span: Span) -> str:
        lines = self._lines(span.file)[span.line - 1 : span.end_line]
        return "\n".join([*lines[:-1], lines[-1][: span.end_column - 1]])[span.column - 1 :] if lines else ""

    def _read_lines(self, file: str) -> list[str]:
        path = os.path.relpath(file, self._root)
        try:
            return read_source(self._root, path).lines if path in self._paths else []
        except UnreadableError:
            return []
