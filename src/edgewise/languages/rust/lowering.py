"""Rust in the forms that the framework engine reads. Inline modules and impls are flattened; sites tell names apart."""

import re

from tree_sitter import Node

from edgewise.syntax import program as p
from edgewise.syntax.lowering import Lowering, children, inside
from edgewise.syntax.parsing import text


class Implementation(Lowering):
    grammar = "rust"
    names = "identifier type_identifier self crate super"
    wrappers = """parenthesized_expression expression_statement reference_expression reference_type await_expression
        try_expression async_block else_clause mut_pattern"""
    lists = "array_expression tuple_expression tuple_pattern"
    strings = "string_literal raw_string_literal"
    numbers = "integer_literal"
    skipped = "struct_item enum_item trait_item attribute_item macro_definition"

    on_binary_expression = Lowering.binary
    on_assignment_expression = Lowering.assignment
    on_if_expression = Lowering.branches
    on_return_expression = Lowering.returned

    def on_use_declaration(self, node: Node) -> p.Expression:
        return p.Other(self._imports(node.child_by_field_name("argument") or node, ""))

    def _imports(self, node: Node, prefix: str) -> list[p.Expression]:
        if node.type in ("scoped_use_list", "use_list"):
            prefix = "::".join(filter(None, (prefix, text(node.child_by_field_name("path")))))
            listed = children(node.child_by_field_name("list") or node)
            return [each for part in listed for each in self._imports(part, prefix)]
        path = (node.child_by_field_name("path") if node.type == "use_as_clause" else node) or node
        name = path.child_by_field_name("name") or path
        dotted = "::".join(filter(None, (prefix, text(path)))).removesuffix("::self")
        alias = text(node.child_by_field_name("alias")) or dotted.rpartition("::")[2]
        return [p.Assign(p.Name(alias, self.place(name)), p.Imported(dotted, "", self.place(name)))]

    def on_block(self, node: Node) -> p.Expression:
        """A block gives its last expression."""
        parts = self.each(children(node))
        if not parts or text(children(node)[-1]).endswith(";"):
            return p.Other(parts)
        return p.Item(p.ListOf(parts), p.Constant("-1"))

    def on_let_declaration(self, node: Node) -> p.Expression:
        return p.Assign(self.optional(node, "pattern") or self.field(node, "name"), self.field(node, "value"))

    on_const_item = on_static_item = on_let_declaration

    def on_scoped_identifier(self, node: Node) -> p.Expression:
        return self.member(self.field(node, "path"), node.child_by_field_name("name"))

    on_scoped_type_identifier = on_scoped_identifier

    def on_field_expression(self, node: Node) -> p.Expression:
        return self.member(self.field(node, "value"), node.child_by_field_name("field"))

    def on_generic_type(self, node: Node) -> p.Expression:
        return self.lower(children(node)[0])

    on_generic_function = on_generic_type_with_turbofish = on_generic_type

    def on_call_expression(self, node: Node) -> p.Expression:
        return p.Call(self.field(node, "function"), self.each(inside(node, "arguments")))

    def on_macro_invocation(self, node: Node) -> p.Expression:
        """Only `format!` and `vec!`, and only their arguments that are one token."""
        macro, tokens = text(node.child_by_field_name("macro")), children(node)[-1]
        groups: list[list[Node]] = [[]]
        for token in tokens.children[1:-1]:
            if token.type == ",":
                groups.append([])
            else:
                groups[-1].append(token)
        values = [self.lower(group[0]) if len(group) == 1 else p.OTHER for group in groups if group]
        if macro == "vec":
            return p.ListOf(values)
        if macro != "format" or not values:
            return p.OTHER
        named = [(p.Constant(name), p.Name(name, (0, 0))) for name in re.findall(r"\{(\w+)\}", text(groups[0][0]))]
        numbered = [(p.Constant(str(number)), value) for number, value in enumerate(values[1:])]
        return p.Formatted(values[0], p.MapOf([*named, *numbered]))

    def on_for_expression(self, node: Node) -> p.Expression:
        return p.Loop(self.field(node, "pattern"), self.field(node, "value"), self.field(node, "body"))

    def on_function_item(self, node: Node) -> p.Expression:
        listed = [each for each in inside(node, "parameters") if each.type != "attribute_item"]
        parameters = [
            p.Parameter(self.optional(each, "pattern") or self.lower(each), self.optional(each, "type"))
            for each in listed
            if each.type != "self_parameter"
        ]
        function = self.function(node, parameters, node.child_by_field_name("body"), gives_body=True)
        function.receiver = "self" * (len(parameters) < len(listed))
        function.declares = bool(node.parent and node.parent.type != "declaration_list")
        return function

    on_closure_expression = on_function_item
