"""Hands an export to its format."""

from pathlib import Path
from typing import BinaryIO, NamedTuple

from edgewise.export.html import write_html
from edgewise.export.jsonl import write_jsonl
from edgewise.export.markdown import write_markdown
from edgewise.export.mermaid import write_neighbourhood, write_packages
from edgewise.export.output import opened
from edgewise.export.parquet import write_parquet
from edgewise.export.scip import write_scip
from edgewise.model import Answer, Symbol
from edgewise.query.reader import Reader


class Request(NamedTuple):
    format: str
    output: Path | BinaryIO
    symbol: Symbol | None
    depth: int
    least: float
    repository: str


def write(reader: Reader, request: Request) -> Answer[str]:
    format, output, symbol, depth, least, repository = request
    if isinstance(output, Path) and (to_folder := {"markdown": write_markdown, "parquet": write_parquet}.get(format)):
        return reader.answer([str(path) for path in to_folder(reader, output, least, repository)], None)
    notes = []
    with opened(output) as stream:
        if format == "jsonl":
            write_jsonl(reader, stream, least)
        elif format == "mermaid":
            notes = (
                write_neighbourhood(reader, stream, symbol, depth, least) if symbol else write_packages(reader, stream)
            )
        else:
            {"html": write_html, "scip": write_scip}[format](reader, stream, least, repository)
    return reader.answer([str(output)] if isinstance(output, Path) else [], None, notes)
