"""Which files belong to a project, and which are left out and why."""

import contextlib
import errno
import os
import stat
import time
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from edgewise.workspace.census import take_census
from edgewise.workspace.ignore import patterns
from edgewise.workspace.settings import Settings
from edgewise.workspace.source import digest

_NEVER_SOURCE = frozenset({".git", ".hg", ".svn", ".jj", ".edgewise", "__pycache__", "", ".", ".."})
_DEPENDENCY_FOLDERS = frozenset({"node_modules", "site-packages", "bower_components"})
PRUNED_NAMES = sorted((_NEVER_SOURCE | _DEPENDENCY_FOLDERS) - {"", ".", ".."})
_MARKERS = {"pyvenv.cfg": "virtual environment", "conda-meta": "conda environment", "CACHEDIR.TAG": "cache folder"}
# By its folder's name, the file in which a package manager lists what it has copied there.
_RECEIPTS = {
    "vendor": ("modules.txt", "autoload.php"),
    "node_modules": (".package-lock.json", ".modules.yaml", ".yarn-integrity"),
}
_INSTALLED = "installed dependencies"
_IGNORED = "ignored by .gitignore"
_EXCLUDED = "matches the exclude setting"
_NOT_INCLUDED = "outside the include setting"
_SHEBANG_BYTES = 200
_FINE_CLOCK_NS = 20_000_000
_COARSE_CLOCK_NS = 2_000_000_000


class Found(NamedTuple):
    """A source file. `stamp` changes whenever the file does; it is empty while it could not show a further edit."""

    language: str
    stamp: str


@dataclass
class Listing:
    """The root's files at one time. `project_files` are the likes of `pyproject.toml`. A folder's path ends in `/`.

    `lost` are the skipped paths that hold source which was meant to be indexed. `absent` are the tracked paths that a
    sparse checkout leaves out. `repositories` are the submodules and other nested checkouts. `closed` are the folders
    whose untracked files are left out. `foreign` files turned out not to be of the language that their name suggests.
    `sniffed` has the language that a file's content showed, if any, by its stamp and path.
    """

    root: Path
    find_others: Callable[[], list[str]]
    files: dict[str, Found] = field(default_factory=dict)
    project_files: list[str] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    lost: list[str] = field(default_factory=list)
    absent: set[str] = field(default_factory=set)
    repositories: list[str] = field(default_factory=list)
    closed: set[str] = field(default_factory=set)
    foreign: list[str] = field(default_factory=list)
    sniffed: dict[str, str] = field(default_factory=dict)

    @cached_property
    def others(self) -> list[str]:
        """The files of no known language, such as templates, sorted. None was read, so some are binary or large."""
        return sorted([*self.find_others(), *self.foreign])

    @cached_property
    def left_out(self) -> list[str]:
        """The skipped files and folders that are the project's own, and that a compiler would read."""
        return [path for path, reason in self.skipped.items() if reason in (_IGNORED, _EXCLUDED, _NOT_INCLUDED)]

    @cached_property
    def folders(self) -> list[str]:
        """Every folder in which a change may alter the listing, empty ones too. They are found when first asked for."""
        found, waiting = set(), [""]
        while waiting:
            folder = waiting.pop()
            with contextlib.suppress(OSError), os.scandir(os.path.join(self.root, folder)) as scan:
                found.add(folder)
                inner = (entry for entry in scan if entry.is_dir(follow_symlinks=False))
                paths = (f"{folder}{entry.name}/" for entry in inner if entry.name not in PRUNED_NAMES)
                waiting += [path for path in paths if path not in self.closed]
        for path in self.files:
            while (path := _folder_of(path)) not in found and path:
                found.add(path)
        return sorted(found)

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
    language_of_script: Callable[[bytes], str | None] | None = None,
) -> Listing:
    """List the root without following links. The callables take a file's name, its path and its first bytes."""
    finder = _Finder(root, settings, language_of, is_project_file, index_directory, language_of_script)
    files = finder.listing.files
    if just_written := [path for path, found in files.items() if not found.stamp]:
        # Once the clock has moved on, a further edit is sure to change the stamp.
        time.sleep(_FINE_CLOCK_NS / 1e9)
        for path in just_written:
            with contextlib.suppress(OSError):
                files[path] = Found(files[path].language, stamp_of(os.lstat(root / path)))
    return finder.listing


class _Finder:
    def __init__(
        self,
        root: Path,
        settings: Settings,
        language_of: Callable[[str], str | None],
        is_project_file: Callable[[str], bool],
        index_directory: Path,
        language_of_script: Callable[[bytes], str | None] | None,
    ) -> None:
        self._root = root
        self._prefix = os.path.join(root, "")
        self._settings = settings
        self._language_of = language_of
        self._language_of_script = language_of_script
        self._is_project_file = is_project_file
        self._index_folder = os.path.join(index_directory, "").removeprefix(self._prefix)
        self._include = patterns("\n".join(settings.include)) if settings.include else None
        self._exclude = patterns("\n".join(settings.exclude)) if settings.exclude else None
        # Whether a folder's untracked files may be taken, and the same for its tracked ones.
        self._open: tuple[dict[str, bool], dict[str, bool]] = {"": True}, {"": True}
        self._others: list[tuple[str, bool]] = []
        self._libraries: tuple[str, ...] = ()
        self.listing = Listing(root, self._admitted_others)
        self._take_all()

    def _take_all(self) -> None:
        census = take_census(self._root, PRUNED_NAMES, lambda folder, names: not self._is_open(folder, False, names))
        self.listing.absent, self.listing.repositories = census.absent, census.repositories
        self._libraries = self._vendored_builds(census.untracked)
        for path in census.tracked:
            self._take(path, True, path in census.links)
        for path in census.untracked:
            self._take(path, False, path in census.links)
        for path in census.ignored:
            self._take_ignored(path)
        for folder in census.worktrees:
            self._close(folder, "nested git worktree")
        for folder, reason in census.troubles.items():
            if self._is_open(folder, False):
                self._skip(folder or "./", reason, lost=True)

    def _take(self, path: str, is_tracked: bool, is_link: bool) -> None:
        start = path.rfind("/") + 1
        folder, name = path[:start], path[start:]
        language = self._language_of(name)
        if self._is_project_file(path) and self._is_open(folder, is_tracked):
            self._project_file(path)
        if not language and "." not in name and self._is_open(folder, is_tracked):
            language = self._script_language(path)
        if language:
            is_library = not is_tracked and path.startswith(self._libraries) and name.endswith(".js")
            if not is_library and self._is_open(folder, is_tracked) and self._admits(path):
                self._source_file(path, language)
        elif is_link:
            if not os.path.isfile(self._prefix + path) and self._is_open(folder, is_tracked) and self._admits(path):
                self._skip(path, self._link_reason(path))
        else:
            self._others.append((path, is_tracked))

    def _take_ignored(self, path: str) -> None:
        folder, name = _split(path)
        if path.endswith("/"):
            if self._is_open(path, False):
                self._close(path, _IGNORED)
        elif self._is_open(folder, False):
            if self._language_of(name):
                self._skip(path, _IGNORED)
            if self._is_project_file(path):
                self._project_file(path)

    def _admitted_others(self) -> list[str]:
        # What is learnt of folders now must not alter a listing that is in use.
        self.listing = Listing(self._root, list)
        paths = [path for path, is_tracked in self._others if self._is_open(_folder_of(path), is_tracked)]
        paths = [path for path in paths if _printable(path) == path and os.path.isfile(self._prefix + path)]
        return [path for path in paths if not (self._exclude and self._exclude.own_verdict(path))]

    def _is_open(self, folder: str, is_tracked: bool, names: Collection[str] = ()) -> bool:
        """Whether files of a folder may be taken. `names` are those in it, where they have been read already."""
        known = self._open[is_tracked]
        if folder not in known:
            outer, name = _split(folder)
            known[folder] = False
            if self._is_open(outer, is_tracked) and name not in _NEVER_SOURCE and folder != self._index_folder:
                reason = self._reason_to_close(folder, name, is_tracked, names)
                if reason is not None:
                    self._close(folder, reason)
                known[folder] = reason is None
            elif folder == self._index_folder:
                self.listing.closed.add(folder)
        return known[folder]

    def _reason_to_close(self, folder: str, name: str, is_tracked: bool, names: Collection[str]) -> str | None:
        def holds(entry: str) -> bool:
            return entry in names if names else os.access(self._prefix + folder + entry, os.F_OK)

        if any(map(holds, _RECEIPTS.get(name, ()))) or (name in _DEPENDENCY_FOLDERS and not is_tracked):
            return _INSTALLED
        if self._exclude and self._exclude.own_verdict(folder):
            return _EXCLUDED
        if is_tracked:
            # Git's index may name files in a folder that has become a link since.
            return self._link_reason(folder[:-1]) if os.path.islink(self._prefix + folder[:-1]) else None
        return next((reason for marker, reason in _MARKERS.items() if holds(marker)), None)

    def _vendored_builds(self, untracked: Iterable[str]) -> tuple[str, ...]:
        """The folders below a `vendor` that hold a script with its minified twin. Only their scripts are left out."""
        twins = (path for path in untracked if path.endswith(".min.js") and "/vendor/" in f"/{_folder_of(path)}"[:-1])
        folders = {_folder_of(path) for path in twins if os.path.exists(f"{self._prefix}{path[:-7]}.js")}
        folders = {each for each in folders if self._is_open(each, False)}
        folders = {each for each in folders if not (self._include and self._include.verdict(each))}
        for folder in folders:
            self._skip(folder, "a vendored build of a library")
        return tuple(folders)

    def _admits(self, path: str) -> bool:
        if not path.isascii() and _printable(path) != path:
            self._skip(path, "its name is not valid UTF-8", lost=True)
        elif "::" in path:
            self._skip(path, "its name holds `::`, which ends the path in a symbol's id", lost=True)
        elif self._exclude and self._exclude.own_verdict(path):
            self._skip(path, _EXCLUDED)
        elif self._include and not self._include.verdict(path):
            self._skip(path, _NOT_INCLUDED)
        else:
            return True
        return False

    def _script_language(self, path: str) -> str | None:
        if self._language_of_script:
            with contextlib.suppress(OSError):
                if stat.S_ISREG(os.lstat(self._prefix + path).st_mode):
                    with open(self._prefix + path, "rb", buffering=0) as file:
                        return self._language_of_script(file.read(_SHEBANG_BYTES))
        return None

    def _source_file(self, path: str, language: str) -> None:
        try:
            status = os.lstat(self._prefix + path)
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError as error:
            self._skip(path, f"cannot be read: {error.strerror}", lost=True)
            return
        megabytes = self._settings.max_file_megabytes
        if not stat.S_ISREG(status.st_mode):
            self._skip(path, self._link_reason(path) if stat.S_ISLNK(status.st_mode) else "not a regular file")
        elif status.st_size > megabytes * 2**20:
            self._skip(path, f"larger than {megabytes:g} MB (max_file_megabytes)", lost=True)
        else:
            self.listing.files[path] = Found(language, stamp_of(status))

    def _project_file(self, path: str) -> None:
        with contextlib.suppress(OSError):
            status = os.stat(self._prefix + path)
            is_small = status.st_size <= self._settings.max_file_megabytes * 2**20
            if stat.S_ISREG(status.st_mode) and is_small and _printable(path) == path:
                self.listing.project_files.append(path)

    def _link_reason(self, path: str) -> str:
        link = self._prefix + path
        try:
            os.stat(link)
        except OSError as error:
            return "link loop" if error.errno == errno.ELOOP else "dangling link"
        target = Path(os.path.realpath(link))
        if not target.is_relative_to(self._root):
            return "link out of the root"
        if Path(link).is_relative_to(target):
            return "link loop"
        return f"link to {_printable(target.relative_to(self._root).as_posix())}"

    def _close(self, folder: str, reason: str) -> None:
        self.listing.closed.add(folder)
        self._skip(folder, reason)

    def _skip(self, path: str, reason: str, lost: bool = False) -> None:
        self.listing.skipped[_printable(path)] = reason
        if lost:
            self.listing.lost.append(_printable(path))


def _split(path: str) -> tuple[str, str]:
    """The folder around a file or folder, and its name."""
    start = path.rfind("/", 0, -1) + 1
    return path[:start], path[start:].removesuffix("/")


def _folder_of(path: str) -> str:
    return path[: path.rfind("/", 0, -1) + 1]


def _printable(path: str) -> str:
    return path if path.isascii() else os.fsencode(path).decode("utf-8", "backslashreplace")
