"""The flags with which to parse each C or C++ file, for clangd and for layer 1.

A repository's `compile_commands.json` and `compile_flags.txt` are untrusted. Only include folders, macros and the
language standard are taken from them: never the compiler, a plugin, a response file or an output.
"""

import json
import os
import posixpath
import re
import shlex
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from edgewise.languages.c.shapes import ending_of, is_header, is_plain_c
from edgewise.workspace.files import ProjectFiles, folders_above, join

INCLUDE_FOLDERS = ("include", "inc", "includes")

_FOLDER_FLAG = re.compile(r"(-I|-isystem|-iquote|-idirafter)(.*)")
_MACRO_FLAG = re.compile(r"-[DU][A-Za-z_]\w*(?:=[^\n\0]*)?")
_STANDARD = re.compile(r"-std=(?:c|gnu)(?:\+\+)?\w{2}")
_CUDA_AS_CPP = [f"-D__{word}__=" for word in ("global", "device", "host", "shared", "constant", "forceinline")]
_IN_BUILD = "build/compile_commands.json"
_MOST_GUESSED_FOLDERS = 120


@dataclass
class Flags:
    """`folders` are from the root. `outside` are absolute, and only a trusted project may name them."""

    folders: list[str] = field(default_factory=list)
    outside: list[str] = field(default_factory=list)
    macros: list[str] = field(default_factory=list)
    forced: list[str] = field(default_factory=list)
    standard: str = ""


def stated_flags(files: ProjectFiles) -> dict[str, Flags]:
    """What the project's own files say, by source file and by folder. A folder has the flags of its first file."""
    stated: dict[str, Flags] = {}
    for path in files.named("compile_flags.txt"):
        words = [line.strip() for line in (files.text(path) or "").split("\n")]
        folder = posixpath.dirname(path)
        stated[folder] = _harmless(words, files.root / folder, files.root)
    # These two are usually ignored by git, and so not listed.
    for path in dict.fromkeys([*files.named("compile_commands.json"), "compile_commands.json", _IN_BUILD]):
        for source, flags in _commands(files, path):
            for place in (source, *folders_above(source)):
                stated.setdefault(place, flags)
    return stated


def _commands(files: ProjectFiles, path: str) -> Iterable[tuple[str, Flags]]:
    try:
        commands = json.loads(files.text(path) or "[]")
    except (ValueError, RecursionError):
        return
    for command in commands if isinstance(commands, list) else ():
        try:
            directory = files.root / posixpath.dirname(path) / command["directory"]
            words = command.get("arguments") or shlex.split(command["command"])
            if source := _inside(directory / command["file"], files.root):
                yield source, _harmless(words[1:], directory, files.root)
        except (KeyError, TypeError, ValueError, AttributeError):
            continue


def _inside(path: Path, root: Path) -> str | None:
    """A build may know the root by another name, through a link."""
    inside = join("", os.path.relpath(path, root))
    return join("", os.path.relpath(os.path.realpath(path), os.path.realpath(root))) if inside is None else inside


def _harmless(words: Sequence[str], directory: Path, root: Path) -> Flags:
    flags, rest = Flags(), iter(words)
    for word in rest:
        word += next(rest, "") if word in ("-D", "-U") else ""
        if "\0" in word:
            continue
        if match := _FOLDER_FLAG.fullmatch(word):
            folder = directory / (match[2].strip() or next(rest, "."))
            if (inside := _inside(folder, root)) is None:
                flags.outside.append(str(folder))
            else:
                flags.folders.append(inside)
        elif word == "-include" and (forced := _inside(directory / next(rest, "."), root)):
            flags.forced.append(forced)
        elif _MACRO_FLAG.fullmatch(word):
            flags.macros.append(word)
        elif _STANDARD.fullmatch(word):
            flags.standard = word
    return flags


class Compilation:
    """The stated flags, and then the folders that hold headers, nearest first."""

    def __init__(self, files: ProjectFiles, trust: bool) -> None:
        self._files, self._trust = files, trust
        self._stated = stated_flags(files)
        self._sources = frozenset(files.sources)
        headers = [path for path in files.sources if is_header(path)]
        self._folders = sorted({folder for path in headers for folder in folders_above(path)})
        self._include_folders = [f for f in self._folders if posixpath.basename(f) in INCLUDE_FOLDERS]
        self._guessed: dict[str, list[str]] = {}
        self.is_stated = bool(self._stated)
        self._has_cpp = any(is_plain_c(path) is False for path in files.sources)

    def is_cpp(self, path: str) -> bool:
        """A header is parsed as C++ if the project has any, which does little harm to one that is C."""
        return self._has_cpp if is_plain_c(path) is None else not is_plain_c(path)

    def arguments(self, path: str) -> list[str]:
        root, cpp = self._files.root, self.is_cpp(path)
        flags = next((self._stated[p] for p in (path, *folders_above(path)) if p in self._stated), Flags())
        standard = flags.standard if flags.standard and ("++" in flags.standard) == cpp else ""
        language = ("c++" if cpp else "c") + ("-header" if is_header(path) else "")
        words = [f"-x{language}", standard or ("-std=gnu++17" if cpp else "-std=gnu17"), "-w", "-ferror-limit=0"]
        words += _CUDA_AS_CPP if ending_of(path) in (".cu", ".cuh") else []
        words += [*flags.macros, *(f"-I{root / folder}" for folder in flags.folders)]
        words += [f"-I{folder}" for folder in flags.outside if self._trust]
        words += [f"-include{root / forced}" for forced in flags.forced if forced in self._sources]
        return words + self._guess(posixpath.dirname(path))

    def _guess(self, folder: str) -> list[str]:
        """A project's `time.h` must not hide the system's, so for `<...>` only `include` folders come first."""
        if folder not in self._guessed:
            root = self._files.root
            public, others = _nearest(folder, self._include_folders), _nearest(folder, self._folders)
            self._guessed[folder] = [f"-I{root / each}" for each in public] + [
                f"{flag}{root / each}" for each in others if each not in public for flag in ("-iquote", "-idirafter")
            ]
        return self._guessed[folder]


def shared_folders(one: str, other: str) -> int:
    """How many leading folders two paths have in common."""
    count = 0
    for ours, theirs in zip(one.split("/")[:-1], other.split("/")[:-1], strict=False):
        if ours != theirs:
            break
        count += 1
    return count


def _nearest(folder: str, folders: list[str]) -> list[str]:
    middle, above = bisect_left(folders, folder), set(folders_above(f"{folder}/"))
    near = folders[max(0, middle - _MOST_GUESSED_FOLDERS) : middle + _MOST_GUESSED_FOLDERS]
    near += [each for each in folders if each in above or posixpath.dirname(each) in above]
    ranked = sorted(set(near), key=lambda each: (-shared_folders(f"{folder}/", f"{each}/"), each.count("/"), each))
    return ranked[:_MOST_GUESSED_FOLDERS]
