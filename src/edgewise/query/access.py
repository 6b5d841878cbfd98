"""Hands out a reader of the newest index, brought up to date first and rebuilt if it proves damaged."""

import functools
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from edgewise.collecting import without_collection
from edgewise.indexing.updater import NoIndexError, Updater
from edgewise.model import Progress
from edgewise.store.directory import DamagedIndexError, Pointer
from edgewise.workspace.settings import load_settings

if TYPE_CHECKING:
    from edgewise.query.reader import Reader

T = TypeVar("T")


class ReplacedError(Exception):
    """A question needed the files of its graph, and a newer graph has taken their place. It is asked again."""


class Access:
    """Safe to share between threads, which take turns."""

    def __init__(self, updater: Updater, refreshes: bool, progress: Progress | None) -> None:
        self._updater = updater
        self.refreshes = refreshes
        self._progress = progress
        self._lock = threading.RLock()
        self._reader: Reader | None = None
        self._tried: Pointer | None = None

    def read(self, question: "Callable[[Reader], T]", *, refresh: bool = True, wait: bool = False) -> T:
        """`wait` finishes the update however long it takes."""
        with self._lock, without_collection():
            refresh = refresh and self.refreshes
            warnings = self._updater.refresh(wait=wait, progress=self._progress) if refresh else []
            try:
                return question(self._newest(warnings, refresh))
            except ReplacedError:
                self.close()
                return self.read(question, refresh=False)
            except DamagedIndexError as error:
                self.close()
                if not refresh:
                    raise DamagedIndexError(f"{error}; `edgewise resolve --rebuild` builds it again") from error
                return question(self._newest(self._updater.repair(error, self._tried), refresh))

    def close(self) -> None:
        with self._lock:
            if self._reader:
                self._reader.close()
            self._reader = None

    def _newest(self, warnings: list[str], refreshed: bool) -> "Reader":
        from edgewise.query.reader import Reader

        directory = self._updater.directory
        missing = None
        while True:
            pointer = self._tried = directory.pointer()
            if pointer is None:
                raise NoIndexError(directory)
            if self._reader and self._reader.pointer.database == pointer.database:
                break
            if pointer.database == missing:
                raise DamagedIndexError(f"{directory.path / pointer.database} is missing")
            self.close()
            try:
                files = directory.published(pointer)
                self._reader = Reader(directory.root, files, pointer, load_settings(directory.root))
                break
            except FileNotFoundError:
                missing = pointer.database  # A writer may have replaced it just now.
        self._reader.pointer = pointer
        self._reader.warnings = [*warnings, *map(str, pointer.warnings)]
        self._reader.listing = functools.cache(lambda: self._updater.listing(again=not refreshed))
        return self._reader
