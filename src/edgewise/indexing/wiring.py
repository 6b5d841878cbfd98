"""Brings the cache's wirings up to date: what the models of frameworks add to each file."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from edgewise.binding.sites import Bound, Verdict, external, ranked
from edgewise.binding.wiring import Wiring
from edgewise.frameworks.findings import Findings, Order
from edgewise.frameworks.models import Model, shipped_models
from edgewise.frameworks.sources import Sources
from edgewise.frameworks.updating import State, Updater
from edgewise.model import Progress
from edgewise.store.cache import Cache
from edgewise.store.records import local_name, pack
from edgewise.syntax.facts import Definition, path_of

if TYPE_CHECKING:
    from edgewise.frameworks.survey import Surveyor
    from edgewise.indexing.pool import WorkerPool
    from edgewise.indexing.snapshot import Snapshot

_FEWEST_FOR_WORKERS = 150


def rewire(snapshot: "Snapshot", cache: Cache, workers: "WorkerPool", progress: Progress) -> None:
    """Run the models over what has changed. That is ticked off last, so a run that is killed midway loses nothing."""
    own, changed = _own_models(snapshot.root, snapshot.settings.frameworks), cache.unwired()
    is_remodelled = cache.note("own models", bytes) != pack(own)
    if not changed and not is_remodelled:
        return
    cache.set_note("borrowed", sorted(snapshot.loan.borrowed))
    sources, models = _sources(snapshot.root, cache, snapshot.families), {**shipped_models(), **own}
    families, has_workers = sources.families, len(changed) >= _FEWEST_FOR_WORKERS

    def survey(paths: Sequence[str], order: Order) -> Iterator[tuple[str, Findings]]:
        # After a large round the workers have the files at hand that the next one needs.
        nonlocal has_workers
        has_workers = has_workers or len(paths) >= _FEWEST_FOR_WORKERS
        if not has_workers:
            surveyor = _surveyor(sources, models, order)
            yield from ((path, surveyor.findings(path)) for path in paths)
            return
        cache.commit()  # Workers read it.
        errand = msgspec.json.encode((snapshot.families, snapshot.settings.frameworks, order)).decode()
        results = workers.run([("survey", path, errand) for path in paths], Findings)
        for done, ((_, path, _), found, failure) in enumerate(results, 1):
            if failure:
                problem = f"frameworks were not followed: {failure.reason}"
                cache.mark([path], unbindable=problem, interruptions=failure.is_interruption, unpublished=True)
            progress("Following frameworks", done, len(paths))
            yield path, found or Findings()

    state = (not is_remodelled and cache.note("wiring", State)) or State()
    moved = families.keys() ^ set(state.paths)
    updater = Updater(state, sources, models, own, survey)
    wirings = updater.update({*changed, *moved}, moved)
    if wirings is not None or is_remodelled:
        wirings = wirings or {}
        for path in {*wirings, *cache.wired()} & families.keys():
            cache.put_wiring(path, wirings.get(path) or Wiring())
    state.paths = list(families)
    cache.set_note("wiring", state)
    cache.set_note("own models", pack(own))
    cache.forget_unwired()


class Errands:
    """A worker's part: the findings of single files."""

    def __init__(self, root: Path, cache: Cache) -> None:
        self._root = root
        self._cache = cache
        self._errand = ""
        self._sources: Sources | None = None

    def survey(self, path: str, errand: str) -> Findings:
        if errand != self._errand:
            names, own, order = msgspec.json.decode(errand, type=tuple[list[str], list[str], Order])
            if self._sources is None:
                self._sources = _sources(self._root, self._cache, names)
            models = {**shipped_models(), **_own_models(self._root, own)}
            self._errand, self._surveyor = errand, _surveyor(self._sources, models, order)
        with self._cache.reading():
            return self._surveyor.findings(path)


def _sources(root: Path, cache: Cache, family_names: Sequence[str]) -> Sources:
    borrowed = frozenset(cache.note("borrowed") or ())
    families = {path: family for family in family_names for path in cache.paths(family) if path not in borrowed}
    return Sources(root, families, _AsLibraries(cache, borrowed) if borrowed else cache)


class _AsLibraries:
    """To the models, borrowed files are libraries. So a framework is known even if its own repository is at hand."""

    def __init__(self, cache: Cache, borrowed: Collection[str]) -> None:
        self._cache = cache
        self._borrowed = borrowed

    def definitions(self, path: str) -> list[Definition]:
        return self._cache.definitions(path)

    def bound(self, path: str) -> Bound:
        bound = self._cache.bound(path)
        for site in bound.sites:
            if site.verdict.in_project and any(path_of(each) in self._borrowed for each in site.verdict.targets):
                site.verdict = self._outside(site.verdict)
        return bound

    def _outside(self, verdict: Verdict) -> Verdict:
        first = verdict.targets[0]
        if verdict.outcome == "resolved":
            return external(verdict.evidence, (self._cache.qualifier(path_of(first)) + local_name(first)).strip("."))
        candidates = zip(verdict.targets, verdict.shares, strict=True)
        own = {target: share for target, share in candidates if path_of(target) not in self._borrowed}
        return ranked(verdict.evidence, own) if own else external("foreign-name")


def _surveyor(sources: Sources, models: Mapping[str, Model], order: Order) -> "Surveyor":
    """The engine is imported only where a framework is at work."""
    from edgewise.frameworks.survey import Surveyor

    return Surveyor(sources, models, order)


def _own_models(root: Path, paths: Sequence[str]) -> dict[str, Model]:
    if not paths:
        return {}
    from edgewise.frameworks.own import own_models

    return own_models(root, paths)
