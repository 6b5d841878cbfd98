"""The questions about routes. docs/frameworks.md tells what the answers hold."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from edgewise.graph.building import Building
from edgewise.model import LIKELY, Answer
from edgewise.query.routes.records import Route

if TYPE_CHECKING:
    from edgewise.accuracy.routes import RouteAccuracy


class Routes(Building):
    def routes(
        self, text: str | None = None, *, min_confidence: float = LIKELY, limit: int | None = None
    ) -> Answer[Route]:
        """The application's routes; with `text`, those that hold it, or that take a request such as `GET /users/7`."""
        from edgewise.query.routes.table import routes

        return self._access.read(lambda reader: routes(reader, text, min_confidence, limit))

    def route_accuracy(self, run: Sequence[str], *, min_confidence: float = LIKELY) -> "RouteAccuracy":
        """Run a command that loads the application or prints its routes, and hold the graph's against those."""
        from edgewise.accuracy.routes import score_routes, served_routes

        self._refuse_for_a_store()
        served = served_routes(self.root, run)
        return self._access.read(lambda reader: score_routes(reader, served, min_confidence), wait=True)
