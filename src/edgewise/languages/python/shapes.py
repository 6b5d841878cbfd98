"""The facts of a Python file. A *local id* is a symbol's id without the path and `::`; an int is a term's index."""

from typing import Any

from msgspec import Struct

from edgewise.binding.sites import Arguments
from edgewise.syntax.facts import Parameter

Table = list[tuple[Any, ...]]


class Function(Struct, array_like=True, gc=False):
    """`role` is `function`, `method`, `class`, `static` or `property`. A `wrapped` one has some other decorator.

    `echoes` is the position of the parameter that it returns, or whose annotation its result shares.
    """

    role: str
    owner: str
    parameters: tuple[Parameter, ...]
    result: int = 0
    declared: bool = False
    wrapped: bool = False
    echoes: int = -1


class Class(Struct, array_like=True, gc=False):
    """`members` are bound in the class body, and `fields` on its instances."""

    bases: list[int]
    members: dict[str, int]
    fields: dict[str, int]
    metaclass: int = 0


class Interface(Struct, array_like=True, gc=False):
    """`names` are the module's own, `stars` the modules that it imports all from, and `exported` its `__all__`."""

    terms: Table
    names: dict[str, int]
    stars: list[int]
    exported: list[str] | None
    classes: dict[str, Class]
    functions: dict[str, Function]
    variables: list[str]


class Use(Struct, array_like=True, gc=False, omit_defaults=True):
    """A place that may be a site. `term` is what it names; for an attribute, `receiver` is what it is looked up on.

    `kind` is a site's kind; or `base` for a read that only starts a longer chain, `qualifier` for the same in an
    annotation, and `store` for an assignment to an attribute.
    """

    kind: str
    line: int
    column: int
    name: str
    source: str
    term: int
    receiver: int = -1
    receiver_name: str = ""
    arguments: Arguments | None = None


class Body(Struct, array_like=True, gc=False):
    """`tested` are the terms that a condition passes to a function, which may narrow their type."""

    terms: Table
    uses: list[Use]
    imports: list[int]
    tested: list[int]


def member_key(name: str) -> str:
    """Posts `[local id of the class, role]` for each class with a member of this name.

    The role is a function's, or `field`, or `nested` for a class. A module's own name posts `["", "global"]`.
    """
    return f"member {name}"


def base_key(name: str) -> str:
    """Posts the local ids of the classes with a base that is spelled so."""
    return f"base {name}"


def call_key(name: str) -> str:
    """Posts `[terms, calls]` for the calls of this name; a call is `[callee, positional arguments, keywords]`."""
    return f"call {name}"


def filled_key(name: str) -> str:
    """Posted by a file that adds to a container in an attribute of this name, other than through `self`."""
    return f"filled {name}"


def last_name(symbol_id: str) -> str:
    return symbol_id.rpartition("::")[2].rpartition(".")[2].partition("#")[0]
