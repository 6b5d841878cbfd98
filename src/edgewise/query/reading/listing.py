"""What is in a file, and a symbol's source with its neighbours."""

from collections import Counter
from collections.abc import Iterable, Sequence

from edgewise.model import LIKELY, SURE, Answer, Edge, Symbol
from edgewise.query.hierarchy import DERIVES, TYPES
from edgewise.query.reader import Reader, checked_limit
from edgewise.query.reading.records import Listing
from edgewise.query.sources import Sources
from edgewise.query.usage.relations import CALLS, awaiting, incoming, outgoing
from edgewise.query.usage.unseen import unseen_callers
from edgewise.wording import first_few

_MOST_NEIGHBOURS = 8


def outline(reader: Reader, path: str, limit: int | None) -> Answer[Symbol]:
    entries = [entry for entry in reader.entries_by("path", [path]) if entry.symbol.id != path]
    problems = reader.rows("SELECT problem FROM file_rows WHERE path = ? AND problem IS NOT NULL", path)
    sources = Sources(reader)
    warnings = [f"{path} was read in part: {problem}" for (problem,) in problems]
    warnings += [] if sources.lines(path) is not None else [f"{path} has changed since it was indexed"]
    hidden = {entry.symbol.id for entry in entries if "local" in entry.traits}
    symbols = []
    for symbol, *_ in entries:
        if symbol.id in hidden or symbol.parent in hidden:
            hidden.add(symbol.id)
        else:
            symbols.append(symbol)
    return reader.answer(symbols, limit, warnings)


def show(reader: Reader, symbols: Sequence[Symbol], lines: int | None) -> Answer[Listing]:
    ids = list(dict.fromkeys(symbol.id for symbol in symbols))
    entries = {entry.symbol.id: entry for entry in reader.entries_by("id", ids)}
    callers = incoming(reader, [entries[each].symbol for each in ids], CALLS)
    callees = outgoing(reader, ids, with_unresolved=False, classes=any(symbol.kind in TYPES for symbol in symbols))
    above, below = reader.edges_by("source", ids, DERIVES), reader.edges_by("target", ids, DERIVES)
    sources, listings = Sources(reader), []
    for identifier in ids:
        symbol, start = entries[identifier][:2]
        text = sources.lines(symbol.path)
        called = [edge for edge in _likely(callees.edges[identifier]) if edge.evidence != "override"]
        neighbours = {
            "bases": [
                edge.target or edge.name
                for edge in above
                if edge.source == identifier and (edge.confidence >= LIKELY or edge.outcome == "unresolved")
            ],
            "derived": [edge.source for edge in _likely(below) if edge.target == identifier],
            "callers": _most_often(edge.source for edge in _likely(callers.edges[identifier])),
            "callees": _most_often(edge.target or "" for edge in called if edge.target_path)
            + _most_often(edge.target for edge in called if edge.target and not edge.target_path),
        }
        source = None if text is None else "\n".join(text[start - 1 : symbol.end_line][: checked_limit(lines)])
        first = {name: tuple(found[:_MOST_NEIGHBOURS]) for name, found in neighbours.items()}
        totals = {name: len(found) for name, found in neighbours.items()}
        sure: dict[str, set[str | None]] = {
            "bases": {edge.target for edge in above if edge.source == identifier and edge.confidence >= SURE},
            "derived": {edge.source for edge in below if edge.target == identifier and edge.confidence >= SURE},
            "callers": {edge.source for edge in callers.edges[identifier] if edge.confidence >= SURE},
            "callees": {edge.target for edge in called if edge.confidence >= SURE},
        }
        unsure = {name: tuple(each for each in found if each not in sure[name]) for name, found in first.items()}
        listings.append(Listing(symbol, start, source, **first, totals=totals, unsure=unsure))
    possible = sum(edge.confidence < LIKELY for edges in callers.edges.values() for edge in edges)
    warnings = [*awaiting(callers.pending + callees.pending), *sources.warnings]
    uncalled = [entries[each.symbol.id] for each in listings if not each.callers and each.symbol.kind not in TYPES]
    if unseen := [each.symbol.name for each in uncalled if unseen_callers(reader, each, has_callers=False)]:
        warnings.append(f"{first_few(unseen)} may be called without an edge; asking for the callers tells how")
    return reader.answer(listings, None, warnings, possible=possible, unresolved=len(callers.unresolved))


def _likely(edges: Iterable[Edge]) -> list[Edge]:
    return [edge for edge in edges if edge.confidence >= LIKELY]


def _most_often(ids: Iterable[str]) -> list[str]:
    return [identifier for identifier, _ in Counter(ids).most_common()]
