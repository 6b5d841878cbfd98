"""An indexed file with its syntax tree, which tells whether a word stands in code, a string or a comment."""

from bisect import bisect_right
from enum import Enum, auto
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING

from edgewise.languages.catalog import family_of
from edgewise.languages.reflection import Reflection, finds, reflection
from edgewise.query.reader import Reader
from edgewise.query.texts import code_texts

if TYPE_CHECKING:
    from tree_sitter import Node

_CONTEXT_BYTES = 200


class Part(Enum):
    """What a word is part of."""

    REMARK = auto()  # a comment or documentation
    STRING = auto()
    WHOLE_STRING = auto()  # a string that holds nothing else
    EXPORT_LIST = auto()
    MARKUP = auto()  # a file that has no grammar
    DECLARATION = auto()
    MEMBER = auto()  # as in `thing.word`
    BARE_NAME = auto()
    OTHER_NAME = auto()  # the word is only a part of the identifier


class Text:
    """Places in a text, by their offsets in its bytes."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.data = data

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.data.split(b"\n"))]

    def line_at(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def column_at(self, offset: int) -> int:
        start = self._line_starts[self.line_at(offset) - 1]
        return 1 + (offset - start if self._is_ascii else len(self.data[start:offset].decode("utf-8", "replace")))

    def start_of(self, line: int) -> int:
        return self._line_starts[min(line, len(self._line_starts)) - 1]

    def lines(self, first: int, last: int) -> str:
        return self.data[self.start_of(first) : self.start_of(last + 1)].decode("utf-8", "replace")

    def around(self, start: int, end: int) -> tuple[str, str]:
        """What stands before and after a span on its line."""
        before = self.data[max(0, start - _CONTEXT_BYTES) : start].rpartition(b"\n")[2]
        after = self.data[end : end + _CONTEXT_BYTES].partition(b"\n")[0]
        return before.decode("utf-8", "replace"), after.decode("utf-8", "replace")

    @cached_property
    def _is_ascii(self) -> bool:
        return self.data.isascii()


class Document(Text):
    """It is parsed only if a part is asked for."""

    def __init__(self, reader: Reader, path: str) -> None:
        super().__init__(path, code_texts(reader).data(path))
        language, problem = reader.kept(_files)[path]
        self.family = family_of(language)
        self.is_partly_read = problem is not None
        self.rules: Reflection = reflection(language)

    @cached_property
    def reflects(self) -> bool:
        return finds(self.rules.reflects, self.data.decode("utf-8", "replace"))

    def part_at(self, start: int, end: int) -> Part:
        node = self._root and self._root.descendant_for_byte_range(start, end)
        if node is None:
            return Part.MARKUP
        if finds(self.rules.comments, node.type):
            return Part.REMARK
        if node.is_named and finds(self.rules.strings, node.type):
            return self._string_part(node, end - start)
        if node.end_byte - node.start_byte > end - start and "identifier" in node.type:
            return Part.OTHER_NAME
        if not node.is_named:
            return Part.OTHER_NAME  # a keyword
        if self._is_declared(node):
            return Part.DECLARATION
        before = self.data[max(0, start - _CONTEXT_BYTES) : start].rstrip().decode("utf-8", "replace")
        follows_mark = before.endswith(tuple(self.rules.member_marks)) and not before.endswith("..")
        if (follows_mark and node.prev_sibling) or finds(self.rules.members, node.type):
            return Part.MEMBER
        return Part.BARE_NAME

    @cached_property
    def _root(self) -> "Node | None":
        from edgewise.syntax.parsing import parse

        grammar = self.rules.grammar_of(self.path)
        try:
            return parse(grammar, self.data) if grammar else None
        except LookupError:
            return None  # A language of templates has no grammar.

    def _string_part(self, node: "Node", length: int) -> Part:
        content = self.data[node.start_byte : node.end_byte].strip(b"\"'`:")
        while node.parent and finds(self.rules.strings, node.parent.type):
            node = node.parent
        if node.parent and node.parent.type in self.rules.statements:
            return Part.REMARK
        if self.rules.export_lists:
            statement = node
            while statement.parent and statement.parent.parent:
                statement = statement.parent
            head = self.data[statement.start_byte : statement.start_byte + _CONTEXT_BYTES]
            if finds(f"^(?:{self.rules.export_lists})", head.decode("utf-8", "replace")):
                return Part.EXPORT_LIST
        return Part.WHOLE_STRING if len(content) == length else Part.STRING

    def _is_declared(self, node: "Node") -> bool:
        parent = node.parent
        if parent is None or not finds(self.rules.declarations, parent.type):
            return False
        return any(parent.child_by_field_name(field) == node for field in ("name", "declarator", "pattern"))


def _files(reader: Reader) -> dict[str, tuple[str, str | None]]:
    rows = reader.rows("SELECT path, language, problem FROM file_rows")
    return {path: (language, problem) for path, language, problem in rows}
