"""A graph's accuracy."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from edgewise.graph.building import Building
from edgewise.model import LIKELY, StrPath

if TYPE_CHECKING:
    from edgewise.accuracy.report import Accuracy
    from edgewise.query.access import Access


class Reports(Building):
    def accuracy(
        self,
        *,
        truth: StrPath | None = None,
        run: Sequence[str] | None = None,
        save: StrPath | None = None,
        languages: Sequence[str] = (),
        min_confidence: float = LIKELY,
        mistakes: int = 5,
    ) -> Accuracy:
        """Build or update both layers, and measure them against each language's compiler.

        `truth` is a file to measure against instead: a SCIP index, JSON lines or a saved trace. `run` is the words of
        a command, which is run to record what really runs, in Python or under Node. `save` writes the truth or the
        trace to a file. `languages` names those to measure, and `mistakes` is the number of samples of each sort.
        """
        from edgewise.accuracy.claims import read_claims
        from edgewise.accuracy.request import Request

        request = Request(
            root=self.root,
            truth=None if truth is None else Path(truth),
            command=run,
            save=None if save is None else Path(save),
            languages=[languages] if isinstance(languages, str) else languages,
            min_confidence=min_confidence,
            mistakes=mistakes,
            trust=self._updater.trust,
            progress=self._progress or (lambda *_: None),
        )
        warnings = self._both_layers()
        report = request.report(read_claims(self._updater.directory), cast("Access", self._access))
        return replace(report, warnings=(*warnings, *report.warnings))

    def _both_layers(self) -> tuple[str, ...]:
        """Bring the index to layer 2, with the servers that it was built with. Returns the warnings."""
        from edgewise.indexing.snapshot import Goal
        from edgewise.indexing.updater import goal_of
        from edgewise.store.directory import DamagedIndexError

        if not self._access.refreshes:
            return self._access.read(lambda reader: (*reader.warnings, *reader.gaps))
        try:
            pointer = self._updater.directory.pointer()
        except DamagedIndexError:
            pointer = None
        return self._build(replace(goal_of(pointer), layer=2) if pointer else Goal(2), False, None).warnings
