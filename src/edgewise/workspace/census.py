"""The files below a root, as git sees them: tracked, untracked or ignored.

A checkout is listed by git itself. A folder outside any is walked, and git reads its ignore files all the same.
Paths are from the root, and a folder's ends in `/`.
"""

import contextlib
import os
import re
import subprocess
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from edgewise.workspace.git import GitProgram, NoGitError, complaint, finish, repositories_around
from edgewise.workspace.ignore import patterns
from edgewise.workspace.source import UnreadableError, plain_stamp, read_source

_UNTRACKED = ("ls-files", "-z", "--others", "--exclude-standard")
_IGNORED = (*_UNTRACKED, "--ignored", "--directory")
# The tag that says whether the file is checked out, its mode, its object and stage, and its path.
_ENTRY = re.compile(r"(.) (\d+) [^\t]*\t([^\0]*)\0")
_UNOPENED = re.compile(r"could not open directory '(.*)': (.*)")
_SUBMODULE, _LINK = "160000", "120000"

IsPruned = Callable[[str, Collection[str]], bool]
"""Whether nothing is wanted of a folder, given the names in it where they are known."""


@dataclass
class Census:
    """`tracked` may hold files that were deleted. `absent` are the tracked paths that a sparse checkout leaves out.

    `ignored` holds no path below one of its folders. `repositories` are the submodules and other nested checkouts.
    `troubles` are the folders that were not listed as git would list them, with the reason.
    """

    tracked: list[str] = field(default_factory=list)
    untracked: list[str] = field(default_factory=list)
    links: set[str] = field(default_factory=set)
    absent: set[str] = field(default_factory=set)
    ignored: list[str] = field(default_factory=list)
    repositories: list[str] = field(default_factory=list)
    worktrees: list[str] = field(default_factory=list)
    troubles: dict[str, str] = field(default_factory=dict)


def take_census(root: Path, pruned_names: Collection[str], is_pruned: IsPruned) -> Census:
    """What is untracked in a folder of one of the names counts as ignored. `is_pruned` only saves work."""
    taker = _Taker(root, pruned_names, is_pruned)
    if not any(repositories_around(root)) or not taker.checkout(""):
        taker.walk("")
    return taker.census


class ControlFiles:
    """Git's index, settings and ignore files, which alter a census from outside the folders that it lists."""

    def __init__(self, root: Path, folders: Collection[str]) -> None:
        home = Path(os.path.expanduser("~"))
        settings = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "git")
        self._paths = [home / ".gitconfig", settings / "config", settings / "ignore"]
        self._paths += [folder / name for folder in root.parents for name in (".gitignore", ".git/HEAD")]
        wanted = [word for name in ("index", "config", "info/exclude") for word in ("--git-path", name)]
        for folder in folders:
            if not folder or os.path.lexists(os.path.join(root, folder, ".git")):
                with contextlib.suppress(NoGitError, OSError):
                    git = GitProgram(root / folder)
                    for words in (("rev-parse", *wanted), ("config", "--path", "core.excludesFile")):
                        self._paths += [root / folder / os.fsdecode(p) for p in git.run(*words).stdout.splitlines()]
        self._stamps = list(map(plain_stamp, self._paths))

    def have_changed(self) -> bool:
        return self._stamps != list(map(plain_stamp, self._paths))


class _Taker:
    def __init__(self, root: Path, pruned_names: Collection[str], is_pruned: IsPruned) -> None:
        self.census = Census()
        self._root = root
        self._pruned_names = pruned_names
        self._pruning = [f"--exclude={name}/" for name in pruned_names]
        self._is_pruned = is_pruned

    def checkout(self, folder: str) -> bool:
        """Take in what git lists in a folder. False if git cannot, or ignores the whole folder."""
        census = self.census
        try:
            git = GitProgram(self._root / folder)
        except NoGitError:
            return False
        commands = ("ls-files", "-z", "-t", "--stage"), (*_UNTRACKED, *self._pruning), (*_IGNORED, *self._pruning)
        staged, untracked, ignored = map(finish, [git.start(*command) for command in commands])
        if staged.returncode or untracked.returncode:
            reason = complaint(staged if staged.returncode else untracked)
            if not reason.startswith(("not a git repository", "invalid gitfile")):
                census.troubles[folder] = f"git cannot tell which files it tracks: {reason}"
            return False
        is_top = os.path.lexists(self._root / folder / ".git")
        if not (is_top or staged.stdout or untracked.stdout):
            return False
        nested = self._take_tracked(folder, os.fsdecode(staged.stdout))
        others = _paths(folder, untracked)
        census.untracked += [path for path in others if not path.endswith("/")]
        census.links.update(path for path in others if os.path.islink(os.path.join(self._root, path)))
        census.ignored += _outermost(path for path in _paths(folder, ignored) if path != f"{folder}./")
        for path, reason in _UNOPENED.findall(os.fsdecode(untracked.stderr)):
            census.troubles[folder + path] = f"cannot be read: {reason}"
        for inner in nested + [path for path in others if path.endswith("/")]:
            if self._is_pruned(inner, ()) or not os.path.isdir(self._root / inner):
                continue
            if not self._nested_checkout(inner):
                self.walk(inner)
        return True

    def _take_tracked(self, folder: str, listed: str) -> list[str]:
        """Returns the submodules."""
        census, submodules = self.census, []
        # During a merge, a path is listed once for each side.
        for path, (tag, mode) in {folder + path: (tag, mode) for tag, mode, path in _ENTRY.findall(listed)}.items():
            if tag == "S" and not os.path.lexists(self._root / path):
                census.absent.add(path)
            elif mode == _SUBMODULE:
                submodules.append(f"{path}/")
            else:
                census.tracked.append(path)
                if mode == _LINK:
                    census.links.add(path)
        return [path for path in submodules if _is_below(self._root, path)]

    def _nested_checkout(self, folder: str) -> bool:
        if not os.path.lexists(self._root / folder / ".git"):
            return False
        with contextlib.suppress(UnreadableError):
            if re.search(r"[/\\]worktrees[/\\][^/\\]+$", read_source(self._root, f"{folder}.git").text.strip()):
                self.census.worktrees.append(folder)
                return True
        is_listed = self.checkout(folder)
        if is_listed:
            self.census.repositories.append(folder)
        return is_listed

    def walk(self, top: str) -> None:
        """Take in a folder that is part of no checkout."""
        census = self.census
        waiting: list[tuple[str, Callable[[str], bool] | None]] = [(top, None)]
        while waiting:
            folder, is_ignored = waiting.pop()
            try:
                with os.scandir(os.path.join(self._root, folder)) as scan:
                    entries = {entry.name: entry for entry in scan}
            except OSError as error:
                census.troubles[folder] = f"cannot be read: {error.strerror}"
                continue
            if folder and self._is_pruned(folder, entries):
                continue
            if entries.pop(".git", None) is not None and folder != top and self._nested_checkout(folder):
                continue
            if is_ignored is None and ".gitignore" in entries:
                is_ignored = self._ignore_rules(folder)
            for name, entry in entries.items():
                is_folder = entry.is_dir(follow_symlinks=False)
                path = f"{folder}{name}/" if is_folder else folder + name
                if (is_folder and name in self._pruned_names) or (is_ignored and is_ignored(path)):
                    census.ignored.append(path)
                elif not is_folder:
                    census.untracked.append(path)
                    if entry.is_symlink():
                        census.links.add(path)
                else:
                    waiting.append((path, is_ignored))

    def _ignore_rules(self, folder: str) -> Callable[[str], bool]:
        """What the ignore files in a folder and below it say. Git answers, lent an empty repository."""
        import tempfile

        with contextlib.suppress(NoGitError, OSError), tempfile.TemporaryDirectory() as empty:
            git = GitProgram(self._root / folder)
            Path(empty, "HEAD").write_text("ref: refs/heads/main\n")
            for name in ("objects", "refs"):
                Path(empty, name).mkdir()
            lent = f"--git-dir={empty}", "--work-tree=.", "-c", f"core.excludesFile={os.devnull}"
            done = git.run(*lent, *_IGNORED, *self._pruning)
            if not done.returncode:
                return set(_paths(folder, done)).__contains__
        return _RulesWithoutGit(self._root, folder).is_ignored


class _RulesWithoutGit:
    """For a machine that has no git. The library differs from git on a few rare patterns."""

    def __init__(self, root: Path, top: str) -> None:
        self._root = root
        self._top = top
        self._texts: dict[str, str] = {}

    def is_ignored(self, path: str) -> bool:
        folder = path
        while folder != self._top:
            folder = folder[: folder.rfind("/", 0, -1) + 1]
            if (verdict := patterns(self._text(folder)).own_verdict(path[len(folder) :])) is not None:
                return verdict
        return False

    def _text(self, folder: str) -> str:
        if folder not in self._texts:
            self._texts[folder] = ""
            for name in (".git/info/exclude", ".gitignore"):
                with contextlib.suppress(UnreadableError):
                    self._texts[folder] += read_source(self._root, folder + name).text + "\n"
        return self._texts[folder]


def _paths(folder: str, done: subprocess.CompletedProcess[bytes]) -> list[str]:
    return [folder + path for path in os.fsdecode(done.stdout).split("\0")[:-1]]


def _outermost(paths: Iterator[str]) -> list[str]:
    """Git names a folder that is not ignored itself, but holds only ignored files, and then those files too."""
    listed = sorted(paths)
    inner = zip(listed, [*listed[1:], ""], strict=False)
    return [path for path, following in inner if not (path.endswith("/") and following.startswith(path))]


def _is_below(root: Path, folder: str) -> bool:
    """Whether a folder is reached without a link. Git's index may name one that has become a link since."""
    return os.path.realpath(root / folder) == os.path.join(os.path.realpath(root), folder.rstrip("/"))
