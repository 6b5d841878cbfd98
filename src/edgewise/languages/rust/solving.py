"""Type inference inside one item: unification, bounds, associated types and dereferencing."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from edgewise.languages.rust.declared import (
    REFERENCES,
    SELF,
    Clause,
    Type,
    Types,
    Value,
    Variable,
    positional,
    substituted,
)
from edgewise.languages.rust.impls import Family, FileImpls, Pair
from edgewise.languages.rust.items import Target, in_project
from edgewise.languages.rust.names import INTEGERS, PRIMITIVES, is_parameter
from edgewise.languages.rust.shapes import Handle

INTEGER = Type("{integer}")
FLOAT = Type("{float}")
Mapping = dict[Target, Value]

_LITERALS: dict[Target, frozenset[str]] = {INTEGER.head: INTEGERS, FLOAT.head: frozenset({"f32", "f64"})}
_DEEPEST = 12
_LARGEST = 200
_MOST_BOUNDS = 64
MOST_IMPLS = 64
"""Where more impls than this may fit, the types that are known do not choose one."""


def is_number(head: Target) -> bool:
    return head in _LITERALS or (head in PRIMITIVES and head not in ("str", "bool", "char"))


class Solver:
    def __init__(self, types: Types, impls: FileImpls, scope: Handle) -> None:
        self.types, self.items, self.impls = types, types.items, impls
        self._scope = scope
        self._assumed: list[Clause] | None = None
        self._depth = 0

    def known(self, value: Value) -> Type | None:
        """A value's type as far as its head, if that is known."""
        while isinstance(value, Variable):
            if value.value is None:
                return None
            value = value.value
        if value.head[0] == "." and isinstance(value.head, str):
            return self._projection(value, value.head[1:])
        return None if value.head == "?" else value

    def peeled(self, value: Value) -> Type | None:
        """The same, behind any references."""
        known = self.known(value)
        while known and known.head in REFERENCES:
            known = self.known(known.arguments[0])
        return known

    def _projection(self, projection: Type, name: str) -> Type | None:
        if self._depth >= _DEEPEST:
            return None
        self._depth += 1
        try:
            base = self.known(projection.arguments[0])
            found = base and self._associated(base, name)
            if found is not None:
                return self.known(found)
            return Type(projection.head, (base,)) if base and self.is_opaque(base) else None
        finally:
            self._depth -= 1

    def is_opaque(self, known: Type) -> bool:
        """Whether only bounds say anything about a type."""
        return known.head == "dyn" or known.head[0] in ("<", ".")

    def _associated(self, base: Type, name: str) -> Value | None:
        if name == "Indexed":
            return self.indexed(*base.arguments)
        if name == "Target" and base.head in REFERENCES:
            return base.arguments[0]
        bounds = self.bounds(base)
        for bound in bounds:
            for argument in bound.arguments:
                if isinstance(argument, Type) and argument.head == f"={name}":
                    return argument.arguments[0]
        if any(not isinstance(bound.head, str) and self.items.named(bound.head, name) for bound in bounds):
            return None
        for head in (*self.heads(base), "any"):
            families = [self.narrowed(family, base) for family in self.impls.members(head, name)]
            if any(len(pairs) > MOST_IMPLS for pairs in families):
                return None
            if found := [each for pairs in families for pair in pairs if (each := self._given_by(pair, base))]:
                return found[0] if all(each == found[0] for each in found) else None
        forwards = base.head in REFERENCES or base.head in map(self.types.standard, ("Box", "pin::Pin"))
        return Type(f".{name}", base.arguments[:1]) if forwards and name != "Target" else None

    def _given_by(self, pair: Pair, subject: Type) -> Value | None:
        """An associated type, if its impl is one for this type."""
        impl, member = pair
        mapping = self.matched(impl, subject) if self.items.above(member) == impl else None
        if mapping is None or not self.satisfies(impl, mapping):
            return None
        return substituted(self.types.declared(member), mapping)

    def narrowed(self, family: Family, subject: Value, argument: Value | None = None) -> Sequence[Pair]:
        """The impls that may be for a type, and for this first argument of their trait."""
        if not family.is_large:
            return family.pairs
        known = self.peeled(subject)
        return family.narrowed(
            self._exact_head(known.arguments[0] if known and known.arguments else None), self._exact_head(argument)
        )

    def _exact_head(self, value: Value | None) -> Target | None:
        known = self.peeled(value) if value else None
        return known.head if known and known.head not in _LITERALS else None

    def heads(self, value: Value) -> list[Target]:
        """The keys under which a type's impls are found."""
        known = self.peeled(value)
        if known is None or is_parameter(known.head):
            return []
        if known.head == "dyn":
            return [each.head for each in known.arguments if isinstance(each, Type)]
        return sorted(_LITERALS[known.head]) if known.head in _LITERALS else [known.head]

    def bounds(self, known: Type) -> list[Type]:
        """The traits that a parameter, a `dyn` type or an associated type is declared to have, with their parents."""
        if not self.is_opaque(known):
            return []
        if self._assumed is None:
            self._assumed = self.types.assumptions(self._scope)
        found = [bound for subject, bound in self._assumed if subject == known]
        if known.head == "dyn":
            found += [each for each in known.arguments if isinstance(each, Type)]
        elif known.arguments and isinstance(base := known.arguments[0], Type):
            for outer in self.bounds(base):
                if not isinstance(outer.head, str):
                    for declared in self.items.named(outer.head, str(known.head)[1:]):
                        found += self._implied(declared, self.trait_mapping(outer, base))
        for bound in found:
            if not isinstance(bound.head, str) and len(found) < _MOST_BOUNDS:
                parents = self._implied(bound.head, self.trait_mapping(bound, known))
                found += [parent for parent in parents if parent not in found]
        return found

    def _implied(self, handle: Handle, mapping: Mapping) -> list[Type]:
        stated = [substituted(bound, mapping) for subject, bound in self.types.clauses(handle) if subject == SELF]
        return [bound for bound in stated if isinstance(bound, Type)]

    def trait_mapping(self, bound: Type, subject: Value) -> Mapping:
        names = () if isinstance(bound.head, str) else self.items[bound.head].generics
        return {SELF.head: subject, **{f"<{n}>": each for n, each in zip(names, positional(bound), strict=False)}}

    def matched(self, impl: Handle, subject: Value, bound: Type | None = None) -> Mapping | None:
        """What an impl's parameters are if it is one for this type (and for this trait's arguments)."""
        mapping: Mapping = {}
        pairs: list[tuple[Value, Value]] = [(self.types.declared(impl), subject)]
        if bound and (trait := self.types.trait_of(impl)):
            pairs += zip(trait.arguments, positional(bound), strict=False)
        if not all(self.fits(pattern, value, mapping) for pattern, value in pairs):
            return None
        return self.completed(impl, mapping)

    def completed(self, holder: Handle, mapping: Mapping) -> Mapping:
        """With a new variable for each of an item's parameters that is still open."""
        return {f"<{name}>": Variable() for name in self.items[holder].generics} | mapping

    def fits(self, pattern: Value, value: Value, mapping: Mapping | None = None) -> bool:
        """Whether two types can be the same. The pattern's parameters are filled into `mapping`, if one is given."""
        if mapping is not None and isinstance(pattern, Type):
            if is_parameter(pattern.head):
                taken = mapping.setdefault(pattern.head, value)
                return taken is value or self.fits(taken, value)
            if pattern.head[0] == ".":
                return True
        one, other = self.known(pattern), self.known(value)
        if one is None or other is None or one is other:
            return True
        if one.head != other.head:
            return one.head in _LITERALS.get(other.head, ()) or other.head in _LITERALS.get(one.head, ())
        if one.head == "dyn":
            return self.heads(one)[:1] == self.heads(other)[:1]
        if one.head == "()" and len(one.arguments) != len(other.arguments):
            return False
        return all(self.fits(a, b, mapping) for a, b in zip(one.arguments, other.arguments, strict=False))

    def satisfies(self, impl: Handle, mapping: Mapping) -> bool:
        """False only if one of an impl's bounds is certainly not met."""
        if self._depth >= _DEEPEST:
            return True
        self._depth += 4
        try:
            return all(self._may_implement(substituted(s, mapping), bound) for s, bound in self.types.clauses(impl))
        finally:
            self._depth -= 4

    def _may_implement(self, subject: Value, bound: Type) -> bool:
        known, inner = self.known(subject), self.peeled(subject)
        if known is None or inner is None:
            return True
        if bound.head == "fn":
            return not in_project(inner.head) and not is_number(inner.head)
        is_iterator = bound.head == self.types.standard("Iterator")
        if not in_project(bound.head) and not (is_iterator and not isinstance(inner.head, str)):
            return True
        candidates = (known, inner) if is_iterator and known.head == "&mut" else (known,)
        if any(each.head == bound.head for candidate in candidates for each in self.bounds(candidate)):
            return True
        return any(
            (mapping := self.matched(impl, candidate)) is not None and self.satisfies(impl, mapping)
            for candidate in candidates
            for impl in self.impls_of(bound.head, candidate)
        )

    def impls_of(self, trait: Target, subject: Value, argument: Value | None = None) -> Iterator[Handle]:
        """The impls of a trait that may be for a type, and for this first argument of the trait."""
        for head in (*self.heads(subject), "any"):
            if family := self.impls.by_trait(head).get(trait):
                yield from (impl for impl, _ in self.narrowed(family, subject, argument))

    def matching(self, bound: Type, subject: Value) -> Iterator[tuple[Handle, Mapping]]:
        """The impls that give a type a bound, each with its parameters."""
        for impl in self.impls_of(bound.head, subject, next(iter(positional(bound)), None)):
            if (mapping := self.matched(impl, subject, bound)) is not None:
                yield impl, mapping

    def unify(self, one: Value, other: Value) -> None:
        """Learn what can be learnt from two types being the same. Where they differ, as by a coercion, nothing is."""
        while isinstance(one, Variable) and one.value is not None:
            one = one.value
        while isinstance(other, Variable) and other.value is not None:
            other = other.value
        if isinstance(one, Variable):
            self._assign(one, other)
        elif isinstance(other, Variable):
            self._assign(other, one)
        elif one is not other and (left := self.known(one)) and (right := self.known(other)):
            sequences = left.head in ("[]", "[;]") and right.head in ("[]", "[;]")
            pointers = left.head in (*REFERENCES, "*") and right.head in (*REFERENCES, "*")
            if left.head == right.head or sequences or pointers:
                for pair in zip(left.arguments, right.arguments, strict=False):
                    self.unify(*pair)

    def _assign(self, variable: Variable, value: Value) -> None:
        """Leaves out a type that holds the variable itself, or that is so large that it would cost too much."""
        parts = [value]
        for part in parts:
            if part is variable or len(parts) > _LARGEST:
                return
            parts += part.arguments if isinstance(part, Type) else [part.value] if part.value else []
        if isinstance(value, Variable) or value.head != "?":
            variable.value = value

    def require(self, clauses: Iterable[Clause], depth: int = 3) -> None:
        """Learn from bounds that must hold: their bindings, and the arguments of the one impl that fits."""
        for subject, bound in clauses:
            known = self.known(subject) if bound.arguments else None
            if known is None:
                continue
            for argument in bound.arguments:
                if isinstance(argument, Type) and isinstance(argument.head, str) and argument.head[0] == "=":
                    self.unify(argument.arguments[0], self.known(Type(f".{argument.head[1:]}", (known,))) or Variable())
            if not positional(bound) or isinstance(bound.head, str):
                continue
            assumed = [each for each in self.bounds(known) if each.head == bound.head]
            impls = list(islice(self.matching(bound, known), 2))
            if len(assumed) == 1:
                self.unify(assumed[0], bound)
            elif len(impls) == 1 and depth:
                impl, mapping = impls[0]
                self.unify(substituted(self.types.declared(impl), mapping), known)
                self.unify(substituted(self.types.trait_of(impl) or bound, mapping), bound)
                self.require(self.stated(impl, mapping), depth - 1)

    def stated(self, handle: Handle, mapping: Mapping) -> list[Clause]:
        """An item's clauses for one use of it."""
        if not self.items[handle].clauses:
            return []
        pairs = ((substituted(s, mapping), substituted(bound, mapping)) for s, bound in self.types.clauses(handle))
        return [(subject, bound) for subject, bound in pairs if isinstance(bound, Type)]

    def steps(self, value: Value) -> Iterator[Type | None]:
        """A type and all that it dereferences to. The last is None if the chain leads to something unknown."""
        for _ in range(_DEEPEST):
            known = self.known(value)
            yield known
            if known is None:
                return
            target = Type("[]", known.arguments) if known.head == "[;]" else self.dereferenced(known)
            if target is None:
                return
            value = target

    def dereferenced(self, known: Type) -> Value | None:
        if known.head in REFERENCES:
            return known.arguments[0]
        deref = self.types.standard("ops::Deref")
        if self.is_opaque(known):
            return Type(".Target", (known,)) if any(bound.head == deref for bound in self.bounds(known)) else None
        for impl, mapping in self.matching(Type(deref), known):
            for member in self.items.named(impl, "Target"):
                return substituted(self.types.declared(member), mapping)
        return None

    def wrapped(self, known: Type | None) -> Value | None:
        """The one argument of a type that only a library knows, which it may hold or dereference to."""
        is_outside = known and isinstance(known.head, str) and "::" in known.head and not known.head.startswith("std::")
        return known.arguments[0] if known and is_outside and len(known.arguments) == 1 else None

    def callable(self, value: Value) -> Type | None:
        """The `fn` type that a value can be called as."""
        steps = (step for step in self.steps(value) if step)
        return next((each for step in steps for each in (step, *self.bounds(step)) if each.head == "fn"), None)

    def indexed(self, container: Value, index: Value) -> Value:
        position = self.known(index)
        is_range = position is not None and position.head == self.types.standard("ops::Range")
        trait = self.types.standard("ops::Index")
        for step in self.steps(container):
            if step is None or step.head in REFERENCES:
                continue
            if step.head in ("[]", "str"):
                return step if is_range or step.head == "str" else step.arguments[0]
            if (output := self.operated(trait, step, index)) is not None:
                return output
        return Variable()

    def operated(self, trait: Target, left: Type, right: Value) -> Value | None:
        """The `Output` of an operator's trait, if there is an impl for these operands."""
        for impl, mapping in self.matching(Type(trait, (right,)), left):
            for member in self.items.named(impl, "Output"):
                return substituted(self.types.declared(member), mapping)
        return None
