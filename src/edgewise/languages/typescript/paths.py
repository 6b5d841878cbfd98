"""What a file's path, or an import's specifier, says by itself."""

import posixpath
import re
from functools import lru_cache

DECLARATION_FILES = (".d.ts", ".d.mts", ".d.cts")
COMPONENT_FILES = (".vue", ".svelte", ".astro")
PAGE_FILES = (".html", ".htm")
MARKUP_FILES = COMPONENT_FILES + PAGE_FILES

_TEST_FILE = re.compile(r"(?:^|/)(?:__tests__|tests?|specs?|e2e)/|[._-](?:test|spec|cy)(?:-d)?\.\w+$")
_ENDING = re.compile(r"(?:(?:^|/)index)?(?:\.d)?\.(?:[cm]?[jt]sx?|vue|svelte|astro)$|(?:^|/)index$")


@lru_cache(maxsize=65_536)
def is_test_file(path: str) -> bool:
    return _TEST_FILE.search(path) is not None


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def stem_of(path: str) -> str:
    """A path without its extension, and without `/index`."""
    return _ENDING.sub("", path)


@lru_cache(maxsize=65_536)
def file_key(path: str) -> str:
    """A module's own name after a slash, as both its path and a specifier give it."""
    return "/" + stem_of(path).rpartition("/")[2].partition(".")[0]


def star_key(path: str, specifier: str) -> str:
    """What a file knows of the module that it re-exports: its whole stem if the path is relative, else its name."""
    if not specifier.startswith("."):
        return file_key(specifier)
    stem = stem_of(posixpath.normpath(posixpath.join(folder_of(path), specifier)))
    return "" if stem == "." else stem


def pascal_case(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in re.split(r"[-_./]", name))


def camel_case(name: str) -> str:
    return name[:1] + pascal_case(name)[1:]
