"""Runs a driver around a compiler on copies of the sources, and reads the sites that it prints.

Each line is `[kind, path, line, column, name, [[path, line, name], ...]]`, with the column from 0 in UTF-16 units.
The last is an object with `oracle` and `unjudged`.
"""

import contextlib
import json
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from edgewise.accuracy.oracles.base import Truth, TruthSite, TruthTarget
from edgewise.errors import EdgewiseError
from edgewise.workspace.discovery import discover
from edgewise.workspace.settings import load_settings
from edgewise.workspace.source import Source, UnreadableError, read_source

_SECONDS = 3600


def files_ending(root: Path, endings: tuple[str, ...]) -> list[str]:
    listing = discover(root, load_settings(root), lambda _: None, lambda path: path.endswith(endings), root)
    return sorted(listing.project_files)


def copy_sources(root: Path, paths: Iterable[str], folder: Path) -> dict[str, Source]:
    """Write each file as plain UTF-8. Returns the sources by the paths of their copies."""
    copies = {}
    for path in paths:
        with contextlib.suppress(UnreadableError):
            source = read_source(root, path)
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(source.data)
            copies[str(folder / path)] = source
    return copies


def ask_driver(
    name: str, command: Sequence[str], folder: Path, environment: Mapping[str, str], copies: Mapping[str, Source]
) -> Truth:
    """The truth is not independent, as the same driver is the language's server."""
    try:
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, timeout=_SECONDS)
    except subprocess.TimeoutExpired as error:
        raise EdgewiseError(f"{name} did not finish within {_SECONDS} s") from error
    if done.returncode or not done.stdout:
        cause = done.stderr.decode("utf-8", "replace").strip().partition("\n")[0]
        raise EdgewiseError(f"{name} failed: {cause}")
    *rows, summary = map(json.loads, done.stdout.splitlines())
    sites = []
    for kind, copy, line, units, word, places in rows:
        source = copies[copy]
        before = source.lines[line - 1].encode("utf-16-le", "replace")[: 2 * units].decode("utf-16-le", "replace")
        targets = dict.fromkeys(TruthTarget(copies[file].path, at, at, named) for file, at, named in places)
        sites.append(TruthSite(kind, source.path, line, len(before) + 1, word, tuple(targets)))
    return Truth(summary["oracle"], list(dict.fromkeys(sites)), summary["unjudged"], independent=False)
