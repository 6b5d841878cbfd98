"""Tells the values of which a checker that reads only annotations knows nothing. Asking it about them is wasted."""

from collections.abc import Container

from edgewise.binding.flow import Step
from edgewise.binding.project import remembered
from edgewise.binding.terms import Ref
from edgewise.languages.python import terms as t
from edgewise.languages.python import values as v
from edgewise.languages.python.classes import OUTSIDE
from edgewise.languages.python.inference import Frame, Inference
from edgewise.syntax.facts import path_of


class UntypedMembers:
    def __init__(self, inference: Inference) -> None:
        self.inference = inference
        self.project = inference.project

    @remembered(False)
    def has(self, class_id: str, name: str) -> bool:
        """Whether a class has a field or property of this name, and nothing that it is given has a type."""
        declarations, found = self.inference.declarations, False
        for owner in self.inference.classes.order(class_id):
            if owner[0] == OUTSIDE:
                members = v.members_of_built_in(owner[1:])
                if members is None or name in members:
                    return False
            elif member := declarations.member(owner, name):
                path = path_of(owner)
                table = declarations.terms(path)
                if type(defined := table[member.value]) is t.Defined:
                    function = declarations.function(f"{path}::{defined.local}")
                    return function is not None and function.role == "property" and not function.declared
                terms = Untyped(self, Frame(self.inference, path, table, 0))
                if not all(map(terms.holds, filter(None, (member.value, member.assigned)))):
                    return False
                found = True
        return found


class Untyped:
    """For the terms of one table. None counts as untyped: it adds no member that a project could define."""

    def __init__(self, members: UntypedMembers, frame: Frame, tested: Container[Ref] = ()) -> None:
        self._members = members
        self._frame = frame
        self._tested = tested
        self._known: dict[Ref, bool] = {}

    def holds(self, ref: Ref) -> bool:
        if ref not in self._known:
            self._known[ref] = False
            self._known[ref] = ref not in self._tested and self._decide(self._frame.table[ref])
        return self._known[ref]

    def _decide(self, term: t.Term) -> bool:
        match term:
            case t.Passed():
                # A lambda's parameters take their types from where it stands.
                return bool(term.function) and self.holds(term.default)
            case t.Local() | t.Variable():
                return self.holds(term.value)
            case t.Attribute():
                return self.holds(term.holder) or self._is_untyped_member(self._sure(term.holder), term.name)
            case t.Call():
                return self.holds(term.callee) or self._has_untyped_result(self._sure(term.callee))
            case t.Union():
                return bool(term.alternatives) and all(map(self.holds, term.alternatives))
            case t.Item() | t.Operation():
                return self.holds(term.holder)
        return term == t.NONE

    def _sure(self, ref: Ref) -> v.Value | None:
        flow = self._frame.flow(ref)
        return v.single(flow) if flow.step <= Step.ASSIGNED and not flow.doubts else None

    def _is_untyped_member(self, holder: v.Value | None, name: str) -> bool:
        return type(holder) is v.Instance and self._members.has(holder.id, name)

    def _has_untyped_result(self, callee: v.Value | None) -> bool:
        if not isinstance(callee, v.Function | v.Method):
            return False
        function = self._members.inference.declarations.function(callee.id)
        if function is None or function.declared or function.decorators or function.overloaded:
            return False
        return not self._members.project.exists(f"{path_of(callee.id)}i")
