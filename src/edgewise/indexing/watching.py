"""Waits for the edits that matter to an index."""

import contextlib
import os
import sys
import threading
from collections.abc import Iterator

import watchfiles

from edgewise.errors import EdgewiseError
from edgewise.languages import catalog
from edgewise.store.directory import IndexDirectory
from edgewise.workspace.census import ControlFiles
from edgewise.workspace.discovery import PRUNED_NAMES
from edgewise.workspace.settings import Settings, load_settings

_QUIET_MS = 20
_LONGEST_BURST_MS = 1000
_LOOK_ANYWAY_MS = 10_000  # for what no event shows, such as a server that is installed meanwhile
_CHOOSING_FILES = (".gitignore", "edgewise.toml", "pyproject.toml")


def edits(directory: IndexDirectory, stop: threading.Event | None) -> Iterator[None]:
    """Yields once the watch is on, and then after each burst of changes. Those made meanwhile are not lost."""
    while not (stop and stop.is_set()):
        if not directory.root.is_dir():
            raise EdgewiseError(f"{directory.root} is gone")
        # A folder may go before it is watched.
        with contextlib.suppress(FileNotFoundError):
            yield from _while_folders_stay(directory, stop)


def _while_folders_stay(directory: IndexDirectory, stop: threading.Event | None) -> Iterator[None]:
    root, folders = directory.root, _folders(directory)
    watched = {os.path.normpath(root / folder) for folder in folders}
    controls = ControlFiles(root, folders)

    def matters(_: watchfiles.Change, path: str) -> bool:
        folder, name = os.path.split(path)
        if folder not in watched or name in PRUNED_NAMES or path == str(directory.path):
            return False
        is_known = catalog.language_of(name) or catalog.is_project_file(path)
        return bool(is_known) or name in _CHOOSING_FILES or "." not in name or path in watched or os.path.isdir(path)

    # Linux spends a watch on each folder, so ignored ones get none. Elsewhere one watch covers a tree.
    by_folder = sys.platform == "linux"
    bursts = watchfiles.watch(
        *(sorted(filter(str.isprintable, watched)) if by_folder else [root]),
        recursive=not by_folder,
        watch_filter=matters,
        step=_QUIET_MS,
        debounce=_LONGEST_BURST_MS,
        rust_timeout=_QUIET_MS * 10,
        yield_on_timeout=True,
        stop_event=stop,
        ignore_permission_denied=True,
    )
    idle = _LOOK_ANYWAY_MS
    for number, changes in enumerate(bursts):
        paths = {path for _, path in changes}
        # A folder that was deleted and made again has lost its watch.
        if any(change is watchfiles.Change.deleted and path in watched for change, path in changes):
            return
        is_reshaped = any(os.path.basename(path) in _CHOOSING_FILES or os.path.isdir(path) for path in paths)
        if controls.have_changed() or ((is_reshaped or not number) and _folders(directory) != folders):
            return
        idle += _QUIET_MS * 10
        if changes or idle >= _LOOK_ANYWAY_MS:
            idle = 0
            yield


def _folders(directory: IndexDirectory) -> list[str]:
    try:
        settings = load_settings(directory.root)
    except EdgewiseError:
        settings = Settings()  # The update says what is wrong with them.
    return catalog.list_files(directory.root, settings, directory.path).folders
