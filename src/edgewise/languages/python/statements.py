"""Reads imports, and the statements that branch, loop or end a block."""

import re

from tree_sitter import Node

from edgewise.binding.terms import UNKNOWN_TERM, Ref
from edgewise.languages.python import terms as t
from edgewise.languages.python.assignments import assign, export, read_pattern
from edgewise.languages.python.expressions import container
from edgewise.languages.python.narrowing import checked, checks
from edgewise.languages.python.reader import Read, Reader, parts
from edgewise.languages.python.scopes import State
from edgewise.syntax.parsing import text

_VERSION_TEST = re.compile(r"sys\.version_info(?:\[:2\])? *(<|>=|>) *\((\d+),? *(\d*),?\)")
_OLDEST_PYTHON = (3, 10)
_COMPREHENSIONS = {"list_comprehension": "list", "set_comprehension": "set", "dictionary_comprehension": "dict"}


def _module(reader: Reader, node: Node) -> Ref:
    for statement in node.named_children:
        if reader.data.startswith((b"__all__.extend(", b"__all__.append("), statement.start_byte):
            export(reader, statement.children[-1])
        reader.value(statement)
    return UNKNOWN_TERM


def _global(reader: Reader, node: Node) -> Ref:
    if reader.scope is not reader.module:
        reader.scope.outer.update(dict.fromkeys(map(text, parts(node)), node.type.removesuffix("_statement")))
        reader.scope.shapes_others = True
    return UNKNOWN_TERM


def _import(reader: Reader, node: Node) -> Ref:
    for item in node.children_by_field_name("name"):
        dotted, alias = item.child_by_field_name("name") or item, item.child_by_field_name("alias")
        names = parts(dotted)
        whole = _imported(reader, names[-1], t.Imported(0, ".".join(map(text, names)), ""))
        if alias:
            reader.bind(text(alias), whole)
        else:
            reader.bind(text(names[0]), reader.term(t.Imported(0, text(names[0]), "")))
    return UNKNOWN_TERM


def _import_from(reader: Reader, node: Node) -> Ref:
    origin = node.child_by_field_name("module_name")
    spelled = "".join(text(origin).replace("\\", "").split()) if origin else "__future__"
    module = spelled.lstrip(".")
    level = len(spelled) - len(module)
    for item in node.children_by_field_name("name"):
        name, alias = item.child_by_field_name("name") or item, item.child_by_field_name("alias")
        reader.bind(text(alias or name), _imported(reader, name, t.Imported(level, module, text(name))))
    if origin and any(child.type == "wildcard_import" for child in node.children):
        while origin.named_child_count and origin.type != "identifier":
            origin = origin.named_children[-1]
        _import_all(reader, _imported(reader, origin, t.Imported(level, module, "")))
    return UNKNOWN_TERM


def _import_all(reader: Reader, module: Ref) -> None:
    """From here on, a name may be the star's."""
    reader.stars.append(module)
    state = reader.module.state
    for name, earlier in state.items():
        if isinstance(name, str) and reader.scope is reader.module:
            state[name] = reader.term(t.Starred(name, module, earlier))


def _imported(reader: Reader, node: Node, imported: t.Imported) -> Ref:
    term = reader.term(imported)
    reader.imports.append(term)
    reader.use("import", node, text(node), term)
    return term


def _return(reader: Reader, node: Node) -> Ref:
    reader.scope.returns += [reader.value(inner) for inner in parts(node)]
    reader.scope.ended = True
    return UNKNOWN_TERM


def _jump(reader: Reader, node: Node) -> Ref:
    reader.last_value(node)
    reader.scope.ended = True
    return UNKNOWN_TERM


def _yield(reader: Reader, node: Node) -> Ref:
    value = reader.last_value(node)
    if node.child_count > 1 and node.children[1].type == "from":
        reader.operator(node, "__iter__", value)
        value = reader.terms.iterated(value)
    reader.scope.yields.append(value)
    return UNKNOWN_TERM


def _assert(reader: Reader, node: Node) -> Ref:
    for number, child in enumerate(parts(node)):
        if number:
            reader.value(child)
        else:
            reader.condition(child)
    reader.scope.state.update(checks(reader, node.named_child(0) if node.named_child_count else None, True))
    return UNKNOWN_TERM


def _branch(reader: Reader, start: State, body: Node | None, ends: list[State]) -> None:
    """Read a block from a state, and note where it ends if control gets there."""
    reader.scope.state, reader.scope.ended = start, False
    reader.value(body)
    if not reader.scope.ended:
        ends.append(reader.scope.state)


def _if(reader: Reader, node: Node) -> Ref:
    scope = reader.scope
    ends: list[State] = []
    outdated: list[State] = []  # the ends of branches for Pythons that are no longer supported
    reaching = ends
    for clause in (node, *node.children_by_field_name("alternative")):
        condition = clause.child_by_field_name("condition")
        if condition is None:
            _branch(reader, scope.state, clause, reaching)
            break
        reader.condition(condition)
        otherwise = scope.state | checks(reader, condition, False)
        holds = _holds_for_today(condition) if reader.data.startswith(b"sys.v", condition.start_byte) else None
        taken = scope.state | checks(reader, condition, True)
        _branch(reader, taken, clause.child_by_field_name("consequence"), outdated if holds is False else reaching)
        scope.state = otherwise
        reaching = outdated if holds else reaching
    else:
        reaching.append(scope.state)
    scope.join(ends or outdated)
    for state in outdated:
        scope.state = state | scope.state
    return UNKNOWN_TERM


def _holds_for_today(condition: Node) -> bool | None:
    """The outcome of a test of Python's version, if it is the same for every version that is still supported."""
    test = _VERSION_TEST.fullmatch(text(condition))
    if not test or (version := (int(test[2]), int(test[3] or 0))) > _OLDEST_PYTHON:
        return None
    return None if test[1] == ">" and version == _OLDEST_PYTHON else test[1] != "<"


def _loop(reader: Reader, node: Node) -> Ref:
    scope, field = reader.scope, node.child_by_field_name
    element = _element(reader, node)
    scope.enter_loop()
    assign(reader, field("left"), element)
    reader.condition(field("condition"))
    scope.state.update(checks(reader, field("condition"), True))
    reader.value(field("body"))
    scope.leave_loop()
    ends = [dict(scope.state)]
    if otherwise := field("alternative"):
        _branch(reader, scope.state, otherwise, ends)
    scope.join(ends)
    return UNKNOWN_TERM


def _element(reader: Reader, loop: Node) -> Ref:
    iterable = UNKNOWN_TERM
    for each in loop.children_by_field_name("right"):
        iterable = reader.value(each) if each.is_named else iterable
    if reader.reflects and (listed := loop.child_by_field_name("right")):
        reader.texts[f"{reader.source_id} {text(loop.child_by_field_name('left'))}"] = listed
    reader.operator(loop, "__aiter__" if loop.children[0].type == "async" else "__iter__", iterable)
    return reader.terms.iterated(iterable)


def _try(reader: Reader, node: Node) -> Ref:
    scope = reader.scope
    body, *clauses = parts(node)
    by_kind = {clause.type: clause for clause in clauses}
    before = dict(scope.state)
    ends: list[State] = []
    _branch(reader, scope.state, body, [])
    tried, completes = scope.state, not scope.ended
    scope.join([before, tried])
    interrupted = scope.state
    _branch(reader, tried, by_kind.get("else_clause"), ends if completes else [])
    for clause in clauses:
        if clause.type not in ("else_clause", "finally_clause"):
            _branch(reader, dict(interrupted), clause, ends)
    scope.join(ends or [interrupted])
    reader.value(by_kind.get("finally_clause"))
    scope.ended |= not ends
    return UNKNOWN_TERM


def _except(reader: Reader, node: Node) -> Ref:
    for inner in parts(node):
        if inner.type == "as_pattern":
            caught = reader.term(t.Checked(UNKNOWN_TERM, reader.value(inner.children[0])))
            assign(reader, inner.children[-1], caught)
        else:
            reader.value(inner)
    return UNKNOWN_TERM


def _with(reader: Reader, node: Node) -> Ref:
    prefix = "__a" if node.children[0].type == "async" else "__"
    for item in [item for clause in parts(node) if clause.type == "with_clause" for item in parts(clause)]:
        inner = item.children[0]
        while inner.type == "parenthesized_expression" and parts(inner):
            inner = parts(inner)[0]
        manager = reader.value(inner.children[0] if inner.type == "as_pattern" else inner)
        reader.operator(item, f"{prefix}enter__", manager)
        reader.operator(item, f"{prefix}exit__", manager)
        if inner.type == "as_pattern":
            assign(reader, inner.children[-1], reader.term(t.Operation("enter", manager)))
    reader.value(node.child_by_field_name("body"))
    reader.scope.ended = False  # The manager may swallow what was raised.
    return UNKNOWN_TERM


def _match(reader: Reader, node: Node) -> Ref:
    scope, subjects = reader.scope, node.children_by_field_name("subject")
    values = [reader.value(each) for each in subjects]
    start = scope.state
    ends: list[State] = []
    for case in parts(node.child_by_field_name("body") or node):
        scope.state = dict(start)
        for inner in parts(case):
            if inner.type == "case_pattern":
                matched = read_pattern(reader, inner, values[0] if len(values) == 1 else UNKNOWN_TERM)
                if matched and len(subjects) == 1:
                    scope.state.update(checked(reader, subjects[0], matched))
            elif inner.type == "block":
                _branch(reader, scope.state, inner, ends)
            else:
                reader.value(inner)
    scope.join([*ends, start])
    return UNKNOWN_TERM


def _comprehension(reader: Reader, node: Node) -> Ref:
    body, *clauses = parts(node)
    scope = reader.enter("inline", reader.scope.symbol)
    for clause in clauses:
        if clause.type == "for_in_clause":
            assign(reader, clause.child_by_field_name("left"), _element(reader, clause))
        elif clause.child_count:
            reader.value(clause)
            scope.state.update(checks(reader, clause.children[-1], True))
    keys = [reader.value(body.children[0])] if body.type == "pair" else None
    element = reader.value(body.children[-1] if keys else body)
    reader.leave()
    return container(reader, _COMPREHENSIONS.get(node.type, "generator"), [element], keys)


READERS: dict[str, Read] = {
    "module": _module,
    "global_statement": _global,
    "nonlocal_statement": _global,
    "import_statement": _import,
    "import_from_statement": _import_from,
    "future_import_statement": _import_from,
    "return_statement": _return,
    "raise_statement": _jump,
    "continue_statement": _jump,
    "break_statement": _jump,
    "yield": _yield,
    "assert_statement": _assert,
    "if_statement": _if,
    "for_statement": _loop,
    "while_statement": _loop,
    "try_statement": _try,
    "except_clause": _except,
    "with_statement": _with,
    "match_statement": _match,
    "generator_expression": _comprehension,
    **dict.fromkeys(_COMPREHENSIONS, _comprehension),
}
