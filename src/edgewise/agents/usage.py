"""Counts of what agents asked, kept in the index folder. No argument, name or source is recorded."""

import contextlib
import fcntl
import json
import os
import time
from dataclasses import dataclass
from typing import Any

from edgewise.store.directory import IndexDirectory

_FILE = "usage.json"
_COUNTS = ("calls", "silent", "errors", "characters", "largest")


@dataclass(frozen=True, slots=True)
class Use:
    """One tool or hook. `silent` counts the calls that had nothing to say, and the sizes are in characters."""

    kind: str
    name: str
    calls: int
    silent: int
    errors: int
    characters: int
    largest: int
    since: str


def record(directory: IndexDirectory, kind: str, name: str, characters: int, *, failed: bool = False) -> None:
    """Counting never fails an answer, and never makes the folder."""
    flags = os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW | os.O_NONBLOCK
    with contextlib.suppress(OSError), open(os.open(directory.path / _FILE, flags, 0o666), "r+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        table = _parse(file.read())
        row = table.setdefault(f"{kind} {name}", dict.fromkeys(_COUNTS, 0) | {"since": time.strftime("%Y-%m-%d")})
        row["calls"] += 1
        row["silent"] += not characters and not failed
        row["errors"] += failed
        row["characters"] += characters
        row["largest"] = max(row["largest"], characters)
        file.seek(0)
        file.write(json.dumps(table).encode())
        file.truncate()


def uses(directory: IndexDirectory) -> list[Use]:
    """Tools before hooks, and the most used first."""
    try:
        with open(os.open(directory.path / _FILE, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH)
            table = _parse(file.read())
    except FileNotFoundError:
        return []
    found = [Use(*key.split(" "), **row) for key, row in table.items()]  # type: ignore[arg-type]
    return sorted(found, key=lambda use: (use.kind != "tool", -use.calls, use.name))


def reset(directory: IndexDirectory) -> None:
    (directory.path / _FILE).unlink(missing_ok=True)


def _parse(data: bytes) -> dict[str, dict[str, Any]]:
    """A damaged file counts as an empty one."""
    try:
        return {
            key: {"since": str(row["since"]), **{name: int(row[name]) for name in _COUNTS}}
            for key, row in json.loads(data).items()
            if key.count(" ") == 1 and row["calls"] > 0
        }
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        return {}
