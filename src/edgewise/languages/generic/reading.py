"""Reads names, types and chains from the text of captured nodes, so that queries need not spell out their shapes."""

import re
from typing import NamedTuple

from tree_sitter import Node

from edgewise.languages.generic.dialect import Dialect
from edgewise.languages.generic.shapes import ROOT, UNKNOWN, Expression
from edgewise.workspace.source import Source

Span = tuple[int, int]

_LONGEST = 400
_MOST_SELECTORS = 24
_BEFORE_TYPE = re.compile(r"(?:[\s?*&:]|(?:const|var|inout|some|any|ref|ptr)\s)*")
_AFTER_TYPE = re.compile(r"(?:<.*>|\[.+\]|\{.*\}|\(.*\))?[\s?!*]*", re.DOTALL)
_AWAITED = re.compile(r"(?:Future|Task|ValueTask)<(.+)>")
_BEFORE_VALUE = re.compile(r"\s*(?:(?:new|const|try[?!]?|await)\s+)*&?")
_ARGUMENTS = re.compile(r"\([^()]*\)")
_REST = re.compile(r"\.\.\.|\bvararg\s|\bparams\s|\*\s*$")


class Name(NamedTuple):
    """A dotted name. `offset` and `point` are of its last part, which is `text`. `parts` are lookup keys."""

    text: str
    parts: Expression
    offset: int
    point: tuple[int, int]
    qualifier: str


class Reading:
    def __init__(self, source: Source, dialect: Dialect) -> None:
        self._data = source.data
        self._dialect = dialect

    def text(self, span: Span) -> str:
        return self._data[span[0] : span[1]].decode("utf-8", "replace")

    def name(self, node: Node, *, defined: bool = False, end: int = 0) -> Name | None:
        """The dotted name that a node starts with. What is `defined` may also be an operator, or be quoted."""
        text = self.text((node.start_byte, min(end or node.end_byte, node.start_byte + _LONGEST)))
        quoted = text[:1] in "`'\"" and len(text) > 2 and text[0] == text[-1]
        first = self._dialect.words.search(text)
        if defined and text.strip() and (quoted or not first):
            return self.part(node, text, int(quoted), len(text) - quoted)
        if not first or (text[: first.start()].strip(":.\\#&`'\" ")):
            return None
        words = self._words(text, first)
        rooted = (ROOT,) if self._dialect.separators.fullmatch(text, 0, first.start()) else ()
        return self.part(node, text, *words[-1].span())._replace(
            parts=(*rooted, *(self._dialect.key(word[0]) for word in words)),
            qualifier=".".join(word[0] for word in words[:-1]),
        )

    def module(self, node: Node) -> Name | None:
        """A module's name, also where the grammar lays its parts out as siblings."""
        last = node
        while (dot := last.next_sibling) and dot.type == "." and (part := dot.next_sibling) and part.type == node.type:
            last = part
        return self.name(node, end=last.end_byte)

    def part(self, node: Node, text: str, start: int, end: int) -> Name:
        """A slice of a node's text, as a plain name."""
        before = text[:start].encode()
        row, column = node.start_point
        lines = before.count(b"\n")
        point = row + lines, len(before.rpartition(b"\n")[2]) + (0 if lines else column)
        return Name(text[start:end], (self._dialect.key(text[start:end]),), node.start_byte + len(before), point, "")

    def type(self, node: Node) -> Expression:
        """The named type in an annotation, without its arguments."""
        text = self.text(node.byte_range) if node.end_byte - node.start_byte < _LONGEST else ""
        text = awaited[1] if (awaited := _AWAITED.fullmatch(text)) else text
        parts, rest = self._chain(text, _end_of(_BEFORE_TYPE, text))
        # One capital, or a capital before a word as in `TKey`, is a type parameter by convention.
        if not parts or not _AFTER_TYPE.fullmatch(rest) or re.fullmatch(r"[A-Z]\d?|T[A-Z][a-z]\w*", parts[0]):
            return (UNKNOWN,)
        return parts

    def chain(self, span: Span) -> Expression:
        """The names in `new a.b(x).c`."""
        text, count = self.text(span).strip().rstrip(";") if span[1] - span[0] < _LONGEST else "", 1
        if text.startswith("(") and text.endswith(")"):
            text = text[1:-1]
        while count:
            text, count = _ARGUMENTS.subn("", text)
        parts, rest = self._chain(text, _end_of(_BEFORE_VALUE, text))
        return parts if parts and not rest.strip("?!. ") and not parts[0][0].isdigit() else (UNKNOWN,)

    def value_span(self, node: Node, name: Node | None) -> Span:
        """A value, or all that follows a captured `=`. With a `name`, the item that has the same place in its list."""
        if name and name.parent:
            pairs = zip(self.items(name.parent), self.items(node), strict=False)
            return next((value for target, value in pairs if target == name.byte_range), (node.end_byte,) * 2)
        if node.is_named or not node.parent:
            return node.byte_range
        following = node.next_named_sibling
        return following.start_byte if following else node.end_byte, node.parent.end_byte

    def before_selector(self, selector: Node) -> Span:
        """The receiver in a grammar that lays `a.b().c()` out as siblings."""
        head = selector
        for _ in range(_MOST_SELECTORS):
            head = head.prev_named_sibling or head
            if head.type not in self._dialect.selectors and not head.is_extra:
                return head.start_byte, selector.start_byte
        return selector.start_byte, selector.start_byte

    def items(self, node: Node) -> list[Span]:
        """What stands between the commas of a list, or of the list that a captured `(` opens."""
        children = node.children if node.is_named or not node.parent else node.parent.children
        items: list[Span] = []
        fresh = True
        for child in children:
            if child.start_byte < node.start_byte or child.is_extra or child.type == "(":
                continue
            if child.type in (")", ";"):
                break
            if child.type != ",":
                items.append((child.start_byte if fresh else items.pop()[0], child.end_byte))
            fresh = child.type == ","
        return items

    def arity(self, parameters: Node) -> tuple[int, int | None]:
        """The fewest and the most arguments that a parameter list takes."""
        texts = [self.text(span) for span in self.items(parameters)]
        fixed = [text for text in texts if not _REST.search(text)]
        least = sum(not re.search(self._dialect.optional_parameter, text) for text in fixed)
        return least, len(texts) if len(fixed) == len(texts) else None

    def _words(self, text: str, first: re.Match[str]) -> list[re.Match[str]]:
        words = [first]
        while (gap := self._dialect.separators.match(text, words[-1].end())) and (
            word := self._dialect.words.match(text, gap.end())
        ):
            words.append(word)
        return words

    def _chain(self, text: str, start: int) -> tuple[Expression, str]:
        rooted = self._dialect.separators.match(text, start)
        first = self._dialect.words.match(text, rooted.end() if rooted else start)
        if not first:
            return (), text
        words = self._words(text, first)
        keys = tuple(self._dialect.key(word[0]) for word in words)
        return (ROOT, *keys) if rooted else keys, text[words[-1].end() :]


def _end_of(pattern: re.Pattern[str], text: str) -> int:
    match = pattern.match(text)
    return match.end() if match else 0
