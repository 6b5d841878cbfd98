"""The expressions in a model: a small part of Python's syntax, over the values of a lowered program.

They are read by Python's parser, and each is turned once into a function that works it out. Nothing in them is ever
run as Python.
"""

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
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
    return type(value) is Unknown or bool(value)


Compute = Callable[[World, Names], Value]
Turns = Callable[[World, Names], Iterator[Names]]


@cache
def compiled(formula: str) -> Compute:
    """A name that is not given, and an attribute that is not there, are None."""
    return _compile(parsed(formula))


@cache
def repeated(clauses: str) -> Turns:
    """Gives the names for each turn of some `for` clauses."""
    tree = parsed(f"[0 {clauses}]")
    return _turns(tree.generators if isinstance(tree, ast.ListComp) else [])


def _turns(clauses: Sequence[ast.comprehension]) -> Turns:
    if not clauses:
        return lambda _, names: iter([names])
    source, target, inner = _compile(clauses[0].iter), clauses[0].target, _turns(clauses[1:])
    conditions = [_compile(each) for each in clauses[0].ifs]
    parts = [ast.unparse(each) for each in target.elts] if isinstance(target, ast.Tuple) else None
    whole = ast.unparse(target)

    def turns(world: World, names: Names) -> Iterator[Names]:
        over = source(world, names)
        for each in over if isinstance(over, list) else items(over):
            world.spend()
            bound = (
                {whole: each} if parts is None else {name: item(force(each), str(n)) for n, name in enumerate(parts)}
            )
            turn = {**names, **bound}
            if all(holds(condition(world, turn)) for condition in conditions):
                yield from inner(world, turn)

    return turns


def _compile(node: ast.expr) -> Compute:
    match node:
        case ast.Constant(value=value):
            constant = value if isinstance(value, str | bool | None) else str(value)
            return lambda *_: constant
        case ast.Name(id=name):
            return lambda _, names: force(names.get(name))
        case ast.Attribute(value=holder, attr=name):
            of = _compile(holder)
            return lambda world, names: _if_known(world.attribute(of(world, names), name))
        case ast.Subscript(value=holder, slice=key):
            return _applied(_item, holder, key)
        case ast.BinOp(left=left, right=right):
            return _applied(lambda *sides: joined([each for each in sides if each is not None] or [""]), left, right)
        case ast.BoolOp(op=operator, values=operands):
            return _first_deciding([_compile(each) for each in operands], isinstance(operator, ast.Or))
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return _applied(lambda value: not holds(value), operand)
        case ast.UnaryOp(operand=operand):
            return _applied(lambda value: f"-{as_text(value)}", operand)
        case ast.Compare(left=left, ops=[comparison, *_], comparators=[right, *_]):
            return _applied(lambda one, other: _compared(one, comparison, other), left, right)
        case ast.IfExp():
            test, then, otherwise = map(_compile, (node.test, node.body, node.orelse))
            return lambda world, names: (then if holds(test(world, names)) else otherwise)(world, names)
        case ast.Call(func=ast.Name(id=name)):
            arguments = [_compile(each) for each in node.args]
            return lambda world, names: force(world.function(name, [each(world, names) for each in arguments]))
        case ast.List(elts=parts) | ast.Tuple(elts=parts):
            return _applied(lambda *values: list(values), *parts)
        case ast.Dict(keys=keys, values=values):
            entries = [(_compile(key), _compile(each)) for key, each in zip(keys, values, strict=True) if key]
            return lambda world, names: {as_text(key(world, names)): each(world, names) for key, each in entries}
        case ast.ListComp():
            body, turns = _compile(node.elt), _turns(node.generators)
            return lambda world, names: [body(world, turn) for turn in turns(world, names)]
        case ast.DictComp():
            label, body, turns = _compile(node.key), _compile(node.value), _turns(node.generators)
            return lambda world, names: {as_text(label(world, n)): body(world, n) for n in turns(world, names)}
    return lambda *_: None


def _applied(function: Callable[..., Value], *operands: ast.expr) -> Compute:
    parts = [_compile(each) for each in operands]
    return lambda world, names: function(*[part(world, names) for part in parts])


def _first_deciding(operands: Sequence[Compute], deciding: bool) -> Compute:
    def compute(world: World, names: Names) -> Value:
        value = None
        for operand in operands:
            value = operand(world, names)
            if holds(value) == deciding:
                break
        return value

    return compute


def _if_known(value: Value) -> Value:
    return found if is_known(found := force(value)) else None


def _item(holder: Value, key: Value) -> Value:
    found = force(item(holder, key))
    return found if is_known(found) or has_item(holder, key) else None


def _compared(left: Value, operator: ast.cmpop, right: Value) -> bool:
    if isinstance(operator, ast.Eq | ast.NotEq):
        return (left == right) == isinstance(operator, ast.Eq)
    is_in = as_text(left) in right if isinstance(right, str | dict) else left in items(right)
    return is_in == isinstance(operator, ast.In)
