"""Turns the cache's changed files into rows of the next database."""

from typing import Any

from edgewise.indexing.observations import observation_rows, observed_calls
from edgewise.indexing.rows import RowMaker
from edgewise.indexing.snapshot import Snapshot
from edgewise.store.cache import MINIFIED, Cache, FileState, pack
from edgewise.store.directory import IndexDirectory, Pointer
from edgewise.workspace.source import digest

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
    database, maker = directory.new_database(), RowMaker(cache, servers, snapshot.goal.everything)
    with drafting(database, base) as draft:
        draft.replace_files(file_rows, skipped, changed)
        for path in changed:
            for table, rows in maker.rows(files[path]).items():
                draft.add(table, rows)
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
