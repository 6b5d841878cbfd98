"""Layer 2 for one family and one server: ask about the open sites, and store the answers."""

import contextlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from pathlib import Path

from msgspec.structs import replace

from edgewise.binding.sites import Site
from edgewise.errors import EdgewiseError
from edgewise.languages.base import ServerContext, ServerWorkspace
from edgewise.languages.catalog import implementation
from edgewise.lsp.connection import ServerError
from edgewise.lsp.servers import ServerSpec
from edgewise.lsp.session import Document, Location, Session
from edgewise.resolution.answers import AnswerReader
from edgewise.resolution.confidence import calibration
from edgewise.resolution.head_start import HeadStart
from edgewise.resolution.probes import files_to_probe, probes_in, score
from edgewise.resolution.questions import Scope, is_still_open
from edgewise.resolution.roll_call import absent_libraries, document_of
from edgewise.resolution.running import Deployment, ServerPool
from edgewise.resolution.texts import indexed_source
from edgewise.store.cache import Cache, kin_of
from edgewise.store.records import Answers, FileState, Place, ServerAnswer
from edgewise.workspace.discovery import stamp_of
from edgewise.workspace.files import ProjectFiles
from edgewise.workspace.settings import Settings

_MOST_FAILURES = 4
_MOST_FRUITLESS_FAILURES = 2
_SPARED, _EMPTY = ServerAnswer(spared=True), ServerAnswer()


@dataclass
class Inquiry:
    """What one run's requests have in common, and what came of them. `on_answer` is called after each stored file.

    The run is `disturbed` if a file was edited while a server was asked about it.
    """

    root: Path
    cache: Cache
    settings: Settings
    pool: ServerPool
    everything: bool = False
    trust: bool = False
    deadline: float = float("inf")
    on_answer: Callable[[str, int, int], None] = lambda *_: None
    asked: int = 0
    disturbed: bool = False
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Assignment:
    """A server for a family. `program` is None if it is not installed, and `project` makes what the layout saw.

    A warm server is used again while `identity` stays the same.
    """

    family: str
    spec: ServerSpec
    program: Path | None
    project: Callable[[], ProjectFiles]
    identity: object = None


class Asker:
    def __init__(self, inquiry: Inquiry, assignment: Assignment) -> None:
        self._inquiry = inquiry
        self._assignment = assignment
        self._cache = inquiry.cache
        self._spec = assignment.spec.with_trust() if inquiry.trust else assignment.spec
        self.scope = Scope(inquiry.everything, self._spec.needs_annotations)
        self._state = cache(self._read_state)
        self._reader = AnswerReader(inquiry.root, inquiry.cache, kin_of(assignment.family))
        # By file: the sites that are yet to be answered, and some that test the server.
        self._open: dict[str, dict[Place, Site]] = {}
        self._probes: dict[str, list[Site]] = {}
        self._handed_over: dict[str, list[Site]] = {}
        self._early_replies: dict[Path, dict[Place, list[Location]]] = {}
        self._absent: set[str] = set()  # the libraries that the server at work cannot find
        self._head_start: tuple[set[str], HeadStart | None] | None = None
        self._stored: list[str] = []
        self._done = self._total = 0

    def _read_state(self, path: str) -> FileState:
        state = self._cache.file(path)
        assert state, path
        return state

    def hand_over(self, path: str, sites: list[Site]) -> None:
        """The open sites and probes of a file that has just been bound, so the survey need not read all its sites."""
        self._handed_over[path] = sites

    def survey(self, paths: list[str], line: int | None = None) -> bool:
        """Find what is open in these files, or on one line of them. Returns whether anything is."""
        for path in paths:
            sites = self._handed_over.pop(path) if path in self._handed_over else self._cache.bound(path).sites
            table = calibration(self._state(path).language)
            wanted = self.scope.wanted(sites, table)
            answers = self._cache.answers(path)[0] if wanted else {}
            if self._spec.second_opinion:
                calls = (site for site in sites if line in (None, site.line))
                unsure = (s for s in calls if is_still_open(s, table, answers.get((s.line, s.column))))
                questions = {(site.line, site.column): site for site in unsure}
            else:
                questions = {
                    place: site
                    for place, site in wanted.items()
                    if place not in answers or answers[place].spared != self.scope.spares(site)
                }
            if questions:
                self._open[path] = questions
                self._probes[path] = [] if self._spec.second_opinion else probes_in(path, sites, table)
                self._total += len(questions)
            elif not self._spec.second_opinion:
                self._cache.mark([path], unasked=False)
        return bool(self._open)

    def anticipate(self, file: FileState, sites: list[Site]) -> None:
        """Have the server start on some sites in the background. Only its first workspace gets such a head start."""
        if self._head_start is None:
            self._head_start = self._begin_head_start(file.path)
        paths, head_start = self._head_start
        if head_start and file.path in paths:
            head_start.add(partial(self._early_document, file, sites))

    def anticipate_all(self) -> None:
        """The same for all that the survey found, unless the server has a head start already."""
        for path, questions in self._open.items() if self._head_start is None else ():
            if sites := [site for site in questions.values() if not self.scope.spares(site)]:
                self.anticipate(self._state(path), sites)

    def _early_document(self, file: FileState, sites: list[Site]) -> Document | None:
        asked = (site for site in sites if not self.scope.is_in_vain(site, self._absent))
        places = [site.ask_at or (site.line, site.column) for site in asked]
        return self._document(file, places) if places else None

    def _begin_head_start(self, path: str) -> tuple[set[str], HeadStart | None]:
        deployment = self._deployment
        for number, workspace in enumerate(deployment.workspaces if deployment else ()):
            if deployment and path in workspace.paths and number not in deployment.sessions:
                with contextlib.suppress(ServerError):  # It is tried again, and reported, when its turn comes.
                    session, start = self._launch(deployment, number)
                    # Before the survey, it is not known which libraries matter.
                    roll_call = partial(self._call_roll, session, workspace, self._libraries() if self._open else None)
                    head_start = HeadStart(session, (start, roll_call), self._inquiry.settings.request_seconds)
                    deployment.head_starts[number], self._early_replies = head_start, head_start.replies
                    return set(workspace.paths), head_start
        return set(), None

    def _libraries(self) -> set[str]:
        sites = (site for questions in self._open.values() for site in questions.values())
        return {library for site in sites for library in self.scope.libraries(site)}

    def _call_roll(self, session: Session, workspace: ServerWorkspace, libraries: set[str] | None) -> None:
        roll_call, seconds = workspace.roll_call, self._inquiry.settings.request_seconds
        if roll_call and self.scope.needs_annotations:
            wanted = set(roll_call.libraries.values()) if libraries is None else libraries
            self._absent = absent_libraries(session, roll_call, wanted, seconds)

    def ask(self) -> None:
        """Ask about what the survey found. Whatever goes wrong becomes a warning, and the sites stay pending."""
        if not self._open:
            return
        if self._assignment.program is None:
            language = self._state(next(iter(self._open))).language
            wanted = language if self._spec.default else self._spec.name
            self._warn(f"is not installed; `edgewise servers install {wanted}` sets it up")
            return
        for path in [path for path, questions in self._open.items() if all(map(self.scope.spares, questions.values()))]:
            self._store(path, dict.fromkeys(self._open[path], _SPARED))
        pool = self._inquiry.pool
        deployment = self._deployment if self._open else None
        if deployment is None:
            return
        try:
            for number, workspace in enumerate(deployment.workspaces):
                if any(path in self._open for path in workspace.paths):
                    self._ask_with_retries(deployment, number)
                    pool.release(deployment, number)
        except BaseException:
            pool.close()
            raise
        finally:
            self.discard_if_disturbed()
        for path in self._open.keys() - {path for workspace in deployment.workspaces for path in workspace.paths}:
            # No run of the server covers this file, so it has nothing to say of it.
            questions = self._open[path].items()
            self._store(path, {place: ServerAnswer(spared=self.scope.spares(site)) for place, site in questions})

    def consult(self, path: str, line: int) -> Answers:
        """The answers for what is open on one line, without storing them."""
        deployment = self._deployment if self.survey([path], line) else None
        for number, workspace in enumerate(deployment.workspaces if deployment else ()):
            if deployment and path in workspace.paths:
                try:
                    return dict(self._answers(self._session(deployment, number), [path])).get(path, {})
                except ServerError as error:
                    self._warn(str(error))
        return {}

    @cached_property
    def _irregular(self) -> list[FileState]:
        """A server would misread these from disk, or count their positions otherwise."""
        files = self._cache.files("irregular").values()
        return [file for file in files if file.family == self._assignment.family and not file.skipped]

    @cached_property
    def _deployment(self) -> Deployment | None:
        inquiry, family, program = self._inquiry, self._assignment.family, self._assignment.program
        if program is None:
            return None
        # Irregular files are held open with the text that they had at the start.
        identity = self._assignment.identity, [file.content for file in self._irregular]
        contents = {path: content for kin in kin_of(family) for path, content in self._cache.contents(kin).items()}
        deployment = inquiry.pool.deployment((family, self._spec.name), identity, inquiry.root, contents)
        if not deployment.workspaces:
            language, project = implementation(family), self._assignment.project()
            layout = self._cache.note(f"layout {family}", language.layout_type)
            context = ServerContext(project, self._spec.name, program, deployment.scratch, inquiry.trust)
            try:
                deployment.workspaces = language.server_workspaces(layout, context)
            except EdgewiseError as error:
                self._warn(f"cannot be set up: {error}")
                return None
        return deployment

    def discard_if_disturbed(self) -> None:
        """Drop the newest answers if a file that they involve was edited meanwhile: they may be of other places."""
        if not all(self._is_as_indexed(self._state(path)) for path in {*self._stored, *self._reader.seen}):
            self._cache.forget_answers(self._stored)
            self._inquiry.disturbed = True
        self._stored.clear()
        self._reader.seen.clear()

    def _is_as_indexed(self, file: FileState) -> bool:
        with contextlib.suppress(OSError):
            if file.stamp and stamp_of(os.lstat(self._inquiry.root / file.path)) == file.stamp:
                return True
        return indexed_source(self._inquiry.root, file) is not None

    def _ask_with_retries(self, deployment: Deployment, number: int) -> None:
        workspace = deployment.workspaces[number]
        suspects: list[Path] = []
        failures: list[str] = []
        fruitless = 0
        while len(failures) < _MOST_FAILURES and fruitless < _MOST_FRUITLESS_FAILURES:
            # A file that was being asked about at two failures is left out, so it cannot take the others down.
            paths = [p for p in workspace.paths if p in self._open and suspects.count(self._inquiry.root / p) < 2]
            if not paths:
                break
            done_before = self._done
            try:
                self._ask_files(self._session(deployment, number), workspace, paths)
                break
            except ServerError as error:
                failures.append(str(error))
                waiting_on = deployment.sessions[number].waiting_on if number in deployment.sessions else None
                suspects += [waiting_on.path] if waiting_on else []
                newly_left_out = waiting_on and suspects.count(waiting_on.path) == 2 and len(failures) == 2
                fruitless = 0 if self._done > done_before else fruitless + (not newly_left_out)
                deployment.stop(number)
        if failures and any(path in self._open for path in workspace.paths):
            self._warn(f"{failures[-1]} (tried {len(failures)} times)")

    def _session(self, deployment: Deployment, number: int) -> Session:
        if number in deployment.head_starts:
            deployment.head_starts[number].finish()
            del deployment.head_starts[number]
        elif number not in deployment.sessions:
            _, start = self._launch(deployment, number)
            start()
        deployment.sessions[number].deadline = self._inquiry.deadline
        return deployment.sessions[number]

    def _launch(self, deployment: Deployment, number: int) -> tuple[Session, Callable[[], None]]:
        """A new session, and the call that waits until it is ready."""
        inquiry, workspace, program = self._inquiry, deployment.workspaces[number], self._assignment.program
        assert program
        untrusted = None if inquiry.trust else inquiry.root
        session = deployment.sessions[number] = Session(
            self._spec, program, workspace.folder, deployment.scratch, workspace.variables, untrusted=untrusted
        )
        session.deadline = inquiry.deadline
        overlays = [Document(path, path.suffix[1:], text, []) for path, text in workspace.overlays.items()]
        irregular = (self._document(file, []) for file in self._irregular)
        overlays += [document for document in irregular if document and document.path not in workspace.overlays]
        if workspace.roll_call and self.scope.needs_annotations:
            overlays.append(document_of(workspace.roll_call))
        seconds = inquiry.settings.server_start_seconds or self._spec.start_seconds
        return session, partial(session.start, seconds, overlays)

    def _ask_files(self, session: Session, workspace: ServerWorkspace, paths: list[str]) -> None:
        self._call_roll(session, workspace, self._libraries())
        probed = files_to_probe(paths, self._probes)
        answers = dict(self._answers(session, probed, with_probes=True))
        is_blind = bool(probed) and self._is_blind(workspace, answers)
        for path, found in answers.items():
            self._store(path, found, is_blind)
        for path, found in self._answers(session, [path for path in paths if path not in probed]):
            self._store(path, found, is_blind)

    def _is_blind(self, workspace: ServerWorkspace, answers: dict[str, Answers]) -> bool:
        confirmed, contradicted, total = score(self._cache, self._probes, answers)
        if contradicted > total / 2:
            raise ServerError(f"gives wrong answers: it contradicted {contradicted} of {total} certain calls")
        if confirmed >= total / 2:
            return False
        hint = workspace.hint or self._spec.blind_hint or "it may not understand the project's layout"
        self._warn(f"is running blind: it confirmed {confirmed} of {total} certain calls. Likely cause: {hint}")
        return True

    def _answers(self, session: Session, paths: list[str], with_probes: bool = False) -> Iterator[tuple[str, Answers]]:
        """Each file's answers, as soon as they are all in."""
        waiting: dict[Path, tuple[str, dict[Place, Site], Answers]] = {}
        refusals: list[str] = []
        for path in paths:
            probes = {(site.line, site.column): site for site in (self._probes[path] if with_probes else ())}
            full, unanswered, found = self._inquiry.root / path, dict[Place, Site](), Answers()
            early = self._early_replies.pop(full, {})
            for place, site in (probes | self._open[path]).items():
                position = site.ask_at or place
                if self.scope.spares(site):
                    found[place] = _SPARED
                elif self.scope.is_in_vain(site, self._absent):
                    found[place] = _EMPTY
                elif position in early:
                    found[place] = self._read(session, path, site, early[position])
                else:
                    unanswered[position] = site
            if unanswered:
                waiting[full] = path, unanswered, found
            else:
                yield path, found
        documents = (self._document(self._state(path), list(sites)) for path, sites, _ in list(waiting.values()))
        for reply in session.definitions(filter(None, documents), self._inquiry.settings.request_seconds):
            path, unanswered, found = waiting[reply.document.path]
            site = unanswered.pop(reply.position)
            if reply.locations is None:
                self._inquiry.asked += 1
                refusals.append(f"{path}:{site.line}: {reply.error}")
            else:
                found[site.line, site.column] = self._read(session, path, site, reply.locations)
            if not unanswered:
                del waiting[reply.document.path]
                yield path, found
        if refusals and not any("refused" in warning for warning in self._inquiry.warnings):
            self._warn(f"refused some requests, the first at {refusals[0]}")

    def _read(self, session: Session, path: str, site: Site, locations: list[Location]) -> ServerAnswer:
        self._inquiry.asked += 1
        return self._reader.read(session, self._state(path).language, site, locations)

    def _document(self, file: FileState, positions: list[Place]) -> Document | None:
        """A head start's thread calls this too, so it must not touch the cache."""
        source = indexed_source(self._inquiry.root, file)
        if source is None:
            self._inquiry.disturbed = True
            return None
        return Document(self._inquiry.root / file.path, file.language, source.text, positions)

    def _store(self, path: str, found: Answers, is_blind: bool = False) -> None:
        if self._spec.second_opinion:
            found = {place: replace(answer, by=self._spec.name) for place, answer in found.items()}
        if is_blind:
            # A blind server calls all that it cannot find unknown, or external.
            found = {place: answer for place, answer in found.items() if answer.targets or answer.spared}
        current, outdated = self._cache.answers(path)
        current |= found
        self._cache.put_answers(path, current, {place: a for place, a in outdated.items() if place not in current})
        left = {place: site for place, site in self._open[path].items() if place not in found}
        self._done += len(self._open.pop(path)) - len(left)
        if left:
            self._open[path] = left
        self._cache.mark([path], unpublished=True)
        if not left and not self._spec.second_opinion:
            self._cache.mark([path], unasked=False)
        self._stored.append(path)
        self._inquiry.on_answer(f"Asking {self._spec.name}", self._done, self._total)

    def _warn(self, message: str) -> None:
        self._inquiry.warnings.append(f"language server {self._spec.name} {message}")
