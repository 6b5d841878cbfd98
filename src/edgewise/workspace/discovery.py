"""Which files belong to a project, and which are left out and why."""

import contextlib
import errno
import os
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from edgewise.workspace.ignore import Patterns, is_ignored, patterns
from edgewise.workspace.settings import Settings
from edgewise.workspace.source import UnreadableError, digest, read_source

_NEVER_SOURCE = frozenset({".git", ".hg", ".svn", ".jj", ".edgewise", "__pycache__"})
_DEPENDENCY_FOLDERS = frozenset({"node_modules", "site-packages", "bower_components"})
_MARKERS = {"pyvenv.cfg": "virtual environment", "conda-meta": "conda environment", "CACHEDIR.TAG": "cache folder"}
_FINE_CLOCK_NS = 20_000_000
_COARSE_CLOCK_NS = 2_000_000_000


class Found(NamedTuple):
    """A source file. `stamp` changes whenever the file does; it is empty while it could not show a further edit."""

    language: str
    stamp: str


@dataclass
class Listing:
    """One walk of the root. `project_files` are the likes of `pyproject.toml`.

    `lost` are the skipped paths that hold source which was meant to be indexed. `others` are the project's files of
    no known language, such as templates and manifests; none has been read, so some are binary or large.
    """

    files: dict[str, Found] = field(default_factory=dict)
    project_files: list[str] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    lost: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    others: list[str] = field(default_factory=list)

    @cached_property
    def is_settled(self) -> bool:
        """Whether every stamp can be relied on."""
        return all(found.stamp for found in self.files.values())

    @cached_property
    def digest(self) -> bytes:
        stamps = [f"{path}\0{found.stamp}" for path, found in self.files.items()]
        reasons = [f"{path}\0{reason}" for path, reason in self.skipped.items()]
        return digest("\0".join(sorted(stamps + reasons)).encode())

    @cached_property
    def languages(self) -> set[str]:
        return {found.language for found in self.files.values()}


def stamp_of(status: os.stat_result) -> str:
    coarse = status.st_ctime_ns % 1_000_000_000 == 0
    if abs(time.time_ns() - status.st_ctime_ns) < (_COARSE_CLOCK_NS if coarse else _FINE_CLOCK_NS):
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def discover(
    root: Path,
    settings: Settings,
    language_of: Callable[[str], str | None],
    is_project_file: Callable[[str], bool],
    index_directory: Path,
) -> Listing:
    """Walk the root without following links. Both callables take a file's name."""
    walk = _Walk(root, settings, language_of, is_project_file, str(index_directory))
    waiting = [("", walk.with_ignore_file((), ".git/info/exclude", ""))]
    while waiting:
        waiting += walk.folder(*waiting.pop())
    files = walk.listing.files
    if just_written := [path for path, found in files.items() if not found.stamp]:
        # Once the clock has moved on, a further edit is sure to change the stamp.
        time.sleep(_FINE_CLOCK_NS / 1e9)
        for path in just_written:
            with contextlib.suppress(OSError):
                files[path] = Found(files[path].language, stamp_of(os.lstat(root / path)))
    return walk.listing


class _Walk:
    def __init__(
        self,
        root: Path,
        settings: Settings,
        language_of: Callable[[str], str | None],
        is_project_file: Callable[[str], bool],
        index_directory: str,
    ) -> None:
        self.root = root
        self.prefix = os.path.join(root, "")
        self.settings = settings
        self.language_of = language_of
        self.is_project_file = is_project_file
        self.index_directory = index_directory
        self.include = patterns("\n".join(settings.include)) if settings.include else None
        self.exclude = patterns("\n".join(settings.exclude)) if settings.exclude else None
        self.listing = Listing()

    def with_ignore_file(self, outer: tuple[Patterns, ...], path: str, folder: str) -> tuple[Patterns, ...]:
        try:
            own = patterns(read_source(self.root, path).text, folder)
        except UnreadableError:
            return outer
        return (*outer, own) if own else outer

    def folder(self, folder: str, ignores: tuple[Patterns, ...]) -> list[tuple[str, tuple[Patterns, ...]]]:
        """Take in one folder's files, and return its subfolders."""
        try:
            with os.scandir(self.prefix + folder) as scan:
                entries = {entry.name: entry for entry in scan}
        except OSError as error:
            self.skip(folder or "./", f"cannot be read: {error.strerror}", lost=True)
            return []
        self.listing.folders.append(folder)
        if folder and (reason := self.foreign(folder, entries)):
            self.skip(folder, reason)
            return []
        if ".gitignore" in entries:
            ignores = self.with_ignore_file(ignores, folder + ".gitignore", folder)
        inner = []
        for name, entry in entries.items():
            path = folder + name
            if entry.is_dir(follow_symlinks=False):
                if name in _NEVER_SOURCE or entry.path == self.index_directory:
                    continue
                if name in _DEPENDENCY_FOLDERS:
                    self.skip(path + "/", "installed dependencies")
                elif self.admits(path + "/", ignores):
                    inner.append((path + "/", ignores))
            elif language := self.language_of(name):
                if self.admits(path, ignores):
                    self.source_file(path, entry, language)
            elif entry.is_symlink() and not os.path.isfile(entry.path):
                if self.admits(path, ignores):
                    self.skip(path, self.link_reason(entry.path))
                continue
            elif entry.is_file(follow_symlinks=False) and name != ".git" and not is_ignored(path, ignores):
                self.listing.others.append(path)
            if self.is_project_file(name) and os.path.isfile(entry.path):
                self.project_file(path, entry)
        return inner

    def foreign(self, folder: str, names: Collection[str]) -> str | None:
        """Why a folder with these entries is not the project's own source."""
        for marker, reason in _MARKERS.items():
            if marker in names:
                return reason
        if f"/{folder}".endswith("/vendor/") and ("modules.txt" in names or "autoload.php" in names):
            return "installed dependencies"
        is_vendored = "/vendor/" in f"/{folder}"[:-1] and not (self.include and self.include.verdict(folder))
        if is_vendored and any(name.endswith(".min.js") for name in names):
            return "a vendored build of a library"
        if ".git" in names:
            try:
                if "/worktrees/" in read_source(self.root, folder + ".git").text.replace("\\", "/"):
                    return "nested git worktree"
            except UnreadableError:
                return None
        return None

    def admits(self, path: str, ignores: tuple[Patterns, ...]) -> bool:
        if not path.isascii() and _printable(path) != path:
            self.skip(path, "its name is not valid UTF-8", lost=True)
        elif "::" in path:
            self.skip(path, "its name holds `::`, which ends the path in a symbol's id", lost=True)
        elif self.exclude and is_ignored(path, (self.exclude,)):
            self.skip(path, "matches the exclude setting")
        elif ignores and is_ignored(path, ignores):
            self.skip(path, "ignored by .gitignore")
        elif self.include and not path.endswith("/") and not self.include.verdict(path):
            self.skip(path, "outside the include setting")
        else:
            return True
        return False

    def source_file(self, path: str, entry: os.DirEntry[str], language: str) -> None:
        if not entry.is_file(follow_symlinks=False):
            self.skip(path, self.link_reason(entry.path) if entry.is_symlink() else "not a regular file")
            return
        try:
            status = entry.stat(follow_symlinks=False)
        except OSError as error:
            self.skip(path, f"cannot be read: {error.strerror}", lost=True)
            return
        if status.st_size > self.settings.max_file_megabytes * 2**20:
            self.skip(path, f"larger than {self.settings.max_file_megabytes:g} MB (max_file_megabytes)", lost=True)
        else:
            self.listing.files[path] = Found(language, stamp_of(status))

    def project_file(self, path: str, entry: os.DirEntry[str]) -> None:
        try:
            status = entry.stat()
        except OSError:
            return
        if _printable(path) == path and status.st_size <= self.settings.max_file_megabytes * 2**20:
            self.listing.project_files.append(path)

    def link_reason(self, link: str) -> str:
        try:
            os.stat(link)
        except OSError as error:
            return "link loop" if error.errno == errno.ELOOP else "dangling link"
        target = Path(os.path.realpath(link))
        if not target.is_relative_to(self.root):
            return "link out of the root"
        if Path(link).is_relative_to(target):
            return "link loop"
        return f"link to {_printable(target.relative_to(self.root).as_posix())}"

    def skip(self, path: str, reason: str, lost: bool = False) -> None:
        self.listing.skipped[_printable(path)] = reason
        if lost:
            self.listing.lost.append(_printable(path))


def _printable(path: str) -> str:
    return os.fsencode(path).decode("utf-8", "backslashreplace")
