"""Holds the routes of an index against the table of the running framework."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from edgewise.accuracy import routes_python
from edgewise.errors import EdgewiseError, UsageError
from edgewise.query.reader import Reader
from edgewise.query.routes.records import Route
from edgewise.query.routes.table import all_routes

_METHOD = "GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|ANY"
_PRINTED = re.compile(rf"(?<!\S)((?:{_METHOD}|\*)(?:\|(?:{_METHOD}))*)\s+(/\S*|[a-z]\S*)(.*)")
_SPRING = re.compile(
    r'"handler"\s*:\s*"([\w.$]+#\w+)\([^"]*"\s*,\s*"predicate"\s*:\s*"\{(?:(\w+|\[[\w, ]+\])? )?\[([^]]*)\]'
)
_SPRING_OTHER_WAY = re.compile(r'("predicate"\s*:\s*"[^"]*")\s*,\s*("handler"\s*:\s*"[^"]*")')
_PARAMETER = re.compile(r"\{(?!\?\})(?:[^{}]|\{[^{}]*\})*\}|<[^<>]*>|(?<!\w)[:*]\w+(?:\([^()]*\))?\??")


@dataclass(frozen=True, kw_only=True)
class RouteAccuracy:
    """Routes against a framework's own table. A route is right if its method, its path and its handler all are.

    Routes that a library handles count on neither side. `wrong` and `missed` are each `METHOD pattern handler`.
    """

    precision: float | None
    recall: float
    routes: int
    served: int
    wrong: tuple[str, ...]
    missed: tuple[str, ...]


class Served(NamedTuple):
    """A line of the framework's table. Its handler is at a place, or else `named`, or else not known."""

    method: str
    pattern: str
    path: str = ""
    line: int = 0
    named: str = ""


def served_routes(root: Path, command: Sequence[str]) -> list[Served]:
    """Run a command that loads the application, or that prints its table."""
    if isinstance(command, str) or not command:
        raise UsageError("give the command to run as its separate words, such as `--routes -- python manage.py check`")
    with tempfile.TemporaryDirectory(prefix="edgewise-routes-") as scratch:
        shutil.copy(routes_python.__file__, Path(scratch, "sitecustomize.py"))
        hook, log = shutil.copy(Path(__file__).with_name("routes_node.cjs"), scratch), Path(scratch, "log")
        log.touch()
        variables = {
            "PYTHONPATH": os.pathsep.join(filter(None, (scratch, os.environ.get("PYTHONPATH")))),
            "PYTHONDONTWRITEBYTECODE": "1",
            "NODE_OPTIONS": f"--require {json.dumps(hook)} {os.environ.get('NODE_OPTIONS', '')}",
            routes_python.ROOT_VARIABLE: str(root),
            routes_python.LOG_VARIABLE: str(log),
        }
        folder = Path.cwd() if Path.cwd().is_relative_to(root) else root
        try:
            done = subprocess.run(command, cwd=folder, env=os.environ | variables, stdout=subprocess.PIPE, check=False)
        except OSError as error:
            raise EdgewiseError(f"cannot run {shlex.join(command)}: {error.strerror}") from error
        served = [Served(*json.loads(line)) for line in log.read_text(encoding="utf-8").splitlines()]
    if done.returncode:
        raise EdgewiseError(f"{shlex.join(command)} failed with exit code {done.returncode}")
    served = served or list(_printed(done.stdout.decode(errors="replace")))
    if not served:
        raise EdgewiseError(
            f"{shlex.join(command)} neither loaded an application of a known framework nor printed routes"
        )
    return sorted(set(served))


def _printed(output: str) -> Iterator[Served]:
    """Spring's `/actuator/mappings`, or lines with a method, a path and a handler, as Rails, Laravel and Gin print."""
    for handler, methods, patterns in _SPRING.findall(_SPRING_OTHER_WAY.sub(r"\2, \1", output)):
        for method in re.findall(r"\w+", methods) or ["*"]:
            rows = (Served(method, pattern or "/", named=handler) for pattern in patterns.split(" || "))
            yield from rows if not handler.startswith("org.springframework.boot") else ()
    for methods, pattern, rest in _PRINTED.findall(output):
        names = re.findall(r"[\w.\\/#@:*()-]*[A-Za-z][\w-]*", re.sub(r"\(\d+ handlers\)|\{.*", "", rest))
        pattern = "/" + pattern.removesuffix("(.:format)").lstrip("/")
        for method in set(methods.replace("ANY", "*").split("|")) - {"HEAD"}:
            yield Served(method, pattern, named=names[-1].removesuffix("-fm") if names else "")


def score_routes(reader: Reader, served: Sequence[Served], min_confidence: float) -> RouteAccuracy:
    claimed: dict[tuple[str, str], list[Route]] = {}
    for route in all_routes(reader):
        if route.confidence >= min_confidence and (route.handler is None or "::" in route.handler):
            claimed.setdefault(_key(route), []).append(route)
    right, missed = set(), []
    for each in served:
        found = [route for route in claimed.get(_key(each), ()) if _handles(reader, route, each)]
        right.update(found)
        if not found:
            missed.append(f"{each.method} {each.pattern} {each.named or f'{each.path}:{each.line}'}")
    routes = [route for same in claimed.values() for route in same]
    return RouteAccuracy(
        precision=len(right) / len(routes) if routes else None,
        recall=1 - len(missed) / len(served),
        routes=len(routes),
        served=len(served),
        wrong=tuple(f"{each.method} {each.pattern} {each.handler}" for each in routes if each not in right),
        missed=tuple(missed),
    )


def _key(route: Route | Served) -> tuple[str, str]:
    return route.method, plain_pattern(route.pattern)


def plain_pattern(pattern: str) -> str:
    """The names of parameters do not count, as no request shows them."""
    return _PARAMETER.sub("{}", pattern)


def _handles(reader: Reader, route: Route, served: Served) -> bool:
    entries = reader.entries_by("id", [route.handler or ""])
    if not entries:
        return False
    symbol, first_line = entries[0].symbol, entries[0].start_line
    if served.path:
        return symbol.path == served.path and first_line <= served.line <= symbol.line + 1
    names = re.findall(r"\w+", served.named)[-2:]
    # A table names a handler in its own way, as `ponds#show`, so each of its last two names need only occur.
    spelled = symbol.id.lower().replace("_", "")
    is_inline = symbol.name.startswith((route.method, "ANY")) and bool(re.match(r"func\d|Closure", "".join(names[-1:])))
    return is_inline or all(name.lower().replace("_", "") in spelled for name in names if name != "main")
