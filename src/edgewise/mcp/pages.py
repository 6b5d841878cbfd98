"""Fits an answer into its budget, and says what is left out and how to get it."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from edgewise.errors import UsageError
from edgewise.model import Answer

T = TypeVar("T")

BUDGET = 6000
"""Characters of results in one answer, apart from its heading and notes."""

_WIDEST = 400


def narrow(line: str) -> str:
    return line if len(line) <= _WIDEST else f"{line[:_WIDEST]}... ({len(line) - _WIDEST:,} more characters)"


def size(lines: Iterable[str]) -> int:
    return sum(len(line) + 1 for line in lines)


def fitting(items: Sequence[T], render: Callable[[Sequence[T]], list[str]], budget: int) -> int:
    """How many of the items fit, and at least one, so that paging gets somewhere."""
    if size(render(items)) <= budget:
        return len(items)
    return max(1, bisect_right(range(1, len(items)), budget, key=lambda count: size(render(items[:count]))))


def page(
    items: Sequence[T],
    total: int,
    offset: int,
    noun: str,
    render: Callable[[Sequence[T]], list[str]],
    budget: int = BUDGET,
) -> list[str]:
    """`items` start at the first result, and may stop short of `total`."""
    if offset and offset >= total:
        raise UsageError(f"offset {offset} is past the end: there are {total:,} {noun}")
    rest = items[offset:]
    count = fitting(rest, render, budget)
    lines, end = render(rest[:count]), offset + count
    if end < total:
        lines.append(f"Cut: {offset + 1:,}-{end:,} of {total:,} {noun}; go on with offset={end}.")
    return lines


def doubts(answer: Answer[Any], noun: str) -> list[str]:
    """An empty answer says "no" only when that is certain."""
    lines = []
    if not answer.total:
        unsure = answer.possible or answer.unresolved or answer.warnings
        lines.append(f"Found no {noun}, but that is not certain." if unsure else f"No {noun}.")
    if answer.possible:
        lines.append(f"{answer.possible:,} more possible; min_confidence=0 lists them.")
    if answer.unresolved:
        hint = "" if noun == "path" else "; min_confidence=0 names them"
        lines.append(f"Unresolved sites that may belong here: {answer.unresolved:,}{hint}.")
    return lines + notes(answer.warnings)


def notes(warnings: Iterable[str]) -> list[str]:
    return [f"Note: {narrow(warning)}" for warning in dict.fromkeys(warnings)]
