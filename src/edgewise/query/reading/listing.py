"""What is in a file, and a symbol's source with its neighbours."""

from collections import Counter
from collections.abc import Iterable, Sequence

from edgewise.model import LIKELY, SURE, Answer, Edge, Symbol
from edgewise.query.denials.blindspots import caveats
from edgewise.query.denials.records import Way
from edgewise.query.hierarchy import TYPES, VALUES, derivations
from edgewise.query.reader import Reader, checked_limit
from edgewise.query.reading.records import Listing
from edgewise.query.sources import Sources
from edgewise.query.usage.records import Doubted
from edgewise.query.usage.relations import CALLS, Found, awaiting, doubted, incoming, outgoing, position
from edgewise.query.usage.users import with_users
from edgewise.wording import name_of

_MOST_NEIGHBOURS = 8
_MOST_CAVEATS = 2


def outline(reader: Reader, path: str, limit: int | None) -> Answer[Symbol]:
    entries = [entry for entry in reader.entries_by("path", [path]) if entry.symbol.id != path]
    problems = reader.rows("SELECT problem FROM file_rows WHERE path = ? AND problem IS NOT NULL", path)
    sources = Sources(reader)
    warnings = [f"{path} was read in part: {problem}" for (problem,) in problems]
    if sources.lines(path) is None:
        warnings.append(f"{path} has changed since it was indexed")
    hidden = {entry.symbol.id for entry in entries if "local" in entry.traits}
    symbols = []
    for symbol, *_ in entries:
        if symbol.id in hidden or symbol.parent in hidden:
            hidden.add(symbol.id)
        else:
            symbols.append(symbol)
    return reader.answer(symbols, limit, warnings)


def show(reader: Reader, symbols: Sequence[Symbol], lines: int | None) -> Doubted[Listing]:
    ids = list(dict.fromkeys(symbol.id for symbol in symbols))
    entries = {entry.symbol.id: entry for entry in reader.entries_by("id", ids)}
    shown = [entries[each].symbol for each in ids]
    values = [symbol for symbol in shown if symbol.kind in VALUES]
    callers = incoming(reader, shown, CALLS)
    accesses = incoming(reader, values, ("read", "write")) if values else Found()
    callees = outgoing(reader, ids, with_unresolved=False, classes=any(symbol.kind in TYPES for symbol in shown))
    above, below = derivations(reader, "source", ids), derivations(reader, "target", ids)
    sources, listings = Sources(reader), []
    for symbol in shown:
        start, text = entries[symbol.id].start_line, sources.lines(symbol.path)
        source = None if text is None else "\n".join(text[start - 1 : symbol.end_line][: checked_limit(lines)])
        called = [edge for edge in _likely(callees.edges[symbol.id]) if edge.evidence != "override"]
        inside = _most_often(_targets(edge for edge in called if edge.target_path))
        outside = _most_often(_targets(edge for edge in called if edge.target and not edge.target_path))
        bases = [e for e in above if e.source == symbol.id and (e.confidence >= LIKELY or e.outcome == "unresolved")]
        accessed = _likely(accesses.edges[symbol.id])
        neighbours = {
            "bases": _in_order(_targets(bases)),
            "derived": _in_order(_sources(edge for edge in _likely(below) if edge.target == symbol.id)),
            "callers": _most_often(_sources(_likely(callers.edges[symbol.id]))),
            "callees": inside | outside,
            "readers": _most_often(_sources(edge for edge in accessed if edge.kind != "write")),
            "writers": _most_often(_sources(edge for edge in accessed if edge.kind == "write")),
        }
        if symbol.kind not in VALUES:
            del neighbours["readers"], neighbours["writers"]
        first = {name: tuple(found)[:_MOST_NEIGHBOURS] for name, found in neighbours.items()}
        totals = {name: len(found) for name, found in neighbours.items()}
        unsure = {name: tuple(each for each in own if neighbours[name][each] < SURE) for name, own in first.items()}
        listings.append(Listing(symbol, start, source, **first, totals=totals, unsure=unsure))
    uses = [edge for found in (callers, accesses) for edges in found.edges.values() for edge in edges]
    warnings = [*awaiting(callers.pending + callees.pending + accesses.pending), *sources.warnings]
    used = with_users(reader, callers, shown, LIKELY) | with_users(reader, accesses, values, LIKELY)
    unseen = [symbol.id for symbol in shown if symbol.id not in used and symbol.kind not in (*TYPES, "module")]
    seen = [symbol.id for symbol in shown if symbol.id not in unseen]
    told = caveats(reader, unseen) | caveats(reader, seen, used=seen, listed=set(Way) - {Way.HANDLER})
    for identifier, notes in told.items():
        warnings += [f"{name_of(identifier)}: {note}" for note in notes[:_MOST_CAVEATS]]
    possible = [position(edge) for edge in uses if edge.confidence < LIKELY]
    doubts = doubted(possible, callers.unresolved | accesses.unresolved)
    return Doubted(**reader.common(listings, None, warnings), **doubts)


def _likely(edges: Iterable[Edge]) -> list[Edge]:
    return [edge for edge in edges if edge.confidence >= LIKELY]


def _sources(edges: Iterable[Edge]) -> list[tuple[str, float]]:
    return [(edge.source, edge.confidence) for edge in edges]


def _targets(edges: Iterable[Edge]) -> list[tuple[str, float]]:
    return [(edge.target or edge.name, edge.confidence) for edge in edges]


def _in_order(ends: Iterable[tuple[str, float]]) -> dict[str, float]:
    """Each id once, with the confidence of its surest edge."""
    surest: dict[str, float] = {}
    for identifier, confidence in ends:
        surest[identifier] = max(confidence, surest.get(identifier, 0))
    return surest


def _most_often(ends: Sequence[tuple[str, float]]) -> dict[str, float]:
    surest = _in_order(ends)
    return {each: surest[each] for each, _ in Counter(identifier for identifier, _ in ends).most_common()}
