"""The text of any of the project's files that git does not ignore."""

import os
from pathlib import Path

from edgewise.errors import EdgewiseError, SymbolError, UsageError
from edgewise.languages.reflection import finds, other_files
from edgewise.query.naming import find_file
from edgewise.query.reader import Reader
from edgewise.query.reading.records import FileText
from edgewise.query.sources import contents
from edgewise.query.texts import other_paths
from edgewise.workspace.source import Source, UnreadableError


def read_file(reader: Reader, name: str, start: int, end: int | None) -> FileText:
    if start < 1 or (end is not None and end < start):
        raise UsageError(f"end ({end}) is before start ({start})" if start >= 1 else "lines count from 1")
    path = _find(reader, name)
    try:
        source = Source(path, reader.tree.read(path))
    except UnreadableError as error:
        raise EdgewiseError(f"{path}: {error}") from error
    if start > source.line_count:
        raise UsageError(f"{path} has lines 1 to {source.line_count}, and no line {start}")
    lines = source.lines[start - 1 : min(end or source.line_count, source.line_count)]
    return FileText(path, start, "\n".join(lines), source.line_count, path in reader.kept(contents))


def _find(reader: Reader, name: str) -> str:
    try:
        return find_file(reader, name, reader.root)
    except UsageError as error:
        full = Path(os.path.realpath(reader.root / name)) if name.isprintable() else None
        if full is None or not full.is_relative_to(reader.root):
            raise
        path = full.relative_to(reader.root).as_posix()
        if path in reader.listing().others and finds(other_files().secrets, path):
            raise UsageError(f"{path} is not read, as files of this name hold secrets") from None
        if path in other_paths(reader):
            return path
        if isinstance(error, SymbolError) and not error.choices:
            raise UsageError(f"{name} is no file of the project, or git ignores it") from None
        raise
