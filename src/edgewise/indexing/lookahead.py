"""Checks an index's freshness in a child process, while this one imports DuckDB. Each takes about as long."""

import os
import pickle
import signal
from collections.abc import Callable
from typing import NoReturn

from edgewise.workspace.discovery import Listing


class Lookahead:
    """`check` gives the digest of the project as it is, and its listing. Forks, so the process must have one thread."""

    def __init__(self, check: Callable[[], tuple[str, Listing]]) -> None:
        reading, writing = os.pipe()
        self._child = os.fork()
        if not self._child:
            os.close(reading)
            _report(check, writing)
        os.close(writing)
        self._pipe = os.fdopen(reading, "rb")

    def digest(self) -> str:
        """Empty if the child failed. The caller then checks for itself, and meets the cause."""
        return self._pipe.readline().decode().strip()

    def listing(self) -> Listing | None:
        """For use after `digest`."""
        try:
            listing: Listing = pickle.load(self._pipe)
        except (EOFError, pickle.UnpicklingError):
            return None
        return listing

    def close(self) -> None:
        self._pipe.close()
        os.kill(self._child, signal.SIGKILL)
        os.waitpid(self._child, 0)


def _report(check: Callable[[], tuple[str, Listing]], descriptor: int) -> NoReturn:
    try:
        # Whoever reads this command's output must not wait for the child too.
        for stream in (0, 1, 2):
            if stream != descriptor:
                os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        with os.fdopen(descriptor, "wb") as pipe:
            digest, listing = check()
            pipe.write(f"{digest}\n".encode())
            pipe.flush()
            listing.find_others = listing.find_others().copy
            pickle.dump(listing, pipe)
    finally:
        os._exit(0)
