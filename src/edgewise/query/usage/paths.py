"""How one symbol reaches another."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from edgewise.model import LIKELY, Edge, Symbol
from edgewise.query.denials.blindspots import blind_spots
from edgewise.query.denials.records import BlindSpot, Way
from edgewise.query.hierarchy import TYPES, VALUES, Hierarchy
from edgewise.query.naming import last_name
from edgewise.query.reader import Entry, Reader, Table, among, checked_confidence
from edgewise.query.sources import Owners, contents
from edgewise.query.usage.records import Relations
from edgewise.query.usage.relations import CALLS, USES, awaiting
from edgewise.query.usage.trees import chain

_FAINTEST_DISPATCHED = 0.25  # as in the view `edges`
_MOST_EXAMINED = 200
_MOST_CAVEATS = 5


class _Link(NamedTuple):
    source: str
    target: str
    kind: str
    confidence: float
    receiver: str | None
    line: int
    column: int
    outcome: str


class _Arrival(NamedTuple):
    """How the search came to a symbol: by `link`, which it took from the symbol `previous`."""

    confidence: float
    previous: str | None = None
    link: _Link | None = None


_LINKS = Table(_Link._fields, "edge_rows")
_OVERRIDES = Table(("target", "receiver", "override", "confidence"), "dispatch_rows")


def members(reader: Reader, symbol: Symbol) -> list[str]:
    """A symbol's id, and those of all that is defined in it if it is a module or a type."""
    if symbol.kind == "module":
        return [id for (id,) in reader.rows("SELECT id FROM symbol_rows WHERE path = ? ORDER BY 1", symbol.path)]
    if symbol.kind not in TYPES:
        return [symbol.id]
    query = "SELECT id FROM symbol_rows WHERE parent = $1 OR starts_with(id, $1 || '.') ORDER BY 1"
    return [symbol.id, *(id for (id,) in reader.rows(query, symbol.id))]


def path(reader: Reader, start: Symbol, goal: Symbol | str, min_confidence: float) -> Relations:
    """The shortest chain of calls, or else of any edges; of equally short ones, the surest."""
    least = checked_confidence(min_confidence)
    starts = members(reader, start)
    goals = {goal} if isinstance(goal, str) else set(members(reader, goal))
    # One may lie inside the other: a class has still to reach its own method by a call.
    if isinstance(goal, Symbol) and start.id != goal.id:
        if start.id in goals:
            goals -= set(starts)
        else:
            starts = sorted(set(starts) - goals)
    if edges := _Search(reader, goals, least, calls_only=True).run(starts):
        return chain(reader, start.id, edges, [])
    search = _Search(reader, goals, least, calls_only=False)
    if edges := search.run(starts):
        mixed = "no chain of calls was found; this path has other kinds of edge, or goes into what a symbol holds"
        return chain(reader, start.id, edges, [mixed])
    faint = _Search(reader, goals, 0, calls_only=False).run(starts) if least > 0 else []
    on_the_way = among("source", search.reached)
    [(unresolved, pending)] = reader.rows(
        f"""SELECT count(DISTINCT (path, line, "column")) FILTER (capped OR outcome = 'unresolved'),
            count(DISTINCT (path, line, "column")) FILTER (pending)
        FROM edge_rows WHERE kind = 'call' AND {on_the_way}"""
    )
    name = last_name(goal) if isinstance(goal, str) else goal.name
    query = f"""SELECT name, path, line FROM edge_rows WHERE (capped OR outcome = 'unresolved') AND {on_the_way}
        AND (kind = 'call' OR name = $1) ORDER BY name != $1, path, line LIMIT 5"""
    lost = reader.rows(query, name)
    warnings = [f"an unresolved site on the way names {name}: {file}:{line}" for n, file, line in lost[:1] if n == name]
    if isinstance(goal, Symbol):
        warnings += _caveats(reader, goal, sorted(goals), search.reached)
    return chain(
        reader,
        start.id,
        [],
        [*warnings, *awaiting(pending)],
        possible=int(bool(faint)),
        possible_at=tuple(f"{edge.path}:{edge.line}" for edge in faint if edge.confidence < least)[:1],
        unresolved=unresolved,
        unresolved_at=tuple(f"{file}:{line}" for _, file, line in lost),
    )


class _Search:
    """Breadth first. The overrides of a call are gone through once, however many sites make that call."""

    def __init__(self, reader: Reader, goals: Collection[str], least: float, *, calls_only: bool) -> None:
        self._reader = reader
        self._goals = goals
        self._least = least
        self._calls_only = calls_only
        self._dispatched: dict[tuple[str, str], float] = {}
        self._sorted_links: dict[str, list[_Link]] = {}
        self.reached: dict[str, _Arrival] = {}

    def run(self, starts: Sequence[str]) -> list[Edge]:
        """The path's edges, or none."""
        frontier = dict.fromkeys(starts, _Arrival(1.0))
        frontier |= {each: how for each, how in self._with_contents(dict(frontier)).items() if each not in self._goals}
        while frontier:
            self.reached |= frontier
            level = self._with_contents(self._next_level(frontier))
            if arrived := sorted(each for each in level if each in self._goals):
                return self._edges_to(max((level[each] for each in arrived), key=lambda how: how.confidence))
            frontier = level
        return []

    def _next_level(self, frontier: dict[str, _Arrival]) -> dict[str, _Arrival]:
        hierarchy = self._reader.kept(Hierarchy)
        steps = [
            _Arrival(frontier[symbol].confidence * link.confidence, symbol, link)
            for symbol, link in self._links_from(frontier)
            if self._is_usable(link)
        ]
        steps.sort(key=lambda step: (-step.confidence, step.previous, step.link and step.link[:3]))
        level: dict[str, _Arrival] = {}
        for step in [*steps, *self._overrides(steps)]:
            assert step.link
            constructors = hierarchy.run_by(step.link.target) if step.link.kind in CALLS else []
            for each in (step.link.target, *constructors):
                is_new = each in self._goals or each not in self.reached
                if is_new and (each not in level or step.confidence > level[each].confidence):
                    level[each] = step
        return level

    def _is_usable(self, link: _Link) -> bool:
        if link.target is None or link.kind not in (CALLS if self._calls_only else USES):
            return False
        is_goal = link.target in self._goals
        if link.outcome == "unresolved":
            return is_goal  # An import that nothing accounts for still spells the name.
        return link.confidence >= self._least and (is_goal or link.kind != "write")

    def _links_from(self, symbols: Collection[str]) -> Iterator[tuple[str, _Link]]:
        for row in self._reader.lookup(_LINKS, "source", symbols):
            yield row[0], _Link(*row)
        if not self._calls_only:
            for entry in self._reader.entries_by("id", symbols):
                if entry.symbol.kind in VALUES and entry.symbol.parent:
                    yield from ((entry.symbol.id, link) for link in self._links_in_value(entry))

    def _links_in_value(self, entry: Entry) -> list[_Link]:
        """The sites in a variable's value have what is around the variable for their source."""
        around = entry.symbol.parent or ""
        if around not in self._sorted_links:
            links = [_Link(*row) for row in self._reader.lookup(_LINKS, "source", [around])]
            self._sorted_links[around] = sorted(links, key=_line)
        links = self._sorted_links[around]
        first = bisect_left(links, entry.start_line, key=_line)
        return links[first : bisect_right(links, entry.symbol.end_line, key=_line)]

    def _overrides(self, steps: Sequence[_Arrival]) -> Iterator[_Arrival]:
        calls: dict[tuple[str, str], tuple[_Arrival, _Link]] = {}
        for step in steps:
            link = step.link
            if link and link.receiver is not None and link.confidence >= _FAINTEST_DISPATCHED:
                key = link.target, link.receiver
                if link.confidence > self._dispatched.get(key, -1):
                    self._dispatched[key] = link.confidence
                    calls.setdefault(key, (step, link))
        rows = self._reader.lookup(_OVERRIDES, "target", (target for target, _ in calls)) if calls else []
        for target, receiver, override, confidence in sorted(rows):
            if (target, receiver) in calls:
                step, link = calls[target, receiver]
                link = link._replace(target=override, kind="dispatch", confidence=link.confidence * confidence)
                if link.confidence >= self._least:
                    yield _Arrival(step.confidence * confidence, step.previous, link)

    def _with_contents(self, level: dict[str, _Arrival]) -> dict[str, _Arrival]:
        """What a function or a value holds, such as a callback, is reached with it."""
        holders = [] if self._calls_only else list(level)
        while holders:
            open_holders = [e.id for e in self._reader.symbols_by("id", holders) if e.kind not in (*TYPES, "module")]
            holders = []
            for inner in self._reader.symbols_by("parent", open_holders) if open_holders else ():
                if inner.id not in level and inner.id not in self.reached:
                    level[inner.id] = level[inner.parent or ""]
                    holders.append(inner.id)
        return level

    def _edges_to(self, arrival: _Arrival) -> list[Edge]:
        links = []
        while arrival.link and arrival.previous:
            links.append(arrival.link)
            arrival = self.reached[arrival.previous]
        sources, targets = among("source", (e.source for e in links)), among("target", (e.target for e in links))
        edges: dict[tuple[str, int, int, str, str | None], Edge] = {}
        for edge in self._reader.edges(f"{sources} AND ({targets} OR outcome = 'unresolved')"):
            edges.setdefault((edge.source, edge.line, edge.column, edge.kind, edge.target), edge)
        return [
            edges[link.source, link.line, link.column, link.kind, None if link.outcome == "unresolved" else link.target]
            for link in reversed(links)
        ]


def _line(link: _Link) -> int:
    return link.line


def _caveats(reader: Reader, goal: Symbol, goals: Sequence[str], reached: Collection[str]) -> list[str]:
    """The blind spots of the goal, and of what leads to it, through which the search could have gone on."""
    leading = _leading_to(reader, goals)
    found = blind_spots(reader, leading[:_MOST_EXAMINED])
    indexed = reader.kept(contents)
    owners = Owners(reader, {place.path for spots in found.values() for spot in spots for place in spot.places})

    def within_reach(symbol: str, spot: BlindSpot) -> BlindSpot | None:
        # A library or a template may run the goal itself from anywhere, and a method wherever its class is at hand.
        is_at_hand = symbol == goal.id or symbol.rpartition(".")[0] in reached
        if spot.way in (Way.HANDLER, Way.ENTRY, Way.TEST, Way.TWIN, Way.EXPORTED):
            return None
        if not spot.places:
            return spot if is_at_hand else None
        places = tuple(
            place
            for place in spot.places
            if owners.at(*place) in reached or symbol == goal.id or (is_at_hand and place.path not in indexed)
        )
        if spot.way in (Way.VALUE, Way.CLASS_VALUE):
            places = tuple(place for place in places if owners.at(*place) in reached)
        return spot._replace(places=places) if places else None

    notes = [
        f"{symbol}: {near}"
        for symbol in leading
        for spot in found.get(symbol, ())
        if (near := within_reach(symbol, spot))
    ]
    if not notes and len(leading) > _MOST_EXAMINED:
        return [f"only the {_MOST_EXAMINED} symbols nearest to the goal were searched for uses without an edge"]
    return notes[:_MOST_CAVEATS]


def _leading_to(reader: Reader, goals: Iterable[str]) -> list[str]:
    """The goals and those that call them, nearest first, until there are more than can be examined."""
    hierarchy = reader.kept(Hierarchy)
    order = dict.fromkeys(goals)
    frontier = list(order)
    while frontier and len(order) <= _MOST_EXAMINED:
        stand_ins = [each for symbol in frontier for each in hierarchy.called_as(symbol)]
        stand_ins += [target for target, *_ in reader.lookup(_OVERRIDES, "override", frontier)]
        links = map(_Link._make, reader.lookup(_LINKS, "target", [*frontier, *stand_ins]))
        frontier = sorted(
            {link.source for link in links if link.kind in CALLS and link.confidence >= LIKELY} - {*order}
        )
        order |= dict.fromkeys(frontier)
    return list(order)
