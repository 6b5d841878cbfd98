"""The known languages, read from each folder's `language.toml`. A language's code is imported only when needed."""

import fnmatch
import importlib
import os
import re
import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edgewise.workspace.discovery import Listing, discover
from edgewise.workspace.settings import Settings

if TYPE_CHECKING:
    from edgewise.languages.base import Language

_SHEBANG = re.compile(rb"(?:\xef\xbb\xbf)?#!([^\r\n]*)")


@dataclass(frozen=True)
class LanguageSpec:
    """A `language.toml`.

    Languages of one `family` can refer to each other, and share the implementation in the family's folder.
    `interpreters` are the programs that a script without an extension may name in its first line.
    `project_files` are patterns for the names of files that shape the layout or the server's answers.
    `dependencies` are patterns, from the root or a project file's folder, for places that change when packages are
    installed. `sees_neighbours` says that a file uses the others of its folder without an import. `options` is for
    the implementation.
    """

    name: str
    folder: Path
    family: str
    extensions: list[str]
    file_names: list[str] = field(default_factory=list)
    interpreters: list[str] = field(default_factory=list)
    sees_neighbours: bool = False
    project_files: list[str] = field(default_factory=list)
    dependencies: list[str] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)

    def is_project_file(self, path: str) -> bool:
        return any(fnmatch.fnmatchcase(path.rpartition("/")[2], pattern) for pattern in self.project_files)


@cache
def specs() -> dict[str, LanguageSpec]:
    found = {}
    for manifest in sorted(Path(__file__).parent.glob("*/language.toml")):
        name = manifest.parent.name
        found[name] = LanguageSpec(name, manifest.parent, **{"family": name, **tomllib.loads(manifest.read_text())})
    return found


@cache
def _extensions() -> dict[str, str]:
    return {ending: spec.name for spec in specs().values() for ending in (*spec.extensions, *spec.file_names)}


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
    pattern = project_file_pattern()
    return discover(root, settings, language_of, lambda n: bool(pattern.match(n)), index_directory, language_of_script)


@cache
def project_file_pattern() -> re.Pattern[str]:
    patterns = sorted({pattern for spec in specs().values() for pattern in spec.project_files})
    return re.compile("|".join(map(fnmatch.translate, patterns)) or "(?!)")


def family_of(language: str) -> str:
    return specs()[language].family


@cache
def implementation(language: str) -> "Language[Any, Any, Any]":
    """The code for a language's family: the class `Implementation` in its `language.py`, or else the generic one."""
    spec = specs()[family_of(language)]
    package = spec.name if os.path.exists(spec.folder / "language.py") else "generic"
    made: Language[Any, Any, Any] = importlib.import_module(f"{__package__}.{package}.language").Implementation(spec)
    return made
