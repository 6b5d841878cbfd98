"""Parses text that a grammar gets wrong, by rewriting it first. Every byte keeps its place."""

import re

from tree_sitter import Node

from edgewise.languages.generic.dialect import Dialect
from edgewise.syntax.parsing import parse

_NO_LINE_END = re.compile(rb"[^\n]")


def parsed(data: bytes, dialect: Dialect) -> Node:
    """All repairs are made. A rescue is tried only after a syntax error, and kept only if it leaves none."""
    for pattern, text in dialect.repairs:
        data = _rewritten(data, pattern, text)
    root = parse(dialect.grammar, data)
    for pattern in dialect.rescues if root.has_error else ():
        if (other := _rewritten(data, pattern, "")) != data and not (
            rescued := parse(dialect.grammar, other)
        ).has_error:
            return rescued
    return root


def _rewritten(data: bytes, pattern: str, text: str) -> bytes:
    """The text, and then spaces, stand in place of the pattern's group."""

    def replacement(match: re.Match[bytes]) -> bytes:
        start, end = (place - match.start() for place in match.span(1))
        return match[0][:start] + text.encode() + _NO_LINE_END.sub(b" ", match[1])[len(text) :] + match[0][end:]

    return re.sub(pattern.encode(), replacement, data, flags=re.MULTILINE)
