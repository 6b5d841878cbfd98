"""The servers that are running. They stop after each use, unless the pool is told to keep them warm."""

import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from edgewise.languages.base import ServerWorkspace
from edgewise.lsp.session import Session
from edgewise.resolution.head_start import HeadStart

_MOST_WARM = 4


@dataclass
class Deployment:
    """One server set up for one family. `contents` are the files' digests as its sessions know them.

    Sessions and head starts are by the number of their workspace.
    """

    identity: object
    scratch: Path
    contents: dict[str, bytes]
    workspaces: list[ServerWorkspace] = field(default_factory=list)
    sessions: dict[int, Session] = field(default_factory=dict)
    head_starts: dict[int, HeadStart] = field(default_factory=dict)

    def stop(self, number: int) -> None:
        if head_start := self.head_starts.pop(number, None):
            head_start.cancel()
        if session := self.sessions.pop(number, None):
            session.close()

    def close(self) -> None:
        for number in list(self.sessions):
            self.stop(number)
        shutil.rmtree(self.scratch, ignore_errors=True)


class ServerPool:
    def __init__(self) -> None:
        self.keep_warm = False
        self._deployments: dict[tuple[str, str], Deployment] = {}

    @property
    def running(self) -> int:
        return sum(len(each.sessions) for each in self._deployments.values())

    def deployment(self, key: tuple[str, str], identity: object, root: Path, contents: dict[str, bytes]) -> Deployment:
        """The warm deployment, told of the edits since its last use; or a new one, if more than text has changed."""
        warm = self._deployments.get(key)
        if warm and warm.identity == identity and warm.contents.keys() == contents.keys():
            edited = [root / path for path, content in contents.items() if warm.contents[path] != content]
            for session in warm.sessions.values():
                session.files_changed((), edited, ())
            warm.contents = contents
            return warm
        if warm:
            warm.close()
        made = self._deployments[key] = Deployment(identity, Path(tempfile.mkdtemp(prefix="edgewise-")), contents)
        return made

    def release(self, deployment: Deployment, number: int) -> None:
        if not self.keep_warm or self.running > _MOST_WARM:
            deployment.stop(number)

    def end_run(self) -> None:
        """Stop all but the servers that are kept warm and have nothing under way."""
        if not self.keep_warm:
            self.close()
        for deployment in self._deployments.values():
            for number in list(deployment.head_starts):
                deployment.stop(number)

    def close(self) -> None:
        while self._deployments:
            self._deployments.popitem()[1].close()
