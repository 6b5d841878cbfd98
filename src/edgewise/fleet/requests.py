"""Which route of another repository takes a request that none of its own repository does."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from edgewise.frameworks.requests import RouteTable

# Cautious, and not measured. Nothing in the source says which service stands behind an address.
_NAMED_BY_HOST, _BY_PATH, _AT_INNER_HOST = 0.85, 0.8, 0.6
_MOST_REPOSITORIES = 6
_WITH_HOST = re.compile(r"//([^/]*)(.*)")
_INNER_HOST = re.compile(r"[^.]+|.*\.(?:internal|local|svc|corp|lan|consul)|.*\{\?\}.*")


class Route(NamedTuple):
    method: str
    pattern: str
    handler: str
    repository: str
    framework: str


class Request(NamedTuple):
    """`spelled` is `METHOD PATH`, or `METHOD //HOST/PATH`, with `{?}` for what is not known."""

    repository: str
    spelled: str
    model: str


def answered(requests: Iterable[Request], routes: Sequence[Route]) -> Iterator[tuple[Request, tuple[str, float]]]:
    """Each request with each handler that it may reach, and how sure that is."""
    by_repository = defaultdict(list)
    for route in routes:
        by_repository[route.repository].append(route)
    tables = {name: RouteTable(own) for name, own in by_repository.items()}
    everywhere = RouteTable(routes)
    serving = {(route.repository, route.framework) for route in routes}
    for request in requests:
        # A framework's own test client asks the application that it was made for.
        if (request.repository, request.model) in serving:
            continue
        method, _, url = request.spelled.partition(" ")
        host, url = found.groups() if (found := _WITH_HOST.fullmatch(url)) else ("", url)
        table, most = everywhere, _AT_INNER_HOST if host else _BY_PATH
        if named := next((name for name in tables if host and _is_named_by(name, host)), None):
            table, most = tables[named], _NAMED_BY_HOST
        elif host and not _INNER_HOST.fullmatch(host.partition(":")[0]):
            continue
        reached, share = table.reached(method, url)
        reached = [route for route in reached if route.repository != request.repository or named]
        rivals = len({route.repository for route in reached})
        for handler in sorted({route.handler for route in reached}) if rivals <= _MOST_REPOSITORIES else ():
            yield request, (handler, round(most * share / rivals, 4))


def _is_named_by(repository: str, host: str) -> bool:
    """As `billing-service` is by `billing.internal:8000`."""
    ours, theirs = (_telling_words(name) for name in (repository, re.split("[.:]", host)[0]))
    return bool(ours) and ours == theirs


def _telling_words(name: str) -> list[str]:
    return [word for word in re.split("[-_]", name.lower()) if word not in ("api", "app", "server", "service", "svc")]
