"""A store, open for the same questions as a project's index."""

import functools
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from typing import TypeVar

from edgewise.errors import EdgewiseError
from edgewise.fleet.archive import Archive
from edgewise.fleet.manifest import Manifest, decode_manifest
from edgewise.fleet.store import Store
from edgewise.fleet.tables import LINK_TABLES, SHARD_TABLES
from edgewise.model import Status
from edgewise.query.hierarchy import closure
from edgewise.query.reader import Reach, Reader, Row
from edgewise.query.status import described
from edgewise.query.tree import Stamp
from edgewise.store.database import parquet_files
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
            if not self.manifest.shards:
                failures = self.manifest.failures()[:3]
                raise EdgewiseError("; ".join([f"the store {self.store} holds no repository yet", *failures]))
            self.store.drop_copies({*self.manifest.items(), *self.manifest.retired})
            self._reader = _StoreReader(self.store, self.manifest)
        return self._reader


class _StoreReader(Reader):
    """With `names`, of those repositories alone."""

    def __init__(self, store: Store, manifest: Manifest, names: Collection[str] = ()) -> None:
        tables = {
            table: [store.local(f"shards/{key}/{table}.parquet") for key in manifest.shards] for table in SHARD_TABLES
        }
        for table in LINK_TABLES:
            tables.setdefault(table, []).append(store.local(f"links/{manifest.links}/{table}.parquet"))
        parts = manifest.parts()
        tally = {"symbols": sum(parts[name].symbols for name in names or parts)}
        pointer = Pointer(manifest.links, 0, str(store.folder), manifest.layer, tally=tally)
        published = Published(store.folder, parquet=tables, top_folders=tuple(names))
        super().__init__(store.folder, published, pointer, load_settings(store.folder))
        self.tree, self.warnings = _Archives(store, manifest), manifest.warnings()
        listing = Listing(store.folder, lambda: [path for (path,) in self.rows("FROM other_rows")])
        self.listing = lambda: listing
        self._store, self._manifest = store, manifest
        self._last_reach: Reach | None = None

    def around(self, paths: Iterable[str]) -> Reach:
        """The repositories that import these files' own or send them requests, however indirectly."""
        parts, users = self._manifest.parts(), defaultdict(list)
        for name, part in parts.items():
            for used in part.beside:
                users[used].append(name)
        for name, used in self.kept(_linked_repositories):
            users[used].append(name)
        changed = {path.partition("/")[0] for path in paths}
        running = sorted({*changed, *closure(changed, users)})
        folders = tuple(f"{name}/" for name in running)
        if self._last_reach is None or self._last_reach.folders != folders:
            self._close_reach()
            names = {*running, *(used for name in running for used in parts[name].beside)} & parts.keys()
            self._last_reach = Reach(_StoreReader(self._store, self._manifest, sorted(names)), folders)
        return self._last_reach

    def _close_reach(self) -> None:
        if self._last_reach:
            self._last_reach.reader.close()

    def close(self) -> None:
        self._close_reach()
        super().close()


def _linked_repositories(reader: Reader) -> list[Row]:
    links = parquet_files((reader.published.parquet or {})["edge_rows"][-1:])
    return reader.rows(
        f"""SELECT DISTINCT split_part(path, '/', 1), split_part(target, '/', 1) FROM {links}
        WHERE outcome IN ('resolved', 'ambiguous')"""
    )
