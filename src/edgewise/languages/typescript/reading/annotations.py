"""Reads types, whether they stand in the code or in JSDoc comments."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from edgewise.binding.terms import Ref
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.reading.grammar import IMPORT_TYPE, without_import_types
from edgewise.languages.typescript.reading.nodes import doc_comment, first_part, last_name, name_of, outermost, parts
from edgewise.languages.typescript.reading.walk import TypeHandler, Walk
from edgewise.syntax.parsing import parse, text

_TAG = re.compile(r"@(\w+)\s*(\{)?")
_TAG_NAME = re.compile(r"\s*\[?([\w$.]+)")
_TEMPLATE_NAMES = re.compile(r"\s*\[?([\w$]+(?:[ \t]*,[ \t]*[\w$]+)*)")
_CLOSURE_MARKS = re.compile(r"^\s*(?:\.\.\.|[?!])|[=?!]\s*$|\.(?=<)|\n\s*\*")
_SAME_AS = {"unknown": "any", "object": "any", "void": "null", "undefined": "null", "unique symbol": "symbol"}


class Tag(NamedTuple):
    """A tag of a JSDoc comment, with the type in its braces and the name after them."""

    kind: str
    spelled: str
    name: str


def type_arguments(walk: Walk, node: Node) -> list[Ref]:
    given = node.child_by_field_name("type_arguments")
    return [walk.type(argument) for argument in parts(given)] if given else []


def type_parameters(walk: Walk, node: Node, known: list[Ref] | None = None) -> list[Ref]:
    """Declare them in the current scope. `known` are those of an earlier declaration of the same type."""
    listed = node.child_by_field_name("type_parameters")
    refs = [*(known or ())]
    for position, each in enumerate(parts(listed) if listed else ()):
        name = text(each.child_by_field_name("name"))
        if position == len(refs):
            refs.append(walk.add(t.TypeParameter(name)))
        walk.declare(name, refs[position])
        term = walk.table.get(refs[position], t.TypeParameter)
        term.constraint = walk.type(each.child_by_field_name("constraint")) or term.constraint
        term.default = walk.type(each.child_by_field_name("value")) or term.default
    return refs


def reference(walk: Walk, node: Node, kind: t.UseKind = "type_ref") -> Ref:
    name = node.child_by_field_name("name") or node if node.type == "generic_type" else node
    term = qualified(walk, name)
    walk.use(kind, last_name(name), term)
    return walk.shared(t.Reference(term, tuple(type_arguments(walk, node))))


def qualified(walk: Walk, node: Node) -> Ref:
    if node.type == "call_expression":
        arguments = node.child_by_field_name("arguments")
        specifier = arguments and first_part(arguments)
        return walk.shared(t.Import(name_of(specifier), t.REQUIRED)) if specifier else 0
    if inner := parts(node):
        return walk.member(qualified(walk, inner[0]), text(inner[-1]))
    name = text(node)
    if name.startswith("$$$") and (match := IMPORT_TYPE.match(walk.comment or walk.file.data, node.start_byte)):
        return walk.shared(t.Import(match[2].decode(), t.REQUIRED))
    return walk.mention(name, "type")


def _combination(walk: Walk, node: Node) -> Ref:
    operator: Literal["union", "intersection"] = "union" if node.type == "union_type" else "intersection"
    found, waiting = [], [node]
    while waiting:
        each = waiting.pop()
        if each.type == node.type:
            waiting += reversed(parts(each))
        else:
            found.append(walk.type(each))
    return walk.add(t.Combination(operator, tuple(found)))


def _tuple(walk: Walk, node: Node) -> Ref:
    elements = parts(node)
    types = [walk.type(each.child_by_field_name("type") or each) for each in elements]
    spreads = [text(each).startswith("...") for each in elements]
    if not any(spreads):
        return walk.add(t.Combination("tuple", tuple(types)))
    types = [walk.operation("element", ref) if spread else ref for ref, spread in zip(types, spreads, strict=True)]
    return walk.operation("array", walk.add(t.Combination("union", tuple(types))))


def _template_type(walk: Walk, node: Node) -> Ref:
    for child in node.named_children:
        walk.type(child)
    return walk.primitive("string")


def _lookup(walk: Walk, node: Node) -> Ref:
    nodes = parts(node)
    receiver, key = walk.type(nodes[0]), walk.type(nodes[-1])
    if nodes[-1].type == "literal_type" and (name := first_part(nodes[-1])) and name.type == "string":
        walk.use("read", name, walk.member(receiver, name_of(name)))
    return walk.shared(t.Index(receiver, key))


def mapped(walk: Walk, signature: Node, clause: Node) -> Ref:
    keys = walk.type(clause.child_by_field_name("type"))
    state, name = walk.enter(), text(clause.child_by_field_name("name"))
    parameter = walk.add(t.TypeParameter(name))
    walk.declare(name, parameter)
    renamed = walk.type(clause.child_by_field_name("alias"))
    value = walk.type(signature.child_by_field_name("type"))
    walk.restore(state)
    return walk.add(t.Mapped(parameter, keys, renamed, value))


def _conditional(walk: Walk, node: Node) -> Ref:
    subject = walk.type(node.child_by_field_name("left"))
    state, outer = walk.enter(), walk.inferring
    inferred: list[Ref] = []
    walk.inferring = walk.scope, inferred
    pattern = walk.type(node.child_by_field_name("right"))
    walk.inferring = outer
    then = walk.type(node.child_by_field_name("consequence"))
    walk.restore(state)
    otherwise = walk.type(node.child_by_field_name("alternative"))
    return walk.add(t.Conditional(subject, pattern, inferred, then, otherwise))


def _infer(walk: Walk, node: Node) -> Ref:
    name, *constraint = parts(node)
    ref = walk.add(t.TypeParameter(text(name), walk.type(constraint[0]) if constraint else 0))
    scope, inferred = walk.inferring
    walk.declare(text(name), ref, scope)
    inferred.append(ref)
    return ref


def documented(walk: Walk, spelled: str) -> Ref:
    """The type that a JSDoc tag spells. It gives no sites and no symbols."""
    spelled = _CLOSURE_MARKS.sub("", spelled).strip()
    spelled = re.sub(r"\bObject<", "Record<", spelled)
    if spelled in ("", "*", "Object", "object", "Function", "any", "Array"):
        return 0
    data = f"type T = {spelled}".encode()
    root = parse("typescript", without_import_types(data))
    if root.has_error:
        return 0
    walk.comment = data
    found = walk.type(root.children[0].child_by_field_name("value"))
    walk.comment = None
    return found


def documented_type(walk: Walk, whole: Node) -> Ref:
    """The type in the `@type` tag of a declaration in JavaScript."""
    comment = "" if walk.typed else doc_comment(outermost(whole))
    if "@type " not in comment:
        return 0
    return documented(walk, next((tag.spelled for tag in tags(comment) if tag.kind == "type"), ""))


def documented_parameter(walk: Walk, tag: Tag) -> Ref:
    """Declare the type parameter of a `@template` tag."""
    ref = walk.add(t.TypeParameter(tag.name, documented(walk, tag.spelled)))
    walk.declare(tag.name, ref)
    return ref


def tags(comment: str) -> Iterator[Tag]:
    for match in _TAG.finditer(comment):
        end, depth = match.end(), 1 if match[2] else 0
        while depth and end < len(comment):
            depth += (comment[end] == "{") - (comment[end] == "}")
            end += 1
        name = (_TEMPLATE_NAMES if match[1] == "template" else _TAG_NAME).match(comment, end)
        for each in name[1].split(",") if name else [""]:
            yield Tag(match[1], comment[match.end() : end - 1] if match[2] else "", each.strip())


TYPE_HANDLERS: dict[str, TypeHandler] = {
    "type_identifier": reference,
    "nested_type_identifier": reference,
    "member_expression": reference,
    "generic_type": reference,
    "predefined_type": lambda walk, node: walk.primitive(_SAME_AS.get(text(node), text(node))),
    "literal_type": lambda walk, node: walk.visit(first_part(node)),
    "template_literal_type": _template_type,
    "this_type": lambda walk, _: walk.this,
    "array_type": lambda walk, node: walk.shared(t.Operation("array", walk.type(first_part(node)))),
    "index_type_query": lambda walk, node: walk.operation("keyof", walk.type(first_part(node))),
    "union_type": _combination,
    "intersection_type": _combination,
    "tuple_type": _tuple,
    "lookup_type": _lookup,
    "type_query": lambda walk, node: walk.visit(first_part(node)),
    "conditional_type": _conditional,
    "infer_type": _infer,
}
