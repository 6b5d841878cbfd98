"""What stands at a site once a server has answered."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import compress

from msgspec.structs import replace

from edgewise.binding.sites import Site, Verdict
from edgewise.resolution.confidence import Calibration, Stage, calibration, measured_as
from edgewise.resolution.questions import is_wanted
from edgewise.store.cache import Cache
from edgewise.store.records import Answers, FileState, ServerAnswer
from edgewise.syntax.facts import Definition, path_of

_ACCESSES = frozenset({"read", "write"})
_DATA = frozenset({"field", "constant", "variable", "type"})


Ruling = tuple[Site, Verdict, Stage, bool]
"""A site, the verdict that stands, its stage, and whether the site is pending."""


class Rulings:
    """Joins the two layers, from the cache."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._symbols = lru_cache(4096)(self._read_symbols)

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
        wanted = [is_wanted(site, table, everything) for site in sites] if server else [False] * len(sites)
        accesses = _kinds_at_accesses(sites, wanted)
        for site, is_asked in zip(sites, wanted, strict=True):
            verdict, stage, pending = site.verdict, _SYNTACTIC, False
            place = site.line, site.column
            # The getter that may run at a read stands or falls with the answer for the read.
            if server and (is_asked or (site.kind == "dispatch" and site.tentative and place in accesses)):
                pending = place not in current
                if answer := (outdated if pending else current).get(place):
                    targets = self._published(answer.targets)
                    if targets and place in accesses:
                        site, targets = _own_part(site, targets, accesses[place])
                        answer = replace(answer, outside=False, value=True)
                        if not targets and site.tentative:
                            continue
                    verdict, stage = _corrected(site, answer, tuple(targets), answer.by or server, table)
            if not site.tentative or verdict.in_project:
                yield site, verdict, stage, pending

    def _published(self, targets: tuple[str, ...]) -> dict[str, Definition]:
        """The definitions that an answer names, each under the id that it is published by. Some may be gone."""
        found = {}
        for target in targets:
            definitions, merged = self._symbols(path_of(target))
            if target in definitions:
                found[merged.get(target, target)] = definitions[target]
        return found

    def _read_symbols(self, path: str) -> tuple[dict[str, Definition], dict[str, str]]:
        return {definition.id: definition for definition in self._cache.definitions(path)}, self._cache.merged(path)


def _kinds_at_accesses(sites: list[Site], wanted: list[bool]) -> dict[tuple[int, int], set[str]]:
    """The kinds of all sites at each place that has a read or a write, and that a server is asked about."""
    asked = {(site.line, site.column) for site in compress(sites, wanted)}
    accessed = {(site.line, site.column) for site in sites if site.kind in _ACCESSES} if asked else set()
    kinds: dict[tuple[int, int], set[str]] = {place: set() for place in asked & accessed}
    for site in sites if kinds else ():
        if (site.line, site.column) in kinds:
            kinds[site.line, site.column].add(site.kind)
    return kinds


def _own_part(site: Site, targets: dict[str, Definition], kinds: set[str]) -> tuple[Site, dict[str, Definition]]:
    """The sites at one place share one answer: reads and writes take its data, and the others its code."""
    data = {id: definition for id, definition in targets.items() if definition.kind in _DATA}
    code = {id: definition for id, definition in targets.items() if id not in data}
    if site.kind == "dispatch":
        return site, {id: definition for id, definition in code.items() if "property" in definition.traits}
    if site.kind == "reference":
        return site, code | {id: definition for id, definition in data.items() if "property" in definition.traits}
    if site.kind == "call":
        return site, code
    if site.kind not in _ACCESSES:
        return site, targets
    if data or not kinds <= _ACCESSES:
        return site, data
    # What looked like a field is a function, a class or a property.
    return replace(site, kind="reference") if site.kind == "read" else site, code


_SYNTACTIC: Stage = "syntactic"


def _corrected(
    site: Site, answer: ServerAnswer, targets: tuple[str, ...], server: str, table: Calibration
) -> tuple[Verdict, Stage]:
    verdict = site.verdict
    if targets:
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
