"""The public records of `explore`."""

from dataclasses import dataclass

from edgewise.model import Answer, Symbol
from edgewise.query.reading.records import Excerpt
from edgewise.query.routes.records import Route


@dataclass(frozen=True, slots=True)
class Passage:
    """A symbol's source, which starts at `start_line`. Of a long one, `excerpts` are the parts that matter most."""

    symbol: Symbol
    start_line: int
    excerpts: tuple[Excerpt, ...]


@dataclass(frozen=True, slots=True)
class Link:
    """The surest edge from one shown symbol to another, or two calls `through` a symbol that is not shown."""

    source: str
    target: str
    kind: str
    confidence: float
    through: str | None = None


@dataclass(frozen=True, kw_only=True)
class Exploration(Answer[Passage]):
    """The symbols that matter most to a question, best first. `related` are the next ones, without their source.

    `reached` gives, for the handler of each of the `routes`, the shown symbols that it leads to.
    """

    links: tuple[Link, ...]
    routes: tuple[Route, ...]
    reached: dict[str, tuple[str, ...]]
    related: tuple[Symbol, ...]
