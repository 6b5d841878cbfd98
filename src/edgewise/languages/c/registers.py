"""The constants of a table of registers. One file may define 200,000, so only a sorted hash of each name is kept."""

import hashlib
from array import array
from bisect import bisect_left
from collections.abc import Iterable


def packed(names: Iterable[str]) -> bytes:
    return array("Q", sorted(map(_code, names))).tobytes()


def holds(table: bytes, name: str) -> bool:
    codes, code = memoryview(table).cast("Q"), _code(name)
    place = bisect_left(codes, code)
    return place < len(codes) and codes[place] == code


def _code(name: str) -> int:
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest())
