"""The symbols of an index as the rules need them, and the facts that the rules are about.

The fact that is a symbol's id says that it is *reached*: a function may run, a type may have an instance, a value may
be read, a file may be loaded.
"""

from collections import defaultdict
from typing import NamedTuple

from edgewise.languages.catalog import family_of
from edgewise.query.change.conventions import Conventions, conventions
from edgewise.query.hierarchy import TYPES, VALUES
from edgewise.query.reader import Reader
from edgewise.query.sources import Sources

FUNCTIONS = ("function", "method", "macro")


def named(family: str, name: str) -> tuple[str, ...]:
    """Something of this name is looked up, on an object or in a place that the graph does not know."""
    return "named", family, name


def held(path: str) -> tuple[str, ...]:
    """A module is in the hands of code that may use anything in it."""
    return "held", path


def started(path: str) -> tuple[str, ...]:
    """The runner runs this file of tests."""
    return "started", path


def any_test(family: str) -> tuple[str, ...]:
    return "any test", family


def loading(family: str) -> tuple[str, ...]:
    """A module is loaded by a name that is worked out."""
    return "loading", family


def hosting(family: str) -> tuple[str, ...]:
    """Something runs that finds the project's modules by itself: a framework, or another process."""
    return "hosting", family


def reflecting(family: str) -> tuple[str, ...]:
    """A member is looked up by a name that is worked out."""
    return "reflecting", family


class Item(NamedTuple):
    """A symbol. `test` says that it is on the tests' side: a test, in one, or in a file of tests."""

    id: str
    name: str
    qualified_name: str
    kind: str
    path: str
    start_line: int
    line: int
    end_line: int
    parent: str
    signature: str
    doc: str
    decorators: list[str]
    test: bool
    traits: str


class File:
    """One indexed file. `items` leaves out the module itself."""

    def __init__(self, path: str, language: str, is_partial: bool, sources: Sources) -> None:
        self.path = path
        self.folder = path.rpartition("/")[0]
        self.family = family_of(language)
        self.conventions: Conventions = conventions(language)
        self.is_partial = is_partial
        self.is_test = False
        self.items: list[Item] = []
        self._sources = sources
        self._owners: dict[int, Item] | None = None

    @property
    def lines(self) -> list[str]:
        return self._sources.lines(self.path) or []

    def owner_at(self, line: int) -> Item | None:
        """The innermost symbol around a line. What a function assigns to a field is the function's."""
        if self._owners is None:
            self._owners = {}
            for item in sorted(self.items, key=lambda item: (item.start_line - item.end_line, len(item.id))):
                around = self._owners.get(item.line)
                if item.kind != "module" and not (item.kind in VALUES and around and around.kind in FUNCTIONS):
                    self._owners |= dict.fromkeys(range(item.start_line, item.end_line + 1), item)
        return self._owners.get(line)


class Program:
    def __init__(self, reader: Reader) -> None:
        sources = Sources(reader)
        rows = reader.rows("SELECT path, language, problem IS NOT NULL FROM file_rows ORDER BY path")
        self.files = {path: File(path, language, is_partial, sources) for path, language, is_partial in rows}
        self.items: dict[str, Item] = {}
        self.members: dict[str, list[Item]] = defaultdict(list)
        for row in reader.rows(
            """SELECT id, name, qualified_name, kind, path, start_line, line, end_line, coalesce(parent, ''),
                coalesce(signature, ''), coalesce(doc, ''), coalesce(decorators, []), test, traits
            FROM symbol_rows ORDER BY id"""
        ):
            item = self.items[row[0]] = Item(*row)
            if item.id == item.path:
                self.files[item.path].is_test = item.test
            else:
                self.files[item.path].items.append(item)
                self.members[item.parent].append(item)

    def holder(self, item: Item) -> Item | None:
        """The type, function or value that a symbol belongs to. None at the top level, or in a namespace."""
        parent = self.items.get(item.parent)
        return parent if parent and parent.kind != "module" else None

    def type_of(self, item: Item) -> Item | None:
        """The type that a symbol is a member of."""
        parent = self.items.get(item.parent)
        return parent if parent and parent.kind in TYPES else None
