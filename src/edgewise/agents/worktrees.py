"""The same project in the other checkouts of its repository. Git's own files are read, and git is not run."""

import os
from pathlib import Path

from edgewise.workspace.git import repositories_around
from edgewise.workspace.source import UnreadableError, read_bytes


def checkouts_of(root: Path) -> list[Path]:
    """The project's root in the main checkout and in each linked worktree. `root` is always among them."""
    top = next(repositories_around(root), None)
    if top is None:
        return [root]
    own = top / ".git" if (top / ".git").is_dir() else _named_in(top / ".git")
    common = own and (_named_in(own / "commondir") or own)
    if common is None:
        return [root]
    tops = [common.parent] if common.name == ".git" else []
    for record in sorted(common.glob("worktrees/*/gitdir")):
        link = _named_in(record)
        # A worktree that was deleted or moved no longer points back.
        if link and _named_in(link) == record.parent:
            tops.append(link.parent)
    roots = [each / root.relative_to(top) for each in tops]
    return list(dict.fromkeys([*(each for each in roots if each.is_dir()), root]))


def checkout_around(place: Path, roots: list[Path]) -> Path | None:
    """The innermost of the roots, since a worktree may lie inside the main checkout."""
    real = Path(os.path.realpath(place))
    return max((root for root in roots if real.is_relative_to(root)), key=lambda root: len(root.parts), default=None)


def _named_in(file: Path) -> Path | None:
    try:
        text = os.fsdecode(read_bytes(file)).removeprefix("gitdir:").strip()
        return Path(os.path.realpath(file.parent / text)) if text else None
    except (UnreadableError, ValueError):
        return None
