"""The declarations in library.txt, extracted like a project's files. Their paths begin with `::`, as no file's can."""

from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any, cast

from edgewise.languages.go.extraction import extract
from edgewise.languages.go.terms import Table
from edgewise.workspace.source import Source

PREFIX = "::"
_IMPORTS = 'import ("bufio"; "io"; "io/fs"; "iter"; "net"; "sort"; "time")'
_STANDARD = {
    *("archive", "bufio", "bytes", "cmp", "compress", "container", "context", "crypto", "database", "debug"),
    *("embed", "encoding", "errors", "expvar", "flag", "fmt", "go", "hash", "html", "image", "index", "internal"),
    *("io", "iter", "log", "maps", "math", "mime", "net", "os", "path", "plugin", "reflect", "regexp", "runtime"),
    *("slices", "sort", "strconv", "strings", "structs", "sync", "syscall", "testing", "text", "time", "unicode"),
    *("unique", "unsafe", "weak"),
}


def is_standard(import_path: str) -> bool:
    return import_path.partition("/")[0] in _STANDARD


def is_library(path: str) -> bool:
    """Holds for a symbol's id too."""
    return path.startswith(PREFIX)


def folder(import_path: str) -> str:
    return PREFIX + import_path


def qualified_name(symbol: str) -> str:
    return symbol.removeprefix(PREFIX).replace("/x.go::", ".").removeprefix("builtin.")


@cache
def declarations() -> tuple[dict[str, Table], dict[str, list[tuple[str, Any]]]]:
    """The tables by path, and the postings by key."""
    tables, postings = {}, defaultdict(list)
    for section in Path(__file__).with_suffix(".txt").read_text().split("\n== ")[1:]:
        name, _, code = section.partition("\n")
        path = f"{folder(name)}/x.go"
        facts = extract(Source(path, f"package {name.rpartition('/')[2]}\n{_IMPORTS}\n{code}\n".encode()))
        tables[path] = facts.interface
        for key, value in facts.postings.items():
            postings[key].append((path, cast(Any, value)))
    return tables, dict(postings)
