"""Scores distinct pairs of a calling function and a target, for tools that keep one edge for each pair.

Every tool is treated alike: columns are ignored, and an edge is matched to the truth's sites by its line and name, or
failing that by its function and name. Where it may mean a call of the same name that the oracle could not judge, it
can add to recall, but does not count for precision.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

from codegraph import Call

from edgewise.accuracy.claims import Claim, Claims
from edgewise.accuracy.oracles.base import TruthSite
from edgewise.accuracy.report import Score
from edgewise.accuracy.scoring import hit, place_of, score

Caller = tuple[str, int]
"""A file, and the first line of the innermost function; 0 outside any."""


class Pairs:
    def __init__(self, sites: Iterable[TruthSite], index: Claims) -> None:
        """The index gives only what any parser would: where the functions and the calls are."""
        self._functions: dict[tuple[str, int], int] = {}
        for path, definitions in index.definitions.items():
            for each in sorted(definitions, key=lambda definition: definition.start_line):
                if each.kind in ("function", "method"):
                    self._functions |= {(path, n): each.start_line for n in range(each.start_line, each.end_line + 1)}
        self._sites = [site for site in sites if site.kind == "call"]
        self._in_caller: dict[Caller, list[TruthSite]] = defaultdict(list)
        self._name_lines: dict[tuple[str, str], set[int]] = defaultdict(set)
        self._named: dict[tuple[Caller, str], list[TruthSite]] = defaultdict(list)
        for site in self._sites:
            self._in_caller[self._caller(site)].append(site)
            for name in {_last_name(each.name) for each in (site, *site.targets)}:
                self._named[self._caller(site), name].append(site)
            for target in site.targets:
                self._name_lines[target.path, _last_name(target.name)].add(target.line)
        judged = set(map(place_of, self._sites))
        self._unjudged: dict[tuple[Caller, str], set[int]] = defaultdict(set)
        for claim in index.layers[1]:
            if claim.kind == "call" and place_of(claim) not in judged:
                self._unjudged[self._caller(claim), _last_name(claim.name)].add(claim.line)

    def of_codegraph(self, call: Call) -> Claim:
        """Its target starts at the modifiers, so it is moved to the name where the truth knows that."""
        lines = self._name_lines.get((call.target_path, _last_name(call.target_name)), ())
        line = min((line for line in lines if call.start <= line <= call.end), default=call.start)
        return Claim("call", call.path, call.line or 0, 0, call.spelling or call.target_name, call.target_path, line, 1)

    def score(self, claims: Iterable[Claim]) -> Score:
        found, counted = set(), {}
        for claim in claims:
            caller, name = self._caller(claim), _last_name(claim.name)
            around = self._in_caller.get(caller, [])
            named = self._named.get((caller, name))
            if not named:
                continue
            right = [site for site in around if hit(claim, site)]
            found.update(map(self._pair, right))
            unjudged = self._unjudged.get((caller, name), ())
            if claim.line not in unjudged and (not unjudged or any(site.line == claim.line for site in named)):
                target = self._pair(right[0]) if right else (claim.target_path, claim.target_line)
                counted[caller, target] = bool(right)
        wanted = {self._pair(site) for site in self._sites if site.targets}
        return score((0, "call", "all", ""), len(counted), sum(counted.values()), len(wanted), len(found))

    def _caller(self, site: Claim | TruthSite) -> Caller:
        return site.path, self._functions.get((site.path, site.line), 0)

    def _pair(self, site: TruthSite) -> object:
        return self._caller(site), frozenset((target.path, target.line) for target in site.targets)


def _last_name(text: str) -> str:
    """`shop.Cart::add<T>(int)` gives `add`."""
    names = re.findall(r"[\w$]+", re.sub(r"(?<=\w)(\([^()]*\)|<.*>)+$", "", text))
    return names[-1] if names else text
