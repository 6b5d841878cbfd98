"""The modules that pass on all that others export, as `export * from "./cart"` does."""

from collections import defaultdict

from edgewise.languages.reflection import finds
from edgewise.query.reader import Reader
from edgewise.query.sources import Sources


class Reexports:
    """`pattern` fits the lines that do so. Both maps are from a module's path to those of others."""

    def __init__(self, reader: Reader, pattern: str) -> None:
        self.passes_on: dict[str, list[str]] = defaultdict(list)
        self.passed_on_by: dict[str, list[str]] = defaultdict(list)
        if not pattern:
            return
        sources = Sources(reader)
        query = """SELECT DISTINCT path, line, target FROM edge_rows
            WHERE kind = 'import' AND outcome = 'resolved' AND NOT contains(target, '::') ORDER BY ALL"""
        for path, line, target in reader.rows(query):
            if finds(pattern, sources.line(path, line)):
                self.passes_on[path].append(target)
                self.passed_on_by[target].append(path)
