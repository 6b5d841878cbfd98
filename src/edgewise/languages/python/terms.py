"""Python's expressions without their positions. A local variable is replaced by the terms that can reach its use.

A *local id* is a symbol's id without the path and `::`.
"""

from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from edgewise.binding.terms import UNKNOWN_TERM, Excerpt, Ref, Table

_MOST_ALTERNATIVES = 24


class _Term(Struct, frozen=True, gc=False, array_like=True):
    pass


class Opaque(_Term, frozen=True, tag=0):
    """Anything."""


class Constant(_Term, frozen=True, tag=1):
    """An instance of a built-in type, or `None`."""

    type_name: str


class Defined(_Term, frozen=True, tag=2):
    """A function or a class of this file."""

    local: str
    is_class: bool


class Global(_Term, frozen=True, tag=3):
    """A name as the module leaves it."""

    name: str


class Unbound(_Term, frozen=True, tag=4):
    """A name that the module has not bound at this point, so it is built in or comes from a star import."""

    name: str


class Imported(_Term, frozen=True, tag=5):
    """`level` counts the leading dots. Without a `name` it is the module itself."""

    level: int
    module: str
    name: str


class Starred(_Term, frozen=True, tag=6):
    """A name that was bound before a star import, which may replace it."""

    name: str
    module: Ref
    earlier: Ref


class Receiver(_Term, frozen=True, tag=7):
    """`self` or `cls` in the class with the local id `owner`."""

    owner: str
    is_class: bool


class Passed(_Term, frozen=True, tag=8):
    """What the callers of a function pass for a parameter. A lambda's `function` is empty."""

    function: str
    name: str
    default: Ref


class Union(_Term, frozen=True, tag=9):
    alternatives: tuple[Ref, ...]


class Attribute(_Term, frozen=True, tag=10):
    holder: Ref
    name: str


class Computed(_Term, frozen=True, tag=11):
    """An attribute whose name is put together at run time. Without a `suffix`, `prefix` is the whole name."""

    holder: Ref
    prefix: str
    suffix: str | None
    default: Ref


class Call(_Term, frozen=True, tag=12):
    """Only the first two positional arguments are kept."""

    callee: Ref
    arguments: tuple[Ref, ...]


class Super(_Term, frozen=True, tag=13):
    owner: Ref


class Typed(_Term, frozen=True, tag=14):
    """An instance of an annotation. `value` is what it was given, where that may be something to call."""

    annotation: Ref
    value: Ref = UNKNOWN_TERM


class Subscripted(_Term, frozen=True, tag=15):
    """A generic type with its arguments, in an annotation."""

    generic: Ref
    arguments: tuple[Ref, ...]


class Checked(_Term, frozen=True, tag=16):
    """A value that has passed `isinstance`."""

    subject: Ref
    classes: Ref


class Variable(_Term, frozen=True, tag=17):
    """A symbol of a module or a class, with a value. It `redefines` a function or class, as in `f = cache(f)`."""

    local: str
    value: Ref
    redefines: bool = False


class Local(_Term, frozen=True, tag=18):
    """A local variable. `mark` keeps apart those that hold the same unknown."""

    value: Ref
    mark: str = ""


class Container(_Term, frozen=True, tag=19):
    """A list, set, dict or generator. A dict's `elements` are its values.

    A table of things to call has them all in `entries`, each with its literal key or "" in `labels`.
    """

    kind: str
    elements: Ref
    keys: Ref = UNKNOWN_TERM
    entries: tuple[Ref, ...] = ()
    labels: tuple[str, ...] = ()


class Tuple(_Term, frozen=True, tag=20):
    items: tuple[Ref, ...]


class Item(_Term, frozen=True, tag=21):
    """`index` is a literal position or key, `SLICE`, or None for any."""

    holder: Ref
    index: int | str | None


class Operation(_Term, frozen=True, tag=22):
    """An element of `holder`, what entering it gives, or what awaiting it gives."""

    kind: Literal["iterate", "enter", "await"]
    holder: Ref


class Operated(_Term, frozen=True, tag=23):
    """A binary operator, by the name of its method."""

    method: str
    left: Ref
    right: Ref


Name = Global | Unbound | Imported | Starred
Term = (
    Opaque | Constant | Defined | Global | Unbound | Imported | Starred | Receiver | Passed | Union | Attribute
    | Computed | Call | Super | Typed | Subscripted | Checked | Variable | Local | Container | Tuple | Item
    | Operation | Operated
)  # fmt: skip

OPAQUE = Opaque()
NONE = Constant("None")
OWN_MODULE = Global("")
SLICE = ":"

_NEVER_CUT = frozenset({Constant, Defined, Global, Unbound, Imported, Receiver, Union, Variable, Typed, Subscripted})


class Terms(Table[Term]):
    """The terms of a file that is being read."""

    def __init__(self) -> None:
        super().__init__(OPAQUE)

    def reserve(self) -> Ref:
        """A place for a term that is known only later, which makes cycles possible."""
        return self.add(OPAQUE)

    def union(self, alternatives: Iterable[Ref]) -> Ref:
        distinct: dict[Ref, None] = dict.fromkeys(alternatives)
        if len(distinct) == 1:
            return distinct.popitem()[0]
        terms = self.terms
        flat: dict[Ref, None] = {}
        for ref in distinct:
            term = terms[ref]
            flat.update(dict.fromkeys(term.alternatives if type(term) is Union else (ref,)))
        # Where branches meet, a check made in one of them says nothing any more.
        kept = [ref for ref in flat if not (type(term := terms[ref]) is Checked and term.subject in flat)]
        if len(kept) > _MOST_ALTERNATIVES:
            kept = [*kept[:_MOST_ALTERNATIVES], UNKNOWN_TERM]
        return kept[0] if len(kept) == 1 else self.shared(Union(tuple(kept)))

    def iterated(self, iterable: Ref) -> Ref:
        return self.shared(Operation("iterate", iterable))


def plain(terms: Sequence[Term], ref: Ref) -> Ref:
    """What a local variable holds, where that is one thing."""
    for _ in range(8):
        term = terms[ref]
        if type(term) is Local:
            ref = term.value
        elif type(term) is Union and len(term.alternatives) == 1:
            ref = term.alternatives[0]
        else:
            break
    return ref


def excerpt(terms: Sequence[Term], deepest: int) -> Excerpt[Term]:
    """What lies more than `deepest` steps below a root is left unknown, apart from names and types."""

    def stand_in(ref: Ref, depth: int) -> Ref:
        kind = type(terms[ref])
        if kind is Local or kind is Union:
            ref = plain(terms, ref)
        return ref if depth <= deepest or type(terms[ref]) in _NEVER_CUT else UNKNOWN_TERM

    return Excerpt(terms, stand_in)
