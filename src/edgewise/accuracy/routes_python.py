"""Runs as `sitecustomize` in the user's Python, and at its exit writes the route tables of the frameworks it loaded.

It imports only the standard library. Each line is JSON: method, pattern, and the handler's file and first line.
"""

import atexit
import gc
import inspect
import json
import os
import re
import sys
from collections.abc import Iterator
from typing import Any

ROOT_VARIABLE, LOG_VARIABLE = "EDGEWISE_ROUTES_ROOT", "EDGEWISE_ROUTES_LOG"

_VERBS = ("get", "post", "put", "patch", "delete")
_Row = tuple[str, str, Any]


def _itself(function: Any) -> Any:
    """The function inside its decorators, also those that do not say what they wrap."""
    function = inspect.unwrap(getattr(function, "__func__", function))
    if inspect.isfunction(function) and "<locals>" in function.__code__.co_qualname:
        held = inspect.getclosurevars(function).nonlocals
        inner = [each for name, each in held.items() if inspect.isfunction(each) and re.search("^f|func|view", name)]
        return _itself(inner[0]) if inner else function
    return function


def _place(handler: Any) -> tuple[str, int] | None:
    """None for a library's."""
    try:
        file = os.path.realpath(inspect.getsourcefile(handler) or "/")
        line = handler.__code__.co_firstlineno if inspect.isfunction(handler) else inspect.getsourcelines(handler)[1]
    except (TypeError, OSError):
        return None
    root = os.path.join(os.environ[ROOT_VARIABLE], "")
    return (
        (file.removeprefix(root), line) if file.startswith(root) and "site-packages" not in file[len(root) :] else None
    )


def _member(view: type, name: str) -> Any:
    function = _itself(getattr(view, name))
    return function if _place(function) else view


def _of_class(view: type, pattern: str) -> Iterator[_Row]:
    verbs = [each for each in _VERBS if hasattr(view, each) and each in getattr(view, "http_method_names", _VERBS)]
    yield from [(verb.upper(), pattern, _member(view, verb)) for verb in verbs] or [("*", pattern, view)]


def _django(patterns: Any, prefix: str = "/") -> Iterator[_Row]:
    from django.contrib.admindocs.views import simplify_regex  # type: ignore[import-not-found,import-untyped,unused-ignore]

    for each in patterns:
        spelled = "<language>/" if getattr(each.pattern, "language_prefix", "") else str(each.pattern)
        pattern = prefix + simplify_regex(spelled).replace("\\", "")[not spelled.lstrip("^").startswith("/") :]
        if hasattr(each, "url_patterns"):
            yield from _django(each.url_patterns, pattern)
            continue
        view = getattr(each.callback, "view_class", None) or getattr(each.callback, "cls", None)
        if "format>" in pattern:
            continue  # REST framework repeats each route with a suffix such as `.json`.
        if actions := getattr(each.callback, "actions", None):
            yield from ((verb.upper(), pattern, _member(view, actions[verb])) for verb in _VERBS if verb in actions)  # type: ignore[arg-type]
        else:
            yield from _of_class(view, pattern) if view else [("*", pattern, _itself(each.callback))]


def _flask(app: Any) -> Iterator[_Row]:
    for rule in app.url_map.iter_rules():
        function = app.view_functions.get(rule.endpoint)
        view = getattr(function, "view_class", None)
        for method in set(rule.methods) - {"HEAD", "OPTIONS"}:
            name = method.lower() if hasattr(view, method.lower()) else "dispatch_request"
            yield method, rule.rule, _member(view, name) if view else _itself(function)


def _starlette(routes: Any, prefix: str = "") -> Iterator[_Row]:
    for route in routes:
        if hasattr(route, "effective_route_contexts"):
            yield from _starlette(route.effective_route_contexts(), prefix)
        elif hasattr(route, "routes"):
            yield from _starlette(route.routes, prefix + route.path)
        elif inspect.isclass(endpoint := getattr(route, "endpoint", None)):
            yield from _of_class(endpoint, prefix + route.path)
        elif endpoint:
            methods = set(getattr(route, "methods", None) or "*")
            yield from ((each, prefix + route.path, _itself(endpoint)) for each in methods - {"HEAD"} or methods)


def _instances(module: str, name: str) -> list[Any]:
    kind = getattr(sys.modules.get(module), name, None)
    return [each for each in gc.get_objects() if kind and issubclass(type(each), kind)]


def _rows() -> Iterator[_Row]:
    apps = sys.modules.get("django.apps")
    if apps and apps.apps.ready:
        yield from _django(__import__("django.urls").urls.get_resolver().url_patterns)
    for app in _instances("flask", "Flask"):
        yield from _flask(app)
    served = _instances("starlette.applications", "Starlette")
    mounted = {id(getattr(route, "app", None)) for app in served for route in app.routes}
    for app in served:
        yield from _starlette(app.routes) if id(app) not in mounted else ()


def _write() -> None:
    places = [(method, pattern, _place(handler)) for method, pattern, handler in _rows()]
    with open(os.environ[LOG_VARIABLE], "a", encoding="utf-8") as log:
        log.writelines(json.dumps([method, pattern, *place]) + "\n" for method, pattern, place in places if place)


if __name__ == "sitecustomize":
    atexit.register(_write)
