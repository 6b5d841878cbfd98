"""edgewise's answers against recorded runs of real projects' tests. The projects are in runs.toml.

python benchmarks/runs.py [NAME | LANGUAGE ...]
"""

import os
import shutil
import sys
import tempfile
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from unittest.mock import patch

from corpora import CACHE, Corpus, command

from edgewise.accuracy.trace import Trace
from edgewise.accuracy.tracing import trace_command
from edgewise.accuracy.truth import write_lines


@dataclass(frozen=True)
class Project:
    corpus: Corpus
    command: list[str]
    needs: list[str] = field(default_factory=list)

    def trace_file(self) -> Path:
        """Tests that fail for want of an optional package still ran something."""
        file = CACHE / "runs" / f"{self.corpus.key}.trace.gz"
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory() as scratch:
                # Tests may leave files behind, so they run in a copy.
                root = shutil.copytree(self.corpus.root(), Path(scratch, "project").resolve())
                write_lines(file, self._python_trace(root))
        return file

    def _python_trace(self, root: Path) -> Trace:
        programs = root.parent / "environment" / "bin"
        command(sys.executable, "-m", "venv", "--without-pip", programs.parent)
        command(sys.executable, "-m", "pip", "--python", programs / "python", "install", "--no-compile", *self.needs)
        paths = {file.relative_to(root).as_posix() for file in root.rglob("*.py")}
        search = {"PATH": f"{programs}:{os.environ['PATH']}", "PYTHONPATH": f"{root}/src:{root}"}
        with patch.dict(os.environ, search):
            return trace_command(root, self.command, paths)[0]


def projects(*wanted: str) -> list[Project]:
    found = []
    for name, table in tomllib.loads(Path(__file__).with_suffix(".toml").read_text()).items():
        own = {key: table.pop(key) for key in ("command", "needs") if key in table}
        if not wanted or name in wanted or table["language"] in wanted:
            found.append(Project(Corpus(name, **table), **own))
    return found
