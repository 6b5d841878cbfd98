"""Fits an answer into its budget, and says what is left out and how to get it."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import TypeVar

from edgewise.errors import UsageError
from edgewise.model import Answer
from edgewise.rendering.doubts import doubts, notes
from edgewise.rendering.voice import MODEL, size

T = TypeVar("T")

BUDGET = 6000
"""Characters of results in one answer, apart from its heading and notes."""


def fitting(items: Sequence[T], render: Callable[[Sequence[T]], list[str]], budget: int) -> int:
    """How many of the items fit, and at least one, so that paging gets somewhere."""
    if size(render(items)) <= budget:
        return len(items)
    return max(1, bisect_right(range(1, len(items)), budget, key=lambda count: size(render(items[:count]))))


def page(
    items: Sequence[T], total: int, offset: int, noun: str, render: Callable[[Sequence[T]], list[str]]
) -> list[str]:
    """`items` start at the first result, and may stop short of `total`."""
    if offset and offset >= total:
        raise UsageError(f"offset {offset} is past the end: there are {total:,} {noun}")
    rest = items[offset:]
    count = fitting(rest, render, BUDGET)
    lines, end = render(rest[:count]), offset + count
    if end < total:
        lines.append(f"Cut: {offset + 1:,}-{end:,} of {total:,} {noun}; go on with offset={end}.")
    return lines


def footer(answer: Answer[object], sought: str) -> list[str]:
    return doubts(answer, sought, MODEL) + notes(answer.warnings)
