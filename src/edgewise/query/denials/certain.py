"""The blind spots that are no mere suspicions, and so are told even of a symbol that has users.

Every `callers` asks for them, so they are found from the symbol's own edges, without reading the whole hierarchy.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from edgewise.model import LIKELY
from edgewise.query.denials.records import BlindSpot, Line, Way
from edgewise.query.hierarchy import TYPES, derivations
from edgewise.query.lookalikes import fitted_members
from edgewise.query.reader import Entry, Reader, Table

_USES = Table(("target", "kind", "path", "line", "confidence", "outcome"), "edge_rows")
_ROUTES = Table(("handler", "method", "pattern"), "route_rows")


class Uses:
    """The places where some symbols are used."""

    def __init__(self, reader: Reader, ids: Iterable[str]) -> None:
        self._places: dict[str, list[tuple[str, Line]]] = defaultdict(list)
        for target, kind, path, line, confidence, outcome in reader.lookup(_USES, "target", ids):
            # A faint use as a value is still the only trace of a callback.
            if outcome in ("resolved", "ambiguous") and (confidence >= LIKELY or kind == "reference"):
                self._places[target].append((kind, Line(path, line)))

    def spots(self, way: Way, targets: Iterable[str], kinds: Sequence[str]) -> Iterator[BlindSpot]:
        """One blind spot, if the targets have uses of these kinds."""
        uses = [(target, place) for target in targets for kind, place in self._places.get(target, ()) if kind in kinds]
        if way is Way.VALUE:
            # Where the value is handed over, a `dispatch` edge may already say that it runs.
            followed = {place for target, _ in uses[:1] for kind, place in self._places[target] if kind == "dispatch"}
            uses = [(target, place) for target, place in uses if place not in followed]
        if uses:
            names = () if way is Way.VALUE else tuple(sorted({target for target, _ in uses}))
            yield BlindSpot(way, tuple(sorted({place for _, place in uses})), names)


def certain_spots(reader: Reader, entries: Sequence[Entry]) -> dict[str, list[BlindSpot]]:
    ids = [entry.symbol.id for entry in entries]
    members = [entry.symbol for entry in entries if entry.symbol.kind in ("method", "field")]
    routes = defaultdict(list)
    for handler, method, pattern in sorted(set(reader.lookup(_ROUTES, "handler", ids))):
        routes[handler].append(f"{method} {pattern}")
    overridden = _overridden_outside(reader, [member.id for member in members])
    fitted = fitted_members(reader, members)
    uses = Uses(reader, [*ids, *(wanted for own in fitted.values() for wanted in own)])
    found: dict[str, list[BlindSpot]] = {}
    for entry in entries:
        symbol, traits = entry.symbol, entry.traits
        spots = found[symbol.id] = []
        if symbol.id in routes:
            spots.append(BlindSpot(Way.HANDLER, names=tuple(routes[symbol.id])))
        if "special" in traits and "constructor" not in traits and symbol.kind not in TYPES:
            spots.append(BlindSpot(Way.SPECIAL))
        if overridden.get(symbol.id) and "constructor" not in traits:
            spots.append(BlindSpot(Way.OVERRIDE, names=tuple(sorted(overridden[symbol.id]))))
        spots += uses.spots(Way.CONTRACT, fitted.get(symbol.id, ()), ("call", "reference", "read"))
        if symbol.kind in ("function", "method") and "property" not in traits:
            spots += uses.spots(Way.VALUE, [symbol.id], ("reference",))
    return found


def _overridden_outside(reader: Reader, members: Sequence[str]) -> dict[str, set[str]]:
    """For each member, those of libraries that it overrides, directly or through the project's."""
    found = defaultdict(set)
    heirs = {member: {member} for member in members}
    frontier = set(members)
    while frontier:
        edges, frontier = derivations(reader, "source", frontier), set()
        for edge in edges:
            if edge.outcome in ("external", "unresolved"):
                for heir in heirs[edge.source]:
                    found[heir].add(edge.target or edge.name)
            elif edge.target and edge.confidence >= LIKELY:
                known = heirs.setdefault(edge.target, set())
                if not heirs[edge.source] <= known:
                    known |= heirs[edge.source]
                    frontier.add(edge.target)
    return found
