"""One update of a store, as the driver sees it. Tasks add files, and only the last step changes what readers see."""

import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from edgewise.errors import EdgewiseError
from edgewise.fleet.cluster import Cluster
from edgewise.fleet.facts import Revision, changed_lookups, read_offer
from edgewise.fleet.fetching import Origin
from edgewise.fleet.links import write_links
from edgewise.fleet.manifest import Entry, Manifest, Part, read_manifest, write_manifest
from edgewise.fleet.offers import Offer
from edgewise.fleet.parts import Order, has_looked_up, make_part
from edgewise.fleet.planning import Planner
from edgewise.fleet.shards import shards_of, write_shard
from edgewise.fleet.store import Store, key_of
from edgewise.fleet.taking import facts_key, fleet_identity, take, with_facts

K = TypeVar("K")
T = TypeVar("T")

_GRACE_SECONDS = 3600  # for the readers of an earlier manifest


class Update:
    """`states` tells what was done about each repository."""

    def __init__(self, store: Store, cluster: Cluster, last: Manifest, layer: int, rebuild: bool) -> None:
        self._store = store
        self._cluster = cluster
        self._last = last
        self._layer = layer
        self._rebuild = rebuild
        self._entries = dict(last.repositories)
        self._named: set[str] = set()
        self.states: dict[str, str] = {}

    def run(self, origins: Sequence[Origin], removed: Iterable[str]) -> Manifest:
        for name in removed:
            del self._entries[name]
        self.states = dict.fromkeys(self._entries, "kept")
        self._take(origins)
        self._index()
        manifest = Manifest(code=fleet_identity(), layer=self._layer, repositories=dict(sorted(self._entries.items())))
        self._link(manifest)
        self._publish(manifest)
        return manifest

    def _take(self, origins: Sequence[Origin]) -> None:
        self._named = {origin.name for origin in origins}
        for origin in origins:
            self._entries.setdefault(origin.name, Entry(origin.shown))
        jobs = {origin.name: (origin, self._entries[origin.name], self._rebuild) for origin in origins}
        for name, taken in self._cluster.run("Reading repositories", take, jobs).items():
            if isinstance(taken, EdgewiseError):
                self._fail(name, taken)
            else:
                self._entries[name], self.states[name] = taken, "unchanged"
        # What another version of edgewise parsed is parsed again, from the store's own copy.
        outdated = {
            name: (name, entry)
            for name, entry in self._entries.items()
            if entry.sources and entry.facts != facts_key(name, entry)
        }
        self._entries |= _all(self._cluster.run("Parsing", with_facts, outdated))

    def _fail(self, name: str, error: EdgewiseError) -> None:
        entry = self._entries[name]
        self._entries[name], self.states[name] = replace(entry, problem=str(error)), "failed"

    def _index(self) -> None:
        orders = self._orders()
        touched = self._touched({name: order for name, order in orders.items() if self._may_hold(order)})
        jobs = {}
        for name, order in orders.items():
            part = self._entries[name].part
            if part and self._may_hold(order) and name not in touched:
                self._entries[name] = replace(self._entries[name], part=replace(part, beside=order.beside))
            else:
                jobs[name] = order, self._rebuild and name in self._named
        for name, made in self._cluster.run("Indexing", make_part, jobs).items():
            last = self._last.repositories.get(name)
            if isinstance(made, EdgewiseError):
                # Its sources must stay those of its rows.
                self._entries[name] = replace(last or Entry(""), source=self._entries[name].source, fingerprint="")
                self._fail(name, made)
                continue
            entry = self._entries[name] = replace(self._entries[name], part=made)
            if not entry.problem:
                is_same = last and last.sources == entry.sources and last.part and last.part.beside != made.beside
                self.states[name] = "relinked" if is_same else "indexed"

    def _orders(self) -> dict[str, Order]:
        offers: dict[str, Offer] = {}
        for name, entry in self._entries.items():
            if entry.facts and (offer := read_offer(self._store, entry.facts)) is not None:
                offers[name] = offer
        planner, orders = Planner(offers), {}
        bare = {name: replace(entry, part=None) for name, entry in self._entries.items()}
        for name in offers:
            borrowings = planner.borrowings(name)
            entries = {each: bare[each] for each in (name, *(borrowing.repository for borrowing in borrowings))}
            orders[name] = Order(name, entries, borrowings, self._layer)
        return orders

    def _may_hold(self, order: Order) -> bool:
        """Whether the last part would do, if those that it borrows from had not changed."""
        part = self._entries[order.name].part
        is_redone = order.name in self._named and (self._rebuild or not (part and part.is_settled))
        return part is not None and part.inputs == order.inputs and not is_redone

    def _touched(self, orders: Mapping[str, Order]) -> set[str]:
        """The repositories that looked up something of another which is now otherwise."""
        parts = {name: part for name in orders if (part := self._entries[name].part)}
        revisions = {
            name: [
                Revision(other, part.beside[other], new)
                for other, new in orders[name].beside.items()
                if new != part.beside[other]
            ]
            for name, part in parts.items()
        }
        distinct = {revision: (revision,) for each in revisions.values() for revision in each}
        changes = self._cluster.run("Comparing", _changed_lookups, distinct)
        touched, jobs = set(), {}
        for name, own in revisions.items():
            known = [codes for revision in own if isinstance(codes := changes[revision], list)]
            if len(known) < len(own):
                touched.add(name)
            elif any(known):
                jobs[name] = parts[name], [code for codes in known for code in codes]
        checked = self._cluster.run("Checking links", _has_looked_up, jobs)
        return touched | {name for name, is_touched in checked.items() if is_touched}

    def _link(self, manifest: Manifest) -> None:
        shards = shards_of(manifest.parts())
        manifest.shards = [shard.key for shard in shards]
        missing = {each.key: (each,) for each in shards if self._lacks(f"shards/{each.key}")}
        _all(self._cluster.run("Gathering", write_shard, missing))
        manifest.links = key_of(fleet_identity(), manifest.shards) if shards else ""
        if shards and self._lacks(f"links/{manifest.links}"):
            _all(self._cluster.run("Linking", write_links, {"": (manifest.links, manifest.shards)}))

    def _lacks(self, item: str) -> bool:
        return self._rebuild or not self._store.has(f"{item}/done")

    def _publish(self, manifest: Manifest) -> None:
        if read_manifest(self._store) != self._last:
            raise EdgewiseError(f"another update has changed {self._store} meanwhile; run this one again")
        now, needed = time.time(), set(manifest.items())
        unneeded = {item: self._last.retired.get(item, now) for item in self._store.items() if item not in needed}
        manifest.retired = {item: since for item, since in unneeded.items() if now < since + _GRACE_SECONDS}
        if manifest != self._last:
            write_manifest(self._store, manifest)
        for item in unneeded.keys() - manifest.retired.keys():
            self._store.remove(item)


def _changed_lookups(store: Store, _scratch: Path, revision: Revision) -> list[int] | None:
    return changed_lookups(store, revision)


def _has_looked_up(store: Store, _scratch: Path, part: Part, codes: list[int]) -> bool:
    return has_looked_up(store, part, codes)


def _all(results: Mapping[K, T | EdgewiseError]) -> dict[K, T]:
    """For the steps that no repository is to blame for. The store stays as it was."""
    values = {}
    for key, result in results.items():
        if isinstance(result, EdgewiseError):
            raise result
        values[key] = result
    return values
