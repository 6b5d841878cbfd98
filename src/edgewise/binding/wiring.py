"""What frameworks add to one file's binding: its routes, the code that they run, and the calls that they explain."""

from msgspec import Struct

from edgewise.binding.sites import Outcome, SiteKind
from edgewise.syntax.facts import Definition

CUT_SHORT = "its frameworks were followed only in part, as its code takes too long to work out"


class Declared(Struct, array_like=True, frozen=True, gc=False):
    """A route, at the line of this file that declares it."""

    method: str
    pattern: str
    handler: str | None
    line: int
    framework: str
    confidence: float


class Link(Struct, array_like=True, frozen=True, gc=False):
    """An edge. One that `replaces` stands in place of the sites at its place that no server or rule has settled."""

    kind: SiteKind
    line: int
    column: int
    name: str
    source: str
    target: str | None
    outcome: Outcome
    confidence: float
    evidence: str
    replaces: bool = False


class Inline(Struct, array_like=True, gc=False):
    """A handler without a name, as a symbol. It owns its parent's sites from `start` to `end`, by line and column."""

    definition: Definition
    start: tuple[int, int]
    end: tuple[int, int]


class Wiring(Struct, array_like=True):
    """`entries` are the file's symbols that a framework finds and runs by itself."""

    routes: list[Declared] = []
    links: list[Link] = []
    inlines: list[Inline] = []
    entries: list[str] = []
    is_cut_short: bool = False
