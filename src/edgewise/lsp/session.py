"""One running language server, asked for many definitions at once."""

import contextlib
import itertools
import os
import re
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from edgewise.lsp.connection import Connection, ServerError
from edgewise.lsp.servers import ServerSpec, filled, merged, search_path

_TRY_AGAIN = frozenset({-32800, -32801, -32802, -32803})  # cancelled, content modified, server busy
_MOST_TRIES = 3
_LANES = 8
_FEWEST_FOR_LANES = 65  # requests in flight; with fewer, each document would have too few
# With many requests out, a pause lets the replies gather; waking for each would double the client's work.
_MANY, _GATHER_SECONDS = 48, 0.003
_GLANCE_SECONDS = 0.1  # Another thread may move the deadline.
_CAPABILITIES = {
    "general": {"positionEncodings": ["utf-32", "utf-16", "utf-8"]},
    "textDocument": {"definition": {"linkSupport": True}},
    "window": {"workDoneProgress": True},
    "workspace": {
        "configuration": True,
        "workspaceFolders": True,
        "didChangeWatchedFiles": {"dynamicRegistration": True},
    },
}


class OutOfTimeError(Exception):
    """The caller's own deadline passed. The server is not at fault."""


class Location(NamedTuple):
    """An absolute path (or a URI that is not a file's), and a position from 0 in the session's encoding."""

    path: str
    line: int
    character: int


class Document(NamedTuple):
    """A file with the positions to ask about: lines and columns from 1, in code points."""

    path: Path
    language: str
    text: str
    positions: list[tuple[int, int]]


class Reply(NamedTuple):
    """`locations` is None if the server refused this one request, and `error` then says why."""

    document: Document
    position: tuple[int, int]
    locations: list[Location] | None
    error: str = ""


_Question = tuple[Document, tuple[int, int], Any, int]
"""A position in a document, the request's parameters, and which try this is."""


class Session:
    """Starts the server in `scratch`, outside the project. `deadline` is a monotonic time that the caller may set."""

    def __init__(
        self,
        spec: ServerSpec,
        program: Path,
        folder: Path,
        scratch: Path,
        variables: Mapping[str, Any],
        *,
        untrusted: Path | None = None,
    ) -> None:
        self.spec = spec
        self.encoding = "utf-16"
        self.deadline = float("inf")
        self.waiting_on: Document | None = None
        self._folder = folder
        self._variables = {
            "folder": str(folder),
            "program": str(program),
            "scratch": str(scratch),
            "home": str(spec.home),
            "program_folder": str(program.parent),
            "python": sys.executable,
            "path": os.pathsep.join(search_path(untrusted)),
            **variables,
        }
        self._variables = filled(spec.variables, self._variables) | self._variables
        self._settings = filled(spec.settings, self._variables)
        self._numbers = itertools.count(1)
        self._held: set[Path] = set()
        self._ready = not spec.ready
        environment = {**os.environ, "PATH": self._variables["path"], **filled(spec.environment, self._variables)}
        for name, text in filled(spec.files, self._variables).items():
            (scratch / os.path.basename(name)).write_text(text, encoding="utf-8")
        launcher = [sys.executable, "-P", "-m", spec.launcher] if spec.launcher else []
        command = [*launcher, str(program), *filled(spec.arguments, self._variables)]
        self._connection = Connection(command, scratch, environment)

    def start(self, seconds: float, overlays: Iterable[Document] = ()) -> None:
        """Shake hands, open the overlays for good, and wait for the server's own sign that it is ready."""
        until = time.monotonic() + seconds
        number = self._request(
            "initialize",
            {
                "processId": os.getpid(),
                "clientInfo": {"name": "edgewise"},
                "rootUri": self._folder.as_uri(),
                "workspaceFolders": self._folders(),
                "capabilities": merged(_CAPABILITIES, self.spec.capabilities),
                "initializationOptions": filled(self.spec.initialization_options, self._variables),
            },
        )
        late = f"did not answer the handshake within {seconds:g} s"
        while not (reply := next((r for r in self._responses(until, late) if r.get("id") == number), None)):
            pass
        result = reply.get("result")
        if not isinstance(result, dict) or not isinstance(result.get("capabilities"), dict):
            raise ServerError(f"refused the handshake: {str(reply.get('error', result))[:200]}")
        self.encoding = result["capabilities"].get("positionEncoding") or result.get("offsetEncoding") or "utf-16"
        self._notify("initialized", {})
        self._notify("workspace/didChangeConfiguration", {"settings": self._settings})
        for document in overlays:
            self._open(document)
            self._held.add(document.path)
        while not self._ready:
            self._responses(until, f"was not ready within {seconds:g} s")

    def files_changed(self, created: Iterable[Path], changed: Iterable[Path], deleted: Iterable[Path]) -> None:
        groups = enumerate((created, changed, deleted), 1)
        if changes := [{"uri": path.as_uri(), "type": kind} for kind, paths in groups for path in paths]:
            self._notify("workspace/didChangeWatchedFiles", {"changes": changes})

    def definitions(self, documents: Iterable[Document], seconds: float) -> Iterator[Reply]:
        """One reply for each position, in any order. Fails if the server answers nothing for `seconds`."""
        if not self.spec.open_at_once:
            yield from self._ask(documents, seconds)
            return
        remaining = iter(documents)
        while batch := list(itertools.islice(remaining, self.spec.open_at_once)):
            opened = [document for document in batch if document.path not in self._held]
            for document in opened:
                self._open(document)
            # Closing a file cancels or empties the requests in flight, so a batch is drained first.
            yield from self._ask(batch, seconds)
            for document in opened:
                self._notify("textDocument/didClose", {"textDocument": {"uri": document.path.as_uri()}})

    def column(self, character: int, line_text: Callable[[], str]) -> int:
        """A location's column, from 1 in code points."""
        if self.encoding == "utf-32" or (text := line_text()).isascii():
            return character + 1
        codec, width = self._codec()
        return len(text.encode(codec, "replace")[: character * width].decode(codec, "ignore")) + 1

    def close(self) -> None:
        # A server keeps nothing that we need, so there is no orderly shutdown to wait for.
        with contextlib.suppress(OSError):
            self._connection.close()

    def _codec(self) -> tuple[str, int]:
        return ("utf-8", 1) if self.encoding == "utf-8" else ("utf-16-le", 2)

    def _questions(self, documents: Iterable[Document]) -> Iterator[_Question]:
        """From a few documents in turn: a server's threads would wait for each other within one."""
        remaining = map(self._questions_in, documents)
        lanes = deque(itertools.islice(remaining, _LANES if self.spec.in_flight >= _FEWEST_FOR_LANES else 1))
        while lanes:
            if question := next(lanes[0], None):
                yield question
                lanes.rotate(-1)
            else:
                lanes.popleft()
                lanes.extendleft(itertools.islice(remaining, 1))

    def _questions_in(self, document: Document) -> Iterator[_Question]:
        codec, width = self._codec()
        identifier = {"uri": document.path.as_uri()}
        lines = [] if self.encoding == "utf-32" or document.text.isascii() else document.text.split("\n")
        for line, column in document.positions:
            before = len(lines[line - 1][: column - 1].encode(codec, "replace")) // width if lines else column - 1
            before += self.spec.into_name
            place = {"textDocument": identifier, "position": {"line": line - 1, "character": before}}
            yield document, (line, column), place, 1

    def _ask(self, documents: Iterable[Document], seconds: float) -> Iterator[Reply]:
        fresh = self._questions(documents)
        again: deque[_Question] = deque()
        flying: dict[int, _Question] = {}
        until = time.monotonic() + seconds + self.spec.warm_up_seconds
        while True:
            # Topping up by halves sends many requests in each write.
            if len(flying) <= self.spec.in_flight // 2:
                while len(flying) < self.spec.in_flight and (item := again.popleft() if again else next(fresh, None)):
                    flying[self._request("textDocument/definition", item[2])] = item
            self.waiting_on = next(iter(flying.values()))[0] if flying else None
            if not flying:
                return
            if len(flying) > _MANY:
                time.sleep(_GATHER_SECONDS)
            for response in self._responses(until, f"answered nothing for {seconds:g} s (request_seconds)"):
                number = response.get("id")
                if not isinstance(number, int) or number not in flying:
                    continue
                document, position, place, tries = flying.pop(number)
                error = response.get("error")
                if error is None:
                    yield Reply(document, position, _locations(response.get("result")))
                elif not isinstance(error, dict) or not isinstance(error.get("code"), int):
                    raise ServerError(f"sent a malformed error: {str(error)[:80]}")
                elif any(re.search(pattern, str(error.get("message"))) for pattern in self.spec.empty_errors):
                    yield Reply(document, position, [])
                elif error["code"] in _TRY_AGAIN and tries < _MOST_TRIES:
                    again.append((document, position, place, tries + 1))
                else:
                    yield Reply(document, position, None, str(error.get("message"))[:200])
                until = time.monotonic() + seconds

    def _responses(self, until: float, late: str) -> list[dict[str, Any]]:
        """The next responses, with the server's own requests and notifications dealt with."""
        responses = []
        for message in self._connection.exchange(min(until, self.deadline, time.monotonic() + _GLANCE_SECONDS)):
            if "method" not in message:
                responses.append(message)
            elif "id" in message:
                self._connection.send({"id": message["id"], "result": self._serve(message)})
            elif not self._ready and message["method"] == self.spec.ready.get("notification"):
                self._ready = _contains(message.get("params"), self.spec.ready.get("params", {}))
        # Checked whatever came, as a stuck server may go on chattering.
        if time.monotonic() >= self.deadline:
            raise OutOfTimeError
        if time.monotonic() >= until + (1 if responses else 0):
            raise ServerError(late)
        return responses

    def _serve(self, request: dict[str, Any]) -> Any:
        if request["method"] == "workspace/workspaceFolders":
            return self._folders()
        if request["method"] != "workspace/configuration":
            return None
        try:
            return [self._section(item.get("section") or "") for item in request["params"]["items"]]
        except (KeyError, TypeError, AttributeError) as error:
            raise ServerError("sent a malformed request for its settings") from error

    def _section(self, name: str) -> Any:
        if name in self._settings:
            return self._settings[name]
        section = self._settings
        for part in filter(None, name.split(".")):
            section = section.get(part) if isinstance(section, dict) else None
        return section

    def _folders(self) -> list[dict[str, str]]:
        return [{"uri": self._folder.as_uri(), "name": self._folder.name}]

    def _open(self, document: Document) -> None:
        ids = self.spec.language_ids
        language = ids.get(document.path.suffix) or ids.get(document.language) or document.language
        item = {"uri": document.path.as_uri(), "languageId": language, "version": 1, "text": document.text}
        self._notify("textDocument/didOpen", {"textDocument": item})

    def _request(self, method: str, params: Any) -> int:
        number = next(self._numbers)
        self._connection.send({"id": number, "method": method, "params": params})
        return number

    def _notify(self, method: str, params: Any) -> None:
        self._connection.send({"method": method, "params": params})


def _contains(value: Any, pattern: Any) -> bool:
    if isinstance(pattern, dict):
        return all(isinstance(value, dict) and _contains(value.get(key), inner) for key, inner in pattern.items())
    return bool(value == pattern)


def _locations(result: Any) -> list[Location]:
    found = []
    try:
        for item in [] if result is None else result if isinstance(result, list) else [result]:
            uri = item.get("targetUri") or item["uri"]
            start = (item.get("targetSelectionRange") or item["range"])["start"]
            path = sys.intern(unquote(uri[7:])) if uri.startswith("file://") else uri
            found.append(Location(path, int(start["line"]), int(start["character"])))
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise ServerError(f"answered with something that is not a location: {str(result)[:80]}") from error
    return found
