"""The process of Python's oracle: reads a task from standard input, runs mypy, and prints the truth."""

import gc
import json
import os
import re
import sys
import warnings
from pathlib import Path
from typing import Any

import msgspec
from mypy import build
from mypy.errors import CompileError
from mypy.modulefinder import BuildSource
from mypy.options import Options

from edgewise.accuracy.oracles.base import Truth, TruthSite
from edgewise.accuracy.oracles.python_sites import FileSites
from edgewise.accuracy.oracles.python_targets import Targets

_ANYTHING = "def __getattr__(name): ...\n"
_MOST_ATTEMPTS = 10


def main() -> None:
    task = json.load(sys.stdin)
    root, refused = Path(task["root"]), set(task["unreadable"])
    roots = [each for project in task["projects"] for each in project["roots"]]
    names = {part for project in task["projects"] for module in project["modules"] for part in module.split(".")}
    sites: list[TruthSite] = []
    unjudged = 0
    for project in task["projects"]:
        result = _build(root, project["modules"], [*project["roots"], *roots], task["interpreter"], refused)
        targets = Targets(root, result, names)
        for module, path in project["modules"].items():
            if path not in refused:
                found = FileSites(targets, path, result.files[module])
                sites += found.sites.values()
                unjudged += found.unjudged
    notes = (f"mypy cannot read {len(refused):,} of the files, such as {min(refused)}",) if refused else ()
    sites.sort(key=lambda site: (site.path, site.line, site.column, site.kind))
    sys.stdout.buffer.write(msgspec.json.encode(Truth(task["oracle"], sites, unjudged, warnings=notes)))


def _build(
    root: Path, modules: dict[str, str], roots: list[str], interpreter: str | None, refused: set[str]
) -> build.BuildResult:
    """A file that stops the build is added to `refused`, and stands as a module of unknown contents."""
    sources = {path: BuildSource(str(root / path), module) for module, path in modules.items()}
    for _ in range(_MOST_ATTEMPTS):
        for path in refused:
            (root / path).write_text(_ANYTHING)
        try:
            return build.build(list(sources.values()), _options(roots, interpreter))
        except CompileError as error:
            messages = error.messages
        blamed = {path for path in sources if any(str(root / path) in message for message in messages)}
        if not blamed:
            break
        # What is blamed again has a name that mypy needs for itself, such as `typing`.
        for path in blamed & refused:
            (root / path).unlink()
            del sources[path]
        refused |= blamed
    sys.exit(re.sub(r"\s+", " ", " ".join(messages[:2]).replace(f"{root}/", "")))


def _options(roots: list[str], interpreter: str | None) -> Options:
    options = Options()
    if hasattr(options, "native_parser"):
        options.native_parser = False  # Python's own parser gives the columns by which nodes are found.
    settings: dict[str, Any] = {
        "mypy_path": list(dict.fromkeys(roots)),
        "python_executable": interpreter,
        "incremental": False,
        "cache_dir": os.devnull,
        "export_types": True,
        "preserve_asts": True,
        "check_untyped_defs": True,
        "ignore_missing_imports": True,
        "show_absolute_path": True,
        "raise_exceptions": True,
    }
    for name, value in settings.items():
        setattr(options, name, value)
    return options


if __name__ == "__main__":
    os.environ.pop("MYPYPATH", None)
    sys.setrecursionlimit(2**14)
    warnings.simplefilter("ignore")
    gc.disable()
    main()
    sys.stdout.flush()
    os._exit(0)  # Freeing mypy's trees would take seconds.
