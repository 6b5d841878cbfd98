"""The flags with which the oracle parses a file. It reads them itself, so that it shares no mistake with the server.

Of a project's `compile_commands.json` and `compile_flags.txt` it takes include folders, macros and the standard.
"""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from edgewise.workspace.files import ProjectFiles, folders_above

_TAKEN = re.compile(r"(-I|-isystem|-iquote|-include|-D|-U|-std=)(.*)", re.DOTALL)
_MOST_FOLDERS = 120


class _Command(Struct):
    directory: str = ""
    file: str = ""
    arguments: list[str] = []
    command: str = ""


def is_unit(path: str) -> bool:
    return path.endswith((".c", ".cc", ".cpp", ".cxx", ".c++", ".C"))


class Flags:
    def __init__(self, root: Path, paths: Sequence[str], trust: bool) -> None:
        self._root, self._trust = root.resolve(), trust
        self._files = ProjectFiles(root, paths, ())
        self._has_cpp = any(not path.endswith((".c", ".h", ".inc", ".def")) for path in paths)
        self._header_folders = {folder for path in paths if not is_unit(path) for folder in folders_above(path)}
        self._stated: dict[str, list[str]] = {}
        for folder in sorted({"build", *(folder for path in paths for folder in folders_above(path))}):
            if listed := self._files.text(os.path.join(folder, "compile_flags.txt")):
                self._stated[folder] = list(self._harmless(listed.splitlines(), self._root / folder))
            self._read_database(folder)

    def of(self, path: str) -> list[str]:
        is_cpp = self._has_cpp if path.endswith(".h") else not path.endswith(".c")
        stated = next((self._stated[place] for place in (path, *folders_above(path)) if place in self._stated), [])
        words = [f"-x{'c++' if is_cpp else 'c'}{'' if is_unit(path) else '-header'}", "-w", "-ferror-limit=0"]
        words += ["-std=gnu++17" if is_cpp else "-std=gnu17"]
        words += [word for word in stated if not word.startswith("-std=") or ("++" in word) == is_cpp]
        for folder in sorted(self._header_folders, key=lambda folder: _distance(path, folder))[:_MOST_FOLDERS]:
            # A project's `time.h` must not hide the system's, unless it lies in a folder for public headers.
            is_public = os.path.basename(folder) in ("include", "inc", "includes")
            words += [f"{flag}{self._root / folder}" for flag in (("-I",) if is_public else ("-iquote", "-idirafter"))]
        return words

    def _read_database(self, folder: str) -> None:
        text = self._files.text(os.path.join(folder, "compile_commands.json")) or "[]"
        try:
            for command in msgspec.json.decode(text, type=list[_Command]):
                directory = self._root / folder / command.directory
                words = list(self._harmless(command.arguments or shlex.split(command.command), directory))
                source = os.path.relpath((directory / command.file).resolve(), self._root)
                for place in (source, *folders_above(source)):
                    self._stated.setdefault(place, words)
        except (msgspec.DecodeError, ValueError, RecursionError):
            return

    def _harmless(self, words: Sequence[str], directory: Path) -> Iterator[str]:
        rest = iter(words)
        for word in rest:
            taken = _TAKEN.fullmatch(word.strip())
            value = taken and (taken[2].strip() or next(rest, "").strip())
            if not taken or not value or "\0" in value:
                continue
            if taken[1] in ("-D", "-U", "-std="):
                yield taken[1] + value
            elif self._trust or (directory / value).resolve().is_relative_to(self._root):
                yield f"{taken[1]}{(directory / value).resolve()}"


def _distance(path: str, folder: str) -> tuple[int, int, str]:
    return -len(os.path.commonpath([os.path.dirname(path), folder])), folder.count("/"), folder
