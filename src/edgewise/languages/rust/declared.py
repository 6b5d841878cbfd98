"""Types as the declarations give them. Nothing here depends on a function's body."""

from collections.abc import Mapping
from typing import NamedTuple

from edgewise.binding.project import remembered
from edgewise.languages.rust.extraction import impl_key
from edgewise.languages.rust.names import PRIMITIVES, Names, Target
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


def is_parameter(head: Target) -> bool:
    return isinstance(head, str) and head[0] == "<"


def in_project(head: Target) -> bool:
    return not isinstance(head, str) and head[0] != LIBRARY


def substituted(value: Value, mapping: Mapping[Target, Value], *, fresh: bool = False) -> Value:
    """Put types in for parameters. With `fresh`, each unknown part becomes a new variable."""
    if isinstance(value, Variable):
        return value
    if value.arguments:
        return Type(value.head, tuple(substituted(each, mapping, fresh=fresh) for each in value.arguments))
    return Variable() if fresh and value.head == "?" else mapping.get(value.head, value)


def positional(bound: Type) -> list[Value]:
    return [each for each in bound.arguments if isinstance(each, Variable) or each.head[0] != "="]


class Types(Names):
    @remembered()
    def standard(self, path: str) -> Target:
        """An item of the standard library's outline."""
        target: Target = (LIBRARY, 0)
        for name in path.split("::"):
            target = self.member(target, name, "type").target  # type: ignore[union-attr]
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
            holder = next((each for each, item in self.around(scope) if item.kind == "impl"), None)
            own = self.item(holder).names.get(rest[0]) if holder and rest else None
            if holder and own:
                return self._projected(self.declared((holder[0], own[0])), rest[1:])
            return self._projected(self.own_type(scope), rest)
        found = self.first(scope, head) if rest else self.lookup(scope, head, "type")
        while found and rest and not is_parameter(found.target) and self.kind(found.target) in ("module", ""):
            found = self.member(found.target, rest.pop(0), "type")
        if found is None:
            return UNKNOWN
        return self._projected(self.applied(found.target, arguments, subject=subject), rest)

    def applied(
        self, target: Target, arguments: tuple[Value, ...], *, subject: Value = SELF, defaults: bool = True
    ) -> Type:
        """A named type with its arguments filled up, and an alias replaced."""
        # `use std::char` names a module, and the primitive type still stands.
        if not in_project(target) and (name := self.name_of(target).removeprefix("std::")) in PRIMITIVES:
            return Type(name)
        if isinstance(target, str):
            return Type(target, arguments)
        item, written = self.item(target), Type(target, arguments)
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
        return self.lower(self.item(handle).generics[name], handle)

    def _projected(self, base: Type, names: tuple[str, ...] | list[str]) -> Type:
        for name in names:
            base = Type(f".{name}", (base,))
        return base

    @remembered(on_cycle=UNKNOWN)
    def declared(self, handle: Handle) -> Type:
        """An item's `type`. A bare trait, as editions before 2021 allow it, is its `dyn` type."""
        lowered = self.lower(self.item(handle).type, handle)
        return Type("dyn", (lowered,)) if self.kind(lowered.head) == "trait" else lowered

    def own_type(self, scope: Handle) -> Type:
        """What `Self` is."""
        for handle, item in self.around(scope):
            if item.kind in ("struct", "enum"):
                return Type(handle, tuple(Type(f"<{name}>") for name in item.generics))
            if item.kind in ("impl", "trait"):
                return self.declared(handle) if item.kind == "impl" else SELF
        return UNKNOWN

    @remembered(on_cycle=UNKNOWN)
    def trait_of(self, impl: Handle) -> Type | None:
        trait = self.item(impl).trait
        return self.lower(trait, impl, self.declared(impl)) if trait else None

    @remembered()
    def signature(self, handle: Handle) -> Signature:
        """Of a function, or of a struct or variant as its constructor."""
        item = self.item(handle)
        if item.kind in ("struct", "variant"):
            return Signature(tuple(self.fields(handle).values()), self.own_type(handle))
        return Signature(tuple(self.lower(each, handle) for each in item.inputs), self.declared(handle))

    @remembered()
    def fields(self, handle: Handle) -> dict[str, Type]:
        return {name: self.lower(written, handle) for name, written in self.item(handle).fields.items()}

    @remembered(on_cycle=())
    def clauses(self, handle: Handle) -> tuple[Clause, ...]:
        """The bounds that an item states. Those of a trait or an associated type have `Self` for their subject."""
        item = self.item(handle)
        subjects = [SELF if item.kind == "alias" else self.lower(written, handle) for written, _ in item.clauses]
        pairs = zip(subjects, item.clauses, strict=True)
        return tuple((subject, self.lower(bound, handle, subject)) for subject, (_, bound) in pairs)

    def assumptions(self, scope: Handle) -> list[Clause]:
        """The bounds that hold inside an item."""
        found: list[Clause] = []
        for handle, item in self.around(scope):
            found += self.clauses(handle) if item.clauses else ()
            if item.kind == "trait":
                found.append((SELF, Type(handle, tuple(Type(f"<{name}>") for name in item.generics))))
        return found

    @remembered()
    def impls(self, head: Target) -> list[Handle]:
        """The impls for a type, its references, or a trait's `dyn` type. Under `any`, those for a bare parameter."""
        words = [head.rpartition("::")[2] if isinstance(head, str) else self.item(head).name]
        for name in words:
            words += sorted({alias for _, alias in self.posted(f"alias {name}")} - set(words))
        posted = [impl for name in words for impl in self.posted(f"impl {name}")]
        own = [impl for impl in posted if self._impl_head(impl) == head]
        return sorted(own, key=lambda impl: not self.is_active(impl))

    def _impl_head(self, impl: Handle) -> Target:
        item = self.item(impl)
        if impl_key(item.type, item.generics) == "any":
            return "any"
        value: Value = self.declared(impl)
        while isinstance(value, Type) and value.head in (*REFERENCES, "dyn") and value.arguments:
            value = value.arguments[0]
        return value.head if isinstance(value, Type) else "?"

    @remembered()
    def members(self, head: Target) -> dict[str, list[tuple[Handle, Handle]]]:
        """Each name that the impls for a type give, with the impl and the item. A trait's defaults are among them."""
        table: dict[str, list[tuple[Handle, Handle]]] = {}
        for impl in self.impls(head):
            trait = self.trait_of(impl)
            holders = [impl] if trait is None or isinstance(trait.head, str) else [trait.head, impl]
            own = {name: (holder[0], found) for holder in holders for name, found in self.item(holder).names.items()}
            for name, (path, indexes) in own.items():
                table.setdefault(name, []).extend((impl, (path, index)) for index in indexes)
        return table
