"""Turns Go's expressions and statements into terms and uses, resolving local names on the way."""

from collections.abc import Callable, Iterable

from tree_sitter import Node

from edgewise.binding.terms import UNKNOWN_TERM, Ref, Table
from edgewise.languages.go import terms as t
from edgewise.languages.go.facts import Body, File, Reflection, Use, UseKind
from edgewise.languages.go.repair import NEW_STAND_IN
from edgewise.languages.go.transfers import Transfers
from edgewise.languages.go.values import PREDECLARED
from edgewise.syntax.parsing import text
from edgewise.workspace.source import Source

Handler = Callable[[Node], Ref]

UNTYPED_TERM: Ref = 1
_LITERALS = ("int", "float", "imaginary", "rune", "raw_string", "interpreted_string")
_COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">=", "&&", "||"})
_UNARY: dict[str, Callable[[Ref], t.Term]] = {"*": t.Star, "&": t.Address, "<-": t.Receive}
_WRAPPERS = frozenset({"parenthesized_expression", "parenthesized_type"})
_INDEXED = frozenset({"index_expression", "generic_type", "type_instantiation_expression"})
_NO_SITE = frozenset({*PREDECLARED, "error", "_"})


def operands(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra] if node else []


def unwrapped(node: Node) -> Node:
    while node.type in _WRAPPERS and (inner := operands(node)):
        node = inner[0]
    return node


class Walker:
    """Reads expressions and types. Those who read statements, literals and declarations add their own `handlers`.

    A handler returns the node's term, which is unknown for a statement. `owner` is the place, among the file's symbols,
    of the one around the node. `imported` collects the names that are certainly packages'.
    """

    def __init__(self, source: Source) -> None:
        self.source = source
        self.table: Table[t.Term] = Table(t.Unknown())
        self.terms = self.table.terms
        self.term = self.table.shared
        self.term(t.Untyped())
        self.body = Body(File("", "", [], self.terms, {}, {}, {}, {}))
        self.transfers = Transfers(self.body.file)
        self.scopes: list[dict[str, Ref]] = []
        self.imported: set[str] = set()
        self.owner = 0
        self.handlers: dict[str, Handler] = {
            **dict.fromkeys((*(f"{kind}_literal" for kind in _LITERALS), "true", "false", "nil", "iota"), _untyped),
            **dict.fromkeys((*_WRAPPERS, "variadic_argument", "negated_type", "literal_element"), self._first),
            **dict.fromkeys(_INDEXED, self._index),
            "identifier": lambda node: self.name(node, "value"),
            "type_identifier": lambda node: self.name(node, "type"),
            "selector_expression": lambda node: self.select(node, "value"),
            "qualified_type": lambda node: self.select(node, "type"),
            "call_expression": self._call,
            "type_conversion_expression": self._call,
            "unary_expression": self._unary,
            "binary_expression": self._binary,
            "slice_expression": lambda node: self.term(t.Sliced(self._first(node))),
            "type_assertion_expression": lambda node: self.term(t.Value(self._last(node))),
            "pointer_type": lambda node: self.term(t.PointerType(self._last(node))),
            "slice_type": lambda node: self.term(t.SliceType(self._last(node))),
            "implicit_length_array_type": self._array,
            "array_type": self._array,
            "map_type": self._map,
            "channel_type": self._channel,
            "type_elem": self._union,
            "type_constraint": self._union,
        }

    def visit(self, node: Node | None) -> Ref:
        if node is None:
            return UNKNOWN_TERM
        handlers = self.handlers
        if handler := handlers.get(node.type):
            return handler(node)
        for child in node.named_children:
            handlers.get(child.type, self.visit)(child)
        return UNKNOWN_TERM

    def each(self, nodes: Iterable[Node]) -> list[Ref]:
        return [self.visit(node) for node in nodes] or [UNKNOWN_TERM]

    def spread(self, count: int, values: list[Ref]) -> list[Ref]:
        """One term for each of `count` names that are given these values."""
        return values if len(values) == count else [self.term(t.Result(values[0], place)) for place in range(count)]

    def scope_of(self, name: str) -> dict[str, Ref] | None:
        for scope in reversed(self.scopes):
            if name in scope:
                return scope
        return None

    def use(self, kind: UseKind, node: Node, name: str, term: Ref) -> Use:
        line, column = self.source.position(node.start_point)
        use = Use(kind, line, column, name, self.owner, term)
        if name or kind == "key":
            self.body.uses.append(use)
        return use

    def name(self, node: Node, kind: UseKind | None) -> Ref:
        name = text(node)
        if scope := self.scope_of(name):
            term = scope[name]
            declared = self.terms[term]
            if kind and isinstance(declared, t.Defined | t.Alias):
                self.use(kind, node, name, term)
            elif kind in ("call", "indexed-call") and not isinstance(declared, t.TypeParameter | t.ReceiverParameter):
                self._call_local(node, name, term, is_element=kind == "indexed-call")
            return term
        name = "new" if name == NEW_STAND_IN else name
        term = self.term(t.Name(name))
        if kind and (name not in _NO_SITE or kind == "call" or kind == "embed"):
            self.use(kind, node, name, term)
        return term

    def _call_local(self, node: Node, name: str, term: Ref, *, is_element: bool) -> None:
        use = self.use("local-call", node, name, term)
        if is_element and name:
            self.body.indirect.append(self.body.uses.pop())
            use.term = self.term(t.Index(term, (UNKNOWN_TERM,)))

    def select(self, node: Node, kind: UseKind) -> Ref:
        children = node.named_children
        operand, name = children[0], text(children[-1])
        if operand.type in ("package_identifier", "identifier"):
            base = self.name(operand, None if text(operand) in self.imported else "value")
        else:
            base = self.visit(operand)
        term = self.term(t.Select(base, name))
        self.use(kind, children[-1], name, term)
        return term

    def named(self, node: Node, kind: UseKind) -> tuple[Ref, Use | None]:
        """The term of a callee or an embedded type, and the use of its last name."""
        node, uses = unwrapped(node), self.body.uses
        if node.type in _INDEXED:
            base, *rest = operands(node)
            term, use = self.named(base, "indexed-call" if kind == "call" else kind)
            return self.term(t.Index(term, self._indices(rest))), use
        count = len(uses)
        if node.type in ("identifier", "type_identifier"):
            term = self.name(node, kind)
        elif node.type in ("selector_expression", "qualified_type"):
            term = self.select(node, kind)
        else:
            return self.visit(node), None
        return term, uses[-1] if len(uses) > count else None

    def _call(self, node: Node) -> Ref:
        first, *rest = operands(node)
        listed = rest.pop() if rest else None
        # `*f[T](x)` is parsed as a conversion to `*f[T]`, which Go would have in parentheses.
        stars = 0
        while first.type == "pointer_type":
            first, stars = operands(first)[0], stars + 1
        count = len(self.body.uses)
        callee, use = self.named(first, "call")
        if first.type == "call_expression":
            self._call_result(callee, self.body.uses[count:])
        if rest and rest[0].type == "type_arguments":
            callee = self.term(t.Index(callee, self._indices(rest)))
        arguments = operands(listed) if node.type == "call_expression" else [listed] if listed else []
        spread = bool(arguments) and arguments[-1].type == "variadic_argument"
        nested = len(arguments) == 1 and unwrapped(arguments[0]).type == "call_expression"
        call = t.Call(callee, tuple([self.visit(argument) for argument in arguments]), spread, nested)
        term = self.term(call)
        if arguments:
            self.transfers.call(call)
        if use:
            use.whole = term
            if use.name == "MethodByName" and len(arguments) == 1:
                self._reflect(use, arguments[0])
        for _ in range(stars):
            term = self.term(t.Star(term))
        return term

    def _call_result(self, inner_call: Ref, uses: list[Use]) -> None:
        """In `pick()(x)`, what is returned runs at the name `pick`."""
        for use in uses:
            if use.whole == inner_call and use.kind != "key":
                self.body.indirect.append(Use("local-call", use.line, use.column, use.name, use.source, inner_call))

    def _reflect(self, use: Use, name: Node) -> None:
        selected, pieces = self.terms[use.term], _pieces(name)
        if isinstance(selected, t.Select) and any(pieces):
            made = self.terms[selected.operand]
            subject = made.arguments[0] if isinstance(made, t.Call) and made.arguments else UNKNOWN_TERM
            self.body.reflections.append(Reflection(use, subject, pieces))

    def _index(self, node: Node) -> Ref:
        base, *rest = operands(node)
        return self.term(t.Index(self.visit(base), self._indices(rest)))

    def _indices(self, nodes: list[Node]) -> tuple[Ref, ...]:
        return tuple(self.each(operands(nodes[0]) if nodes and nodes[0].type == "type_arguments" else nodes))

    def _first(self, node: Node) -> Ref:
        return self.each(operands(node))[0]

    def _last(self, node: Node) -> Ref:
        return self.each(operands(node))[-1]

    def _unary(self, node: Node) -> Ref:
        operand, operator = self._first(node), _UNARY.get(node.children[0].type)
        return self.term(operator(operand)) if operator else operand

    def _binary(self, node: Node) -> Ref:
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
        typed = [term for term in dict.fromkeys(found) if term != UNTYPED_TERM] or [UNTYPED_TERM]
        return typed[0] if len(typed) == 1 else self.term(t.Arithmetic(tuple(typed)))

    def _array(self, node: Node) -> Ref:
        length = text(node.child_by_field_name("length"))
        return self.term(t.ArrayType(length if length.isdecimal() else "", self._last(node)))

    def _map(self, node: Node) -> Ref:
        types = self.each(operands(node))
        return self.term(t.MapType(types[0], types[-1]))

    def _channel(self, node: Node) -> Ref:
        direction = "".join(child.type for child in node.children[:-1])
        return self.term(t.ChannelType(direction, self._last(node)))

    def _union(self, node: Node) -> Ref:
        children = operands(node)
        types = self.each(children)
        is_one_type = len(children) == 1 and children[0].type != "negated_type"
        return types[0] if is_one_type else self.term(t.Union(tuple(types)))


def _untyped(_: Node) -> Ref:
    return UNTYPED_TERM


def _pieces(node: Node) -> list[str]:
    """The literal parts of a string, with unknown text between each two: `"Get" + x` gives `Get` and the empty one."""
    inner = operands(node)
    if node.type.endswith("string_literal"):
        return [text(node)[1:-1]]
    if node.type == "binary_expression" and len(inner) == 2:
        left, right = _pieces(inner[0]), _pieces(inner[1])
        return [*left[:-1], left[-1] + right[0], *right[1:]]
    if node.type == "call_expression" and text(inner[0]) == "fmt.Sprintf" and (arguments := operands(inner[-1])):
        return [piece for part in _pieces(arguments[0]) for piece in part.replace("%v", "%s").split("%s")]
    return ["", ""]
