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
from typing import Any

import msgspec

from edgewise.errors import EdgewiseError
from edgewise.processes import Child
from edgewise.workspace.settings import Settings

Task = tuple[str, str]
"""A path, and its language or family."""

_QUEUED = 8
_TASKS_PER_WORKER = 24
# -I keeps the current folder, which may be the repository, off the module path.
_BOOT = "import sys; sys.path[:] = sys.argv[4:]; from edgewise.indexing.worker import main; main()"


class _Hand:
    def __init__(self, child: Child) -> None:
        self.child = child
        self.tasks: deque[Task] = deque()
        self.received = bytearray()
        self.since = time.monotonic()
        self.has_answered = False


class WorkerPool:
    def __init__(self, root: Path, cache: Path) -> None:
        self._places = str(root), str(cache)
        self._command: list[str] = []
        self._seconds = 0.0
        self._jobs = 1
        self._families: Sequence[str] = ()
        self._hands: list[_Hand] = []

    def configure(self, settings: Settings, jobs: int, families: Sequence[str]) -> None:
        paths = [path for path in sys.path if os.path.isabs(path) and path != self._places[0]]
        paths.append(str(Path(__file__).parents[2]))
        command = [sys.executable, "-I", "-S", "-c", _BOOT, *self._places, str(settings.max_nesting), *paths]
        if command != self._command or any(hand.child.process.poll() is not None for hand in self._hands):
            self.close()
        self._command, self._seconds, self._jobs, self._families = command, settings.file_seconds, jobs, families

    def stand_by(self) -> None:
        """Start a worker now, with the project's languages loaded, so that the next edit need not wait for one."""
        if self._command and not self._hands:
            self._start(1)
            for family in self._families:
                os.write(self._hands[0].child.input, _framed(("load", family)))

    def _start(self, tasks: int) -> None:
        """Have as many workers as so many tasks are worth."""
        errors = 2 if os.environ.get("EDGEWISE_DEBUG") else subprocess.DEVNULL
        while len(self._hands) < min(self._jobs, -(-tasks // _TASKS_PER_WORKER)):
            self._hands.append(_Hand(Child(self._command, errors=errors)))

    def run(
        self, method: str, tasks: Sequence[Task], kind: Any, meanwhile: Callable[[], None] | None = None
    ) -> Iterator[tuple[Task, Any, str | None]]:
        """Each task with its result, or with the reason why there is none, in any order.

        `meanwhile` is called once, when the workers have their first tasks.
        """
        decoder = msgspec.msgpack.Decoder(tuple[str | None, kind | None])
        waiting = deque(tasks)
        stillborn = 0
        while waiting or any(hand.tasks for hand in self._hands):
            self._start(len(waiting))
            poll = select.poll()
            for number, hand in enumerate(self._hands):
                # Workers start from opposite ends: neighbouring files need the same facts.
                self._feed(hand, method, waiting, from_end=number % 2 == 1)
                poll.register(hand.child.output, select.POLLIN)
            if meanwhile:
                meanwhile()
                meanwhile = None
            busy = [hand for hand in self._hands if hand.tasks]
            patience = min(hand.since for hand in busy) + self._seconds - time.monotonic()
            ready = {descriptor for descriptor, _ in poll.poll(max(0.0, patience) * 1000)}
            for hand in list(self._hands):
                failure = None
                if hand.child.output in ready:
                    chunk = os.read(hand.child.output, 2**20)
                    hand.received += chunk
                    failure = None if chunk else f"the parser {hand.child.fate()}"
                    while len(hand.received) >= (end := 4 + int.from_bytes(hand.received[:4])):
                        reason, result = decoder.decode(hand.received[4:end])
                        del hand.received[:end]
                        hand.has_answered, stillborn = True, 0
                        yield hand.tasks.popleft(), result, reason
                        hand.since = time.monotonic()
                elif hand.tasks and time.monotonic() > hand.since + self._seconds:
                    failure = f"took longer than {self._seconds:g} s (file_seconds)"
                if failure:
                    hand.child.kill()
                    self._hands.remove(hand)
                    stillborn += not hand.has_answered and "exited" in failure
                    if stillborn >= min(3, len(tasks)) and hand.tasks:
                        raise EdgewiseError(f"worker processes do not start: {failure}; EDGEWISE_DEBUG=1 shows why")
                    if hand.tasks:
                        yield hand.tasks.popleft(), None, failure
                    waiting.extend(hand.tasks)

    def _feed(self, hand: _Hand, method: str, waiting: deque[Task], from_end: bool) -> None:
        if len(hand.tasks) > _QUEUED // 2:
            return
        if not hand.tasks:
            hand.since = time.monotonic()
        data = b""
        while waiting and len(hand.tasks) < _QUEUED:
            hand.tasks.append(waiting.pop() if from_end else waiting.popleft())
            data += _framed((method, *hand.tasks[-1]))
        try:
            os.write(hand.child.input, data)
        except BrokenPipeError:
            return  # Its output has closed too, which the caller sees next.

    def close(self) -> None:
        while self._hands:
            self._hands.pop().child.kill()


def _framed(task: tuple[str, ...]) -> bytes:
    message = msgspec.msgpack.encode(task)
    return len(message).to_bytes(4) + message
