"""The known languages, read from each folder's `language.toml`. A language's code is imported only when needed."""

import codecs
import fnmatch
import importlib
import os
import re
import tomllib
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edgewise.languages.spec import LanguageSpec
from edgewise.workspace.discovery import Found, Listing, discover
from edgewise.workspace.settings import Settings
from edgewise.workspace.source import UnreadableError, read_bytes, read_table

if TYPE_CHECKING:
    from edgewise.languages.base import Language

SNIFFED = "sniffed.json"  # in the index folder, so that a query need not read such files again
_SHEBANG = re.compile(rb"(?:\xef\xbb\xbf)?#!([^\r\n]*)")


@cache
def specs() -> dict[str, LanguageSpec]:
    found = {}
    for manifest in sorted(Path(__file__).parent.glob("*/language.toml")):
        name = manifest.parent.name
        found[name] = LanguageSpec(name, manifest.parent, **{"family": name, **tomllib.loads(manifest.read_text())})
    return found


@cache
def _extensions() -> dict[str, str]:
    return {
        ending: spec.name
        for spec in reversed(specs().values())
        for ending in (*spec.extensions, *spec.included, *spec.file_names)
    }


def language_of(file_name: str) -> str | None:
    """By the extension, in any case unless the case has a meaning, as in `.C`. Or else by the whole name."""
    ending, known = file_name[max(file_name.rfind("."), 0) :], _extensions()
    return known.get(ending) or known.get(ending.lower())


def language_of_script(head: bytes) -> str | None:
    """By the first line of a file without an extension, as in `#!/usr/bin/env -S uv run --script`."""
    shebang = _SHEBANG.match(head)
    for word in shebang[1].decode("utf-8", "replace").split() if shebang else ():
        program = word.rpartition("/")[2].rstrip("0123456789.")
        for spec in specs().values():
            if program in spec.interpreters:
                return spec.name
    return None


def list_files(root: Path, settings: Settings, index_directory: Path) -> Listing:
    listing = discover(root, settings, language_of, is_project_file, index_directory, language_of_script)
    unsure = [spec for spec in specs().values() if spec.included or spec.only_with]
    endings = tuple(each for spec in unsure for each in (spec.extensions if spec.only_with else spec.included))
    if paths := {path for path in listing.files if path.lower().endswith(endings)}:
        families = {family_of(found.language) for path, found in listing.files.items() if path not in paths}
        known = read_table(index_directory / SNIFFED)
        for path in paths:
            named, stamp = listing.files.pop(path)
            key = f"{stamp} {path}"
            language = str(known[key]) if stamp and key in known else _language_by_content(root / path, named)
            listing.sniffed[key] = language
            is_alone = language == named and not specs()[named].only_with and family_of(named) not in families
            if language in specs() and not is_alone:
                listing.files[path] = Found(language, stamp)
            else:
                listing.foreign.append(path)
    return listing


def _language_by_content(path: Path, named: str) -> str:
    """Empty for a file that holds no code."""
    try:
        data = read_bytes(path)
    except UnreadableError:
        return named
    if specs()[named].only_with:
        rivals = (spec for spec in specs().values() if path.suffix.lower() in spec.extensions)
        return next((s.name for s in rivals if re.search(s.only_with.encode(), data.replace(b"\0", b""))), "")
    head = data[:64].removeprefix(codecs.BOM_UTF8).lstrip()
    return next((s.name for s in specs().values() if s.opening and head.startswith(s.opening.encode())), named)


def is_project_file(path: str) -> bool:
    """A pattern gives a file's name, or that with the name of its folder."""
    if not path.endswith(_project_file_endings()):
        return False  # as for nearly every file
    start = max(0, path.rfind("/"))
    return _ends_like_project_file(path[path.rfind("/", 0, start) + 1 :])


@lru_cache(maxsize=4096)
def _ends_like_project_file(tail: str) -> bool:
    """`tail` is a name with that of its folder, if any. The likes of `translations/de.json` come up many times."""
    if project_file_pattern().match(tail, tail.rfind("/") + 1):
        return True
    return "/" in tail and _nested_pattern().match(tail) is not None


@cache
def _project_file_endings() -> tuple[str, ...]:
    return tuple({re.split(r"[*?\]]", pattern)[-1] for spec in specs().values() for pattern in spec.project_files})


@cache
def project_file_pattern() -> re.Pattern[str]:
    return _any_of(pattern for spec in specs().values() for pattern in spec.project_files if "/" not in pattern)


@cache
def _nested_pattern() -> re.Pattern[str]:
    return _any_of(pattern for spec in specs().values() for pattern in spec.project_files if "/" in pattern)


def _any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, sorted(set(patterns)))) or "(?!)")


def family_of(language: str) -> str:
    return specs()[language].family


@cache
def implementation(language: str) -> "Language[Any, Any, Any]":
    """The code for a language's family: the class `Implementation` in its `language.py`, or else the generic one."""
    spec = specs()[family_of(language)]
    package = spec.name if os.path.exists(spec.folder / "language.py") else "generic"
    made: Language[Any, Any, Any] = importlib.import_module(f"{__package__}.{package}.language").Implementation(spec)
    return made
