"""Infers a generic function's type arguments at a call."""

from edgewise.languages.go import values as v
from edgewise.languages.go.members import Members
from edgewise.languages.go.values import UNKNOWN, Type

_DEEPEST = 8


def inferred(members: Members, function: Type, arguments: list[Type], *, spread: bool) -> Type:
    """The signature with its type parameters filled in. Those that nothing decides are unknown."""
    signature, *variables = function.parts
    if signature.kind != v.SIGNATURE:
        return UNKNOWN
    inference = _Inference(members, variables)
    parameters = list(signature.parts[0].parts)
    if signature.name and not spread:
        rest = parameters.pop().parts
        parameters += rest * len(arguments)
    pairs = list(zip(parameters, arguments, strict=False))
    for parameter, argument in pairs:
        if argument != v.UNTYPED:
            inference.unify(parameter, argument)
    # `S ~[]E` gives E from S, and `P *T` gives P from T; twice, as they may be declared in any order.
    for variable in [*inference.found] * 2:
        constraint = members.constraint(variable)
        if known := inference.found[variable]:
            inference.unify(constraint, known)
        elif (core := members.core(variable)).kind in (v.POINTER, v.SLICE, v.MAP):
            inference.found[variable] = v.substituted(core, inference.bindings())
    for parameter, argument in pairs:
        inference.unify(parameter, argument)
    return v.substituted(signature, inference.bindings())


class _Inference:
    def __init__(self, members: Members, variables: list[Type]) -> None:
        self._members = members
        self.found: dict[Type, Type | None] = {}
        for each in variables:
            variable, given = each.parts if each.kind == v.TUPLE else (each, None)
            self.found[variable] = given

    def bindings(self) -> dict[Type, Type]:
        return {variable: found or UNKNOWN for variable, found in self.found.items()}

    def unify(self, pattern: Type, actual: Type, depth: int = 0) -> None:
        if actual == UNKNOWN or actual.kind == v.GENERIC or depth > _DEEPEST:
            return
        if pattern in self.found:
            known = self.found[pattern]
            # A defined type wins over the literal type that it is assignable to, and over a constant from outside.
            if known is None or (actual.kind == v.NAMED and known.kind not in (v.NAMED, v.VARIABLE) and depth == 0):
                self.found[pattern] = actual
            return
        if not pattern.parts:
            return
        members = self._members
        if pattern.kind != actual.kind or (pattern.kind == v.NAMED and pattern[1::2] != actual[1::2]):
            if members.underlying(pattern).kind == v.INTERFACE:
                self._unify_methods(pattern, actual, depth)
            pattern, actual = members.core(pattern), members.core(actual)
        if actual.kind in (v.OUTSIDE, v.FOREIGN) and pattern.kind != v.OUTSIDE:
            for part in pattern.parts:
                self.unify(part, v.derived(actual), depth + 1)
        elif pattern.kind == actual.kind and pattern.kind not in (v.STRUCT, v.INTERFACE):
            for inner, given in zip(pattern.parts, actual.parts, strict=False):
                self.unify(inner, given, depth + 1)

    def _unify_methods(self, interface: Type, actual: Type, depth: int) -> None:
        offered = self._members.method_set(actual).methods
        for name, wanted in self._members.method_set(interface).methods.items():
            if name in offered:
                self.unify(wanted.type, offered[name].type, depth + 3)
