"""The answer to each request of an editor."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from lsprotocol import types

from edgewise.agents.wording import marks
from edgewise.editor.documents import Documents
from edgewise.graph import Graph
from edgewise.model import LIKELY, Answer, Edge, Symbol
from edgewise.query.reader import among
from edgewise.store.database import quoted

_MOST_SYMBOLS = 200
_KINDS = {
    "module": types.SymbolKind.Module,
    "class": types.SymbolKind.Class,
    "interface": types.SymbolKind.Interface,
    "enum": types.SymbolKind.Enum,
    "type": types.SymbolKind.Struct,
    "method": types.SymbolKind.Method,
    "field": types.SymbolKind.Field,
    "constant": types.SymbolKind.Constant,
    "variable": types.SymbolKind.Variable,
}


class Navigation:
    """For one request. The protocol has no place for doubt in a result, so `doubts` is told to the user apart."""

    def __init__(self, graph: Graph, documents: Documents) -> None:
        self._graph, self._documents = graph, documents
        self.doubts: list[str] = []
        self.warnings: list[str] = []

    def definition(self, at: types.DefinitionParams) -> list[types.Location]:
        return [self._name(symbol) for symbol in self._meant(at)]

    def references(self, at: types.ReferenceParams) -> list[types.Location]:
        symbols = self._meant(at)
        edges = [edge for each in symbols for edge in self._told(self._graph.references(each.id), "references")]
        declarations = [self._name(symbol) for symbol in symbols if at.context.include_declaration]
        return declarations + self._sites(edges)

    def implementation(self, at: types.ImplementationParams) -> list[types.Location]:
        answers = [self._told(self._graph.implementations(each.id), "implementations") for each in self._meant(at)]
        return [self._name(each) for each in self._symbols(among("id", (e.source for found in answers for e in found)))]

    def prepare_call_hierarchy(self, at: types.CallHierarchyPrepareParams) -> list[types.CallHierarchyItem] | None:
        return [self._item(symbol, 1) for symbol in self._meant(at)] or None

    def incoming_calls(self, of: types.CallHierarchyIncomingCallsParams) -> list[types.CallHierarchyIncomingCall]:
        edges = self._told(self._graph.callers(str(of.item.data)), "callers")
        return [types.CallHierarchyIncomingCall(*each) for each in self._calls((edge.source, edge) for edge in edges)]

    def outgoing_calls(self, of: types.CallHierarchyOutgoingCallsParams) -> list[types.CallHierarchyOutgoingCall]:
        edges = self._told(self._graph.callees(str(of.item.data)), "callees")
        calls = self._calls((edge.target, edge) for edge in edges if edge.target and edge.target_path)
        return [types.CallHierarchyOutgoingCall(*each) for each in calls]

    def workspace_symbols(self, wanted: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
        if wanted.query.strip() and wanted.query.isprintable():
            symbols = list(self._graph.find(wanted.query, limit=_MOST_SYMBOLS))
        else:
            symbols = self._symbols("kind != 'module'", _MOST_SYMBOLS)
        return [
            types.SymbolInformation(
                location=self._name(each), name=each.name, kind=_kind(each), container_name=each.parent
            )
            for each in symbols
        ]

    def _meant(self, at: Any) -> list[Symbol]:
        """The symbols that are defined or named under the cursor."""
        path = self._documents.path_of(at.text_document.uri)
        if path is None or (place := self._documents.place(path, at.position)) is None:
            return []
        line, column = place
        here = f"""path = {quoted(path)} AND line = {line} AND {column} BETWEEN "column" AND "column" + length(name)"""
        rows = self._graph.sql(
            f"""SELECT id, 1.0, "column", 'definition' FROM symbols WHERE {here} AND kind != 'module' UNION ALL
            SELECT target, confidence, "column", kind FROM edges
            WHERE {here} AND target_path IS NOT NULL AND kind != 'dispatch'"""
        )
        self.warnings += rows.warnings
        found: list[Any] = list(rows)
        found = [row for row in found if row[2] == max(each[2] for each in found)]
        # An `overrides` edge stands at a method's own name, and there the method is meant.
        found = [row for row in found if row[3] == "definition"] or found
        likely = [row for row in found if row[1] >= LIKELY]
        if found and not likely:
            self.doubts.append("the target is not known; these are candidates by name")
        return self._symbols(among("id", (row[0] for row in likely or found))) if found else []

    def _symbols(self, condition: str, limit: int | None = None) -> list[Symbol]:
        query = f"SELECT * FROM symbols WHERE {condition} ORDER BY path, line{f' LIMIT {limit}' * bool(limit)}"
        rows: Iterable[Any] = self._graph.sql(query)
        return [Symbol(*row) for row in rows]

    def _told(self, answer: Answer[Edge], noun: str) -> Answer[Edge]:
        self.warnings += answer.warnings
        if answer.possible or answer.unresolved:
            self.doubts.append(f"{noun} not listed: {answer.possible:,} possible, {answer.unresolved:,} unresolved")
        return answer

    def _name(self, symbol: Symbol) -> types.Location:
        return self._documents.location(symbol.path, symbol.line, symbol.column, symbol.name)

    def _sites(self, edges: Iterable[Edge]) -> list[types.Location]:
        sites = {(edge.path, edge.line, edge.column): edge.name for edge in edges}
        return [self._documents.location(*site, name) for site, name in sorted(sites.items())]

    def _calls(self, edges: Iterable[tuple[str, Edge]]) -> list[tuple[types.CallHierarchyItem, list[types.Range]]]:
        by_end = defaultdict(list)
        for end, edge in edges:
            by_end[end].append(edge)
        return [
            (self._item(symbol, max(edge.confidence for edge in own)), [site.range for site in self._sites(own)])
            for symbol in self._symbols(among("id", by_end))
            if (own := by_end[symbol.id])
        ]

    def _item(self, symbol: Symbol, confidence: float) -> types.CallHierarchyItem:
        name = self._name(symbol)
        last = self._documents.location(symbol.path, symbol.end_line, 1, "").range.start.line
        whole = types.Range(
            types.Position(name.range.start.line, 0), types.Position(max(last, name.range.start.line) + 1, 0)
        )
        return types.CallHierarchyItem(
            name=symbol.name,
            kind=_kind(symbol),
            uri=name.uri,
            range=whole,
            selection_range=name.range,
            detail=symbol.qualified_name + marks(confidence),
            data=symbol.id,
        )


def _kind(symbol: Symbol) -> types.SymbolKind:
    return _KINDS.get(symbol.kind, types.SymbolKind.Function)
