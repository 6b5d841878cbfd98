"""Tables of terms: how a language keeps its expressions, types and declarations without their positions.

A *term* is a tagged `msgspec.Struct`. Terms stand in a list and name each other by their place in it, a `Ref`, so a
variable costs nothing to use twice and cycles are possible. Place 0 holds the language's term for "unknown".
A field refers to other terms if it is declared as `Ref`, or as a tuple, list or dict of those.
"""

import hashlib
import typing
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Annotated, Generic, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import astuple

Ref = Annotated[int, "term"]

TermT = TypeVar("TermT", bound=Struct)
ReferencesT = TypeVar("ReferencesT")

UNKNOWN_TERM: Ref = 0


class Table(Generic[TermT]):
    """The terms of one file while it is read."""

    def __init__(self, unknown: TermT) -> None:
        self.terms = [unknown]
        self._places: dict[TermT, Ref] = {}

    def add(self, term: TermT) -> Ref:
        """A place of the term's own, which may be given another term later."""
        self.terms.append(term)
        return len(self.terms) - 1

    def shared(self, term: TermT) -> Ref:
        """The one place of all equal terms, so that they are evaluated once. The term must be frozen."""
        ref = self._places.get(term)
        if ref is None:
            ref = self._places[term] = len(self.terms)
            self.terms.append(term)
        return ref


class Excerpt(Generic[TermT]):
    """The part of a table that some roots need, numbered so that the rest of the file has no effect on it.

    `take` the roots, then `close`. `stand_in` may give another term's place for one that lies a number of steps
    from its root: that of the declaration that a name means, or `UNKNOWN_TERM` for what is too far down.
    """

    def __init__(self, whole: Sequence[TermT], stand_in: Callable[[Ref, int], Ref] | None = None) -> None:
        self.terms = [whole[UNKNOWN_TERM]]
        self._whole = whole
        self._stand_in = stand_in
        self._places = {UNKNOWN_TERM: UNKNOWN_TERM}
        self._depths = [0]
        self._closed = 1
        self._depth = 0

    def take(self, references: ReferencesT) -> ReferencesT:
        """The same reference, or collection of them, by the excerpt's numbers."""
        if not references:
            return references
        if isinstance(references, int):
            return self._place(references)  # type: ignore[return-value]
        if isinstance(references, dict):
            return {name: self.take(each) for name, each in references.items()}  # type: ignore[return-value]
        return type(references)(map(self.take, references))  # type: ignore[call-arg, call-overload]

    def close(self) -> list[TermT]:
        """Take in all that the terms so far refer to. More roots may be taken afterwards."""
        terms = self.terms
        while self._closed < len(terms):
            term = terms[self._closed]
            if referring := _referring_fields(type(term)):
                self._depth = self._depths[self._closed] + 1
                fields = list(astuple(term))
                for number in referring:
                    if field := fields[number]:
                        fields[number] = self._place(field) if type(field) is int else self.take(field)
                terms[self._closed] = type(term)(*fields)
            self._closed += 1
        self._depth = 0
        return terms

    def _place(self, ref: Ref) -> Ref:
        if self._stand_in:
            ref = self._stand_in(ref, self._depth)
        place = self._places.get(ref)
        if place is None:
            place = self._places[ref] = len(self.terms)
            self.terms.append(self._whole[ref])
            self._depths.append(self._depth)
        return place


def fingerprint(
    terms: Sequence[TermT], roots: Iterable[Ref], *more: object, stand_in: Callable[[Ref, int], Ref] | None = None
) -> bytes:
    """A digest of what some terms say and of `more`, whatever their places in the table."""
    excerpt = Excerpt(terms, stand_in)
    places = excerpt.take(list(roots))
    return hashlib.blake2b(msgspec.msgpack.encode((places, excerpt.close(), more)), digest_size=8).digest()


@cache
def _referring_fields(kind: type[Struct]) -> tuple[int, ...]:
    hints = typing.get_type_hints(kind, include_extras=True)
    return tuple(number for number, name in enumerate(kind.__struct_fields__) if _refers(hints[name]))


def _refers(hint: object) -> bool:
    return hint == Ref or any(map(_refers, typing.get_args(hint)))
