"""One update of an index, under the writer's lock: layer 1, layer 2, and publishing."""

import contextlib
import gc
import sqlite3
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from edgewise.errors import EdgewiseError
from edgewise.indexing.layer1 import Layer1, project_of
from edgewise.indexing.pool import WorkerPool
from edgewise.indexing.publishing import publish
from edgewise.indexing.snapshot import Snapshot, code_identity
from edgewise.languages.catalog import family_of
from edgewise.lsp.session import OutOfTimeError
from edgewise.model import Progress
from edgewise.resolution.asking import Asker, Inquiry
from edgewise.resolution.running import ServerPool
from edgewise.store.cache import DAMAGE, Cache
from edgewise.store.directory import DamagedIndexError, IndexDirectory, Pointer

_FIRST_CHECKPOINT_SECONDS = 5
_CHECKPOINT_COST = 0.1  # the share of a long layer 2 that may go into publishing


@dataclass
class Effort:
    """How a run goes about its work. `deadline` is a monotonic time, after which it stops with what it has."""

    servers: ServerPool
    jobs: int
    progress: Progress
    trust: bool = False
    deadline: float = float("inf")


@dataclass
class Work:
    """What a run did. `warnings` are of this run alone; those about the index are in its pointer."""

    parsed: int = 0
    bound: int = 0
    asked: int = 0
    layer2_seconds: float = 0.0
    warnings: list[str] = field(default_factory=list)


class Run:
    def __init__(
        self, directory: IndexDirectory, snapshot: Snapshot, last: Pointer | None, effort: Effort, work: Work
    ) -> None:
        self._directory = directory
        self._snapshot = snapshot
        self._last = last
        self._effort = effort
        self._work = work
        self._next_checkpoint = time.monotonic() + _FIRST_CHECKPOINT_SECONDS
        self._cache: Cache
        self._asker: Asker

    def update(self, *, ask: bool) -> None:
        """Raises `OutOfTimeError` if layer 1 is cut short; what was done is kept for the next run."""
        try:
            with contextlib.closing(self._open_cache()) as self._cache, _without_collection():
                self._layer1()
                self._layer2(ask)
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

    def _layer1(self) -> None:
        snapshot, effort = self._snapshot, self._effort
        pool = WorkerPool(snapshot.root, self._directory.cache, snapshot.settings, effort.jobs)
        layer = Layer1(snapshot, self._cache, pool, effort.progress, effort.deadline)
        try:
            layer.update()
        finally:
            pool.close()
            self._work.parsed += layer.parsed
            self._work.bound += layer.bound

    def _layer2(self, ask: bool) -> None:
        snapshot, effort, cache = self._snapshot, self._effort, self._cache
        started = time.monotonic()
        inquiry = Inquiry(
            snapshot.root,
            cache,
            snapshot.settings,
            effort.servers,
            snapshot.goal.everything,
            effort.trust,
            effort.deadline,
            self._on_answer,
        )
        pairs = {(family_of(language), spec.name): spec for language, spec in sorted(snapshot.servers.items())}
        finished = ask or not pairs
        try:
            for (family, name), spec in pairs.items():
                files = {p: s for p, s in cache.files().items() if s.family == family and not s.skipped}
                served = [p for p, s in files.items() if snapshot.servers.get(s.language) is spec]
                identity = snapshot.server_identity(family, spec)
                if self._changes_manner(f"{family} {sorted(set(spec.languages))}", identity, served):
                    files = {path: state._replace(unasked=True) for path, state in files.items()}
                if ask:
                    self._asker = Asker(inquiry, family, spec, files, project_of(snapshot, cache, family))
                    warm_identity = identity, effort.trust, cache.note(f"project files {family}")
                    self._asker.ask([p for p in served if files[p].unasked], snapshot.programs[name], warm_identity)
        except OutOfTimeError:
            finished = False
        except KeyboardInterrupt:
            cache.commit()
            raise
        finally:
            if not effort.servers.keep_warm:
                effort.servers.close()
            self._work.asked += inquiry.asked
            self._work.layer2_seconds += time.monotonic() - started if pairs and ask else 0
        self._publish(finished and not inquiry.disturbed, inquiry.warnings)

    def _changes_manner(self, key: str, identity: str, paths: list[str]) -> bool:
        """Deal with answers that were got in another way than is wanted now. Returns whether any must be looked at."""
        cache, everything, trust = self._cache, self._snapshot.goal.everything, self._effort.trust
        family = key.partition(" ")[0]
        last = cache.note(f"manner {key}")
        # A query never has trust, and must not throw away what a trusted run found.
        trusted = trust or bool(last and last[2] and last[0] == identity)
        switched = cache.set_note(
            f"server {family}", sorted({s.name for n, s in self._snapshot.servers.items() if family_of(n) == family})
        )
        if not cache.set_note(f"manner {key}", (identity, everything, trusted)) and not switched:
            return False
        if switched:
            for path in cache.paths(family):
                cache.put_answers(path, {}, {})
            cache.mark(cache.paths(family), unasked=True, unpublished=True)
        elif last and (last[0], last[2]) != (identity, trusted):
            cache.outdate_answers(paths)
        cache.mark(paths, unasked=True)
        return True

    def _on_answer(self, step: str, done: int, total: int) -> None:
        self._effort.progress(step, done, total)
        if time.monotonic() > self._next_checkpoint and done < total:
            started = time.monotonic()
            self._asker.discard_if_disturbed()
            self._publish(False, [])
            pause = max(_FIRST_CHECKPOINT_SECONDS, (time.monotonic() - started) / _CHECKPOINT_COST)
            self._next_checkpoint = time.monotonic() + pause

    def _publish(self, finished: bool, warnings: list[str]) -> None:
        directory, snapshot = self._directory, self._snapshot
        self._cache.commit()
        name = publish(directory, snapshot, self._cache, self._last)
        pointer = Pointer(
            database=name,
            size=(directory.path / name).stat().st_size,
            root=str(snapshot.root),
            layer=snapshot.goal.layer,
            snapshot=snapshot.digest if finished else "",
            set_up=snapshot.set_up,
            everything=snapshot.goal.everything,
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
    gc.set_threshold(200_000, 50, 100)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
