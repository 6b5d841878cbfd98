"""The text of all the project's files, indexed or not, to be searched for words."""

import re
import string
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

from edgewise.languages.reflection import finds, other_files
from edgewise.query.reader import Reader
from edgewise.query.sources import contents
from edgewise.workspace.source import Source, UnreadableError

_MOST_KEPT_BYTES = 64_000_000
# Splitting a text into words costs as much as this many searches for one word.
_SEARCHES_FOR_A_SPLIT = 40

_WORD_BYTES = frozenset((string.ascii_letters + string.digits + "_").encode()) | frozenset(range(128, 256))
_ONLY_WORDS = bytes(byte if byte in _WORD_BYTES else 32 for byte in range(256))


class Texts:
    """Some files as UTF-8. Unless they are too many they are read once, and get a vocabulary when much searched."""

    def __init__(self, reader: Reader, paths: Sequence[str]) -> None:
        self.paths = paths
        self._reader = reader
        self._data: dict[str, bytes] = {}
        self._size = 0
        self._searches = 0
        self._vocabulary: dict[bytes, list[str]] | None = None

    def data(self, path: str) -> bytes:
        """Empty for a file that is binary or gone."""
        if path in self._data:
            return self._data[path]
        try:
            data = Source(path, self._reader.tree.read(path)).data
        except UnreadableError:
            data = b""
        self._size += len(data)
        if self._size <= _MOST_KEPT_BYTES:
            self._data[path] = data
        return data

    def holding(self, words: Collection[str]) -> dict[str, list[str]]:
        """For each word the files that may hold it. All those that do are among them."""
        spelled = defaultdict(list)
        for word in words:
            spelled[max(_split(word.encode()), key=len, default=b"")].append(word)
        spelled.pop(b"", None)
        found: dict[str, list[str]] = {word: [] for word in words}
        for spelling, path in self._search(spelled.keys()):
            for word in spelled[spelling]:
                found[word].append(path)
        return found

    def _search(self, words: Collection[bytes]) -> Iterator[tuple[bytes, str]]:
        self._searches += len(words)
        is_all_kept = len(self._data) == len(self.paths)
        if self._vocabulary is None and is_all_kept and self._searches > _SEARCHES_FOR_A_SPLIT:
            self._vocabulary = defaultdict(list)
            for path, data in self._data.items():
                for word in set(_split(data)):
                    self._vocabulary[word].append(path)
        if self._vocabulary is not None:
            yield from ((word, path) for word in words for path in self._vocabulary.get(word, ()))
            return
        wanted = set(words)
        for path in self.paths if words else ():
            data = self.data(path)
            if len(words) > _SEARCHES_FOR_A_SPLIT:
                yield from ((word, path) for word in wanted.intersection(_split(data)))
            else:
                yield from ((word, path) for word in words if word in data and _whole_word(word).search(data))


def code_texts(reader: Reader) -> Texts:
    return reader.kept(_code_texts)


def naming_texts(reader: Reader) -> Texts:
    """The files that are not indexed and may name code, as they are now."""
    return reader.kept(_NamingFiles).current()


def other_paths(reader: Reader) -> list[str]:
    """The project's files that are not indexed, apart from those that are too large or hold secrets."""
    secrets = re.compile(other_files().secrets)
    return list(_stamps(reader, [path for path in reader.listing().others if not secrets.search(path)]))


def offsets(data: bytes, word: str) -> list[int]:
    """Where a whole word stands."""
    return [match.start() for match in _whole_word(word.encode()).finditer(data)]


@lru_cache(maxsize=4096)
def _whole_word(word: bytes) -> re.Pattern[bytes]:
    """The word comes first, which makes the search fast. The end of a name such as `%s_changed` is a word too."""
    spelled, letter = re.escape(word), rb"[\w\x80-\xff]"
    after_hole = rb"|(?<=%s" + spelled + b")" if word.startswith(b"_") else b""
    return re.compile(spelled + b"(?!" + letter + b")(?:(?<!" + letter + spelled + b")" + after_hole + b")")


def _split(data: bytes) -> list[bytes]:
    return data.replace(b"%s_", b" _").translate(_ONLY_WORDS).split()


def _code_texts(reader: Reader) -> Texts:
    return Texts(reader, sorted(reader.kept(contents)))


class _NamingFiles:
    """These can change while the index stays the same."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._names_code: dict[str, bool] = {}
        self._stamps: dict[str, tuple[int, int]] = {}
        self._texts = Texts(reader, [])

    def current(self) -> Texts:
        kinds, paths = other_files(), self._reader.listing().others
        for path in paths:
            if path not in self._names_code:
                self._names_code[path] = not finds(kinds.prose, path) or finds(kinds.templates, path)
        stamps = _stamps(self._reader, [path for path in paths if self._names_code[path]])
        if stamps != self._stamps:
            self._stamps, self._texts = stamps, Texts(self._reader, list(stamps))
        return self._texts


def _stamps(reader: Reader, paths: Sequence[str]) -> dict[str, tuple[int, int]]:
    stamps = {}
    for path in sorted(paths):
        stamp = reader.tree.stamp(path)
        if stamp and stamp[0] <= reader.settings.max_file_megabytes * 2**20:
            stamps[path] = stamp
    return stamps
