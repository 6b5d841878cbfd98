"""Patterns in the syntax of `.gitignore`."""

from collections.abc import Iterable
from functools import lru_cache


class Patterns:
    """The patterns of one file or setting, which apply below `folder` (empty, or ending in `/`)."""

    def __init__(self, lines: Iterable[str], folder: str = "") -> None:
        from pathspec import GitIgnoreSpec

        self.folder = folder
        self._spec = GitIgnoreSpec([])
        self._verdicts: dict[str, bool | None] = {}
        for line in lines:
            try:
                self._spec += GitIgnoreSpec.from_lines([line])
            except ValueError:
                continue  # Git, too, passes over a pattern that it cannot read.

    def verdict(self, path: str) -> bool | None:
        """True if the path matches, False if a `!` pattern takes it back, else None. A folder ends in `/`."""
        if path not in self._verdicts:
            self._verdicts[path] = self._spec.check_file(path[len(self.folder) :]).include
        return self._verdicts[path]


@lru_cache(maxsize=1024)
def patterns(text: str, folder: str = "") -> Patterns:
    return Patterns(text.split("\n"), folder)


def is_ignored(path: str, ignore_files: tuple[Patterns, ...]) -> bool:
    """Whether the innermost ignore file that speaks of the path leaves it out."""
    for ignore_file in reversed(ignore_files):
        verdict = ignore_file.verdict(path)
        if verdict is not None:
            return verdict
    return False
