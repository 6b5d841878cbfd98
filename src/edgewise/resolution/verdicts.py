"""Which sites go to a server, and what stands once it has answered."""

from collections.abc import Callable, Iterator

from edgewise.binding.sites import Site, Verdict
from edgewise.model import SURE
from edgewise.resolution.confidence import Calibration, Stage, calibration, measured_as
from edgewise.store.cache import Answers, Cache, FileState, ServerAnswer
from edgewise.syntax.facts import path_of

_NEVER_ASKED = frozenset({"overrides", "dispatch"})


Ruling = tuple[Site, Verdict, Stage, bool]
"""A site, the verdict that stands, its stage, and whether the site is pending."""


def is_wanted(site: Site, table: Calibration, everything: bool) -> bool:
    return site.ask and site.kind not in _NEVER_ASKED and (everything or not table.is_settled(site))


def is_still_open(site: Site, table: Calibration, answer: ServerAnswer | None) -> bool:
    """Whether a call is worth a second opinion: the first server had none, and layer 1 is unsure."""
    if site.kind != "call" or answer != ServerAnswer() or not is_wanted(site, table, False):
        return False
    return table.confidences(site.kind, site.verdict, "unconfirmed")[0] < SURE


class Rulings:
    """Joins the two layers, from the cache."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._stand_ins: dict[str, dict[str, str]] = {}

    def of(self, file: FileState, sites: list[Site], server: str | None, everything: bool = False) -> Iterator[Ruling]:
        """The sites that give edges. Without a server, that is layer 1 alone."""
        current, outdated = self._cache.answers(file.path) if server else ({}, {})
        return self.given(file, sites, current, outdated, server, everything)

    def given(
        self,
        file: FileState,
        sites: list[Site],
        current: Answers,
        outdated: Answers,
        server: str | None,
        everything: bool,
    ) -> Iterator[Ruling]:
        table = calibration(file.language)
        for site in sites:
            verdict, stage, pending = site.verdict, _SYNTACTIC, False
            if server and is_wanted(site, table, everything):
                position = site.line, site.column
                pending = position not in current
                if answer := (outdated if pending else current).get(position):
                    verdict, stage = _corrected(site, answer, answer.by or server, self._stand_in, table)
            if not site.tentative or verdict.in_project:
                yield site, verdict, stage, pending

    def _stand_in(self, target: str) -> str | None:
        """The published symbol for an id in an answer: itself, the one it was merged into, or None if it is gone."""
        path = path_of(target)
        if path not in self._stand_ins:
            own = {definition.id: definition.id for definition in self._cache.definitions(path)}
            self._stand_ins[path] = own | self._cache.merged(path)
        return self._stand_ins[path].get(target)


_SYNTACTIC: Stage = "syntactic"


def _corrected(
    site: Site, answer: ServerAnswer, server: str, stand_in: Callable[[str], str | None], table: Calibration
) -> tuple[Verdict, Stage]:
    verdict = site.verdict
    if targets := tuple(dict.fromkeys(filter(None, map(stand_in, answer.targets)))):
        # Where a server also lists definitions that are shadowed, the language's rules say which one holds.
        is_by_rule = verdict.outcome == "resolved" and not verdict.doubts and table.is_by_rule(verdict)
        if is_by_rule and set(verdict.targets) < set(targets):
            targets = verdict.targets
        agrees = verdict.outcome == "resolved" and set(verdict.targets) == set(targets)
        least = table.precision(site.kind, measured_as(verdict), _SYNTACTIC) if agrees else 0.0
        # Where part of the flow is unknown, a server names the known part and does not say that there is more.
        is_partial = verdict.capped and verdict.evidence == "partial-flow" and set(targets) <= set(verdict.targets)
        return Verdict("resolved", server, targets, capped=is_partial, least=least), "server"
    if answer.outside:
        return Verdict("external", server, () if verdict.in_project else verdict.targets), "server"
    if answer.value and verdict.outcome == "ambiguous":
        return Verdict("unresolved", server), "server"
    return verdict, "unconfirmed"
