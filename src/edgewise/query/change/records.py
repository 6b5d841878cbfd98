"""The public records of `impact`."""

from dataclasses import dataclass

from edgewise.model import SURE
from edgewise.query.routes.records import Route
from edgewise.query.usage.records import Doubted


@dataclass(frozen=True, slots=True)
class Dependent:
    """A symbol that depends on a changed one. Its edge to `via`, of the kind `relation`, is the path's first step."""

    id: str
    kind: str
    path: str
    line: int
    distance: int
    confidence: float
    via: str
    relation: str
    test: bool


@dataclass(frozen=True, slots=True)
class Change:
    """A symbol in a diff. `change` is `added`, `removed`, `renamed` (or moved), `signature` or `body`."""

    id: str
    kind: str
    change: str
    path: str
    line: int
    signature: str | None
    old_id: str | None
    old_signature: str | None


@dataclass(frozen=True, slots=True)
class ChangedFile:
    """A difference that is no symbol's.

    In source, `change` is `imports` or `order`. For any other file it is `added`, `removed` or `changed`.
    """

    path: str
    change: str

    @property
    def is_code(self) -> bool:
        return self.change in ("imports", "order")


@dataclass(frozen=True, slots=True)
class Break:
    """A site that does not fit its target any more, or one that cannot be judged. `kind` is the site's."""

    kind: str
    path: str
    line: int
    column: int
    source: str
    target: str
    reason: str
    confidence: float
    text: str | None = None


@dataclass(frozen=True, kw_only=True)
class Impact(Doubted[Dependent]):
    """What depends on a symbol or a diff, nearest first. The limit cuts only `results`.

    `tests` are all the test files that may run the change, and `widened` tells why some of them are chosen although no
    edges lead from them to it. `possible_breaks` counts the breaks, and the sites that cannot be judged, below the
    least confidence asked for.
    """

    tests: tuple[str, ...]
    changes: tuple[Change, ...] = ()
    breaks: tuple[Break, ...] = ()
    unjudged: tuple[Break, ...] = ()
    possible_breaks: int = 0
    files: tuple[ChangedFile, ...] = ()
    widened: tuple[str, ...] = ()
    routes: tuple[Route, ...] = ()

    @property
    def broken(self) -> bool:
        """Whether a break is sure."""
        return any(each.confidence >= SURE for each in self.breaks)
