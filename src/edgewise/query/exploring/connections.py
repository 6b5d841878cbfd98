"""How the shown symbols call each other, and the routes that reach them."""

import re
from collections import defaultdict
from collections.abc import Sequence

from edgewise.query.exploring.ranking import likely_calls
from edgewise.query.exploring.records import Link
from edgewise.query.hierarchy import Hierarchy, Tests
from edgewise.query.reader import Reader
from edgewise.query.reading.overview import own_routes
from edgewise.query.routes.records import Route

_MOST_LINKS = 20
_MOST_ROUTES = 6
_FARTHEST_ROUTE = 6
_MOST_CALLERS = 400
_PARAMETER = re.compile(r"\{[^}]*\}|<[^>]*>|:\w+")


def links_among(reader: Reader, ids: Sequence[str]) -> list[Link]:
    """Direct edges, and then chains of two calls to the symbols that no shown one reaches directly."""
    shown, hierarchy = set(ids), reader.kept(Hierarchy)
    calls = sorted(likely_calls(reader, "source", ids), key=lambda c: (c.kind != "call", -c.confidence, c.target))
    links: dict[tuple[str, str], Link] = {}
    for call in calls:
        for target in (call.target, *(hierarchy.run_by(call.target) if call.kind == "call" else ())):
            if target in shown and target != call.source:
                links.setdefault((call.source, target), Link(call.source, target, call.kind, call.confidence))
    first_steps = defaultdict(list)
    for call in calls:
        if call.kind == "call" and call.target not in shown:
            first_steps[call.target].append(call)
    unreached = shown - {target for _, target in links}
    for second in sorted(likely_calls(reader, "target", unreached)):
        for first in first_steps.get(second.source, ()) if second.kind == "call" else ():
            if first.source != second.target:
                confidence = round(first.confidence * second.confidence, 4)
                link = Link(first.source, second.target, "call", confidence, second.source)
                links.setdefault((link.source, link.target), link)
    order = {identifier: place for place, identifier in enumerate(ids)}
    return sorted(links.values(), key=lambda link: (order[link.source], order[link.target]))[:_MOST_LINKS]


def handlers_named(reader: Reader, asked: Sequence[tuple[str, str]]) -> list[str]:
    """The handlers of the routes that a question spells, as a pattern or a URL, whole or without its prefix."""
    handlers = []
    for method, url in asked:
        wanted = _segments(url)
        fitting = []
        for route in reader.kept(own_routes):
            own = _segments(route.pattern)
            end = own[len(own) - len(wanted) :]
            if len(own) < len(wanted) or (method and route.method not in (method, "*")) or (own and not wanted):
                continue
            if all(mine in (theirs, "") for mine, theirs in zip(end, wanted, strict=True)):
                literals = sum(bool(each) for each in end)
                if literals or not any(wanted):
                    fitting.append(((-literals, len(own)), route.handler or ""))
        best = min(fitting, default=None)
        handlers += [handler for fit, handler in fitting if best and fit == best[0]]
    return handlers


def routes_reaching(reader: Reader, ids: Sequence[str]) -> dict[Route, tuple[str, ...]]:
    """Each with the symbols that it leads to. Those that reach the best symbols most directly come first."""
    by_handler = defaultdict(list)
    for route in reader.kept(own_routes):
        by_handler[route.handler].append(route)
    if not by_handler:
        return {}
    hierarchy, tests = reader.kept(Hierarchy), reader.kept(Tests)
    reaches = {identifier: {identifier} for identifier in ids}
    distances = dict.fromkeys(ids, 0)
    frontier = set(ids)
    for distance in range(1, _FARTHEST_ROUTE + 1):
        # An override runs at the calls of its base, and a constructor at those of its class.
        targets: dict[str, set[str]] = defaultdict(set)
        for each in frontier:
            for target in (each, *hierarchy.bases.get(each, ()), *hierarchy.called_as(each)):
                targets[target] |= reaches[each]
        frontier = set()
        for call in likely_calls(reader, "target", targets):
            # A request to a handler starts anew.
            is_call = call.kind in ("call", "dispatch") and not tests.holds(call.source)
            if is_call and (call.kind == "call" or call.target not in by_handler):
                known = reaches.setdefault(call.source, set())
                if not targets[call.target] <= known:
                    known |= targets[call.target]
                    distances.setdefault(call.source, distance)
                    frontier.add(call.source)
        if not frontier or len(reaches) > _MOST_CALLERS:
            break
    order = {identifier: place for place, identifier in enumerate(ids)}
    found: dict[Route, tuple[str, ...]] = {}
    for symbol in sorted(
        reaches, key=lambda each: (min(map(order.__getitem__, reaches[each])) + distances[each], each)
    ):
        # Where a library's base supplies the method, the handler is the class.
        for route in by_handler.get(symbol) or by_handler.get(symbol.rpartition(".")[0]) or []:
            if len(found) < _MOST_ROUTES:
                found.setdefault(route, tuple(sorted(reaches[symbol], key=order.__getitem__)))
    return found


def _segments(url: str) -> list[str]:
    """A parameter is an empty segment."""
    return ["" if _PARAMETER.fullmatch(each) else each for each in url.rstrip(".").split("/") if each]
