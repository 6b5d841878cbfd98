"""Java's types as values. None is a type that is not known, and a string is a primitive type, `void` or `null`."""

import re
from collections.abc import Callable, Mapping
from typing import TypeAlias

from msgspec import Struct

from edgewise.languages.java.shapes import Variables


class Scope(Struct, frozen=True, cache_hash=True):
    """Where a name is written: in a class's header or body, there in a method with these type parameters.

    `owner` is the class's id, or the file's path outside any class.
    """

    owner: str
    variables: Variables = ()
    header: bool = False


class Class(Struct, frozen=True):
    """`id` is a symbol's id in the project, and the qualified name outside it."""

    id: str
    arguments: tuple["Type", ...] = ()


class Array(Struct, frozen=True):
    element: "Type"


class Variable(Struct, frozen=True, cache_hash=True):
    name: str
    scope: Scope


class Wildcard(Struct, frozen=True):
    bound: "Type"
    lower: bool = False


class Intersection(Struct, frozen=True):
    parts: tuple["Type", ...]


class Union(Struct, frozen=True):
    """The alternatives of a `catch`."""

    parts: tuple["Type", ...]


Type: TypeAlias = Class | Array | Variable | Wildcard | Intersection | Union | str | None
Bindings: TypeAlias = Mapping[Variable, Type]

OBJECT = Class("java.lang.Object")
STRING = Class("java.lang.String")
FREE = "free"
"""The result of a generic method that takes whichever reference type is expected of it."""

NUMERIC = ("byte", "short", "char", "int", "long", "float", "double")
BOXES = {name: Class(f"java.lang.{name.title()}") for name in (*NUMERIC, "boolean")}
BOXES |= {"int": Class("java.lang.Integer"), "char": Class("java.lang.Character")}
UNBOXED = {box.id: name for name, box in BOXES.items()}
_TOKENS = re.compile(r"[<>,&|+?-]|\[\]|[^<>,&|+?\[-]+")


def in_project(class_id: str) -> bool:
    return "::" in class_id


def boxed(type_: Type) -> Type:
    return BOXES.get(type_, type_) if isinstance(type_, str) else type_


def unboxed(type_: Type) -> Type:
    return UNBOXED.get(type_.id, type_) if isinstance(type_, Class) else type_


def widens(narrow: str, wide: str) -> bool:
    if narrow == wide or narrow not in NUMERIC or wide not in NUMERIC or wide == "char":
        return narrow == wide
    return NUMERIC.index(narrow) < NUMERIC.index(wide)


def upper(type_: Type) -> Type:
    """The type of a value that is read from a place of this type."""
    if isinstance(type_, Wildcard):
        return OBJECT if type_.lower else type_.bound
    return type_


def plain(type_: Type) -> Type:
    """The type with a wildcard replaced by its bound, whichever way that goes."""
    return type_.bound if isinstance(type_, Wildcard) else type_


def raw(type_: Type) -> Type:
    """The type without its arguments. Unlike in an erasure, a variable stays."""
    if isinstance(type_, Array):
        return Array(raw(type_.element))
    return Class(type_.id) if isinstance(type_, Class) else type_


def substituted(type_: Type, bindings: Bindings) -> Type:
    if not bindings:
        return type_
    if isinstance(type_, Variable):
        return bindings.get(type_, type_)
    if isinstance(type_, Class):
        return Class(type_.id, tuple([substituted(a, bindings) for a in type_.arguments])) if type_.arguments else type_
    if isinstance(type_, Array):
        return Array(upper(substituted(type_.element, bindings)))
    if isinstance(type_, Wildcard):
        bound = substituted(type_.bound, bindings)
        if isinstance(bound, Wildcard) and type_.lower and not bound.lower:
            # Something above an unknown subtype of X: as a lambda's parameter, it is used as an X.
            return Wildcard(bound.bound, True)
        return Wildcard(upper(bound), type_.lower)
    if isinstance(type_, Intersection):
        return Intersection(tuple(upper(substituted(part, bindings)) for part in type_.parts))
    return type_


def contains(type_: Type, test: Callable[[Type], bool]) -> bool:
    if test(type_):
        return True
    if isinstance(type_, Class):
        return any(contains(argument, test) for argument in type_.arguments)
    if isinstance(type_, Array):
        return contains(type_.element, test)
    return isinstance(type_, Wildcard) and contains(type_.bound, test)


def parsed(written: str, named: Callable[[str], Type]) -> Type:
    """A written type, given the meaning of each dotted name. A diamond's one argument is None."""
    tokens = ["", "", *_TOKENS.findall(written)[::-1]]

    def single() -> Type:
        if tokens[-1] in ("", ">", ","):
            return None
        token = tokens.pop()
        if token in "?+-":
            return Wildcard(OBJECT) if token == "?" else Wildcard(single(), token == "-")
        result = token if token in BOXES or token in ("void", "null") else named(token)
        arguments: list[Type] = []
        while tokens[-1] == ("," if arguments else "<"):
            tokens.pop()
            arguments.append(single())
        if arguments and tokens[-1] == ">":
            tokens.pop()
            result = Class(result.id, tuple(arguments)) if isinstance(result, Class) else result
        while tokens[-1] == "[]":
            tokens.pop()
            result = Array(result)
        return result

    parts, joint = [single()], tokens[-1]
    while tokens[-1] in ("&", "|"):
        tokens.pop()
        parts.append(single())
    return parts[0] if len(parts) == 1 else (Intersection if joint == "&" else Union)(tuple(parts))
