"""Reads declarations, imports, exports and the statements that open a scope."""

import re

from tree_sitter import Node

from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.annotations import last_name, tags
from edgewise.languages.typescript.expressions import Expressions
from edgewise.languages.typescript.table import Scope
from edgewise.languages.typescript.terms import Members, Ref
from edgewise.languages.typescript.walking import Guard, Naming, first_part, is_definition, name_of, parts, unwrapped
from edgewise.syntax.facts import Definition
from edgewise.syntax.parsing import text
from edgewise.workspace.source import Source

_EXITS = frozenset({"return_statement", "throw_statement", "continue_statement", "break_statement"})
_CONDITIONS = frozenset({"binary_expression", "unary_expression", "call_expression"})
_ASSERTS = re.compile("^(?:assert|invariant|ensure|check|verify|validate|ok$)")
_DOCUMENTED_IMPORT = re.compile(r"@import\s+([^@'\"]+?)\s*\bfrom\s*['\"]([^'\"]+)")


class Statements(Expressions):
    def __init__(self, source: Source, *, typed: bool) -> None:
        super().__init__(source, typed=typed)
        self.exported: Members = {}
        self.stars: list[str] = []
        self.globals: Members = {}
        self.modules: Members = {}
        self._exporting = self.exported
        self._namespaces: dict[Ref, Scope] = {}
        self._ambient = source.path.endswith((".d.ts", ".d.mts", ".d.cts"))
        self._declared_names: list[str] = []
        self.on(self._function, "function_declaration generator_function_declaration function_signature")
        self.on(self.class_, "class_declaration abstract_class_declaration")
        self.on(self.interface, "interface_declaration")
        self.on(self.alias, "type_alias_declaration")
        self.on(self.enum, "enum_declaration")
        self.on(self._namespace, "internal_module module")
        self.on(self._ambient_declaration, "ambient_declaration")
        self.on(self._variables, "lexical_declaration variable_declaration")
        self.on(self._import, "import_statement")
        self.on(self._import_alias, "import_alias")
        self.on(self._export, "export_statement")
        self.on(self._block, "statement_block for_statement")
        self.on(self._loop, "for_in_statement")
        self.on(self._catch, "catch_clause")
        self.on(self._if, "if_statement while_statement")
        self.on(self._switch, "switch_statement")
        self.on(lambda node, _: self.returned(first_part(node)), "return_statement")
        self.on(self._expression, "expression_statement")
        self.on(self._comment, "comment")

    def _comment(self, node: Node, _: Ref) -> None:
        if self.typed or not (comment := text(node)).startswith("/**"):
            return
        for clause, specifier in _DOCUMENTED_IMPORT.findall(comment):
            self._documented_import(clause, specifier)
        members: Members = {}
        for tag, spelled, name in tags(comment) if "@typedef" in comment else ():
            if tag == "typedef" and name:
                members = {}
                is_listed = spelled in ("", "Object", "object") and "@prop" in comment
                shape = t.Shape("literal", name=name, members=members)
                type_ = self.add(shape) if is_listed else self.documented(spelled)
                self.declare(name, alias := self.add(t.Alias("", [], type_)))
                self.exported.setdefault(name, []).append(alias)
            elif tag in ("property", "prop") and name:
                members[name] = [self.add(t.Variable("", self.documented(spelled), [], "field", optional=True))]

    def _documented_import(self, clause: str, specifier: str) -> None:
        plain, _, listed = clause.replace("\n", " ").partition("{")
        for part in plain.split(","):
            if words := part.split():
                self.declare(words[-1], self.shared(t.Import, specifier, t.WHOLE if "as" in words else "default"))
        for part in listed.split(","):
            if words := re.findall(r"[\w$]+", part):
                self.declare(words[-1], self.shared(t.Import, specifier, words[0]))

    def _expression(self, node: Node, _: Ref) -> None:
        for part in node.named_children:
            if self._using(part):
                continue
            self.visit(part)
            # Whether a function asserts is known only when binding, so the name decides which calls are noted.
            callee = part.child_by_field_name("function") if part.type == "call_expression" else None
            if callee and _ASSERTS.search(text(last_name(callee))):
                listed = part.child_by_field_name("arguments")
                self.assume(self.checks(part, True) + self.checks(listed and first_part(listed), True))

    def _using(self, node: Node) -> bool:
        """Take in `using a = b` or `await using a = b`, which the grammar reads as an assignment."""
        inner = first_part(node) if node.type == "await_expression" else node
        if not inner or inner.type != "assignment_expression" or inner.children[0].type != "using":
            return False
        self._variable(self.scope, None, parts(inner)[0], self.visit(inner.child_by_field_name("right")), 0)
        return True

    def _function(self, node: Node, _: Ref) -> None:
        if name := node.child_by_field_name("name"):
            earlier = self.scope.declared.setdefault(text(name), [])
            self.overload(node, 0, Naming(name, node), earlier)

    def _block(self, node: Node, _: Ref) -> None:
        scope, guards = self.scope, self.guards
        self.scope = Scope(scope)
        for child in node.named_children:
            self.visit(child)
        self.scope, self.guards = scope, guards

    def _if(self, node: Node, _: Ref) -> None:
        condition = node.child_by_field_name("condition")
        then = node.child_by_field_name("consequence") or node.child_by_field_name("body")
        self.visit(condition)
        self.assuming(self.checks(condition, True), then)
        if otherwise := node.child_by_field_name("alternative"):
            self.assuming(self.checks(condition, False), otherwise)
        if then and node.type == "if_statement" and _exits(then):
            self.assume(self.checks(condition, False))
        elif otherwise and _exits(otherwise):
            self.assume(self.checks(condition, True))

    def _switch(self, node: Node, _: Ref) -> None:
        value, body = node.child_by_field_name("value"), node.child_by_field_name("body")
        self.visit(value)
        state, before = self.enter(None), self.guards
        # What holds for the cases that run into this one, and for any case so far.
        entering: list[Guard] | None = None
        earlier: list[Guard] | None = None
        for case in parts(body) if body else ():
            label, statements = case.child_by_field_name("value"), case.children_by_field_name("body")
            self.visit(label)
            if value and label:
                is_chain = unwrapped(value).type == "true"
                own = self.checks(label, True) if is_chain else self.compared(unwrapped(value), label, True)
                earlier = own if earlier is None else self.either(earlier, own)
            else:
                own = [guard._replace(holds=False) for guard in earlier or () if guard.check == "equals"]
            entering = own if entering is None else self.either(entering, own)
            self.assume(entering)
            for statement in statements:
                self.visit(statement)
            self.guards = before
            if statements and _exits(statements[-1]):
                entering = None
        self.restore(state)

    def _loop(self, node: Node, _: Ref) -> None:
        left, operator = node.child_by_field_name("left"), node.child_by_field_name("operator")
        right, keyword = node.child_by_field_name("right"), node.child_by_field_name("kind")
        iterated = self.visit(right)
        value = self.shared(t.Primitive, "string")
        if operator and operator.type == "of":
            awaits = any(child.type == "await" for child in node.children)
            value = self.operation("element", iterated)
            value = self.operation("await", value) if awaits else value
            self.use(
                "run", operator, self.member(iterated, "[Symbol.asyncIterator]" if awaits else "[Symbol.iterator]")
            )
        state = self.enter(None)
        if left:
            scope = self._hoisting() if keyword and keyword.type == "var" else self.scope
            self.pattern(left, value, (lambda *bound: self._variable(scope, None, *bound)) if keyword else self.assign)
        self.visit(node.child_by_field_name("body"))
        self.restore(state)

    def _catch(self, node: Node, _: Ref) -> None:
        state = self.enter(None)
        if parameter := node.child_by_field_name("parameter"):
            self.pattern(parameter, 0, self._bind_local)
        self.visit(node.child_by_field_name("body"))
        self.restore(state)

    def _hoisting(self) -> Scope:
        scope = self.scope
        while not scope.hoists and scope.outer:
            scope = scope.outer
        return scope

    def _variables(self, node: Node, _: Ref) -> None:
        scope = self._hoisting() if node.type == "variable_declaration" else self.scope
        names: list[str] = []
        for declarator in node.named_children:
            if declarator.type == "variable_declarator" and (name := declarator.child_by_field_name("name")):
                names += self._declarator(declarator, name, scope)
            else:
                self.visit(declarator)
        self._declared_names = names

    def _declarator(self, node: Node, name: Node, scope: Scope) -> list[str]:
        value = node.child_by_field_name("value")
        if value and _is_required(value) and not node.child_by_field_name("type"):
            return self._required(name, value, scope)
        is_plain = name.type == "identifier" and not (value and is_definition(value))
        made = self._listed(node, name, value, scope) if is_plain else None
        outer, self.parent = self.parent, made or self.parent
        declared = self.type(node.child_by_field_name("type")) or self.documented_type(node)
        if name.type != "identifier":
            found, names = self.visit(value, declared), []

            def bind(each: Node, taken: Ref, default: Ref) -> None:
                self._variable(scope, self._listed(node, each, value, scope), each, taken, default)
                names.append(text(each))

            self.pattern(name, self.operation("asserted", declared) or found, bind)
            return names
        if variable := value and self.named_value(value, declared, Naming(name, node)):
            variable.declared = declared or variable.declared
            self.declare(text(name), self.add(variable), scope)
            return [text(name)]
        found = self.visit(value, declared)
        self.parent = outer
        variable = self._variable(scope, made, name, found, 0)
        variable.declared = declared
        if value is None:
            # In TypeScript, such a local variable takes the type of each value that it is given.
            variable.values = [self.shared(t.Primitive, "null")] if self.typed and self.function else []
        elif unwrapped(value).type in _CONDITIONS and node.parent and node.parent.children[0].type == "const":
            scope.conditions[text(name)] = value
        return [text(name)]

    def _listed(self, node: Node, name: Node, value: Node | None, scope: Scope) -> Definition | None:
        """The symbol of a variable, which only one at the top of a module or a namespace has."""
        if self.function or not scope.hoists:
            return None
        is_constant = node.parent is not None and node.parent.children[0].type == "const"
        return self.define(name, "constant" if is_constant else "variable", node, value)

    def _variable(self, scope: Scope, made: Definition | None, name: Node, value: Ref, default: Ref) -> t.Variable:
        variable = t.Variable(self.local_id(made) if made else "", 0, [value, default] if default else [value])
        variable.fixed, variable.local = not default, self.function is not None
        earlier = [
            ref for ref in scope.declared.get(text(name), ()) if type(self.terms[ref]) in (t.Variable, t.Parameter)
        ]
        if earlier:
            self.assignments.append((earlier[0], value))
        else:
            self.declare(text(name), self.add(variable), scope)
        return variable

    def _required(self, pattern: Node, value: Node, scope: Scope) -> list[str]:
        """`const a = require("x")` and `const {a} = require("x")` are imports."""
        key = value.child_by_field_name("property")
        found = self.visit(value.child_by_field_name("object") if key else value)
        specifier, names = self.terms[found].specifier, []
        if pattern.type == "identifier" or pattern.named_child_count:
            self.uses.pop()

        def bind(name: Node, taken: Ref, default: Ref) -> None:
            term = self.terms[taken]
            if isinstance(term, t.Member) and term.receiver == found:
                taken = self.shared(t.Import, specifier, term.name)
            if isinstance(self.terms[taken], t.Import) and not default:
                self.declare(text(name), taken, scope)
            else:
                self._variable(scope, None, name, taken, default)
            pair = name.parent.child_by_field_name("key") if name.parent else None
            self.use("import", pair or name, taken)
            names.append(text(name))

        self.pattern(pattern, self.member(found, text(key)) if key else found, bind)
        return names

    def _import(self, node: Node, _: Ref) -> None:
        self.is_module |= self.scope is self.top
        clause = first_part(node)
        source = node.child_by_field_name("source") or (clause and clause.child_by_field_name("source"))
        if clause is None or source is None:
            return
        specifier, before = name_of(source), len(self.uses)

        def bind(site: Node, local: Node, name: str) -> None:
            term = self.shared(t.Import, specifier, name)
            self.declare(text(local), term)
            self.use("import", site, term)

        for part in parts(clause) if clause.type != "string" else ():
            if part.type == "identifier":
                bind(part, part, "default" if clause.type == "import_clause" else t.REQUIRED)
            elif part.type == "namespace_import":
                bind(last_name(part), last_name(part), t.WHOLE)
            elif part.type == "named_imports":
                for each in parts(part):
                    if name := each.child_by_field_name("name"):
                        bind(name, each.child_by_field_name("alias") or name, name_of(name))
        if len(self.uses) == before:
            self.use("import", source, self.shared(t.Import, specifier, t.WHOLE))

    def _import_alias(self, node: Node, _: Ref) -> None:
        name, target = parts(node)[0], parts(node)[-1]
        term = self.qualified(target)
        self.use("import", last_name(target), term)
        self.declare(text(name), self.add(t.Variable(values=[term], fixed=True)))
        self.declare(text(name), self.add(t.Alias("", [], self.add(t.Reference(term)))))
        self._declared_names = [text(name)]

    def _export(self, node: Node, _: Ref) -> None:
        self.is_module |= self.scope is self.top
        keywords = {child.type: child for child in node.children if not child.is_named}
        if declaration := node.child_by_field_name("declaration"):
            self.visit(declaration)
            for name in self._names_of(declaration):
                self._offer("default" if "default" in keywords else name, self.table.mention(self.scope, name, "both"))
        elif "default" in keywords or "=" in keywords:
            self._export_value(node, keywords.get("default") or keywords["="])
        elif "namespace" not in keywords:
            self._export_list(node)

    def _names_of(self, declaration: Node) -> list[str]:
        if declaration.type == "ambient_declaration" and (inner := first_part(declaration)):
            return self._names_of(inner)
        name = declaration.child_by_field_name("name")
        return [text(name).partition(".")[0]] if name else self._declared_names

    def _offer(self, name: str, term: Ref) -> None:
        if term not in self._exporting.setdefault(name, []):
            self._exporting[name].append(term)

    def _export_value(self, node: Node, keyword: Node) -> None:
        value = parts(node)[-1] if parts(node) else node.children[-1]
        if value.type == "identifier":
            term = self.table.mention(self.scope, text(value), "both")
            self.use("read", value, term)
        else:
            named = self.named_value(value, 0, Naming(keyword, node)) if keyword.type == "default" else None
            term = (
                named.values[0] if named else self.add(t.Variable("", 0, [self.visit(value)], fixed=True, local=False))
            )
        self._offer("default" if keyword.type == "default" else t.REQUIRED, term)

    def _export_list(self, node: Node) -> None:
        source, clause = node.child_by_field_name("source"), first_part(node)
        specifier = name_of(source) if source else None
        if clause and clause.type == "export_clause":
            for each in parts(clause):
                if name := each.child_by_field_name("name"):
                    if specifier is None:
                        term = self.table.mention(self.scope, name_of(name), "both")
                    else:
                        self.use("import", name, term := self.shared(t.Import, specifier, name_of(name)))
                    self._offer(name_of(each.child_by_field_name("alias") or name), term)
        elif source and clause and specifier is not None:
            whole = self.shared(t.Import, specifier, t.WHOLE)
            if clause.type == "namespace_export":
                self._offer(name_of(source := clause.children[-1]), whole)
            elif self.scope is self.top:
                self.stars.append(specifier)
            self.use("import", source, whole)

    def _ambient_declaration(self, node: Node, _: Ref) -> None:
        ambient, self._ambient = self._ambient, True
        for part in parts(node):
            if part.type == "statement_block":
                state = self.enter(None, hoists=True)
                for statement in part.named_children:
                    self.visit(statement.child_by_field_name("declaration") or statement)
                for name, declarations in self.scope.declared.items():
                    self.globals.setdefault(name, []).extend(declarations)
                self.restore(state)
            else:
                self.visit(part)
        self._ambient = ambient

    def _namespace(self, node: Node, _: Ref) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None or body is None:
            return
        state, outer = self.state(), self._exporting
        for position, part in enumerate(_dotted(name)):
            ref = self.reopened(part, ("namespace",)) or self.declared_shape(node, part, "namespace", "module")
            shape = self.terms[ref]
            if part.type == "string":
                del self.scope.declared[shape.name][-1]
                self.modules.setdefault(shape.name, []).append(ref)
            elif position:
                self._offer(shape.name, ref)
            self.enter(self.symbols[shape.symbol], hoists=True)
            # The blocks of one namespace see each other's names.
            self.scope = self._namespaces.setdefault(ref, self.scope)
            self._exporting = shape.statics
        for statement in body.named_children:
            self.visit(statement)
        if self._ambient:
            self.offer_all()
        self._exporting = outer
        self.restore(state)

    def offer_all(self) -> None:
        """In an ambient namespace or a declaration file, all that is declared is exported."""
        for name, declarations in self.scope.declared.items():
            if name not in self._exporting and not all(type(self.terms[ref]) is t.Import for ref in declarations):
                self._offer(name, self.table.mention(self.scope, name, "both"))


def _dotted(name: Node) -> list[Node]:
    inner = parts(name) if name.type in ("nested_identifier", "member_expression") else []
    return [*_dotted(inner[0]), inner[-1]] if inner else [name]


def _exits(node: Node) -> bool:
    if node.type in ("statement_block", "else_clause"):
        return bool(parts(node)) and _exits(parts(node)[-1])
    if node.type == "if_statement":
        branches = node.child_by_field_name("consequence"), node.child_by_field_name("alternative")
        return all(branch and _exits(branch) for branch in branches)
    if node.type in ("try_statement", "catch_clause"):
        return all(_exits(part) for part in parts(node) if part.type in ("statement_block", "catch_clause"))
    return node.type in _EXITS


def _is_required(value: Node) -> bool:
    """Whether this is `require("x")` or `require("x").name`."""
    call = value.child_by_field_name("object") if value.type == "member_expression" else value
    if call is None or call.type != "call_expression" or text(call.child_by_field_name("function")) != "require":
        return False
    listed = call.child_by_field_name("arguments")
    first = listed and listed.type == "arguments" and first_part(listed)
    return bool(first and first.type == "string")
