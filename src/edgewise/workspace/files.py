"""What a language may know of the project's files when it works out its layout."""

import posixpath
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from edgewise.workspace.source import UnreadableError, read_source


@dataclass(frozen=True)
class ProjectFiles:
    """The sorted paths of one family's sources, and of the project files that its `language.toml` names."""

    root: Path
    sources: Sequence[str]
    project_files: Sequence[str]

    def text(self, path: str) -> str | None:
        """A file's text, or None. Only an edit to a project file is noticed, so read no other."""
        try:
            return read_source(self.root, path).text
        except (UnreadableError, ValueError):
            return None

    def named(self, *names: str) -> list[str]:
        return [path for path in self.project_files if posixpath.basename(path) in names]


def folders_above(path: str) -> Iterator[str]:
    """The folders around a path, innermost first. The last is the root, which is the empty string."""
    while path:
        path = path.rpartition("/")[0]
        yield path


def nearest_folder(path: str, folders: Container[str]) -> str | None:
    return next((folder for folder in folders_above(path) if folder in folders), None)


def join(folder: str, relative: str) -> str | None:
    """A normalised path from the root, or None if it leaves the root."""
    path = posixpath.normpath(posixpath.join(folder, relative))
    if path == ".." or path.startswith(("../", "/")):
        return None
    return "" if path == "." else path
