"""The library's facade. Each command and each MCP tool is a thin shell over a method of `Graph`.

Methods import what they need when called, which keeps a command's start-up short.
"""

from edgewise.graph.changes import Changes
from edgewise.graph.exports import Exports
from edgewise.graph.questions import Questions
from edgewise.graph.reports import Reports
from edgewise.graph.routes import Routes
from edgewise.model import Progress, StrPath


class Graph(Questions, Changes, Exports, Reports, Routes):
    """The code graph of one project. Get one from `edgewise.open`, and close it, or use it in a `with` block."""


def open(root: StrPath = ".", *, refresh: bool = True, trust: bool = False, progress: Progress | None = None) -> Graph:
    """The graph of the project whose root is this folder.

    Queries first bring the index up to date, unless `refresh` is False. `trust` lets language servers run the
    project's own code. `progress` is called during long updates with a step's name, the work done and the total.
    """
    return Graph(root, refresh=refresh, trust=trust, progress=progress)
