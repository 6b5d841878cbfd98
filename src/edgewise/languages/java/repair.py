"""Rewrites what does not parse, with its positions kept: syntax that the grammar lacks, and braces left open."""

import itertools
import re
from collections.abc import Iterator

_TOKENS = re.compile(rb"""/\*.*?\*/|//[^\n]*|"{3}.*?"{3}|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|\S""", re.S)
_DISPENSABLE = re.compile(rb"(?:@[\w.]+\s*)+(?=\.\.\.)|(?<=\bcase )final\b")
_RECORD = re.compile(rb"[\w.]+\s*\(")

CHAINING = {"$his": "this", "$uper": "super"}
"""A `this(...)` or `super(...)` after other statements is respelled as a call of one of these."""


def respelled(data: bytes) -> bytes:
    """The dots in the name of a record pattern become dollars, and what tells nothing of types is blanked."""
    found = bytearray(_DISPENSABLE.sub(lambda match: re.sub(rb"\S", b" ", match[0]), data))
    tokens = _code(data)
    for place, token in enumerate(tokens[1:-1], 1):
        if token[0] in (b"case", b"instanceof"):
            for dot in _record_dots(data, tokens, place + 1):
                found[dot] = ord("$")
        elif token[0] in (b"this", b"super") and tokens[place - 1][0] in (b";", b"}") and tokens[place + 1][0] == b"(":
            found[token.start()] = ord("$")
    return bytes(found)


def _record_dots(data: bytes, tokens: list[re.Match[bytes]], first: int) -> Iterator[int]:
    """The offsets of the dots in the names of the records of the pattern that starts at a token."""
    depth = 0
    if not _RECORD.match(data, tokens[first].start()):
        return
    for token in itertools.islice(tokens, first, None):
        if token[0] == b"." and _RECORD.match(data, token.end()):
            yield token.start()
        depth += (token[0] == b"(") - (token[0] == b")")
        if token[0] == b")" and not depth:
            return


def _code(data: bytes) -> list[re.Match[bytes]]:
    return [token for token in _TOKENS.finditer(data) if not token[0].startswith((b"/*", b"//"))]


def with_braces_closed(data: bytes) -> bytes:
    """A block is taken to end where the indentation falls back. Each brace goes at a line's end, so no name moves."""
    tokens = _code(data)
    lacking = sum((token[0] == b"{") - (token[0] == b"}") for token in tokens)
    if lacking <= 0:
        return data
    pieces: list[bytes] = []
    blocks: list[int] = []
    copied = end = indentation = statement = 0
    previous = b";"
    for token in tokens:
        if (line_end := data.rfind(b"\n", end, token.start())) >= 0:
            indentation = token.start() - line_end - 1
            level = indentation + (token[0] in (b"}", b"{", b"case", b"default"))
            while lacking and len(blocks) > 1 and blocks[-1] >= level:
                pieces += data[copied:end], b"}"
                copied, lacking, previous = end, lacking - 1, b"}"
                blocks.pop()
        statement = indentation if previous in (b";", b"{", b"}") else min(statement, indentation)
        if token[0] == b"{":
            blocks.append(statement)
        elif token[0] == b"}" and blocks:
            blocks.pop()
        previous, end = token[0], token.end()
    if lacking:
        # The last statement may be unfinished too, and is dropped.
        end = max(copied, *(token.end() for token in tokens if token[0] in (b";", b"{", b"}")))
    return b"".join([*pieces, data[copied:end], b"}" * lacking])
