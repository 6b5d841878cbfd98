"""The answer of `overview`."""

from collections.abc import Iterator

from edgewise.query.reading.records import Overview
from edgewise.rendering.symbols import route_line
from edgewise.rendering.voice import Voice, clean, size
from edgewise.wording import counted, first_of, shown_of

_MOST_DEPENDENCIES = 4


def overview_lines(answer: Overview, budget: int | None, voice: Voice) -> list[str]:
    """As many entries of each list as fit in the budget."""
    longest = max(map(len, (answer, answer.packages, answer.entry_points, answer.cycles, answer.routes)))
    for most in range(longest, -1, -1):
        lines = [clean(line) for line in _lines(answer, most, voice)]
        if not budget or size(lines) <= budget:
            return lines
    return [f"The overview needs more than {budget} characters."]


def _lines(answer: Overview, most: int, voice: Voice) -> Iterator[str]:
    totals, indent = answer.totals, "" if voice.terse else "  "

    def share(total: int) -> str:
        return shown_of(range(total), most)

    languages = ", ".join(f"{name} {files:,}" for name, files in answer.languages.items()) or "none"
    yield f"{totals['files']:,} files ({languages}), {totals['test_files']:,} of tests; {totals['symbols']:,} symbols"
    if not most:
        return
    yield f"Packages ({share(totals['packages'])}), with the sure edges into others:"
    for package in answer.packages[:most]:
        uses = [f"{name} {count:,}" for name, count in package.depends_on.items()]
        arrow = f" -> {first_of(uses[:_MOST_DEPENDENCIES], len(uses))}" if uses else ""
        yield f"{indent}{package.path} ({counted(package.files, 'file')}, {counted(package.symbols, 'symbol')}){arrow}"
    if answer.cycles:
        yield f"Cycles ({share(totals['cycles'])}), of packages that all depend on each other:"
        yield from (indent + first_of(cycle[: max(2, most)], len(cycle)) for cycle in answer.cycles[:most])
    if answer.entry_points:
        yield f"Entry points: {first_of(answer.entry_points[:most], totals['entry_points'])}"
    if answer.routes:
        yield f"Routes ({share(totals['routes'])}), the shortest first:"
        yield from (indent + route_line(each) for each in answer.routes[:most])
    if answer:
        yield f"Hubs ({share(answer.total)}), by the other files that surely use them:"
        for hub in answer[:most]:
            yield f"{hub.id} {hub.files:,}" if voice.terse else f"  {hub.files:>4}  {hub.id} ({hub.kind})"
