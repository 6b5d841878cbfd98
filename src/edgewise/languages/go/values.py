"""Go's types, as the binder works with them."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

BASIC = "basic"  # `name` is empty for an untyped constant
POINTER = "pointer"
SLICE = "slice"
ARRAY = "array"  # `name` is the length, where it is a literal
MAP = "map"
CHANNEL = "channel"  # `name` is the direction
SIGNATURE = "signature"  # parameters and results, each a tuple; `name` is "..." if it is variadic
TUPLE = "tuple"
STRUCT = "struct"  # `parts` stand for the type parameters in scope
INTERFACE = "interface"
NAMED = "named"  # `parts` are the type arguments
VARIABLE = "variable"  # a type parameter
GENERIC = "generic"  # a function or an alias, and the type parameters that are still open
OUTSIDE = "outside"  # from another module, by name if that is known; `parts` may come out of it through generics
FOREIGN = "foreign"  # a name in another module's package, which may be a type, a function or a variable
META = "meta"  # what an expression has that names a type
PACKAGE = "package"
BUILTIN = "builtin"  # a built-in function


class Type(NamedTuple):
    """`name` is a path and `index` a term in it for the kinds that are declared somewhere."""

    kind: str
    name: str = ""
    parts: tuple["Type", ...] = ()
    term: int = 0


UNKNOWN = Type("unknown")
UNTYPED = Type(BASIC)
OPAQUE = Type(OUTSIDE)
ANY = Type(BASIC, "any")
INT = Type(BASIC, "int")
BOOL = Type(BASIC, "bool")

_NUMBERS = ["int", "uint", "uintptr", "float32", "float64", "complex64", "complex128"]
_NUMBERS += [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
PREDECLARED = {name: Type(BASIC, name) for name in (*_NUMBERS, "bool", "string", "any", "comparable")}
PREDECLARED |= {"byte": PREDECLARED["uint8"], "rune": PREDECLARED["int32"]}


def meta(denoted: Type) -> Type:
    return Type(META, "", (denoted,))


def pointer(base: Type) -> Type:
    return Type(POINTER, "", (base,))


def dereferenced(value: Type) -> Type:
    return value.parts[0] if value.kind == POINTER else value


def denoted(value: Type) -> Type:
    """The type that an expression names."""
    if value.kind == META:
        return value.parts[0]
    return Type(OUTSIDE, value.name, value.parts) if value.kind == FOREIGN else UNKNOWN


def derived(value: Type) -> Type:
    """An element, field or result of a value whose type cannot be looked into."""
    return Type(OUTSIDE, "", value.parts) if value.kind in (OUTSIDE, FOREIGN) else UNKNOWN


def substituted(value: Type, bindings: Mapping[Type, Type]) -> Type:
    if value.kind == VARIABLE:
        return bindings.get(value, value)
    if not value.parts or not bindings:
        return value
    return Type(value.kind, value.name, tuple([substituted(part, bindings) for part in value.parts]), value.term)


def within(value: Type) -> Iterator[Type]:
    yield value
    for part in value.parts:
        yield from within(part)


def exceeds(value: Type, size: int) -> bool:
    waiting = [value]
    while waiting and size:
        waiting += waiting.pop().parts
        size -= 1
    return bool(waiting)
