"""The peer: codegraph, a name matcher. Installed from npm into the benchmarks' cache, and run with no telemetry."""

import contextlib
import json
import os
import shutil
import sqlite3
import tempfile
from pathlib import Path
from typing import NamedTuple

from corpora import CACHE, Corpus, command

VERSION = "1.6.1"

_QUIET = {"DO_NOT_TRACK": "1", "CODEGRAPH_TELEMETRY": "0", "CODEGRAPH_NO_UPDATE_CHECK": "1", "CODEGRAPH_NO_DAEMON": "1"}
_CALLS = """
SELECT s.file_path, e.line, e.metadata ->> 'refName', t.name, t.file_path, t.start_line, t.end_line
FROM edges e JOIN nodes s ON s.id = e.source JOIN nodes t ON t.id = e.target
WHERE e.kind IN ('calls', 'instantiates')
"""


class Call(NamedTuple):
    """`spelling` is the callee as the site writes it. The target spans the lines from `start` to `end`."""

    path: str
    line: int | None
    spelling: str | None
    target_name: str
    target_path: str
    start: int
    end: int


def program() -> Path:
    """The executable, installed if need be."""
    folder = CACHE / "tools" / f"codegraph-{VERSION}"
    executable = folder / "node_modules" / ".bin" / "codegraph"
    if not executable.exists():
        command("npm", "install", "--prefix", folder, f"@colbymchenry/codegraph@{VERSION}")
    return executable


def environment(home: Path) -> dict[str, str]:
    """`home` is a scratch folder."""
    return {**os.environ, **_QUIET, "HOME": str(home)}


def calls(corpus: Corpus) -> list[Call]:
    """Its call edges for a corpus, cached. It writes into what it indexes, so it gets a copy."""
    file = CACHE / "codegraph" / f"{corpus.key}-{VERSION}.json"
    if not file.exists():
        with tempfile.TemporaryDirectory() as scratch:
            root = shutil.copytree(corpus.root(), Path(scratch, "project"), ignore=shutil.ignore_patterns(".edgewise"))
            command(program(), "init", root, environment=environment(Path(scratch)))
            with contextlib.closing(sqlite3.connect(root / ".codegraph" / "codegraph.db")) as database:
                rows = database.execute(_CALLS).fetchall()
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(rows))
    return [Call(*row) for row in json.loads(file.read_text())]
