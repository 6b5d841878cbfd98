"""jedi behind the language server protocol, so that it gets the deadlines and retries of any other server.

It follows unannotated returns, which ty does not. It reads the project's code, and never imports it.
"""

import sys
import sysconfig
from functools import lru_cache
from pathlib import Path
from typing import Any

import jedi  # type: ignore[import-untyped]
from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

server = LanguageServer("jedi", jedi.__version__)
_projects: list[Any] = []


@server.feature(types.INITIALIZE)
def _initialize(params: types.InitializeParams) -> None:
    options = params.initialization_options or {}
    jedi.settings.cache_directory = options["cache"]
    jedi.settings.auto_import_modules = []
    # Looking for a function's callers is slow, and would tie each answer to every file.
    jedi.settings.dynamic_params = False
    roots = [*options["source_roots"], sysconfig.get_path("stdlib")]
    _projects.append(jedi.Project(options["cache"], sys_path=roots, smart_sys_path=False, load_unsafe_extensions=False))


@lru_cache(maxsize=1)
def _script(path: str, text: str) -> Any:
    return jedi.Script(text, path=path, project=_projects[0], environment=jedi.InterpreterEnvironment())


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def _definition(params: types.DefinitionParams) -> list[types.Location]:
    uri = params.text_document.uri
    script = _script(to_fs_path(uri) or uri, server.workspace.get_text_document(uri).source)
    try:
        names = script.goto(params.position.line + 1, params.position.character, follow_imports=True)
        return [_location(name) for name in names]
    except Exception as error:
        # It has many ways to fail on odd code, and each means that it has no opinion. One is a parse that its cache
        # has dropped, so the next request starts afresh.
        _script.cache_clear()
        print(f"{uri}:{params.position.line + 1}: {error!r}", file=sys.stderr)
        return []


def _location(name: Any) -> types.Location:
    start = types.Position(max(0, (name.line or 1) - 1), name.column or 0)
    return types.Location(
        Path(name.module_path).as_uri() if name.module_path else "builtin:", types.Range(start, start)
    )


if __name__ == "__main__":
    server.start_io()
