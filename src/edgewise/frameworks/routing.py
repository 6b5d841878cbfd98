"""Joins the routers that all files declare into whole routes."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from typing import NamedTuple

from edgewise.frameworks.findings import SHARED_APP, Endpoint, Findings, Mount, Router
from edgewise.frameworks.models import Model
from edgewise.frameworks.patterns import UNKNOWN_PART, join, with_shared

_MOST_WAYS = 64
_UNSURE = 0.6
"""For a route with a part or a handler that is not known, or whose router no application was seen to take."""
_DOUBTFUL = 0.3
"""For a route that only tests declare, or whose router an application that was followed whole does not take."""


class WholeRoute(NamedTuple):
    endpoint: Endpoint
    pattern: str
    name: str
    confidence: float
    in_test: bool


class _Way(NamedTuple):
    """From an application, or else from the last router that could be followed, down to a router."""

    prefixes: tuple[str, ...]
    namespaces: tuple[str, ...]
    has_app: bool


def whole_routes(
    findings: Mapping[str, Findings], tests: Container[str], models: Mapping[str, Model]
) -> list[WholeRoute]:
    """Tests wire routers up in their own ways, so what they add is kept apart."""
    own = {path: found for path, found in findings.items() if path not in tests}
    routes = list(_Routers(own, models).routes(in_test=False))
    if any(found.endpoints or found.mounts for path, found in findings.items() if path in tests):
        known = {(each.endpoint.method, each.pattern, each.endpoint.handler) for each in routes}
        more = _Routers(findings, models).routes(in_test=True)
        routes += [each for each in more if (each.endpoint.method, each.pattern, each.endpoint.handler) not in known]
    return routes


class _Routers:
    def __init__(self, findings: Mapping[str, Findings], models: Mapping[str, Model]) -> None:
        self._models = models
        self._facts: dict[str, list[Router]] = defaultdict(list)
        self._mounts: dict[str, list[Mount]] = defaultdict(list)
        self._ways: dict[str, list[_Way]] = {}
        # What a function declares for its callers replaces what it declared when it was run alone.
        called = {key for found in findings.values() for key in found.called}
        standing = [findings[path] for path in sorted(findings) if path not in called]
        self._shared = {name: value for found in standing for name, value in found.shared}
        self._endpoints = list(
            dict.fromkeys(e for found in standing for e in found.endpoints if e.origin not in called)
        )
        for fact in dict.fromkeys(each for found in standing for each in found.routers if each.origin not in called):
            self._facts[fact.identity].append(fact)
        for mount in dict.fromkeys(each for found in standing for each in found.mounts if each.origin not in called):
            self._mounts[mount.child].append(mount)

    def routes(self, *, in_test: bool) -> Iterator[WholeRoute]:
        ways = [(each, way) for each in self._endpoints for way in self._ways_to(each.router)]
        served = {endpoint.model for endpoint, way in ways if way.has_app}
        for endpoint, way in ways:
            model = self._models[endpoint.model]
            confidence = model.confidence
            if not way.has_app and model.name in served:
                way, confidence = self._adopted(way, model)
            elif not way.has_app:
                confidence = _UNSURE
            pattern = join((*way.prefixes, with_shared(endpoint.pattern, self._shared)), model.join)
            if UNKNOWN_PART in pattern or endpoint.handler is None:
                confidence = min(confidence, _UNSURE)
            names = filter(None, (*way.namespaces, endpoint.name))
            name = model.name_separator.join(names) if endpoint.name or not model.name_separator else ""
            yield WholeRoute(endpoint, pattern, name, min(confidence, _DOUBTFUL) if in_test else confidence, in_test)

    def _adopted(self, way: _Way, model: Model) -> tuple[_Way, float]:
        """A router that nothing is seen to mount may be what a mount that could not be followed takes."""
        unfollowed = [mount for mount in self._mounts.get("", ()) if mount.model == model.name]
        if not unfollowed:
            return way, _DOUBTFUL
        above = {(*w.prefixes, mount.prefix or "") for mount in unfollowed for w in self._ways_to(mount.parent)}
        is_certain = len(above) == 1 and not any(mount.prefix for mount in unfollowed)
        prefixes = above.pop() if is_certain else (UNKNOWN_PART,)
        return way._replace(prefixes=prefixes + way.prefixes), _UNSURE

    def _ways_to(self, router: str) -> list[_Way]:
        if router not in self._ways:
            self._ways[router] = []  # A router that is mounted in itself gains nothing by it.
            self._ways[router] = list(dict.fromkeys(self._new_ways(router)))[:_MOST_WAYS]
        return self._ways[router]

    def _new_ways(self, router: str) -> Iterator[_Way]:
        facts = self._facts.get(router, ())
        own = next((fact.prefixes for fact in reversed(facts) if fact.prefixes), ("",))
        namespace = next((fact.namespace for fact in reversed(facts) if fact.namespace), "")
        mounts = self._mounts.get(router, []) if router else []
        for mount in mounts:
            replaced = mount.replaces and mount.prefix is not None
            for way in self._ways_to(mount.parent):
                namespaces = (*way.namespaces, mount.namespace or namespace)
                for prefix in ("",) if replaced else own:
                    yield _Way((*way.prefixes, mount.prefix or "", prefix), namespaces, way.has_app)
        if not mounts:
            is_app = any(fact.is_app for fact in facts) or router.startswith(SHARED_APP)
            yield from (_Way((prefix,), (namespace,), is_app) for prefix in own)
