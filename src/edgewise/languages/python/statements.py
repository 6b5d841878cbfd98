"""Reads the statements that bind names or branch."""

import re

from tree_sitter import Node

from edgewise.languages.python import terms as t
from edgewise.languages.python.expressions import ExpressionReader, local_id, operator_method, parts
from edgewise.languages.python.scopes import Scope, State
from edgewise.syntax.facts import Definition, SymbolKind
from edgewise.syntax.parsing import one_line, text
from edgewise.workspace.source import Source

_SEQUENCE_TARGETS = ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list")
_VERSION_TEST = re.compile(r"sys\.version_info(?:\[:2\])? *(<|>=|>) *\((\d+),? *(\d*),?\)")
_OLDEST_PYTHON = (3, 10)
_COMPREHENSIONS = {"list_comprehension": "list", "set_comprehension": "set", "dictionary_comprehension": "dict"}


class StatementReader(ExpressionReader):
    """`fields` holds, for each class's local id and attribute, the places and values of its assignments on `self`."""

    def __init__(self, source: Source, module_name: str) -> None:
        super().__init__(source, module_name)
        self.imports: list[int] = []
        self.stars: list[int] = []
        self.exported: list[str] | None = None
        self.exports_known = True
        self.set_from_inside: dict[str, list[int]] = {}
        self.fields: dict[str, dict[str, list[tuple[Node, int]]]] = {}
        self._statement: Node | None = None

    def bind(self, name: str, term: int) -> None:
        scope = self.scope
        scope.bind(name, term)
        if scope.outer.get(name) == "global":
            self.set_from_inside.setdefault(name, []).append(term)
        elif name in scope.outer:
            owner: Scope | None = scope.parent
            while owner and (owner.kind == "class" or name in owner.outer):
                owner = owner.parent
            if owner:
                owner.bindings.append((name, term))

    def enter(self, kind: str, symbol: Definition) -> Scope:
        self.scope = Scope(kind, self.scope, symbol, self.terms)
        self.scopes.append(self.scope)
        return self.scope

    def leave(self) -> None:
        self.scope = self.scope.parent or self.scope

    def assign(self, target: Node | None, value: int, declared: bool = False) -> None:
        if target is None:
            return
        kind = target.type
        if kind == "identifier":
            self._assign_name(target, value, declared)
        elif kind == "attribute":
            self._assign_attribute(target, value)
        elif kind == "subscript":
            holder, *keys = parts(target)
            container = self.named(holder, "base")
            self.implicit(target.children[1], "__setitem__", container)
            self.added.setdefault(container, []).append(value)
            for key in keys:
                self.value(key)
        elif kind in _SEQUENCE_TARGETS and (target.named_child_count > 1 or b"," in (target.text or b"")):
            starred = False
            for number, item in enumerate(parts(target)):
                starred |= "splat" in item.type
                index = ":" if "splat" in item.type else None if starred else number
                self.assign(item, self.terms.add(t.ITEM, (value,), index))
        else:
            for inner in parts(target):
                self.assign(inner, value)

    def _assign_name(self, target: Node, value: int, declared: bool) -> None:
        scope, name = self.scope, text(target)
        if declared:
            scope.declared[name] = value
        value = scope.declared.get(name, value)
        if scope.kind not in ("module", "class"):
            self.bind(name, self.terms.add(t.LOCAL, (value,), self._variable_serial(name, value)))
            return
        symbol = scope.symbols.get(name)
        if symbol:
            symbol.also += (self.source.position(target.start_point),)
        elif self._statement is not None:
            kind: SymbolKind = "field" if scope.kind == "class" else "constant" if name.isupper() else "variable"
            symbol = scope.symbols[name] = self.variable(target, kind, scope.symbol, self._statement)
        term = (
            self.terms.add(t.VARIABLE, (value,), local_id(symbol.id)) if symbol else self.terms.add(t.LOCAL, (value,))
        )
        self.bind(name, term)

    def _variable_serial(self, name: str, value: int) -> str:
        """Keeps apart variables that hold the same unknown, as the members used on one say nothing of another."""
        return name if self.terms.table[value][0] in (t.OPAQUE, t.ITEM, t.CALL, t.ITERATED) else ""

    def variable(self, target: Node, kind: SymbolKind, parent: Definition, statement: Node) -> Definition:
        span = statement.start_point[0] + 1, statement.end_point[0] + 1
        symbol = self.definitions.add(text(target), kind, self.source.position(target.start_point), span, parent)
        first_line, more, _ = text(statement)[:400].partition("\n")
        symbol.signature = one_line(first_line + (" …" if more else ""), 120)
        return symbol

    def _assign_attribute(self, target: Node, value: int) -> None:
        receiver, name = self.named(target.children[0], "base"), text(target.children[-1])
        self.use("store", target.children[-1], name, t.ANYTHING, receiver)
        self.scope.state[self.terms.add(t.ATTRIBUTE, (receiver,), name)] = self.terms.add(t.LOCAL, (value,), name)
        holder = self.terms.table[receiver]
        if holder[0] == t.SELF:
            self.fields.setdefault(holder[2], {}).setdefault(name, []).append((target, value))
            self.scope.shapes_others = True

    def read_assignment(self, node: Node) -> int:
        left, right, annotation = node.children[0], node.child_by_field_name("right"), node.child_by_field_name("type")
        spelled = text(annotation).rpartition(".")[2] if annotation else ""
        declared = self.terms.add(t.TYPED, (self.annotation(annotation),)) if annotation else t.ANYTHING
        value = self.annotation(right) if spelled == "TypeAlias" else self.value(right)
        is_declared = bool(annotation) and spelled not in ("TypeAlias", "Final", "ClassVar")
        if self.scope.parent is None and text(left) == "__all__":
            self.exported, self.exports_known = [], True
            self._export(right)
        self._statement = node
        self.assign(left, declared if is_declared else value, is_declared)
        self._statement = None
        if spelled == "TypeAlias" and (symbol := self.scope.symbols.get(text(left))):
            symbol.kind = "type"
        return value

    def read_augmented_assignment(self, node: Node) -> int:
        left, operator = node.children[0], node.child_by_field_name("operator") or node
        before, right = self.value(left), self.value(node.children[-1])
        method = operator_method(operator.type[:-1])
        self.implicit(operator, method, before)
        self.implicit(operator, "__i" + method[2:], before)
        if self.scope.parent is None and text(left) == "__all__":
            self._export(node.children[-1])
        elif method == "__add__" and self.terms.table[right][0] == t.CONTAINER:
            self.added.setdefault(before, []).append(self.terms.add(t.ITERATED, (right,)))
        return t.ANYTHING

    def read_module(self, node: Node) -> int:
        for statement in node.named_children:
            if self.source.data.startswith((b"__all__.extend(", b"__all__.append("), statement.start_byte):
                self._export(statement.children[-1])
            self.value(statement)
        return t.ANYTHING

    def _export(self, node: Node | None) -> None:
        if node and node.type == "string" and node.child_count == 3 and self.exported is not None:
            self.exported.append(text(node.child(1)))
        elif node and node.type in (*_SEQUENCE_TARGETS, "argument_list", "binary_operator", "parenthesized_expression"):
            for inner in parts(node):
                self._export(inner)
        else:
            self.exports_known = False

    def read_named_expression(self, node: Node) -> int:
        value, inner = self.value(node.children[-1]), self.scope
        while self.scope.kind == "inline":
            self.leave()
        self.assign(node.children[0], value)
        self.scope = inner
        return value

    def read_global_statement(self, node: Node) -> int:
        if self.scope.parent:
            self.scope.outer.update(dict.fromkeys(map(text, parts(node)), node.type.removesuffix("_statement")))
            self.scope.shapes_others = True
        return t.ANYTHING

    read_nonlocal_statement = read_global_statement

    def read_import_statement(self, node: Node) -> int:
        for item in node.children_by_field_name("name"):
            dotted, alias = item.child_by_field_name("name") or item, item.child_by_field_name("alias")
            names = parts(dotted)
            term = self._imported(names[-1], 0, ".".join(map(text, names)), "")
            top = self.terms.add(t.IMPORTED, (), 0, text(names[0]), "")
            self.bind(text(alias or names[0]), term if alias else top)
        return t.ANYTHING

    def read_import_from_statement(self, node: Node) -> int:
        origin = node.child_by_field_name("module_name")
        spelled = "".join(text(origin).replace("\\", "").split()) if origin else "__future__"
        module = spelled.lstrip(".")
        level = len(spelled) - len(module)
        for item in node.children_by_field_name("name"):
            name, alias = item.child_by_field_name("name") or item, item.child_by_field_name("alias")
            self.bind(text(alias or name), self._imported(name, level, module, text(name)))
        if origin and any(child.type == "wildcard_import" for child in node.children):
            while origin.named_child_count and origin.type != "identifier":
                origin = origin.named_children[-1]
            self.stars.append(self._imported(origin, level, module, ""))
            # From here on a name may be the star's.
            for key in [key for key in self.scope.state if isinstance(key, str) and self.scope.parent is None]:
                self.scope.state[key] = self.terms.add(t.STARRED, (self.stars[-1], self.scope.state[key]), key)
        return t.ANYTHING

    read_future_import_statement = read_import_from_statement

    def _imported(self, node: Node, level: int, module: str, name: str) -> int:
        term = self.terms.add(t.IMPORTED, (), level, module, name)
        self.imports.append(term)
        self.use("import", node, text(node), term)
        return term

    def read_return_statement(self, node: Node) -> int:
        self.scope.returns += [self.value(inner) for inner in parts(node)]
        self.scope.ended = True
        return t.ANYTHING

    def read_raise_statement(self, node: Node) -> int:
        for inner in parts(node):
            self.value(inner)
        self.scope.ended = True
        return t.ANYTHING

    def read_yield(self, node: Node) -> int:
        value = self.read_parenthesized_expression(node)
        delegates = node.child_count > 1 and node.children[1].type == "from"
        self.scope.yields.append(self.terms.add(t.ITERATED, (value,)) if delegates else value)
        return t.ANYTHING

    def read_continue_statement(self, node: Node) -> int:
        self.scope.ended = True
        return t.ANYTHING

    read_break_statement = read_continue_statement

    def read_assert_statement(self, node: Node) -> int:
        inner = parts(node)
        for child in inner:
            self.value(child)
        self.scope.state.update(self.checks(inner[0], True) if inner else {})
        return t.ANYTHING

    def branch(self, start: State, body: Node | None, ends: list[State]) -> None:
        """Read a block from a state, and note where it ends if control gets there."""
        self.scope.state, self.scope.ended = start, False
        self.value(body)
        if not self.scope.ended:
            ends.append(self.scope.state)

    def read_if_statement(self, node: Node) -> int:
        scope = self.scope
        ends: list[State] = []
        outdated: list[State] = []
        reaching = ends
        for clause in (node, *node.children_by_field_name("alternative")):
            condition = clause.child_by_field_name("condition")
            if condition is None:
                self.branch(scope.state, clause, reaching)
                break
            self.value(condition)
            otherwise = scope.state | self.checks(condition, False)
            holds = _holds_for_today(condition) if self._data.startswith(b"sys.v", condition.start_byte) else None
            taken = scope.state | self.checks(condition, True)
            self.branch(taken, clause.child_by_field_name("consequence"), outdated if holds is False else reaching)
            scope.state, reaching = otherwise, outdated if holds else reaching
        else:
            reaching.append(scope.state)
        scope.join(ends or outdated)
        for state in outdated:
            scope.state = state | scope.state
        return t.ANYTHING

    def read_for_statement(self, node: Node) -> int:
        scope, field = self.scope, node.child_by_field_name
        element = self._iterated(node)
        scope.enter_loop()
        self.assign(field("left"), element)
        self.value(field("condition"))
        scope.state.update(self.checks(field("condition"), True))
        self.value(field("body"))
        scope.leave_loop()
        ends = [dict(scope.state)]
        if otherwise := field("alternative"):
            self.branch(scope.state, otherwise, ends)
        scope.join(ends)
        return t.ANYTHING

    read_while_statement = read_for_statement

    def _iterated(self, node: Node) -> int:
        iterables = node.children_by_field_name("right")
        iterable = [t.ANYTHING, *(self.value(each) for each in iterables if each.is_named)][-1]
        self.implicit(node, "__aiter__" if node.children[0].type == "async" else "__iter__", iterable)
        return self.terms.add(t.ITERATED, (iterable,))

    def read_try_statement(self, node: Node) -> int:
        scope, clauses = self.scope, parts(node)
        before = dict(scope.state)
        ends: list[State] = []
        self.branch(scope.state, clauses[0], [])
        tried, completes = scope.state, not scope.ended
        scope.join([before, tried])
        interrupted = scope.state
        self.branch(tried, next((c for c in clauses if c.type == "else_clause"), None), ends if completes else [])
        for clause in clauses[1:]:
            if clause.type not in ("else_clause", "finally_clause"):
                self.branch(dict(interrupted), clause, ends)
        scope.join(ends or [interrupted])
        self.value(clauses[-1] if clauses[-1].type == "finally_clause" else None)
        scope.ended |= not ends
        return t.ANYTHING

    def read_except_clause(self, node: Node) -> int:
        for inner in parts(node):
            if inner.type == "as_pattern":
                caught = self.terms.add(t.CHECKED, (t.ANYTHING, self.value(inner.children[0])))
                self.assign(inner.children[-1], caught)
            else:
                self.value(inner)
        return t.ANYTHING

    def read_with_statement(self, node: Node) -> int:
        prefix = "__a" if node.children[0].type == "async" else "__"
        for item in [item for clause in parts(node) if clause.type == "with_clause" for item in parts(clause)]:
            inner = item.children[0]
            while inner.type == "parenthesized_expression" and parts(inner):
                inner = parts(inner)[0]
            manager = self.value(inner.children[0] if inner.type == "as_pattern" else inner)
            self.implicit(item, f"{prefix}enter__", manager)
            self.implicit(item, f"{prefix}exit__", manager)
            if inner.type == "as_pattern":
                self.assign(inner.children[-1], self.terms.add(t.ENTERED, (manager,)))
        self.value(node.child_by_field_name("body"))
        self.scope.ended = False  # The manager may swallow what was raised.
        return t.ANYTHING

    def read_match_statement(self, node: Node) -> int:
        subjects = node.children_by_field_name("subject")
        subject = [t.ANYTHING, *map(self.value, subjects)][-1]
        scope = self.scope
        start = scope.state
        ends: list[State] = []
        for case in parts(node.child_by_field_name("body") or node):
            scope.state = dict(start)
            for inner in parts(case):
                if inner.type == "case_pattern":
                    matched = self._pattern(inner, subject)
                    scope.state.update(self.checked(subjects[0], matched) if matched and len(subjects) == 1 else {})
                elif inner.type == "block":
                    self.branch(scope.state, inner, ends)
                else:
                    self.value(inner)
        scope.join([*ends, start])
        return t.ANYTHING

    def _pattern(self, node: Node, subject: int) -> int:
        """Bind a pattern's names. Returns the classes that it matches, if it is of classes alone."""
        kind, inner = node.type, parts(node)
        if kind == "dotted_name" and len(inner) > 1:
            self._dotted(inner)
        elif kind in ("dotted_name", "identifier"):
            self.assign(node, subject)
        elif kind == "class_pattern":
            for argument in inner[1:]:
                self._pattern(argument, t.ANYTHING)
            return self._dotted(parts(inner[0]))
        elif kind == "as_pattern":
            matched = self._pattern(inner[0], subject)
            self.assign(inner[-1], self.terms.add(t.CHECKED, (subject, matched)) if matched else subject)
            return matched
        elif kind in ("case_pattern", "union_pattern"):
            classes = [self._pattern(alternative, subject) for alternative in inner]
            return self.terms.union(classes) if classes and all(classes) else t.ANYTHING
        else:
            for child in inner[kind == "keyword_pattern" :]:
                self._pattern(child, t.ANYTHING)
        return t.ANYTHING

    def _dotted(self, names: list[Node]) -> int:
        term = self.named(names[0], "reference")
        for name in names[1:]:
            receiver, term = term, self.terms.add(t.ATTRIBUTE, (term,), text(name))
            self.use("reference", name, text(name), term, receiver)
        return term

    def read_list_comprehension(self, node: Node) -> int:
        body, *clauses = parts(node)
        scope = self.enter("inline", self.scope.symbol)
        for clause in clauses:
            if clause.type == "for_in_clause":
                self.assign(clause.child_by_field_name("left"), self._iterated(clause))
            else:
                self.value(clause)
                scope.state.update(self.checks(clause.children[-1], True) if clause.child_count else {})
        keys = [self.value(body.children[0])] if body.type == "pair" else None
        element = self.value(body.children[-1] if keys else body)
        self.leave()
        return self.container(_COMPREHENSIONS.get(node.type, "generator"), [element], keys)

    read_set_comprehension = read_dictionary_comprehension = read_generator_expression = read_list_comprehension


def _holds_for_today(condition: Node) -> bool | None:
    """The outcome of a test of Python's version, if it is the same for every version that is still supported."""
    test = _VERSION_TEST.fullmatch(text(condition))
    if not test or (version := (int(test[2]), int(test[3] or 0))) > _OLDEST_PYTHON:
        return None
    return None if test[1] == ">" and version == _OLDEST_PYTHON else test[1] != "<"
