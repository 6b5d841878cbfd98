"""What running the models over one file finds. Joining the findings of all files gives the routes and edges."""

import zlib

from msgspec import Struct
from msgspec.structs import replace

from edgewise.binding.wiring import Link
from edgewise.syntax.program import Place

SHARED_APP = "/"
"""Starts the identity of an application that no one place makes. No path starts so."""


class Spot(Struct, array_like=True, frozen=True, gc=False):
    """A site of the file that was run, and the model that speaks of it."""

    line: int
    column: int
    name: str
    source: str
    model: str

    @property
    def place(self) -> tuple[int, int, str, str]:
        return self.line, self.column, self.name, self.source


class Anonymous(Struct, array_like=True, frozen=True, gc=False):
    """A function that is no symbol, and the symbol around it."""

    path: str
    start: Place
    end: Place
    parent: str


class Router(Struct, array_like=True, frozen=True, gc=False):
    """Something that is known of a router. `origin`, here and below, is the function that was run without a caller."""

    identity: str
    origin: str
    is_app: bool = False
    prefixes: tuple[str, ...] = ()
    namespace: str = ""


class Endpoint(Struct, array_like=True, frozen=True, gc=False):
    router: str
    origin: str
    method: str
    pattern: str
    handler: str | Anonymous | None
    name: str
    path: str
    line: int
    model: str


class Mount(Struct, array_like=True, frozen=True, gc=False):
    """`child` is empty where it could not be worked out."""

    parent: str
    child: str
    origin: str
    prefix: str | None
    namespace: str
    replaces: bool
    model: str


class Request(Struct, array_like=True, frozen=True, gc=False):
    """A request by URL, or a route's `name`. One that a wrapper makes for its caller has the wrapper's own place."""

    spot: Spot
    method: str
    url: str
    name: str
    through: tuple[str, int, int] | None = None


class Listener(Struct, array_like=True, frozen=True, gc=False):
    """`handler` may be a channel itself, as a group of commands is."""

    channel: str
    topics: tuple[str, ...]
    handler: str


class Message(Struct, array_like=True, frozen=True, gc=False):
    spot: Spot
    channels: tuple[str, ...]
    topics: tuple[str, ...]


class Word(Struct, array_like=True, frozen=True, gc=False):
    """A name in a template."""

    spot: Spot
    is_member: bool


class Namesake(Struct, array_like=True, frozen=True, order=True):
    """A symbol that a template may name."""

    id: str
    path: str
    is_member: bool


class Order(Struct, array_like=True):
    """The models that are at work, and the symbols whose uses are worth running."""

    at_work: list[str]
    sought: list[str]


class Findings(Struct, array_like=True):
    """`called` are the functions that were run for a caller, and `sought` the symbols whose uses are worth running.

    `consulted` are the files that were read, each with its outline, or with nothing if more than that counts.
    `searched` are those in which only an id was looked for, each with a digest of its ids. `keys` are those under
    which files were looked for, and `asked` the codes of the symbols for which it mattered whether they are sought.
    The run `is_cut_short` if it took too many steps or went too deep, so that findings may be missing.
    """

    routers: list[Router] = []
    endpoints: list[Endpoint] = []
    mounts: list[Mount] = []
    shared: list[tuple[str, str]] = []
    requests: list[Request] = []
    listeners: list[Listener] = []
    messages: list[Message] = []
    words: list[Word] = []
    links: list[Link] = []
    entries: list[str] = []
    called: list[str] = []
    sought: list[str] = []
    consulted: dict[str, bytes] = {}
    searched: dict[str, bytes] = {}
    keys: list[str] = []
    asked: bytes = b""
    in_test: bool = False
    is_cut_short: bool = False

    def published(self) -> "Findings":
        """All but what the findings depend on."""
        return replace(self, consulted={}, searched={}, keys=[], asked=b"")


def code_of(symbol: str) -> int:
    return zlib.crc32(symbol.encode(errors="replace"))
