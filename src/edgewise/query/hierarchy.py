"""Subtypes, overrides and constructors, and which files and symbols are tests. Each is read once for an index."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields

from edgewise.model import LIKELY, Edge
from edgewise.query.reader import Reader, Table, among

DERIVES = ("inherits", "implements", "overrides")
TYPES = ("class", "interface", "enum", "type")
VALUES = ("field", "constant", "variable")

_DERIVATIONS = Table(tuple(field.name for field in fields(Edge)), f"(FROM edges WHERE {among('kind', DERIVES)})")


def derivations(reader: Reader, column: str, ids: Iterable[str]) -> list[Edge]:
    """The edges to bases with one of these sources, or targets. It reads none of their many calls."""
    return reader.as_edges(reader.lookup(_DERIVATIONS, column, ids))


class Hierarchy:
    """`bases` and `derived` hold the likely edges between types, and between methods."""

    def __init__(self, reader: Reader) -> None:
        self.bases: dict[str, list[str]] = defaultdict(list)
        self.derived: dict[str, list[str]] = defaultdict(list)
        self.outside_bases: dict[str, list[str]] = defaultdict(list)
        self.constructors: dict[str, list[str]] = defaultdict(list)
        self.constructed: dict[str, str] = {}
        self._inherited: set[str] = set()
        edges = reader.rows(
            f"""SELECT source, coalesce(target, name), outcome IN ('external', 'unresolved') FROM edge_rows
            WHERE {among("kind", DERIVES)} AND (confidence >= {LIKELY} OR outcome = 'unresolved')
            ORDER BY path, line, "column", 2"""
        )
        shadows = [(method, base, False) for base, found in reader.kept(hiders).items() for method in found]
        for source, target, outside in dict.fromkeys(edges + shadows):
            (self.outside_bases if outside else self.bases)[source].append(target)
            if not outside:
                self.derived[target].append(source)
        query = "SELECT id, parent, name FROM symbol_rows WHERE contains(traits, 'constructor') ORDER BY id"
        for identifier, owner, name in reader.rows(query):
            self.constructors[owner].append(identifier)
            self.constructed[identifier] = owner
            # Where a constructor has a fixed name, as `__init__` has, a subclass without its own inherits it.
            if not owner.endswith((f".{name}", f":{name}")):
                self._inherited.add(identifier)

    def called_as(self, symbol: str) -> list[str]:
        """The other targets of the calls that run a symbol: a class and its constructors stand for each other."""
        owner = self.constructed.get(symbol)
        if owner is None:
            return self.constructors.get(symbol, [])
        heirs = closure([owner], self.derived) if symbol in self._inherited else []
        return [owner, *(heir for heir in heirs if symbol in self.run_by(heir))]

    def is_inherited(self, constructor: str) -> bool:
        return constructor in self._inherited

    def run_by(self, symbol: str) -> list[str]:
        """The constructors that a call of a class runs, its own or inherited."""
        if symbol in self.constructed or symbol not in self.bases:
            return self.constructors.get(symbol, [])
        found = {each.rpartition(".")[2]: each for each in self.constructors.get(symbol, ())}
        for base in self.ancestry(symbol):
            for each in self._inherited.intersection(self.constructors.get(base, ())):
                found.setdefault(each.rpartition(".")[2], each)
        return sorted({*found.values(), *self.constructors.get(symbol, ())})

    def ancestry(self, symbol: str) -> list[str]:
        """The bases from left to right, each after all that derive from it."""
        order: list[str] = []
        seen, waiting = {symbol}, [(symbol, reversed(self.bases.get(symbol, ())))]
        while waiting:
            base = next((each for each in waiting[-1][1] if each not in seen), None)
            if base is None:
                order.append(waiting.pop()[0])
            else:
                seen.add(base)
                waiting.append((base, reversed(self.bases.get(base, ()))))
        return order[-2::-1]


def outside_bases(reader: Reader, owner: str) -> list[str]:
    """The libraries' types above a type, or above its subtypes."""
    hierarchy = reader.kept(Hierarchy)
    heirs = [owner, *closure([owner], hierarchy.derived)]
    family = [*heirs, *closure(heirs, hierarchy.bases)]
    return list(dict.fromkeys(base for each in family for base in hierarchy.outside_bases.get(each, ())))


def hiders(reader: Reader) -> dict[str, list[str]]:
    """For a method, those that come before it in some class with several bases. No edge says so."""
    found = defaultdict(list)
    for base, method in reader.rows("SELECT DISTINCT base, method FROM shadow_rows ORDER BY ALL"):
        found[base].append(method)
    return found


class Tests:
    def __init__(self, reader: Reader) -> None:
        self._marked = {id for (id,) in reader.rows("SELECT id FROM symbol_rows WHERE contains(traits, 'test')")}

    def holds(self, symbol: str) -> bool:
        """Whether a symbol is a test, or lies in one or in a file of tests."""
        path = symbol.partition("::")[0]
        while symbol not in self._marked and len(symbol) > len(path):
            symbol = symbol.rpartition(".")[0]
        return symbol in self._marked or path in self._marked


def closure(starts: Iterable[str], links: Mapping[str, Sequence[str]]) -> list[str]:
    """All that the links lead to from the starts, nearest first, without the starts."""
    order = list(dict.fromkeys(starts))
    count, seen = len(order), set(order)
    for each in order:
        for linked in links.get(each, ()):
            if linked not in seen:
                seen.add(linked)
                order.append(linked)
    return order[count:]
