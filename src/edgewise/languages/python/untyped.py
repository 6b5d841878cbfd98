"""Tells the values of which a checker that reads only annotations knows nothing. Asking it about them is wasted."""

from collections.abc import Container

from edgewise.binding.flow import Step
from edgewise.binding.project import remembered
from edgewise.languages.python import terms as t
from edgewise.languages.python import values as v
from edgewise.languages.python.inference import Frame, Inference, Value
from edgewise.languages.python.namespaces import OUTSIDE
from edgewise.languages.python.shapes import Table

_MIXES = (t.LOCAL, t.VARIABLE, t.UNION)
_DERIVED = (t.ATTRIBUTE, t.CALL, t.ITEM, t.ITERATED, t.ENTERED, t.AWAITED)


class UntypedMembers:
    def __init__(self, inference: Inference) -> None:
        self.inference = inference
        self.project = inference.project

    @remembered(False)
    def has(self, class_id: str, name: str) -> bool:
        """Whether a class has a field or property of this name, and nothing that it is given has a type."""
        found = False
        for owner in self.inference.order(class_id):
            if owner.startswith(OUTSIDE):
                members = v.members_of_built_in(owner[1:])
                if members is None or name in members:
                    return False
                continue
            path, shape = self.inference.class_shape(owner)
            interface = self.project.interface(path)
            for index in filter(None, (shape.members.get(name), shape.fields.get(name))):
                term = interface.terms[index]
                if term[0] == t.DEFINED:
                    function = interface.functions.get(term[2])
                    return bool(function and function.role == "property" and not function.declared)
                if not Untyped(self, Frame(self.inference, path, interface.terms, 0), interface.terms).holds(index):
                    return False
                found = True
        return found


class Untyped:
    """For the terms of one table. None counts as untyped: it adds no member that a project could define."""

    def __init__(self, members: UntypedMembers, frame: Frame, table: Table, tested: Container[int] = ()) -> None:
        self._members = members
        self._frame = frame
        self._table = table
        self._tested = tested
        self._known: dict[int, bool] = {}

    def holds(self, index: int) -> bool:
        if index not in self._known:
            self._known[index] = False
            self._known[index] = index not in self._tested and self._decide(self._table[index])
        return self._known[index]

    def _decide(self, term: t.Term) -> bool:
        operation, inner = term[0], term[1]
        if operation == t.PARAMETER:
            # A lambda's parameters take their types from where it stands.
            return bool(term[2]) and self.holds(inner[0])
        if operation in _MIXES:
            return bool(inner) and all(map(self.holds, inner))
        if operation not in _DERIVED:
            return bool(operation == t.NONE)
        if self.holds(inner[0]):
            return True
        if operation not in (t.ATTRIBUTE, t.CALL):
            return False
        flow = self._frame.flow(inner[0])
        if flow.open or len(flow.values) != 1 or flow.step > Step.ASSIGNED:
            return False
        value: Value = flow.values[0]
        if operation == t.ATTRIBUTE:
            return value[0] == v.INSTANCE and self._members.has(value[1], term[2])
        if value[0] not in (v.FUNCTION, v.BOUND):
            return False
        function = self._members.inference.function_shape(value[1])
        path = value[1].partition("::")[0]
        return not (function.declared or function.wrapped or self._members.project.exists(f"{path}i"))
