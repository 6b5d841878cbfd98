"""The sites that a change cuts off from a target that is still there, as by dropping an import or an export."""

from collections.abc import Iterator

from edgewise.indexing.snapshot import Goal
from edgewise.model import LIKELY, SURE
from edgewise.query.change.breaks import break_at
from edgewise.query.change.changes import Diff
from edgewise.query.change.records import Break
from edgewise.query.change.versions import earlier_part, indexed
from edgewise.query.reader import Reader, among

_MOST_DEFINING_FILES = 50


def cut_off(reader: Reader, diff: Diff) -> Iterator[Break]:
    """The unresolved sites of a withdrawn name, where an index of the earlier version is sure of a target."""
    names = diff.withdrawn - {each.name for each in diff.gone}
    if not names:
        return
    unresolved = reader.edges(f"outcome = 'unresolved' AND {among('name', names)}")
    importers = reader.edges_by("target", diff.before, ("import",))
    near = {*diff.before, *(edge.path for edge in (*importers, *unresolved) if edge.kind == "import")}
    suspects = [edge for edge in unresolved if edge.path in near and diff.old_line(edge.path, edge.line)]
    if not suspects:
        return
    defining = sorted({each.path for each in reader.symbols_by("name", names) if each.parent == each.path})
    paths = {*(edge.path for edge in suspects), *defining[:_MOST_DEFINING_FILES]}
    bound = f"""kind NOT IN ('dispatch', 'overrides') AND confidence >= {SURE} AND target IS NOT NULL
        AND {among("name", (edge.name for edge in suspects))}"""
    with indexed(earlier_part(reader, diff.before, paths), Goal(1)) as access:
        earlier = {(edge.path, edge.line, edge.column): edge for edge in access.read(lambda old: old.edges(bound))}
    for site in suspects:
        was = earlier.get((site.path, diff.old_line(site.path, site.line) or 0, site.column))
        # In the partial index, a module that was left out looks like a library.
        if was and was.target and (was.target_path or site.path in diff.before):
            # Any other use may be served by what edgewise cannot see, such as a library's star import.
            confidence = was.confidence if site.kind == "import" else LIKELY
            yield break_at(site, was.target, f"{site.name} is no longer imported or exported", confidence)
