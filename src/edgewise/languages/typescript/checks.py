"""Reads what a condition shows of a value's type, for the code that runs only if it holds."""

import itertools
from collections.abc import Iterable

from tree_sitter import Node

from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.shapes import Shapes
from edgewise.languages.typescript.terms import Ref
from edgewise.languages.typescript.walking import Guard, first_part, name_of, parts, subject_of
from edgewise.syntax.parsing import text

_NAMES = frozenset({"identifier", "member_expression", "subscript_expression", "non_null_expression", "this"})
_EQUALITY = {"===": True, "==": True, "!==": False, "!=": False}
_LONGEST_LITERAL = 60
_MOST_GUARDS = 6


class Checks(Shapes):
    def assuming(self, guards: Iterable[Guard], node: Node | None, context: Ref = 0) -> Ref:
        before = self.guards
        self.assume(guards)
        value = self.visit(node, context)
        self.guards = before
        return value

    def assume(self, guards: Iterable[Guard]) -> None:
        for guard in guards:
            self.guards = self.guards | {guard.subject: (*self.guards.get(guard.subject, ())[-_MOST_GUARDS:], guard)}

    def checks(self, node: Node | None, holds: bool, depth: int = _MOST_GUARDS) -> list[Guard]:
        """What is known where a condition, which has been visited, came out as `holds`."""
        if node is None or not depth:
            return []
        if node.type == "parenthesized_expression":
            return self.checks(first_part(node), holds, depth)
        if node.type == "call_expression":
            return self._predicates(node, holds)
        if node.type == "identifier":
            return self.checks(self.scope.declaring(text(node)).conditions.get(text(node)), holds, depth - 1)
        sign = node.child_by_field_name("operator")
        operator = sign.type if sign else ""
        if operator == "!":
            return self.checks(node.child_by_field_name("argument"), not holds, depth)
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is None or right is None:
            return []
        if operator == ("&&" if holds else "||"):
            return self.checks(left, holds, depth - 1) + self.checks(right, holds, depth - 1)
        if operator in ("&&", "||"):
            return self.either(self.checks(left, holds, depth - 1), self.checks(right, holds, depth - 1))
        if operator == "instanceof" and left.type in _NAMES:
            return [Guard(subject_of(left), "instanceof", self.again(right), "", holds)]
        if operator == "in" and left.type == "string":
            return [Guard(subject_of(right), "in", 0, name_of(left), holds)]
        if operator in _EQUALITY:
            equal = holds == _EQUALITY[operator]
            if right.type in ("true", "false") and left.type != "member_expression":
                return self.checks(left, equal == (right.type == "true"), depth - 1)
            return self.compared(left, right, equal) or self.compared(right, left, equal)
        return []

    def either(self, first: list[Guard], second: list[Guard]) -> list[Guard]:
        """What is known where one of two conditions holds: the like checks that both make, for either's type."""
        return [
            one._replace(test=self.add(t.Combination("union", [*self._tests(one), *self._tests(other)])))
            for one, other in itertools.product(first, second)
            if one.test and one.holds and one._replace(test=other.test) == other
        ][:_MOST_GUARDS]

    def _tests(self, guard: Guard) -> list[Ref]:
        term = self.terms[guard.test]
        return term.parts if isinstance(term, t.Combination) else [guard.test]

    def compared(self, left: Node, right: Node, holds: bool) -> list[Guard]:
        if left.type == "unary_expression" and right.type == "string" and text(left).startswith("typeof"):
            return [Guard(subject_of(parts(left)[-1]), "typeof", 0, name_of(right), holds)]
        if left.type == "member_expression" and (test := self.again(right)):
            return [Guard(subject_of(left.children[0]), "equals", test, text(left.children[-1]), holds)]
        return []

    def _predicates(self, node: Node, holds: bool) -> list[Guard]:
        call, listed = self.call_terms.get(node.id), node.child_by_field_name("arguments")
        callee = node.child_by_field_name("function")
        if not call or listed is None or callee is None:
            return []
        subjects = [callee.child_by_field_name("object") if not listed.named_child_count else None, *parts(listed)[:2]]
        return [
            Guard(subject_of(subject), "predicate", call, str(position), holds)
            for position, subject in enumerate(subjects, -1)
            if subject and subject.type in _NAMES
        ]

    def again(self, node: Node) -> Ref:
        """The term of a literal or a dotted name that has been visited."""
        if node.type == "identifier":
            return self.table.mention(self.scope, text(node), "value")
        if node.type == "member_expression" and (inner := parts(node)):
            receiver = self.again(inner[0])
            return receiver and self.member(receiver, text(inner[-1]))
        return self.literal(node, 0) if node.type in ("string", "number", "true", "false") else 0

    def literal(self, node: Node, _: Ref) -> Ref:
        kind = node.type if node.type in ("string", "number") else "boolean"
        is_short = node.end_byte - node.start_byte <= _LONGEST_LITERAL
        return self.shared(t.Primitive, kind, name_of(node) if is_short else None)
