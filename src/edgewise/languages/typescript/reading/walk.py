"""The one walk over a file: where it stands, and what it has collected. The other modules give it their handlers."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node

from edgewise.binding.project import Posting
from edgewise.binding.sites import Arguments
from edgewise.binding.terms import Ref
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.paths import DECLARATION_FILES
from edgewise.languages.typescript.reading.nodes import NAMES, doc_comment, first_part, last_name, name_of, outermost
from edgewise.languages.typescript.reading.table import Scope, ScopedTable
from edgewise.languages.typescript.terms import Members, Use, UseKind
from edgewise.syntax.facts import Decorator, Definition, Definitions, SymbolKind, Trait
from edgewise.syntax.parsing import one_line, text
from edgewise.workspace.source import Source

Handler = Callable[["Walk", Node, Ref], Ref | None]
"""Takes in a statement or an expression, given the type that is expected of it, and returns its term."""
TypeHandler = Callable[["Walk", Node], Ref]

_MARGIN = re.compile(r"^[ \t]*\*[ \t]?", re.MULTILINE)
_LONGEST_SIGNATURE = 2000


class Guard(NamedTuple):
    """A check on the expression spelled `subject`. The other fields are those of `Narrowed`."""

    subject: bytes
    check: t.Check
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


class Attachment(NamedTuple):
    """`receiver.name = …`, where the value is that of the term `variable`."""

    receiver: Ref
    name: str
    variable: Ref


class Component(NamedTuple):
    """A function that tags may call. `pattern` is its first parameter, and `declared` a type given for its props."""

    definition: Definition
    function: t.Function
    pattern: Node | None
    declared: Ref


@dataclass
class Notes:
    """What can only be settled once all of the file is known. A pair is a target and the value that it is given.

    `keys` holds the name and the whole of each field of a literal or assignment, which may become a symbol.
    `second_names` pair a literal with a shorthand property, and `second_assignments` a field with a later one of
    its name. `templates` pair a class with the options of its decorator.
    """

    assignments: list[tuple[Ref, Ref]] = field(default_factory=list)
    prototypes: list[tuple[Ref, Ref]] = field(default_factory=list)
    stores: list[tuple[Ref, Ref]] = field(default_factory=list)
    field_values: list[tuple[Ref, Ref]] = field(default_factory=list)
    attachments: list[Attachment] = field(default_factory=list)
    listeners: list[tuple[str, Ref, Ref]] = field(default_factory=list)
    calls: list[tuple[str, Ref]] = field(default_factory=list)
    keys: dict[Ref, tuple[Node, Node]] = field(default_factory=dict)
    second_names: list[tuple[Ref, Ref]] = field(default_factory=list)
    second_assignments: list[tuple[Ref, Ref]] = field(default_factory=list)
    components: list[Component] = field(default_factory=list)
    templates: list[tuple[Ref, Node]] = field(default_factory=list)
    private: set[str] = field(default_factory=set)
    hidden_bodies: list[tuple[int, int]] = field(default_factory=list)


@dataclass
class Offers:
    """What the file gives to others. `current` is where an `export` goes: the file's exports, or a namespace's."""

    exports: Members
    current: Members
    stars: list[str] = field(default_factory=list)
    globals: Members = field(default_factory=dict)
    modules: Members = field(default_factory=dict)
    listed: list[tuple[Posting[bool], str, Ref]] = field(default_factory=list)
    commonjs: Ref = 0
    is_module: bool = False


State = tuple[Scope, Definition, str, t.Function | None, Ref, Ref, dict[bytes, tuple[Guard, ...]]]


class Walk:
    """`parent` is the symbol that new ones go under, and `source` the one that sites belong to.

    `wrapped` gives the symbols of the functions that a wrapper's call is about to pass, by their nodes' ids.
    `inferring` holds the scope and the `infer` parameters of the conditional type whose pattern is being read.
    """

    def __init__(
        self, source: Source, handlers: Mapping[str, Handler], type_handlers: Mapping[str, TypeHandler], *, typed: bool
    ) -> None:
        self.file = source
        self.typed = typed
        self._handlers = handlers
        self._type_handlers = type_handlers
        self.table = ScopedTable()
        self.terms, self.add, self.shared = self.table.terms, self.table.add, self.table.shared
        self.definitions = Definitions(source.path, source.path.rpartition("/")[2].split(".")[0], source.line_count)
        self.symbols: dict[str, Definition] = {}
        self.uses: list[Use] = []
        self.notes = Notes()
        exports: Members = {}
        self.offers = Offers(exports, exports)

        self.top = self.scope = Scope(None, hoists=True)
        self.parent = self.definitions.module
        self.source = ""
        self.function: t.Function | None = None
        self.this: Ref = 0
        self.enclosing_class: Ref = 0
        self.guards: dict[bytes, tuple[Guard, ...]] = {}

        self.comment: bytes | None = None
        self.is_ambient = source.path.endswith(DECLARATION_FILES)
        self.tag_count = 0
        self.call_terms: dict[int, Ref] = {}
        self.wrapped: dict[int, Definition] = {}
        self.namespaces: dict[Ref, Scope] = {}
        self.inferring: tuple[Scope, list[Ref]] = self.top, []

    def visit(self, node: Node | None, context: Ref = 0) -> Ref:
        """Take in a statement or an expression. `context` is the type that is expected of it."""
        if node is None:
            return 0
        handler = self._handlers.get(node.type)
        if handler:
            return handler(self, node, context) or 0
        for child in node.named_children:
            self.visit(child)
        return 0

    def type(self, node: Node | None) -> Ref:
        if node is None:
            return 0
        if handler := self._type_handlers.get(node.type):
            return handler(self, node)
        # What is left only wraps a type, as parentheses and annotations do.
        found = 0
        for child in node.named_children:
            found = self.type(child) or found
        return found

    def use(self, kind: UseKind, node: Node, term: Ref, arguments: Arguments | None = None, other: Ref = 0) -> Use:
        """Note a use of a name. Until the walk ends, its line and column are those of the syntax tree."""
        row, column = node.start_point
        use = Use(kind, row, column, name_of(node), self.source, term, arguments, other)
        if self.comment is None and not node.is_missing:
            self.uses.append(use)
        return use

    def imply(self, node: Node, value: Ref, method: str) -> None:
        """Note that the language calls a method of a value, if that is written as a name."""
        if node.type in NAMES or node.type == "this":
            self.use("implied", last_name(node), self.member(value, method))

    def declare(self, name: str, ref: Ref, scope: Scope | None = None) -> None:
        (scope or self.scope).declared.setdefault(name, []).append(ref)
        if self.guards:
            self.forget(name.encode())

    def forget(self, subject: bytes) -> None:
        """Drop what checks have shown of an expression, and of its members."""
        below = subject + b"."
        self.guards = {key: each for key, each in self.guards.items() if key != subject and not key.startswith(below)}

    def mention(self, name: str, space: t.Space = "value") -> Ref:
        return self.table.mention(self.scope, name, space)

    def member(self, receiver: Ref, name: str) -> Ref:
        return self.shared(t.Member(receiver, name))

    def operation(self, operator: t.Operator, operand: Ref) -> Ref:
        return operand and self.shared(t.Operation(operator, operand))

    def primitive(self, kind: str, spelled: str | None = None) -> Ref:
        return self.shared(t.Primitive(kind, spelled))

    def field(self, value: Ref, *, fixed: bool = False) -> Ref:
        return self.add(t.Variable("", 0, [value], "field", fixed))

    def shape(self, ref: Ref) -> t.Shape:
        return self.table.get(ref, t.Shape)

    def define(
        self, name: Node, kind: SymbolKind, whole: Node, end: Node | None, naming: Naming | None = None
    ) -> Definition:
        """Add a symbol whose signature runs from the start of `whole` to that of `end`."""
        outer = first = outermost(whole)
        decorators = whole.children_by_field_name("decorator")
        if outer != whole:
            decorators = outer.children_by_field_name("decorator") + decorators
        while (before := first.prev_named_sibling) and before.type == "decorator":
            first = before
            decorators.insert(0, before)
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
        if decorators:
            mark(made, "decorated")
            made.decorators = tuple(self.decorator(first_part(each) or each) for each in decorators)
        return made

    def decorator(self, node: Node) -> Decorator:
        while node.type == "call_expression" and (callee := node.child_by_field_name("function")):
            node = callee
        return Decorator(*self.file.position(last_name(node).start_point), text(node))

    def describe(self, definition: Definition, whole: Node, end: Node | None) -> None:
        start = next((child for child in whole.children if child.type not in ("decorator", "comment")), whole)
        stop = min(end.start_byte if end else whole.end_byte, start.start_byte + _LONGEST_SIGNATURE)
        spelled = self.file.data[start.start_byte : stop].decode("utf-8", "replace")
        definition.signature = one_line(spelled).removesuffix("=>").rstrip(" ;,=")

    def local_id(self, definition: Definition) -> str:
        return definition.id[len(self.file.path) + 2 :]

    def state(self) -> State:
        return self.scope, self.parent, self.source, self.function, self.this, self.enclosing_class, self.guards

    def restore(self, state: State) -> None:
        self.scope, self.parent, self.source, self.function, self.this, self.enclosing_class, self.guards = state

    def enter(self, definition: Definition | None = None, *, hoists: bool = False) -> State:
        """Open a scope, inside a symbol if one is given. Returns the state to restore."""
        state = self.state()
        self.scope = Scope(self.scope, hoists=hoists)
        if definition:
            self.parent, self.source = definition, self.local_id(definition)
        return state


def handling(handlers: Mapping[str, Handler]) -> dict[str, Handler]:
    """A table of handlers by node type, from one whose keys may each hold several types."""
    return {kind: handler for kinds, handler in handlers.items() for kind in kinds.split()}


def mark(definition: Definition, trait: Trait) -> None:
    if trait not in definition.traits:
        definition.traits += (trait,)
