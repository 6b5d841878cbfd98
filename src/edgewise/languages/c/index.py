"""What holds for the whole project: which file an `#include` names, and the entries of each name."""

import hashlib
import posixpath
import re
from functools import lru_cache, partial
from typing import NamedTuple

import msgspec

from edgewise.binding.project import Project, remembered
from edgewise.languages.c import shapes
from edgewise.languages.c.compilation import INCLUDE_FOLDERS, shared_folders
from edgewise.languages.c.library import PORTABLE_HEADER
from edgewise.languages.c.shapes import Entry, Field, Guard, Interface, Layout, Scope, Slot
from edgewise.workspace.files import join, nearest_folder

Table = dict[Scope, dict[str, list[Entry]]]
"""The entries of one name, by scope and path. An out-of-line definition is under `::` and its class's name."""

MOST_VISIBLE = 150
"""Includes are followed breadth first up to this many files, which bounds the work for each file."""
MOST_NEAREST = 12
"""Of the files out of sight that declare one name, only so many are weighed."""

_UNUSUAL = re.compile(
    r"(?:^|[/_-])(?:win(?:32|64|dows)?|msvc\d*|dos|darwin|macos|aix|sunos|solaris|\w*bsd|os\d+|haiku|cygwin|qnx|hurd|ibmi"
    r"|tests?|examples?|samples?|contrib|tools|stubs?|mocks?|dummy|fuzz|no)[/_.-]"
)
_FOR_UNUSUAL = 0.02
_HEAD = "#"


def declarations(interface: Interface) -> dict[str, bytes]:
    """A digest for each private name, and one for all the rest."""
    parts: dict[str, object] = {_HEAD: (interface.includes, interface.usings, interface.registers), **interface.private}
    return {key: hashlib.blake2b(msgspec.msgpack.encode(part), digest_size=8).digest() for key, part in parts.items()}


class Nearest(NamedTuple):
    """`left_out` holds the kinds of the definitions in all other files."""

    paths: list[str]
    left_out: frozenset[str]


class Index:
    def __init__(self, project: Project[Layout, Interface]) -> None:
        self.project = project

    def head(self, path: str) -> Interface:
        """A file's interface, to read all but its private entries."""
        return self.project.declaration(path, _HEAD)

    def private(self, path: str, name: str) -> list[Entry]:
        return self.project.declaration(path, name).private.get(name, [])

    @remembered()
    def fields(self, name: str) -> dict[str, list[Field]]:
        """The fields of C's structs, by path."""
        return dict(self.project.posted(shapes.FIELDS, name))

    def aliases(self, name: str) -> list[str]:
        return sorted({alias for _, aliases in self.project.posted(shapes.ALIASES, name) for alias in aliases})

    @remembered()
    def stores(self, key: str) -> list[tuple[str, Slot, Slot]]:
        """Each with its file's path."""
        return [(path, *store) for path, stores in self.project.posted(shapes.STORES, key) for store in stores]

    @remembered()
    def register_tables(self) -> frozenset[str]:
        return frozenset(path for path, _ in self.project.posted(shapes.REGISTER_TABLES, ""))

    def includers(self, path: str) -> list[str]:
        """The files that include a list."""
        return [
            each
            for each, _ in self.project.posted(shapes.INCLUDERS, posixpath.basename(path))
            if path in self._all_included(each)
        ]

    def _all_included(self, path: str) -> set[str]:
        folder = posixpath.dirname(path)
        return {each for spelling, _ in self.head(path).includes for each in self.included(folder, spelling)}

    @remembered()
    def public(self, name: str) -> Table:
        table: Table = {}
        for path, entries in self.project.posted(shapes.ENTRIES, name):
            for entry in entries:
                table.setdefault(place_of(entry), {}).setdefault(path, []).append(entry)
        return table

    @remembered()
    def groups(self, name: str) -> list[list[Entry]]:
        return [entries for by_path in self.public(name).values() for entries in by_path.values()]

    @remembered()
    def included(self, folder: str, spelling: str) -> tuple[str, ...]:
        """The files that fit equally well. `spelling` is the file's name after its opening `"` or `<`."""
        name, layout = spelling[1:].replace("\\", "/"), self.project.layout
        namesakes = [path for path, _ in self.project.posted(shapes.FILES, posixpath.basename(name))]
        if not namesakes:
            return ()
        stated = layout.folders.get(nearest_folder(f"{folder}/", layout.folders) or "", [])
        for base in [folder, *stated] if spelling[0] == '"' else stated:
            if (path := join(base, name)) in namesakes:
                return (path,)
        ending = "/" + posixpath.normpath(name).rpartition("../")[2]
        ranks = {}
        for path in namesakes:
            if f"/{path}".endswith(ending):
                base = f"/{path}"[: -len(ending)]
                above, _, last = base.rpartition("/")
                is_public = last in INCLUDE_FOLDERS
                is_above = f"/{folder}/".startswith(f"{above if is_public else base}/")
                if spelling[0] == '"' or (is_public and is_above) or not PORTABLE_HEADER.fullmatch(name):
                    ranks[path] = is_above, shared_folders(f"/{folder}/", f"{base}/"), is_public, -base.count("/")
        best = max(ranks.values(), default=None)
        return tuple(path for path, rank in ranks.items() if rank == best)

    @remembered()
    def includes(self, path: str) -> tuple[list[str], list[tuple[str, Guard]], bool]:
        """The files that one includes; those for other platforms only; and whether no include fits several."""
        folder, includes = posixpath.dirname(path), self.head(path).includes
        found = [(self.included(folder, spelling), guard) for spelling, guard in includes]
        return (
            [paths[0] for paths, guard in found if len(paths) == 1 and not guard],
            [(paths[0], guard) for paths, guard in found if len(paths) == 1 and guard],
            all(len(paths) < 2 for paths, _ in found),
        )

    def visible(self, path: str) -> tuple[dict[str, Guard], bool]:
        """A file and those that it includes, each with the platform that it is for; and whether that is all."""
        seen: dict[str, Guard] = {}
        starts: list[tuple[str, Guard]] = [(path, ())]
        complete = True
        for start, guard in starts:
            queue = [] if start in seen else [start]
            seen.setdefault(start, guard)
            for current in queue:
                if len(seen) >= MOST_VISIBLE:
                    return seen, False
                paths, foreign, certain = self.includes(current)
                complete &= certain
                starts += foreign
                for each in paths:
                    if each not in seen:
                        seen[each] = guard
                        queue.append(each)
        return seen, complete

    @remembered()
    def nearest(self, name: str, scope: Scope, folder: str) -> Nearest:
        """The paths likeliest to hold what a file in this folder means by a name."""
        by_path = self.public(name).get(scope, {})
        paths = sorted(by_path, key=partial(closeness, f"{folder}/"), reverse=True)
        farther = (entry for path in paths[MOST_NEAREST:] for entry in by_path[path])
        return Nearest(paths[:MOST_NEAREST], frozenset(entry.kind for entry in farther if _is_definition(entry)))


def _is_definition(entry: Entry) -> bool:
    return bool(entry.flags & shapes.HAS_BODY if entry.kind in ("function", "constructor") else entry.id)


def place_of(entry: Entry) -> Scope:
    return ("::", entry.qualifier[-1]) if entry.qualifier else entry.scope


def is_unusual(user: str, path: str) -> bool:
    """Whether a file is for another platform or for tests, and its user is not."""
    _, shared, word = _from_folder(user[: user.rfind("/") + 1], path)
    return word is not None and word not in user.split("/", shared)[-1]


def closeness(user: str, path: str) -> float:
    weight, shared, word = _from_folder(user[: user.rfind("/") + 1], path)
    return weight if word is None or word in user.split("/", shared)[-1] else weight * _FOR_UNUSUAL


@lru_cache(maxsize=16_384)
def _from_folder(folder: str, path: str) -> tuple[float, int, str | None]:
    """A file's weight, the number of leading folders that it shares, and the word that makes the rest unusual."""
    shared = shared_folders(folder, path)
    rest = path.split("/", shared)[-1]
    return float(8 ** min(shared, 6)) * (4 if rest.startswith("include/") else 1), shared, _unusual_word(rest)


@lru_cache(maxsize=16_384)
def _unusual_word(path: str) -> str | None:
    match = _UNUSUAL.search(path)
    return match[0].strip("/_.-") if match else None
