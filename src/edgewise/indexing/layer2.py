"""Brings the cache's answers up to date. Servers work side by side, and their answers are taken in one at a time."""

from collections.abc import Iterator
from functools import partial

from msgspec import Struct

from edgewise.binding.sites import Site
from edgewise.indexing.layer1 import project_of
from edgewise.indexing.snapshot import Snapshot
from edgewise.languages.catalog import family_of, implementation
from edgewise.lsp.servers import ServerSpec, second_opinions
from edgewise.resolution.asking import Asker, Assignment, Inquiry
from edgewise.resolution.confidence import calibration
from edgewise.resolution.expiry import Expiry
from edgewise.resolution.running import ServerPool
from edgewise.resolution.texts import keep_text, keep_texts
from edgewise.resolution.verdicts import Ruling, Rulings
from edgewise.store.cache import Cache, kin_of
from edgewise.store.records import FileState
from edgewise.wording import counted

_FEWEST_TO_JUDGE = 100
_FEW_CONFIRMED = 0.1
_MOST_NAMED = 3


class ServerSetUp(Struct, frozen=True):
    """How a family's answers were got: from which servers, in their order, and whether with trust."""

    names: list[str] = []
    identities: list[str] = []
    trusted: bool = False
    everything: bool = False


class Layer2:
    """At most `most_servers` run at once."""

    def __init__(self, snapshot: Snapshot, inquiry: Inquiry, most_servers: int) -> None:
        self._snapshot = snapshot
        self._inquiry = inquiry
        self._cache = inquiry.cache
        self._most_servers = most_servers
        self._askers = {(family, spec.name): self._asker(family, spec) for family, spec in snapshot.askings()}
        # By language, the askers that take files as they are bound.
        self._waiting: dict[str, Asker] = {}
        self._started: set[Asker] = set()
        self._queue: list[tuple[str, Asker]] = []

    def _asker(self, family: str, spec: ServerSpec) -> Asker:
        snapshot, cache = self._snapshot, self._cache
        identity = snapshot.server_identity(family, spec), cache.note(f"project files {family}"), self._inquiry.trust
        project = partial(project_of, snapshot, cache, family)
        return Asker(self._inquiry, Assignment(family, spec, snapshot.programs[spec.name], project, identity))

    def prepare(self, will_ask: bool) -> None:
        """Call before binding. A family without answers is asked about while it is being bound."""
        snapshot, cache = self._snapshot, self._cache
        for family in snapshot.families:
            self._set_aside_other_set_up(family)
        answered = cache.answered_families()
        for language, spec in snapshot.servers.items() if will_ask else ():
            if family_of(language) not in answered and snapshot.programs[spec.name]:
                self._waiting[language] = self._askers[family_of(language), spec.name]
        cache.set_note("waiting servers", {language: asker.scope for language, asker in self._waiting.items()})
        cache.commit()

    def _set_aside_other_set_up(self, family: str) -> None:
        """Answers that were got in another way than is wanted now do not count."""
        snapshot, cache = self._snapshot, self._cache
        specs = [spec for each, spec in snapshot.askings() if each == family]
        names = [spec.name for spec in specs]
        identities = [snapshot.server_identity(family, spec) for spec in specs]
        last = cache.note(f"server set-up {family}", ServerSetUp) or ServerSetUp()
        # A query never has trust, and must not throw away what a trusted run found.
        trusted = self._inquiry.trust or (last.trusted and last.identities == identities)
        if not cache.set_note(
            f"server set-up {family}", ServerSetUp(names, identities, trusted, snapshot.goal.everything)
        ):
            return
        paths = cache.paths(family)
        if names[: len(last.names)] != last.names:
            cache.forget_answers(paths)
        elif last.names and (identities[: len(last.identities)], trusted) != (last.identities, last.trusted):
            cache.outdate_answers(paths)
        cache.mark(paths, unasked=True)

    def on_bound(self, file: FileState, sites: list[Site] | None) -> None:
        asker = self._waiting.get(file.language)
        if asker and sites is not None:
            asker.hand_over(file.path, sites)
            asked = asker.scope.asked(sites, calibration(file.language))
            if asked and self._may_start(asker):
                asker.anticipate(file, asked)
        if asker in self._started:
            keep_text(self._snapshot.root, self._cache, file)

    def _may_start(self, asker: Asker) -> bool:
        if len(self._started) < self._most_servers:
            self._started.add(asker)
        return asker in self._started

    def expire(self) -> None:
        """Call after binding. Sets aside the answers that the edits may have changed."""
        snapshot, cache = self._snapshot, self._cache
        changed: dict[str, list[str]] = {}
        for family, paths in cache.earlier_paths().items():
            changed.setdefault(min(kin_of(family)), []).extend(paths)
        for family, paths in changed.items():
            keep_texts(snapshot.root, cache, family)
            reads_bodies = any(spec.reads_bodies for each, spec in snapshot.askings() if each in kin_of(family))
            Expiry(cache, family, reads_bodies).expire(paths)
        cache.commit()

    def begin(self) -> None:
        """Find the open sites, and have the first servers start on them in the background."""
        snapshot, cache = self._snapshot, self._cache
        unasked = [file for file in cache.files("unasked").values() if not file.skipped]
        for family, spec in snapshot.askings():
            asker = self._askers[family, spec.name]
            served = [f.path for f in unasked if f.family == family and snapshot.servers.get(f.language) is spec]
            if not spec.second_opinion and asker.survey(served):
                self._queue.append((family, asker))
        # One with a head start has most of its answers ready, and is done with first.
        self._queue.sort(key=lambda each: each[1] not in self._started)
        self._start_next()

    def _start_next(self) -> None:
        for _, asker in self._queue[: self._most_servers]:
            asker.anticipate_all()

    def ask(self) -> None:
        snapshot, cache = self._snapshot, self._cache
        while self._queue:
            self._start_next()
            family, asker = self._queue.pop(0)
            keep_texts(snapshot.root, cache, family)
            asker.ask()
        for family, spec in snapshot.askings():
            if spec.second_opinion:
                files = (file for file in cache.files().values() if file.family == family and not file.skipped)
                asker = self._askers[family, spec.name]
                asker.survey([file.path for file in files if snapshot.second_opinions.get(file.language) is spec])
                asker.ask()

    def discard_if_disturbed(self) -> None:
        for asker in self._askers.values():
            asker.discard_if_disturbed()

    def shortfalls(self) -> list[str]:
        """Why many sites stay open although their server has answered."""
        found = []
        for family, spec in self._snapshot.askings():
            asked, empty = self._cache.answer_counts(family)
            if spec.second_opinion or not empty:
                continue
            names, command = self._missing_dependencies(family)
            if names:
                listed = ", ".join(names[:_MOST_NAMED]) + (", ..." if len(names) > _MOST_NAMED else "")
                found.append(
                    f"dependencies are not installed ({listed}), and {spec.name} leaves {counted(empty, 'site')} open;"
                    f" `{command}` fetches them"
                )
            if asked >= _FEWEST_TO_JUDGE and asked - empty < _FEW_CONFIRMED * asked:
                cause = f". Likely cause: {spec.blind_hint}" if spec.blind_hint and not names else ""
                found.append(
                    f"language server {spec.name} confirmed only {asked - empty:,} of the {asked:,} sites"
                    f" that were left to it{cause}"
                )
        return found

    def _missing_dependencies(self, family: str) -> tuple[list[str], str]:
        """Their names, and the command that fetches them."""
        cache = self._cache
        if cache.set_note(f"dependencies checked {family}", cache.note(f"layout inputs {family}")):
            language = implementation(family)
            layout = cache.note(f"layout {family}", language.layout_type)
            missing = language.missing_dependencies(layout, project_of(self._snapshot, cache, family))
            cache.set_note(f"missing dependencies {family}", (missing.names, missing.command) if missing else ([], ""))
        names, command = cache.note(f"missing dependencies {family}")
        return names, command


def second_opinion(
    snapshot: Snapshot, cache: Cache, path: str, content: str, line: int, warnings: list[str]
) -> Iterator[Ruling]:
    """What a slower server makes of the calls on one line that are still open. Nothing is stored."""
    file = cache.file(path)
    spec = second_opinions().get(file.language) if file else None
    if file is None or spec is None or file.content.hex() != content:
        return
    inquiry = Inquiry(snapshot.root, cache, snapshot.settings, ServerPool(), warnings=warnings)
    project = partial(project_of, snapshot, cache, file.family)
    try:
        answers = Asker(inquiry, Assignment(file.family, spec, spec.find(snapshot.root), project)).consult(path, line)
    finally:
        inquiry.pool.close()
    sites = [site for site in cache.bound(path).sites if site.ask and (site.line, site.column) in answers]
    for site, verdict, stage, pending in Rulings(cache).given(file, sites, answers, {}, spec.name, True):
        if stage == "server" and site.kind == "call":
            yield site, verdict, stage, pending
