"""The public records of the answers in docs/commands.md."""

from dataclasses import dataclass

from edgewise.model import SURE, Answer, Edge, Symbol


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
class Relations(Answer[Edge]):
    """The edges around `subject`, each with its detail. An edge is followed by the deeper ones that hang from it."""

    subject: str
    details: tuple[Detail, ...]


@dataclass(frozen=True, slots=True)
class Occurrence:
    """A line that matches a search of the text, and the id of the innermost symbol around it."""

    path: str
    line: int
    text: str
    symbol: str


@dataclass(frozen=True, slots=True)
class Listing:
    """A symbol's source from `start_line`, which is None if the file has changed since it was indexed.

    `bases` are what it derives from or overrides, and `derived` what derives from it or overrides it directly.
    These, `callers` and `callees` hold the first few ids, and `totals` how many there are of each.
    `unsure` holds, for each of the four, those ids whose edges are only likely.
    """

    symbol: Symbol
    start_line: int
    source: str | None
    bases: tuple[str, ...]
    derived: tuple[str, ...]
    callers: tuple[str, ...]
    callees: tuple[str, ...]
    totals: dict[str, int]
    unsure: dict[str, tuple[str, ...]]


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
class Impact(Answer[Dependent]):
    """What depends on a symbol or a diff, nearest first. The limit cuts only `results`.

    `tests` are the files of all the tests among the dependents and the changes. `possible_breaks` counts the breaks
    below the least confidence asked for.
    """

    tests: tuple[str, ...]
    changes: tuple[Change, ...] = ()
    breaks: tuple[Break, ...] = ()
    unjudged: tuple[Break, ...] = ()
    possible_breaks: int = 0

    @property
    def broken(self) -> bool:
        """Whether a break is sure."""
        return any(each.confidence >= SURE for each in self.breaks)


@dataclass(frozen=True, slots=True)
class Hub:
    """A much used symbol, with the number of other files and of symbols that surely use it, tests apart."""

    id: str
    kind: str
    files: int
    users: int


@dataclass(frozen=True, slots=True)
class Package:
    """A folder. `depends_on` holds the number of sure edges into each other package, most first."""

    path: str
    files: int
    symbols: int
    depends_on: dict[str, int]


@dataclass(frozen=True, kw_only=True)
class Overview(Answer[Hub]):
    """A project at a glance; `results` are its hubs. The limit cuts each list, and `totals` has their full lengths.

    `languages` holds the number of files in each. A cycle is a group of packages that all depend on each other.
    """

    languages: dict[str, int]
    packages: tuple[Package, ...]
    cycles: tuple[tuple[str, ...], ...]
    entry_points: tuple[str, ...]
    totals: dict[str, int]


@dataclass(frozen=True, kw_only=True)
class Unused(Answer[Symbol]):
    """The symbols that nothing uses. `set_aside` holds the id of each other one without an edge, and the reason."""

    set_aside: dict[str, str]
