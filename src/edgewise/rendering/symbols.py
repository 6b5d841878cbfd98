"""The answers of `find`, `outline`, `show`, `match` and `unused`."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from edgewise.model import Symbol
from edgewise.query.reading.records import Listing, Occurrence
from edgewise.query.routes.records import Route
from edgewise.query.usage.records import Unused
from edgewise.rendering.voice import Voice, marks, narrow, shortened, table
from edgewise.wording import first_of, name_of

if TYPE_CHECKING:
    from edgewise.query.reading.matching import Match

_LONGEST_SUMMARY = 120
_LONGEST_MATCH = 200
_VALUES = ("field", "constant", "variable")


def found_lines(symbols: Sequence[Symbol], voice: Voice) -> list[str]:
    if voice.terse:
        heads = ((each, " - ".join(filter(None, (each.signature or each.kind, _summary(each))))) for each in symbols)
        return [f"{each.id} {each.line}: {shortened(head, _LONGEST_SUMMARY)}" for each, head in heads]
    rows = []
    for each in symbols:
        name = each.qualified_name if each.kind == "module" else name_of(each.id)
        about = shortened(_summary(each) or each.signature or "", _LONGEST_SUMMARY)
        rows.append((f"{each.path}:{each.line}", each.kind, name, about))
    return table(rows)


def occurrence_lines(found: Iterable[Occurrence], voice: Voice) -> list[str]:
    lines = []
    for symbol, group in groupby(found, key=lambda each: each.symbol):
        lines.append(symbol)
        lines += [
            f" {each.line} {each.text}" if voice.terse else voice.numbered(each.line, each.text) for each in group
        ]
    return lines


def match_lines(matches: "Iterable[Match]", voice: Voice) -> list[str]:
    lines = []
    for each in matches:
        place = f"{each.path}:{each.line}" if voice.terse else f"{each.path}:{each.line}:{each.column} "
        lines.append(f"{place} {shortened(' '.join(each.text.split()), _LONGEST_MATCH)}")
    return lines


def outline_lines(symbols: Iterable[Symbol], voice: Voice) -> list[str]:
    """One line for each symbol."""
    depths: dict[str | None, int] = {}
    rows = []
    for each in symbols:
        depths[each.id] = depths.get(each.parent, -1) + 1
        span = f"{each.line}-{each.end_line}" if each.end_line > each.line else each.line
        rows.append((depths[each.id], span, each.signature or f"{each.kind} {each.name}"))
    if voice.terse:
        return [f"{' ' * depth}{span} {narrow(head)}" for depth, span, head in rows]
    return table([(span, "  " * depth + head) for depth, span, head in rows])


def listing_head(listing: Listing, voice: Voice) -> list[str]:
    """A symbol's place, and its docs where they stand above its own lines, as in most languages."""
    symbol = listing.symbol
    about = f"{symbol.kind}, lines {listing.start_line}-{symbol.end_line}"
    title = f"{symbol.id} ({about})" if voice.terse else f"{symbol.id}  {about}"
    if not symbol.doc or symbol.doc.partition("\n")[0].strip() in (listing.source or ""):
        return [title]
    if voice.terse:
        return [title, f"Doc: {narrow(' '.join(symbol.doc.split()))}"]
    return [title, *(f"{'':>6}  {line}".rstrip() for line in symbol.doc.split("\n"))]


def neighbour_lines(listing: Listing, positions: Mapping[tuple[str, str], str] | None = None) -> list[str]:
    """`positions` holds what to add to a neighbour, by the listing's field and the neighbour's id."""
    symbol = listing.symbol
    is_method = symbol.kind in ("method", "function")
    titles = {
        "bases": "Overrides" if is_method else "Bases",
        "derived": "Overridden by" if is_method else "Subtypes",
        "callers": "Callers",
        "callees": "Callees",
        "readers": "Readers",
        "writers": "Writers",
    }
    lines = []
    for field, title in titles.items():
        names = []
        for each in getattr(listing, field):
            doubt = " (likely)" if each in listing.unsure[field] else ""
            names.append(each.removeprefix(f"{symbol.path}::") + (positions or {}).get((field, each), "") + doubt)
        if names:
            lines.append(f"{title}: {first_of(names, listing.totals[field])}")
    return lines


def route_line(route: Route) -> str:
    return f"{route.method} {route.pattern} {route.handler or '(unknown)'}{marks(route.confidence)}"


def unused_lines(answer: Unused) -> list[str]:
    never_read = set(answer.never_read)
    rows = []
    for each in answer:
        state = "never read" if each.id in never_read else "never used"
        rows.append((f"{each.path}:{each.line}", each.kind, name_of(each.id), state if each.kind in _VALUES else ""))
    return table(rows)


def set_aside_lines(answer: Unused, *, in_full: bool) -> list[str]:
    if not answer.set_aside:
        return []
    hint = "" if in_full else "; --set-aside lists them"
    reasons = Counter(reason.partition(": ")[0] for reason in answer.set_aside.values())
    counts = [(f"{count:,}", reason) for reason, count in reasons.most_common()]
    title = f"Set aside, since they may be used without an edge ({len(answer.set_aside):,}{hint}):"
    return [title, *table(list(answer.set_aside.items()) if in_full else counts, "  ")]


def _summary(symbol: Symbol) -> str:
    return " ".join((symbol.doc or "").strip().partition("\n\n")[0].split())
