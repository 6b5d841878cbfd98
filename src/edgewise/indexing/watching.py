"""Waits for the edits that matter to an index."""

import os
import threading
from collections.abc import Iterator

import watchfiles

from edgewise.languages import catalog
from edgewise.store.directory import IndexDirectory

_QUIET_MS = 20
_LONGEST_BURST_MS = 1000
_LOOK_ANYWAY_MS = 10_000  # for what no event shows, such as a server that is installed meanwhile


def edits(directory: IndexDirectory, stop: threading.Event | None) -> Iterator[None]:
    """Yields once the watch is on, and then after each burst of changes. Those made meanwhile are not lost."""
    noise = (f"{directory.path}{os.sep}", f"{directory.root / '.git'}{os.sep}")

    def matters(_: watchfiles.Change, path: str) -> bool:
        name = os.path.basename(path)
        if f"{path}{os.sep}".startswith(noise) or "__pycache__" in path:
            return False
        is_known = catalog.language_of(name) or catalog.project_file_pattern().match(name)
        # What is gone, or is not a file, may have been a folder of sources.
        return bool(is_known) or name in (".gitignore", "edgewise.toml") or not os.path.isfile(path)

    bursts = watchfiles.watch(
        directory.root,
        watch_filter=matters,
        step=_QUIET_MS,
        debounce=_LONGEST_BURST_MS,
        rust_timeout=_QUIET_MS * 10,
        yield_on_timeout=True,
        stop_event=stop,
        ignore_permission_denied=True,
    )
    idle = _LOOK_ANYWAY_MS
    for changes in bursts:
        idle += _QUIET_MS * 10
        if changes or idle >= _LOOK_ANYWAY_MS:
            idle = 0
            yield
