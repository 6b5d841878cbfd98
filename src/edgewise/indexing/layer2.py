"""Brings the cache's answers up to date, one family and one server at a time."""

from collections.abc import Iterator

from edgewise.indexing.layer1 import project_of
from edgewise.indexing.snapshot import Snapshot
from edgewise.languages.catalog import family_of
from edgewise.lsp.servers import ServerSpec, second_opinions
from edgewise.model import Progress
from edgewise.resolution.asking import Asker, Inquiry
from edgewise.resolution.running import ServerPool
from edgewise.resolution.verdicts import Ruling, Rulings
from edgewise.store.cache import Cache, FileState


class Layer2:
    def __init__(self, snapshot: Snapshot, inquiry: Inquiry) -> None:
        self._snapshot = snapshot
        self._inquiry = inquiry
        self._cache = inquiry.cache
        self._asker: Asker | None = None

    def outdate(self) -> None:
        """Set aside the answers that were got in another way than is wanted now."""
        snapshot, cache = self._snapshot, self._cache
        for family in snapshot.families:
            specs = [spec for each, spec in snapshot.askings() if each == family]
            names = [spec.name for spec in specs]
            identities = [snapshot.server_identity(family, spec) for spec in specs]
            last = cache.note(f"manner {family}") or [[], [], False, False]
            # A query never has trust, and must not throw away what a trusted run found.
            trusted = self._inquiry.trust or (last[2] and last[1] == identities)
            if not cache.set_note(f"manner {family}", (names, identities, trusted, snapshot.goal.everything)):
                continue
            paths = cache.paths(family)
            if names[: len(last[0])] != last[0]:
                cache.forget_answers(paths)
            elif (identities[: len(last[1])], trusted) != (last[1], last[2]) or (
                snapshot.goal.everything != last[3] and any(spec.needs_annotations for spec in specs)
            ):
                cache.outdate_answers(paths)
            cache.mark(paths, unasked=True)

    def ask(self) -> None:
        for family, spec in self._snapshot.askings():
            files = _files(self._cache, family)
            chosen = self._snapshot.second_opinions if spec.second_opinion else self._snapshot.servers
            served = [
                p for p, f in files.items() if chosen.get(f.language) is spec and (f.unasked or spec.second_opinion)
            ]
            identity = self._snapshot.server_identity(family, spec), self._cache.note(f"project files {family}")
            self._asker = Asker(self._inquiry, family, spec, files, project_of(self._snapshot, self._cache, family))
            self._asker.ask(served, self._snapshot.programs[spec.name], (identity, self._inquiry.trust))

    def discard_if_disturbed(self) -> None:
        if self._asker:
            self._asker.discard_if_disturbed()


def second_opinion(
    snapshot: Snapshot, cache: Cache, path: str, content: str, line: int, warnings: list[str]
) -> Iterator[Ruling]:
    """What a slower server makes of the calls on one line that are still open. Nothing is stored."""
    file = cache.files().get(path)
    spec: ServerSpec | None = second_opinions().get(file.language) if file else None
    if file is None or spec is None or file.content.hex() != content:
        return
    family, pool = family_of(file.language), ServerPool()
    silent: Progress = lambda *_: None  # noqa: E731
    inquiry = Inquiry(
        snapshot.root, cache, snapshot.settings, pool, False, False, float("inf"), silent, warnings=warnings
    )
    asker = Asker(inquiry, family, spec, _files(cache, family), project_of(snapshot, cache, family))
    try:
        answers = asker.consult(path, line, spec.find(snapshot.root))
    finally:
        pool.close()
    sites = [site for site in cache.bound(path).sites if site.ask and (site.line, site.column) in answers]
    for site, verdict, stage, pending in Rulings(cache).given(file, sites, answers, {}, spec.name, True):
        if stage == "server":
            yield site, verdict, stage, pending


def _files(cache: Cache, family: str) -> dict[str, FileState]:
    return {path: state for path, state in cache.files().items() if state.family == family and not state.skipped}
