"""The Kotlin compiler's front end as the oracle. It runs no build script or plug-in."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from edgewise.accuracy.oracles.base import Truth
from edgewise.accuracy.oracles.csharp_and_kotlin import ask_driver, copy_sources, files_ending
from edgewise.compilers import kotlin
from edgewise.errors import EdgewiseError
from edgewise.jvm.classpath import BUILD_FILES
from edgewise.lsp.servers import known_servers
from edgewise.workspace.files import ProjectFiles


def judge(root: Path, paths: Sequence[str], trust: bool) -> Truth:
    kotlinc = known_servers()["kotlinc"].find(root)
    if kotlinc is None:
        raise EdgewiseError("the oracle for Kotlin needs its compiler; `edgewise servers install kotlin` brings it")
    jars = kotlin.jars(ProjectFiles(root, sorted(paths), files_ending(root, BUILD_FILES)), kotlinc)
    with tempfile.TemporaryDirectory(prefix="edgewise-") as scratch:
        project = Path(scratch, "project.json")
        copies = copy_sources(root, [*paths, *files_ending(root, (".java",))], Path(scratch, "project"))
        kotlin.write_project(project, [Path(copy) for copy in copies], jars)
        return ask_driver(
            "kotlinc", [*kotlin.command(kotlinc), "judge", str(project)], Path(scratch), os.environ, copies
        )
