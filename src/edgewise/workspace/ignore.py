"""Patterns in the syntax of `.gitignore`, as the settings have them."""

from functools import lru_cache


class Patterns:
    def __init__(self, text: str) -> None:
        from pathspec import GitIgnoreSpec

        def is_readable(line: str) -> bool:
            try:
                GitIgnoreSpec.from_lines([line])
            except ValueError:
                return False  # Git, too, passes over a pattern that it cannot read.
            return True

        self._spec = GitIgnoreSpec.from_lines(filter(is_readable, text.split("\n")))

    def verdict(self, path: str) -> bool | None:
        """True if the path or a folder above it matches, False if a `!` takes it back. A folder ends in `/`."""
        return self._spec.check_file(path).include


@lru_cache(maxsize=1024)
def patterns(text: str) -> Patterns:
    return Patterns(text)
