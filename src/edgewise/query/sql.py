"""A user's own SQL: one statement that only reads the index, within the time and memory limits."""

import contextlib
import sys
import threading
from collections.abc import Mapping, Sequence

import duckdb

from edgewise.errors import EdgewiseError, UsageError
from edgewise.model import Rows
from edgewise.query.reader import Reader, checked_limit
from edgewise.store.database import open_for_reading

_READING = (duckdb.StatementType.SELECT, duckdb.StatementType.EXPLAIN)


def run_sql(
    reader: Reader, query: str, limit: int | None, parameters: Sequence[object] | Mapping[str, object] = ()
) -> Rows:
    """`parameters` fill the statement's `?` or `$1` in order, or its `$name` by name."""
    if isinstance(parameters, str | bytes):
        raise UsageError("give the parameters as a list, or as a dict by name")
    values = dict(parameters) if isinstance(parameters, Mapping) else list(parameters)
    settings, most = reader.settings, checked_limit(limit)
    try:
        # A connection of its own, so nothing that the statement does can reach later answers.
        connection = open_for_reading(reader.published, settings.sql_megabytes)
    except FileNotFoundError:
        connection = reader.connection.cursor().execute("USE graph")
    late = threading.Event()

    def stop() -> None:
        late.set()
        connection.interrupt()

    timer = threading.Timer(settings.sql_seconds, stop)
    timer.start()
    rows: list[tuple[object, ...]] = []
    total = size = 0
    try:
        with contextlib.closing(connection):
            statements = connection.extract_statements(query.encode("utf-8", "replace").decode())
            if len(statements) != 1 or statements[0].type not in _READING:
                raise UsageError("give one statement that reads, such as SELECT; the index cannot be changed")
            result = connection.execute(statements[0], values)
            columns = tuple(column[0] for column in result.description or ())
            while batch := result.fetchmany(2048):
                total += len(batch)
                kept = batch if most is None else batch[: max(0, most - len(rows))]
                rows += kept
                size += sum(sys.getsizeof(value) for row in kept for value in row)
                if late.is_set():
                    raise duckdb.InterruptException
                if size > settings.sql_megabytes * 1e6:
                    raise duckdb.OutOfMemoryException
    except duckdb.Error as error:
        if late.is_set():
            raise EdgewiseError(f"the query took longer than {settings.sql_seconds:g} s (sql_seconds)") from error
        if isinstance(error, duckdb.OutOfMemoryException):
            raise EdgewiseError(f"the query needs more than {settings.sql_megabytes:g} MB (sql_megabytes)") from error
        if isinstance(error, duckdb.PermissionException):
            raise UsageError("a query can read only the index, and no other file") from error
        raise UsageError(f"the query failed: {error}") from error
    finally:
        timer.cancel()
    return Rows(results=tuple(rows), total=total, columns=columns, warnings=tuple(reader.warnings))
