"""Results to standard output, warnings to standard error. Text from a project never reaches the terminal raw."""

import dataclasses
import json
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from edgewise.model import Answer
from edgewise.rendering.doubts import doubts
from edgewise.rendering.voice import PERSON, clean, table


def say(line: str = "") -> None:
    print(clean(line))


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        say(line)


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
    print_lines(table(rows, indent))


def print_footer(answer: Answer[Any], noun: str, sought: str = "") -> None:
    """Say what the answer leaves out. `noun` is a plural, and `sought` what an empty answer denies, if that is more."""
    if len(answer) < answer.total:
        say(f"{len(answer):,} of {answer.total:,} {noun}; --limit 0 shows all.")
    print_lines(doubts(answer, sought or noun, PERSON))
    warn(answer.warnings)
