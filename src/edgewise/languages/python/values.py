"""The values that flow through Python code. Each is a tuple whose first item is one of these tags."""

import builtins
import collections
import io
import re
import sys
from functools import cache
from pathlib import Path

from edgewise.binding.flow import UNKNOWN, Flow, Step

MODULE = "module"  # Module
FUNCTION = "function"  # id
BOUND = "bound"  # id, receiver: a method taken from an instance or a class
CLASS = "class"  # id, whether it stands for `cls`
INSTANCE = "instance"  # id, how it is known: one of the three below
SUPER = "super"  # id
EXTERNAL = "external"  # qualified name, or "": something that is defined outside the project
FOREIGN = "foreign"  # type's qualified name, or "": an instance of an outside type
CONTAINER = "container"  # type's name, elements, keys
TUPLE = "tuple"  # items
CONTAINER_METHOD = "container method"  # container, name
GENERIC = "generic"  # the type, its arguments
NONE = ("none",)

EXACT, DECLARED, OWN = 0, 1, 2
"""An instance was made from this very class; is of it or a subclass; or is `self`."""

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


def foreign(type_name: str = "", step: int = Step.ASSIGNED) -> Flow:
    return Flow(((FOREIGN, type_name),), step)


def is_third_party(qualified_name: str) -> bool:
    return bool(qualified_name) and qualified_name.partition(".")[0] not in sys.stdlib_module_names


def container(kind: str, elements: Flow, keys: Flow = UNKNOWN) -> Flow:
    if _nesting(elements) > 2:
        elements = UNKNOWN
    return Flow(((CONTAINER, kind, elements, keys if _nesting(keys) < 2 else UNKNOWN),), Step.ASSIGNED)


def tuple_of(*items: Flow) -> Flow:
    return Flow(((TUPLE, tuple(item if _nesting(item) <= 2 else UNKNOWN for item in items)),), Step.ASSIGNED)


def _nesting(flow: Flow) -> int:
    inner = (
        max(map(_nesting, value[1] if value[0] == TUPLE else value[2:]), default=0) + 1
        for value in flow.values
        if value[0] in (CONTAINER, TUPLE)
    )
    return max(inner, default=0)


@cache
def members_of_built_in(qualified_name: str) -> frozenset[str] | None:
    """The members of an outside class, where they are known."""
    module, _, name = qualified_name.rpartition(".")
    if name in ("Generic", "Protocol", "ABC", "object"):
        return frozenset()
    kind = getattr({"builtins": builtins, "collections": collections}.get(module), name, None)
    return frozenset(dir(kind)) if isinstance(kind, type) else None
