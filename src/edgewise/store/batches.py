"""Rows of the published tables as Arrow batches. Workers make them without DuckDB, which takes them as they are."""

import io
import itertools
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from arro3.core import Array, DataType, RecordBatch, list_array

Row = tuple[Any, ...]

_TABLE = re.compile(r"^CREATE TABLE (?:own\.)?(\w+) \((.*?)\);", re.MULTILINE | re.DOTALL)
_ARROW_TYPES = {
    "VARCHAR": DataType.string(),
    "INTEGER": DataType.int32(),
    "BOOLEAN": DataType.bool(),
    "DOUBLE": DataType.float64(),
}


def batch_of(table: str, rows: Sequence[Row]) -> RecordBatch:
    """For one row or more."""
    columns = zip(zip(*rows, strict=True), _column_types()[table], strict=True)
    arrays = [_array(values, sql_type) for values, sql_type in columns]
    return RecordBatch.from_arrays(arrays, names=[f"column{number}" for number in range(len(arrays))])


def to_bytes(batch: RecordBatch) -> bytes:
    from arro3.io import write_ipc_stream

    stream = io.BytesIO()
    write_ipc_stream(batch, stream, compression=None)
    return stream.getvalue()


def from_bytes(data: bytes) -> RecordBatch:
    from arro3.io import read_ipc_stream

    return read_ipc_stream(io.BytesIO(data)).read_next_batch()


@cache
def _column_types() -> dict[str, list[str]]:
    scripts = "".join(Path(__file__).with_name(name).read_text("utf-8") for name in ("tables.sql", "delta.sql"))
    return {table: [column.split()[1] for column in columns.split(",")] for table, columns in _TABLE.findall(scripts)}


def _array(values: Sequence[Any], sql_type: str) -> Array:
    if not sql_type.endswith("[]"):
        return Array(values, _ARROW_TYPES[sql_type])
    offsets = Array(list(itertools.accumulate(map(len, values), initial=0)), DataType.int32())
    return list_array(offsets, _array(list(itertools.chain.from_iterable(values)), sql_type.removesuffix("[]")))
