"""Makes the symbol and the entry of one declaration."""

import re
from typing import NamedTuple

from tree_sitter import Node

from edgewise.languages.c import shapes
from edgewise.languages.c.collection import Collection
from edgewise.languages.c.shapes import Context, Entry, EntryKind, Scope, Type
from edgewise.languages.c.skeleton import BRACKETS
from edgewise.languages.c.typenames import Reader
from edgewise.syntax.facts import Decorator, Definition, SymbolKind
from edgewise.syntax.parsing import one_line

_ATTRIBUTES = re.compile(rf"__attribute__\s*+\(({BRACKETS})\s*+\)|__declspec\s*+({BRACKETS})|\[(\[[^\]]*+\])\]")
_ATTRIBUTE = re.compile(rf"((?:\w++::)?)(\w++)\s*+(?:{BRACKETS})?")
_LONGEST_HEAD = 300


class Around(NamedTuple):
    """What a declaration stands in. `owner` is the namespaces between `parent` and it, and `record` its class.

    `holder` is the entry of the C struct or of the macro that takes its fields.
    """

    parent: Definition
    scope: Scope = ()
    owner: Scope = ()
    record: str | None = None
    template: tuple[str, ...] = ()
    own_template: tuple[str, ...] = ()
    internal: bool = False
    local: bool = False
    start: int | None = None
    holder: Entry | None = None


class Piece(NamedTuple):
    """A declaration whose types and expressions are still to be read. `function` is its function declarator."""

    node: Node
    around: Around
    context: Context
    symbol: Definition | None
    function: Node | None = None


class Symbols:
    """`pieces` collects what C++ still has to read of the declarations."""

    def __init__(self, collection: Collection, reader: Reader) -> None:
        self.pieces: list[Piece] = []
        self._all, self._reader, self._text = collection, reader, collection.text

    def start(self, node: Node) -> int:
        return node.start_byte + self._reader.base

    def end(self, node: Node) -> int:
        return node.end_byte + self._reader.base

    def symbol(
        self, name: str, kind: SymbolKind, at: int, node: Node, around: Around, owner: Scope = (), overload: str = ""
    ) -> Definition:
        text = self._text
        start, end = self.start(node) if around.start is None else around.start, self.end(node)
        span = text.line(start), text.line(end - 1)
        dotted = ".".join(around.owner + owner)
        symbol = self._all.definitions.add(
            name, kind, text.position(at), span, around.parent, owner=dotted, overload=overload
        )
        body = node.child_by_field_name("body")
        written = text.clean[start : self.start(body) if body else min(end, start + 600)].partition("{")[0]
        with_strings = text.original[start : start + len(written)] if '"' in written else written
        symbol.signature = one_line(with_strings).rstrip(";")
        symbol.doc = text.doc(span[0])
        symbol.traits = ("local",) if around.local else ()
        if kind in ("function", "method", "class"):
            symbol.decorators = self._attributes(max(start, at - _LONGEST_HEAD), at)
        self._all.named.add(at)
        if kind not in ("field", "variable", "constant"):
            self._all.spans.append((start, end, symbol.id))
        return symbol

    def entry(self, kind: EntryKind, name: str, identifier: str, node: Node, around: Around) -> Entry:
        flags = shapes.MEMBER * (around.record is not None) | shapes.PLAIN_C * (not self._all.cpp)
        entry = Entry(kind, name, identifier, self._all.path, flags, self._text.guard(self.start(node)))
        entry.scope, entry.template = around.scope, around.own_template
        return entry

    def enter(self, kind: EntryKind, name: str, identifier: str, node: Node, around: Around, of: Type | None) -> Entry:
        entry = self.entry(kind, name, identifier, node, around)
        entry.type = of
        self._all.enter(entry, around.local)
        return entry

    def piece(self, node: Node, around: Around, symbol: Definition | None) -> None:
        if self._all.cpp:
            source = (symbol or around.parent).id
            self.pieces.append(Piece(node, around, Context(source, around.scope, (), around.template), symbol))

    def _attributes(self, start: int, name: int) -> tuple[Decorator, ...]:
        """The attributes before a name. The skeleton lacks them, so they may stand before `start`."""
        code, floor = self._text.code, max(0, start - _LONGEST_HEAD)
        head = code[floor:name]
        if "__" not in head and "[[" not in head:
            return ()
        start = max(floor, *(code.rfind(mark, floor, start) + 1 for mark in ";{}"))
        lists = (listed.span(listed.lastindex or 0) for listed in _ATTRIBUTES.finditer(code, start, name))
        found = (each for first, last in lists for each in _ATTRIBUTE.finditer(code, first + 1, last - 1))
        return tuple(Decorator(*self._text.position(each.start(2)), each[1] + each[2]) for each in found)
