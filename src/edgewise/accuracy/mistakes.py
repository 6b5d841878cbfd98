"""Picks sample mistakes, the same ones each time."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest

from edgewise.accuracy.claims import Claim
from edgewise.accuracy.oracles.base import TruthSite
from edgewise.accuracy.report import Mistake
from edgewise.accuracy.scoring import Judgement, edges_from, place_of
from edgewise.accuracy.sources import Sources

Slip = tuple[TruthSite, Claim | None]
"""A site, and the best that was claimed there."""

_MOST_CHARACTERS = 160


def sample_mistakes(
    layer: int, judgements: Sequence[Judgement], sites: Sequence[TruthSite], least: float, count: int, sources: Sources
) -> Iterator[Mistake]:
    """Up to `count` wrong edges, and as many of the missed sites that no wrong edge accounts for."""
    edges = edges_from(least, judgements)
    wrong = [(each.sites[0], each.claim) for each in edges if not each.right]
    explained = {site for each in edges for site in each.found} | {site for site, _ in wrong}
    best = {place_of(each.claim): each.claim for each in sorted(judgements, key=lambda each: each.claim.confidence)}
    missed = [(site, best.get(place_of(site))) for site in sites if site.targets and site not in explained]
    yield from described(layer, "wrong", wrong, count, sources)
    yield from described(layer, "missed", missed, count, sources)


def described(layer: int, problem: str, slips: Iterable[Slip], count: int, sources: Sources) -> Iterator[Mistake]:
    """The kinds take turns, so that a rare kind is shown too."""
    by_kind: dict[str, list[Slip]] = defaultdict(list)
    for slip in sorted(slips, key=lambda slip: place_of(slip[0])):
        by_kind[slip[0].kind].append(slip)
    for of_kind in by_kind.values():
        random.Random(0).shuffle(of_kind)
    picked = islice(filter(None, chain.from_iterable(zip_longest(*by_kind.values()))), count)
    for site, claim in sorted(picked, key=lambda slip: place_of(slip[0])):
        start = max(0, site.column - _MOST_CHARACTERS + 40)  # A minified line is cut around the site.
        yield Mistake(
            layer=layer,
            problem=problem,
            kind=site.kind,
            path=site.path,
            line=site.line,
            column=site.column,
            name=site.name,
            text=sources.line(site.path, site.line)[start : start + _MOST_CHARACTERS].strip(),
            expected=tuple(dict.fromkeys(f"{target.path}:{target.line}" for target in site.targets)),
            claimed=f"{claim.target_path}:{claim.target_line}" if claim and claim.target_path else None,
            evidence=claim.evidence if claim else None,
            confidence=claim.confidence if claim else None,
        )
