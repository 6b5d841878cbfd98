"""Which overrides may run at a call. One may if its type and the receiver's have a subtype in common."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

# An unknown receiver may be of a subtype that inherits the target, and then the overrides beside it cannot run.
_MOST_IF_UNKNOWN = 0.85


class Derivation(NamedTuple):
    """A method that overrides another, or a type that derives from another."""

    of_methods: bool
    base: str
    derived: str
    confidence: float


Call = tuple[str, str]
"""A call's static target and its receiver's type, which is empty if it is not known."""


class Hierarchy:
    def __init__(self, derivations: Iterable[Derivation]) -> None:
        self._overriders: dict[str, list[tuple[str, float]]] = defaultdict(list)
        self._subtypes: dict[str, list[str]] = defaultdict(list)
        # Of methods and of types alike.
        self._bases: dict[str, list[str]] = defaultdict(list)
        for of_methods, base, derived, confidence in derivations:
            self._bases[derived].append(base)
            if of_methods:
                self._overriders[base].append((derived, confidence))
            else:
                self._subtypes[base].append(derived)

    def with_bases(self, symbols: Iterable[str]) -> set[str]:
        return _closure(symbols, self._bases)

    def with_subtypes(self, types: Iterable[str]) -> set[str]:
        return _closure(types, self._subtypes)

    def dispatch(self, calls: Iterable[Call], owners: Mapping[str, str]) -> Iterator[tuple[str, str, str, float]]:
        """Each call with each override that may run at it, and how sure that is. `owners` gives each method's type."""
        targets_by_receiver: dict[str, list[str]] = defaultdict(list)
        by_owner: dict[str, dict[str, list[tuple[str, float]]]] = {}
        for target, receiver in calls:
            if target in owners and target in self._overriders:
                targets_by_receiver[receiver].append(target)
                if target not in by_owner:
                    by_owner[target] = self._overrides_by_owner(target, owners)
        for receiver, targets in targets_by_receiver.items():
            related: set[str] | None = None
            for target in targets:
                overrides = by_owner[target]
                possible: Iterable[str] = overrides
                if receiver not in ("", owners[target]):
                    related = self.with_bases(self.with_subtypes([receiver])) if related is None else related
                    possible = sorted(overrides.keys() & related)
                for owner in possible:
                    for override, confidence in overrides[owner]:
                        yield target, receiver, override, confidence if receiver else min(confidence, _MOST_IF_UNKNOWN)

    def _overrides_by_owner(self, method: str, owners: Mapping[str, str]) -> dict[str, list[tuple[str, float]]]:
        """An override is as sure as the weakest `overrides` edge on the surest way to it."""
        confidences, waiting = {method: 1.0}, [method]
        while waiting:
            base = waiting.pop()
            for derived, confidence in self._overriders.get(base, ()):
                if (least := min(confidence, confidences[base])) > confidences.get(derived, 0):
                    confidences[derived] = least
                    waiting.append(derived)
        overrides: dict[str, list[tuple[str, float]]] = {}
        for override, confidence in sorted(confidences.items()):
            if override != method and override in owners:
                overrides.setdefault(owners[override], []).append((override, confidence))
        return overrides


def _closure(starts: Iterable[str], links: Mapping[str, list[str]]) -> set[str]:
    reached = set(starts)
    waiting = list(reached)
    while waiting:
        further = {each for each in links.get(waiting.pop(), ()) if each not in reached}
        reached |= further
        waiting += further
    return reached
