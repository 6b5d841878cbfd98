"""Reads what binds or fills a variable: functions' parameters, statements and composite literals."""

from tree_sitter import Node

from edgewise.binding.terms import UNKNOWN_TERM, Ref
from edgewise.languages.go import terms as t
from edgewise.languages.go.facts import UseKind
from edgewise.languages.go.walking import Handler, Walker, operands, unwrapped
from edgewise.syntax.facts import Definition, Parameter
from edgewise.syntax.parsing import text

_SCOPES = (
    *("block", "if_statement", "for_statement", "expression_switch_statement"),
    *("expression_case", "default_case", "communication_case"),
)


class Statements:
    """`bodies` collects the byte ranges of the functions' bodies."""

    def __init__(self, walker: Walker) -> None:
        self.bodies: list[tuple[int, int]] = []
        self._walker = walker
        self._terms = walker.terms
        self._transfers = walker.transfers
        self._function = ""
        self._callable_results: list[int] = []

    def handlers(self) -> dict[str, Handler]:
        return {
            **dict.fromkeys(_SCOPES, self._scoped),
            **dict.fromkeys(("short_var_declaration", "receive_statement", "range_clause"), self._define),
            **dict.fromkeys(("inc_statement", "dec_statement"), self._increment),
            "assignment_statement": self._assignment,
            "send_statement": self._send,
            "return_statement": self._return,
            "type_switch_statement": self._type_switch,
            "composite_literal": self._composite_literal,
            "func_literal": lambda node: self._walker.term(t.Value(self.function(node))),
            "function_type": self.function,
        }

    def function(self, node: Node, symbol: Definition | None = None, receiver: dict[str, Ref] | None = None) -> Ref:
        """Walk a signature and any body, in a scope of their own. Returns the signature's term."""
        walker, scope = self._walker, receiver or {}
        types, parameters = self.parameters(node.child_by_field_name("parameters"), scope, symbol)
        result = node.child_by_field_name("result")
        if result and result.type != "parameter_list":
            results = [walker.visit(result)]
        else:
            results = self.parameters(result, scope)[0]
        if symbol:
            symbol.parameters = tuple(parameters)
        if body := node.child_by_field_name("body"):
            self._body(body, scope, symbol, results)
        variadic = bool(parameters) and parameters[-1].passing == "rest"
        return walker.term(t.FunctionType(tuple(types), tuple(results), variadic))

    def _body(self, body: Node, scope: dict[str, Ref], symbol: Definition | None, results: list[Ref]) -> None:
        outer = self._function, self._callable_results
        self._function = symbol.id if symbol else ""
        is_callable = self._transfers.is_callable_type
        self._callable_results = [place for place, result in enumerate(results) if symbol and is_callable(result)]
        self.bodies.append(body.byte_range)
        self._walker.scopes.append(scope)
        self._walker.each(body.named_children)
        self._walker.scopes.pop()
        self._function, self._callable_results = outer

    def parameters(
        self, listed: Node | None, scope: dict[str, Ref], function: Definition | None = None
    ) -> tuple[list[Ref], list[Parameter]]:
        """Declare them in a scope, and return their types too."""
        walker = self._walker
        types: list[Ref] = []
        parameters = []
        for declaration in operands(listed):
            type_ = walker.visit(declaration.child_by_field_name("type"))
            if is_rest := declaration.type == "variadic_parameter_declaration":
                type_ = walker.term(t.SliceType(type_))
            for name in [text(name) for name in declaration.children_by_field_name("name") if name.is_named] or ["_"]:
                if function and self._transfers.is_callable_type(type_):
                    scope[name] = walker.term(t.Argument(type_, function.id, len(types), is_rest))
                else:
                    scope[name] = walker.term(t.Value(type_))
                types.append(type_)
                parameters.append(Parameter(name, "rest" if is_rest else "position"))
        return types, parameters

    def _scoped(self, node: Node) -> Ref:
        self._walker.scopes.append({})
        self._walker.each(node.named_children)
        self._walker.scopes.pop()
        return UNKNOWN_TERM

    def _define(self, node: Node) -> Ref:
        walker = self._walker
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is None or right is None or not walker.scopes:
            walker.each(node.named_children)
            return UNKNOWN_TERM
        targets = operands(left)
        values = walker.each(operands(right) if right.type == "expression_list" else [right])
        if node.type == "range_clause":
            values = [walker.term(t.Ranged(values[0], position)) for position in range(len(targets))]
        declares = any(child.type == ":=" for child in node.children)
        for target, value in zip(targets, walker.spread(len(targets), values), strict=True):
            # `:=` only assigns to a name that this scope has already, and so leaves its type alone.
            if declares and text(target) not in walker.scopes[-1]:
                walker.scopes[-1][text(target)] = value
            else:
                self._assign(target, value, "write")
        return UNKNOWN_TERM

    def _assignment(self, node: Node) -> Ref:
        walker, targets = self._walker, operands(node.child_by_field_name("left"))
        values = walker.each(operands(node.child_by_field_name("right")))
        kind: UseKind = "write" if text(node.child_by_field_name("operator")) == "=" else "update"
        for target, value in zip(targets, walker.spread(len(targets), values), strict=True):
            self._assign(target, value, kind)
        return UNKNOWN_TERM

    def _increment(self, node: Node) -> Ref:
        for target in operands(node):
            self._assign(target, UNKNOWN_TERM, "update")
        return UNKNOWN_TERM

    def _send(self, node: Node) -> Ref:
        value = self._walker.visit(node.child_by_field_name("value"))
        if channel := node.child_by_field_name("channel"):
            self._assign(channel, value, "value")
        return UNKNOWN_TERM

    def _assign(self, target: Node, value: Ref, kind: UseKind) -> None:
        walker, target = self._walker, unwrapped(target)
        if target.type == "identifier":
            holder = walker.name(target, kind)
        elif target.type == "selector_expression":
            holder = walker.select(target, kind)
        else:
            holder = walker.visit(target)
        if not self._transfers.may_hold(value):
            return
        whole = target
        while whole.type == "index_expression":
            whole = whole.named_children[0]
        scope = walker.scope_of(text(whole)) if whole.type == "identifier" else None
        if scope is not None:
            scope[text(whole)] = self.reassigned(scope[text(whole)], value)
        if scope is None or whole != target:
            # An element of a local map is also one of the map that the variable was copied from.
            self._transfers.store(holder, value)

    def reassigned(self, variable: Ref, value: Ref) -> Ref:
        earlier = self._terms[variable]
        declared = earlier.declared if isinstance(earlier, t.Reassigned) else variable
        return self._walker.term(t.Reassigned(declared, variable, value))

    def _return(self, node: Node) -> Ref:
        values = self._walker.each(each for listed in operands(node) for each in operands(listed))
        for position in self._callable_results:
            if position < len(values):
                self._transfers.result(self._function, position, values[position])
        return UNKNOWN_TERM

    def _type_switch(self, node: Node) -> Ref:
        walker = self._walker
        walker.scopes.append({})
        walker.visit(node.child_by_field_name("initializer"))
        subject = walker.visit(node.child_by_field_name("value"))
        alias = text(node.child_by_field_name("alias"))
        for case in node.named_children:
            if case.type in ("type_case", "default_case"):
                listed = [child for child in operands(case) if child.type != "statement_list"]
                types = walker.each(child for child in listed if text(child) != "nil")
                narrowed = walker.term(t.Value(types[0])) if len(listed) == 1 and types[0] else subject
                walker.scopes.append({alias: narrowed})
                walker.each(child for child in case.named_children if child.type == "statement_list")
                walker.scopes.pop()
        walker.scopes.pop()
        return UNKNOWN_TERM

    def _composite_literal(self, node: Node) -> Ref:
        return self._literal(self._walker.visit(node.child_by_field_name("type")), node.child_by_field_name("body"))

    def _literal(self, type_: Ref, body: Node | None) -> Ref:
        walker, transfers = self._walker, self._transfers
        may_be_struct = not isinstance(self._terms[type_], t.Container)
        held: dict[Ref, None] = {}
        for position, element in enumerate(operands(body)):
            inner = operands(element)
            if not inner:
                continue
            use = None
            if element.type == "keyed_element":
                key, given = _content(inner[0]), _content(inner[-1])
                if may_be_struct and key.type == "identifier":
                    # A key that is a local's name has none here, so that it is taken for nothing but a field.
                    name = text(key)
                    use = walker.use("key", key, "" if walker.scope_of(name) else name, walker.term(t.Key(type_, name)))
                else:
                    self._element(key, type_, is_key=True)
            else:
                given = inner[0]
                if may_be_struct:
                    use = walker.use("key", given, "", walker.term(t.Positional(type_, position)))
            value = self._element(given, type_, is_key=False)
            if use:
                use.whole = value
            if transfers.may_hold(value):
                held[value] = None
                if use:
                    transfers.store(use.term, value)
        holds = held and transfers.is_callable_type(type_)
        return walker.term(t.Literal(type_, tuple(held)) if holds else t.Value(type_))

    def _element(self, node: Node, container: Ref, *, is_key: bool) -> Ref:
        if node.type != "literal_value":
            return self._walker.visit(node)
        written = self._terms[container]
        if not isinstance(written, t.Container):
            return self._literal(self._walker.term(t.ElidedType(container, is_key)), node)
        type_ = written.key if is_key and isinstance(written, t.MapType) else written.element
        pointer = self._terms[type_]
        return self._literal(pointer.base if isinstance(pointer, t.PointerType) else type_, node)


def _content(element: Node) -> Node:
    return next(iter(operands(element)), element) if element.type == "literal_element" else element
