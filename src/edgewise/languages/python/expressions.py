"""Reads expressions: each becomes a term, and each name in it a use."""

from collections.abc import Callable, Hashable
from functools import cache
from typing import Any, cast

from tree_sitter import Node

from edgewise.binding.sites import Arguments
from edgewise.languages.python import terms as t
from edgewise.languages.python.scopes import Scope
from edgewise.languages.python.shapes import Use
from edgewise.syntax.facts import Definitions
from edgewise.syntax.parsing import grammar, parse, text
from edgewise.workspace.source import Source

_OPERATORS = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "truediv",
    "//": "floordiv",
    "%": "mod",
    "**": "pow",
    "@": "matmul",
    "&": "and",
    "|": "or",
    "^": "xor",
    "<<": "lshift",
    ">>": "rshift",
    "==": "eq",
    "!=": "ne",
    "<": "lt",
    "<=": "le",
    ">": "gt",
    ">=": "ge",
    "in": "contains",
    "not in": "contains",
}
_BUILT_IN_PROTOCOLS = {name: f"__{name}__" for name in ("len", "iter", "next", "str", "repr", "hash", "bool", "abs")}
_ADDERS = {"append": 0, "add": 0, "appendleft": 0, "insert": 1, "setdefault": 1, "extend": 0}
_NOTABLE_CALLS = frozenset({"super", *_BUILT_IN_PROTOCOLS, *_ADDERS})
_SPECIAL_ARGUMENTS = frozenset({"keyword_argument", "list_splat", "dictionary_splat", "comment", "line_continuation"})
_BEFORE_TESTS = (b"if ", b"not ", b"and ", b"or ", b"assert ", b"while ", b"if (", b"not (")
_NO_GUARDS = frozenset({"hasattr", "getattr", "callable", "len", "any", "all"})
_PLAIN = (t.OPAQUE, t.BUILT, t.NONE, t.CONTAINER, t.TUPLE)


class ExpressionReader:
    """`source_id` is the local id of the symbol around the place being read."""

    def __init__(self, source: Source, module_name: str) -> None:
        self.source = source
        self.definitions = Definitions(source.path, module_name, source.line_count)
        self.terms = t.Terms()
        self.scope = Scope("module", None, self.definitions.module, self.terms)
        self.scopes = [self.scope]
        self.source_id = ""
        self.uses: list[Use] = []
        self.calls: list[tuple[str, int, list[int], dict[str, int]]] = []
        self.added: dict[int, list[int]] = {}
        self.tested: list[int] = []
        self._quoted: tuple[int, int] | None = None
        self._data = source.data
        self._is_ascii = source.text.isascii()
        self._readers = _readers_of(cast(Hashable, type(self)))
        self._string = self.terms.add(t.BUILT, (), "str")

    def value(self, node: Node | None) -> int:
        """Read any node. A method `read_TYPE` takes the nodes of that type, and the rest are only looked into."""
        if node is None:
            return t.ANYTHING
        if reader := self._readers.get(node.kind_id):
            return reader(self, node)
        readers = self._readers
        for child in node.named_children:
            readers.get(child.kind_id, ExpressionReader.value)(self, child)
        return t.ANYTHING

    def use(
        self,
        kind: str,
        node: Node,
        name: str,
        term: int,
        receiver: int = -1,
        receiver_name: str = "",
        arguments: Arguments | None = None,
    ) -> None:
        row, offset = node.start_point
        if self._quoted:
            row, offset = self._quoted[0] + row, offset + (0 if row else self._quoted[1])
        line, column = (row + 1, offset + 1) if self._is_ascii else self.source.position((row, offset))
        self.uses.append(Use(kind, line, column, name, self.source_id, term, receiver, receiver_name, arguments))

    def implicit(self, node: Node, method: str, receiver: int) -> None:
        if self.terms.table[receiver][0] not in _PLAIN:
            self.use("dispatch", node, method, t.ANYTHING, receiver)

    def named(self, node: Node, kind: str, arguments: Arguments | None = None) -> int:
        """Read a name or an attribute as a use of some kind, and anything else as a value."""
        shape = node.type
        if shape == "identifier":
            return self.read_identifier(node, "reference" if kind == "base" else kind, arguments)
        if shape == "attribute" or shape == "member_type":
            return self.read_attribute(node, kind, arguments)
        if shape in ("list_splat", "parenthesized_expression", "type") and node.named_child_count == 1:
            # The grammar binds the star of `*a.b()` to `a` alone.
            return self.named(node.named_children[0], kind, arguments)
        return self.value(node)

    def read_identifier(self, node: Node, kind: str = "reference", arguments: Arguments | None = None) -> int:
        name = self._data[node.start_byte : node.end_byte].decode()
        scope = self.scope
        term = scope.read(name)
        if kind != "reference" or not (scope.kind == "function" and name in scope.variables):
            self.use(kind, node, name, term, -1, "", arguments)
        return term

    def read_attribute(self, node: Node, kind: str = "reference", arguments: Arguments | None = None) -> int:
        children = node.children
        holder, last = children[0], children[-1]
        name = self._data[last.start_byte : last.end_byte].decode()
        if holder.type == "identifier" and kind != "type_ref":
            receiver = self.read_identifier(holder)
            receiver_name = self._data[holder.start_byte : holder.end_byte].decode()
        else:
            receiver = self.named(holder, "qualifier" if kind in ("type_ref", "qualifier") else "base")
            receiver_name = _receiver_name(holder)
        term = self.terms.add(t.ATTRIBUTE, (receiver,), name)
        if kind != "qualifier" and name:
            self.use(kind, last, name, term, receiver, receiver_name, arguments)
        return self.scope.state.get(term, term)

    def read_integer(self, node: Node) -> int:
        return self.terms.add(t.BUILT, (), "int")

    read_float = read_true = read_false = read_integer

    def read_none(self, node: Node) -> int:
        return self.terms.add(t.NONE, ())

    def read_string(self, node: Node) -> int:
        if self._data[node.start_byte] in b"\"'":
            return self._string
        for child in node.named_children:
            if child.type == "interpolation":
                self.value(child)
        return self.terms.add(t.BUILT, (), "bytes") if "b" in text(node.child(0)).lower() else self._string

    def read_concatenated_string(self, node: Node) -> int:
        return [self.value(child) for child in parts(node)][-1]

    def read_parenthesized_expression(self, node: Node) -> int:
        return [t.ANYTHING, *(self.value(child) for child in parts(node))][-1]

    def read_await(self, node: Node) -> int:
        return self.terms.add(t.AWAITED, (self.read_parenthesized_expression(node),))

    def read_keyword_argument(self, node: Node) -> int:
        return self.value(node.child_by_field_name("value"))

    def read_call(self, node: Node) -> int:
        children = node.children
        function, listed = children[0], children[-1]
        plain: list[Node] = []
        keywords: dict[str, Node] = {}
        spread: list[Node] = []
        placed = -1  # how many arguments come before the first `*`
        for argument in listed.named_children if listed.type == "argument_list" else (listed,):
            shape = argument.type
            if shape not in _SPECIAL_ARGUMENTS:
                plain.append(argument)
            elif shape == "keyword_argument":
                pair = argument.children
                keywords[self._data[pair[0].start_byte : pair[0].end_byte].decode()] = pair[-1]
            elif shape.endswith("splat"):
                placed = len(plain) if placed < 0 and shape == "list_splat" else placed
                spread.append(argument)
        uses, value = self.uses, self.value
        arguments = Arguments(len(plain), tuple(keywords), bool(spread))
        callee = self.named(function, "call", arguments)
        use = uses[-1] if uses and uses[-1].arguments is arguments else None
        if use is None:
            self.implicit(listed, "__call__", callee)
        elif use.name == "cast" and len(plain) == 2:
            typed = self.terms.add(t.TYPED, (self.annotation(plain[0]),))
            value(plain[1])
            return typed
        positional = list(map(value, plain))
        by_keyword = dict(zip(keywords, map(value, keywords.values()), strict=True)) if keywords else {}
        for argument in spread:
            value(argument)
        if placed >= 0:
            del positional[placed:]
        if use and positional and self._data.endswith(_BEFORE_TESTS, 0, node.start_byte):
            self._note_test(use.name, positional[0])
        if use and use.name in _NOTABLE_CALLS and (term := self._notable_call(use, function, positional)):
            return term
        if use and (positional or by_keyword):
            self.calls.append((use.name, callee, positional, by_keyword))
        return self.terms.add(t.CALL, (callee, *positional[:2]))

    def _note_test(self, function: str, subject: int) -> None:
        """Any function may be a type guard. `isinstance` of a plain name is followed by `checks`."""
        is_followed = function == "isinstance" and self.terms.table[subject][0] not in (t.ITEM, t.ATTRIBUTE)
        if function not in _NO_GUARDS and not is_followed:
            self.tested.append(subject)

    def _notable_call(self, use: Use, function: Node, positional: list[int]) -> int | None:
        name = use.name
        if use.receiver < 0:
            if name == "super":
                return self.terms.add(t.SUPER, (positional[0] if positional else self.enclosing_class(),))
            if name in _BUILT_IN_PROTOCOLS and len(positional) == 1:
                self.implicit(function, _BUILT_IN_PROTOCOLS[name], positional[0])
        elif _ADDERS.get(name) == len(positional) - 1:
            added = self.terms.add(t.ITERATED, (positional[0],)) if name == "extend" else positional[-1]
            self.added.setdefault(use.receiver, []).append(added)
        return None

    def enclosing_class(self) -> int:
        scope: Scope | None = self.scope
        while scope and scope.kind != "class":
            scope = scope.parent
        return self.terms.add(t.DEFINED, (), local_id(scope.symbol.id)) if scope else t.ANYTHING

    def read_subscript(self, node: Node) -> int:
        holder, *keys = parts(node)
        container = self.named(holder, "base")
        self.implicit(node.children[1], "__getitem__", container)
        for key in keys:
            self.value(key)
        index: int | str | None = None
        if len(keys) == 1 and keys[0].type == "slice":
            index = ":"
        elif len(keys) == 1 and len(digits := text(keys[0])) == 1 and digits in "0123456789":
            index = int(digits)
        return self.terms.add(t.ITEM, (container,), index)

    def read_binary_operator(self, node: Node) -> int:
        operator = node.child_by_field_name("operator") or node
        left, right = self.value(node.children[0]), self.value(node.children[-1])
        method = operator_method(operator.type)
        self.implicit(operator, method, left)
        return self.terms.add(t.OPERATED, (left, right), method)

    def read_comparison_operator(self, node: Node) -> int:
        operands = [self.value(child) for child in parts(node)]
        for number, operator in enumerate(node.children_by_field_name("operators")[: len(operands) - 1]):
            if operator.type in _OPERATORS:
                self.implicit(operator, operator_method(operator.type), operands[number + operator.type.endswith("in")])
        return self.terms.add(t.BUILT, (), "bool")

    def read_boolean_operator(self, node: Node) -> int:
        first = self.value(node.children[0])
        operator = node.child_by_field_name("operator")
        second = self.assuming(node.children[0], text(operator) == "and", node.children[-1])
        return self.terms.union((first, second))

    def read_conditional_expression(self, node: Node) -> int:
        inner = parts(node)
        if len(inner) != 3:
            return self.read_parenthesized_expression(node)
        self.value(inner[1])
        return self.terms.union((self.assuming(inner[1], True, inner[0]), self.assuming(inner[1], False, inner[2])))

    def assuming(self, condition: Node, holds: bool, node: Node) -> int:
        checks = self.checks(condition, holds)
        if not checks:
            return self.value(node)
        state = self.scope.state
        before = {key: state.get(key) for key in checks}
        state.update(checks)
        term = self.value(node)
        for key, earlier in before.items():
            if earlier is None:
                state.pop(key, None)
            else:
                state[key] = earlier
        return term

    def checks(self, condition: Node | None, holds: bool) -> dict[str | int, int]:
        """What `isinstance` has shown once a condition, read already, is known to hold or fail."""
        if condition is None or self._data.find(b"isinstance", condition.start_byte, condition.end_byte) < 0:
            return {}
        kind, inner = condition.type, parts(condition)
        if kind in ("not_operator", "parenthesized_expression"):
            return self.checks(inner[0], holds == (kind != "not_operator")) if inner else {}
        if kind == "boolean_operator" and (text(condition.child_by_field_name("operator")) == "and") == holds:
            return self.checks(inner[0], holds) | self.checks(inner[-1], holds)
        if kind == "call" and holds and text(inner[0]) == "isinstance" and len(given := parts(inner[-1])) == 2:
            return self.checked(given[0], self.quietly(given[1]))
        return {}

    def checked(self, subject: Node, class_term: int) -> dict[str | int, int]:
        if subject.type == "named_expression":
            subject = subject.children[0]
        if subject.type not in ("identifier", "attribute"):
            return {}
        term = self.quietly(subject)
        key = text(subject) if subject.type == "identifier" else self.attribute_key(subject)
        return {key: self.terms.add(t.CHECKED, (term, class_term))}

    def attribute_key(self, node: Node) -> int:
        return self.terms.add(t.ATTRIBUTE, (self.quietly(node.children[0]),), text(node.children[-1]))

    def quietly(self, node: Node) -> int:
        """The term of something that is read already, without its uses."""
        if node.type not in ("identifier", "attribute", "tuple", "binary_operator", "parenthesized_expression"):
            return t.ANYTHING
        uses, calls = len(self.uses), len(self.calls)
        term = self.value(node) if b"lambda" not in (node.text or b"") else t.ANYTHING
        del self.uses[uses:], self.calls[calls:]
        return term

    def read_tuple(self, node: Node) -> int:
        items = parts(node)
        if len(items) > 8 or any(item.type == "list_splat" for item in items):
            return self.read_list(node)
        return self.terms.add(t.TUPLE, tuple([self.value(item) for item in items]))

    read_expression_list = read_tuple

    def read_list(self, node: Node) -> int:
        elements = [
            self.terms.add(t.ITERATED, (self.named(item, "reference"),))
            if item.type == "list_splat"
            else self.value(item)
            for item in parts(node)
        ]
        return self.container("tuple" if node.type == "expression_list" else node.type, elements)

    read_set = read_list

    def read_dictionary(self, node: Node) -> int:
        keys, values = [], []
        for item in parts(node):
            keys.append(self.value(item.children[0]) if item.type == "pair" else t.ANYTHING)
            values.append(self.value(item.children[-1] if item.type == "pair" else item))
        return self.container("dict", values, keys)

    def container(self, kind: str, elements: list[int], keys: list[int] | None = None) -> int:
        """An empty one gets a term of its own, so that what is added to it can be told from the others'."""
        contents = (self.terms.union(elements), *([] if keys is None else [self.terms.union(keys)]))
        if elements:
            return self.terms.add(t.CONTAINER, contents, kind)
        reserved = self.terms.reserve()
        self.terms.table[reserved] = (t.CONTAINER, contents, kind)
        return reserved

    def annotation(self, node: Node | None) -> int:
        """Read a type expression. The term is of the type itself, and not of an instance."""
        if node is None:
            return t.ANYTHING
        kind, inner = node.type, parts(node)
        if kind in ("identifier", "attribute", "member_type"):
            return self.named(node, "type_ref")
        if kind == "string":
            return self._quoted_annotation(node)
        if kind in ("generic_type", "subscript"):
            given = parts(inner[1]) if kind == "generic_type" else inner[1:]
            generic, name = self.annotation(inner[0]), text(inner[0]).rpartition(".")[2]
            as_types = 0 if name == "Literal" else 1 if name == "Annotated" else len(given)
            arguments = [self.annotation(argument) for argument in given[:as_types]]
            for argument in given[as_types:]:
                self.value(argument)
            return self.terms.add(t.GENERIC, (generic, *arguments))
        if kind in ("type", "union_type", "binary_operator", "parenthesized_expression"):
            return self.terms.union([self.annotation(child) for child in inner] or [t.ANYTHING])
        if kind in ("list", "tuple", "splat_type", "list_splat", "constrained_type"):
            for child in inner:
                self.annotation(child)
            return t.ANYTHING
        return self.terms.add(t.BUILT, (), "...") if kind == "ellipsis" else self.value(node)

    def _quoted_annotation(self, node: Node) -> int:
        content = node.child(1)
        if self._quoted or node.child_count != 3 or content is None or content.named_child_count:
            return t.ANYTHING
        quoted = b"(" + (content.text or b"") + b")"
        root = parse("python", quoted)
        if root.has_error or root.named_child_count != 1 or b"lambda" in (content.text or b""):
            return t.ANYTHING
        self._quoted, self._data = (content.start_point[0], content.start_point[1] - 1), quoted
        term = self.annotation(root.named_children[0])
        self._quoted, self._data = None, self.source.data
        return term


@cache
def _readers_of(reader: Hashable) -> dict[int, Callable[[Any, Node], int]]:
    language = grammar("python")
    kinds = {number: language.node_kind_for_id(number) for number in range(language.node_kind_count)}
    return {
        number: method
        for number, kind in kinds.items()
        if language.node_kind_is_named(number) and (method := getattr(reader, f"read_{kind}", None))
    }


def parts(node: Node) -> list[Node]:
    """The named children, without comments and line continuations."""
    return [child for child in node.named_children if not child.is_extra or child.is_error]


def operator_method(operator: str) -> str:
    return f"__{_OPERATORS.get(operator, 'add')}__"


def local_id(symbol_id: str) -> str:
    return symbol_id.partition("::")[2]


def _receiver_name(node: Node) -> str:
    """The last name in a receiver: `cart` in `self.cart`, `get_cart` in `get_cart()`, `cart` in `carts[0]`."""
    kind = node.type
    if kind == "call":
        return _receiver_name(node.children[0])
    if kind == "subscript":
        return _receiver_name(node.children[0]).removesuffix("s")
    return text(node) if kind == "identifier" else text(node.children[-1]) if kind == "attribute" else ""
