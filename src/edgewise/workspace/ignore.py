"""Patterns in the syntax of `.gitignore`, for the settings and for a machine without git."""

import contextlib
from functools import lru_cache
from typing import Any


class Patterns:
    def __init__(self, text: str) -> None:
        from pathspec import GitIgnoreSpec

        # Each pattern without its last slash, and whether it had one.
        self._patterns: list[tuple[Any, bool]] = []
        for line in text.split("\n"):
            for_folders = line.rstrip(" ").endswith("/")
            # Git, too, passes over a pattern that it cannot read.
            with contextlib.suppress(ValueError):
                made = GitIgnoreSpec.from_lines([line.rstrip(" ")[:-1] if for_folders else line]).patterns
                self._patterns += [(pattern, for_folders) for pattern in made if pattern.include is not None]

    def verdict(self, path: str) -> bool | None:
        """What the last pattern to match the path says, or else the nearest folder above it that one matches."""
        while path and (found := self.own_verdict(path)) is None:
            path = path[: path.rfind("/", 0, -1) + 1]
        return found if path else None

    def own_verdict(self, path: str) -> bool | None:
        """True if the entry itself matches, False if a `!` takes it back. A folder ends in `/`."""
        entry = path.removesuffix("/")
        for pattern, for_folders in reversed(self._patterns):
            matched = (entry != path or not for_folders) and pattern.match_file(entry)
            # The library's one group is set where a folder above the entry matched.
            if matched and not matched.match.lastindex:
                return bool(pattern.include)
        return None


@lru_cache(maxsize=1024)
def patterns(text: str) -> Patterns:
    return Patterns(text)
