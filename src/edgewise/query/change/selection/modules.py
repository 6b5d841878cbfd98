"""Which of the project's modules a piece of text names."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from edgewise.query.change.selection.logic import Fact
from edgewise.query.change.selection.program import Program, held

TOKEN = re.compile(r"[\w$./:-]+")
_SEPARATORS = re.compile(r"[.:]+")


class Modules:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.by_name: dict[str, list[str]] = defaultdict(list)
        """By the last part of the name, which a loader may be given alone."""
        self.last_names: dict[str, str] = {}
        self._dotted: dict[str, list[str]] = defaultdict(list)
        self._by_path: dict[str, list[str]] = defaultdict(list)
        for path, file in program.files.items():
            module = program.items.get(path)
            stem, name = posixpath.splitext(path)[0], posixpath.basename(path)
            is_package = bool(file.conventions.folder_files.fullmatch(name))
            for spelling in {path, stem, file.folder if is_package else stem}:
                self._by_path[spelling].append(path)
            self.last_names[path] = posixpath.basename(file.folder if is_package else stem)
            self.by_name[self.last_names[path]].append(path)
            if module and module.qualified_name:
                self._dotted[module.qualified_name].append(path)

    def named_by(self, token: str, folder: str) -> Iterator[tuple[str, Fact]]:
        """For a path or a dotted name that is written in a folder: each file, and what is reached in it."""
        if "/" in token or posixpath.splitext(token)[1]:
            yield from ((path, held(path)) for path in self._at_path(token, folder))
        parts = _SEPARATORS.split(token)
        if len(parts) < 2:
            return
        for length in range(len(parts), 0, -1):
            if paths := self._dotted.get(".".join(parts[:length])):
                for path in paths:
                    yield from self._inside(path, parts[length:])
                return

    def _at_path(self, token: str, folder: str) -> list[str]:
        token = token.lstrip("/")
        for start in (folder, ""):
            full = posixpath.normpath(posixpath.join(start, token))
            # An import may give the extension of what the source is compiled to.
            if paths := self._by_path.get(full) or (token.startswith(".") and self._by_path.get(_stem(full))):
                return paths
        name = posixpath.basename(token)
        return [path for path in self.by_name.get(_stem(name), ()) if path.endswith(f"/{token.lstrip('./')}")]

    def _inside(self, path: str, rest: list[str]) -> Iterator[tuple[str, Fact]]:
        if not rest:
            yield path, held(path)
        elif rest == [""]:
            # The name of a module below it is put together.
            folder = self._program.files[path].folder
            yield from ((each, held(each)) for each in self._program.files if each.startswith(f"{folder}/"))
        else:
            symbol = f"{path}::{rest[0]}"
            yield path, symbol if symbol in self._program.items else path


def _stem(path: str) -> str:
    return posixpath.splitext(path)[0]
