"""Runs tasks on Dask: on a cluster of this machine's, or on the user's."""

import contextlib
import logging
import os
import sys
import tempfile
import types
from collections.abc import Callable, Hashable, Iterator, Mapping
from pathlib import Path
from typing import Concatenate, TypeVar
from unittest.mock import patch

import dask
from distributed import Client, KilledWorker, LocalCluster, Security, as_completed, get_worker

from edgewise.errors import EdgewiseError
from edgewise.fleet.store import Store
from edgewise.fleet.taking import fleet_identity
from edgewise.model import Progress

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")

Task = Callable[Concatenate[Store, Path, ...], T]
"""Gets the store, and an empty folder that is removed afterwards."""

_CONNECT_SECONDS = 15
# Dask starts its web servers even without a dashboard, the scheduler's by default on port 8787 of every interface.
_WITHOUT_PAGES = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
}


class Cluster:
    def __init__(self, client: Client, store: Store, progress: Progress) -> None:
        self._client = client
        self._store = store
        self._progress = progress

    def run(self, step: str, task: Task[T], jobs: Mapping[K, tuple[object, ...]]) -> dict[K, T | EdgewiseError]:
        """The result of each job, or why it has none. The first jobs are begun first.

        Dask runs a task again if its worker dies. Tasks keep what they make in the store, and return little.
        """
        futures = {
            self._client.submit(_run, _Job(self._store.address, task, arguments), pure=False, priority=-number): key
            for number, (key, arguments) in enumerate(jobs.items())
        }
        results: dict[K, T | EdgewiseError] = {}
        if futures:
            self._progress(step, 0, len(futures))
        for future in as_completed(list(futures), loop=self._client.loop):
            key = futures.pop(future)
            try:
                results[key] = future.result()
            except KilledWorker:
                results[key] = EdgewiseError("each worker that took it up died, perhaps for want of memory")
            except Exception as error:
                raise EdgewiseError(f"the cluster has failed ({error!r}); run this again to go on") from error
            self._progress(step, len(results), len(jobs))
        return {key: results[key] for key in jobs}


class _Job:
    """Dask would look into plain tuples and lists for tasks of its own."""

    def __init__(self, address: str, task: Task[object], arguments: tuple[object, ...]) -> None:
        self.address = address
        self.task = task
        self.arguments = arguments
        self.identity = fleet_identity()


def _run(job: _Job) -> object:
    if job.identity != fleet_identity():
        return EdgewiseError("a worker has another version of edgewise or of Python; install the same on all")
    # Dask clears its own folder after a worker that was killed.
    with tempfile.TemporaryDirectory(dir=get_worker().local_directory) as folder:
        scratch = Path(folder).resolve()
        try:
            return job.task(Store(job.address, scratch / "copies"), scratch, *job.arguments)
        except (EdgewiseError, OSError) as error:
            return EdgewiseError(str(error))
        except Exception as error:
            if os.environ.get("EDGEWISE_DEBUG"):
                logging.exception("A task has failed")
            return EdgewiseError(f"edgewise failed on it ({type(error).__name__}: {error}); please report this")


@contextlib.contextmanager
def connected(scheduler: str | None, workers: int) -> Iterator[Client]:
    with contextlib.ExitStack() as stack:
        try:
            address = scheduler or stack.enter_context(_local_cluster(workers))
            client = stack.enter_context(Client(address, timeout=_CONNECT_SECONDS, set_as_default=False))
        except (OSError, ValueError) as error:
            raise EdgewiseError(f"cannot reach Dask's scheduler at {scheduler or 'this machine'}: {error}") from error
        yield client


@contextlib.contextmanager
def _local_cluster(workers: int) -> Iterator[LocalCluster]:
    """A scheduler runs whatever it is sent, so this one listens on loopback and takes only our own certificate.

    A new worker must import neither from the current folder, which may be a repository, nor the caller's main module.
    """
    with (
        tempfile.TemporaryDirectory(prefix="edgewise-", ignore_cleanup_errors=True) as folder,
        patch.dict(os.environ, PYTHONSAFEPATH="1"),
        _without_main(),
        dask.config.set({"temporary-directory": folder, **_WITHOUT_PAGES}),
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            security=Security.temporary(),
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            memory_limit=0,
            silence_logs=logging.ERROR if os.environ.get("EDGEWISE_DEBUG") else logging.CRITICAL,
        ) as cluster,
    ):
        yield cluster


@contextlib.contextmanager
def _without_main() -> Iterator[None]:
    main, path = sys.modules["__main__"], sys.path
    sys.modules["__main__"] = types.ModuleType("__main__")
    sys.path = [each for each in path if each not in ("", os.getcwd())]
    try:
        yield
    finally:
        sys.modules["__main__"], sys.path = main, path
