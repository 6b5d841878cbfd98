"""Patterns in the syntax of `.gitignore`."""

import fnmatch
import re
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_WILDCARD = re.compile(r"[*?[\\]")
_UNLIKE_FNMATCH = re.compile(r"\[[\^:]|\[.*\\")


class Patterns:
    """The patterns of one file or setting, which apply below `folder` (empty, or ending in `/`)."""

    def __init__(self, text: str, folder: str) -> None:
        self._folder = folder
        self._lines = [line for line in text.split("\n") if line.strip() and not line.startswith("#")]
        last = {line.removeprefix("!").rstrip(" ").rstrip("/").rpartition("/")[2] for line in self._lines}
        self._names = {part for part in last if not _WILDCARD.search(part)}
        self._endings = tuple(part[1:] for part in last if part[:1] == "*" and not _WILDCARD.search(part[1:]))
        rest = last - self._names - {f"*{ending}" for ending in self._endings}
        loose = ("*" if _UNLIKE_FNMATCH.search(part) else re.sub(r"\\.?", "*", part) for part in sorted(rest))
        self._rest = re.compile("|".join(map(fnmatch.translate, loose)) or "(?!)")

    def __bool__(self) -> bool:
        return bool(self._lines)

    def may_name(self, name: str) -> bool:
        """False if no pattern's last part fits a name. That spares most entries a test of each pattern."""
        return name in self._names or name.endswith(self._endings) or self._rest.match(name) is not None

    def verdict(self, path: str) -> bool | None:
        """True if the path or a folder above it matches, False if a `!` takes it back. A folder ends in `/`."""
        return self._spec.check_file(path[len(self._folder) :]).include

    @cached_property
    def _spec(self) -> "GitIgnoreSpec":
        from pathspec import GitIgnoreSpec

        usable: list[Any] = []
        for line in self._lines:
            try:
                usable += GitIgnoreSpec.from_lines([line]).patterns
            except ValueError:
                continue  # Git, too, passes over a pattern that it cannot read.
        return GitIgnoreSpec(usable)


@lru_cache(maxsize=1024)
def patterns(text: str, folder: str = "") -> Patterns:
    return Patterns(text, folder)


def is_ignored(path: str, ignore_files: tuple[Patterns, ...]) -> bool:
    """Whether the innermost ignore file that speaks of an entry leaves it out. The folders above it are not ignored."""
    name = path.rstrip("/").rpartition("/")[2]
    for ignore_file in reversed(ignore_files):
        if ignore_file.may_name(name) and (verdict := ignore_file.verdict(path)) is not None:
            return verdict
    return False
