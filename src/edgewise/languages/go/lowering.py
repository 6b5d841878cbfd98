"""Go in the forms that the framework engine reads."""

import re

from tree_sitter import Node

from edgewise.syntax import program as p
from edgewise.syntax.lowering import Lowering, children, formatted, inside
from edgewise.syntax.parsing import text


class Implementation(Lowering):
    grammar = "go"
    names = "identifier type_identifier package_identifier field_identifier"
    wrappers = "parenthesized_expression expression_statement pointer_type literal_element unary_expression"
    strings = "interpreted_string_literal raw_string_literal"
    numbers = "int_literal"
    skipped = "package_clause"
    constants = {"true": True, "false": False, "nil": None}  # noqa: RUF012

    on_binary_expression = Lowering.binary
    on_assignment_statement = Lowering.assignment
    on_return_statement = Lowering.returned

    def on_source_file(self, node: Node) -> p.Expression:
        """Imports and functions are in sight of every variable."""
        return p.Other(self.each(sorted(children(node), key=lambda each: each.type == "var_declaration")))

    def on_import_spec(self, node: Node) -> p.Expression:
        spelled = node.child_by_field_name("path") or node
        path = text(spelled)[1:-1]
        name = text(node.child_by_field_name("name")) or re.sub(r"[./]v\d+$", "", path).rpartition("/")[2]
        line, column = self.place(spelled)
        return p.Assign(p.Name(name, self.place(node)), p.Imported(path, "", (line, column)))

    def on_expression_list(self, node: Node) -> p.Expression:
        """Of several results only the first is followed; the rest is mostly an error."""
        return self.lower(children(node)[0])

    def on_short_var_declaration(self, node: Node) -> p.Expression:
        targets, values = (self.each(inside(node, side)) for side in ("left", "right"))
        if len(targets) == len(values) > 1:
            return p.Other([p.Assign(target, value) for target, value in zip(targets, values, strict=True)])
        return self.assignment(node, declares=True)

    def on_var_spec(self, node: Node) -> p.Expression:
        names, values = node.children_by_field_name("name"), self.each(inside(node, "value"))
        values = values or [p.Typed(self.field(node, "type"))] * len(names)
        return p.Other([p.Assign(self.name(name), value) for name, value in zip(names, values, strict=False)])

    on_const_spec = on_var_spec

    def on_selector_expression(self, node: Node) -> p.Expression:
        if method := re.fullmatch(r"http\.Method(\w+)", text(node)):
            return p.Constant(method[1].upper())
        return self.member(self.field(node, "operand"), node.child_by_field_name("field"))

    def on_qualified_type(self, node: Node) -> p.Expression:
        return self.member(self.field(node, "package"), node.child_by_field_name("name"))

    def on_index_expression(self, node: Node) -> p.Expression:
        return p.Item(self.field(node, "operand"), self.field(node, "index"))

    def on_call_expression(self, node: Node) -> p.Expression:
        callee, arguments = node.child_by_field_name("function"), self.each(inside(node, "arguments"))
        if text(callee) == "fmt.Sprintf":
            return formatted(arguments)
        if text(callee) == "append" and arguments:
            return p.Joined([arguments[0], p.ListOf(arguments[1:])])
        return p.Call(self.lower(callee), arguments)

    def on_variadic_argument(self, node: Node) -> p.Expression:
        return p.Spread(self.inner(node))

    def on_composite_literal(self, node: Node) -> p.Expression:
        return self._literal(node.child_by_field_name("body"), node.child_by_field_name("type"))

    def _literal(self, body: Node | None, type_: Node | None) -> p.Expression:
        """A struct's fields that are given by position have their numbers as keys."""
        held = type_ and (type_.child_by_field_name("element") or type_.child_by_field_name("value"))
        entries: list[tuple[p.Expression | None, p.Expression]] = []
        for number, each in enumerate(children(body)):
            key = self.optional(each, "key") or p.Constant(str(number))
            element = children(each.child_by_field_name("value") or each)[0]
            value = self._literal(element, held) if element.type == "literal_value" else self.lower(element)
            entries.append((p.Constant(key.name) if isinstance(key, p.Name) and not held else key, value))
        if type_ and type_.type in ("slice_type", "array_type", "implicit_length_array_type"):
            return p.ListOf([value for _, value in entries])
        return p.MapOf(entries, None if held else self.lower(type_))

    def on_if_statement(self, node: Node) -> p.Expression:
        return p.Other([self.field(node, "initializer"), self.branches(node)])

    def on_for_statement(self, node: Node) -> p.Expression:
        for clause in children(node, "range_clause"):
            key, target, *_ = *self.each(inside(clause, "left")), p.OTHER, p.OTHER
            return p.Loop(target, self.field(clause, "right"), self.field(node, "body"), key)
        return self.other(node)

    def on_function_declaration(self, node: Node) -> p.Expression:
        function = self.function(node, self._parameters(node, "parameters"), node.child_by_field_name("body"))
        for receiver in self._parameters(node, "receiver"):
            function.receiver, function.receiver_type, function.declares = receiver.name, receiver.type, False
        return function

    on_method_declaration = on_func_literal = on_function_declaration

    def _parameters(self, node: Node, field: str) -> list[p.Parameter]:
        return [
            p.Parameter(name, self.field(each, "type"), rest="*" * each.type.startswith("variadic"))
            for each in inside(node, field)
            for name in self.each(each.children_by_field_name("name")) or [p.OTHER]
        ]

    def on_type_spec(self, node: Node) -> p.Expression:
        return self._struct(node, node.child_by_field_name("type"))

    def on_struct_type(self, node: Node) -> p.Expression:
        return self._struct(node, node)

    def _struct(self, node: Node, struct: Node | None) -> p.Expression:
        fields = [each for listed in children(struct, "field_declaration_list") for each in children(listed)]
        embedded = [self.field(each, "type") for each in fields if not each.child_by_field_name("name")]

        def members() -> list[p.Expression]:
            named = ((name, each) for each in fields for name in each.children_by_field_name("name"))
            return [p.Assign(self.name(name), p.Typed(self.field(each, "type"))) for name, each in named]

        return self.class_(node, embedded, members)
