"""The methods that the language or the JDK calls on a value, such as `close` after a `try` and `toString` in `+`."""

from collections.abc import Iterable

from edgewise.binding.sites import resolved
from edgewise.languages.java.overloads import Candidate
from edgewise.languages.java.recording import Recorder
from edgewise.languages.java.shapes import GENERATED, STATIC
from edgewise.languages.java.terms import At
from edgewise.languages.java.type_values import Class, Type, in_project, upper

_PRINTING = frozenset({
    "append", "debug", "error", "format", "formatted", "info", "print", "printf", "println", "toString", "trace",
    "valueOf", "warn",
})  # fmt: skip
_COMPARING = frozenset({"assertEquals", "assertNotEquals", "contains", "equals", "indexOf", "isEqualTo"})
_ORDERING = frozenset({"binarySearch", "max", "min", "sort"})
_TAKING_A_KEY = frozenset({"add", "computeIfAbsent", "contains", "containsKey", "get", "getOrDefault", "put", "remove"})
_PARAMETER_COUNTS = {"equals": 1, "compareTo": 1}


def add_implicit_call(recorder: Recorder, at: At, types: Iterable[Type]) -> None:
    """The language calls the method `at.name` on values of these types."""
    _add(recorder, at, "implicit-call", [(each, at.name) for each in types])


def add_library_calls(recorder: Recorder, at: At, chosen: list[Candidate], receiver: Type, given: list[Type]) -> None:
    """What a library's method `at.name` calls on its receiver and on the arguments that it is `given`."""
    owner = chosen[0].member.owner if chosen else ""
    called: list[tuple[Type, str]] = []
    if at.name in _PRINTING:
        called += [(each, "toString") for each in given]
    if at.name in _COMPARING:
        called += [(each, "equals") for each in given]
    if at.name in _TAKING_A_KEY and owner.endswith(("Map", "Set")):
        called += [(each, name) for each in given[:1] for name in ("equals", "hashCode", "compareTo")]
    if at.name in _ORDERING and owner == "java.util.Collections":
        elements = given[0].arguments if given and isinstance(given[0], Class) else ()
        called += [(upper(each), "compareTo") for each in elements]
    if at.name == "start" and owner == "java.lang.Thread":
        called.append((receiver, "run"))
    _add(recorder, at, "handed-over", called)


def _add(recorder: Recorder, at: At, evidence: str, called: list[tuple[Type, str]]) -> None:
    targets = {
        member.target
        for type_, name in called
        if isinstance(type_, Class) and in_project(type_.id)
        for member in recorder.types.members.methods(type_.id, name, ())
        if in_project(member.owner) and not member.flags & (GENERATED | STATIC)
        if len(member.parameters) == _PARAMETER_COUNTS.get(name, 0)
    }
    if targets:
        recorder.add("dispatch", at, resolved(evidence, *sorted(targets)), ask=False).virtual = True
