"""The two public views as Parquet files, each row marked with its repository."""

from pathlib import Path

import duckdb
from arro3.core import RecordBatchReader

from edgewise.errors import EdgewiseError
from edgewise.export.output import replacing
from edgewise.query.reader import EDGE_ORDER, Reader
from edgewise.store.database import quoted


def write_parquet(reader: Reader, folder: Path, least: float, repository: str) -> list[Path]:
    tables = {
        folder / "symbols.parquet": 'graph.symbols ORDER BY path, line, "column", id',
        folder / "edges.parquet": f"graph.edges WHERE confidence >= {least} ORDER BY {EDGE_ORDER}",
    }
    # The index's own connection may touch no file, so its rows are streamed to one that has no index.
    config: dict[str, str | bool | int | float | list[str]] = {"autoinstall_known_extensions": False}
    for path, rows in tables.items():
        with replacing(path) as draft, reader.connection.cursor() as cursor, duckdb.connect(config=config) as writer:
            stream = RecordBatchReader.from_arrow(
                cursor.sql(f"SELECT {quoted(repository)} AS repository, * FROM {rows}")
            )
            try:
                writer.execute("SET enable_progress_bar = false")
                writer.from_arrow(stream).write_parquet(str(draft.absolute()), compression="zstd")
            except duckdb.IOException as error:
                raise EdgewiseError(f"cannot write {path}: {error}") from error
    return list(tables)
