"""Compares claims with truth, site by site.

An edge is *judged* if the truth has a site of its kind at its place. A judged edge is right if it hits one of the
site's targets, so a project target claimed at an external site is wrong, and so is each further candidate.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from edgewise.accuracy.claims import Claim
from edgewise.accuracy.oracles.base import TruthSite, TruthTarget
from edgewise.accuracy.report import Reliability, Score, Tenth
from edgewise.model import SURE

KINDS = ("call", "type_ref", "inherits", "overrides", "reference", "read", "write")
"""As they are scored: `implements` counts under `inherits`, since compilers draw that line in different places."""

Place = tuple[str, str, int, int]


class Judgement(NamedTuple):
    """`sites` are those at the claim's place, and `found` the ones among them whose target it hit."""

    claim: Claim
    sites: Sequence[TruthSite]
    found: tuple[TruthSite, ...]

    @property
    def right(self) -> bool:
        return bool(self.found) if self.claim.target_path else not any(site.targets for site in self.sites)


def place_of(site: Claim | TruthSite) -> Place:
    return "inherits" if site.kind == "implements" else site.kind, site.path, site.line, site.column


def hit(claim: Claim, site: TruthSite) -> TruthTarget | None:
    on_path = (target for target in site.targets if target.path == claim.target_path)
    return next((target for target in on_path if target.start <= claim.target_line <= target.line), None)


def judge(claims: Iterable[Claim], sites: Iterable[TruthSite]) -> list[Judgement]:
    """One for each distinct claim at a site of the truth."""
    at: dict[Place, list[TruthSite]] = defaultdict(list)
    for site in sites:
        at[place_of(site)].append(site)
    distinct: dict[object, Judgement] = {}
    for claim in claims:
        if here := at.get(place := place_of(claim)):
            # A type or a method may have bases both inside and outside the project, and truth lists only the former.
            if place[0] in ("inherits", "overrides") and not claim.target_path and any(s.targets for s in here):
                continue
            key = place, claim.target_path, claim.target_line
            if key not in distinct or claim.confidence > distinct[key].claim.confidence:
                distinct[key] = Judgement(claim, here, tuple(site for site in here if hit(claim, site)))
    return list(distinct.values())


def edges_from(least: float, judgements: Iterable[Judgement]) -> list[Judgement]:
    """The edges with a project target and at least this confidence."""
    return [each for each in judgements if each.claim.target_path and each.claim.confidence >= least]


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def score(label: tuple[int, str, str, str], edges: int, right: int, sites: int, found: int) -> Score:
    precision, recall = ratio(right, edges), ratio(found, sites)
    f1 = 2 * precision * recall / (precision + recall) if precision and recall else 0.0 if sites else None
    return Score(*label, precision, recall, f1, edges, right, sites, found)


def scores(
    layer: int,
    judgements: Sequence[Judgement],
    sites: Sequence[TruthSite],
    min_confidence: float,
    languages: Mapping[str, str],
    hard_names: Container[str],
) -> Iterator[Score]:
    """For each kind that the truth has. An evidence's recall is the part of the whole recall that it gives."""
    for kind in KINDS:
        of_kind = [each for each in judgements if place_of(each.claim)[0] == kind]
        edges = edges_from(min_confidence, of_kind)
        wanted = {site for site in sites if site.targets and place_of(site)[0] == kind}
        if not edges and not wanted:
            continue
        groups = {("all", ""): (edges, wanted), ("sure", ""): (edges_from(SURE, of_kind), wanted)}
        hard = [each for each in edges if each.sites[0].name in hard_names]
        groups["hard", ""] = hard, {site for site in wanted if site.name in hard_names}
        paths = {site.path for site in wanted} | {each.claim.path for each in edges}
        for language in sorted({languages.get(path, "other") for path in paths}):
            own = {path for path in paths if languages.get(path, "other") == language}
            groups["language", language] = (
                [e for e in edges if e.claim.path in own],
                {s for s in wanted if s.path in own},
            )
        for each in sorted(edges, key=lambda each: each.claim.evidence):
            groups.setdefault(("evidence", each.claim.evidence), ([], wanted))[0].append(each)
        for (by, group), (its_edges, its_sites) in groups.items():
            found = {site for each in its_edges for site in each.found}
            right = sum(each.right for each in its_edges)
            yield score((layer, kind, by, group), len(its_edges), right, len(its_sites), len(found))


def reliability(layer: int, judgements: Iterable[Judgement]) -> Reliability:
    by_tenth: dict[int, list[Judgement]] = defaultdict(list)
    for each in edges_from(0, judgements):
        by_tenth[min(9, int(each.claim.confidence * 10 + 1e-9))].append(each)
    tenths = tuple(
        Tenth(
            low=number / 10,
            edges=len(edges),
            confidence=sum(each.claim.confidence for each in edges) / len(edges),
            precision=sum(each.right for each in edges) / len(edges),
        )
        for number, edges in sorted(by_tenth.items())
    )
    distance = sum(tenth.edges * abs(tenth.confidence - tenth.precision) for tenth in tenths)
    return Reliability(layer, ratio(distance, sum(tenth.edges for tenth in tenths)), tenths)
