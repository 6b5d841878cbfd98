"""One update of an index, under the writer's lock: layer 1, layer 2, and publishing."""

import contextlib
import gc
import sqlite3
import time
from collections.abc import Iterator
from dataclasses import dataclass

from edgewise.errors import EdgewiseError
from edgewise.indexing.layer1 import Layer1
from edgewise.indexing.layer2 import Layer2
from edgewise.indexing.pool import WorkerPool
from edgewise.indexing.publishing import publish
from edgewise.indexing.snapshot import Snapshot, code_identity
from edgewise.indexing.work import Work
from edgewise.lsp.session import OutOfTimeError
from edgewise.model import Progress
from edgewise.resolution.asking import Inquiry
from edgewise.resolution.running import ServerPool
from edgewise.store.cache import DAMAGE, Cache
from edgewise.store.directory import DamagedIndexError, IndexDirectory, Pointer

_FIRST_CHECKPOINT_SECONDS = 10
_CHECKPOINT_COST = 0.1  # the share of a long layer 2 that may go into publishing


@dataclass
class Effort:
    """How a run goes about its work. `deadline` is a monotonic time, after which it stops with what it has."""

    servers: ServerPool
    workers: WorkerPool
    jobs: int
    progress: Progress
    trust: bool = False
    deadline: float = float("inf")


class Run:
    def __init__(
        self, directory: IndexDirectory, snapshot: Snapshot, last: Pointer | None, effort: Effort, work: Work
    ) -> None:
        self._directory = directory
        self._snapshot = snapshot
        self._last = last
        self._effort = effort
        self._work = work
        self._next_checkpoint = 0.0
        self._cache: Cache
        self._layer2: Layer2

    def update(self, *, ask: bool) -> None:
        """Raises `OutOfTimeError` if layer 1 is cut short; what was done is kept for the next run."""
        try:
            with contextlib.closing(self._open_cache()) as self._cache, _without_collection():
                self._update_layer1()
                self._update_layer2(ask)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_ERROR:
                raise DamagedIndexError(f"{self._directory.cache} is damaged: {error}") from error
            raise EdgewiseError(f"cannot write the index in {self._directory.path}: {error}") from error
        except DAMAGE as error:
            raise DamagedIndexError(f"{self._directory.cache} is damaged: {error}") from error
        except OSError as error:
            raise EdgewiseError(f"cannot update the index in {self._directory.path}: {error.strerror}") from error

    def _open_cache(self) -> Cache:
        directory = self._directory
        directory.remove(lambda name: (directory.path / name).is_symlink())
        cache = Cache(directory.cache, writable=True)
        if cache.note("code") not in (None, code_identity()):
            cache.close()
            directory.remove(lambda name: name.startswith(directory.cache.name))
            cache = Cache(directory.cache, writable=True)
        cache.set_note("code", code_identity())
        return cache

    def _update_layer1(self) -> None:
        snapshot, effort = self._snapshot, self._effort
        effort.workers.configure(snapshot.settings, effort.jobs, snapshot.families)
        layer = Layer1(snapshot, self._cache, effort.workers, effort.progress, effort.deadline)
        try:
            layer.update()
        finally:
            effort.workers.close()
            self._work.parsed += layer.parsed
            self._work.bound += layer.bound

    def _update_layer2(self, ask: bool) -> None:
        snapshot, effort = self._snapshot, self._effort
        manner = snapshot.goal.everything, effort.trust, effort.deadline
        inquiry = Inquiry(snapshot.root, self._cache, snapshot.settings, effort.servers, *manner, self._on_answer)
        self._layer2 = Layer2(snapshot, inquiry)
        self._layer2.outdate()
        finished, hurried, started = not snapshot.servers, False, time.monotonic()
        self._next_checkpoint = started + _FIRST_CHECKPOINT_SECONDS
        try:
            if ask and snapshot.servers:
                self._layer2.ask()
                finished = not inquiry.disturbed
        except OutOfTimeError:
            finished = hurried = not inquiry.asked
            inquiry.warnings.append("a language server takes long; `edgewise resolve` or `edgewise watch` waits for it")
        except KeyboardInterrupt:
            self._cache.commit()
            raise
        finally:
            if not effort.servers.keep_warm:
                effort.servers.close()
            self._work.asked += inquiry.asked
            self._work.layer2_seconds += time.monotonic() - started if ask and snapshot.servers else 0
        self._publish(finished, inquiry.warnings, hurried)

    def _on_answer(self, step: str, done: int, total: int) -> None:
        self._effort.progress(step, done, total)
        if time.monotonic() > self._next_checkpoint and done < total:
            started = time.monotonic()
            self._layer2.discard_if_disturbed()
            self._publish(False, [])
            pause = max(_FIRST_CHECKPOINT_SECONDS, (time.monotonic() - started) / _CHECKPOINT_COST)
            self._next_checkpoint = time.monotonic() + pause

    def _publish(self, finished: bool, warnings: list[str], hurried: bool = False) -> None:
        directory, snapshot = self._directory, self._snapshot
        self._cache.commit()
        name, tally = publish(directory, snapshot, self._cache, self._last)
        pointer = Pointer(
            database=name,
            size=(directory.path / name).stat().st_size,
            root=str(snapshot.root),
            layer=snapshot.goal.layer,
            snapshot=snapshot.digest if finished else "",
            set_up=snapshot.set_up,
            everything=snapshot.goal.everything,
            deep=snapshot.goal.deep,
            hurried=hurried,
            tally=tally | {"malformed": snapshot.malformed_project_files},
            servers=list(snapshot.goal.servers),
            warnings=list(dict.fromkeys(warnings)),
        )
        if pointer != self._last:
            directory.switch(pointer)
        self._last = pointer


@contextlib.contextmanager
def _without_collection() -> Iterator[None]:
    """Rows are millions of small tuples without cycles; collecting among them would take most of the time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(1_000_000, 50, 100)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
