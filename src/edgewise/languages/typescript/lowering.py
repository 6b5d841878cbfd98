"""TypeScript and JavaScript in the forms that the framework engine reads. An export is a variable `export NAME`."""

import re

from tree_sitter import Node

from edgewise.syntax import program as p
from edgewise.syntax.lowering import Lowering, children, inside
from edgewise.syntax.parsing import parse, text

_SCRIPT = re.compile(rb"(?s)<script\b[^>]*>(.*?)</script>")
_SCRIPT_FILE = re.compile(r"\.[cm]?[jt]sx?$|/[^./]*$", re.IGNORECASE)


class Implementation(Lowering):
    grammar = "tsx"
    names = "identifier type_identifier this super shorthand_property_identifier"
    wrappers = """parenthesized_expression expression_statement await_expression non_null_expression decorator
        else_clause type_annotation"""
    lists = "array array_pattern"
    strings = "string template_string"
    numbers = "number"
    skipped = "interface_declaration type_alias_declaration type_arguments ambient_declaration"
    constants = {"true": True, "false": False, "null": None, "undefined": None}  # noqa: RUF012
    constructor = "constructor"

    on_binary_expression = Lowering.binary
    on_if_statement = on_ternary_expression = Lowering.branches
    on_return_statement = Lowering.returned

    def module(self) -> p.Expression:
        data, path = self.source.data, self.source.path
        if not _SCRIPT_FILE.search(f"/{path}"):
            # Of a component or a page only the scripts are kept, in their places.
            scripts = bytearray(re.sub(rb"[^\n]", b" ", data))
            for match in _SCRIPT.finditer(data):
                scripts[match.start(1) : match.end(1)] = match[1]
            data = bytes(scripts)
        return self.lower(parse("typescript" if path.endswith("ts") else "tsx", data))

    def on_program(self, node: Node) -> p.Expression:
        """Function declarations are hoisted."""
        return p.Other(self.each(sorted(children(node), key=lambda each: each.type != "function_declaration")))

    on_statement_block = on_program

    def on_import_statement(self, node: Node) -> p.Expression:
        module = text(node.child_by_field_name("source"))[1:-1]
        imports = []
        for part in (each for clause in children(node, "import_clause") for each in children(clause)):
            if part.type == "identifier":
                imports.append(p.Assign(self.name(part), p.Imported(module, "default", self.place(part))))
            elif part.type == "namespace_import":
                imports += [p.Assign(self.name(n), p.Imported(module, "", self.place(n))) for n in children(part)]
            for each in children(part, "import_specifier"):
                name = each.child_by_field_name("name") or each
                imported = p.Imported(module, text(name), self.place(name))
                imports.append(p.Assign(self.name(each.child_by_field_name("alias") or name), imported))
        return p.Other(imports)

    def on_export_statement(self, node: Node) -> p.Expression:
        exported = self.lower(node.child_by_field_name("declaration") or node.child_by_field_name("value"))
        if isinstance(exported, p.Class):
            exported.decorators = [*self.each(children(node, "decorator")), *exported.decorators]
            exported.start = self.place(node)
        if any(child.type in ("default", "=") for child in node.children):
            value = exported if exported is not p.OTHER else self.inner(node)
            return p.Assign(p.Name(p.DEFAULT_EXPORT, self.place(node)), value)
        module = text(node.child_by_field_name("source"))[1:-1]
        parts = [exported]
        for each in (each for clause in children(node, "export_clause") for each in children(clause)):
            name = each.child_by_field_name("name") or each
            value = p.Imported(module, text(name), self.place(name)) if module else self.name(name)
            alias = each.child_by_field_name("alias") or name
            parts.append(p.Assign(p.Name(f"export {text(alias)}", self.place(alias)), value))
        return p.Other(parts)

    def on_variable_declarator(self, node: Node) -> p.Expression:
        target, value = self.field(node, "name"), self.field(node, "value")
        if isinstance(value, p.Imported) and isinstance(target, p.Name):
            value = p.Imported(value.module, value.member, target.place)
        elif isinstance(value, p.Imported) and isinstance(target, p.MapOf):
            names = [(key, each) for key, each in target.entries if isinstance(key, p.Name)]
            return p.Other([p.Assign(each, p.Imported(value.module, key.name, key.place)) for key, each in names])
        return p.Assign(target, value)

    def on_object_pattern(self, node: Node) -> p.Expression:
        entries: list[tuple[p.Expression | None, p.Expression]] = []
        for each in children(node):
            key = each.child_by_field_name("key") or each.child_by_field_name("left") or each
            if each.type != "rest_pattern":
                entries.append((self.name(key), self.optional(each, "value") or self.name(key)))
        return p.MapOf(entries)

    def on_assignment_expression(self, node: Node) -> p.Expression:
        left = node.child_by_field_name("left") or node
        spelled = text(left).removeprefix("module.")
        if spelled == "exports" or re.fullmatch(r"exports\.[\w$]+", spelled):
            name = f"export {spelled.partition('.')[2] or 'default'}"
            return p.Assign(p.Name(name, self.place(left)), self.field(node, "right"))
        return self.assignment(node)

    on_augmented_assignment_expression = Lowering.assignment

    def on_member_expression(self, node: Node) -> p.Expression:
        return self.member(self.field(node, "object"), node.child_by_field_name("property"))

    def on_nested_type_identifier(self, node: Node) -> p.Expression:
        return self.member(self.field(node, "module"), node.child_by_field_name("name"))

    def on_subscript_expression(self, node: Node) -> p.Expression:
        return p.Item(self.field(node, "object"), self.field(node, "index"))

    def on_as_expression(self, node: Node) -> p.Expression:
        return self.lower(children(node)[0])

    on_satisfies_expression = on_generic_type = on_as_expression

    def on_unary_expression(self, node: Node) -> p.Expression:
        return p.Same(self.inner(node), p.NULL) if text(node).startswith("!") else self.other(node)

    def on_call_expression(self, node: Node) -> p.Expression:
        callee = node.child_by_field_name("function") or node.child_by_field_name("constructor")
        arguments = inside(node, "arguments")
        if callee and callee.text in (b"require", b"import") and arguments and arguments[0].type == "string":
            line, column = self.place(arguments[0])
            return p.Imported(text(arguments[0])[1:-1], "default", (line, column))
        return p.Call(self.lower(callee), self.each(arguments))

    on_new_expression = on_call_expression

    def on_spread_element(self, node: Node) -> p.Expression:
        return p.Spread(self.inner(node))

    def on_object(self, node: Node) -> p.Expression:
        entries: list[tuple[p.Expression | None, p.Expression]] = []
        for each in children(node):
            key = each.child_by_field_name("key") or each.child_by_field_name("name") or each
            if each.type == "spread_element":
                entries.append((None, self.inner(each)))
                continue
            value = self.optional(each, "value") or self.lower(each)
            if isinstance(value, p.Function):
                value.declares = False
            is_computed = key.type == "computed_property_name"
            entries.append((self.inner(key) if is_computed else p.Constant(text(key).strip("'\"")), value))
        return p.MapOf(entries)

    def on_enum_declaration(self, node: Node) -> p.Expression:
        members = inside(node, "body", "enum_assignment")
        entries = [(p.Constant(text(each.child_by_field_name("name"))), self.field(each, "value")) for each in members]
        return p.Assign(self.field(node, "name"), p.MapOf(entries))

    def on_for_in_statement(self, node: Node) -> p.Expression:
        left, over, body = self.field(node, "left"), self.field(node, "right"), self.field(node, "body")
        is_of = text(node.child_by_field_name("operator")) == "of"
        return p.Loop(left, over, body) if is_of else p.Loop(p.OTHER, over, body, key=left)

    def on_catch_clause(self, node: Node) -> p.Expression:
        return p.If(p.OTHER, self.field(node, "body"), p.OTHER)

    def on_function_declaration(self, node: Node) -> p.Expression:
        only = node.child_by_field_name("parameter")
        parameters = [self._parameter(each) for each in ([only] if only else inside(node, "parameters"))]
        body = node.child_by_field_name("body")
        function = self.function(node, parameters, body, gives_body=bool(body and body.type != "statement_block"))
        if node.type == "method_definition":
            function.receiver = "this"
            function.computed = any(child.type == "get" for child in node.children)
        return function

    on_arrow_function = on_function_expression = on_method_definition = on_function_declaration

    def _parameter(self, node: Node) -> p.Parameter:
        pattern = node.child_by_field_name("pattern") or node
        is_rest = pattern.type == "rest_pattern"
        target = self.inner(pattern) if is_rest else self.lower(pattern)
        return p.Parameter(target, self.optional(node, "type"), self.optional(node, "value"), "*" * is_rest)

    def on_class_declaration(self, node: Node) -> p.Expression:
        clauses = [each for heritage in children(node, "class_heritage") for each in children(heritage)]
        bases = [self.field(each, "value") for each in clauses if each.type == "extends_clause"]
        lowered = self.class_(node, bases, lambda: self._members(node))
        lowered.decorators = self.each(children(node, "decorator"))
        return lowered

    on_class = on_abstract_class_declaration = on_class_declaration

    def _members(self, node: Node) -> list[p.Expression]:
        members: list[p.Expression] = []
        decorators: list[Node] = []
        for each in inside(node, "body"):
            if each.type == "decorator":
                decorators.append(each)
                continue
            if each.type == "public_field_definition":
                value = self.optional(each, "value") or p.Typed(self.field(each, "type"))
                members.append(p.Assign(self.name(each.child_by_field_name("name") or each), value))
            elif isinstance(method := self.lower(each), p.Function):
                method.decorators = self.each([*decorators, *children(each, "decorator")])
                method.start = self.place(decorators[0]) if decorators else method.start
                members.append(method)
                if method.name == self.constructor:
                    members += [p.Assign(each.target, p.Typed(each.type)) for each in method.parameters if each.type]
            decorators = []
        return members
