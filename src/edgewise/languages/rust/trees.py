"""Hands a file's tree from extraction to binding, which both read it, where one process does both.

A tree takes about 26 times the memory of its code, so only the first ones are kept. The others are parsed again.
"""

from tree_sitter import Node

from edgewise.syntax.parsing import parse

_MOST_CODE_BYTES = 3_000_000


class _Trees:
    def __init__(self) -> None:
        self._by_code: dict[bytes, Node] = {}
        self._bytes = 0

    def keep(self, code: bytes, root: Node) -> None:
        if code not in self._by_code and self._bytes + len(code) <= _MOST_CODE_BYTES:
            self._by_code[code] = root
            self._bytes += len(code)

    def take(self, code: bytes) -> Node:
        if code not in self._by_code:
            return parse("rust", code)
        self._bytes -= len(code)
        return self._by_code.pop(code)


TREES = _Trees()
