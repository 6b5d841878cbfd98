"""The runtime oracle for Python: runs a command under the tracer, and places what it saw in the sources."""

import ast
import os
import shlex
import shutil
import subprocess
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from edgewise.accuracy import tracer
from edgewise.accuracy.trace import Function, Observation, Ran, Tally, Trace
from edgewise.errors import EdgewiseError
from edgewise.workspace.source import Source, UnreadableError, digest, read_bytes

_STANDARD_ERROR = 2

_Named = ast.Name | ast.Attribute
_Point = tuple[int, int]


class _Event(NamedTuple):
    """A line of the tracer's log. `span` is the instruction's lines and then its columns, in bytes."""

    file: str
    operation: str
    span: tuple[int, int, int, int]
    sort: str
    target_file: str
    target_line: int
    target_name: str


class _Entry(NamedTuple):
    """A line of the tracer's log: a function that was entered. Code is its file, its first line and its name."""

    code: tuple[str, int, str]
    caller: tuple[str, int, str] | None
    test_file: str


def trace_command(root: Path, command: Sequence[str], paths: Container[str]) -> tuple[Trace, int]:
    """The calls made from these files, and the command's exit code. Its output goes to standard error."""
    folder = Path.cwd() if Path.cwd().is_relative_to(root) else root
    with tempfile.TemporaryDirectory(prefix="edgewise-trace-") as scratch:
        shutil.copy(tracer.__file__, Path(scratch, "sitecustomize.py"))
        log = Path(scratch, "log")
        log.touch()
        variables = {
            "PYTHONPATH": os.pathsep.join(filter(None, (scratch, os.environ.get("PYTHONPATH")))),
            "PYTHONDONTWRITEBYTECODE": "1",
            tracer.ROOT_VARIABLE: str(root),
            tracer.LOG_VARIABLE: str(log),
        }
        code = run_traced(command, folder, variables)
        lines = set(log.read_text().split("\n")[:-1])
    project, entries = _Project(root, paths), [ast.literal_eval(line) for line in lines]
    calls = project.observations(_Event(*entry) for sort, *entry in entries if sort == "call")
    functions = project.functions(_Entry(*entry) for sort, *entry in entries if sort == "ran")
    return [*sorted(set(calls), key=Observation.order), *functions], code


def run_traced(command: Sequence[str], folder: Path, variables: dict[str, str]) -> int:
    try:
        return subprocess.run(command, cwd=folder, env=os.environ | variables, stdout=_STANDARD_ERROR).returncode
    except OSError as error:
        raise EdgewiseError(f"cannot run {shlex.join(command)}: {error.strerror}") from error


class _File:
    """Where one file's calls, attributes and definitions are."""

    def __init__(self, path: str, raw: bytes) -> None:
        self.path = path
        self.digest = digest(raw).hex()
        self._source = Source(path, raw)
        self._calls: dict[_Point, list[tuple[ast.expr, _Named]]] = defaultdict(list)
        self._attributes: dict[_Point, ast.Attribute] = {}
        self._calls_by_name: dict[str, list[_Named]] = defaultdict(list)
        self.functions: dict[tuple[int, str], Function] = {}
        self.classes: dict[str, list[int]] = defaultdict(list)
        with warnings.catch_warnings(action="ignore"):
            self._read(ast.parse(self._source.data.decode()), "")

    def _read(self, node: ast.AST, scope: str) -> None:
        decorators: list[ast.expr] = getattr(node, "decorator_list", [])
        for whole, callee in [(node, node.func)] if isinstance(node, ast.Call) else [(d, d) for d in decorators]:
            if isinstance(callee, _Named):
                self._calls[_end(whole)].append((whole, callee))
                self._calls_by_name[_name(callee)].append(callee)
        if isinstance(node, ast.Attribute):
            self._attributes[_end(node)] = node
        elif isinstance(node, ast.ClassDef):
            self.classes[scope + node.name].append(node.lineno)
            scope += f"{node.name}."
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            first_line = min([node.lineno, *(each.lineno for each in decorators)])
            self.functions[first_line, node.name] = Function(node.name, self.path, node.lineno, node.col_offset + 1)
            scope += f"{node.name}.<locals>."
        for child in ast.iter_child_nodes(node):
            self._read(child, scope)

    def site(self, event: _Event, name: str) -> tuple[int, int, str, bool] | None:
        """The line, column and name of an event's site, and whether that is a call."""
        start, end = event.span[::2], event.span[1::2]
        if event.sort == "resumable":
            # A generator or a coroutine first runs where it is consumed, so its call is looked for in that expression.
            inside = [callee for callee in self._calls_by_name[name] if start <= _end(callee) <= end]
            if inside:
                return *self._place(min(inside, key=_end)), True
        if "CALL" in event.operation:
            for whole, callee in self._calls.get(end, ()):
                if start >= (whole.lineno, whole.col_offset):
                    return None if event.sort == "resumable" else (*self._place(callee), True)
        elif event.operation.endswith(("_ATTR", "_METHOD")) and end in self._attributes:
            return *self._place(self._attributes[end]), False
        is_operator = name.startswith("__") and event.sort == "function"
        return (*self._source.position((start[0] - 1, start[1])), name, False) if is_operator else None

    def _place(self, node: _Named) -> tuple[int, int, str]:
        line, after = self._source.position((_end(node)[0] - 1, _end(node)[1]))
        return line, after - len(_name(node)), _name(node)


class _Project:
    def __init__(self, root: Path, paths: Container[str]) -> None:
        self._root = root
        self._paths = paths
        self._files: dict[str, _File | None] = {}

    def observations(self, events: Iterable[_Event]) -> Iterator[Observation]:
        for event in events:
            file, home = self._file(event.file), self._file(event.target_file)
            qualified = event.target_name.rpartition(":")[2]
            name = qualified.rpartition(".")[2]
            site = file.site(event, name) if file and None not in event.span else None
            if not file or not site:
                continue
            line, column, spelled, is_call = site
            # Calling a class runs its constructor, and the tracer logs both; the site says which one it names.
            if event.sort in ("class", "constructor") and (event.sort == "class") == (
                spelled in ("__init__", "__new__")
            ):
                continue
            place, named = (file.path, line, column, spelled, file.digest), is_call and spelled == name
            if home is None:
                if is_call:
                    yield Observation(*place, None, None, event.target_name.replace(":", "."), None, named)
                continue
            classes = home.classes.get(qualified, []) if event.sort == "class" else []
            function = home.functions.get((event.target_line, name))
            if target_line := classes[0] if len(classes) == 1 else function and function.line:
                yield Observation(*place, home.path, target_line, name, home.digest, named)

    def functions(self, entries: Iterable[_Entry]) -> list[Ran]:
        tally = Tally()
        for entry in entries:
            if (function := self._function(*entry.code)) and (file := self._file(entry.code[0])):
                test = self._file(entry.test_file)
                caller = self._function(*entry.caller) if entry.caller else None
                tally.add(function, file.digest, caller, test.path if test else None)
        return tally.lines()

    def _function(self, full: str, first_line: int, name: str) -> Function | None:
        file = self._file(full)
        return file.functions.get((first_line, name)) if file else None

    def _file(self, full: str) -> _File | None:
        if full not in self._files:
            path = full.removeprefix(os.path.join(self._root, ""))
            try:
                self._files[full] = _File(path, read_bytes(Path(full))) if path in self._paths else None
            except (UnreadableError, SyntaxError, ValueError, RecursionError) as error:
                raise EdgewiseError(f"{path} ran, but the Python of edgewise cannot read it: {error}") from error
        return self._files[full]


def _end(node: ast.expr) -> _Point:
    return node.end_lineno or 0, node.end_col_offset or 0


def _name(node: _Named) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr
