"""Reads what has members: classes, interfaces, enums, object types and object literals."""

from tree_sitter import Node

from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.annotations import last_name, tags
from edgewise.languages.typescript.functions import Functions
from edgewise.languages.typescript.terms import Members, Ref
from edgewise.languages.typescript.walking import (
    Naming,
    doc_comment,
    first_part,
    is_definition,
    mark,
    name_of,
    outermost,
    parts,
    unwrapped,
)
from edgewise.syntax.facts import Definition, SymbolKind
from edgewise.syntax.parsing import text

_METHODS = frozenset({"method_definition", "method_signature", "abstract_method_signature"})
_FIELDS = frozenset({"public_field_definition", "field_definition", "property_signature"})
_SIGNATURES = {"call_signature": t.CALL, "construct_signature": t.CONSTRUCT}


class Shapes(Functions):
    def named_value(self, node: Node, context: Ref, naming: Naming) -> t.Variable | None:
        """If an expression is a function or a class, take it in under a name, and return the declaration."""
        if not is_definition(node):
            return None
        declared, wrapper, inner = 0, node, unwrapped(node)
        while wrapper != inner:
            if wrapper.type in ("as_expression", "satisfies_expression"):
                context = self.type(parts(wrapper)[-1]) if len(parts(wrapper)) > 1 else 0
                declared = declared or (context if wrapper.type == "as_expression" else 0)
            wrapper = first_part(wrapper) or inner
        value = self.class_(inner, 0, naming) if inner.type == "class" else self.callable(inner, context, naming)
        statement = naming.whole.parent if naming.whole.type == "variable_declarator" else None
        if declared or naming.whole.child_by_field_name("type") or (statement and statement.children[0].type == "let"):
            # Calls are checked against the declared type, or the name may be given another function.
            self.symbols[self.terms[value].symbol].parameters = None
        return t.Variable(self.terms[value].symbol, declared, [value], "definition", True, self.function is not None)

    def documented_type(self, whole: Node) -> Ref:
        if self.typed:
            return 0
        spelled = (spelled for tag, spelled, _ in tags(doc_comment(outermost(whole))) if tag == "type")
        return self.documented(next(spelled)) if "@type " in doc_comment(outermost(whole)) else 0

    def reopened(self, name: Node, kinds: tuple[str, ...]) -> Ref:
        """The shape that a further declaration of this name adds to, if there is one."""
        for ref in self.scope.declared.get(text(name), ()) if self.typed else ():
            shape = self.terms[ref]
            if isinstance(shape, t.Shape) and shape.kind in kinds:
                self.symbols[shape.symbol].also += (self.file.position(name.start_point),)
                return ref
        return 0

    def declared_shape(self, node: Node, name: Node, kind: t.ShapeKind, symbol_kind: SymbolKind) -> Ref:
        made = self.define(name, symbol_kind, node, node.child_by_field_name("body"))
        ref = self.add(t.Shape(kind, self.local_id(made), made.name, local=self.function is not None))
        self.declare(made.name, ref)
        return ref

    def class_(self, node: Node, _: Ref = 0, naming: Naming | None = None) -> Ref:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name and node.type != "class":
            ref = self._class_declaration(node, name)
        else:
            naming = naming or (Naming(name, node) if name else None)
            ref = self.add(t.Shape("class", local=self.function is not None))
            if naming:
                made = self.define(naming.node, "class", naming.whole, body, naming)
                made.also += (self.file.position((name or node).start_point),)
                self.terms[ref].symbol, self.terms[ref].name = self.local_id(made), made.name
        shape = self.terms[ref]
        state = self.enter(self.symbols.get(shape.symbol))
        if name and node.type == "class":
            self.declare(text(name), ref)
        exported = node.parent if node.parent and node.parent.type == "export_statement" else None
        for holder in filter(None, (exported, node)):
            for decorator in holder.children_by_field_name("decorator"):
                self.visit(decorator)
        shape.type_parameters = self.type_parameters(node, shape.type_parameters)
        for heritage in node.named_children:
            if heritage.type == "class_heritage":
                for clause in parts(heritage):
                    self._heritage(clause, shape)
        if not self.typed:
            self._class_documentation(doc_comment(outermost(naming.whole if naming else node)), shape)
        self.enclosing_class = ref
        if body:
            self.signatures(body, ref)
        self.restore(state)
        return ref

    def _class_documentation(self, comment: str, shape: t.Shape) -> None:
        for tag, spelled, name in tags(comment):
            if tag == "template":
                shape.type_parameters.append(self.template(name, spelled))
            elif tag == "implements":
                shape.interfaces.append(self.documented(spelled))
            elif tag in ("extends", "augments") and shape.bases:
                spelled = spelled or comment.partition(f"@{tag}")[2].partition("\n")[0].removesuffix("*/")
                self.terms[shape.bases[0]].type_arguments = getattr(
                    self.terms[self.documented(spelled)], "arguments", []
                )

    def _class_declaration(self, node: Node, name: Node) -> Ref:
        ref = self.reopened(name, ("interface",))
        if ref:
            # An interface that came first is part of the class.
            made, self.terms[ref].kind = self.symbols[self.terms[ref].symbol], "class"
            made.kind, made.end_line, made.also = "class", node.end_point[0] + 1, ((made.line, made.column),)
            made.line, made.column = self.file.position(name.start_point)
            self.describe(made, node, node.child_by_field_name("body"))
        else:
            ref = self.declared_shape(node, name, "class", "class")
        if node.type == "abstract_class_declaration":
            mark(self.symbols[self.terms[ref].symbol], "abstract")
        return ref

    def _heritage(self, clause: Node, shape: t.Shape) -> None:
        if clause.type == "implements_clause":
            shape.interfaces += [self.reference(each, "implements") for each in parts(clause)]
            return
        node = clause.child_by_field_name("value") or clause if clause.type == "extends_clause" else clause
        before = len(self.uses)
        parent = self.visit(node)
        if node.type in ("identifier", "member_expression") and len(self.uses) > before:
            self.uses.pop()
            self.use("inherits" if shape.symbol else "read", last_name(node), parent)
        shape.parents.append(parent)
        shape.bases.insert(0, self.add(t.Call(parent, [], self.type_arguments(clause), constructs=True)))

    def interface(self, node: Node, _: Ref) -> Ref:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None or body is None:
            return 0
        ref = self.reopened(name, ("class", "interface")) or self.declared_shape(node, name, "interface", "interface")
        shape = self.terms[ref]
        state = self.enter(self.symbols[shape.symbol])
        self.this = self.shared(t.This, ref, False)
        shape.type_parameters = self.type_parameters(node, shape.type_parameters)
        for clause in node.named_children:
            if clause.type == "extends_type_clause":
                shape.bases += [self.reference(each, "inherits") for each in parts(clause)]
        self.signatures(body, ref)
        self.restore(state)
        return ref

    def alias(self, node: Node, _: Ref) -> Ref:
        name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        if name is None:
            return 0
        made = self.define(name, "type", node, value if value and value.type == "object_type" else None)
        alias = t.Alias(self.local_id(made), local=self.function is not None)
        ref = self.add(alias)
        self.declare(made.name, ref)
        state = self.enter(made)
        alias.type_parameters = self.type_parameters(node)
        alias.type = self.type(value)
        self.restore(state)
        return ref

    def enum(self, node: Node, _: Ref) -> Ref:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None or body is None:
            return 0
        ref = self.reopened(name, ("enum",)) or self.declared_shape(node, name, "enum", "enum")
        shape = self.terms[ref]
        state = self.enter(self.symbols[shape.symbol])
        for entry in parts(body):
            made = self.define(entry.child_by_field_name("name") or entry, "constant", entry, None)
            self.visit(entry.child_by_field_name("value"))
            literal = self.shared(t.Primitive, "enum", made.qualified_name)
            shape.statics[made.name] = [self.add(t.Alias(self.local_id(made), [], literal))]
        self.restore(state)
        return ref

    def signatures(self, body: Node, shape: Ref) -> None:
        term, outer_this, decorators = self.terms[shape], self.this, []
        for node in body.named_children:
            kind = node.type
            if kind == "decorator":
                decorators.append(node)
            elif kind in _METHODS or kind in _FIELDS:
                name = node.child_by_field_name("name") or node.child_by_field_name("property")
                if name is None:
                    continue
                keywords = {child.type for child in node.children if not child.is_named}
                static = "static" in keywords or "static get" in keywords
                if term.kind != "literal":
                    self.this = self.shared(t.This, shape, static)
                decorators += node.children_by_field_name("decorator")
                self._member(node, name, keywords, shape, term.statics if static else term.members, decorators)
                decorators = []
            elif kind in _SIGNATURES:
                term.members.setdefault(_SIGNATURES[kind], []).append(self.callable(node))
            elif kind == "index_signature":
                self.type(node.child_by_field_name("index_type"))
                declared = self.type(node.child_by_field_name("type"))
                term.members[t.INDEX] = [self.add(t.Variable("", declared, [], "field"))]
            elif kind != "comment":
                self.this = self.shared(t.This, shape, True)
                self.visit(node)
        self.this = outer_this

    def _member(
        self, node: Node, name: Node, keywords: set[str], shape: Ref, members: Members, decorators: list[Node]
    ) -> None:
        key, term = name_of(name), self.terms[shape]
        if name.type == "computed_property_name":
            self.visit(name)
        naming = Naming(name, node, "method", this=self.this)
        context = term.context and self.member(term.context, key)
        if node.type in _FIELDS:
            ref = self._field(node, naming, term)
            self.terms[ref].optional = "?" in keywords
            members[key] = [ref]
        elif "get" in keywords or "set" in keywords or "static get" in keywords:
            ref = self._accessor(node, naming, "setter" if "set" in keywords else "getter")
            members.setdefault(key, []).append(ref)
        else:
            ref = self.overload(node, context, naming, members.setdefault(key, []))
            if key == "constructor" and term.kind == "class":
                self.terms[ref].name = term.name
        made = self.symbols.get(self.terms[ref].symbol)
        if made:
            self._finish_member(made, name, shape, members is term.statics, decorators)
        else:
            for decorator in decorators:
                self.visit(decorator)

    def _finish_member(self, made: Definition, name: Node, shape: Ref, static: bool, decorators: list[Node]) -> None:
        state, term = self.enter(made if made.kind == "method" else None), self.terms[shape]
        for decorator in decorators:
            self.visit(decorator)
        is_inherited = made.kind == "method" and made.name != "constructor" and made.name[:1] != "#"
        if is_inherited and (term.bases or term.interfaces or term.context):
            says_so = "override " in (made.signature or "").partition("(")[0]
            self.use(
                "redefines" if says_so else "overrides",
                name,
                self.member(self.shared(t.Super, shape, static), made.name),
            )
        self.restore(state)

    def _field(self, node: Node, naming: Naming, shape: t.Shape) -> Ref:
        value, annotation = node.child_by_field_name("value"), node.child_by_field_name("type")
        made = None
        is_function = value is not None and is_definition(value)
        is_listed = shape.kind != "literal" or (
            self.parent.kind == "type" and self.source == self.local_id(self.parent)
        )
        if is_listed and not is_function and not self.in_comment:
            made = self.define(naming.node, "field", node, value)
        outer, self.parent = self.parent, made or self.parent
        declared = self.type(annotation) or self.documented_type(node)
        variable = self.named_value(value, declared, naming) if value else None
        if variable is None:
            values = [self.visit(value, declared)] if value else []
            variable = t.Variable(self.local_id(made) if made else "", 0, [] if declared else values, "field")
            is_second_name = value is not None and value.type == "member_expression" and text(value).startswith("this.")
            variable.fixed = is_second_name or any(child.type in ("readonly", "static") for child in node.children)
        self.parent = outer
        variable.declared, variable.local = declared or variable.declared, True
        return self.add(variable)

    def _accessor(self, node: Node, naming: Naming, role: str) -> Ref:
        ref = self.callable(node, 0, naming)
        symbol = self.terms[ref].symbol
        if symbol:
            mark(self.symbols[symbol], "property")
        if role == "setter":
            return self.add(t.Variable(symbol, 0, self.terms[ref].parameters[:1], "setter"))
        return self.add(t.Variable(symbol, 0, [self.operation("result", ref)], "getter"))

    def object_(self, node: Node, context: Ref, this: Ref = 0) -> Ref:
        """`this` is given for an object that becomes a prototype."""
        named = self.parent.kind in ("constant", "variable", "field") or this
        shape = t.Shape("object", name=self.parent.name if named else "", context=context, local=True)
        ref = self.add(shape)
        this, outer_this, first = this or self.shared(t.This, ref, False), self.this, len(self.definitions.all)
        for part in node.named_children:
            kind = part.type
            if kind == "pair":
                self._pair(part, ref, this)
            elif kind == "shorthand_property_identifier":
                self.second_names.append((part.start_point, value := self.visit(part)))
                shape.members[text(part)] = [self.add(t.Variable("", 0, [value], "field", fixed=True))]
            elif kind == "method_definition" and (name := part.child_by_field_name("name")):
                self.this = this
                self._member(part, name, {c.type for c in part.children if not c.is_named}, ref, shape.members, [])
                self.this = outer_this
            elif kind == "spread_element":
                shape.bases.insert(0, self.visit(first_part(part)))
            else:
                self.visit(part)
        if node.parent and node.parent.type in ("arguments", "array", "export_statement"):
            # The object is handed on, so its methods may be called by code that is not in sight.
            for made in self.definitions.all[first:]:
                if made.parent == self.parent.id and made.kind == "method":
                    mark(made, "decorated")
        return ref

    def _pair(self, node: Node, shape: Ref, this: Ref) -> None:
        key, value, term = node.child_by_field_name("key"), node.child_by_field_name("value"), self.terms[shape]
        if key is None or value is None:
            return
        if key.type == "computed_property_name":
            self.visit(key)
        name = name_of(key)
        context = term.context and self.member(term.context, name)
        naming = Naming(key, node, "method", this=0 if unwrapped(value).type == "arrow_function" else this)
        if variable := self.named_value(value, context, naming):
            self._finish_member(self.symbols[variable.symbol], key, shape, False, [])
        else:
            variable = t.Variable("", 0, [self.visit(value, context)], "field", fixed=True)
        variable.local = True
        term.members[name] = [self.add(variable)]
