"""From what a user typed to the one symbol or place that it names."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from edgewise.errors import SymbolError, UsageError
from edgewise.languages.catalog import language_of
from edgewise.model import SURE, Symbol
from edgewise.query.hierarchy import Hierarchy, outside_bases
from edgewise.query.reader import Reader, among
from edgewise.store.database import quoted
from edgewise.wording import first_few

PLACE = re.compile(r"(?P<file>.+?):(?P<line>\d{1,9})(?::(?P<column>\d{1,9}))?")
_LIKE_A_ROUTE = re.compile(r"(?:[A-Za-z]+|\*) +[/{]")
_SEPARATORS = re.compile(r"::|[./\\]")
_DISTINCTION = re.compile(r"(\([^()]*(?:\([^()]*\)[^()]*)*\)(?:const)?)?(#\d+)?$")
_RECEIVER = re.compile(r"\(\*?([\w.]+)\)\.")  # Go writes a method as `(*Command).Find`
# An unresolved site's target is the name that its import spells.
_OUTSIDE = "outcome IN ('external', 'unresolved')"
_IS_OUTSIDE = f"SELECT 1 FROM edge_rows WHERE {_OUTSIDE} AND target = ? LIMIT 1"


class Place(NamedTuple):
    path: str
    line: int
    column: int | None


def find_file(reader: Reader, name: str, base: Path) -> str:
    """The indexed path of a file that is named from `base`, from the root, or by the end of its path."""
    if not name.isprintable():
        raise UsageError(f"{name!r} cannot be the name of an indexed file")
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
    paths: list[str] = [path for (path,) in near]
    ending = [] if os.path.lexists(reader.root / name) else [path for path in paths if path.endswith(f"/{name}")]
    if len(ending) == 1:
        return ending[0]
    if ending:
        raise SymbolError(f"{name} matches {len(ending)} files; give one of them", ending)
    raise SymbolError(f"{name} is not an indexed file", paths)


def find_place(reader: Reader, text: str, base: Path) -> Place:
    match = PLACE.fullmatch(text)
    if not match:
        raise UsageError(f"{text!r} is not a place; write FILE:LINE or FILE:LINE:COLUMN")
    path, line = find_file(reader, match["file"], base), int(match["line"])
    [(lines,)] = reader.rows("SELECT lines FROM file_rows WHERE path = ?", path)
    if not 1 <= line <= lines:
        raise UsageError(f"{path} has lines 1 to {lines}, and no line {line}")
    return Place(path, line, int(match["column"]) if match["column"] else None)


def find_folder(reader: Reader, name: str | None, others: Sequence[str] = ()) -> str:
    """A condition on `path` for a file, a folder or a glob, named from the root. `others` are further files."""
    if name is None:
        return "true"
    path = os.path.relpath(os.path.realpath(name), reader.root) if os.path.isabs(name) else os.path.normpath(name)
    if path == ".":
        return "true"
    if not path.isprintable():
        raise UsageError(f"{name!r} cannot be a path")
    condition = f"(path = {quoted(path)} OR starts_with(path, {quoted(path + '/')}) OR path GLOB {quoted(path)})"
    files = "(SELECT path FROM file_rows UNION ALL SELECT unnest(?::VARCHAR[]))"
    if not reader.rows(f"SELECT 1 FROM {files} WHERE {condition} LIMIT 1", list(others)):
        raise UsageError(f"no indexed file is under {name}")
    return condition


def find_symbol(reader: Reader, text: str, base: Path) -> Symbol:
    """The symbol with this id, dotted suffix or FILE:LINE. Never a near match."""
    return _only(reader, text, _matches(reader, text, base))


def find_target(reader: Reader, text: str, base: Path) -> Symbol | str:
    """A symbol, or else the qualified name of something outside the project that the project uses."""
    matches, text = _matches(reader, text, base), text.strip()
    if _LIKE_A_ROUTE.match(text):
        return _only(reader, text, matches)
    names = _names(text)
    # A global such as `fetch` has no longer name to tell it from the project's members.
    bare = names[-1] if len(names) == 1 or names[:-1] == [""] else None
    if bare and len(matches) != 1 and reader.rows(_IS_OUTSIDE, bare):
        if len(names) > 1 or not matches:
            return bare
        choices = [*(match.id for match in matches), f"::{bare}"]
        raise SymbolError(f"{text} matches {len(choices)} symbols; give one of them", choices)
    # `json.loads` is the library's, even if the project has a `serializers/json.py`; `Cart.add` is the project's.
    if any(
        text in (match.id, match.qualified_name) or len(_names(match.id.partition("::")[2])) >= len(names)
        for match in matches
    ) or PLACE.fullmatch(text):
        return _only(reader, text, matches)
    query = f"SELECT DISTINCT target FROM edge_rows WHERE {_OUTSIDE} AND ends_with(target, ?)"
    outside = sorted(name for (name,) in reader.rows(query, names[-1]) if _names(name)[-len(names) :] == names)
    if matches:
        # An import that nothing accounts for may well mean the project's symbol.
        query = "SELECT 1 FROM edge_rows WHERE outcome = 'external' AND target = ? LIMIT 1"
        outside = [name for name in outside if reader.rows(query, name)]
    exact = [name for name in outside if _names(name) == names]
    if exact or (len(outside) == 1 and not matches):
        return str((exact or outside)[0])
    if outside and not matches:
        raise SymbolError(f"{text} matches {len(outside)} names outside the project; give one of them", outside)
    return _only(reader, text, matches)


def symbols_named(reader: Reader, name: str) -> list[Symbol]:
    """All the symbols that have this dotted suffix."""
    return _by_suffix(reader.symbols_by("name", [last_name(name)]), name)


def last_name(qualified_name: str) -> str:
    return _names(qualified_name)[-1]


def _matches(reader: Reader, text: str, base: Path) -> list[Symbol]:
    text = text.strip()
    if not text or not text.isprintable():
        raise UsageError(f"{text!r} cannot be a symbol; give an id, a dotted name or FILE:LINE")
    if _LIKE_A_ROUTE.match(text):
        return _handlers(reader, text)
    if os.path.isabs(text):
        text = os.path.realpath(text).removeprefix(os.path.join(reader.root, ""))
    text = text.removeprefix("./")
    if PLACE.fullmatch(text):
        return reader.symbols_by("id", [text]) or _at(reader, find_place(reader, text, base))
    is_file = bool(language_of(text))
    if ("::" in text or is_file) and (exact := reader.symbols_by("id", [text])):
        return exact
    files = reader.symbols("id = path AND ends_with(path, ?)", f"/{text}") if is_file else []
    if files or text.startswith("::"):
        return files
    text, named = _RECEIVER.sub(r"\1.", text), reader.symbols_by("name", [last_name(text)])
    return _by_suffix(named, text) or _reexported(reader, named, _names(text)) or _inherited(reader, named, text)


def _handlers(reader: Reader, text: str) -> list[Symbol]:
    import difflib

    from edgewise.query.routes.table import all_routes, routes_named

    method, _, path = text.partition(" ")
    routes = routes_named(reader, f"{method.upper()} {path}")
    if not routes:
        known = {f"{each.method} {each.pattern}" for each in reader.kept(all_routes)}
        near = difflib.get_close_matches(text, sorted(known), 8)
        raise SymbolError(f"no route takes {text}{'; these are near' if near else ''}", near)
    handlers = reader.symbols_by("id", [each.handler for each in routes if each.handler])
    if not handlers:
        route = routes[0]
        whose = f"is a library's, {route.handler}" if route.handler else "could not be worked out"
        raise SymbolError(f"the handler of {text} {whose}; see {route.path}:{route.line}")
    return handlers


def _reexported(reader: Reader, found: list[Symbol], names: list[str]) -> list[Symbol]:
    """Those named through a module that imports them or their owner, as in `flask.Flask.run`."""
    matches = []
    for symbol in found:
        inside = _names(symbol.id.partition("::")[2])
        if symbol.parent and len(names) > len(inside) and names[-len(inside) :] == inside:
            module = names[: -len(inside)]
            # A star import has an edge to the module only, so a package is taken to offer a module of its own.
            query = """SELECT s.qualified_name FROM edge_rows e JOIN symbol_rows s ON s.id = e.source
                WHERE e.kind = 'import' AND e.outcome = 'resolved' AND s.kind = 'module'
                AND (e.target = $1 OR (e.target = $2 AND starts_with($3, s.qualified_name || '.')))"""
            importers = reader.rows(query, f"{symbol.path}::{inside[0]}", symbol.path, symbol.qualified_name)
            if any(_names(name)[-len(module) :] == module for (name,) in importers):
                matches.append(symbol)
    return matches


def _inherited(reader: Reader, found: list[Symbol], text: str) -> list[Symbol]:
    """The members that a type has from its nearest base, as in `Admin.save` where only `User` defines it."""
    matches = []
    for owner in _owners(reader, text) if found else ():
        for base in reader.kept(Hierarchy).ancestry(owner.id):
            if members := [symbol for symbol in found if symbol.parent == base]:
                matches += _by_suffix(members, text.rpartition(".")[2])
                break
    return list({symbol.id: symbol for symbol in matches}.values())


def _owners(reader: Reader, text: str) -> list[Symbol]:
    """What the name before a member's may mean."""
    owner = _DISTINCTION.sub("", text).rpartition(".")[0]
    return symbols_named(reader, owner) if owner else []


def _only(reader: Reader, text: str, matches: list[Symbol]) -> Symbol:
    if len(matches) > 1:
        raise SymbolError(f"{text} matches {len(matches)} symbols; give one of them", [match.id for match in matches])
    if not matches:
        near = _near(reader, _names(text.strip()))
        bases = [base for owner in _owners(reader, text) for base in outside_bases(reader, owner.id)]
        hint = f", though a library's base may have it ({first_few(bases, 3)})" if bases else ""
        if text.startswith("/"):
            hint = ', and no indexed file; a route is named with its method, as in "GET /users"'
        raise SymbolError(f"no symbol is called {text}{hint}{'; these are near' if near else ''}", near)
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


def _by_suffix(found: list[Symbol], text: str) -> list[Symbol]:
    names = _names(text)
    distinction = "".join(filter(None, _DISTINCTION.search(text).groups())).replace(" ", "")  # type: ignore[union-attr]
    matches = []
    for symbol in found:
        inside = symbol.id.removeprefix(symbol.path)
        stem = symbol.path.rpartition(".")[0]
        spellings = (symbol.qualified_name, symbol.id, stem + inside)
        if any(_names(spelling)[-len(names) :] == names for spelling in spellings):
            matches.append(symbol)
    exact = [symbol for symbol in matches if symbol.id.replace(" ", "").endswith(distinction)]
    matches = exact if exact or distinction != "()" else matches
    # A full name is no suffix of another: `shop.add` is not `tests.shop.add`.
    if len(names) > 1:
        matches = [symbol for symbol in matches if symbol.qualified_name == text] or matches
    # A Java class stands for its constructors, and for the file of the same name.
    ids = {symbol.id for symbol in matches if symbol.kind != "module"}
    files = {symbol.path for symbol in matches if symbol.kind != "module"}
    return [symbol for symbol in matches if symbol.parent not in ids and symbol.id not in files]


def _near(reader: Reader, names: list[str]) -> list[str]:
    import difflib

    similar = "jaro_winkler_similarity(lower(name), lower($1))"
    query = f"SELECT DISTINCT name, {similar} AS score FROM symbol_rows WHERE score > 0.8 ORDER BY 2 DESC, 1 LIMIT 8"
    close = [name for name, _ in reader.rows(query, names[-1])]
    wanted = ".".join(names).lower()

    def likeness(symbol: Symbol) -> float:
        return difflib.SequenceMatcher(None, wanted, ".".join(_names(symbol.id)[-len(names) :]).lower()).ratio()

    symbols = reader.symbols(among("name", close))[:2000]
    # The name may be an alias.
    query = """SELECT DISTINCT target FROM edge_rows
        WHERE name = ? AND confidence >= ? AND kind != 'dispatch' AND NOT ends_with(target, name) ORDER BY 1 LIMIT 3"""
    aliased = [target for (target,) in reader.rows(query, names[-1], SURE)]
    return list(dict.fromkeys(aliased + [each.id for each in sorted(symbols, key=likeness, reverse=True)]))[:8]
