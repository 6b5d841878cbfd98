"""edgewise: a code graph that knows how sure it is."""

from edgewise.errors import EdgewiseError, SymbolError, UsageError
from edgewise.graph import Graph, open
from edgewise.model import Answer, Edge, Explanation, FileNote, LanguageStatus, Rows, Server, Status, Summary, Symbol
from edgewise.query.records import (
    Break,
    Change,
    Dependent,
    Detail,
    Hub,
    Impact,
    Listing,
    Occurrence,
    Overview,
    Package,
    Relations,
    Unused,
)
from edgewise.version import __version__

__all__ = [
    "Answer",
    "Break",
    "Change",
    "Dependent",
    "Detail",
    "Edge",
    "EdgewiseError",
    "Explanation",
    "FileNote",
    "Graph",
    "Hub",
    "Impact",
    "LanguageStatus",
    "Listing",
    "Occurrence",
    "Overview",
    "Package",
    "Relations",
    "Rows",
    "Server",
    "Status",
    "Summary",
    "Symbol",
    "SymbolError",
    "Unused",
    "UsageError",
    "__version__",
    "open",
]
