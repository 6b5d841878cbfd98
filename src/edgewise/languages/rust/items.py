"""The items of all files, read so that a file depends only on the declarations that it uses.

An item is found by its name or through a listing, and that is the lookup that is recorded. The digest under it covers
the item and those around it, so whoever holds a handle may read them freely, except for the `names` inside.

A *target* is an item's handle, or a string: the path of something outside the project, a primitive type's name, or
`<T>` for a type parameter.
"""

import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

from edgewise.binding.project import Project, remembered
from edgewise.languages.rust import shapes
from edgewise.languages.rust.cargo import Packages
from edgewise.languages.rust.extraction import Extractor
from edgewise.languages.rust.shapes import LIBRARY, Handle, Interface, Item, Store
from edgewise.workspace.source import Source

Target = Handle | str


def in_project(target: Target) -> bool:
    return not isinstance(target, str) and target[0] != LIBRARY


def declarations(interface: Interface) -> dict[str, bytes]:
    """A digest for each name, each listing and each key of the stores."""
    of_items: list[bytes] = []
    for item in interface.items:
        around = of_items[item.parent] if of_items else b""
        of_items.append(_digest((around, replace(item, parent=0, names={}))))
    parts: dict[str, list[object]] = {}
    for table in (*(item.names for item in interface.items), interface.listings):
        for key, indexes in table.items():
            parts.setdefault(key, []).extend(of_items[index] for index in indexes)
    for key, stores in interface.stores.items():
        parts[key] = [(of_items[store.scope], replace(store, scope=0)) for store in stores]
    return {key: _digest(each) for key, each in parts.items()}


def _digest(value: object) -> bytes:
    return hashlib.blake2b(msgspec.msgpack.encode(value), digest_size=8).digest()


@cache
def _library() -> tuple[Interface, Extractor]:
    extractor = Extractor(Source(LIBRARY, Path(__file__).with_name("library.rs").read_bytes()))
    facts = extractor.facts()
    names = {symbol.id: f"std::{symbol.qualified_name}" for symbol in facts.definitions[1:]}
    for item in facts.interface.items:
        item.id = names.get(item.id, "std")
    return facts.interface, extractor


class Items:
    def __init__(self, project: Project[Packages, Interface]) -> None:
        self.project = project
        self._library, extractor = _library()
        self._library_aliases = extractor.aliases
        self.standard_methods = frozenset(extractor.methods)

    def __getitem__(self, handle: Handle) -> Item:
        path, index = handle
        return (self.project.covered(path) if path else self._library).items[index]

    def named(self, holder: Handle, name: str) -> list[Handle]:
        """The items of a name directly inside another."""
        path, index = holder
        interface = self.project.declaration(path, name) if path else self._library
        return [(path, inner) for inner in interface.items[index].names.get(name, ())]

    def all_inside(self, holder: Handle) -> list[Handle]:
        path, index = holder
        interface = self.project.interface(path) if path else self._library
        return [(path, inner) for indexes in interface.items[index].names.values() for inner in indexes]

    @remembered()
    def listed(self, key: str) -> list[Handle]:
        """The items of a listing in all files, the library's last."""
        own = [(path, self.project.declaration(path, key)) for path, _ in self.project.posted(shapes.HAS_KEY, key)]
        files = [*own, (LIBRARY, self._library)]
        return [(path, index) for path, interface in files for index in interface.listings.get(key, ())]

    def stores(self, key: str) -> Iterator[tuple[Handle, Store]]:
        """Each with the item that it stands in."""
        for path, _ in self.project.posted(shapes.HAS_KEY, key):
            for store in self.project.declaration(path, key).stores[key]:
                yield (path, store.scope), store

    def aliases(self, name: str) -> set[str]:
        """The other names that a type may go by."""
        own = {alias for _, aliases in self.project.posted(shapes.ALIASES, name) for alias in aliases}
        return own.union(self._library_aliases.get(name, ()))

    def kind(self, target: Target) -> str:
        return "" if isinstance(target, str) else self[target].kind

    def name_of(self, target: Target) -> str:
        """A symbol's id, or the qualified name of what is outside the project."""
        return target if isinstance(target, str) else self[target].id

    def above(self, handle: Handle) -> Handle:
        return handle[0], self[handle].parent

    def around(self, scope: Handle) -> Iterator[tuple[Handle, Item]]:
        """A scope and those around it, up to its module."""
        while True:
            item = self[scope]
            yield scope, item
            if item.kind == "module":
                return
            scope = scope[0], item.parent
