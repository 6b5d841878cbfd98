"""The state of reading one file: the scope at hand, and the terms, uses and definitions found so far.

Each kind of node has a function that reads it and returns its term. Those are in `expressions`, `calls`,
`assignments`, `statements` and `definitions`; a node without one is only looked into.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from tree_sitter import Node

from edgewise.binding.sites import Arguments
from edgewise.binding.terms import UNKNOWN_TERM, Ref
from edgewise.languages.python import terms as t
from edgewise.languages.python.scopes import Scope, ScopeKind
from edgewise.languages.python.shapes import NO_RECEIVER, Class, Function, PostedCall, Store, Use, UseKind, local_id
from edgewise.syntax.facts import Definition, Definitions, Parameter
from edgewise.syntax.parsing import text
from edgewise.workspace.source import Source

Read = Callable[["Reader", Node], Ref]

_WITHOUT_METHODS = frozenset({t.Constant, t.Container, t.Tuple})


class FieldAssignment(NamedTuple):
    """An assignment to an attribute of `self`."""

    target: Node
    value: Ref
    annotated: bool


class Record(NamedTuple):
    """The fields of a class whose constructor is generated. They are `complete` if the file shows them all."""

    parameters: tuple[Parameter, ...]
    by_keyword: bool
    complete: bool


class Reader:
    """`readers` has the function for each kind of node, by its number in the grammar."""

    def __init__(self, source: Source, module_name: str, readers: Mapping[int, Read]) -> None:
        self.source = source
        self.data = source.data
        self.definitions = Definitions(source.path, module_name, source.line_count)
        self.terms = t.Terms()
        self.table = self.terms.terms
        self.term = self.terms.shared
        self.module = self.scope = Scope("module", None, self.definitions.module, self.terms)
        self.scopes = [self.scope]
        self.source_id = ""  # the local id of the symbol around the place being read
        self.quoted_at: tuple[int, int] | None = None  # where the quoted annotation being read starts
        self.uses: list[Use] = []
        self.imports: list[Ref] = []
        self.stars: list[Ref] = []
        self.exported: list[str] | None = None
        self.exports_known = True
        self.functions: dict[str, Function] = {}
        self.classes: dict[str, Class] = {}
        self.records: dict[str, Record] = {}
        self.overloads: set[str] = set()  # the functions whose last definition so far is an overload
        self.fields: dict[str, dict[str, list[FieldAssignment]]] = {}  # by class and name
        self.globals_assigned: dict[str, list[Ref]] = {}
        self.texts: dict[str, Node] = {}  # the expression last assigned to each name, in a file that reflects
        self.reflects = b"getattr" in self.data or b"globals()" in self.data or b"__dict__[" in self.data
        self.calls: list[tuple[str, PostedCall]] = []
        self.decorations: list[PostedCall] = []
        self.stores: list[Store] = []
        self.tested: list[Ref] = []
        self.hidden: list[tuple[int, int]] = []
        self._is_ascii = source.text.isascii()
        self._readers = readers

    def value(self, node: Node | None) -> Ref:
        """Read any node."""
        if node is None:
            return UNKNOWN_TERM
        readers = self._readers
        if read := readers.get(node.kind_id):
            return read(self, node)
        for child in node.named_children:
            readers.get(child.kind_id, Reader.value)(self, child)
        return UNKNOWN_TERM

    def last_value(self, node: Node) -> Ref:
        """Read a node's parts, and give the term of the last."""
        term = UNKNOWN_TERM
        for child in parts(node):
            term = self.value(child)
        return term

    def named(self, node: Node, kind: UseKind, arguments: Arguments | None = None) -> Ref:
        """Read a name or an attribute as a use of some kind, and anything else as a value."""
        shape = node.type
        if shape == "identifier":
            return self.identifier(node, "reference" if kind == "base" else kind, arguments)
        if shape == "attribute" or shape == "member_type":
            return self.attribute(node, kind, arguments)
        if shape in ("list_splat", "parenthesized_expression", "type") and node.named_child_count == 1:
            # The grammar binds the star of `*a.b()` to `a` alone.
            return self.named(node.named_children[0], kind, arguments)
        return self.value(node)

    def identifier(self, node: Node, kind: UseKind = "reference", arguments: Arguments | None = None) -> Ref:
        name = self.data[node.start_byte : node.end_byte].decode()
        scope = self.scope
        term = scope.read(name)
        if kind != "reference" or scope.kind != "function" or name not in scope.variables:
            self.use(kind, node, name, term, NO_RECEIVER, "", arguments)
        elif scope.outer.get(name) == "global":
            self.use(kind, node, name, self.term(t.Global(name)))
        return term

    def attribute(self, node: Node, kind: UseKind = "reference", arguments: Arguments | None = None) -> Ref:
        children = node.children
        holder, last = children[0], children[-1]
        name = self.data[last.start_byte : last.end_byte].decode()
        if holder.type == "identifier" and kind != "type_ref":
            receiver = self.identifier(holder)
            holder_name = self.data[holder.start_byte : holder.end_byte].decode()
        else:
            receiver = self.named(holder, "qualifier" if kind in ("type_ref", "qualifier") else "base")
            holder_name = receiver_name(holder)
        term = self.term(t.Attribute(receiver, name))
        if kind != "qualifier" and name:
            self.use(kind, last, name, term, receiver, holder_name, arguments)
        return term if kind == "write" else self.scope.state.get(term, term)

    def quietly(self, node: Node) -> Ref:
        """The term of something that is read already, without its uses."""
        if node.type not in ("identifier", "attribute", "tuple", "binary_operator", "parenthesized_expression"):
            return UNKNOWN_TERM
        uses, calls = len(self.uses), len(self.calls)
        term = self.value(node) if b"lambda" not in (node.text or b"") else UNKNOWN_TERM
        del self.uses[uses:], self.calls[calls:]
        return term

    def use(
        self,
        kind: UseKind,
        node: Node,
        name: str,
        term: Ref,
        receiver: int = NO_RECEIVER,
        holder_name: str = "",
        arguments: Arguments | None = None,
    ) -> None:
        row, offset = node.start_point
        if self.quoted_at:
            row, offset = self.quoted_at[0] + row, offset + (0 if row else self.quoted_at[1])
        line, column = (row + 1, offset + 1) if self._is_ascii else self.source.position((row, offset))
        self.uses.append(Use(kind, line, column, name, self.source_id, term, receiver, holder_name, arguments))

    def operator(self, node: Node, method: str, receiver: Ref) -> None:
        """Note that the language runs a special method here."""
        if receiver and type(self.table[receiver]) not in _WITHOUT_METHODS:
            self.use("operator", node, method, UNKNOWN_TERM, receiver)

    def hashed(self, node: Node, key: Ref) -> None:
        """Note that a value is put into a set or a dict, or looked for in one."""
        self.operator(node, "__hash__", key)
        self.operator(node, "__eq__", key)

    def condition(self, node: Node | None) -> Ref:
        """Read an expression whose truth is tested."""
        term = self.value(node)
        if node and node.type in ("identifier", "attribute"):
            self.operator(node, "__bool__", term)
        return term

    def constant(self, type_name: str) -> Ref:
        return self.term(t.Constant(type_name))

    def bind(self, name: str, term: Ref) -> None:
        scope = self.scope
        scope.bind(name, term)
        if scope.outer.get(name) == "global":
            self.globals_assigned.setdefault(name, []).append(term)
        elif name in scope.outer:
            owner = scope.parent
            while owner and (owner.kind == "class" or name in owner.outer):
                owner = owner.parent
            if owner:
                owner.bindings.append((name, term))

    def enter(self, kind: ScopeKind, symbol: Definition) -> Scope:
        self.scope = Scope(kind, self.scope, symbol, self.terms)
        self.scopes.append(self.scope)
        return self.scope

    def leave(self) -> None:
        self.scope = self.scope.parent or self.scope

    def enclosing_class(self) -> Ref:
        scope: Scope | None = self.scope
        while scope and scope.kind != "class":
            scope = scope.parent
        return self.term(t.Defined(local_id(scope.symbol.id), True)) if scope else UNKNOWN_TERM


def parts(node: Node) -> list[Node]:
    """The named children, without comments and line continuations."""
    return [child for child in node.named_children if not child.is_extra or child.is_error]


def literal_name(node: Node) -> str:
    """The content of a plain string that could be a name, and else nothing."""
    if node.type != "string" or node.child_count != 3:
        return ""
    content = text(node.child(1))
    return content if content.isidentifier() else ""


def receiver_name(node: Node) -> str:
    """The last name in a receiver: `cart` in `self.cart`, `get_cart` in `get_cart()`, `cart` in `carts[0]`."""
    kind = node.type
    if kind == "call":
        return receiver_name(node.children[0])
    if kind == "subscript":
        return receiver_name(node.children[0]).removesuffix("s")
    return text(node) if kind == "identifier" else text(node.children[-1]) if kind == "attribute" else ""
