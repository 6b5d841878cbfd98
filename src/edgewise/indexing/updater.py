"""Decides whether an index needs work, and has it done. Cheap to import: a fresh index needs nothing heavy."""

import contextlib
import sys
import threading
import time
from typing import TYPE_CHECKING

from edgewise.errors import EdgewiseError, UsageError
from edgewise.indexing.seeding import seed_of, sow
from edgewise.indexing.snapshot import Goal, Snapshot
from edgewise.indexing.work import FOREVER, Effort, Work
from edgewise.lsp.servers import known_servers
from edgewise.model import Progress
from edgewise.processes import usable_cores
from edgewise.store.directory import FORMAT, BusyError, DamagedIndexError, IndexDirectory, Pointer
from edgewise.workspace.discovery import Listing
from edgewise.workspace.settings import load_settings

if TYPE_CHECKING:
    from edgewise.indexing.lookahead import Lookahead
    from edgewise.indexing.pool import WorkerPool
    from edgewise.resolution.running import ServerPool
    from edgewise.workspace.sentinel import Sentinel

__all__ = ["FOREVER", "NoIndexError", "Updater", "goal_of"]

_CHECKS_BEFORE_WATCHING = 3


class NoIndexError(EdgewiseError):
    def __init__(self, directory: IndexDirectory) -> None:
        super().__init__(f"{directory.root} has no index yet; `edgewise resolve` builds one")


class Updater:
    def __init__(self, directory: IndexDirectory) -> None:
        self.directory = directory
        self.keep_warm = False
        self.trust = False
        self._servers: ServerPool | None = None
        self._workers: WorkerPool | None = None
        self._replaced_tracked = False
        self._last_finished = ""
        self._checks = 0
        self._listing: Listing | None = None
        self._sentinel: Sentinel | None = None
        self._lookahead: Lookahead | None = None
        self._turn = threading.RLock()

    def build(
        self, goal: Goal | None, *, ask: bool, rebuild: bool, jobs: int | None, progress: Progress | None
    ) -> Work:
        """Update to a goal, however long it takes. None is the goal that the index has. Only `ask` starts servers."""
        if jobs is not None and jobs < 1:
            raise UsageError(f"jobs must be 1 or more, not {jobs}")
        effort = Effort(progress or _silent, asks=ask, is_requested=True, trust=self.trust, jobs=jobs)
        return self._update(goal, effort, rebuild=rebuild)

    def follow(self, progress: Progress | None) -> Work:
        """Update after an edit, for a watch."""
        return self._update(None, Effort(progress or _silent, trust=self.trust))

    def look_ahead(self) -> None:
        """Begin the check of the next `refresh` now. That will not see a file which changes in between."""
        if threading.active_count() > 1 or "duckdb" in sys.modules or self._lookahead or usable_cores() < 2:
            return
        from edgewise.indexing.lookahead import Lookahead

        def check() -> tuple[str, Listing]:
            pointer = self.directory.pointer()
            if pointer is None:
                raise NoIndexError(self.directory)
            snapshot = Snapshot(self.directory, goal_of(pointer))
            return snapshot.digest, snapshot.listing

        with contextlib.suppress(OSError):
            self._lookahead = Lookahead(check)

    def refresh(self, *, wait: bool, progress: Progress | None = None) -> list[str]:
        """Update to the layer that the index was built to, before a query. Returns warnings for the answer."""
        try:
            pointer = self.directory.pointer()
            if pointer is None and seed_of(self.directory) is None:
                raise NoIndexError(self.directory)
            if pointer and not (wait and pointer.gave_up_on_server) and self.is_fresh(pointer):
                return []
        except DamagedIndexError:
            wait = True
        deadline = FOREVER if wait else time.monotonic() + load_settings(self.directory.root).refresh_seconds
        try:
            return self._update(None, Effort(progress or _silent, trust=self.trust, deadline=deadline)).warnings
        except EdgewiseError as error:
            if wait:
                raise
            return [f"the answer may be out of date: {error}"]

    def repair(self, error: DamagedIndexError, damaged: Pointer | None) -> list[str]:
        """Build the index again, unless another process has done so since `damaged` was read."""
        return self._update(None, Effort(_silent, trust=self.trust), damage=(error, damaged)).warnings

    def is_fresh(self, pointer: Pointer) -> bool:
        if not pointer.snapshot or not self.directory.is_whole(pointer) or self._is_foreign():
            return False
        if self._lookahead and not self._checks:
            self._checks += 1
            if digest := self._lookahead.digest():
                return digest == pointer.snapshot
        return self._is_made_from(pointer, self._snapshot(goal_of(pointer)))

    def _is_made_from(self, pointer: Pointer, snapshot: Snapshot) -> bool:
        """Another release has other digests. If nothing has changed since our own last run, its index is as fresh."""
        is_known = snapshot.digest == self._last_finished and pointer.format == FORMAT
        return bool(pointer.snapshot and snapshot.digest) and (snapshot.digest == pointer.snapshot or is_known)

    def listing(self, *, again: bool) -> Listing:
        """The project's files as the last check of freshness found them, or as they are now."""
        if self._lookahead and self._checks == 1 and self._listing is None and not again:
            self._listing = self._lookahead.listing()
        return self._snapshot(Goal(1)).listing if again or self._listing is None else self._listing

    def close(self) -> None:
        for resource in (self._servers, self._workers, self._sentinel, self._lookahead):
            if resource:
                resource.close()
        self._lookahead = None

    def _snapshot(self, goal: Goal) -> Snapshot:
        """Walks the tree, unless a process that asks again and again is told that nothing in it has moved."""
        with self._turn:
            self._checks += 1
            last, sentinel = self._listing, self._sentinel
            if (
                last
                and sentinel
                and sentinel.is_quiet()
                and sentinel.folders.issuperset(last.folders)
                and last.is_settled
            ):
                return Snapshot(self.directory, goal, last)
            if last and self._checks >= _CHECKS_BEFORE_WATCHING:
                from edgewise.workspace.sentinel import Sentinel

                if sentinel:
                    sentinel.close()
                self._sentinel = Sentinel(self.directory.root, last.folders)
            snapshot = Snapshot(self.directory, goal)
            self._listing = snapshot.listing
            return snapshot

    def _is_foreign(self) -> bool:
        return not self._replaced_tracked and self.directory.is_tracked()

    def _update(
        self,
        goal: Goal | None,
        effort: Effort,
        *,
        rebuild: bool = False,
        damage: tuple[DamagedIndexError, Pointer | None] | None = None,
    ) -> Work:
        directory, work = self.directory, Work()
        with directory.writing(effort.deadline, lambda: effort.progress("Waiting for another edgewise", 0, 0)):
            last, reason = self._last(damage)
            if not (last or reason or rebuild or directory.cache.exists()) and (seed := seed_of(directory)):
                sow(directory, seed)
                last, reason = self._last(None)
            # An index whose pointer is lost was most likely built by the main job.
            snapshot = self._snapshot(goal or (goal_of(last) if last else Goal(2 if effort.asks else 1)))
            if last and not (reason or rebuild) and self._leaves_nothing_to_do(last, snapshot, effort):
                return work
            while True:
                if reason or rebuild:
                    work.warnings += [f"{reason}, so the index is built again"] if reason else []
                    directory.remove(lambda name: name.startswith(directory.cache.name))
                    last, self._replaced_tracked = None, True
                try:
                    self._run(snapshot, last, effort, work)
                    return work
                except DamagedIndexError as error:
                    if reason:
                        raise
                    reason = str(error)

    def _leaves_nothing_to_do(self, last: Pointer, snapshot: Snapshot, effort: Effort) -> bool:
        if last.gave_up_on_server and effort.asks and effort.deadline == FOREVER:
            return False
        if not effort.is_requested:
            return self._is_made_from(last, snapshot)
        tries_again = last.tally.get("interrupted") or (effort.asks and (last.warnings or effort.trust))
        return bool(last.snapshot) and last.snapshot == snapshot.digest and not tries_again

    def _run(self, snapshot: Snapshot, last: Pointer | None, effort: Effort, work: Work) -> None:
        from edgewise.indexing.pool import WorkerPool
        from edgewise.indexing.run import Run
        from edgewise.lsp.session import OutOfTimeError
        from edgewise.resolution.running import ServerPool

        self._workers = self._workers or WorkerPool(self.directory.root, self.directory.cache)
        self._servers = self._servers or ServerPool()
        self._servers.keep_warm = self.keep_warm
        try:
            Run(self.directory, snapshot, last, effort, (self._workers, self._servers)).update(work)
        except OutOfTimeError:
            raise BusyError("updating the index takes long; `edgewise resolve` finishes it") from None
        self._last_finished = snapshot.digest
        if self.keep_warm:
            self._workers.stand_by()

    def _last(self, damage: tuple[DamagedIndexError, Pointer | None] | None) -> tuple[Pointer | None, str | None]:
        """The published index, and the reason why it cannot be built upon, if there is one."""
        try:
            last = self.directory.pointer()
        except DamagedIndexError as error:
            return None, str(error)
        if self._is_foreign():
            return last, f"git tracks {self.directory.path.name}/, and what comes with a clone is not trusted"
        if last and damage and damage[1] and damage[1].database == last.database:
            return last, str(damage[0])
        if last and not self.directory.is_whole(last):
            return last, f"{self.directory.path / last.database} is damaged or missing"
        return last, None


def goal_of(pointer: Pointer) -> Goal:
    servers = tuple(name for name in pointer.servers if isinstance(name, str) and name in known_servers())
    return Goal(pointer.layer, pointer.everything, servers, pointer.deep)


def _silent(step: str, done: int, total: int) -> None:
    pass
