"""The text of indexed files, handed out only while it is the text that was indexed."""

from collections.abc import Iterable

from edgewise.query.reader import Reader, among
from edgewise.wording import counted
from edgewise.workspace.source import Source, UnreadableError, digest

_MOST_KEPT = 1024
_MOST_CHARACTERS = 200


class Sources:
    """For one answer. `warnings` then names the files that have changed."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._asked: dict[str, list[str] | None] = {}

    def lines(self, path: str) -> list[str] | None:
        if path not in self._asked:
            self._asked[path] = self._read(path)
        return self._asked[path]

    def line(self, path: str, line: int, column: int = 1) -> str | None:
        lines = self.lines(path)
        if lines is None or not 1 <= line <= len(lines):
            return None
        return excerpt(lines[line - 1], column)

    @property
    def warnings(self) -> list[str]:
        changed = [path for path, lines in self._asked.items() if lines is None]
        if not changed:
            return []
        return [f"source is left out for {counted(len(changed), 'file')} changed since indexing, such as {changed[0]}"]

    def _read(self, path: str) -> list[str] | None:
        kept, stamp = self._reader.kept(_shelf), self._reader.tree.stamp(path)
        if stamp is None:
            return None
        try:
            if path not in kept or kept[path][0] != stamp:
                raw = self._reader.tree.read(path)
                if digest(raw).hex() != self._reader.kept(contents).get(path):
                    return None
                if len(kept) >= _MOST_KEPT:
                    del kept[next(iter(kept))]
                kept[path] = stamp, Source(path, raw).lines
        except UnreadableError:
            return None
        return kept[path][1]


def excerpt(text: str, column: int = 1) -> str:
    """A line without its indentation; of a long one, the part around the column."""
    if len(text.strip()) <= _MOST_CHARACTERS:
        return text.strip()
    start = max(0, column - _MOST_CHARACTERS // 2)
    end = start + _MOST_CHARACTERS
    return f"{'...' if start else ''}{text[start:end].strip()}{'...' if end < len(text) else ''}"


def contents(reader: Reader) -> dict[str, str]:
    """The digest of each indexed file."""
    return dict(reader.rows("SELECT path, content FROM file_rows"))


def _shelf(_: Reader) -> dict[str, tuple[tuple[int, int], list[str]]]:
    return {}


class Owners:
    """The innermost symbol around each line of some files. A one-line field belongs to what is around it."""

    def __init__(self, reader: Reader, paths: Iterable[str]) -> None:
        self._spans: dict[str, list[tuple[int, int, str]]] = {}
        query = f"""SELECT path, start_line, end_line, id FROM symbol_rows
            WHERE {among("path", paths)} AND kind != 'module' AND (kind != 'field' OR end_line > start_line)"""
        for path, start, end, identifier in reader.rows(query):
            self._spans.setdefault(path, []).append((start, end, identifier))

    def at(self, path: str, line: int) -> str:
        around = ((end - start, -len(id), id) for start, end, id in self._spans.get(path, ()) if start <= line <= end)
        return min(around, default=(0, 0, path))[2]
