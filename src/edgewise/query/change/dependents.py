"""All that depends on some symbols, however indirectly."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from edgewise.errors import UsageError
from edgewise.model import LIKELY, SURE, Symbol
from edgewise.query.change.records import Dependent
from edgewise.query.hierarchy import VALUES, Hierarchy, Tests, hiders
from edgewise.query.naming import last_name
from edgewise.query.reader import LINKS, Reader, checked_confidence, checked_limit
from edgewise.query.sources import Owners, Sources
from edgewise.query.usage.relations import CALLS, USES, awaiting, named_places, open_sites
from edgewise.query.usage.unseen import Lookalikes, unseen_runners


class Link(NamedTuple):
    """The surest edge of one kind from `source` to some symbol."""

    source: str
    relation: str
    confidence: float


class _Step(NamedTuple):
    distance: int
    confidence: float
    via: str
    relation: str


class _Incoming:
    """The links into symbols, read a level at a time and kept, so a large index is never loaded whole."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self.links: dict[str, list[Link]] = {}

    def load(self, ids: Iterable[str]) -> None:
        missing = [each for each in ids if each not in self.links]
        if missing:
            surest: dict[tuple[str, str, str], float] = {}
            for source, kind, confidence, outcome, target in self._reader.lookup(LINKS, "target", missing):
                if outcome != "external" and confidence > surest.get((target, source, kind), -1):
                    surest[target, source, kind] = confidence
            self.links |= {each: [] for each in missing}
            for target in missing:
                for method in self._reader.kept(hiders).get(target, ()):
                    surest.setdefault((target, method, "overrides"), SURE)
            surest |= dict.fromkeys(self._by_shape(missing), LIKELY)
            for (target, source, kind), confidence in sorted(surest.items()):
                self.links[target].append(Link(source, kind, confidence))

    def _by_shape(self, targets: Sequence[str]) -> Iterator[tuple[str, str, str]]:
        """What fits a structural type depends on it, and the callers of its members on what fits them."""
        alike = self._reader.kept(Lookalikes)
        for target in targets:
            yield from ((target, each, "name") for each in alike.fitting.get(target, ()))
            for source, kind, confidence, *_ in (
                self._reader.lookup(LINKS, "target", alike.fitted[target]) if alike.fitted.get(target) else ()
            ):
                if kind in ("call", "reference") and confidence >= LIKELY:
                    yield target, source, "name"


def dependents(
    reader: Reader,
    changed: Sequence[str],
    min_confidence: float,
    limit: int | None,
    depth: int | None,
    *,
    lost: Mapping[str, Sequence[Link]] = {},
    touched: Iterable[str] = (),
    warnings: Sequence[str] = (),
) -> dict[str, Any]:
    """The fields of an `Impact`. `lost` holds links that the graph lacks, as to a removed symbol.

    `touched` are further changed symbols, on which nothing is taken to depend.
    """
    if depth is not None and depth < 1:
        raise UsageError(f"the depth must be 1 or more, not {depth}")
    values = [symbol for symbol in reader.symbols_by("id", changed) if symbol.kind in VALUES]
    sources, tests = Sources(reader), reader.kept(Tests)
    extra = defaultdict(list, {target: list(links) for target, links in lost.items()})
    for target, link in _readers(reader, sources, values):
        extra[target].append(link)
    steps, faint = _spread(reader, [*changed, *lost], extra, checked_confidence(min_confidence), depth)
    order = sorted(steps, key=lambda each: (steps[each].distance, -steps[each].confidence, each))
    shown = order[: checked_limit(limit)]
    symbols = {symbol.id: symbol for symbol in reader.symbols_by("id", shown)}
    results = []
    for each in (symbols[id] for id in shown if id in symbols):
        distance, confidence, via, relation = steps[each.id]
        place = each.id, each.kind, each.path, each.line
        results.append(Dependent(*place, distance, round(confidence, 4), via, relation, tests.holds(each.id)))
    unresolved, pending = open_sites(reader, {last_name(each) for each in changed if "::" in each}, USES, changed)
    notes = [*warnings, *named_places(unresolved, min_confidence), *awaiting(pending), *sources.warnings]
    if len(changed) == 1:
        for entry in reader.entries_by("id", changed):
            notes += [f"{entry.symbol.id}: {note}" for note in unseen_runners(reader, entry, has_users=bool(steps))]
    if values:
        notes.append("the readers of a variable, constant or field are found by its name, in files that import it")
    files = {each.partition("::")[0] for each in (*order, *changed, *touched) if tests.holds(each)}
    counts = {"total": len(order), "possible": faint, "unresolved": len(unresolved)}
    return reader.common(results, None, notes) | counts | {"tests": tuple(sorted(files))}


def _spread(
    reader: Reader, starts: Sequence[str], extra: Mapping[str, Sequence[Link]], least: float, depth: int | None
) -> tuple[dict[str, _Step], int]:
    """The nearest path to each dependent that is sure enough, and how many more are one faint edge away."""
    incoming, hierarchy, fixtures = reader.kept(_Incoming), reader.kept(Hierarchy), reader.kept(_fixture_users)
    steps: dict[str, _Step] = {}
    faint = set()
    best = dict.fromkeys(starts, 1.0)
    # An override depends on its base's contract, and not on all that the base's body depends on.
    contracts = set(starts)
    frontier, distance = dict(best), 0
    while frontier and distance != depth:
        distance += 1
        others = {each: hierarchy.called_as(each) for each in frontier if each in hierarchy.constructed}
        incoming.load([*frontier, *(other for found in others.values() for other in found)])
        level: dict[str, float] = {}
        for target, so_far in frontier.items():
            links = [*incoming.links[target], *extra.get(target, ()), *fixtures.get(target, ())]
            links += [
                link for each in others.get(target, ()) for link in incoming.links[each] if link.relation in CALLS
            ]
            for source, relation, confidence in links:
                if relation == "overrides" and target not in contracts:
                    continue
                confidence = min(so_far, confidence) if relation == "name" else so_far * confidence
                if confidence < least:
                    faint.add(source)
                    continue
                if relation == "overrides":
                    contracts.add(source)
                step = steps.get(source)
                if source not in best or (step and step.distance == distance and confidence > step.confidence):
                    steps[source] = _Step(distance, confidence, target, relation)
                if confidence > best.get(source, -1):
                    best[source] = confidence
                    # Those who import a module do not thereby depend on all that its top level names.
                    if "::" in source:
                        level[source] = confidence
        frontier = level
    return steps, len(faint - best.keys())


def _readers(reader: Reader, sources: Sources, values: Sequence[Symbol]) -> Iterator[tuple[str, Link]]:
    """Reads of a variable have no edge, so its name is looked for."""
    by_file = defaultdict(list)
    for value in values:
        by_file[value.path].append(value)
    for path, own in by_file.items():
        names = defaultdict(list)
        for value in own:
            names[value.name].append(value.id)
        found = sources.naming(path, names)
        owners = Owners(reader, (file for file, _, _ in found))
        defined = {(value.path, value.line, value.name) for value in own}
        for file, number, name in (each for each in found if each not in defined):
            yield from ((target, Link(owners.at(file, number), "name", LIKELY)) for target in names[name])


def _fixture_users(reader: Reader) -> dict[str, list[Link]]:
    """A test framework hands a fixture to the tests, in its folder or below, that have a parameter of its name."""
    rows = reader.rows(
        """WITH functions AS (
            SELECT id, name, path, parameters, traits FROM symbol_rows WHERE parameters IS NOT NULL
                AND path IN (SELECT path FROM symbol_rows WHERE kind = 'module' AND contains(traits, 'test'))
        ), takers AS (
            SELECT id, path, unnest(regexp_extract_all(parameters, '\\["([^"]*)"', 1)) AS name FROM functions
            WHERE contains(traits, 'test') OR contains(traits, 'decorated')
        )
        SELECT f.id, t.id FROM functions f JOIN takers t USING (name)
        WHERE contains(f.traits, 'decorated') AND (f.path = t.path OR (
            starts_with(t.path, parse_dirpath(f.path))
            AND f.path NOT IN (SELECT path FROM functions WHERE contains(traits, 'test'))))
        ORDER BY ALL"""
    )
    users = defaultdict(list)
    for fixture, user in rows:
        users[fixture].append(Link(user, "name", LIKELY))
    return users
