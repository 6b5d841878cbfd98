"""Few words for a model: each token of an answer is paid for on every later turn."""

from collections import defaultdict
from collections.abc import Iterable

from edgewise.model import LIKELY, SURE
from edgewise.query.change.records import Break
from edgewise.wording import name_of


def one_line(text: str) -> str:
    """A project's names cannot start a line of their own in an answer."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() or each == "\t" else repr(each)[1:-1] for each in text)


def marks(confidence: float, *others: str) -> str:
    """A sure edge goes unmarked."""
    doubt = f"{'likely' if confidence >= LIKELY else 'possible'} {int(confidence * 100 + 1e-6) / 100:.2f}"
    words = [each for each in (*others, doubt if confidence < SURE else "") if each]
    return f" ({', '.join(words)})" if words else ""


def by_file(entries: Iterable[tuple[str, str]]) -> list[str]:
    """A line for each file, so that no path is written twice."""
    files = defaultdict(list)
    for path, entry in entries:
        files[path].append(entry)
    return [f"{path}: {'; '.join(own)}" for path, own in files.items()]


def broken(each: Break) -> str:
    joined = f"{name_of(each.source)} -> {name_of(each.target)}"
    return f"{each.path}:{each.line} {joined}: {each.reason}{marks(each.confidence)}"
