"""What the lowerings of all languages share. Each is the class `Implementation` in its language's `lowering.py`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, ClassVar

from tree_sitter import Node

from edgewise.syntax import program as p
from edgewise.syntax.parsing import parse, text
from edgewise.workspace.source import Source

Reader = Callable[[Any, Node], p.Expression]
"""A method of a lowering, not yet bound: a lowering that held its own methods would wait for the collector."""


class Lowering:
    """A subclass has a method `on_TYPE` for each type of node that has a form of its own, or lists it in a table.

    `names` are the types of identifiers, `wrappers` those that mean their last child, and `skipped` those in which
    nothing runs. `constructor` is the name of the method that a call of a class runs.
    A method that `sees_members` names those of its class without a receiver.
    """

    grammar: ClassVar[str]
    names: ClassVar[str] = "identifier"
    wrappers: ClassVar[str] = "parenthesized_expression expression_statement"
    lists: ClassVar[str] = ""
    strings: ClassVar[str] = ""
    numbers: ClassVar[str] = ""
    skipped: ClassVar[str] = ""
    constants: ClassVar[Mapping[str, bool | None]] = {"true": True, "false": False, "null": None}
    constructor: ClassVar[str] = ""
    sees_members: ClassVar[bool] = False

    def __init__(self, source: Source) -> None:
        self.source = source
        self._readers = self._reader_table()

    @classmethod
    @cache
    def _reader_table(cls) -> dict[str, Reader]:
        readers = {name.removeprefix("on_"): getattr(cls, name) for name in dir(cls) if name.startswith("on_")}
        tables: list[tuple[str, Reader]] = [
            (cls.names, cls.name),
            (cls.wrappers, cls.inner),
            (cls.lists, lambda self, node: p.ListOf(self.each(node.named_children))),
            (cls.strings, cls.string),
            (cls.numbers, lambda _, node: p.Constant(text(node))),
            (cls.skipped, lambda *_: p.OTHER),
            (" ".join(cls.constants), lambda _, node: p.Constant(cls.constants[node.type])),
        ]
        for types, reader in tables:
            readers |= dict.fromkeys(types.split(), reader)
        return readers

    def module(self) -> p.Expression:
        return self.lower(parse(self.grammar, self.source.data))

    def lower(self, node: Node | None) -> p.Expression:
        if node is None:
            return p.OTHER
        reader = self._readers.get(node.type)
        return reader(self, node) if reader else self.other(node)

    def field(self, node: Node, name: str) -> p.Expression:
        return self.lower(node.child_by_field_name(name))

    def optional(self, node: Node, name: str) -> p.Expression | None:
        child = node.child_by_field_name(name)
        return child and self.lower(child)

    def each(self, nodes: Iterable[Node]) -> list[p.Expression]:
        return [self.lower(node) for node in nodes if not node.is_extra]

    def other(self, node: Node) -> p.Expression:
        return p.Other(self.each(node.named_children)) if node.named_child_count else p.OTHER

    def inner(self, node: Node) -> p.Expression:
        for child in reversed(node.named_children):
            if not child.is_extra:
                return self.lower(child)
        return p.OTHER

    def place(self, node: Node) -> p.Place:
        return self.source.position(node.start_point)

    def name(self, node: Node) -> p.Name:
        return p.Name(text(node), self.source.position(node.start_point))

    def member(self, holder: p.Expression, name: Node | None) -> p.Expression:
        return p.Member(holder, text(name), self.source.position(name.start_point)) if name else p.OTHER

    def string(self, node: Node) -> p.Expression:
        """A string with whatever is put into it."""
        parts: list[p.Expression] = []
        for child in node.named_children:
            kind = child.type
            if kind.endswith(("_content", "_fragment")):
                parts.append(p.Constant(text(child)))
            elif kind == "escape_sequence":
                parts.append(p.Constant(text(child)[1:]))
            elif not kind.endswith(("_start", "_end", "_quote")):
                parts.append(self.interpolated(child))
        if len(parts) == 1 and isinstance(parts[0], p.Constant):
            return parts[0]
        return p.Joined([p.Constant(""), *parts])

    def interpolated(self, node: Node) -> p.Expression:
        inside = [child for child in children(node) if not child.type.endswith("_brace")]
        return self.lower(inside[0]) if inside else p.OTHER

    def binary(self, node: Node) -> p.Expression:
        left, right = self.field(node, "left"), self.field(node, "right")
        operator = text(node.child_by_field_name("operator"))
        if operator in ("+", "."):
            return p.Joined([left, right])
        if operator in ("||", "??", "or"):
            return p.Either([left, right])
        if operator in ("==", "===", "!=", "!=="):
            return p.Same(left, right, operator.startswith("!"))
        return p.Other([left, right])

    def branches(self, node: Node) -> p.Expression:
        return p.If(self.field(node, "condition"), self.field(node, "consequence"), self.field(node, "alternative"))

    def assignment(self, node: Node, *, declares: bool = False) -> p.Expression:
        left, right = self.field(node, "left"), self.field(node, "right")
        adds = any(child.type in ("+=", ".=") for child in node.children)
        return p.Assign(left, p.Joined([left, right]) if adds else right, declares)

    def returned(self, node: Node) -> p.Expression:
        return p.Return(self.inner(node))

    def function(
        self, node: Node, parameters: Sequence[p.Parameter], body: Node | None, *, gives_body: bool = False
    ) -> p.Function:
        """`gives_body` is for a body that is an expression."""
        name = node.child_by_field_name("name")

        def lower_body() -> p.Expression:
            return p.Return(self.lower(body)) if gives_body else self.lower(body)

        end = self.source.position(node.end_point)
        return p.Function(text(name), self.place(name or node), self.place(node), end, parameters, lower_body)

    def class_(
        self, node: Node, bases: Sequence[p.Expression], members: Callable[[], Sequence[p.Expression]]
    ) -> p.Class:
        name = node.child_by_field_name("name")
        end = self.source.position(node.end_point)
        return p.Class(text(name), self.place(name or node), self.place(node), end, bases, members)


def children(node: Node | None, *types: str) -> list[Node]:
    """The named children without comments; with `types`, only those."""
    found = node.named_children if node else []
    return [child for child in found if child.type in types] if types else [c for c in found if not c.is_extra]


def inside(node: Node, field: str, *types: str) -> list[Node]:
    """The same, of the child in a field."""
    return children(node.child_by_field_name(field), *types)


def formatted(arguments: Sequence[p.Expression]) -> p.Expression:
    """For the call of a function like `sprintf`."""
    return p.Formatted(arguments[0], p.ListOf(arguments[1:])) if arguments else p.OTHER
