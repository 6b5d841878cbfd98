"""Reads what a condition shows of a value's type, for the code that runs only if it holds."""

import itertools
import re
from collections.abc import Iterable

from tree_sitter import Node

from edgewise.binding.terms import Ref
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.reading.nodes import first_part, name_of, parts, subject_of
from edgewise.languages.typescript.reading.walk import Guard, Walk
from edgewise.syntax.parsing import text

_SUBJECTS = frozenset({"identifier", "member_expression", "subscript_expression", "non_null_expression", "this"})
_EQUALITY = {"===": True, "==": True, "!==": False, "!=": False}
_FLAG = re.compile(r"(?:is|has)[A-Z_]|(?:ok|success|done|valid|error|async)$")
"""The members whose truth is noted. Noting that of every member would slow all reading."""
_LONGEST_LITERAL = 60
_MOST_GUARDS = 6


def assuming(walk: Walk, guards: Iterable[Guard], node: Node | None, context: Ref = 0) -> Ref:
    before = walk.guards
    assume(walk, guards)
    value = walk.visit(node, context)
    walk.guards = before
    return value


def assume(walk: Walk, guards: Iterable[Guard]) -> None:
    for guard in guards:
        walk.guards = walk.guards | {guard.subject: (*walk.guards.get(guard.subject, ())[-_MOST_GUARDS:], guard)}


def narrowed(walk: Walk, node: Node, term: Ref) -> Ref:
    """An expression's term under the checks that hold here."""
    for guard in walk.guards.get(subject_of(node), ()) if walk.guards else ():
        term = walk.shared(t.Narrowed(term, guard.check, guard.test, guard.key, guard.holds))
    return term


def shown_by(walk: Walk, node: Node | None, holds: bool, depth: int = _MOST_GUARDS) -> list[Guard]:
    """What is known where a condition, which has been visited, came out as `holds`."""
    if node is None or not depth:
        return []
    if node.type == "parenthesized_expression":
        return shown_by(walk, first_part(node), holds, depth)
    if node.type == "call_expression":
        return _predicates(walk, node, holds)
    if node.type == "member_expression" and _FLAG.match(key := text(node.children[-1])):
        return [Guard(subject_of(node.children[0]), "truthy", 0, key, holds)]
    if node.type == "identifier":
        return shown_by(walk, walk.scope.declaring(text(node)).conditions.get(text(node)), holds, depth - 1)
    sign = node.child_by_field_name("operator")
    operator = sign.type if sign else ""
    if operator == "!":
        return shown_by(walk, node.child_by_field_name("argument"), not holds, depth)
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    return _shown_by_binary(walk, left, operator, right, holds, depth) if left and right else []


def _shown_by_binary(walk: Walk, left: Node, operator: str, right: Node, holds: bool, depth: int) -> list[Guard]:
    if operator in ("&&", "||"):
        first, second = shown_by(walk, left, holds, depth - 1), shown_by(walk, right, holds, depth - 1)
        return first + second if (operator == "&&") == holds else either(walk, first, second)
    if operator == "instanceof" and left.type in _SUBJECTS:
        return [Guard(subject_of(left), "instanceof", _term_again(walk, right), "", holds)]
    if operator == "in" and left.type == "string":
        return [Guard(subject_of(right), "in", 0, name_of(left), holds)]
    if operator not in _EQUALITY:
        return []
    equal = holds == _EQUALITY[operator]
    if right.type in ("true", "false") and left.type != "member_expression":
        return shown_by(walk, left, equal == (right.type == "true"), depth - 1)
    return compared(walk, left, right, equal) or compared(walk, right, left, equal)


def either(walk: Walk, first: list[Guard], second: list[Guard]) -> list[Guard]:
    """What is known where one of two conditions holds: the like checks that both make, for either's type."""
    return [
        one._replace(test=walk.add(t.Combination("union", _tests(walk, one) + _tests(walk, other))))
        for one, other in itertools.product(first, second)
        if one.test and one.holds and one._replace(test=other.test) == other
    ][:_MOST_GUARDS]


def _tests(walk: Walk, guard: Guard) -> tuple[Ref, ...]:
    term = walk.terms[guard.test]
    return term.parts if isinstance(term, t.Combination) else (guard.test,)


def compared(walk: Walk, left: Node, right: Node, holds: bool) -> list[Guard]:
    if left.type == "unary_expression" and right.type == "string" and text(left).startswith("typeof"):
        return [Guard(subject_of(parts(left)[-1]), "typeof", 0, name_of(right), holds)]
    if left.type == "member_expression" and (test := _term_again(walk, right)):
        return [Guard(subject_of(left.children[0]), "equals", test, text(left.children[-1]), holds)]
    return []


def _predicates(walk: Walk, node: Node, holds: bool) -> list[Guard]:
    call, listed = walk.call_terms.get(node.id), node.child_by_field_name("arguments")
    callee = node.child_by_field_name("function")
    if not call or listed is None or callee is None:
        return []
    receiver = None if listed.named_child_count else callee.child_by_field_name("object")
    return [
        Guard(subject_of(subject), "predicate", call, str(position), holds)
        for position, subject in enumerate([receiver, *parts(listed)[:2]], -1)
        if subject and subject.type in _SUBJECTS
    ]


def _term_again(walk: Walk, node: Node) -> Ref:
    """The term of a literal or a dotted name that has been visited."""
    if node.type == "identifier":
        return walk.mention(text(node))
    if node.type == "member_expression" and (inner := parts(node)):
        receiver = _term_again(walk, inner[0])
        return receiver and walk.member(receiver, text(inner[-1]))
    return literal(walk, node) if node.type in ("string", "number", "true", "false") else 0


def literal(walk: Walk, node: Node, _: Ref = 0) -> Ref:
    kind = node.type if node.type in ("string", "number") else "boolean"
    is_short = node.end_byte - node.start_byte <= _LONGEST_LITERAL
    return walk.primitive(kind, name_of(node) if is_short else None)
