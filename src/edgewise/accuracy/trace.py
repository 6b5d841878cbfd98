"""The calls that really ran, and how many of them the graph has."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from edgewise.accuracy.claims import Claim
from edgewise.accuracy.mistakes import Slip, described
from edgewise.accuracy.oracles.base import TruthSite, TruthTarget
from edgewise.accuracy.report import Accuracy, RunScore
from edgewise.accuracy.scoring import ratio
from edgewise.accuracy.sources import Sources
from edgewise.accuracy.truth import parse_lines
from edgewise.errors import EdgewiseError
from edgewise.model import Edge

_Site = tuple[str, int, int]


class Observation(Struct, frozen=True):
    """A line of a trace: a site, and one thing that ran there. `named` says that the site is a call of that name.

    Calling a class has the class as its target. Outside the project, a target has only its qualified name. Each digest
    is that of a file's bytes, in hex. An operator's site is where its expression starts, under its method's name.
    """

    path: str
    line: int
    column: int
    name: str
    digest: str
    target_path: str | None
    target_line: int | None
    target_name: str
    target_digest: str | None
    named: bool

    @property
    def site(self) -> _Site:
        return self.path, self.line, self.column

    def order(self) -> tuple[object, ...]:
        return *self.site, self.name, self.target_path or "", self.target_line or 0, self.target_name, self.named


class Function(NamedTuple):
    """A named function of the project. `line` and `column` are where its head starts, after any decorators."""

    name: str
    path: str
    line: int
    column: int


class Ran(Struct, frozen=True):
    """A line of a trace: a function that ran, the files of the tests under which it did, and what called it.

    A caller is the function of the frame above. `digest` is that of the function's file.
    """

    function: str
    path: str
    line: int
    column: int
    digest: str
    tests: tuple[str, ...]
    callers: tuple[Function, ...]

    @property
    def called(self) -> Function:
        return Function(self.function, self.path, self.line, self.column)


Trace = Sequence[Observation | Ran]

_RAN_MARK = b'{"function":'


def is_trace(data: bytes) -> bool:
    return b'"target_digest"' in data.partition(b"\n")[0] or data.startswith(_RAN_MARK)


def parse_trace(file: Path, data: bytes) -> list[Observation]:
    """The calls of a trace."""
    lines = (each for each in enumerate(data.splitlines(), 1) if not each[1].startswith(_RAN_MARK))
    return list(parse_lines(file, lines, Observation))


def parse_functions(file: Path, data: bytes) -> list[Ran]:
    """The functions of a trace. One that an earlier release saved has none."""
    lines = (each for each in enumerate(data.splitlines(), 1) if each[1].startswith(_RAN_MARK))
    return list(parse_lines(file, lines, Ran))


class Tally:
    """Gathers the functions that ran from a tracer's log."""

    def __init__(self) -> None:
        self._digests: dict[Function, str] = {}
        self._tests: dict[Function, set[str]] = defaultdict(set)
        self._callers: dict[Function, set[Function]] = defaultdict(set)

    def add(self, function: Function, digest: str, caller: Function | None, test: str | None) -> None:
        self._digests[function] = digest
        if caller:
            self._callers[function].add(caller)
        if test:
            self._tests[function].add(test)

    def lines(self) -> list[Ran]:
        return [
            Ran(*function, digest, tuple(sorted(self._tests[function])), tuple(sorted(self._callers[function])))
            for function, digest in sorted(self._digests.items())
        ]


def check_trace(sources: Sources, trace: Trace, origin: Path) -> None:
    files: set[tuple[str | None, str | None]] = set()
    for each in trace:
        if isinstance(each, Ran):
            files.add((each.path, each.digest))
        else:
            files.update(((each.path, each.digest), (each.target_path, each.target_digest)))
    if changed := sorted({path for path, recorded in files if path and sources.digest(path) != recorded}):
        raise EdgewiseError(
            f"{origin} is a trace of other sources: {len(changed):,} of its files differ, as {changed[0]}"
        )


def measure_run(
    sources: Sources, oracle: str, trace: Sequence[Observation], edges: Iterable[Edge], least: float, mistakes: int
) -> Accuracy:
    """`edges` are the call and dispatch edges. A run proves no edge wrong, so there is no precision."""
    at: dict[_Site, list[Edge]] = defaultdict(list)
    on_line, calls = set(), set()
    for edge in sorted(edges, key=lambda edge: -edge.confidence):
        at[edge.path, edge.line, edge.column].append(edge)
        on_line.add((edge.path, edge.line, edge.target_path, edge.target_line))
        if edge.kind == "call":
            calls.add((edge.path, edge.line, edge.column))
    targets = {site: {(e.target_path, e.target_line) for e in here if e.target_path} for site, here in at.items()}
    named = [each for each in trace if each.target_path and each.named]
    unnamed = [each for each in trace if each.target_path and not each.named]
    missed = [each for each in named if (each.target_path, each.target_line) not in targets.get(each.site, ())]
    counts = [len(targets[site]) for site in {each.site for each in named} if targets.get(site)]
    outside = {each.site for each in trace if each.named} - {each.site for each in (*named, *unnamed)}
    run = RunScore(
        named=len(named),
        named_found=len(named) - len(missed),
        unnamed=len(unnamed),
        unnamed_found=sum((each.path, each.line, each.target_path, each.target_line) in on_line for each in unnamed),
        targets_per_site=ratio(sum(counts), len(counts)),
        outside_sites=len(outside),
        outside_claimed=sum(
            any(e.kind == "call" and e.target_path and e.confidence >= least for e in at[site]) for site in outside
        ),
    )
    reached = calls & {each.site for each in trace}
    return Accuracy(
        oracle=oracle,
        min_confidence=least,
        precision=None,
        recall=ratio(run.named_found, run.named),
        f1=None,
        judged=len(reached),
        unjudged=len(calls - reached),
        complete=not any(edge.pending for here in at.values() for edge in here),
        mistakes=tuple(described(2, "missed", (_slip(each, at[each.site]) for each in missed), mistakes, sources)),
        run=run,
    )


def _slip(missed: Observation, edges: Sequence[Edge]) -> Slip:
    place, line = ("call", *missed.site, missed.name), missed.target_line or 0
    site = TruthSite(*place, (TruthTarget(missed.target_path or "", line, line, missed.target_name),))
    claims = (Claim(*place, edge.target_path, edge.target_line or 0, edge.confidence, edge.evidence) for edge in edges)
    return site, next(claims, None)
