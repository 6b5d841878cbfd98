"""Tells the values of which a checker that reads only annotations knows nothing. Asking it about them is wasted.

That may rest on libraries: `Book.objects` is unknown to the checker only if it cannot find `django`.
"""

from collections.abc import Container, Iterable

from edgewise.binding.flow import Step
from edgewise.binding.project import remembered
from edgewise.binding.terms import Ref
from edgewise.languages.python import terms as t
from edgewise.languages.python import values as v
from edgewise.languages.python.classes import OUTSIDE, UNKNOWN_BASE
from edgewise.languages.python.inference import Frame, Inference
from edgewise.languages.python.names import Binding
from edgewise.languages.python.shapes import Member
from edgewise.syntax.facts import path_of

Unless = tuple[str, ...] | None
"""A value is untyped unless the checker finds one of these libraries. None is for one that may have a type anyway."""

_COLLECTORS = frozenset(v.External(f"builtins.{name}") for name in ("list", "tuple", "set", "sorted"))


class UntypedMembers:
    def __init__(self, inference: Inference) -> None:
        self.inference = inference
        self.project = inference.project

    @remembered()
    def member(self, class_id: str, name: str, of_elements: bool) -> Unless:
        """For a field or property of a class, or for a name that the project does not give it."""
        classes = self.inference.classes
        found = [self._own_member(owner, member, of_elements) for owner, member in classes.members(class_id, name)]
        if not found and classes.members(class_id, "__getattr__"):
            found = [self.special_result(class_id, "__getattr__")]
        return _all([*found, self._from_outside(class_id, name)])

    def _from_outside(self, class_id: str, name: str) -> Unless:
        """For what a class may have under a name from elsewhere than its code and that of its bases."""
        classes, libraries = self.inference.classes, []
        if name.startswith("__") or name in v.TYPE_MEMBERS:
            return None
        for owner in classes.order(class_id):
            if owner[0] != OUTSIDE:
                if self._has_stub(owner):
                    return None
            elif owner != UNKNOWN_BASE and v.is_third_party(owner[1:]):
                libraries.append(_library(owner[1:]))
            elif (members := v.members_of_built_in(owner[1:])) is None or name in members or name == "data":
                return None  # The instances of `UserList` and its like have `data`, which their classes do not show.
        metaclass = classes.metaclass(class_id)
        is_offered = metaclass and any(classes.members(metaclass, each) for each in (name, "__getattr__"))
        return None if is_offered else _all(libraries)

    def _own_member(self, owner: str, member: Member, of_elements: bool) -> Unless:
        path = path_of(owner)
        defined = self.inference.declarations.terms(path)[member.value]
        if type(defined) is t.Defined:
            function = self.inference.declarations.function(f"{path}::{defined.local}")
            return () if function and function.role == "property" and not function.declared else None
        terms = self._terms_of(path)
        return _all(map(terms.elements if of_elements else terms.value, filter(None, (member.value, member.assigned))))

    def special_result(self, class_id: str, name: str) -> Unless:
        """For what a special method of a class returns."""
        found = self.inference.classes.find(class_id, name)
        return self.result(f"{found.owner}.{name}") if found and found.in_project and not found.doubtful else None

    @remembered()
    def result(self, function_id: str) -> Unless:
        function = self.inference.declarations.function(function_id)
        if function is None or function.declared or function.decorators or function.overloaded:
            return None
        return None if self._has_stub(function_id) else ()

    def bound(self, binding: Binding) -> Unless:
        """For what a name of a module leads to."""
        if binding.flow:
            value = v.single(binding.flow)
            return _library(value.name) if type(value) is v.External and v.is_third_party(value.name) else None
        return self._variable(binding.path, binding.term) if binding.path else None

    @remembered()
    def _variable(self, path: str, ref: Ref) -> Unless:
        return None if self._has_stub(path) else self._terms_of(path).value(ref)

    def _has_stub(self, symbol_id: str) -> bool:
        return self.project.exists(f"{path_of(symbol_id)}i")

    def _terms_of(self, path: str) -> "Untyped":
        return Untyped(self, Frame(self.inference, path, self.inference.declarations.terms(path), 0))


class Untyped:
    """For the terms of one table. None counts as untyped: it adds no member that a project could define."""

    def __init__(self, members: UntypedMembers, frame: Frame, tested: Container[Ref] = ()) -> None:
        self._members = members
        self._frame = frame
        self._tested = tested
        self._values: dict[Ref, Unless] = {}
        self._elements: dict[Ref, Unless] = {}

    def attribute(self, holder: Ref, name: str) -> Unless:
        """For the definition of an attribute, which the checker knows if it finds the member, whatever its type."""
        unless = self.value(holder)
        if unless is not None or holder in self._tested:
            return unless
        class_id = self._exact_class(holder)
        is_lacking = class_id and not self._members.inference.classes.members(class_id, name)
        return self._members.member(class_id, name, False) if is_lacking else None

    def value(self, ref: Ref) -> Unless:
        if ref not in self._values:
            self._values[ref] = None
            if ref not in self._tested:
                self._values[ref] = self._of_value(ref)
        return self._values[ref]

    def elements(self, ref: Ref) -> Unless:
        """For what is got from a value by iterating over it, or by an index."""
        if ref not in self._elements:
            self._elements[ref] = unless = self.value(ref)
            if unless is None and ref not in self._tested:
                self._elements[ref] = self._of_elements(self._frame.table[ref])
        return self._elements[ref]

    def _of_value(self, ref: Ref) -> Unless:
        term = self._frame.table[ref]
        if type(term) is t.Attribute:
            unless = self.value(term.holder)
            return self._of_member(term, False) if unless is None else unless
        if type(term) is t.Local or type(term) is t.Variable:
            return self.value(term.value)
        if type(term) is t.Passed:
            # A lambda's parameters take their types from where it stands.
            return self.value(term.default) if term.function else None
        if type(term) is t.Call:
            unless = self.value(term.callee)
            callee = self._sure(term.callee) if unless is None else None
            return self._members.result(callee.id) if isinstance(callee, v.Function | v.Method) else unless
        if type(term) is t.Global or type(term) is t.Imported:
            bindings = self._members.inference.names.bindings(self._frame.path, self._frame.table, ref)
            return _all(map(self._members.bound, bindings)) if bindings else None
        if type(term) is t.Union:
            return _all(map(self.value, term.alternatives)) if term.alternatives else None
        if type(term) is t.Item:
            if type(holder := self._sure(term.holder)) is v.Instance and term.holder not in self._tested:
                return self._members.special_result(holder.id, "__getitem__")
            return self.value(term.holder) if term.index == t.SLICE else self.elements(term.holder)
        if type(term) is t.Operation:
            return self.elements(term.holder) if term.kind == "iterate" else self.value(term.holder)
        return () if term == t.NONE else None

    def _of_elements(self, term: t.Term) -> Unless:
        match term:
            case t.Local() | t.Variable():
                return self.elements(term.value)
            case t.Attribute():
                return self._of_member(term, True)
            case t.Union(alternatives) if alternatives:
                return _all(map(self.elements, alternatives))
            case t.Tuple(items):
                return _all(map(self.value, items))
            case t.Container(kind) if kind != "dict":
                return self.value(term.elements)
            case t.Call(callee, (collected,)) if self._sure(callee) in _COLLECTORS:
                return self.elements(collected)
        return None

    def _of_member(self, term: t.Attribute, of_elements: bool) -> Unless:
        holder = None if term.holder in self._tested else self._sure(term.holder)
        if type(holder) is v.Module and not of_elements:
            bindings = self._members.inference.names.in_module(holder, term.name)
            return _all(map(self._members.bound, bindings)) if bindings else None
        if type(holder) is not v.Instance and type(holder) is not v.Class:
            return None
        is_decided = self._exact_class(term.holder) or self._members.inference.classes.members(holder.id, term.name)
        return self._members.member(holder.id, term.name, of_elements) if is_decided else None

    def _exact_class(self, ref: Ref) -> str:
        """The class of a value, where the checker cannot know of a subclass with more members."""
        value, table = self._sure(ref), self._frame.table
        if type(value) is not v.Instance and type(value) is not v.Class:
            return ""
        is_exact = (
            value.known == v.Known.EXACT if type(value) is v.Instance else self._frame.flow(ref).step == Step.RULE
        )
        return value.id if is_exact or type(table[t.plain(table, ref)]) is t.Receiver else ""

    def _sure(self, ref: Ref) -> v.Value | None:
        flow = self._frame.flow(ref)
        return v.single(flow) if flow.step <= Step.ASSIGNED and not flow.doubts else None


def _library(qualified_name: str) -> Unless:
    return (qualified_name.partition(".")[0],)


def _all(parts: Iterable[Unless]) -> Unless:
    """For a value that may come from any of some others."""
    libraries: tuple[str, ...] = ()
    for part in parts:
        if part is None:
            return None
        if part and part != libraries:
            libraries = tuple(sorted({*libraries, *part}))
    return libraries
