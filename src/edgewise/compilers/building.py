"""Keeps a built program in the user's cache, for as long as its sources and its compiler stay the same."""

import os
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from edgewise.errors import EdgewiseError
from edgewise.workspace.settings import user_directory
from edgewise.workspace.source import digest

_BUILD_SECONDS = 600


def built_once(compiler: Path, sources: Sequence[Path], build: Callable[[Path], None]) -> Path:
    """The folder that `build` has filled."""
    version = digest(os.fsencode(compiler) + b"".join(source.read_bytes() for source in sources)).hex()
    folder = user_directory("XDG_CACHE_HOME", ".cache") / "built" / version
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, "draft")
            draft.mkdir()
            build(draft)
            try:
                draft.rename(folder)
            except OSError:
                if not folder.exists():  # Another process may have been faster.
                    raise
    return folder


def compile_with(command: Sequence[str], folder: Path, environment: Mapping[str, str], hint: str) -> None:
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_BUILD_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise EdgewiseError(f"could not be built: {error}") from error
    if done.returncode:
        cause = (done.stdout + done.stderr).strip().partition("\n")[0]
        raise EdgewiseError(f"could not be built: {cause} ({hint})")
