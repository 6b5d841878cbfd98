"""Reads types, paths and generics off the syntax tree."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from tree_sitter import Node

from edgewise.languages.rust.shapes import UNKNOWN_TERM, Term
from edgewise.syntax.parsing import text

UNIT_TERM = Term("()")
SELF_TERM = Term("path", ("Self",))
COMMENTS = frozenset({"line_comment", "block_comment"})
_NOISE = COMMENTS | {"attribute_item", "inner_attribute_item", "lifetime", "label", "mutable_specifier"}
_SCOPED = ("scoped_identifier", "scoped_type_identifier")
_GENERIC = {"generic_type": "type", "generic_type_with_turbofish": "type", "generic_function": "function"}
WORDS = frozenset({"identifier", "type_identifier", "primitive_type", "self", "super", "crate", "metavariable"})
PATHS = WORDS | {*_SCOPED, *_GENERIC}


class Lines:
    """Turns a byte offset into a line and a column."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._ascii = data.isascii()
        self._starts = [0, *(match.end() for match in re.finditer(b"\n", data))]

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset)
        start = self._starts[line - 1]
        return line, 1 + (offset - start if self._ascii else len(self._data[start:offset].decode("utf-8", "ignore")))


def word(node: Node | None) -> str:
    return text(node).removeprefix("r#")


def parts(node: Node | None) -> list[Node]:
    """The named children that carry meaning."""
    return [child for child in node.named_children if child.type not in _NOISE] if node else []


def reference_form(node: Node) -> str:
    return "&mut" if any(child.type == "mutable_specifier" for child in node.children) else "&"


def receiver_name(receiver: Node) -> str:
    """The last word of a variable or a field, and else nothing."""
    return word(receiver if receiver.type == "identifier" else receiver.child_by_field_name("field"))


def receiver_evidence(receiver: Node) -> str:
    while receiver.type == "field_expression":
        receiver = receiver.children[0]
    return "declared-type" if receiver.type == "self" else "inferred-type"


def segments(node: Node | None) -> list[tuple[Node | None, Node | None]]:
    """A path's segments, each with its type arguments. The first is None after a leading `::`, or may be a `<T>`."""
    found: list[tuple[Node | None, Node | None]] = []
    arguments = None
    while node is not None and (node.type in _SCOPED or node.type in _GENERIC):
        if node.type in _GENERIC:
            arguments = node.child_by_field_name("type_arguments")
            node = node.child_by_field_name(_GENERIC[node.type])
        else:
            found.append((node.child_by_field_name("name"), arguments))
            node, arguments = node.child_by_field_name("path"), None
    found.append((node, arguments))
    return found[::-1]


def term(node: Node | None) -> Term:
    if node is None:
        return UNKNOWN_TERM
    kind = node.type
    if kind in WORDS:
        return Term("path", (name,)) if (name := word(node)) != "_" else UNKNOWN_TERM
    if kind in PATHS:
        return _path(node)
    if kind in ("reference_type", "pointer_type"):
        form = reference_form(node) if kind == "reference_type" else "*"
        return Term(form, (), (term(node.child_by_field_name("type")),))
    if kind in ("tuple_type", "unit_type"):
        inner = terms(node)
        return inner[0] if len(inner) == 1 and node.children[-2].type != "," else Term("()", (), inner)
    if kind == "array_type":
        form = "[;]" if node.child_by_field_name("length") else "[]"
        return Term(form, (), (term(node.child_by_field_name("element")),))
    if kind in ("dynamic_type", "abstract_type", "bounded_type"):
        inner = terms(node)
        return Term("dyn", (), tuple(b for each in inner for b in (each.arguments if each.form == "dyn" else (each,))))
    if kind == "function_type":
        output = node.child_by_field_name("return_type")
        return Term("fn", (), (*terms(node.child_by_field_name("parameters")), term(output) if output else UNIT_TERM))
    if kind == "type_binding":
        return Term("=", (word(node.child_by_field_name("name")),), (term(node.child_by_field_name("type")),))
    if kind in ("higher_ranked_trait_bound", "parameter"):
        return term(node.child_by_field_name("type"))
    return UNKNOWN_TERM


def terms(node: Node | None) -> tuple[Term, ...]:
    return tuple(map(term, parts(node)))


def bracketed(node: Node) -> tuple[Term, ...]:
    """The type in `<T>` or `<T as U>`, and then the trait."""
    inner = parts(node)
    return terms(inner[0] if inner and inner[0].type == "qualified_type" else node) or (UNKNOWN_TERM,)


def _path(node: Node) -> Term:
    path = segments(node)
    first = path[0][0]
    if first is not None and first.type == "bracketed_type":
        return Term("as", tuple(word(name) for name, _ in path[1:]), bracketed(first))
    arguments = next((given for _, given in reversed(path) if given), None)
    return Term("path", tuple(word(name) for name, _ in path), terms(arguments))


def generics(node: Node) -> tuple[dict[str, Term], list[tuple[Term, Term]]]:
    """An item's type and constant parameters with their defaults, and each bound that it states."""
    defaults: dict[str, Term] = {}
    clauses: list[tuple[Term, Term]] = []
    for parameter in parts(node.child_by_field_name("type_parameters")):
        if parameter.type != "lifetime_parameter":
            name = word(parameter.child_by_field_name("name"))
            defaults[name] = term(parameter.child_by_field_name("default_type"))
            clauses += _clauses(Term("path", (name,)), parameter)
    for child in node.named_children:
        if child.type == "where_clause":
            for predicate in parts(child):
                clauses += _clauses(term(predicate.child_by_field_name("left")), predicate)
    return defaults, [*clauses, *_clauses(SELF_TERM, node)]


def _clauses(subject: Term, node: Node) -> list[tuple[Term, Term]]:
    return [(subject, bound) for bound in terms(node.child_by_field_name("bounds")) if bound.form != "?"]


def use_leaves(node: Node | None, prefix: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str, Node | None]]:
    """Each path in a `use` tree, with the name that it binds (`*` for a glob) and the node of its last segment."""
    if node is None:
        return
    if node.type == "use_list":
        for child in parts(node):
            yield from use_leaves(child, prefix)
        return
    named = node.child_by_field_name("path") if node.type in ("scoped_use_list", "use_as_clause") else node
    if node.type == "use_wildcard":
        named = next(iter(parts(node)), None)
    path = segments(named) if named or node.type == "scoped_use_list" else []
    names = (*prefix, *(word(name) for name, _ in path))
    if node.type == "scoped_use_list":
        yield from use_leaves(node.child_by_field_name("list"), names)
    elif names:
        names = names[:-1] if prefix and names[-1] == "self" else names
        alias = "*" if node.type == "use_wildcard" else word(node.child_by_field_name("alias"))
        yield names, alias or names[-1], path[-1][0] if path else None
