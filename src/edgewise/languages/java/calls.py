"""Binds calls and constructions."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from edgewise.binding.sites import Arguments, Site, external, resolved
from edgewise.languages.java import terms as t
from edgewise.languages.java.callables import Callables
from edgewise.languages.java.guesses import Guesses
from edgewise.languages.java.implicit import add_library_calls
from edgewise.languages.java.members import Clue, Member
from edgewise.languages.java.overloads import Candidate
from edgewise.languages.java.recording import Recorder
from edgewise.languages.java.reflection import reflected_on
from edgewise.languages.java.results import result_of
from edgewise.languages.java.shapes import CONSTRUCTOR, GENERATED, STATIC, VARARGS
from edgewise.languages.java.subtyping import YES
from edgewise.languages.java.type_values import OBJECT, STRING, Array, Class, Intersection, Type, Wildcard, in_project
from edgewise.languages.java.values import Static, Value, finished, type_of
from edgewise.languages.java.verdicts import add_site, mark_virtual, verdict_on


class _Callee(NamedTuple):
    """The methods that a call may mean, the type that they were looked for in, and the evidence for that."""

    receiver: Type
    members: list[Member]
    evidence: str


class Calls:
    def __init__(self, recorder: Recorder, guesses: Guesses, value_of: Callable[[t.Term], Value]) -> None:
        self._recorder = recorder
        self._types = recorder.types
        self._classes = recorder.types.classes
        self._members = recorder.types.members
        self._guesses = guesses
        self._callables = Callables(recorder)
        self._value_of = value_of
        self._all_methods = cache(self._members.methods_on)
        self._is_crowded = cache(self._has_many_overloads)
        self._is_open = cache(self._has_unseen_members)

    def call(self, call: t.Call) -> Value:
        recorder, name = self._recorder, call.at.name
        before = recorder.inferences
        recorder.origins.call(call)
        outer = None if call.receiver is None else self._value_of(call.receiver)
        receiver = outer.type if isinstance(outer, Static) else finished(outer)
        if isinstance(receiver, Array) and name == "clone" and not call.arguments:
            recorder.add("call", call.at, external("outside-type", "java.lang.Object.clone")).arguments = Arguments(0)
            return receiver
        evidence = recorder.evidence_since(before)
        values = [self._value_of(argument) for argument in call.arguments]
        if call.receiver is None:
            callee = self._in_scope(name, values)
        else:
            callee = _Callee(receiver, self._methods_on(receiver, name, values), evidence)
        site, chosen = self._bind(call.at, callee, values, call.receiver, inferred=recorder.inferences > before)
        if chosen and chosen[0].member.flags & GENERATED:
            site.arguments = None  # They are not for the field or class that stands for the method.
        if not isinstance(call.receiver, t.Super):
            mark_virtual(recorder, site, callee.receiver, chosen)
        self._callables.at_call(call, callee.receiver, chosen)
        if call.pieces and (reflected := reflected_on(recorder, callee.receiver, name, call.pieces)):
            recorder.add("dispatch", call.at, reflected, ask=False)
        if name == "getClass" and not values and callee.receiver is not None:
            return Class("java.lang.Class", (Wildcard(self._classes.erased(callee.receiver)),))
        if not chosen and not values and name in ("toString", "hashCode"):
            return STRING if name == "toString" else "int"
        self._callables.hand_over(call, site, chosen, values)
        if not site.verdict.in_project:
            add_library_calls(recorder, call.at, chosen, callee.receiver, list(map(type_of, values)))
        return result_of(recorder, chosen, values, [recorder.written(each) for each in call.type_arguments])

    def new(self, new: t.New) -> Value:
        recorder, before = self._recorder, self._recorder.inferences
        named, made = recorder.named(new.written.partition("<")[0], recorder.scope), recorder.written(new.written)
        if new.outer is not None:
            outer = self._classes.classes_of(finished(self._value_of(new.outer)))
            if found := next(filter(None, (self._classes.member_class(each.id, new.at.name) for each in outer)), None):
                made = Class(found, made.arguments if isinstance(made, Class) else ())
                named = named._replace(type=Class(found), evidence="declared-type")
        values = [self._value_of(argument) for argument in new.arguments]
        site: Site | None
        chosen: list[Candidate] = []
        if isinstance(made, Class) and self._types.declarations.shape(made.id):
            members = self._constructors(made, values, as_subclass=bool(new.anonymous))
            site, chosen = self._construct(new.at, _Callee(made, members, named.evidence), values, before)
            # A server names the class and not its constructor when a body follows.
            site.ask &= not new.anonymous
        elif site := recorder.type_name("call", new.at, named):
            site.arguments = Arguments(len(values))
        if site:
            self._callables.hand_over(new, site, chosen, values)
        result = result_of(recorder, chosen, values)
        if new.anonymous:
            finished(result)
            return Class(new.anonymous)
        return result if len(chosen) == 1 else made

    def chain(self, chain: t.Chain, made: Type) -> Value:
        """`made` is the class whose constructor it calls."""
        recorder, declarations = self._recorder, self._types.declarations
        before = recorder.inferences
        values = [self._value_of(argument) for argument in chain.arguments]
        chosen: list[Candidate] = []
        if not isinstance(made, Class) or not declarations.shape(made.id):
            verdict = recorder.absent(made.id if isinstance(made, Class) else "")
            recorder.add("call", chain.at, verdict, ask=False).arguments = Arguments(len(values))
        elif chain.keyword != "constant" or declarations.methods(made.id, CONSTRUCTOR):
            members = self._constructors(made, values, as_subclass=True)
            # No constructor may chain to itself.
            members = [each for each in members if each.target != recorder.source or chain.keyword == "constant"]
            site, chosen = self._construct(chain.at, _Callee(made, members, "scope"), values, before)
            site.ask &= chain.keyword != "constant"
        return finished(result_of(recorder, chosen, values))

    def _has_many_overloads(self, receiver: Type, name: str) -> bool:
        return any(self._members.is_crowded(each.id, name) for each in self._classes.classes_of(receiver))

    def _has_unseen_members(self, receiver: Type) -> bool:
        return any(self._classes.absent_ancestors(each.id) for each in self._classes.classes_of(receiver))

    def _clue(self, receiver: Type, name: str, values: list[Value]) -> Clue:
        if values and self._is_crowded(receiver, name):
            return self._members.clue([self._classes.erased(type_of(value)) for value in values])
        return ()

    def _methods_on(self, receiver: Type, name: str, values: list[Value]) -> list[Member]:
        caller, clue = self._recorder.scope.owner, self._clue(receiver, name, values)
        narrowed = self._members.methods_on(receiver, name, caller, clue) if clue else []
        if any(each.takes(len(values)) for each in narrowed):
            return narrowed
        return self._all_methods(receiver, name, caller)

    def _constructors(self, made: Class, values: list[Value], *, as_subclass: bool) -> list[Member]:
        clue = self._clue(made, CONSTRUCTOR, values)
        return self._members.constructors(made, self._recorder.scope.owner, clue, as_subclass=as_subclass)

    def _in_scope(self, name: str, values: list[Value]) -> _Callee:
        """The methods that a bare name may mean: those of the innermost class that has any, or else imported ones."""
        classes, declarations, path = self._classes, self._types.declarations, self._recorder.path
        absent: list[str] = []
        for owner, _ in self._recorder.around(self._recorder.scope.owner):
            if members := self._methods_on(self._recorder.own_type(owner), name, values):
                return _Callee(self._recorder.own_type(owner), members, "past-outside-base" if absent else "scope")
            absent += classes.absent_ancestors(owner)
        single = classes.imported(tuple(declarations.static_imports(path, name)), path)
        owners = single + classes.imported(tuple(declarations.static_imports(path, "*")), path)
        members = []
        for owner in owners:
            earlier = list(members)
            for member in self._methods_on(Class(owner), name, values):
                if member.flags & STATIC and not any(self._members.same_signature(each, member) for each in earlier):
                    members.append(member)
        unseen = [Class(owner) for owner in (single or (*absent, *owners)) if classes.absent_ancestors(owner)]
        return _Callee(
            Intersection(tuple(unseen)) if unseen else OBJECT, members, "import" if single else "star-import"
        )

    def _construct(self, at: t.At, callee: _Callee, values: list[Value], before: int) -> tuple[Site, list[Candidate]]:
        recorder, made = self._recorder, callee.receiver
        assert isinstance(made, Class)
        is_only = len(callee.members) == 1 and in_project(made.id)
        if is_only or any(member.takes(len(values)) for member in callee.members):
            return self._bind(at, callee._replace(receiver=None), values, None, inferred=recorder.inferences > before)
        verdict = resolved("only-overload", made.id) if in_project(made.id) else external("outside-type", made.id)
        site = recorder.add("call", at, verdict)
        site.arguments = Arguments(len(values))
        return site, []

    def _bind(
        self, at: t.At, callee: _Callee, values: list[Value], receiver: t.Term | None, *, inferred: bool
    ) -> tuple[Site, list[Candidate]]:
        recorder, count = self._recorder, len(values)
        members = [member for member in callee.members if member.takes(count)]
        is_open = self._is_open(callee.receiver)
        chosen = self._choose(members, values, is_open=is_open)
        if chosen:
            may_be_hidden = is_open and in_project(chosen[0].member.owner) and not self._is_exact(chosen[0], values)
            evidence = "past-outside-base" if may_be_hidden else callee.evidence
            verdict = verdict_on(recorder, chosen, evidence, overloaded=len(members) > 1, inferred=inferred)
        elif len(callee.members) == 1 and in_project(callee.members[0].owner) and not is_open:
            # The call does not compile, most likely because the method has just changed.
            verdict = resolved("only-overload", callee.members[0].target)
        else:
            verdict = self._guesses.method(at.name, callee.receiver, count, receiver)
        site = add_site(recorder, "call", at, verdict, chosen)
        site.arguments = Arguments(count)
        return site, chosen

    def _choose(self, members: list[Member], values: list[Value], *, is_open: bool) -> list[Candidate]:
        """`is_open` says that the receiver may have more overloads than these."""
        if len(members) == 1 and not is_open and not members[0].flags & VARARGS:
            return [Candidate(members[0], members[0].parameters, YES, 0)]
        chosen = self._types.overloads.choose(members, values)
        if members and not chosen and not is_open:
            # The code does not compile, or a type was worked out wrongly.
            return self._types.overloads.choose(members, [None] * len(values))
        return chosen

    def _is_exact(self, candidate: Candidate, values: list[Value]) -> bool:
        """Whether no unseen overload could fit better."""
        erased = self._classes.erased
        return all(erased(type_of(v)) == erased(formal) for v, formal in zip(values, candidate.formals, strict=True))
