"""Parses a file. Where the grammar lacks a piece of syntax, that piece is respelled with its positions kept."""

import re

from tree_sitter import Node

from edgewise.syntax.parsing import parse

IMPORT_TYPE = re.compile(
    rb"(?:(?<=keyof )|(?=import\([^()]*\)(?:\.[\w$]+)+\s*[<\[]))\bimport\(\s*(['\"])([^'\"\n]*)\1[ \t]*\)"
)
"""The grammar takes `import("x").Name` only on its own, so elsewhere the import is respelled as a name of dollars."""

_COMMENTS = rb"(?:\s*(?://[^\n]*\n|/\*(?:[^*]|\*(?!/))*+\*/))*+"
_RESPELLINGS = (
    # Variance marks on type parameters.
    (re.compile(rb"(?:[<,]|\*/|\n)\s*((?:in\s+out|in|out)[ \t]+)(?=[A-Z_$][\w$]*\s*(?:[,>=]|extends\b))"), b" "),
    (re.compile(rb"\bexport\s+(type)\s*\*"), b" "),
    (re.compile(rb"<\s*(typeof import\([^()\n]*\)[\w$.]*)\s*>\("), b"T"),
    (re.compile(rb"\b(?:static|abstract)\s+(accessor|override)\s+(?:readonly\s+)?[#\w$]+[?!]?\s*[:=;]"), b" "),
    (re.compile(rb"\bfrom\s*['\"][^'\"\n]*['\"][ \t]*(with\s*\{[^{}]*\})"), b" "),
    # A generic call signature, or a member named like an operator, after one that ends without a semicolon.
    (
        re.compile(
            rb"[\w>\])}'\"](?<!=>)[ \t]*(?://[^\n]*)?\n"
            + _COMMENTS
            + rb"\s*([ \t])(?=<\s*(?:const\s+)?[A-Z]\w*\s*(?:[,=]|>\(|extends\b)|in(?:stanceof|[_\d]\w*)?\??:)"
        ),
        b";",
    ),
)
_TYPED_TAG = re.compile(rb"(?<!=)>`")
_AMPERSAND = re.compile(rb"&")


def without_import_types(data: bytes) -> bytes:
    return IMPORT_TYPE.sub(lambda match: b"$" * len(match[0]), data)


def parse_script(data: bytes, suffix: str) -> Node:
    """`suffix` is `ts`, `tsx` or `js`."""
    root = parse({"ts": "typescript", "tsx": "tsx"}.get(suffix, "javascript"), data)
    templates = _typed_templates(root, data) if suffix != "js" else []
    if not root.has_error and not templates:
        return root
    respelled = bytearray(data if suffix == "js" else without_import_types(data))
    for template in templates:
        _as_arguments(template, respelled)
    for pattern, filler in _RESPELLINGS:
        for match in pattern.finditer(data):
            _fill(respelled, *match.span(1), filler)
    for match in _AMPERSAND.finditer(data) if suffix != "ts" else ():
        if _is_stray_markup(root.descendant_for_byte_range(*match.span())):
            _fill(respelled, *match.span(), b" ")
    if suffix != "js" and respelled == data:
        return root
    # JavaScript that does not parse may carry Flow's annotations, which are mostly TypeScript's.
    again = parse("typescript" if suffix == "ts" else "tsx", bytes(respelled))
    return min((again, root) if templates else (root, again), key=_damage)


def _fill(data: bytearray, start: int, end: int, first: bytes) -> None:
    data[start:end] = re.sub(rb"[^\n]", b" ", data[start:end]).replace(b" ", first, 1)


def _typed_templates(root: Node, data: bytes) -> list[Node]:
    """The templates whose tag has type arguments, which the grammar takes for comparisons."""
    quotes = (root.descendant_for_byte_range(match.end() - 1, match.end()) for match in _TYPED_TAG.finditer(data))
    return [
        template
        for quote in quotes
        if quote and (template := quote.parent) and template.type == "template_string"
        if template.start_byte == quote.start_byte
    ]


def _as_arguments(template: Node, data: bytearray) -> None:
    """Respell a template as the list of what it substitutes."""
    start = template.start_byte
    for part in template.named_children:
        if part.type == "template_substitution":
            _fill(data, start, part.start_byte + 2, b"(" if start == template.start_byte else b",")
            start = part.end_byte - 1
    _fill(data, start, template.end_byte - 1, b"(" if start == template.start_byte else b" ")
    _fill(data, template.end_byte - 1, template.end_byte, b")")


def _is_stray_markup(node: Node | None) -> bool:
    """Whether a token is text of JSX that the grammar refuses, as it does an `&` that starts no entity."""
    error = node.parent if node and not node.is_error else node
    return bool(error and error.is_error and error.parent and error.parent.type in ("jsx_element", "string"))


def _damage(node: Node) -> int:
    if node.is_error or node.is_missing:
        return 1 + node.end_byte - node.start_byte
    return sum(_damage(child) for child in node.children if child.has_error)
