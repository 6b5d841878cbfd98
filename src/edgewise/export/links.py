"""The graph between symbols, for the formats that do not list sites."""

from typing import NamedTuple

from edgewise.query.reader import Reader


class Link(NamedTuple):
    """All the edges of one kind from one symbol to another, with the confidence of the surest."""

    source: str
    target: str
    kind: str
    confidence: float
    sites: int


def links(reader: Reader, condition: str = "true") -> list[Link]:
    query = f"""SELECT source, target, kind, max(confidence), count(*) FROM edges
        WHERE target_path IS NOT NULL AND ({condition}) GROUP BY ALL ORDER BY 4 DESC, 1, 2, 3"""
    return [Link(*row) for row in reader.rows(query)]


def open_calls(reader: Reader) -> dict[tuple[str, str], int]:
    """By language and name, the calls that have no target, or more candidates than are listed."""
    query = """SELECT language, name, count(DISTINCT (path, line, "column")) FROM edge_rows JOIN file_rows USING (path)
        WHERE kind = 'call' AND (outcome = 'unresolved' OR capped) GROUP BY ALL"""
    return {(language, name): count for language, name, count in reader.rows(query)}


def short_name(symbol_id: str) -> str:
    return symbol_id.partition("::")[2] or symbol_id
