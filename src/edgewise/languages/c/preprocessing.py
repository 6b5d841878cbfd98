"""Takes comments, the insides of strings and the directives out of a file. Every text made here keeps its offsets."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from itertools import accumulate

from msgspec import Struct

from edgewise.languages.c.conditions import PREDEFINED, evaluate
from edgewise.languages.c.shapes import Guard

_NOT_CODE = re.compile(
    r"/(?:\*(?:[^*]++|\*(?!/))*+(?:\*/)?|/(?:[^\n\\]++|\\.?)*+)"
    r'|"(?:(?<=R")([^\s()\\"]{0,16})\(.*?\)\1"|(?:[^"\\\n]++|\\.)*+")'
    r"|'(?:\\.[^'\n]{0,8}|[^'\\\n]{1,4})'",
    re.DOTALL,
)
_DIRECTIVE = re.compile(r"#[ \t]*(\w*)[ \t]*((?:[^\n\\]++|\\.?)*+)", re.DOTALL)
_MACRO_HEAD = re.compile(r"([A-Za-z_$][\w$]*)(\([^)]*\))?")
_INCLUDED = re.compile(r'"[^"\n]+"|<[^>\n]+>')
_DEFINED = re.compile(r"\bdefined\s*(?:\(\s*(\w+)\s*\)|(\w+))")
_NEVER_COMPILED = re.compile(r"0|(?:defined ?\(?)?\w*DOXYGEN\w*\)?")
_LAUNCH = re.compile(r"<<<(?!<)[^;{}]*?>>>(?=\s*\()")
_TESTED = re.compile(r"\b(?!defined\b|__)[A-Za-z_]\w*")
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_COMMENT_MARKS = re.compile(r"^[ \t]*(?:/\*+[!<]?|//+[!<]?|\*+(?!/))? ?|[ \t]*\*+/$", re.MULTILINE)
_LONGEST_DOC = 2000


class Macro(Struct, gc=False):
    """A `#define`, or with `start` equal to -1 an `#undef`. Its replacement runs from `start` to `end`."""

    name: str
    offset: int
    parameters: str | None
    start: int
    end: int


@dataclass
class _Group:
    """An `#if` with its branches: where each directive starts, and its own condition (empty for `#else`)."""

    branches: list[tuple[int, str]]
    first_macro: int
    end: int = 0
    defines: set[str] = field(default_factory=set)


class Text:
    """One file in four forms.

    `original` is as written. `clean` is ASCII without comments and the insides of strings. `words` is that without
    directives and `#if 0`. `code` also lacks the branches that cannot be parsed beside their alternative, and
    the `<<<...>>>` that launches a CUDA kernel. `tested` holds the words in conditions, with their offsets.
    """

    def __init__(self, original: str) -> None:
        self.original = original
        self.line_starts = list(accumulate([len(line) + 1 for line in original.split("\n")], initial=0))
        self.includes: list[tuple[str, int]] = []
        self.macros: list[Macro] = []
        self.tested: list[tuple[str, int]] = []
        self._comment_starts: list[int] = []
        self._comment_ends: list[int] = []
        self.clean = _NOT_CODE.sub(self._emptied, original if original.isascii() else _NOT_ASCII.sub("u", original))
        buffer = bytearray(self.clean, "ascii")
        groups = self._read_directives(buffer)
        self.words = buffer.decode()
        dropped = [_keep_one_branch(group, buffer) for group in groups if len(group.branches) > 1]
        self.code = buffer.decode() if any(dropped) else self.words
        if "<<<" in self.code:
            self.code = _LAUNCH.sub(lambda match: " " * len(match[0]), self.code)
        self.guards = self._guards(groups)
        self._guard_starts = [start for start, _ in self.guards]

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1

    def line(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def guard(self, offset: int) -> Guard:
        return self.guards[bisect_right(self._guard_starts, offset) - 1][1]

    def doc(self, line: int) -> str | None:
        """The comments that have the lines just above this one to themselves."""
        until, parts = self.line_starts[line - 1], []
        number = bisect_right(self._comment_ends, until) - 1
        while number >= 0 and self.line(self._comment_ends[number]) == line - 1:
            start, end = self._comment_starts[number], self._comment_ends[number]
            line = self.line(start)
            if self.clean[self.line_starts[line - 1] : until].strip():
                break
            parts.append(self.original[start:end])
            number, until = number - 1, self.line_starts[line - 1]
        return (_COMMENT_MARKS.sub("", "\n".join(parts[::-1])[:_LONGEST_DOC]).strip() or None) if parts else None

    def _emptied(self, match: re.Match[str]) -> str:
        start, end = match.span()
        first = match.string[start]
        if first == "/":
            self._comment_starts.append(start)
            self._comment_ends.append(end)
            return " " * (end - start)
        if match[1] is not None:
            return '"(' + " " * (end - start - 4) + ')"'
        # Zeros, because the quotes may be the digit separators of a number.
        return first + (" " if first == '"' else "0") * (end - start - 2) + first

    def _read_directives(self, buffer: bytearray) -> list[_Group]:
        """Blanks the directives and `#if 0`. Returns the groups, inner ones first."""
        closed: list[_Group] = []
        stack: list[_Group] = []
        dead: tuple[_Group, int] | None = None
        for match in _DIRECTIVE.finditer(self.clean):
            word, rest = match.groups()
            start, end = match.span()
            buffer[start:end] = b" " * (end - start)
            if word == "define" and not dead:
                self._read_directive(word, match.start(2), end)
                continue
            if "'" in rest:
                rest = _with_codes(rest, self.original[match.start(2) : end])
            if word.startswith(("if", "elif")) and not dead:
                self.tested += [(name[0], name.start()) for name in _TESTED.finditer(self.clean, match.start(2), end)]
            if word in ("if", "ifdef", "ifndef"):
                stack.append(_Group([(start, _condition(word, rest))], len(self.macros)))
                if not dead and _NEVER_COMPILED.fullmatch(stack[-1].branches[0][1]):
                    dead = stack[-1], start
            elif stack and word in ("else", "elif", "elifdef", "elifndef", "endif"):
                if dead and dead[0] is stack[-1]:
                    buffer[dead[1] : start] = b" " * (start - dead[1])
                    dead = None
                if word == "endif":
                    closed.append(self._closed(stack.pop(), start))
                else:
                    stack[-1].branches.append((start, "" if word == "else" else _condition(word[2:], rest)))
            elif not dead:
                self._read_directive(word, match.start(2), end)
        return closed + [self._closed(group, len(buffer)) for group in reversed(stack)]

    def _read_directive(self, word: str, start: int, end: int) -> None:
        if word in ("define", "undef") and (head := _MACRO_HEAD.match(self.clean, start, end)):
            name = self.original[head.start() : head.end(1)]
            self.macros.append(Macro(name, head.start(), head[2], head.end() if word == "define" else -1, end))
        elif word in ("include", "include_next", "import") and (included := _INCLUDED.match(self.original, start)):
            self.includes.append((included[0][:-1], included.start() + 1))

    def _closed(self, group: _Group, end: int) -> _Group:
        group.end = end
        tested = {a or b for _, condition in group.branches for a, b in _DEFINED.findall(condition)}
        group.defines = {m.name for m in self.macros[group.first_macro :] if m.name in tested and m.start >= 0}
        return group

    def _guards(self, groups: list[_Group]) -> list[tuple[int, Guard]]:
        """Each offset from which another guard holds."""
        events: list[tuple[int, int, Guard | None]] = []
        defined_at: dict[str, int] = {}
        for group in groups:
            defined_at |= {name: group.end for name in group.defines if name not in defined_at}
        for group in groups:
            if self._is_include_guard(group):
                continue
            earlier: Guard = ()
            for start, condition in group.branches:
                later = {a or b for a, b in _DEFINED.findall(condition) if start < defined_at.get(a or b, 0)}
                clause = _before_own_definitions(condition, group.defines | later)
                events.append((start, group.end, (*earlier, clause) if clause else earlier))
                earlier += (f"!({clause})",)
            events.append((group.end, group.end, None))
        guards: list[tuple[int, Guard]] = [(0, ())]
        holding: dict[int, Guard] = {}
        for start, end, clauses in sorted(events, key=lambda event: event[0]):
            holding[end] = clauses or ()
            if clauses is None:
                del holding[end]
            guards.append((start, tuple(clause for each in holding.values() for clause in each)))
        return guards

    def _is_include_guard(self, group: _Group) -> bool:
        if len(group.branches) > 1 or not group.defines or "&&" in group.branches[0][1]:
            return False
        macro = self.macros[group.first_macro]
        is_flag = macro.parameters is None and self.clean[macro.start : macro.end].strip() in ("", "1")
        return is_flag and macro.name in group.defines and group.branches[0][1].startswith("!")


def _condition(word: str, rest: str) -> str:
    rest = " ".join(rest.replace("\\\n", " ").split())
    return rest if word == "if" else f"{'!' * (word == 'ifndef')}defined({rest})"


def _with_codes(clean: str, written: str) -> str:
    """A condition with numbers in place of its characters."""
    return re.sub("'0'", lambda match: str(ord(written[match.start() + 1])), clean)


def _before_own_definitions(condition: str, defines: set[str]) -> str:
    """In `#ifndef X` around or before such a `#define X`, the test is not about that definition."""
    return _DEFINED.sub(lambda m: f"predefined({m[1] or m[2]})" if (m[1] or m[2]) in defines else m[0], condition)


def _keep_one_branch(group: _Group, buffer: bytearray) -> bool:
    """Where the branches are alternative halves of something, blank all but the likeliest."""
    starts = [start for start, _ in group.branches]
    spans = list(zip(starts, [*starts[1:], group.end], strict=True))
    if all(_is_whole(buffer[start:end].rstrip()) for start, end in spans):
        return False
    holds = [not test or bool(evaluate(test, lambda name, _: PREDEFINED.get(name))) for _, test in group.branches]
    del spans[holds.index(True) if True in holds else 0]
    for start, end in spans:
        buffer[start:end] = b" " * (end - start)
    return True


def _is_whole(branch: bytearray) -> bool:
    balanced = branch.count(b"{") == branch.count(b"}") and branch.count(b"(") == branch.count(b")")
    return balanced and branch[-1:] in b";},"
