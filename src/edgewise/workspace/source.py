"""A source file as text, however it was saved."""

import contextlib
import hashlib
import json
import os
import re
import stat
from bisect import bisect_left
from functools import cached_property
from pathlib import Path

from edgewise.workspace.notebooks import code_of

_CONTINUATION = re.compile(rb"[\x80-\xbf]")
_SNIFFED_BYTES = 8000
_DECLARING_BYTES = 400


class UnreadableError(Exception):
    """A file cannot be taken as source. The message is the reason shown to the user."""


class Source:
    """A file's text with `\\n` line ends, and the same as UTF-8 `data` for the parser. Of a notebook, it is the code.

    `irregular` says that a program which reads the file itself may see other text or other positions.
    """

    def __init__(self, path: str, raw: bytes) -> None:
        self.path = path
        decoded = _decode(raw).lstrip("\ufeff").replace("\r\n", "\n")
        self.text = decoded.replace("\r", "\n").rstrip("\x1a")
        if path[-6:].lower() == ".ipynb" and self.text.startswith("{"):
            self.text = _notebook(self.text)
        self.data = self.text.encode("utf-8", "replace")
        self.irregular = self.data != raw and self.data != raw.replace(b"\r\n", b"\n")
        self._ascii = self.text.isascii()
        self._continuations: dict[int, list[int]] = {}

    @cached_property
    def lines(self) -> list[str]:
        # Not splitlines(), which also breaks at form feeds and Unicode separators.
        return self.text.split("\n")

    @cached_property
    def line_count(self) -> int:
        return self.data.count(b"\n") + (not self.data.endswith(b"\n"))

    def position(self, point: tuple[int, int]) -> tuple[int, int]:
        """The line and the column in code points, both from 1, of a tree-sitter point."""
        row, offset = point
        if self._ascii or self.lines[row].isascii():
            return row + 1, offset + 1
        if row not in self._continuations:
            found = _CONTINUATION.finditer(self.lines[row].encode("utf-8", "replace"))
            self._continuations[row] = [match.start() for match in found]
        return row + 1, offset - bisect_left(self._continuations[row], offset) + 1


def read_bytes(path: Path) -> bytes:
    """A regular file's bytes. Follows no final link, and does not block on a FIFO."""
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                raise UnreadableError("not a regular file")
            return file.read()
    except OSError as error:
        raise UnreadableError(f"cannot be read: {error.strerror}") from error


def read_source(root: Path, path: str) -> Source:
    """The file at a path relative to the root. Raises `UnreadableError`, also for a path that leaves the root."""
    full = root / path
    if not Path(os.path.realpath(full)).is_relative_to(os.path.realpath(root)):
        raise UnreadableError("lies outside the root")
    return Source(path, read_bytes(Path(os.path.realpath(full))))


def plain_stamp(path: Path | str) -> str:
    """Changes when a file or a folder's list of names does. Empty if there is none."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}"


def read_table(path: Path) -> dict[str, object]:
    """A JSON object that only saves work, so a missing or damaged one is empty."""
    with contextlib.suppress(UnreadableError, ValueError, RecursionError):
        if isinstance(table := json.loads(read_bytes(path)), dict):
            return table
    return {}


def digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:16]


def _decode(raw: bytes) -> str:
    # Valid UTF-8 wins even over a coding line: editors convert a file and leave the line behind.
    if b"\0" not in raw[:_SNIFFED_BYTES]:
        with contextlib.suppress(UnicodeError):
            return raw.decode()
    import chardet

    # Source has few letters beyond ASCII, too few to tell rare encodings from common ones unless it names its own.
    era = chardet.EncodingEra.ALL if b"coding" in raw[:_DECLARING_BYTES] else chardet.EncodingEra.MODERN_WEB
    encoding = chardet.detect(raw, encoding_era=era, max_bytes=len(raw), prefer_superset=True)["encoding"]
    if encoding is None:
        raise UnreadableError("binary file")
    return raw.decode(encoding, "replace")


def _notebook(text: str) -> str:
    try:
        return code_of(text)
    except ValueError as error:
        raise UnreadableError(str(error)) from error
