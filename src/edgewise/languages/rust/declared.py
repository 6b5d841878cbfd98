"""Types as the declarations give them. Nothing here depends on a function's body."""

from collections.abc import Mapping
from typing import NamedTuple

from edgewise.binding.project import remembered
from edgewise.languages.rust.items import Items, Target, in_project
from edgewise.languages.rust.modules import Modules
from edgewise.languages.rust.names import PRIMITIVES, Names, is_parameter
from edgewise.languages.rust.shapes import LIBRARY, Handle, Term


class Type(NamedTuple):
    """`head` is a target, a term's form, `=Name` for a bound's binding, or `.Name` for its argument's associated type.

    A bound is written as a type whose head is the trait.
    """

    head: Target
    arguments: "tuple[Value, ...]" = ()


class Variable:
    """A type that is not known yet."""

    __slots__ = ("value",)

    def __init__(self) -> None:
        self.value: Value | None = None


Value = Type | Variable
Clause = tuple[Value, Type]

UNKNOWN = Type("?")
SELF = Type("<Self>")
REFERENCES = ("&", "&mut")


class Signature(NamedTuple):
    inputs: tuple[Value, ...]
    output: Value


def substituted(value: Value, mapping: Mapping[Target, Value], *, fresh: bool = False) -> Value:
    """Put types in for parameters. With `fresh`, each unknown part becomes a new variable."""
    if isinstance(value, Variable):
        return value
    if value.arguments:
        return Type(value.head, tuple(substituted(each, mapping, fresh=fresh) for each in value.arguments))
    return Variable() if fresh and value.head == "?" else mapping.get(value.head, value)


def positional(bound: Type) -> list[Value]:
    return [each for each in bound.arguments if isinstance(each, Variable) or each.head[0] != "="]


class Types:
    def __init__(self, items: Items, modules: Modules, names: Names) -> None:
        self.project = items.project
        self.items, self.modules, self.names = items, modules, names

    @remembered()
    def standard(self, path: str) -> Target:
        """An item of the standard library's outline."""
        target: Target = (LIBRARY, 0)
        for name in path.split("::"):
            found = self.names.member(target, name, "type")
            target = found.target if found else f"std::{path}"
        return target

    def lower(self, term: Term, scope: Handle, subject: Value = SELF) -> Type:
        """The type that a term stands for. `subject` is the type that a bound is about."""
        if term.form == "?":
            return UNKNOWN
        arguments = tuple(self.lower(each, scope) for each in term.arguments)
        if term.form == "as":
            return self._projected(arguments[0], term.names)
        if term.form != "path":
            return Type(f"={term.names[0]}" if term.form == "=" else term.form, arguments)
        head, *rest = term.names
        if head == "Self":
            holder = next((each for each, item in self.items.around(scope) if item.kind == "impl"), None)
            if holder and rest and (own := self.items.named(holder, rest[0])):
                return self._projected(self.declared(own[0]), rest[1:])
            return self._projected(self.own_type(scope), rest)
        found = self.names.first(scope, head) if rest else self.names.lookup(scope, head, "type")
        while found and rest and not is_parameter(found.target) and self.items.kind(found.target) in ("module", ""):
            found = self.names.member(found.target, rest.pop(0), "type")
        if found is None:
            return UNKNOWN
        return self._projected(self.applied(found.target, arguments, subject=subject), rest)

    def applied(
        self, target: Target, arguments: tuple[Value, ...], *, subject: Value = SELF, defaults: bool = True
    ) -> Type:
        """A named type with its arguments filled up, and an alias replaced."""
        # `use std::char` names a module, and the primitive type still stands.
        if not in_project(target) and (name := self.items.name_of(target).removeprefix("std::")) in PRIMITIVES:
            return Type(name)
        if isinstance(target, str):
            return Type(target, arguments)
        item, written = self.items[target], Type(target, arguments)
        if item.kind == "module":
            return UNKNOWN
        given = positional(written)
        mapping: dict[Target, Value] = {SELF.head: subject}
        for number, name in enumerate(item.generics):
            default = self._default(target, name) if defaults and number >= len(given) else UNKNOWN
            mapping[f"<{name}>"] = given[number] if number < len(given) else substituted(default, mapping)
        if item.kind == "alias":
            meant = substituted(self.declared(target), mapping)
            return meant if isinstance(meant, Type) else UNKNOWN
        return Type(target, (*list(mapping.values())[1:], *arguments[len(given) :]))

    @remembered(on_cycle=UNKNOWN)
    def _default(self, handle: Handle, name: str) -> Type:
        return self.lower(self.items[handle].generics[name], handle)

    def _projected(self, base: Type, names: tuple[str, ...] | list[str]) -> Type:
        for name in names:
            base = Type(f".{name}", (base,))
        return base

    @remembered(on_cycle=UNKNOWN)
    def declared(self, handle: Handle) -> Type:
        """An item's `type`. A bare trait, as editions before 2021 allow it, is its `dyn` type."""
        lowered = self.lower(self.items[handle].type, handle)
        return Type("dyn", (lowered,)) if self.items.kind(lowered.head) == "trait" else lowered

    def own_type(self, scope: Handle) -> Type:
        """What `Self` is."""
        for handle, item in self.items.around(scope):
            if item.kind in ("struct", "enum"):
                return Type(handle, tuple(Type(f"<{name}>") for name in item.generics))
            if item.kind in ("impl", "trait"):
                return self.declared(handle) if item.kind == "impl" else SELF
        return UNKNOWN

    @remembered(on_cycle=UNKNOWN)
    def trait_of(self, impl: Handle) -> Type | None:
        trait = self.items[impl].trait
        return self.lower(trait, impl, self.declared(impl)) if trait else None

    @remembered()
    def signature(self, handle: Handle) -> Signature:
        """Of a function, or of a struct or variant as its constructor."""
        item = self.items[handle]
        if item.kind in ("struct", "variant"):
            return Signature(tuple(self.fields(handle).values()), self.own_type(handle))
        return Signature(tuple(self.lower(each, handle) for each in item.inputs), self.declared(handle))

    @remembered()
    def fields(self, handle: Handle) -> dict[str, Type]:
        return {name: self.lower(field.type, handle) for name, field in self.items[handle].fields.items()}

    @remembered(on_cycle=())
    def clauses(self, handle: Handle) -> tuple[Clause, ...]:
        """The bounds that an item states. Those of a trait or an associated type have `Self` for their subject."""
        item = self.items[handle]
        subjects = [SELF if item.kind == "alias" else self.lower(written, handle) for written, _ in item.clauses]
        pairs = zip(subjects, item.clauses, strict=True)
        return tuple((subject, self.lower(bound, handle, subject)) for subject, (_, bound) in pairs)

    def assumptions(self, scope: Handle) -> list[Clause]:
        """The bounds that hold inside an item."""
        found: list[Clause] = []
        for handle, item in self.items.around(scope):
            found += self.clauses(handle) if item.clauses else ()
            if item.kind == "trait":
                found.append((SELF, Type(handle, tuple(Type(f"<{name}>") for name in item.generics))))
        return found
