"""Brings the cache's wirings up to date: what the models of frameworks add to each file."""

from collections.abc import Collection

from edgewise.binding.wiring import Wiring
from edgewise.frameworks.models import shipped_models
from edgewise.frameworks.presence import own_models
from edgewise.frameworks.sources import Sources
from edgewise.frameworks.updating import State, Updater
from edgewise.indexing.snapshot import Snapshot
from edgewise.store.cache import Cache


def rewire(snapshot: Snapshot, cache: Cache, changed: Collection[str]) -> int:
    """`changed` are the files that were parsed, bound otherwise or removed. Returns how many the models ran over."""
    own = own_models(snapshot.root, snapshot.settings.frameworks)
    is_remodelled = cache.set_note("own models", own)
    if not changed and not is_remodelled:
        return 0
    families = {path: family for family in snapshot.families for path in cache.paths(family)}
    state = State() if is_remodelled else cache.note("wiring", State)
    updater = Updater(state, Sources(snapshot.root, families, cache), {**shipped_models(), **own}, own)
    moved = families.keys() ^ set(() if is_remodelled else cache.note("wiring paths", list[str]))
    wirings = updater.update({*changed, *moved}, moved)
    if wirings is not None or is_remodelled:
        wirings = wirings or {}
        for path in {*wirings, *cache.wired()} & families.keys():
            cache.put_wiring(path, wirings.get(path) or Wiring())
    cache.set_note("wiring", state)
    if moved or is_remodelled:
        cache.set_note("wiring paths", sorted(families))
    return updater.surveyed
