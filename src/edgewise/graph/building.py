"""Opening a project, and keeping its index."""

import os
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from edgewise.errors import UsageError
from edgewise.indexing.snapshot import Goal, Snapshot
from edgewise.indexing.updater import Updater, goal_of
from edgewise.model import Answer, Progress, Server, Status, Summary, Symbol
from edgewise.query.access import Access
from edgewise.store.directory import IndexDirectory

if TYPE_CHECKING:
    from edgewise.query.reader import Reader

StrPath = str | os.PathLike[str]


class Building:
    def __init__(
        self, root: StrPath = ".", *, refresh: bool = True, trust: bool = False, progress: Progress | None = None
    ) -> None:
        self.root = Path(root).expanduser().resolve()
        if not self.root.is_dir():
            raise UsageError(f"{root} is not a folder" if self.root.exists() else f"{root} does not exist")
        self._progress = progress
        self._updater = Updater(IndexDirectory(self.root))
        self._updater.trust = trust
        self._access = Access(self._updater, refresh, progress)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._access.close()
        self._updater.close()

    def index(self, *, rebuild: bool = False, jobs: int | None = None) -> Summary:
        """Build or update layer 1. What layer 2 has found is kept."""
        return self._build(None, rebuild, jobs)

    def resolve(
        self, *, all: bool = False, servers: Sequence[str] = (), rebuild: bool = False, jobs: int | None = None
    ) -> Summary:
        """Build or update both layers. `all` asks about every site; `servers` names ones to use over the defaults."""
        names = [servers] if isinstance(servers, str) else servers
        return self._build(Goal(2, all, tuple(sorted(set(names)))), rebuild, jobs)

    def status(self) -> Status:
        """The index as it stands. This does not update it."""
        from edgewise.query.status import status

        def question(reader: "Reader") -> Status:
            return status(reader, Snapshot(self._updater.directory, goal_of(reader.pointer)))

        return self._access.read(question, refresh=False)

    def servers(self, *, install: Sequence[str] = ()) -> Answer[Server]:
        """Which language servers are found, and whether they really start.

        `install` names languages or servers to download into the user's cache first; the answer is then of those.
        """
        from edgewise.lsp.inventory import survey

        return survey(self.root, [install] if isinstance(install, str) else install, self._progress)

    def _find(self, reader: "Reader", symbol: str) -> Symbol:
        from edgewise.query.naming import find_symbol

        return find_symbol(reader, symbol, self.root)

    def _build(self, goal: Goal | None, rebuild: bool, jobs: int | None) -> Summary:
        started = time.monotonic()
        work = self._updater.build(goal, rebuild=rebuild, jobs=jobs, progress=self._progress)

        def question(reader: "Reader") -> Summary:
            from edgewise.query.status import language_counts

            languages = language_counts(reader, {})
            pending = sum(language.pending for language in languages)
            [(skipped,)] = reader.rows("SELECT count(*) FROM skipped_rows")
            nothing = [] if languages else [f"{self.root} holds no source file in a known language"]
            return Summary(
                files=sum(language.files for language in languages),
                symbols=sum(language.symbols for language in languages),
                edges=sum(language.edges for language in languages),
                resolutions=dict(sum((Counter(language.resolutions) for language in languages), Counter())),
                outcomes=dict(sum((Counter(language.outcomes) for language in languages), Counter())),
                pending=pending,
                skipped=skipped,
                complete=not pending,
                parsed=work.parsed,
                bound=work.bound,
                asked=work.asked,
                layer1_seconds=round(time.monotonic() - started - work.layer2_seconds, 3),
                layer2_seconds=round(work.layer2_seconds, 3),
                warnings=(*work.warnings, *reader.warnings, *reader.gaps, *nothing),
            )

        return self._access.read(question, refresh=False)
