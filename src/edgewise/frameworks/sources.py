"""The engine's window on a project: each file's lowered program, with the sites and symbols that layer 1 gave it."""

import fnmatch
import importlib
import importlib.util
import re
from bisect import bisect_left, bisect_right
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property
from itertools import accumulate
from pathlib import Path
from typing import Protocol

import msgspec

from edgewise.binding.sites import Bound, Site
from edgewise.syntax import program as p
from edgewise.syntax.facts import Definition
from edgewise.syntax.lowering import Lowering
from edgewise.workspace.source import Source, UnreadableError, digest, read_bytes

_KEPT_BYTES = 4_000_000
"""Of source text. With its tree, its program and its sites, a file takes some sixty times its size."""
_FILE_PART = re.compile(r"(?:/__init__|/index)?\.[^/]*$")
_GIVES_A_FIELD = re.compile(r"(?:self|cls|this)(?:\.|->)(\w+)[ \t]*(?::[^=\n]+)?=(?!=)")
_SCOPES = ("class", "interface", "function", "method")


class Stored(Protocol):
    def bound(self, path: str) -> Bound: ...
    def definitions(self, path: str) -> list[Definition]: ...


@cache
def lowering_of(family: str) -> type[Lowering] | None:
    name = f"edgewise.languages.{family}.lowering"
    if importlib.util.find_spec(name) is None:
        return None
    found: type[Lowering] = importlib.import_module(name).Implementation
    return found


class Lines:
    def __init__(self, numbers: Iterable[int]) -> None:
        self._numbers = sorted(set(numbers))

    def __bool__(self) -> bool:
        return bool(self._numbers)

    def any_within(self, first: int, last: int) -> bool:
        at = bisect_left(self._numbers, first)
        return at < len(self._numbers) and self._numbers[at] <= last


class Module:
    """One file. Nothing is read before it is needed."""

    def __init__(self, root: Path, path: str, family: str, stored: Stored) -> None:
        self.path = path
        self.family = family
        self.routing_lines: Lines | None = None
        self._ids: dict[p.Function | p.Class, str | None] = {}
        self._root = root
        self._stored = stored

    @cached_property
    def source(self) -> Source:
        try:
            return Source(self.path, read_bytes(self._root / self.path))
        except UnreadableError:
            return Source(self.path, b"")

    @cached_property
    def program(self) -> p.Expression:
        lowering = lowering_of(self.family)
        return lowering(self.source).module() if lowering else p.OTHER

    @cached_property
    def plan(self) -> p.Plan:
        return p.Plan([self.program])

    @cached_property
    def has_exports(self) -> bool:
        """Whether it says what it exports, as a JavaScript module does."""
        assigned = (each.target for each in self.plan.in_order if isinstance(each, p.Assign))
        names = (*self.plan.waiting, *(each.name for each in assigned if isinstance(each, p.Name)))
        return any(name.startswith("export ") for name in names)

    @cached_property
    def fields_given(self) -> dict[str, list[int]]:
        """The lines on which a method gives its object a field, by the field's name."""
        lines = defaultdict(list)
        for found in _GIVES_A_FIELD.finditer(self.source.text):
            lines[found[1]].append(self.place_at(found.start())[0])
        return lines

    @property
    def language(self) -> type[Lowering]:
        return lowering_of(self.family) or Lowering

    @property
    def is_test(self) -> bool:
        return any("test" in each.traits for each in self.definitions[:1])

    @cached_property
    def bound(self) -> Bound:
        return self._stored.bound(self.path)

    @cached_property
    def definitions(self) -> list[Definition]:
        return self._stored.definitions(self.path)

    @cached_property
    def by_id(self) -> dict[str, Definition]:
        return {each.id: each for each in self.definitions}

    @cached_property
    def member_names(self) -> set[str]:
        """The last parts of the ids. Most names are in no id of a file, which this tells at little cost."""
        return {identifier.rpartition(".")[2] for identifier in self.by_id}

    @cached_property
    def _by_place(self) -> dict[p.Place, Definition]:
        return {place: each for each in self.definitions[1:] for place in ((each.line, each.column), *each.also)}

    @cached_property
    def _sites(self) -> dict[p.Place, Site]:
        """Of several sites at a place, one that has a target."""
        sites: dict[p.Place, Site] = {}
        for site in self.bound.sites:
            place = site.line, site.column
            if site.kind not in ("dispatch", "overrides") and not (place in sites and sites[place].verdict.targets):
                sites[place] = site
        return sites

    def site(self, place: p.Place) -> Site | None:
        return self._sites.get(place)

    def target(self, place: p.Place) -> str | None:
        """The project's symbol that layer 1 surely binds the name at a place to."""
        site = self._sites.get(place)
        return site.verdict.targets[0] if site and site.verdict.outcome == "resolved" else None

    def id_of(self, node: p.Function | p.Class) -> str | None:
        if node not in self._ids:
            symbol = self.symbol(node)
            self._ids[node] = self.bound.merged.get(symbol.id, symbol.id) if symbol else None
        return self._ids[node]

    def symbol(self, node: p.Function | p.Class) -> Definition | None:
        """A function without a name is the symbol of the variable or key that it is given to, if that is one."""
        if found := self._by_place.get(node.place):
            return found
        (line, column), last_line = node.start, node.end[0]
        if not (spanning := self._by_span.get((line, last_line))):
            return None
        text = self.source.lines[line - 1]
        opening = max(text.rfind("{", 0, column - 1), text.rfind("=>", 0, column - 1)) + 1
        between = spanning[bisect_left(spanning, (opening + 1, 0)) : bisect_left(spanning, (column, 0))]
        return self.definitions[min(number for _, number in between)] if between else None

    @cached_property
    def _by_span(self) -> dict[tuple[int, int], list[tuple[int, int]]]:
        """By first and last line, the columns and numbers of scopes, in order. A line of a bundle has thousands."""
        spans = defaultdict(list)
        for number, each in enumerate(self.definitions):
            if each.kind in _SCOPES:
                spans[each.line, each.end_line].append((each.column, number))
        return {span: sorted(found) for span, found in spans.items()}

    def place_at(self, offset: int) -> p.Place:
        """Of a character of the text."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.source.lines)]

    def around(self, line: int) -> Definition:
        """The innermost function, type or module."""
        return self._by_line.get(line) or self.definitions[0]

    @cached_property
    def _by_line(self) -> dict[int, Definition]:
        scopes = (each for each in self.definitions if each.kind in _SCOPES)
        return {line: each for each in scopes for line in range(each.start_line, each.end_line + 1)}

    def outline(self) -> bytes:
        """A digest of all that a trial reads of a file without running a function of it. It holds no line number."""
        functions = [each for each in self.definitions if each.kind in ("function", "method")]
        hidden = {number for each in functions for number in range(each.line + 1, each.end_line + 1)}
        lines = enumerate(self.source.lines, 1)
        kept = [line for number, line in lines if line and (number not in hidden or _GIVES_A_FIELD.search(line))]
        targets = [site.verdict.targets for site in self.bound.sites if site.line not in hidden]
        return digest(msgspec.msgpack.encode((kept, targets, list(self.by_id))))[:8]


class Sources:
    """`families` has the family of each indexed file. `module` keeps what it has read, and `glance` does not."""

    def __init__(self, root: Path, families: Mapping[str, str], stored: Stored) -> None:
        self.families = families
        self.glance: Callable[[str], Module] = lambda path: Module(root, path, families[path], stored)
        self._kept: OrderedDict[str, Module] = OrderedDict()
        self._kept_bytes = 0
        self._outlines: dict[str, bytes] = {}
        self._ids: dict[str, tuple[frozenset[str], bytes]] = {}
        self._by_ending: dict[str, list[str]] = {}

    def module(self, path: str) -> Module:
        if path not in self._kept:
            self._kept[path] = self.glance(path)
            self._kept_bytes += len(self._kept[path].source.data)
        self._kept.move_to_end(path)
        return self._kept[path]

    def in_passing(self, path: str) -> Module:
        """For the file of a trial. Few are read by another trial, so it is the first to go unless one has read it."""
        is_new, module = path not in self._kept, self.module(path)
        self._kept.move_to_end(path, last=not is_new)
        return module

    def make_room(self) -> None:
        """Let go of the modules that were used longest ago. For between trials, which tell modules by identity."""
        while self._kept_bytes > _KEPT_BYTES:
            self._kept_bytes -= len(self._kept.popitem(last=False)[1].source.data)

    def outline(self, path: str) -> bytes:
        if path not in self._outlines:
            self._outlines[path] = self.module(path).outline()
        return self._outlines[path]

    def ids(self, path: str) -> tuple[frozenset[str], bytes]:
        """Those of a file's symbols, and a digest of them."""
        if path not in self._ids:
            ids = list((self._kept.get(path) or self.glance(path)).by_id)
            self._ids[path] = frozenset(ids), digest(msgspec.msgpack.encode(ids))[:8]
        return self._ids[path]

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in sorted(self.families):
            for key in keys_of(path):
                paths[key].append(path)
        return paths

    def under_key(self, key: str) -> list[str]:
        return self._by_key.get(key, [])

    def ending_in(self, ending: str) -> list[str]:
        """The files whose path ends so, without the extension and without the name of a package's own file."""
        if ending not in self._by_ending:
            name = ending.rpartition("/")[2]
            paths = sorted({*self.under_key(name), *self.under_key(f"{name}/")})
            self._by_ending[ending] = [each for each in paths if f"/{_FILE_PART.sub('', each)}".endswith(f"/{ending}")]
        return self._by_ending[ending]


def keys_of(path: str) -> Iterable[str]:
    """What a file can be found by: its name without the extension, and its folder's name with a slash."""
    *folders, name = path.split("/")
    return name.partition(".")[0], *(f"{folder}/" for folder in folders[-1:])


def is_among(path: str, patterns: list[str]) -> bool:
    return bool(patterns) and bool(_as_regex(*patterns).match(f"/{path}"))


@cache
def _as_regex(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, patterns)))


def is_markup(path: str, family: str | None) -> bool:
    """A page with a script belongs to the script's language, and may be a template all the same."""
    return family == "template" or path.lower().endswith((".html", ".htm"))
