"""Binds method references, which choose their overload by the functional interface that is expected."""

from collections.abc import Sequence

from edgewise.binding.sites import resolved
from edgewise.languages.java import terms as t
from edgewise.languages.java.guesses import Guesses
from edgewise.languages.java.members import Member
from edgewise.languages.java.overloads import Candidate
from edgewise.languages.java.recording import Recorder
from edgewise.languages.java.results import result_of
from edgewise.languages.java.shapes import STATIC, VARARGS
from edgewise.languages.java.subtyping import MAYBE
from edgewise.languages.java.type_values import FREE, OBJECT, Array, Class, Type, upper
from edgewise.languages.java.values import Function, Static, Value, finished
from edgewise.languages.java.verdicts import add_site, mark_virtual, verdict_on

_MOST_PARAMETERS = 255

_Option = tuple[Candidate, Sequence[Value]]
"""A method that a reference may mean, with the arguments that it would get."""


def function_of(recorder: Recorder, guesses: Guesses, term: t.Reference, outer: Value, evidence: str) -> Function:
    """`outer` is what stands before the `::`."""
    receiver = outer.type if isinstance(outer, Static) else finished(outer)
    if term.constructs and isinstance(receiver, Array):
        return Function(False, (1,), "either", lambda _: [receiver], ("int",), receiver)
    return _Reference(recorder, guesses, term, receiver, evidence, after_type=isinstance(outer, Static)).function


class _Reference:
    def __init__(
        self,
        recorder: Recorder,
        guesses: Guesses,
        term: t.Reference,
        receiver: Type,
        evidence: str,
        *,
        after_type: bool,
    ) -> None:
        self._recorder = recorder
        self._types = types = recorder.types
        self._guesses = guesses
        self._term = term
        self._receiver = receiver
        self._evidence = evidence
        # After a type's name, an instance method takes its receiver as the first argument.
        self._unbound = after_type and not term.constructs
        self._is_raw = (
            isinstance(receiver, Class) and not receiver.arguments and bool(types.classes.variables(receiver.id))
        )
        self._members = members = self._named()
        signatures = [self._signature(member) for member in members]
        arities: set[int] = set()
        for member, signature in zip(members, signatures, strict=True):
            arities.update(range(len(signature) - 1, _MOST_PARAMETERS) if member.flags & VARARGS else [len(signature)])
        self.function = Function(False, arities or None, "either", self._finish)
        if len(members) == 1 and not members[0].flags & VARARGS and not members[0].variables:
            is_generic = after_type and self._is_raw and members[0].returns == OBJECT
            self.function.parameters = signatures[0]
            self.function.result = FREE if is_generic else upper(members[0].returns)

    def _named(self) -> list[Member]:
        receiver, members, caller = self._receiver, self._types.members, self._recorder.scope.owner
        if not self._term.constructs:
            return members.methods_on(receiver, self._term.at.name, caller)
        if isinstance(receiver, Class) and self._types.declarations.shape(receiver.id):
            return members.constructors(Class(receiver.id, (None,)) if self._is_raw else receiver, caller)
        return []

    def _signature(self, member: Member) -> tuple[Type, ...]:
        takes_receiver = self._unbound and not member.flags & STATIC
        return (self._receiver, *member.parameters) if takes_receiver else member.parameters

    def _finish(self, expected: Type) -> list[Type]:
        recorder, term = self._recorder, self._term
        wanted = self._types.members.function(expected)
        if isinstance(term.receiver, t.TypeName) and term.constructs and not self._members:
            named = self._types.classes.named(term.receiver.written.partition("<")[0], recorder.scope)
            recorder.type_name("reference", term.at, named, ask=False)
            return [self._receiver]
        options = (self._fitting(wanted.parameters) if wanted else []) or self._all()
        chosen = [candidate for candidate, _ in options]
        if chosen:
            verdict = verdict_on(recorder, chosen, self._evidence, overloaded=len(self._members) > 1, inferred=True)
        else:
            verdict = self._guesses.method(term.at.name, self._receiver, None, None)
        site = add_site(recorder, "reference", term.at, verdict, chosen)
        site.ask &= not term.constructs
        if not term.constructs and not isinstance(term.receiver, t.Super):
            mark_virtual(recorder, site, self._receiver, chosen)
        if self.function.handed_over and verdict.outcome == "resolved":
            recorder.add("dispatch", self.function.handed_over, resolved("handed-over", *verdict.targets), ask=False)
        if len({each.member.returns for each in chosen}) != 1:
            return [None]
        return [finished(result_of(recorder, chosen[:1], options[0][1]), wanted.returns if wanted else None)]

    def _all(self) -> list[_Option]:
        return [(Candidate(each, each.parameters, MAYBE, 0), [None] * len(each.parameters)) for each in self._members]

    def _fitting(self, given: tuple[Type, ...]) -> list[_Option]:
        types, receiver, members = self._types, self._receiver, self._members
        direct = types.overloads.choose(members, given)
        options: list[_Option] = [(each, given) for each in direct if not self._unbound or each.member.flags & STATIC]
        if self._unbound and given and types.subtyping.fits(given[0], types.classes.erased(receiver), (), boxing=False):
            if isinstance(receiver, Class) and self._is_raw:
                viewed = types.classes.viewed_as(given[0], receiver.id) or Class(receiver.id, (None,))
                members = types.members.methods_on(viewed, self._term.at.name, self._recorder.scope.owner)
            on_first = types.overloads.choose(members, given[1:])
            options += [(each, given[1:]) for each in on_first if not each.member.flags & STATIC]
        return options
