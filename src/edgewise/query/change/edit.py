"""What one edit broke, judged without updating the index.

An index from before the edit knows the sites, and the two texts of the file say what became of their targets.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from edgewise.model import LIKELY
from edgewise.query.change.breaks import Misfits, break_at, places, surest
from edgewise.query.change.changes import Diff
from edgewise.query.change.orphans import Orphans
from edgewise.query.change.records import Break
from edgewise.query.change.withdrawals import cut_off
from edgewise.query.hierarchy import Hierarchy, closure
from edgewise.query.reader import Reader
from edgewise.query.sources import Sources, contents
from edgewise.query.usage.records import Doubted
from edgewise.query.usage.relations import doubted, incoming
from edgewise.syntax.facts import Definition
from edgewise.workspace.source import digest

_NAMINGS = ("call", "reference", "read", "write", "type_ref", "import", "inherits", "implements")
_NOTHING: Doubted[Break] = Doubted(results=(), total=0)


def breaks_of_edit(reader: Reader, path: str, guesses: Sequence[str]) -> Doubted[Break]:
    """`guesses` are the texts that the file may have had before."""
    indexed = reader.kept(contents).get(path)
    as_indexed = next((text for text in guesses if _has_digest(text, indexed)), None)
    earlier = guesses[0] if len(guesses) == 1 else as_indexed
    if indexed is None or not earlier:
        return _NOTHING
    diff = Diff(reader, {path: earlier.encode("utf-8", "replace")}, index_is_earlier=True)
    # Half-typed code loses definitions that are still there.
    if diff.warnings or not (diff.demanded or any(change.change not in ("body", "added") for change in diff.changes)):
        return _NOTHING
    sources = Sources(reader)
    if digest(reader.tree.read(path)).hex() == indexed:
        found = [*Misfits(reader, diff).breaks, *Orphans(reader, diff, sources).breaks, *cut_off(reader, diff)]
        return _answer(surest(found), [])
    found = surest([*Misfits(reader, diff, index_is_earlier=True).breaks, *_uses_of_the_gone(reader, diff, path)])
    new_lines = {diff.old_line(path, line): line for line in range(1, len(diff.lines(path)) + 1)}
    breaks, unjudged = [], []
    for each in found:
        if each.path == path and as_indexed:
            if line := _unedited(diff.lines(path), new_lines, each.line):
                breaks.append(replace(each, line=line))
        elif sources.lines(each.path) is None:
            unjudged.append(each)
        else:
            breaks.append(each)
    return _answer(breaks, unjudged)


def _answer(breaks: Sequence[Break], unjudged: Sequence[Break]) -> Doubted[Break]:
    likely = tuple(each for each in breaks if each.confidence >= LIKELY)
    faint = places(each for each in breaks if each.confidence < LIKELY)
    return Doubted(results=likely, total=len(likely), **doubted(faint, places(unjudged)))


def _has_digest(text: str, wanted: str | None) -> bool:
    forms = (text, text.replace("\n", "\r\n"))
    return any(digest(form.encode("utf-8", "replace")).hex() == wanted for form in forms)


def _unedited(lines: list[str], new_lines: dict[int | None, int], old_line: int) -> int | None:
    """Where a site's line is now, unless the edit rewrote it or the arguments that run on below it."""
    first = new_lines.get(old_line)
    if first is None:
        return None
    depth = 0
    for step, text in enumerate(lines[first - 1 :]):
        if new_lines.get(old_line + step) != first + step:
            return None
        depth += text.count("(") - text.count(")")
        if depth <= 0:
            break
    return first


def _uses_of_the_gone(reader: Reader, diff: Diff, path: str) -> Iterator[Break]:
    gone = [each.id for each in diff.gone if _is_lost(reader, diff, path, each)]
    if gone:
        for identifier, edges in incoming(reader, reader.symbols_by("id", gone), _NAMINGS).edges.items():
            yield from (break_at(edge, identifier, diff.fate(identifier), edge.confidence) for edge in edges)


def _is_lost(reader: Reader, diff: Diff, path: str, definition: Definition) -> bool:
    """Whether nothing else now answers to a symbol's name."""
    # A member goes with its owner, whose own uses are listed.
    if "constructor" in definition.traits or any(each.id == definition.parent for each in diff.gone):
        return False
    if diff.namesakes(definition):
        return False
    if definition.parent != path:
        return not _is_inherited(reader, diff, definition)
    # A name that the edit wrote anew outside any definition, as in an import, has only moved.
    spans = [range(each.start_line, each.end_line + 1) for each, *_ in diff.new.values() if each.parent]
    name = re.compile(rf"(?<![\w.]){re.escape(definition.name)}(?![\w(])")
    return not any(
        name.search(line) and not diff.old_line(path, number) and not any(number in span for span in spans)
        for number, line in enumerate(diff.lines(path), 1)
    )


def _is_inherited(reader: Reader, diff: Diff, member: Definition) -> bool:
    hierarchy = reader.kept(Hierarchy)
    if member.id in hierarchy.bases or member.id in hierarchy.outside_bases:
        return True
    bases = set(closure([member.parent or ""], hierarchy.bases))
    in_this_file = (each.parent for each, *_ in diff.new.values() if each.name == member.name)
    elsewhere = (each.parent for each in reader.symbols_by("name", [member.name]) if each.id not in diff.old)
    return not bases.isdisjoint((*in_this_file, *elsewhere))
