"""The symbols of an index as the rules need them, and the facts that the rules are about.

The fact that is a symbol's id says that it is *reached*: a function may run, a type may have an instance, a value may
be read, a file may be loaded.
"""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from edgewise.languages.catalog import family_of
from edgewise.query.conventions import Conventions, conventions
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


def some_plugins(family: str) -> tuple[str, ...]:
    """The plug-ins of some keys are loaded."""
    return "some plug-ins", family


def all_plugins(family: str) -> tuple[str, ...]:
    return "all plug-ins", family


def quoted_by_test(name: str) -> tuple[str, ...]:
    """Code among the tests runs that has this name of a file or folder in a string."""
    return "quoted by a test", name


def listing(family: str) -> tuple[str, ...]:
    """The members of an object are gone through, which may be a module."""
    return "listing", family


def requesting(family: str) -> tuple[str, ...]:
    """A request is made that may lead to any route."""
    return "requesting", family


def spelled(word: str) -> tuple[str, ...]:
    """A word stands in code that runs, in one of its strings, or in a file that it may read."""
    return "spelled", word


def declared(symbol: str) -> tuple[str, ...]:
    """A type has been handed to a framework that uses it only for requests."""
    return "declared", symbol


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
        self.language = language
        self.family = family_of(language)
        self.conventions: Conventions = conventions(language)
        self.is_partial = is_partial
        self.is_markup = bool(self.conventions.markup_files.search(path))
        self.is_test = False
        self.items: list[Item] = []
        self._sources = sources
        self._owners: dict[int, Item] | None = None

    @property
    def lines(self) -> list[str]:
        return self._sources.lines(self.path) or []

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""

    def head_of(self, item: Item) -> str:
        """Its decorators, and the line with its name."""
        return "\n".join(self.lines[item.start_line - 1 : item.line])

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

    @cached_property
    def top_level(self) -> dict[str, list[Item]]:
        """By name."""
        found = defaultdict(list)
        for item in self.items.values():
            if self.holder(item) is None:
                found[item.name].append(item)
        return found

    def text_of(self, item: Item) -> str:
        return "\n".join(self.files[item.path].lines[item.line - 1 : item.end_line])

    def holder(self, item: Item) -> Item | None:
        """The type, function or value that a symbol belongs to. None at the top level, or in a namespace."""
        parent = self.items.get(item.parent)
        return parent if parent and parent.kind != "module" else None

    def type_of(self, item: Item) -> Item | None:
        """The type that a symbol is a member of."""
        parent = self.items.get(item.parent)
        return parent if parent and parent.kind in TYPES else None
