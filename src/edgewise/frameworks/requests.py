"""Which routes a request may reach: by its method and URL, or by a route's name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Generic, Protocol, TypeVar

from edgewise.frameworks.patterns import UNKNOWN_PART, fit, path_of_url

_ANY = "*"
_BY_ENDING = 0.6
"""The share of a model's confidence that is left where a URL's unknown start must be the rest of a route's prefix."""
_MOST_PREFIX_SEGMENTS = 3


class Served(Protocol):
    @property
    def method(self) -> str: ...
    @property
    def pattern(self) -> str: ...


RouteT = TypeVar("RouteT", bound=Served)


class RouteTable(Generic[RouteT]):
    def __init__(self, routes: Iterable[RouteT]) -> None:
        # By how many of its first segments are left off, and by the first one that is left if that is a literal.
        self._by_start: dict[tuple[int, str], list[tuple[RouteT, str]]] = defaultdict(list)
        for route in routes:
            segments = route.pattern.removeprefix(UNKNOWN_PART).strip("/").split("/")
            for skipped in range(min(_MOST_PREFIX_SEGMENTS + 1, len(segments))):
                first = segments[skipped]
                start = "" if "{" in first or "*" in first else first
                self._by_start[skipped, start].append((route, "/".join(segments[skipped:])))

    def reached(self, method: str, url: str) -> tuple[list[RouteT], float]:
        """The routes that spell most of a URL's path, and how far the match can be believed."""
        path, has_base = path_of_url(url) or ("", False)
        first = path.strip("/").partition("/")[0].removesuffix("\0")
        for skipped in range(_MOST_PREFIX_SEGMENTS + 1 if has_base else 1) if path else ():
            candidates = [*self._by_start.get((skipped, first), ()), *self._by_start.get((skipped, ""), ())]
            scored = [
                (score, route)
                for route, pattern in candidates
                if (score := fit(path, pattern)) is not None and (score or not has_base) and takes(route.method, method)
            ]
            if scored:
                best = max(score for score, _ in scored)
                found = list(dict.fromkeys(route for score, route in scored if score == best))
                return _by_method(found, method), _BY_ENDING if skipped else 1.0
        return [], 0.0


def takes(served: str, asked: str) -> bool:
    return _ANY in (served, asked) or served == asked or (served, asked) == ("GET", "HEAD")


def _by_method(routes: Sequence[RouteT], method: str) -> list[RouteT]:
    return [each for each in routes if each.method == method] or list(routes)


def spellings(name: str) -> list[str]:
    """A route is asked for by its whole name, or from inside its namespace by its last part."""
    parts = re.split("[:.]", name)
    return [name, f".{parts[-1]}"]
