"""Finds the impls for a type, and their members, at a cost that does not grow with the number of impls."""

from collections.abc import Sequence
from functools import cache

from edgewise.binding.project import remembered
from edgewise.languages.rust.declared import REFERENCES, Type, Types, Value
from edgewise.languages.rust.extraction import impl_key
from edgewise.languages.rust.items import Target
from edgewise.languages.rust.shapes import LIBRARY, Handle

Pair = tuple[Handle, Handle]
"""An impl, and one of its members or a default of its trait."""

_FEW = 8


class Family:
    """The impls of one trait, or the inherent ones, for the types of one head. Many are told apart by two heads:
    that of the type's first argument, and that of the trait's. None is a head that is unknown, or that any fits.
    """

    def __init__(self, types: Types, trait: Target | None, pairs: list[Pair]) -> None:
        self.trait = trait
        self.pairs = pairs
        self._by_own: dict[Target | None, list[Pair]] = {}
        self._by_argument: dict[Target | None, list[Pair]] = {}
        for pair in pairs if self.is_large else ():
            self._by_own.setdefault(_first_head(types.declared(pair[0])), []).append(pair)
            self._by_argument.setdefault(_first_head(types.trait_of(pair[0])), []).append(pair)

    @property
    def is_large(self) -> bool:
        return len(self.pairs) > _FEW

    def narrowed(self, own: Target | None, argument: Target | None) -> Sequence[Pair]:
        """Those that may fit, and perhaps more."""
        fewest = self.pairs
        for head, table in ((own, self._by_own), (argument, self._by_argument)):
            exact, general = table.get(head, []), table.get(None, [])
            if head is not None and self.is_large and len(exact) + len(general) < len(fewest):
                fewest = exact + general
        return fewest


class Impls:
    def __init__(self, types: Types) -> None:
        self.project = types.project
        self._types = types
        self._items = types.items

    @remembered()
    def of(self, head: Target) -> list[Handle]:
        """The impls for a type, its references, or a trait's `dyn` type. Under `any`, those for a bare parameter."""
        words = [head.rpartition("::")[2] if isinstance(head, str) else self._items[head].name]
        for name in words:
            words += sorted(self._items.aliases(name) - set(words))
        listed = [impl for name in words for impl in self._items.listed(f"impl {name}")]
        own = [impl for impl in listed if self._head(impl) == head]
        return sorted(own, key=lambda impl: not self._types.modules.is_active(impl))

    def _head(self, impl: Handle) -> Target:
        item = self._items[impl]
        if impl_key(item.type, item.generics) == "any":
            return "any"
        return behind_references(self._types.declared(impl)).head

    @remembered()
    def by_trait(self, head: Target) -> dict[Target | None, Family]:
        """Each pair holds the impl twice."""
        return {family.trait: family for family in self._families([(impl, impl) for impl in self.of(head)])}

    @remembered()
    def members(self, head: Target, name: str) -> list[Family]:
        table, paths = self._all_members(head)
        for path in paths:
            self.project.declaration(path, name)
        return self._families(table.get(name, []))

    @remembered()
    def _all_members(self, head: Target) -> tuple[dict[str, list[Pair]], list[str]]:
        """Whoever takes a name from the table looks it up in the files that the table was made from."""
        table: dict[str, list[Pair]] = {}
        paths: set[str] = set()
        for impl in self.of(head):
            trait = self._types.trait_of(impl)
            holders = [impl] if trait is None or isinstance(trait.head, str) else [trait.head, impl]
            paths.update(path for path, _ in holders)
            own = {name: (holder[0], found) for holder in holders for name, found in self._items[holder].names.items()}
            for name, (path, indexes) in own.items():
                table.setdefault(name, []).extend((impl, (path, index)) for index in indexes)
        return table, sorted(paths - {LIBRARY})

    def _families(self, pairs: list[Pair]) -> list[Family]:
        by_trait: dict[Target | None, list[Pair]] = {}
        for pair in pairs:
            trait = self._types.trait_of(pair[0])
            by_trait.setdefault(trait.head if trait else None, []).append(pair)
        return [Family(self._types, trait, own) for trait, own in by_trait.items()]


class FileImpls:
    """The same for one file. Each use of a remembered result notes its lookups again, and here they are many."""

    def __init__(self, impls: Impls) -> None:
        self.by_trait = cache(impls.by_trait)
        self.members = cache(impls.members)


def behind_references(written: Type) -> Type:
    """The type itself, or the trait of a `dyn` type."""
    while written.head in (*REFERENCES, "dyn") and written.arguments and isinstance(written.arguments[0], Type):
        written = written.arguments[0]
    return written


def _first_head(generic: Value | None) -> Target | None:
    while isinstance(generic, Type) and generic.head in REFERENCES:
        generic = generic.arguments[0]
    first = generic.arguments[0] if isinstance(generic, Type) and generic.arguments else None
    while isinstance(first, Type) and first.head in REFERENCES:
        first = first.arguments[0]
    is_open = not isinstance(first, Type) or (isinstance(first.head, str) and first.head[0] in "<.?=")
    return first.head if isinstance(first, Type) and not is_open else None
