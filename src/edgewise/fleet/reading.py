"""A store, open for the same questions as a project's index."""

import functools
import threading
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from edgewise.errors import EdgewiseError
from edgewise.fleet.archive import Archive
from edgewise.fleet.manifest import Manifest, decode_manifest
from edgewise.fleet.store import Store
from edgewise.fleet.tables import LINK_TABLES, SHARD_TABLES
from edgewise.model import Status
from edgewise.query.reader import Reader
from edgewise.query.status import described
from edgewise.query.tree import Stamp
from edgewise.store.directory import FLEET_MANIFEST, DamagedIndexError, Pointer, Published
from edgewise.workspace.discovery import Listing
from edgewise.workspace.settings import load_settings
from edgewise.workspace.source import UnreadableError

T = TypeVar("T")

_MOST_OPEN_ARCHIVES = 64


class _Archives:
    """The tree of a store: each top folder is a repository's archive."""

    def __init__(self, store: Store, manifest: Manifest) -> None:
        self._keys = {name: entry.sources for name, entry in manifest.repositories.items() if entry.part}
        self._opened = functools.lru_cache(_MOST_OPEN_ARCHIVES)(lambda key: Archive(store, key))

    def read(self, path: str) -> bytes:
        name, _, inner = path.partition("/")
        if name not in self._keys:
            raise UnreadableError("is not in the store")
        return self._opened(self._keys[name]).read(inner)

    def stamp(self, path: str) -> Stamp | None:
        name, _, inner = path.partition("/")
        info = self._opened(self._keys[name]).info(inner) if name in self._keys else None
        return (info.file_size, info.CRC) if info else None


class StoreAccess:
    """Hands out a reader of the store's newest state. A question never updates it. Threads take turns."""

    refreshes = False

    def __init__(self, store: Store) -> None:
        self.store = store
        self.manifest = Manifest()
        self._lock = threading.RLock()
        self._data = b""
        self._reader: Reader | None = None

    def read(self, question: Callable[[Reader], T], *, refresh: bool = True, wait: bool = False) -> T:
        with self._lock:
            try:
                return question(self._newest())
            except (DamagedIndexError, FileNotFoundError) as error:
                self.close()
                raise EdgewiseError(f"{error}; `edgewise fleet {self.store} --rebuild` mends the store") from error

    def status(self) -> Status:
        def question(reader: Reader) -> Status:
            state = described(reader, self.store.folder, {})
            repositories = self.manifest.described({})
            is_whole = not any(each.problem for each in repositories)
            return replace(
                state, root=str(self.store), database=str(self.store), fresh=is_whole, repositories=repositories
            )

        return self.read(question)

    def close(self) -> None:
        with self._lock:
            if self._reader:
                self._reader.close()
            self._reader = None

    def _newest(self) -> Reader:
        data = self.store.read(FLEET_MANIFEST)
        if data is None:
            raise EdgewiseError(f"{self.store} is no store; `edgewise fleet` builds one")
        if self._reader is None or data != self._data:
            self.close()
            self.manifest, self._data = decode_manifest(self.store, data), data
            self._reader = _reader(self.store, self.manifest)
        return self._reader


def _reader(store: Store, manifest: Manifest) -> Reader:
    if not manifest.shards:
        raise EdgewiseError("; ".join([f"the store {store} holds no repository yet", *manifest.failures()[:3]]))
    store.drop_copies({*manifest.items(), *manifest.retired})
    tables = {name: [store.local(f"shards/{key}/{name}.parquet") for key in manifest.shards] for name in SHARD_TABLES}
    for name in LINK_TABLES:
        tables.setdefault(name, []).append(store.local(f"links/{manifest.links}/{name}.parquet"))
    tally = {"symbols": sum(part.symbols for part in manifest.parts().values())}
    pointer = Pointer(manifest.links, 0, str(store.folder), manifest.layer, tally=tally)
    published = Published(store.folder, parquet=tables)
    reader = Reader(store.folder, published, pointer, load_settings(store.folder))
    reader.tree, reader.warnings = _Archives(store, manifest), manifest.warnings()
    listing = Listing(store.folder, lambda: [path for (path,) in reader.rows("FROM other_rows")])
    reader.listing = lambda: listing
    return reader
