"""What an operator gives. A project's method that runs for it gets a `dispatch` site."""

from tree_sitter import Node

from edgewise.binding.sites import resolved
from edgewise.languages.rust.associated import Associated
from edgewise.languages.rust.declared import Type, Value, Variable
from edgewise.languages.rust.items import in_project
from edgewise.languages.rust.names import PRIMITIVES
from edgewise.languages.rust.position import Position
from edgewise.languages.rust.recording import Recorder
from edgewise.languages.rust.solving import FLOAT, INTEGER, is_number

ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "/": "div", "%": "rem", "<<": "shl", ">>": "shr"}
ARITHMETIC |= {"&": "bitand", "|": "bitor", "^": "bitxor"}
_COMPARISONS = {"==": "eq", "!=": "eq", **dict.fromkeys(("<", "<=", ">", ">="), "partial_cmp")}
BINARY = ARITHMETIC | _COMPARISONS | {f"{sign}=": f"{name}_assign" for sign, name in ARITHMETIC.items()}
"""The method behind each sign."""


class Operators:
    def __init__(self, at: Position, sites: Recorder, associated: Associated) -> None:
        self._at, self._sites, self._associated = at, sites, associated

    def result(self, sign: Node, method: str, left: Type, right: Value | None) -> Value:
        solver = self._at.frame.solver
        operand, other = solver.peeled(left), solver.peeled(right) if right else None
        if operand is None:
            return Variable()
        if method in _COMPARISONS.values():
            left, right = operand, other
        if in_project(operand.head) or (other and in_project(other.head)):
            return self._overloaded(sign, method, left, right or Variable())
        if operand.head in (INTEGER.head, FLOAT.head) and other and is_number(other.head):
            return other
        is_built_in = operand.head in PRIMITIVES or is_number(operand.head)
        return operand if is_built_in or operand.head == solver.types.standard("String") else Variable()

    def _overloaded(self, sign: Node, method: str, left: Type, right: Value) -> Value:
        solver = self._at.frame.solver
        for family in (family for head in solver.heads(left) for family in solver.impls.members(head, method)):
            for impl, member in solver.narrowed(family, left, right):
                mapping = solver.matched(impl, left, Type(family.trait, (right,))) if family.trait else None
                if mapping is not None and in_project(member):
                    self._sites.record("dispatch", sign, resolved("operator", solver.items.name_of(member)))
                    return self._associated.instance(member, mapping).output
        return Variable()
