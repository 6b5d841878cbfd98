"""What extraction made of a repository's files. It is kept, so a package is parsed once however many use it."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from edgewise.binding.project import lookup_code
from edgewise.errors import EdgewiseError
from edgewise.fleet.archive import Archive
from edgewise.fleet.offers import Held, Offer, offer_of
from edgewise.fleet.store import Store
from edgewise.indexing.pool import WorkerPool
from edgewise.languages.catalog import family_of, implementation
from edgewise.store.records import Extracted, unpack
from edgewise.syntax.facts import Definition
from edgewise.workspace.source import digest


class Facts(Struct):
    """Paths are from the repository's root. `manifests` is a digest of its project files.

    A file on which the parser failed is left out, and is tried again when it is indexed.
    """

    files: dict[str, msgspec.Raw]
    held: Held
    manifests: bytes

    def of(self, path: str) -> Extracted | None:
        packed = self.files.get(path)
        return None if packed is None else msgspec.msgpack.decode(packed, type=Extracted)

    def offered(self) -> set[str]:
        return {path for packages in self.held.values() for paths in packages for path in paths}


def read_facts(store: Store, key: str) -> Facts:
    if (data := store.read(f"facts/{key}/facts.msgpack")) is None:
        raise EdgewiseError(f"{store}/facts/{key} is missing; `--rebuild` mends it")
    return msgspec.msgpack.decode(data, type=Facts)


def read_offer(store: Store, key: str) -> Offer | None:
    """It is written last, so the facts are whole if it is there."""
    data = store.read(f"facts/{key}/offer.json")
    return None if data is None else msgspec.json.decode(data, type=Offer)


def write_facts(store: Store, key: str, name: str, archive: Archive, scratch: Path) -> None:
    """Symbols' ids begin with the repository's name, so the files are parsed under that."""
    tree, contents = scratch / "parsed", archive.contents()
    archive.unpack(tree / name)
    offer, held = offer_of(tree / name, contents)
    tasks = [("extract", f"{name}/{path}", language) for path, language in contents.sources.items()]
    with contextlib.closing(WorkerPool(tree, scratch / "no-cache")) as pool:
        pool.configure(contents.settings, 1, sorted({family_of(language) for language in contents.sources.values()}))
        files = {
            task[1].partition("/")[2]: msgspec.Raw(msgspec.msgpack.encode(extracted))
            for task, extracted, _ in pool.run(tasks, Extracted)
            if extracted
        }
    manifests = digest(repr([(path, archive.read(path)) for path in contents.project_files]).encode())
    store.write(
        f"facts/{key}/facts.msgpack", msgspec.msgpack.encode(Facts(dict(sorted(files.items())), held, manifests))
    )
    store.write(f"facts/{key}/offer.json", msgspec.json.encode(offer, order="deterministic"))


class Revision(NamedTuple):
    """Two versions of a repository, by the keys of their facts."""

    name: str
    old: str
    new: str


def changed_lookups(store: Store, revision: Revision) -> list[int] | None:
    """The codes of the lookups that now give users of its packages something else, or None if any may.

    A server may follow a type that no site names, so a declaration that is altered or gone counts as changing all.
    """
    old, new = read_facts(store, revision.old), read_facts(store, revision.new)
    if (old.held, old.manifests) != (new.held, new.manifests):
        return None
    codes: set[int] = set()
    for path in old.offered():
        before, after = old.of(path), new.of(path)
        if before == after:
            continue
        if not before or not after or before.skipped or after.skipped:
            return None
        was, now = _heads(before), _heads(after)
        if not was <= now:
            return None
        codes.update(lookup_code("name", head[0]) for head in now - was)
        codes.update(_changed_in_file(f"{revision.name}/{path}", before, after))
    return sorted(codes)


def _heads(extracted: Extracted) -> set[tuple[str, str, str, str | None, tuple[str, ...]]]:
    definitions: list[Definition] = unpack(extracted.definitions, list[Definition])
    return {(d.name, d.id, d.kind, d.signature, tuple(each.written for each in d.decorators)) for d in definitions}


def _changed_in_file(path: str, before: Extracted, after: Extracted) -> Iterator[int]:
    yield from (lookup_code("posting", key) for key, _ in before.postings.items() ^ after.postings.items())
    if before.interface_digest != after.interface_digest:
        language = implementation(after.language)
        was, now = (language.declarations(unpack(each.interface, language.interface_type)) for each in (before, after))
        yield lookup_code("interface", path)
        for key, _ in was.items() ^ now.items():
            yield from (lookup_code("declaration", f"{path}::{key}"), lookup_code("name", key.rpartition(".")[2]))
