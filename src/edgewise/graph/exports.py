"""A graph in other formats, and structural search."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from edgewise.errors import UsageError
from edgewise.graph.building import Building
from edgewise.model import LIKELY, Answer, StrPath

if TYPE_CHECKING:
    from edgewise.query.reader import Reader
    from edgewise.query.reading.matching import Match

FORMATS = {"jsonl": 0.0, "parquet": 0.0, "html": 0.0, "markdown": LIKELY, "scip": LIKELY, "mermaid": LIKELY}
"""Each format with the least confidence that it shows by default. Those that can filter later hold every edge."""

FOLDER_FORMATS = ("markdown", "parquet")


class Exports(Building):
    def export(
        self,
        format: str,
        output: StrPath | BinaryIO,
        *,
        symbol: str | None = None,
        depth: int = 1,
        min_confidence: float | None = None,
        repository: str | None = None,
    ) -> Answer[str]:
        """Write the graph to a file or a binary stream, or for `markdown` and `parquet` into a folder.

        The answer lists the files that were written. `mermaid` draws `depth` steps around `symbol`, or else the
        packages. `repository` is the project's name in the output, by default that of its root folder.
        """
        from edgewise.export.writing import Request, write
        from edgewise.query.reader import checked_confidence

        if format not in FORMATS:
            raise UsageError(f"no format is called {format!r}; choose from {', '.join(FORMATS)}")
        place = Path(output).expanduser() if isinstance(output, str | os.PathLike) else output
        if format in FOLDER_FORMATS and (not isinstance(place, Path) or (place.exists() and not place.is_dir())):
            raise UsageError(f"{format} writes several files, so its output must be a folder")
        if format not in FOLDER_FORMATS and isinstance(place, Path) and place.is_dir():
            raise UsageError(f"{format} writes one file, and {place} is a folder")
        if symbol is not None and format != "mermaid":
            raise UsageError(f"only mermaid takes a symbol; {format} holds the whole graph")
        if depth < 1 or (depth != 1 and symbol is None):
            raise UsageError("the depth must be 1 or more, and needs a symbol")
        if format == "mermaid" and symbol is None and min_confidence is not None:
            raise UsageError("the chart of packages counts sure edges only; a least confidence needs a symbol")
        if repository is not None and not (repository.strip() and repository.isprintable()):
            raise UsageError(f"{repository!r} cannot be a repository's name")
        least = checked_confidence(FORMATS[format] if min_confidence is None else min_confidence)
        name = repository or os.fsencode(self.root.name or "root").decode("utf-8", "replace")

        def question(reader: "Reader") -> Answer[str]:
            centre = None if symbol is None else self._find(reader, symbol)
            return write(reader, Request(format, place, centre, depth, least, name))

        return self._access.read(question, wait=True)

    def match(
        self,
        pattern: str,
        *,
        not_: Sequence[str] = (),
        inside: Sequence[str] = (),
        language: str | None = None,
        path: str | None = None,
        limit: int | None = None,
    ) -> "Answer[Match]":
        """The code that has the shape of a pattern, such as `requests.get($URL)`. This needs no index.

        A match fits none of the patterns in `not_`, and lies within each of those in `inside`. `path` is a file, a
        folder or a glob.
        """
        from edgewise.query.reading.matching import Search, search

        self._refuse_for_a_store()
        wanted = Search(pattern, *((each,) if isinstance(each, str) else tuple(each) for each in (not_, inside)))
        return search(self.root, wanted, language, path, limit)
