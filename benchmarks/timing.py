"""Times a command with all the processes that it starts."""

import contextlib
import os
import shutil
import subprocess
import sysconfig
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

EDGEWISE = str(Path(sysconfig.get_path("scripts"), "edgewise"))


class Edit(NamedTuple):
    """In the file at `path`, the first `old` becomes `new`. With no `old`, `new` is appended."""

    path: str
    old: str
    new: str

    @contextlib.contextmanager
    def made(self, *roots: Path) -> Iterator[None]:
        """It is undone afterwards, so each run measures the same edit."""
        text = (roots[0] / self.path).read_text()
        if self.old not in text:
            raise SystemExit(f"{self.path} does not hold {self.old!r}")
        try:
            for root in roots:
                (root / self.path).write_text(text.replace(self.old, self.new, 1) if self.old else text + self.new)
            yield
        finally:
            for root in roots:
                (root / self.path).write_text(text)


class Cost(NamedTuple):
    """`megabytes` is the peak of the whole tree's summed resident memory, or 0 if it was not watched."""

    wall: float
    cpu: float
    megabytes: float


def timed(
    words: Sequence[object], folder: Path, environment: dict[str, str] | None = None, memory: bool = False
) -> Cost:
    """Watching memory takes a little of a core, so a run that does it should not count for time."""
    started, peak = time.perf_counter(), 0
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(list(map(str, words)), cwd=folder, env=environment, stdin=quiet, stdout=quiet)
    while not (ended := os.wait4(process.pid, os.WNOHANG if memory else 0))[0]:
        with contextlib.suppress(psutil.Error):
            top = psutil.Process(process.pid)
            peak = max(peak, sum(each.memory_info().rss for each in (top, *top.children(recursive=True))))
        time.sleep(0.1)
    wall = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(ended[1])
    if process.returncode:
        raise SystemExit(f"{' '.join(map(str, words))} exited with {process.returncode}")
    return Cost(wall, ended[2].ru_utime + ended[2].ru_stime, peak / 1e6)


def spread(seconds: Sequence[float]) -> str:
    return f"{median(seconds):.2f} ({min(seconds):.2f} to {max(seconds):.2f})"


def folder_megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6


def working_copy(root: Path, copy: Path) -> Path:
    return shutil.copytree(root, copy, symlinks=True, ignore=shutil.ignore_patterns(".edgewise", ".codegraph"))


NEW_FUNCTION = "\n\ndef newly_added(value):\n    return value\n"
DJANGO_EDITS = {
    "one body edit": Edit("django/utils/text.py", "value = str(value)", "value = str(value).strip()"),
    "a new function": Edit("django/utils/functional.py", "", NEW_FUNCTION),
    "a new parameter": Edit("django/db/models/query.py", "def count(self", "def count(self, added=None"),
}


def print_table(head: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    for row in (head, ["---"] * len(head), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)
