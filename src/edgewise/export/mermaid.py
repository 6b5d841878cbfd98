"""A Mermaid flowchart of a symbol's neighbourhood, or of the packages."""

import re
from collections.abc import Iterable
from typing import BinaryIO

from edgewise.export.links import Link, links, open_calls, short_name
from edgewise.model import SURE, Symbol
from edgewise.query.reader import Reader, among
from edgewise.query.reading.overview import overview
from edgewise.syntax.facts import path_of
from edgewise.wording import counted

# Mermaid refuses a chart of more than 500 edges or 50,000 characters, and is unreadable well before that.
_MOST_ARROWS = 150


def write_packages(reader: Reader, stream: BinaryIO) -> list[str]:
    """Arrows are labelled with their number of sure edges. Returns the warnings."""
    packages = overview(reader, "true", None).packages
    uses = [(package.path, other, count) for package in packages for other, count in package.depends_on.items()]
    drawn = sorted(uses, key=lambda use: (-use[2], use))[:_MOST_ARROWS]
    names = dict.fromkeys([*(name for use in drawn for name in use[:2]), *(p.path for p in packages[:_MOST_ARROWS])])
    notes = _cut(len(drawn), len(uses), "dependencies") + _cut(len(names), len(packages), "packages")
    arrows = [(source, f"-->|{count}|", target) for source, target, count in drawn]
    _write(stream, {name: _text(name) for name in names}, arrows, notes)
    return notes


def write_neighbourhood(reader: Reader, stream: BinaryIO, symbol: Symbol, depth: int, least: float) -> list[str]:
    """What leads to a symbol and what it leads to. Its members count as the symbol itself. Returns the warnings."""
    inside = {symbol.id}
    while members := {each.id for each in reader.symbols(among("parent", inside))} - inside:
        inside |= members
    found: dict[tuple[str, str, str], Link] = {}
    seen = {"source": set(inside), "target": set(inside)}
    fronts = {end: set(inside) for end in seen}
    for _ in range(depth):
        # The two ends take turns, so that a crowd of callers leaves room for the callees.
        steps = {end: links(reader, among(end, sorted(fronts[end]))) for end in seen}
        for _, link in sorted(item for step in steps.values() for item in enumerate(step)):
            source, target = (symbol.id if each in inside else each for each in link[:2])
            key = source, target, link.kind
            is_internal = source == target and link.source != link.target
            if not is_internal and (key not in found or found[key].confidence < link.confidence):
                found[key] = link._replace(source=source, target=target)
        for end, step in steps.items():
            fronts[end] = {link.target if end == "source" else link.source for link in step if link.confidence >= least}
            fronts[end] -= seen[end]
            seen[end] |= fronts[end]
        if not any(fronts.values()):
            break
    wanted = [link for link in found.values() if link.confidence >= least]
    drawn = wanted[:_MOST_ARROWS]
    notes = _cut(len(drawn), len(wanted), "edges")
    if len(found) > len(wanted):
        notes.append(f"left out for a confidence below {least}: {counted(len(found) - len(wanted), 'edge')}")
    if unknown := open_calls(reader).get((symbol.language, symbol.name)):
        notes.append(f"unresolved calls of this name, which may belong here: {unknown:,}")
    labels = {each: _label(each) for each in (symbol.id, *(end for link in drawn for end in link[:2]))}
    _write(stream, labels, [(link.source, _arrow(link), link.target) for link in drawn], notes)
    stream.write(b"  style n0 stroke-width:4px\n")
    return notes


def _cut(shown: int, total: int, noun: str) -> list[str]:
    return [f"the chart shows {shown:,} of {total:,} {noun}"] if shown < total else []


def _arrow(link: Link) -> str:
    sure = link.confidence >= SURE
    words = [
        *([link.kind] if link.kind != "call" else []),
        *([] if sure else [f"{int(link.confidence * 100) / 100:.2f}"]),
    ]
    return ("-->" if sure else "-.->") + (f'|"{_text(" ".join(words))}"|' if words else "")


def _label(symbol_id: str) -> str:
    # With a `<br>` in a label, Mermaid decodes the entities before it reads the label as Markdown.
    return " · ".join(map(_text, dict.fromkeys((short_name(symbol_id), path_of(symbol_id)))))


def _text(text: str) -> str:
    """Labels are read as HTML and as Markdown, so all that could mean something there becomes an entity."""
    return re.sub(r"[^\w ./,]|(?<![^\W_])_|_(?![^\W_])", lambda match: f"#{ord(match[0])};", text)


def _write(stream: BinaryIO, labels: dict[str, str], arrows: Iterable[tuple[str, str, str]], notes: list[str]) -> None:
    nodes = {key: f"n{number}" for number, key in enumerate(labels)}
    lines = [f'{nodes[key]}["{label}"]' for key, label in labels.items()]
    lines += [f"{nodes[source]} {arrow} {nodes[target]}" for source, arrow, target in arrows]
    lines += [f'note{number}>"{_text(note)}"]' for number, note in enumerate(notes)]
    stream.write("".join(["flowchart LR\n", *(f"  {line}\n" for line in lines)]).encode())
