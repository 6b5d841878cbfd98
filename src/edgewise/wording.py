"""Phrases that every kind of answer shares."""

from collections.abc import Iterable, Sequence


def name_of(symbol_id: str) -> str:
    """A symbol's name within its file."""
    return symbol_id.partition("::")[2] or "(module)"


def first_of(entries: Iterable[str], total: int) -> str:
    shown = list(entries)
    return ", ".join(shown) + (f" and {total - len(shown):,} more" if total > len(shown) else "")


def first_few(entries: Sequence[str], most: int = 5) -> str:
    return first_of(entries[:most], len(entries))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shown_of(items: Sequence[object], most: int | None) -> str:
    return f"{most:,} of {len(items):,}" if most and len(items) > most else f"{len(items):,}"
