"""Which checkout a call is about. An agent that enters a linked worktree keeps the server that it started with."""

import os
import threading
from collections.abc import Sequence
from pathlib import Path

from edgewise.agents.live import LiveGraph
from edgewise.agents.worktrees import checkout_around, checkouts_of
from edgewise.errors import UsageError
from edgewise.wording import first_few

_MOST_WORKTREES = 3  # that are kept live at once, each with its language servers


class Checkouts:
    def __init__(self, root: Path, *, trust: bool) -> None:
        self.home = LiveGraph(root, trust=trust)
        self._trust = trust
        self._others: dict[Path, LiveGraph] = {}
        self._lock = threading.Lock()

    def are_several(self) -> bool:
        return len(checkouts_of(self.home.root)) > 1

    def choose(self, given: str | None, hints: Sequence[str]) -> tuple[LiveGraph, list[str]]:
        """The graph to ask, and the line that names it where there are several.

        `given` is the call's `root`. Without one, the first of the absolute paths in `hints` that lies in a checkout
        decides.
        """
        roots = checkouts_of(self.home.root)
        if given is not None:
            place = self.home.root / given if given.isprintable() else None
            # The project may be a folder inside the worktree that is named.
            below = [each for each in roots if place and each.is_relative_to(os.path.realpath(place))]
            root = place and (checkout_around(place, roots) or (below[0] if len(below) == 1 else None))
            if root is None:
                raise UsageError(f"{given} is in no checkout of this project; they are {_listed(roots)}")
            return self._live(root, roots), [f"Root: {root}"] if len(roots) > 1 else []
        if len(roots) == 1:
            return self._live(self.home.root, roots), []
        hinted = (checkout_around(Path(each), roots) for each in hints if os.path.isabs(each) and each.isprintable())
        root = next(filter(None, hinted), self.home.root)
        others = _listed([each for each in roots if each != root])
        return self._live(root, roots), [f"Root: {root}. If you work in another worktree, pass it as root: {others}"]

    def stop(self) -> None:
        for live in (self.home, *self._others.values()):
            live.stop()

    def _live(self, root: Path, roots: Sequence[Path]) -> LiveGraph:
        with self._lock:
            for gone in [each for each in self._others if each not in roots]:
                self._others.pop(gone).stop()
            if root == self.home.root:
                return self.home
            if os.environ.get("EDGEWISE_INDEX_DIR"):
                raise UsageError(f"EDGEWISE_INDEX_DIR holds the index of {self.home.root} alone, and not of {root}")
            live = self._others.pop(root, None)
            if live is None:
                live = LiveGraph(root, trust=self._trust)
                live.start()
            self._others[root] = live
            if len(self._others) > _MOST_WORKTREES:
                self._others.pop(next(iter(self._others))).stop()
            return live


def _listed(roots: Sequence[Path]) -> str:
    return first_few([str(each) for each in roots], 3)
