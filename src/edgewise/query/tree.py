"""The files that an index was made from, as queries read them."""

import os
from pathlib import Path
from typing import Protocol

from edgewise.workspace.source import UnreadableError, read_bytes

Stamp = tuple[int, int]
"""A file's size, and a number that changes with its content."""


class Tree(Protocol):
    def read(self, path: str) -> bytes:
        """Raises `UnreadableError`."""

    def stamp(self, path: str) -> Stamp | None:
        """None for a file that is not there."""


class Folder:
    def __init__(self, root: Path) -> None:
        self._prefix = os.path.join(root, "")

    def read(self, path: str) -> bytes:
        """An index may have come with a clone, so none of its paths is followed out of the root."""
        if not os.path.realpath(self._prefix + path).startswith(self._prefix):
            raise UnreadableError("lies outside the root")
        return read_bytes(Path(self._prefix + path))

    def stamp(self, path: str) -> Stamp | None:
        try:
            status = os.lstat(self._prefix + path)
        except OSError:
            return None
        return status.st_size, status.st_ctime_ns
