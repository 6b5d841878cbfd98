"""Writing the published DuckDB files: a whole graph, a delta over one, or the two merged."""

import contextlib
import itertools
import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import duckdb
from arro3.core import RecordBatch, Table

from edgewise.errors import EdgewiseError
from edgewise.store.batches import Row, batch_of
from edgewise.store.database import OFFLINE, attach, quoted, script
from edgewise.store.directory import FORMAT, DamagedIndexError, Published
from edgewise.store.dispatch import Call, Derivation, Hierarchy

_TABLES_BY_PATH = ("file_rows", "symbol_rows", "edge_rows", "shadow_rows", "route_rows")
_BATCH_ROWS = 122_880  # one DuckDB row group
_WRITER_MEMORY = "1GB"
_DELTA_BLOCK_BYTES = 16_384  # With the usual blocks, the smallest delta would take a megabyte.

# These take a schema, and a condition on `path`.
_DERIVATIONS = """
    SELECT kind = 'overrides' AS of_methods, target AS base, source AS derived, confidence FROM {0}.edge_rows
    WHERE kind IN ('overrides', 'inherits', 'implements') AND outcome IN ('resolved', 'ambiguous')
        AND confidence >= 0.5 AND {1}
    UNION ALL SELECT true, base, method, 0.95 FROM {0}.shadow_rows WHERE {1}"""
_CALLS = "SELECT DISTINCT target, receiver FROM {0}.edge_rows WHERE receiver IS NOT NULL AND {1}"
_OWNERS = "SELECT id, parent FROM {0}.symbol_rows WHERE {1}"
_GROUPS = """SELECT resolution, outcome, pending, count(*) FROM {0}.edge_rows
    WHERE kind != 'dispatch' AND {1} GROUP BY ALL"""


class Counts(NamedTuple):
    """The files and symbols of a graph, and its edges by resolution, outcome and whether they are pending."""

    files: int
    symbols: int
    edges: Counter[tuple[str, str, bool]]


class Draft:
    """A whole graph that is being written."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, schema: str = "graph.main") -> None:
        self._connection = connection
        self._schema = schema
        self._batches: dict[str, list[RecordBatch]] = {}

    def add(self, table: str, batch: RecordBatch) -> None:
        batches = self._batches.setdefault(table, [])
        batches.append(batch)
        if sum(each.num_rows for each in batches) >= _BATCH_ROWS:
            self._flush()
            self._connection.execute("COMMIT; BEGIN")  # A transaction holds on to every batch that it has read.

    def add_rows(self, table: str, rows: Iterable[Row]) -> None:
        remaining = iter(rows)
        while batch := list(itertools.islice(remaining, _BATCH_ROWS)):
            self.add(table, batch_of(table, batch))

    def _flush(self) -> None:
        for table, batches in self._batches.items():
            self._connection.register("batch", Table.from_batches(batches))
            self._connection.execute(f"INSERT INTO {self._schema}.{table} FROM batch")
            self._connection.unregister("batch")
        self._batches.clear()

    def finish(self) -> Counts:
        """Write what is left, and derive the dispatch."""
        self._flush()
        self._add_dispatch(self._hierarchy(), "true")
        return self._counts("graph.main", "true")

    def _rows(self, query: str, schema: str, condition: str) -> list[Row]:
        return self._connection.execute(query.format(schema, condition)).fetchall()

    def _hierarchy(self) -> Hierarchy:
        return Hierarchy(self._rows(_DERIVATIONS, "graph.main", "true"))  # type: ignore[arg-type]

    def _add_dispatch(self, hierarchy: Hierarchy, targets: str) -> None:
        overriding = f"({_DERIVATIONS.format('graph.main', 'true')}) WHERE of_methods"
        calls = self._rows(_CALLS, "graph.main", f"{targets} AND target IN (SELECT base FROM {overriding})")
        methods = f"id IN (SELECT unnest([base, derived]) FROM {overriding})"
        owners: dict[str, str] = dict(self._rows(_OWNERS, "graph.main", methods)) if calls else {}
        self.add_rows("dispatch_rows", hierarchy.dispatch(sorted(calls), owners))
        self._flush()

    def _counts(self, schema: str, condition: str) -> Counts:
        counted = "SELECT (SELECT count(*) FROM {0}.file_rows WHERE {1}), count(*) FROM {0}.symbol_rows WHERE {1}"
        [(files, symbols)] = self._rows(counted, schema, condition)
        return Counts(files, symbols, Counter({row[:3]: row[3] for row in self._rows(_GROUPS, schema, condition)}))


class DeltaDraft(Draft):
    """A delta that is being written. It is to get the new rows of `paths`, and all the skipped files.

    It takes over the rest of the last delta, if there is one. `counts` are those of the last graph.
    """

    def __init__(
        self, connection: duckdb.DuckDBPyConnection, paths: Collection[str], counts: Counts, has_last_delta: bool
    ) -> None:
        super().__init__(connection, "graph.own")
        self._last_counts = counts
        self._has_last_delta = has_last_delta
        self._last = "last.main" if has_last_delta else "base.main"
        self._changed = _among("path", paths)
        self.add_rows("replaced_paths", zip(paths))
        if has_last_delta:
            self._take_over((*_TABLES_BY_PATH, "replaced_paths"), self._changed)

    def _take_over(self, tables: Iterable[str], replaced: str) -> None:
        inserts = (f"INSERT INTO graph.own.{table} FROM last.own.{table} WHERE NOT {replaced};" for table in tables)
        self._connection.execute("".join(inserts))

    def finish(self) -> Counts:
        self._flush()
        self._update_dispatch()
        last, old = self._last_counts, self._counts(self._last, self._changed)
        new = self._counts("graph.own", self._changed)
        return Counts(
            last.files - old.files + new.files,
            last.symbols - old.symbols + new.symbols,
            last.edges - old.edges + new.edges,
        )

    def _old_and_new(self, query: str) -> tuple[set[Row], set[Row]]:
        old, new = (set(self._rows(query, schema, self._changed)) for schema in (self._last, "graph.own"))
        return old, new

    def _update_dispatch(self) -> None:
        """Derive it again for the calls whose own rows, or whose part of the hierarchy, has changed."""
        derivations = [Derivation(*row) for row in set.symmetric_difference(*self._old_and_new(_DERIVATIONS))]
        calls: set[Call] = set.symmetric_difference(*self._old_and_new(_CALLS))
        old, new = self._old_and_new(_OWNERS)
        moved = list({symbol for symbol, _ in old - new} & {symbol for symbol, _ in new - old})
        targets = {target for target, _ in calls}
        if targets and not derivations and not moved:
            overridden = f"SELECT base FROM ({_DERIVATIONS.format('graph.main', 'true')}) WHERE {{1}}"
            targets = {base for (base,) in self._rows(overridden, "", _among("base", targets))}
        if derivations or moved or targets:
            hierarchy = self._hierarchy()
            targets |= self._targets_affected_by(derivations, moved, hierarchy)
            self.add_rows("replaced_targets", zip(sorted(targets)))
            self._add_dispatch(hierarchy, _among("target", targets))
        if self._has_last_delta:
            self._take_over(("dispatch_rows", "replaced_targets"), _among("target", targets))

    def _targets_affected_by(self, derivations: list[Derivation], moved: list[str], hierarchy: Hierarchy) -> set[str]:
        targets = hierarchy.with_bases([*moved, *(each.base for each in derivations if each.of_methods)])
        if types := [each for each in derivations if not each.of_methods]:
            below = hierarchy.with_subtypes(each.derived for each in types)
            receivers = hierarchy.with_bases([*below, *(each.base for each in types)])
            targets.update(target for target, _ in self._rows(_CALLS, "graph.main", _among("receiver", receivers)))
        return targets


def _among(column: str, values: Collection[str]) -> str:
    return f"{column} IN ({', '.join(map(quoted, values))})" if values else "false"


_META = f"CREATE TABLE meta AS SELECT {FORMAT} AS format;"


@contextlib.contextmanager
def drafting(path: Path) -> Iterator[Draft]:
    """Write a whole graph. The block ends with `finish`; if it fails, no file is left."""
    with _writing(path, None) as connection:
        connection.execute(f"BEGIN; {_META} {script('tables')} {script('views')}")
        yield Draft(connection)


@contextlib.contextmanager
def drafting_delta(path: Path, last: Published, paths: Collection[str], counts: Counts) -> Iterator[Draft]:
    """The same for a delta, in which the rows of some files differ from those of the last graph."""
    reads = {"base": last.base, "last": last.top} if last.base else {"base": last.top}
    with _writing(path, last, reads, f", BLOCK_SIZE {_DELTA_BLOCK_BYTES}") as connection:
        connection.execute(
            f"BEGIN; {_META} CREATE SCHEMA own; USE graph.own; {script('tables')}"
            f"USE graph.main; {script('delta')} {script('views')}"
        )
        yield DeltaDraft(connection, paths, counts, has_last_delta=last.base is not None)


def merge(path: Path, published: Published) -> None:
    """Write the whole graph that a delta and its base stand for."""
    with _writing(path, published, {"delta": published.top}, start=published.base) as connection:
        connection.execute("BEGIN; DELETE FROM skipped_rows")
        connection.execute("DELETE FROM dispatch_rows WHERE target IN (FROM delta.own.replaced_targets)")
        for table in _TABLES_BY_PATH:
            connection.execute(f"DELETE FROM {table} WHERE path IN (FROM delta.own.replaced_paths)")
        for table in (*_TABLES_BY_PATH, "skipped_rows", "dispatch_rows"):
            connection.execute(f"INSERT INTO {table} FROM delta.own.{table}")


@contextlib.contextmanager
def _writing(
    path: Path,
    source: Published | None,
    reads: dict[str, Path] | None = None,
    options: str = "",
    start: Path | None = None,
) -> Iterator[duckdb.DuckDBPyConnection]:
    """A new file attached as `graph`, which begins as a copy of `start`, and those that it `reads` by their names.

    The block begins a transaction. The file gets its name once it is whole.
    """
    # DuckDB takes a question mark in a path for the start of a URL's query, and a backslash for a separator.
    folder = path.parent if {"?", "\\"}.isdisjoint(str(path)) else None
    config = OFFLINE | {"memory_limit": _WRITER_MEMORY}
    try:
        with tempfile.TemporaryDirectory(prefix=f"{path.name}.", dir=folder) as scratch:
            draft = Path(scratch, path.name)
            if start:
                shutil.copyfile(start, draft, follow_symlinks=False)
            with contextlib.closing(duckdb.connect(config=config | {"temp_directory": f"{draft}.tmp"})) as connection:
                for name, file in (reads or {}).items():
                    attach(connection, file, name)
                connection.execute(
                    f"ATTACH {quoted(str(draft))} AS graph (TYPE duckdb, RECOVERY_MODE 'no_wal_writes'{options});"
                    "USE graph; SET enable_progress_bar = false; SET enable_external_access = false"
                )
                yield connection
                connection.execute("COMMIT; CHECKPOINT graph")
            _install(draft, path)
    except duckdb.Error as error:
        cause = str(error).splitlines()[0]
        if source and not any(words in cause for words in ("No space left", "too large", "quota")):
            raise DamagedIndexError(f"{source.top} is damaged: {cause}") from error
        raise EdgewiseError(f"cannot write the index in {path.parent}: {cause}") from error


def _install(draft: Path, path: Path) -> None:
    beside = Path(shutil.move(draft, path.with_name(f"{draft.parent.name}.new")))
    with beside.open("rb") as file:
        os.fsync(file.fileno())
    beside.replace(path)
