"""Reads the patterns that take a value apart."""

from collections.abc import Callable

from tree_sitter import Node

from edgewise.binding.terms import Ref
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.reading.nodes import first_part, name_of, parts
from edgewise.languages.typescript.reading.walk import Walk
from edgewise.syntax.parsing import text

Bind = Callable[[Node, Ref, Ref], object]
"""Takes what stands at a leaf of a pattern, its value, and its default."""

_WITH_DEFAULT = frozenset({"assignment_pattern", "object_assignment_pattern", "rest_pattern"})
_LEAVES = frozenset({"identifier", "shorthand_property_identifier_pattern", "member_expression"})


def pattern(walk: Walk, node: Node, value: Ref, bind: Bind, default: Ref = 0, *, reads: bool = True) -> None:
    """Each key `reads` a member of the value, unless it stands for an import."""
    kind = node.type
    if kind == "object_pattern":
        for part in parts(node):
            taken = value if part.type == "rest_pattern" else _taken(walk, key_of(part), value, reads)
            pattern(walk, part.child_by_field_name("value") or part, taken, bind)
    elif kind == "array_pattern":
        position = 0
        for part in node.children:
            if part.type == ",":
                position += 1
            elif part.type == "rest_pattern":
                pattern(walk, part, value, bind)
            elif part.is_named and part.type != "comment":
                pattern(walk, part, walk.shared(t.Index(value, walk.primitive("number", str(position)))), bind)
    elif kind in _WITH_DEFAULT:
        if inner := first_part(node):
            pattern(walk, inner, value, bind, walk.visit(node.child_by_field_name("right"), value))
    elif kind in _LEAVES:
        bind(node, value, default)
    else:
        walk.visit(node)


def key_of(part: Node) -> Node:
    return part.child_by_field_name("key") or part.child_by_field_name("left") or part


def _taken(walk: Walk, key: Node, value: Ref, reads: bool) -> Ref:
    taken = walk.member(value, name_of(key))
    if key.type == "computed_property_name":
        walk.visit(key)
    elif reads:
        walk.use("read", key, taken)
    return taken


def taken_variable(walk: Walk, taken: Ref, default: Ref) -> t.Variable:
    """In TypeScript a default must fit the type of what is taken, and so adds nothing to it."""
    defaults = [default] if default else []
    return t.Variable(values=[taken], given=defaults) if walk.typed else t.Variable(values=[taken, *defaults])


def local_pattern(walk: Walk, node: Node, value: Ref) -> None:
    """Declare a pattern's names in the current scope."""

    def bind(name: Node, taken: Ref, default: Ref) -> None:
        walk.declare(text(name), walk.add(taken_variable(walk, taken, default)))

    pattern(walk, node, value, bind)
