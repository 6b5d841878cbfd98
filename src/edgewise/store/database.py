"""Opening and writing the published DuckDB files."""

import contextlib
import itertools
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import duckdb
from arro3.core import Array, DataType, Table, list_array

from edgewise.errors import EdgewiseError
from edgewise.store.directory import FORMAT, DamagedIndexError

Row = tuple[Any, ...]

_OFFLINE: dict[str, Any] = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
_ARROW_TYPES = {
    "VARCHAR": DataType.string(),
    "INTEGER": DataType.int32(),
    "BOOLEAN": DataType.bool(),
    "DOUBLE": DataType.float64(),
}
_BATCH_ROWS = 122_880  # one DuckDB row group
_WRITER_MEMORY = "1GB"


def open_for_reading(path: Path, megabytes: float) -> duckdb.DuckDBPyConnection:
    """A connection of its own to a published file, which can change nothing and reach no other file.

    Raises `FileNotFoundError` if a newer file has replaced this one.
    """
    connection = duckdb.connect(config=_OFFLINE | {"memory_limit": f"{megabytes:f}MB", "temp_directory": ""})
    try:
        if path.is_symlink():
            raise DamagedIndexError(f"{path} is a link")
        try:
            _attach(connection, path)
        except duckdb.IOException as error:
            if "lock" not in str(error):
                raise
            # Someone's shell has the file open for writing, which shuts readers out.
            with tempfile.TemporaryDirectory(prefix="edgewise-") as scratch:
                _attach(connection, Path(shutil.copy(path, scratch)))
        connection.execute(
            "USE graph; SET enable_progress_bar = false; SET python_enable_replacements = false;"
            "SET enable_external_access = false; SET lock_configuration = true"
        )
        if connection.execute("SELECT format FROM meta").fetchall() != [(FORMAT,)]:
            raise DamagedIndexError(f"{path} is not of format {FORMAT}")
    except BaseException as error:
        connection.close()
        if isinstance(error, duckdb.Error):
            path.stat()
            raise DamagedIndexError(f"{path} is damaged: {str(error).splitlines()[0]}") from error
        raise
    return connection


def _attach(connection: duckdb.DuckDBPyConnection, path: Path) -> None:
    connection.execute(f"ATTACH {quoted(str(path))} AS graph (TYPE duckdb, READ_ONLY)")


def quoted(text: str) -> str:
    """An SQL string, for the statements that take no parameters."""
    return "'" + text.replace("'", "''") + "'"


class Draft:
    """The next database, as a copy of the last or from nothing."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection
        self._batches: dict[str, list[Row]] = {}

    def replace_files(self, files: Sequence[Row], skipped: Sequence[Row], rewritten: Iterable[str]) -> None:
        """Set the list of files, and drop the rows of those that are gone or about to be written again."""
        self._connection.execute("DELETE FROM file_rows; DELETE FROM skipped_rows")
        self._insert("file_rows", files)
        self._insert("skipped_rows", skipped)
        self._connection.execute("CREATE TEMP TABLE rewritten (path VARCHAR)")
        self._insert("rewritten", [(path,) for path in rewritten])
        self._connection.execute("DELETE FROM edge_rows WHERE resolution = 'observed'")
        for table in ("symbol_rows", "edge_rows", "shadow_rows", "route_rows"):
            kept = "SELECT path FROM file_rows EXCEPT SELECT path FROM rewritten"
            self._connection.execute(f"DELETE FROM {table} t WHERE NOT EXISTS (FROM ({kept}) k WHERE k.path = t.path)")

    def add(self, table: str, rows: list[Row]) -> None:
        batch = self._batches.setdefault(table, [])
        batch += rows
        if len(batch) >= _BATCH_ROWS:
            self._insert(table, self._batches.pop(table))
            self._connection.execute("COMMIT; BEGIN")  # A transaction holds on to every batch that it has read.

    def finish(self) -> dict[str, Any]:
        """Write what is left and derive the dispatch. Returns the counts of symbols and edges."""
        for table, rows in self._batches.items():
            self._insert(table, rows)
        self._connection.execute(_script("dispatch.sql"))
        query = (
            "SELECT resolution, outcome, count(*), count(*) FILTER (pending) FROM edge_rows WHERE kind != 'dispatch'"
        )
        [(symbols,)] = self._connection.execute("SELECT count(*) FROM symbol_rows").fetchall()
        groups = self._connection.execute(f"{query} GROUP BY ALL ORDER BY ALL").fetchall()
        return {"symbols": symbols, "groups": [list(group) for group in groups]}

    def _insert(self, table: str, rows: Sequence[Row]) -> None:
        if not rows:
            return
        columns = self._connection.execute(f"SELECT * FROM {table} LIMIT 0").description or []
        arrays = [
            _array(values, str(column[1])) for column, values in zip(columns, zip(*rows, strict=True), strict=True)
        ]
        self._connection.register("batch", Table.from_arrays(arrays, names=[column[0] for column in columns]))
        self._connection.execute(f"INSERT INTO {table} SELECT * FROM batch")
        self._connection.unregister("batch")


def _array(values: Sequence[Any], sql_type: str) -> Array:
    if not sql_type.endswith("[]"):
        return Array(values, _ARROW_TYPES[sql_type])
    offsets = Array(list(itertools.accumulate(map(len, values), initial=0)), DataType.int32())
    return list_array(offsets, _array(list(itertools.chain.from_iterable(values)), sql_type.removesuffix("[]")))


@contextlib.contextmanager
def drafting(path: Path, base: Path | None) -> Iterator[Draft]:
    """Write a database at `path`. The block ends with `finish`; if it fails, the file is removed."""
    try:
        if base:
            shutil.copyfile(base, path, follow_symlinks=False)
        config = _OFFLINE | {"memory_limit": _WRITER_MEMORY}
        with contextlib.closing(duckdb.connect(path, config=config)) as connection:
            connection.execute("SET enable_progress_bar = false; SET enable_external_access = false; BEGIN")
            if not base:
                connection.execute(_script("schema.sql") + f"INSERT INTO meta VALUES ({FORMAT})")
            yield Draft(connection)
            connection.execute("COMMIT; CHECKPOINT")
        with path.open("rb") as file:
            os.fsync(file.fileno())
    except BaseException as error:
        for leftover in path.parent.glob(f"{path.name}*"):
            shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()
        if not isinstance(error, duckdb.Error):
            raise
        cause = str(error).splitlines()[0]
        if base and not any(words in cause for words in ("No space left", "too large", "quota")):
            raise DamagedIndexError(f"{base} is damaged: {cause}") from error
        raise EdgewiseError(f"cannot write the index in {path.parent}: {cause}") from error


def _script(name: str) -> str:
    return (Path(__file__).parent / name).read_text(encoding="utf-8")
