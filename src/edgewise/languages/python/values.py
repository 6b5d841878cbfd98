"""The values that flow through Python code."""

import builtins
import collections
import io
import re
import sys
from enum import IntEnum
from functools import cache
from pathlib import Path

from msgspec import Struct

from edgewise.binding.flow import UNKNOWN, Flow, Step


class _Value(Struct, frozen=True, gc=False):
    pass


class Known(IntEnum):
    """How the class of an instance is known."""

    EXACT = 0  # it was made from this very class
    DECLARED = 1  # it is of this class or a subclass
    OWN = 2  # it is `self`


class Module(_Value, frozen=True, cache_hash=True):
    """`path` is its file, if it has one, and `folders` hold its submodules. `name` is how it was imported.

    With no file it is a namespace package, or else not in the project at all. `sure` is False if it was found outside
    the importer's own source roots.
    """

    path: str | None
    folders: tuple[str, ...]
    name: str
    sure: bool = True


class Function(_Value, frozen=True):
    id: str


class Class(_Value, frozen=True):
    """It is the code's `own` if it stands for `cls`."""

    id: str
    own: bool = False


class Instance(_Value, frozen=True):
    id: str
    known: Known


class Super(_Value, frozen=True):
    id: str


Object = Instance | Class | Super
"""What looks its members up in a class of the project."""


class Method(_Value, frozen=True):
    """A function that was taken from an instance or a class."""

    id: str
    receiver: Object


class External(_Value, frozen=True):
    """Something that is defined outside the project, by its qualified name if that is known."""

    name: str


class Foreign(_Value, frozen=True):
    """An instance of an outside type, by the qualified name of that if it is known."""

    type_name: str


class FromLibrary(_Value, frozen=True):
    """Whatever a third party's code handed out. It may well be an object of the project.

    `origin` is the project's class that the library was working with, if any: `Book` in `Book.objects`. Once
    something has been `called` on the way, as in `Book.objects.get(1)`, the value is likely an instance of that.
    """

    origin: str = ""
    called: bool = False


class Container(_Value, frozen=True):
    kind: str
    elements: "Values"
    keys: "Values"


class Tuple(_Value, frozen=True):
    items: "tuple[Values, ...]"


class ContainerMethod(_Value, frozen=True):
    container: Container
    name: str


class Generic(_Value, frozen=True):
    """A type with its arguments."""

    base: "Values"
    arguments: "tuple[Values, ...]"


class Nothing(_Value, frozen=True):
    """`None`."""


Value = (
    Module | Function | Class | Instance | Super | Method | External | Foreign | FromLibrary | Container | Tuple
    | ContainerMethod | Generic | Nothing
)  # fmt: skip
Values = Flow[Value]

NONE = Nothing()
TEXT = Foreign("builtins.str")
OBJECTS = Instance, Class, Super

BUILT_INS = frozenset(dir(builtins)) | {"__file__", "__path__", "__builtins__", "__class__", "WindowsError"}
OBJECT_MEMBERS = frozenset(dir(object)) | {"__dict__"}
TYPE_MEMBERS = frozenset(dir(type))

_COMMON_TYPES = (str, bytes, list, dict, set, int, io.TextIOWrapper, re.Pattern, re.Match, collections.deque, Path)
# The members of other much-used standard types, whose modules are too slow to import for this.
_COMMON_MEMBERS = (
    "debug info warning error exception critical log setLevel addHandler isEnabledFor",
    "date time year month day hour minute second strftime isoformat replace astimezone timestamp utcoffset tzinfo",
    "add_argument add_subparsers add_parser parse_args set_defaults add_argument_group error",
    "acquire release wait set clear is_set start join put get result cancel done set_result set_exception exception",
)
COMMON_TYPES = (*(frozenset(dir(kind)) for kind in _COMMON_TYPES), *(frozenset(m.split()) for m in _COMMON_MEMBERS))
"""The members of the outside types that an unknown receiver most often has."""
COMMON_MEMBERS = frozenset().union(*COMMON_TYPES) - OBJECT_MEMBERS


def only(value: Value, step: int = Step.RULE) -> Values:
    return Flow((value,), step)


def single(flow: Values) -> Value | None:
    """The one thing that a flow must be."""
    return flow.values[0] if len(flow.values) == 1 and not flow.open else None


def foreign(type_name: str = "", step: int = Step.ASSIGNED) -> Values:
    return Flow((Foreign(type_name),), step)


def from_library(origin: str = "", called: bool = False) -> Values:
    return Flow((FromLibrary(origin, called),), Step.RULE, True)


def unsubscripted(value: Value) -> Value:
    return value.base.values[0] if type(value) is Generic and value.base.values else value


def is_third_party(qualified_name: str) -> bool:
    return bool(qualified_name) and qualified_name.partition(".")[0] not in sys.stdlib_module_names


def container(kind: str, elements: Values, keys: Values = UNKNOWN) -> Values:
    return only(Container(kind, _shallow(elements, 2), _shallow(keys, 1)), Step.ASSIGNED)


def tuple_of(*items: Values) -> Values:
    return only(Tuple(tuple([_shallow(item, 2) for item in items])), Step.ASSIGNED)


def _shallow(flow: Values, levels: int) -> Values:
    """The flow, unless it nests containers more deeply than this."""
    return flow if not flow.values or _nesting(flow) <= levels else UNKNOWN


def _nesting(flow: Values) -> int:
    deepest = 0
    for value in flow.values:
        if type(value) is Container:
            deepest = max(deepest, 1 + _nesting(value.elements), 1 + _nesting(value.keys))
        elif type(value) is Tuple:
            deepest = max(deepest, 1 + max(map(_nesting, value.items), default=0))
    return deepest


@cache
def members_of_built_in(qualified_name: str) -> frozenset[str] | None:
    """The members of an outside class, where they are known."""
    module, _, name = qualified_name.rpartition(".")
    if name in ("Generic", "Protocol", "ABC", "object"):
        return frozenset()
    kind = getattr({"builtins": builtins, "collections": collections}.get(module), name, None)
    return frozenset(dir(kind)) if isinstance(kind, type) else None
