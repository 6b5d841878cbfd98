"""Turns Go's expressions and statements into terms and uses, resolving local names on the way."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable

from tree_sitter import Node

from edgewise.languages.go import terms as t
from edgewise.languages.go import values as v
from edgewise.languages.go.repair import NEW_STAND_IN
from edgewise.languages.go.terms import Term, Use, UseKind
from edgewise.syntax.parsing import text
from edgewise.workspace.source import Source

_UNTYPED = 1
_LITERALS = ("int", "float", "imaginary", "rune", "raw_string", "interpreted_string")
_COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">=", "&&", "||"})
_UNARY = {"*": t.STAR, "&": t.ADDRESS, "<-": t.RECEIVE}
_WRAPPERS = frozenset({"parenthesized_expression", "parenthesized_type"})
_INDEXED = frozenset({"index_expression", "generic_type", "type_instantiation_expression"})
_SCOPES = (
    *("block", "if_statement", "for_statement", "expression_switch_statement"),
    *("expression_case", "default_case", "communication_case"),
)
_NO_SITE = frozenset({*v.PREDECLARED, "error", "_"})


def operands(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra] if node else []


class Walker(ABC):
    """Each handler returns the node's term, or 0 (unknown) for a statement."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.terms: list[Term] = [(t.UNKNOWN,), (t.UNTYPED,)]
        self.uses: list[Use] = []
        self.scopes: list[dict[str, int]] = []
        self.owner = 0
        self._numbers: dict[Term, int] = {}
        self.handlers: dict[str, Callable[[Node], int]] = {
            **dict.fromkeys(_SCOPES, self._scoped),
            **dict.fromkeys((*(f"{kind}_literal" for kind in _LITERALS), "true", "false", "nil", "iota"), _untyped),
            **dict.fromkeys((*_WRAPPERS, "variadic_argument", "negated_type", "literal_element"), self._inner),
            **dict.fromkeys(_INDEXED, self._index),
            **dict.fromkeys(("short_var_declaration", "receive_statement", "range_clause"), self._define),
            "identifier": lambda node: self._name(node, "value"),
            "type_identifier": lambda node: self._name(node, "type"),
            "selector_expression": lambda node: self._select(node, "value"),
            "qualified_type": lambda node: self._select(node, "type"),
            "call_expression": self._call,
            "type_conversion_expression": self._call,
            "unary_expression": self._unary,
            "binary_expression": self._binary,
            "slice_expression": lambda node: self.term(t.SLICED, self.each(operands(node))[0]),
            "type_assertion_expression": lambda node: self.term(t.VALUE, self.each(operands(node))[-1]),
            "composite_literal": lambda node: self.term(t.VALUE, self.each(operands(node))[0]),
            "keyed_element": self._keyed,
            "func_literal": lambda node: self.term(t.VALUE, self.function(node)),
            "type_switch_statement": self._type_switch,
            "pointer_type": lambda node: self._composite(node, v.POINTER),
            "slice_type": lambda node: self._composite(node, v.SLICE),
            "implicit_length_array_type": lambda node: self._composite(node, v.ARRAY),
            "map_type": lambda node: self._composite(node, v.MAP),
            "channel_type": lambda node: self._composite(node, v.CHANNEL, "".join(c.type for c in node.children[:-1])),
            "array_type": self._array,
            "function_type": self.function,
            "type_elem": self._union,
            "type_constraint": self._union,
        }

    @abstractmethod
    def function(self, node: Node) -> int:
        """Walk a signature and any body, in a scope of their own. Returns the signature's term."""

    def term(self, *term: int | str) -> int:
        number = self._numbers.get(term)
        if number is None:
            number = self._numbers[term] = len(self.terms)
            self.terms.append(term)
        return number

    def visit(self, node: Node | None) -> int:
        if node is None:
            return 0
        handlers = self.handlers
        if handler := handlers.get(node.type):
            return handler(node)
        for child in node.named_children:
            handlers.get(child.type, self.visit)(child)
        return 0

    def each(self, nodes: Iterable[Node]) -> list[int]:
        return [self.visit(node) for node in nodes] or [0]

    def spread(self, count: int, values: list[int]) -> list[int]:
        """One term for each of `count` names that are given these values."""
        return values if len(values) == count else [self.term(t.RESULT, values[0], str(i)) for i in range(count)]

    def named(self, node: Node, kind: UseKind) -> tuple[int, Use | None]:
        """The term of a callee or an embedded type, and the use of its last name."""
        while node.type in _WRAPPERS and (inner := operands(node)):
            node = inner[0]
        if node.type in _INDEXED:
            base, *rest = operands(node)
            term, use = self.named(base, "indexed-call" if kind == "call" else kind)
            return self.term(t.INDEX, term, *self._indices(rest)), use
        count = len(self.uses)
        if node.type in ("identifier", "type_identifier"):
            term = self._name(node, kind)
        elif node.type in ("selector_expression", "qualified_type"):
            term = self._select(node, kind)
        else:
            return self.visit(node), None
        return term, self.uses[-1] if len(self.uses) > count else None

    def _use(self, kind: UseKind, node: Node, name: str, term: int) -> None:
        if name:
            self.uses.append(Use(kind, *self.source.position(node.start_point), name, self.owner, term))

    def _name(self, node: Node, kind: UseKind | None) -> int:
        name = text(node)
        for scope in reversed(self.scopes):
            if name in scope:
                term = scope[name]
                operator = self.terms[term][0]
                if kind and operator in (t.NAMED, t.ALIAS):
                    self._use(kind, node, name, term)
                elif kind == "call" and operator not in (t.PARAMETER, t.RECEIVER_PARAMETER):
                    self._use("local-call", node, name, term)
                return term
        name = "new" if name == NEW_STAND_IN else name
        term = self.term(t.NAME, name)
        if kind and (name not in _NO_SITE or kind == "call" or kind == "embed"):
            self._use(kind, node, name, term)
        return term

    def _select(self, node: Node, kind: UseKind) -> int:
        children = node.named_children
        operand, name = children[0], text(children[-1])
        base = self._name(operand, None) if operand.type == "package_identifier" else self.visit(operand)
        term = self.term(t.SELECT, base, name)
        self._use(kind, children[-1], name, term)
        return term

    def _call(self, node: Node) -> int:
        first, *rest = operands(node)
        listed = rest.pop() if rest else None
        # `*f[T](x)` is parsed as a conversion to `*f[T]`, which Go would have in parentheses.
        stars = 0
        while first.type == "pointer_type":
            first, stars = operands(first)[0], stars + 1
        callee, use = self.named(first, "call")
        if rest and rest[0].type == "type_arguments":
            callee = self.term(t.INDEX, callee, *self._indices(rest))
        arguments = operands(listed) if node.type == "call_expression" else [listed] if listed else []
        dots = "..." if arguments and arguments[-1].type == "variadic_argument" else ""
        term = self.term(t.CALL, callee, dots, *[self.visit(argument) for argument in arguments])
        if use:
            use.call = term
        for _ in range(stars):
            term = self.term(t.STAR, term)
        return term

    def _index(self, node: Node) -> int:
        base, *rest = operands(node)
        return self.term(t.INDEX, self.visit(base), *self._indices(rest))

    def _indices(self, nodes: list[Node]) -> list[int]:
        return self.each(operands(nodes[0]) if nodes and nodes[0].type == "type_arguments" else nodes)

    def _inner(self, node: Node) -> int:
        return self.each(operands(node))[0]

    def _unary(self, node: Node) -> int:
        operand, operator = self._inner(node), _UNARY.get(node.children[0].type)
        return self.term(operator, operand) if operator else operand

    def _binary(self, node: Node) -> int:
        # Not by recursion: generated code joins thousands of strings.
        chain = []
        left: Node | None = node
        while left is not None and left.type == "binary_expression":
            chain.append(left)
            left = left.child_by_field_name("left")
        found = [self.visit(left)]
        for link in reversed(chain):
            right, operator = self.visit(link.child_by_field_name("right")), text(link.child_by_field_name("operator"))
            if operator in _COMPARISONS:
                found = []
            elif operator not in ("<<", ">>"):
                found.append(right)
        typed = [term for term in dict.fromkeys(found) if term != _UNTYPED] or [_UNTYPED]
        return typed[0] if len(typed) == 1 else self.term(t.EITHER, *typed)

    def _keyed(self, node: Node) -> int:
        key, *rest = operands(node)
        # A bare key is a field or a constant: a function cannot be a key.
        if key.child_count != 1 or key.children[0].type != "identifier":
            self.visit(key)
        self.each(rest)
        return 0

    def _composite(self, node: Node, kind: str, detail: str = "") -> int:
        return self.term(t.COMPOSITE, kind, detail, *self.each(operands(node))[-2 if kind == v.MAP else -1 :])

    def _array(self, node: Node) -> int:
        length = text(node.child_by_field_name("length"))
        return self._composite(node, v.ARRAY, length if length.isdecimal() else "")

    def _union(self, node: Node) -> int:
        types = self.each(children := operands(node))
        return types[0] if len(children) == 1 and children[0].type != "negated_type" else self.term(t.UNION, *types)

    def _scoped(self, node: Node) -> int:
        self.scopes.append({})
        self.each(node.named_children)
        self.scopes.pop()
        return 0

    def _define(self, node: Node) -> int:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is None or right is None or not self.scopes or all(child.type != ":=" for child in node.children):
            self.each(node.named_children)
            return 0
        names = [text(name) for name in operands(left)]
        values = self.each(operands(right) if right.type == "expression_list" else [right])
        if node.type == "range_clause":
            values = [self.term(t.RANGE, values[0], str(position)) for position in range(len(names))]
        for name, value in zip(names, self.spread(len(names), values), strict=True):
            # `:=` only assigns to a name that this scope has already, and so leaves its type alone.
            self.scopes[-1].setdefault(name, value)
        return 0

    def _type_switch(self, node: Node) -> int:
        self.scopes.append({})
        self.visit(node.child_by_field_name("initializer"))
        subject = self.visit(node.child_by_field_name("value"))
        alias = text(node.child_by_field_name("alias"))
        for case in node.named_children:
            if case.type in ("type_case", "default_case"):
                listed = [child for child in operands(case) if child.type != "statement_list"]
                types = self.each(child for child in listed if text(child) != "nil")
                narrowed = self.term(t.VALUE, types[0]) if len(listed) == 1 and types[0] else subject
                self.scopes.append({alias: narrowed})
                self.each(child for child in case.named_children if child.type == "statement_list")
                self.scopes.pop()
        self.scopes.pop()
        return 0


def _untyped(_: Node) -> int:
    return _UNTYPED
