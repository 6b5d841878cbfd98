"""A graph's accuracy."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from edgewise.accuracy.report import Accuracy
from edgewise.errors import UsageError
from edgewise.graph.building import Building, StrPath
from edgewise.model import LIKELY


class Reports(Building):
    def accuracy(
        self,
        *,
        truth: StrPath | None = None,
        save: StrPath | None = None,
        languages: Sequence[str] = (),
        min_confidence: float = LIKELY,
        mistakes: int = 5,
    ) -> Accuracy:
        """Build or update both layers, and measure them against each language's oracle."""
        from edgewise.accuracy.claims import read_claims
        from edgewise.accuracy.measuring import consult_oracles, measure
        from edgewise.accuracy.sources import Sources
        from edgewise.accuracy.truth import checked_against, parse_truth, read_file, write_truth

        languages = [languages] if isinstance(languages, str) else languages
        if not 0 <= min_confidence <= 1:
            raise UsageError(f"the least confidence must be from 0 to 1, not {min_confidence}")
        if mistakes < 0:
            raise UsageError(f"the number of mistakes must be 0 or more, not {mistakes}")
        sources, complete = Sources(self.root), True
        known = (
            checked_against(sources, parse_truth(Path(truth), read_file(Path(truth))), Path(truth)) if truth else None
        )
        warnings = self._both_layers()
        claims = read_claims(self._updater.directory)
        if absent := sorted(set(languages) - set(claims.languages.values())):
            raise UsageError(f"{self.root} holds no source file in {', '.join(absent)}")
        if known is None:
            progress = self._progress or (lambda *_: None)
            known, complete = consult_oracles(self.root, claims, languages, self._updater.trust, progress)
        if save:
            write_truth(Path(save), known)
        report = measure(sources, claims, known, min_confidence, mistakes, languages)
        return replace(report, complete=report.complete and complete, warnings=(*warnings, *report.warnings))

    def _both_layers(self) -> tuple[str, ...]:
        """Bring the index to layer 2, with the servers that it was built with. Returns the warnings."""
        from edgewise.indexing.updater import goal_of
        from edgewise.store.directory import DamagedIndexError

        if not self._access._refreshes:
            return self._access.read(lambda reader: (*reader.warnings, *reader.gaps))
        try:
            pointer = self._updater.directory.pointer()
        except DamagedIndexError:
            pointer = None
        goal = goal_of(pointer) if pointer else None
        return (self.resolve(all=goal.everything, servers=goal.servers) if goal else self.resolve()).warnings
