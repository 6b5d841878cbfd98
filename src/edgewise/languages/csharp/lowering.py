"""C# in the forms that the framework engine reads."""

from tree_sitter import Node

from edgewise.syntax import program as p
from edgewise.syntax.lowering import Lowering, children, inside
from edgewise.syntax.parsing import text


class Implementation(Lowering):
    grammar = "csharp"
    names = "identifier implicit_parameter this"
    wrappers = """parenthesized_expression expression_statement global_statement await_expression cast_expression
        arrow_expression_clause implicit_array_creation_expression array_creation_expression typeof_expression"""
    lists = "initializer_expression collection_expression"
    strings = "string_literal"
    numbers = "integer_literal"
    skipped = "using_directive"
    constants = {"null_literal": None}  # noqa: RUF012
    sees_members = True

    on_binary_expression = Lowering.binary
    on_assignment_expression = Lowering.assignment
    on_if_statement = on_conditional_expression = Lowering.branches
    on_return_statement = Lowering.returned

    def on_compilation_unit(self, node: Node) -> p.Expression:
        """A program's statements see the functions and types below them."""

        def runs(each: Node) -> bool:
            return each.type == "global_statement" and not children(each, "local_function_statement")

        return p.Other(self.each(sorted(children(node), key=runs)))

    def on_interpolated_string_expression(self, node: Node) -> p.Expression:
        """A brace of the text itself is doubled."""
        lowered = self.string(node)
        for part in lowered.parts if isinstance(lowered, p.Joined) else [lowered]:
            if isinstance(part, p.Constant) and isinstance(part.value, str):
                part.value = part.value.replace("{{", "{").replace("}}", "}")
        return lowered

    def on_verbatim_string_literal(self, node: Node) -> p.Expression:
        return p.Constant(text(node)[2:-1])

    def on_generic_name(self, node: Node) -> p.Expression:
        return self.lower(children(node)[0])

    def on_member_access_expression(self, node: Node) -> p.Expression:
        name = node.child_by_field_name("name")
        name = children(name)[0] if name and name.type == "generic_name" else name
        return self.member(self.lower(node.children[0]), name)

    on_qualified_name = on_member_access_expression

    def on_invocation_expression(self, node: Node) -> p.Expression:
        callee = node.child_by_field_name("function") or node.child_by_field_name("type")
        if text(callee) == "nameof":
            return p.Constant(text(node.child_by_field_name("arguments"))[1:-1].rpartition(".")[2])
        return self._call(self.lower(callee), inside(node, "arguments"))

    on_object_creation_expression = on_invocation_expression

    def _call(self, callee: p.Expression, given: list[Node]) -> p.Expression:
        named = [(text(each.child_by_field_name("name")), self.inner(each)) for each in given]
        return p.Call(callee, [value for name, value in named if not name], [each for each in named if each[0]])

    def _attributes(self, node: Node) -> list[p.Expression]:
        attributes = [each for listed in children(node, "attribute_list") for each in children(listed, "attribute")]
        return [
            self._call(self.field(each, "name"), [a for listed in children(each)[1:] for a in children(listed)])
            for each in attributes
        ]

    def on_variable_declaration(self, node: Node) -> p.Expression:
        return p.Other(self._variables(node))

    def _variables(self, node: Node) -> list[p.Expression]:
        variables: list[p.Expression] = []
        for each in children(node, "variable_declarator"):
            value = self.inner(each) if len(children(each)) > 1 else p.Typed(self.field(node, "type"))
            variables.append(p.Assign(self.field(each, "name"), value))
        return variables

    def on_foreach_statement(self, node: Node) -> p.Expression:
        return p.Loop(self.field(node, "left"), self.field(node, "right"), self.field(node, "body"))

    def on_method_declaration(self, node: Node) -> p.Expression:
        listed = inside(node, "parameters", "parameter")
        parameters = [p.Parameter(self.field(each, "name"), self.optional(each, "type")) for each in listed]
        body = node.child_by_field_name("body")
        function = self.function(node, parameters, body, gives_body=bool(body and body.type != "block"))
        function.decorators = self._attributes(node)
        if listed and text(listed[0]).startswith("this "):
            extended = parameters.pop(0)
            function.receiver, function.receiver_type = extended.name, extended.type
        elif node.type == "method_declaration":
            function.receiver = "this"
        return function

    on_lambda_expression = on_local_function_statement = on_constructor_declaration = on_method_declaration

    def on_class_declaration(self, node: Node) -> p.Expression:
        bases = [each for listed in children(node, "base_list") for each in children(listed)]
        bases = [children(each)[0] if each.type == "primary_constructor_base_type" else each for each in bases]
        lowered = self.class_(node, self.each(bases), lambda: self._members(node))
        lowered.decorators = self._attributes(node)
        return lowered

    on_record_declaration = on_struct_declaration = on_class_declaration

    def _members(self, node: Node) -> list[p.Expression]:
        members = []
        for each in inside(node, "body"):
            declared = children(each, "variable_declaration")
            members += self._variables(declared[0]) if declared else [self.lower(each)]
        return members
