"""How sure each kind of evidence is, from the measurements in each language's `calibration.json`.

A figure starts as a cautious one, and each sample moves it towards what was measured. A narrower case starts from the
figure of the wider one: a rule at type references from that rule at calls, and an unconfirmed verdict from layer 1's.
Verdicts with a doubt are measured apart, under their evidence with a `?` after it.
"""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Literal

import msgspec
from msgspec import Struct

from edgewise.binding.sites import Outcome, Site, Verdict
from edgewise.languages.catalog import implementation, specs

Stage = Literal["syntactic", "unconfirmed", "server"]
"""Layer 1's own verdict; the same after a server was asked and had no answer; a server's verdict."""

SETTLED = 0.995
"""A site goes to layer 2 unless its rule is measured at this or better."""

_CAUTIOUS = {"language": 0.95, "server": 0.95, "inference": 0.75, "guess": 0.5}
_CAUTIOUS_WEIGHT, _WIDER_WEIGHT = 5, 20  # A starting figure counts as this many samples.
_ENOUGH_SAMPLES = 30
_MOST_FOR_A_GUESS = 0.899
_DOUBTED = "?"

_Case = tuple[str, str, Stage, Outcome]
_Curve = tuple[list[float], list[float]]


class Band(Struct):
    """The ranked candidates whose shares were near `share`, their mean."""

    share: float
    samples: int
    right: int


class Measurement(Struct, omit_defaults=True):
    """A rule gave `edges` edges. The oracle judged `samples` of them, and found `right` of those right."""

    edges: int
    samples: int
    right: int
    cautious: bool = False
    bands: list[Band] = []

    @property
    def worth(self) -> float:
        """What one sample counts for. Where an oracle judges few edges, it judges the easy ones."""
        return min(1.0, 2 * self.samples / self.edges) if self.edges else 0.0

    @property
    def is_scant(self) -> bool:
        return self.samples * self.worth < _ENOUGH_SAMPLES


class Table(Struct):
    """A `calibration.json`. The keys of `rules` are `KIND EVIDENCE STAGE OUTCOME`."""

    corpora: list[str] = []
    rules: dict[str, Measurement] = {}


def measured_as(verdict: Verdict) -> str:
    """The evidence under which a verdict stands in a table. Ranked candidates are doubtful anyway."""
    return verdict.evidence + _DOUBTED if verdict.doubts and not verdict.shares else verdict.evidence


class Calibration:
    def __init__(self, language: str, table: Table) -> None:
        self._measured = table.rules
        self._rules = implementation(language).rules
        self._precisions: dict[_Case, float] = {}
        self._curves: dict[_Case, _Curve] = {}
        self._ranked = lru_cache(maxsize=16_384)(self._read_ranked)

    def precision(self, kind: str, evidence: str, stage: Stage, outcome: Outcome = "resolved") -> float:
        """For a verdict without a project target, this is how often the site really has none."""
        case = kind, evidence, stage, outcome
        if case not in self._precisions:
            figure = _CAUTIOUS[self._basis(evidence, stage)]
            for row, weight in self._widest_first(case):
                figure = _moved(figure, weight, row.right * row.worth, row.samples * row.worth)
            self._precisions[case] = round(min(figure, self._ceiling(evidence, stage)), 4)
        return self._precisions[case]

    def confidences(self, kind: str, verdict: Verdict, stage: Stage) -> Sequence[float]:
        """One for each target, or a single one for a verdict without any."""
        if verdict.outcome == "unresolved":
            return [0.0]
        if verdict.shares:
            return self._ranked((kind, verdict.evidence, stage, verdict.outcome), verdict.shares)
        figure = self.precision(kind, measured_as(verdict), stage, verdict.outcome)
        return [figure if figure > verdict.least else verdict.least] * (len(verdict.targets) or 1)

    def _read_ranked(self, case: _Case, shares: tuple[float, ...]) -> list[float]:
        curve, ceiling = self._curve(case), self._ceiling(case[1], case[2])
        figures = [min(_read(curve, share), ceiling) for share in shares]
        total = max(1.0, sum(max(figure, 2e-4) for figure in figures) + 1e-6)
        return [max(1, int(figure / total * 10_000 + 1e-6)) / 10_000 for figure in figures]

    def is_by_rule(self, verdict: Verdict) -> bool:
        return self._rules[verdict.evidence].basis == "language"

    def is_settled(self, site: Site) -> bool:
        verdict = site.verdict
        if verdict.doubts or verdict.outcome == "ambiguous":
            return False
        return self.precision(site.kind, verdict.evidence, "syntactic", verdict.outcome) >= SETTLED

    def _basis(self, evidence: str, stage: Stage) -> str:
        if stage == "server":
            return "server"
        basis = self._rules[evidence.removesuffix(_DOUBTED)].basis
        return "inference" if basis == "language" and evidence.endswith(_DOUBTED) else basis

    def _ceiling(self, evidence: str, stage: Stage) -> float:
        return _MOST_FOR_A_GUESS if self._basis(evidence, stage) == "guess" else 0.9999

    def _widest_first(self, case: _Case) -> list[tuple[Measurement, int]]:
        """Each measurement that bears on a case, with the weight of the figure that it starts from."""
        kind, evidence, stage, outcome = case
        wider = "syntactic" if stage == "unconfirmed" else stage
        names = (f"{k} {evidence} {s} {outcome}" for k in ("call", kind) for s in (wider, stage))
        rows = [self._measured[name] for name in dict.fromkeys(names) if name in self._measured]
        return [(row, _WIDER_WEIGHT if number else _CAUTIOUS_WEIGHT) for number, row in enumerate(rows)]

    def _curve(self, case: _Case) -> _Curve:
        """Precision by share, as the points of a rising line."""
        if case not in self._curves:
            curve: _Curve = [0.0, 1.0], [0.0, _CAUTIOUS[self._basis(case[1], case[2])]]
            for row, weight in self._widest_first(case):
                curve = _refitted(curve, weight, row)
            self._curves[case] = curve
        return self._curves[case]


def _moved(figure: float, weight: int, right: float, samples: float) -> float:
    return (right + figure * weight) / (samples + weight)


def _read(curve: _Curve, share: float) -> float:
    shares, figures = curve
    above = min(max(bisect_left(shares, share), 1), len(shares) - 1)
    width = shares[above] - shares[above - 1]
    return figures[above - 1] + (figures[above] - figures[above - 1]) * (share - shares[above - 1]) / (width or 1)


def _refitted(curve: _Curve, curve_weight: int, row: Measurement) -> _Curve:
    """Neighbouring bands are pooled until each is more precise than the one below, so that ranks are kept."""
    pools: list[tuple[float, float, float]] = []
    for band in row.bands:
        share, samples = band.share, band.samples * row.worth
        figure = _moved(_read(curve, share), curve_weight, band.right * row.worth, samples)
        weight = samples + curve_weight
        while pools and pools[-1][1] >= figure:
            lower_share, lower_figure, lower_weight = pools.pop()
            part = lower_weight / (lower_weight + weight)
            share, figure = share + (lower_share - share) * part, figure + (lower_figure - figure) * part
            weight += lower_weight
        pools.append((share, figure, weight))
    if not pools:
        return curve
    top = max(pools[-1][1], min(_read(curve, 1.0), pools[-1][1] / (pools[-1][0] or 1)))
    return [0.0, *(pool[0] for pool in pools), 1.0], [0.0, *(pool[1] for pool in pools), top]


@cache
def calibration(language: str) -> Calibration:
    """A language without a table of its own takes its family's."""
    files = (specs()[name].folder / "calibration.json" for name in (language, specs()[language].family))
    file = next((file for file in files if file.exists()), None)
    return Calibration(language, msgspec.json.decode(file.read_bytes(), type=Table) if file else Table())
