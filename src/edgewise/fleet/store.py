"""A store's files, in a folder or at an fsspec URL. All but the manifest are named by a key, and never change."""

import contextlib
import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from edgewise.errors import EdgewiseError
from edgewise.store.directory import FLEET_MANIFEST
from edgewise.workspace.settings import user_directory

if TYPE_CHECKING:
    from fsspec import AbstractFileSystem

Kind = Literal["sources", "facts", "parts", "shards", "links"]
KINDS: tuple[Kind, ...] = ("sources", "facts", "parts", "shards", "links")
KEY = "[0-9a-f]{24}"
NO_EXTRA = "this needs the extra `fleet`: in edgewise's clone, run `pip install '.[fleet]'`"

_ADDRESS = "address"  # in the folder that stands for a URL
_URL = re.compile(r"[\w:+.-]+://")


def key_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode("utf-8", "surrogateescape")).hexdigest()[:24]


def is_url(address: str) -> bool:
    return bool(_URL.match(address))


def without_secrets(url: str) -> str:
    """A URL that may be shown and kept. Over HTTP a user's name is often a token."""
    url = re.sub(r"(?<=://)([^/@:]*):[^/]*@", r"\1@", url)
    return re.sub(r"(https?://)[^/]*@", r"\1", url)


class Store:
    """`folder` is the store itself, or for a URL where the files that are read are copied to."""

    def __init__(self, address: str, copies: Path | None = None) -> None:
        address = address.removeprefix("file://")
        self.is_remote = is_url(address)
        self.address = address.rstrip("/") if self.is_remote else os.path.realpath(os.path.expanduser(address))
        self.folder = (copies or _copies() / key_of(self.address)) if self.is_remote else Path(self.address)

    def __str__(self) -> str:
        return without_secrets(self.address)

    @cached_property
    def _remote(self) -> "tuple[AbstractFileSystem, str]":
        try:
            import fsspec
        except ImportError:
            raise EdgewiseError(NO_EXTRA) from None
        try:
            system, root = fsspec.url_to_fs(self.address, skip_instance_cache=True, use_listings_cache=False)
        except (ImportError, ValueError, OSError) as error:
            raise EdgewiseError(f"cannot open {self}: {error}") from error
        return system, root

    def read(self, name: str) -> bytes | None:
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            if not self.is_remote:
                return (self.folder / name).read_bytes()
            system, root = self._remote
            return bytes(system.cat_file(f"{root}/{name}"))
        return None

    def has(self, name: str) -> bool:
        system, root = self._remote
        return bool(system.exists(f"{root}/{name}"))

    def local(self, name: str) -> Path:
        """A file on this machine. Raises `FileNotFoundError`."""
        path = self.folder / name
        if self.is_remote and not path.exists():
            system, root = self._remote
            path.parent.mkdir(parents=True, exist_ok=True)
            system.get_file(f"{root}/{name}", draft := _draft(str(path)))
            os.replace(draft, path)
        return path

    def write(self, name: str, content: bytes | Path) -> None:
        """The file has its name only once it is whole."""
        system, root = self._remote
        draft = _draft(f"{root}/{name}")
        system.makedirs(draft.rpartition("/")[0], exist_ok=True)
        if isinstance(content, Path):
            system.put_file(str(content), draft)
        else:
            system.pipe_file(draft, content)
        system.mv(draft, f"{root}/{name}")

    def names(self, folder: str = "") -> list[str]:
        system, root = self._remote
        try:
            listed = system.ls(f"{root}/{folder}".rstrip("/"), detail=False)
        except FileNotFoundError:
            return []
        return [path.rstrip("/").rpartition("/")[2] for path in listed]

    def items(self) -> Iterator[str]:
        """The folders that a key names, as `KIND/KEY`."""
        return (f"{kind}/{key}" for kind in KINDS for key in self.names(kind) if re.fullmatch(KEY, key))

    def remove(self, item: str) -> None:
        system, root = self._remote
        system.rm(f"{root}/{item}", recursive=True)

    def stand_in(self) -> Path:
        """A folder by which the store is found, as with `-C`."""
        if self.is_remote:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self.folder / _ADDRESS).write_text(self.address, encoding="utf-8")
            (self.folder / FLEET_MANIFEST).touch()
        return self.folder

    def drop_copies(self, kept: set[str]) -> None:
        for kind in KINDS if self.is_remote else ():
            for copy in (self.folder / kind).glob("*"):
                if f"{kind}/{copy.name}" not in kept:
                    shutil.rmtree(copy, ignore_errors=True)


def store_in(folder: Path) -> Store:
    """Only a folder of our own may stand for a URL: a repository must not make us fetch anything."""
    if folder.parent == _copies():
        return Store((folder / _ADDRESS).read_text(encoding="utf-8"))
    return Store(str(folder))


def _copies() -> Path:
    return (user_directory("XDG_CACHE_HOME", ".cache") / "stores").resolve()


def _draft(path: str) -> str:
    return f"{path}.{os.urandom(6).hex()}.new"
