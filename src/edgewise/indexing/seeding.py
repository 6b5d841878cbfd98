"""A linked worktree's first index starts as a copy of its main checkout's, so that it costs only the differences."""

import contextlib
import dataclasses
import os
import shutil
from pathlib import Path

from edgewise.errors import EdgewiseError
from edgewise.store.directory import FORMAT, IndexDirectory
from edgewise.workspace.source import UnreadableError, read_bytes

_TRIES = 3


def seed_of(directory: IndexDirectory) -> IndexDirectory | None:
    """The index of the same folder in the main checkout, if this is a linked worktree and that one can be used."""
    root = _in_main_checkout(directory.root) if directory.is_in_project else None
    with contextlib.suppress(EdgewiseError):
        if root and (seed := IndexDirectory(root)).cache.is_file() and not seed.cache.is_symlink():
            pointer = seed.pointer()
            return seed if pointer and pointer.format == FORMAT and not seed.is_tracked() else None
    return None


def _in_main_checkout(root: Path) -> Path | None:
    top = next((folder for folder in (root, *root.parents) if os.path.lexists(folder / ".git")), None)
    if top is None:
        return None
    try:
        own = top / os.fsdecode(read_bytes(top / ".git").partition(b":")[2].strip())
        common = (own / os.fsdecode(read_bytes(own / "commondir").strip())).resolve()
    except (UnreadableError, ValueError):
        return None
    return common.parent / root.relative_to(top) if common.name == ".git" else None


def sow(directory: IndexDirectory, seed: IndexDirectory) -> None:
    """Copy an index, which its writer may be replacing meanwhile. If that fails, nothing is left of it."""
    from edgewise.store.cache import DAMAGE, Cache

    for _ in range(_TRIES):
        with contextlib.suppress(OSError, EdgewiseError, *DAMAGE):
            pointer = seed.pointer()
            if pointer is None:
                return
            with contextlib.closing(Cache(seed.cache)) as cache:
                cache.copy_to(directory.cache)
            beside = (seed.observations, seed.path / "consulted.json")
            for path in (*seed.published(pointer).paths, *filter(os.path.isfile, beside)):
                if not os.path.lexists(directory.path / path.name):
                    shutil.copyfile(path, directory.path / path.name)
            directory.switch(dataclasses.replace(pointer, root=str(directory.root), snapshot="", set_up=""))
            return
        directory.remove(lambda name: not name.startswith(directory.observations.name))
