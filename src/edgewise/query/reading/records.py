"""The public records of `find`, `show` and `overview`."""

from dataclasses import dataclass

from edgewise.model import Answer, Symbol
from edgewise.query.routes.records import Route


@dataclass(frozen=True, slots=True)
class Occurrence:
    """A line that matches a search of the text, and the id of the innermost symbol around it."""

    path: str
    line: int
    text: str
    symbol: str


@dataclass(frozen=True, slots=True)
class Excerpt:
    """Some lines that follow each other, without the indentation that their symbol has."""

    start_line: int
    source: str


@dataclass(frozen=True, slots=True)
class FileText:
    """A file's lines from `start_line`, as they are now. `line_count` is of the whole file."""

    path: str
    start_line: int
    source: str
    line_count: int
    indexed: bool


@dataclass(frozen=True, slots=True)
class Listing:
    """A symbol's source from `start_line`, which is None if the file has changed since it was indexed.

    `bases` are what it derives from or overrides, and `derived` what derives from it or overrides it directly.
    These, `callers`, `callees`, and a value's `readers` and `writers` hold the first few ids, and `totals` how many
    there are of each. `unsure` holds, for each, those ids whose edges are only likely.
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
    readers: tuple[str, ...] = ()
    writers: tuple[str, ...] = ()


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
    routes: tuple[Route, ...] = ()
