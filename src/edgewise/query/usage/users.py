"""`callers`, `references`, `callees` and `implementations`. A target is a symbol, or the name of something outside."""

from collections.abc import Iterable, Sequence

from edgewise.errors import UsageError
from edgewise.model import Edge, Symbol
from edgewise.query.denials.blindspots import caveats
from edgewise.query.denials.records import Way
from edgewise.query.hierarchy import DERIVES, TYPES, VALUES, Hierarchy, Tests, derivations, hiders
from edgewise.query.lookalikes import Lookalikes
from edgewise.query.naming import last_name
from edgewise.query.reader import Reader, among, edge_order
from edgewise.query.usage.records import Relations
from edgewise.query.usage.relations import CALLS, MOST_PLACES, USES, Found, incoming, open_sites, outgoing, position
from edgewise.query.usage.trees import Growth, tree
from edgewise.wording import counted, first_few


def callers(
    reader: Reader,
    target: Symbol | str,
    min_confidence: float,
    limit: int | None,
    depth: int = 1,
    with_arg: Sequence[str] = (),
    without_arg: Sequence[str] = (),
) -> Relations:
    found = _uses_of(reader, target, CALLS)
    if isinstance(target, Symbol):
        used = with_users(reader, found, [target], min_confidence)
        found.warnings += caveats(reader, [target.id], used=used)[target.id]
        if target.kind in (*VALUES, "module") and not found.edges[target.id]:
            # Whoever asks this of a field or a file wants its users, and would take "No callers" for none.
            users = references(reader, target, (), min_confidence, 1)
            if users.total or users.possible:
                found.warnings.append(f"this {target.kind} is used in other ways, which `references` lists")
    if with_arg or without_arg:
        from edgewise.query.usage.arguments import keep_passing

        keep_passing(reader, found, with_arg, without_arg, keep_doubtful=min_confidence == 0)

    def deeper(ids: list[str]) -> Found:
        return incoming(reader, [each for each in reader.symbols_by("id", ids) if each.kind != "module"], CALLS)

    return tree(reader, _id(target), found, min_confidence, limit, Growth(depth, lambda edge: edge.source, deeper))


def references(
    reader: Reader, target: Symbol | str, kinds: Sequence[str], min_confidence: float, limit: int | None
) -> Relations:
    for kind in kinds:
        if kind not in USES:
            raise UsageError(f"{kind!r} is not a kind of edge; choose from {', '.join(USES)}")
    kinds = kinds or USES
    found = _uses_of(reader, target, kinds)
    if isinstance(target, Symbol):
        if target.id == target.path and "import" in kinds:
            from edgewise.query.usage.importers import add_importers

            add_importers(reader, target, found)
        used = with_users(reader, found, [target], min_confidence)
        listed = [Way.VALUE] if "reference" in kinds or "call" not in kinds else []
        found.warnings += caveats(reader, [target.id], used=used, listed=listed, by_name=True)[target.id]
    return tree(reader, _id(target), found, min_confidence, limit)


def callees(reader: Reader, symbol: Symbol, min_confidence: float, limit: int | None, depth: int = 1) -> Relations:
    def calls_of(ids: list[str]) -> Found:
        return outgoing(reader, ids, with_unresolved=min_confidence == 0, classes=depth > 1 or symbol.kind in TYPES)

    def inside(edge: Edge) -> str | None:
        return edge.target if edge.target_path else None

    found = calls_of([symbol.id])
    members = [each for each in reader.entries_by("parent", [symbol.id]) if each.symbol.kind not in VALUES]
    if symbol.kind in (*TYPES, "module"):
        if any("constructor" not in each.traits for each in members):
            found.warnings.append(f"the calls in the members of this {symbol.kind} are not listed; ask for each")
    elif members and not found.edges[symbol.id]:
        names = first_few([each.symbol.name for each in members])
        found.warnings.append(f"the calls in the functions inside it are not listed; ask for each: {names}")
    return tree(reader, symbol.id, found, min_confidence, limit, Growth(depth, inside, calls_of, outwards=True))


def implementations(reader: Reader, target: Symbol | str, min_confidence: float, limit: int | None) -> Relations:
    """One edge for each subtype or override, however deep; its `source` is that subtype or override."""
    subject = _id(target)
    reached = {edge.source: edge for edge in _unaccounted(reader, target, DERIVES)}
    mixed_in = {subject}
    frontier, names = [subject, *reached], {last_name(target) if isinstance(target, str) else target.name}
    while frontier:
        hiding = [method for each in frontier for method in reader.kept(hiders).get(each, ())]
        edges = derivations(reader, "target", frontier) + derivations(reader, "source", hiding)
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
        found.warnings.append(f"these fit it by their names, without declaring it: {first_few(alike, MOST_PLACES)}")
    found.unresolved, found.pending = open_sites(reader, names, DERIVES, [subject, *reached])
    if isinstance(target, Symbol) and not reached:
        from edgewise.query.denials.subtypes import unseen_subtypes

        found.warnings += unseen_subtypes(reader, target)
        if target.kind == "method" and target.parent:
            # A class whose base is not known may derive from the method's class, and override it.
            heirs = [target.parent, *reader.kept(Hierarchy).derived.get(target.parent, ())]
            found.unresolved |= open_sites(reader, map(last_name, heirs), DERIVES, heirs)[0]
    return tree(reader, subject, found, min_confidence, limit)


def with_users(reader: Reader, found: Found, symbols: Iterable[Symbol], least: float) -> set[str]:
    """Those that something uses, apart from themselves and, unless they are among tests, from tests."""

    def is_user(source: str, symbol: Symbol) -> bool:
        is_itself = source == symbol.id or source.startswith(f"{symbol.id}.")
        return not is_itself and (symbol.test or not reader.kept(Tests).holds(source))

    return {
        symbol.id
        for symbol in symbols
        if any(edge.confidence >= least and is_user(edge.source, symbol) for edge in found.edges.get(symbol.id, ()))
    }


def _id(target: Symbol | str) -> str:
    return target if isinstance(target, str) else target.id


def _uses_of(reader: Reader, target: Symbol | str, kinds: Sequence[str]) -> Found:
    if isinstance(target, Symbol):
        return incoming(reader, [target], kinds)
    edges = reader.edges(f"target = ? AND outcome = 'external' AND {among('kind', kinds)}", target)
    spelled = _unaccounted(reader, target, kinds)
    found = Found({target: sorted(edges + spelled, key=edge_order)})
    found.unresolved, found.pending = open_sites(reader, [last_name(target)], kinds, [target], outside=True)
    if spelled:
        sites = counted(len(spelled), "site")
        found.warnings.append(f"no file or known library accounts for the import of this name at {sites}")
    return found


def _unaccounted(reader: Reader, target: Symbol | str, kinds: Sequence[str]) -> list[Edge]:
    """The unresolved sites whose import spells an outside name."""
    if isinstance(target, Symbol):
        return []
    query = f"""SELECT path, line, "column", source FROM edge_rows
        WHERE target = ? AND outcome = 'unresolved' AND {among("kind", kinds)}"""
    sites = {(path, line, column): source for path, line, column, source in reader.rows(query, target)}
    edges = reader.edges_by("source", sites.values(), kinds) if sites else []
    return [edge for edge in edges if edge.outcome == "unresolved" and position(edge) in sites]
