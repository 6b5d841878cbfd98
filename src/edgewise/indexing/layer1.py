"""Brings the cache's facts and bindings up to date, redoing only what a change can reach."""

import importlib
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from edgewise.binding.project import lookup_code
from edgewise.binding.sites import Bound, Site
from edgewise.indexing.pool import Failure, Task, WorkerPool
from edgewise.indexing.snapshot import Snapshot, code_identity
from edgewise.languages.catalog import family_of, implementation, specs
from edgewise.lsp.session import OutOfTimeError
from edgewise.model import Progress
from edgewise.store.cache import Cache, kin_of
from edgewise.store.directory import DamagedIndexError
from edgewise.store.records import Extracted, FileState, Linked, pack
from edgewise.workspace.files import ProjectFiles, folders_above
from edgewise.workspace.source import UnreadableError, digest, read_bytes

_FILES_PER_COMMIT = 2000
_LINES_PER_WORKER = 4000  # Binding so many takes about as long as a worker's start.
_FEW_FILES = 50
_UNBOUND = Linked(pack(Bound([])))


@dataclass
class Layer1:
    """`deadline` is a monotonic time.

    A file whose worker was interrupted gets one more try with the next run, and any number with `retries_all`.
    """

    snapshot: Snapshot
    cache: Cache
    pool: WorkerPool
    progress: Progress
    deadline: float
    retries_all: bool
    parsed: int = 0
    bound: int = 0

    def __post_init__(self) -> None:
        # By family, the lookups whose results have changed since the last commit.
        self._changed: dict[str, set[int]] = defaultdict(set)
        self._answered: set[str] = set()
        self._interruptions: dict[str, int] = {}

    def extract(self) -> None:
        cache, found = self.cache, self.snapshot.listing.files
        self._mark_for_parsing()
        self._answered = cache.answered_families()
        stamps = cache.stamps()
        for path in stamps.keys() - found.keys():
            self._remove(path)
        doubtful = sorted(path for path, file in found.items() if not file.stamp or file.stamp != stamps.get(path))
        tasks = [task for path in doubtful if (task := self._task(path))]
        tasks.sort(key=lambda task: family_of(task[2]))  # So a worker loads only the languages that it gets to.
        for (_, path, language), facts, failure in self._extracted(tasks):
            facts = facts or Extracted(language, self._content(path), failure and failure.reason)
            family, old = family_of(language), cache.file(path)
            if family in self._answered:
                cache.keep_earlier(path, family)
            changed = cache.put_facts(path, family, found[path].stamp, facts, old)
            if stamps:
                self._changed[family] |= changed
            if facts.is_requalified:
                cache.republish_users(family, path)
            self._note(path, failure)
            self.parsed += 1
            self._advance("Parsing", self.parsed, len(tasks))
        self._commit()
        self._lay_out()

    def _extracted(self, tasks: list[Task]) -> Iterator[tuple[Task, Extracted | None, Failure | None]]:
        remaining = []
        for task in tasks:
            if facts := self.snapshot.loan.facts(task[1]):
                yield task, facts, None
            else:
                remaining.append(task)
        yield from self.pool.run(remaining, Extracted, lambda: _import_ahead(remaining))

    def _mark_for_parsing(self) -> None:
        """Have the files parsed again that other code made facts of, or that may get through this time."""
        cache, settings = self.cache, self.snapshot.settings
        recoded = {
            family for family in self.snapshot.families if cache.set_note(f"code {family}", code_identity(family))
        }
        again = [state.path for state in cache.files().values() if state.family in recoded] if recoded else []
        cache.forget_answers(again)
        if cache.set_note("limits", (settings.max_nesting, settings.file_seconds)):
            again += [*cache.files("skipped"), *cache.files("unbindable")]
        for path, state in cache.files("interruptions").items():
            if self.retries_all or state.interruptions == 1:
                self._interruptions[path] = state.interruptions
                again.append(path)
        cache.mark(again, stamp="", content=b"")

    def _task(self, path: str) -> Task | None:
        """What is to be done for a file whose stamp does not show it to be the same."""
        found, old = self.snapshot.listing.files[path], self.cache.file(path)
        if old and old.family != family_of(found.language):
            self._remove(path)
            old = None
        if old is None or not old.content:
            return "extract", path, found.language
        if self._content(path) != old.content:
            return "extract" if old.skipped else "revise", path, found.language
        self.cache.mark([path], stamp=found.stamp)
        return None

    def _remove(self, path: str) -> None:
        if state := self.cache.file(path):
            if state.family in self._answered:
                self.cache.keep_earlier(path, state.family)
            self._changed[state.family] |= self.cache.remove(state)

    def _content(self, path: str) -> bytes:
        try:
            return digest(read_bytes(self.snapshot.root / path))
        except UnreadableError:
            return b""

    def _lay_out(self) -> None:
        cache = self.cache
        for family in self.snapshot.families:
            files = project_of(self.snapshot, cache, family)
            described = self.snapshot.project_file_digests(family)
            if cache.set_note(f"project files {family}", described):
                cache.outdate_answers(files.sources)
            paths = files.sources
            if specs()[family].options.get("layout_reads_only_folders"):
                paths = sorted({path.rpartition("/")[0] for path in paths})
            inputs = digest(repr((code_identity(family), described, "\0".join(paths))).encode())
            if not cache.set_note(f"layout inputs {family}", inputs):
                continue
            trees = {folder for path in files.sources for folder in folders_above(path)}
            if shifted := trees.symmetric_difference(cache.note(f"trees {family}") or trees):
                cache.mark(cache.dependents(family, (lookup_code("tree", folder) for folder in shifted)), unbound=True)
            cache.set_note(f"trees {family}", sorted(trees))
            if cache.set_note(f"layout {family}", implementation(family).layout(files)):
                cache.mark(files.sources, unbound=True)
                cache.outdate_answers(files.sources)
        self._commit()

    def bind(self, on_bound: Callable[[FileState, list[Site] | None], None]) -> None:
        """`on_bound` gets each file as soon as it is bound, with its `sites_to_ask`."""
        cache = self.cache
        states = {path: state for path, state in cache.files("unbound").items() if not state.skipped}
        for path, qualifier in self.snapshot.loan.borrowed.items():
            if path in states:
                cache.put_binding(states.pop(path), Linked(_UNBOUND.bound, qualifier=qualifier), is_answered=False)
                cache.mark([path], unasked=False)
        tasks = [("bind", state.path, state.family) for state in _in_binding_order(list(states.values()))]
        workers = sum(state.lines for state in states.values()) // _LINES_PER_WORKER + 1
        for (_, path, family), linked, failure in self.pool.run(
            tasks, Linked, workers=workers, in_turn=len(tasks) <= _FEW_FILES
        ):
            linked = linked or _UNBOUND
            if failure or states[path].unbindable:
                cache.mark([path], unbindable=failure and failure.reason, interruptions=0, unpublished=True)
            self._note(path, failure)
            cache.put_binding(states[path], linked, family in self._answered)
            self.snapshot.consulted[family].note_imports(linked.open_imports)
            on_bound(states[path], linked.sites_to_ask)
            self.bound += 1
            self._advance("Binding", self.bound, len(tasks))
        self._commit()

    def _note(self, path: str, failure: Failure | None) -> None:
        if failure and failure.reason.startswith("cache: "):
            raise DamagedIndexError(f"the index's {failure.reason}")
        if failure and failure.is_interruption:
            self.cache.mark([path], interruptions=self._interruptions.get(path, 0) + 1)

    def _advance(self, step: str, done: int, total: int) -> None:
        self.progress(step, done, total)
        is_late = time.monotonic() > self.deadline
        if is_late or done % _FILES_PER_COMMIT == 0:
            self._commit()
        if is_late:
            raise OutOfTimeError

    def _commit(self) -> None:
        """Mark what the changes so far reach, in the same transaction as the changes."""
        for family, changed in self._changed.items():
            self.cache.mark(self.cache.dependents(family, changed), unbound=True)
        self._changed.clear()
        self.snapshot.save_consulted()
        self.cache.commit()


def _in_binding_order(files: list[FileState]) -> list[FileState]:
    """Neighbours need the same facts, so they stay together. Of a few files, the longest must not come last."""
    if len(files) <= _FEW_FILES:
        return sorted(files, key=lambda file: (file.family, -file.lines))
    return sorted(files, key=lambda file: file.family)


def _import_ahead(tasks: list[Task]) -> None:
    """The later steps need these, and their imports take as long as a worker's start."""
    for module in ("indexing.layer2", "indexing.wiring", "indexing.publishing", "store.drafting"):
        importlib.import_module(f"edgewise.{module}")
    for language in {language for _, _, language in tasks}:
        implementation(language)


def project_of(snapshot: Snapshot, cache: Cache, family: str) -> ProjectFiles:
    seen = sorted(path for other in kin_of(family)[1:] for path in cache.paths(other))
    return ProjectFiles(
        snapshot.root, cache.paths(family), snapshot.project_files(family), snapshot.consulted[family], seen
    )
