"""The table of terms while a file is read. Names are bound at the end, as declarations are hoisted."""

from typing import TypeVar

from tree_sitter import Node

from edgewise.binding.terms import Ref, Table
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.terms import AnyTerm, Members, Space

TermT = TypeVar("TermT", bound=t.Term)

_MOST_ALIASES = 8


class Scope:
    """`hoists` marks one that takes the `var` declarations of the blocks inside it.

    `conditions` holds the syntax of the constants that may stand for a check. In markup, a name that no scope
    declares may be a member of the `component`.
    """

    __slots__ = ("component", "conditions", "declared", "hoists", "mentioned", "outer")

    def __init__(self, outer: "Scope | None", *, hoists: bool = False, component: Ref = 0) -> None:
        self.outer = outer
        self.hoists = hoists
        self.component: Ref = component or (outer.component if outer else 0)
        self.declared: Members = {}
        self.mentioned: dict[tuple[str, Space], Ref] = {}
        self.conditions: dict[str, Node] = {}

    def declaring(self, name: str) -> "Scope":
        """The nearest scope that has declared a name so far, or else the outermost."""
        scope = self
        while name not in scope.declared and scope.outer:
            scope = scope.outer
        return scope

    def hoisting(self) -> "Scope":
        scope = self
        while not scope.hoists and scope.outer:
            scope = scope.outer
        return scope


class ScopedTable(Table[AnyTerm]):
    def __init__(self) -> None:
        super().__init__(t.Unknown())
        self._mentions: list[tuple[Ref, Scope, str, Space]] = []
        self._bound: dict[Ref, Ref] = {}

    def get(self, ref: Ref, kind: type[TermT]) -> TermT:
        term = self.terms[ref]
        assert isinstance(term, kind)
        return term

    def mention(self, scope: Scope, name: str, space: Space) -> Ref:
        ref = scope.mentioned.get((name, space))
        if ref is None:
            ref = scope.mentioned[name, space] = self.add(t.Global(name))
            self._mentions.append((ref, scope, name, space))
        return ref

    def bind_names(self, *, has_stores: bool) -> None:
        """Where a file `has_stores`, as in Svelte, `$name` stands for the content of `name`."""
        for ref, scope, name, space in self._mentions:
            found = self._declarations(scope, name, space)
            if not found and space == "type":
                # In JSDoc, a constructor function or a required class names a type.
                found = [each for each in self._declarations(scope, name, "value") if self._may_be_class(each)]
            if not found and has_stores and name.startswith("$"):
                found = self._declarations(scope, name[1:], space)
            if len(found) > 1:
                self.terms[ref] = t.Merged(found)
            elif found:
                self._bound[ref] = found[0]
            elif scope.component and space == "value":
                self.terms[ref] = t.Implicit(scope.component, name)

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

    def bound(self, ref: Ref, _depth: int = 0) -> Ref:
        return self._bound.get(ref, ref)

    def at(self, ref: Ref) -> AnyTerm:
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
            return self.get(term.shape, t.Shape), term.static
        if isinstance(term, t.Shape):
            return term, term.kind != "object"
        if isinstance(term, t.Function):
            return self.get(self.shape_of(term), t.Shape), True
        if isinstance(term, t.Member) and (outer := self.holder(term.receiver, hops - 1)):
            if term.name == "prototype":
                return outer[0], False
            inner = members_of(*outer).get(term.name)
            return self.holder(inner[0], hops - 1) if inner else None
        if not isinstance(term, t.Variable) or term.declared:
            return None
        if len(term.values) == 1 and (found := self.holder(term.values[0], hops - 1)):
            return found
        term.attached = term.attached or self.add(t.Shape("object"))
        return self.get(term.attached, t.Shape), False


def members_of(shape: t.Shape, static: bool) -> Members:
    return shape.statics if static else shape.members
