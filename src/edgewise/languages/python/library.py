"""What the built-ins, the standard containers and the `typing` forms do to the values that pass through them."""

from collections.abc import Callable, Sequence
from typing import Any

from edgewise.binding.flow import NOTHING, UNKNOWN, Flow, Step, union
from edgewise.languages.python import values as v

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
_PASSED_THROUGH = {"copy.copy", "copy.deepcopy", "builtins.staticmethod", "builtins.classmethod"}


def call_external(name: str, arguments: Callable[[int], Flow], elements: Callable[[Flow], Flow]) -> Flow:
    """The result of calling something outside. `arguments` gives a positional argument; NOTHING past the last."""
    module, _, last = name.rpartition(".")
    if name in _PASSED_THROUGH:
        return arguments(0).through(Step.ASSIGNED)
    if name == "functools.partial":
        # It takes other arguments than the function in it, which is why it is no alias of that.
        return arguments(0).through(Step.RETURNED)
    if module in ("builtins", "collections"):
        if last in _COLLECTORS:
            return v.container("list" if last == "sorted" else last, _or_unknown(elements(arguments(0))))
        if last in _PICKERS:
            return union([elements(arguments(0)), arguments(1)]) if last == "next" else UNKNOWN
        if last == "enumerate":
            return v.container("iterator", v.tuple_of(v.foreign("builtins.int"), elements(arguments(0))))
        if last == "zip":
            return v.container("iterator", v.tuple_of(elements(arguments(0)), elements(arguments(1))))
        if last == "filter":
            return v.container("iterator", elements(arguments(1)))
        if last == "type":
            own = arguments(0)
            classes = tuple((v.CLASS, value[1], value[2] == v.OWN) for value in own.values if value[0] == v.INSTANCE)
            return Flow(classes, own.step, own.open) if len(classes) == len(own.values) else UNKNOWN
        if last not in _OF_ANY_TYPE and last != "namedtuple":
            return v.foreign(name if v.members_of_built_in(name) else "")
    if module == "builtins.str":
        text = v.foreign("builtins.str")
        return v.container("list", text) if last in _STRING_LISTS else v.foreign("" if last == "encode" else module)
    if name.startswith(SELF_CONTAINED) or (last[:1].isupper() and not module.startswith("typing")):
        return v.foreign(name if last[:1].isupper() else f"{name}()")
    return UNKNOWN


def call_container_method(container: tuple[Any, ...], name: str, default: Callable[[], Flow]) -> Flow:
    _, kind, elements, keys = container
    if name in ("get", "pop", "setdefault", "popleft"):
        return union([elements.through(Step.ELEMENT), default()])
    if name in ("values", "keys"):
        return v.container("iterator", elements if name == "values" else keys)
    if name == "items":
        return v.container("iterator", v.tuple_of(keys, elements))
    return v.container(kind, elements, keys) if name in ("copy", "union", "difference", "intersection") else UNKNOWN


def instance_of_external(name: str, arguments: Sequence[Flow], instances: Callable[[Flow], Flow]) -> Flow:
    """What an annotation stands for, if it names an outside type. `arguments` are the types in its brackets."""
    form = name.rpartition(".")[2].lower() if name.startswith(_STANDARD_FORMS) else ""
    if form in _WRAPPERS:
        return union(map(instances, arguments)) if arguments else UNKNOWN
    if form == "type":
        return arguments[0] if arguments else UNKNOWN
    if form in ("any", "object", "callable", "self", "coroutine") or not name:
        return UNKNOWN
    if arguments and (
        form in _SEQUENCES or (form == "tuple" and arguments[-1].values == ((v.FOREIGN, "builtins...."),))
    ):
        return v.container(form, instances(arguments[0]))
    if len(arguments) == 2 and form in _MAPPINGS:
        return v.container("dict", instances(arguments[1]), instances(arguments[0]))
    if arguments and form == "tuple":
        return v.tuple_of(*map(instances, arguments))
    return v.foreign("" if form == "literal" else name, Step.DECLARED)


def _or_unknown(flow: Flow) -> Flow:
    return UNKNOWN if flow == NOTHING else flow
