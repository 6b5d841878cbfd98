"""Finding symbols by name or by the words of their docs, and lines by a pattern."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import get_args

from edgewise.errors import UsageError
from edgewise.languages.catalog import specs
from edgewise.model import LIKELY, Answer, Symbol
from edgewise.query.hierarchy import VALUES, Tests
from edgewise.query.naming import find_folder
from edgewise.query.reader import Reader, among, checked_limit
from edgewise.store.database import quoted

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_FILLERS = frozenset({"a", "an", "the", "of", "to", "for", "in", "is", "that", "and", "from", "with"})
_ENDINGS = re.compile(r"(?<=...)(?:ing|ed|es|s|e)$")
_SEARCHED = """SELECT id, name, qualified_name, kind, language, path, doc, contains(traits, 'local') AS local,
    replace(lower(name), '_', '') AS plain, lower(concat(qualified_name, ' ', doc)) AS words FROM symbol_rows"""

# The ways to match, best first. Use and kind only order the symbols within one way.
_EXACT, _SAME_WORDS, _ALL_WORDS, _WORD_STARTS, _INSIDE, _WITH_OWNER, _TYPO, _DOC = range(8)


def filters(reader: Reader, kind: str | None, language: str | None, path: str | None) -> str:
    """A condition on a symbol's columns."""
    conditions = [find_folder(reader, path)]
    if kind is not None:
        from edgewise.syntax.facts import SymbolKind

        conditions.append(_known("kind", kind, get_args(SymbolKind)))
    if language is not None:
        conditions.append(_known("language", language, sorted(specs())))
    return " AND ".join(conditions)


def _known(column: str, value: str, known: Sequence[str]) -> str:
    if value not in known:
        raise UsageError(f"{value!r} is not a {column}; choose from {', '.join(known)}")
    return among(column, [value])


def find(reader: Reader, text: str, condition: str, limit: int | None) -> Answer[Symbol]:
    text = text.strip()
    if not text or not text.isprintable():
        raise UsageError("give a name or some words to find")
    words = words_of(text) or (text.lower(),)
    stems = [_stem(word) for word in words if word not in _FILLERS] or list(words)
    joined = "".join(words)
    slips = 0 if len(joined) < 4 else 1 if len(joined) < 9 else 2
    # Values are written in, and slips are counted only for the rows found, which is faster.
    wanted = quoted(joined)
    near = f"abs(length(plain) - {len(joined)}) <= {slips} AND jaro_similarity(plain, {wanted}, 0.7) > 0"
    anywhere = " AND ".join(f"contains(words, {quoted(stem)})" for stem in sorted(stems, key=len, reverse=True))
    rows = reader.rows(
        f"""SELECT id, name, qualified_name, kind, local, doc,
            CASE WHEN {near} THEN damerau_levenshtein(plain, {wanted}) END
        FROM {reader.derived("searched", _SEARCHED)} WHERE {condition}
            AND (id = {quoted(text)} OR contains(plain, {wanted}) OR ({near}) OR ({anywhere}))"""
    )
    uses, tests = reader.kept(_uses), reader.kept(Tests)
    ranked = []
    for identifier, name, qualified_name, kind, local, doc, distance in rows:
        slipped = distance if distance is not None and distance <= slips else None
        if match := _match(text, words, stems, identifier, name, qualified_name, slipped, doc):
            minor = (kind in VALUES) + (kind == "module") + local + 2 * tests.holds(identifier)
            ranked.append((match[0], match[1] + minor - math.log1p(uses.get(identifier, 0)) / 3, identifier))
    ranked.sort()
    ids = [identifier for *_, identifier in ranked[: checked_limit(limit)]]
    symbols = {symbol.id: symbol for symbol in reader.symbols_by("id", ids)}
    notes = [f"no name holds {text}; these are spelled like it"] if ranked and ranked[0][0] == _TYPO else []
    return Answer(**reader.common([symbols[each] for each in ids], None, notes, total=len(ranked)))


def _match(
    text: str,
    words: Sequence[str],
    stems: Sequence[str],
    identifier: str,
    name: str,
    qualified_name: str,
    slips: int | None,
    doc: str | None,
) -> tuple[int, float] | None:
    """The best way in which a symbol matches, and how loosely."""
    if text in (name, identifier, qualified_name) or qualified_name.endswith((f".{text}", f"::{text}")):
        return _EXACT, 0
    own = words_of(name)
    spare = max(0, len(own) - len(words)) / 2
    if "".join(own) == "".join(words):
        return _SAME_WORDS, 0
    if set(words) <= set(own):
        return _ALL_WORDS, spare
    if _starts(stems, own):
        return _WORD_STARTS, spare
    if "".join(words) in "".join(own):
        return _INSIDE, spare
    around = words_of(qualified_name)
    in_name = sum(_starts([stem], own) for stem in stems)
    if in_name and _starts(stems, around):
        return _WITH_OWNER, len(own) - 2 * in_name
    if slips is not None:
        return _TYPO, 3 * slips
    if doc:
        summary = words_of(doc.partition("\n\n")[0])
        if _starts(stems, (*around, *words_of(doc))) and any(_starts([stem], words_of(doc)) for stem in stems):
            return _DOC, math.log1p(len(summary)) - 2 * in_name - 2 * sum(_starts([stem], summary) for stem in stems)
    return None


def _starts(stems: Sequence[str], words: Sequence[str]) -> bool:
    return all(any(word.startswith(stem) for word in words) for stem in stems)


@lru_cache(maxsize=16_384)
def words_of(text: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORDS.findall(text))


def _stem(word: str) -> str:
    return _ENDINGS.sub("", word)


def _uses(reader: Reader) -> dict[str, int]:
    query = f"SELECT target, count(*) FROM edge_rows WHERE confidence >= {LIKELY} AND outcome != 'external' GROUP BY 1"
    return dict(reader.rows(query))
