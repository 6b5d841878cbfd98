"""Calls that layer 1 is sure of. Asked beside the open sites, they show whether a server can see the project."""

from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

from edgewise.binding.sites import Site
from edgewise.resolution.confidence import Calibration
from edgewise.store.cache import Cache
from edgewise.store.records import Answers, ServerAnswer
from edgewise.syntax.facts import path_of

_PROBES = 24
_FEWEST_PROBES = 6
_PROBES_PER_FILE = 3
# In untyped code layer 1 follows values where a server that sees the project well need not.
_BEYOND_A_SERVER = ("union", "argument-flow", "container-flow")


class Score(NamedTuple):
    confirmed: int
    contradicted: int
    total: int


def probes_in(path: str, sites: list[Site], table: Calibration) -> list[Site]:
    certain = (
        site
        for site in sites
        if site.kind == "call"
        and site.ask
        and site.untyped_unless is None
        and not site.verdict.doubts
        and site.verdict.outcome == "resolved"
        and site.verdict.evidence not in _BEYOND_A_SERVER
        and path_of(site.verdict.targets[0]) != path
        and table.confidences(site.kind, site.verdict, "syntactic")[0] >= 0.95
    )
    return list(islice(certain, _PROBES_PER_FILE))


def files_to_probe(paths: list[str], probes: Mapping[str, list[Site]]) -> list[str]:
    """Some from all over the project; none if they have too few probes to tell."""
    having = [path for path in paths if probes[path]]
    chosen = having[:: max(1, len(having) * _PROBES_PER_FILE // _PROBES)][:_PROBES]
    return chosen if sum(len(probes[path]) for path in chosen) >= _FEWEST_PROBES else []


def score(cache: Cache, probes: Mapping[str, list[Site]], answers: Mapping[str, Answers]) -> Score:
    confirmed = contradicted = total = 0
    for path, found in answers.items():
        for site in probes[path]:
            named = found.get((site.line, site.column), ServerAnswer()).targets
            meant = {cache.merged(path_of(target)).get(target, target) for target in named}
            total += 1
            if not meant.isdisjoint(site.verdict.targets):
                confirmed += 1
            elif named:
                contradicted += 1
    return Score(confirmed, contradicted, total)
