"""Blanks the annotations of a Python project, and keeps every other token at its place.

A type checker's truth for the typed project is then exact truth for untyped code.
"""

import ast
import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path


def blank_project(root: Path) -> None:
    for stub in list(root.rglob("*.pyi")):
        stub.unlink()
    for file in root.rglob("*.py"):
        file.write_bytes(blanked(file.read_bytes()))


def blanked(source: bytes) -> bytes:
    for start, end, filler in sorted(_annotations(source), reverse=True):
        lines = source[start:end].decode().split("\n")
        spaces = "\\\n".join(" " * len(line) for line in lines)
        source = source[:start] + (filler + spaces[len(filler) :]).encode() + source[end:]
    ast.parse(source)
    return source


def _annotations(source: bytes) -> Iterator[tuple[int, int, str]]:
    """Byte ranges from each `:` or `->` to the annotation's end, with what must stand there instead."""
    offsets = [0, *accumulate(len(line) + 1 for line in source.split(b"\n"))]

    def span(annotation: ast.expr, mark: bytes) -> tuple[int, int]:
        first = offsets[annotation.lineno - 1] + annotation.col_offset
        start, end = source.rindex(mark, 0, first), offsets[annotation.end_lineno - 1] + annotation.end_col_offset
        for _ in range(source.count(b"(", start, first)):
            end = re.compile(rb"(?:\s|#.*)*\)").match(source, end).end()
        return start, end

    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.returns:
            yield *span(node.returns, b"->"), ""
        elif (isinstance(node, ast.arg) and node.annotation) or (isinstance(node, ast.AnnAssign) and node.value):
            yield *span(node.annotation, b":"), ""
        elif isinstance(node, ast.AnnAssign):
            yield offsets[node.lineno - 1] + node.col_offset, span(node.annotation, b":")[1], "0"
