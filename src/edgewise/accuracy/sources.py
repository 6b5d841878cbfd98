"""The project's source files, read when they are first needed."""

from pathlib import Path

from edgewise.workspace.files import join
from edgewise.workspace.source import UnreadableError, digest, read_bytes, read_source


class Sources:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._lines: dict[str, list[str]] = {}

    def line(self, path: str, number: int) -> str:
        """Empty if there is no such line or file."""
        if path not in self._lines:
            try:
                self._lines[path] = read_source(self.root, path).lines
            except (UnreadableError, ValueError):
                self._lines[path] = []
        lines = self._lines[path]
        return lines[number - 1] if 0 < number <= len(lines) else ""

    def digest(self, path: str) -> str | None:
        try:
            return digest(read_bytes(self.root / path)).hex() if join("", path) else None
        except (UnreadableError, ValueError):
            return None
