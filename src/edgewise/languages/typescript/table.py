"""The table of terms while a file is read. Names are bound at the end, as declarations are hoisted."""

import typing
from collections.abc import Iterable
from functools import cache
from typing import Any

from tree_sitter import Node

from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.terms import AnyTerm, Members, Ref, Space

_MOST_ALIASES = 8


class Scope:
    """`hoists` marks one that takes the `var` declarations of the blocks inside it.

    `conditions` holds the syntax of the constants that may stand for a check.
    """

    __slots__ = ("conditions", "declared", "hoists", "mentioned", "outer")

    def __init__(self, outer: "Scope | None", *, hoists: bool = False) -> None:
        self.outer = outer
        self.hoists = hoists
        self.declared: Members = {}
        self.mentioned: dict[tuple[str, Space], Ref] = {}
        self.conditions: dict[str, Node] = {}

    def declaring(self, name: str) -> "Scope":
        """The nearest scope that has declared a name so far, or else the outermost."""
        scope = self
        while name not in scope.declared and scope.outer:
            scope = scope.outer
        return scope


class Table:
    def __init__(self) -> None:
        self.terms: list[Any] = [t.Unknown()]
        self._shared: dict[tuple[object, ...], Ref] = {}
        self._mentions: list[tuple[Ref, Scope, str, Space]] = []
        self._bound: dict[Ref, Ref] = {}

    def add(self, term: AnyTerm) -> Ref:
        self.terms.append(term)
        return len(self.terms) - 1

    def shared(self, kind: Any, *fields: object) -> Ref:
        """The one term with these fields, so that it is evaluated once."""
        key = (kind, *fields)
        ref = self._shared.get(key)
        if ref is None:
            ref = self._shared[key] = self.add(kind(*fields))
        return ref

    def mention(self, scope: Scope, name: str, space: Space) -> Ref:
        ref = scope.mentioned.get((name, space))
        if ref is None:
            ref = scope.mentioned[name, space] = self.add(t.Global(name))
            self._mentions.append((ref, scope, name, space))
        return ref

    def bind_names(self) -> None:
        for ref, start, name, space in self._mentions:
            found = self._declarations(start, name, space)
            if not found and space == "type":
                # In JSDoc, a constructor function or a required class names a type.
                found = [d for d in self._declarations(start, name, "value") if self._may_be_class(d)]
            if len(found) > 1:
                self.terms[ref] = t.Merged(found)
            elif found:
                self._bound[ref] = found[0]

    def _declarations(self, scope: Scope | None, name: str, space: Space) -> list[Ref]:
        while scope:
            refs = scope.declared.get(name)
            if refs and (found := [ref for ref in refs if t.is_in_space(self.terms[ref], space)]):
                return found
            scope = scope.outer
        return []

    def _may_be_class(self, ref: Ref) -> bool:
        term = self.terms[ref]
        return isinstance(term, t.Function) or (isinstance(term, t.Variable) and term.role == "definition")

    def bound(self, ref: Ref) -> Ref:
        return self._bound.get(ref, ref)

    def at(self, ref: Ref) -> Any:
        """The term, or once names are bound, the declaration that it names."""
        term = self.terms[self._bound.get(ref, ref)]
        return self.at(term.subject) if type(term) is t.Narrowed else term

    def shape_of(self, function: t.Function) -> Ref:
        if not function.shape:
            function.shape = self.add(t.Shape("class", function.symbol, function.name, assembled=True))
        return function.shape

    def holder(self, ref: Ref, hops: int = _MOST_ALIASES) -> tuple[t.Shape, bool] | None:
        """The shape that gains a member assigned to this expression, and whether as a static one."""
        term = self.at(ref)
        if not hops:
            return None
        if isinstance(term, t.This):
            return self.terms[term.shape], term.static
        if isinstance(term, t.Shape):
            return term, term.kind != "object"
        if isinstance(term, t.Function):
            return self.terms[self.shape_of(term)], True
        if isinstance(term, t.Member) and (outer := self.holder(term.receiver, hops - 1)):
            if term.name == "prototype":
                return outer[0], False
            inner = (outer[0].statics if outer[1] else outer[0].members).get(term.name)
            return self.holder(inner[0], hops - 1) if inner else None
        if not isinstance(term, t.Variable) or term.declared:
            return None
        if len(term.values) == 1 and (found := self.holder(term.values[0], hops - 1)):
            return found
        term.attached = term.attached or self.add(t.Shape("object"))
        return self.terms[term.attached], False


class Renumbering:
    """Lists the terms that can be reached, in the order in which they are, and rewrites their references.

    The interface's roots are given first, so that an edit elsewhere leaves its numbers as they were.
    """

    def __init__(self, table: Table) -> None:
        self.terms: list[AnyTerm] = [table.terms[0]]
        self._old = table.terms
        self._bound = table._bound
        self._numbers = {0: 0}
        self._done = 1

    def one(self, ref: Ref) -> Ref:
        ref = self._bound.get(ref, ref)
        number = self._numbers.get(ref)
        if number is None:
            number = self._numbers[ref] = len(self.terms)
            self.terms.append(self._old[ref])
        return number

    def several(self, refs: Iterable[Ref]) -> list[Ref]:
        return [self.one(ref) for ref in refs]

    def members(self, members: Members) -> Members:
        return {name: self.several(refs) for name, refs in members.items()}

    def close(self) -> int:
        """Take in all that the listed terms reach, and return their count."""
        rewrite: dict[type, Any] = {int: self.one, list: self.several, dict: self.members}
        while self._done < len(self.terms):
            term = self.terms[self._done]
            for field in _referring_fields(type(term)):
                if value := getattr(term, field):
                    setattr(term, field, rewrite[type(value)](value))
            self._done += 1
        return self._done


@cache
def _referring_fields(kind: type) -> tuple[str, ...]:
    hints = typing.get_type_hints(kind, include_extras=True)
    return tuple(name for name, hint in hints.items() if hint in (Ref, list[Ref], Members))
