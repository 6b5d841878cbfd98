"""Turns the cache's changed files into the next published graph: mostly a small delta over the last whole one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from arro3.core import RecordBatch
from msgspec import Struct

from edgewise.indexing.observations import Observation, observation_rows, observed_calls
from edgewise.indexing.pool import WorkerPool
from edgewise.indexing.rows import RowMaker, RowOptions
from edgewise.indexing.snapshot import Snapshot
from edgewise.store.batches import from_bytes
from edgewise.store.cache import MINIFIED, Cache
from edgewise.store.directory import DamagedIndexError, IndexDirectory, Pointer, Published
from edgewise.store.records import pack
from edgewise.workspace.source import digest

if TYPE_CHECKING:
    from edgewise.store.drafting import Counts, Draft

# Every query and update pays for the whole delta, so past this size it is merged into its base.
_MOST_DELTA_FILES, _MOST_DELTA_SHARE = 1000, 0.25
# Merging leaves the space of the deleted rows unused, so past this share of the files all is written anew.
_MOST_MERGED_SHARE = 0.5
_FILES_PER_TASK, _LINES_PER_TASK = 64, 5000
_FILES_PER_WORKER = 100


class _History(Struct):
    """What the cache knows of the graph that it last published. `skipped` is a digest."""

    database: str = ""
    skipped: bytes = b""
    delta_paths: list[str] = []
    merged_files: int = 0


class Publication(NamedTuple):
    files: Published
    tally: dict[str, Any]


@dataclass
class Publisher:
    directory: IndexDirectory
    snapshot: Snapshot
    cache: Cache
    workers: WorkerPool

    def publish(self, last: Pointer | None) -> Publication:
        """Write a graph that matches the cache, unless the last one does."""
        cache, snapshot = self.cache, self.snapshot
        history = cache.note("published", _History) or _History()
        servers = {language: spec.name for language, spec in snapshot.servers.items()}
        if cache.set_note("row options", RowOptions(servers, snapshot.goal.everything)):
            cache.set_note("published", history := _History())
        observed = self._observed()
        skipped = [(path, reason, "") for path, reason in sorted(snapshot.listing.skipped.items())]
        skipped += [(file.path, file.skipped or "", file.content.hex()) for file in cache.files("skipped").values()]
        cache.commit()  # Workers read it.
        changed = sorted({*cache.paths_with("unpublished"), *cache.take_removed()})
        base = last if last and last.database == history.database else None
        if base and not changed and digest(pack(skipped)) == history.skipped:
            return Publication(self.directory.published(base), base.tally | self._gaps(len(skipped)))
        count = len(snapshot.listing.files)
        rewritten = history.merged_files + len(changed)
        if base and len(changed) <= _MOST_DELTA_SHARE * count and rewritten <= _MOST_MERGED_SHARE * count:
            files, counts = self._write_delta(base, changed, skipped, observed)
            history.delta_paths = sorted({*history.delta_paths, *changed})
            if len(history.delta_paths) > min(_MOST_DELTA_FILES, _MOST_DELTA_SHARE * count):
                files = Published(whole_database(files))
                history = _History(merged_files=history.merged_files + len(history.delta_paths))
        else:
            files, counts = self._write_whole(skipped, observed)
            history = _History()
        # If we die before the pointer is switched, the names differ and the next run writes every row.
        history.database, history.skipped = files.top.name, digest(pack(skipped))
        cache.mark(changed, unpublished=False)
        cache.set_note("published", history)
        cache.commit()
        return Publication(files, _tally(counts) | self._gaps(len(skipped)))

    def _observed(self) -> dict[str, list[Observation]]:
        """The recorded calls that still hold, by file. Marks the files for which they have changed."""
        observed: dict[str, list[Observation]] = {}
        for call in observed_calls(self.directory, self.cache):
            observed.setdefault(call.path, []).append(call)
        digests = {path: digest(pack(calls)) for path, calls in observed.items()}
        differing = digests.items() ^ (self.cache.note("observed") or {}).items()
        self.cache.mark({path for path, _ in differing}, unpublished=True)
        self.cache.set_note("observed", digests)
        return observed

    def _write_whole(
        self, skipped: list[tuple[str, str, str]], observed: dict[str, list[Observation]]
    ) -> tuple[Published, "Counts"]:
        from edgewise.store.drafting import drafting

        path = self.directory.new_database("index")
        with drafting(path) as draft:
            own = sorted(self.cache.stamps().keys() - self.snapshot.loan.borrowed.keys())
            counts = self._fill(draft, path, own, skipped, observed)
        return Published(path), counts

    def _write_delta(
        self,
        last: Pointer,
        paths: list[str],
        skipped: list[tuple[str, str, str]],
        observed: dict[str, list[Observation]],
    ) -> tuple[Published, "Counts"]:
        from edgewise.store.drafting import drafting_delta

        path, files = self.directory.new_database("delta"), self.directory.published(last)
        with drafting_delta(path, files, paths, _counts(last.tally)) as draft:
            counts = self._fill(draft, path, paths, skipped, observed)
        return Published(path, files.base or files.top), counts

    def _fill(
        self,
        draft: "Draft",
        database: Path,
        paths: list[str],
        skipped: list[tuple[str, str, str]],
        observed: dict[str, list[Observation]],
    ) -> "Counts":
        for tables in self._rows(paths, database.name):
            for table, batch in tables.items():
                draft.add(table, batch)
        draft.add_rows("skipped_rows", skipped)
        calls = [call for path in paths for call in observed.get(path, ())]
        draft.add_rows("edge_rows", observation_rows(calls, self.cache))
        return draft.finish()

    def _rows(self, paths: Sequence[str], publication: str) -> Iterator[dict[str, RecordBatch]]:
        """In the order of the paths, so that equal graphs are stored alike and a file's rows are found quickly."""
        maker = RowMaker(self.cache, self.cache.note("row options", RowOptions))
        if len(paths) < 2 * _FILES_PER_WORKER:
            yield maker.batches(paths)
            return
        groups = ["\0".join(group) for group in _grouped(paths, self.cache.line_counts())]
        tasks = [("rows", group, publication) for group in groups]
        ready: dict[str, dict[str, RecordBatch]] = {}
        groups.reverse()
        results = self.workers.run(tasks, dict[str, bytes], in_turn=True, workers=len(paths) // _FILES_PER_WORKER)
        for (_, group, _), tables, failure in results:
            if failure:
                ready[group] = maker.batches(group.split("\0"))
            else:
                ready[group] = {table: from_bytes(data) for table, data in tables.items()}
            while groups and groups[-1] in ready:
                yield ready.pop(groups.pop())

    def _gaps(self, skipped: int) -> dict[str, Any]:
        cache = self.cache
        unread = [file.path for file in cache.files("skipped").values() if file.skipped != MINIFIED]
        lost = [*self.snapshot.listing.lost, *unread, *cache.paths_with("unbindable")]
        return {
            "skipped": skipped,
            "lost": len(lost),
            "first_lost": min(lost, default=None),
            "interrupted": len(cache.paths_with("interruptions")),
            "malformed": self.snapshot.malformed_project_files,
        }


def _grouped(paths: Sequence[str], line_counts: dict[str, int]) -> Iterator[list[str]]:
    """Neighbours, few and short enough for a worker to hold all their rows."""
    group: list[str] = []
    lines = 0
    for path in paths:
        group.append(path)
        lines += line_counts.get(path, 0)
        if len(group) == _FILES_PER_TASK or lines >= _LINES_PER_TASK:
            yield group
            group, lines = [], 0
    if group:
        yield group


def whole_database(files: Published) -> Path:
    """One file that holds the whole graph. For a delta it is written when it is first asked for."""
    if files.base and not files.whole.exists():
        from edgewise.store.drafting import merge

        merge(files.whole, files)
    return files.whole


def _tally(counts: "Counts") -> dict[str, Any]:
    edges = counts.edges
    groups = [
        [*group, edges[*group, False] + edges[*group, True], edges[*group, True]]
        for group in sorted({(resolution, outcome) for resolution, outcome, _ in edges})
    ]
    return {"files": counts.files, "symbols": counts.symbols, "groups": groups}


def _counts(tally: dict[str, Any]) -> "Counts":
    from edgewise.store.drafting import Counts

    edges: Counter[tuple[str, str, bool]] = Counter()
    try:
        for resolution, outcome, count, pending in tally["groups"]:
            edges[resolution, outcome, False], edges[resolution, outcome, True] = count - pending, pending
        return Counts(int(tally["files"]), int(tally["symbols"]), edges)
    except (KeyError, TypeError, ValueError) as error:
        raise DamagedIndexError("the index's pointer is damaged") from error
