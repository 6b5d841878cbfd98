"""Reads a repository's history and its index. No hook, filter or diff driver runs: see `workspace/git.py`."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from edgewise.errors import EdgewiseError, UsageError
from edgewise.workspace.git import GitProgram, complaint

_FILE_MODES = (b"100644", b"100755", b"100664")
_SUBMODULE_MODE = b"160000"
_STAGED = re.compile(
    rb"(?P<tag>\S) (?P<mode>\d+) (?P<blob>\w+) (?P<stage>\d)\t(?P<path>[^\0]*)\0"
    rb"\s*ctime: (?P<changed>\d+:\d+)\s*mtime: (?P<modified>\d+:\d+).*?size: (?P<size>\d+).*?\n",
    re.DOTALL,
)


class Tree(NamedTuple):
    """A commit's regular files with their object names and sizes, and its submodules with their commits."""

    files: dict[str, str]
    sizes: dict[str, int]
    submodules: dict[str, str]


class Staged(NamedTuple):
    """What git's index says of the working tree.

    `known` holds the object name of each file that git would not read: it is untouched since it was staged, lies
    outside a sparse checkout, or is marked as unchanged.
    """

    tracked: set[str]
    known: dict[str, str]
    submodules: dict[str, str]


class Git:
    """Paths are from `root`, which may lie below the repository's top."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._program = GitProgram(root)
        done = self._program.run("rev-parse", "--git-path", "index")
        if done.returncode:
            raise EdgewiseError(f"a diff needs a git repository at {root}: {complaint(done)}")
        self._index = root / os.fsdecode(done.stdout.removesuffix(b"\n"))

    def ends(self, revision: str) -> tuple[str | None, str | None]:
        """The two commits of `A`, `A..B` or `A...B`. None is nothing at the start, and the working tree at the end."""
        for dots in ("...", ".."):
            if dots in revision:
                old, new = (self._commit(each or "HEAD") for each in revision.split(dots, 1))
                if dots == "..":
                    return old, new
                done = self._program.run("merge-base", old, new)
                if done.returncode:
                    raise UsageError(f"the two sides of {revision} have no commit in common; is the clone shallow?")
                return done.stdout.decode().strip(), new
        if revision == "HEAD" and not self.has("HEAD"):
            return None, None
        return self._commit(revision), None

    def has(self, commit: str) -> bool:
        return not self._program.run("rev-parse", "--verify", "--quiet", f"{commit}^{{commit}}").returncode

    def submodule(self, path: str) -> "Git | None":
        """None unless it is checked out."""
        folder = self.root / path
        return Git(folder) if folder.resolve() == folder and os.path.lexists(folder / ".git") else None

    def tree(self, commit: str | None, *, sizes: bool = False) -> Tree:
        tree = Tree({}, {}, {})
        if commit is None:
            return tree
        options = ["--long"] if sizes else []
        for record in self._program.output("ls-tree", "-r", "-z", *options, commit).split(b"\0")[:-1]:
            description, _, name = record.partition(b"\t")
            mode, _, blob, *size = description.split()
            path = name.decode("utf-8", "replace")
            if not _is_plain(path):
                continue
            if mode == _SUBMODULE_MODE:
                tree.submodules[path] = blob.decode()
            elif mode in _FILE_MODES:
                tree.files[path] = blob.decode()
                tree.sizes[path] = int(size[0]) if size and size[0].isdigit() else 0
        return tree

    def staged(self) -> Staged:
        staged = Staged(set(), {}, {})
        written = self._index.stat().st_mtime_ns if self._index.exists() else 0
        for entry in _STAGED.finditer(self._program.output("ls-files", "--stage", "--debug", "-v", "-z")):
            path, blob = entry["path"].decode("utf-8", "replace"), entry["blob"].decode()
            if not _is_plain(path):
                continue
            if entry["mode"] == _SUBMODULE_MODE:
                staged.submodules[path] = blob
            elif entry["mode"] in _FILE_MODES:
                staged.tracked.add(path)
                is_left_alone = entry["tag"] == b"S" or entry["tag"].islower()
                if entry["stage"] == b"0" and (is_left_alone or self._is_untouched(path, entry, written)):
                    staged.known[path] = blob
        return staged

    def untracked(self) -> list[str]:
        """A repository that is nested without being a submodule ends in `/`."""
        listed = self._program.output("ls-files", "--others", "--exclude-standard", "-z")
        return [path for path in listed.decode("utf-8", "replace").split("\0")[:-1] if _is_plain(path.rstrip("/"))]

    def attributes(self, paths: Collection[str]) -> dict[str, dict[str, str]]:
        """The attributes that make each file differ from its object, other than in its line ends."""
        found: dict[str, dict[str, str]] = defaultdict(dict)
        if paths:
            question = "check-attr", "--stdin", "-z", "filter", "ident", "working-tree-encoding"
            answer = self._program.output(*question, given="".join(f"{path}\0" for path in paths).encode())
            words = answer.decode("utf-8", "replace").split("\0")
            for path, name, value in zip(words[::3], words[1::3], words[2::3], strict=False):
                if value not in ("unspecified", "unset") and (name != "filter" or self._has_filter(value)):
                    found[path][name] = value
        return found

    def read(self, blobs: Mapping[str, str]) -> dict[str, bytes]:
        """The bytes of files, given by path and object name."""
        if not blobs:
            return {}
        names = "".join(f"{blob}\n" for blob in blobs.values()).encode()
        data = self._program.output("cat-file", "--batch", given=names)
        contents, start = {}, 0
        for path in blobs:
            end = data.index(b"\n", start)
            size = data[start:end].rpartition(b" ")[2]
            if not size.isdigit():
                raise EdgewiseError(f"git lacks a version of {path}; is the clone partial?")
            start = end + int(size) + 2
            contents[path] = data[end + 1 : start - 1]
        return contents

    def _has_filter(self, name: str) -> bool:
        """Git passes over a filter that its configuration does not define."""
        keys = (f"filter.{name}.{step}" for step in ("clean", "process"))
        return any(not self._program.run("config", "--get", key).returncode for key in keys)

    def _is_untouched(self, path: str, entry: re.Match[bytes], index_written: int) -> bool:
        """As git decides it: a file that was modified as late as the index was written may have changed since."""
        try:
            status = os.lstat(f"{self.root}/{path}")
        except OSError:
            return False
        times = (b"%d:%d" % divmod(time, 10**9) for time in (status.st_ctime_ns, status.st_mtime_ns))
        is_as_staged = (*times, b"%d" % status.st_size) == entry.group("changed", "modified", "size")
        return is_as_staged and status.st_mtime_ns < index_written

    def _commit(self, revision: str) -> str:
        if revision.startswith("-") or not revision.isprintable():
            raise UsageError(f"{revision!r} is not a revision")
        done = self._program.run("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        commit = done.stdout.decode().strip()
        if done.returncode or not commit.isalnum():
            raise UsageError(f"git knows no commit {revision!r}")
        return commit


def is_blob(data: bytes, blob: str) -> bool:
    """Whether git's object of this name holds these bytes."""
    algorithm = "sha1" if len(blob) == 40 else "sha256"
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest() == blob


def _is_plain(path: str) -> bool:
    return {"", ".", "..", ".git", ".edgewise"}.isdisjoint(path.split("/"))
