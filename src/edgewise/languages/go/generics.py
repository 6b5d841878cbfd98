"""Infers a generic function's type arguments at a call."""

from edgewise.languages.go import values as v
from edgewise.languages.go.members import Members
from edgewise.languages.go.values import UNKNOWN, Type

_DEEPEST = 8


def inferred(members: Members, function: v.Generic, arguments: list[Type], *, spread: bool) -> Type:
    """The signature with its type parameters filled in. Those that nothing decides are unknown."""
    signature = function.declared
    if not isinstance(signature, v.Signature):
        return UNKNOWN
    inference = _Inference(members, function)
    parameters = list(signature.parameters)
    if signature.variadic and not spread:
        rest = parameters.pop().parts
        parameters += rest * len(arguments)
    pairs = list(zip(parameters, arguments, strict=False))
    for parameter, argument in pairs:
        if argument != v.UNTYPED:
            inference.unify(parameter, argument)
    # Twice, as the type parameters may be declared in any order.
    inference.apply_constraints()
    inference.apply_constraints()
    for parameter, argument in pairs:
        inference.unify(parameter, argument)
    return v.substituted(signature, inference.bindings())


class _Inference:
    def __init__(self, members: Members, function: v.Generic) -> None:
        self._members = members
        self._found: dict[Type, Type | None] = dict.fromkeys(function.variables)
        self._found.update(zip(function.variables, function.given, strict=False))

    def bindings(self) -> dict[Type, Type]:
        return {variable: found or UNKNOWN for variable, found in self._found.items()}

    def apply_constraints(self) -> None:
        """`S ~[]E` gives E from S, and `P *T` gives P from T."""
        for variable in self._found:
            if known := self._found[variable]:
                self.unify(self._members.constraint(variable), known)
            elif isinstance(core := self._members.core(variable), v.Pointer | v.Slice | v.Map):
                self._found[variable] = v.substituted(core, self.bindings())

    def unify(self, pattern: Type, actual: Type, depth: int = 0) -> None:
        if isinstance(actual, v.Unknown | v.Generic) or depth > _DEEPEST:
            return
        if pattern in self._found:
            known = self._found[pattern]
            # A defined type wins over the literal type that it is assignable to, and over a constant from outside.
            wins = depth == 0 and isinstance(actual, v.Named) and not isinstance(known, v.Named | v.Variable)
            if known is None or wins:
                self._found[pattern] = actual
            return
        if not pattern.parts:
            return
        members = self._members
        if not _is_same_kind(pattern, actual):
            if isinstance(members.underlying(pattern), v.Interface):
                self._unify_methods(pattern, actual, depth)
            pattern, actual = members.core(pattern), members.core(actual)
        if isinstance(actual, v.External) and not isinstance(pattern, v.Outside):
            for part in pattern.parts:
                self.unify(part, v.derived(actual), depth + 1)
        elif type(pattern) is type(actual) and not isinstance(pattern, v.Structure | v.Interface):
            for inner, given in zip(pattern.parts, actual.parts, strict=False):
                self.unify(inner, given, depth + 1)

    def _unify_methods(self, interface: Type, actual: Type, depth: int) -> None:
        offered = self._members.method_set(actual).methods
        for name, wanted in self._members.method_set(interface).methods.items():
            if name in offered:
                self.unify(wanted.type, offered[name].type, depth + 2)


def _is_same_kind(one: Type, other: Type) -> bool:
    if isinstance(one, v.Named) and isinstance(other, v.Named):
        return one.place == other.place
    return type(one) is type(other)
