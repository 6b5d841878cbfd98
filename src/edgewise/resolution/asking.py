"""Layer 2 for one family and one server: ask about the open sites, and store the answers."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from edgewise.binding.sites import Site
from edgewise.errors import EdgewiseError
from edgewise.languages.base import ServerContext, ServerWorkspace
from edgewise.languages.catalog import implementation
from edgewise.lsp.connection import ServerError
from edgewise.lsp.servers import ServerSpec
from edgewise.lsp.session import Document, Session
from edgewise.resolution.answers import AnswerReader
from edgewise.resolution.confidence import calibration
from edgewise.resolution.running import Deployment, ServerPool
from edgewise.resolution.verdicts import is_still_open, is_wanted
from edgewise.store.cache import Answers, Cache, FileState, ServerAnswer
from edgewise.syntax.facts import path_of
from edgewise.workspace.discovery import stamp_of
from edgewise.workspace.files import ProjectFiles
from edgewise.workspace.settings import Settings
from edgewise.workspace.source import Source, UnreadableError, digest, read_bytes

_MOST_FAILURES = 4
_MOST_FRUITLESS_FAILURES = 2
_PROBES = 24
_FEWEST_PROBES = 6
_PROBES_PER_FILE = 3


@dataclass
class Inquiry:
    """What one run's requests have in common, and what came of them. `on_answer` is called after each stored file."""

    root: Path
    cache: Cache
    settings: Settings
    pool: ServerPool
    everything: bool
    trust: bool
    deadline: float
    on_answer: Callable[[str, int, int], None]
    asked: int = 0
    disturbed: bool = False
    warnings: list[str] = field(default_factory=list)


class Asker:
    """`files` are all the indexed files of the family, and `project` is what its layout was made from."""

    def __init__(
        self, inquiry: Inquiry, family: str, spec: ServerSpec, files: Mapping[str, FileState], project: ProjectFiles
    ) -> None:
        self._inquiry = inquiry
        self._cache = inquiry.cache
        self._family = family
        self._spec = spec.with_trust() if inquiry.trust else spec
        self._files = files
        self._project = project
        self._reader = AnswerReader(inquiry.root, inquiry.cache, files)
        self._open: dict[str, int] = {}
        self._wanted: dict[str, list[Site]] = {}
        self._probes: dict[str, list[Site]] = {}
        self._stored: list[str] = []
        self._total = 0
        self._line: int | None = None

    def ask(self, paths: list[str], program: Path | None, identity: object) -> None:
        """Ask about what is open in these files. Whatever goes wrong becomes a warning, and the sites stay pending."""
        for path in paths:
            self._survey(path)
        self._total = sum(self._open.values())
        if not self._open:
            return
        if program is None:
            language = self._files[next(iter(self._open))].language
            wanted = language if self._spec.default else self._spec.name
            self._warn(f"is not installed; `edgewise servers install {wanted}` sets it up")
            return
        pool = self._inquiry.pool
        deployment = self._deploy(program, identity)
        if deployment is None:
            return
        try:
            for number, workspace in enumerate(deployment.workspaces):
                if any(path in self._open for path in workspace.paths):
                    self._ask_with_retries(deployment, number, program)
                    pool.release(deployment, number)
        except BaseException:
            pool.close()
            raise
        finally:
            self.discard_if_disturbed()
        for path in self._open.keys() - {path for workspace in deployment.workspaces for path in workspace.paths}:
            # No run of the server covers this file, so it has nothing to say of it.
            self._store(path, dict.fromkeys(self._questions(path), ServerAnswer()))

    def consult(self, path: str, line: int, program: Path | None) -> Answers:
        """The answers for what is open on one line, without storing them."""
        self._line = line
        self._survey(path)
        deployment = self._deploy(program, None) if program and path in self._open else None
        for number, workspace in enumerate(deployment.workspaces if deployment else ()):
            if deployment and program and path in workspace.paths:
                try:
                    return dict(self._answers(self._start(deployment, number, program), [path])).get(path, {})
                except ServerError as error:
                    self._warn(str(error))
        return {}

    def _deploy(self, program: Path, identity: object) -> Deployment | None:
        inquiry, language = self._inquiry, implementation(self._family)
        deployment = inquiry.pool.deployment((self._family, self._spec.name), identity, inquiry.root, self._files)
        if not deployment.workspaces:
            layout = self._cache.note(f"layout {self._family}", language.layout_type)
            context = ServerContext(self._project, self._spec.name, program, deployment.scratch, inquiry.trust)
            try:
                deployment.workspaces = language.server_workspaces(layout, context)
            except EdgewiseError as error:
                self._warn(f"cannot be set up: {error}")
                return None
        return deployment

    def discard_if_disturbed(self) -> None:
        """Drop the newest answers if a file that they involve was edited meanwhile: they may be of other places."""
        if not all(self._is_as_indexed(path) for path in {*self._stored, *self._reader.seen}):
            self._cache.forget_answers(self._stored)
            self._inquiry.disturbed = True
        self._stored.clear()
        self._reader.seen.clear()

    def _is_as_indexed(self, path: str) -> bool:
        full, file = self._inquiry.root / path, self._files[path]
        try:
            return bool(file.stamp and stamp_of(os.lstat(full)) == file.stamp) or (
                digest(read_bytes(full)) == file.content
            )
        except (OSError, UnreadableError):
            return False

    def _survey(self, path: str) -> None:
        sites, table = self._cache.bound(path).sites, calibration(self._files[path].language)
        self._wanted[path] = [site for site in sites if is_wanted(site, table, self._inquiry.everything)]
        if count := len(self._questions(path)):
            self._open[path] = count
            certain = (
                site
                for site in (() if self._spec.second_opinion else sites)
                if site.kind == "call"
                and site.ask
                and not site.untyped
                and not site.verdict.doubts
                and site.verdict.outcome == "resolved"
                and path_of(site.verdict.targets[0]) != path
                and table.confidences(site.kind, site.verdict, "syntactic")[0] >= 0.95
            )
            self._probes[path] = list(islice(certain, _PROBES_PER_FILE))
            return
        del self._wanted[path]
        if not self._spec.second_opinion:
            self._cache.mark([path], unasked=False)

    def _questions(self, path: str) -> dict[tuple[int, int], Site]:
        """The open sites of a file that has been surveyed."""
        sites, table = self._wanted[path], calibration(self._files[path].language)
        answered = self._cache.answers(path)[0] if sites else {}
        if self._spec.second_opinion:
            sites = [site for site in sites if self._line in (None, site.line)]
            sites = [site for site in sites if is_still_open(site, table, answered.get((site.line, site.column)))]
        elif answered:
            sites = [site for site in sites if (site.line, site.column) not in answered]
        return {(site.line, site.column): site for site in sites}

    def _ask_with_retries(self, deployment: Deployment, number: int, program: Path) -> None:
        workspace = deployment.workspaces[number]
        suspects: list[Path] = []
        failures: list[str] = []
        fruitless = 0
        while True:
            # A file that was being asked about at two failures is left out, so it cannot take the others down.
            paths = [p for p in workspace.paths if p in self._open and suspects.count(self._inquiry.root / p) < 2]
            if not paths or len(failures) >= _MOST_FAILURES or fruitless >= _MOST_FRUITLESS_FAILURES:
                break
            open_before = sum(self._open.values())
            try:
                session = deployment.sessions.get(number) or self._start(deployment, number, program)
                session.deadline = self._inquiry.deadline
                self._ask_files(session, workspace, paths)
                break
            except ServerError as error:
                failures.append(str(error))
                waiting_on = deployment.sessions[number].waiting_on if number in deployment.sessions else None
                suspects += [waiting_on.path] if waiting_on else []
                newly_left_out = waiting_on and suspects.count(waiting_on.path) == 2 and len(failures) == 2
                fruitless = 0 if sum(self._open.values()) < open_before else fruitless + (not newly_left_out)
                deployment.stop(number)
        if failures and any(path in self._open for path in workspace.paths):
            self._warn(f"{failures[-1]} (tried {len(failures)} times)")

    def _start(self, deployment: Deployment, number: int, program: Path) -> Session:
        inquiry, workspace = self._inquiry, deployment.workspaces[number]
        untrusted = None if inquiry.trust else inquiry.root
        session = deployment.sessions[number] = Session(
            self._spec, program, workspace.folder, deployment.scratch, workspace.variables, untrusted=untrusted
        )
        session.deadline = inquiry.deadline
        overlays = [Document(path, path.suffix[1:], text, []) for path, text in workspace.overlays.items()]
        # A server would misread these from disk, or count their positions otherwise.
        irregular = (self._document(path, []) for path, file in self._files.items() if file.irregular)
        overlays += [document for document in irregular if document and document.path not in workspace.overlays]
        session.start(inquiry.settings.server_start_seconds or self._spec.start_seconds, overlays)
        return session

    def _ask_files(self, session: Session, workspace: ServerWorkspace, paths: list[str]) -> None:
        """Ask about the open sites, and about a few that layer 1 is sure of, which show whether the server can see."""
        spread = [path for path in paths if self._probes[path]]
        probed = spread[:: max(1, len(spread) * _PROBES_PER_FILE // _PROBES)][:_PROBES]
        probed = probed if sum(len(self._probes[path]) for path in probed) >= _FEWEST_PROBES else []
        blind = False
        if probed:
            answers = dict(self._answers(session, probed, with_probes=True))
            blind = self._is_blind(workspace, answers)
            for path, found in answers.items():
                self._store(path, found, keep_empty=not blind)
        for path, found in self._answers(session, [path for path in paths if path not in probed]):
            self._store(path, found, keep_empty=not blind)

    def _is_blind(self, workspace: ServerWorkspace, answers: dict[str, Answers]) -> bool:
        confirmed = contradicted = total = 0
        for path, found in answers.items():
            for site in self._probes[path]:
                named = found.get((site.line, site.column), ServerAnswer()).targets
                meant = {self._cache.merged(path_of(target)).get(target, target) for target in named}
                agrees = not meant.isdisjoint(site.verdict.targets)
                confirmed, contradicted, total = confirmed + agrees, contradicted + (bool(named) > agrees), total + 1
        if contradicted > total / 2:
            raise ServerError(f"gives wrong answers: it contradicted {contradicted} of {total} certain calls")
        if confirmed >= total / 2:
            return False
        hint = workspace.hint or self._spec.blind_hint or "it may not understand the project's layout"
        self._warn(f"is running blind: it confirmed {confirmed} of {total} certain calls. Likely cause: {hint}")
        return True

    def _answers(self, session: Session, paths: list[str], with_probes: bool = False) -> Iterator[tuple[str, Answers]]:
        """Each file's answers, as soon as they are all in."""
        waiting: dict[Path, tuple[str, dict[tuple[int, int], Site], Answers]] = {}
        refusals: list[str] = []
        unasked: list[tuple[str, Answers]] = []
        spares_untyped = self._spec.needs_annotations and not self._inquiry.everything

        def documents() -> Iterator[Document]:
            for path in paths:
                sites = {(site.line, site.column): site for site in (self._probes[path] if with_probes else ())}
                sites |= self._questions(path)
                spared = (place for place, site in sites.items() if site.untyped and not site.verdict.doubts)
                empty = dict.fromkeys(spared if spares_untyped else (), ServerAnswer())
                sites = {site.ask_at or place: site for place, site in sites.items() if place not in empty}
                if not sites:
                    unasked.append((path, empty))
                elif document := self._document(path, list(sites)):
                    waiting[document.path] = path, sites, empty
                    yield document

        for reply in session.definitions(documents(), self._inquiry.settings.request_seconds):
            path, sites, found = waiting[reply.document.path]
            site = sites.pop(reply.position)
            self._inquiry.asked += 1
            if reply.locations is None:
                refusals.append(f"{path}:{site.line}: {reply.error}")
            else:
                answer = self._reader.read(session, reply.document.language, site, reply.locations)
                found[site.line, site.column] = answer
            if not sites:
                del waiting[reply.document.path]
                yield path, found
        yield from unasked
        if refusals and not any("refused" in warning for warning in self._inquiry.warnings):
            self._warn(f"refused some requests, the first at {refusals[0]}")

    def _document(self, path: str, positions: list[tuple[int, int]]) -> Document | None:
        full, file = self._inquiry.root / path, self._files[path]
        try:
            raw = read_bytes(full)
            if digest(raw) == file.content:
                return Document(full, file.language, Source(path, raw).text, positions)
        except UnreadableError:
            pass
        self._inquiry.disturbed = True
        return None

    def _store(self, path: str, found: Answers, keep_empty: bool = True) -> None:
        current, outdated = self._cache.answers(path)
        if self._spec.second_opinion:
            found = {place: replace(answer, by=self._spec.name) for place, answer in found.items()}
        # A blind server calls all that it cannot find unknown, or external.
        current |= found if keep_empty else {place: answer for place, answer in found.items() if answer.targets}
        self._cache.put_answers(path, current, {place: a for place, a in outdated.items() if place not in current})
        left = len(self._questions(path)) if not keep_empty or len(found) != self._open[path] else 0
        unasked = self._files[path].unasked if self._spec.second_opinion else bool(left)
        self._cache.mark([path], unasked=unasked, unpublished=True)
        self._stored.append(path)
        if left:
            self._open[path] = left
        else:
            del self._open[path], self._wanted[path]
        self._inquiry.on_answer(f"Asking {self._spec.name}", self._total - sum(self._open.values()), self._total)

    def _warn(self, message: str) -> None:
        self._inquiry.warnings.append(f"language server {self._spec.name} {message}")
