"""Where a subtype or an override may be, although none was found."""

from edgewise.languages.catalog import family_of
from edgewise.languages.reflection import finds, reflection
from edgewise.model import LIKELY, Symbol
from edgewise.query.denials.documents import Document
from edgewise.query.denials.mentions import Form, mentions
from edgewise.query.denials.records import BlindSpot, Line, Way
from edgewise.query.hierarchy import TYPES, Hierarchy, closure
from edgewise.query.reader import Reader


def unseen_subtypes(reader: Reader, symbol: Symbol) -> list[str]:
    """The warnings for a type or a method of which no subtype or override was found."""
    owners = [symbol.id] if symbol.kind in TYPES else [symbol.parent or ""]
    owners += closure(owners, reader.kept(Hierarchy).derived)
    names = {symbol.name, *(each.name for each in reader.symbols_by("id", owners))}
    unparsed = {
        Line(each.path, each.line)
        for found in mentions(reader, names).values()
        for each in found
        if each.form is Form.UNPARSED and each.family == family_of(symbol.language)
    }
    makes_types = reflection(symbol.language).makes_types
    derived = {
        Line(edge.path, edge.line)
        for edge in reader.edges_by("target", owners, ("reference",))
        if edge.confidence >= LIKELY and finds(makes_types, Document(reader, edge.path).lines(edge.line, edge.line))
    }
    spots = BlindSpot(Way.UNPARSED, tuple(sorted(unparsed))), BlindSpot(Way.DERIVED, tuple(sorted(derived)))
    return [str(spot) for spot in spots if spot.places]
