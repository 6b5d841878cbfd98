"""Go's types, expressions and declarations as terms; see `binding/terms.py`.

The grammar cannot tell `m[k](x)` from `T[K](x)`, so types and expressions share terms such as `Name` and `Index`.
Local variables are gone by then: a use of one is the term of its declaration.
"""

from msgspec import Struct

from edgewise.binding.terms import Ref


class _Term(Struct, array_like=True, frozen=True, gc=False, tag=True, tag_field="term"):
    pass


class Unknown(_Term, frozen=True):
    pass


class Untyped(_Term, frozen=True):
    """A literal, `nil` or a comparison."""


class Name(_Term, frozen=True):
    name: str


class Select(_Term, frozen=True):
    operand: Ref
    name: str


class Key(_Term, frozen=True):
    """The name before a colon in a literal of this type: a struct's field, or a constant that is a map's key."""

    literal: Ref
    name: str


class Positional(_Term, frozen=True):
    """The field that an element without a key sets, if the literal's type is a struct."""

    literal: Ref
    position: int


class Call(_Term, frozen=True):
    """`spread` is `f(list...)`. `nested` is `f(g())`, which passes all of g's results."""

    callee: Ref
    arguments: tuple[Ref, ...]
    spread: bool
    nested: bool


class Index(_Term, frozen=True):
    """An element, or a generic with its type arguments."""

    operand: Ref
    indices: tuple[Ref, ...]


class Star(_Term, frozen=True):
    operand: Ref


class Address(_Term, frozen=True):
    operand: Ref


class Receive(_Term, frozen=True):
    operand: Ref


class Sliced(_Term, frozen=True):
    operand: Ref


class Arithmetic(_Term, frozen=True):
    """Any operand that is typed gives the type."""

    operands: tuple[Ref, ...]


class Result(_Term, frozen=True):
    """One of the values of an expression that has several."""

    operand: Ref
    position: int


class Ranged(_Term, frozen=True):
    """One of the variables of a `range` over the operand."""

    operand: Ref
    position: int


class Value(_Term, frozen=True):
    """Some value of a type."""

    type: Ref


class Literal(_Term, frozen=True):
    """A composite literal, with those of its elements that may be or hold functions."""

    type: Ref
    elements: tuple[Ref, ...]


class Argument(_Term, frozen=True):
    """A parameter that may hold functions. `function` is the id of the symbol that declares it."""

    type: Ref
    function: str
    position: int
    is_rest: bool


class Reassigned(_Term, frozen=True):
    """A local variable after it was given a value that may be a function. Its type is still that of `declared`."""

    declared: Ref
    earlier: Ref
    value: Ref


class PointerType(_Term, frozen=True):
    base: Ref


class SliceType(_Term, frozen=True):
    element: Ref


class ArrayType(_Term, frozen=True):
    """`length` is empty unless it is a literal."""

    length: str
    element: Ref


class MapType(_Term, frozen=True):
    key: Ref
    element: Ref


class ChannelType(_Term, frozen=True):
    direction: str
    element: Ref


class FunctionType(_Term, frozen=True):
    parameters: tuple[Ref, ...]
    results: tuple[Ref, ...]
    variadic: bool


class ElidedType(_Term, frozen=True):
    """The type of a bare `{...}` inside a literal of the type `container`."""

    container: Ref
    is_key: bool


class StructType(_Term, frozen=True):
    """`members` are `Field`s. `variables` are the type parameters in scope."""

    members: tuple[Ref, ...]
    variables: tuple[Ref, ...]


class InterfaceType(_Term, frozen=True):
    """`members` are `Method`s, `Union`s, and an embedded `Field` for each embedded type."""

    members: tuple[Ref, ...]
    variables: tuple[Ref, ...]


class Union(_Term, frozen=True):
    types: tuple[Ref, ...]


class Field(_Term, frozen=True):
    """An embedded field has no symbol."""

    name: str
    type: Ref
    symbol: str

    @property
    def is_embedded(self) -> bool:
        return not self.symbol


class Method(_Term, frozen=True):
    name: str
    type: Ref
    symbol: str


class Defined(_Term, frozen=True):
    """`type T ...`. Here and below, `variables` are the declaration's type parameters."""

    symbol: str
    type: Ref
    variables: tuple[Ref, ...]


class Alias(_Term, frozen=True):
    symbol: str
    type: Ref
    variables: tuple[Ref, ...]


class Function(_Term, frozen=True):
    symbol: str
    type: Ref
    variables: tuple[Ref, ...]


class Variable(_Term, frozen=True):
    """A package's variable or constant."""

    symbol: str
    value: Ref


class TypeParameter(_Term, frozen=True):
    name: str
    constraint: Ref


class ReceiverParameter(_Term, frozen=True):
    """The `T` of `func (List[T]) ...`, which stands for a type parameter of `owner`."""

    owner: Ref
    position: int


Term = (
    Unknown | Untyped | Name | Select | Key | Positional | Call | Index | Star | Address | Receive | Sliced
    | Arithmetic | Result | Ranged | Value | Literal | Argument | Reassigned
    | PointerType | SliceType | ArrayType | MapType | ChannelType | FunctionType | ElidedType | StructType
    | InterfaceType | Union
    | Field | Method | Defined | Alias | Function | Variable | TypeParameter | ReceiverParameter
)  # fmt: skip

Container = SliceType | ArrayType | MapType | ChannelType
Extracting = Index | Star | Receive | Sliced | Result | Ranged
"""The terms that give a part of their operand, and so may give any function that it holds."""
