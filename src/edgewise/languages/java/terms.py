"""Java's expressions, and the statements that matter to types, as trees of terms.

A *written type* is a string such as `Map<K,+List<V>>[]`, in which `+` and `-` stand for `? extends` and `? super`,
`&` and `|` join types, and `#2` is the file's third local class. A *slot* numbers a local variable within its file.
"""

from typing import Literal, TypeAlias

from msgspec import Struct

Access = Literal["read", "write", "update"]
"""An `update` reads and writes, as `x += 1` does."""
Gives = Literal["value", "void", "either"]
"""What a lambda's body or a method reference can stand for: a function with a result, one without, or both."""


class At(Struct, array_like=True, frozen=True, gc=False):
    """A name, and where it stands."""

    name: str
    line: int
    column: int


class _Term(Struct, array_like=True, gc=False, tag=True, tag_field="term"):
    pass


class Unknown(_Term):
    pass


class Typed(_Term):
    """Some value of a type."""

    written: str


class Local(_Term):
    slot: int


class Argument(_Term):
    """What the callers of the method or class `callee` pass at a position, of `count` in all."""

    callee: str
    position: int
    count: int


class Name(_Term):
    """A simple name. It may be the variable `slot` of the class `declarer` around this one, unless a field hides it."""

    at: At
    access: Access = "read"
    slot: int | None = None
    declarer: str = ""


class Select(_Term):
    """`a.b`, where `a` may be a package or a type."""

    at: At
    receiver: "Term"
    access: Access = "read"


class This(_Term):
    qualifier: "Term | None" = None


class Super(_Term):
    qualifier: "Term | None" = None


class TypeName(_Term):
    """A type before `::`."""

    written: str


class Call(_Term):
    """For a method that reflects, `pieces` are the literal parts of its first argument, with unknown text between."""

    at: At
    receiver: "Term | None"
    arguments: list["Term"]
    type_arguments: list[str]
    pieces: list[str] | None = None


class New(_Term):
    """`outer.new C()`, with the id of its anonymous class."""

    at: At
    written: str
    arguments: list["Term"]
    outer: "Term | None"
    anonymous: str | None


class Chain(_Term):
    """`this(...)`, `super(...)`, or an enum constant."""

    at: At
    arguments: list["Term"]
    keyword: Literal["this", "super", "constant"]


class Lambda(_Term):
    """`types` are those of the parameters, if they are written."""

    slots: list[int]
    types: list[str] | None
    steps: list["Term"]
    gives: Gives


class Reference(_Term):
    """`receiver::name`. For `C::new` it stands at `C`."""

    at: At
    receiver: "Term"
    constructs: bool


class Cast(_Term):
    written: str
    value: "Term"


class NewArray(_Term):
    """`written` is None for a bare `{...}`."""

    written: str | None
    elements: list["Term"]


class Index(_Term):
    array: "Term"
    index: "Term"


class Assign(_Term):
    target: "Term"
    value: "Term"


class Operation(_Term):
    """A run of operators that associate to the left. `joins` stands at the first `+`, which may join strings."""

    operators: list[str]
    operands: list["Term"]
    joins: At | None = None


class Implicit(_Term):
    """A value on which the language calls the method `at.name`."""

    at: At
    value: "Term"


class Choice(_Term):
    """`?:`, or a switch on `selector`. Its branches are `Yield` steps."""

    steps: list["Term"]
    selector: "Term | None" = None


class Label(_Term):
    """A bare name after `case`."""

    at: At


class Declare(_Term):
    """A local variable. `written` is None for `var`."""

    slot: int
    written: str | None
    value: "Term"


class Element(_Term):
    """One of what a `for` loop runs over."""

    sequence: "Term"


class Component(_Term):
    """A component in a pattern of the record `written`."""

    written: str
    position: int


class Setting(_Term):
    """An element that is named in an annotation of the type `written`."""

    at: At
    written: str


class Return(_Term):
    value: "Term"


class Yield(_Term):
    value: "Term"


Term: TypeAlias = (
    Unknown | Typed | Local | Argument | Name | Select | This | Super | TypeName | Call | New | Chain | Lambda
    | Reference | Cast | NewArray | Index | Assign | Operation | Choice | Label | Declare | Element | Component
    | Setting | Return | Yield | Implicit
)  # fmt: skip

UNKNOWN = Unknown()
