"""What one turn of an agent changed, noted in the index folder from one hook to the next, and what that broke."""

import contextlib
import hashlib
import json
import os
import shutil
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edgewise.errors import EdgewiseError
from edgewise.model import SURE
from edgewise.store.directory import IndexDirectory, write_atomically
from edgewise.workspace.git import GitProgram
from edgewise.workspace.source import UnreadableError, read_bytes

if TYPE_CHECKING:
    from edgewise.graph import Graph
    from edgewise.query.change.records import Break, Impact

_KEPT_SECONDS = 7 * 24 * 3600


class Turn:
    """The current turn of one session in one checkout.

    An editing tool tells a file's earlier text. For a file that is changed otherwise, as by a shell command, the
    commit at the turn's start stands in.
    """

    def __init__(self, directory: IndexDirectory, session: str) -> None:
        self._root = directory.root
        self._folder = directory.path / "turns" / _name_for(session)
        if self._folder.parent.is_symlink() or self._folder.is_symlink():
            raise EdgewiseError(f"{self._folder} is a link")

    def begin(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        for file in self._folder.glob("edit-*"):
            file.unlink(missing_ok=True)
        write_atomically(self._folder / "start.json", json.dumps({"commit": self._commit()}).encode())
        for other in self._folder.parent.iterdir():
            with contextlib.suppress(OSError):
                if time.time() - other.lstat().st_mtime > _KEPT_SECONDS:
                    shutil.rmtree(other)

    def note_edit(self, path: str, before: str | None) -> None:
        """Only a file's first edit in the turn counts. `before` is None for a new file."""
        self._folder.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(FileExistsError), (self._folder / f"edit-{_name_for(path)}").open("x") as file:
            json.dump({"path": path, "before": before}, file)

    def finish(self, graph: "Graph") -> "tuple[list[Break], list[str]]":
        """The sure breaks that the turn left and that were not told before, and the tests to run."""
        edits = {each["path"]: each["before"] for each in map(_load, self._folder.glob("edit-*")) if each}
        breaks: list[Break] = []
        tests: set[str] = set()
        for impact, own in self._impacts(graph, edits):
            if sure := [each for each in own if each.confidence >= SURE]:
                breaks += sure
                tests.update(impact.tests)
        told = set(_load(self._folder / "told.json") or ())
        new = {(each.path, each.line, each.column): each for each in breaks if _key(each) not in told}
        self.begin()
        write_atomically(self._folder / "told.json", json.dumps(sorted({*told, *map(_key, breaks)})).encode())
        return [new[site] for site in sorted(new)], sorted(tests)

    def _impacts(self, graph: "Graph", edits: dict[str, str | None]) -> "list[tuple[Impact, list[Break]]]":
        from edgewise.syntax.facts import path_of

        impacts = []
        if edits:
            impact = graph.impact(before=edits, limit=1, wait=True)
            impacts.append((impact, list(impact.breaks)))
        start = _load(self._folder / "start.json")
        if start:
            commit, since = start["commit"], (self._folder / "start.json").stat().st_mtime_ns
        else:
            # Nothing is known of this session, so all that is uncommitted is taken for its work.
            commit, since = None if edits else self._commit(), 0
        if commit:
            impact = graph.impact(diff=commit, limit=1, wait=True)
            # A break comes from its target's file if that has changed, and else from an edit of its own line.
            changed = {path_of(each) for change in impact.changes for each in (change.id, change.old_id) if each}
            changed |= {each.path for each in impact.files}
            files = {each: path_of(each.target) for each in impact.breaks}
            files = {each: file if file in changed else each.path for each, file in files.items()}
            own = [each for each, file in files.items() if file not in edits and self._changed(file) >= since]
            impacts.append((impact, own))
        return impacts

    def _changed(self, path: str) -> int:
        """When a file last changed; for a deleted one, when its folder did."""
        file = self._root / path
        return next(each for each in (file, *file.parents) if os.path.lexists(each)).lstat().st_ctime_ns

    def _commit(self) -> str | None:
        try:
            return GitProgram(self._root).output("rev-parse", "--verify", "HEAD").decode().strip()
        except EdgewiseError:
            return None


def _key(each: "Break") -> str:
    """It stays the same when lines move."""
    return _name_for(f"{each.source} {each.target} {each.reason}")


def _name_for(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:24]


def _load(file: Path) -> Any:
    try:
        return json.loads(read_bytes(file))
    except (UnreadableError, ValueError):
        return None
