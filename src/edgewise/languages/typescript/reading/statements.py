"""Reads the declarations of functions and variables, and the statements that open a scope or check something."""

import re

from tree_sitter import Node

from edgewise.binding.terms import Ref
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.reading import annotations, assignments, checks, shapes, wrappers
from edgewise.languages.typescript.reading.functions import function
from edgewise.languages.typescript.reading.nodes import (
    arguments_of,
    first_part,
    is_definition,
    last_name,
    parts,
    unwrapped,
)
from edgewise.languages.typescript.reading.patterns import local_pattern, pattern, taken_variable
from edgewise.languages.typescript.reading.table import Scope
from edgewise.languages.typescript.reading.walk import Guard, Naming, Walk, handling
from edgewise.syntax.facts import Definition
from edgewise.syntax.parsing import text

_EXITS = frozenset({"return_statement", "throw_statement", "continue_statement", "break_statement"})
_CONDITIONS = frozenset({"binary_expression", "unary_expression", "call_expression"})
_ASSERTS = re.compile("^(?:assert|invariant|ensure|check|verify|validate|ok$)")


def _expression(walk: Walk, node: Node, _: Ref) -> None:
    for part in node.named_children:
        if _using(walk, part):
            continue
        walk.visit(part)
        # Whether a function asserts is known only when binding, so the name decides which calls are noted.
        callee = part.child_by_field_name("function") if part.type == "call_expression" else None
        if callee and _ASSERTS.search(text(last_name(callee))):
            condition = next(iter(arguments_of(part)), None)
            checks.assume(walk, checks.shown_by(walk, part, True) + checks.shown_by(walk, condition, True))


def _using(walk: Walk, node: Node) -> bool:
    """Take in `using a = b` or `await using a = b`, which the grammar reads as an assignment."""
    inner = first_part(node) if node.type == "await_expression" else node
    if not inner or inner.type != "assignment_expression" or inner.children[0].type != "using":
        return False
    name, value = parts(inner)[0], walk.visit(inner.child_by_field_name("right"))
    _variable(walk, walk.scope, None, name, value)
    walk.imply(name, value, "[Symbol.dispose]" if inner is node else "[Symbol.asyncDispose]")
    return True


def _function(walk: Walk, node: Node, _: Ref) -> None:
    if name := node.child_by_field_name("name"):
        function(walk, node, 0, Naming(name, node), walk.scope.declared.setdefault(text(name), []))


def _block(walk: Walk, node: Node, _: Ref) -> None:
    scope, guards = walk.scope, walk.guards
    walk.scope = Scope(scope)
    for child in node.named_children:
        walk.visit(child)
    walk.scope, walk.guards = scope, guards


def _if(walk: Walk, node: Node, _: Ref) -> None:
    condition, then = node.child_by_field_name("condition"), node.child_by_field_name("consequence")
    otherwise = node.child_by_field_name("alternative")
    walk.visit(condition)
    checks.assuming(walk, checks.shown_by(walk, condition, True), then)
    if otherwise:
        checks.assuming(walk, checks.shown_by(walk, condition, False), otherwise)
    if then and _exits(then):
        checks.assume(walk, checks.shown_by(walk, condition, False))
    elif otherwise and _exits(otherwise):
        checks.assume(walk, checks.shown_by(walk, condition, True))


def _while(walk: Walk, node: Node, _: Ref) -> None:
    condition, body = node.child_by_field_name("condition"), node.child_by_field_name("body")
    walk.visit(condition)
    checks.assuming(walk, checks.shown_by(walk, condition, True), body)
    if body and b"break" not in (body.text or b""):
        checks.assume(walk, checks.shown_by(walk, condition, False))


def _switch(walk: Walk, node: Node, _: Ref) -> None:
    value, body = node.child_by_field_name("value"), node.child_by_field_name("body")
    walk.visit(value)
    state, before = walk.enter(), walk.guards
    # What holds for the cases that run into this one, and for any case so far.
    entering: list[Guard] | None = None
    earlier: list[Guard] | None = None
    for case in parts(body) if body else ():
        label, statements = case.child_by_field_name("value"), case.children_by_field_name("body")
        walk.visit(label)
        if value and label:
            own = _shown_by_case(walk, unwrapped(value), label)
            earlier = own if earlier is None else checks.either(walk, earlier, own)
        else:
            own = [guard._replace(holds=False) for guard in earlier or () if guard.check == "equals"]
        entering = own if entering is None else checks.either(walk, entering, own)
        checks.assume(walk, entering)
        for statement in statements:
            walk.visit(statement)
        walk.guards = before
        if statements and _exits(statements[-1]):
            entering = None
    walk.restore(state)


def _shown_by_case(walk: Walk, value: Node, label: Node) -> list[Guard]:
    return checks.shown_by(walk, label, True) if value.type == "true" else checks.compared(walk, value, label, True)


def _loop(walk: Walk, node: Node, _: Ref) -> None:
    left, operator = node.child_by_field_name("left"), node.child_by_field_name("operator")
    iterated, keyword = walk.visit(node.child_by_field_name("right")), node.child_by_field_name("kind")
    value = walk.primitive("string")
    if operator and operator.type == "of":
        awaits = any(child.type == "await" for child in node.children)
        value = walk.operation("element", iterated)
        value = walk.operation("await", value) if awaits else value
        walk.use(
            "implied", operator, walk.member(iterated, "[Symbol.asyncIterator]" if awaits else "[Symbol.iterator]")
        )
    state = walk.enter()
    if left and keyword:
        scope = walk.scope.hoisting() if keyword.type == "var" else walk.scope
        pattern(walk, left, value, lambda name, taken, default: _variable(walk, scope, None, name, taken, default))
    elif left:
        assignments.assign_pattern(walk, left, value)
    walk.visit(node.child_by_field_name("body"))
    walk.restore(state)


def _catch(walk: Walk, node: Node, _: Ref) -> None:
    state = walk.enter()
    if parameter := node.child_by_field_name("parameter"):
        local_pattern(walk, parameter, 0)
    walk.visit(node.child_by_field_name("body"))
    walk.restore(state)


def _variables(walk: Walk, node: Node, _: Ref) -> None:
    scope = walk.scope.hoisting() if node.type == "variable_declaration" else walk.scope
    for declarator in node.named_children:
        name = declarator.child_by_field_name("name") if declarator.type == "variable_declarator" else None
        value = declarator.child_by_field_name("value") if name else None
        if name is None:
            walk.visit(declarator)
        elif value and _is_required(value) and not declarator.child_by_field_name("type"):
            _required(walk, name, value, scope)
        elif name.type == "identifier":
            _declarator(walk, declarator, name, value, scope)
        else:
            _destructuring(walk, declarator, name, value, scope)


def _declarator(walk: Walk, node: Node, name: Node, value: Node | None, scope: Scope) -> None:
    is_function = value is not None and (is_definition(value) or bool(wrappers.known_wrapping(value)))
    made = None if is_function else _top_symbol(walk, node, name, value, scope)
    outer, walk.parent = walk.parent, made or walk.parent
    declared = walk.type(node.child_by_field_name("type")) or annotations.documented_type(walk, node)
    if value and is_function and (variable := shapes.named_value(walk, value, declared, Naming(name, node))):
        variable.declared = declared or variable.declared
        walk.declare(text(name), walk.add(variable), scope)
        return
    found = shapes.value_of(walk, value, declared, made)
    walk.parent = outer
    variable = _variable(walk, scope, made, name, found)
    variable.declared = declared
    if value is None:
        # In TypeScript, such a local variable takes the type of each value that it is given.
        variable.values = [walk.primitive("null")] if walk.typed and walk.function else []
    elif unwrapped(value).type in _CONDITIONS and _is_constant(node):
        scope.conditions[text(name)] = value


def _destructuring(walk: Walk, node: Node, names: Node, value: Node | None, scope: Scope) -> None:
    declared = walk.type(node.child_by_field_name("type")) or annotations.documented_type(walk, node)
    found = walk.visit(value, declared)

    def bind(name: Node, taken: Ref, default: Ref) -> None:
        _variable(walk, scope, _top_symbol(walk, node, name, value, scope), name, taken, default)

    if declared and value and value.text == b"$props()":
        walk.offers.exports[t.PROPS] = [declared]
    pattern(walk, names, walk.shared(t.Asserted(declared)) if declared else found, bind)


def _is_constant(declarator: Node) -> bool:
    return declarator.parent is not None and declarator.parent.children[0].type == "const"


def _top_symbol(walk: Walk, node: Node, name: Node, value: Node | None, scope: Scope) -> Definition | None:
    """The symbol of a variable, which only one at the top of a module or a namespace has."""
    if walk.function or not scope.hoists:
        return None
    return walk.define(name, "constant" if _is_constant(node) else "variable", node, value)


def _variable(
    walk: Walk, scope: Scope, made: Definition | None, name: Node, value: Ref, default: Ref = 0
) -> t.Variable:
    variable = taken_variable(walk, value, default)
    variable.symbol = walk.local_id(made) if made else ""
    variable.fixed, variable.local = not default, walk.function is not None
    declared = scope.declared.get(text(name), ())
    if earlier := [ref for ref in declared if type(walk.terms[ref]) in (t.Variable, t.Parameter)]:
        walk.notes.assignments.append((earlier[0], value))
    else:
        walk.declare(text(name), walk.add(variable), scope)
    return variable


def _required(walk: Walk, names: Node, value: Node, scope: Scope) -> None:
    """`const a = require("x")` and `const {a} = require("x")` are imports."""
    key = value.child_by_field_name("property")
    module = walk.visit(value.child_by_field_name("object") if key else value)
    specifier = walk.table.get(module, t.Import).specifier
    if names.type == "identifier" or names.named_child_count:
        walk.uses.pop()

    def bind(name: Node, taken: Ref, default: Ref) -> None:
        term = walk.terms[taken]
        if isinstance(term, t.Member) and term.receiver == module:
            taken = walk.shared(t.Import(specifier, term.name))
        if isinstance(walk.terms[taken], t.Import) and not default:
            walk.declare(text(name), taken, scope)
        else:
            _variable(walk, scope, None, name, taken, default)
        renamed = name.parent.child_by_field_name("key") if name.parent else None
        walk.use("import", renamed or name, taken)

    pattern(walk, names, walk.member(module, text(key)) if key else module, bind, reads=False)


def _is_required(value: Node) -> bool:
    """Whether this is `require("x")` or `require("x").name`."""
    call = value.child_by_field_name("object") if value.type == "member_expression" else value
    if call is None or call.type != "call_expression" or text(call.child_by_field_name("function")) != "require":
        return False
    arguments = arguments_of(call)
    return bool(arguments) and arguments[0].type == "string"


def _exits(node: Node) -> bool:
    if node.type in ("statement_block", "else_clause"):
        return bool(parts(node)) and _exits(parts(node)[-1])
    if node.type == "if_statement":
        branches = node.child_by_field_name("consequence"), node.child_by_field_name("alternative")
        return all(branch and _exits(branch) for branch in branches)
    if node.type in ("try_statement", "catch_clause"):
        return all(_exits(part) for part in parts(node) if part.type in ("statement_block", "catch_clause"))
    return node.type in _EXITS


HANDLERS = handling(
    {
        "function_declaration generator_function_declaration function_signature": _function,
        "lexical_declaration variable_declaration": _variables,
        "statement_block for_statement": _block,
        "for_in_statement": _loop,
        "catch_clause": _catch,
        "if_statement": _if,
        "while_statement": _while,
        "switch_statement": _switch,
        "expression_statement": _expression,
    }
)
