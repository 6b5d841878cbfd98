"""Chooses among the methods of one name: by subtyping, then with boxing, then with variable arity (JLS 15.12.2)."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from edgewise.languages.java.classes import Classes
from edgewise.languages.java.members import Member, Members
from edgewise.languages.java.shapes import VARARGS
from edgewise.languages.java.subtyping import MAYBE, NO, YES, Subtyping, is_primitive
from edgewise.languages.java.type_values import Class, Type, Variable, raw, unboxed
from edgewise.languages.java.values import Function, Value, type_of

_STRICT, _BOXING, _SPREAD = range(3)
_MOST_COMPARED = 64
"""With more overloads that fit, as for a `null`, they are not compared with each other."""


class Candidate(NamedTuple):
    """A method with the parameter type for each argument, and how certainly the arguments fit."""

    member: Member
    formals: tuple[Type, ...]
    fit: int
    phase: int


class Overloads:
    def __init__(self, classes: Classes, members: Members, subtyping: Subtyping) -> None:
        self._classes = classes
        self._members = members
        self._subtyping = subtyping

    def choose(self, members: Sequence[Member], arguments: Sequence[Value]) -> list[Candidate]:
        """The methods that the compiler may choose: one where the types decide, and none if none fits."""
        found: dict[int, Candidate] = {}
        for phase in (_STRICT, _BOXING, _SPREAD):
            fitting = self._fitting(members, arguments, phase)
            certain = [each for each in fitting if each.fit == YES]
            rivals = certain if len(fitting) <= _MOST_COMPARED else []
            for each in fitting:
                if not any(self._wins(other, each, arguments) for other in rivals if other is not each):
                    found.setdefault(id(each.member), each)
            if certain:
                break
        return list(found.values())

    def _fitting(self, members: Sequence[Member], arguments: Sequence[Value], phase: int) -> list[Candidate]:
        count, fitting = len(arguments), []
        for member in members:
            if phase == _SPREAD and member.flags & VARARGS and member.takes(count):
                formals = member.spread(count)
            elif phase != _SPREAD and len(member.parameters) == count:
                formals = member.parameters
            else:
                continue
            if fit := self._all_fit(arguments, formals, member.variables, phase != _STRICT):
                fitting.append(Candidate(member, formals, fit, phase))
        # A lambda is for a bare type variable only where no overload names a functional interface.
        return [each for each in fitting if not _takes_any_function(each, arguments)] or fitting

    def _wins(self, certain: Candidate, other: Candidate, arguments: Sequence[Value]) -> bool:
        return self._beats(certain, other, arguments) or self._rules_out(certain, other, arguments)

    def _all_fit(
        self, arguments: Sequence[Value], formals: Sequence[Type], free: Sequence[Variable], boxing: bool
    ) -> int:
        least = YES
        for argument, formal in zip(arguments, formals, strict=True):
            if isinstance(argument, Function):
                fit = self._function_fits(argument, formal, free)
            else:
                fit = self._subtyping.fits(type_of(argument), formal, free, boxing=boxing)
            if fit == NO:
                return NO
            least = min(least, fit)
        return least

    def _function_fits(self, function: Function, formal: Type, free: Sequence[Variable]) -> int:
        if formal is None or formal in free:
            return MAYBE
        wanted = self._members.function(formal)
        if wanted is None:
            return MAYBE if isinstance(formal, Class) and self._classes.absent_ancestors(formal.id) else NO
        if function.arities is None:
            return MAYBE
        if len(wanted.parameters) not in function.arities:
            return NO
        if function.gives != "either" and (wanted.returns == "void") != (function.gives == "void"):
            return NO
        if function.parameters is not None and len(function.parameters) == len(wanted.parameters):
            for given, taken in zip(wanted.parameters, function.parameters, strict=True):
                if (
                    given not in free
                    and self._subtyping.fits(given, self._classes.erased(taken), (), boxing=not function.is_lambda)
                    == NO
                ):
                    return NO
        if function.parameters is None or wanted.returns == "void":
            return YES
        # An `int` constant may be returned as a narrower type.
        if function.result == "int" and unboxed(wanted.returns) in ("byte", "short", "char"):
            return MAYBE
        return self._subtyping.fits(function.result, raw(wanted.returns), free, boxing=True)

    def _beats(self, one: Candidate, other: Candidate, arguments: Sequence[Value]) -> bool:
        return self._is_as_specific(one, other, arguments) and not self._is_as_specific(other, one, arguments)

    def _rules_out(self, certain: Candidate, doubtful: Candidate, arguments: Sequence[Value]) -> bool:
        """Code that compiles has a most specific overload, which cannot be one that is wider for some argument."""
        if doubtful.fit != MAYBE:
            return False
        for mine, theirs, argument in zip(certain.formals, doubtful.formals, arguments, strict=True):
            if isinstance(argument, Function) or not isinstance(mine, Class) or not isinstance(theirs, Class):
                continue
            is_exact = self._classes.erased(type_of(argument)) == Class(mine.id)
            if mine.id != theirs.id and (
                is_exact or self._subtyping.is_subtype(Class(theirs.id), Class(mine.id)) == NO
            ):
                return True
        return False

    def _is_as_specific(self, one: Candidate, other: Candidate, arguments: Sequence[Value]) -> bool:
        mine, theirs = one.formals, other.formals
        if one.phase == _SPREAD:
            count = max(len(arguments), len(one.member.parameters), len(other.member.parameters))
            mine, theirs = one.member.spread(count), other.member.spread(count)
        for number, (lower, higher) in enumerate(zip(mine, theirs, strict=True)):
            if self._subtyping.is_subtype(lower, higher, other.member.variables) == YES:
                continue
            argument = arguments[number] if number < len(arguments) else None
            if not isinstance(argument, Function) or not self._suits_better(argument, lower, higher, other.member):
                return False
        return True

    def _suits_better(self, function: Function, one: Type, other: Type, rival: Member) -> bool:
        """Between unrelated functional interfaces, the result of an explicitly typed function decides."""
        mine, theirs = self._members.function(one), self._members.function(other)
        if function.parameters is None or mine is None or theirs is None:
            return False
        if (
            isinstance(one, Class)
            and isinstance(other, Class)
            and one.id != other.id
            and self._classes.viewed_as(other, one.id)
        ):
            return False
        if theirs.returns == "void" or mine.returns == "void":
            return theirs.returns == "void"
        if is_primitive(mine.returns) != is_primitive(theirs.returns):
            return function.result is not None and is_primitive(mine.returns) == is_primitive(function.result)
        return self._subtyping.is_subtype(mine.returns, theirs.returns, rival.variables) == YES


def _takes_any_function(candidate: Candidate, arguments: Sequence[Value]) -> bool:
    pairs = zip(arguments, candidate.formals, strict=True)
    return any(isinstance(argument, Function) and formal in candidate.member.variables for argument, formal in pairs)


def merged(candidates: Sequence[Candidate]) -> Candidate:
    """What holds whichever candidate is the one."""
    first = candidates[0]
    if len(candidates) == 1:
        return first
    formals = tuple(
        each[0] if len(set(each)) == 1 else None for each in zip(*(c.formals for c in candidates), strict=True)
    )
    agree = all(each.member.returns == first.member.returns for each in candidates)
    return first._replace(member=first.member if agree else replace(first.member, returns=None), formals=formals)
