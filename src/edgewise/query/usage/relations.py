"""Who uses a symbol, what it uses, and what derives from it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field

from edgewise.errors import UsageError
from edgewise.model import SURE, Edge, Symbol
from edgewise.query.hierarchy import DERIVES, TYPES, VALUES, Hierarchy, closure, hiders
from edgewise.query.naming import last_name
from edgewise.query.reader import SITES, Reader, among, checked_confidence, checked_limit, edge_order
from edgewise.query.sources import Sources
from edgewise.query.usage.records import Detail, Relations
from edgewise.query.usage.unseen import Lookalikes, through_contracts, unseen_callers
from edgewise.wording import counted, first_few

CALLS = ("call", "dispatch")
USES = (*CALLS, *DERIVES, "reference", "type_ref", "import")

Position = tuple[str, int, int]

_MOST_OVERRIDES = 5
_OVERRIDES_WHEN_FOLDED = 3
_MOST_PLACES = 15


@dataclass
class Found:
    """The edges of some symbols, by symbol, and what is not known of them."""

    edges: dict[str, list[Edge]] = field(default_factory=lambda: defaultdict(list))
    doubtful: int = 0
    unresolved: set[Position] = field(default_factory=set)
    pending: int = 0
    warnings: list[str] = field(default_factory=list)


@dataclass(eq=False)
class _Node:
    edge: Edge
    depth: int
    folded: int = 0
    children: list["_Node"] = field(default_factory=list)


def position(edge: Edge) -> Position:
    return edge.path, edge.line, edge.column


def callers(
    reader: Reader,
    target: Symbol | str,
    min_confidence: float,
    limit: int | None,
    depth: int = 1,
    with_arg: Sequence[str] = (),
    without_arg: Sequence[str] = (),
) -> Relations:
    first = _uses_of(reader, target, CALLS)
    for entry in reader.entries_by("id", [target.id]) if isinstance(target, Symbol) else ():
        has_callers = any(edge.confidence >= min_confidence for edge in first.edges[entry.symbol.id])
        first.warnings += unseen_callers(reader, entry, has_callers=has_callers)
    if with_arg or without_arg:
        from edgewise.query.usage.arguments import keep_passing

        keep_passing(reader, first, with_arg, without_arg, keep_doubtful=min_confidence == 0)

    def deeper(ids: list[str]) -> Found:
        return incoming(reader, [each for each in reader.symbols_by("id", ids) if each.kind != "module"], CALLS)

    return _tree(reader, _id(target), first, deeper, lambda edge: edge.source, min_confidence, limit, depth)


def references(reader: Reader, target: Symbol | str, min_confidence: float, limit: int | None) -> Relations:
    found = _uses_of(reader, target, USES)
    if isinstance(target, Symbol) and target.kind in VALUES:
        found.warnings.append(
            f"not every read and write of a {target.kind} is recorded; `find --text` searches for {target.name}"
        )
    for entry in reader.entries_by("id", [target.id]) if isinstance(target, Symbol) else ():
        found.warnings += through_contracts(reader, entry)
    return _flat(reader, _id(target), found, min_confidence, limit)


def callees(reader: Reader, symbol: Symbol, min_confidence: float, limit: int | None, depth: int = 1) -> Relations:
    def calls_of(ids: list[str]) -> Found:
        return outgoing(reader, ids, with_unresolved=min_confidence == 0, classes=depth > 1 or symbol.kind in TYPES)

    def inside(edge: Edge) -> str | None:
        return edge.target if edge.target_path else None

    first = calls_of([symbol.id])
    if symbol.kind in (*TYPES, "module"):
        members = reader.entries_by("parent", [symbol.id])
        if any(each.symbol.kind not in VALUES and "constructor" not in each.traits for each in members):
            first.warnings.append(f"the calls in the members of this {symbol.kind} are not listed; ask for each")
    return _tree(reader, symbol.id, first, calls_of, inside, min_confidence, limit, depth, fold=True)


def implementations(reader: Reader, target: Symbol | str, min_confidence: float, limit: int | None) -> Relations:
    """One edge for each subtype or override, however deep; its `source` is that subtype or override."""
    subject = _id(target)
    reached: dict[str, Edge] = {}
    mixed_in = {subject}
    frontier, names = [subject], {last_name(target) if isinstance(target, str) else target.name}
    while frontier:
        hiding = [method for each in frontier for method in reader.kept(hiders).get(each, ())]
        edges = reader.edges_by("target", frontier, DERIVES) + reader.edges_by("source", hiding, DERIVES)
        frontier = [method for method in hiding if method not in mixed_in]
        mixed_in.update(frontier)
        for edge in sorted(edges, key=lambda edge: -edge.confidence):
            known = reached.get(edge.source)
            if edge.source != subject and (known is None or known.confidence < min_confidence <= edge.confidence):
                reached[edge.source] = edge
                if edge.confidence >= min_confidence:
                    frontier.append(edge.source)
                    names.add(last_name(edge.source))
    found = Found({subject: sorted(reached.values(), key=edge_order)})
    if edgeless := sorted(mixed_in - {subject, *reached}):
        found.warnings.append(f"also overridden, in classes with several bases, by {', '.join(edgeless)}")
    fitting = reader.kept(Lookalikes).fitting
    if alike := sorted({each for base in (subject, *reached) for each in fitting.get(base, ())} - {subject, *reached}):
        found.warnings.append(f"these fit it by their names, without declaring it: {first_few(alike, _MOST_PLACES)}")
    found.unresolved, found.pending = open_sites(reader, names, DERIVES, [subject, *reached])
    return _flat(reader, subject, found, min_confidence, limit)


def incoming(reader: Reader, symbols: Sequence[Symbol], kinds: Sequence[str]) -> Found:
    """The sites that use each symbol. Reading a property, or calling a variable's value, counts as a call of it."""
    found = Found()
    stands_for = defaultdict(list)
    traits = {entry.symbol.id: entry.traits for entry in reader.entries_by("id", (symbol.id for symbol in symbols))}
    for symbol in symbols:
        if symbol.kind in TYPES or "constructor" in traits[symbol.id]:
            for other in reader.kept(Hierarchy).called_as(symbol.id):
                stands_for[other].append(symbol.id)
    own = {symbol.id for symbol in symbols}
    properties = {id for id, marks in traits.items() if "property" in marks}
    variables = {symbol.id for symbol in symbols if symbol.kind in VALUES} - properties
    wanted = (*kinds, "reference") if properties or variables else kinds
    edges = reader.edges_by("target", [*own, *stands_for], wanted)
    called = _called_sites(reader, among("target", variables)) if variables else set()
    for edge in _once(edge for edge in edges if edge.target_path):
        target = edge.target or ""
        if target in own and (edge.kind in kinds or target in properties or position(edge) in called):
            found.edges[target].append(edge)
        if edge.kind in CALLS:
            for each in stands_for.get(target, ()):
                found.edges[each].append(edge)
    names = {symbol.name for symbol in symbols} | {last_name(other) for other in stands_for}
    found.unresolved, found.pending = open_sites(reader, names, wanted if properties else kinds, [*own, *stands_for])
    return found


def outgoing(reader: Reader, ids: Sequence[str], *, with_unresolved: bool, classes: bool) -> Found:
    """The calls that each symbol makes. With `classes`, those of a class include its constructors'."""
    found = Found()
    runs_for = defaultdict(list)
    for identifier in ids:
        for source in (identifier, *(reader.kept(Hierarchy).run_by(identifier) if classes else ())):
            runs_for[source].append(identifier)
    edges = reader.edges_by("source", runs_for, (*CALLS, "reference"))
    called = {position(edge) for edge in edges if edge.kind == "call"}
    properties = reader.kept(_properties) if any(edge.kind == "reference" for edge in edges) else set()
    edges = [edge for edge in edges if edge.kind in CALLS or edge.target in properties or position(edge) in called]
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
    sites = reader.lookup(SITES, "name", names)
    for path, line, column, kind, target, pending, capped, outcome, _, confidence, _ in sites:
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
    return [f"the unresolved sites are at {first_few(places, _MOST_PLACES)}"] if places and not least else []


def awaiting(sites: int) -> list[str]:
    return [f"{counted(sites, 'site')} that could change this answer still await a language server"] if sites else []


def _id(target: Symbol | str) -> str:
    return target if isinstance(target, str) else target.id


def _uses_of(reader: Reader, target: Symbol | str, kinds: Sequence[str]) -> Found:
    if isinstance(target, Symbol):
        return incoming(reader, [target], kinds)
    found = Found({target: reader.edges(f"target = ? AND outcome = 'external' AND {among('kind', kinds)}", target)})
    found.unresolved, found.pending = open_sites(reader, [last_name(target)], kinds, [target], outside=True)
    return found


def _properties(reader: Reader) -> set[str]:
    return {id for (id,) in reader.rows("SELECT id FROM symbol_rows WHERE contains(traits, 'property')")}


def _called_sites(reader: Reader, condition: str) -> Collection[tuple[object, ...]]:
    sites = 'SELECT path, line, "column" FROM all_edge_rows WHERE'
    return set(reader.rows(f"{sites} {condition} INTERSECT {sites} kind = 'call'"))


def _once(edges: Iterable[Edge]) -> list[Edge]:
    """Of the edges from one site to one target, the surest, and a call before the other kinds."""
    best: dict[tuple[Position, str | None], Edge] = {}
    for edge in edges:
        key = position(edge), edge.target
        if key not in best or edge.confidence > best[key].confidence:
            best[key] = edge
    return list(best.values())


def _flat(reader: Reader, subject: str, found: Found, min_confidence: float, limit: int | None) -> Relations:
    return _tree(reader, subject, found, lambda _: Found(), lambda _: None, min_confidence, limit, 1)


def _tree(
    reader: Reader,
    subject: str,
    found: Found,
    deeper: Callable[[list[str]], Found],
    other_end: Callable[[Edge], str | None],
    min_confidence: float,
    limit: int | None,
    depth: int,
    *,
    fold: bool = False,
) -> Relations:
    """Each symbol is expanded once, where it is nearest. The limit keeps the nearest edges."""
    if depth < 1:
        raise UsageError(f"the depth must be 1 or more, not {depth}")
    least, most = checked_confidence(min_confidence), checked_limit(limit)
    top: list[_Node] = []
    frontier, seen = {subject: top}, {subject}
    total = possible = pending = 0
    unresolved: set[Position] = set()
    warnings = found.warnings
    for level in range(1, depth + 1):
        found = deeper(list(frontier)) if level > 1 else found
        possible += found.doubtful
        unresolved |= found.unresolved
        pending += found.pending
        parents, frontier = frontier, {}
        for identifier, children in parents.items():
            edges = [edge for edge in found.edges.get(identifier, ()) if edge.confidence >= least]
            possible += len(found.edges.get(identifier, ())) - len(edges)
            total += len(edges)
            children += _folded(edges, level) if fold and most else [_Node(edge, level) for edge in edges]
            for node in children:
                if (end := other_end(node.edge)) and end not in seen:
                    seen.add(end)
                    frontier[end] = node.children
        if not frontier:
            break
    nodes = _in_tree_order(top, most)
    sources, through = Sources(reader), _static_targets(reader, [node.edge for node in nodes])
    details = tuple(
        Detail(node.depth, sources.line(*position(node.edge)), through.get(node.edge), node.folded) for node in nodes
    )
    notes = [*warnings, *([] if fold else named_places(unresolved, least)), *awaiting(pending), *sources.warnings]
    common = reader.common([node.edge for node in nodes], None, notes, total=total)
    return Relations(**common, possible=possible, unresolved=len(unresolved), subject=subject, details=details)


def _is_override(edge: Edge) -> bool:
    return edge.kind == "dispatch" and edge.evidence == "override"


def _folded(edges: list[Edge], depth: int) -> list[_Node]:
    """A call with many overrides keeps the first few, so that it does not crowd out the other calls."""
    widths = Counter(position(edge) for edge in edges if _is_override(edge))
    kept: Counter[Position] = Counter()
    nodes = []
    for edge in edges:
        site = position(edge)
        if not _is_override(edge) or widths[site] <= _MOST_OVERRIDES:
            nodes.append(_Node(edge, depth))
        elif kept[site] < _OVERRIDES_WHEN_FOLDED:
            kept[site] += 1
            nodes.append(_Node(edge, depth, widths[site] - kept[site] if kept[site] == _OVERRIDES_WHEN_FOLDED else 0))
    return nodes


def _in_tree_order(top: list[_Node], most: int | None) -> list[_Node]:
    nearest = list(top)
    for node in nearest:
        nearest += node.children
    kept = set(nearest[:most])
    ordered, waiting = [], top[::-1]
    while waiting:
        if (node := waiting.pop()) in kept:
            ordered.append(node)
            waiting += node.children[::-1]
    return ordered


def _static_targets(reader: Reader, edges: Sequence[Edge]) -> dict[Edge, str]:
    overrides = [edge for edge in edges if _is_override(edge)]
    if not overrides:
        return {}
    rows = reader.lookup(SITES, "name", (edge.name for edge in overrides))
    candidates = defaultdict(list)
    for row in sorted((row for row in rows if row[8] is not None), key=lambda row: (-row[9], row[4])):
        candidates[row[:3]].append(row[4])
    found: dict[Edge, str] = {}
    for edge in overrides:
        targets = candidates[position(edge)]
        if len(targets) > 1:
            bases = closure([edge.target or ""], reader.kept(Hierarchy).bases)
            targets = [each for each in targets if each in bases]
        found |= {edge: targets[0]} if targets else {}
    return found


def chain(reader: Reader, subject: str, edges: Sequence[Edge], warnings: Sequence[str], **counts: int) -> Relations:
    """Edges that follow each other, as an answer."""
    sources, through = Sources(reader), _static_targets(reader, edges)
    details = tuple(Detail(n, sources.line(*position(edge)), through.get(edge)) for n, edge in enumerate(edges, 1))
    common = reader.common(edges, None, [*warnings, *sources.warnings], **counts)
    return Relations(**common, subject=subject, details=details)
