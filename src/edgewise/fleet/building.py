"""`build_fleet`: checks what is asked for, and has the update done."""

import contextlib
import fcntl
import importlib.util
import os
import time
from collections.abc import Iterator, Sequence

from edgewise.errors import EdgewiseError, UsageError
from edgewise.fleet.fetching import Origin, origin_of
from edgewise.fleet.manifest import Manifest, read_manifest, write_manifest
from edgewise.fleet.store import KINDS, NO_EXTRA, Store
from edgewise.model import FleetSummary, Progress, StrPath
from edgewise.processes import usable_cores
from edgewise.store.directory import FLEET_MANIFEST
from edgewise.wording import first_few

_LOCK = "writer.lock"


def build_fleet(
    store: StrPath,
    repositories: Sequence[StrPath] = (),
    *,
    scheduler: str | None = None,
    jobs: int | None = None,
    layer: int | None = None,
    remove: Sequence[str] = (),
    rebuild: bool = False,
    progress: Progress | None = None,
) -> FleetSummary:
    """Build or update the store of many repositories, in a folder or at an fsspec URL. `edgewise.open` then asks it.

    A repository is a folder or a git URL, with `NAME=` before it for another name than its last part. Those of the
    store that are not named stay as they are; if none is named, all are updated. `remove` names those to drop.
    `scheduler` is the address of a Dask cluster, and without one `jobs` local workers are started. `layer` is 1 for no
    language servers; by default it is the store's, and 2 for a new one.
    """
    started, place = time.monotonic(), Store(os.fspath(store))
    if not all(map(importlib.util.find_spec, ("distributed", "fsspec", "semantic_version"))):
        raise EdgewiseError(NO_EXTRA)
    if layer not in (None, 1, 2) or (jobs is not None and (jobs < 1 or scheduler)):
        raise UsageError("the layer is 1 or 2, and jobs are 1 or more, of a local cluster only")
    given = [repositories] if isinstance(repositories, str | os.PathLike) else repositories
    origins = _distinct([origin_of(os.fspath(each)) for each in given])
    removed = sorted({remove} if isinstance(remove, str) else set(remove))
    _check_place(place, origins)
    from edgewise.fleet.cluster import Cluster, connected
    from edgewise.fleet.update import Update

    with _as_the_writer(place):
        last = read_manifest(place)
        if last is None:
            write_manifest(place, last := Manifest())
        if unknown := [name for name in removed if name not in last.repositories or name in dict(origins)]:
            raise UsageError(f"cannot remove {first_few(unknown)}: not in the store, or named to be updated too")
        if not origins and not removed:
            origins = [Origin(name, entry.source) for name, entry in last.repositories.items()]
        with connected(
            scheduler, jobs or min(usable_cores(), max(1, len({*last.repositories, *dict(origins)})))
        ) as client:
            cluster = Cluster(client, place, progress or (lambda *_: None))
            update = Update(place, cluster, last, layer or last.layer, rebuild)
            manifest = update.run(origins, removed)
    seconds = round(time.monotonic() - started, 3)
    return FleetSummary(str(place), manifest.described(update.states), seconds, tuple(manifest.warnings()))


def _distinct(origins: Sequence[Origin]) -> list[Origin]:
    by_name: dict[str, Origin] = {}
    for origin in origins:
        if (other := by_name.setdefault(origin.name, origin)) != origin:
            raise UsageError(
                f"{other.shown} and {origin.shown} are both called {origin.name}; give one as NAME={origin.shown}"
            )
    return list(by_name.values())


def _check_place(store: Store, origins: Sequence[Origin]) -> None:
    """The store is easily forgotten on the command line, and the first repository must not become one."""
    if store.folder.is_file():
        raise UsageError(f"{store} is a file, and a store is a folder")
    if store.has(FLEET_MANIFEST):
        return
    if any(not name.startswith((*KINDS, _LOCK, FLEET_MANIFEST, "lost+found")) for name in store.names()):
        raise UsageError(f"{store} is neither a store nor empty; the store comes first, then the repositories")
    if not origins:
        raise UsageError(f"{store} is no store yet; name the repositories to build it from")


@contextlib.contextmanager
def _as_the_writer(store: Store) -> Iterator[None]:
    """A URL has no lock, so there the update that ends second is refused."""
    if store.is_remote:
        yield
        return
    store.folder.mkdir(parents=True, exist_ok=True)
    with (store.folder / _LOCK).open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise EdgewiseError(f"another process is updating {store}") from None
        yield
