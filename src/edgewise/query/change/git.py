"""Reads a repository's history. Only git's object store is asked, so no hook, filter or diff driver can run."""

import hashlib
import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from edgewise.errors import EdgewiseError, UsageError

_HARMLESS = ("--no-pager", "-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}")
# A partial clone would fetch what it lacks, through a command that its configuration names.
_OFFLINE = {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}
_FILE_MODES = (b"100644", b"100755", b"100664")


class Git:
    """Paths are from `root`, which may lie below the repository's top."""

    def __init__(self, root: Path) -> None:
        self._root = root
        folders = [folder for folder in os.get_exec_path() if os.path.isabs(folder)]
        program = shutil.which("git", path=os.pathsep.join(folders))
        if program is None:
            raise EdgewiseError("a diff needs git, which is not on the PATH")
        self._program = program
        done = self._run("rev-parse", "--git-dir")
        if done.returncode:
            raise EdgewiseError(f"a diff needs a git repository at {root}: {_complaint(done)}")

    def ends(self, revision: str) -> tuple[str | None, str | None]:
        """The two commits of `A`, `A..B` or `A...B`. None is nothing at the start, and the working tree at the end."""
        for dots in ("...", ".."):
            if dots in revision:
                old, new = (self._commit(each or "HEAD") for each in revision.split(dots, 1))
                if dots == "..":
                    return old, new
                done = self._run("merge-base", old, new)
                if done.returncode:
                    raise UsageError(f"the two sides of {revision} have no commit in common; is the clone shallow?")
                return done.stdout.decode().strip(), new
        if revision == "HEAD" and self._run("rev-parse", "--verify", "--quiet", "HEAD").returncode:
            return None, None
        return self._commit(revision), None

    def files(self, commit: str | None) -> dict[str, str]:
        """The object name of each regular file."""
        files = {}
        for record in self._output("ls-tree", "-r", "-z", commit).split(b"\0")[:-1] if commit else ():
            description, _, name = record.partition(b"\t")
            mode, _, blob = description.split()
            path = name.decode("utf-8", "replace")
            if mode in _FILE_MODES and {"", ".", "..", ".git", ".edgewise"}.isdisjoint(path.split("/")):
                files[path] = blob.decode()
        return files

    def read(self, blobs: Mapping[str, str]) -> dict[str, bytes]:
        """The bytes of files, given by path and object name."""
        data = self._output("cat-file", "--batch", given="".join(f"{blob}\n" for blob in blobs.values()).encode())
        contents, start = {}, 0
        for path in blobs:
            end = data.index(b"\n", start)
            size = data[start:end].rpartition(b" ")[2]
            if not size.isdigit():
                raise EdgewiseError(f"git lacks a version of {path}; is the clone partial?")
            start = end + int(size) + 2
            contents[path] = data[end + 1 : start - 1]
        return contents

    def _commit(self, revision: str) -> str:
        if revision.startswith("-") or not revision.isprintable():
            raise UsageError(f"{revision!r} is not a revision")
        done = self._run("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        commit = done.stdout.decode().strip()
        if done.returncode or not commit.isalnum():
            raise UsageError(f"git knows no commit {revision!r}")
        return commit

    def _output(self, *words: str, given: bytes = b"") -> bytes:
        done = self._run(*words, given=given)
        if done.returncode:
            raise EdgewiseError(f"git {words[0]} failed: {_complaint(done)}")
        return done.stdout

    def _run(self, *words: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        # Inside a git hook these are set, and relative to another folder.
        environment = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
        command = [self._program, *_HARMLESS, *words]
        return subprocess.run(command, cwd=self._root, env=environment | _OFFLINE, input=given, capture_output=True)


def is_blob(data: bytes, blob: str) -> bool:
    """Whether git's object of this name holds these bytes."""
    algorithm = "sha1" if len(blob) == 40 else "sha256"
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest() == blob


def _complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    return done.stderr.decode("utf-8", "replace").strip().partition("\n")[0].removeprefix("fatal: ")
