"""Brings the cache's facts and bindings up to date, redoing only what a change can reach."""

import importlib
import time
from collections import defaultdict

from edgewise.binding.project import lookup_code
from edgewise.binding.sites import Bound
from edgewise.indexing.pool import WorkerPool
from edgewise.indexing.snapshot import Snapshot, code_identity
from edgewise.languages.catalog import family_of, implementation
from edgewise.lsp.session import OutOfTimeError
from edgewise.model import Progress
from edgewise.store.cache import Cache, Extracted, FileState, Linked, pack
from edgewise.store.directory import DamagedIndexError
from edgewise.workspace.files import ProjectFiles, folders_above
from edgewise.workspace.source import UnreadableError, digest, read_bytes

_FILES_PER_COMMIT = 2000


class Layer1:
    def __init__(self, snapshot: Snapshot, cache: Cache, pool: WorkerPool, progress: Progress, deadline: float) -> None:
        self.parsed = self.bound = 0
        self._snapshot = snapshot
        self._cache = cache
        self._pool = pool
        self._progress = progress
        self._deadline = deadline
        self._answered = cache.answered_families()
        # By family: the lookups whose results changed, the files that a server sees otherwise, and whether the
        # symbols that its answers name were merged otherwise.
        self._lookups: dict[str, set[int]] = defaultdict(set)
        self._reshaped: dict[str, set[str]] = defaultdict(set)
        self._remerged: set[str] = set()

    def update(self) -> None:
        self._extract()
        self._lay_out()
        self._bind()

    def _extract(self) -> None:
        cache, found = self._cache, self._snapshot.listing.files
        settings = self._snapshot.settings
        limits = settings.max_nesting, settings.file_seconds
        recoded = {f for f in self._snapshot.families if cache.set_note(f"code {f}", code_identity(f))}
        retry_skipped = cache.set_note("limits", limits)
        states = cache.files()
        for state in states.values():
            if state.family in recoded or (retry_skipped and state.skipped):
                cache.mark([state.path], stamp="", content=b"")
                states[state.path] = state._replace(stamp="", content=b"")
        tasks = [(path, found[path].language) for path in sorted(found) if not self._is_same(path, states.get(path))]
        for path in states.keys() - found.keys():
            self._lookups[states[path].family] |= cache.remove(states[path])
            self._reshaped[states[path].family].add(path)
        reads_bodies = {family for family, spec in self._snapshot.askings() if spec.reads_bodies}
        for (path, language), facts, failure in self._pool.run("extract", tasks, Extracted, _import_database):
            family, old = family_of(language), states.get(path)
            facts = facts or Extracted(language, self._content(path), failure)
            changed = cache.put_facts(path, family, found[path].stamp, facts, old)
            if states:
                self._lookups[family] |= changed
                if not old or old.surface != facts.surface or family in reads_bodies:
                    self._reshaped[family].add(path)
            self.parsed += 1
            self._advance("Parsing", self.parsed, len(tasks))
        self._commit()

    def _is_same(self, path: str, state: FileState | None) -> bool:
        stamp = self._snapshot.listing.files[path].stamp
        if state is None or (stamp and stamp == state.stamp):
            return state is not None
        if not state.content or self._content(path) != state.content:
            return False
        self._cache.mark([path], stamp=stamp)
        return True

    def _content(self, path: str) -> bytes:
        try:
            return digest(read_bytes(self._snapshot.root / path))
        except UnreadableError:
            return b""

    def _lay_out(self) -> None:
        for family in self._snapshot.families:
            files = project_of(self._snapshot, self._cache, family)
            described = self._snapshot.project_file_digests(family)
            if self._cache.set_note(f"project files {family}", described):
                self._cache.outdate_answers(files.sources)
            if not self._cache.set_note(
                f"layout inputs {family}", digest(pack((code_identity(family), described, files.sources)))
            ):
                continue
            trees = {folder for path in files.sources for folder in folders_above(path)}
            if shifted := trees.symmetric_difference(self._cache.note(f"trees {family}") or trees):
                self._cache.mark(self._cache.lookers(family, {lookup_code("tree", f) for f in shifted}), unbound=True)
            self._cache.set_note(f"trees {family}", sorted(trees))
            if self._cache.set_note(f"layout {family}", implementation(family).layout(files)):
                self._cache.mark(files.sources, unbound=True)
                self._cache.outdate_answers(files.sources)
        self._cache.commit()

    def _bind(self) -> None:
        cache = self._cache
        states = cache.files()
        tasks = sorted(((s.path, s.family) for s in states.values() if s.unbound and not s.skipped), key=lambda t: t[1])
        for (path, family), linked, failure in self._pool.run("bind", tasks, Linked):
            if failure and failure.startswith("cache: "):
                raise DamagedIndexError(f"the index's {failure}")
            cache.mark([path], unbindable=failure)
            imports_changed, merged_changed = cache.put_binding(states[path], linked or _UNBOUND)
            if imports_changed:
                # A file that imports something else now may hand on other types, with not a letter of it changed.
                self._reshaped[family].add(path)
            if merged_changed and family in self._answered:
                self._remerged.add(family)
            self.bound += 1
            self._advance("Binding", self.bound, len(tasks))
        self._commit()

    def _advance(self, step: str, done: int, total: int) -> None:
        self._progress(step, done, total)
        is_late = time.monotonic() > self._deadline
        if is_late or done % _FILES_PER_COMMIT == 0:
            self._commit()
        if is_late:
            raise OutOfTimeError

    def _commit(self) -> None:
        """Mark what the changes so far reach, in the same transaction as the changes."""
        cache = self._cache
        for family, changed in self._lookups.items():
            cache.mark(cache.lookers(family, changed) if changed else (), unbound=True)
        for family, paths in self._reshaped.items():
            if family in self._answered:
                cache.outdate_answers(cache.importers(family, paths) | cache.answered_from(family, paths))
        for family in self._remerged:
            cache.mark(cache.paths(family), unpublished=True)
        for pending in (self._lookups, self._reshaped, self._remerged):
            pending.clear()
        cache.commit()


_UNBOUND = Linked(pack(Bound([])), b"", [], {})


def _import_database() -> None:
    """Publishing will need it, and its import is slow."""
    importlib.import_module("edgewise.store.database")


def project_of(snapshot: Snapshot, cache: Cache, family: str) -> ProjectFiles:
    return ProjectFiles(snapshot.root, cache.paths(family), snapshot.project_files(family))
