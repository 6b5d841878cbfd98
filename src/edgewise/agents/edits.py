"""From an editing tool's payload to what the edit broke."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import TYPE_CHECKING, Any

from edgewise.query.change.records import Break
from edgewise.wording import counted, first_of
from edgewise.workspace.source import read_source

if TYPE_CHECKING:
    from edgewise.graph import Graph

_MOST_GUESSES = 2000


def broken_by(graph: "Graph", path: str, edit: Mapping[str, Any], response: Any) -> tuple[list[Break], list[str]]:
    """The breaks, and what could not be judged. `edit` and `response` are the editing tool's."""
    told = response.get("originalFile") if isinstance(response, dict) else None
    earlier = [told] if isinstance(told, str) else _undone(read_source(graph.root, path).text, edit)
    answer = graph.breaks_of_edit(path, earlier)
    doubts = []
    if answer.possible:
        places = first_of(answer.possible_at, answer.possible)
        doubts.append(f"{counted(answer.possible, 'other site')} may be broken: {places}")
    if answer.unresolved:
        places = first_of(answer.unresolved_at, answer.unresolved)
        doubts.append(f"not judged: {counted(answer.unresolved, 'site')} in code changed since indexing: {places}")
    return list(answer), doubts


def _undone(text: str, edit: Mapping[str, Any]) -> list[str]:
    """The text before an edit; several, where the edit may have been at several places."""
    versions = [text]
    for step in reversed(edit.get("edits") or [edit]):
        if "old_string" not in step:
            return []
        undone = (each for version in versions for each in _without(version, step))
        versions = list(islice(undone, _MOST_GUESSES))
    return versions


def _without(text: str, step: Mapping[str, Any]) -> Iterator[str]:
    old, new = step["old_string"], step["new_string"]
    if step.get("replace_all") and new:
        yield text.replace(new, old)
        return
    for place in re.finditer(re.escape(new) if new else r"(?m)^|$", text):
        yield text[: place.start()] + old + text[place.end() :]
