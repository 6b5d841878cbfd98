"""Ranks the members of one name where nothing says what the receiver is.

Each clue multiplies a candidate's odds. The factors only order the candidates and share the probability among
them; how far the shares can be believed is measured, as for every other rule.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from msgspec import Struct

from edgewise.binding.sites import Verdict, ranked

MOST_EXAMINED = 40
"""With more members of one name, only those that are near or named like the receiver are examined."""

_NEARNESS = (1.0, 1.5, 4.0, 4.0)
_NAMED_ALIKE = (1.0, 3.0, 12.0)
_PER_SHARED_MEMBER = 2.5
_PER_MISSING_MEMBER = 0.08
_OVERRIDE = 0.25
_FOR_ITS_ROOT = 0.4
_PER_SUBTYPE = 0.4
_MOST_SUBTYPES = 16
_RECURSION = 0.15
_MISFIT = 0.03
_TEST_ONLY = 0.05
_BUILT_IN = 12.0
_LIBRARY = 0.25
_LEAST_SHARE = 0.004
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


class Clues(Struct, frozen=True, gc=False):
    """What is known of one candidate.

    `nearness`: 0 anywhere, 1 in the same folder, 2 in an imported file, 3 in the same file. `shared` and `missing`
    count the other members used on the receiver that its type has and lacks. `target` is None for a member that is
    no target, such as a field, which still takes its share. `root` is the topmost method that this one overrides,
    where that is known: a declared type would most often name the root, and the override may run by dispatch.
    A type with many direct `subtypes` has more instances about. A method that `is_caller` more often
    delegates to its namesake than calls itself.
    """

    target: str | None
    type_name: str
    nearness: int = 0
    shared: int = 0
    missing: int = 0
    overrides: bool = False
    fits: bool = True
    test_only: bool = False
    root: str | None = None
    subtypes: int = 0
    is_caller: bool = False


def guess(
    receiver_name: str, candidates: Iterable[Clues], built_in: tuple[int, int] | None, *, capped: bool = False
) -> Verdict:
    """`built_in` holds `shared` and `missing` for the best built-in type with such a member, if there is one."""
    elsewhere = _LIBRARY + (_BUILT_IN * _member_odds(*built_in) if built_in else 0)
    weights: dict[str, float] = {}
    candidates = list(candidates)
    siblings: Counter[str | None] = Counter(clues.root for clues in candidates if clues.root)
    best, evidence = 0.0, "same-name"
    for clues in candidates:
        alike = likeness(receiver_name, clues.type_name)
        weight = _NEARNESS[clues.nearness] * _NAMED_ALIKE[alike] * _member_odds(clues.shared, clues.missing)
        weight *= (1 if clues.fits else _MISFIT) * (_TEST_ONLY if clues.test_only else 1)
        weight *= min(1 + clues.subtypes, _MOST_SUBTYPES) ** _PER_SUBTYPE
        if clues.root:
            weights[clues.root] = max(weights.get(clues.root, 0), weight * _FOR_ITS_ROOT)
        weight *= _RECURSION if clues.is_caller else 1
        weight *= _OVERRIDE / siblings.get(clues.root, 1) if clues.overrides else 1
        if clues.target is None:
            elsewhere += weight
            continue
        weights[clues.target] = max(weights.get(clues.target, 0), weight)
        if weight > best:
            best = weight
            by_members = clues.shared and not clues.missing
            plain = "common-name" if built_in and not built_in[1] else "same-name"
            evidence = "receiver-name" if alike == 2 else "same-members" if by_members else plain
    least = _LEAST_SHARE * (sum(weights.values()) + elsewhere)
    kept = {target: weight for target, weight in weights.items() if weight >= least}
    verdict = ranked(evidence, kept, elsewhere)
    if capped or len(kept) < len(weights):
        return Verdict(verdict.outcome, evidence, verdict.targets, verdict.shares, capped=True)
    return verdict


@lru_cache(maxsize=65_536)
def likeness(receiver_name: str, type_name: str) -> int:
    """2 if a name ends like a type's (`old_cart`, `Cart`), 1 if they share a word or it is the initials, else 0."""
    receiver, words = _words(receiver_name), _words(type_name)
    if not receiver or not words:
        return 0
    last = receiver[-1]
    if last == words[-1] or last == "".join(words) or (len(last) > 2 and words[-1].startswith(last)):
        return 2
    return int(not set(receiver).isdisjoint(words) or (len(last) > 1 and last == "".join(word[0] for word in words)))


def _member_odds(shared: int, missing: int) -> float:
    if not shared and not missing:
        return 1.0
    return float(_PER_SHARED_MEMBER ** min(shared, 3) * _PER_MISSING_MEMBER ** min(missing, 3))


@lru_cache(maxsize=65_536)
def _words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORDS.findall(name))
