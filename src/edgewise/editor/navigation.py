"""The answer to each request of an editor."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from lsprotocol import types

from edgewise.editor.documents import Documents
from edgewise.errors import UsageError
from edgewise.graph import Graph
from edgewise.model import LIKELY, Edge, Symbol
from edgewise.query.usage.records import Relations
from edgewise.rendering.doubts import beside_source
from edgewise.rendering.voice import marks

Cursor = (
    types.DefinitionParams
    | types.ReferenceParams
    | types.ImplementationParams
    | types.DocumentHighlightParams
    | types.CallHierarchyPrepareParams
)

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
_ACCESS = {"read": types.DocumentHighlightKind.Read, "write": types.DocumentHighlightKind.Write}


class Navigation:
    """For one request. The protocol has no place for doubt in a result, so `doubts` is told to the user apart."""

    def __init__(self, graph: Graph, documents: Documents) -> None:
        self._graph, self._documents = graph, documents
        self.doubts: list[str] = []
        self.warnings: list[str] = []

    def definition(self, at: types.DefinitionParams) -> list[types.Location]:
        return [self._name(symbol) for symbol in self._meant(at)]

    def references(self, at: types.ReferenceParams, kinds: Sequence[str] = ()) -> list[types.Location]:
        symbols = self._meant(at)
        edges = [edge for each in symbols for edge in self._told(self._graph.references(each.id, kind=kinds))]
        declarations = [self._name(symbol) for symbol in symbols if at.context.include_declaration]
        return declarations + self._sites(edges)

    def highlights(self, at: types.DocumentHighlightParams) -> list[types.DocumentHighlight]:
        """The uses in one file, with the reads and the writes told apart. An editor asks at each move of the cursor."""
        path = self._documents.path_of(at.text_document.uri)
        kinds = {}
        for symbol in self._meant(at):
            if symbol.path == path:
                kinds[symbol.line, symbol.column, symbol.name] = types.DocumentHighlightKind.Text
            # The edges of a site come in the order of their kinds, so a write has the last word.
            for edge in self._graph.references(symbol.id):
                if edge.path == path:
                    kinds[edge.line, edge.column, edge.name] = _ACCESS.get(edge.kind, types.DocumentHighlightKind.Text)
        self.doubts.clear()
        return [
            types.DocumentHighlight(self._documents.location(path or "", *site).range, kind)
            for site, kind in sorted(kinds.items())
        ]

    def implementation(self, at: types.ImplementationParams) -> list[types.Location]:
        answers = [self._told(self._graph.implementations(each.id)) for each in self._meant(at)]
        return [self._name(each) for each in self._graph.symbols(edge.source for found in answers for edge in found)]

    def prepare_call_hierarchy(self, at: types.CallHierarchyPrepareParams) -> list[types.CallHierarchyItem] | None:
        return [self._item(symbol, 1) for symbol in self._meant(at)] or None

    def incoming_calls(self, of: types.CallHierarchyIncomingCallsParams) -> list[types.CallHierarchyIncomingCall]:
        edges = self._told(self._graph.callers(str(of.item.data)))
        return [types.CallHierarchyIncomingCall(*each) for each in self._calls((edge.source, edge) for edge in edges)]

    def outgoing_calls(self, of: types.CallHierarchyOutgoingCallsParams) -> list[types.CallHierarchyOutgoingCall]:
        edges = self._told(self._graph.callees(str(of.item.data)))
        calls = self._calls((edge.target, edge) for edge in edges if edge.target and edge.target_path)
        return [types.CallHierarchyOutgoingCall(*each) for each in calls]

    def workspace_symbols(self, wanted: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
        if wanted.query.strip() and wanted.query.isprintable():
            symbols = list(self._graph.find(wanted.query, limit=_MOST_SYMBOLS))
        else:
            symbols = list(self._graph.symbols(limit=_MOST_SYMBOLS))
        return [
            types.SymbolInformation(
                location=self._name(each), name=each.name, kind=_kind(each), container_name=each.parent
            )
            for each in symbols
        ]

    def _meant(self, at: Cursor) -> list[Symbol]:
        """The symbols that are defined or named under the cursor."""
        path = self._documents.path_of(at.text_document.uri)
        place = self._documents.place(path, at.position) if path else None
        if place is None:
            return []
        try:
            found = self._graph.at(f"{self._graph.root}/{path}:{place[0]}:{place[1]}")
        except UsageError:
            return []  # The file is not an indexed one.
        self.warnings += found.warnings
        likely = [each for each in found if each.confidence >= LIKELY]
        if found and not likely:
            self.doubts.append("the target is not known; these are candidates by name")
        return [each.symbol for each in likely or found]

    def _told(self, answer: Relations) -> Relations:
        self.doubts += beside_source(answer)
        # The caveat of a denial is repeated each time.
        (self.warnings if answer else self.doubts).extend(answer.warnings)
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
            for symbol, own in ((each, by_end[each.id]) for each in self._graph.symbols(by_end))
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
