"""Parses a file. Where the grammar lacks a piece of syntax, that piece is respelled with its positions kept."""

import re

from tree_sitter import Node

from edgewise.syntax.parsing import parse

IMPORT_TYPE = re.compile(rb"\bimport\(\s*(['\"])([^'\"\n]*)\1[ \t]*\)(?=(?:\.[\w$]+)+\s*[<\[])")
"""The grammar takes no type arguments after `import("x").Name`, so the import is respelled as a name of dollars."""

_COMMENTS = rb"(?:\s*(?://[^\n]*\n|/\*(?:[^*]|\*(?!/))*+\*/))*+"
_RESPELLINGS = (
    # Variance marks on type parameters.
    (re.compile(rb"(?:[<,]|\*/|\n)\s*((?:in\s+out|in|out)[ \t]+)(?=[A-Z_$][\w$]*\s*(?:[,>=]|extends\b))"), b" "),
    (re.compile(rb"\bexport\s+(type)\s*\*"), b" "),
    (re.compile(rb"<\s*(typeof import\([^()\n]*\))\s*>\("), b"T"),
    # A generic call signature after a member that ends without a semicolon.
    (
        re.compile(
            rb"[\w>\])}'\"][ \t]*(?://[^\n]*)?\n" + _COMMENTS + rb"\s*([ \t])<(?=\s*[A-Z]\w*\s*(?:[,=]|>\(|extends\b))"
        ),
        b";",
    ),
)


def without_import_types(data: bytes) -> bytes:
    return IMPORT_TYPE.sub(lambda match: b"$" * len(match[0]), data)


def parse_script(data: bytes, suffix: str) -> Node:
    """`suffix` is `ts`, `tsx` or `js`."""
    root = parse({"ts": "typescript", "tsx": "tsx"}.get(suffix, "javascript"), data)
    if not root.has_error:
        return root
    respelled = bytearray(data if suffix == "js" else without_import_types(data))
    for pattern, filler in _RESPELLINGS:
        for match in pattern.finditer(data):
            respelled[match.start(1) : match.end(1)] = re.sub(rb"[^\n]", b" ", match[1]).replace(b" ", filler, 1)
    if suffix != "js" and respelled == data:
        return root
    # JavaScript that does not parse may carry Flow's annotations, which are mostly TypeScript's.
    return min(root, parse("typescript" if suffix == "ts" else "tsx", bytes(respelled)), key=_damage)


def _damage(node: Node) -> int:
    if node.is_error or node.is_missing:
        return 1 + node.end_byte - node.start_byte
    return sum(_damage(child) for child in node.children if child.has_error)
