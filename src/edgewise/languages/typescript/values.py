"""What a term evaluates to. Type arguments are kept unevaluated until a member's type needs them."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, NamedTuple
from weakref import WeakValueDictionary

from msgspec import Struct
from msgspec.structs import replace

from edgewise.binding.flow import MOST_VALUES, NOTHING, UNKNOWN, Flow, Step, union
from edgewise.languages.typescript.extraction import extract
from edgewise.languages.typescript.terms import Interface, Ref
from edgewise.workspace.source import Source

LIBRARY = "<library>"
INFERRED = max(Step) + 1
"""A further step: through an inferred type argument, a conditional type, or an overload that is not certain."""


class Setting:
    """The type arguments in force, by their parameter's path and term; a shape's own term stands for its `this`.

    `hops` is how many more untyped parameters may be followed to their callers. Equal settings are one object, which
    keeps the hashing of nested values flat.
    """

    __slots__ = ("__weakref__", "bare", "given", "hops")
    _made: ClassVar["WeakValueDictionary[object, Setting]"] = WeakValueDictionary()

    def __init__(self, given: dict[tuple[str, Ref], Any], hops: int, bare: "Setting | None" = None) -> None:
        self.given, self.hops, self.bare = given, hops, bare or self

    def extended(self, path: str, pairs: Iterable[tuple[Ref, Any]]) -> "Setting":
        given = self.given | {(path, ref): argument for ref, argument in pairs}
        if not given:
            return self
        key = self.hops, *given.items()
        found = self._made.get(key)
        if found is None:
            found = self._made[key] = Setting(given, self.hops, self.bare)
        return found


BARE = tuple(Setting({}, hops) for hops in range(3))
"""The settings without type arguments, by their hops."""


class Value(Struct, frozen=True):
    pass


class Place(Value, frozen=True):
    """A term of some file, in a setting."""

    path: str
    ref: Ref
    setting: Setting


class Instance(Place, frozen=True):
    """A value of a shape's type."""


class Static(Place, frozen=True):
    """A class, enum or namespace itself."""


class Mapping(Place, frozen=True):
    """A value of a mapped type."""


class Free(Place, frozen=True):
    """A type parameter that has no argument."""


class Signatures(Value, frozen=True):
    places: tuple[Place, ...]


class Simple(Value, frozen=True):
    kind: str
    text: str | None = None


class Module(Value, frozen=True):
    path: str


class Outside(Value, frozen=True):
    """A value or type from outside the project, with its qualified name where that is known."""

    name: str


class Row(Value, frozen=True):
    """A tuple or an array literal."""

    items: tuple[Place, ...]


class Both(Value, frozen=True):
    parts: tuple[Value, ...]


class Inferred(Value, frozen=True):
    """The argument that a call implies for a type parameter of the file at `path`."""

    call: Place
    signature: Place
    parameter: Ref
    path: str


class Found(NamedTuple):
    """What a name or a member stands for: its declarations, or else only a value."""

    places: tuple[Place, ...] = ()
    flow: Flow = UNKNOWN
    evidence: str = "scope"
    step: int = Step.RULE


ANY, NULL, STRING = Simple("any"), Simple("null"), Simple("string")


def only(value: Value) -> Flow:
    return Flow((value,))


def outside(name: str, evidence: str) -> Found:
    return Found((), only(Outside(name)), evidence)


def joined(flows: Iterable[Flow]) -> Flow:
    """A union, in which too many literals become their types."""
    listed = list(flows)
    if len(listed) == 1:
        return listed[0]
    if sum(len(flow.values) for flow in listed) > MOST_VALUES:
        listed = [replace(flow, values=tuple(dict.fromkeys(map(widened, flow.values)))) for flow in listed]
    return union(listed) if listed else NOTHING


def widened(value: Value) -> Value:
    return Simple(value.kind) if type(value) is Simple else value


def intersected(flows: Iterable[Flow]) -> Flow:
    combinations: list[tuple[Value, ...]] = [()]
    step = 0
    for flow in flows:
        if not flow.values and not flow.open:
            return NOTHING
        choices = [value for value in flow.values if value != NULL] or [ANY]
        combinations = [(*each, *parts_of(value)) for each in combinations for value in choices]
        step = max(step, flow.step)
        if len(combinations) > MOST_VALUES:
            return UNKNOWN
    distinct = [tuple(dict.fromkeys(each)) for each in combinations]
    return Flow(tuple(each[0] if len(each) == 1 else Both(each) for each in distinct), step)


def parts_of(value: Value) -> tuple[Value, ...]:
    return value.parts if isinstance(value, Both) else (value,)


@cache
def library() -> Interface:
    text = Path(__file__).with_name("library.txt").read_bytes()
    return extract(Source("library.d.ts", text)).interface
