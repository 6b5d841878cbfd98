"""PHP in the forms that the framework engine reads. A variable's name keeps its `$`."""

from tree_sitter import Node

from edgewise.syntax import program as p
from edgewise.syntax.lowering import Lowering, children, inside
from edgewise.syntax.parsing import text


class Implementation(Lowering):
    grammar = "php"
    names = "name variable_name"
    wrappers = "parenthesized_expression expression_statement named_type optional_type else_clause"
    strings = "string encapsed_string"
    numbers = "integer"
    constants = {"null": None}  # noqa: RUF012
    constructor = "__construct"

    on_binary_expression = Lowering.binary
    on_assignment_expression = on_augmented_assignment_expression = Lowering.assignment
    on_return_statement = Lowering.returned
    interpolated = Lowering.lower

    def on_relative_scope(self, node: Node) -> p.Expression:
        return p.Name("super" if text(node) == "parent" else "$this", self.place(node))

    def on_namespace_use_declaration(self, node: Node) -> p.Expression:
        prefix = [text(each) for each in children(node, "namespace_name")]
        imports = []
        for clause in children(node.child_by_field_name("body") or node, "namespace_use_clause"):
            dotted = children(clause)[0]
            name = (children(dotted) or [dotted])[-1]
            imported = p.Imported("\\".join([*prefix, text(dotted)]), "", self.place(name))
            imports.append(p.Assign(self.name(clause.child_by_field_name("alias") or name), imported))
        return p.Other(imports)

    def on_qualified_name(self, node: Node) -> p.Expression:
        return p.Imported(text(node).lstrip("\\"), "", self.place(children(node)[-1]))

    def on_member_access_expression(self, node: Node) -> p.Expression:
        holder, name = children(node)[:2]
        if text(name) == "class":
            return self.lower(holder)
        return p.Member(self.lower(holder), text(name).lstrip("$"), self.place(name))

    on_class_constant_access_expression = on_scoped_property_access_expression = on_member_access_expression

    def on_member_call_expression(self, node: Node) -> p.Expression:
        return self._call(self.on_member_access_expression(node), node)

    on_scoped_call_expression = on_nullsafe_member_call_expression = on_member_call_expression

    def on_function_call_expression(self, node: Node) -> p.Expression:
        return self._call(self.lower(children(node)[0]), node)

    on_object_creation_expression = on_function_call_expression

    def on_require_expression(self, node: Node) -> p.Expression:
        return p.Call(p.Name("require", self.place(node)), [self.inner(node)])

    on_require_once_expression = on_include_expression = on_require_expression

    def _call(self, callee: p.Expression, node: Node) -> p.Expression:
        given = [each for listed in children(node, "arguments") for each in children(listed)]
        named = [(text(each.child_by_field_name("name")), self.inner(each)) for each in given]
        return p.Call(callee, [value for name, value in named if not name], [each for each in named if each[0]])

    def on_array_creation_expression(self, node: Node) -> p.Expression:
        elements = [self.each(children(each)) for each in children(node)]
        if all(len(each) == 1 for each in elements):
            return p.ListOf([each[0] for each in elements])
        keys = [each[0] if len(each) == 2 else p.Constant(str(number)) for number, each in enumerate(elements)]
        return p.MapOf([(key, each[-1]) for key, each in zip(keys, elements, strict=True) if each])

    def on_subscript_expression(self, node: Node) -> p.Expression:
        parts = self.each(children(node))
        return p.Item(parts[0], parts[-1])

    def on_if_statement(self, node: Node) -> p.Expression:
        return p.If(self.field(node, "condition"), self.field(node, "body"), self.field(node, "alternative"))

    def on_foreach_statement(self, node: Node) -> p.Expression:
        over, each = children(node)[:2]
        key, target = self.each(children(each)) if each.type == "pair" else (None, self.lower(each))
        return p.Loop(target, self.lower(over), self.field(node, "body"), key)

    def on_function_definition(self, node: Node) -> p.Expression:
        parameters = [
            p.Parameter(self.field(each, "name"), self.optional(each, "type"), self.optional(each, "default_value"))
            for each in inside(node, "parameters")
        ]
        body = node.child_by_field_name("body")
        function = self.function(node, parameters, body, gives_body=node.type == "arrow_function")
        function.receiver = "$this" * (node.type == "method_declaration")
        return function

    on_method_declaration = on_anonymous_function = on_arrow_function = on_function_definition

    def on_class_declaration(self, node: Node) -> p.Expression:
        clauses = [*inside(node, "body", "use_declaration"), *children(node, "base_clause", "class_interface_clause")]
        bases = [each for clause in clauses for each in self.each(children(clause, "name", "qualified_name"))]
        return self.class_(node, bases, lambda: self._members(node))

    on_trait_declaration = on_class_declaration

    def _members(self, node: Node) -> list[p.Expression]:
        members = self.each(inside(node, "body", "method_declaration"))
        for declaration in inside(node, "body", "const_declaration", "property_declaration"):
            for each in children(declaration, "const_element", "property_element"):
                name, *values = children(each)
                value = self.lower(values[0]) if values else p.Typed(self.field(declaration, "type"))
                members.append(p.Assign(p.Name(text(name).lstrip("$"), self.place(name)), value))
        return members
