"""Results to standard output, warnings to standard error. Text from a project never reaches the terminal raw."""

import dataclasses
import json
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from edgewise.model import LIKELY, SURE, Answer, Edge

_CONTROLS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def clean(text: str) -> str:
    """One line with its control characters spelled out."""
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def say(line: str = "") -> None:
    print(clean(line))


def complain(message: str) -> None:
    print("edgewise:", "\n".join(map(clean, message.split("\n"))), file=sys.stderr)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"warning: {clean(warning)}", file=sys.stderr)


def print_json(record: Any, **more: Any) -> None:
    """A record's fields as one object."""
    fields = {field.name: getattr(record, field.name) for field in dataclasses.fields(record)}
    print(json.dumps({**more, **fields, **more}, default=_plain))


def print_answer(answer: Answer[Any], as_json: bool, for_people: Callable[[], None]) -> None:
    if as_json:
        warn(answer.warnings)
        print_json(answer)
    else:
        for_people()


def _plain(value: Any) -> Any:
    return dataclasses.asdict(value) if dataclasses.is_dataclass(value) and not isinstance(value, type) else str(value)


def print_table(rows: Sequence[Sequence[object]], indent: str = "") -> None:
    cells = [[clean(str(cell)) for cell in row] for row in rows]
    widths = [min(60, max(map(len, column))) for column in zip(*cells, strict=True)]
    for row in cells:
        print(indent + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def grade(edge: Edge) -> str:
    """How sure an edge is, and why: `sure 0.99 import`."""
    if edge.outcome == "unresolved":
        return f"unresolved {edge.evidence}{' pending' if edge.pending else ''}"
    return f"{sureness(edge.confidence)} {edge.evidence}{' pending' if edge.pending else ''}"


def sureness(confidence: float) -> str:
    word = "sure" if confidence >= SURE else "likely" if confidence >= LIKELY else "possible"
    # Rounded down: 0.996 is not certainty.
    return f"{word} {int(confidence * 100 + 1e-6) / 100:.2f}"


def target_of(edge: Edge) -> str:
    if edge.outcome == "external":
        return f"{edge.target or edge.name} (external)"
    return edge.target or f"{edge.name} (unknown)"


def print_footer(answer: Answer[Any], noun: str, subject: str = "") -> None:
    """Say what the answer leaves out. `noun` is a plural."""
    if len(answer) < answer.total:
        say(f"{len(answer):,} of {answer.total:,} {noun}; --limit 0 shows all.")
    elif not answer.total:
        doubtful = answer.possible or answer.unresolved or answer.warnings
        what = f"{noun} of {subject}" if subject else noun
        say(f"Found no {what}, but the answer is not certain." if doubtful else f"No {what}.")
    if answer.possible:
        say(f"{answer.possible:,} more possible; --min-confidence 0 shows them.")
    if answer.unresolved:
        hint = "" if noun == "path" else "; --min-confidence 0 names them"
        say(f"Unresolved sites that may belong here: {answer.unresolved:,}{hint}.")
    warn(answer.warnings)
