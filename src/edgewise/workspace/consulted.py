"""Files that are not indexed, but that a layout or a server reads: a change to one must not go unnoticed.

A layout says which files it reads. A server does not, so its files are taken to be the ignored and excluded sources
that are named in an import which no indexed file explains.
"""

import contextlib
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from edgewise.workspace.source import UnreadableError, digest, plain_stamp, read_bytes

_WORD = re.compile(r"[\w-]+")
# Folders that lead to generated code, and that an import does not spell.
_UNSPELLED = re.compile(r"(?i).*(?:gen|include|proto).*|src|sources?|main|java|kotlin|annotations|debug|release")
_MOST_FOLDERS = 200
_MOST_COMPARED_BYTES = 2**20


@dataclass(frozen=True)
class LeftOut:
    """The project's own files and folders that are not indexed. `is_source` takes a file's name."""

    paths: Sequence[str]
    is_source: Callable[[str], bool]
    sees_neighbours: bool

    def named(self, root: Path, words: Collection[str]) -> Iterator[str]:
        """The sources that the words lead to. Only those folders are opened, as an ignored one can be huge."""
        folders = []
        for path in sorted(self.paths):
            name = os.path.basename(path.removesuffix("/"))
            if path.endswith("/"):
                folders += [path] if words and (not name.startswith(".") or name[1:] in words) else []
            elif self.is_source(name) and (self.sees_neighbours or _stem(name) in words):
                yield path
        for number, folder in enumerate(folders):
            if number == _MOST_FOLDERS:
                break
            with contextlib.suppress(OSError), os.scandir(root / folder) as scan:
                entries = sorted((entry.name, entry.is_dir(follow_symlinks=False)) for entry in scan)
                inner = [name for name, is_folder in entries if is_folder]
                folders += [f"{folder}{name}/" for name in inner if name in words or _UNSPELLED.fullmatch(name)]
                sources = [name for name, is_folder in entries if not is_folder and self.is_source(name)]
                # What one of them imports is most likely beside it.
                if os.path.basename(folder[:-1]) in words or any(_stem(name) in words for name in sources):
                    yield from (folder + name for name in sources)


class Consulted:
    """One family's such files. `version` changes when one has changed since `stored` was last kept."""

    def __init__(self, root: Path, stored: object, left_out: LeftOut) -> None:
        self._root = root
        self._left_out = left_out
        self.version, self._words, self._read, named = _parsed(stored)
        self._named = {path: self._state(path, named.get(path)) for path in left_out.named(root, self._words)}
        read = {path: self._state(path, state) for path, state in self._read.items()}
        if _contents(read | self._named) != _contents(self._read | named):
            self.version = digest(ascii((self.version, _contents(read | self._named))).encode()).hex()
        self._read = read

    def note(self, path: str) -> None:
        """Call it before reading the file."""
        if path not in self._read:
            self._read[path] = self._state(path, None)

    def note_imports(self, names: Iterable[str]) -> None:
        """What the imports spell that no indexed file explains."""
        self._words.update(word for name in names for word in _WORD.findall(name))

    def stored(self) -> list[object]:
        for path in self._left_out.named(self._root, self._words):
            if path not in self._named:
                self._named[path] = self._state(path, None)
        return [self.version, sorted(self._words), dict(self._read), dict(self._named)]

    def _state(self, path: str, known: str | None) -> str:
        """A stamp, and after a space a digest of the content, so that a file which is written anew stays the same."""
        stamp = plain_stamp(self._root / path)
        if known and known.partition(" ")[0] == stamp:
            return known
        with contextlib.suppress(UnreadableError):
            if stamp and int(stamp.partition(":")[0]) <= _MOST_COMPARED_BYTES:
                return f"{stamp} {digest(read_bytes(self._root / path)).hex()}"
        return stamp


def _contents(states: dict[str, str]) -> list[tuple[str, str]]:
    return sorted((path, state.rpartition(" ")[2]) for path, state in states.items())


def _parsed(stored: object) -> tuple[str, set[str], dict[str, str], dict[str, str]]:
    match stored:
        case [str(version), list(words), dict(read), dict(named)]:
            if all(isinstance(each, str) for each in (*words, *read.values(), *named.values())):
                return version, set(words), read, named
    return "", set(), {}, {}


def _stem(name: str) -> str:
    return name.partition(".")[0]
