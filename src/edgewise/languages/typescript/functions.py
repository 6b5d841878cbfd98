"""Reads functions, their parameters, and the patterns that bind names."""

from collections.abc import Callable

from tree_sitter import Node

from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.annotations import Annotations, tags
from edgewise.languages.typescript.terms import Ref
from edgewise.languages.typescript.walking import (
    FUNCTIONS,
    Naming,
    doc_comment,
    first_part,
    mark,
    name_of,
    outermost,
    parts,
)
from edgewise.syntax.facts import Definition, Parameter
from edgewise.syntax.parsing import text

Bind = Callable[[Node, Ref, Ref], object]
"""Takes a name in a pattern, its value, and its default."""

_KEEPS_THIS = frozenset({"arrow_function", "function_type", "constructor_type"})
_FIELD_MODIFIERS = frozenset({"accessibility_modifier", "readonly", "override_modifier"})
_SPECIAL = frozenset({"constructor", "toString", "toJSON", "valueOf", "then"})


class Functions(Annotations):
    def callable(self, node: Node, context: Ref = 0, naming: Naming | None = None) -> Ref:
        return self.overload(node, context, naming, [])

    def overload(self, node: Node, context: Ref, naming: Naming | None, earlier: list[Ref]) -> Ref:
        """Take in a function, and enter it in `earlier`, the declarations of its name so far."""
        body = node.child_by_field_name("body")
        own_name = node.child_by_field_name("name") if node.type in FUNCTIONS else None
        if naming is None and own_name:
            naming = Naming(own_name, node)
            self.use("read", own_name, len(self.terms))
        function = t.Function(context=context, has_body=body is not None)
        ref = self.add(function)
        last = self.terms[earlier[-1]] if earlier else None
        signature = self.symbols.get(last.symbol) if isinstance(last, t.Function) and not last.has_body else None
        definition = None
        if naming and not self.in_comment:
            definition = self._symbol(node, body, naming, signature)
            function.symbol, function.name = self.local_id(definition), definition.name
            if own_name and own_name != naming.node:
                definition.also += (self.file.position(own_name.start_point),)
        # Callers see only the signatures of a function that has them.
        if not (signature and body):
            earlier.append(ref)
        state = self.enter(definition, hoists=True)
        if own_name:
            self.declare(text(own_name), ref)
            self.enter(None, hoists=True)
        if naming and naming.this:
            self.this = naming.this
        elif body and node.type not in _KEEPS_THIS:
            may_construct = not self.typed and function.name.lstrip("_")[:1].isupper()
            self.this = (
                self.shared(t.This, self.table.shape_of(function)) if may_construct else self.operation("this", context)
            )
        if body:
            self.function = function
        documented = self._documentation(function, naming.whole if naming else node)
        parameters = self._signature(node, ref, documented)
        if definition:
            definition.parameters = None if signature else parameters
        if body:
            self._body(node, body, function)
        self.restore(state)
        return ref

    def _symbol(self, node: Node, body: Node | None, naming: Naming, signature: Definition | None) -> Definition:
        place = self.file.position(naming.node.start_point)
        if signature is None:
            made = self.define(naming.node, naming.kind, naming.whole, body, naming)
            if node.type in FUNCTIONS:
                # A server names an anonymous function by its start.
                made.also += (self.file.position(node.start_point),)
            if naming.kind == "method" and (made.name in _SPECIAL or made.name.startswith("[")):
                mark(made, "special")
            if made.name == "constructor":
                mark(made, "constructor")
                made.also += (self.file.position(node.start_point),)
            if body is None:
                mark(made, "abstract")
            return made
        signature.end_line = node.end_point[0] + 1
        if body is None:
            signature.also += (place,)
            return signature
        signature.also += ((signature.line, signature.column),)
        signature.line, signature.column = place
        signature.traits = tuple(trait for trait in signature.traits if trait != "abstract")
        self.describe(signature, node, body)
        return signature

    def _documentation(self, function: t.Function, whole: Node) -> dict[str, Ref]:
        """Apply a JavaScript function's JSDoc, and return the types of its parameters."""
        found: dict[str, Ref] = {}
        if self.typed or self.in_comment:
            return found
        for tag, spelled, name in tags(doc_comment(outermost(whole))):
            if tag in ("param", "arg", "argument"):
                self._document_parameter(found, name, self.documented(spelled))
            elif tag in ("return", "returns"):
                function.returns = self.documented(spelled)
            elif tag == "type":
                function.context = self.documented(spelled)
            elif tag == "this":
                self.this = self.documented(spelled)
            elif tag == "template":
                function.type_parameters.append(self.template(name, spelled))
        return found

    def _document_parameter(self, found: dict[str, Ref], name: str, declared: Ref) -> None:
        """A dotted name is that of a member of an earlier parameter."""
        owner, _, key = name.partition(".")
        if not key:
            found[name] = declared
        elif owner in found and "." not in key:
            found[owner] = found[owner] or self.add(t.Shape("literal"))
            shape = self.terms[found[owner]]
            if isinstance(shape, t.Shape):
                shape.members[key] = [self.add(t.Variable("", declared, [], "field", optional=True))]

    def _signature(self, node: Node, ref: Ref, documented: dict[str, Ref]) -> tuple[Parameter, ...]:
        function = self.terms[ref]
        function.type_parameters += self.type_parameters(node)
        listed, only = node.child_by_field_name("parameters"), node.child_by_field_name("parameter")
        found = [self._parameter(each, ref, documented) for each in (parts(listed) if listed else filter(None, [only]))]
        parameters = tuple(filter(None, found))
        returns = node.child_by_field_name("return_type") or node.child_by_field_name("type")
        predicate = returns
        while predicate and predicate.type in ("type_predicate_annotation", "asserts_annotation", "asserts"):
            predicate = first_part(predicate)
        if predicate and predicate.type == "type_predicate":
            names = [parameter.name for parameter in parameters]
            subject = text(predicate.child_by_field_name("name"))
            function.guarded = names.index(subject) if subject in names else -1
            function.guard = self.type(predicate.child_by_field_name("type"))
            function.returns = self.shared(t.Primitive, "boolean")
        elif returns:
            function.returns = self.type(returns) or self.shared(t.Primitive, "any")
        if not self.typed and function.has_body:
            # JavaScript takes any number of arguments, whatever is declared.
            return tuple(Parameter(parameter.name, parameter.passing, True) for parameter in parameters)
        return parameters

    def _parameter(self, node: Node, function: Ref, documented: dict[str, Ref]) -> Parameter | None:
        pattern, default, annotation = node, None, None
        if node.type in ("required_parameter", "optional_parameter"):
            pattern = node.child_by_field_name("pattern") or node
            default, annotation = node.child_by_field_name("value"), node.child_by_field_name("type")
            for decorator in node.children_by_field_name("decorator"):
                self.visit(decorator)
        elif node.type == "assignment_pattern":
            pattern, default = node.child_by_field_name("left") or node, node.child_by_field_name("right")
        declared = self.type(annotation)
        if pattern.type == "this":
            self.this = self.terms[function].this = declared
            return None
        if rest := pattern.type == "rest_pattern":
            pattern = first_part(pattern) or pattern
        name, owner = text(pattern), self.terms[function]
        by_position = list(documented.values())[len(owner.parameters) :] if pattern.type != "identifier" else []
        if given := documented.get(name) or next(iter(by_position), 0):
            declared = self.operation("array", given) if rest else given
        optional = default is not None or node.type == "optional_parameter"
        values = [self.visit(default, declared)] if default else []
        ref = self.add(t.Parameter(function, len(owner.parameters), declared, values, optional, rest))
        owner.parameters.append(ref)
        if pattern.type != "identifier":
            self.pattern(pattern, ref, self._bind_local)
            return Parameter(
                "{…}" if pattern.type == "object_pattern" else "[…]", "rest" if rest else "position", optional
            )
        self.declare(name, ref)
        is_constructor = owner.name == "constructor" and self.enclosing_class
        if is_constructor and not _FIELD_MODIFIERS.isdisjoint(child.type for child in node.children):
            self._parameter_property(node, pattern, ref)
        return Parameter(name, "rest" if rest else "position", optional or self._may_be_void(annotation))

    def _may_be_void(self, annotation: Node | None) -> bool:
        """An argument of type `void` may be left out, and the type parameter of a class may stand for that."""
        for word in text(annotation).removeprefix(":").split("|"):
            name, scope = word.strip(), self.scope.outer
            while scope and name not in scope.declared:
                scope = scope.outer
            if name == "void" or (
                scope and any(type(self.terms[ref]) is t.TypeParameter for ref in scope.declared[name])
            ):
                return True
        return False

    def _parameter_property(self, node: Node, name: Node, parameter: Ref) -> None:
        shape = self.terms[self.enclosing_class]
        made = self.define(name, "field", node, None, Naming(name, node, parent=self.symbols.get(shape.symbol)))
        field = t.Variable(self.local_id(made), self.terms[parameter].declared, [parameter], "field")
        shape.members[made.name] = [self.add(field)]

    def _bind_local(self, name: Node, value: Ref, default: Ref) -> None:
        self.declare(text(name), self.add(t.Variable(values=[value, default] if default else [value])))

    def pattern(self, node: Node, value: Ref, bind: Bind, default: Ref = 0) -> None:
        kind = node.type
        if kind == "object_pattern":
            for part in parts(node):
                key = part.child_by_field_name("key") or part.child_by_field_name("left") or part
                if key.type == "computed_property_name":
                    self.visit(key)
                taken = value if part.type == "rest_pattern" else self.member(value, name_of(key))
                self.pattern(part.child_by_field_name("value") or part, taken, bind)
        elif kind == "array_pattern":
            position = 0
            for part in node.children:
                position += part.type == ","
                if part.is_named and part.type != "comment":
                    key_term = self.shared(t.Primitive, "number", str(position))
                    self.pattern(
                        part, value if part.type == "rest_pattern" else self.shared(t.Index, value, key_term), bind
                    )
        elif kind in ("assignment_pattern", "object_assignment_pattern", "rest_pattern"):
            if inner := first_part(node):
                self.pattern(inner, value, bind, self.visit(node.child_by_field_name("right")))
        elif kind in ("identifier", "shorthand_property_identifier_pattern"):
            bind(node, value, default)
        else:
            self.visit(node)

    def _body(self, node: Node, body: Node, function: t.Function) -> None:
        keywords = [child.type for child in node.children[:4]]
        function.manner = "generator" if "*" in keywords else "async" if "async" in keywords else "plain"
        if body.type != "statement_block":
            self.returned(body)
            self._infer_guard(body, function)
            return
        for statement in body.named_children:
            self.visit(statement)
        if function.returns and self.typed:
            self.opaque_bodies.append((body.start_byte, body.end_byte))

    def _infer_guard(self, body: Node, function: t.Function) -> None:
        """`x => x instanceof C` is a type guard without saying so."""
        if body.type != "binary_expression" or body.child_count != 3 or function.returns:
            return
        subject, operator, test = body.children
        is_first = function.parameters and self.scope.declared.get(text(subject)) == function.parameters[:1]
        if is_first and operator.type == "instanceof" and test.type == "identifier":
            function.guard = self.shared(t.Reference, self.table.mention(self.scope, text(test), "value"))

    def returned(self, node: Node | None) -> None:
        function = self.function
        if function is None or node is None:
            self.visit(node)
            return
        expected = function.returns or self.operation("result", function.context)
        value = self.visit(node, self.operation("await", expected) if function.manner == "async" else expected)
        if not function.returns and function.manner != "generator" and value not in function.results:
            function.results.append(value)
