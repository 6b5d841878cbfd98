"""A binder's only window on other files. It records each *lookup*, so an edit re-binds just the files it can reach.

Binding a file must give the same result whichever files were bound before it. So a binder keeps nothing from one
file to the next except through `remembered`, which replays the lookups behind a kept result.
"""

import functools
import itertools
import zlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar, cast

from msgspec import Struct

from edgewise.syntax.facts import InterfaceT
from edgewise.workspace.files import folders_above

LayoutT = TypeVar("LayoutT")
ValueT = TypeVar("ValueT")
Method = TypeVar("Method", bound=Callable[..., Any])

MAX_DEPTH = 150
_MOST_REMEMBERED = 200_000


class TooDeepError(Exception):
    """Remembered calls are nested beyond `MAX_DEPTH`. A binder catches this for each site, and leaves it open."""


@dataclass(frozen=True)
class Posting(Generic[ValueT]):
    """One kind of thing that files post under a name, such as their methods, with the type of what each posts."""

    kind: str
    value_type: type[ValueT]

    def entries(self, values: Mapping[str, ValueT]) -> dict[str, object]:
        """A file's values by name, as part of `Facts.postings`."""
        return {f"{self.kind} {name}": value for name, value in values.items()}


class Shelf(Protocol):
    """The stored facts of one family of languages."""

    def interface(self, path: str) -> Any: ...
    def postings(self, key: str, kind: type[ValueT]) -> list[tuple[str, ValueT]]: ...


def lookup_code(kind: str, key: str) -> int:
    """A lookup as it is stored. Two that collide cost a needless re-binding, and nothing else."""
    return zlib.crc32(f"{kind}:{key}".encode())


def start_of_key(path: str, start: str) -> int:
    return lookup_code("declaration", f"{path}::{start}")


class _Loaded(Generic[InterfaceT]):
    """A file's interface, with the codes of the lookups of all of it, of its presence and of its declarations."""

    __slots__ = ("declarations", "exists", "interface", "whole")

    def __init__(self, path: str, interface: InterfaceT) -> None:
        self.interface = interface
        self.whole = lookup_code("interface", path)
        self.exists = lookup_code("exists", path)
        self.declarations: dict[str, int] = {}


_Arguments = tuple[Hashable, ...]


class _Kept(Struct, gc=False):
    """A remembered result with the lookups behind it. `height` is how deeply the remembered calls behind it nest.

    `replayed_in` numbers the file or the remembered call that last got these lookups, and so needs them no more.
    """

    result: object
    lookups: tuple[int, ...]
    height: int
    replayed_in: int


class Project(Generic[LayoutT, InterfaceT]):
    def __init__(self, layout: LayoutT, paths: Iterable[str], shelf: Shelf) -> None:
        self.layout = layout
        self._paths = frozenset(paths)
        self._shelf = shelf
        self._interfaces: dict[str, _Loaded[InterfaceT]] = {}
        self._postings: dict[str, tuple[list[tuple[str, Any]], int]] = {}
        self._kept: dict[object, dict[_Arguments, _Kept]] = defaultdict(dict)  # by method
        self._computed = 0
        self._numbers = itertools.count()
        self.begin_file()

    @functools.cached_property
    def _folders(self) -> dict[str, list[str]]:
        folders: dict[str, list[str]] = {}
        for path in sorted(self._paths):
            folders.setdefault(path.rpartition("/")[0], []).append(path)
        return folders

    @functools.cached_property
    def _trees(self) -> set[str]:
        return {above for folder in self._folders for above in folders_above(f"{folder}/")}

    def exists(self, path: str) -> bool:
        """Whether this is an indexed file of the family."""
        self._lookups.add(lookup_code("exists", path))
        return path in self._paths

    def files_in(self, folder: str) -> list[str]:
        """The family's files directly in a folder, sorted."""
        self._lookups.add(lookup_code("folder", folder))
        return self._folders.get(folder, [])

    def has_folder(self, folder: str) -> bool:
        """Whether any of the family's files lies below a folder, however deep."""
        self._lookups.add(lookup_code("tree", folder))
        return folder in self._trees

    def interface(self, path: str) -> InterfaceT:
        """The interface of a file that exists, to read any of it. Treat it as frozen."""
        loaded = self._interfaces.get(path) or self._load(path)
        self._lookups.add(loaded.whole)
        return loaded.interface

    def declaration(self, path: str, key: str) -> InterfaceT:
        """The interface of a file that exists, to read only what `Language.declarations` digests under a key.

        The key need not be there: its coming is a change too.
        """
        loaded = self._interfaces.get(path) or self._load(path)
        lookup = loaded.declarations.get(key)
        if lookup is None:
            lookup = loaded.declarations[key] = lookup_code("declaration", f"{path}::{key}")
        self._lookups.add(lookup)
        self._lookups.add(loaded.exists)
        return loaded.interface

    def declarations_named(self, starts: Iterable[int], name: str) -> None:
        """Look up the declarations whose keys end with a name, in files whose presence has been looked up.

        What comes before the name is given by `start_of_key`, which spares putting each key together.
        """
        self._lookups.update(map(zlib.crc32, itertools.repeat(name.encode()), starts))

    def covered(self, path: str) -> InterfaceT:
        """The interface of a file, to read on in a declaration that was looked up on the way here."""
        return (self._interfaces.get(path) or self._load(path)).interface

    def _load(self, path: str) -> _Loaded[InterfaceT]:
        loaded = self._interfaces[path] = _Loaded(path, self._shelf.interface(path))
        return loaded

    def posted(self, posting: Posting[ValueT], name: str) -> list[tuple[str, ValueT]]:
        """Each file's path and what it posted under a name, by path."""
        key = f"{posting.kind} {name}"
        entry = self._postings.get(key)
        if entry is None:
            entry = self._postings[key] = self._shelf.postings(key, posting.value_type), lookup_code("posting", key)
        self._lookups.add(entry[1])
        return entry[0]

    def begin_file(self) -> set[int]:
        """Start on the next file. Returns the set that will collect its lookups."""
        if self._computed + len(self._postings) + 20 * len(self._interfaces) > _MOST_REMEMBERED:
            self._computed = 0
            self._kept.clear()
            self._postings.clear()
            self._interfaces.clear()
        self._lookups: set[int] = set()
        self._number = next(self._numbers)
        # A result that met a cycle depends on where the cycle was entered, so it is kept for this file only.
        self._cyclic: dict[tuple[object, _Arguments], object] = {}
        self._cycles_met = 0
        self._depth = 0
        self._height = 0
        return self._lookups

    def _compute(self, method: Callable[..., object], owner: object, arguments: _Arguments, on_cycle: object) -> object:
        key, cyclic = (method, arguments), self._cyclic
        if key in cyclic:
            self._cycles_met += 1
            return cyclic[key]
        if self._depth >= MAX_DEPTH:
            raise TooDeepError
        outer, number, cycles_met, height = self._lookups, self._number, self._cycles_met, self._height
        lookups: set[int] = set()
        self._lookups, self._number, self._height = lookups, next(self._numbers), 0
        self._depth += 1
        cyclic[key] = on_cycle
        try:
            result = method(owner, *arguments)
        finally:
            del cyclic[key]
            self._depth -= 1
            outer |= lookups
            own_height = self._height + 1
            self._lookups, self._number, self._height = outer, number, height if height > own_height else own_height
        if self._cycles_met == cycles_met:
            self._kept[method][arguments] = _Kept(result, tuple(lookups), own_height, number)
            self._computed += 1
        else:
            cyclic[key] = result
        return result


def remembered(on_cycle: object = None) -> Callable[[Method], Method]:
    """Keep a method's results across files, for a class whose instance has a `project`.

    The result must depend only on the (positional, hashable) arguments and on the project. A call that reaches
    itself gets `on_cycle`, so import and inheritance cycles end.
    """

    def decorate(method: Method) -> Method:
        @functools.wraps(method)
        def wrapper(self: Any, *arguments: Hashable) -> Any:
            project = self.project
            kept = project._kept[method].get(arguments)
            if kept is None:
                return project._compute(method, self, arguments, on_cycle)
            if kept.replayed_in != project._number:
                project._lookups.update(kept.lookups)
                if project._depth + kept.height > MAX_DEPTH:
                    raise TooDeepError
                if kept.height > project._height:
                    project._height = kept.height
                kept.replayed_in = project._number
            return kept.result

        return cast(Method, wrapper)

    return decorate
