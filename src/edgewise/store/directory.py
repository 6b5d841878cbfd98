"""The index folder: where it is, its one writer, and the pointer to the published database.

DuckDB admits one writing process or many readers, never both. So a writer builds a new, uniquely named file and
switches the pointer to it. It never renames over one path, as DuckDB caches open databases by path. The file is a
whole graph, `index-*.duckdb`, or a `delta-*.duckdb` that holds what differs from one.
"""

import contextlib
import fcntl
import json
import os
import re
import shutil
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_origin

from edgewise.errors import EdgewiseError
from edgewise.workspace.source import UnreadableError, read_bytes

FORMAT = 2
FLEET_MANIFEST = "edgewise-fleet.json"

_FOLDER = ".edgewise"
_POINTER = "current.json"
_DATABASE = re.compile(r"(?:index|delta)-[0-9a-f]{16}\.duckdb")
_OURS = re.compile(rf"(?:{_DATABASE.pattern}|(?:current|observed|consulted|sniffed)\.json|cache\.sqlite).*")
_ROOT_MARKERS = (".git", ".hg", ".jj", "edgewise.toml", FLEET_MANIFEST)


class DamagedIndexError(EdgewiseError):
    """The stored index cannot be read. It holds nothing that cannot be built again."""


class BusyError(EdgewiseError):
    """Another process is writing the index."""


class Published(NamedTuple):
    """The files of a published graph. `top` is a delta if there is a `base`.

    For a store of many repositories, `top` is its folder, and `parquet` has the files of each table. Given
    `top_folders`, the rows of the other repositories are left out.
    """

    top: Path
    base: Path | None = None
    format: int = FORMAT
    parquet: Mapping[str, Sequence[Path]] | None = None
    top_folders: tuple[str, ...] = ()

    @property
    def paths(self) -> tuple[Path, ...]:
        return (self.base, self.top) if self.base else (self.top,)

    @property
    def whole(self) -> Path:
        """Where the whole graph is, or is put when someone needs it in one file."""
        return self.top.with_name(self.top.name.replace("delta-", "index-"))


@dataclass(frozen=True)
class Pointer:
    """The published index.

    `database` is a delta if there is a `base`, and `size` is that of both.
    `snapshot` is a digest of all that it was made from, empty if there is work left. `set_up` leaves the sources out.
    `gave_up_on_server` says that a query did not wait for a server that is slow to start, nor would the next.
    Every answer carries the `warnings`; only a build and `status` tell of the `shortfalls` of the servers' answers.
    `tally` holds the figures of a run's summary, so that a run with nothing to do need not open the database.
    """

    database: str
    size: int
    root: str
    layer: int
    base: str = ""
    snapshot: str = ""
    set_up: str = ""
    everything: bool = False
    deep: bool = False
    gave_up_on_server: bool = False
    tally: dict[str, Any] = field(default_factory=dict)
    servers: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    shortfalls: list[str] = field(default_factory=list)
    format: int = FORMAT

    @property
    def gaps(self) -> list[str]:
        """Warnings about the source files that the index lacks, and the project files that it could not use."""
        count, first = self.tally.get("lost"), self.tally.get("first_lost")
        which = first if count == 1 else f"{count} files, among them {first},"
        lost = [f"{which} could not be indexed; `edgewise status` says why"] if count else []
        malformed = self.tally.get("malformed", [])[:3]
        return lost + [f"{path} cannot be parsed, so imports may be taken for a library's" for path in malformed]


class IndexDirectory:
    def __init__(self, root: Path, path: Path | None = None) -> None:
        self.root = root
        moved = os.environ.get("EDGEWISE_INDEX_DIR")
        self.path = path or (Path(moved).expanduser().resolve() if moved else root / _FOLDER)
        self.is_in_project = not path and not moved
        self.cache = self.path / "cache.sqlite"
        self.observations = self.path / "observed.json"
        if self.path.is_symlink():
            raise EdgewiseError(f"{self.path} is a link; remove it, or set EDGEWISE_INDEX_DIR to keep the index there")

    def pointer(self) -> Pointer | None:
        """None if nothing is published."""
        if not os.path.lexists(self.path / _POINTER):
            return None
        try:
            stored = json.loads(read_bytes(self.path / _POINTER))
            if stored["format"] > FORMAT:
                raise EdgewiseError(
                    f"the index in {self.path} has format {stored['format']}, and this edgewise reads format {FORMAT};"
                    " upgrade edgewise, or set EDGEWISE_INDEX_DIR to build another index"
                )
            if stored["format"] == 1:
                stored |= {"base": "", "shortfalls": [], "gave_up_on_server": stored.pop("hurried")}
            pointer = Pointer(**stored)
            typed = all(isinstance(stored[f.name], get_origin(f.type) or f.type) for f in fields(Pointer))  # type: ignore[arg-type]
            if not typed or not all(map(_DATABASE.fullmatch, (pointer.database, pointer.base or pointer.database))):
                raise ValueError
        except (UnreadableError, ValueError, TypeError, KeyError, RecursionError) as error:
            raise DamagedIndexError(f"{self.path / _POINTER} is damaged") from error
        return pointer

    def published(self, pointer: Pointer) -> Published:
        base = self.path / pointer.base if pointer.base else None
        return Published(self.path / pointer.database, base, pointer.format)

    def is_whole(self, pointer: Pointer) -> bool:
        try:
            return sum(os.lstat(path).st_size for path in self.published(pointer).paths) == pointer.size
        except OSError:
            return False

    def new_database(self, kind: Literal["index", "delta"]) -> Path:
        return self.path / f"{kind}-{os.urandom(8).hex()}.duckdb"

    def switch(self, pointer: Pointer) -> None:
        """Publish atomically, and remove the older databases. Their open readers go on undisturbed."""
        write_atomically(self.path / _POINTER, json.dumps(vars(pointer)).encode())
        files = self.published(pointer)
        kept = {path.name for path in (*files.paths, files.whole)}
        self.remove(lambda name: bool(_DATABASE.match(name)) and name not in kept)

    def remove(self, wanted: Callable[[str], bool]) -> None:
        """Remove files of ours by name. The folder may be the user's, so nothing else is touched."""
        for entry in self.path.iterdir():
            if _OURS.fullmatch(entry.name) and wanted(entry.name):
                if entry.is_dir() and not entry.is_symlink():
                    shutil.rmtree(entry, ignore_errors=True)
                else:
                    entry.unlink(missing_ok=True)

    def is_tracked(self) -> bool:
        """Whether git tracks files in the folder, as when it came with a clone. Git is not run: it runs hooks."""
        for folder in (self.root, *self.root.parents):
            git = folder / ".git"
            with contextlib.suppress(UnreadableError, ValueError):
                if git.is_file():
                    git = folder / os.fsdecode(read_bytes(git).partition(b":")[2].strip())
                if git.is_dir():
                    inside = os.fsencode(self.path.relative_to(folder)) + b"/"
                    listed = read_bytes(git / "index")
                    # Version 4 shortens each path by what it shares with the one before.
                    shortened = listed[4:8] == b"\0\0\0\4"
                    return (_POINTER.encode() in listed and inside[1:] in listed) if shortened else inside in listed
        return False

    @contextlib.contextmanager
    def writing(self, deadline: float, on_wait: Callable[[], None]) -> Iterator[None]:
        """Hold the one writer's lock, which the system frees if we die."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            if not os.access(self.path, os.W_OK):
                raise PermissionError(0, "Permission denied")
            if self.path.name == _FOLDER or not any(self.path.iterdir()):
                with contextlib.suppress(FileExistsError), (self.path / ".gitignore").open("x") as file:
                    file.write("*\n")
            lock = os.open(self.path / "writer.lock", os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
        except OSError as error:
            raise EdgewiseError(
                f"cannot write the index in {self.path}: {error.strerror}; set EDGEWISE_INDEX_DIR to a writable folder"
            ) from error
        try:
            while not _try_lock(lock):
                if time.monotonic() > deadline:
                    raise BusyError("another process is updating the index")
                on_wait()
                time.sleep(0.02)
            yield
        finally:
            os.close(lock)


def write_atomically(path: Path, data: bytes) -> None:
    draft = path.with_name(f"{path.name}.new")
    draft.unlink(missing_ok=True)
    with draft.open("xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def is_store(folder: Path) -> bool:
    """Whether it holds many repositories, as `edgewise fleet` wrote them. What comes with a clone is not trusted."""
    return os.path.lexists(folder / FLEET_MANIFEST) and not os.path.lexists(folder / ".git")


def find_root(start: Path) -> Path:
    """The project around a folder: the nearest with an index, or else the repository's top, or else the folder."""
    start = start.resolve()
    indexed = None
    if os.environ.get("EDGEWISE_INDEX_DIR"):
        with contextlib.suppress(EdgewiseError):
            pointer = IndexDirectory(start).pointer()
            indexed = pointer.root if pointer else None
    for folder in (start, *start.parents):
        if str(folder) == indexed or any(os.path.lexists(folder / name) for name in (_FOLDER, *_ROOT_MARKERS)):
            return folder
    return start
