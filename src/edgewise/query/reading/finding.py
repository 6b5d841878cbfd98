"""Finding symbols by name or by the words of their docs, and lines by a pattern."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import get_args

import duckdb

from edgewise.errors import UsageError
from edgewise.languages.catalog import specs
from edgewise.model import LIKELY, Answer, Symbol
from edgewise.query.hierarchy import VALUES, Tests
from edgewise.query.naming import find_folder
from edgewise.query.reader import Reader, among, checked_limit
from edgewise.query.reading.records import Occurrence
from edgewise.query.sources import Owners, Sources, contents, read_indexed
from edgewise.store.database import quoted
from edgewise.wording import counted
from edgewise.workspace.source import Source, UnreadableError, digest

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_FILLERS = frozenset({"a", "an", "the", "of", "to", "for", "in", "is", "that", "and", "from", "with"})
_ENDINGS = re.compile(r"(?<=...)(?:ing|ed|es|s|e)$")
_BATCH_CHARACTERS = 4_000_000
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
    words = _words(text) or (text.lower(),)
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
    own = _words(name)
    spare = max(0, len(own) - len(words)) / 2
    if "".join(own) == "".join(words):
        return _SAME_WORDS, 0
    if set(words) <= set(own):
        return _ALL_WORDS, spare
    if _starts(stems, own):
        return _WORD_STARTS, spare
    if "".join(words) in "".join(own):
        return _INSIDE, spare
    around = _words(qualified_name)
    in_name = sum(_starts([stem], own) for stem in stems)
    if in_name and _starts(stems, around):
        return _WITH_OWNER, len(own) - 2 * in_name
    if slips is not None:
        return _TYPO, 3 * slips
    if doc:
        summary = _words(doc.partition("\n\n")[0])
        if _starts(stems, (*around, *_words(doc))) and any(_starts([stem], _words(doc)) for stem in stems):
            return _DOC, math.log1p(len(summary)) - 2 * in_name - 2 * sum(_starts([stem], summary) for stem in stems)
    return None


def _starts(stems: Sequence[str], words: Sequence[str]) -> bool:
    return all(any(word.startswith(stem) for word in words) for stem in stems)


@lru_cache(maxsize=16_384)
def _words(text: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORDS.findall(text))


def _stem(word: str) -> str:
    return _ENDINGS.sub("", word)


def _uses(reader: Reader) -> dict[str, int]:
    query = f"SELECT target, count(*) FROM edge_rows WHERE confidence >= {LIKELY} AND outcome != 'external' GROUP BY 1"
    return dict(reader.rows(query))


def find_text(reader: Reader, pattern: str, files: str, kind: str | None, limit: int | None) -> Answer[Occurrence]:
    """The pattern is run by RE2, whose time is linear in the text whatever the pattern."""
    if not pattern:
        raise UsageError("give a pattern to find")
    search = """SELECT number FROM unnest(string_split($1, chr(10))) WITH ORDINALITY t(line, number)
        WHERE regexp_matches(line, $2) ORDER BY 1"""
    pattern = pattern.encode("utf-8", "replace").decode()
    try:
        reader.rows("SELECT regexp_matches('', ?)", pattern)
    except duckdb.Error as error:
        raise UsageError(f"{pattern!r} is not a regular expression: {str(error).partition(': ')[2]}") from error
    paths = [path for (path,) in reader.rows(f"SELECT path FROM file_rows WHERE {files} ORDER BY 1")]
    changed: list[str] = []
    places = []
    for batch in _batches(reader, paths, changed):
        numbers = [number for (number,) in reader.rows(search, "\n".join(source.text for source in batch), pattern)]
        remaining, before = iter(batch), 0
        source = next(remaining)
        for number in numbers:
            while number > before + len(source.lines):
                before, source = before + len(source.lines), next(remaining)
            if number - before <= len(source.lines) - (not source.lines[-1]):
                places.append((source.path, number - before))
    owners = Owners(reader, {path for path, _ in (places if kind else places[: checked_limit(limit)])})
    if kind:
        wanted = {id for (id,) in reader.rows(f"SELECT id FROM symbol_rows WHERE {filters(reader, kind, None, None)}")}
        places = [place for place in places if owners.at(*place) in wanted]
    sources = Sources(reader)
    found = [Occurrence(*at, sources.line(*at) or "", owners.at(*at)) for at in places[: checked_limit(limit)]]
    stale = [f"not searched: {counted(len(changed), 'file')} changed since indexing, such as {p}" for p in changed[:1]]
    return Answer(**reader.common(found, None, stale, total=len(places)))


def _batches(reader: Reader, paths: Sequence[str], changed: list[str]) -> Iterator[list[Source]]:
    batch: list[Source] = []
    size = 0
    for path in paths:
        try:
            raw = read_indexed(reader, path)
        except UnreadableError:
            raw = None
        if raw is None or digest(raw).hex() != reader.kept(contents)[path]:
            changed.append(path)
            continue
        batch.append(Source(path, raw))
        size += len(raw)
        if size > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
