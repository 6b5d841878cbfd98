"""The one way to run git, such that nothing of an untrusted repository runs.

Hooks, the file system monitor and fetching are switched off here. Filters and diff drivers cannot be, as the
repository names them, so use no command that reads the working tree's contents (`status`, `diff`, `ls-files -m`).
"""

import os
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path

from edgewise.errors import EdgewiseError

_HARMLESS = (
    "--no-pager",
    *("-c", "core.fsmonitor=false"),
    *("-c", f"core.hooksPath={os.devnull}"),
    # A clone can carry a folder that looks like a bare repository, with a configuration of its own.
    *("-c", "safe.bareRepository=explicit"),
)
# A partial clone would fetch what it lacks, through a command that its configuration names.
_OFFLINE = {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}
# Inside a git hook these are set, and belong to another folder or repository.
_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX")


class NoGitError(EdgewiseError):
    def __init__(self) -> None:
        super().__init__("git is not on the PATH, outside the repository")


class GitProgram:
    """Git, run in a folder, which need not be a repository's top. Raises `NoGitError`.

    It reaches no other machine, unless `variables` of its environment allow that.
    """

    def __init__(self, folder: Path, variables: Mapping[str, str] = _OFFLINE) -> None:
        self.folder = folder
        real = Path(os.path.realpath(folder))
        untrusted = [real, *repositories_around(real)]

        def is_outside(path: str) -> bool:
            return os.path.isabs(path) and not any(map(Path(os.path.realpath(path)).is_relative_to, untrusted))

        candidates = (os.path.join(place, "git") for place in os.get_exec_path())
        programs = (path for path in candidates if os.path.isfile(path) and os.access(path, os.X_OK))
        program = next((path for path in programs if is_outside(path) and is_outside(os.path.dirname(path))), None)
        if program is None:
            raise NoGitError
        self._program = program
        inherited = {name: value for name, value in os.environ.items() if name not in _PLACES}
        # The program may be a script that looks for the real one.
        self._environment = {**inherited, **variables, "PATH": os.pathsep.join(filter(is_outside, os.get_exec_path()))}

    def start(self, *words: str) -> "subprocess.Popen[bytes]":
        """For commands that run side by side. All three streams are pipes."""
        command, pipe = [self._program, *_HARMLESS, *words], subprocess.PIPE
        return subprocess.Popen(command, cwd=self.folder, env=self._environment, stdin=pipe, stdout=pipe, stderr=pipe)

    def run(self, *words: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        return finish(self.start(*words), given)

    def output(self, *words: str, given: bytes = b"") -> bytes:
        """Raises `EdgewiseError` if the command fails."""
        done = self.run(*words, given=given)
        if done.returncode:
            raise EdgewiseError(f"git {words[0]} failed: {complaint(done)}")
        return done.stdout


def finish(process: "subprocess.Popen[bytes]", given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    with process:
        output, errors = process.communicate(given)
    return subprocess.CompletedProcess(process.args, process.returncode, output, errors)


def complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    return done.stderr.decode("utf-8", "replace").strip().partition("\n")[0].removeprefix("fatal: ")


def repositories_around(folder: Path) -> Iterator[Path]:
    """The tops of the checkouts that a folder lies in, innermost first."""
    return (top for top in (folder, *folder.parents) if os.path.lexists(top / ".git"))
