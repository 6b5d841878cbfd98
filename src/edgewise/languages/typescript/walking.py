"""What the parts of the one walk over a file share: where it stands, and what it has collected."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from tree_sitter import Node

from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.table import Scope, Table
from edgewise.languages.typescript.terms import Ref, UseKind
from edgewise.syntax.facts import Definition, Definitions, SymbolKind, Trait
from edgewise.syntax.parsing import one_line, text
from edgewise.workspace.source import Source

FUNCTIONS = frozenset({"arrow_function", "function_expression", "generator_function"})
_WRAPPERS = frozenset({"parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"})
_STATEMENT_PARTS = frozenset(
    {"export_statement", "ambient_declaration", "lexical_declaration", "variable_declaration", "expression_statement"}
)
_MARGIN = re.compile(r"^[ \t]*\*[ \t]?", re.MULTILINE)
_LONGEST_SIGNATURE = 2000


class Guard(NamedTuple):
    """A check on the expression spelled `subject`. The other fields are those of `Narrowed`."""

    subject: bytes
    check: Literal["instanceof", "predicate", "typeof", "equals", "in"]
    test: Ref
    key: str
    holds: bool


class Naming(NamedTuple):
    """What names a function or class that is written as an expression. `whole` is the declaration around both."""

    node: Node
    whole: Node
    kind: SymbolKind = "function"
    parent: Definition | None = None
    owner: str = ""
    this: Ref = 0


class Walk(ABC):
    """`parent` is the symbol that new ones go under, and `source` the one that sites belong to."""

    def __init__(self, source: Source, *, typed: bool) -> None:
        self.file = source
        self.typed = typed
        self.table = Table()
        self.terms = self.table.terms
        self.add = self.table.add
        self.shared = self.table.shared
        self.definitions = Definitions(source.path, source.path.rpartition("/")[2].split(".")[0], source.line_count)
        self.symbols: dict[str, Definition] = {}
        self.top = self.scope = Scope(None, hoists=True)
        self.parent = self.definitions.module
        self.source = ""
        self.function: t.Function | None = None
        self.this: Ref = 0
        self.enclosing_class: Ref = 0
        self.guards: dict[bytes, tuple[Guard, ...]] = {}
        self.in_comment = False
        self.uses: list[tuple[UseKind, tuple[int, int], str, str, Ref, int, bool]] = []
        self.call_terms: dict[int, Ref] = {}
        self.assignments: list[tuple[Ref, Ref]] = []
        self.attachments: list[tuple[Ref, str, Ref]] = []
        self.prototypes: list[tuple[Ref, Ref]] = []
        self.second_names: list[tuple[tuple[int, int], Ref]] = []
        self.stores: list[tuple[Ref, Ref]] = []
        self.calls: list[tuple[str, Ref]] = []
        self.opaque_bodies: list[tuple[int, int]] = []
        self.is_module = False
        self.commonjs: Ref = 0
        self.handlers: dict[str, Callable[[Node, Ref], Ref | None]] = {}

    @abstractmethod
    def type(self, node: Node | None) -> Ref: ...

    @abstractmethod
    def callable(self, node: Node, context: Ref = 0, naming: Naming | None = None) -> Ref: ...

    @abstractmethod
    def signatures(self, body: Node, shape: Ref) -> None:
        """Take in the members of an interface or an object type."""

    def visit(self, node: Node | None, context: Ref = 0) -> Ref:
        """Take in a statement or an expression. `context` is the type that is expected of it."""
        if node is None:
            return 0
        handler = self.handlers.get(node.type)
        if handler:
            return handler(node, context) or 0
        for child in node.named_children:
            self.visit(child)
        return 0

    def on(self, handler: Callable[[Node, Ref], Ref | None], kinds: str) -> None:
        self.handlers.update(dict.fromkeys(kinds.split(), handler))

    def use(self, kind: UseKind, node: Node, term: Ref, count: int = -1, spread: bool = False) -> None:
        if not self.in_comment and not node.is_missing:
            self.uses.append((kind, node.start_point, name_of(node), self.source, term, count, spread))

    def declare(self, name: str, ref: Ref, scope: Scope | None = None) -> None:
        (scope or self.scope).declared.setdefault(name, []).append(ref)
        if self.guards:
            self.forget(name.encode())

    def forget(self, subject: bytes) -> None:
        """Drop what checks have shown of an expression, and of its members."""
        below = subject + b"."
        self.guards = {key: each for key, each in self.guards.items() if key != subject and not key.startswith(below)}

    def member(self, receiver: Ref, name: str) -> Ref:
        return self.shared(t.Member, receiver, name)

    def operation(self, operator: str, operand: Ref) -> Ref:
        return operand and self.shared(t.Operation, operator, operand)

    def define(
        self, name: Node, kind: SymbolKind, whole: Node, end: Node | None, naming: Naming | None = None
    ) -> Definition:
        """Add a symbol whose signature runs from the start of `whole` to that of `end`."""
        outer = outermost(whole)
        first = outer
        while (before := first.prev_named_sibling) and before.type == "decorator":
            first = before
        made = self.definitions.add(
            name_of(name),
            kind,
            self.file.position(name.start_point),
            (first.start_point[0] + 1, whole.end_point[0] + 1),
            (naming and naming.parent) or self.parent,
            owner=naming.owner if naming else "",
        )
        self.symbols[self.local_id(made)] = made
        self.describe(made, whole, end)
        if comment := doc_comment(first):
            made.doc = _MARGIN.sub("", comment[3:-2]).strip() or None
        if self.function and not (naming and naming.parent):
            mark(made, "local")
        if first is not outer or any(node.child_by_field_name("decorator") for node in (outer, whole)):
            mark(made, "decorated")
        return made

    def describe(self, definition: Definition, whole: Node, end: Node | None) -> None:
        start = next((child for child in whole.children if child.type not in ("decorator", "comment")), whole)
        stop = min(end.start_byte if end else whole.end_byte, start.start_byte + _LONGEST_SIGNATURE)
        spelled = self.file.data[start.start_byte : stop].decode("utf-8", "replace")
        definition.signature = one_line(spelled).removesuffix("=>").rstrip(" ;,=")

    def local_id(self, definition: Definition) -> str:
        return definition.id[len(self.file.path) + 2 :]

    def state(self) -> tuple[Any, ...]:
        return self.scope, self.parent, self.source, self.function, self.this, self.enclosing_class, self.guards

    def restore(self, state: tuple[Any, ...]) -> None:
        self.scope, self.parent, self.source, self.function, self.this, self.enclosing_class, self.guards = state

    def enter(self, definition: Definition | None, *, hoists: bool = False) -> tuple[Any, ...]:
        """Open a scope, inside a symbol if one is given. Returns the state to restore."""
        state = self.state()
        self.scope = Scope(self.scope, hoists=hoists)
        if definition:
            self.parent, self.source = definition, self.local_id(definition)
        return state


def mark(definition: Definition, trait: Trait) -> None:
    if trait not in definition.traits:
        definition.traits += (trait,)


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
