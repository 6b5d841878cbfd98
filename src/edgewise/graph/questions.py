"""The questions that a graph answers."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from edgewise.graph.building import Building
from edgewise.model import LIKELY, Answer, Edge, Explanation, Rows, Symbol

if TYPE_CHECKING:
    pass


class Questions(Building):
    def symbol(self, symbol: str) -> Symbol:
        """The one symbol with this id, dotted suffix or `FILE:LINE`. Raises `SymbolError` for none or several."""
        return self._access.read(lambda reader: self._find(reader, symbol))

    def explain(self, place: str) -> Explanation:
        """What the sites at `FILE:LINE[:COLUMN]` refer to, and why."""
        from edgewise.query.explanation import explain
        from edgewise.query.naming import find_place

        return self._access.read(lambda reader: explain(reader, find_place(reader, place, self.root)))

    def callers(self, symbol: str, *, min_confidence: float = LIKELY, limit: int | None = None) -> Answer[Edge]:
        """The calls of a symbol, and the calls through which it may run by dispatch."""
        from edgewise.query.relations import callers

        return self._relation(callers, symbol, min_confidence, limit)

    def callees(self, symbol: str, *, min_confidence: float = LIKELY, limit: int | None = None) -> Answer[Edge]:
        """The calls that a symbol makes."""
        from edgewise.query.relations import callees

        return self._relation(callees, symbol, min_confidence, limit)

    def references(self, symbol: str, *, min_confidence: float = LIKELY, limit: int | None = None) -> Answer[Edge]:
        """The edges of every kind that point at a symbol."""
        from edgewise.query.relations import references

        return self._relation(references, symbol, min_confidence, limit)

    def implementations(self, symbol: str, *, min_confidence: float = LIKELY, limit: int | None = None) -> Answer[Edge]:
        """An edge from each subtype or override of a symbol, however deep."""
        from edgewise.query.relations import implementations

        return self._relation(implementations, symbol, min_confidence, limit)

    def sql(self, query: str, *, limit: int | None = None) -> Rows:
        """Read-only SQL over the `symbols` and `edges` views."""
        from edgewise.query.sql import run_sql

        return self._access.read(lambda reader: run_sql(reader, query, limit))

    def _relation(
        self, relation: Callable[..., Answer[Edge]], symbol: str, min_confidence: float, limit: int | None
    ) -> Answer[Edge]:
        return self._access.read(lambda reader: relation(reader, self._find(reader, symbol), min_confidence, limit))
