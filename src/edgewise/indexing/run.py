"""One update of an index, under the writer's lock: layer 1, layer 2, and publishing."""

import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from edgewise.collecting import without_collection
from edgewise.errors import EdgewiseError
from edgewise.indexing.layer1 import Layer1
from edgewise.indexing.pool import WorkerPool
from edgewise.indexing.snapshot import Snapshot, code_identity
from edgewise.indexing.work import Effort, Work
from edgewise.lsp.session import OutOfTimeError
from edgewise.processes import usable_cores
from edgewise.resolution.running import ServerPool
from edgewise.store.cache import DAMAGE, Cache
from edgewise.store.directory import DamagedIndexError, IndexDirectory, Pointer

# The later steps are imported while the first worker starts.
if TYPE_CHECKING:
    from edgewise.indexing.layer2 import Layer2
    from edgewise.resolution.asking import Inquiry

_FIRST_CHECKPOINT_SECONDS = 10
_CHECKPOINT_COST = 0.1  # the share of a long layer 2 that may go into publishing
_MOST_BOUND_BY_KEPT_WORKERS = 2000  # After more, workers hold too much memory to wait beside the servers.
_SPARE_CACHE_SECONDS = 24 * 3600


class Run:
    def __init__(
        self,
        directory: IndexDirectory,
        snapshot: Snapshot,
        last: Pointer | None,
        effort: Effort,
        pools: tuple[WorkerPool, ServerPool],
    ) -> None:
        self._directory = directory
        self._snapshot = snapshot
        self._last = last
        self._effort = effort
        self._workers, self._servers = pools
        self._next_checkpoint = 0.0
        self._cache: Cache
        self._layer2: Layer2

    def update(self, work: Work) -> None:
        """Raises `OutOfTimeError` if layer 1 is cut short; what was done is kept for the next run."""
        try:
            # The workers go first: the last to close the cache folds its log into it.
            with closing(self._open_cache()) as self._cache, closing(self._workers), without_collection():
                self._update(work)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_ERROR:
                raise DamagedIndexError(f"{self._directory.cache} is damaged: {error}") from error
            raise EdgewiseError(f"cannot write the index in {self._directory.path}: {error}") from error
        except DAMAGE as error:
            raise DamagedIndexError(f"{self._directory.cache} is damaged: {error}") from error
        except OSError as error:
            raise EdgewiseError(f"cannot update the index in {self._directory.path}: {error.strerror}") from error
        finally:
            self._servers.end_run()

    def _open_cache(self) -> Cache:
        """A cache that other code wrote is put aside for a day, as two releases may be taking turns."""
        directory = self._directory
        directory.remove(lambda name: (directory.path / name).is_symlink())
        spare = directory.cache.with_name(f"{directory.cache.name}.spare")
        if spare.exists() and time.time() > spare.stat().st_mtime + _SPARE_CACHE_SECONDS:
            directory.remove(lambda name: name == spare.name)
        if directory.cache.exists() and not self._is_own_cache():
            foreign = directory.cache.replace(spare.with_suffix(".foreign"))
            directory.remove(lambda name: name.startswith(f"{directory.cache.name}-"))
            if spare.is_file():
                spare.replace(directory.cache)
            foreign.replace(spare).touch()
            if directory.cache.exists() and not self._is_own_cache():
                directory.cache.unlink()
        cache = Cache(directory.cache, writable=True)
        cache.set_note("code", code_identity())
        return cache

    def _is_own_cache(self) -> bool:
        with closing(Cache(self._directory.cache)) as cache:
            return cache.is_empty() or cache.note("code") in (None, code_identity())

    def _update(self, work: Work) -> None:
        snapshot, effort = self._snapshot, self._effort
        jobs = effort.jobs or usable_cores()
        self._workers.configure(snapshot.settings, jobs, snapshot.families)
        layer1 = Layer1(snapshot, self._cache, self._workers, effort.progress, effort.deadline, effort.is_requested)
        layer1.extract()
        work.parsed += layer1.parsed
        self._go_on(layer1, work, most_servers=max(2, jobs // 2))

    def _go_on(self, layer1: Layer1, work: Work, most_servers: int) -> None:
        from edgewise.indexing.layer2 import Layer2
        from edgewise.indexing.wiring import rewire
        from edgewise.resolution.asking import Inquiry

        snapshot, effort, cache = self._snapshot, self._effort, self._cache
        asks = effort.asks and bool(snapshot.servers)
        inquiry = Inquiry(snapshot.root, cache, snapshot.settings, self._servers, snapshot.goal.everything)
        inquiry.trust, inquiry.deadline, inquiry.on_answer = effort.trust, effort.deadline, self._on_answer
        self._layer2 = Layer2(snapshot, inquiry, most_servers)
        self._layer2.prepare(asks)
        layer1.bind(self._layer2.on_bound)
        work.bound += layer1.bound
        self._layer2.expire()
        if asks:
            self._layer2.begin()
        cache.commit()
        rewire(snapshot, cache, self._workers, effort.progress)
        if asks and layer1.bound > _MOST_BOUND_BY_KEPT_WORKERS:
            self._workers.close()
        if asks:
            self._ask_and_publish(inquiry, work)
        else:
            self._publish(is_finished=not snapshot.servers)

    def _ask_and_publish(self, inquiry: "Inquiry", work: Work) -> None:
        started = time.monotonic()
        self._next_checkpoint = started + _FIRST_CHECKPOINT_SECONDS
        try:
            self._layer2.ask()
            is_finished, gave_up = not inquiry.disturbed, False
        except OutOfTimeError:
            is_finished = gave_up = not inquiry.asked
            inquiry.warnings.append("a language server takes long; `edgewise resolve` or `edgewise watch` waits for it")
        except KeyboardInterrupt:
            self._cache.commit()
            raise
        finally:
            self._servers.end_run()
            work.asked += inquiry.asked
            work.layer2_seconds += time.monotonic() - started
        self._publish(is_finished, inquiry.warnings, gave_up)

    def _on_answer(self, step: str, done: int, total: int) -> None:
        self._effort.progress(step, done, total)
        if time.monotonic() > self._next_checkpoint and done < total:
            started = time.monotonic()
            self._layer2.discard_if_disturbed()
            self._publish(is_finished=False)
            pause = max(_FIRST_CHECKPOINT_SECONDS, (time.monotonic() - started) / _CHECKPOINT_COST)
            self._next_checkpoint = time.monotonic() + pause

    def _publish(self, is_finished: bool, warnings: Sequence[str] = (), gave_up: bool = False) -> None:
        from edgewise.indexing.publishing import Publisher

        directory, snapshot = self._directory, self._snapshot
        shortfalls = self._layer2.shortfalls()
        snapshot.save_consulted()
        files, tally = Publisher(directory, snapshot, self._cache, self._workers).publish(self._last)
        pointer = Pointer(
            database=files.top.name,
            base=files.base.name if files.base else "",
            size=sum(path.stat().st_size for path in files.paths),
            root=str(snapshot.root),
            layer=snapshot.goal.layer,
            snapshot=snapshot.digest if is_finished else "",
            set_up=snapshot.set_up,
            everything=snapshot.goal.everything,
            deep=snapshot.goal.deep,
            gave_up_on_server=gave_up,
            tally=tally,
            servers=list(snapshot.goal.servers),
            warnings=list(dict.fromkeys(warnings)),
            shortfalls=shortfalls,
        )
        if pointer != self._last:
            directory.switch(pointer)
        self._last = pointer
