"""Between the index's places and an editor's, whose text may be unsaved and whose columns count other units."""

import difflib
import os
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types
from pygls.uris import from_fs_path, to_fs_path
from pygls.workspace import Workspace

from edgewise.workspace.source import Source, UnreadableError, read_source


class _Document(NamedTuple):
    """`lines` are as the editor has them. `moved` leads from each saved line to its place there, if they differ."""

    uri: str
    lines: list[str]
    moved: dict[int, int] | None


class Documents:
    """For one request. `folder` is the root as the editor spells it, which may be through a link."""

    def __init__(self, workspace: Workspace, root: Path, folder: Path) -> None:
        self._root, self._folder = root, folder
        self._codec = workspace.position_codec
        self._open = {self.path_of(each.uri): each for each in list(workspace.text_documents.values())}
        self._known: dict[str, _Document] = {}

    def path_of(self, uri: str) -> str | None:
        name = to_fs_path(uri) if uri.startswith("file:") else None
        file = Path(os.path.realpath(name)) if name and "\0" not in name else None
        return file.relative_to(self._root).as_posix() if file and file.is_relative_to(self._root) else None

    def place(self, path: str, position: types.Position) -> tuple[int, int] | None:
        """The saved line and column, from 1. A line that was edited since has none."""
        _, lines, moved = self._document(path)
        if not 0 <= position.line < len(lines):
            return None
        row = position.line if moved is None else next((old for old in moved if moved[old] == position.line), None)
        text, column, units = lines[position.line], 0, 0
        while column < len(text) and units < position.character:
            units += self._codec.client_num_units(text[column])
            column += 1
        return None if row is None else (row + 1, column + 1)

    def location(self, path: str, line: int, column: int, name: str) -> types.Location:
        """Where a name stands. One that is not spelled there, as an operator's method is not, gets one character."""
        uri, lines, moved = self._document(path)
        row = line - 1
        if moved is not None:
            above = max((old for old in moved if old <= row), default=None)
            row = row if above is None else moved[above] + row - above
        row = max(0, min(row, len(lines) - 1))
        text, start = lines[row], column - 1
        end = start + (len(name) if text.startswith(name, start) else 1)
        start, end = (self._codec.client_num_units(text[:each]) for each in (start, end))
        return types.Location(uri, types.Range(types.Position(row, start), types.Position(row, end)))

    def _document(self, path: str) -> _Document:
        if path not in self._known:
            try:
                saved = read_source(self._root, path).lines
            except UnreadableError:
                saved = [""]
            self._known[path] = _Document(from_fs_path(str(self._folder / path)) or "", saved, None)
            if opened := self._open.get(path):
                lines = Source(path, opened.source.replace("\0", " ").encode("utf-8", "replace")).lines
                blocks = [] if lines == saved else difflib.SequenceMatcher(None, saved, lines).get_matching_blocks()
                moved = {old + n: new + n for old, new, count in blocks for n in range(count)}
                self._known[path] = _Document(opened.uri, lines, None if lines == saved else moved)
        return self._known[path]
