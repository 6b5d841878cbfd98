"""Takes in the pieces of code that stand in markup, each parsed where it is, and the scopes between them."""

import re
from bisect import bisect_right

from tree_sitter import Node, Parser, Range

from edgewise.binding.terms import Ref
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.reading import calls, expressions
from edgewise.languages.typescript.reading.components import blanked
from edgewise.languages.typescript.reading.markup import Span
from edgewise.languages.typescript.reading.nodes import NAMES, first_part, parts
from edgewise.languages.typescript.reading.patterns import local_pattern
from edgewise.languages.typescript.reading.walk import State, Walk
from edgewise.syntax.parsing import grammar

_LINE_END = re.compile(rb"\n")
_WORD = re.compile(rb"[A-Za-z_$][\w$]*")


class Snippets:
    """`data` is the file's text, in which a dialect may respell what is no JavaScript."""

    def __init__(self, walk: Walk, data: bytes) -> None:
        self.walk = walk
        self.data = bytearray(data)
        self._parser = Parser(grammar("tsx"))
        self._line_starts = [0, *(match.end() for match in _LINE_END.finditer(data))]
        self._open: list[tuple[str, State]] = []
        self._roots: list[Node] = []

    def text(self, span: Span) -> bytes:
        return bytes(self.data[span[0] : span[1]])

    def blank(self, span: Span) -> None:
        self.data[span[0] : span[1]] = blanked(self.text(span))

    def open(self, name: str) -> None:
        self._open.append((name, self.walk.enter()))

    def close(self, name: str) -> None:
        """Leave the scope of an element or a block, and those of the unclosed elements in it."""
        for depth in range(len(self._open) - 1, max(-1, len(self._open) - 64), -1):
            if self._open[depth][0] == name:
                self.walk.restore(self._open[depth][1])
                del self._open[depth:]
                return

    def close_all(self) -> None:
        self._open.clear()

    def expression(self, span: Span, context: Ref = 0) -> Ref:
        return self.walk.visit(self._inside(span, b"(", b")"), context)

    def handler(self, span: Span) -> None:
        """Take in what runs at an event: statements, or the name of a function."""
        node = self._inside(span, b"(", b")")
        if node is None or node.has_error or (node.parent and node.parent.has_error):
            self.walk.visit(self._parsed(span, b"{", b"}"))
            return
        before = len(self.walk.uses)
        self.walk.visit(node)
        calls.hand_over(self.walk, node, before, self.walk.add(t.Call(0)))

    def bound(self, span: Span) -> Ref:
        """Take in the target of a two-way binding."""
        node = self._inside(span, b"(", b")")
        if node and node.type in NAMES:
            return expressions.name(self.walk, node, "read", "write")
        return self.walk.visit(node)

    def declare(self, span: Span, first_value: Ref = 0) -> None:
        """Declare the names of a list of patterns, such as `{id}, index`."""
        function = self._inside(span, b"(", b")=>0")
        listed = function and function.child_by_field_name("parameters")
        for position, parameter in enumerate(parts(listed) if listed else ()):
            pattern = parameter.child_by_field_name("pattern") or parameter
            local_pattern(self.walk, pattern, 0 if position else first_value)

    def declare_words(self, span: Span) -> None:
        for word in _WORD.findall(self.text(span)):
            self.walk.declare(word.decode(), self.walk.add(t.Variable()))

    def use(self, kind: t.UseKind, offset: int, name: str, term: Ref, other: Ref = 0) -> None:
        row, column = self._point(offset)
        self.walk.uses.append(t.Use(kind, row, column, name, self.walk.source, term, other=other))

    def _point(self, offset: int) -> tuple[int, int]:
        row = bisect_right(self._line_starts, offset) - 1
        return row, offset - self._line_starts[row]

    def _inside(self, span: Span, before: bytes, after: bytes) -> Node | None:
        """The expression that the code makes between two pieces of text."""
        node = first_part(self._parsed(span, before, after))
        if node and node.type == "expression_statement":
            node = first_part(node)
        return first_part(node) if node and node.type == "parenthesized_expression" else node

    def _parsed(self, span: Span, before: bytes, after: bytes) -> Node:
        """`before` is one character, which stands in place of the one before the code."""
        start, end = max(span[0] - 1, 0), span[1] + len(after)
        code = before + self.text(span) + after
        first, last = self._point(start), self._point(span[1])
        if first[0] != self._point(span[0])[0]:
            first = first[0] + 1, 0
            code, start = before + code[2:], start + 1
        self._parser.included_ranges = [Range(first, (last[0], last[1] + len(after)), start, end)]
        root = self._parser.parse(lambda offset, _: code[max(offset - start, 0) :]).root_node
        # The walk tells nodes apart by their addresses, so no tree may be freed before it ends.
        self._roots.append(root)
        return root
