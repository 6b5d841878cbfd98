"""Whether an override still matches its base."""

from collections.abc import Iterator, Sequence

from edgewise.binding.sites import Arguments
from edgewise.model import LIKELY, Edge
from edgewise.query.change.changes import Diff
from edgewise.query.change.records import Break
from edgewise.query.hierarchy import Hierarchy
from edgewise.query.naming import last_name
from edgewise.query.reader import Reader, among
from edgewise.query.usage.arguments import Parameters, positional
from edgewise.syntax.facts import Parameter


def mismatches(base: Parameters | None, override: Parameters | None, may_drop: bool) -> dict[str, str] | None:
    """The ways of calling a base that its override cannot take, each with the reason. None if that is unknown."""
    if base is None or override is None:
        return None

    def passing(given: Sequence[Parameter], spread: bool) -> Arguments:
        count = min(len(positional(base)), len(positional(override))) if may_drop else len(positional(given))
        return Arguments(count, tuple(each.name for each in given if each.passing == "keyword"), spread)

    # A base that takes anything may mean to leave the rest to its overrides.
    spread, required = any("rest" in each.passing for each in base), [each for each in base if not each.optional]
    calls = {"shortest": passing(required, spread), "longest": passing(base, spread), "bare": passing(required, False)}
    reasons = {way: call.misfit(override) for way, call in calls.items()}
    found = {way: f"cannot take a call of its base that {reason}" for way, reason in reasons.items() if reason}
    for number, (theirs, own) in enumerate(zip(base, override, strict=False), 1):
        if theirs.passing == own.passing == "either" and theirs.name != own.name and not own.name.startswith("_"):
            found[f"keyword {number}"] = f"has the parameter {own.name} where its base has {theirs.name}"
    return found


def unlinked_methods(reader: Reader, diff: Diff) -> set[str]:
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
            if symbol.id == successor or not by_types:
                continue
            if symbol.id not in hierarchy.bases:
                found.add(diff.predecessor.get(symbol.id, symbol.id))
            if successor not in hierarchy.bases:
                found.update((old.id, symbol.id))
    return found


def lost_overrides(reader: Reader, diff: Diff, old_edges: list[Edge]) -> Iterator[Break]:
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
            fate = diff.fate(edge.target or "") if edge.target in changed else "it was renamed"
            reason, confidence = f"no longer overrides: {fate}", min(edge.confidence, LIKELY)
        yield Break("overrides", override.path, override.line, override.column, override.id, base, reason, confidence)
