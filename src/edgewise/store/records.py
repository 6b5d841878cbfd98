"""What the cache holds of a file, and how it is packed."""

import functools
import re
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from zlib_ng import zlib_ng

from edgewise.binding.sites import Bound, Site
from edgewise.syntax.facts import Definition

Place = tuple[int, int]
"""A line and a column."""

_AFTER_THE_NAME = re.compile(r"\([^()]*\)|#\d+")


class FileState(NamedTuple):
    """`content` and `interface` are digests. `unbound`, `unasked` and `unpublished` name the work that is left.

    `skipped` is why the file has no facts, and `unbindable` why it has symbols but no edges. `interruptions` counts
    the runs in a row whose worker was killed or timed out on it.
    """

    path: str
    family: str
    language: str
    stamp: str
    content: bytes
    lines: int
    irregular: bool
    skipped: str | None
    error_line: int | None
    interface: bytes
    unbound: bool
    unasked: bool
    unpublished: bool
    unbindable: str | None
    interruptions: int
    has_text: bool
    number: int


class Extracted(Struct, array_like=True):
    """A file's facts, packed by the worker that made them. `skipped` is the reason if there are none.

    After an edit, `changed_declarations` are the keys whose declaration differs, or None if that is not known, and
    `is_requalified` says that a symbol kept its id and got another qualified name.
    """

    language: str
    content: bytes = b""
    skipped: str | None = None
    lines: int = 0
    irregular: bool = False
    error_line: int | None = None
    interface_digest: bytes = b""
    interface: bytes = b""
    hidden: bytes = b""
    definitions: bytes = b""
    body: bytes = b""
    postings: dict[str, bytes] = {}
    changed_declarations: list[str] | None = None
    is_requalified: bool = False


class Linked(Struct, array_like=True):
    """A file's binding, packed by the worker that made it. `imports` is a digest, and `lookups` are sorted codes.

    `sites_to_ask` are the open sites and the probes, if the worker was told that a server is waiting. `open_imports`
    are the names in the imports that no indexed file explains.
    """

    bound: bytes
    lookups: bytes = b""
    imports: bytes = b""
    merged: dict[str, str] = {}
    qualifier: str = ""
    sites_to_ask: list[Site] | None = None
    open_imports: list[str] = []


class ServerAnswer(Struct, array_like=True, frozen=True, gc=False):
    """What a server named for a site: project symbols, something outside, a value that is no target, or nothing.

    `by` names the server that gave a second opinion, if one was asked. `spared` says that the server was not asked,
    as it is known to infer nothing there.
    """

    targets: tuple[str, ...] = ()
    outside: bool = False
    value: bool = False
    by: str = ""
    spared: bool = False

    @property
    def is_empty(self) -> bool:
        return not (self.targets or self.outside or self.value)


Answers = dict[Place, ServerAnswer]


class Version(NamedTuple):
    """A file at one time: its text as the parser got it, and what layer 1 made of that."""

    data: bytes
    hidden: list[tuple[int, int]]
    definitions: list[Definition]
    bound: Bound


class Earlier(NamedTuple):
    """A file that has changed, or is bound otherwise, since its family's answers were last checked.

    `version` is None if the file is new, or its text was not kept.
    """

    path: str
    is_edited: bool
    has_other_imports: bool
    version: Version | None


def local_name(symbol_id: str) -> str:
    """An id without its path, its parameter types and its number: `Cart.add`."""
    return _AFTER_THE_NAME.sub("", symbol_id.partition("::")[2])


def name_of(symbol_id: str) -> str:
    return local_name(symbol_id).rpartition(".")[2]


def pack(value: object) -> bytes:
    return zlib_ng.compress(msgspec.msgpack.encode(value), 1)


@functools.cache
def decoder(kind: Any) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(kind)


def unpack(data: bytes, kind: Any = Any) -> Any:
    return decoder(kind).decode(zlib_ng.decompress(data))
