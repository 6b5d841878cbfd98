"""Java in the forms that the framework engine reads."""

from tree_sitter import Node

from edgewise.syntax import program as p
from edgewise.syntax.lowering import Lowering, children, formatted, inside
from edgewise.syntax.parsing import text


class Implementation(Lowering):
    grammar = "java"
    names = "identifier type_identifier this super"
    wrappers = "parenthesized_expression expression_statement cast_expression class_literal array_creation_expression"
    lists = "element_value_array_initializer array_initializer"
    strings = "string_literal"
    numbers = "decimal_integer_literal"
    skipped = "package_declaration"
    constants = {"true": True, "false": False, "null_literal": None}  # noqa: RUF012
    sees_members = True

    on_binary_expression = Lowering.binary
    on_assignment_expression = Lowering.assignment
    on_if_statement = on_ternary_expression = Lowering.branches
    on_return_statement = Lowering.returned

    def on_import_declaration(self, node: Node) -> p.Expression:
        dotted = children(node)[-1]
        name = dotted.child_by_field_name("name")
        if name is None:
            return p.OTHER
        imported = p.Imported(text(dotted.child_by_field_name("scope")), text(name), self.place(name))
        return p.Assign(self.name(name), imported)

    def on_field_access(self, node: Node) -> p.Expression:
        parts = children(node)
        return self.member(self.lower(parts[0]), parts[-1])

    on_scoped_identifier = on_scoped_type_identifier = on_method_reference = on_field_access

    def on_generic_type(self, node: Node) -> p.Expression:
        generic, *arguments = children(node)
        return p.Item(self.lower(generic), p.ListOf([each for part in arguments for each in self.each(children(part))]))

    def on_method_invocation(self, node: Node) -> p.Expression:
        holder, name = node.child_by_field_name("object"), node.child_by_field_name("name")
        arguments = self.each(inside(node, "arguments"))
        if (text(holder), text(name)) == ("String", "format"):
            return formatted(arguments)
        return p.Call(self.member(self.lower(holder), name) if holder else self.lower(name), arguments)

    def on_object_creation_expression(self, node: Node) -> p.Expression:
        return p.Call(self.field(node, "type"), self.each(inside(node, "arguments")))

    def on_annotation(self, node: Node) -> p.Expression:
        pairs = inside(node, "arguments", "element_value_pair")
        keywords = [(text(each.child_by_field_name("key")), self.field(each, "value")) for each in pairs]
        return p.Call(self.field(node, "name"), [] if pairs else self.each(inside(node, "arguments")), keywords)

    on_marker_annotation = on_annotation

    def _annotations(self, node: Node) -> list[p.Expression]:
        return [each for modifiers in children(node, "modifiers") for each in self.each(children(modifiers))]

    def on_local_variable_declaration(self, node: Node) -> p.Expression:
        return p.Other(self._variables(node))

    def _variables(self, node: Node) -> list[p.Expression]:
        return [
            p.Assign(self.field(each, "name"), self.optional(each, "value") or p.Typed(self.field(node, "type")))
            for each in node.children_by_field_name("declarator")
        ]

    def on_enhanced_for_statement(self, node: Node) -> p.Expression:
        return p.Loop(self.field(node, "name"), self.field(node, "value"), self.field(node, "body"))

    def on_method_declaration(self, node: Node) -> p.Expression:
        parameters = [
            p.Parameter(self.optional(each, "name") or self.lower(each), self.optional(each, "type"))
            for each in inside(node, "parameters")
        ]
        body = node.child_by_field_name("body")
        is_lambda = node.type == "lambda_expression"
        function = self.function(node, parameters, body, gives_body=is_lambda and text(body)[:1] != "{")
        function.decorators, function.receiver = self._annotations(node), "" if is_lambda else "this"
        return function

    on_constructor_declaration = on_lambda_expression = on_method_declaration

    def on_class_declaration(self, node: Node) -> p.Expression:
        lists = children(node, "super_interfaces", "extends_interfaces")
        bases = [
            *inside(node, "superclass"),
            *(b for each in lists for types in children(each) for b in children(types)),
        ]
        lowered = self.class_(node, self.each(bases), lambda: self._members(node))
        lowered.decorators = self._annotations(node)
        return lowered

    on_interface_declaration = on_record_declaration = on_enum_declaration = on_class_declaration

    def _members(self, node: Node) -> list[p.Expression]:
        members = []
        for each in inside(node, "body"):
            is_field = each.type in ("field_declaration", "constant_declaration")
            members += self._variables(each) if is_field else [self.lower(each)]
        return members
