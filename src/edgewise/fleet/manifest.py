"""The one file of a store that changes. It names all the others, so a reader sees one whole state or the next."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from edgewise.errors import EdgewiseError
from edgewise.fleet.store import KEY, Store
from edgewise.model import Repository
from edgewise.store.directory import FLEET_MANIFEST
from edgewise.wording import first_few

FORMAT = 1

Key = Annotated[str, Meta(pattern=f"^(?:{KEY})?$")]
Name = Annotated[str, Meta(pattern=r"^(?!\.\.?$)[^/]+$")]


class Part(Struct, omit_defaults=True):
    """A repository's rows. `rows` is a digest of them. Unless it `is_settled`, the next update makes it again.

    `inputs` is a digest of what it was made from, but for `beside`: the facts of the others for which it holds.
    """

    key: Key
    rows: str
    files: int
    symbols: int
    edges: int
    warnings: list[str] = []
    is_settled: bool = True
    inputs: str = ""
    beside: dict[str, Key] = {}


class Entry(Struct, omit_defaults=True):
    """A repository. With a `problem` its last update failed, and the rest is of the last one that did not.

    `fingerprint` changes when its files may have. `servers` are the language servers that were found for it.
    """

    source: str
    problem: str = ""
    fingerprint: str = ""
    servers: list[str] = []
    sources: Key = ""
    facts: Key = ""
    part: Part | None = None


class Manifest(Struct):
    """`code` identifies the edgewise that made the facts. `retired` has the time since which an item is not needed."""

    format: int = FORMAT
    code: str = ""
    layer: int = 2
    repositories: dict[Name, Entry] = {}
    shards: list[Key] = []
    links: Key = ""
    retired: dict[str, float] = {}

    def parts(self) -> dict[str, Part]:
        return {name: entry.part for name, entry in sorted(self.repositories.items()) if entry.part}

    def items(self) -> Iterator[str]:
        for entry in self.repositories.values():
            yield from (f"sources/{entry.sources}", f"facts/{entry.facts}")
        yield from (f"parts/{part.key}" for part in self.parts().values())
        yield from (f"shards/{key}" for key in self.shards)
        yield f"links/{self.links}"

    def described(self, states: Mapping[str, str]) -> tuple[Repository, ...]:
        found = []
        for name, entry in self.repositories.items():
            part, state = entry.part, "failed" if entry.problem else states.get(name, "kept")
            counts = (part.files, part.symbols, part.edges) if part else (0, 0, 0)
            uses = tuple(part.beside) if part else ()
            found.append(Repository(name, entry.source, state, *counts, uses, entry.problem or None))
        return tuple(found)

    def failures(self) -> list[str]:
        """Nothing tells what a repository that cannot be read now uses, so it may affect any answer."""
        return [
            f"the repository {name} is {'as of an earlier update' if entry.part else 'missing'}, so uses in it may be"
            f" too: {entry.problem}"
            for name, entry in sorted(self.repositories.items())
            if entry.problem
        ]

    def warnings(self) -> list[str]:
        """The failures, and each warning of the parts once, with the repositories that have it."""
        having = defaultdict(list)
        for name, part in self.parts().items():
            for warning in part.warnings:
                having[warning].append(name)
        return self.failures() + [f"{first_few(names)}: {warning}" for warning, names in having.items()]


class _Versioned(Struct):
    format: int


def decode_manifest(store: Store, data: bytes) -> Manifest:
    try:
        if (found := msgspec.json.decode(data, type=_Versioned).format) > FORMAT:
            raise EdgewiseError(f"the store {store} has format {found}, and this edgewise reads {FORMAT}; upgrade it")
        return msgspec.json.decode(data, type=Manifest)
    except msgspec.DecodeError as error:
        raise EdgewiseError(
            f"{store}/{FLEET_MANIFEST} is damaged ({error}); delete it, and run `edgewise fleet` with all repositories"
        ) from error


def read_manifest(store: Store) -> Manifest | None:
    data = store.read(FLEET_MANIFEST)
    return None if data is None else decode_manifest(store, data)


def write_manifest(store: Store, manifest: Manifest) -> None:
    store.write(FLEET_MANIFEST, msgspec.json.encode(manifest, order="deterministic"))
