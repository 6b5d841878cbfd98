"""What the sites at a place refer to, and why."""

from edgewise.languages.catalog import implementation
from edgewise.model import Edge, Explanation
from edgewise.query.naming import Place
from edgewise.query.reader import Reader, counted


def explain(reader: Reader, place: Place) -> Explanation:
    edges = reader.edges("path = ? AND line = ?", place.path, place.line)
    if place.column is not None:
        edges = [edge for edge in edges if 0 <= place.column - edge.column < len(edge.name)]
    [(language,)] = reader.rows("SELECT language FROM file_rows WHERE path = ?", place.path)
    query = """SELECT "column", argument_count, keywords, spread FROM edge_rows
        WHERE path = ? AND line = ? AND argument_count IS NOT NULL"""
    passed = {column: _passes(*arguments) for column, *arguments in reader.rows(query, place.path, place.line)}
    reasons = [_reason(edge, language) + (passed.get(edge.column, "") if edge.kind == "call" else "") for edge in edges]
    return Explanation(results=tuple(edges), total=len(edges), warnings=tuple(reader.warnings), reasons=tuple(reasons))


def _reason(edge: Edge, language: str) -> str:
    rule = implementation(language).rules.get(edge.evidence)
    if edge.kind == "dispatch" and edge.evidence == "override":
        reason = "it overrides the call's static target in a type that the receiver can have"
    elif edge.resolution == "observed":
        reason = "a recorded run called it here"
    elif edge.resolution == "type_resolved":
        named = "a value, and no function" if edge.outcome == "unresolved" else "this definition"
        reason = f"{edge.evidence} worked out the types and named {named}"
    else:
        reason = rule.reason if rule else f"the rule {edge.evidence} gave it"
    return f"{reason}; a language server has yet to check it" if edge.pending else reason


def _passes(count: int, keywords: str, spread: bool) -> str:
    parts = [counted(count, "positional argument"), *(f"{keyword}=" for keyword in keywords.split(",") if keyword)]
    return f"; the call passes {', '.join(parts)}{' and a spread' if spread else ''}"
