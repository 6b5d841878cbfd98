"""edgewise: a code graph that knows how sure it is."""

from edgewise.accuracy.report import Accuracy, Mistake, Reliability, RunScore, Score, Tenth
from edgewise.errors import EdgewiseError, SymbolError, UsageError
from edgewise.graph import Graph, open
from edgewise.model import Answer, Edge, Explanation, FileNote, LanguageStatus, Rows, Server, Status, Summary, Symbol
from edgewise.query.matching import Match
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
    "Accuracy",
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
    "Match",
    "Mistake",
    "Occurrence",
    "Overview",
    "Package",
    "Relations",
    "Reliability",
    "Rows",
    "RunScore",
    "Score",
    "Server",
    "Status",
    "Summary",
    "Symbol",
    "SymbolError",
    "Tenth",
    "Unused",
    "UsageError",
    "__version__",
    "open",
]
