"""One published index, open for questions."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import duckdb

from edgewise.errors import UsageError
from edgewise.model import Answer, Edge, Symbol
from edgewise.store.database import open_for_reading
from edgewise.store.directory import DamagedIndexError, Pointer
from edgewise.workspace.settings import Settings

T = TypeVar("T")

EDGE_COLUMNS = ", ".join(f'"{field.name}"' for field in fields(Edge))
SYMBOL_COLUMNS = ", ".join(f'"{field.name}"' for field in fields(Symbol))
EDGE_ORDER = 'path, line, "column", kind, confidence DESC, target'

# Files that were left out on purpose cannot be said to hide anything.
_CHOSEN_SKIPS = ("ignored by", "matches the", "outside the", "link", "dangling", "installed", "nested git")


class Reader:
    """`warnings` are those that every answer from this index carries."""

    def __init__(self, root: Path, database: Path, pointer: Pointer, settings: Settings) -> None:
        self.root = root
        self.database = database
        self.pointer = pointer
        self.settings = settings
        self.warnings: list[str] = []
        self.connection = open_for_reading(database, settings.sql_megabytes)

    def rows(self, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
        try:
            return self.connection.execute(sql, parameters).fetchall()
        except _DAMAGE as error:
            raise DamagedIndexError(f"{self.database} is damaged: {str(error).splitlines()[0]}") from error

    def edges(self, condition: str, *parameters: object) -> list[Edge]:
        query = f"SELECT {EDGE_COLUMNS} FROM edges WHERE {condition} ORDER BY {EDGE_ORDER}"
        return [Edge(*row) for row in self.rows(query, *parameters)]

    def all_edges(self) -> Iterator[Edge]:
        cursor = self.connection.cursor().execute(f"SELECT {EDGE_COLUMNS} FROM graph.edges ORDER BY {EDGE_ORDER}")
        with cursor:
            while batch := cursor.fetchmany(10_000):
                yield from (Edge(*row) for row in batch)

    def symbols(self, condition: str, *parameters: object) -> list[Symbol]:
        query = f'SELECT {SYMBOL_COLUMNS} FROM symbol_rows WHERE {condition} ORDER BY path, line, "column", id'
        return [Symbol(*row) for row in self.rows(query, *parameters)]

    @cached_property
    def gaps(self) -> list[str]:
        """A warning about the source files that the index lacks, if there are any."""
        skipped = self.rows("SELECT path, reason FROM skipped_rows WHERE path NOT LIKE '%/' OR reason LIKE 'cannot%'")
        missing = [path for path, reason in skipped if not reason.startswith(_CHOSEN_SKIPS)]
        missing += [path for (path,) in self.rows("SELECT path FROM file_rows WHERE problem LIKE 'its edges%'")]
        if not missing:
            return []
        return [f"{counted(len(missing), 'file')} could not be indexed, such as {min(missing)}; see `edgewise status`"]

    def answer(self, results: Sequence[T], limit: int | None, warnings: Sequence[str] = (), **counts: int) -> Answer[T]:
        return Answer(
            results=tuple(results[: checked_limit(limit)]),
            total=len(results),
            warnings=(*self.warnings, *self.gaps, *warnings),
            **counts,
        )

    def close(self) -> None:
        self.connection.close()


_DAMAGE = (
    duckdb.IOException,
    duckdb.SerializationException,
    duckdb.InternalException,
    duckdb.FatalException,
    duckdb.CatalogException,
)


def one_of(column: str, values: Sequence[object]) -> str:
    """A condition with a `?` for each value."""
    return f"{column} IN ({', '.join('?' * len(values))})" if values else "false"


def checked_limit(limit: int | None) -> int | None:
    if limit is not None and limit < 0:
        raise UsageError(f"the limit must be 0 (none) or more, not {limit}")
    return limit or None


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
