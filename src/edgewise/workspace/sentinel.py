"""Tells a long-lived process that no file has changed, without a walk of the tree.

It asks Linux's inotify directly. A watcher with a thread of its own reports an edit a moment late, and a query in that
moment would get a stale answer; the kernel queues an event before the write returns.
"""

import ctypes
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from edgewise.workspace.census import ControlFiles

# Modified, attributes, closed after writing, moved from and to, created, deleted, and itself deleted or moved.
_EVENTS = 0x2 | 0x4 | 0x8 | 0x40 | 0x80 | 0x100 | 0x200 | 0x400 | 0x800
# Others, such as network and virtual-machine mounts, change without an event.
_LOCAL_SYSTEMS = frozenset({"ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "tmpfs", "overlay", "bcachefs"})
_MOST_FOLDERS = 20_000


class Sentinel:
    """Watches the given folders from the moment it is made. Where it cannot, it is never quiet."""

    def __init__(self, root: Path, folders: Iterable[str]) -> None:
        self.folders = frozenset(folders)
        self._descriptor = -1
        self._controls: ControlFiles | None = None
        if sys.platform == "linux" and len(self.folders) <= _MOST_FOLDERS and _is_local(root):
            self._controls = ControlFiles(root, self.folders)
            library = ctypes.CDLL(None)
            self._descriptor = library.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
            paths = (os.fsencode(os.path.join(root, folder)) for folder in self.folders)
            if any(library.inotify_add_watch(self._descriptor, path, _EVENTS) < 0 for path in paths):
                self.close()

    def is_quiet(self) -> bool:
        """Once False, always False."""
        try:
            os.read(self._descriptor, 4096)
        except BlockingIOError:
            if self._controls and not self._controls.have_changed():
                return True
        except OSError:
            pass
        self.close()
        return False

    def close(self) -> None:
        if self._descriptor >= 0:
            os.close(self._descriptor)
        self._descriptor = -1


def _is_local(root: Path) -> bool:
    try:
        lines = Path("/proc/self/mounts").read_text(errors="replace").splitlines()
    except OSError:
        return False
    mounts = {Path(place.replace("\\040", " ")): system for _, place, system, *_ in map(str.split, lines)}
    around = max((place for place in mounts if root.is_relative_to(place)), key=lambda p: len(p.parts), default=None)
    involved = [system for place, system in mounts.items() if place == around or place.is_relative_to(root)]
    return bool(involved) and _LOCAL_SYSTEMS.issuperset(involved)
