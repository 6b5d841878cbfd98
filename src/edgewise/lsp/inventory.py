"""Which servers this machine has. Found is not the same as working, so each is really started."""

import dataclasses
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from edgewise.errors import UsageError
from edgewise.lsp.connection import ServerError
from edgewise.lsp.installing import install
from edgewise.lsp.servers import ServerSpec, choose_servers, known_servers
from edgewise.lsp.session import Session
from edgewise.model import Answer, Progress, Server


def survey(root: Path, to_install: Sequence[str], progress: Progress | None) -> Answer[Server]:
    known, defaults = known_servers(), choose_servers(())
    names = known | defaults
    for name in to_install:
        if name not in names:
            raise UsageError(f"no language or server is called {name!r}; choose from {', '.join(sorted(names))}")
    wanted = {names[name].name: names[name] for name in to_install}
    for number, spec in enumerate(wanted.values()):
        if progress:
            progress(f"Installing {spec.name}", number, len(wanted))
        install(spec)
    specs = sorted((wanted or known).values(), key=lambda spec: (spec.languages, not spec.default))
    in_use = {spec.name for spec in defaults.values()}
    with ThreadPoolExecutor(4) as threads:
        servers = tuple(
            threads.map(lambda spec: _examine(spec, root, spec.name in in_use or spec.second_opinion), specs)
        )
    if progress:
        progress("Starting servers", 1, 1)
    return Answer(results=servers, total=len(servers))


def _examine(spec: ServerSpec, root: Path, default: bool) -> Server:
    program = spec.find(root)
    if program is None:
        state, detail = (
            "missing",
            f"`edgewise servers install {spec.languages[0] if default else spec.name}` sets it up",
        )
    else:
        failure = _handshake(spec, program, root)
        state, detail = ("broken", f"it {failure}") if failure else ("works", "")
    return Server(spec.name, tuple(spec.languages), default, state, str(program) if program else None, detail)


def _handshake(spec: ServerSpec, program: Path, root: Path) -> str | None:
    with tempfile.TemporaryDirectory(prefix="edgewise-", ignore_cleanup_errors=True) as scratch:
        empty = Path(scratch, "empty")
        empty.mkdir()
        session = None
        try:
            session = Session(dataclasses.replace(spec, ready={}), program, empty, Path(scratch), {}, untrusted=root)
            session.start(spec.start_seconds)
        except ServerError as error:
            return str(error)
        finally:
            if session:
                session.close()
    return None
