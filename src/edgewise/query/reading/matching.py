"""Structural search through ast-grep, over the files that an index would hold. It reads no index."""

import fnmatch
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from edgewise.errors import UsageError
from edgewise.languages import catalog
from edgewise.model import Answer
from edgewise.store.directory import IndexDirectory
from edgewise.workspace.settings import load_settings
from edgewise.workspace.source import Source, UnreadableError, read_bytes

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# ast-grep's own grammars. It panics when asked for another.
_GRAMMARS = frozenset(
    {
        *("bash", "c", "cpp", "csharp", "dart", "elixir", "go", "haskell", "java", "javascript", "kotlin", "lua"),
        *("php", "python", "ruby", "rust", "scala", "solidity", "swift", "tsx", "typescript", "zig"),
    }
)
_BY_EXTENSION = {".tsx": "tsx", ".h": "cpp"}
# Alone in a file, Go reads `a.f(x)` as a conversion and C reads `f(x)` as a declaration. So a pattern is also read
# inside a function, and if it is no statement at all, inside a class.
_FUNCTIONS = (("func f() {\n", "\n}"), ("void f() {\n", ";\n}"), ("contract C { function f() {\n", ";\n}}"))
_CLASS = "class C {\n", "\n}"
_VARIABLE = re.compile(r"\$+([A-Z_][A-Z0-9_]*)|\$\$\$")
_MANY = re.compile(r"\$\$\$\w*")
_UNREAD = ("cannot", "larger")


@dataclass(frozen=True, slots=True)
class Match:
    """Code that fits a pattern. It ends before `end_column`. `captures` holds the text for each `$NAME`."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    text: str
    captures: dict[str, str]


class Search(NamedTuple):
    pattern: str
    excluded: tuple[str, ...]
    inside: tuple[str, ...]


def search(root: Path, wanted: Search, language: str | None, path: str | None, limit: int | None) -> Answer[Match]:
    from ast_grep_py import SgRoot

    if limit is not None and limit < 0:
        raise UsageError(f"the limit must be 0 (none) or more, not {limit}")
    patterns = (wanted.pattern, *wanted.excluded, *wanted.inside)
    for pattern in patterns:
        if not pattern.strip() or pattern.encode("utf-8", "replace").decode() != pattern:
            raise UsageError(f"{pattern!r} cannot be a pattern")
    files, unread = _files(root, language, path)
    readings = {grammar: _Readings(grammar, patterns) for grammar in sorted(_GRAMMARS.intersection(files.values()))}
    # A file without the pattern's plain words cannot match, and need not be parsed.
    words = re.findall(r"\w+", _VARIABLE.sub(" ", wanted.pattern))
    matches: list[Match] = []
    total, fruitful = 0, set()
    for name, grammar in files.items():
        if grammar not in readings or not (rule := readings[grammar].rule(wanted)):
            continue
        try:
            text = Source(name, read_bytes(root / name)).text
        except UnreadableError:
            unread.append(name)
            continue
        if all(word in text for word in words):
            nodes = SgRoot(text, grammar).root().find_all(cast(Any, {"rule": rule}))
            matches += [_match(name, text, node, wanted) for node in nodes[: limit - len(matches) if limit else None]]
            total += len(nodes)
            fruitful.update([grammar] if nodes else [])
    warnings = [*_doubts(patterns, readings, fruitful)]
    if foreign := Counter(grammar for grammar in files.values() if grammar not in _GRAMMARS):
        warnings.append(
            f"ast-grep has no grammar for {', '.join(sorted(foreign))}; files not searched: {foreign.total()}"
        )
    if unread:
        warnings.append(f"files that could not be read: {len(unread)}, such as {min(unread)}")
    if not files:
        warnings.append("there is no source file to search")
    return Answer(results=tuple(matches), total=total, warnings=tuple(warnings))


def _doubts(patterns: tuple[str, ...], readings: dict[str, "_Readings"], fruitful: set[str]) -> Iterator[str]:
    """ast-grep takes broken code as a pattern, and then quietly finds nothing."""
    for pattern in patterns:
        faulty = [grammar for grammar, reading in readings.items() if pattern not in reading.valid]
        if faulty and len(faulty) == len(readings) and not fruitful:
            raise UsageError(f"{pattern!r} is not one whole expression, statement or definition in {', '.join(faulty)}")
        if pattern != patterns[0] and (doubtful := sorted(fruitful.intersection(faulty))):
            yield f"{pattern!r} is not valid in {', '.join(doubtful)}, so it may not have been applied there"


def _files(root: Path, language: str | None, path: str | None) -> tuple[dict[str, str], list[str]]:
    """Each chosen file with its grammar, and the files that cannot be read."""
    if language is not None and (language not in catalog.specs() or language not in _GRAMMARS):
        known = ", ".join(sorted(_GRAMMARS.intersection(catalog.specs())))
        raise UsageError(f"{language!r} is not a language that can be matched; choose from {known}")
    scope = os.path.relpath(os.path.realpath(root / path), root) if path else "."
    if scope.partition("/")[0] == ".." or not (os.path.exists(root / scope) or re.search(r"[*?\[]", scope)):
        raise UsageError(f"{path} is not a file or folder in {root}")

    def is_chosen(name: str) -> bool:
        return scope == "." or f"{name}/".startswith(f"{scope}/") or fnmatch.fnmatchcase(name, scope)

    listing = catalog.list_files(root, load_settings(root), IndexDirectory(root).path)
    files = {}
    for name in sorted(filter(is_chosen, listing.files)):
        own = listing.files[name].language
        grammar = _BY_EXTENSION.get(os.path.splitext(name)[1], own)
        if language in (None, own, grammar):
            files[name] = grammar
    return files, [name for name, reason in listing.skipped.items() if reason.startswith(_UNREAD) and is_chosen(name)]


class _Readings:
    """The patterns as rules in one grammar. `valid` holds those that it parses without an error."""

    def __init__(self, grammar: str, patterns: tuple[str, ...]) -> None:
        self.valid: set[str] = set()
        self._grammar = grammar
        self._rules = {pattern: self._read(pattern) for pattern in patterns}

    def rule(self, wanted: Search) -> dict[str, Any] | None:
        if not all(self._rules[pattern] for pattern in (wanted.pattern, *wanted.inside)):
            return None
        around = [{"inside": {"any": self._rules[pattern], "stopBy": "end"}} for pattern in wanted.inside]
        excluded = [{"not": rule} for pattern in wanted.excluded for rule in self._rules[pattern]]
        return {"all": [{"any": self._rules[wanted.pattern]}, *around, *excluded]}

    def _read(self, pattern: str) -> list[dict[str, Any]]:
        code = pattern.strip()
        alone = [{"pattern": code}] if self._compiles({"pattern": code}) else []
        # `$$$` may stand where no name can, as for the members of a class.
        stand_ins = [_VARIABLE.sub(lambda found: "x" * len(found[0]), text) for text in (code, _MANY.sub("", code))]
        is_valid = bool(alone) and any(self._parse(text) for text in (*stand_ins, code))
        placed = [rule for around in _FUNCTIONS if (rule := self._placed(code, stand_ins, *around))][:1]
        if not is_valid and not placed and (member := self._placed(code, stand_ins, *_CLASS)):
            placed = [member]
        if is_valid or placed:
            self.valid.add(pattern)
        return alone + placed

    def _placed(self, code: str, stand_ins: list[str], before: str, after: str) -> dict[str, Any] | None:
        """The rule for a pattern inside other code, if it is exactly one node there."""
        for stand_in in stand_ins:
            node, span = self._parse(before + stand_in + after), (len(before), len(before) + len(stand_in))
            root, exact = node, None
            while node:
                exact = node if _span(node) == span else exact
                around = (c for c in node.named_children() if _span(c)[0] <= span[0] and span[1] <= _span(c)[1])
                node = next(around, None)
            # ast-grep selects the first node of the kind, which must not be one of the wrapping.
            if root and exact and (first := root.find(kind=exact.kind())) and _span(first) == span:
                rule = {"pattern": {"context": before + code + after, "selector": exact.kind()}}
                return rule if self._compiles(rule) else None
        return None

    def _parse(self, code: str) -> "SgNode | None":
        from ast_grep_py import SgRoot

        root = SgRoot(code, self._grammar).root()
        return None if root.find(kind="ERROR") else root

    def _compiles(self, rule: dict[str, Any]) -> bool:
        from ast_grep_py import SgRoot

        try:
            SgRoot("", self._grammar).root().find(cast(Any, {"rule": rule}))
        except RuntimeError:
            return False
        return True


def _span(node: "SgNode") -> tuple[int, int]:
    return node.range().start.index, node.range().end.index


def _match(path: str, text: str, node: "SgNode", wanted: Search) -> Match:
    captures = {}
    for name in _VARIABLE.findall(" ".join((wanted.pattern, *wanted.inside))):
        if name and not name.startswith("_"):
            nodes = [one] if (one := node.get_match(name)) else node.get_multiple_matches(name)
            captures[name] = text[_span(nodes[0])[0] : _span(nodes[-1])[1]] if nodes else ""
    start, end = node.range().start, node.range().end
    return Match(path, start.line + 1, start.column + 1, end.line + 1, end.column + 1, node.text(), captures)
