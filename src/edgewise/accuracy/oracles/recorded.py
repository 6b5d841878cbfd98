"""Truth from a run of the project's tests, for the languages that have no compiler to ask.

A site has one `TruthSite` for each function that ran there. The methods that this one overrides count too, as the
graph points at the static target and leads to the override by dispatch. A run tells a call's line and not its column,
so a name that is called twice on one line is not judged.
"""

import contextlib
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from edgewise.accuracy.oracles.base import Truth, TruthSite, TruthTarget
from edgewise.accuracy.sources import Sources
from edgewise.errors import EdgewiseError

SECONDS = 3600
_MOST_LINES_TO_NAME = 20


@contextlib.contextmanager
def copy_to_run(root: Path, trust: bool, language: str) -> Iterator[Path]:
    """A copy of the project, as tests write files. The folder around it is free to use."""
    if not trust:
        raise EdgewiseError(f"the truth for {language} comes from a run of the project's tests, which needs --trust")
    with tempfile.TemporaryDirectory(prefix="edgewise-") as scratch:
        copy = Path(scratch).resolve() / "project"
        shutil.copytree(root, copy, symlinks=True, ignore=shutil.ignore_patterns(".git", ".edgewise", "node_modules"))
        yield copy


def last_words(done: subprocess.CompletedProcess[bytes]) -> str:
    return " ".join((done.stderr.strip() or done.stdout.strip()).decode("utf-8", "replace").splitlines()[-2:])


class Recording:
    """Collects the sites. Its methods take the absolute paths of the copy."""

    def __init__(self, root: Path, copy: Path, paths: Sequence[str]) -> None:
        self._sources = Sources(root)
        self._paths = {str(copy / path): path for path in paths}
        self._sites: dict[TruthSite, None] = {}
        self._unjudged: set[tuple[str, int, str]] = set()

    def line(self, file: str, number: int) -> str:
        """Empty outside the project."""
        return self._sources.line(self._paths[file], number) if file in self._paths else ""

    def target(self, file: str | None, start: int, name: str) -> list[TruthTarget]:
        """The definition that starts on a line, if it is the project's. Its name may stand further down."""
        if file is None or file not in self._paths:
            return []
        rows = range(start, start + _MOST_LINES_TO_NAME)
        line = next((row for row in rows if name in self.line(file, row)), None)
        return [TruthTarget(self._paths[file], line or start, start, name if line else "")]

    def add(self, kind: str, file: str, line: int, pattern: str, targets: Sequence[TruthTarget]) -> bool:
        """`pattern` finds the site's name in its group. Returns whether the line has it."""
        found = list(re.finditer(pattern, self.line(file, line)))
        if len(found) == 1:
            site = TruthSite(kind, self._paths[file], line, found[0].start(1) + 1, found[0][1], tuple(targets))
            self._sites[site] = None
        elif found:
            self._unjudged.add((file, line, pattern))
        return bool(found)

    def truth(self, oracle: str, complaint: str) -> Truth:
        if not any(site.targets for site in self._sites):
            raise EdgewiseError(f"the tests ran none of the project's code: {complaint}")
        sites = sorted(self._sites, key=lambda site: (site.path, site.line, site.column, repr(site.targets)))
        return Truth(oracle, sites, len(self._unjudged))
