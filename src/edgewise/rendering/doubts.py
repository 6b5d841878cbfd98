"""What an answer leaves out. This is the one place where an empty answer is put as a denial."""

from collections.abc import Iterable, Sequence

from edgewise.model import Answer
from edgewise.query.usage.records import Doubted
from edgewise.rendering.voice import Voice, narrow
from edgewise.wording import first_of


def doubts(answer: Answer[object], noun: str, voice: Voice) -> list[str]:
    """`noun` says what was looked for, as in `callers of price`. The warnings are left to `notes`."""
    lines = []
    if not answer.total:
        is_doubtful = answer.possible or answer.unresolved or answer.warnings
        lines.append(f"Found no {noun}, but the answer is not certain." if is_doubtful else f"No {noun}.")
    possible_at = answer.possible_at if isinstance(answer, Doubted) else ()
    unresolved_at = answer.unresolved_at if isinstance(answer, Doubted) else ()
    widest = voice.option("min_confidence", 0)
    if answer.possible:
        lines.append(f"{answer.possible:,} more possible{_at(possible_at, answer.possible)}; {widest} lists them.")
    if answer.unresolved:
        hint = "" if unresolved_at else f"; {widest} names them"
        places = _at(unresolved_at, answer.unresolved)
        lines.append(f"Unresolved sites that may belong here: {answer.unresolved:,}{places}{hint}.")
    return lines


def beside_source(answer: Doubted[object]) -> list[str]:
    """What is not among the callers that are given beside some source."""
    parts = []
    if answer.possible:
        parts.append(f"{answer.possible:,} possible uses{_at(answer.possible_at, answer.possible)}")
    if answer.unresolved:
        places = _at(answer.unresolved_at, answer.unresolved)
        parts.append(f"{answer.unresolved:,} unresolved sites of the same name{places}")
    return [f"Not listed: {'; '.join(parts)}."] if parts else []


def notes(warnings: Iterable[str]) -> list[str]:
    """The warnings, for a reader who has no second stream."""
    return [f"Note: {narrow(warning)}" for warning in dict.fromkeys(warnings)]


def _at(places: Sequence[str], total: int) -> str:
    return f", at {first_of(places, total)}" if places else ""
