"""JSON-RPC over a server's pipes. One thread, and never a blocking write, so a stuck server cannot hold us."""

import os
import re
import select
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from edgewise.processes import Child

_LENGTH = re.compile(rb"content-length: *(\d{1,10})", re.IGNORECASE)
_LONGEST_HEADER = 4096
_LONGEST_MESSAGE = 256 * 2**20


class ServerError(Exception):
    """A server failed. The message completes a sentence that begins with its name."""


class Connection:
    def __init__(self, command: Sequence[str], directory: Path, environment: Mapping[str, str]) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as the connection
        try:
            self._child = Child(command, directory=directory, environment=environment, errors=self._log)
        except OSError as error:
            self._log.close()
            raise ServerError(f"could not be started: {error.strerror}") from error
        os.set_blocking(self._child.input, False)
        self._outgoing = bytearray()
        self._incoming = bytearray()

    def send(self, message: dict[str, Any]) -> None:
        body = msgspec.json.encode({"jsonrpc": "2.0", **message})
        self._outgoing += b"Content-Length: %d\r\n\r\n%b" % (len(body), body)

    def exchange(self, until: float) -> list[dict[str, Any]]:
        """Write what is queued, and return the next messages; none if the monotonic time `until` comes first."""
        while True:
            self._write()
            poll = select.poll()
            poll.register(self._child.output, select.POLLIN)
            if self._outgoing:
                poll.register(self._child.input, select.POLLOUT)
            events = poll.poll(max(0.0, until - time.monotonic()) * 1000)
            if any(descriptor == self._child.output for descriptor, _ in events):
                chunk = os.read(self._child.output, 2**16)
                if not chunk:
                    raise self._death()
                self._incoming += chunk
                if messages := self._complete_messages():
                    return messages
            if time.monotonic() >= until:
                return []

    def close(self) -> None:
        self._child.kill()
        self._log.close()

    def _write(self) -> None:
        try:
            if self._outgoing:
                del self._outgoing[: os.write(self._child.input, self._outgoing)]
        except BlockingIOError:
            pass
        except OSError as error:
            raise self._death() from error

    def _complete_messages(self) -> list[dict[str, Any]]:
        messages, buffer, position = [], self._incoming, 0
        while position < len(buffer):
            end = buffer.find(b"\r\n\r\n", position, position + _LONGEST_HEADER)
            if end < 0 and len(buffer) - position < _LONGEST_HEADER:
                break
            length = _LENGTH.search(buffer, position, max(end, 0))
            if not length or int(length[1]) > _LONGEST_MESSAGE:
                raise _rubbish(buffer[position:])
            stop = end + 4 + int(length[1])
            if len(buffer) < stop:
                break
            try:
                messages.append(msgspec.json.decode(buffer[end + 4 : stop], type=dict))
            except (ValueError, RecursionError) as error:
                raise _rubbish(buffer[end + 4 : stop]) from error
            position = stop
        del buffer[:position]
        return messages

    def _death(self) -> ServerError:
        fate = self._child.fate()
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - 2000))
        lines = [line.strip() for line in self._log.read().decode("utf-8", "replace").splitlines() if line.strip()]
        return ServerError(f"{fate}: {' '.join(lines[-2:])[-300:]}" if lines else fate)


def _rubbish(data: bytearray) -> ServerError:
    return ServerError(f"sent something that is not a protocol message: {bytes(data[:60])!r}")
