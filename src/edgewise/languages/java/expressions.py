"""Works out the type of each term in one file. Calls are left to `calls.py`."""

from collections.abc import Callable

from edgewise.binding.sites import Site, SiteKind, Verdict, external, resolved, unresolved
from edgewise.languages.java.classes import Named
from edgewise.languages.java.overloads import Overloads
from edgewise.languages.java.shapes import At, Term
from edgewise.languages.java.subtyping import promoted
from edgewise.languages.java.type_values import (
    BOXES,
    STRING,
    Array,
    Class,
    Scope,
    Type,
    Union,
    in_project,
    unboxed,
    upper,
)
from edgewise.languages.java.values import Function, Package, Pending, Static, Value, finished, type_of

_COMPARISONS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})


class Expressions:
    """`inferences` counts the uses of inferred types, so a caller can tell whether a term's type was declared."""

    def __init__(self, types: Overloads) -> None:
        self.types = types
        self.sites: list[Site] = []
        self.scope = Scope(types.path)
        self.source = types.path
        self.inferences = 0
        self.returned: list[Value] = []
        self._uses_library = False
        self._yielded: list[Value] = []
        self._slots: dict[int, tuple[Type, bool]] = {}
        self._written: dict[tuple[str, Scope], Type] = {}
        self._handlers: dict[str, Callable[..., Value]] = {
            name[3:]: getattr(self, name) for name in dir(type(self)) if name.startswith("on_")
        }

    def value(self, term: Term) -> Value:
        if isinstance(term, list):
            return self._handlers[term[0]](*term[1:])
        if isinstance(term, int):
            type_, inferred = self._slots.get(term, (None, False))
            self.inferences += inferred
            return type_
        return None if term is None else self.written(term)

    def type(self, term: Term, expected: Type = None) -> Type:
        return finished(self.value(term), expected)

    def run(self, steps: list[Term]) -> list[Value]:
        """Evaluate a body, and give the values that it returns, unfinished."""
        outer, self.returned = self.returned, []
        for step in steps:
            self.type(step)
        returned, self.returned = self.returned, outer
        return returned

    def written(self, written: str) -> Type:
        key = written, self.scope
        if key not in self._written:
            found = self.types.type(written, self.scope)
            self._written[key] = self.types.common(found.parts) if isinstance(found, Union) else found
        return self._written[key]

    def site(self, kind: SiteKind, at: At, verdict: Verdict, *, ask: bool = True) -> Site:
        if verdict.outcome == "resolved" and self.types.is_doubtful_copy(verdict.targets[0]):
            # The server sees the copies in the order that we give it, so it cannot know better.
            verdict, ask = resolved("nearest-copy", *verdict.targets), False
        self._uses_library |= verdict.evidence in ("outside-import", "outside-base")
        # Where a server lacks the library too, it picks any overload and does not say so.
        ask &= not (self._uses_library and verdict.evidence == "open-overload")
        site = Site(kind, at[1], at[2], at[0], self.source, verdict, ask=ask)
        self.sites.append(site)
        return site

    def type_site(self, kind: SiteKind, at: At, named: Named, *, ask: bool = True) -> None:
        if not isinstance(named.type, Class):
            return
        if in_project(named.type.id):
            self.site(kind, at, resolved(named.evidence, named.type.id), ask=ask)
        elif named.evidence == "undefined-name":
            self.site(kind, at, unresolved(named.evidence), ask=ask)
        elif self.types.shape(named.type.id):
            self.site(kind, at, external("builtin", named.type.id), ask=ask)
        else:
            name = named.type.id if "." in named.type.id else None
            self.site(kind, at, external("outside-import", name), ask=False)

    def on_declare(self, slot: int, written: str | None, value: Term) -> None:
        before = self.inferences
        if written is None:
            self._slots[slot] = self.type(value), self.inferences > before
        else:
            self._slots[slot] = self.written(written), False
            self.type(value, self._slots[slot][0])

    def on_return(self, value: Term) -> None:
        self.returned.append(self.value(value))

    def on_yield(self, value: Term) -> None:
        self._yielded.append(self.value(value))

    def on_choose(self, steps: list[Term]) -> Value:
        outer, self._yielded = self._yielded, []
        for step in steps:
            self.type(step)
        branches, self._yielded = self._yielded, outer
        provisional = self.types.common(list(map(type_of, branches)))
        narrow = {unboxed(type_of(branch)) for branch in branches} - {"int"}
        # Beside a narrower type, an `int` takes that type if it is a constant, which is not tracked.
        undecided = provisional == "int" and not narrow.isdisjoint(("byte", "short", "char"))
        self.inferences += 1

        def finish(expected: Type) -> Type:
            types = [finished(branch, expected) for branch in branches]
            return None if undecided else self.types.common(types)

        return Pending(None if undecided else provisional, finish)

    def on_type(self, written: str) -> Value:
        return Static(self.written(written))

    def on_name(self, at: At, slot: int | None, declarer: str | None) -> Value:
        name, types = at[0], self.types
        around = types.around(self.scope.owner)
        for owner, _ in around:
            if owner == declarer:
                break
            if field := types.field(types.own_type(owner), name, self.scope.owner):
                return field[0]
        if slot is not None:
            return self.value(slot)
        imports = types.project.interface(types.path).static_imports
        for owner in types.imported((*imports.get(name, ()), *imports.get("*", ())), types.path):
            if field := types.field(Class(owner), name, self.scope.owner):
                return field[0]
        named = types.simple(name, self.scope)
        if named is None and _looks_like_a_class(name):
            named = types.undeclared(name, self.scope)
        if named is None:
            return Package(name)
        self.type_site("type_ref", at, named)
        return Static(named.type)

    def on_field(self, at: At, receiver: Term) -> Value:
        name, types, outer = at[0], self.types, self.value(receiver)
        if isinstance(outer, Package):
            dotted = f"{outer.name}.{name}"
            if not types.top_level(dotted, types.path) and not (_looks_like_a_class(name) and "." in outer.name):
                return Package(dotted)
            named = types.qualified(dotted, types.path)
        else:
            type_ = outer.type if isinstance(outer, Static) else finished(outer)
            if isinstance(type_, Array) and name == "length":
                return "int"
            if field := types.field(type_, name, self.scope.owner):
                return field[0]
            if not isinstance(outer, Static) or not isinstance(type_, Class):
                return None
            if not types.member_class(type_.id, name) and not _looks_like_a_class(name):
                return None
            named = types.inside(Named(type_, "import"), name)
        self.type_site("type_ref", at, named)
        return Static(named.type)

    def on_this(self, qualifier: Term) -> Value:
        named = self.value(qualifier) if qualifier else Static(Class(self.scope.owner))
        if isinstance(named, Static) and isinstance(named.type, Class):
            return self.types.own_type(named.type.id)
        return None

    def on_super(self, qualifier: Term) -> Value:
        own = self.on_this(qualifier)
        if not isinstance(own, Class):
            return None
        if qualifier and self.types.is_interface(own.id):
            return self.types.viewed_as(self.types.own_type(self.scope.owner), own.id)
        return next(iter(self.types.supers(own.id)), None)

    def on_cast(self, written: str, value: Term) -> Value:
        self.type(value, self.written(written))
        return self.written(written)

    def on_array(self, written: str | None, elements: list[Term]) -> Value:
        def finish(array: Type) -> Type:
            for element in elements:
                self.type(element, array.element if isinstance(array, Array) else None)
            return array

        return finish(self.written(written)) if written else Pending(None, finish)

    def on_index(self, array: Term, index: Term) -> Value:
        found = self.type(array)
        self.type(index)
        return found.element if isinstance(found, Array) else None

    def on_element(self, sequence: Term) -> Value:
        found = self.type(sequence)
        if isinstance(found, Array):
            return found.element
        iterable = self.types.viewed_as(found, "java.lang.Iterable")
        return upper(next(iter(self.types.bindings(iterable).values()), None)) if iterable else None

    def on_component(self, written: str, number: int) -> Value:
        record = self.written(written)
        if not isinstance(record, Class) or not (shape := self.types.shape(record.id)):
            return None
        known = number < len(shape.components) and not shape.variables
        return self.types.type(shape.components[number], Scope(record.id)) if known else None

    def on_assign(self, left: Term, right: Term) -> Value:
        found = self.type(left)
        self.type(right, found)
        return found

    def on_operate(self, operators: list[str], operands: list[Term]) -> Value:
        result, *others = [self._operand(operand) for operand in operands]
        for operator, other in zip(operators, others, strict=True):
            if operator in _COMPARISONS or (operator in "&|^" and "boolean" in (result, other)):
                result = "boolean"
            elif operator == "+" and STRING in (result, other):
                result = STRING
            else:
                result = promoted([result] if operator in ("<<", ">>", ">>>") else [result, other])
        return result

    def _operand(self, term: Term) -> Type:
        found = self.type(term)
        return found if found in BOXES else unboxed(self.types.erased(found))

    def on_lambda(self, slots: list[int], written: list[str] | None, steps: list[Term], way: str) -> Value:
        declared = None if written is None else tuple(map(self.written, written))
        returned: list[Value] = []
        if declared is not None:
            self._slots |= {slot: (type_, False) for slot, type_ in zip(slots, declared, strict=True)}
            returned = self.run(steps)

        def finish(expected: Type) -> list[Type]:
            wanted = self.types.function(expected)
            values = returned
            if declared is None:
                given = wanted.parameters if wanted and len(wanted.parameters) == len(slots) else [None] * len(slots)
                self._slots |= {slot: (type_, True) for slot, type_ in zip(slots, given, strict=True)}
                values = self.run(steps)
            return [finished(value, wanted.returns if wanted else None) for value in values]

        results = list(map(type_of, returned))
        result = results[0] if len(results) == 1 else self.types.common(results) if results else "null"
        return Function(True, (len(slots),), way, finish, declared, result)


def _looks_like_a_class(name: str) -> bool:
    return name[:1].isupper() and not name.isupper()
