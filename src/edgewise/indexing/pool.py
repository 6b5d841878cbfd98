"""Worker processes that can be killed, so a grammar that hangs or crashes costs one file.

They are fresh interpreters: forking is unsafe once DuckDB has threads, and `multiprocessing` would import the
caller's main module again.
"""

import os
import select
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from edgewise.errors import EdgewiseError
from edgewise.processes import Child
from edgewise.workspace.settings import Settings

Task = tuple[str, str, str]
"""The name of a method of `Worker`, and its two arguments."""

_MOST_QUEUED = 8
_READ_BYTES = 2**16  # A larger buffer would be mapped afresh for each read.
_TASKS_PER_WORKER = 24
# -I keeps the current folder, which may be the repository, off the module path.
_BOOT = "import sys; sys.path[:] = sys.argv[4:]; from edgewise.indexing.worker import main; main()"


class Failure(NamedTuple):
    """Why a task has no result. An interruption, by a signal or the time limit, may not be the file's fault."""

    reason: str
    is_interruption: bool = False


class _Process:
    """A worker, with the tasks that it has not answered yet. `since` is when it began on the first of them."""

    def __init__(self, child: Child) -> None:
        self.child = child
        self.tasks: deque[Task] = deque()
        self.received = bytearray()
        self.since = time.monotonic()
        self.has_answered = False

    def feed(self, next_task: Callable[[], Task], available: int, most_queued: int) -> None:
        if len(self.tasks) > most_queued // 2 or not available:
            return
        if not self.tasks:
            self.since = time.monotonic()
        tasks = [next_task() for _ in range(min(available, most_queued - len(self.tasks)))]
        self.tasks += tasks
        self.send(tasks)

    def send(self, tasks: Sequence[tuple[str, ...]]) -> None:
        messages = map(msgspec.msgpack.encode, tasks)
        try:
            os.write(self.child.input, b"".join(len(message).to_bytes(4) + message for message in messages))
        except BrokenPipeError:
            return  # Its output has closed too, which the pool sees next.

    def messages(self) -> Iterator[bytearray]:
        """The whole messages among what has been received."""
        while len(self.received) >= (end := 4 + int.from_bytes(self.received[:4])):
            message = self.received[4:end]
            del self.received[:end]
            self.has_answered = True
            yield message
            self.since = time.monotonic()


class WorkerPool:
    def __init__(self, root: Path, cache: Path) -> None:
        self._places = str(root), str(cache)
        self._command: list[str] = []
        self._seconds = 0.0
        self._jobs = 1
        self._families: Sequence[str] = ()
        self._processes: list[_Process] = []

    def configure(self, settings: Settings, jobs: int, families: Sequence[str]) -> None:
        paths = [path for path in sys.path if os.path.isabs(path) and path != self._places[0]]
        paths.append(str(Path(__file__).parents[2]))
        command = [sys.executable, "-I", "-S", "-c", _BOOT, *self._places, str(settings.max_nesting), *paths]
        if command != self._command or any(each.child.process.poll() is not None for each in self._processes):
            self.close()
        self._command, self._seconds, self._jobs, self._families = command, settings.file_seconds, jobs, families

    def stand_by(self) -> None:
        """Start a worker now, with the project's languages loaded, so that the next edit need not wait for one."""
        if self._command and not self._processes:
            self._start(1)
            self._processes[0].send([("load", family) for family in self._families])

    def _start(self, workers: int) -> None:
        errors = 2 if os.environ.get("EDGEWISE_DEBUG") else subprocess.DEVNULL
        while len(self._processes) < min(self._jobs, workers):
            self._processes.append(_Process(Child(self._command, errors=errors)))

    def run(
        self,
        tasks: Sequence[Task],
        kind: Any,
        meanwhile: Callable[[], None] | None = None,
        *,
        in_turn: bool = False,
        workers: int = 0,
    ) -> Iterator[tuple[Task, Any, Failure | None]]:
        """Each task with its result, or with the reason why there is none, in any order.

        `meanwhile` is called once, when the workers have their first tasks. Workers start from opposite ends, as
        neighbouring files need the same facts, unless they are to take the tasks `in_turn`. `workers` is how many
        the tasks are worth, where their number does not tell.
        """
        decoder = msgspec.msgpack.Decoder(tuple[str | None, kind | None])
        waiting = deque(tasks)
        failed_starts = 0
        while waiting or any(process.tasks for process in self._processes):
            self._start(min(workers, len(waiting)) or -(-len(waiting) // _TASKS_PER_WORKER))
            # Towards the end, no worker may sit on tasks while another is idle.
            most_queued = max(1, min(_MOST_QUEUED, len(waiting) // (4 * len(self._processes))))
            for number, process in enumerate(self._processes):
                process.feed(waiting.pop if number % 2 and not in_turn else waiting.popleft, len(waiting), most_queued)
            if meanwhile:
                meanwhile()
                meanwhile = None
            for process, failure in self._receive():
                for message in process.messages():
                    reason, result = decoder.decode(message)
                    failed_starts = 0
                    yield process.tasks.popleft(), result, Failure(reason) if reason else None
                if not failure:
                    continue
                process.child.kill()
                self._processes.remove(process)
                failed_starts += not process.has_answered and "exited" in failure
                if failed_starts >= min(3, len(tasks)) and process.tasks:
                    raise EdgewiseError(f"worker processes do not start: {failure}; EDGEWISE_DEBUG=1 shows why")
                if process.tasks:
                    yield process.tasks.popleft(), None, Failure(failure, is_interruption=True)
                waiting.extend(process.tasks)

    def _receive(self) -> list[tuple[_Process, str | None]]:
        """Wait for the workers that have sent something, and for those that have failed, each with how."""
        poll = select.poll()
        for process in self._processes:
            poll.register(process.child.output, select.POLLIN)
        oldest = min(process.since for process in self._processes if process.tasks)
        ready = {descriptor for descriptor, _ in poll.poll(max(0.0, oldest + self._seconds - time.monotonic()) * 1000)}
        news: list[tuple[_Process, str | None]] = []
        for process in self._processes:
            if process.child.output in ready:
                chunk = os.read(process.child.output, _READ_BYTES)
                process.received += chunk
                news.append((process, None if chunk else f"the parser {process.child.fate()}"))
            elif process.tasks and time.monotonic() > process.since + self._seconds:
                news.append((process, f"took longer than {self._seconds:g} s (file_seconds)"))
        return news

    def close(self) -> None:
        while self._processes:
            self._processes.pop().child.kill()
