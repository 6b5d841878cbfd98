"""From what a user typed to the one symbol or place that it names."""

import difflib
import os
import re
from pathlib import Path
from typing import NamedTuple

from edgewise.errors import SymbolError, UsageError
from edgewise.model import Symbol
from edgewise.query.reader import Reader, one_of

PLACE = re.compile(r"(?P<file>.+?):(?P<line>\d{1,9})(?::(?P<column>\d{1,9}))?")
_SEPARATORS = re.compile(r"::|[./\\]")
_DISTINCTION = re.compile(r"(\([^()]*(?:\([^()]*\)[^()]*)*\)(?:const)?)?(#\d+)?$")


class Place(NamedTuple):
    path: str
    line: int
    column: int | None


def find_file(reader: Reader, name: str, base: Path) -> str:
    """The indexed path of a file that is named from `base` or from the root."""
    for folder in (base, reader.root):
        for full in (Path(os.path.normpath(folder / name)), Path(os.path.realpath(folder / name))):
            if full.is_relative_to(reader.root):
                path = full.relative_to(reader.root).as_posix()
                if reader.rows("SELECT 1 FROM file_rows WHERE path = ?", path):
                    return path
                skipped = (
                    "SELECT reason FROM skipped_rows WHERE path = $1 OR (path LIKE '%/' AND starts_with($1, path))"
                )
                for (reason,) in reader.rows(skipped, path):
                    raise UsageError(f"{path} is not indexed: {reason}")
    near = reader.rows("SELECT path FROM file_rows WHERE ends_with('/' || path, ?) ORDER BY 1", "/" + Path(name).name)
    raise SymbolError(f"{name} is not an indexed file", [path for (path,) in near])


def find_place(reader: Reader, text: str, base: Path) -> Place:
    match = PLACE.fullmatch(text)
    if not match:
        raise UsageError(f"{text!r} is not a place; write FILE:LINE or FILE:LINE:COLUMN")
    path, line = find_file(reader, match["file"], base), int(match["line"])
    [(lines,)] = reader.rows("SELECT lines FROM file_rows WHERE path = ?", path)
    if not 1 <= line <= lines:
        raise UsageError(f"{path} has lines 1 to {lines}, and no line {line}")
    return Place(path, line, int(match["column"]) if match["column"] else None)


def find_symbol(reader: Reader, text: str, base: Path) -> Symbol:
    """The symbol with this id, dotted suffix or FILE:LINE. Never a near match."""
    text = text.strip()
    if not text or not text.isprintable():
        raise UsageError(f"{text!r} cannot be a symbol; give an id, a dotted name or FILE:LINE")
    matches = reader.symbols("id = ?", text)
    if not matches:
        matches = _at(reader, find_place(reader, text, base)) if PLACE.fullmatch(text) else _by_suffix(reader, text)
    if len(matches) > 1:
        raise SymbolError(f"{text} matches {len(matches)} symbols; give one of them", [match.id for match in matches])
    if not matches:
        raise SymbolError(f"no symbol is called {text}", _near(reader, _names(text)))
    return matches[0]


def _at(reader: Reader, place: Place) -> list[Symbol]:
    around = reader.symbols("path = $1 AND $2 BETWEEN start_line AND end_line", place.path, place.line)
    named = [symbol for symbol in around if symbol.line == place.line and symbol.parent]
    if place.column is not None:
        named = [symbol for symbol in named if 0 <= place.column - symbol.column < len(symbol.name)] or named
    inner = [symbol for symbol in around if symbol.parent]
    return named or inner[-1:] or around


def _names(text: str) -> list[str]:
    return _SEPARATORS.split(_DISTINCTION.sub("", text.removesuffix("()")))


def _by_suffix(reader: Reader, text: str) -> list[Symbol]:
    names = _names(text)
    distinction = "".join(filter(None, _DISTINCTION.search(text).groups())).replace(" ", "")  # type: ignore[union-attr]
    matches = []
    for symbol in reader.symbols("name = ? OR (kind = 'module' AND ends_with(path, ?))", names[-1], f"/{text}"):
        inside = symbol.id.removeprefix(symbol.path)
        stem = symbol.path.rpartition(".")[0]
        spellings = (symbol.qualified_name, symbol.id, stem + inside)
        if any(_names(spelling)[-len(names) :] == names for spelling in spellings):
            matches.append(symbol)
    exact = [symbol for symbol in matches if symbol.id.replace(" ", "").endswith(distinction)]
    matches = exact if exact or distinction != "()" else matches
    # A Java class stands for its constructors, and for the file of the same name.
    ids = {symbol.id for symbol in matches if symbol.kind != "module"}
    files = {symbol.path for symbol in matches if symbol.kind != "module"}
    return [symbol for symbol in matches if symbol.parent not in ids and symbol.id not in files]


def _near(reader: Reader, names: list[str]) -> list[str]:
    similar = "jaro_winkler_similarity(lower(name), lower($1))"
    query = f"SELECT DISTINCT name, {similar} AS score FROM symbol_rows WHERE score > 0.8 ORDER BY 2 DESC, 1 LIMIT 8"
    close = [name for name, _ in reader.rows(query, names[-1])]
    wanted = ".".join(names).lower()

    def likeness(symbol: Symbol) -> float:
        return difflib.SequenceMatcher(None, wanted, ".".join(_names(symbol.id)[-len(names) :]).lower()).ratio()

    symbols = reader.symbols(one_of("name", close), *close)[:2000]
    return [symbol.id for symbol in sorted(symbols, key=likeness, reverse=True)[:8]]
