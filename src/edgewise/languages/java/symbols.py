"""Makes the symbol of a declaration: its signature, doc, annotations and traits."""

import re

from tree_sitter import Node

from edgewise.languages.java.layout import is_test
from edgewise.languages.java.nodes import ANNOTATIONS, Modifiers, dotted, javadoc, last_name
from edgewise.languages.java.shapes import ABSTRACT, PRIVATE, PROTECTED, PUBLIC
from edgewise.syntax.facts import Decorator, Definition, Definitions, SymbolKind, Trait
from edgewise.syntax.parsing import one_line, text
from edgewise.workspace.source import Source

CONSTRUCTORS = ("constructor_declaration", "compact_constructor_declaration")
_INERT = re.compile(r"Override|Deprecated|SuppressWarnings|SafeVarargs|FunctionalInterface|Nullable|No[nt][nN]ull")
_TESTING = re.compile(r"\w*Test|Test(Factory|Template)|(Before|After)(Each|All|Class|Method)?")
_SERIALIZATION = ("readObject", "readObjectNoData", "readResolve", "writeObject", "writeReplace", "serialVersionUID")


class Symbols:
    """`data` is the text that was parsed. While `in_code`, what is declared is local."""

    def __init__(self, source: Source, data: bytes) -> None:
        name = source.path.rpartition("/")[2].removesuffix(".java")
        self.definitions = Definitions(source.path, name, source.line_count)
        self.module = self.definitions.module
        self.module.traits = ("test",) if is_test(source.path) else ()
        self.in_code = False
        self._source = source
        self._data = data

    def define(
        self, node: Node, name: Node, kind: SymbolKind, parent: Definition, modifiers: Modifiers, overload: str = ""
    ) -> Definition:
        span = node.start_point[0] + 1, node.end_point[0] + 1
        position = self._source.position(name.start_point)
        definition = self.definitions.add(text(name), kind, position, span, parent, overload=overload)
        definition.signature = self._signature(node, name, modifiers.node)
        definition.doc = javadoc(node)
        if modifiers.node and modifiers.annotations:
            names = (each.child_by_field_name("name") for each in modifiers.node.children if each.type in ANNOTATIONS)
            definition.decorators = tuple([self._decorator(each) for each in names if each])
        reachable = parent is self.module or "exported" in parent.traits
        traits: dict[Trait, object] = {
            "abstract": modifiers.flags & ABSTRACT,
            "constructor": node.type in CONSTRUCTORS,
            "decorated": not all(map(_INERT.fullmatch, modifiers.annotations)),
            "entry": kind == "method" and definition.name == "main" and not modifiers.flags & PRIVATE,
            "exported": reachable and modifiers.flags & (PUBLIC | PROTECTED),
            "local": self.in_code or "local" in parent.traits,
            "special": definition.name in _SERIALIZATION or node.type == "annotation_type_element_declaration",
            "test": "test" in parent.traits or any(map(_TESTING.fullmatch, modifiers.annotations)),
        }
        definition.traits = tuple(trait for trait, holds in traits.items() if holds)
        return definition

    def _decorator(self, name: Node) -> Decorator:
        line, column = self._source.position(last_name(name).start_point)
        return Decorator(line, column, dotted(name))

    def _signature(self, node: Node, name: Node, modifiers: Node | None) -> str:
        """The declaration up to its body or its value, without its annotations."""
        body = node.child_by_field_name("body") or name.next_sibling
        end = body.start_byte if body and body.type.endswith(("body", "block", "=", ",")) else node.end_byte
        start = modifiers.end_byte if modifiers else node.start_byte
        words = [child.type for child in modifiers.children if not child.is_named] if modifiers else []
        return one_line(" ".join([*words, self._data[start:end].decode("utf-8", "replace").rstrip(";")]))
