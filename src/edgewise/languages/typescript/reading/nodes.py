"""Small questions about the syntax tree."""

from tree_sitter import Node

from edgewise.syntax.parsing import text

FUNCTIONS = frozenset({"arrow_function", "function_expression", "generator_function"})
NAMES = frozenset({"identifier", "member_expression"})
ASSERTIONS = frozenset({"as_expression", "satisfies_expression"})
TAKES_CONTEXT = FUNCTIONS | {
    "object",
    "array",
    "call_expression",
    "new_expression",
    "ternary_expression",
    "parenthesized_expression",
    "binary_expression",
}
"""The expressions whose meaning may depend on the type that is expected of them."""

_WRAPPERS = ASSERTIONS | {"parenthesized_expression", "non_null_expression"}
_STATEMENT_PARTS = frozenset(
    {"export_statement", "ambient_declaration", "lexical_declaration", "variable_declaration", "expression_statement"}
)


def name_of(node: Node) -> str:
    return text(node)[1:-1] if node.type == "string" else text(node)


def subject_of(node: Node) -> bytes:
    """The spelling by which checks on an expression are matched to its uses."""
    return (node.text or b"").replace(b"?.", b".").replace(b"!", b"")


def parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def first_part(node: Node) -> Node | None:
    child = node.named_child(0) if node.named_child_count else None
    while child and child.type == "comment":
        child = child.next_named_sibling
    return child


def last_name(node: Node) -> Node:
    return parts(node)[-1] if node.named_child_count else node


def keywords_of(node: Node) -> set[str]:
    return {child.type for child in node.children if not child.is_named}


def arguments_of(call: Node) -> list[Node]:
    listed = call.child_by_field_name("arguments")
    return parts(listed) if listed and listed.type == "arguments" else []


def callee_name(call: Node) -> Node | None:
    """The last name of what a call calls. That of `make(a)(b)` is `make`."""
    callee = call.child_by_field_name("function")
    if callee and callee.type == "call_expression":
        return callee_name(callee)
    return last_name(callee) if callee and callee.type in NAMES else None


def value_under(literal: Node, key: str) -> Node | None:
    """What an object literal gives under a key."""
    pairs = (part for part in literal.named_children if part.type == "pair")
    return next((each.child_by_field_name("value") for each in pairs if name_of(each.children[0]) == key), None)


def unwrapped(node: Node) -> Node:
    """An expression without the parentheses and type assertions around it."""
    while node.type in _WRAPPERS and (inner := first_part(node)):
        node = inner
    return node


def is_definition(value: Node) -> bool:
    """Whether an expression is a function or a class, which the name that it is given then defines."""
    kind = unwrapped(value).type
    return kind in FUNCTIONS or kind == "class"


def outermost(node: Node) -> Node:
    """A declaration with the keywords before it, such as `export const`."""
    while (outer := node.parent) and outer.type in _STATEMENT_PARTS:
        if node.type == "variable_declarator" and node != first_part(outer):
            break
        node = outer
    return node


def doc_comment(node: Node) -> str:
    before = node.prev_named_sibling
    if before is None or before.type != "comment" or before.end_point[0] < node.start_point[0] - 2:
        return ""
    comment = text(before)
    return comment if comment.startswith("/**") else ""
