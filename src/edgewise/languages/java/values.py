"""What a term comes to before its context is known.

Lambdas and generic calls take part of their type from the parameter that they are passed for, and that parameter
depends on the overload that they help to choose. So they are evaluated in two steps, each once: the first gives what
choosing needs, and `finish` is then called with the expected type.
"""

from collections.abc import Callable, Container
from dataclasses import dataclass
from typing import TypeAlias

from edgewise.languages.java.terms import At, Gives
from edgewise.languages.java.type_values import Type


@dataclass(slots=True)
class Pending:
    """A generic call or a conditional. `provisional` is its type as far as its own parts tell."""

    provisional: Type
    finish: Callable[[Type], Type]


@dataclass(slots=True)
class Function:
    """A lambda or a method reference. `finish` takes the functional interface, and gives the types that it returns.

    `parameters` and `result` are known only where they do not depend on the context, and `arities` is None for a
    reference to an unknown method. `handed_over` is the library's method that it is passed to.
    """

    is_lambda: bool
    arities: Container[int] | None
    gives: Gives
    finish: Callable[[Type], list[Type]]
    parameters: tuple[Type, ...] | None = None
    result: Type = None
    handed_over: At | None = None


@dataclass(slots=True)
class Static:
    """A type's name, before a dot or `::`."""

    type: Type


@dataclass(slots=True)
class Package:
    """Names that are neither variables nor types so far."""

    name: str


Value: TypeAlias = Type | Pending | Function | Static | Package


def type_of(value: Value) -> Type:
    if isinstance(value, Pending):
        return value.provisional
    return None if isinstance(value, Function | Static | Package) else value


def finished(value: Value, expected: Type = None) -> Type:
    if isinstance(value, Pending):
        return value.finish(expected)
    if isinstance(value, Function):
        value.finish(expected)
        return expected
    return type_of(value)
