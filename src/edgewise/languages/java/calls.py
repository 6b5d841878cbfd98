"""Binds calls, constructions and method references, and infers what they give."""

from collections.abc import Sequence

from msgspec.structs import replace

from edgewise.binding.sites import Arguments, Site, Verdict, external, ranked, resolved, unresolved
from edgewise.languages.java.expressions import Expressions
from edgewise.languages.java.guesses import unfound
from edgewise.languages.java.members import Member
from edgewise.languages.java.overloads import Candidate, merged
from edgewise.languages.java.shapes import CONSTRUCTOR, FINAL, GENERATED, PRIVATE, STATIC, VARARGS, At, Term
from edgewise.languages.java.subtyping import EXACT, MAYBE, UPPER, YES, Inference
from edgewise.languages.java.type_values import (
    FREE,
    OBJECT,
    STRING,
    Array,
    Class,
    Intersection,
    Type,
    Variable,
    Wildcard,
    contains,
    in_project,
    plain,
    raw,
    substituted,
    upper,
)
from edgewise.languages.java.values import Function, Pending, Static, Value, finished, type_of

_MOST_PARAMETERS = 255
_RECURSION = 0.1
"""The weight of the overload that the call stands in: one hands on to another far more often than to itself."""


class Calls(Expressions):
    def on_call(self, at: At, receiver: Term, arguments: list[Term], explicit: list[str]) -> Value:
        name, before = at[0], self.inferences
        if receiver is False:
            type_, members, evidence = self._in_scope(name)
            virtual = True
        else:
            outer = self.value(receiver)
            type_ = outer.type if isinstance(outer, Static) else finished(outer)
            if isinstance(type_, Array) and name == "clone" and not arguments:
                self.site("call", at, external("outside-type", "java.lang.Object.clone")).arguments = Arguments(0)
                return type_
            members = self.types.methods_on(type_, name, self.scope.owner)
            evidence = "declared-type" if self.inferences == before else "inferred-type"
            virtual = not _is_super(receiver)
        values = [self.value(argument) for argument in arguments]
        site, chosen = self._bind(at, type_, members, values, evidence, self.inferences > before, receiver)
        site.arguments = Arguments(len(values))
        self._mark_virtual(site, type_, chosen, virtual)
        if name == "getClass" and not values and type_ is not None:
            return Class("java.lang.Class", (Wildcard(self.types.erased(type_)),))
        if not chosen and not values and name in ("toString", "hashCode"):
            return STRING if name == "toString" else "int"
        return self._result(chosen, values, [self.written(each) for each in explicit])

    def on_new(self, at: At, written: str, arguments: list[Term], outer: Term, anonymous: str | None) -> Value:
        types, before = self.types, self.inferences
        named, made = types.named(written.partition("<")[0], self.scope), self.written(written)
        if outer is not False:
            inner = (types.member_class(each.id, at[0]) for each in types.classes_of(self.type(outer)))
            if found := next(filter(None, inner), None):
                made = Class(found, made.arguments if isinstance(made, Class) else ())
                named = named._replace(type=Class(found), evidence="declared-type")
        values = [self.value(argument) for argument in arguments]
        if isinstance(made, Class) and types.shape(made.id):
            members = types.constructors(made, self.scope.owner, as_subclass=bool(anonymous))
            site, chosen = self._construct(at, made, members, values, named.evidence, self.inferences > before)
            # A server names the class and not its constructor when a body follows.
            site.ask &= not anonymous
        else:
            self.type_site("call", at, named)
            chosen = []
        if self.sites and (self.sites[-1].line, self.sites[-1].column) == (at[1], at[2]):
            self.sites[-1].arguments = Arguments(len(values))
        result = self._result(chosen, values, [])
        if anonymous:
            finished(result)
            return Class(anonymous)
        return result if len(chosen) == 1 else made

    def on_chain(self, at: At, arguments: list[Term], keyword: str) -> Value:
        before = self.inferences
        made = self.on_super(None) if keyword == "super" else self.on_this(None)
        values = [self.value(argument) for argument in arguments]
        chosen: list[Candidate] = []
        if not isinstance(made, Class) or not (shape := self.types.shape(made.id)):
            verdict = external("outside-import", made.id) if isinstance(made, Class) else unresolved("undefined-name")
            self.site("call", at, verdict, ask=False).arguments = Arguments(len(values))
        elif keyword != "constant" or CONSTRUCTOR in shape.methods:
            members = self.types.constructors(made, self.scope.owner, as_subclass=True)
            # No constructor may chain to itself.
            members = [member for member in members if member.target != self.source]
            site, chosen = self._construct(at, made, members, values, "scope", self.inferences > before)
            site.arguments = Arguments(len(values))
            site.ask &= keyword != "constant"
        return finished(self._result(chosen, values, []))

    def on_setting(self, at: At, written: str) -> None:
        for member in self.types.methods_on(self.written(written), at[0], self.scope.owner)[:1]:
            if in_project(member.owner):
                self.site("reference", at, resolved("declared-type", member.target))

    def on_method(self, at: At, receiver: Term, constructs: bool) -> Value:
        types, before = self.types, self.inferences
        outer = self.value(receiver)
        static = isinstance(outer, Static)
        type_ = outer.type if isinstance(outer, Static) else finished(outer)
        if constructs and isinstance(type_, Array):
            return Function(False, (1,), "either", lambda _: [type_], ("int",), type_)
        if constructs and isinstance(type_, Class) and types.shape(type_.id):
            diamond = not type_.arguments and types.variables(type_.id)
            members = types.constructors(Class(type_.id, (None,)) if diamond else type_, self.scope.owner)
        else:
            members = [] if constructs else types.methods_on(type_, at[0], self.scope.owner)
        evidence = "declared-type" if self.inferences == before else "inferred-type"

        def finish(expected: Type) -> list[Type]:
            wanted = types.function(expected)
            given = wanted.parameters if wanted else None
            if constructs and not members:
                self.type_site("reference", at, types.named(receiver[1].partition("<")[0], self.scope), ask=False)
                return [type_]
            options = self._referred(type_, at[0], members, given, unbound=static and not constructs)
            chosen = [candidate for candidate, _ in options]
            inferred = len(members) > 1
            verdict = (
                self._verdict(chosen, inferred, evidence, True)
                if chosen
                else unfound(types, self.scope, at[0], type_, None, "")
            )
            site = self.site("reference", at, verdict, ask=not constructs and _can_be_asked(verdict))
            self._mark_virtual(site, type_, chosen, not constructs and not _is_super(receiver))
            if len({each.member.returns for each in chosen}) != 1:
                return [None]
            return [finished(self._result(chosen[:1], options[0][1], []), wanted.returns if wanted else None)]

        signatures = [self._signature(type_, member, static and not constructs) for member in members]
        arities = {
            count
            for member, signature in zip(members, signatures, strict=True)
            for count in (range(len(signature) - 1, _MOST_PARAMETERS) if member.flags & VARARGS else [len(signature)])
        }
        function = Function(False, arities or None, "either", finish)
        if len(members) == 1 and not members[0].flags & VARARGS and not members[0].variables:
            is_raw = static and isinstance(type_, Class) and not type_.arguments and types.variables(type_.id)
            generic = is_raw and members[0].returns == OBJECT
            function.parameters, function.result = signatures[0], FREE if generic else upper(members[0].returns)
        return function

    def _signature(self, type_: Type, member: Member, unbound: bool) -> tuple[Type, ...]:
        """What a reference to this method takes: after a type's name, the receiver of an instance method too."""
        return (type_, *member.parameters) if unbound and not member.flags & STATIC else member.parameters

    def _referred(
        self, type_: Type, name: str, members: list[Member], given: tuple[Type, ...] | None, *, unbound: bool
    ) -> list[tuple[Candidate, Sequence[Value]]]:
        """The methods that a reference may mean, each with the arguments that it would get."""
        types = self.types
        if given is None:
            return [(Candidate(m, m.parameters, MAYBE, 0), [None] * len(m.parameters)) for m in members]
        direct = [each for each in types.choose(members, given) if not unbound or each.member.flags & STATIC]
        options: list[tuple[Candidate, Sequence[Value]]] = [(each, given) for each in direct]
        if unbound and given and types.fits(given[0], types.erased(type_), (), boxing=False):
            if isinstance(type_, Class) and not type_.arguments and types.variables(type_.id):
                viewed = types.viewed_as(given[0], type_.id) or Class(type_.id, (None,))
                members = types.methods_on(viewed, name, self.scope.owner)
            options += [
                (each, given[1:]) for each in types.choose(members, given[1:]) if not each.member.flags & STATIC
            ]
        return options or self._referred(type_, name, members, None, unbound=unbound)

    def _in_scope(self, name: str) -> tuple[Type, list[Member], str]:
        """The methods that a bare name may mean: those of the innermost class that has any, or else imported ones."""
        types = self.types
        absent: list[str] = []
        for owner, _ in types.around(self.scope.owner):
            if members := types.methods_on(types.own_type(owner), name, self.scope.owner):
                return types.own_type(owner), members, "past-outside-base" if absent else "scope"
            absent += types.absent_ancestors(owner)
        imports = types.project.interface(types.path).static_imports
        owners = types.imported((*imports.get(name, ()), *imports.get("*", ())), types.path)
        single = types.imported(tuple(imports.get(name, ())), types.path)
        members = []
        for owner in owners:
            for member in types.methods_on(Class(owner), name, self.scope.owner):
                hidden = any(m.owner != member.owner and types.same_signature(m, member) for m in members)
                if member.flags & STATIC and not hidden and member not in members:
                    members.append(member)
        unseen = [Class(owner) for owner in (single or (*absent, *owners)) if types.absent_ancestors(owner)]
        return Intersection(tuple(unseen)) if unseen else OBJECT, members, "import" if single else "star-import"

    def _construct(
        self,
        at: At,
        made: Class,
        members: list[Member],
        values: list[Value],
        evidence: str,
        inferred: bool,
    ) -> tuple[Site, list[Candidate]]:
        if not any(member.takes(len(values)) for member in members):
            # Lombok may have written the constructor.
            known = resolved("generated", made.id) if in_project(made.id) else external("outside-type", made.id)
            return self.site("call", at, known), []
        return self._bind(at, None, members, values, evidence, inferred, None)

    def _bind(
        self,
        at: At,
        type_: Type,
        members: list[Member],
        values: list[Value],
        evidence: str,
        inferred: bool,
        receiver: Term,
    ) -> tuple[Site, list[Candidate]]:
        types, count = self.types, len(values)
        members = [member for member in members if member.takes(count)]
        is_open = any(types.absent_ancestors(each.id) for each in types.classes_of(type_))
        if len(members) == 1 and not is_open and not members[0].flags & VARARGS:
            chosen = [Candidate(members[0], members[0].parameters, YES, 0)]
        else:
            chosen = types.choose(members, values)
        if members and not chosen and not is_open:
            # The code does not compile, or a type was worked out wrongly.
            chosen = types.choose(members, [None] * count)
        if not chosen:
            verdict = unfound(types, self.scope, at[0], type_, count, self._name_of(receiver))
        elif is_open and in_project(chosen[0].member.owner) and not self._is_exact(chosen[0], values):
            verdict = self._verdict(chosen, False, "past-outside-base", inferred)
        else:
            verdict = self._verdict(chosen, len(members) > 1, evidence, inferred)
        return self.site("call", at, verdict, ask=_can_be_asked(verdict)), chosen

    def _name_of(self, receiver: Term) -> str:
        if isinstance(receiver, list):
            return str(receiver[1][0]) if receiver[0] in ("name", "field", "call") else ""
        return self.types.body.slots[receiver] if type(receiver) is int else ""

    def _is_exact(self, candidate: Candidate, values: list[Value]) -> bool:
        """Whether no unseen overload could fit better."""
        erased = self.types.erased
        return all(erased(type_of(v)) == erased(formal) for v, formal in zip(values, candidate.formals, strict=True))

    def _verdict(self, chosen: list[Candidate], overloaded: bool, evidence: str, inferred: bool) -> Verdict:
        first = chosen[0].member
        if not any(in_project(each.member.owner) for each in chosen):
            return external("outside-inferred" if evidence == "inferred-type" else "outside-type", first.target)
        if len(chosen) > 1:
            weights = {each.member.target: 1 / (1 + each.phase) ** 2 for each in chosen}
            if self.source in weights:
                weights[self.source] *= _RECURSION
            inside = {target: weight for target, weight in weights.items() if in_project(target)}
            return ranked("open-overload", inside, sum(weights.values()) - sum(inside.values()))
        if first.flags & GENERATED and first.target != first.owner and not self._is_record(first.owner):
            return resolved("generated", first.target)
        if overloaded and evidence != "past-outside-base":
            evidence = "inferred-overload" if inferred or chosen[0].fit != YES else "overload"
        return resolved(evidence, first.target)

    def _is_record(self, class_id: str) -> bool:
        return "java.lang.Record" in self.types.ancestors(class_id)

    def _mark_virtual(self, site: Site, type_: Type, chosen: list[Candidate], virtual: bool) -> None:
        site.virtual = virtual and not (chosen and all(c.member.flags & (STATIC | PRIVATE | FINAL) for c in chosen))
        classes = self.types.classes_of(type_)
        if site.virtual and chosen and len(classes) == 1 and in_project(classes[0].id):
            site.receiver = classes[0].id

    def _result(self, chosen: list[Candidate], values: Sequence[Value], explicit: list[Type]) -> Value:
        """A call's value. Its arguments are finished with it."""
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
        return self._generic_result(member, list(zip(values, formals, strict=True)))

    def _generic_result(self, member: Member, passed: list[tuple[Value, Type]]) -> Value:
        types, inference = self.types, Inference(self.types, member.variables)
        waiting = [(value, formal) for value, formal in passed if isinstance(value, Pending | Function)]
        for value, formal in passed:
            if not isinstance(value, Pending | Function):
                inference.relate(formal, type_of(value))
            elif isinstance(value, Function) and value.parameters is not None and (wanted := types.function(formal)):
                for variable, declared in zip(wanted.parameters, value.parameters, strict=False):
                    inference.relate(variable, declared, EXACT if value.is_lambda else UPPER)

        def is_late(entry: tuple[Value, Type]) -> int:
            """A lambda waits for the arguments that tell the types of its parameters."""
            wanted = types.function(entry[1]) if isinstance(entry[0], Function) else None
            if wanted is None:
                return 0
            unsolved = {variable for variable, solved in inference.solution().items() if solved is None}
            return 1 + any(contains(parameter, unsolved.__contains__) for parameter in wanted.parameters)

        def finish(expected: Type) -> Type:
            if expected is not None:
                inference.relate(member.returns, plain(expected), UPPER)
            while waiting:
                value, formal = waiting.pop(min(range(len(waiting)), key=lambda place: is_late(waiting[place])))
                if isinstance(value, Function):
                    wanted = types.function(formal)
                    for result in value.finish(substituted(formal, inference.solution())):
                        inference.relate(wanted.returns if wanted else None, result)
                else:
                    inference.relate(formal, finished(value, substituted(formal, inference.solution())))
            return upper(substituted(member.returns, inference.solution(final=expected is None)))

        if not contains(member.returns, member.variables.__contains__):
            return finish(None)
        self.inferences += 1
        if not isinstance(member.returns, Variable | Array):
            return Pending(types.erased(member.returns), finish)
        early = Inference(types, member.variables)
        for value, formal in passed:
            if isinstance(value, Function):
                wanted = types.function(formal)
                early.relate(wanted.returns if wanted else None, value.result)
            elif isinstance(value, Pending) and isinstance(formal, Class):
                early.relate(formal, None)
            else:
                early.relate(formal, type_of(value))
        return Pending(raw(upper(substituted(member.returns, early.solution(FREE)))), finish)


def _is_super(receiver: Term) -> bool:
    return isinstance(receiver, list) and receiver[0] == "super"


def _can_be_asked(verdict: Verdict) -> bool:
    """A server is of no help where nothing in the project could be meant."""
    return verdict.evidence not in ("foreign-name", "outside-import")
