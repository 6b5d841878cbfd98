"""Takes long runs of spaces out of a text and puts them back. Searching them would cost as much as searching code."""

import re
from bisect import bisect_right
from itertools import accumulate

_KEPT = b" " * 8
_GAP = re.compile(_KEPT + rb"( {32,})")


class Gaps:
    """`short` is the text with a few spaces for each gap."""

    def __init__(self, data: bytes) -> None:
        parts = _GAP.split(data)
        self.short = _KEPT.join(parts[::2])
        self._cut = parts[1::2]
        self._places = list(accumulate(len(part) + len(_KEPT) for part in parts[:-1:2]))
        self._shifts = list(accumulate(map(len, self._cut), initial=0))

    def offset(self, in_short: int) -> int:
        return in_short + self._shifts[bisect_right(self._places, in_short)]

    def restored(self, short: bytes) -> bytes:
        """For a changed text that is as long as `self.short`."""
        parts: list[bytes] = []
        start = 0
        for place, spaces in zip(self._places, self._cut, strict=True):
            parts += short[start:place], spaces
            start = place
        return b"".join([*parts, short[start:]])
