"""The state of an index: how fresh it is, how much is resolved, and what is missing."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from edgewise.errors import EdgewiseError
from edgewise.indexing.snapshot import Snapshot
from edgewise.model import FileNote, LanguageStatus, Status
from edgewise.query.access import ReplacedError
from edgewise.query.reader import Reader
from edgewise.workspace.source import UnreadableError, digest, read_bytes


def status(reader: Reader, snapshot: Snapshot) -> Status:
    pointer = reader.pointer
    same = bool(pointer.snapshot) and pointer.snapshot == snapshot.digest
    changed = () if same else _changed(reader, snapshot)
    database, lacking = _whole_database(reader)
    state = described(reader, database, {language: spec.name for language, spec in snapshot.servers.items()})
    is_fresh = same or (not changed and pointer.set_up == snapshot.set_up)
    return replace(state, fresh=is_fresh, changed=changed, warnings=(*state.warnings, *lacking))


def described(reader: Reader, database: Path, servers: dict[str, str]) -> Status:
    """All that the index itself tells."""
    pointer, languages = reader.pointer, language_counts(reader, servers)
    partial = reader.rows("SELECT path, problem FROM file_rows WHERE problem IS NOT NULL ORDER BY 1")
    return Status(
        root=str(reader.root),
        database=str(database),
        layer=pointer.layer,
        fresh=True,
        complete=not any(language.pending for language in languages),
        changed=(),
        languages=languages,
        skipped=tuple(FileNote(*row) for row in reader.rows("SELECT path, reason FROM skipped_rows ORDER BY 1")),
        partial=tuple(FileNote(*row) for row in partial),
        warnings=(*reader.warnings, *map(str, pointer.shortfalls)),
    )


def _whole_database(reader: Reader) -> tuple[Path, list[str]]:
    """A file that opens alone, and a warning if it cannot be of the newest graph."""
    files = reader.published
    if files.base is None:
        return files.top, []
    from edgewise.indexing.publishing import whole_database

    try:
        return whole_database(files), []
    except (OSError, EdgewiseError) as error:
        if not files.top.exists():
            raise ReplacedError from error
        cause = error.strerror if isinstance(error, OSError) else error
        return files.base, [f"the database that is named lacks the latest edits, as they cannot be merged in: {cause}"]


def language_counts(reader: Reader, servers: dict[str, str]) -> tuple[LanguageStatus, ...]:
    files = reader.rows("SELECT language, count(*) FROM file_rows GROUP BY 1 ORDER BY 2 DESC, 1")
    symbols: dict[str, int] = dict(reader.rows("SELECT language, count(*) FROM symbol_rows GROUP BY 1"))
    groups = reader.rows(
        """SELECT language, resolution, outcome, count(*), count(*) FILTER (pending)
        FROM edge_rows JOIN file_rows USING (path) WHERE kind != 'dispatch' GROUP BY ALL ORDER BY 4 DESC, 2, 3"""
    )
    statuses = []
    for language, count in files:
        resolutions: Counter[str] = Counter()
        outcomes: Counter[str] = Counter()
        pending = 0
        for _, resolution, outcome, edges, waiting in (group for group in groups if group[0] == language):
            resolutions[resolution] += edges
            outcomes[outcome] += edges
            pending += waiting
        counts = count, symbols.get(language, 0), outcomes.total(), dict(resolutions), dict(outcomes), pending
        statuses.append(LanguageStatus(language, *counts, servers.get(language)))
    return tuple(statuses)


def _changed(reader: Reader, snapshot: Snapshot) -> tuple[str, ...]:
    indexed: dict[str, str] = dict(reader.rows("SELECT path, content FROM file_rows"))
    skipped: dict[str, str] = dict(reader.rows("SELECT path, content FROM skipped_rows"))
    changed = indexed.keys() - snapshot.listing.files.keys()
    for path in snapshot.listing.files:
        try:
            content = digest(read_bytes(reader.root / path)).hex()
        except UnreadableError:
            content = ""
        if content != indexed.get(path, skipped.get(path)):
            changed.add(path)
    return tuple(sorted(changed))
