"""Ranks the members of one name where nothing says what the receiver is.

Each clue multiplies a candidate's odds. The factors only order the candidates and share the probability among
them; how far the shares can be believed is measured, as for every other rule.
"""

import heapq
import re
from collections.abc import Callable, Container, Iterable, Sequence
from functools import cache, lru_cache
from typing import TypeVar

from msgspec import Struct

from edgewise.binding.sites import Verdict, ranked

T = TypeVar("T")

MOST_EXAMINED = 40
"""With more members of one name, only those that are near or named like the receiver are examined."""

_SAME_FOLDER = 1.5
_IN_SIGHT = 4.0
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


class Surroundings(Struct, frozen=True, gc=False):
    """Where a site stands. `imports` are the files that its own file sees, and `caller` is the symbol around it."""

    path: str
    imports: Container[str] = ()
    in_test: bool = False
    caller: str = ""

    def nearness(self, path: str) -> float:
        if path == self.path or path in self.imports:
            return _IN_SIGHT
        return _SAME_FOLDER if _folder(path) == _folder(self.path) else 1.0


class Namesake(Struct, frozen=True, gc=False):
    """What is known of one candidate, which is defined in the file at `path`.

    `shared` and `missing` count the other members used on the receiver that its type has and lacks. `target` is None
    for a member that is no target here, such as a field at a call, which still takes its share. `root` is the topmost
    method that this one overrides, where that is known: a declared type would most often name the root, and the
    override may run by dispatch. A type with many direct `subtypes` has more instances about.
    """

    target: str | None
    path: str
    type_name: str
    shared: int = 0
    missing: int = 0
    overrides: bool = False
    fits: bool = True
    in_test: bool = False
    root: str | None = None
    subtypes: int = 0


def examined(
    here: Surroundings, receiver_name: str, candidates: Sequence[T], describe: Callable[[T], tuple[str, str]]
) -> Sequence[T]:
    """The candidates that are worth a closer look. `describe` gives the path of one, and the name of its type."""
    if len(candidates) <= MOST_EXAMINED:
        return candidates
    odds = []
    for candidate in candidates:
        path, type_name = describe(candidate)
        odds.append(here.nearness(path) * _NAMED_ALIKE[likeness(receiver_name, type_name)])
    best = heapq.nlargest(MOST_EXAMINED, range(len(odds)), key=odds.__getitem__)
    return [candidates[number] for number in sorted(best) if odds[number] > 1]


def guess(
    here: Surroundings,
    receiver_name: str,
    candidates: Iterable[Namesake],
    built_in: tuple[int, int] | None = None,
    *,
    capped: bool = False,
) -> Verdict:
    """`built_in` holds `shared` and `missing` for the best built-in type with such a member, if there is one."""
    elsewhere = _LIBRARY + (_BUILT_IN * _member_odds(*built_in) if built_in else 0)
    weights: dict[str, float] = {}
    candidates = list(candidates)
    roots = [namesake.root for namesake in candidates]
    best, evidence = 0.0, "same-name"
    nearness, caller, in_test = here.nearness, here.caller, here.in_test
    for namesake in candidates:
        target, root = namesake.target, namesake.root
        alike = likeness(receiver_name, namesake.type_name)
        weight = nearness(namesake.path) * _NAMED_ALIKE[alike]
        if namesake.shared or namesake.missing:
            weight *= _member_odds(namesake.shared, namesake.missing)
        if namesake.in_test and not in_test:
            weight *= _TEST_ONLY if namesake.fits else _MISFIT * _TEST_ONLY
        elif not namesake.fits:
            weight *= _MISFIT
        if namesake.subtypes:
            weight *= _subtype_odds(namesake.subtypes)
        if root and weight * _FOR_ITS_ROOT > weights.get(root, 0):
            weights[root] = weight * _FOR_ITS_ROOT
        if target == caller:
            weight *= _RECURSION  # A method more often delegates to its namesake than calls itself.
        if namesake.overrides:
            weight *= _OVERRIDE / (roots.count(root) if root else 1)
        if target is None:
            elsewhere += weight
            continue
        if weight > weights.get(target, 0):
            weights[target] = weight
        if weight > best:
            best = weight
            by_members = namesake.shared and not namesake.missing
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
    is_initials = 1 < len(last) == len(words) and last == "".join([word[0] for word in words])
    return int(is_initials or not set(receiver).isdisjoint(words))


@lru_cache(maxsize=1024)
def last_word(name: str) -> str:
    """All of a receiver's name that decides whether its `likeness` is 2."""
    return "".join(_words(name)[-1:])


@cache
def _subtype_odds(subtypes: int) -> float:
    return float(min(1 + subtypes, _MOST_SUBTYPES) ** _PER_SUBTYPE)


@cache
def _member_odds(shared: int, missing: int) -> float:
    return float(_PER_SHARED_MEMBER ** min(shared, 3) * _PER_MISSING_MEMBER ** min(missing, 3))


@lru_cache(maxsize=65_536)
def _folder(path: str) -> str:
    return path.rpartition("/")[0]


@lru_cache(maxsize=65_536)
def _words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORDS.findall(name))
