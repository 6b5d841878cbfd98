"""Joins the findings of all files into what each file publishes."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from edgewise.binding.sites import Outcome, SiteKind
from edgewise.binding.wiring import Declared, Inline, Link, Wiring
from edgewise.frameworks.findings import Anonymous, Findings, Listener, Message, Namesake, Request, Spot, Word
from edgewise.frameworks.models import Model
from edgewise.frameworks.patterns import UNKNOWN_PART, other_host, path_of_url, shown
from edgewise.frameworks.requests import RouteTable, spellings, takes
from edgewise.frameworks.routing import WholeRoute, whole_routes
from edgewise.frameworks.sources import is_among
from edgewise.frameworks.values import HOLE
from edgewise.syntax.facts import Definition, path_of

_POSSIBLE, _HELPER, _TO_HOST = 0.3, 0.75, 0.75
_MOST_NAMESAKES = 6
_MOST_HANDLERS = 12


class _Target(NamedTuple):
    method: str
    pattern: str
    handler: str
    path: str
    in_test: bool
    is_served: bool


def link(
    findings: Mapping[str, Findings],
    models: Mapping[str, Model],
    namesakes: Mapping[str, Sequence[Namesake]],
) -> dict[str, Wiring]:
    return _Linker(findings, models, namesakes).wirings()


class _Linker:
    def __init__(
        self,
        findings: Mapping[str, Findings],
        models: Mapping[str, Model],
        namesakes: Mapping[str, Sequence[Namesake]],
    ) -> None:
        self._findings = dict(sorted(findings.items()))
        self._models = models
        self._namesakes = namesakes
        self._wirings: dict[str, Wiring] = defaultdict(Wiring)
        self._inlines: dict[Anonymous, str] = {}
        self._taken: Counter[str] = Counter()
        self._named: dict[str, list[_Target]] = defaultdict(list)
        self._listeners: dict[str, list[Listener]] = defaultdict(list)
        self._receivers: dict[tuple[tuple[str, ...], tuple[str, ...]], list[str]] = {}
        self._candidates: dict[tuple[str, str, bool], tuple[list[str], bool]] = {}
        tests = {path for path, found in findings.items() if found.in_test}
        routes = whole_routes(findings, tests, models)
        self._routes_for = cache(RouteTable(self._declare(routes, tests)).reached)
        for found in findings.values():
            for listener in found.listeners:
                self._listeners[listener.channel].append(listener)

    def wirings(self) -> dict[str, Wiring]:
        self._link_requests()
        for path, found in self._findings.items():
            if found.is_cut_short:
                self._wirings[path].is_cut_short = True
            links = [*found.links]
            links += [each for message in found.messages for each in self._deliveries(message)]
            links += [each for word in found.words for each in self._meanings(word)]
            if links:
                self._wirings[path].links += links
            for entry in (*found.entries, *(listener.handler for listener in found.listeners)):
                if "::" in entry:
                    self._wirings[path_of(entry)].entries.append(entry)
        for wiring in self._wirings.values():
            wiring.links = sorted(set(wiring.links), key=lambda link: (link.line, link.column, link.target or ""))
            wiring.entries = sorted(set(wiring.entries))
        return self._wirings

    def _declare(self, routes: Sequence[WholeRoute], tests: Container[str]) -> list[_Target]:
        targets, seen = [], set()
        for route in sorted(routes, key=lambda each: (-each.confidence, each.endpoint.path, each.endpoint.line)):
            endpoint, pattern = route.endpoint, shown(route.pattern)
            handler = self._symbol(route) if isinstance(endpoint.handler, Anonymous) else endpoint.handler
            is_listed = not route.in_test or endpoint.path in tests
            if is_listed and (key := (endpoint.method, pattern, handler)) not in seen:
                seen.add(key)
                declared = Declared(*key, endpoint.line, endpoint.model, route.confidence)
                self._wirings[endpoint.path].routes.append(declared)
            if handler and "::" in handler:
                self._wirings[path_of(handler)].entries.append(handler)
                is_served = route.confidence >= 0.5
                targets.append(
                    _Target(endpoint.method, route.pattern, handler, endpoint.path, route.in_test, is_served)
                )
                for name in spellings(route.name) if route.name else ():
                    self._named[name].append(targets[-1])
        return targets

    def _symbol(self, route: WholeRoute) -> str:
        """An inline handler is named after the route as its own router has it."""
        handler = route.endpoint.handler
        assert isinstance(handler, Anonymous)
        if handler not in self._inlines:
            name = "_".join(re.findall(r"\w+", f"{route.endpoint.method.replace('*', 'ANY')} {route.endpoint.pattern}"))
            identifier = f"{handler.parent}{'.' if '::' in handler.parent else '::'}{name}"
            self._taken[identifier] += 1
            count = self._taken[identifier]
            self._inlines[handler] = identifier = identifier if count == 1 else f"{identifier}#{count}"
            qualified = f"{handler.parent.partition('::')[2]}.{name}".lstrip(".")
            span = handler.start[0], handler.end[0]
            definition = Definition(identifier, name, qualified, "function", *handler.start, *span, handler.parent)
            self._wirings[handler.path].inlines.append(Inline(definition, handler.start, handler.end))
        return self._inlines[handler]

    def _link_requests(self) -> None:
        """A wrapper's request counts for its caller only where the wrapper alone does not tell the route."""
        requests = [(path, each) for path, found in self._findings.items() for each in found.requests]
        told = set()
        for path, request in sorted(requests, key=lambda each: each[1].through is not None):
            if request.through in told:
                continue
            links = self._reached(path, request)
            self._wirings[path].links += links
            if request.through is None and any(each.outcome == "resolved" for each in links):
                told.add((path, request.spot.line, request.spot.column))

    def _reached(self, path: str, request: Request) -> list[Link]:
        if request.name:
            named = [each for each in self._named.get(request.name, ()) if takes(each.method, request.method)]
            targets, share = named, 1.0
        else:
            targets, share = self._routes_for(request.method, request.url)
        # A test's own routes are for that test, and come first there.
        for is_better in (lambda t: t.in_test and t.path == path, lambda t: t.is_served):
            targets = list(filter(is_better, targets)) or targets
        handlers = sorted({target.handler for target in targets})
        if not handlers or len(handlers) > _MOST_HANDLERS:
            return _unanswered(request)
        rivals = len({(target.handler, target.pattern) for target in targets if target.method == targets[0].method})
        confidence = self._models[request.spot.model].confidence * share / (1 if request.name else min(rivals, 3))
        return [_edge(request.spot, handler, confidence) for handler in handlers]

    def _deliveries(self, message: Message) -> list[Link]:
        key = message.channels, message.topics
        if key not in self._receivers:
            self._receivers[key] = list(self._handlers_of(message))
        place, model = message.spot.place, self._models[message.spot.model]
        confidence = round(model.confidence, 4)
        return [Link("dispatch", *place, each, "resolved", confidence, model.name) for each in self._receivers[key]]

    def _handlers_of(self, message: Message) -> Iterator[str]:
        """A message whose topic is not known may be for any listener."""
        channels, reached = list(message.channels), set(message.channels)
        for channel in channels:
            listeners = self._listeners.get(channel, [])
            chosen = [each for each in listeners if not set(each.topics).isdisjoint(message.topics)]
            is_open = not message.topics or (
                not chosen and any("::" not in t for each in listeners for t in each.topics)
            )
            for listener in listeners:
                is_for_it = is_open or not listener.topics or listener in chosen
                if is_for_it and listener.handler not in reached:
                    reached.add(listener.handler)
                    channels.append(listener.handler)
                    if "::" in listener.handler:
                        yield listener.handler

    def _meanings(self, word: Word) -> list[Link]:
        spot = word.spot
        key = spot.model, spot.name, word.is_member
        if key not in self._candidates:
            self._candidates[key] = self._symbols_for(word)
        found, are_helpers = self._candidates[key]
        if len(found) > _MOST_NAMESAKES:
            return [Link("reference", *spot.place, None, "unresolved", 0.0, spot.model)]
        confidence = round((_HELPER if are_helpers else _POSSIBLE) / max(1, len(found)), 4)
        kind: SiteKind = "call" if are_helpers else "reference"
        return [Link(kind, *spot.place, each, "ambiguous", confidence, spot.model) for each in found]

    def _symbols_for(self, word: Word) -> tuple[list[str], bool]:
        """The symbols that a word may mean, and whether they are helpers."""
        templates = self._models[word.spot.model].templates
        namesakes = self._namesakes.get(word.spot.name, ())
        patterns = templates.helpers if templates and not word.is_member else []
        helpers = [each.id for each in namesakes if is_among(each.path, patterns)]
        return helpers or [each.id for each in namesakes if word.is_member and each.is_member], bool(helpers)


def _edge(spot: Spot, target: str, confidence: float) -> Link:
    return Link("dispatch", *spot.place, target, "resolved", round(confidence, 4), spot.model)


def _unanswered(request: Request) -> list[Link]:
    """A request that no route here takes keeps its method and URL, for the routes of other repositories."""
    host, url = other_host(request.url)
    path, has_base = path_of_url(url) or ("", False)
    if not path:
        return []
    spelled = f"{request.method} {f'//{host}' if host else HOLE * has_base}{path}".replace(HOLE, UNKNOWN_PART)
    outcome: Outcome = "external" if host else "unresolved"
    return [Link("dispatch", *request.spot.place, spelled, outcome, _TO_HOST if host else 0.0, request.spot.model)]
