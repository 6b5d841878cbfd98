"""How sure each kind of evidence is, from the measurements in each language's `calibration.json`."""

import json
from functools import cache
from typing import Literal

from edgewise.binding.sites import Site, Verdict
from edgewise.languages.catalog import implementation, specs

Stage = Literal["syntactic", "unconfirmed", "server"]
"""Layer 1's own verdict; the same after a server was asked and had no answer; a server's verdict."""

SETTLED = 0.995
"""A site goes to layer 2 unless its rule is measured at this or better."""

_CAUTIOUS = {"language": 0.95, "server": 0.95, "inference": 0.75, "guess": 0.5}
_CAUTIOUS_WEIGHT = 5  # The cautious figure counts as this many samples.
_MOST_FOR_A_GUESS = 0.89


class Calibration:
    """One language's table: `"KIND EVIDENCE STAGE"` to the samples that were right, and those that were claimed."""

    def __init__(self, language: str) -> None:
        table = specs()[language].folder / "calibration.json"
        self._measured = json.loads(table.read_text())["rules"] if table.exists() else {}
        self._rules = implementation(language).rules
        self._precisions: dict[tuple[str, str, str], float] = {}

    def precision(self, kind: str, evidence: str, stage: Stage) -> float:
        key = kind, evidence, stage
        if key not in self._precisions:
            basis = "server" if stage == "server" else self._rules[evidence].basis
            # No oracle judges imports or references; the same rule is measured at calls.
            nearest = (" ".join(key), f"call {evidence} {stage}", f"{kind} {evidence} syntactic")
            row = next((self._measured[name] for name in nearest if name in self._measured), {"right": 0, "claimed": 0})
            figure = (row["right"] + _CAUTIOUS[basis] * _CAUTIOUS_WEIGHT) / (row["claimed"] + _CAUTIOUS_WEIGHT)
            self._precisions[key] = round(min(figure, _MOST_FOR_A_GUESS if basis == "guess" else 0.9999), 4)
        return self._precisions[key]

    def confidences(self, kind: str, verdict: Verdict, stage: Stage) -> list[float]:
        """One for each target, or a single one for a verdict without any."""
        if verdict.outcome == "unresolved":
            return [0.0]
        precision = self.precision(kind, verdict.evidence, stage)
        if verdict.shares:
            return [round(precision * share, 4) for share in verdict.shares]
        return [precision] * max(1, len(verdict.targets))

    def is_by_rule(self, verdict: Verdict) -> bool:
        return self._rules[verdict.evidence].basis == "language"

    def is_settled(self, site: Site) -> bool:
        verdict = site.verdict
        return verdict.outcome != "ambiguous" and self.precision(site.kind, verdict.evidence, "syntactic") >= SETTLED


@cache
def calibration(language: str) -> Calibration:
    return Calibration(language)
