"""Edges as an answer: in a tree or a chain, each with its line of source."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from edgewise.errors import UsageError
from edgewise.model import Edge
from edgewise.query.hierarchy import Hierarchy, closure
from edgewise.query.reader import Reader, Table, checked_confidence, checked_limit
from edgewise.query.sources import Sources
from edgewise.query.usage.records import Detail, Relations
from edgewise.query.usage.relations import Found, Position, awaiting, doubted, named_places, position

_MOST_OVERRIDES = 5
_OVERRIDES_WHEN_FOLDED = 3
_STATIC_TARGETS = Table(("path", "line", "column", "target", "confidence", "receiver", "source"), "edge_rows")


@dataclass(frozen=True)
class Growth:
    """How a tree goes on: `other_end` gives the symbol that an edge leads to, and `deeper` the edges of those."""

    depth: int
    other_end: Callable[[Edge], str | None]
    deeper: Callable[[list[str]], Found]
    outwards: bool = False


@dataclass(eq=False)
class _Node:
    edge: Edge
    depth: int
    folded: int = 0
    children: list["_Node"] = field(default_factory=list)


_FLAT = Growth(1, lambda _: None, lambda _: Found())


def tree(
    reader: Reader, subject: str, found: Found, min_confidence: float, limit: int | None, growth: Growth = _FLAT
) -> Relations:
    """Each symbol is expanded once, where it is nearest. The limit keeps the nearest edges."""
    if growth.depth < 1:
        raise UsageError(f"the depth must be 1 or more, not {growth.depth}")
    least, most = checked_confidence(min_confidence), checked_limit(limit)
    top: list[_Node] = []
    frontier, seen = {subject: top}, {subject}
    total = pending = 0
    possible: list[Position] = []
    unresolved: set[Position] = set()
    warnings, unjudged = list(found.warnings), found.doubtful
    for level in range(1, growth.depth + 1):
        if level > 1:
            found = growth.deeper(list(frontier))
        unresolved |= found.unresolved
        pending += found.pending
        parents, frontier = frontier, {}
        for identifier, children in parents.items():
            own = found.edges.get(identifier, ())
            # An unresolved site is among the edges only where it was asked for.
            edges = [edge for edge in own if edge.confidence >= least or edge.outcome == "unresolved"]
            possible += [position(edge) for edge in own if edge.confidence < least and edge.outcome != "unresolved"]
            total += len(edges)
            children += _folded(edges, level) if growth.outwards and most else [_Node(edge, level) for edge in edges]
            for node in children:
                end = growth.other_end(node.edge)
                if end and end not in seen:
                    seen.add(end)
                    frontier[end] = node.children
        if not frontier:
            break
    nodes = _in_tree_order(top, most)
    edges = [node.edge for node in nodes]
    sources, through = Sources(reader), _static_targets(reader, edges)
    details = tuple(
        Detail(node.depth, sources.line(*position(node.edge)), through.get(node.edge), node.folded) for node in nodes
    )
    if not growth.outwards:
        warnings += named_places(unresolved, least)
    common = reader.common(edges, None, [*warnings, *awaiting(pending), *sources.warnings], total=total)
    doubts = doubted(possible, unresolved)
    doubts["possible"] += unjudged
    return Relations(**common, **doubts, subject=subject, details=details)


def chain(reader: Reader, subject: str, edges: Sequence[Edge], warnings: Sequence[str], **doubts: object) -> Relations:
    """Edges that follow each other."""
    sources, through = Sources(reader), _static_targets(reader, edges)
    details = tuple(Detail(n, sources.line(*position(edge)), through.get(edge)) for n, edge in enumerate(edges, 1))
    common = reader.common(edges, None, [*warnings, *sources.warnings], **doubts)
    return Relations(**common, subject=subject, details=details)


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
            is_last = kept[site] == _OVERRIDES_WHEN_FOLDED
            nodes.append(_Node(edge, depth, widths[site] - kept[site] if is_last else 0))
    return nodes


def _in_tree_order(top: list[_Node], most: int | None) -> list[_Node]:
    nearest = list(top)
    for node in nearest:
        nearest += node.children
    kept = set(nearest[:most])
    ordered, waiting = [], top[::-1]
    while waiting:
        node = waiting.pop()
        if node in kept:
            ordered.append(node)
            waiting += node.children[::-1]
    return ordered


def _static_targets(reader: Reader, edges: Sequence[Edge]) -> dict[Edge, str]:
    """For each edge to an override, the base that its site names."""
    overrides = [edge for edge in edges if _is_override(edge)]
    if not overrides:
        return {}
    candidates = defaultdict(list)
    rows = reader.lookup(_STATIC_TARGETS, "source", (edge.source for edge in overrides))
    for path, line, column, target, confidence, receiver, _ in rows:
        if receiver is not None:
            candidates[path, line, column].append((-confidence, target))
    found = {}
    for edge in overrides:
        targets = [target for _, target in sorted(candidates[position(edge)])]
        if len(targets) > 1:
            bases = closure([edge.target or ""], reader.kept(Hierarchy).bases)
            targets = [each for each in targets if each in bases]
        if targets:
            found[edge] = targets[0]
    return found
