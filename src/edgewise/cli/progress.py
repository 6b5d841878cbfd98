"""Progress bars on a terminal, and none in a pipe."""

import contextlib
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from edgewise.model import Progress

if TYPE_CHECKING:
    import rich.progress


@contextlib.contextmanager
def progress_bars() -> Iterator[Progress | None]:
    if not sys.stderr.isatty():
        yield None
        return
    bars = _Bars()
    try:
        yield bars.show
    finally:
        bars.clear()


class _Bars:
    """One bar at a time, gone when its step is done, so it never stands among the results."""

    def __init__(self) -> None:
        self._step = ""
        self._display: rich.progress.Progress | None = None

    def show(self, step: str, done: int, total: int) -> None:
        if step != self._step or done >= total > 0:
            self.clear()
        if done >= total > 0:
            return
        if self._display is None:
            from rich.console import Console
            from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

            columns = TextColumn(step, markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
            self._display = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._display.add_task(step, total=total or None)
            self._display.start()
            self._step = step
        self._display.update(self._display.task_ids[0], completed=done)

    def clear(self) -> None:
        if self._display:
            self._display.stop()
        self._display, self._step = None, ""
