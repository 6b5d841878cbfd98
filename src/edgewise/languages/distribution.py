"""How a family's code is handed from one repository to another: packages, requirements and imports.

A family takes part with a class `Implementation` in its `distribution.py`. Manifests are untrusted and may be broken:
take what can be read, run nothing, and raise nothing.
"""

import importlib
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from msgspec import Struct

from edgewise.languages.catalog import specs
from edgewise.workspace.files import ProjectFiles

_UNPUBLISHED = re.compile(
    r"(?:^|/)(?:_*tests?_*|testdata|_*fixtures_*|e2e|examples?|samples?|docs?|benchmarks?|_?vendor|third_party"
    r"|node_modules)/"
)


class Package(Struct, frozen=True):
    """What a manifest in `folder` offers. `name` is the one in requirements, and `modules` are those in imports.

    `version` is empty if it is not known. `roots` are the folders from which the modules' names start.
    """

    name: str
    version: str
    folder: str
    modules: tuple[str, ...]
    roots: tuple[str, ...] = ()


class Offered(NamedTuple):
    """A package with the sources that its users can reach."""

    package: Package
    paths: list[str]


class Distribution(ABC):
    modules_are_exclusive = True
    """False where several packages may each add to one module."""

    @abstractmethod
    def packages(self, files: ProjectFiles, tag: str) -> list[Offered]:
        """`files.project_files` are all files that are no source. `tag` is the version that git gives, if any."""

    @abstractmethod
    def imports(self, path: str, text: str) -> Iterable[str]:
        """All names of modules that a source or a manifest may mean. One too many costs only time."""

    @abstractmethod
    def requirements(self, files: ProjectFiles) -> Iterable[tuple[str, str]]:
        """The name of each required package, with the versions that are asked for as the manifest spells them."""

    @abstractmethod
    def admits(self, required: str, version: str) -> bool:
        """True too where one of the two cannot be understood."""

    @abstractmethod
    def joining_files(
        self, files: ProjectFiles, users: Sequence[str], packages: Sequence[Package]
    ) -> Mapping[str, str | None]:
        """The manifests to write, or with None to delete, so that a tree of repositories uses `packages` in place.

        `users` are the repositories whose imports are to be bound. All paths start with a repository's folder.
        """


@cache
def distribution(family: str) -> Distribution | None:
    if not (specs()[family].folder / "distribution.py").exists():
        return None
    made: Distribution = importlib.import_module(f"{__package__}.{family}.distribution").Implementation()
    return made


def is_published(path: str) -> bool:
    """False for the likes of tests, examples and copies of other projects."""
    return not _UNPUBLISHED.search(path)


def prefixes(name: str, separator: str) -> list[str]:
    parts = name.split(separator)
    return [separator.join(parts[:count]) for count in range(1, len(parts) + 1)]


def within(folder: str, path: str) -> str:
    """A path from a folder that it lies in."""
    return path[len(folder) :].lstrip("/")


def in_semver_range(required: str, version: str) -> bool:
    """By npm's rules. A version's pre-release part is left aside, as a repository mostly stands between releases."""
    from semantic_version import NpmSpec, Version

    try:
        exact, wanted = Version.coerce(version), NpmSpec(required)
    except (ValueError, AttributeError):
        return True
    return bool(exact in wanted or exact.truncate() in wanted)
