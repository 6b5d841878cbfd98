"""Lets a server start and answer while edgewise is busy with binding, or with another server.

The thread only gathers raw replies. Whether they are believed is decided later, in the same way as for any others, so
the index does not depend on how far the thread got.
"""

import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from edgewise.lsp.connection import ServerError
from edgewise.lsp.session import Document, Location, OutOfTimeError, Session
from edgewise.store.records import Place

_Request = Callable[[], Document | None]


class HeadStart:
    """The `steps` get the session ready. Until `finish` or `cancel`, the session belongs to this thread."""

    def __init__(self, session: Session, steps: Iterable[Callable[[], None]], seconds: float) -> None:
        self.replies: dict[Path, dict[Place, list[Location]]] = {}
        self._session = session
        self._seconds = seconds
        self._requests: queue.SimpleQueue[_Request | None] = queue.SimpleQueue()
        self._is_over = False
        self._is_ready = False
        self._failure: Exception | None = None
        self._thread = threading.Thread(target=self._run, args=(steps,), name="edgewise-server", daemon=True)
        self._thread.start()

    def add(self, document: _Request) -> None:
        self._requests.put(document)

    def finish(self) -> None:
        """Wait for the requests that are under way, and drop the others. Raises what went wrong in the thread."""
        self._is_over = True
        self._requests.put(None)
        self._thread.join()
        failure, self._failure = self._failure, None
        if failure and not (self._is_ready and isinstance(failure, OutOfTimeError)):
            raise failure

    def cancel(self) -> None:
        self._session.deadline = 0
        try:
            self.finish()
        except (ServerError, OutOfTimeError):
            return

    def _run(self, steps: Iterable[Callable[[], None]]) -> None:
        try:
            for step in steps:
                step()
            self._is_ready = True
            while not self._is_over:
                for reply in self._session.definitions(self._documents(self._requests.get()), self._seconds):
                    if reply.locations is not None:
                        self.replies.setdefault(reply.document.path, {})[reply.position] = reply.locations
        except Exception as error:
            self._failure = error

    def _documents(self, request: _Request | None) -> Iterator[Document]:
        """Those that are waiting now."""
        while request and not self._is_over:
            if document := request():
                yield document
            request = None if self._requests.empty() else self._requests.get()
