"""Ruby in the forms that the framework engine reads. A symbol is a string, and a block is the keyword `block`."""

from tree_sitter import Node

from edgewise.syntax import program as p
from edgewise.syntax.lowering import Lowering, children, inside
from edgewise.syntax.parsing import text


class Implementation(Lowering):
    grammar = "ruby"
    names = "identifier constant instance_variable self"
    wrappers = "parenthesized_statements superclass"
    lists = "array symbol_array string_array"
    strings = "string bare_symbol bare_string delimited_symbol"
    numbers = "integer"
    constants = {"true": True, "false": False, "nil": None}  # noqa: RUF012
    constructor = "initialize"
    sees_members = True

    on_binary = Lowering.binary
    on_assignment = on_operator_assignment = Lowering.assignment
    on_if = on_elsif = on_conditional = Lowering.branches

    def on_simple_symbol(self, node: Node) -> p.Expression:
        return p.Constant(text(node).lstrip(":"))

    on_hash_key_symbol = on_simple_symbol

    def on_scope_resolution(self, node: Node) -> p.Expression:
        name = node.child_by_field_name("name")
        return self.member(self.field(node, "scope"), name) if node.child_by_field_name("scope") else self.lower(name)

    def on_hash(self, node: Node) -> p.Expression:
        return p.MapOf([(self.field(each, "key"), self.field(each, "value")) for each in children(node, "pair")])

    def on_call(self, node: Node) -> p.Expression:
        """A pair whose key is a string, as in `get "a" => "b#c"`, is taken as two arguments."""
        arguments, keywords = [], []
        for each in inside(node, "arguments"):
            key = each.child_by_field_name("key")
            if key is None:
                arguments.append(self.lower(each))
            elif key.type == "string":
                arguments += [self.lower(key), self.field(each, "value")]
            else:
                keywords.append((text(key).lstrip(":"), self.field(each, "value")))
        if block := node.child_by_field_name("block"):
            keywords.append(("block", self.on_method(block)))
        receiver, method = self.optional(node, "receiver"), node.child_by_field_name("method")
        if receiver and text(method) == "new":
            return p.Call(receiver, arguments, keywords)
        return p.Call(self.member(receiver, method) if receiver else self.lower(method), arguments, keywords)

    def on_method(self, node: Node) -> p.Expression:
        parameters = [
            p.Parameter(self.optional(each, "name") or self.lower(each), default=self.optional(each, "value"))
            for each in inside(node, "parameters")
        ]
        function = self.function(node, parameters, node.child_by_field_name("body"))
        function.receiver = "self" * node.type.endswith("method")
        return function

    on_singleton_method = on_method

    def on_class(self, node: Node) -> p.Expression:
        included = [each for each in inside(node, "body", "call") if text(each).startswith("include ")]
        bases = [base for each in included for base in self.each(inside(each, "arguments"))]
        bases += self.each(children(node, "superclass"))
        # A macro such as `before_action` names methods that are defined further down.
        members = sorted(inside(node, "body"), key=lambda each: not each.type.endswith("method"))
        lowered = self.class_(node, bases, lambda: self.each(members))
        if name := (written := node.child_by_field_name("name")) and written.child_by_field_name("name"):
            lowered.name, lowered.place = text(name), self.place(name)
        return lowered

    on_module = on_class
