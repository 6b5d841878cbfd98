"""Holds back Python's collector of cycles."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_RARELY = (1_000_000, 50, 100)
_holder = threading.Lock()


@contextmanager
def without_collection() -> Iterator[None]:
    """Rows are millions of small tuples without cycles; collecting among them would take most of the time.

    Where uses overlap, as in two threads, the first one alone sets the thresholds and puts them back.
    """
    if not _holder.acquire(blocking=False):
        yield
        return
    thresholds = gc.get_threshold()
    gc.set_threshold(*_RARELY)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        _holder.release()
