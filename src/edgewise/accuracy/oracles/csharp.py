"""Roslyn as the oracle. It reads project files as text, and runs no build, analyser or generator."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from edgewise.accuracy.oracles.base import Truth
from edgewise.accuracy.oracles.csharp_and_kotlin import ask_driver, copy_sources, files_ending
from edgewise.compilers import roslyn
from edgewise.errors import EdgewiseError
from edgewise.lsp.servers import known_servers

_PROJECT_FILES = (".csproj", ".props", ".targets")


def judge(root: Path, paths: Sequence[str], trust: bool) -> Truth:
    dotnet = known_servers()["roslyn"].find(root)
    if dotnet is None:
        raise EdgewiseError("the oracle for C# needs a .NET SDK; `edgewise servers install csharp` brings one")
    project_files = files_ending(root, _PROJECT_FILES)
    sources = [path for path in paths if path.lower().endswith(".cs")]
    projects = [path for path in project_files if path.endswith(".csproj")]
    with tempfile.TemporaryDirectory(prefix="edgewise-") as scratch:
        folder, project = Path(scratch, "project"), Path(scratch, "project.json")
        copies = copy_sources(root, [*sources, *project_files], folder)
        roslyn.write_project(project, folder, [path for path in sources if str(folder / path) in copies], projects)
        command = [str(dotnet), str(roslyn.built(dotnet)), "judge", str(project)]
        return ask_driver("Roslyn", command, Path(scratch), roslyn.environment(), copies)
