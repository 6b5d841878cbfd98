"""Finding lines by a pattern, in the indexed files and in the project's other text files."""

from collections.abc import Iterator, Sequence

import duckdb

from edgewise.errors import UsageError
from edgewise.model import Answer
from edgewise.query.naming import find_folder
from edgewise.query.reader import Reader, checked_limit
from edgewise.query.reading.finding import filters
from edgewise.query.reading.records import Occurrence
from edgewise.query.sources import Owners, contents, excerpt
from edgewise.query.texts import other_paths
from edgewise.wording import counted
from edgewise.workspace.source import Source, UnreadableError, digest

_BATCH_CHARACTERS = 4_000_000
_SEARCH = """SELECT number FROM unnest(string_split($1, chr(10))) WITH ORDINALITY t(line, number)
    WHERE regexp_matches(line, $2) ORDER BY 1"""


def find_text(
    reader: Reader, pattern: str, kind: str | None, language: str | None, path: str | None, limit: int | None
) -> Answer[Occurrence]:
    """The pattern is run by RE2, whose time is linear in the text whatever the pattern. Code comes first."""
    if not pattern:
        raise UsageError("give a pattern to find")
    pattern = pattern.encode("utf-8", "replace").decode()
    try:
        reader.rows("SELECT regexp_matches('', ?)", pattern)
    except duckdb.Error as error:
        raise UsageError(f"{pattern!r} is not a regular expression: {str(error).partition(': ')[2]}") from error
    others = [] if kind or language else other_paths(reader)
    within = f"{filters(reader, None, language, None)} AND {find_folder(reader, path, others)}"
    files = "(SELECT path, language FROM file_rows UNION ALL SELECT unnest(?::VARCHAR[]), NULL)"
    paths = reader.rows(f"SELECT path FROM {files} WHERE {within} ORDER BY language IS NULL, path", others)
    changed: list[str] = []
    matches = [
        match
        for batch in _batches(reader, [each for (each,) in paths], changed)
        for match in _matches(reader, batch, pattern)
    ]
    most = checked_limit(limit)
    owners = Owners(reader, {file for file, _, _ in (matches if kind else matches[:most])})
    if kind:
        wanted = {id for (id,) in reader.rows(f"SELECT id FROM symbol_rows WHERE {filters(reader, kind, None, None)}")}
        matches = [(file, line, text) for file, line, text in matches if owners.at(file, line) in wanted]
    found = [Occurrence(file, line, text, owners.at(file, line)) for file, line, text in matches[:most]]
    stale = [f"not searched: {counted(len(changed), 'file')} changed since indexing, such as {p}" for p in changed[:1]]
    return Answer(**reader.common(found, None, stale, total=len(matches)))


def _matches(reader: Reader, batch: Sequence[Source], pattern: str) -> Iterator[tuple[str, int, str]]:
    """The files of a batch are searched as one text."""
    remaining, before = iter(batch), 0
    source = next(remaining)
    for (number,) in reader.rows(_SEARCH, "\n".join(each.text for each in batch), pattern):
        while number > before + len(source.lines):
            before, source = before + len(source.lines), next(remaining)
        line = number - before
        is_after_last = line == len(source.lines) and not source.lines[-1]
        if not is_after_last:
            yield source.path, line, excerpt(source.lines[line - 1])


def _batches(reader: Reader, paths: Sequence[str], changed: list[str]) -> Iterator[list[Source]]:
    indexed = reader.kept(contents)
    batch: list[Source] = []
    size = 0
    for path in paths:
        try:
            raw = reader.tree.read(path)
            source = Source(path, raw) if path not in indexed or digest(raw).hex() == indexed[path] else None
        except UnreadableError:
            source = None
        if source:
            batch.append(source)
            size += len(source.text)
        elif path in indexed:
            changed.append(path)
        if size > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
