"""A file's text, divided by the definitions that it belongs to.

A *part* is a function, a method, a field or a variable with all that is inside it; or a type's own lines, without those
of its members; or the *rest*: imports, statements, and whatever else belongs to no definition. A part's *surface* is
its text without the hidden ranges, from which nothing outside follows. Parts are made of whole lines, so definitions
that share a line share a part.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise

from edgewise.binding.sites import Site
from edgewise.store.records import Version
from edgewise.syntax.facts import Definition, path_of

TYPES = frozenset({"class", "interface", "enum", "type"})

_WORD_BYTES = bytes(code if chr(code).isalnum() or code == ord("_") or code > 127 else ord(" ") for code in range(256))
_STATEMENT_MARK = re.compile(rb"[{};]")


def words_of(data: bytes) -> list[bytes]:
    return data.translate(_WORD_BYTES).split()


@dataclass(eq=False)
class Part:
    """`head` is the outermost definition, and None for the rest. `around` is the part of the type that holds this one.

    `definitions` are those whose name stands on the part's surface. A part `is_mixed` if it shares a line with
    something that no definition accounts for.
    """

    head: Definition | None
    around: "Part | None" = None
    lines: list[int] = field(default_factory=list)
    definitions: list[Definition] = field(default_factory=list)
    inner_ids: list[str] = field(default_factory=list)
    is_mixed: bool = False

    @property
    def key(self) -> str:
        return self.head.id if self.head else ""


class Outline:
    """`parts` are by key, in the order of the text. Lines count from 1."""

    def __init__(self, version: Version) -> None:
        self.version = version
        self.lines = [b"", *version.data.split(b"\n")]
        self.rest = Part(None)
        self._starts = [0, *accumulate((len(line) + 1 for line in self.lines[1:]), initial=0)]
        self._hidden = _joined(version.hidden)
        self._visible_by_part: dict[Part, list[int]] = {}
        self._owners = [self.rest] * len(self.lines)
        self._divide([each for each in version.definitions if each.kind != "module"])
        self.parts = {"": self.rest}
        for number, part in enumerate(self._owners):
            if self.lines[number].strip():
                part.lines.append(number)
                self.parts[part.key] = part
        for site in version.bound.sites:
            if site.kind == "import" and not self.is_hidden(self.offset(site.line, site.column)):
                part = self.part_at(site.line)
                part.is_mixed |= bool(part.head and site.line in (part.head.start_line, part.head.end_line))

    def _divide(self, definitions: list[Definition]) -> None:
        last = len(self.lines) - 1
        for definition in sorted(definitions, key=lambda d: (d.start_line, -d.end_line, d.line, d.column)):
            start, end = min(definition.start_line, last), min(definition.end_line, last)
            part = self._owners[start]
            head = part.head
            if head is None or (head.kind in TYPES and head.line < start):
                part = Part(definition, part if head else None)
                start = self._with_doc(definition, start, part.around or self.rest)
                before = self.lines[min(definition.line, last)].decode(errors="replace")[: definition.column - 1]
                part.is_mixed = bool(_STATEMENT_MARK.search(before.encode()))
            elif end <= head.end_line:
                continue
            self._owners[start : end + 1] = [part] * (end + 1 - start)
        for definition in definitions:
            for line, column in ((definition.line, definition.column), *definition.also):
                part = self.part_at(line)
                part.inner_ids.append(definition.id)
                if not self.is_hidden(self.offset(line, column)):
                    part.definitions.append(definition)

    def _with_doc(self, definition: Definition, start: int, outer: Part) -> int:
        """The first line of the doc comment above a definition, known by its words, or else `start`."""
        words = set(words_of(definition.doc.encode())) if definition.doc else None
        while words and start > 1 and self._owners[start - 1] is outer:
            line = self.lines[start - 1].strip()
            is_code = not line or words_of(line[:1]) or line.startswith((b"{", b"}", b")"))
            if is_code or not words.issuperset(words_of(line)):
                break
            start -= 1
        return start

    def part_at(self, line: int) -> Part:
        return self._owners[line] if line < len(self._owners) else self.rest

    def offset(self, line: int, column: int) -> int:
        if line >= len(self.lines):
            return len(self.version.data)
        text = self.lines[line]
        before = column - 1 if text.isascii() else len(text.decode(errors="replace")[: column - 1].encode())
        return self._starts[line] + before

    def place(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset) - 1
        return line, len(self.version.data[self._starts[line] : offset].decode(errors="replace")) + 1

    def is_hidden(self, offset: int) -> bool:
        return bisect_right(self._hidden, offset) % 2 == 1

    def text(self, part: Part) -> tuple[list[bytes], list[str]]:
        """All that must stay the same for the answers within a part to hold."""
        return [self.lines[number] for number in part.lines], part.inner_ids

    def surface(self, part: Part) -> tuple[list[bytes], list[str]]:
        """All that must stay the same, besides its position, for the answers elsewhere to hold."""
        lines = [self._visible[number].rstrip() for number in self._visible_lines(part)]
        return lines, [each.id for each in part.definitions]

    def position(self, part: Part) -> tuple[str, int]:
        """What a part lies in, and after how many of its lines. That tells the branches of a condition apart."""
        outer = part.around or self.rest
        return outer.key, bisect_right(self._visible_lines(outer), part.lines[0]) if part.head else 0

    def lines_within(self, part: Part) -> Iterable[int]:
        """A part's lines, with those of its members."""
        return range(part.lines[0], max(part.lines[-1], part.head.end_line) + 1) if part.head else part.lines

    def assignments(self, part: Part) -> Iterator[Site]:
        """The writes on a part's surface to what this file defines, which may shape its type."""
        path = self.version.definitions[0].id
        for site in (site for line in part.lines for site in self._writes.get(line, ())):
            if path in map(path_of, site.verdict.targets) and not self.is_hidden(self.offset(site.line, site.column)):
                yield site

    @cached_property
    def _writes(self) -> dict[int, list[Site]]:
        writes: dict[int, list[Site]] = {}
        for site in self.version.bound.sites:
            if site.kind == "write" and site.verdict.outcome == "resolved":
                writes.setdefault(site.line, []).append(site)
        return writes

    def followers(self, part: Part) -> Iterator[Definition]:
        """The constants after one that have no value of their own, and so may repeat its type."""
        for line in range(part.lines[-1] + 1, len(self.lines)):
            follower = self._owners[line].head
            if follower and (follower.kind != "constant" or b"=" in self.lines[line]):
                return
            if follower:
                yield follower

    def _visible_lines(self, part: Part) -> list[int]:
        if part not in self._visible_by_part:
            self._visible_by_part[part] = [number for number in part.lines if self._visible[number].strip()]
        return self._visible_by_part[part]

    @cached_property
    def _visible(self) -> list[bytes]:
        """The lines with the hidden ranges cut out."""
        data, bounds = self.version.data, [0, *self._hidden, len(self.version.data)]
        pieces = (data[start:end] for start, end in pairwise(bounds))
        kept = (b"\n" * piece.count(b"\n") if number % 2 else piece for number, piece in enumerate(pieces))
        return [b"", *b"".join(kept).split(b"\n")]

    def occurrences(self, word: str) -> Iterator[int]:
        """The offsets at which a whole word stands."""
        wanted, offset = f" {word} ".encode(), -1
        while (offset := self._spaced.find(wanted, offset + 1)) >= 0:
            yield offset

    @cached_property
    def words(self) -> set[str]:
        return set(self._spaced.decode(errors="replace").split(" "))

    @cached_property
    def _spaced(self) -> bytes:
        return b" " + self.version.data.translate(_WORD_BYTES) + b" "


def _joined(spans: list[tuple[int, int]]) -> list[int]:
    """The start and the end of each range in turn, with those that overlap made one."""
    bounds: list[int] = []
    for start, end in sorted(spans):
        if bounds and start <= bounds[-1]:
            bounds[-1] = max(bounds[-1], end)
        else:
            bounds += start, end
    return bounds
