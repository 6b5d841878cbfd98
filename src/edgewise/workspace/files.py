"""What a language may know of the project's files when it works out its layout."""

import json
import os
import posixpath
import re
import tomllib
from bisect import bisect_left
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from edgewise.workspace.consulted import Consulted
from edgewise.workspace.source import UnreadableError, read_source

_NOT_JSON = re.compile(r'("(?:[^"\\\n]|\\.)*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_LAST_COMMA = re.compile(r'("(?:[^"\\\n]|\\.)*")|,(?=\s*[}\]])')
_DEEPEST_CHECKED = 2  # Further down, a broken project file is mostly a template or a test's fixture.
_LONGEST_CHECKED = 1_000_000


@dataclass(frozen=True)
class ProjectFiles:
    """The sorted paths of one family's sources, and of the project files that its `language.toml` names.

    `seen` are the sources of the other families that it `sees`.
    """

    root: Path
    sources: Sequence[str]
    project_files: Sequence[str]
    consulted: Consulted | None = field(default=None, compare=False)
    seen: Sequence[str] = ()

    def depend_on(self, path: Path | str) -> None:
        """Have the layout and the server's answers renewed when a file or folder comes, goes or changes.

        The path is absolute or from the root. Each costs every query a `stat`, so of installed packages name only
        those that are missing.
        """
        if self.consulted:
            self.consulted.note(str(path))

    def text(self, path: str) -> str | None:
        """A file's text, or None. A change to it is noticed unless it is one of the sources."""
        if self.consulted and not _holds(self.sources, path) and not _holds(self.project_files, path):
            self.consulted.note(path)
        try:
            return read_source(self.root, path).text
        except (UnreadableError, ValueError):
            return None

    def folder(self, path: str) -> list[str]:
        """The sorted names in a folder, which may be missing. A change to them is noticed."""
        self.depend_on(path)
        try:
            return sorted(os.listdir(self.root / path))
        except (OSError, ValueError):
            return []

    def named(self, *names: str) -> list[str]:
        return [path for path in self.project_files if posixpath.basename(path) in names]

    def malformed(self) -> list[str]:
        """The JSON and TOML files that cannot be parsed, and that a layout therefore passes over."""
        found = []
        for path in self.project_files:
            if path.endswith((".json", ".toml")) and path.count("/") <= _DEEPEST_CHECKED:
                text = self.text(path) or ""
                try:
                    if len(text) <= _LONGEST_CHECKED:
                        (lenient_json if path.endswith(".json") else tomllib.loads)(text)
                except (ValueError, RecursionError):
                    found.append(path)
        return found


def _holds(paths: Sequence[str], path: str) -> bool:
    place = bisect_left(paths, path)
    return place < len(paths) and paths[place] == path


def lenient_json(text: str) -> object:
    """JSON that may have comments and trailing commas, or nothing else."""
    return json.loads(_LAST_COMMA.sub(r"\1", _NOT_JSON.sub(r"\1", text)).strip() or "{}")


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
