"""Reads a function that is passed to a call as it is made, and named by the result: `const f = wrap(() => {})`.

The name's symbol owns the function's calls.
"""

from tree_sitter import Node

from edgewise.binding.terms import Ref
from edgewise.languages.typescript.conventions import EAGER_METHODS, WRAPPERS
from edgewise.languages.typescript.reading.nodes import FUNCTIONS, arguments_of, callee_name, unwrapped
from edgewise.languages.typescript.reading.walk import Walk
from edgewise.syntax.facts import Definition
from edgewise.syntax.parsing import text

Wrapping = list[tuple[Node, Node]]
"""Each anonymous function in a value, after the call that takes it."""


def wrapping_of(value: Node | None) -> Wrapping:
    call = value and unwrapped(value)
    if call is None or call.type != "call_expression":
        return []
    found: Wrapping = []
    for argument in map(unwrapped, arguments_of(call)):
        if argument.type in FUNCTIONS and not argument.child_by_field_name("name"):
            found.append((call, argument))
        else:
            found += wrapping_of(argument)
    name = callee_name(call) if found else None
    return found if name and text(name) not in EAGER_METHODS else []


def known_wrapping(value: Node) -> Wrapping:
    """Empty unless the result is known to be a function. Any other call may run what it is given at once."""
    call = unwrapped(value)
    if call.type != "call_expression" or text(callee_name(call)) not in WRAPPERS:
        return []
    return wrapping_of(call)


def wrapped_value(walk: Walk, value: Node, context: Ref, wrapping: Wrapping, owner: Definition) -> Ref:
    """Take in the value, with `owner` as the symbol of its functions."""
    if owner.kind in ("function", "method"):
        calls = dict.fromkeys([unwrapped(value), *(call for call, _ in wrapping)])
        owner.decorators = tuple(map(walk.decorator, calls))
        walk.describe(owner, value.parent or value, wrapping[0][1].child_by_field_name("body"))
    walk.wrapped.update((function.id, owner) for _, function in wrapping)
    return walk.visit(value, context)
