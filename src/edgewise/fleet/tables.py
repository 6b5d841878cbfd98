"""The Parquet tables of a store, and DuckDB's reading and writing of them."""

import contextlib
import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import duckdb

from edgewise.fleet.store import Store
from edgewise.store.database import OFFLINE, parquet_files, quoted

SHARD_TABLES = ("file_rows", "skipped_rows", "other_rows", "symbol_rows", "edge_rows", "shadow_rows", "route_rows")
"""Those of store/tables.sql, and `other_rows` with the paths of the files that are not source."""

UNLINKED_TABLES = ("request_rows", "rival_rows")
"""The edges that only linking can finish: requests that no route of their repository takes, and edges to a rival."""

LINK_TABLES = ("edge_rows", "dispatch_rows")

_MEMORY = "1GB"
# A column gets a Bloom filter only with a dictionary. By those, a lookup skips the groups that lack its key.
_WRITING = "FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 61440, DICTIONARY_SIZE_LIMIT 100000"


@contextlib.contextmanager
def connected(scratch: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """With one thread, as a task has one core, and so that equal rows give equal files."""
    limits = {"memory_limit": _MEMORY, "threads": "1", "temp_directory": str(scratch / "spilled")}
    with contextlib.closing(duckdb.connect(config=OFFLINE | limits)) as connection:
        connection.execute("SET enable_progress_bar = false")
        yield connection


def create_table(
    connection: duckdb.DuckDBPyConnection, table: str, columns: str, rows: Iterable[Sequence[object]]
) -> None:
    connection.execute(f"CREATE TABLE {table} ({columns})")
    if listed := [list(column) for column in zip(*rows, strict=True)]:
        connection.execute(f"INSERT INTO {table} SELECT {', '.join('unnest(?)' for _ in listed)}", listed)


def table_in(store: Store, items: Iterable[str], table: str) -> str:
    """One table of several parts or shards, for a `FROM`."""
    return parquet_files([store.local(f"{item}/{table}.parquet") for item in items])


def write_tables(
    connection: duckdb.DuckDBPyConnection, store: Store, item: str, queries: Mapping[str, str], scratch: Path
) -> str:
    """Returns a digest of what was written."""
    hashed = hashlib.sha256()
    for table, query in queries.items():
        file = scratch / f"{table}.parquet"
        connection.execute(f"COPY ({query}) TO {quoted(str(file))} ({_WRITING})")
        with file.open("rb") as written:
            hashed.update(hashlib.file_digest(written, "sha256").digest())
        store.write(f"{item}/{file.name}", file)
        file.unlink()
    return hashed.hexdigest()[:24]
