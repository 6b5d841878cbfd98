"""Keeps a syntax error from taking the declarations after it along."""

import re

from tree_sitter import Node

from edgewise.syntax.parsing import first_error_line, parse

NEW_STAND_IN = "_nw"
"""The grammar wants a type after `new`, where Go 1.26 allows any expression; under another name that parses."""

_NEW = re.compile(rb"(?<![\w.])(?<!func )new(?=\((?!\**(?:\[|(?:map|chan|struct|func|interface)\b)))")
_DECLARATION = re.compile(rb"^(?=(?:func|type|var|const|import)\b)", re.MULTILINE)
_MOST_PIECES = 2000
_MOST_LINES = 300


def top_level(data: bytes) -> tuple[list[Node], int | None]:
    """A file's top-level nodes, and the line of its first error. After an error only their lines and columns hold."""
    root = parse("go", data)
    if root.has_error and _NEW.search(data):
        data = _NEW.sub(NEW_STAND_IN.encode(), data)
        root = parse("go", data)
    if root.has_error and not data.endswith(b"\n"):
        root = parse("go", data := data + b"\n")
    if not root.has_error:
        return root.named_children, None
    nodes: list[Node] = []
    position = 0
    for sound in [child for child in root.named_children if _is_sound(child)]:
        nodes += [*_pieces(data, position, sound.start_byte), sound]
        position = sound.end_byte
    return nodes + _pieces(data, position, len(data)), first_error_line(root)


def _is_sound(node: Node) -> bool:
    if node.has_error or node.start_point[1] or not node.type.endswith(("_declaration", "_clause")):
        return False
    # A function's header passes for a whole declaration when its body is broken.
    following = node.next_named_sibling
    return following is None or following.type == "comment" or following.start_point[0] > node.end_point[0]


def _pieces(data: bytes, start: int, end: int) -> list[Node]:
    """Parse each declaration in a stretch by itself."""
    nodes: list[Node] = []
    if not data[start:end].strip():
        return nodes
    row, column = data.count(b"\n", 0, start), start - data.rfind(b"\n", 0, start) - 1
    for piece in _DECLARATION.split(data[start:end], _MOST_PIECES):
        nodes += parse("go", b"\n" * row + b" " * column + _mended(piece.rstrip())).named_children
        row, column = row + piece.count(b"\n"), 0
    return nodes


def _mended(piece: bytes) -> bytes:
    """The declaration as it is; or else with its braces closed, and without one line if that is what it takes."""
    if not parse("go", piece + b"\n").has_error:
        return piece + b"\n"
    closed = _closed(piece)
    parts = [child.type for child in parse("go", closed).named_children if child.type != "comment"]
    if len(parts) != 1 or not parts[0].endswith("_declaration"):
        lines = piece.split(b"\n")
        for row in range(1, len(lines)) if len(lines) <= _MOST_LINES else ():
            without = _closed(b"\n".join([*lines[:row], re.sub(rb"[^{}]", b"", lines[row]), *lines[row + 1 :]]))
            if not parse("go", without).has_error:
                return without
    return closed


def _closed(piece: bytes) -> bytes:
    return (
        piece + b"\n" * (b"//" in piece.rpartition(b"\n")[2]) + b"}" * (piece.count(b"{") - piece.count(b"}")) + b"\n"
    )
