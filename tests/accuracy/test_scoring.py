"""Spoiled edges lower each figure by just the expected amount."""

import pytest

from edgewise.accuracy.claims import Claim
from edgewise.accuracy.oracles.base import TruthSite, TruthTarget
from edgewise.accuracy.scoring import judge, reliability, scores

INSIDE = [
    TruthSite("call", "a.py", n, 1, "hard" if n <= 20 else "easy", (TruthTarget("b.py", 3 * n, 3 * n - 1, ""),))
    for n in range(1, 101)
]
OUTSIDE = [TruthSite("call", "a.py", n, 1, "print", ()) for n in range(101, 126)]
PERFECT = [Claim("call", "a.py", site.line, 1, site.name, "b.py", 3 * site.line, 1.0, "scope") for site in INSIDE]


def scored(claims, sites=INSIDE + OUTSIDE, kind="call", by="all", group=""):
    results = scores(2, judge(claims, sites), sites, 0.5, {"a.py": "python"}, {"hard"})
    [score] = [each for each in results if (each.kind, each.by, each.group) == (kind, by, group)]
    return score.precision, score.recall


def spoiled(count, **changes):
    return [claim._replace(**changes) for claim in PERFECT[:count]] + PERFECT[count:]


@pytest.mark.parametrize(
    ("claims", "expected"),
    [
        (PERFECT, (1, 1)),
        (PERFECT + PERFECT, (1, 1)),
        ([claim._replace(target_line=claim.target_line - 1) for claim in PERFECT], (1, 1)),
        ([claim._replace(target_line=claim.target_line + 1) for claim in PERFECT], (0, 0)),
        (spoiled(10, target_line=999), (0.9, 0.9)),
        (spoiled(10, target_path="c.py"), (0.9, 0.9)),
        (spoiled(10, target_path=None), (1, 0.9)),
        (spoiled(10, confidence=0.49), (1, 0.9)),
        (spoiled(10, column=2), (1, 0.9)),
        (spoiled(10, kind="reference"), (1, 0.9)),
        (PERFECT + spoiled(25, target_line=999)[:25], (0.8, 1)),
        (PERFECT + [PERFECT[0]._replace(line=site.line) for site in OUTSIDE], (0.8, 1)),
        ([], (None, 0)),
    ],
)
def test_precision_and_recall(claims, expected):
    assert scored(claims) == pytest.approx(expected)


def test_groups_count_only_their_own_edges():
    claims = spoiled(10, target_line=999, evidence="same-name", confidence=0.6)
    assert scored(claims, by="hard") == (0.5, 0.5)
    assert scored(claims, by="sure") == (1, 0.9)
    assert scored(claims, by="language", group="python") == (0.9, 0.9)
    assert scored(claims, by="evidence", group="same-name") == (0, 0)
    assert scored(claims, by="evidence", group="scope") == (1, 0.9)


def test_each_true_target_of_one_place_must_be_found():
    sites = [TruthSite("implements", "a.py", 1, 1, "T", (TruthTarget("b.py", line, line, ""),)) for line in (3, 6)]
    assert scored([PERFECT[0]._replace(kind="inherits")], sites, "inherits") == (1, 0.5)


def test_calibration_counts_the_edges_below_the_threshold_too():
    measured = reliability(2, judge(spoiled(20, confidence=0.3, target_line=999), INSIDE))
    assert [(tenth.low, tenth.edges, tenth.precision) for tenth in measured.tenths] == [(0.3, 20, 0), (0.9, 80, 1)]
    assert measured.error == pytest.approx(0.3 * 20 / 100)
