"""What extraction keeps of a file.

A *container* holds names: a namespace or type by its full dotted name, the global one (`""`), a file's own
(`file_container`), a function by its id, or the methods of a class itself (`static_container`). A *key* is a name as
it is looked up. An *expression* is a chain of steps, such as a name, a call of one of its members, and an element.
"""

from enum import IntFlag, auto
from typing import NamedTuple, Union

from msgspec import Struct

from edgewise.binding.project import Posting
from edgewise.binding.sites import Arguments, SiteKind
from edgewise.syntax.facts import Parameter


class Typed(Struct, array_like=True, frozen=True, gc=False, tag="t"):
    """A value of the type with this dotted name. `element` is the type's last argument, or what an array holds."""

    keys: tuple[str, ...]
    element: "Expression" = ()


class Called(Struct, array_like=True, frozen=True, gc=False, tag="c"):
    """The result of a call. `named` is the type that it names, as in `get<Cart>()` or `make(Cart::class)`."""

    key: str
    count: int | None = None
    named: "Expression" = ()


Step = Union[str, Typed, Called]  # noqa: UP007
Expression = tuple[Step, ...]

# Steps that no name can spell. These only stand first:
UNKNOWN = "<unknown>"
NULL = "<null>"
FUNCTION = "<function>"  # a lambda; where its parameters are known, VALUE follows, and a step for each
TYPE_VARIABLE = "<type variable>"
SELF = "<self>"
SUPER = "<super>"
ROOT = "<root>"
MODULE = "<module>"
# And these follow others:
VALUE = "<value>"  # The steps before it are what a variable was assigned.
PERHAPS = "<perhaps>"  # The variable is assigned other things too.
ELEMENT = "<element>"  # what indexing gives
EACH = "<each>"  # what a loop gives

ARRAY = "[]"
LAMBDA_RECEIVER = "<receiver>"
_STATIC = ".<class>"

TYPES = frozenset({"class", "interface", "enum", "type"})
HOLDERS = TYPES | {"module"}
CALLABLES = frozenset({"function", "method", "macro"})
VARIABLES = frozenset({"field", "constant", "variable"})


class Mark(IntFlag):
    """What else is known of an entry. It holds them as a plain `int`."""

    LOCAL = auto()  # defined inside a function
    ASTRAY = auto()  # Its file has a syntax error, which may have cut it off from its type.
    STATIC = auto()
    INFERRED = auto()  # Its type is not declared, but taken from what it is assigned or returns.
    GENERIC = auto()  # It has type parameters of its own.
    ACCESSOR = auto()  # a field whose reading runs code, or may do so


class Slot(Struct, array_like=True, frozen=True, gc=False):
    parameter: Parameter
    type: Expression


class Entry(Struct, array_like=True, frozen=True, gc=False, cache_hash=True):
    """A definition as other files see it.

    `inner` is the container of its own members. `type` is its type or what it returns, to be read in `scope`. It takes
    from `least` to `most` arguments. `extends` is the key of the type that an extension function adds itself to.
    """

    id: str
    kind: str
    container: str
    inner: str
    scope: str
    type: Expression = ()
    slots: tuple[Slot, ...] | None = None
    least: int = 0
    most: int | None = None
    extends: str = ""
    marks: int = 0

    @property
    def path(self) -> str:
        return self.id.partition("::")[0]

    def takes(self, count: int | None) -> bool:
        return count is None or (self.least <= count and (self.most is None or count <= self.most))


class Base(Struct, array_like=True, frozen=True, gc=False):
    """A base as it is written, to be read in `scope`. A `mixin` comes before the base class."""

    scope: str
    type: Expression
    mixin: bool


class Import(Struct, array_like=True, frozen=True):
    """`module` is a dotted name, unless `file` names one. An `open` import brings in all the names there."""

    module: tuple[str, ...]
    file: str | None
    member: str | None
    binds: str | None
    open: bool
    exported: bool


NAMES = Posting("name", list[Entry])
NAMESPACES = Posting("namespace", bool)  # True if the file declares that very namespace, and not only one below it
BASES = Posting("bases", list[Base])
DERIVED = Posting("derived", list[str])  # by a base's key, the containers that name it
GENERATED = Posting("generated", list[str])  # by key, the types to which a macro may have given such a member
EVERYWHERE = Posting("imports", list[int])  # under "", the numbers of the imports that hold in every file


class Interface(Struct, array_like=True):
    """`outer` maps a container to the one around it in this file. `export` is what importing the file gives.

    `extended` maps an extension function to the type whose members it sees.
    """

    outer: dict[str, str]
    types: list[str]
    namespaces: list[str]
    imports: list[Import]
    export: Expression
    extended: dict[str, Expression]


class Wanted(NamedTuple):
    """What a lookup is for: a key, of one of these kinds, that takes so many arguments. None is any."""

    key: str
    kinds: frozenset[str] | None = None
    arity: int | None = None


class Use(Struct, array_like=True, gc=False, omit_defaults=True):
    """A site before binding.

    `owner` is the container that `self` stands for. `label` is the receiver's last word, and `others` are the other
    members that the function uses on it. `count` is of the arguments that choose an overload, or at an import its
    number; `passed` are their values. `trailing` says that the last is a lambda after the parentheses.

    For a `local` variable, `held` is what it holds, and `alias` the name that it was assigned. `implicit` is the
    receiver of a lambda around the site, and `in_block` says that there is a lambda whose receiver is not known.
    `names_type` says that the name can only be a type's, as after `new`.
    """

    kind: SiteKind
    line: int
    column: int
    name: str
    source: str
    scope: str
    owner: str
    key: str
    receiver: Expression = ()
    label: str = ""
    others: tuple[str, ...] = ()
    count: int | None = None
    arguments: Arguments | None = None
    passed: tuple[Expression, ...] = ()
    trailing: bool = False
    is_generic: bool = False
    tentative: bool = False
    local: bool = False
    held: Expression = ()
    alias: Expression = ()
    implicit: Expression = ()
    in_block: bool = False
    names_type: bool = False
    suffix: str = ""


class Body(Struct, array_like=True):
    """`adopted` maps each member that is defined outside its type to that type's container."""

    uses: list[Use]
    adopted: dict[str, str]


def file_container(path: str) -> str:
    return f"/{path}/"


def file_of(container: str) -> str | None:
    return container[1:-1] if container.startswith("/") and container.endswith("/") else None


def static_container(container: str) -> str:
    return instance_container(container) + _STATIC


def instance_container(container: str) -> str:
    return container.removesuffix(_STATIC)


def within(container: str, *names: str) -> str:
    return ".".join(filter(None, (container, *names)))


def key_of(step: Step) -> str:
    """The last word of a step."""
    return step if isinstance(step, str) else step.key if isinstance(step, Called) else step.keys[-1]


def plain(key: str) -> str:
    """A dotted key without the numbers of type parameters, which follow a backtick where they tell types apart."""
    return ".".join(part.partition("`")[0] for part in key.split(".")) if "`" in key else key
