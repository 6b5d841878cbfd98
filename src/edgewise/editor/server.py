"""The protocol: pygls's server on standard input and output."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from edgewise.agents.live import LiveGraph, end_on_signals
from edgewise.editor.documents import Documents
from edgewise.editor.navigation import Navigation
from edgewise.errors import EdgewiseError, SymbolError
from edgewise.store.directory import find_root
from edgewise.version import __version__

_REQUESTS: dict[str, Callable[[Navigation, Any], Any]] = {
    types.TEXT_DOCUMENT_DEFINITION: Navigation.definition,
    types.TEXT_DOCUMENT_REFERENCES: Navigation.references,
    types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT: Navigation.highlights,
    types.TEXT_DOCUMENT_IMPLEMENTATION: Navigation.implementation,
    types.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY: Navigation.prepare_call_hierarchy,
    types.CALL_HIERARCHY_INCOMING_CALLS: Navigation.incoming_calls,
    types.CALL_HIERARCHY_OUTGOING_CALLS: Navigation.outgoing_calls,
    types.WORKSPACE_SYMBOL: Navigation.workspace_symbols,
}


def serve(*, trust: bool) -> int:
    """Returns the exit code that the protocol asks for: 0 only after `shutdown`."""
    return _Session(trust).run()


class _Session:
    def __init__(self, trust: bool) -> None:
        self._trust = trust
        self._server = LanguageServer("edgewise", __version__)
        self._thread = ThreadPoolExecutor(1)
        self._live: LiveGraph | None = None
        self._folder = Path.cwd()
        self._said: set[str] = set()
        self._code = 1

    def run(self) -> int:
        server = self._server
        # pygls marks the functions that it is given, which a bound method does not allow.
        server.feature(types.INITIALIZE)(lambda parameters: self._initialize(parameters))
        server.feature(types.SHUTDOWN)(lambda _parameters: self._shut_down())
        for method, question in _REQUESTS.items():
            server.feature(method)(self._handler(question))
        server.feature("edgewise/references")(self._handler(_references_of_kinds))
        end_on_signals(self._stop)
        server.start_io()
        self._stop()
        return self._code

    def _stop(self) -> None:
        if self._live:
            self._live.stop()

    def _initialize(self, parameters: types.InitializeParams) -> None:
        uris = [parameters.root_uri, *(folder.uri for folder in parameters.workspace_folders or ())]
        given = Path(next((to_fs_path(uri) for uri in uris if uri), None) or parameters.root_path or Path.cwd())
        try:
            self._live = LiveGraph(find_root(given), trust=self._trust)
        except EdgewiseError as error:
            raise _failure(error) from None
        spellings = (each for each in (given, *given.parents) if os.path.realpath(each) == str(find_root(given)))
        self._folder = next(spellings, self._live.root)
        self._live.start()

    def _shut_down(self) -> None:
        self._code = 0

    def _handler(self, question: Callable[[Navigation, Any], Any]) -> Callable[[Any], Any]:
        async def handle(parameters: Any) -> Any:
            try:
                result, messages = await asyncio.wrap_future(self._thread.submit(self._answer, question, parameters))
            except SymbolError:
                return None  # An item of a call hierarchy may be gone by the time it is opened.
            except EdgewiseError as error:
                raise _failure(error) from None
            if messages:
                message = f"edgewise: {'; '.join(messages)}"
                self._server.window_show_message(types.ShowMessageParams(types.MessageType.Info, message))
            return result

        return handle

    def _answer(self, question: Callable[[Navigation, Any], Any], parameters: Any) -> tuple[Any, list[str]]:
        if self._live is None:
            raise EdgewiseError("the server has not been initialized")
        graph, early = self._live.current()
        navigation = Navigation(graph, Documents(self._server.workspace, graph.root, self._folder))
        result = question(navigation, parameters)
        # What holds for the whole index, such as a missing server, is said once.
        warnings = [warning for warning in dict.fromkeys(navigation.warnings) if warning not in self._said]
        self._said.update(warnings)
        return result, [*early, *navigation.doubts, *warnings]


def _references_of_kinds(navigation: Navigation, given: Any) -> list[types.Location]:
    """Our own request: the parameters of `textDocument/references`, with `kinds` in place of `context`."""
    try:
        position = types.Position(given.position.line, given.position.character)
        document, kinds = types.TextDocumentIdentifier(given.textDocument.uri), list(given.kinds)
    except (AttributeError, TypeError, ValueError) as error:
        raise EdgewiseError("give textDocument, position and kinds") from error
    at = types.ReferenceParams(context=types.ReferenceContext(False), text_document=document, position=position)
    return navigation.references(at, kinds)


def _failure(error: EdgewiseError) -> JsonRpcException:
    return JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed.value)
