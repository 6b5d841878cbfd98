"""Reads types, whether they stand in the code or in JSDoc comments."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from tree_sitter import Node

from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.grammar import IMPORT_TYPE, without_import_types
from edgewise.languages.typescript.terms import Ref, UseKind
from edgewise.languages.typescript.walking import Walk, first_part, name_of, parts
from edgewise.syntax.parsing import parse, text
from edgewise.workspace.source import Source

_TAG = re.compile(r"@(\w+)\s*(\{)?")
_TAG_NAME = re.compile(r"\s*\[?([\w$.]+)")
_TEMPLATE_NAMES = re.compile(r"\s*\[?([\w$]+(?:[ \t]*,[ \t]*[\w$]+)*)")
_CLOSURE_MARKS = re.compile(r"^\s*(?:\.\.\.|[?!])|[=?!]\s*$|\.(?=<)|\n\s*\*")
_SAME_AS = {"unknown": "any", "object": "any", "void": "null", "undefined": "null", "unique symbol": "symbol"}


class Annotations(Walk):
    def __init__(self, source: Source, *, typed: bool) -> None:
        super().__init__(source, typed=typed)
        self._inferred: list[Ref] = []
        self._inferring = self.scope
        self._unaltered = source.data
        self._types: dict[str, Callable[[Node], Ref]] = {
            "type_identifier": self.reference,
            "nested_type_identifier": self.reference,
            "member_expression": self.reference,
            "generic_type": self.reference,
            "predefined_type": lambda node: self.shared(t.Primitive, _SAME_AS.get(text(node), text(node))),
            "literal_type": lambda node: self.visit(first_part(node)),
            "template_literal_type": self._template_type,
            "this_type": lambda _: self.this,
            "array_type": lambda node: self.shared(t.Operation, "array", self.type(first_part(node))),
            "index_type_query": lambda node: self.operation("keyof", self.type(first_part(node))),
            "union_type": lambda node: self._combination("union", node),
            "intersection_type": lambda node: self._combination("intersection", node),
            "tuple_type": self._tuple,
            "lookup_type": self._lookup,
            "type_query": lambda node: self.visit(first_part(node)),
            "function_type": self.callable,
            "constructor_type": self._constructor,
            "object_type": self._object,
            "conditional_type": self._conditional,
            "infer_type": self._infer,
        }
        self.on(lambda node, _: self.type(node), "type_annotation type_arguments")

    def type(self, node: Node | None) -> Ref:
        if node is None:
            return 0
        if handler := self._types.get(node.type):
            return handler(node)
        # What is left only wraps a type, as parentheses and annotations do.
        found = 0
        for child in node.named_children:
            found = self.type(child) or found
        return found

    def type_arguments(self, node: Node) -> list[Ref]:
        given = node.child_by_field_name("type_arguments")
        return [self.type(argument) for argument in parts(given)] if given else []

    def type_parameters(self, node: Node, known: list[Ref] | None = None) -> list[Ref]:
        """Declare them in the current scope. `known` are those of an earlier declaration of the same type."""
        listed = node.child_by_field_name("type_parameters")
        nodes = parts(listed) if listed else []
        refs = [*(known or ())]
        refs += [self.add(t.TypeParameter()) for _ in nodes[len(refs) :]]
        for each, ref in zip(nodes, refs, strict=False):
            self.declare(text(each.child_by_field_name("name")), ref)
            term = self.terms[ref]
            term.constraint = self.type(each.child_by_field_name("constraint")) or term.constraint
            term.default = self.type(each.child_by_field_name("value")) or term.default
        return refs

    def reference(self, node: Node, kind: UseKind = "type_ref") -> Ref:
        name = node.child_by_field_name("name") or node if node.type == "generic_type" else node
        term = self.qualified(name)
        self.use(kind, last_name(name), term)
        arguments = self.type_arguments(node)
        return self.add(t.Reference(term, arguments)) if arguments else self.shared(t.Reference, term)

    def qualified(self, node: Node) -> Ref:
        if node.type == "call_expression":
            arguments = node.child_by_field_name("arguments")
            specifier = arguments and first_part(arguments)
            return self.shared(t.Import, name_of(specifier), t.REQUIRED) if specifier else 0
        if inner := parts(node):
            return self.member(self.qualified(inner[0]), text(inner[-1]))
        name = text(node)
        if name.startswith("$$$") and (match := IMPORT_TYPE.match(self._unaltered, node.start_byte)):
            return self.shared(t.Import, match[2].decode(), t.REQUIRED)
        return self.table.mention(self.scope, name, "type")

    def _combination(self, operator: Any, node: Node) -> Ref:
        found, waiting = [], [node]
        while waiting:
            each = waiting.pop()
            if each.type == node.type:
                waiting += reversed(parts(each))
            else:
                found.append(self.type(each))
        return self.add(t.Combination(operator, found))

    def _tuple(self, node: Node) -> Ref:
        elements = parts(node)
        types = [self.type(each.child_by_field_name("type") or each) for each in elements]
        spreads = [text(each).startswith("...") for each in elements]
        if not any(spreads):
            return self.add(t.Combination("tuple", types))
        types = [self.operation("element", ref) if spread else ref for ref, spread in zip(types, spreads, strict=True)]
        return self.operation("array", self.add(t.Combination("union", types)))

    def _template_type(self, node: Node) -> Ref:
        for child in node.named_children:
            self.type(child)
        return self.shared(t.Primitive, "string")

    def _lookup(self, node: Node) -> Ref:
        types = [self.type(each) for each in parts(node)]
        return self.shared(t.Index, types[0], types[-1])

    def _constructor(self, node: Node) -> Ref:
        return self.add(t.Shape("literal", members={t.CONSTRUCT: [self.callable(node)]}))

    def _object(self, node: Node) -> Ref:
        signature = first_part(node)
        clause = signature and signature.type == "index_signature" and first_part(signature)
        if signature and clause and clause.type == "mapped_type_clause":
            keys = self.type(clause.child_by_field_name("type"))
            state, parameter = self.enter(None), self.add(t.TypeParameter())
            self.declare(text(clause.child_by_field_name("name")), parameter)
            renamed = self.type(clause.child_by_field_name("alias"))
            value = self.type(signature.child_by_field_name("type"))
            self.restore(state)
            return self.add(t.Mapped(parameter, keys, renamed, value))
        shape = self.add(t.Shape("literal", name=self.parent.name if self.parent.kind == "type" else ""))
        self.signatures(node, shape)
        return shape

    def _conditional(self, node: Node) -> Ref:
        subject = self.type(node.child_by_field_name("left"))
        state, outer = self.enter(None), (self._inferred, self._inferring)
        inferred: list[Ref] = []
        self._inferred, self._inferring = inferred, self.scope
        pattern = self.type(node.child_by_field_name("right"))
        self._inferred, self._inferring = outer
        then = self.type(node.child_by_field_name("consequence"))
        self.restore(state)
        otherwise = self.type(node.child_by_field_name("alternative"))
        return self.add(t.Conditional(subject, pattern, inferred, then, otherwise))

    def _infer(self, node: Node) -> Ref:
        name, *constraint = parts(node)
        ref = self.add(t.TypeParameter(self.type(constraint[0]) if constraint else 0))
        self.declare(text(name), ref, self._inferring)
        self._inferred.append(ref)
        return ref

    def documented(self, spelled: str) -> Ref:
        """The type that a JSDoc tag spells. It gives no sites and no symbols."""
        spelled = _CLOSURE_MARKS.sub("", spelled).strip()
        spelled = re.sub(r"\bObject<", "Record<", spelled)
        if spelled in ("", "*", "Object", "object", "Function", "any", "Array"):
            return 0
        data = f"type T = {spelled}".encode()
        root = parse("typescript", without_import_types(data))
        if root.has_error:
            return 0
        self.in_comment, self._unaltered = True, data
        found = self.type(root.children[0].child_by_field_name("value"))
        self.in_comment, self._unaltered = False, self.file.data
        return found

    def template(self, name: str, constraint: str) -> Ref:
        """Declare the type parameter of a `@template` tag."""
        self.declare(name, ref := self.add(t.TypeParameter(self.documented(constraint))))
        return ref


def last_name(node: Node) -> Node:
    return parts(node)[-1] if node.named_child_count else node


def tags(comment: str) -> Iterator[tuple[str, str, str]]:
    """Each tag of a JSDoc comment, with the type in its braces and the name after them."""
    for match in _TAG.finditer(comment):
        end, depth = match.end(), 1 if match[2] else 0
        while depth and end < len(comment):
            depth += (comment[end] == "{") - (comment[end] == "}")
            end += 1
        name = (_TEMPLATE_NAMES if match[1] == "template" else _TAG_NAME).match(comment, end)
        for each in name[1].split(",") if name else [""]:
            yield match[1], comment[match.end() : end - 1] if match[2] else "", each.strip()
