"""One published index, open for questions."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Sequence
from dataclasses import fields
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import duckdb

from edgewise.errors import EdgewiseError, UsageError
from edgewise.model import Answer, Edge, Symbol
from edgewise.query.tree import Folder, Tree
from edgewise.store.database import open_for_reading, quoted, script
from edgewise.store.directory import DamagedIndexError, Pointer, Published
from edgewise.workspace.discovery import Listing
from edgewise.workspace.settings import Settings

T = TypeVar("T")
Row = tuple[Any, ...]

EDGE_COLUMNS = ", ".join(f'"{field.name}"' for field in fields(Edge))
EDGE_ORDER = 'path, line, "column", kind, confidence DESC, target'

# A statement takes milliseconds however little it finds, so a reader that is much used keeps its rows in memory.
_LOOKUPS_BEFORE_LOADING = 40
_USES_BEFORE_COPYING = 3
_MOST_LOADED_ROWS = 300_000


class Table(NamedTuple):
    """Rows that are looked up by one of their columns."""

    columns: tuple[str, ...]
    source: str


_EDGES = Table(tuple(field.name for field in fields(Edge)), "edges")
_ENTRIES = Table((*(field.name for field in fields(Symbol)), "start_line", "parameters", "traits"), "symbol_rows")
SITES = Table(
    ("path", "line", "column", "kind", "target", "pending", "capped", "outcome", "receiver", "confidence", "name"),
    "all_edge_rows",
)
LINKS = Table(("source", "kind", "confidence", "outcome", "target"), "all_edge_rows")


class Entry(NamedTuple):
    """A symbol with its private columns."""

    symbol: Symbol
    start_line: int
    parameters: str | None
    traits: list[str]


class Reach(NamedTuple):
    """A reader of the top `folders`, and of what those use."""

    reader: "Reader"
    folders: tuple[str, ...]


class Reader:
    """`warnings` are those that every answer from this index carries.

    `listing` gives the project's files as they are now, the same object throughout one question.
    """

    listing: Callable[[], Listing]

    def __init__(self, root: Path, published: Published, pointer: Pointer, settings: Settings) -> None:
        self.root = root
        self.tree: Tree = Folder(root)
        self.published = published
        self.pointer = pointer
        self.settings = settings
        self.warnings: list[str] = []
        self._is_large = pointer.tally.get("symbols", 0) > _MOST_LOADED_ROWS
        self._spill = tempfile.TemporaryDirectory(prefix="edgewise-") if self._is_large else None
        self.connection = open_for_reading(published, settings.sql_megabytes, self._spill.name if self._spill else "")
        if self._is_large:
            self.rows(script("large"))
        self._lookups = 0
        self._uses: Counter[str] = Counter()
        self._loaded: dict[Table, list[Row] | None] = {}
        self._indexes: dict[tuple[Table, str], dict[str, list[Row]]] = {}
        self._recent = lru_cache(maxsize=8)(self.rows)
        self._kept: dict[object, Any] = {}

    def around(self, paths: Iterable[str]) -> "Reach":
        """As much of the index as can run code of these files. In one project that is all of it."""
        return Reach(self, ("",))

    def rows(self, sql: str, *parameters: object) -> list[Row]:
        try:
            return self.connection.execute(sql, parameters).fetchall()
        except duckdb.OutOfMemoryException as error:
            megabytes = self.settings.sql_megabytes
            raise EdgewiseError(f"the question needs more than {megabytes:g} MB (sql_megabytes)") from error
        except RuntimeError as error:
            if str(error) == "Query interrupted":  # by Ctrl-C
                raise KeyboardInterrupt from error
            raise
        except _DAMAGE as error:
            raise DamagedIndexError(f"{self.published.top} is damaged: {str(error).splitlines()[0]}") from error

    def lookup(self, table: Table, column: str, keys: Iterable[str]) -> list[Row]:
        """The rows that have one of the keys in a column."""
        select = f"SELECT {_listed(table.columns)} FROM {table.source}"
        self._lookups += 1
        if self._lookups > _LOOKUPS_BEFORE_LOADING and table not in self._loaded:
            [(count,)] = self.rows(f"SELECT count(*) FROM {table.source}")
            self._loaded[table] = self.rows(select) if count <= _MOST_LOADED_ROWS else None
        if (loaded := self._loaded.get(table)) is None:
            return list(self._recent(f"{select} WHERE {among(column, keys)}"))
        if (table, column) not in self._indexes:
            made, place = defaultdict(list), table.columns.index(column)
            for row in loaded:
                made[row[place]].append(row)
            self._indexes[table, column] = made
        index = self._indexes[table, column]
        return [row for key in dict.fromkeys(keys) for row in index.get(key, ())]

    def derived(self, name: str, select: str) -> str:
        """A table for a statement over the symbols: a subquery at first, and a copy in memory once it is much used."""
        self._uses[name] += 1
        if not self._is_large and self._uses[name] >= _USES_BEFORE_COPYING:
            self.kept(Reader.rows, f"CREATE TEMP TABLE {name} AS {select}")
            return f"temp.{name}"
        return f"({select})"

    def kept(self, make: Callable[..., T], *arguments: Hashable) -> T:
        """What `make` derives from this index, made once."""
        key = make, arguments
        if key not in self._kept:
            self._kept[key] = make(self, *arguments)
        made: T = self._kept[key]
        return made

    def edges(self, condition: str, *parameters: object) -> list[Edge]:
        return self.as_edges(self.rows(f"SELECT {EDGE_COLUMNS} FROM edges WHERE {condition}", *parameters))

    def edges_by(self, column: str, ids: Iterable[str], kinds: Container[str]) -> list[Edge]:
        """The edges of some kinds with one of these sources, or targets."""
        return self.as_edges([row for row in self.lookup(_EDGES, column, ids) if row[0] in kinds])

    def as_edges(self, rows: list[Row]) -> list[Edge]:
        """Rows of `edges`, in order. In a large graph they lack their targets' places; see large.sql."""
        if self._is_large and rows:
            targets = among("id", (row[6] for row in rows if row[7]))
            places = {row[0]: row[1:] for row in self.rows(f"SELECT id, path, line FROM symbol_rows WHERE {targets}")}
            rows = [(*row[:7], *places.get(row[6], (None, None)), *row[9:]) for row in rows]
        return sorted((Edge(*row) for row in rows), key=edge_order)

    def all_edges(self) -> Iterator[Edge]:
        cursor = self.connection.cursor().execute(f"SELECT {EDGE_COLUMNS} FROM graph.edges ORDER BY {EDGE_ORDER}")
        with cursor:
            while batch := cursor.fetchmany(10_000):
                yield from (Edge(*row) for row in batch)

    def symbols(self, condition: str, *parameters: object) -> list[Symbol]:
        return [entry.symbol for entry in self.entries(condition, *parameters)]

    def entries(self, condition: str, *parameters: object) -> list[Entry]:
        return _entries(
            self.rows(f"SELECT {_listed(_ENTRIES.columns)} FROM symbol_rows WHERE {condition}", *parameters)
        )

    def symbols_by(self, column: str, keys: Iterable[str]) -> list[Symbol]:
        return [entry.symbol for entry in self.entries_by(column, keys)]

    def entries_by(self, column: str, keys: Iterable[str]) -> list[Entry]:
        return _entries(self.lookup(_ENTRIES, column, keys))

    @property
    def gaps(self) -> list[str]:
        return self.pointer.gaps

    def answer(self, results: Sequence[T], limit: int | None, warnings: Sequence[str] = (), **counts: int) -> Answer[T]:
        return Answer(**self.common(results, limit, warnings, **counts))

    def common(
        self, results: Sequence[object], limit: int | None, warnings: Iterable[str] = (), **more: object
    ) -> dict[str, Any]:
        """The fields that every kind of answer has, and any `more`."""
        notes = tuple(dict.fromkeys((*self.warnings, *self.gaps, *warnings)))
        return {"results": tuple(results[: checked_limit(limit)]), "total": len(results), "warnings": notes, **more}

    def close(self) -> None:
        self.connection.close()
        if self._spill:
            self._spill.cleanup()


_DAMAGE = (
    duckdb.IOException,
    duckdb.SerializationException,
    duckdb.InternalException,
    duckdb.FatalException,
    duckdb.CatalogException,
)


def _listed(columns: Iterable[str]) -> str:
    return ", ".join(f'"{column}"' for column in columns)


def _entries(rows: list[Row]) -> list[Entry]:
    # Sorted here: DuckDB takes longer to set up a sort than to find a few rows.
    rows.sort(key=lambda row: (row[5:8], row[0]))
    return [Entry(Symbol(*row[:-3]), row[-3], row[-2], row[-1].split(",")) for row in rows]


def among(column: str, values: Iterable[str]) -> str:
    """A condition that holds the values itself, which is faster than a parameter for each."""
    distinct = [value for value in dict.fromkeys(values) if "\0" not in value]
    if len(distinct) <= 8:
        return f"{column} IN ({', '.join(map(quoted, distinct))})" if distinct else "false"
    joined = "\x1f".join(distinct)
    if joined.count("\x1f") >= len(distinct):
        return f"{column} IN (SELECT unnest([{', '.join(map(quoted, distinct))}]))"
    return f"{column} IN (SELECT unnest(string_split({quoted(joined)}, chr(31))))"


def edge_order(edge: Edge) -> tuple[str, int, int, str, float, str]:
    return edge.path, edge.line, edge.column, edge.kind, -edge.confidence, edge.target or "\U0010ffff"


def checked_confidence(least: float) -> float:
    if not 0 <= least <= 1:
        raise UsageError(f"the least confidence must be from 0 to 1, not {least}")
    return least


def checked_limit(limit: int | None) -> int | None:
    if limit is not None and limit < 0:
        raise UsageError(f"the limit must be 0 (none) or more, not {limit}")
    return limit or None
