"""Truth from rustc's own dumps. Without trust no build script, wrapper or procedural macro runs.

The dumps bind a trait's method to the trait. The impl is then the one whose signature the call's types fit.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

from edgewise.accuracy.oracles.base import Truth, TruthSite, TruthTarget
from edgewise.accuracy.oracles.rust_cargo import Cargo, Crate, run_tool
from edgewise.accuracy.oracles.rust_dumps import Call, Dump, Name, Span, Typed, read_dumps
from edgewise.errors import EdgewiseError
from edgewise.lsp.servers import search_path
from edgewise.workspace.source import UnreadableError, read_source

_PARAMETER = re.compile(r"(?:impl [^/]*|\w+)/#\d+")
_BEFORE_NAME = r"\b(?:fn|struct|enum|union|trait|type|const|static|mut|pub(?:\([^)]*\))?)\s+"
_LEADING_PATH = re.compile(r"(?:(?:r#)?\w+\s*(?:::\s*<[^(){}]*>\s*)?::\s*)*(?:r#)?(\w+)")
_LAST_FIELD = re.compile(r"\.\s*(?:r#)?([^\W\d]\w*)\)*$")
_TOKEN = re.compile(r"""//.*|/\*(?s:.*?)\*/|"(?:[^"\\]|\\(?s:.))*"|'(?:[^'\\]|\\.[^']*)'|(?:r#)?\w+|\S""")
_Place = tuple[str, int, int, str]
"""A word's path, line and column, and the word."""
_Targets = list[TruthTarget] | None
"""Empty for an external target, and None where there is no telling."""


def judge(root: Path, paths: Sequence[str], trust: bool) -> Truth:
    program = shutil.which("rustc", path=os.pathsep.join(search_path(root)))
    if program is None:
        raise EdgewiseError("the oracle for Rust needs rustc on PATH; `rustup toolchain install stable` sets it up")
    with tempfile.TemporaryDirectory(prefix="edgewise-") as scratch:
        compiler = _Compiler(program, root, Path(scratch))
        version, platform = compiler.identity()
        cargo = Cargo(Path(program).with_name("cargo"), root, Path(scratch), platform, trust)
        dumps = {crate: dump for crate in cargo.crates(paths) if (dump := compiler.dump(crate))}
    failures = compiler.failures + cargo.warnings
    if compiler.failures and compiler.lacks_library and not trust:
        failures.append("a dependency needs a build script or a procedural macro, which only run with --trust")
    if not dumps:
        raise EdgewiseError("; ".join(failures[:3]) or "there is no crate for rustc to compile")
    reader = _Reader(root, frozenset(paths), {crate.name: dump for crate, dump in dumps.items() if crate.is_library})
    for dump in dumps.values():
        reader.read(dump)
    return Truth(version, reader.sites(), reader.unjudged(), warnings=tuple(failures if compiler.failures else ()))


class _Compiler:
    def __init__(self, program: str, root: Path, scratch: Path) -> None:
        self.failures: list[str] = []
        self._program, self._root, self._scratch = program, root, scratch
        self._built: dict[Crate, str | None] = {}

    @property
    def lacks_library(self) -> bool:
        return None in self._built.values()

    def identity(self) -> tuple[str, str]:
        """rustc's name and version, and the platform that it compiles for."""
        output = self._scratch / "output"
        if failure := run_tool([self._program, "--version", "--verbose"], self._scratch, output):
            raise EdgewiseError(f"rustc does not run: {failure}")
        words = output.read_text(errors="replace").split()
        return " ".join(words[:2]), words[words.index("host:") + 1]

    def dump(self, crate: Crate) -> Dump | None:
        """With its tests if they compile, which they do not where they need packages that are missing."""
        path, failure = os.path.relpath(crate.root, self._root), ""
        for mode in ("--test", "--crate-type=proc-macro" if crate.is_procedural else "--crate-type=lib"):
            earlier, needs = failure, crate.needs | crate.needs_for_tests
            options = mode, "-Ztrim-diagnostic-paths=no"
            failure = self._run(crate, needs, "bodies", *options, "-Zunpretty=thir-flat")
            failure = failure or self._run(crate, needs, "items", *options, "-Zunpretty=hir-tree")
            if not failure:
                self.failures += [f"rustc left out the tests of {path}: {earlier}"] if earlier else []
                return read_dumps(self._scratch / "items", self._scratch / "bodies")
        self.failures.append(f"rustc could not compile {path}: {failure}")
        return None

    def _run(self, crate: Crate, needs: dict[str, Crate], output: str, *options: str) -> str:
        words = [self._program, crate.root, f"--crate-name={crate.name}", f"--edition={crate.edition}", *options]
        words += ["-L.", "-Ldependency=target/debug/deps", "--cap-lints=allow", "--error-format=short"]
        words += [f"--cfg={option}" for option in crate.options]
        words += ["--extern=proc_macro"] if crate.is_procedural else []
        words += [f"--extern={name}={built}" for name, other in needs.items() if (built := self._library(other))]
        environment = {**crate.environment, "RUSTC_BOOTSTRAP": "1"}
        return run_tool(words, self._scratch, self._scratch / output, environment).replace(f"{self._root}/", "")

    def _library(self, crate: Crate) -> str | None:
        """A library's metadata. A procedural macro is never built here, since using it would run it."""
        if crate not in self._built:
            self._built[crate] = crate.built
            if not crate.built and not crate.is_procedural:
                number = len(self._built)
                made = str(self._scratch / f"lib{crate.name}-{number}.rmeta")
                options = "--crate-type=lib", f"--emit=metadata={made}", f"-Cmetadata={number}"
                self._built[crate] = None if self._run(crate, crate.needs, "output", *options) else made
        return self._built[crate]


class _Reader:
    def __init__(self, root: Path, paths: frozenset[str], libraries: dict[str, Dump]) -> None:
        self._root, self._paths, self._libraries = root, paths, libraries
        self._found: dict[tuple[str, str, int, int, str], set[tuple[TruthTarget, ...] | None]] = {}
        self._defined_at: set[_Place] = set()
        self._lines = cache(self._read_lines)
        self._impls: dict[Name, list[Name]] = {}
        self._dumps: dict[str, Dump] = {}

    def sites(self) -> list[TruthSite]:
        """A site in a macro's body has a target for each expansion. Derived code stands at its type's own names."""
        return [
            TruthSite(*site, targets)
            for site, found in sorted(self._found.items())
            if None not in found and (site[0] == "overrides" or site[1:] not in self._defined_at)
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
        self._read_values(dump)

    def _read_values(self, dump: Dump) -> None:
        """The reads and writes of constants, statics, variants and fields."""
        for span, name in dump.values:
            if not span.expanded and (place := self._last_word(span)) and place[3] == name.last:
                for kind in dump.accesses.get(span, ("read",)):
                    self._add(kind, place, self._targets(name))
        for span, type_path in dump.fields:
            if not span.expanded and (field := _LAST_FIELD.search(self._text(span))):
                for kind in dump.accesses.get(span, ("read",)):
                    self._add(kind, self._place(span, field.start(1), field[1]), self._member(type_path, field[1]))
        for kind, wholes in (("write", dump.literals), ("read", dump.patterns)):
            for whole in wholes:
                self._read_whole(kind, whole)

    def _read_whole(self, kind: str, whole: Typed) -> None:
        """A literal or a pattern of a struct or a variant."""
        span, text = whole.span, self._text(whole.span)
        path = _LEADING_PATH.match(text)
        if span.expanded or path is None:
            return
        variant, rest = self._member(whole.type_path, path[1]), text[path.end() :].lstrip()
        is_variant = variant is not None and bool(variant) and path[1][0].isupper()
        if is_variant and (kind == "read" or not rest):
            self._add("read", self._place(span, path.start(1), path[1]), variant)
        for offset, name in _field_names(text) if rest.startswith(("{", "::")) else ():
            member = f"{path[1]}::{name}" if is_variant else name
            self._add(kind, self._place(span, offset, name), self._member(whole.type_path, member))

    def _member(self, type_path: str, member: str) -> _Targets:
        """A field or a variant. Another crate's type goes by its public path, so there its last name must do."""
        first, last = type_path.partition("::")[0], type_path.rpartition("::")[2]
        if f"::{type_path}::{member}" in self._dumps[""].spans:
            return self._targets(Name("", f"::{type_path}::{member}"))
        crate = first if first in self._dumps else ""
        if not crate and f"::{first}" not in self._dumps[""].spans and not first.startswith("<"):
            return []
        found = self._dumps[crate].members.get(f"{last}::{member}", [])
        return self._targets(Name(crate, found[0])) if len(found) == 1 else None

    def _add(self, kind: str, place: _Place | None, targets: _Targets) -> None:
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
            self._defined_at.add(place)
            return [TruthTarget(place[0], place[1], place[1], place[3])]
        # A derived impl spans only the trait's name, and runs no code of the project. Other macros make real code.
        span = self._dumps[name.crate].spans.get(name.path)
        return [] if span and re.fullmatch(r"[A-Z]\w+", self._text(span)) else None

    def _name_place(self, name: Name) -> _Place | None:
        span = self._dumps[name.crate].spans.get(name.path)
        pattern = rf"(?:^|{_BEFORE_NAME})((?:r#)?{re.escape(name.last)})\b"
        found = re.search(pattern, self._text(span)) if span and not span.expanded else None
        return self._place(span, found.start(1), name.last) if span and found else None

    def _last_word(self, span: Span) -> _Place | None:
        """The last segment of a path."""
        depth, last = 0, None
        for token in re.finditer(r"->|(?:r#|\$)?\w+|\S", self._text(span)):
            depth += (token[0] == "<") - (token[0] == ">")
            if not depth and re.match(r"[\w$]", token[0]):
                last = token
            elif not depth and token[0] not in ":>":
                return None
        return self._place(span, last.start(), last[0].removeprefix("r#")) if last and last[0][0] != "$" else None

    def _place(self, span: Span, offset: int, word: str) -> _Place:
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


def _field_names(text: str) -> Iterator[tuple[int, str]]:
    """The names of the fields in `Path { a: .., ref b }`, with their offsets."""
    depth, is_due = 0, False
    tokens = [token for token in _TOKEN.finditer(text) if not token[0].startswith(("//", "/*"))]
    for token, following in pairwise(tokens):
        word = token[0]
        is_named = following[0] in ",}" or (following[0] == ":" and not text.startswith("::", following.start()))
        if is_due and is_named and word.removeprefix("r#").isidentifier():
            yield token.start(), word.removeprefix("r#")
        depth += (word in "([{") - (word in ")]}")
        is_due = depth == 1 and (word in "{," or (is_due and word in ("ref", "mut")))
