"""The public records of an accuracy report. A figure is None where there was nothing to measure it on."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Score:
    """One group of edges. `layer` is 1 for layer 1 alone and 2 for both layers.

    `by` is `all`, `hard`, `sure`, `language` or `evidence`, and `group` names the language or the evidence. Of the
    `edges` at judged sites, `right` are right; of the `sites` whose true target is in the project, `found` are found.
    """

    layer: int
    kind: str
    by: str
    group: str
    precision: float | None
    recall: float | None
    f1: float | None
    edges: int
    right: int
    sites: int
    found: int


@dataclass(frozen=True, slots=True)
class Tenth:
    """The edges with a confidence from `low` to `low + 0.1`: their mean confidence, and how many were right."""

    low: float
    edges: int
    confidence: float
    precision: float


@dataclass(frozen=True, slots=True)
class Reliability:
    """Confidence beside precision for every judged edge of a layer. `error` is the expected calibration error."""

    layer: int
    error: float | None
    tenths: tuple[Tenth, ...]


@dataclass(frozen=True, slots=True)
class Mistake:
    """A `wrong` edge or a `missed` site. `text` is its source line; `expected` and `claimed` are `PATH:LINE`."""

    layer: int
    problem: str
    kind: str
    path: str
    line: int
    column: int
    name: str
    text: str
    expected: tuple[str, ...]
    claimed: str | None
    evidence: str | None
    confidence: float | None


@dataclass(frozen=True, slots=True)
class RunScore:
    """How many of the calls that really ran are among the `call` and `dispatch` edges, at any confidence.

    A call is a site and a project target. It is `named` if the site spells its name, and else `unnamed`: a callback,
    a property, an operator. `targets_per_site` is the mean over the named calls' sites that have a project target.
    Of the `outside_sites`, where only libraries and built-ins ran, `outside_claimed` have a likely project target.
    """

    named: int
    named_found: int
    unnamed: int
    unnamed_found: int
    targets_per_site: float | None
    outside_sites: int
    outside_claimed: int


@dataclass(frozen=True, slots=True)
class AnswerScore:
    """What users are told, against what ran of the project's own functions.

    Of the `calls`, each a calling and a called function, `calls_found` have an edge of the least confidence asked for.
    Of the `called` functions, `denied` get a plain "No callers". Of the `tested` functions, which ran under some of the
    `test_files`, `safe` have all of those among the tests that `impact` chooses. `chosen` is the mean share of the test
    files that it chooses, and `ideal` the mean share that ran the function. `unused` counts the functions that ran, and
    that `unused` lists, alone or with their class. The last four fields are samples.
    """

    calls: int
    calls_found: int
    called: int
    denied: int
    tested: int
    safe: int
    test_files: int
    chosen: float | None
    ideal: float | None
    unused: int
    missed_calls: tuple[str, ...]
    false_denials: tuple[str, ...]
    unsafe_choices: tuple[str, ...]
    false_unused: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Accuracy:
    """A graph measured against an oracle.

    `precision`, `recall` and `f1` are of the `call` edges of both layers from `min_confidence` up. The oracle judged
    `judged` call sites and could not judge `unjudged`. `complete` is False if an oracle or a server failed, so that a
    part of the project went unmeasured. Against a run, `recall` is of its named calls, and there is no precision.
    `answers` is missing for a trace that lists no functions.
    """

    oracle: str
    min_confidence: float
    precision: float | None
    recall: float | None
    f1: float | None
    judged: int
    unjudged: int
    complete: bool
    results: tuple[Score, ...] = ()
    calibration: tuple[Reliability, ...] = ()
    mistakes: tuple[Mistake, ...] = ()
    run: RunScore | None = None
    warnings: tuple[str, ...] = ()
    answers: AnswerScore | None = None

    @property
    def judged_share(self) -> float | None:
        """The share of the call sites that the figures rest on."""
        return self.judged / (self.judged + self.unjudged) if self.judged + self.unjudged else None
