"""One measurement: checks what is asked for, gets the truth from where it is, and has it scored."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from edgewise.accuracy.answers import score_answers
from edgewise.accuracy.claims import Claims
from edgewise.accuracy.layout import percent
from edgewise.accuracy.measuring import consult_oracles, measure
from edgewise.accuracy.node_tracing import starts_node, trace_node
from edgewise.accuracy.oracles.base import Truth
from edgewise.accuracy.report import Accuracy
from edgewise.accuracy.sources import Sources
from edgewise.accuracy.trace import (
    Observation,
    Ran,
    Trace,
    check_trace,
    is_trace,
    measure_run,
    parse_functions,
    parse_trace,
)
from edgewise.accuracy.tracing import trace_command
from edgewise.accuracy.truth import checked_against, parse_truth, read_file, write_lines, write_truth
from edgewise.errors import EdgewiseError, UsageError
from edgewise.model import Progress
from edgewise.query.access import Access
from edgewise.query.change.selection.choosing import chooser
from edgewise.query.reader import Reader


@dataclass(frozen=True)
class Request:
    root: Path
    truth: Path | None
    command: Sequence[str] | None
    save: Path | None
    languages: Sequence[str]
    min_confidence: float
    mistakes: int
    trust: bool
    progress: Progress

    def __post_init__(self) -> None:
        """What can be refused is refused before the long work."""
        if not 0 <= self.min_confidence <= 1:
            raise UsageError(f"the least confidence must be from 0 to 1, not {self.min_confidence}")
        if self.mistakes < 0:
            raise UsageError(f"the number of mistakes must be 0 or more, not {self.mistakes}")
        if self.command is not None and (isinstance(self.command, str) or not self.command):
            raise UsageError("give the command to run as its separate words, such as `--run -- python -m pytest`")
        if self.truth and (self.command or self.save):
            raise UsageError("with ready truth there is nothing to run or to save")
        if self.truth and not self.truth.exists():
            raise UsageError(f"{self.truth} does not exist")
        if self.save and (self.save.is_dir() or not os.access(self.save.parent, os.W_OK)):
            raise UsageError(f"cannot write {self.save}: it must be a file in a folder that can be written")

    def report(self, claims: Claims, access: Access) -> Accuracy:
        if absent := sorted(set(self.languages) - set(claims.languages.values())):
            raise UsageError(f"{self.root} holds no source file in {', '.join(absent)}")
        sources, complete = Sources(self.root), True
        known: Truth | Trace
        if self.command:
            known = self._run(self.command, claims, access)
        elif self.truth:
            known = _read(self.truth, sources, claims)
        else:
            known, complete = consult_oracles(self.root, claims, self.languages, self.trust, self.progress)
            if self.save:
                write_truth(self.save, known)
        if isinstance(known, Truth):
            report = measure(sources, claims, known, self.min_confidence, self.mistakes, self.languages)
            report = replace(report, complete=report.complete and complete)
        else:
            report = access.read(partial(self._against_run, known, claims), refresh=False)
        return replace(report, warnings=(*report.warnings, *_little_judged(report)))

    def _against_run(self, trace: Trace, claims: Claims, reader: Reader) -> Accuracy:
        oracle = f"the run of {shlex.join(self.command)}" if self.command else f"the run in {self.truth}"
        calls = [each for each in trace if isinstance(each, Observation)]
        ran = [each for each in trace if isinstance(each, Ran)]
        if not any(each.named and each.target_path for each in calls) and not any(each.tests for each in ran):
            raise EdgewiseError(
                f"{oracle} called none of the project's functions by name, so there is nothing to score"
            )
        traced = {claims.languages.get(path) for path in {each.path for each in trace}}
        # Edges that came from a run are left out, as they would be measured against themselves.
        static = reader.edges("kind IN ('call', 'dispatch') AND resolution != 'observed'")
        edges = (edge for edge in static if claims.languages.get(edge.path) in traced)
        report = measure_run(Sources(self.root), oracle, calls, edges, self.min_confidence, self.mistakes)
        return replace(report, answers=score_answers(reader, ran, self.min_confidence, self.mistakes) if ran else None)

    def _run(self, command: Sequence[str], claims: Claims, access: Access) -> Trace:
        if starts_node(command, claims.languages):
            tests = access.read(lambda reader: set(chooser(reader).files), refresh=False)
            trace, code = trace_node(self.root, command, claims.languages, tests)
            needs = (
                "JavaScript or TypeScript files in {}. It must run them under Node, from source and by relative paths"
            )
        else:
            trace, code = trace_command(self.root, command, claims.languages)
            needs = (
                "Python files in {}. It must use Python 3.11 or later, without -E, -I or -S, and import the project"
                " from there and not from an installed copy"
            )
        if trace and self.save:
            write_lines(self.save, trace)
        if code:
            kept = f"--truth {self.save}" if self.save else "--save FILE, and then --truth FILE,"
            way_out = f"; {kept} scores what ran all the same" if trace else ""
            raise EdgewiseError(f"{shlex.join(command)} failed with exit code {code}{way_out}")
        if not trace:
            raise EdgewiseError(f"{shlex.join(command)} ran none of the {needs.format(self.root)}")
        return trace


def _little_judged(report: Accuracy) -> list[str]:
    if report.judged >= report.unjudged:
        return []
    sites = f"{report.judged:,} of {report.judged + report.unjudged:,} call sites ({percent(report.judged_share)})"
    cause = "" if report.run else "; missing dependencies or types are the usual cause"
    return [f"only {sites} were judged, which is under half, so the figures say little of the whole{cause}"]


def _read(file: Path, sources: Sources, claims: Claims) -> Truth | Trace:
    data = read_file(file).removeprefix(b"\xef\xbb\xbf")
    if is_trace(data):
        trace: Trace = [*parse_trace(file, data), *parse_functions(file, data)]
        check_trace(sources, trace, file)
        return trace
    # A SCIP index starts with a byte that is a line feed, and the next may be a brace; but it has control bytes too.
    if data.lstrip().startswith(b"{") and b"\x12" not in data[:200]:
        return checked_against(sources, parse_truth(file, data), file)
    from edgewise.accuracy.scip import scip_truth

    return scip_truth(file, data, sources, claims)
