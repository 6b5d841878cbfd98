"""Small helpers over the nodes of Java's grammar."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from edgewise.languages.java.shapes import ABSTRACT, FINAL, PRIVATE, PROTECTED, PUBLIC, STATIC
from edgewise.syntax.parsing import text

CLASSES = frozenset(f"{kind}_declaration" for kind in ("class", "interface", "enum", "record", "annotation_type"))
ANNOTATIONS = ("annotation", "marker_annotation")
PRIMITIVES = ("integral_type", "floating_point_type", "boolean_type", "void_type")
TYPES = frozenset(
    {*PRIMITIVES, "type_identifier", "scoped_type_identifier", "generic_type", "array_type", "annotated_type"}
)
_FLAGS = {
    "public": PUBLIC,
    "protected": PROTECTED,
    "private": PRIVATE,
    "static": STATIC,
    "final": FINAL,
    "abstract": ABSTRACT,
}


class Modifiers(NamedTuple):
    """`annotations` are by their simple names."""

    flags: int
    annotations: dict[str, Node]
    node: Node | None = None


def modifiers_of(declaration: Node, implied: int = 0) -> Modifiers:
    node = declaration.child(0)
    if node is None or node.type != "modifiers":
        return Modifiers(implied, {})
    flags, annotations = implied, {}
    for child in node.children:
        flags |= _FLAGS.get(child.type, 0)
        if child.type in ANNOTATIONS:
            annotations[text(child.child_by_field_name("name")).rpartition(".")[2]] = child
    return Modifiers(flags, annotations, node)


def parts(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if not child.is_extra or child.is_error] if node else []


def opened(node: Node | None) -> Iterator[Node]:
    """The declarations in a body, those inside a syntax error included."""
    for child in parts(node):
        if child.type in ("ERROR", "enum_body_declarations"):
            yield from opened(child)
        else:
            yield child


def dimensions(node: Node) -> str:
    found = node.child_by_field_name("dimensions")
    return "[]" * text(found).count("[") if found else ""


def last_name(node: Node) -> Node:
    while inner := parts(node):
        node = inner[0] if node.type in ("generic_type", "array_type") else inner[-1]
    return node


def dotted(node: Node | None) -> str:
    return "".join(text(node).split())


def literal_pieces(node: Node) -> list[str]:
    """The literal parts of a string, with unknown text between each two: `"get" + x` gives `get` and the empty one."""
    inner = parts(node)
    if node.type == "string_literal":
        return [text(node).strip('"')]
    if node.type == "binary_expression" and len(inner) == 2:
        left, right = literal_pieces(inner[0]), literal_pieces(inner[1])
        return [*left[:-1], left[-1] + right[0], *right[1:]]
    return ["", ""]


def javadoc(node: Node) -> str | None:
    """That before a declaration, in either form."""
    comment, lines = node.prev_sibling, []
    while comment and comment.type == "line_comment":
        if (line := text(comment)).startswith("///"):
            lines.append(line[3:].strip())
        comment = comment.prev_sibling
    if not lines and comment and comment.type == "block_comment" and (block := text(comment)).startswith("/**"):
        return re.sub(r"(?m)^[ \t]*\*+ ?", "", block[3:-2]).strip() or None
    return "\n".join(reversed(lines)) or None
