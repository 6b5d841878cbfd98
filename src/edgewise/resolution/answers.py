"""Checks what a server's locations point at. Servers also name parameters, variables and import lines."""

import os
from collections.abc import Container
from functools import lru_cache
from pathlib import Path

from edgewise.binding.sites import Site
from edgewise.languages.catalog import implementation
from edgewise.lsp.session import Location, Session
from edgewise.store.cache import Cache
from edgewise.store.records import ServerAnswer
from edgewise.syntax.facts import Definition
from edgewise.workspace.source import Source, UnreadableError, read_bytes

_CALLABLE = ("function", "method", "class", "type")


class AnswerReader:
    """Targets lie in the indexed files of `families`. `seen` collects the files that answers pointed into."""

    def __init__(self, root: Path, cache: Cache, families: Container[str]) -> None:
        self.seen: set[str] = set()
        self._root = root
        self._prefix = os.path.join(root, "")
        self._cache = cache
        self._families = families
        self._places = lru_cache(4096)(self._read_places)
        self._on_lines = lru_cache(1024)(self._places_by_line)
        self._lines = lru_cache(1024)(self._read_lines)
        self._relative = lru_cache(None)(self._relative_path)

    def read(self, session: Session, language: str, site: Site, locations: list[Location]) -> ServerAnswer:
        found: dict[str, Definition] = {}
        inside = outside = False
        for location in locations:
            path = self._relative(location.path)
            if path is None:
                outside = True
                continue
            inside = True
            self.seen.add(path)
            if definition := self._definition(session, path, location, site):
                found[definition.id] = definition
        targets = implementation(language).accept(site, list(found.values())) if found else ()
        if targets:
            return ServerAnswer(tuple(sorted(set(targets))))
        # Functions that the language declined, such as all the overloads in a template, leave the question open.
        declined = any(d.kind in _CALLABLE and "property" not in d.traits for d in found.values())
        return ServerAnswer(outside=outside, value=inside and not outside and not declined)

    def _definition(self, session: Session, path: str, location: Location, site: Site) -> Definition | None:
        line = location.line + 1
        column = session.column(location.character, lambda: "".join(self._lines(path)[location.line : line]))
        places = self._places(path)
        # For a module that is named by its path, a server may point at the first statement, below comments or blanks.
        if column == 1 and site.kind == "import" and "/" in site.name:
            return places[0, 0]
        if (line, column) == (1, 1) and site.kind == "import":
            return places.get((1, 1)) or places[0, 0]
        # Some servers point at the start of the whole definition, and not at its name.
        return places.get((line, column)) or self._opened_at(path, line, column, site.name)

    def _opened_at(self, path: str, line: int, column: int, name: str) -> Definition | None:
        for name_column, definition in self._on_lines(path).get(line, ()):
            if definition.name == name and name_column > column:
                between = "".join(self._lines(path)[line - 1 : line])[column - 1 : name_column - 1]
                return None if name in between or "(" in between else definition
        return None

    def _relative_path(self, absolute: str) -> str | None:
        """The indexed file at a path, which may lead through links."""
        if not absolute.startswith("/") or "\0" in absolute:
            return None
        for spelling in (absolute, os.path.realpath(absolute)):
            is_inside = spelling.startswith(self._prefix) and spelling == spelling.encode(errors="ignore").decode()
            file = self._cache.file(spelling.removeprefix(self._prefix)) if is_inside else None
            if file and file.family in self._families and not file.skipped:
                return file.path
        return None

    def _read_places(self, path: str) -> dict[tuple[int, int], Definition]:
        module, *definitions = self._cache.definitions(path)
        places = {place: d for d in definitions for place in ((d.line, d.column), *d.also)}
        return {(0, 0): module, **places}

    def _places_by_line(self, path: str) -> dict[int, list[tuple[int, Definition]]]:
        lines: dict[int, list[tuple[int, Definition]]] = {}
        for (line, column), definition in self._places(path).items():
            lines.setdefault(line, []).append((column, definition))
        return lines

    def _read_lines(self, path: str) -> list[str]:
        try:
            return Source(path, read_bytes(self._root / path)).lines
        except UnreadableError:
            return []
