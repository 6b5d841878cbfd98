"""Where a repository comes from: a folder, or a git URL that the user has named."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from edgewise.errors import EdgewiseError, UsageError
from edgewise.fleet.store import is_url, without_secrets
from edgewise.workspace.git import GitProgram, NoGitError, complaint

_SCP_LIKE = re.compile(r"[\w.-]+@[\w.-]+:")
_NAMED = re.compile(r"([\w.-]+)=(.+)", re.DOTALL)
# Of git's transports, the others run a command. Large files are no source.
_FETCHING = {"GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh", "GIT_TERMINAL_PROMPT": "0", "GIT_LFS_SKIP_SMUDGE": "1"}
_STALLED = ("-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=120")


class Origin(NamedTuple):
    """`name` is the repository's top folder in the store."""

    name: str
    source: str

    @property
    def is_git_url(self) -> bool:
        return _is_git_url(self.source)

    def is_at(self, root: Path) -> bool:
        return not self.is_git_url and Path(os.path.realpath(self.source)) == root

    @property
    def shown(self) -> str:
        return without_secrets(self.source)


def origin_of(given: str) -> Origin:
    """From `SOURCE` or `NAME=SOURCE`."""
    named = None if os.path.exists(given) else _NAMED.fullmatch(given)
    source = named[2] if named else given
    if not source:
        raise UsageError("a repository's folder or URL is empty")
    source = source if _is_git_url(source) else os.path.abspath(os.path.expanduser(source))
    if os.path.isfile(f"{source}/HEAD") and os.path.isdir(f"{source}/objects"):
        source = Path(source).as_uri()
    last = re.split("[/:]", source.rstrip("/").removesuffix("/.git"))[-1]
    name = named[1] if named else last.removesuffix(".git")
    if not name.strip(".") or not name.isprintable() or not {"\\", '"'}.isdisjoint(name):
        raise UsageError(f"{name!r} cannot be a repository's name; give one, as NAME={without_secrets(source)}")
    return Origin(name, source)


def _is_git_url(source: str) -> bool:
    return is_url(source) or bool(_SCP_LIKE.match(source))


def remote_state(origin: Origin, scratch: Path) -> str:
    """The commit of the default branch, with the tags that point at it."""
    listed = _fetch(origin, scratch, "ls-remote", "--", origin.source, "HEAD", "refs/tags/*").splitlines()
    head = next((line.split()[0] for line in listed if line.endswith("\tHEAD")), None)
    if head is None:
        raise EdgewiseError(f"{origin.shown} has no default branch")
    return " ".join(line for line in listed if line.startswith(head))


def clone(origin: Origin, folder: Path) -> None:
    """Without submodules, whose addresses the repository would choose."""
    _fetch(origin, folder.parent, "clone", "--quiet", "--depth=1", "--template=", "--", origin.source, str(folder))


def _fetch(origin: Origin, folder: Path, *words: str) -> str:
    done = GitProgram(folder, _FETCHING).run(*_STALLED, *words)
    if done.returncode:
        raise EdgewiseError(f"git cannot fetch {origin.shown}: {without_secrets(complaint(done))}")
    return done.stdout.decode("utf-8", "replace")


def tagged_version(root: Path) -> str:
    """That of the nearest tag, if the folder is a checkout's top."""
    if not os.path.lexists(root / ".git"):
        return ""
    try:
        tag = GitProgram(root).run("describe", "--tags", "--abbrev=0", "--match=v[0-9]*", "--match=[0-9]*").stdout
    except NoGitError:
        return ""
    return tag.decode("utf-8", "replace").strip().removeprefix("v")
