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

if TYPE_CHECKING:
    from edgewise.languages.base import Language


@dataclass(frozen=True)
class LanguageSpec:
    """A `language.toml`.

    Languages of one `family` can refer to each other, and share the implementation in the family's folder.
    `project_files` are patterns for the names of files that shape the layout or the server's answers.
    `dependencies` are patterns, from the root or a project file's folder, for places that change when packages are
    installed. `options` is for the implementation.
    """

    name: str
    folder: Path
    family: str
    extensions: list[str]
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
    return {extension: spec.name for spec in specs().values() for extension in spec.extensions}


def language_of(file_name: str) -> str | None:
    return _extensions().get(file_name[file_name.rfind(".") :])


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
