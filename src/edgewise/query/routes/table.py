"""The routes of an index: all of them, and those that a text names."""

import re

from edgewise.binding.wiring import CUT_SHORT
from edgewise.frameworks.patterns import UNFOLLOWED
from edgewise.frameworks.requests import RouteTable, takes
from edgewise.model import LIKELY, Answer
from edgewise.query.reader import Reader, checked_confidence
from edgewise.query.routes.records import Route
from edgewise.wording import first_few

ROUTE = re.compile(r"(?P<method>[A-Z]+|\*) +(?P<pattern>(?:/|\{\?\})\S*)")
"""How a route is named where a symbol is taken."""

_PARAMETER = re.compile(r"\{[^{}]*\}|<[^<>]*>|(?<=/):\w+")


def all_routes(reader: Reader) -> list[Route]:
    query = "SELECT method, pattern, handler, path, line, framework, confidence FROM routes ORDER BY 2, 1, 3, 4, 5"
    return [Route(*row) for row in reader.rows(query)]


def routes(reader: Reader, text: str | None, min_confidence: float, limit: int | None) -> Answer[Route]:
    least, found = checked_confidence(min_confidence), reader.kept(all_routes)
    if text and ROUTE.fullmatch(text):
        found = routes_named(reader, text)
    elif text:
        holding = [each for each in found if text.lower() in f"{each.method} {each.pattern} {each.handler}".lower()]
        found = holding or (routes_named(reader, f"* {text}") if text.startswith("/") else [])
    shown = [each for each in found if each.confidence >= least]
    query = "SELECT DISTINCT path, line FROM edge_rows WHERE outcome = 'unresolved' AND target = ? ORDER BY ALL"
    places = [f"{path}:{line}" for path, line in reader.rows(query, UNFOLLOWED)]
    warnings = [f"more routes may be mounted where that could not be followed: {first_few(places)}"] if places else []
    partial = [path for (path,) in reader.rows("SELECT path FROM file_rows WHERE problem = ? ORDER BY 1", CUT_SHORT)]
    if partial:
        warnings.append(f"more routes may be declared in files that were followed only in part: {first_few(partial)}")
    if not reader.kept(all_routes):
        warnings.append("only the routes of frameworks that have a model are seen; see docs/frameworks.md")
    return reader.answer(shown, limit, warnings, possible=len(found) - len(shown))


def routes_named(reader: Reader, text: str) -> list[Route]:
    """By a pattern, whatever its parameters are called, or else by a URL that it takes. The surest are preferred."""
    named = ROUTE.fullmatch(text)
    if named is None:
        return []
    method, pattern = named["method"], named["pattern"]
    fitting = [each for each in reader.kept(all_routes) if takes(each.method, method)]
    found = [each for each in fitting if each.pattern == pattern]
    found = found or [each for each in fitting if _shape(each.pattern) == _shape(pattern)]
    found = found or RouteTable(fitting).reached(method, pattern)[0]
    found = [each for each in found if each.confidence >= LIKELY] or found
    return [each for each in found if each.method == method] or found


def _shape(pattern: str) -> str:
    return _PARAMETER.sub("{}", pattern).rstrip("/")
