"""A source file as text, however it was saved."""

import codecs
import hashlib
import os
import re
import stat
from bisect import bisect_left
from functools import cached_property
from pathlib import Path

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CODING_LINE = re.compile(rb"(?:[^\r\n]*(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)")
_CONTINUATION = re.compile(rb"[\x80-\xbf]")
_SNIFFED_BYTES = 8000


class UnreadableError(Exception):
    """A file cannot be taken as source. The message is the reason shown to the user."""


class Source:
    """A file's text with `\\n` line ends, and the same as UTF-8 `data` for the parser.

    `irregular` says that a program which reads the file itself may see other text or other positions.
    """

    def __init__(self, path: str, raw: bytes) -> None:
        self.path = path
        decoded = _decode(raw).replace("\r\n", "\n")
        self.text = decoded.replace("\r", "\n").rstrip("\x1a")
        self.data = self.text.encode("utf-8", "replace")
        self.irregular = self.data != raw and self.data != raw.replace(b"\r\n", b"\n")
        self._ascii = self.text.isascii()
        self._continuations: dict[int, list[int]] = {}

    @cached_property
    def lines(self) -> list[str]:
        # Not splitlines(), which also breaks at form feeds and Unicode separators.
        return self.text.split("\n")

    @property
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


def digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:16]


def _decode(raw: bytes) -> str:
    for mark, encoding in _MARKS:
        if raw.startswith(mark):
            text = raw.decode(encoding, "replace").lstrip("\ufeff")
            if "\0" in text[:_SNIFFED_BYTES]:
                raise UnreadableError("binary file")
            return text
    if b"\0" in raw[:_SNIFFED_BYTES]:
        return _decode_unmarked_utf16(raw)
    # Valid UTF-8 wins over a coding line: editors convert a file and leave the line behind.
    declared = _CODING_LINE.match(raw[:400])
    for encoding in ("utf-8", declared[1].decode() if declared else "cp1252"):
        try:
            return raw.decode(encoding)
        except (UnicodeError, LookupError):
            continue
    return raw.decode("latin-1")


def _decode_unmarked_utf16(raw: bytes) -> str:
    head = raw[:_SNIFFED_BYTES]
    for encoding, high, low in (("utf-16-le", head[1::2], head[::2]), ("utf-16-be", head[::2], head[1::2])):
        if len(raw) % 2 == 0 and high.count(0) > 0.6 * len(high) and low.count(0) <= 0.02 * len(low):
            return raw.decode(encoding, "replace")
    raise UnreadableError("binary file")
