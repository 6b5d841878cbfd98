"""What the built-ins, the standard containers and the `typing` forms do to the values that pass through them."""

import re
from collections.abc import Callable, Sequence

from edgewise.binding.doubts import Doubt
from edgewise.binding.flow import NOTHING, UNKNOWN, Flow, Step, union
from edgewise.languages.python import values as v
from edgewise.languages.python.values import Values

Argument = Callable[[int], Values]
"""Gives a call's positional argument by its number; `NOTHING` past the last."""

_COLLECTORS = {"list", "tuple", "set", "frozenset", "sorted", "reversed", "iter", "deque"}
_PICKERS = {"next", "min", "max"}
_OF_ANY_TYPE = {"getattr", "eval", "super", "sum", "vars", "globals", "locals", "abs", "map", "property", "object"}
_SEQUENCES = {"list", "set", "frozenset", "deque", "sequence", "mutablesequence", "abstractset", "mutableset"}
_SEQUENCES |= {"iterable", "iterator", "generator", "collection", "asynciterable", "asynciterator", "asyncgenerator"}
_MAPPINGS = {"dict", "mapping", "mutablemapping", "defaultdict", "ordereddict", "chainmap"}
_WRAPPERS = {"optional", "union", "annotated", "classvar", "final", "required", "notrequired", "awaitable"}
_STANDARD_FORMS = ("builtins.", "typing.", "typing_extensions.", "collections.")
_STRING_LISTS = {"split", "rsplit", "splitlines", "partition", "rpartition"}
# What these modules return is of their own types; the rest may hand back anything that they were given.
SELF_CONTAINED = (
    "argparse.",
    "re.",
    "os.",
    "io.",
    "pathlib.",
    "datetime.",
    "time.",
    "logging.",
    "hashlib.",
    "textwrap.",
    "urllib.",
)
_ELLIPSIS = v.Foreign("builtins....")
_STAND_IN = re.compile(r"Proxy$|LazyObject$|^proxy$")  # These pass every attribute on to some other object.
_PASSED_THROUGH = {"copy.copy", "copy.deepcopy", "builtins.staticmethod", "builtins.classmethod"}


def call_external(name: str, argument: Argument, elements: Callable[[Values], Values]) -> Values:
    """The result of calling something outside the project."""
    module, _, last = name.rpartition(".")
    if name in _PASSED_THROUGH:
        return argument(0).through(Step.ASSIGNED)
    if name == "functools.partial":
        # It takes other arguments than the function in it, which is why it is no alias of that.
        return argument(0).through(Step.RETURNED)
    if module in ("builtins", "collections"):
        return _call_built_in(name, argument, elements)
    if module == "builtins.str":
        text = v.foreign(module)
        return v.container("list", text) if last in _STRING_LISTS else v.foreign("" if last == "encode" else module)
    if _STAND_IN.search(last):
        return UNKNOWN
    if name.startswith(SELF_CONTAINED) or (last[:1].isupper() and not module.startswith("typing")):
        return v.foreign(name if last[:1].isupper() else f"{name}()")
    return handed_out("", argument) if v.is_third_party(name) else UNKNOWN


def handed_out(origin: str, argument: Argument) -> Values:
    """What a third party's function returns. Given a class, as in `session.get(Book, 1)`, it works with that."""
    first = v.single(argument(0))
    return v.from_library(first.id if type(first) is v.Class else origin, True)


def _call_built_in(name: str, argument: Argument, elements: Callable[[Values], Values]) -> Values:
    last = name.rpartition(".")[2]
    if last in _COLLECTORS:
        found = elements(argument(0))
        return v.container("list" if last == "sorted" else last, UNKNOWN if found == NOTHING else found)
    if last in _PICKERS:
        return union([elements(argument(0)), argument(1)]) if last == "next" else UNKNOWN
    if last == "enumerate":
        return v.container("iterator", v.tuple_of(v.foreign("builtins.int"), elements(argument(0))))
    if last == "zip":
        return v.container("iterator", v.tuple_of(elements(argument(0)), elements(argument(1))))
    if last == "filter":
        return v.container("iterator", elements(argument(1)))
    if last == "type":
        given = argument(0)
        classes = [v.Class(each.id, each.known == v.Known.OWN) for each in given.values if type(each) is v.Instance]
        return given.with_values(classes) if len(classes) == len(given.values) else UNKNOWN
    if last in _OF_ANY_TYPE or last == "namedtuple":
        return UNKNOWN
    return v.foreign(name if v.members_of_built_in(name) else "")


def call_container_method(method: v.ContainerMethod, argument: Argument) -> Values:
    name, elements, keys = method.name, method.container.elements, method.container.keys
    if name in ("get", "pop", "setdefault", "popleft"):
        return union([elements.through(Step.ELEMENT), argument(1)])
    if name in ("values", "keys"):
        return v.container("iterator", elements if name == "values" else keys)
    if name == "items":
        return v.container("iterator", v.tuple_of(keys, elements))
    if name in ("copy", "union", "difference", "intersection"):
        return v.container(method.container.kind, elements, keys)
    return UNKNOWN


def instance_of_external(name: str, arguments: Sequence[Values], instances: Callable[[Values], Values]) -> Values:
    """What an annotation stands for, if it names an outside type. `arguments` are the types in its brackets."""
    form = name.rpartition(".")[2].lower() if name.startswith(_STANDARD_FORMS) else ""
    if form in _WRAPPERS:
        return union(map(instances, arguments)) if arguments else UNKNOWN
    if form == "type":
        return arguments[0] if arguments else UNKNOWN
    if form in ("any", "object", "callable", "self", "coroutine") or not name:
        return UNKNOWN
    if arguments and (form in _SEQUENCES or (form == "tuple" and arguments[-1].values == (_ELLIPSIS,))):
        return v.container(form, instances(arguments[0]))
    if len(arguments) == 2 and form in _MAPPINGS:
        return v.container("dict", instances(arguments[1]), instances(arguments[0]))
    if arguments and form == "tuple":
        return v.tuple_of(*map(instances, arguments))
    if arguments and v.is_third_party(name):
        # `Mapped[User]` may well behave as its argument.
        return Flow((v.Foreign(name),), Step.DECLARED, False, Doubt.LIBRARY_TYPE)
    return v.foreign("" if form == "literal" else name, Step.DECLARED)
