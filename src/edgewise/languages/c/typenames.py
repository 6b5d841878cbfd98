"""Reads types, qualified names and declarators from the tree."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec.structs import replace
from tree_sitter import Node

from edgewise.languages.c.shapes import CALLABLE, GLOBAL, UNKNOWN, Type

SPECIFIERS = ("struct_specifier", "class_specifier", "union_specifier", "enum_specifier")
PARAMETERS = ("parameter_declaration", "optional_parameter_declaration", "variadic_parameter_declaration")
_WORDS = frozenset(("type_identifier", "identifier", "namespace_identifier", "field_identifier", "primitive_type"))
_TEMPLATES = frozenset(("template_type", "template_function", "template_method"))
_WRAPPERS = frozenset(("parenthesized_declarator", "abstract_parenthesized_declarator", "attributed_declarator"))
_POINTERS = frozenset(
    ("pointer_declarator", "abstract_pointer_declarator", "array_declarator", "abstract_array_declarator")
)

Noting = Callable[[Type, Node], None] | None
"""Told of each name within a type that may itself be a type."""


class Declarator(NamedTuple):
    """`function` is set if a function is declared, and `type` is then what it returns."""

    name: Node | None
    type: Type
    function: Node | None
    value: Node | None


class Reader:
    """Reads a tree whose offset 0 is the text's offset `base`."""

    def __init__(self, text: str, base: int = 0) -> None:
        self._text = text
        self.base = base

    def text(self, node: Node) -> str:
        return self._text[node.start_byte + self.base : node.end_byte + self.base]

    def specified(self, declaration: Node, note: Noting = None) -> Type:
        """The type that a declaration starts with."""
        node = declaration.child_by_field_name("type")
        if node is None:
            return UNKNOWN
        found = self.type(node, note)
        for child in declaration.children:
            if child.type == "type_qualifier" and self.text(child) in ("const", "constexpr"):
                return replace(found, const=True)
        return found

    def type(self, node: Node, note: Noting = None) -> Type:
        kind = node.type
        if kind == "primitive_type":
            return Type(self.text(node))
        if kind == "type_descriptor":
            self.note_parameters(node.child_by_field_name("declarator"), note)
            return self.declarator(node.child_by_field_name("declarator"), self.specified(node, note)).type
        if kind == "sized_type_specifier":
            words = self.text(node).split()
            return Type(" ".join(w for w in words if w not in ("int", "signed", "const")).strip() or "int")
        if kind == "placeholder_type_specifier":
            return Type("auto")
        if kind in SPECIFIERS or kind in ("dependent_type", "parameter_pack_expansion"):
            inner = node.child_by_field_name("name") if kind in SPECIFIERS else node.named_child(0)
            return self.type(inner, None if node.child_by_field_name("body") else note) if inner else UNKNOWN
        found, last = self.name(node, note)
        if note and found is not UNKNOWN:
            note(found, last)
        return found

    def name(self, node: Node, note: Noting = None, owner: Type | None = None) -> tuple[Type, Node]:
        """A qualified name, and the node of its last word, which is not noted."""
        kind = node.type
        if kind in _WORDS:
            return Type(self.text(node), owner=owner), node
        inner = node.child_by_field_name("name")
        if kind == "qualified_identifier" and inner:
            if scope := node.child_by_field_name("scope"):
                owner, last = self.name(scope, note, owner)
                if note and owner is not UNKNOWN:
                    note(owner, last)
            return self.name(inner, note, owner or GLOBAL)
        if kind in _TEMPLATES and inner:
            listed = node.child_by_field_name("arguments")
            arguments = tuple(self.type(argument, note) for argument in (listed.named_children if listed else ()))
            return Type(self.text(inner), owner=owner, arguments=arguments), inner
        if kind == "dependent_name" and node.named_children:
            return self.name(node.named_children[0], note, owner)
        if kind in ("destructor_name", "operator_name"):
            return Type(_operator_name(self.text(node)), owner=owner), node
        if kind == "operator_cast":
            return Type(_operator_name(self.text(node).partition("(")[0]), owner=owner), node
        return UNKNOWN, node

    def declarator(self, node: Node | None, base: Type) -> Declarator:
        pointers = reference = 0
        function = value = None
        while node is not None:
            kind = node.type
            if kind in _POINTERS:
                if function is not None:
                    base, function, pointers, reference = CALLABLE, None, 0, 0
                else:
                    pointers += 1
            elif kind in ("function_declarator", "abstract_function_declarator"):
                function = node
            elif kind == "init_declarator":
                value = node.child_by_field_name("value")
            elif kind in ("reference_declarator", "abstract_reference_declarator"):
                reference = len(node.children[0].type)
                if function is not None:
                    base, function, pointers = CALLABLE, None, 0
                node = node.named_children[-1] if node.named_child_count else None
                continue
            elif kind in _WRAPPERS or kind == "variadic_declarator":
                node = next((c for c in node.named_children if c.type != "ms_call_modifier"), None)
                continue
            else:
                break
            node = node.child_by_field_name("declarator")
        if pointers or reference:
            base = Type(base.name, base.pointers + pointers, base.const, reference, base.owner, base.arguments)
        return Declarator(node, base, function, value)

    def note_parameters(self, declarator: Node | None, note: Noting) -> None:
        """The types within the type of a function, or of a pointer to one."""
        while note and declarator is not None:
            if declarator.type.endswith("function_declarator"):
                list(self.parameters(declarator, note))
            declarator = declarator.child_by_field_name("declarator")

    def parameters(self, function: Node, note: Noting = None) -> Iterator[tuple[Node, Declarator]]:
        listed = function.child_by_field_name("parameters")
        for node in listed.named_children if listed else ():
            if node.type in PARAMETERS:
                declared = self.declarator(node.child_by_field_name("declarator"), self.specified(node, note))
                if declared.function:
                    yield node, Declarator(declared.name, CALLABLE, None, None)
                elif declared.type.name != "void" or declared.type.pointers:
                    yield node, declared
            elif node.type == "identifier":
                yield node, Declarator(node, UNKNOWN, None, None)


def spelled(written: Type) -> str:
    """A parameter's type as it stands in an id."""
    arguments = f"<{','.join(map(spelled, written.arguments))}>" if written.arguments else ""
    const = "const " if written.const and (written.pointers or written.reference) else ""
    return f"{const}{written.name}{arguments}{'*' * written.pointers}{'&' * written.reference}"


def _operator_name(text: str) -> str:
    rest = text.removeprefix("operator").strip()
    is_word = text.startswith("operator") and (rest[:1].isalpha() or rest[:1] == "_")
    return f"operator {' '.join(rest.replace('::', ' ').split())}" if is_word else "".join(text.split())
