"""What one edit broke, judged without updating the index.

An index from before the edit knows the callers, and the two texts of the file say what became of their targets.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

from edgewise.model import LIKELY, Edge
from edgewise.query.change.breaks import break_at
from edgewise.query.change.changes import Diff
from edgewise.query.change.records import Break
from edgewise.query.hierarchy import Hierarchy
from edgewise.query.reader import Reader
from edgewise.query.sources import Sources, contents, read_indexed
from edgewise.query.usage.arguments import passed
from edgewise.query.usage.relations import incoming, position
from edgewise.syntax.facts import Definition
from edgewise.wording import counted
from edgewise.workspace.source import Source, digest

_NAMINGS = ("call", "reference", "type_ref", "import", "inherits", "implements")
_MOST_GUESSES = 2000


def judge_edit(reader: Reader, path: str, edit: Mapping[str, Any], response: Any) -> tuple[list[Break], list[str]]:
    """The breaks, and what could not be judged. `edit` and `response` are the editing tool's."""
    if (indexed := reader.kept(contents).get(path)) is None:
        return [], []
    raw = read_indexed(reader, path)
    now = Source(path, raw)
    earlier = response.get("originalFile") if isinstance(response, dict) else None
    earlier = earlier if isinstance(earlier, str) else _undone(now.text, edit, indexed)
    if not earlier:
        return [], []
    before = earlier.encode("utf-8", "replace")
    diff = Diff(reader, {path: before}, _AsOnDisk(reader, now))
    # Half-typed code loses definitions that are still there.
    if diff.warnings or not any(change.change in ("signature", "removed", "renamed") for change in diff.changes):
        return [], []
    if digest(raw).hex() == indexed:
        from edgewise.query.change.impact import impact_of_diff

        impact = impact_of_diff(reader, {path: before}, LIKELY, 1, 1)
        return list(impact.breaks), _doubts(impact.possible_breaks, 0)
    return _Judge(reader, diff, now, was_indexed=_is_indexed(earlier, indexed)).verdict()


class _AsOnDisk(Sources):
    def __init__(self, reader: Reader, source: Source) -> None:
        super().__init__(reader)
        self._asked[source.path] = source.lines


def _is_indexed(text: str, indexed: str) -> bool:
    forms = (text, text.replace("\n", "\r\n"))
    return any(digest(form.encode("utf-8", "replace")).hex() == indexed for form in forms)


def _undone(text: str, edit: Mapping[str, Any], indexed: str) -> str | None:
    """The text before an edit. Where the edit may have been at several places, the index tells which."""
    versions = [text]
    for step in reversed(edit.get("edits") or [edit]):
        if "old_string" not in step:
            return None
        undone = (each for version in versions for each in _without(version, step))
        versions = list(islice(undone, _MOST_GUESSES))
    return versions[0] if len(versions) == 1 else next((each for each in versions if _is_indexed(each, indexed)), None)


def _without(text: str, step: Mapping[str, Any]) -> Iterator[str]:
    old, new = step["old_string"], step["new_string"]
    if step.get("replace_all") and new:
        yield text.replace(new, old)
        return
    for place in re.finditer(re.escape(new) if new else r"(?m)^|$", text):
        yield text[: place.start()] + old + text[place.end() :]


def _doubts(possible: int, unjudged: int) -> list[str]:
    doubts = [f"{counted(possible, 'other site')} may be broken"] if possible else []
    return doubts + ([f"not judged: {counted(unjudged, 'site')} in code changed since indexing"] if unjudged else [])


class _Judge:
    def __init__(self, reader: Reader, diff: Diff, now: Source, *, was_indexed: bool) -> None:
        self._reader, self._diff, self._now, self._was_indexed = reader, diff, now, was_indexed
        self._sources = Sources(reader)
        self._new_lines = {diff.old_line(now.path, line): line for line in range(1, len(now.lines) + 1)}

    def verdict(self) -> tuple[list[Break], list[str]]:
        breaks, unjudged = {}, set()
        for each in (*self._misfits(), *self._lost()):
            site = each.path, each.line, each.column
            if each.path == self._now.path and self._was_indexed:
                if line := self._unedited(each.line):
                    breaks[site] = replace(each, line=line)
            elif self._sources.lines(each.path) is None:
                unjudged.add(site)
            elif site not in breaks or each.confidence > breaks[site].confidence:
                breaks[site] = each
        likely = [breaks[site] for site in sorted(breaks) if breaks[site].confidence >= LIKELY]
        return likely, _doubts(len(breaks) - len(likely), len(unjudged))

    def _unedited(self, old_line: int) -> int | None:
        """Where a site's line is now, unless the edit rewrote it or the arguments that run on below it."""
        first, depth = self._new_lines.get(old_line), 0
        for step, text in enumerate(self._now.lines[first - 1 :] if first else ()):
            if first and self._new_lines.get(old_line + step) != first + step:
                return None
            if (depth := depth + text.count("(") - text.count(")")) <= 0:
                break
        return first

    def _uses(self, ids: list[str], kinds: tuple[str, ...]) -> Mapping[str, list[Edge]]:
        return incoming(self._reader, self._reader.symbols_by("id", ids), kinds).edges if ids else {}

    def _misfits(self) -> Iterator[Break]:
        diff = self._diff
        resigned = {change.old_id or "": change.id for change in diff.changes if change.change == "signature"}
        for old_id, edges in self._uses(list(resigned), ("call",)).items():
            was, now = diff.old[old_id], diff.new[resigned[old_id]]
            old, new = was.definition.parameters, now.definition.parameters
            if old is None or new is None:
                continue
            overloads = [each.parameters for each in self._namesakes(now.definition) if each.parameters is not None]
            arguments = passed(self._reader, (edge.path for edge in edges), (edge.name for edge in edges))
            for edge in edges:
                call = arguments.get(position(edge))
                if call and not call.misfit(old) and all(map(call.misfit, overloads)):
                    # Another decorator may hand the arguments on in another way.
                    confidence = edge.confidence if was.decorators == now.decorators else min(edge.confidence, LIKELY)
                    yield break_at(edge, now.definition.id, call.misfit(new) or "", confidence)

    def _namesakes(self, definition: Definition) -> list[Definition]:
        wanted = definition.parent, definition.name
        return [each for each, *_ in self._diff.new.values() if (each.parent, each.name) == wanted]

    def _lost(self) -> Iterator[Break]:
        diff = self._diff
        gone = {each.id: each for each in diff.gone if self._is_lost(each)}
        for identifier, edges in self._uses(list(gone), _NAMINGS).items():
            definition, successor = gone[identifier], diff.successor.get(identifier)
            hierarchy = self._reader.kept(Hierarchy)
            # The calls of an override go to its base.
            if definition.kind == "method" and (identifier in hierarchy.bases or identifier in hierarchy.outside_bases):
                continue
            fate = f"was renamed to {diff.new[successor].definition.name}" if successor else "was removed"
            for edge in edges:
                yield break_at(edge, identifier, f"{definition.name} {fate}", edge.confidence)

    def _is_lost(self, definition: Definition) -> bool:
        path, diff = self._now.path, self._diff
        # A member goes with its owner, whose own uses are listed.
        if "constructor" in definition.traits or any(each.id == definition.parent for each in diff.gone):
            return False
        if self._namesakes(definition):
            return False
        # A name that the edit wrote anew outside any definition, as in an import, has only moved.
        spans = [range(each.start_line, each.end_line + 1) for each, *_ in diff.new.values() if each.parent]
        name = re.compile(rf"(?<![\w.]){re.escape(definition.name)}(?![\w(])")
        return definition.parent != path or not any(
            name.search(line) and not diff.old_line(path, number) and not any(number in span for span in spans)
            for number, line in enumerate(self._now.lines, 1)
        )
