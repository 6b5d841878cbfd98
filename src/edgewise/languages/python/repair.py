"""Keeps a syntax error from costing more than its own line.

tree-sitter recovers from most errors in place, but an unclosed bracket or quote can swallow the definitions after it.
Python's own parser says exactly which line is at fault, so that line is completed, or else blanked. Nothing moves.
"""

import ast
import re
import warnings

from tree_sitter import Node

from edgewise.syntax.parsing import first_error_line, parse

_MOST_REPAIRS = 12
_LARGEST_REPAIRED = 2**20
_GENERIC_HEAD = re.compile(rb"(?m)^[ \t]*(?:class|(?:async )?def|type) +[\w\x80-\xff]+ *\[")
_MARKS = re.compile(rb"""#.*|"[^"\n]*"|'[^'\n]*'|[][(),:=*]""")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


def parse_repaired(data: bytes) -> tuple[Node, bytes, int | None]:
    """The best tree, the text that it is of, and the line of the first syntax error."""
    root = parse("python", data)
    if not root.has_error or len(data) > _LARGEST_REPAIRED:
        return root, data, first_error_line(root)
    if (plain := _without_type_defaults(data)) != data:
        root = parse("python", plain)
        if not root.has_error:
            return root, data, None
        data = plain
    lines = data.decode("utf-8", "replace").split("\n")
    first_line = None
    best, tried = (root, data), set()
    for _ in range(_MOST_REPAIRS):
        number = _faulty_line(lines, root)
        if number is None:
            break
        first_line = first_line or number
        lines[number - 1] = _blanked(lines, number) if number in tried else _completed(lines, number)
        tried.add(number)
        data = "\n".join(lines).encode()
        root = parse("python", data)
        best = (root, data) if _damage(root) < _damage(best[0]) else best
        if not root.has_error:
            break
    return *best, first_line or first_error_line(best[0])


def _without_type_defaults(data: bytes) -> bytes:
    """The grammar lacks the defaults of type parameters, so `T = int` is parsed as the bound `T : int`."""
    plain = bytearray(data)
    for head in _GENERIC_HEAD.finditer(data):
        depth, seen, blank_from = 1, b"", 0
        for mark in _MARKS.finditer(data, head.end()):
            depth += (mark[0] in b"([") - (mark[0] in b")]")
            if depth == 0 or (depth == 1 and mark[0] == b","):
                if blank_from:
                    plain[blank_from : mark.start()] = re.sub(rb"[^\n]", b" ", data[blank_from : mark.start()])
                seen, blank_from = b"", 0
            elif depth == 1 and mark[0] == b"=" and b"*" in seen:
                blank_from = mark.start()
            elif depth == 1 and mark[0] == b"=":
                plain[mark.start()] = ord("|" if b":" in seen else ":")
            elif depth == 1 and mark[0] in b":*":
                seen += mark[0]
            if depth == 0:
                break
    return bytes(plain)


def _faulty_line(lines: list[str], root: Node) -> int | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse("\n".join(lines))
    except SyntaxError as error:
        # Python may stumble earlier, over syntax that is newer than it is.
        suspect = first_error_line(root) or 1
        near = root.descendant_for_point_range((suspect - 1, 0), (suspect - 1, 0))
        while near and near.parent and near.parent.type != "module":
            near = near.parent
        line = error.lineno or suspect
        is_plausible = line >= (near.start_point[0] if near else 0) or "never closed" in error.msg
        return min(line if is_plausible else suspect, len(lines))
    except (ValueError, MemoryError):
        return None
    return None


def _completed(lines: list[str], number: int) -> str:
    line = lines[number - 1]
    closers: list[str] = []
    quote = ""
    for position, character in enumerate(line):
        if quote:
            quote = "" if character == quote else quote
        elif character in "'\"":
            quote = character
        elif character == "#":
            line = line[:position]
            break
        elif character in _CLOSERS:
            closers.append(_CLOSERS[character])
        elif closers and character == closers[-1]:
            closers.pop()
    ending = ":" if _opens_block(lines, number) else ""
    return line.rstrip().removesuffix(":") + quote + "".join(reversed(closers)) + ending


def _blanked(lines: list[str], number: int) -> str:
    line = lines[number - 1]
    if line.strip() in ("pass", "if 1:"):
        return ""
    return line[: _indent(line)] + ("if 1:" if _opens_block(lines, number) else "pass")


def _opens_block(lines: list[str], number: int) -> bool:
    following = next((line for line in lines[number:] if line.strip()), "")
    return _indent(following) > _indent(lines[number - 1])


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _damage(node: Node) -> int:
    """How many bytes lie in error nodes."""
    if node.is_error or node.is_missing:
        return 1 + node.end_byte - node.start_byte
    return sum(_damage(child) for child in node.children if child.has_error)
