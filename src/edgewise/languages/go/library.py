"""The declarations in library.txt, extracted like a project's files. Their paths begin with `::`, as no file's can."""

from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import cast

from edgewise.binding.project import Posting, ValueT
from edgewise.languages.go.extraction import extract
from edgewise.languages.go.facts import Body, File
from edgewise.syntax.facts import Facts
from edgewise.workspace.source import Source

PREFIX = "::"
_IMPORTS = 'import ("bufio"; "io"; "io/fs"; "iter"; "net"; "sort"; "time")'


def is_library(path: str) -> bool:
    """Holds for a symbol's id too."""
    return path.startswith(PREFIX)


def folder(import_path: str) -> str:
    return PREFIX + import_path


def qualified_name(symbol: str) -> str:
    return symbol.removeprefix(PREFIX).replace("/x.go::", ".").removeprefix("builtin.")


def file(path: str) -> File:
    return _facts()[path].interface


def posted(posting: Posting[ValueT], name: str) -> list[tuple[str, ValueT]]:
    return cast(list[tuple[str, ValueT]], _postings().get(f"{posting.kind} {name}", []))


@cache
def _facts() -> dict[str, Facts[File, Body]]:
    found = {}
    for section in Path(__file__).with_suffix(".txt").read_text().split("\n== ")[1:]:
        name, _, code = section.partition("\n")
        path = f"{folder(name)}/x.go"
        found[path] = extract(Source(path, f"package {name.rpartition('/')[2]}\n{_IMPORTS}\n{code}\n".encode()))
    return found


@cache
def _postings() -> dict[str, list[tuple[str, object]]]:
    found = defaultdict(list)
    for path, facts in _facts().items():
        for key, value in facts.postings.items():
            found[key].append((path, value))
    return dict(found)
