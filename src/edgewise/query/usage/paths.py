"""How one symbol reaches another."""

from collections.abc import Collection, Sequence

from edgewise.model import Edge, Symbol
from edgewise.query.hierarchy import TYPES, Hierarchy
from edgewise.query.naming import last_name
from edgewise.query.reader import Reader, among, checked_confidence
from edgewise.query.usage.records import Relations
from edgewise.query.usage.relations import CALLS, USES, awaiting, chain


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
    if isinstance(goal, Symbol) and start.id != goal.id:
        # One may lie inside the other: a class has still to reach its own method by a call.
        goals, starts = (goals - set(starts), starts) if start.id in goals else (goals, sorted(set(starts) - goals))
    reached: Collection[str] = ()
    for kinds in (CALLS, USES):
        edges, reached = _search(reader, starts, goals, kinds, least)
        if edges:
            mixed = [] if kinds == CALLS else ["no chain of calls was found; this path has other kinds of edge"]
            return chain(reader, start.id, edges, mixed)
    faint = least > 0 and bool(_search(reader, starts, goals, USES, 0)[0])
    [(unresolved, pending)] = reader.rows(
        f"""SELECT count(DISTINCT (path, line, "column")) FILTER (capped OR outcome = 'unresolved'),
            count(DISTINCT (path, line, "column")) FILTER (pending)
        FROM all_edge_rows WHERE kind = 'call' AND {among("source", reached)}"""
    )
    name = last_name(goal) if isinstance(goal, str) else goal.name
    query = f"""SELECT path, line FROM all_edge_rows WHERE (capped OR outcome = 'unresolved') AND name = ?
        AND {among("source", reached)} ORDER BY ALL LIMIT 1"""
    named = [f"an unresolved site on the way names {name}: {file}:{line}" for file, line in reader.rows(query, name)]
    return chain(reader, start.id, [], [*named, *awaiting(pending)], possible=int(faint), unresolved=unresolved)


def _search(
    reader: Reader, starts: Sequence[str], goals: Collection[str], kinds: Sequence[str], least: float
) -> tuple[list[Edge], Collection[str]]:
    """The path, or none and all that was reached."""
    hierarchy = reader.kept(Hierarchy)
    # For each symbol, the confidence of its path and the last step: the source, and the target that led here.
    reached: dict[str, tuple[float, tuple[str, str] | None]] = dict.fromkeys(starts, (1.0, None))
    frontier, usable = list(starts), f"{among('kind', kinds)} AND confidence >= {least} AND target IS NOT NULL"
    while frontier:
        level: dict[str, tuple[float, tuple[str, str] | None]] = {}
        query = f"""SELECT source, target, max(confidence), bool_or({among("kind", CALLS)}) FROM all_edge_rows
            WHERE {among("source", frontier)} AND {usable} GROUP BY ALL"""
        for source, target, confidence, called in sorted(reader.rows(query)):
            confidence *= reached[source][0]
            for each in (target, *(hierarchy.run_by(target) if called else ())):
                if (each in goals or each not in reached) and confidence > level.get(each, (-1,))[0]:
                    level[each] = confidence, (source, target)
        if arrived := sorted((each for each in level if each in goals), key=lambda each: -level[each][0]):
            edges, step = [], level[arrived[0]][1]
            while step:
                found = reader.edges(f"source = ? AND target = ? AND {usable}", *step)
                edges.append(max(found, key=lambda edge: (edge.kind in CALLS, edge.confidence)))
                step = reached[step[0]][1]
            return edges[::-1], reached
        reached |= level
        frontier = list(level)
    return [], reached
