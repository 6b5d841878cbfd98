"""What a diff changes, what that breaks, and what depends on it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from edgewise.query.change.breaks import Misfits
from edgewise.query.change.changes import Diff
from edgewise.query.change.dependents import Link, dependents
from edgewise.query.change.orphans import orphans
from edgewise.query.change.records import Break, Impact
from edgewise.query.change.versions import Before
from edgewise.query.change.withdrawals import cut_off
from edgewise.query.reader import Reader, among, checked_confidence
from edgewise.query.sources import Sources


def impact_of_diff(
    reader: Reader, before: Before, min_confidence: float, limit: int | None, depth: int | None
) -> Impact:
    least, sources = checked_confidence(min_confidence), Sources(reader)
    diff = Diff(reader, before, sources)
    misfits, (lost_sites, named) = Misfits(reader, diff), orphans(reader, diff, sources)
    lost_sites += cut_off(reader, diff)
    breaks = _surest([*misfits.breaks, *lost_sites])
    shown = [each for each in breaks if each.confidence >= least]
    broken = {(each.path, each.line, each.target) for each in shown}
    unjudged = [each for each in _surest(misfits.unjudged + named) if (each.path, each.line, each.target) not in broken]
    lost = defaultdict(list)
    for each in lost_sites + named:
        lost[each.target].append(Link(each.source, each.kind, each.confidence))
    present = [change.id for change in diff.changes if change.change != "removed"]
    # What a type demands of its implementations is part of the type.
    present += [each.parent for each in diff.demanded if each.parent]
    # A declaration that stands for a body elsewhere is no symbol of the graph.
    changed = [id for (id,) in reader.rows(f"SELECT id FROM symbol_rows WHERE {among('id', present)} ORDER BY 1")]

    def with_text(found: Iterable[Break]) -> tuple[Break, ...]:
        kept = (each for each in found if each.confidence >= least)
        return tuple(replace(each, text=sources.line(each.path, each.line, each.column)) for each in kept)

    listed, doubtful = with_text(shown), with_text(unjudged)
    touched = [path for path in before if path in diff.new]
    warnings = [*diff.warnings, *sources.warnings]
    return Impact(
        **dependents(reader, changed, least, limit, depth, lost=lost, touched=touched, warnings=warnings),
        breaks=listed,
        unjudged=doubtful,
        changes=tuple(diff.changes),
        possible_breaks=len(breaks) - len(shown),
    )


def _surest(breaks: Iterable[Break]) -> list[Break]:
    """One for each site, in the order of the text."""
    best = {(each.path, each.line, each.column): each for each in sorted(breaks, key=lambda each: each.confidence)}
    return [best[site] for site in sorted(best)]
