"""Reads names, types and chains from the text of captured nodes, so that queries need not spell out their shapes."""

import re
from typing import NamedTuple

from tree_sitter import Node

from edgewise.languages.generic.dialect import Dialect
from edgewise.languages.generic.shapes import (
    ARRAY,
    FUNCTION,
    NULL,
    ROOT,
    SELF,
    TYPE_VARIABLE,
    UNKNOWN,
    VALUE,
    Called,
    Expression,
    Typed,
)
from edgewise.workspace.source import Source

Span = tuple[int, int]

_LONGEST = 400
_MOST_SELECTORS = 24
_BEFORE_TYPE = re.compile(r"(?:[\s?*&:]|(?:const|var|inout|some|any|ref|ptr|out|in|suspend|scoped)\s|global::)*")
_AFTER_TYPE = re.compile(r"(?:<(.*)>|\[(.+)\]|\{.*\}|\(.*\))?[\s?!*]*", re.DOTALL)
_ARRAY_TYPE = re.compile(r"(.+)\[,*\][?\s]*|\[([^:]+)\][?!\s]*", re.DOTALL)
_FUNCTION_TYPE = re.compile(r"[^<]*\)\s*->")
_OR_NOTHING = re.compile(r"\|\s*(?:null|false)\b|\b(?:null|false)\s*\|")
_AWAITED = ("Future", "Task", "ValueTask")
# One capital, or a capital before a word as in `TKey`, is a type parameter by convention.
_TYPE_PARAMETER = re.compile(r"[A-Z]\d?|T[A-Z][a-z]\w*")
_BEFORE_VALUE = re.compile(r"\s*(?:(?:new|const|try[?!]?|await|ref|out|in|clone)\s+|global::)*&?")
_ARGUMENTS = re.compile(r"\([^()]*\)")
_CALLED = "\0"  # stands for a list of arguments
_IN_TYPE = r"[\w\s,.?:*|\\\[\]()]"
_TYPE_ARGUMENTS = re.compile(rf"<{_IN_TYPE}*(?:<(?:{_IN_TYPE}|[<>])*>{_IN_TYPE}*)?>")
_LAMBDA_PARAMETERS = re.compile(r"[\w ]*?(?:(\w+)|\(([^()]*)\))\s*=>")
_BRACKET = re.compile(r"[<(\[{]|(?<![-=])>|[)\]},]")


class Name(NamedTuple):
    """A dotted name. `offset` and `point` are of its last part, which is `text`. `parts` are lookup keys.

    `type_arguments` is what stands between the angle brackets after it.
    """

    text: str
    parts: tuple[str, ...]
    offset: int
    point: tuple[int, int]
    qualifier: str
    type_arguments: str = ""


class _Word(NamedTuple):
    start: int
    end: int
    type_arguments: str
    is_called: bool


class Reading:
    def __init__(self, source: Source, dialect: Dialect) -> None:
        self._data = source.data
        self._dialect = dialect
        self._types: dict[str, Expression] = {}
        self.type_variables: dict[str, Expression] = {}
        """The file's type parameters, each with its bound."""

    def text(self, span: Span) -> str:
        return self._data[span[0] : span[1]].decode("utf-8", "replace")

    def name(self, node: Node, *, defined: bool = False, end: int = 0) -> Name | None:
        """The dotted name that a node starts with. What is `defined` may also be an operator, or be quoted."""
        start = node.start_byte
        text = self.text((start, min(end or node.end_byte, start + _LONGEST)))
        first = self._dialect.words.search(text)
        if first and first.span() == (0, len(text)):
            return Name(text, (self._dialect.key(text),), start, node.start_point, "")
        quoted = text[:1] in "`'\"" and len(text) > 2 and text[0] == text[-1]
        if text.strip() and ((defined and not first) or (quoted and (defined or text[0] == "`"))):
            return self.part(node, text, int(quoted), len(text) - quoted)
        if not first or (text[: first.start()].strip(":.\\#&`'\" ")):
            return None
        *before, last = self._words(text, first.start())[0]
        rooted = (ROOT,) if self._dialect.separators.fullmatch(text, 0, first.start()) else ()
        name = self.part(node, text, last.start, last.end)
        return name._replace(
            parts=(*rooted, *(self._key(text, word) for word in before), *name.parts),
            qualifier=".".join(text[word.start : word.end] for word in before),
            type_arguments=last.type_arguments,
        )

    def module(self, node: Node) -> Name | None:
        """A module's name, also where the grammar lays its parts out as siblings."""
        last = node
        while (dot := last.next_sibling) and dot.type == "." and (part := dot.next_sibling) and part.type == node.type:
            last = part
        name = self.name(node, end=last.end_byte)
        return name and name._replace(parts=(*name.parts[:-1], self.type_key(name.parts[-1], name.type_arguments)))

    def part(self, node: Node, text: str, start: int, end: int) -> Name:
        """A slice of a node's text, as a plain name."""
        before = text[:start].encode()
        row, column = node.start_point
        lines = before.count(b"\n")
        point = row + lines, len(before.rpartition(b"\n")[2]) + (0 if lines else column)
        return Name(text[start:end], (self._dialect.key(text[start:end]),), node.start_byte + len(before), point, "")

    def type_key(self, key: str, type_arguments: str) -> str:
        return f"{key}`{len(split(type_arguments))}" if type_arguments and self._dialect.generic_arity else key

    def type(self, node: Node) -> Expression:
        """A value of the type in an annotation."""
        return self.type_in(self.text(node.byte_range)) if node.end_byte - node.start_byte < _LONGEST else (UNKNOWN,)

    def type_in(self, text: str) -> Expression:
        if text not in self._types:
            self._types[text] = self._type(_OR_NOTHING.sub("", text))
        found = self._types[text]
        if isinstance(found[0], Typed) and len(found[0].keys) == 1:
            return self.type_variables.get(found[0].keys[0], found)
        return found

    def _type(self, text: str) -> Expression:
        text = text[_end_of(_BEFORE_TYPE, text) :]
        if array := _ARRAY_TYPE.fullmatch(text):
            return (Typed((ARRAY,), self.type_in(array[1] or array[2])),)
        if _FUNCTION_TYPE.match(text):
            return (FUNCTION,)
        rooted = self._dialect.separators.match(text)
        words, end = self._words(text, rooted.end() if rooted else 0)
        after = _AFTER_TYPE.fullmatch(text, end)
        if not words or not after:
            return (UNKNOWN,)
        arguments = words[-1].type_arguments or after[1] or after[2] or ""
        keys = [self._key(text, word) for word in (*words[:-1], words[-1]._replace(type_arguments=arguments))]
        element = self.type_in(split(arguments)[-1]) if arguments else ()
        if keys[0] in self._dialect.self_words:
            return (SELF,) if len(keys) == 1 else (UNKNOWN,)
        if element and text[words[-1].start : words[-1].end] in _AWAITED:
            return element
        if not self._dialect.declared_results and _TYPE_PARAMETER.fullmatch(keys[0]):
            return (TYPE_VARIABLE,)
        return (Typed((ROOT, *keys) if rooted else tuple(keys), element),)

    def literal(self, span: Span) -> Expression:
        """Empty if the text is none."""
        match = self._dialect.literal.fullmatch(self.text(span)) if span[1] - span[0] < 20 * _LONGEST else None
        if not match or not match.lastgroup:
            return ()
        if match.lastgroup == "function":
            listed = _LAMBDA_PARAMETERS.match(match[0])
            return FUNCTION, *(
                (VALUE, *(UNKNOWN for each in split(listed[1] or listed[2] or "") if each)) if listed else ()
            )
        return (NULL if match.lastgroup == "null" else Typed((match.lastgroup,)),)

    def chain(self, span: Span) -> Expression:
        """The steps in `new a.b(x).c`."""
        text, count = self.text(span).strip().rstrip(";") if span[1] - span[0] < _LONGEST else "", 1
        if text.startswith("(") and text.endswith(")"):
            text = text[1:-1]
        while count:
            text, count = _ARGUMENTS.subn(_CALLED, text)
        start = _end_of(_BEFORE_VALUE, text)
        rooted = self._dialect.separators.match(text, start)
        words, end = self._words(text, rooted.end() if rooted else start)
        if not words or text[end:].strip("?!. ") or text[words[0].start].isdigit():
            return (UNKNOWN,)
        steps = [Called(self._dialect.key(text[w.start : w.end])) if w.is_called else self._key(text, w) for w in words]
        return (ROOT, *steps) if rooted else tuple(steps)

    def value_span(self, node: Node, name: Node | None) -> Span:
        """A value, or all that follows a captured `=`. With a `name`, the item that has the same place in its list."""
        if name and name.parent:
            pairs = zip(self.items(name.parent), self.items(node), strict=False)
            return next((value for target, value in pairs if target == name.byte_range), (node.end_byte,) * 2)
        if node.is_named or not node.parent or node.type != "=":
            return node.byte_range
        following = node.next_sibling
        return following.start_byte if following else node.end_byte, node.parent.end_byte

    def before_selector(self, selector: Node) -> Span:
        """The receiver in a grammar that lays `a.b().c()` out as siblings. A cascade's leaves the earlier ones out."""
        head, end = selector, selector.start_byte
        for _ in range(_MOST_SELECTORS):
            head = head.prev_named_sibling or head
            if head.type == selector.type and head.type not in self._dialect.selectors:
                end = head.start_byte
            elif head.type not in self._dialect.selectors and not head.is_extra:
                return head.start_byte, end
        return end, end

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

    def _key(self, text: str, word: _Word) -> str:
        return self.type_key(self._dialect.key(text[word.start : word.end]), word.type_arguments)

    def _words(self, text: str, start: int) -> tuple[list[_Word], int]:
        """The words of a dotted name, and where it ends."""
        words: list[_Word] = []
        end = start
        while word := self._dialect.words.match(text, start):
            arguments = _TYPE_ARGUMENTS.match(text, word.end())
            end = after = arguments.end() if arguments else word.end()
            while text[end : end + 1] == _CALLED:
                end += 1
            words.append(_Word(*word.span(), (arguments[0][1:-1] or " ") if arguments else "", end > after))
            if not (gap := self._dialect.separators.match(text, end)):
                break
            start = gap.end()
        return words, end


def split(text: str) -> list[str]:
    """At the commas outside any brackets."""
    parts, depth, start = [], 0, 0
    for bracket in _BRACKET.finditer(text):
        if bracket[0] != ",":
            depth += 1 if bracket[0] in "<([{" else -1
        elif not depth:
            parts.append(text[start : bracket.start()].strip())
            start = bracket.end()
    return [*parts, text[start:].strip()]


def _end_of(pattern: re.Pattern[str], text: str) -> int:
    match = pattern.match(text)
    return match.end() if match else 0
