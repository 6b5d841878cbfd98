"""Python in the forms that the framework engine reads."""

from tree_sitter import Node

from edgewise.syntax import program as p
from edgewise.syntax.lowering import Lowering, children, inside
from edgewise.syntax.parsing import text

_RESTS = {"list_splat_pattern": "*", "dictionary_splat_pattern": "**"}


class Implementation(Lowering):
    grammar = "python"
    wrappers = "parenthesized_expression expression_statement await type decorator else_clause as_pattern_target"
    lists = "list tuple set expression_list pattern_list tuple_pattern list_pattern"
    numbers = "integer"
    constants = {"true": True, "false": False, "none": None}  # noqa: RUF012
    constructor = "__init__"

    def on_import_statement(self, node: Node) -> p.Expression:
        return p.Other([self._import(each, None) for each in children(node)])

    def on_import_from_statement(self, node: Node) -> p.Expression:
        module = text(node.child_by_field_name("module_name"))
        return p.Other([self._import(each, module) for each in node.children_by_field_name("name")])

    def _import(self, node: Node, module: str | None) -> p.Expression:
        alias = node.child_by_field_name("alias")
        names = children(node.child_by_field_name("name") or node)
        if not names:
            return p.OTHER
        names = names if alias else names[:1]
        dotted, place = ".".join(map(text, names)), self.place(names[-1])
        imported = p.Imported(dotted, "", place) if module is None else p.Imported(module, dotted, place)
        return p.Assign(self.name(alias or names[0]), imported)

    def on_attribute(self, node: Node) -> p.Expression:
        return self.member(self.field(node, "object"), node.child_by_field_name("attribute"))

    def on_subscript(self, node: Node) -> p.Expression:
        keys = self.each(node.children_by_field_name("subscript"))
        return p.Item(self.field(node, "value"), keys[0] if len(keys) == 1 else p.ListOf(keys))

    def on_generic_type(self, node: Node) -> p.Expression:
        generic, *rest = children(node)
        return p.Item(self.lower(generic), p.ListOf([each for part in rest for each in self.each(children(part))]))

    def on_call(self, node: Node) -> p.Expression:
        given = node.child_by_field_name("arguments")
        arguments, keywords = [], []
        for each in children(given) if given and given.type == "argument_list" else filter(None, [given]):
            if each.type == "keyword_argument":
                keywords.append((text(each.child_by_field_name("name")), self.field(each, "value")))
            else:
                arguments.append(self.lower(each))
        return p.Call(self.field(node, "function"), arguments, keywords)

    def on_list_splat(self, node: Node) -> p.Expression:
        return p.Spread(self.inner(node))

    on_dictionary_splat = on_list_splat

    def on_dictionary(self, node: Node) -> p.Expression:
        return p.MapOf(
            [
                (self.field(each, "key"), self.field(each, "value"))
                if each.type == "pair"
                else (None, self.inner(each))
                for each in children(node)
            ]
        )

    def on_string(self, node: Node) -> p.Expression:
        """Most are one run of text between their quotes."""
        content = node.named_child(1) if node.named_child_count == 3 else None
        return p.Constant(text(content)) if content and content.type == "string_content" else self.string(node)

    def on_concatenated_string(self, node: Node) -> p.Expression:
        return p.Joined(self.each(children(node)))

    def on_binary_operator(self, node: Node) -> p.Expression:
        if text(node.child_by_field_name("operator")) == "%":
            return p.Formatted(self.field(node, "left"), self.field(node, "right"))
        return self.binary(node)

    on_boolean_operator = Lowering.binary
    on_return_statement = Lowering.returned

    def on_yield(self, node: Node) -> p.Expression:
        """A provider gives what it yields, and goes on."""
        return p.If(p.OTHER, self.returned(node), p.OTHER)

    def on_not_operator(self, node: Node) -> p.Expression:
        return p.Same(self.inner(node), p.NULL)

    def on_comparison_operator(self, node: Node) -> p.Expression:
        operands = self.each(children(node))
        operator = " ".join(text(each) for each in node.children_by_field_name("operators"))
        if len(operands) == 2 and operator in ("is", "==", "is not", "!="):
            return p.Same(operands[0], operands[1], operator in ("is not", "!="))
        return p.Other(operands)

    def on_conditional_expression(self, node: Node) -> p.Expression:
        parts = self.each(children(node))
        return p.If(parts[1], parts[0], parts[2]) if len(parts) == 3 else p.Other(parts)

    def on_if_statement(self, node: Node) -> p.Expression:
        lowered: p.Expression = p.OTHER
        for clause in reversed([node, *node.children_by_field_name("alternative")]):
            if clause.type == "else_clause":
                lowered = self.field(clause, "body")
            else:
                lowered = p.If(self.field(clause, "condition"), self.field(clause, "consequence"), lowered)
        return lowered

    def on_except_clause(self, node: Node) -> p.Expression:
        return p.If(p.OTHER, self.inner(node), p.OTHER)

    def on_assignment(self, node: Node) -> p.Expression:
        value = self.optional(node, "right") or p.Typed(self.field(node, "type"))
        return p.Assign(self.field(node, "left"), value)

    def on_augmented_assignment(self, node: Node) -> p.Expression:
        return self.assignment(node, declares=True)

    def on_as_pattern(self, node: Node) -> p.Expression:
        return p.Assign(self.field(node, "alias"), self.lower(children(node)[0]))

    def on_for_statement(self, node: Node) -> p.Expression:
        return p.Loop(self.field(node, "left"), self.field(node, "right"), self.field(node, "body"))

    def on_list_comprehension(self, node: Node) -> p.Expression:
        lowered = self.field(node, "body")
        for number, clause in enumerate(reversed(children(node, "for_in_clause"))):
            lowered = p.Loop(self.field(clause, "left"), self.field(clause, "right"), _nested(lowered, number))
        return lowered

    on_generator_expression = on_set_comprehension = on_list_comprehension

    def on_decorated_definition(self, node: Node) -> p.Expression:
        defined = self.field(node, "definition")
        if isinstance(defined, p.Function | p.Class):
            defined.decorators = self.each(children(node, "decorator"))
            defined.start = self.place(node)
        if isinstance(defined, p.Function):
            defined.computed = any(text(each).endswith("property") for each in children(node, "decorator"))
        return defined

    def on_function_definition(self, node: Node) -> p.Expression:
        parameters = [self._parameter(each) for each in inside(node, "parameters") if "separator" not in each.type]
        receiver = parameters.pop(0).name if parameters and parameters[0].name in ("self", "cls") else ""
        body = node.child_by_field_name("body")
        function = self.function(node, parameters, body, gives_body=node.type == "lambda")
        function.receiver = receiver
        return function

    on_lambda = on_function_definition

    def _parameter(self, node: Node) -> p.Parameter:
        name = node.child_by_field_name("name") or (children(node)[0] if node.type == "typed_parameter" else node)
        rest = _RESTS.get(name.type, "")
        target = self.inner(name) if rest else self.lower(name)
        return p.Parameter(target, self.optional(node, "type"), self.optional(node, "value"), rest)

    def on_class_definition(self, node: Node) -> p.Expression:
        bases = self.each(each for each in inside(node, "superclasses") if each.type != "keyword_argument")
        return self.class_(node, bases, lambda: self.each(inside(node, "body")))


def _nested(body: p.Expression, depth: int) -> p.Expression:
    return p.Spread(body) if depth else body
