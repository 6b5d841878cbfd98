"""The expressions in a model: a small part of Python's syntax, over the values of a lowered program.

They are read by Python's parser and worked out here. Nothing in them is ever run as Python.
"""

import ast
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Protocol

from edgewise.errors import EdgewiseError
from edgewise.frameworks.containers import has_item, item, joined
from edgewise.frameworks.values import Unknown, Value, as_text, force, is_known, items

Names = Mapping[str, Value]

_ALLOWED = (
    *(ast.Constant, ast.Name, ast.Attribute, ast.Subscript, ast.BinOp, ast.BoolOp, ast.UnaryOp, ast.Compare),
    *(ast.IfExp, ast.Call, ast.List, ast.Tuple, ast.Dict, ast.ListComp, ast.DictComp, ast.comprehension),
    *(ast.Add, ast.And, ast.Or, ast.Not, ast.USub, ast.Eq, ast.NotEq, ast.In, ast.NotIn, ast.Load, ast.Store),
)


class World(Protocol):
    """What a formula can reach beyond its names."""

    def function(self, name: str, arguments: Sequence[Value]) -> Value: ...
    def attribute(self, holder: Value, name: str) -> Value: ...
    def spend(self) -> None: ...


@cache
def parsed(formula: str) -> ast.expr:
    try:
        tree = ast.parse(f"({formula or None})", mode="eval").body
    except (SyntaxError, ValueError, RecursionError) as error:
        raise EdgewiseError(f"the formula {formula!r} cannot be read: {getattr(error, 'msg', error)}") from error
    for node in ast.walk(tree):
        if not isinstance(node, _ALLOWED) or (isinstance(node, ast.Call) and not isinstance(node.func, ast.Name)):
            raise EdgewiseError(f"the formula {formula!r} holds a kind of expression that a model cannot have")
    return tree


def calls_in(formula: str) -> list[tuple[str, int]]:
    """The name of each function that a formula calls, with the number of its arguments."""
    calls = (node for node in ast.walk(parsed(formula)) if isinstance(node, ast.Call))
    return [(ast.unparse(call.func), len(call.args)) for call in calls]


def holds(value: Value) -> bool:
    """An argument that is given holds, even if its value is unknown."""
    return isinstance(value, Unknown) or bool(value)


class Formulas:
    """A name that is not given, and an attribute that is not there, are None."""

    def __init__(self, world: World) -> None:
        self._world = world

    def value(self, formula: str, names: Names) -> Value:
        return self._value(parsed(formula), names) if formula else None

    def repeated(self, clauses: str, names: Names) -> Iterator[Names]:
        """The names for each turn of some `for` clauses."""
        tree = parsed(f"[0 {clauses}]")
        return self._turns(tree.generators if isinstance(tree, ast.ListComp) else [], names)

    def _turns(self, clauses: Sequence[ast.comprehension], names: Names) -> Iterator[Names]:
        if not clauses:
            yield names
            return
        over, target = self._value(clauses[0].iter, names), clauses[0].target
        for each in over if isinstance(over, list) else items(over):
            self._world.spend()
            if isinstance(target, ast.Tuple):
                bound = {ast.unparse(name): item(force(each), str(n)) for n, name in enumerate(target.elts)}
            else:
                bound = {ast.unparse(target): each}
            turn = {**names, **bound}
            if all(holds(self._value(condition, turn)) for condition in clauses[0].ifs):
                yield from self._turns(clauses[1:], turn)

    def _value(self, node: ast.expr, names: Names) -> Value:
        match node:
            case ast.Constant(value=value):
                return value if isinstance(value, str | bool | None) else str(value)
            case ast.Name(id=name):
                return force(names.get(name))
            case ast.Attribute(value=holder, attr=name):
                found = force(self._world.attribute(self._value(holder, names), name))
                return found if is_known(found) else None
            case ast.Subscript(value=holder, slice=key):
                listed, number = self._value(holder, names), self._value(key, names)
                found = force(item(listed, number))
                return found if is_known(found) or has_item(listed, number) else None
            case ast.BinOp(left=left, right=right):
                return joined(
                    [each for side in (left, right) if (each := self._value(side, names)) is not None] or [""]
                )
            case ast.BoolOp(op=operator, values=operands):
                return self._first_deciding(operands, isinstance(operator, ast.Or), names)
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return not holds(self._value(operand, names))
            case ast.UnaryOp(operand=operand):
                return f"-{as_text(self._value(operand, names))}"
            case ast.Compare(left=left, ops=[operator, *_], comparators=[right, *_]):
                return _compared(self._value(left, names), operator, self._value(right, names))
            case ast.IfExp(test=test, body=body, orelse=otherwise):
                return self._value(body if holds(self._value(test, names)) else otherwise, names)
            case ast.Call(func=ast.Name(id=name), args=arguments):
                return force(self._world.function(name, [self._value(each, names) for each in arguments]))
            case ast.List(elts=parts) | ast.Tuple(elts=parts):
                return [self._value(each, names) for each in parts]
            case ast.Dict(keys=keys, values=values):
                entries = zip(keys, values, strict=True)
                return {as_text(self._value(key, names)): self._value(each, names) for key, each in entries if key}
            case ast.ListComp(elt=each, generators=clauses):
                return [self._value(each, turn) for turn in self._turns(clauses, names)]
            case ast.DictComp(key=key, value=each, generators=clauses):
                return {as_text(self._value(key, n)): self._value(each, n) for n in self._turns(clauses, names)}
        return None

    def _first_deciding(self, operands: Sequence[ast.expr], deciding: bool, names: Names) -> Value:
        value = None
        for operand in operands:
            value = self._value(operand, names)
            if holds(value) == deciding:
                break
        return value


def _compared(left: Value, operator: ast.cmpop, right: Value) -> bool:
    if isinstance(operator, ast.Eq | ast.NotEq):
        return (left == right) == isinstance(operator, ast.Eq)
    is_in = as_text(left) in right if isinstance(right, str | dict) else left in items(right)
    return is_in == isinstance(operator, ast.In)
