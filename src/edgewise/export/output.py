"""Where an export goes. A file appears whole or not at all."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from edgewise.errors import EdgewiseError


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write, which then takes the place of `path`."""
    draft = path.with_name(f".edgewise-{os.urandom(6).hex()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise EdgewiseError(f"cannot write {path}: {error.strerror or error}") from error


@contextlib.contextmanager
def opened(output: Path | BinaryIO) -> Iterator[BinaryIO]:
    if not isinstance(output, Path):
        yield output
    elif output.is_symlink() or (output.exists() and not output.is_file()):
        # Such as /dev/stdout or a pipe, which must not be replaced.
        with output.open("wb") as stream:
            yield stream
    else:
        with replacing(output) as draft, draft.open("wb") as stream:
            yield stream
