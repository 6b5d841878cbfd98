"""edgewise's answers against recorded runs of real projects' tests. The projects are in runs.toml.

    python benchmarks/runs.py [NAME | LANGUAGE ...]

Python and Node are recorded as `edgewise accuracy --run` does. Go is recorded by a coverage profile for each test file,
which tells no callers. To study one project: edgewise accuracy FOLDER --truth TRACE --mistakes 30
"""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from unittest.mock import patch

from corpora import CACHE, Corpus, command

import edgewise
from edgewise.accuracy.layout import Table, figure
from edgewise.accuracy.markdown import markdown_table
from edgewise.accuracy.trace import Function, Tally, Trace
from edgewise.accuracy.tracing import trace_command
from edgewise.accuracy.truth import write_lines
from edgewise.workspace.source import digest

_GO_TEST = re.compile(r"^func ((?:Test(?!Main\b)|Example|Fuzz)\w*)\(", re.MULTILINE)
_GO_COVERED = re.compile(r"^(\S+):(\d+):\s+(\w+)\s+(?!0\.0%)\d", re.MULTILINE)


@dataclass(frozen=True)
class Project:
    corpus: Corpus
    command: list[str] = field(default_factory=list)
    needs: list[str] = field(default_factory=list)

    def trace_file(self, graph: edgewise.Graph) -> Path:
        """Tests that fail, as for want of an optional package, still ran something."""
        file = CACHE / "runs" / f"{self.corpus.key}.trace.gz"
        file.parent.mkdir(parents=True, exist_ok=True)
        if file.exists():
            return file
        if self.corpus.language in ("javascript", "typescript"):
            with contextlib.suppress(edgewise.EdgewiseError):
                graph.accuracy(run=self.command, save=file)
            return file
        with tempfile.TemporaryDirectory() as scratch:
            # Tests may leave files behind, so they run in a copy.
            root = shutil.copytree(self.corpus.root(), Path(scratch, "project").resolve())
            write_lines(file, _go_trace(root) if self.corpus.language == "go" else self._python_trace(root))
        return file

    def _python_trace(self, root: Path) -> Trace:
        programs = root.parent / "environment" / "bin"
        command(sys.executable, "-m", "venv", "--without-pip", programs.parent)
        command(sys.executable, "-m", "pip", "--python", programs / "python", "install", "--no-compile", *self.needs)
        paths = {file.relative_to(root).as_posix() for file in root.rglob("*.py")}
        search = {"PATH": f"{programs}:{os.environ['PATH']}", "PYTHONPATH": f"{root}/src:{root}"}
        with patch.dict(os.environ, search):
            return trace_command(root, self.command, paths)[0]


def _go_trace(root: Path) -> Trace:
    module, tally = command("go", "list", "-m", folder=root).strip(), Tally()
    program, profile = root.parent / "tests", root.parent / "profile"
    with_tests = "{{if or .TestGoFiles .XTestGoFiles}}{{.Dir}}{{end}}"
    for folder in map(Path, command("go", "list", "-f", with_tests, "./...", folder=root).split()):
        command("go", "test", "-c", "-vet=off", f"-coverpkg={module}/...", "-o", program, folder=folder)
        for test in sorted(folder.glob("*_test.go")):
            if not (names := _GO_TEST.findall(test.read_text())):
                continue
            profile.write_text("mode: set\n")
            options = f"-test.run=^({'|'.join(names)})$", f"-test.coverprofile={profile}"
            subprocess.run([program, *options], cwd=folder, capture_output=True)
            for file, line, name in _GO_COVERED.findall(command("go", "tool", "cover", "-func", profile, folder=root)):
                path = file.removeprefix(f"{module}/")
                content = digest((root / path).read_bytes()).hex()
                tally.add(Function(name, path, int(line), 1), content, None, test.relative_to(root).as_posix())
    return tally.lines()


def projects(*wanted: str) -> list[Project]:
    found = []
    for name, table in tomllib.loads(Path(__file__).with_suffix(".toml").read_text()).items():
        own = {key: table.pop(key) for key in ("command", "needs") if key in table}
        if not wanted or name in wanted or table["language"] in wanted:
            found.append(Project(Corpus(name, **table), **own))
    return found


def row(project: Project) -> list[str]:
    corpus = project.corpus
    with tempfile.TemporaryDirectory() as index, corpus.opened(Path(index)) as graph:
        answers = graph.accuracy(truth=project.trace_file(graph)).answers
    assert answers
    return [
        f"{corpus.name} {corpus.version}{'' if corpus.role == 'fit' else ', held out'}",
        f"{answers.test_files:,}",
        f"{answers.tested:,}",
        *map(figure, (answers.safe / answers.tested, answers.chosen, answers.ideal)),
        figure(answers.calls_found / answers.calls) if answers.calls else "-",
        f"{answers.denied:,} of {answers.called:,}" if answers.calls else "-",
        f"{answers.unused:,}",
    ]


if __name__ == "__main__":
    heading = "project", "test files", "functions", "safe", "chosen", "ideal", "calls with an edge"
    heading += "false denials", "falsely unused"
    print(markdown_table(Table("Against runs", heading, [row(each) for each in projects(*sys.argv[1:])], labels=1)))
