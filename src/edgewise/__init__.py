"""edgewise: a code graph that knows how sure it is."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from edgewise.accuracy.report import Accuracy, AnswerScore, Mistake, Reliability, RunScore, Score, Tenth
    from edgewise.accuracy.routes import RouteAccuracy
    from edgewise.errors import EdgewiseError, SymbolError, UsageError
    from edgewise.fleet.building import build_fleet
    from edgewise.graph import Graph, open
    from edgewise.model import (
        Answer,
        Edge,
        Explanation,
        FileNote,
        FleetSummary,
        LanguageStatus,
        Repository,
        Rows,
        Server,
        Status,
        Summary,
        Symbol,
    )
    from edgewise.query.change.records import Break, Change, ChangedFile, Dependent, Impact
    from edgewise.query.exploring.records import Exploration, Link, Passage
    from edgewise.query.reading.matching import Match
    from edgewise.query.reading.records import Excerpt, FileText, Hub, Listing, Occurrence, Overview, Package
    from edgewise.query.routes.records import Route
    from edgewise.query.usage.records import Called, Detail, Doubted, Meaning, Relations, Unused
    from edgewise.version import __version__

__all__ = [
    "Accuracy",
    "Answer",
    "AnswerScore",
    "Break",
    "Called",
    "Change",
    "ChangedFile",
    "Dependent",
    "Detail",
    "Doubted",
    "Edge",
    "EdgewiseError",
    "Excerpt",
    "Explanation",
    "Exploration",
    "FileNote",
    "FileText",
    "FleetSummary",
    "Graph",
    "Hub",
    "Impact",
    "LanguageStatus",
    "Link",
    "Listing",
    "Match",
    "Meaning",
    "Mistake",
    "Occurrence",
    "Overview",
    "Package",
    "Passage",
    "Relations",
    "Reliability",
    "Repository",
    "Route",
    "RouteAccuracy",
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
    "build_fleet",
    "open",
]

if not TYPE_CHECKING:
    # Names are imported on first use: every command and every worker process imports this package.
    _HOMES = (
        "errors",
        "version",
        "model",
        "graph",
        "accuracy.report",
        "query.usage.records",
        "query.reading.records",
        "query.exploring.records",
        "query.change.records",
        "query.routes.records",
        "query.reading.matching",
        "accuracy.routes",
        "fleet.building",
    )

    def __getattr__(name: str) -> object:
        for home in _HOMES if name in __all__ else ():
            if name in (names := vars(importlib.import_module(f"{__name__}.{home}"))):
                return globals().setdefault(name, names[name])
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
