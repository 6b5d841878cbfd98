"""All that depends on some symbols, however indirectly."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from edgewise.model import LIKELY, SURE
from edgewise.query.hierarchy import TYPES, VALUES, Hierarchy, hiders
from edgewise.query.lookalikes import Lookalikes
from edgewise.query.reader import Entry, Reader, Table, among
from edgewise.query.usage.relations import CALLS

_SITES = Table(("source", "kind", "confidence", "outcome", "evidence", "path", "line", "target"), "all_edge_rows")
_HOLDERS = (*VALUES, "type")
_FUNCTIONS = ("function", "method")


class Link(NamedTuple):
    """The surest edge of one kind from `source` to some symbol."""

    source: str
    relation: str
    confidence: float


class Step(NamedTuple):
    """The first step of the path from a dependent to the change."""

    distance: int
    confidence: float
    via: str
    relation: str


def nearest_first(steps: Mapping[str, Step]) -> list[str]:
    return sorted(steps, key=lambda each: (steps[each].distance, -steps[each].confidence, each))


class _Incoming:
    """The links into symbols, read a level at a time and kept, so a large index is never loaded whole."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self.links: dict[str, list[Link]] = {}
        self._entries: dict[str, Entry] = {}
        self._values: dict[str, list[Entry]] = {}

    def load(self, ids: Iterable[str]) -> None:
        missing = [each for each in dict.fromkeys(ids) if each not in self.links]
        if not missing:
            return
        surest: dict[tuple[str, str, str], float] = {}
        for target, link in (*self._by_edges(missing), *self._by_shape(missing)):
            key = target, link.source, link.relation
            surest[key] = max(link.confidence, surest.get(key, 0))
        for target in missing:
            for method in self._reader.kept(hiders).get(target, ()):
                surest.setdefault((target, method, "overrides"), SURE)
        self.links |= {each: [] for each in missing}
        for (target, source, kind), confidence in sorted(surest.items()):
            self.links[target].append(Link(source, kind, confidence))
        for target in missing:
            self.links[target] += self._enclosing(target)

    def _by_edges(self, targets: Sequence[str]) -> Iterator[tuple[str, Link]]:
        rows = [row for row in self._reader.lookup(_SITES, "target", targets) if row[3] in ("resolved", "ambiguous")]
        self._load_entries([*targets, *(row[0] for row in rows)])
        self._load_values(row[0] for row in rows)
        for source, kind, confidence, _, evidence, _, line, target in rows:
            # A wrapper is shared by all that its decorator wraps, and each of those has callers of its own.
            if evidence == "wrapper" and self._is_local(source) and self._is_decorated(target):
                continue
            holders = [] if kind == "import" else self._holders(source, line)
            yield from ((target, Link(holder, kind, confidence)) for holder in holders)
            # The top level itself depends on a call there, but not on what a value merely holds.
            if not holders or kind == "call" or "::" in source:
                yield target, Link(source, kind, confidence)

    def _by_shape(self, targets: Sequence[str]) -> Iterator[tuple[str, Link]]:
        """What fits a structural type depends on it, and the callers of its members on what fits them."""
        alike = self._reader.kept(Lookalikes)
        for target in targets:
            yield from ((target, Link(each, "name", LIKELY)) for each in alike.fitting.get(target, ()))
            if fitted := alike.fitted.get(target):
                for source, kind, confidence, *_ in self._reader.lookup(_SITES, "target", fitted):
                    if kind in ("call", "reference", "read") and confidence >= LIKELY:
                        yield target, Link(source, "name", LIKELY)

    def _enclosing(self, target: str) -> list[Link]:
        """A nested function that nothing calls is handed on by what is around it, as a callback in options is."""
        entry = self._entries.get(target)
        is_called = any(link.relation == "call" and link.confidence >= LIKELY for link in self.links[target])
        if entry is None or entry.symbol.kind not in _FUNCTIONS or is_called:
            return []
        while parent := self._parent(entry):
            if parent.symbol.kind in (*_FUNCTIONS, *VALUES):
                return [Link(parent.symbol.id, "holds", 1.0)]
            entry = parent
        return []

    def _parent(self, entry: Entry) -> Entry | None:
        parent = entry.symbol.parent
        if parent is None or parent == entry.symbol.path:
            return None
        self._load_entries([parent])
        return self._entries.get(parent)

    def _holders(self, source: str, line: int) -> list[str]:
        """The values of a module or a type whose definitions span a line."""
        values = self._values.get(source, ())
        return [each.symbol.id for each in values if each.start_line <= line <= each.symbol.end_line]

    def _load_entries(self, ids: Iterable[str]) -> None:
        if missing := [each for each in ids if each not in self._entries]:
            self._entries |= {entry.symbol.id: entry for entry in self._reader.entries_by("id", missing)}
            parents = {self._entries[each].symbol.parent for each in missing if each in self._entries}
            self._load_entries(parent for parent in parents if parent and "::" in parent)

    def _load_values(self, sources: Iterable[str]) -> None:
        known = (self._entries[each].symbol for each in sources if each in self._entries and each not in self._values)
        if scopes := {symbol.id for symbol in known if symbol.kind in (*TYPES, "module")}:
            self._values |= {each: [] for each in scopes}
            for entry in self._reader.entries_by("parent", scopes):
                if entry.symbol.kind in _HOLDERS:
                    self._values[entry.symbol.parent or ""].append(entry)

    def _is_local(self, symbol: str) -> bool:
        return symbol in self._entries and "local" in self._entries[symbol].traits

    def _is_decorated(self, symbol: str) -> bool:
        return symbol in self._entries and self._entries[symbol].start_line < self._entries[symbol].symbol.line


def spread(
    reader: Reader, starts: Sequence[str], extra: Mapping[str, Sequence[Link]], least: float, depth: int | None
) -> tuple[dict[str, Step], set[str]]:
    """The nearest path to each dependent that is sure enough, and the others that are one faint edge away.

    `extra` holds links that the graph lacks, as to a removed symbol.
    """
    steps: dict[str, Step] = {}
    faint = set()
    best = dict.fromkeys(starts, 1.0)
    # An override depends on its base's contract, and a writer on its field's; neither on all that those depend on.
    contracts = set(starts)
    # A module goes on only to those who run it, as a view does a template. Its importers do not depend on all that
    # its top level names.
    best_run = dict(best)
    frontier, distance = dict(best), 0
    while frontier and distance != depth:
        distance += 1
        level: dict[str, float] = {}
        for target, links in _links_into(reader, frontier).items():
            for source, relation, own in (*links, *extra.get(target, ())):
                if relation in ("overrides", "write") and target not in contracts:
                    continue
                if "::" not in target and relation not in CALLS and distance > 1:
                    continue
                confidence = min(frontier[target], own) if relation == "name" else frontier[target] * own
                if confidence < least:
                    faint.add(source)
                    continue
                if relation == "overrides":
                    contracts.add(source)
                step = steps.get(source)
                if source not in best or (step and step.distance == distance and confidence > step.confidence):
                    steps[source] = Step(distance, confidence, target, relation)
                if confidence > best.get(source, -1):
                    best[source] = confidence
                    if "::" in source:
                        level[source] = confidence
                if confidence > best_run.get(source, -1) and _runs_with(reader, source, relation, target):
                    best_run[source] = level[source] = confidence
        frontier = level
    return steps, faint - best.keys()


def _runs_with(reader: Reader, source: str, relation: str, target: str) -> bool:
    """Whether the source is a file that others run, and that uses the target then. A link to a route runs nothing."""
    if "::" in source or relation == "import" or source not in reader.kept(_run_files):
        return False
    return relation != "dispatch" or target not in reader.kept(_handlers)


def _run_files(reader: Reader) -> set[str]:
    """The templates that are rendered, and the components that are a whole file."""
    query = f"SELECT path FROM file_rows INTERSECT SELECT target FROM edge_rows WHERE {among('kind', CALLS)}"
    return {path for (path,) in reader.rows(query)}


def _handlers(reader: Reader) -> set[str]:
    return {handler for (handler,) in reader.rows("SELECT DISTINCT handler FROM route_rows")}


def _links_into(reader: Reader, targets: Iterable[str]) -> dict[str, list[Link]]:
    """With the calls of a class, for its constructor."""
    incoming, hierarchy = reader.kept(_Incoming), reader.kept(Hierarchy)
    classes = {each: reader.kept(_called_as, each) if each in hierarchy.constructed else [] for each in targets}
    incoming.load([*classes, *(other for found in classes.values() for other in found)])
    links = {}
    for target, others in classes.items():
        calls = [link for other in others for link in incoming.links[other] if link.relation in CALLS]
        links[target] = [*incoming.links[target], *calls]
    return links


def _called_as(reader: Reader, constructor: str) -> list[str]:
    return reader.kept(Hierarchy).called_as(constructor)
