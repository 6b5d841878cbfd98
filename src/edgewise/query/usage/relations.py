"""The edges into and out of symbols, and the sites that may belong among them."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypedDict

from edgewise.model import SURE, Edge, Symbol
from edgewise.query.hierarchy import DERIVES, TYPES, VALUES, Hierarchy
from edgewise.query.naming import last_name
from edgewise.query.reader import Reader, Table, among
from edgewise.wording import counted, first_few

CALLS = ("call", "dispatch")
USES = (*CALLS, *DERIVES, "reference", "read", "write", "type_ref", "import")
MOST_PLACES = 15

Position = tuple[str, int, int]

_FEW_PLACES = 5
_TAKES_VALUE = ("reference", "read")
# Without the overrides' edges, of which a site may have thousands.
_SITES = Table(
    ("path", "line", "column", "kind", "target", "pending", "capped", "outcome", "confidence", "name"), "edge_rows"
)


@dataclass
class Found:
    """The edges of some symbols, by symbol, and what is not known of them."""

    edges: dict[str, list[Edge]] = field(default_factory=lambda: defaultdict(list))
    doubtful: int = 0
    unresolved: set[Position] = field(default_factory=set)
    pending: int = 0
    warnings: list[str] = field(default_factory=list)


class Doubts(TypedDict):
    possible: int
    unresolved: int
    possible_at: tuple[str, ...]
    unresolved_at: tuple[str, ...]


def position(edge: Edge) -> Position:
    return edge.path, edge.line, edge.column


def incoming(reader: Reader, symbols: Sequence[Symbol], kinds: Sequence[str]) -> Found:
    """The sites that use each symbol. Using a property, or calling a variable's value, counts as a call of it."""
    own = {symbol.id for symbol in symbols}
    traits = {entry.symbol.id: entry.traits for entry in reader.entries_by("id", own)}
    stands_for = defaultdict(list)
    for symbol in symbols:
        if symbol.kind in TYPES or "constructor" in traits[symbol.id]:
            for other in reader.kept(Hierarchy).called_as(symbol.id):
                stands_for[other].append(symbol.id)
    properties = {each for each in own if "property" in traits[each]}
    variables = {symbol.id for symbol in symbols if symbol.kind in VALUES} - properties
    property_kinds = [*kinds]
    if properties and "call" in kinds:
        property_kinds += [*_TAKES_VALUE, "write"]
    elif properties and "read" in kinds:
        property_kinds += ["reference"]
    called = _called_sites(reader, variables) if variables and "call" in kinds else set()

    def is_wanted(edge: Edge) -> bool:
        if edge.target in properties:
            return edge.kind in property_kinds
        return edge.kind in kinds or (edge.kind in _TAKES_VALUE and position(edge) in called)

    found = Found()
    edges = [edge for edge in reader.edges_by("target", [*own, *stands_for], USES) if edge.target_path]
    for edge in _once(filter(is_wanted, edges), apart=kinds):
        target = edge.target or ""
        if target in own:
            found.edges[target].append(edge)
        if edge.kind in CALLS:
            for each in stands_for.get(target, ()):
                found.edges[each].append(edge)
    names = {symbol.name for symbol in symbols} | {last_name(other) for other in stands_for}
    found.unresolved, found.pending = open_sites(reader, names, property_kinds, [*own, *stands_for])
    found.unresolved -= {position(edge) for edge in edges}
    return found


def outgoing(reader: Reader, ids: Sequence[str], *, with_unresolved: bool, classes: bool) -> Found:
    """The calls that each symbol makes. With `classes`, those of a class include its constructors'."""
    runs_for = defaultdict(list)
    for identifier in ids:
        for source in (identifier, *(reader.kept(Hierarchy).run_by(identifier) if classes else ())):
            runs_for[source].append(identifier)
    edges = reader.edges_by("source", runs_for, (*CALLS, *_TAKES_VALUE))
    called = {position(edge) for edge in edges if edge.kind == "call"}
    properties = reader.kept(_properties) if any(edge.kind in _TAKES_VALUE for edge in edges) else set()
    edges = [
        edge
        for edge in edges
        if edge.kind in CALLS or edge.target in properties or (edge.kind == "reference" and position(edge) in called)
    ]
    found = Found()
    found.unresolved = {position(edge) for edge in edges if edge.outcome == "unresolved"}
    found.pending = len({position(edge) for edge in edges if edge.pending})
    for edge in _once(edge for edge in edges if with_unresolved or edge.outcome != "unresolved"):
        for each in runs_for[edge.source]:
            found.edges[each].append(edge)
    return found


def open_sites(
    reader: Reader, names: Iterable[str], kinds: Sequence[str], ids: Iterable[str], *, outside: bool = False
) -> tuple[set[Position], int]:
    """The sites of these names that may mean the symbols without an edge to them, and how many await a server.

    `outside` is for an external name, which any external site without a target may mean.
    """
    own, listed, unknown, waiting = set(ids), set(), set(), set()
    sites = reader.lookup(_SITES, "name", names)
    for path, line, column, kind, target, pending, capped, outcome, confidence, _ in sites:
        if target in own:
            listed.add((path, line, column))
        # A site that is only guessed to be external may mean the project's symbol after all.
        is_open = target is None if outside else outcome == "external" and confidence < SURE
        if kind in kinds and (capped or outcome == "unresolved" or is_open):
            unknown.add((path, line, column))
        if kind in kinds and pending:
            waiting.add((path, line, column))
    return unknown - listed, len(waiting)


def named_places(sites: Collection[Position], least: float) -> list[str]:
    """Unresolved sites have no edge to list, so the widest question is told where they are."""
    places = list(dict.fromkeys(f"{path}:{line}" for path, line, _ in sorted(sites)))
    return [f"the unresolved sites are at {first_few(places, MOST_PLACES)}"] if places and not least else []


def doubted(possible: Collection[Position], unresolved: Collection[Position]) -> Doubts:
    """The fields of a `Doubted` answer."""
    return Doubts(
        possible=len(possible),
        unresolved=len(unresolved),
        possible_at=_first_places(possible),
        unresolved_at=_first_places(unresolved),
    )


def _first_places(sites: Collection[Position]) -> tuple[str, ...]:
    return tuple(f"{path}:{line}" for path, line, _ in heapq.nsmallest(_FEW_PLACES, set(sites)))


def awaiting(sites: int) -> list[str]:
    return [f"{counted(sites, 'site')} that could change this answer still await a language server"] if sites else []


def _properties(reader: Reader) -> set[str]:
    return {id for (id,) in reader.rows("SELECT id FROM symbol_rows WHERE contains(traits, 'property')")}


def _called_sites(reader: Reader, targets: Iterable[str]) -> Collection[tuple[object, ...]]:
    sites = 'SELECT path, line, "column" FROM edge_rows WHERE'
    return set(reader.rows(f"{sites} {among('target', targets)} INTERSECT {sites} kind = 'call'"))


def _once(edges: Iterable[Edge], apart: Collection[str] = ()) -> list[Edge]:
    """Of the edges from one site to one target, the surest, and a call before the other kinds.

    A write is kept beside a read if it is among the kinds `apart`, since `x += 1` is both.
    """
    best: dict[tuple[Position, str | None, bool], Edge] = {}
    for edge in edges:
        key = position(edge), edge.target, edge.kind == "write" and "write" in apart
        if key not in best or edge.confidence > best[key].confidence:
            best[key] = edge
    return list(best.values())
