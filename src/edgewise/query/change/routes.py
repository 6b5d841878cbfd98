"""The routes that a change reaches."""

from collections.abc import Collection

from edgewise.query.hierarchy import TYPES, VALUES, Hierarchy, closure
from edgewise.query.reader import Reader
from edgewise.query.routes.records import Route
from edgewise.query.routes.table import all_routes


def reached_routes(reader: Reader, changed: Collection[str], dependents: Collection[str], least: float) -> list[Route]:
    """A handler that is a class is reached through any member, its bases' too.

    One that is a method is also reached by a change of its class or of a field, by which a framework configures it.
    """
    routes = [route for route in reader.kept(all_routes) if route.confidence >= least]
    if not routes:
        return []
    reached, own = {*changed, *dependents}, set(changed)
    symbols = reader.symbols_by("id", reached)
    with_members = reached | {symbol.parent for symbol in symbols if symbol.parent}
    configured = own | {symbol.parent or "" for symbol in symbols if symbol.id in own and symbol.kind in VALUES}
    bases, handlers = reader.kept(Hierarchy).bases, set()
    for handler in reader.symbols_by("id", (route.handler for route in routes if route.handler)):
        if handler.kind in TYPES:
            is_reached = not with_members.isdisjoint([handler.id, *closure([handler.id], bases)])
        elif handler.kind == "method" and handler.parent:
            is_reached = not configured.isdisjoint([handler.parent, *closure([handler.parent], bases)])
        else:
            is_reached = False
        if is_reached or handler.id in reached:
            handlers.add(handler.id)
    return [route for route in routes if route.handler in handlers]
