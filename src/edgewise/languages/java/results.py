"""What a call gives, once its method is chosen. A generic method's type arguments are inferred here."""

from collections.abc import Sequence

from msgspec.structs import replace

from edgewise.languages.java.members import Member
from edgewise.languages.java.overloads import Candidate, merged
from edgewise.languages.java.recording import Recorder
from edgewise.languages.java.subtyping import EXACT, UPPER, Inference
from edgewise.languages.java.type_values import (
    FREE,
    Array,
    Class,
    Type,
    Variable,
    contains,
    plain,
    raw,
    substituted,
    upper,
)
from edgewise.languages.java.typesystem import TypeSystem
from edgewise.languages.java.values import Function, Pending, Value, finished, type_of


def result_of(
    recorder: Recorder, chosen: list[Candidate], values: Sequence[Value], explicit: Sequence[Type] = ()
) -> Value:
    """The call's arguments are finished with it. `explicit` are its type arguments, if they are written."""
    if not chosen:
        for value in values:
            finished(value)
        return None
    member, formals, _, _ = merged(chosen)
    if explicit and len(explicit) == len(member.variables):
        given = dict(zip(member.variables, explicit, strict=True))
        formals = tuple(substituted(formal, given) for formal in formals)
        member = replace(member.bound_to(given), variables=())
    if not member.variables:
        for value, formal in zip(values, formals, strict=True):
            finished(value, formal)
        return upper(member.returns)
    call = _GenericCall(recorder.types, member, list(zip(values, formals, strict=True)))
    if not contains(member.returns, member.variables.__contains__):
        return call.finish(None)
    recorder.inferences += 1
    return Pending(call.provisional(), call.finish)


class _GenericCall:
    """`passed` are the arguments, each with the type of its parameter."""

    def __init__(self, types: TypeSystem, member: Member, passed: list[tuple[Value, Type]]) -> None:
        self._types = types
        self._member = member
        self._passed = passed
        self._inference = inference = Inference(types.classes, types.subtyping, member.variables)
        self._waiting = [(value, formal) for value, formal in passed if isinstance(value, Pending | Function)]
        for value, formal in passed:
            if not isinstance(value, Pending | Function):
                inference.relate(formal, type_of(value))
            elif isinstance(value, Function) and value.parameters and (wanted := types.members.function(formal)):
                for variable, declared in zip(wanted.parameters, value.parameters, strict=False):
                    inference.relate(variable, declared, EXACT if value.is_lambda else UPPER)

    def provisional(self) -> Type:
        """The result as far as the arguments tell it before they are finished."""
        types, returns = self._types, self._member.returns
        if not isinstance(returns, Variable | Array):
            return types.classes.erased(returns)
        early = Inference(types.classes, types.subtyping, self._member.variables)
        for value, formal in self._passed:
            if isinstance(value, Function):
                wanted = types.members.function(formal)
                early.relate(wanted.returns if wanted else None, value.result)
            elif isinstance(value, Pending) and isinstance(formal, Class):
                early.relate(formal, None)
            else:
                early.relate(formal, type_of(value))
        return raw(upper(substituted(returns, early.solution(FREE))))

    def finish(self, expected: Type) -> Type:
        inference, waiting = self._inference, self._waiting
        if expected is not None:
            inference.relate(self._member.returns, plain(expected), UPPER)
        while waiting:
            value, formal = waiting.pop(min(range(len(waiting)), key=lambda place: self._lateness(*waiting[place])))
            so_far = substituted(formal, inference.solution())
            if isinstance(value, Function):
                wanted = self._types.members.function(formal)
                for result in value.finish(so_far):
                    inference.relate(wanted.returns if wanted else None, result)
            else:
                inference.relate(formal, finished(value, so_far))
        return upper(substituted(self._member.returns, inference.solution(final=expected is None)))

    def _lateness(self, value: Value, formal: Type) -> int:
        """A lambda waits for the arguments that tell the types of its parameters."""
        wanted = self._types.members.function(formal) if isinstance(value, Function) else None
        if wanted is None:
            return 0
        unsolved = {variable for variable, solved in self._inference.solution().items() if solved is None}
        return 1 + any(contains(parameter, unsolved.__contains__) for parameter in wanted.parameters)
