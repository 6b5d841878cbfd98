"""The public records of `callers`, `references` and the like."""

from dataclasses import dataclass
from typing import TypeVar

from edgewise.model import Answer, Edge, Symbol

T = TypeVar("T", covariant=True)


@dataclass(frozen=True, slots=True)
class Detail:
    """What goes with one edge of an answer.

    `text` is the site's line, or None if the file has changed since it was indexed. `through` is the static target
    of a call that dispatches to an override. `folded` counts the overrides at this site that the limit left out.
    """

    depth: int
    text: str | None
    through: str | None = None
    folded: int = 0


@dataclass(frozen=True, kw_only=True)
class Doubted(Answer[T]):
    """An answer that gives the first places, as `FILE:LINE`, of what it counts as `possible` and `unresolved`."""

    possible_at: tuple[str, ...] = ()
    unresolved_at: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Meaning:
    """A symbol that is defined at a place, or that a name there may mean."""

    symbol: Symbol
    confidence: float


@dataclass(frozen=True, slots=True)
class Called:
    """A symbol's id, and those of its callers in other files, each with the confidence of its surest call."""

    id: str
    callers: dict[str, float]


@dataclass(frozen=True, kw_only=True)
class Relations(Doubted[Edge]):
    """The edges around `subject`, each with its detail. An edge is followed by the deeper ones that hang from it."""

    subject: str
    details: tuple[Detail, ...]


@dataclass(frozen=True, kw_only=True)
class Unused(Answer[Symbol]):
    """The symbols that nothing uses. `set_aside` holds the id of each other one without an edge, and the reason.

    `never_read` holds the ids of those results that are written somewhere. The others are not used at all.
    """

    set_aside: dict[str, str]
    never_read: tuple[str, ...] = ()
