"""Whom a text is for, and the phrases that all answers share."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from edgewise.model import LIKELY, SURE, Edge

_CONTROLS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_WIDEST_LINE = 400
_WIDEST_COLUMN = 60


@dataclass(frozen=True)
class Voice:
    """A model pays for each token on every later turn, so it is told the same facts in `terse` form."""

    terse: bool

    def option(self, name: str, value: object) -> str:
        """An option as this reader gives it: `--min-confidence 0` or `min_confidence=0`."""
        return f"{name}={value}" if self.terse else f"--{name.replace('_', '-')} {value}"

    def numbered(self, number: int, line: str) -> str:
        """A line of source."""
        return f"{number}\t{narrow(line)}" if self.terse else f"{number:>6}  {line}".rstrip()


PERSON = Voice(terse=False)
MODEL = Voice(terse=True)


def clean(text: str) -> str:
    """One line with its control characters spelled out, so that a project's text cannot start a line of its own."""
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def narrow(line: str) -> str:
    if len(line) <= _WIDEST_LINE:
        return line
    return f"{line[:_WIDEST_LINE]}... ({len(line) - _WIDEST_LINE:,} more characters)"


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 3]}..."


def size(lines: Iterable[str]) -> int:
    return sum(len(line) + 1 for line in lines)


def table(rows: Sequence[Sequence[object]], indent: str = "") -> list[str]:
    cells = [[clean(str(cell)) for cell in row] for row in rows]
    widths = [min(_WIDEST_COLUMN, max(map(len, column))) for column in zip(*cells, strict=True)]
    padded = ([cell.ljust(width) for cell, width in zip(row, widths, strict=True)] for row in cells)
    return [indent + "  ".join(row).rstrip() for row in padded]


def by_file(entries: Iterable[tuple[str, str]]) -> list[str]:
    """A line for each file, so that no path is written twice."""
    files = defaultdict(list)
    for path, entry in entries:
        files[path].append(entry)
    return [f"{path}: {'; '.join(own)}" for path, own in files.items()]


def sureness(confidence: float) -> str:
    word = "sure" if confidence >= SURE else "likely" if confidence >= LIKELY else "possible"
    # Rounded down: 0.996 is not certainty.
    return f"{word} {int(confidence * 100 + 1e-6) / 100:.2f}"


def grade(edge: Edge) -> str:
    """How sure an edge is, and why: `sure 0.99 import`."""
    how_sure = "unresolved" if edge.outcome == "unresolved" else sureness(edge.confidence)
    return f"{how_sure} {edge.evidence}{' pending' if edge.pending else ''}"


def marks(confidence: float, *others: str) -> str:
    """The terse form of a grade, in which a sure edge goes unmarked."""
    words = [each for each in (*others, sureness(confidence) if confidence < SURE else "") if each]
    return f" ({', '.join(words)})" if words else ""


def target_of(edge: Edge) -> str:
    if edge.outcome == "external":
        return f"{edge.target or edge.name} (external)"
    return edge.target or f"{edge.name} (unknown)"
