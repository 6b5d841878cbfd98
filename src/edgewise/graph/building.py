"""Opening a project, and keeping its index."""

import dataclasses
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from edgewise.errors import EdgewiseError, UsageError
from edgewise.indexing.snapshot import Goal, Snapshot
from edgewise.indexing.updater import NoIndexError, Updater, goal_of
from edgewise.indexing.work import Work, summarise
from edgewise.model import Answer, Progress, Server, Status, StrPath, Summary, Symbol
from edgewise.query.access import Access
from edgewise.store.directory import IndexDirectory, is_store

if TYPE_CHECKING:
    from edgewise.fleet.reading import StoreAccess
    from edgewise.query.reader import Reader


def root_of(place: StrPath) -> StrPath:
    """A folder as it is, and for a store's URL the folder that stands for it."""
    if not isinstance(place, str) or "://" not in place or os.path.exists(place):
        return place
    from edgewise.fleet.store import Store

    return Store(place).stand_in()


def store_access(folder: Path) -> "StoreAccess":
    from edgewise.fleet.reading import StoreAccess
    from edgewise.fleet.store import store_in

    return StoreAccess(store_in(folder))


class Building:
    def __init__(
        self, root: StrPath = ".", *, refresh: bool = True, trust: bool = False, progress: Progress | None = None
    ) -> None:
        self.root = Path(root_of(root)).expanduser().resolve()
        if not self.root.is_dir():
            raise UsageError(f"{root} is not a folder" if self.root.exists() else f"{root} does not exist")
        self._progress = progress
        self._own_updater = Updater(IndexDirectory(self.root))
        self._own_updater.trust = trust
        self._store = store_access(self.root) if is_store(self.root) else None
        self._access = self._store or Access(self._own_updater, refresh, progress)

    @property
    def _updater(self) -> Updater:
        self._refuse_for_a_store()
        return self._own_updater

    def _refuse_for_a_store(self) -> None:
        if self._store:
            raise UsageError(
                f"{self._store.store} is a store of many repositories, and this needs a checkout;"
                " `edgewise fleet` updates a store, and `impact --diff --store` holds a checkout's change against one"
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._access.close()
        self._own_updater.close()

    def look_ahead(self) -> None:
        """For a new process that asks its question at once: the check of freshness then runs beside its imports."""
        if self._access.refreshes and not self._store:
            self._updater.look_ahead()

    def index(self, *, rebuild: bool = False, jobs: int | None = None) -> Summary:
        """Build or update layer 1. What layer 2 has found is kept."""
        return self._build(None, rebuild, jobs, ask=False)

    def resolve(
        self,
        *,
        all: bool = False,
        deep: bool = False,
        servers: Sequence[str] = (),
        trace: StrPath | None = None,
        rebuild: bool = False,
        jobs: int | None = None,
    ) -> Summary:
        """Build or update both layers.

        `all` asks about every site, and `deep` gets a second opinion on what is still open. `servers` names ones to
        use over the defaults. `trace` is a file recorded by `accuracy`, whose calls become `observed` edges.
        """
        names = [servers] if isinstance(servers, str) else servers
        warnings = [] if trace is None else self._fold_in(Path(trace))
        summary = self._build(Goal(2, all, tuple(sorted(set(names))), deep), rebuild, jobs)
        return dataclasses.replace(summary, warnings=(*warnings, *summary.warnings))

    def watch(self, *, stop: threading.Event | None = None) -> Iterator[Summary]:
        """Keep the index fresh until `stop` is set, with the servers kept warm. Yields each update's summary.

        The first comes once the index is up to date and the watch is on. A new index is built with both layers.
        """
        from edgewise.indexing.watching import edits

        directory, was_warm, published = self._updater.directory, self._updater.keep_warm, None
        self._updater.keep_warm = True
        try:
            for _ in edits(directory, stop):
                try:
                    summary = self._summary(lambda: self._updater.follow(self._progress))
                except EdgewiseError as error:
                    # Settings that are half typed, say, must not end the watch.
                    if published is None:
                        raise
                    yield dataclasses.replace(summary, parsed=0, bound=0, asked=0, warnings=(str(error),))
                    continue
                pointer = directory.pointer()
                if pointer and pointer.database != published:
                    published = pointer.database
                    yield summary
        finally:
            self._updater.keep_warm = was_warm
            self._updater.close()

    def status(self) -> Status:
        """The index as it stands. This does not update it."""
        from edgewise.query.status import status

        def question(reader: "Reader") -> Status:
            return status(reader, Snapshot(self._updater.directory, goal_of(reader.pointer)))

        return self._store.status() if self._store else self._access.read(question, refresh=False)

    def servers(self, *, install: Sequence[str] = ()) -> Answer[Server]:
        """Which language servers are found, and whether they really start.

        `install` names languages or servers to download into the user's cache first; the answer is then of those.
        """
        from edgewise.lsp.inventory import survey

        return survey(self.root, [install] if isinstance(install, str) else install, self._progress)

    def _find(self, reader: "Reader", symbol: str) -> Symbol:
        from edgewise.query.naming import find_symbol

        return find_symbol(reader, symbol, self.root)

    def _fold_in(self, trace: Path) -> list[str]:
        from edgewise.accuracy.sources import Sources
        from edgewise.accuracy.trace import parse_trace
        from edgewise.accuracy.truth import read_file
        from edgewise.indexing.observations import Observation, fold_in

        calls = [
            Observation(*each.site, each.name, each.digest, *target, each.target_name, each.target_digest or "")
            for each in parse_trace(trace, read_file(trace))
            if each.target_path and each.target_line and (target := (each.target_path, each.target_line))
        ]
        sources = Sources(self.root)
        current = [
            call
            for call in calls
            if (sources.digest(call.path), sources.digest(call.target_path)) == (call.content, call.target_content)
        ]
        fold_in(self._updater.directory, current)
        dropped = len(calls) - len(current)
        return [f"{dropped:,} of the calls in {trace} are left out, as their files have changed"] if dropped else []

    def _build(self, goal: Goal | None, rebuild: bool, jobs: int | None, ask: bool = True) -> Summary:
        build = self._updater.build
        return self._summary(lambda: build(goal, ask=ask, rebuild=rebuild, jobs=jobs, progress=self._progress))

    def _summary(self, update: Callable[[], Work]) -> Summary:
        started = time.monotonic()
        work = update()
        pointer = self._updater.directory.pointer()
        if pointer is None:
            raise NoIndexError(self._updater.directory)
        return summarise(work, pointer, time.monotonic() - started)
