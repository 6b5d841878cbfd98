"""Times a command with all the processes that it starts."""

import contextlib
import os
import shutil
import subprocess
import sysconfig
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

EDGEWISE = str(Path(sysconfig.get_path("scripts"), "edgewise"))


Edit = Callable[[Path, int], None]
"""Makes the edit of that number in the project at a root."""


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


def edit_body(file: Path, after: str, number: int) -> None:
    """Add a statement to a Python function, after the first line that holds `after`. Its interface stays the same."""
    lines = file.read_text().split("\n")
    at = next(n for n, line in enumerate(lines) if after in line)
    indent = lines[at][: len(lines[at]) - len(lines[at].lstrip())]
    file.write_text("\n".join([*lines[: at + 1], f"{indent}print({number})", *lines[at + 1 :]]))


def add_function(file: Path, number: int) -> None:
    """Append a Python function that nobody uses."""
    with file.open("a") as stream:
        stream.write(f"\n\ndef newly_added_{number}(value):\n    return value\n")


def add_parameter(file: Path, method: str, number: int) -> None:
    """Give the first Python method of that name one more optional parameter. It must have no required one."""
    text, head = file.read_text(), f"def {method}(self"
    assert head in text, f"{file} has no method {method}"
    file.write_text(text.replace(head, f"{head}, added_{number}=None", 1))


DJANGO_EDITS: dict[str, Edit] = {
    "one body edit": lambda root, n: edit_body(root / "django/utils/text.py", "value = str(value)", n),
    "a new function": lambda root, n: add_function(root / "django/utils/functional.py", n),
    "a new parameter": lambda root, n: add_parameter(root / "django/db/models/query.py", "count", n),
}


def print_table(head: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    for row in (head, ["---"] * len(head), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)
