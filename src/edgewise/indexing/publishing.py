"""Turns the cache's changed files into rows of the next database."""

from collections.abc import Mapping
from typing import Any

import msgspec

from edgewise.binding.sites import Bound
from edgewise.indexing.observations import observation_rows, observed_calls
from edgewise.indexing.snapshot import Snapshot
from edgewise.resolution.confidence import calibration
from edgewise.resolution.verdicts import Rulings
from edgewise.store.cache import MINIFIED, Cache, FileState, pack
from edgewise.store.directory import IndexDirectory, Pointer
from edgewise.syntax.facts import Definition
from edgewise.workspace.source import digest

Row = tuple[Any, ...]

_NO_ARGUMENTS = None, None, None
_MOST_REWRITTEN = 0.5  # Deleted rows keep their space, so past this share of the files the database is made anew.


def publish(
    directory: IndexDirectory, snapshot: Snapshot, cache: Cache, last: Pointer | None
) -> tuple[str, dict[str, Any]]:
    """Write a database that matches the cache, unless the last one does. Returns its name and its tally."""
    states = cache.files()
    files = {path: state for path, state in states.items() if not state.skipped}
    skipped = [(path, reason, "") for path, reason in sorted(snapshot.listing.skipped.items())]
    skipped += [(state.path, state.skipped, state.content.hex()) for state in states.values() if state.skipped]
    file_rows = [(f.path, f.language, f.lines, f.content.hex(), _problem(f)) for f in files.values()]
    servers = {language: spec.name for language, spec in snapshot.servers.items()}
    manner = digest(pack((servers, snapshot.goal.everything)))
    observed = observed_calls(directory, files)
    listed = digest(pack((file_rows, skipped, observed)))
    name, last_manner, last_listed, rewritten = cache.note("published") or (None, None, None, 0)
    changed = [path for path, state in files.items() if state.unpublished]
    base = directory.path / name if last and last.database == name and manner == last_manner else None
    if last and base and not changed and listed == last_listed:
        return last.database, last.tally

    from edgewise.store.database import drafting

    rewritten += len(changed)
    if base is None or rewritten > _MOST_REWRITTEN * len(files):
        base, changed, rewritten = None, list(files), 0
    database, rulings = directory.new_database(), Rulings(cache)
    with drafting(database, base) as draft:
        draft.replace_files(file_rows, skipped, changed)
        for path in changed:
            bound = cache.bound(path)
            draft.add("symbol_rows", _symbol_rows(files[path], cache.definitions(path), bound))
            draft.add("edge_rows", _edge_rows(files[path], bound, rulings, servers, snapshot.goal.everything))
            draft.add("shadow_rows", [(path, *pair) for pair in bound.shadows])
        draft.add("edge_rows", observation_rows(observed, cache))
        tally = draft.finish()
    lost = [
        *snapshot.listing.lost,
        *(s.path for s in states.values() if s.unbindable or s.skipped not in (None, MINIFIED)),
    ]
    tally |= {"files": len(files), "skipped": len(skipped), "lost": len(lost), "first_lost": min(lost, default=None)}
    # If we die before the pointer is switched, the names differ and the next run writes every row.
    cache.mark(changed, unpublished=False)
    cache.set_note("published", (database.name, manner, listed, rewritten))
    cache.commit()
    return database.name, tally


def _problem(file: FileState) -> str | None:
    if file.unbindable:
        return f"its edges are missing: {file.unbindable}"
    return f"syntax error at line {file.error_line}" if file.error_line else None


def _symbol_rows(file: FileState, definitions: list[Definition], bound: Bound) -> list[Row]:
    module_name = bound.qualifier.rstrip(".:/\\") or definitions[0].name
    return [
        (
            d.id,
            d.name,
            bound.qualifier + d.qualified_name if d.parent else module_name,
            d.kind,
            file.language,
            file.path,
            d.line,
            d.column,
            d.end_line,
            bound.parents.get(d.id) or bound.merged.get(d.parent or "", d.parent),
            d.signature,
            d.doc or bound.docs.get(d.id),
            d.start_line,
            None if d.parameters is None else msgspec.json.encode(d.parameters).decode(),
            ",".join((*d.traits, "entry") if d.id in bound.entries else d.traits),
        )
        for d in definitions
        if d.id not in bound.merged
    ]


def _edge_rows(
    file: FileState, bound: Bound, rulings: Rulings, servers: Mapping[str, str], everything: bool
) -> list[Row]:
    rows, path, table, merged = [], file.path, calibration(file.language), bound.merged
    for site, verdict, stage, pending in rulings.of(file, bound.sites, servers.get(file.language), everything):
        kind, outcome, given = site.kind, verdict.outcome, site.arguments
        source = merged.get(site.source, site.source) if merged else site.source
        count, keywords, spread = (given.count, ",".join(given.keywords), given.spread) if given else _NO_ARGUMENTS
        receiver = (site.receiver or "") if site.virtual and outcome in ("resolved", "ambiguous") else None
        resolution = "type_resolved" if stage == "server" else "syntactic"
        for target, confidence in zip(verdict.targets or (None,), table.confidences(kind, verdict, stage), strict=True):
            # Spelled out, as this runs for every edge.
            rows.append((
                kind, path, site.line, site.column, site.name, source, target, outcome, pending, resolution,
                confidence, verdict.evidence, count, keywords, spread, verdict.capped, receiver,
            ))  # fmt: skip
    return rows
