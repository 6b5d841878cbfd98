"""The questions that a graph answers. docs/commands.md tells what each answer holds."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, overload

from edgewise.errors import UsageError
from edgewise.graph.building import Building
from edgewise.model import LIKELY, Answer, Explanation, Rows, StrPath, Symbol
from edgewise.query.exploring import BUDGET

if TYPE_CHECKING:
    from edgewise.query.exploring.records import Exploration
    from edgewise.query.reader import Reader
    from edgewise.query.reading.records import FileText, Listing, Occurrence, Overview
    from edgewise.query.usage.records import Called, Doubted, Meaning, Relations, Unused


class Questions(Building):
    """A `symbol` is an id, a dotted suffix or `FILE:LINE`. A `limit` of None or 0 is none."""

    def symbol(self, symbol: str) -> Symbol:
        """The one symbol with this id, dotted suffix or `FILE:LINE`. Raises `SymbolError` for none or several."""
        return self._access.read(lambda reader: self._find(reader, symbol))

    def symbols(self, ids: Iterable[str] | None = None, *, limit: int | None = None) -> Answer[Symbol]:
        """Those of these ids that exist, or else all symbols but the modules, in the order of their places."""

        def question(reader: Reader) -> Answer[Symbol]:
            found = reader.symbols("kind != 'module'") if ids is None else reader.symbols_by("id", ids)
            return reader.answer(found, limit)

        return self._access.read(question)

    def at(self, place: str) -> Answer[Meaning]:
        """The symbol that is defined at `FILE:LINE[:COLUMN]`, or else those of the project that a name there means."""
        from edgewise.query.naming import find_place
        from edgewise.query.usage.positions import meanings

        return self._access.read(lambda reader: meanings(reader, find_place(reader, place, self.root)))

    def explore(self, question: str, *, path: str | None = None, budget: int = BUDGET) -> Exploration:
        """The few symbols that matter to a question in plain words, a route or some names, and how they connect.

        Their source is cut so that the answer, as text, has about `budget` characters.
        """
        from edgewise.query.exploring.explore import explore
        from edgewise.query.naming import find_folder

        return self._access.read(lambda reader: explore(reader, question, find_folder(reader, path), budget))

    def read(self, file: StrPath, *, start: int = 1, end: int | None = None) -> FileText:
        """Some lines of any text file of the project that git does not ignore."""
        from edgewise.query.reading.files import read_file

        return self._access.read(lambda reader: read_file(reader, str(file), start, end))

    def called_in(self, file: StrPath, *, start: int = 1, end: int | None = None) -> Doubted[Called]:
        """The symbols in some lines of a file that other files call, the most called first."""
        from edgewise.query.naming import find_file
        from edgewise.query.usage.positions import called_in

        return self._access.read(lambda r: called_in(r, find_file(r, str(file), self.root), start, end))

    def explain(self, place: str) -> Explanation:
        """What the sites at `FILE:LINE[:COLUMN]` refer to, and why."""
        from edgewise.query.naming import find_place
        from edgewise.query.reading.explanation import explain

        return self._access.read(lambda reader: explain(reader, find_place(reader, place, self.root)))

    @overload
    def find(
        self,
        query: str,
        *,
        text: Literal[False] = False,
        kind: str | None = None,
        language: str | None = None,
        path: str | None = None,
        limit: int | None = None,
    ) -> Answer[Symbol]: ...
    @overload
    def find(
        self,
        query: str,
        *,
        text: Literal[True],
        kind: str | None = None,
        language: str | None = None,
        path: str | None = None,
        limit: int | None = None,
    ) -> Answer[Occurrence]: ...
    def find(
        self,
        query: str,
        *,
        text: bool = False,
        kind: str | None = None,
        language: str | None = None,
        path: str | None = None,
        limit: int | None = None,
    ) -> Answer[Symbol] | Answer[Occurrence]:
        """The symbols that a name or some words describe, best first; with `text`, the lines that match a pattern.

        `path` is a file, a folder or a glob.
        """
        from edgewise.query.reading.finding import filters, find
        from edgewise.query.reading.grepping import find_text

        if text:
            return self._access.read(lambda r: find_text(r, query, kind, language, path, limit))
        return self._access.read(lambda reader: find(reader, query, filters(reader, kind, language, path), limit))

    def outline(self, file: StrPath, *, limit: int | None = None) -> Answer[Symbol]:
        """The symbols of a file in their order, without those that are local to a function."""
        from edgewise.query.naming import find_file
        from edgewise.query.reading.listing import outline

        return self._access.read(lambda reader: outline(reader, find_file(reader, str(file), self.root), limit))

    def show(self, *symbols: str, lines: int | None = None) -> Doubted[Listing]:
        """Each symbol's source, at most `lines` lines of it, with its bases, overrides, callers and callees."""
        from edgewise.query.reading.listing import show

        if not symbols:
            raise UsageError("give a symbol to show")
        return self._access.read(lambda reader: show(reader, [self._find(reader, each) for each in symbols], lines))

    def callers(
        self,
        symbol: str,
        *,
        depth: int = 1,
        with_arg: Sequence[str] = (),
        without_arg: Sequence[str] = (),
        min_confidence: float = LIKELY,
        limit: int | None = None,
    ) -> Relations:
        """The calls of a symbol or of an external name, and those through which it may run by dispatch.

        `with_arg` and `without_arg` name the arguments that a call has to pass, and to lack.
        """
        from edgewise.query.usage.users import callers

        names = [[each] if isinstance(each, str) else each for each in (with_arg, without_arg)]
        return self._access.read(lambda r: callers(r, self._target(r, symbol), min_confidence, limit, depth, *names))

    def callees(
        self, symbol: str, *, depth: int = 1, min_confidence: float = LIKELY, limit: int | None = None
    ) -> Relations:
        """The calls that a symbol makes. Under a limit, a call with many overrides lists only the first few."""
        from edgewise.query.usage.users import callees

        return self._access.read(lambda r: callees(r, self._find(r, symbol), min_confidence, limit, depth))

    def references(
        self, symbol: str, *, kind: str | Sequence[str] = (), min_confidence: float = LIKELY, limit: int | None = None
    ) -> Relations:
        """The edges that point at a symbol or at an external name: all, or those of some kinds, such as `write`."""
        from edgewise.query.usage.users import references

        kinds = [kind] if isinstance(kind, str) else kind
        return self._access.read(lambda r: references(r, self._target(r, symbol), kinds, min_confidence, limit))

    def implementations(self, symbol: str, *, min_confidence: float = LIKELY, limit: int | None = None) -> Relations:
        """An edge from each subtype or override of a symbol or of an external name, however deep."""
        from edgewise.query.usage.users import implementations

        return self._access.read(lambda r: implementations(r, self._target(r, symbol), min_confidence, limit))

    def path(self, source: str, target: str, *, min_confidence: float = LIKELY) -> Relations:
        """The edges of the shortest way from one symbol to another, or to an external name."""
        from edgewise.query.usage.paths import path

        return self._access.read(lambda r: path(r, self._find(r, source), self._target(r, target), min_confidence))

    def overview(self, *, path: str | None = None, limit: int | None = 15) -> Overview:
        """The languages, packages, cycles, entry points and hubs of the project, or of one folder."""
        from edgewise.query.naming import find_folder
        from edgewise.query.reading.overview import overview

        return self._access.read(lambda reader: overview(reader, find_folder(reader, path), limit))

    def unused(
        self,
        *,
        kind: str | None = None,
        language: str | None = None,
        path: str | None = None,
        application: bool | None = None,
        limit: int | None = None,
    ) -> Unused:
        """The functions, methods and types that nothing uses; variables, constants and fields only by `kind`.

        In an `application`, being exported is no use. With None, the project's manifests tell.
        """
        from edgewise.query.reading.finding import filters
        from edgewise.query.usage.unused import unused

        if kind == "module":
            raise UsageError("unused does not judge modules; `references FILE` lists the importers of one")
        return self._access.read(lambda r: unused(r, filters(r, kind, language, path), bool(kind), application, limit))

    def sql(
        self, query: str, parameters: Sequence[object] | Mapping[str, object] = (), *, limit: int | None = None
    ) -> Rows:
        """Read-only SQL over the views `symbols`, `edges` and `routes`. `parameters` fill `?`, `$1` or `$name`."""
        from edgewise.query.sql import run_sql

        return self._access.read(lambda reader: run_sql(reader, query, limit, parameters))

    def _target(self, reader: Reader, symbol: str) -> Symbol | str:
        from edgewise.query.naming import find_target

        return find_target(reader, symbol, self.root)
