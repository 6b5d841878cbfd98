"""Kotlin in the forms that the framework engine reads. The grammar names few fields, so children are taken by type."""

from collections.abc import Sequence

from tree_sitter import Node

from edgewise.languages.catalog import specs
from edgewise.languages.generic.dialect import dialect_of
from edgewise.languages.generic.repair import parsed
from edgewise.syntax import program as p
from edgewise.syntax.lowering import Lowering, children
from edgewise.syntax.parsing import text

_TYPES = ("user_type", "nullable_type")
_LISTS = ("arrayOf", "listOf", "setOf")


class Implementation(Lowering):
    grammar = "kotlin"
    names = "simple_identifier type_identifier interpolated_identifier this_expression"
    wrappers = """parenthesized_expression postfix_expression nullable_type value_argument spread_expression
        interpolated_expression annotated_lambda"""
    lists = "collection_literal"
    strings = "string_literal"
    numbers = "integer_literal"
    skipped = "package_header"
    constants = {"null_literal": None}  # noqa: RUF012
    sees_members = True

    on_if_expression = Lowering.branches

    def module(self) -> p.Expression:
        return self.lower(parsed(self.source.data, dialect_of(specs()["kotlin"])))

    def interpolated(self, node: Node) -> p.Expression:
        return self.lower(node)

    def on_boolean_literal(self, node: Node) -> p.Expression:
        return p.Constant(text(node) == "true")

    def on_import_header(self, node: Node) -> p.Expression:
        *scope, name = children(children(node, "identifier")[0])
        if children(node, "wildcard_import"):
            return p.OTHER
        alias = [each for named in children(node, "import_alias") for each in children(named)]
        imported = p.Imported(".".join(map(text, scope)), text(name), self.place(name))
        return p.Assign(self.name(alias[0] if alias else name), imported)

    def on_user_type(self, node: Node) -> p.Expression:
        first, *rest = children(node, "type_identifier")
        found: p.Expression = self.name(first)
        for name in rest:
            found = self.member(found, name)
        return found

    def on_navigation_expression(self, node: Node) -> p.Expression:
        holder, *suffixes = children(node)
        found = self.lower(holder)
        for names in (children(suffix, "simple_identifier") for suffix in suffixes):
            is_same_class = not names or (text(names[0]) == "java" and text(holder).endswith("::class"))
            found = found if is_same_class else self.member(found, names[0])
        return found

    on_directly_assignable_expression = on_navigation_expression

    def on_callable_reference(self, node: Node) -> p.Expression:
        parts = children(node)
        return self.member(self.lower(parts[0]), parts[1]) if len(parts) > 1 else self.inner(node)

    def on_additive_expression(self, node: Node) -> p.Expression:
        is_sum = any(child.type == "+" for child in node.children)
        return p.Joined(self.each(children(node))) if is_sum else self.other(node)

    def on_elvis_expression(self, node: Node) -> p.Expression:
        return p.Either(self.each(children(node)))

    def on_as_expression(self, node: Node) -> p.Expression:
        return self.lower(children(node)[0])

    def on_assignment(self, node: Node) -> p.Expression:
        return p.Assign(self.lower(children(node)[0]), self.inner(node), declares=False)

    def on_jump_expression(self, node: Node) -> p.Expression:
        return self.returned(node) if node.children[0].type == "return" else self.other(node)

    def on_for_statement(self, node: Node) -> p.Expression:
        parts = children(node)
        if len(parts) != 3 or parts[0].type != "variable_declaration":
            return self.other(node)
        return p.Loop(self.lower(children(parts[0])[0]), self.lower(parts[1]), self.lower(parts[2]))

    def on_call_expression(self, node: Node) -> p.Expression:
        callee, suffix = children(node)[0], children(node)[-1]
        call = self._call(self.lower(callee), suffix)
        return p.ListOf(call.arguments) if text(callee) in _LISTS else call

    def on_constructor_invocation(self, node: Node) -> p.Expression:
        """Of an annotation. Several plain arguments make up its one `value`."""
        call = self._call(self.lower(children(node)[0]), node)
        return p.Call(call.callee, [p.ListOf(call.arguments)], call.keywords) if len(call.arguments) > 1 else call

    def _call(self, callee: p.Expression, holder: Node) -> p.Call:
        given = [each for listed in children(holder, "value_arguments") for each in children(listed)]
        named = [each for each in given if any(child.type == "=" for child in each.children)]
        positional = [each for each in given if each not in named] + children(holder, "annotated_lambda")
        return p.Call(callee, self.each(positional), [(text(children(each)[0]), self.inner(each)) for each in named])

    def _annotations(self, node: Node) -> list[p.Expression]:
        own = [each for modifiers in children(node, "modifiers") for each in children(modifiers, "annotation")]
        return [*self._stray_annotations(node.prev_named_sibling), *map(self.inner, own)]

    def _stray_annotations(self, node: Node | None) -> list[p.Expression]:
        """The grammar may read `@A @B("b")` before a declaration as an expression of its own."""
        found: list[p.Expression] = []
        while node and node.type == "prefix_expression" and (annotations := children(node, "annotation")):
            annotation, node = self.inner(annotations[0]), children(node)[-1]
            is_argument = node.type == "parenthesized_expression"
            found.append(p.Call(annotation, [self.lower(node)]) if is_argument else annotation)
        return found

    def on_property_declaration(self, node: Node) -> p.Expression:
        declared = children(node, "variable_declaration")
        if not declared:
            return self.other(node)
        equals = next((child for child in node.children if child.type == "="), None)
        value = self.lower(equals.next_named_sibling) if equals else p.Typed(self._type(declared[0]) or p.OTHER)
        return p.Assign(self.lower(children(declared[0])[0]), value)

    def _type(self, node: Node) -> p.Expression | None:
        return next(map(self.lower, children(node, *_TYPES)), None)

    def _parameters(self, nodes: Sequence[Node]) -> list[p.Parameter]:
        names = ((each, name) for each in nodes for name in children(each, "simple_identifier")[:1])
        return [p.Parameter(self.name(name), self._type(each)) for each, name in names]

    def on_function_declaration(self, node: Node) -> p.Expression:
        lists = children(node, "function_value_parameters")
        parameters = self._parameters([each for listed in lists for each in children(listed, "parameter")])
        body = next(iter(children(node, "function_body")), None)
        is_expression = text(body).startswith("=")
        function = self.function(
            node, parameters, children(body)[-1] if is_expression else body, gives_body=is_expression
        )
        for name in children(node, "simple_identifier"):
            function.name, function.place = text(name), self.place(name)
        function.decorators = self._annotations(node)
        function.receiver = "this" if node.parent and node.parent.type.endswith("class_body") else ""
        return function

    def on_lambda_literal(self, node: Node) -> p.Expression:
        parameters = self._parameters([each for part in children(node, "lambda_parameters") for each in children(part)])
        return self.function(node, parameters, next(iter(children(node, "statements")), None))

    def on_class_declaration(self, node: Node) -> p.Expression:
        written = [children(each)[0] for each in children(node, "delegation_specifier")]
        bases = [self._type(each) or self.lower(each) for each in written]
        lowered = self.class_(node, bases, lambda: self._members(node))
        for name in children(node, "type_identifier"):
            lowered.name, lowered.place = text(name), self.place(name)
        lowered.decorators = self._annotations(node)
        return lowered

    on_object_declaration = on_class_declaration

    def _members(self, node: Node) -> list[p.Expression]:
        """A companion's count as its class's."""
        listed = [each for part in children(node, "primary_constructor") for each in children(part, "class_parameter")]
        members: list[p.Expression] = [
            p.Assign(each.target, p.Typed(each.type or p.OTHER)) for each in self._parameters(listed)
        ]
        for body in children(node, "class_body", "enum_class_body"):
            for each in children(body):
                members += self._members(each) if each.type == "companion_object" else [self.lower(each)]
        return members
