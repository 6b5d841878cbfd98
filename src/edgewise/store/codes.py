"""Sets of 32-bit codes by file, and the way back from a code to its files.

A row for each code and file would make a first build slow. So each commit appends one row of new entries to each of
256 buckets, in order, and a search bisects only the buckets of its codes. An entry is a code and a file in 64 bits.
Entries are never removed: what a search finds is checked against the file's own set.
"""

import sqlite3
import sys
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable

CODE_TABLES = """
CREATE TABLE IF NOT EXISTS codes (kind TEXT, file INT, codes BLOB, PRIMARY KEY (kind, file));
CREATE TABLE IF NOT EXISTS buckets (kind TEXT, bucket INT, entries BLOB);
CREATE INDEX IF NOT EXISTS buckets_by_number ON buckets (kind, bucket);
"""

_BUCKET_SHIFT = 24
_FILE_BITS = 32
_HIGH_HALF = int(sys.byteorder == "little")


def packed_codes(codes: Iterable[int]) -> bytes:
    return array("I", sorted(set(codes))).tobytes()


class CodeIndex:
    """One kind of codes. Files are given by their number."""

    def __init__(self, database: sqlite3.Connection, kind: str) -> None:
        self._db = database
        self._kind = kind
        self._new = array("Q")

    def put(self, file: int, packed: bytes) -> None:
        """Replace a file's codes with some from `packed_codes`."""
        old, codes = self._of(file), array("I", packed)
        if codes == old:
            return
        self._db.execute("INSERT OR REPLACE INTO codes VALUES (?, ?, ?)", (self._kind, file, packed))
        added = array("I", set(codes).difference(old)) if old else codes
        # The halves of all the entries are filled in at once, as there are hundreds for each file.
        halves = array("I", [file]) * (2 * len(added))
        halves[_HIGH_HALF::2] = added
        self._new.frombytes(halves.tobytes())

    def flush(self) -> None:
        entries, start = array("Q", sorted(self._new)), 0
        del self._new[:]
        while start < len(entries):
            bucket = entries[start] >> (_FILE_BITS + _BUCKET_SHIFT)
            end = bisect_left(entries, (bucket + 1) << (_FILE_BITS + _BUCKET_SHIFT), start)
            self._db.execute("INSERT INTO buckets VALUES (?, ?, ?)", (self._kind, bucket, entries[start:end].tobytes()))
            start = end

    def holders(self, codes: Iterable[int]) -> set[int]:
        """The files that have any of these codes."""
        self.flush()
        by_bucket: dict[int, set[int]] = defaultdict(set)
        for code in codes:
            by_bucket[code >> _BUCKET_SHIFT].add(code)
        found: dict[int, list[int]] = defaultdict(list)
        for bucket, wanted in by_bucket.items():
            query = "SELECT entries FROM buckets WHERE kind = ? AND bucket = ?"
            for (listed,) in self._db.execute(query, (self._kind, bucket)):
                entries = array("Q", listed)
                for code in wanted:
                    start, end = (bisect_left(entries, each << _FILE_BITS) for each in (code, code + 1))
                    for entry in entries[start:end]:
                        found[entry - (code << _FILE_BITS)].append(code)
        return {file for file, claimed in found.items() if _has_any(self._of(file), claimed)}

    def all(self) -> set[int]:
        rows = self._db.execute("SELECT codes FROM codes WHERE kind = ?", (self._kind,))
        return {code for (packed,) in rows for code in array("I", packed)}

    def _of(self, file: int) -> "array[int]":
        row = self._db.execute("SELECT codes FROM codes WHERE kind = ? AND file = ?", (self._kind, file)).fetchone()
        return array("I", row[0] if row else b"")


def _has_any(ordered: "array[int]", codes: list[int]) -> bool:
    places = ((bisect_left(ordered, code), code) for code in codes)
    return any(place < len(ordered) and ordered[place] == code for place, code in places)
