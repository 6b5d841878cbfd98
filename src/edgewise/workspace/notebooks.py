"""The Python of a Jupyter notebook, with each line of code on the line of the file that holds it."""

import json
import re
from collections.abc import Iterator

_TOKEN = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*:)?|[\[\]{}]')
_SOURCE_DEPTH = 3  # the notebook, its list of cells, and a cell
_RUNS_PYTHON = r"(?:time|timeit|prun|capture)\b"
_FOREIGN_CELL = re.compile(rf"\s*%%(?!{_RUNS_PYTHON})")
_TIMED = re.compile(rf"^(\s*(?:[\w, ]+=\s*)?)%{_RUNS_PYTHON}(?: +-\w(?: *\d+)?)* *")
_ESCAPE = re.compile(r"(\s*)(?:(?:%%?[A-Za-z]|![^=]|\?).*|[\w.]+\?\??\s*)")
_ASSIGNED_ESCAPE = re.compile(r"^(\s*[\w, ]+=\s*)[%!].*")


def code_of(text: str) -> str:
    """Raises `ValueError` with the reason. Where the file has several lines of code on one, the rest moves down."""
    try:
        notebook = json.loads(text)
        metadata = notebook.get("metadata", {})
        language = metadata.get("kernelspec", {}).get("language") or metadata.get("language_info", {}).get("name")
        cells = [cell for cell in notebook["cells"] if "source" in cell]
        is_code = [cell["cell_type"] == "code" and not _FOREIGN_CELL.match("".join(cell["source"])) for cell in cells]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError("not a notebook of format 4") from error
    if language and not str(language).lower().startswith("python"):
        raise ValueError("a notebook in another language than Python")
    lines: list[str] = []
    for is_wanted, pieces in zip(is_code, _sources(text), strict=False):
        for row, piece in pieces if is_wanted else ():
            lines += [""] * (row - len(lines))
            lines += map(_without_magic, piece.replace("\r", "").removesuffix("\n").split("\n"))
    return "\n".join(lines) + "\n" * max(1, text.count("\n") + 1 - len(lines))


def _sources(text: str) -> Iterator[list[tuple[int, str]]]:
    """For each cell with a source, its strings with their rows, which the JSON parser does not tell."""
    keys: list[str] = []
    pieces: list[tuple[int, str]] | None = None
    row = counted = 0
    for token in _TOKEN.finditer(text):
        string, is_key = token.groups()
        if is_key:
            keys[-1] = string
        elif token[0] in ("{", "["):
            keys.append("")
        elif string is None:
            keys.pop()
        if keys[:_SOURCE_DEPTH] == ['"cells"', "", '"source"']:
            pieces = pieces or []
            if string and not is_key:
                row, counted = row + text.count("\n", counted, token.start()), token.start()
                pieces.append((row, json.loads(string)))
        elif pieces is not None:
            yield pieces
            pieces = None


def _without_magic(line: str) -> str:
    line = _TIMED.sub(r"\1", line)
    if escape := _ESCAPE.fullmatch(line):
        return escape[1] and f"{escape[1]}pass"
    return _ASSIGNED_ESCAPE.sub(r"\1...", line)
