"""Go's types, as the binder works with them. Those at the end are what an expression has that is no value."""

from collections.abc import Iterator, Mapping

from msgspec import Struct

from edgewise.binding.terms import Ref

Types = tuple["Type", ...]


class Type(Struct, frozen=True, gc=False, cache_hash=True):
    """`parts` are the types that this one is made of."""

    @property
    def parts(self) -> Types:
        return ()

    def with_parts(self, parts: Types) -> "Type":
        return self


class Unknown(Type, frozen=True):
    pass


class Basic(Type, frozen=True):
    """`name` is empty for an untyped constant."""

    name: str


class Pointer(Type, frozen=True):
    base: Type

    @property
    def parts(self) -> Types:
        return (self.base,)

    def with_parts(self, parts: Types) -> Type:
        return Pointer(parts[0])


class Slice(Type, frozen=True):
    element: Type

    @property
    def parts(self) -> Types:
        return (self.element,)

    def with_parts(self, parts: Types) -> Type:
        return Slice(parts[0])


class Array(Type, frozen=True):
    """`length` is empty unless it is a literal."""

    length: str
    element: Type

    @property
    def parts(self) -> Types:
        return (self.element,)

    def with_parts(self, parts: Types) -> Type:
        return Array(self.length, parts[0])


class Map(Type, frozen=True):
    key: Type
    element: Type

    @property
    def parts(self) -> Types:
        return self.key, self.element

    def with_parts(self, parts: Types) -> Type:
        return Map(parts[0], parts[1])


class Channel(Type, frozen=True):
    direction: str
    element: Type

    @property
    def parts(self) -> Types:
        return (self.element,)

    def with_parts(self, parts: Types) -> Type:
        return Channel(self.direction, parts[0])


class Signature(Type, frozen=True):
    parameters: Types
    results: Types
    variadic: bool

    @property
    def parts(self) -> Types:
        return self.parameters + self.results

    def with_parts(self, parts: Types) -> Type:
        count = len(self.parameters)
        return Signature(parts[:count], parts[count:], self.variadic)


class Declared(Type, frozen=True):
    """A type that stands at a term of a file. `arguments` fill in the type parameters that are in scope there."""

    path: str
    term: Ref
    arguments: Types

    @property
    def place(self) -> tuple[str, Ref]:
        return self.path, self.term

    @property
    def parts(self) -> Types:
        return self.arguments

    def with_parts(self, parts: Types) -> Type:
        return type(self)(self.path, self.term, parts)


class Named(Declared, frozen=True):
    pass


class Structure(Declared, frozen=True):
    pass


class Interface(Declared, frozen=True):
    pass


class Variable(Type, frozen=True):
    """A type parameter."""

    path: str
    term: Ref


class External(Type, frozen=True):
    """From a package whose source is not the project's, by dotted name if that is known.

    `given` are the types that were handed to it, which may come out again through generics. It is `unaccounted` if
    nothing shows that a library has the package.
    """

    name: str = ""
    given: Types = ()
    unaccounted: bool = False

    @property
    def parts(self) -> Types:
        return self.given

    def with_parts(self, parts: Types) -> Type:
        return type(self)(self.name, parts, self.unaccounted)


class Outside(External, frozen=True):
    """The type of a value."""


class Foreign(External, frozen=True):
    """A name of such a package, which may be a type, a function or a variable."""


class Several(Type, frozen=True):
    """The results of a function that has none, or more than one."""

    results: Types

    @property
    def parts(self) -> Types:
        return self.results

    def with_parts(self, parts: Types) -> Type:
        return Several(parts)


class Generic(Type, frozen=True):
    """A function or an alias with type parameters. `given` are the arguments for the first of them."""

    declared: Type
    variables: Types
    given: Types = ()


class TypeName(Type, frozen=True):
    """What an expression has that names a type."""

    denoted: Type

    @property
    def parts(self) -> Types:
        return (self.denoted,)

    def with_parts(self, parts: Types) -> Type:
        return TypeName(parts[0])


class Package(Type, frozen=True):
    """An imported package. `folder` is None for one from outside. `evidence` is for the names taken from it."""

    path: str
    name: str
    folder: str | None
    evidence: str


class Builtin(Type, frozen=True):
    name: str


Container = Slice | Array | Map | Channel

UNKNOWN = Unknown()
UNTYPED = Basic("")
ANY = Basic("any")
INT = Basic("int")
BOOL = Basic("bool")

_NUMBERS = ["int", "uint", "uintptr", "float32", "float64", "complex64", "complex128"]
_NUMBERS += [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
PREDECLARED = {name: Basic(name) for name in (*_NUMBERS, "bool", "string", "any", "comparable")}
PREDECLARED |= {"byte": PREDECLARED["uint8"], "rune": PREDECLARED["int32"]}


def dereferenced(value: Type) -> Type:
    return value.base if isinstance(value, Pointer) else value


def denoted(value: Type) -> Type:
    """The type that an expression names."""
    if isinstance(value, TypeName):
        return value.denoted
    return Outside(value.name, value.given, value.unaccounted) if isinstance(value, Foreign) else UNKNOWN


def derived(value: Type) -> Type:
    """An element, field or result of a value whose type cannot be looked into."""
    return Outside("", value.given, value.unaccounted) if isinstance(value, External) else UNKNOWN


def substituted(value: Type, bindings: Mapping[Type, Type]) -> Type:
    if isinstance(value, Variable):
        return bindings.get(value, value)
    if not bindings or not (parts := value.parts):
        return value
    return value.with_parts(tuple([substituted(part, bindings) for part in parts]))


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
