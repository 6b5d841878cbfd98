"""The sites whose target a change took away.

The new graph has only their names. So where some site may be one, the earlier version of the files around it is
indexed, and says what the site was bound to.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from edgewise.indexing.snapshot import Goal
from edgewise.model import LIKELY, Edge
from edgewise.query.change.breaks import break_at
from edgewise.query.change.changes import Diff
from edgewise.query.change.records import Break
from edgewise.query.change.versions import earlier_part, indexed
from edgewise.query.hierarchy import VALUES, Hierarchy
from edgewise.query.naming import last_name
from edgewise.query.reader import SITES, Reader, among
from edgewise.query.sources import Owners, Sources
from edgewise.query.usage.arguments import passed
from edgewise.query.usage.relations import position
from edgewise.syntax.facts import Definition, path_of


def orphans(reader: Reader, diff: Diff, sources: Sources) -> tuple[list[Break], list[Break]]:
    """The breaks, and the lines that cannot be judged."""
    mentions = _mentions(reader, diff, sources)
    owners = Owners(reader, (path for path, _, _ in mentions))
    unjudged = [
        Break(
            "reference",
            path,
            line,
            1,
            owners.at(path, line),
            gone.id,
            f"{_fate(diff, gone.id)}, and is named here",
            LIKELY,
        )
        for (path, line, _), gone in mentions.items()
        if gone.kind in VALUES
    ]
    # An overload's id holds its types, so one whose parameters changed is lost to the calls that do not fit.
    retyped = {old: new for old, new in diff.successor.items() if old != new}
    lost = {each.id for each in diff.gone} | retyped.keys()
    names = {diff.old[each].definition.name for each in lost}
    suspects = [edge for edge in _unbound(reader, diff, among("name", names)) if edge.kind != "reference"]
    methods = _unlinked_methods(reader, diff)
    paths = {edge.path for edge in suspects} | {path_of(each) for each in methods}
    paths |= {path for (path, _, _), gone in mentions.items() if gone.kind not in VALUES}
    if not paths:
        return [], unjudged
    with indexed(earlier_part(reader, diff.before, paths), Goal(1)) as access:
        old_edges = access.read(
            lambda earlier: earlier.edges(
                f"""target_path IS NOT NULL AND kind != 'dispatch' AND ({among("target", lost)}
                OR (kind = 'overrides' AND {among("source", methods)}))"""
            )
        )
    uses = [edge for edge in old_edges if edge.kind != "overrides"]
    unbound = _unbound(reader, diff, f"{among('path', paths)} AND {among('name', (edge.name for edge in uses))}")
    overrides = [edge for edge in old_edges if edge.kind == "overrides"]
    # A use as a value has an edge only while it has a target.
    unbound += _vanished(diff, uses, mentions, owners)
    breaks = [*_uses(reader, diff, uses, unbound), *_overrides(reader, diff, overrides), *_by_name(diff, suspects)]
    return breaks, unjudged


def _mentions(reader: Reader, diff: Diff, sources: Sources) -> dict[tuple[str, int, str], Definition]:
    """The unedited lines that name a symbol which is gone, where no site or definition of that name explains it."""
    by_file: dict[str, dict[str, Definition]] = defaultdict(dict)
    for each in diff.gone:
        # A field's name tells nothing while other symbols have it too.
        is_telling = each.kind != "field" or not reader.symbols_by("name", [each.name])
        if each.kind != "module" and "local" not in each.traits and is_telling:
            by_file[path_of(each.id)][each.name] = each
    found = {}
    for path, gone in by_file.items():
        sites = reader.lookup(SITES, "name", gone)
        explained = {(row[0], row[1], row[-1]) for row in sites}
        # Where the name is imported or defined, it may mean that.
        bound = {(row[0], row[-1]) for row in sites if row[3] == "import" and row[7] != "unresolved"}
        for symbol in reader.symbols_by("name", gone):
            explained.add((symbol.path, symbol.line, symbol.name))
            if symbol.kind == "field" or symbol.parent == symbol.path:
                bound.add((symbol.path, symbol.name))
        for file, line, name in sources.naming(path, gone):
            is_free = bound.isdisjoint([(file, name), (path, name)]) and (file, line, name) not in explained
            if is_free and diff.old_line(file, line):
                found[file, line, name] = gone[name]
    return found


def _vanished(
    diff: Diff, old_edges: list[Edge], mentions: Iterable[tuple[str, int, str]], owners: Owners
) -> Iterator[Edge]:
    """The earlier references at these lines, moved to where the lines are now."""
    lines = {(path, diff.old_line(path, line), name): line for path, line, name in mentions}
    for edge in old_edges:
        if edge.kind == "reference" and (line := lines.get((edge.path, edge.line, edge.name))):
            yield replace(edge, line=line, source=owners.at(edge.path, line))


def _unbound(reader: Reader, diff: Diff, condition: str) -> list[Edge]:
    """One edge for each site that is bound neither to a symbol nor to a library."""
    modules = {each.name for each in diff.gone if each.kind == "module"}
    modules |= {each.id.rpartition("/")[0].rpartition("/")[2] for each in diff.gone if each.kind == "module"}
    sites = defaultdict(list)
    for edge in reader.edges(f"kind NOT IN ('dispatch', 'overrides') AND {condition}"):
        sites[position(edge)].append(edge)

    def is_bound(edge: Edge) -> bool:
        if edge.outcome == "external" and edge.resolution == "syntactic":
            # The import of a module that is gone looks like that of a library.
            parts = (edge.target or "").replace("::", ".").replace("/", ".").split(".")
            return bool(edge.target) and edge.evidence != "foreign-name" and modules.isdisjoint(parts)
        return edge.outcome in ("resolved", "external")

    return [edges[0] for edges in sites.values() if not any(map(is_bound, edges))]


def _uses(reader: Reader, diff: Diff, old_edges: list[Edge], unbound: list[Edge]) -> Iterator[Break]:
    by_line, by_source = defaultdict(list), defaultdict(list)
    for edge in old_edges:
        by_line[edge.path, edge.line, edge.name].append(edge)
        by_source[diff.successor.get(edge.source, edge.source), edge.name, edge.kind].append(edge)
    arguments = passed(reader, (edge.path for edge in unbound), (edge.name for edge in unbound))
    for site in unbound:
        line = diff.old_line(site.path, site.line)
        earlier = by_line[site.path, line, site.name] if line else by_source[site.source, site.name, site.kind]
        if site.path not in diff.before:
            earlier = [edge for edge in earlier if edge.column == site.column]
        if not earlier:
            continue
        was = max(earlier, key=lambda edge: (edge.column == site.column, edge.confidence))
        target = was.target or ""
        # On an edited line, the name may now mean something else.
        confidence = was.confidence if line or site.kind == "import" else min(was.confidence, LIKELY)
        if any(each.id == target for each in diff.gone):
            yield break_at(site, target, _fate(diff, target), confidence)
            continue
        successor, call = diff.new[diff.successor[target]].definition, arguments.get(position(site))
        if call and successor.parameters is not None and (reason := call.misfit(successor.parameters)):
            yield break_at(site, successor.id, reason, confidence)


def _by_name(diff: Diff, suspects: list[Edge]) -> Iterator[Break]:
    """Any other open site of the name is a possible break."""
    gone = {each.name: each.id for each in diff.gone if each.kind not in VALUES}
    return (break_at(site, gone[site.name], _fate(diff, gone[site.name]), 0) for site in suspects if site.name in gone)


def _fate(diff: Diff, old_id: str) -> str:
    name, successor = diff.old[old_id].definition.name, diff.successor.get(old_id)
    if successor is None:
        return f"{name} was removed"
    return f"{name} was {'moved' if diff.new[successor].definition.name == name else 'renamed'} to {successor}"


def _unlinked_methods(reader: Reader, diff: Diff) -> set[str]:
    """The old ids of methods that may have overridden another, and now override nothing."""
    changed = [diff.old[c.old_id].definition for c in diff.changes if c.old_id and c.change != "body"]
    changed = [each for each in changed if each.kind == "method" and "constructor" not in each.traits]
    if not changed:
        return set()
    hierarchy, found = reader.kept(Hierarchy), set()
    entries = reader.entries(f"kind = 'method' AND {among('name', (each.name for each in changed))}")
    interfaces = {id for (id,) in reader.rows("SELECT id FROM symbol_rows WHERE kind = 'interface'")}
    for old in changed:
        successor = diff.successor.get(old.id)
        for symbol, *_ in (entry for entry in entries if entry.symbol.name == old.name):
            related = old.parent in hierarchy.bases or symbol.parent in hierarchy.bases
            # Where an override goes by its name alone, only a change of name can undo it.
            by_types = not interfaces.isdisjoint((old.parent, symbol.parent)) or (successor != old.id and related)
            if symbol.id != successor and by_types:
                found |= {diff.predecessor.get(symbol.id, symbol.id)} if symbol.id not in hierarchy.bases else set()
                found |= {old.id} if successor not in hierarchy.bases else set()
                found |= {symbol.id} if old.id in found else set()
    return found


def _overrides(reader: Reader, diff: Diff, old_edges: list[Edge]) -> Iterator[Break]:
    hierarchy = reader.kept(Hierarchy)
    changed = {change.old_id for change in diff.changes if change.change != "body"}

    def now(old_id: str) -> str:
        return diff.successor.get(old_id, old_id)

    ends = [now(each or "") for edge in old_edges for each in (edge.source, edge.target)]
    symbols = {symbol.id: symbol for symbol in reader.symbols_by("id", ends)}
    for edge in old_edges:
        base, override = now(edge.target or ""), symbols.get(now(edge.source))
        if override is None or override.id in hierarchy.bases or changed.isdisjoint((edge.source, edge.target)):
            continue
        if base in symbols and symbols[base].name == override.name:
            reason, confidence = f"no longer matches {last_name(base)} of its base", edge.confidence
        else:
            # Only some languages make it an error to override nothing.
            fate = _fate(diff, edge.target or "") if edge.target in changed else "it was renamed"
            reason, confidence = f"no longer overrides: {fate}", min(edge.confidence, LIKELY)
        yield Break("overrides", override.path, override.line, override.column, override.id, base, reason, confidence)
