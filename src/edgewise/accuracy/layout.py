"""A report as titled tables, which the terminal, Markdown and HTML all show."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from edgewise.accuracy.report import Accuracy, AnswerScore, Mistake, RunScore, Score

LAYERS = {1: "layer 1", 2: "both layers"}
_KINDS = {
    "call": "calls",
    "type_ref": "type references",
    "inherits": "inheritance",
    "overrides": "overrides",
    "reference": "references",
    "read": "reads",
    "write": "writes",
}
_FIGURES = ("precision", "recall", "F1", "right/edges", "found/sites")


class Table(NamedTuple):
    """The first `labels` columns hold words, and the others figures."""

    title: str
    heading: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 2


def figure(value: float | None) -> str:
    """Only a perfect score is shown as one."""
    return "-" if value is None else f"{min(value, 0.999) if value < 1 else value:.3f}"


def percent(share: float | None) -> str:
    """Rounded down, so that only all is 100 %."""
    return "-" if share is None else f"{int(share * 100 + 1e-9)} %"


def summary(report: Accuracy) -> list[str]:
    share = percent(report.judged_share)
    if report.run:
        return [
            f"Of the named calls that ran, the share among the call and dispatch edges is {figure(report.recall)},"
            f" on the {share} of the call sites that the run reached.",
            f"Oracle: {report.oracle}. It reached {report.judged:,} call sites, and not the other {report.unjudged:,}.",
        ]
    layer = LAYERS[max(score.layer for score in report.results)]
    figures = f"precision {figure(report.precision)}, recall {figure(report.recall)}, F1 {figure(report.f1)}"
    return [
        f"Calls, {layer}, from confidence {report.min_confidence:g}: {figures}, on the {share} of the call sites that"
        " were judged.",
        f"Oracle: {report.oracle}. It judged {report.judged:,} call sites, and could not judge {report.unjudged:,}.",
    ]


def tables(report: Accuracy) -> Iterator[Table]:
    if report.run:
        yield run_table(report.run)
        if report.answers:
            yield from _answer_tables(report.answers)
        return
    results = sorted(report.results, key=lambda score: list(_KINDS).index(score.kind))
    calls = [score for score in results if score.kind == "call"]
    words = {"hard": "hard sites", "sure": "sure edges"}
    by_kind = [_row(_KINDS[score.kind], score) for score in results if score.by == "all"]
    by_language = [_row(s.group, s) for s in sorted(calls, key=lambda s: s.group) if s.by == "language"]
    by_difficulty = [_row(word, score) for by, word in words.items() for score in calls if score.by == by]
    yield Table("By kind", ("kind", "layers", *_FIGURES), by_kind)
    if calls:
        yield Table("Calls", ("group", "layers", *_FIGURES), by_language + by_difficulty)
    rows = [
        (score.group, LAYERS[score.layer], figure(score.precision), f"{score.right:,}/{score.edges:,}")
        for score in sorted(calls, key=lambda score: (score.layer, -score.edges))
        if score.by == "evidence"
    ]
    if rows:
        yield Table("Calls by evidence", ("evidence", "layers", "precision", "right/edges"), rows)
    for each in report.calibration:
        rows = [
            (f"{t.low:.1f} to {t.low + 0.1:.1f}", f"{t.edges:,}", figure(t.confidence), figure(t.precision))
            for t in each.tenths
        ]
        title = f"Calibration, {LAYERS[each.layer]}: expected error {figure(each.error)}"
        yield Table(title, ("confidence", "edges", "mean", "precision"), rows, labels=1)


def mistake_groups(report: Accuracy) -> dict[str, list[Mistake]]:
    groups: dict[str, list[Mistake]] = {}
    for mistake in report.mistakes:
        what = "wrong edges" if mistake.problem == "wrong" else "missed sites"
        groups.setdefault(f"Sample {what}, {LAYERS[mistake.layer]}", []).append(mistake)
    return groups


def describe(mistake: Mistake) -> tuple[str, str]:
    """A mistake's place, and what went wrong there."""
    expected = ", ".join(mistake.expected[:3]) or "no project target"
    claimed = f"{mistake.claimed} at {mistake.confidence:.2f}" if mistake.claimed else "no project target"
    got = f"{claimed} ({mistake.evidence})" if mistake.evidence else "no edge"
    place = f"{mistake.path}:{mistake.line}:{mistake.column}"
    return place, f"{mistake.kind} {mistake.name}: expected {expected}; got {got}"


def _row(label: str, score: Score) -> tuple[str, ...]:
    counts = f"{score.right:,}/{score.edges:,}", f"{score.found:,}/{score.sites:,}"
    return label, LAYERS[score.layer], *map(figure, (score.precision, score.recall, score.f1)), *counts


def _answer_tables(answers: AnswerScore) -> Iterator[Table]:
    rows = [
        _share_row("all calls that ran, with an edge", answers.calls_found, answers.calls),
        _share_row("called functions that are told to have no callers", answers.denied, answers.called),
        ("functions that ran, and that `unused` lists", f"{answers.unused:,}", ""),
    ]
    if answers.tested:
        rows += [
            _share_row("functions whose tests are all chosen", answers.safe, answers.tested),
            ("test files chosen for a function", figure(answers.chosen), f"of {answers.test_files:,}"),
            ("test files that ran a function", figure(answers.ideal), f"of {answers.test_files:,}"),
        ]
    yield Table("The answers against the run", ("measure", "figure", "count"), rows, labels=1)
    samples = {
        "Sample calls without an edge": ("caller -> callee", answers.missed_calls),
        "Sample false denials": ("function", answers.false_denials),
        "Sample functions that are not unused": ("function", answers.false_unused),
        "Sample unsafe choices of tests": ("function: a test file that is left out", answers.unsafe_choices),
    }
    for title, (heading, entries) in samples.items():
        if entries:
            yield Table(title, (heading,), [(entry,) for entry in entries], labels=1)


def _share_row(label: str, part: int, whole: int) -> tuple[str, str, str]:
    return label, figure(part / whole if whole else None), f"{part:,}/{whole:,}"


def run_table(run: RunScore) -> Table:
    shares = (
        ("named calls found", run.named_found, run.named),
        ("callbacks and implicit calls found", run.unnamed_found, run.unnamed),
        ("library-only sites with a likely project target", run.outside_claimed, run.outside_sites),
    )
    rows = [_share_row(*each) for each in shares]
    rows.append(
        ("project targets per site", "-" if run.targets_per_site is None else f"{run.targets_per_site:.2f}", "")
    )
    return Table("Against the run", ("measure", "figure", "count"), rows, labels=1)
