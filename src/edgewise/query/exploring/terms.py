"""A question as terms to search for, and a file as text to count them in."""

import re
import string
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from edgewise.query.reading.finding import words_of

_COMMON_WORDS = """
    a about add adds added after all allow allows also an and any are as at be been before bug but by can chore code
    could did do does done each ensure explain feat fix fixed fixes for from function get gets happen happens has
    have how i if implement implemented improve in instead into is issue it its make makes me method more new no not
    now of on only or our out refactor should show so some support than that the their them then there these this to
    up use used uses using via was we were what when where which while who why will with without work works would
    you
"""
_FILLERS = frozenset(_COMMON_WORDS.split())
_ENDINGS = re.compile(
    r"(?<=\w{4})(?:ations?|ions?|ings?|ments?|ers?|ors?|ly|able)$|(?<=\w{3})(?:ied|ies|ed|es|y|e|(?<!s)s)$"
)
_NAME = re.compile(r"[^\W\d][\w$]*(?:(?:\.|::|#)[^\W\d][\w$]*)*")
ROUTE = re.compile(r"(?:\b(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)\s+)?(?<![\w/])(/[^\s?,`'\"]*)")
_MOST_TERMS = 12
_SHORTEST_PREFIX = 4

_LETTERS = frozenset((string.ascii_letters + string.digits + "\n").encode()) | frozenset(range(128, 256))
_FOLDED = bytes(byte if byte in _LETTERS else 32 for byte in range(256)).lower().replace(b"\n", b" ")


class Question(NamedTuple):
    """`terms` are the stems of its words. `names` are what it spells as code does, and `phrases` its word pairs."""

    terms: tuple[str, ...]
    names: tuple[str, ...]
    phrases: tuple[str, ...]


def parse_question(text: str, *, has_subject: bool = False) -> Question:
    """Common words count only where there are no others, and no subject such as a route."""
    words = [word for word in words_of(text) if len(word) > 1 and not word.isdigit()]
    telling = [word for word in words if word not in _FILLERS] or ([] if has_subject else words)
    spelled = _NAME.findall(text)
    # One word or two may well be names.
    names = [each for each in spelled if (len(spelled) <= 2 and not has_subject) or _is_code(each, text)]
    phrases = [first + second for first, second in pairwise(words) if first in telling and second in telling]
    terms = tuple(dict.fromkeys(map(stem, telling)))[:_MOST_TERMS]
    return Question(terms, tuple(dict.fromkeys(names)), tuple(phrases[:_MOST_TERMS]))


def stem(word: str) -> str:
    stemmed = _ENDINGS.sub("", word)
    # "tagged" is of "tag".
    is_doubled = word.endswith(("ed", "ing")) and stemmed[-1:] == stemmed[-2:-1] and stemmed[-1] not in "ls"
    return stemmed[:-1] if is_doubled and len(stemmed) > 3 else stemmed


def matches(term: str, word: str) -> bool:
    """A short term starts too many words, so it must be the whole stem."""
    return word.startswith(term) and (len(term) >= _SHORTEST_PREFIX or stem(word) == term)


def _is_code(name: str, text: str) -> bool:
    is_quoted = f"`{name}" in text or f"{name}(" in text
    is_capitalised = name[0].isupper() and not text.lstrip().startswith(name) and not name.isupper()
    return is_quoted or is_capitalised or (len(words_of(name)) > 1 and not name.isalpha()) or _has_hump(name)


def _has_hump(name: str) -> bool:
    return bool(re.search("[a-z][A-Z]", name))


class Searched:
    """A file's text, and the same folded to words in lower case. Both have the same offsets."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self._folded = b" " + data.translate(_FOLDED) + b" "

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.data.split(b"\n"))]

    def span(self, first: int, last: int) -> tuple[int, int]:
        """The offsets of some lines."""
        starts = self._line_starts
        return starts[min(first, len(starts)) - 1], starts[min(last, len(starts) - 1)]

    def count(self, term: bytes, start: int = 0, end: int | None = None) -> int:
        """How many words start with a term, also in the middle of a name in camel case."""
        end = len(self.data) if end is None else end
        # Most files lack the term, and one search for it is far quicker than the counts below.
        first = self._folded.find(term, start, end + 1)
        if first < 0:
            return 0
        start = max(start, first - 1)
        if len(term) < _SHORTEST_PREFIX:
            whole = self._folded.count(b" " + term + b" ", start, end + 2)
            whole += self._folded.count(b" " + term + b"s ", start, end + 2)
        else:
            whole = self._folded.count(b" " + term, start, end + 1)
        return max(whole, self.data.count(term.capitalize(), start, end))
