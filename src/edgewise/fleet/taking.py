"""The first task for a repository: bring its files and their facts into the store, unless they are there."""

import contextlib
import os
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from edgewise.errors import EdgewiseError
from edgewise.fleet.archive import Archive, archive_name, pack
from edgewise.fleet.facts import write_facts
from edgewise.fleet.fetching import Origin, clone, remote_state, tagged_version
from edgewise.fleet.manifest import Entry
from edgewise.fleet.store import Store, key_of
from edgewise.indexing.snapshot import code_identity
from edgewise.languages import catalog
from edgewise.lsp.servers import choose_servers
from edgewise.workspace.discovery import Listing, stamp_of
from edgewise.workspace.settings import Settings, load_settings


@cache
def fleet_identity() -> str:
    """A digest of all the code that shapes a store."""
    families = sorted({spec.family for spec in catalog.specs().values()})
    own = [file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))]
    return key_of(own, [code_identity(family) for family in ("", *families)])


def take(store: Store, scratch: Path, origin: Origin, last: Entry, rebuild: bool) -> Entry:
    """The entry with its sources and facts up to date. Its part is still the last one."""
    known = "" if rebuild else last.fingerprint
    entry = replace(last, source=origin.shown, problem="")
    if origin.is_git_url:
        entry.fingerprint = key_of(fleet_identity(), remote_state(origin, scratch))
        if entry.fingerprint != known:
            clone(origin, root := scratch / "clone")
            entry.sources = archived(store, scratch, *listed(root, store))
    else:
        listing, settings, tag = listed(_folder(origin), store)
        entry.fingerprint = _fingerprint(listing, settings, tag)
        if entry.fingerprint != known or not known:
            entry.sources = archived(store, scratch, listing, settings, tag)
    return with_facts(store, scratch, origin.name, entry, rebuild)


def facts_key(name: str, entry: Entry) -> str:
    return key_of(name, entry.sources, fleet_identity())


def with_facts(store: Store, scratch: Path, name: str, entry: Entry, rebuild: bool = False) -> Entry:
    """The entry with the facts that this edgewise makes of its sources."""
    key = facts_key(name, entry)
    with contextlib.closing(Archive(store, entry.sources)) as archive:
        if rebuild or not store.has(f"facts/{key}/offer.json"):
            write_facts(store, key, name, archive, scratch)
        languages = set(archive.contents().sources.values())
    servers = {
        spec.name for language, spec in choose_servers(()).items() if language in languages and spec.find(scratch)
    }
    return replace(entry, facts=key, servers=sorted(servers))


def _folder(origin: Origin) -> Path:
    root = Path(os.path.realpath(origin.source))
    if not root.is_dir():
        raise EdgewiseError(f"{origin.source} {'is not a folder' if root.exists() else 'does not exist'}")
    os.listdir(root)  # One that cannot be read must not pass for empty.
    return root


def listed(root: Path, store: Store) -> tuple[Listing, Settings, str]:
    settings = load_settings(root)
    return catalog.list_files(root, settings, store.folder), settings, tagged_version(root)


def _fingerprint(listing: Listing, settings: Settings, tag: str) -> str:
    """Empty if a file is too newly written for its stamp to be relied on."""
    stamps = []
    for path in (*listing.project_files, *listing.others):
        with contextlib.suppress(OSError):
            stamps.append((path, stamp_of(os.stat(listing.root / path))))
    is_settled = listing.is_settled and all(stamp for _, stamp in stamps)
    return key_of(fleet_identity(), listing.digest, sorted(stamps), settings, tag) if is_settled else ""


def archived(store: Store, scratch: Path, listing: Listing, settings: Settings, tag: str) -> str:
    key = pack(listing, settings, tag, archive := scratch / "sources.zip")
    store.write(archive_name(key), archive)
    return key
