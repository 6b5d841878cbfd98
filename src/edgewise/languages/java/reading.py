"""Where the reading of a file stands: its unit, its scopes and its steps. Types are spelled here too."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from msgspec.structs import replace
from tree_sitter import Node

from edgewise.languages.java import terms as t
from edgewise.languages.java.nodes import ANNOTATIONS, PRIMITIVES, TYPES, dimensions, parts
from edgewise.languages.java.origins import Origins, Transfers
from edgewise.languages.java.shapes import Body, Mention, MentionKind, Unit
from edgewise.languages.java.terms import UNKNOWN, At, Term
from edgewise.syntax.parsing import text
from edgewise.workspace.source import Source

Handler = Callable[[Node], Term | None]

_NO_STEPS = (t.Unknown, t.Typed, t.Local, t.TypeName)


class Declared(NamedTuple):
    """A local variable's slot and the class whose code declares it. For a local class it is just its number."""

    number: int
    owner: str


class Reader:
    """Those who read statements, expressions and classes add their `handlers`. A handler gives None for a statement.

    `names` are the local variables in scope, and under `#Name` the local classes.
    """

    def __init__(self, source: Source) -> None:
        self.source = source
        self.body = Body()
        self.unit = Unit(source.path, source.path)
        self.body.units.append(self.unit)
        self.steps = self.unit.steps
        self.names: dict[str, Declared] = {}
        self.origins = Origins()
        self.transfers = Transfers(self.origins)
        self.handlers: dict[str, Handler] = dict.fromkeys(ANNOTATIONS, self._annotation)

    def at(self, node: Node) -> At:
        line, column = self.source.position(node.start_point)
        return At(text(node), line, column)

    def implied(self, method: str, node: Node) -> At:
        """The place of a call that is not written."""
        return At(method, *self.source.position(node.start_point))

    def term(self, node: Node | None) -> Term:
        return (self.handlers.get(node.type, self.inside)(node) or UNKNOWN) if node else UNKNOWN

    def field(self, node: Node, name: str) -> Term:
        return self.term(node.child_by_field_name(name))

    def arguments(self, node: Node) -> list[Term]:
        return [self.term(argument) for argument in parts(node.child_by_field_name("arguments"))]

    def step(self, node: Node | None) -> None:
        term = self.term(node)
        if not isinstance(term, _NO_STEPS):
            self.steps.append(term)

    def inside(self, node: Node) -> None:
        for child in node.named_children:
            self.step(child)

    @contextmanager
    def scope(self, steps: list[Term] | None = None) -> Iterator[None]:
        outer = self.names, self.steps
        self.names, self.steps = self.names.copy(), self.steps if steps is None else steps
        yield
        self.names, self.steps = outer

    def slot(self, name: str) -> int:
        slot = len(self.body.slots)
        self.names[name] = Declared(slot, self.unit.owner)
        self.body.slots.append(name)
        return slot

    def declare(self, name: str, written: str, value: Term = UNKNOWN) -> None:
        # Lombok's `val` is a final `var`.
        declaration = t.Declare(self.slot(name), None if written in ("var", "val") else written, value)
        self.origins.declare(declaration)
        self.steps.append(declaration)

    def spelled(self, class_name: str) -> str:
        local = self.names.get(f"#{class_name}")
        return f"#{local.number}" if local else class_name

    def written(self, node: Node | None, kind: MentionKind | None = "type_ref") -> str:
        """A type's spelling. Its last name becomes a site of this kind, and the other names type references."""
        if node is None:
            return ""
        shape = node.type
        if shape in ("type_identifier", "identifier"):
            return self._mention(kind, self.spelled(text(node)), node)
        if shape in PRIMITIVES:
            return text(node)
        inner = []
        for child in parts(node):
            if child.type in ANNOTATIONS:
                self._annotation(child)
            else:
                inner.append(child)
        if shape == "wildcard":
            return ("-" if inner[0].type == "super" else "+") + self.written(inner[-1]) if inner else "?"
        if shape == "type_arguments":
            return f"<{','.join(map(self.written, inner))}>"
        if not inner:
            return ""
        if shape in ("scoped_type_identifier", "scoped_identifier"):
            return self._mention(kind, f"{self.written(inner[0]).partition('<')[0]}.{text(inner[-1])}", inner[-1])
        if shape == "generic_type":
            return self.written(inner[0], kind) + self.written(inner[-1])
        return self.written(inner[0], kind) + dimensions(node)

    def parameter(self, node: Node) -> tuple[str, str]:
        """A formal parameter's name and written type."""
        name, written, first = "", "", len(self.unit.mentions)
        for child in parts(node):
            if child.type in TYPES:
                written = self.written(child)
            elif child.type == "identifier":
                name = text(child)
            elif child.type == "variable_declarator":
                name, written = text(child.child_by_field_name("name")), f"{written}[]"
            else:
                self.step(child)
        if node.type == "spread_parameter":
            # At the type of `Item... items`, jdtls answers with a library's class.
            self.unit.mentions[first:] = [replace(each, ask=False) for each in self.unit.mentions[first:]]
        return name, written + dimensions(node)

    def _mention(self, kind: MentionKind | None, dotted: str, node: Node) -> str:
        if kind and dotted not in ("var", "val"):
            line, column = self.source.position(node.start_point)
            self.unit.mentions.append(Mention(kind, dotted, line, column))
        return dotted

    def _annotation(self, node: Node) -> None:
        written = self.written(node.child_by_field_name("name"))
        for argument in parts(node.child_by_field_name("arguments")):
            if argument.type == "element_value_pair" and (key := argument.child_by_field_name("key")):
                self.steps.append(t.Setting(self.at(key), written))
                self.step(argument.child_by_field_name("value"))
            else:
                self.step(argument)
