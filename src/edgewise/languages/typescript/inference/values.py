"""What a term evaluates to. Type arguments are kept unevaluated until a member's type needs them."""

from collections.abc import Iterable
from typing import ClassVar, NamedTuple, TypeAlias
from weakref import WeakValueDictionary

from msgspec import Struct

from edgewise.binding import flow
from edgewise.binding.flow import MOST_VALUES, Flow, Step
from edgewise.binding.terms import Ref

LIBRARY = "<library>"
"""The path of the declarations in `library.txt` and `packages.txt`."""
INFERRED = max(Step) + 1
"""A further step: through an inferred type argument, a conditional type, or an overload that is not certain."""
_MOST_DECLARED = 32

Values: TypeAlias = Flow["Value"]
Argument: TypeAlias = "Values | Place | Inferred"
"""A type argument: worked out, still a term, or still to be inferred from a call."""


class Setting:
    """The type arguments in force, by their parameter's path and term; a shape's own term stands for its `this`.

    `hops` is how many more untyped parameters may be followed to their callers, and `bare` is the setting with as
    many hops and no arguments. Equal settings are one object, which keeps the hashing of nested values flat.
    """

    __slots__ = ("__weakref__", "bare", "given", "hops")
    _made: ClassVar["WeakValueDictionary[object, Setting]"] = WeakValueDictionary()

    def __init__(self, given: dict[tuple[str, Ref], Argument], hops: int, bare: "Setting | None" = None) -> None:
        self.given, self.hops = given, hops
        self.bare: Setting = bare or self

    def extended(self, path: str, pairs: Iterable[tuple[Ref, Argument]]) -> "Setting":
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
PLAIN = BARE[0]


class Value(Struct, frozen=True):
    pass


class Place(Value, frozen=True):
    """A term of some file, in a setting."""

    path: str
    ref: Ref
    setting: Setting = PLAIN

    def beside(self, ref: Ref) -> "Place":
        return Place(self.path, ref, self.setting)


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
    """A value or type that no file of the project declares, with its qualified name where that is known.

    It is `accounted` for if a library is known to have it.
    """

    name: str
    accounted: bool = True


class Row(Value, frozen=True):
    """A tuple or an array literal."""

    items: tuple[Place, ...]


class Both(Value, frozen=True):
    parts: tuple[Value, ...]


class Inferred(Struct, frozen=True):
    """The argument that a call implies for a type parameter of the file at `path`."""

    call: Place
    signature: Place
    parameter: Ref
    path: str


NOTHING: Values = flow.NOTHING
UNKNOWN: Values = flow.UNKNOWN
ANY, NULL, STRING = Simple("any"), Simple("null"), Simple("string")


class Found(NamedTuple):
    """What a name or a member stands for: its declarations, or else only a value.

    A member of a mapped type has the place of its type, and in `sources` the declarations that it is mapped from.
    """

    places: tuple[Place, ...] = ()
    flow: Values = UNKNOWN
    evidence: str = "scope"
    step: int = Step.RULE
    doubts: int = 0
    sources: tuple[Place, ...] = ()

    @property
    def declarations(self) -> tuple[Place, ...]:
        return self.sources if self.evidence == "mapped" else self.places


def only(value: Value) -> Values:
    return Flow((value,))


def outside(name: str, evidence: str, accounted: bool = True) -> Found:
    return Found((), only(Outside(name, accounted)), evidence)


def present(values: Values) -> list[Value]:
    return [value for value in values.values if value != NULL]


def derived(values: Values, source: Values) -> Values:
    """What comes of a source is no more certain than that."""
    step, doubts = max(values.step, source.step), values.doubts | source.doubts
    return Flow(values.values, step, values.open or source.open, doubts)


def joined(flows: Iterable[Values]) -> Values:
    """A union, in which too many literals become their types. One that is declared may be wider than others."""
    listed = list(flows)
    if len(listed) == 1:
        return listed[0]
    distinct: dict[Value, None] = {}
    step, is_open, doubts = 0, False, 0
    for each in listed:
        if each.values:
            distinct.update(dict.fromkeys(each.values))
            step = max(step, each.step)
        is_open, doubts = is_open or each.open, doubts | each.doubts
    if len(distinct) > MOST_VALUES:
        distinct = dict.fromkeys(map(widened, distinct))
    if len(distinct) > (_MOST_DECLARED if step <= Step.DECLARED else MOST_VALUES):
        return UNKNOWN.doubted(doubts)
    return Flow(tuple(distinct), step, is_open, doubts)


def any_of(flows: Iterable[Values]) -> Values:
    """A union, which is unknown if there is nothing to join."""
    listed = list(flows)
    return joined(listed) if listed else UNKNOWN


def widened(value: Value) -> Value:
    return Simple(value.kind) if type(value) is Simple else value


def intersected(flows: Iterable[Values]) -> Values:
    combinations: list[tuple[Value, ...]] = [()]
    step = doubts = 0
    for each in flows:
        if not each.values and not each.open:
            return NOTHING
        choices = present(each) or [ANY]
        combinations = [(*parts, *parts_of(value)) for parts in combinations for value in choices]
        step, doubts = max(step, each.step), doubts | each.doubts
        if len(combinations) > _MOST_DECLARED:
            return UNKNOWN
    distinct = [tuple(dict.fromkeys(parts)) for parts in combinations]
    return Flow(tuple(parts[0] if len(parts) == 1 else Both(parts) for parts in distinct), step, False, doubts)


def parts_of(value: Value) -> tuple[Value, ...]:
    return value.parts if isinstance(value, Both) else (value,)


def merged(findings: Iterable[Found | None]) -> Found | None:
    """The declarations of them all, or else the first value."""
    listed = [found for found in findings if found]
    declared = [found for found in listed if found.places]
    if len(declared) < 2:
        return next(iter(declared or listed), None)
    places = tuple(dict.fromkeys(place for found in declared for place in found.places))
    if all(found.evidence != "mapped" for found in declared):
        return declared[0]._replace(places=places)
    sources = tuple(dict.fromkeys(place for found in declared for place in found.declarations))
    return declared[0]._replace(places=places, evidence="mapped", sources=sources)
