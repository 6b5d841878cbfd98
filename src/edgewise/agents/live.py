"""A graph for a long-lived server: built in the background, kept fresh, and ready to answer meanwhile."""

import os
import signal
import threading
import time
from collections.abc import Callable
from pathlib import Path

from edgewise.errors import EdgewiseError
from edgewise.graph import Graph
from edgewise.indexing.updater import NoIndexError
from edgewise.store.directory import DamagedIndexError, IndexDirectory, Pointer, is_store

_FIRST_INDEX_SECONDS = 10  # how long a question waits when there is nothing to answer from
_PATIENCE_SECONDS = 3  # how long the first question waits for the rest, which a small project finishes in
_RETRY_SECONDS = 5
_PARTING_SECONDS = 1


def end_on_signals(stop: Callable[[], None]) -> None:
    """A server's input is read by a thread that cannot be interrupted, so the usual way out would wait for ever."""

    def end(number: int, _frame: object) -> None:
        stop()
        os._exit(128 + number)

    signal.signal(signal.SIGTERM, end)
    signal.signal(signal.SIGINT, end)


class LiveGraph:
    """The thread does not keep the process alive, and the language servers die with the process."""

    def __init__(self, root: Path, *, trust: bool) -> None:
        self.root = root
        self.directory = IndexDirectory(root)
        self.standing = Graph(root, refresh=False)
        self._is_store = is_store(root)
        self._refreshing = Graph(root, trust=trust)
        self._builder = Graph(root, trust=trust, progress=self._on_progress)
        self._stop, self._indexed, self._settled = threading.Event(), threading.Event(), threading.Event()
        self._step = "starting"
        self._failure: str | None = None
        self._patient_until: float | None = None
        self._thread = threading.Thread(target=self._keep, name="edgewise-index", daemon=True)

    def start(self) -> None:
        if not self._is_store:
            self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        if self._thread.is_alive():
            self._thread.join(_PARTING_SECONDS)

    def current(self) -> tuple[Graph, list[str]]:
        """The graph to ask, and what its answers have to add. Raises `EdgewiseError` if nothing can answer yet."""
        if self._is_store:
            return self.standing, []
        deadline = time.monotonic() + _FIRST_INDEX_SECONDS
        while not self._settled.is_set() and not self._can_answer():
            if time.monotonic() > deadline:
                raise EdgewiseError(f"the index is still being built ({self._step}); ask again in a moment")
            self._settled.wait(0.05)
        self._patient_until = self._patient_until or time.monotonic() + _PATIENCE_SECONDS
        if not self._settled.wait(max(0, self._patient_until - time.monotonic())):
            # A query that refreshed would only queue behind the build.
            lack = "edges will get surer" if self._indexed.is_set() else "this is from an earlier index"
            return self.standing, [f"still indexing ({self._step}): {lack}, and the latest edits may be missing"]
        if self._failure and self._pointer() is None:
            raise EdgewiseError(self._failure)
        return self._refreshing, []

    def _can_answer(self) -> bool:
        if self._indexed.is_set():
            return True
        pointer = self._pointer()
        return pointer is not None and self.directory.is_whole(pointer) and not self.directory.is_tracked()

    def _pointer(self) -> Pointer | None:
        try:
            return self.directory.pointer()
        except DamagedIndexError:
            return None

    def _on_progress(self, step: str, done: int, total: int) -> None:
        self._step = f"{step}, {done:,} of {total:,}" if total else step

    def _keep(self) -> None:
        with self._builder, self._refreshing, self.standing:
            while not self._stop.is_set():
                try:
                    self._build_and_watch()
                except Exception as error:
                    # Whatever it was may be mended while we run, as a wrong setting can.
                    self._failure = str(error) if isinstance(error, EdgewiseError) else f"indexing failed: {error!r}"
                    self._settled.set()
                    self._stop.wait(_RETRY_SECONDS)

    def _build_and_watch(self) -> None:
        if self.root in (Path.home(), Path(self.root.anchor)) and self._pointer() is None:
            raise EdgewiseError(f"{self.root} is not taken for a project; start edgewise in one, or with -C DIR")
        self._builder.index()
        self._failure = None
        self._indexed.set()
        if (pointer := self._pointer()) is None:
            raise NoIndexError(self.directory)
        # An index that has layer 2 keeps the options that it was built with: the watch finishes it.
        if pointer.layer < 2:
            self._builder.resolve()
        if pointer.layer < 2 or pointer.snapshot:
            self._settled.set()
        for _ in self._builder.watch(stop=self._stop):
            self._settled.set()
