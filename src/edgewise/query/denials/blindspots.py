"""The blind spots of symbols, and the caveats that an answer gives for them."""

from collections.abc import Container, Iterable

from edgewise.query.denials.records import BlindSpot, Line, Way
from edgewise.query.reader import Reader
from edgewise.query.usage.unseen import library_base, unseen_runners


def blind_spots(reader: Reader, ids: Iterable[str]) -> dict[str, list[BlindSpot]]:
    """Every way in which each symbol may be used without an edge. The text is searched once for all of them."""
    found: dict[str, list[BlindSpot]] = {}
    for symbol, _, _, traits in reader.entries_by("id", ids):
        spots = found[symbol.id] = []
        if "special" in traits:
            spots.append(BlindSpot(Way.SPECIAL))
        if "decorated" in traits:
            spots.append(BlindSpot(Way.DECORATED))
        if symbol.kind == "method" and (base := library_base(reader, symbol.parent or "")):
            spots.append(BlindSpot(Way.LIBRARY_BASE, names=(base,)))
        if uses := reader.edges_by("target", [symbol.id], ("reference",)):
            spots.append(BlindSpot(Way.VALUE, tuple(Line(edge.path, edge.line) for edge in uses)))
    return found


def caveats(reader: Reader, ids: Iterable[str], *, used: Container[str] = ()) -> dict[str, list[str]]:
    """The warnings for each symbol. Mere suspicions are left out for those in `used`: with users outside tests."""
    entries = reader.entries_by("id", ids)
    return {each.symbol.id: unseen_runners(reader, each, has_users=each.symbol.id in used) for each in entries}
