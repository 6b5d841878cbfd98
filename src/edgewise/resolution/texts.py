"""The texts that a server's answers are about. They are kept so that an edit can be compared with them."""

from pathlib import Path

from edgewise.languages.catalog import specs
from edgewise.resolution.outline import words_of
from edgewise.store.cache import Cache, kin_of
from edgewise.store.records import FileState
from edgewise.workspace.source import Source, UnreadableError, digest, read_bytes


def uses_are_sites(family: str) -> bool:
    """Whether a name can matter only where a site stands. Then the names of sites are indexed, and not all words."""
    return all(specs()[each].options.get("every_use_is_a_site") for each in kin_of(family))


def indexed_source(root: Path, file: FileState) -> Source | None:
    """None if the file is no longer as it was indexed."""
    try:
        raw = read_bytes(root / file.path)
        return Source(file.path, raw) if digest(raw) == file.content else None
    except UnreadableError:
        return None


def keep_text(root: Path, cache: Cache, file: FileState) -> None:
    if not file.has_text and (source := indexed_source(root, file)):
        cache.put_text(file, source.data, () if uses_are_sites(file.family) else set(words_of(source.data)))


def keep_texts(root: Path, cache: Cache, family: str) -> None:
    for each in kin_of(family):
        for file in cache.textless(each):
            keep_text(root, cache, file)
