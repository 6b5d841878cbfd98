"""edgewise: a code graph that knows how sure it is."""

from edgewise.errors import EdgewiseError, SymbolError, UsageError
from edgewise.graph import Graph, open
from edgewise.model import Answer, Edge, Explanation, FileNote, LanguageStatus, Rows, Server, Status, Summary, Symbol
from edgewise.version import __version__

__all__ = [
    "Answer",
    "Edge",
    "EdgewiseError",
    "Explanation",
    "FileNote",
    "Graph",
    "LanguageStatus",
    "Rows",
    "Server",
    "Status",
    "Summary",
    "Symbol",
    "SymbolError",
    "UsageError",
    "__version__",
    "open",
]
