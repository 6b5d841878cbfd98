"""A repository's files as one zip archive, so that no task or reader needs the repository itself."""

import contextlib
import hashlib
import os
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec import Struct

from edgewise.errors import EdgewiseError
from edgewise.fleet.store import Store, key_of
from edgewise.languages.reflection import other_files
from edgewise.workspace.discovery import Listing
from edgewise.workspace.files import join
from edgewise.workspace.settings import Settings
from edgewise.workspace.source import UnreadableError, read_bytes

_CONTENTS = "contents"
_FILES = "files/"
_LARGEST_OTHER_FILE = 2**20
_SNIFFED_BYTES = 8000


class Contents(Struct):
    """A repository's listing, with paths from its own root. `sources` gives each one's language."""

    settings: Settings
    tag: str
    sources: dict[str, str] = {}
    project_files: list[str] = []
    others: list[str] = []
    skipped: dict[str, str] = {}
    lost: list[str] = []


def archive_name(key: str) -> str:
    return f"sources/{key}/sources.zip"


def pack(listing: Listing, settings: Settings, tag: str, archive: Path) -> str:
    """Write the sources and the other text, but no file that holds secrets. Returns the key of what was written."""
    contents = Contents(settings, tag, skipped=dict(listing.skipped), lost=list(listing.lost))
    secrets, hashed = re.compile(other_files().secrets), hashlib.sha256()
    needed, others = {*listing.files, *listing.project_files, *settings.frameworks}, set(listing.others)
    with zipfile.ZipFile(archive, "w") as output:
        for path in sorted(needed | others):
            try:
                data = _read(listing.root, path, path in needed) if not secrets.search(path) or path in needed else None
            except UnreadableError as error:
                if path in listing.files:
                    contents.skipped[path] = str(error)
                    contents.lost.append(path)
                continue
            if data is None:
                continue
            _add(output, _FILES + path, data)
            hashed.update(b"%d %s\0%s" % (len(data), path.encode(), data))
            if path in listing.files:
                contents.sources[path] = listing.files[path].language
            elif path in others:
                contents.others.append(path)
        contents.project_files = sorted(path for path in listing.project_files if _FILES + path in output.NameToInfo)
        _add(output, _CONTENTS, encoded := msgspec.json.encode(contents, order="deterministic"))
    return key_of(hashed.digest(), encoded)


def _read(root: Path, path: str, is_needed: bool) -> bytes | None:
    """None for another file that is large or binary."""
    real = Path(os.path.realpath(root / path))
    if not real.is_relative_to(root) or join("", path) != path:
        raise UnreadableError("lies outside the root")
    if is_needed:
        return read_bytes(real)
    with contextlib.suppress(OSError):
        if real.stat().st_size <= _LARGEST_OTHER_FILE and b"\0" not in (data := read_bytes(real))[:_SNIFFED_BYTES]:
            return data
    return None


def _add(output: zipfile.ZipFile, name: str, data: bytes) -> None:
    """Without a date, so that equal files give equal archives."""
    output.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 1)


class Archive:
    def __init__(self, store: Store, key: str) -> None:
        try:
            self._zip = zipfile.ZipFile(store.local(archive_name(key)))
        except (OSError, zipfile.BadZipFile) as error:
            raise EdgewiseError(
                f"{store}/{archive_name(key)} cannot be read ({error}); `--rebuild` mends it"
            ) from error

    def contents(self) -> Contents:
        return msgspec.json.decode(self._zip.read(_CONTENTS), type=Contents)

    def info(self, path: str) -> zipfile.ZipInfo | None:
        return self._zip.NameToInfo.get(_FILES + path)

    def read(self, path: str) -> bytes:
        if not self.info(path):
            raise UnreadableError("is not in the store")
        return self._zip.read(_FILES + path)

    def unpack(self, folder: Path, paths: Iterable[str] | None = None) -> None:
        """All files, or some."""
        listed = (name.removeprefix(_FILES) for name in self._zip.namelist() if name != _CONTENTS)
        folder.mkdir(parents=True, exist_ok=True)
        for path in listed if paths is None else paths:
            if join("", path) == path:
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(self.read(path))

    def close(self) -> None:
        self._zip.close()
