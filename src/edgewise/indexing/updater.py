"""Decides whether an index needs work, and has it done. Cheap to import: a fresh index needs nothing heavy."""

import time
from typing import TYPE_CHECKING

from edgewise.errors import EdgewiseError, UsageError
from edgewise.indexing.snapshot import Goal, Snapshot
from edgewise.lsp.servers import known_servers
from edgewise.model import Progress
from edgewise.store.directory import BusyError, DamagedIndexError, IndexDirectory, Pointer
from edgewise.workspace.settings import load_settings

if TYPE_CHECKING:
    from edgewise.indexing.run import Work
    from edgewise.resolution.running import ServerPool

FOREVER = float("inf")


class NoIndexError(EdgewiseError):
    def __init__(self, directory: IndexDirectory) -> None:
        super().__init__(f"{directory.root} has no index yet; `edgewise resolve` builds one")


class Updater:
    def __init__(self, directory: IndexDirectory) -> None:
        self.directory = directory
        self.keep_warm = False
        self.trust = False
        self._servers: ServerPool | None = None
        self._replaced_tracked = False

    def build(self, goal: Goal | None, *, rebuild: bool, jobs: int | None, progress: Progress | None) -> "Work":
        """Update to a goal, however long it takes. None updates layer 1, and keeps what layer 2 has found."""
        if jobs is not None and jobs < 1:
            raise UsageError(f"jobs must be 1 or more, not {jobs}")
        return self._update(goal, ask=goal is not None, deadline=FOREVER, rebuild=rebuild, jobs=jobs, progress=progress)

    def refresh(self, *, wait: bool, progress: Progress | None = None) -> list[str]:
        """Update to the layer that the index was built to, before a query. Returns warnings for the answer."""
        try:
            pointer = self.directory.pointer()
            if pointer is None:
                raise NoIndexError(self.directory)
            if self.is_fresh(pointer):
                return []
        except DamagedIndexError:
            wait = True
        deadline = FOREVER if wait else time.monotonic() + load_settings(self.directory.root).refresh_seconds
        try:
            return self._update(None, ask=True, deadline=deadline, progress=progress).warnings
        except EdgewiseError as error:
            if wait:
                raise
            return [f"the answer may be out of date: {error}"]

    def repair(self, error: DamagedIndexError, damaged: Pointer | None) -> list[str]:
        """Build the index again, unless another process has done so since `damaged` was read."""
        return self._update(None, ask=True, deadline=FOREVER, damage=(error, damaged)).warnings

    def is_fresh(self, pointer: Pointer) -> bool:
        if not pointer.snapshot or not self.directory.is_whole(pointer) or self._is_foreign():
            return False
        return Snapshot(self.directory, goal_of(pointer)).digest == pointer.snapshot

    def close(self) -> None:
        if self._servers:
            self._servers.close()

    def _is_foreign(self) -> bool:
        return not self._replaced_tracked and self.directory.is_tracked()

    def _update(
        self,
        goal: Goal | None,
        *,
        ask: bool,
        deadline: float,
        rebuild: bool = False,
        jobs: int | None = None,
        progress: Progress | None = None,
        damage: tuple[DamagedIndexError, Pointer | None] | None = None,
    ) -> "Work":
        from edgewise.indexing.run import Effort, Run, Work
        from edgewise.lsp.session import OutOfTimeError
        from edgewise.processes import usable_cores
        from edgewise.resolution.running import ServerPool

        directory, work = self.directory, Work()
        report = progress or (lambda *_: None)
        self._servers = self._servers or ServerPool()
        self._servers.keep_warm = self.keep_warm
        effort = Effort(self._servers, jobs or usable_cores(), report, self.trust, deadline)
        with directory.writing(deadline, lambda: report("Waiting for another edgewise", 0, 0)):
            last, reason = self._last(damage)
            # An index whose pointer is lost was most likely built by the main job.
            built_to = goal_of(last) if last else Goal(2 if ask else 1)
            snapshot = Snapshot(directory, goal or built_to)
            while True:
                if reason or rebuild:
                    work.warnings += [f"{reason}, so the index is built again"] if reason else []
                    directory.remove(lambda name: name.startswith(directory.cache.name))
                    last, self._replaced_tracked = None, True
                if last and last.snapshot and last.snapshot == snapshot.digest and not (goal and self._retries(last)):
                    return work
                try:
                    Run(directory, snapshot, last, effort, work).update(ask=ask)
                    return work
                except OutOfTimeError:
                    raise BusyError("updating the index takes long; `edgewise resolve` finishes it") from None
                except DamagedIndexError as error:
                    if reason:
                        raise
                    reason = str(error)

    def _retries(self, last: Pointer) -> bool:
        """`resolve` tries a failed server again, where a query would not."""
        return bool(last.warnings) or self.trust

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
    return Goal(pointer.layer, pointer.everything, servers)
