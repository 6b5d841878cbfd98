"""Opening the published DuckDB files: a whole graph, or a delta with the whole graph that it is based on."""

import glob
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import duckdb

from edgewise.store.directory import FORMAT, DamagedIndexError, Published

OFFLINE: dict[str, Any] = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}


def open_for_reading(published: Published, megabytes: float, spill: str = "") -> duckdb.DuckDBPyConnection:
    """A connection of its own, with the graph as `graph`. It can change no file, and reach no other.

    What does not fit into memory goes to the folder `spill`, if one is given.
    Raises `FileNotFoundError` if a newer graph has replaced this one.
    """
    connection = duckdb.connect(config=OFFLINE | {"memory_limit": f"{megabytes:f}MB", "temp_directory": spill})
    try:
        if published.parquet:
            _view_parquet(connection, published.parquet, published.top_folders)
        elif published.format == 1:
            attach(connection, published.top, "base")
            connection.execute(f"ATTACH ':memory:' AS graph; USE graph; {script('format1')} {script('views')}")
        else:
            if published.base:
                attach(connection, published.base, "base")
            attach(connection, published.top, "graph")
            if connection.execute("SELECT format FROM graph.meta").fetchall() != [(FORMAT,)]:
                raise DamagedIndexError(f"{published.top} is not of format {FORMAT}")
        connection.execute(
            "USE graph; SET enable_progress_bar = false; SET python_enable_replacements = false;"
            "SET enable_external_access = false; SET lock_configuration = true"
        )
    except BaseException as error:
        connection.close()
        if isinstance(error, duckdb.Error):
            for path in published.paths:
                path.stat()
            raise DamagedIndexError(f"{published.top} is damaged: {str(error).splitlines()[0]}") from error
        raise
    return connection


def _view_parquet(
    connection: duckdb.DuckDBPyConnection, tables: Mapping[str, Sequence[Path]], top_folders: Sequence[str]
) -> None:
    views = ""
    for name, files in tables.items():
        place = "override" if name == "dispatch_rows" else "path"
        chosen = f"split_part({place}, '/', 1) IN ({', '.join(map(quoted, top_folders))})" if top_folders else "true"
        views += f"CREATE VIEW {name} AS FROM {parquet_files(files)} WHERE {chosen};"
    spellings = {spell(str(file)) for files in tables.values() for file in files for spell in (str, glob.escape)}
    connection.execute(
        f"SET parquet_metadata_cache = true; SET allowed_paths = [{', '.join(map(quoted, spellings))}];"
        f"ATTACH ':memory:' AS graph; USE graph; {views} {script('views')}"
    )


def parquet_files(files: Sequence[Path]) -> str:
    """Some files as one table, for a `FROM`."""
    listed = ", ".join(quoted(glob.escape(str(file))) for file in files)
    return f"read_parquet([{listed}], hive_partitioning = false)"


def attach(connection: duckdb.DuckDBPyConnection, path: Path, name: str) -> None:
    """Attach a published file for reading."""
    if path.is_symlink():
        raise DamagedIndexError(f"{path} is a link")
    statement = f"ATTACH {{}} AS {name} (TYPE duckdb, READ_ONLY)"
    try:
        # DuckDB takes a backslash for a separator.
        if "\\" not in str(path):
            connection.execute(statement.format(quoted(str(path))))
            return
    except duckdb.IOException as error:
        # Someone's shell has the file open for writing, which shuts readers out.
        if "lock" not in str(error):
            raise
    with tempfile.TemporaryDirectory(prefix="edgewise-") as scratch:
        connection.execute(statement.format(quoted(str(shutil.copy(path, scratch)))))


def quoted(text: str) -> str:
    """An SQL string, for the statements that take no parameters."""
    return "'" + text.replace("'", "''") + "'"


def script(name: str) -> str:
    return (Path(__file__).parent / f"{name}.sql").read_text(encoding="utf-8")
