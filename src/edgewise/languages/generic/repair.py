"""Parses text that a grammar gets wrong, by rewriting it first. Every byte keeps its place."""

import re

from tree_sitter import Node

from edgewise.languages.generic.dialect import Dialect
from edgewise.syntax.parsing import parse

_NO_LINE_END = re.compile(rb"[^\n]")
_MOST_TRIES = 16


def parsed(data: bytes, dialect: Dialect) -> Node:
    """All repairs are made. A rescue is tried only if text was lost, and kept only if it leaves no syntax error."""
    for pattern, text in dialect.repairs:
        data = _rewritten(data, pattern, text)
    root = parse(dialect.grammar, data)
    milder = data
    has_lost_text = dialect.rescues and (root.has_error or re.search(dialect.skipped.encode(), data, re.MULTILINE))
    for pattern in dialect.rescues if has_lost_text else ():
        other = _rewritten(data, pattern, "")
        if other != data and not parse(dialect.grammar, other).has_error:
            blanked = [match.span(1) for match in re.finditer(pattern.encode(), data, re.MULTILINE)]
            return parse(dialect.grammar, _with_least_lost(other, milder, blanked, dialect.grammar))
        milder = other
    return root


def _with_least_lost(rescued: bytes, milder: bytes, blanked: list[tuple[int, int]], grammar: str) -> bytes:
    """Put back each stretch of several lines that causes no error as the milder rescue left it."""
    stretches = [(start, end) for start, end in blanked if b"\n" in milder[start:end]]
    for start, end in stretches[:_MOST_TRIES]:
        fuller = rescued[:start] + milder[start:end] + rescued[end:]
        if not parse(grammar, fuller).has_error:
            rescued = fuller
    return rescued


def _rewritten(data: bytes, pattern: str, text: str) -> bytes:
    """The text, and then spaces, stand in place of the pattern's group."""

    def replacement(match: re.Match[bytes]) -> bytes:
        start, end = (place - match.start() for place in match.span(1))
        return match[0][:start] + text.encode() + _NO_LINE_END.sub(b" ", match[1])[len(text) :] + match[0][end:]

    return re.sub(pattern.encode(), replacement, data, flags=re.MULTILINE)
