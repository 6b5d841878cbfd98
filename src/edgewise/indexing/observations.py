"""Calls that a recorded run really made. They are kept beside the index, and hold while their files are unchanged."""

import functools
from typing import Any

import msgspec
from msgspec import Struct

from edgewise.store.cache import Cache
from edgewise.store.directory import IndexDirectory, write_atomically
from edgewise.syntax.facts import Definition
from edgewise.workspace.source import UnreadableError, read_bytes


class Observation(Struct, frozen=True, order=True):
    """A site and the definition that ran there, each with the hex digest of its file."""

    path: str
    line: int
    column: int
    name: str
    content: str
    target_path: str
    target_line: int
    target_name: str
    target_content: str


def observed_calls(directory: IndexDirectory, cache: Cache) -> list[Observation]:
    @functools.cache
    def is_unchanged(path: str, content: str) -> bool:
        file = cache.file(path)
        return file is not None and not file.skipped and file.content.hex() == content

    return [
        call
        for call in _stored(directory)
        if is_unchanged(call.path, call.content) and is_unchanged(call.target_path, call.target_content)
    ]


def observation_rows(calls: list[Observation], cache: Cache) -> list[tuple[Any, ...]]:
    paths = {path for call in calls for path in (call.path, call.target_path)}
    definitions = {path: cache.definitions(path) for path in paths}
    rows = []
    for call in calls:
        named = (d for d in definitions[call.target_path] if d.name == call.target_name)
        if target := next((d for d in named if d.start_line <= call.target_line <= d.line), None):
            place = "dispatch", call.path, call.line, call.column, call.name, _around(definitions[call.path], call.line)
            rows.append((*place, target.id, "resolved", False, "observed", 1.0, "trace", None, None, None, False, None))
    return list(dict.fromkeys(rows))


def _around(definitions: list[Definition], line: int) -> str:
    scopes = [
        d for d in definitions if d.kind in ("class", "function", "method") and d.start_line <= line <= d.end_line
    ]
    return (scopes or definitions[:1])[-1].id


def _stored(directory: IndexDirectory) -> list[Observation]:
    try:
        return msgspec.json.decode(read_bytes(directory.observations), type=list[Observation])
    except (UnreadableError, msgspec.DecodeError):
        return []


def fold_in(directory: IndexDirectory, calls: list[Observation]) -> None:
    """Add calls to those that are kept, and drop the kept ones that are of other versions of the same files."""
    newest = {
        path: content for c in calls for path, content in ((c.path, c.content), (c.target_path, c.target_content))
    }
    with directory.writing(float("inf"), lambda: None):
        kept = [
            call
            for call in _stored(directory)
            if newest.get(call.path, call.content) == call.content
            and newest.get(call.target_path, call.target_content) == call.target_content
        ]
        write_atomically(directory.observations, msgspec.json.encode(sorted({*kept, *calls})))
