"""The engine's window on a project: each file's lowered program, with the sites and symbols that layer 1 gave it."""

import importlib
import importlib.util
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from fnmatch import fnmatchcase
from functools import cache, cached_property, lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Protocol

import msgspec

from edgewise.binding.sites import Bound, Site
from edgewise.syntax import program as p
from edgewise.syntax.facts import Definition
from edgewise.syntax.lowering import Lowering
from edgewise.workspace.source import Source, UnreadableError, digest, read_bytes

_KEPT_MODULES = 600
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

    def symbol(self, node: p.Function | p.Class) -> Definition | None:
        """A function without a name is the symbol of the variable or key that it is given to, if that is one."""
        if found := self._by_place.get(node.place):
            return found
        for each in self._by_span.get((node.start[0], node.end[0]), ()):
            between = self.source.lines[each.line - 1][each.column - 1 : node.start[1] - 1]
            if between and "=>" not in between and "{" not in between:
                return each
        return None

    @cached_property
    def _by_span(self) -> dict[tuple[int, int], list[Definition]]:
        spans = defaultdict(list)
        for each in self.definitions:
            if each.kind in _SCOPES:
                spans[each.line, each.end_line].append(each)
        return spans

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

    @cached_property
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
        self.module = lru_cache(_KEPT_MODULES)(self.glance)

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in sorted(self.families):
            for key in keys_of(path):
                paths[key].append(path)
        return paths

    def under_key(self, key: str) -> list[str]:
        return self._by_key.get(key, [])


def keys_of(path: str) -> Iterable[str]:
    """What a file can be found by: its name without the extension, and its folder's name with a slash."""
    *folders, name = path.split("/")
    return name.partition(".")[0], *(f"{folder}/" for folder in folders[-1:])


def is_among(path: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(f"/{path}", pattern) for pattern in patterns)


def is_markup(path: str, family: str | None) -> bool:
    """A page with a script belongs to the script's language, and may be a template all the same."""
    return family == "template" or path.lower().endswith((".html", ".htm"))
