"""Scans markup for tags and for the code in it. What that code means is up to each dialect."""

import re
from collections.abc import Iterator
from typing import NamedTuple

Span = tuple[int, int]

_VOID = frozenset({"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track"})
_TAG = rb"<!--.*?(?:-->|\Z)|<(?P<closes>/?)(?P<name>[A-Za-z][\w:.$-]*)"
_NEXT = {
    False: re.compile(_TAG + rb"|\{\{|(?<![\w@])@(?P<block>if|else if|for|switch|case|let)\b|\}", re.DOTALL),
    True: re.compile(_TAG + rb"|\{", re.DOTALL),
}
_ATTRIBUTE = re.compile(rb"\s*(?:(?P<end>/?>|\Z)|(?P<brace>\{)|(?P<name>[^\s=>/{]+|[/=])(?P<equals>\s*=\s*)?)")
_VALUE = re.compile(rb"\"([^\"]*)\"|'([^']*)'|([^\s>]*)")
_IN_CODE = re.compile(rb"[{}()]|\"(?:[^\"\\\n]|\\.)*\"|'(?:[^'\\\n]|\\.)*'|/\*.*?\*/", re.DOTALL)


class Attribute(NamedTuple):
    """`value` leaves out the quotes. `code` holds the insides of the braces in it, or of those in place of it."""

    name: str
    start: int
    value: Span | None
    code: list[Span]


class Opening(NamedTuple):
    name: str
    start: int
    attributes: list[Attribute]
    is_empty: bool


class Closing(NamedTuple):
    """An end tag, or with the name `}` the end of one of Angular's blocks."""

    name: str


class Code(NamedTuple):
    """The inside of braces in the text, or the head of one of Angular's blocks."""

    span: Span
    block: str = ""


def scan(data: bytes, span: Span, *, single_braces: bool) -> Iterator[Opening | Closing | Code]:
    """Code stands in `{single}` braces, or else in `{{double}}` ones."""
    position, end = span
    while match := _NEXT[single_braces].search(data, position, end):
        position = match.end()
        if match["name"] and match["closes"]:
            yield Closing(match["name"].decode())
        elif match["name"]:
            name = match["name"].decode()
            attributes, position, is_empty = _attributes(data, position, end, single_braces)
            yield Opening(name, match.start("name"), attributes, is_empty or name in _VOID)
        elif match[0] == b"}":
            yield Closing("}")
        elif match[0] in (b"{", b"{{"):
            stop = _closing(data, position, end, b"{", b"}")
            yield Code((position, stop))
            position = stop + len(match[0])
        elif match[0].startswith(b"@"):
            head, position = _block_head(data, match["block"], position, end)
            yield Code(head, match["block"].decode())


def _block_head(data: bytes, keyword: bytes, position: int, end: int) -> tuple[Span, int]:
    """`@let a = b;`, or what stands in the parentheses of any other block."""
    if keyword == b"let":
        stop = data.find(b";", position, end)
        return (position, max(stop, position)), max(stop, position)
    start = data.find(b"(", position, min(position + 3, end)) + 1
    stop = _closing(data, start, end, b"(", b")") if start else position
    return (start or position, stop), stop


def _attributes(data: bytes, position: int, end: int, single_braces: bool) -> tuple[list[Attribute], int, bool]:
    found: list[Attribute] = []
    while (match := _ATTRIBUTE.match(data, position, end)) and match["end"] is None:
        position, name = match.end(), (match["name"] or b"").decode("utf-8", "replace")
        if match["brace"] or (single_braces and match["equals"] and data.startswith(b"{", position)):
            start = position if match["brace"] else position + 1
            position = min(_closing(data, start, end, b"{", b"}") + 1, end)
            found.append(Attribute(name, max(match.start("name"), 0), None, [(start, position - 1)]))
        elif match["equals"] and (value := _VALUE.match(data, position, end)):
            position, span = value.end(), value.span(value.lastindex or 0)
            code = [each.span for each in scan(data, span, single_braces=single_braces) if isinstance(each, Code)]
            found.append(Attribute(name, match.start("name"), span, code))
        else:
            found.append(Attribute(name, match.start("name"), None, []))
    return found, match.end() if match else end, bool(match and match["end"] == b"/>")


def _closing(data: bytes, position: int, end: int, opening: bytes, closing: bytes) -> int:
    """The place of the bracket that closes one just before `position`."""
    depth = 1
    for match in _IN_CODE.finditer(data, position, end):
        depth += (match[0] == opening) - (match[0] == closing)
        if not depth:
            return match.start()
    return end
