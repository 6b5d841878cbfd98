"""The blind spots of symbols, and the caveats that an answer gives for them.

What the graph shows is cheap to find (`certain`, `roles`). The project's text is searched only for a symbol that would
otherwise be denied: for its name (`mentions`), and for reflection that needs no name (`lookups`).
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import partial

from edgewise.query.denials.certain import certain_spots
from edgewise.query.denials.records import BlindSpot, Way
from edgewise.query.hierarchy import Hierarchy
from edgewise.query.reader import Entry, Reader

Spots = dict[str, list[BlindSpot]]

# Where one of these holds for a class, its constructor may run.
_MAKE_INSTANCES = (
    *(
        Way.HANDLER,
        Way.ENTRY,
        Way.TEST,
        Way.DECORATED,
        Way.REGISTERED,
        Way.NESTED,
        Way.LOADED,
        Way.LISTED,
        Way.SUBTYPES_LISTED,
    ),
    *(Way.TEXT, Way.UNPARSED, Way.UNBOUND, Way.BUILT_NAME),
)


def blind_spots(reader: Reader, ids: Iterable[str], *, first_only: bool = False, without: Container[Way] = ()) -> Spots:
    """Every way in which each symbol may be used without an edge. The text is searched once for all of them.

    With `first_only` a symbol is not looked at further once it has a blind spot.
    """
    from edgewise.query.denials.roles import Roles
    from edgewise.query.denials.searching import Search

    entries = reader.entries_by("id", ids)
    roles = Roles(reader, entries)
    search = Search(reader, roles.holders)
    found = {each.symbol.id: [spot for spot in roles.spots(each) if spot.way not in without] for each in entries}
    for step in (search.by_name, search.by_reflection, search.by_holder, partial(_by_class, reader)):
        open_entries = [entry for entry in entries if not (first_only and found[entry.symbol.id])]
        for identifier, spot in step(open_entries) if open_entries else ():
            if spot.way not in without:
                found[identifier].append(spot)
    return {identifier: _merged(spots) for identifier, spots in found.items()}


def caveats(
    reader: Reader,
    ids: Iterable[str],
    *,
    used: Container[str] = (),
    listed: Container[Way] = (Way.EXPORTED,),
    by_name: bool = False,
) -> dict[str, list[str]]:
    """The warnings for each symbol. Mere suspicions are left out for those in `used`: with users outside tests.

    `listed` are the ways that do not bear on the question, or that its results show anyway. `by_name` tells of the
    mentions of a name even if it is used.
    """
    wanted = list(ids)
    denied = [each for each in wanted if each not in used]
    found = blind_spots(reader, denied, without=listed) if denied else {}
    if entries := reader.entries_by("id", [each for each in wanted if each in used]):
        found |= certain_spots(reader, entries)
        if by_name:
            from edgewise.query.denials.searching import Search

            for identifier, spot in Search(reader, {}).by_name(entries):
                found[identifier].append(spot)
    return {identifier: [str(spot) for spot in spots if spot.way not in listed] for identifier, spots in found.items()}


def _by_class(reader: Reader, entries: Sequence[Entry]) -> Iterator[tuple[str, BlindSpot]]:
    """A constructor runs wherever one of the classes that have it is called."""
    hierarchy = reader.kept(Hierarchy)
    classes = {each.symbol.id: hierarchy.called_as(each.symbol.id) for each in entries if "constructor" in each.traits}
    if not classes:
        return
    of_classes = blind_spots(reader, {each for own in classes.values() for each in own})
    for constructor, own in classes.items():
        for spot in (spot for each in own for spot in of_classes.get(each, ())):
            if spot.way is Way.VALUE:
                yield constructor, spot._replace(way=Way.CLASS_VALUE)
            elif spot.way in _MAKE_INSTANCES:
                yield constructor, spot


def _merged(spots: Sequence[BlindSpot]) -> list[BlindSpot]:
    """One for each way."""
    by_way = defaultdict(list)
    for spot in spots:
        by_way[spot.way].append(spot)
    return [
        BlindSpot(
            way,
            tuple(dict.fromkeys(place for spot in own for place in spot.places)),
            tuple(dict.fromkeys(name for spot in own for name in spot.names)),
        )
        for way, own in by_way.items()
    ]
