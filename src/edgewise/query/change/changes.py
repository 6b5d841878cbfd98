"""Which symbols differ between two versions of some files."""

import difflib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import NamedTuple

from edgewise.languages.catalog import implementation, language_of
from edgewise.query.change.inert import WORD, code_of
from edgewise.query.change.records import Change, ChangedFile
from edgewise.query.reader import Reader, among
from edgewise.query.sources import contents
from edgewise.syntax.facts import Definition, path_of
from edgewise.workspace.source import Source, UnreadableError, digest

_FUNCTIONS = ("function", "method")
_LEAST_LIKENESS = 0.75
_MOST_COMPARED = 2_500


class Version(NamedTuple):
    """A symbol in one version, with its lines; `own` leaves out those of the symbols inside it.

    A module's `lines` and `own` leave out its comments and its imports, whose words are in `imported`.
    """

    definition: Definition
    lines: list[str]
    own: list[str]
    imported: list[str]

    @property
    def decorators(self) -> list[str]:
        return self.lines[: self.definition.line - self.definition.start_line]


class Diff:
    """`old` and `new` hold the symbols of the changed files, and `successor` the new id for an old one.

    `withdrawn` are the names that a file's top level may have stopped importing or exporting, and `demanded` the
    abstract members that a type has gained. `files` are those whose code differs in more than its symbols, and
    `unreadable` those of which a version could be read only in part.
    """

    def __init__(self, reader: Reader, before: Mapping[str, bytes | None], *, index_is_earlier: bool = False) -> None:
        self.before = dict(before)
        self.old: dict[str, Version] = {}
        self.new: dict[str, Version] = {}
        self.warnings: list[str] = []
        self.unreadable: set[str] = set()
        self._texts: dict[str, tuple[list[str], list[str]]] = {}
        self._old_lines: dict[str, dict[int, int]] = {}
        languages: dict[str, str] = dict(
            reader.rows(f"SELECT path, language FROM file_rows WHERE {among('path', before)}")
        )
        for path, raw in sorted(before.items()):
            try:
                now = _current(reader, path, index_is_earlier) if path in languages else None
                self._compare(path, languages.get(path) or language_of(path) or "", raw, now)
            except (UnreadableError, RecursionError) as error:
                self.warnings.append(f"{path} cannot be compared with its earlier version: {error}")
                self.unreadable.add(path)
        self.successor = {each: each for each in self.old if each in self.new}
        self._pair(lambda version: (version.definition.parent, version.definition.name, version.definition.kind))
        self._pair_alike()
        self.predecessor = {new: old for old, new in self.successor.items()}
        self.gone = [version.definition for id, version in self.old.items() if self._is_gone(id)]
        kept = self.old.keys() & self.new.keys()
        self.withdrawn = {name for id in kept for name in _withdrawn(self.old[id], self.new[id])}
        self.changes = self._changes()
        self.files = list(self._changed_files())
        added = (self.new[change.id].definition for change in self.changes if change.change == "added")
        self.demanded = [each for each in added if "abstract" in each.traits and each.parent in self.predecessor]

    def old_line(self, path: str, line: int) -> int | None:
        """Where a line was, or None if it is new or edited."""
        return self._old_lines[path].get(line) if path in self._old_lines else line

    def old_place(self, path: str, line: int, column: int) -> tuple[int, int] | None:
        """The same with a column, which moves with the line's indentation."""
        was = self.old_line(path, line)
        if was is None or path not in self._texts:
            return None if was is None else (was, column)
        earlier, later = self._texts[path]
        return was, column + _indentation(earlier[was - 1]) - _indentation(later[line - 1])

    def lines(self, path: str) -> list[str]:
        """The text of a changed file as it is now."""
        return self._texts[path][1]

    def namesakes(self, definition: Definition) -> list[Definition]:
        """The new symbols of the same name in the same place, such as overloads."""
        wanted = definition.parent, definition.name
        return [each for each, *_ in self.new.values() if (each.parent, each.name) == wanted]

    def fate(self, old_id: str) -> str:
        """What became of a symbol that is gone."""
        name, successor = self.old[old_id].definition.name, self.successor.get(old_id)
        if successor is None:
            return f"{name} was removed"
        return f"{name} was {'moved' if self.new[successor].definition.name == name else 'renamed'} to {successor}"

    def _compare(self, path: str, language: str, raw: bytes | None, now: Source | None) -> None:
        old = None if raw is None else Source(path, raw)
        old_versions = self._versions(old, language, "was")
        new_versions = self._versions(now, language, "is")
        self._texts[path] = old.lines if old else [], now.lines if now else []
        self.old |= old_versions
        self.new |= new_versions
        earlier, later = ([line.strip() for line in each.lines] if each else [] for each in (old, now))
        blocks = difflib.SequenceMatcher(None, earlier, later).get_matching_blocks()
        self._old_lines[path] = {new + n: was + n for was, new, size in blocks for n in range(1, size + 1)}

    def _versions(self, source: Source | None, language: str, tense: str) -> dict[str, Version]:
        if source is None:
            return {}
        facts = implementation(language).extract(source)
        if facts.error_line:
            self.warnings.append(f"{source.path} {tense} read in part: syntax error at line {facts.error_line}")
            self.unreadable.add(source.path)
        inner: dict[str | None, set[int]] = defaultdict(set)
        in_functions: set[int] = set()
        for definition in facts.definitions:
            span = range(definition.start_line, definition.end_line + 1)
            inner[definition.parent].update(span)
            if definition.kind in _FUNCTIONS:
                in_functions.update(span)
        versions = {}
        for definition in facts.definitions:
            text, imported = source.lines, list[str]()
            if definition.kind == "module":
                text, imported = code_of(source, language, in_functions)
            span = range(definition.start_line, min(definition.end_line, len(text)) + 1)
            lines = [text[number - 1].rstrip() for number in span]
            if definition.kind in _FUNCTIONS or definition.id not in inner:
                # A function's locals are part of its body, and a blank line may be part of a string.
                own = lines if definition.kind != "module" else list(filter(None, lines))
            else:
                own = [line for n, line in zip(span, lines, strict=True) if line and n not in inner[definition.id]]
            versions[definition.id] = Version(definition, lines, own, imported)
        return versions

    def _changed_files(self) -> Iterator[ChangedFile]:
        """Further imports, and definitions in another order, change no symbol, but may change what loading does."""
        with_changes = {change.path for change in self.changes}
        for path in sorted(self.before.keys() & self.old.keys() & self.new.keys()):
            old, new = self.old[path], self.new[path]
            if old.imported != new.imported:
                yield ChangedFile(path, "imports")
            elif path not in with_changes and list(filter(None, old.lines)) != list(filter(None, new.lines)):
                yield ChangedFile(path, "order")

    def _unpaired(self) -> tuple[list[Version], list[Version]]:
        taken = set(self.successor.values())
        gone = [version for id, version in self.old.items() if id not in self.successor]
        return gone, [version for id, version in self.new.items() if id not in taken]

    def _pair(self, key: Callable[[Version], Hashable]) -> None:
        """Pair the old and the new symbols that agree in a key, as does an overload whose id holds its types."""
        gone, come = self._unpaired()
        waiting = defaultdict(list)
        for version in come:
            waiting[key(version)].append(version)
        for version in gone:
            if version.definition.parent and (candidates := waiting[key(version)]):
                best = max(candidates, key=lambda other: _likeness(version, other) if len(candidates) > 1 else 0)
                candidates.remove(best)
                self.successor[version.definition.id] = best.definition.id

    def _pair_alike(self) -> None:
        """Pair what was moved, and what was renamed where it stands."""
        self._pair(lambda version: (version.definition.qualified_name, version.definition.kind))
        gone, come = self._unpaired()
        if len(gone) * len(come) > _MOST_COMPARED:
            return
        for version in gone:
            old = version.definition
            parent = self.successor.get(old.parent or "")
            alike = [
                (_likeness(version, other) + (other.definition.name == old.name), index)
                for index, other in enumerate(come)
                if other.definition.kind == old.kind and (other.definition.parent == parent or not old.parent)
            ]
            if alike and max(alike)[0] >= _LEAST_LIKENESS:
                self.successor[old.id] = come.pop(max(alike)[1]).definition.id

    def _is_gone(self, old_id: str) -> bool:
        """Whether the name by which a symbol was known no longer leads to it."""
        new_id = self.successor.get(old_id)
        if new_id is None:
            return True
        old, new = self.old[old_id].definition, self.new[new_id].definition
        return new_id != old_id and (old.name, old.parent) != (new.name, new.parent or "")

    def _changes(self) -> list[Change]:
        changes = []
        for identifier, version in self.new.items():
            new, was = version.definition, self.old.get(self.predecessor.get(identifier, ""))
            old = was.definition if was else None
            if was is None or old is None:
                change = "added"
            elif self._is_gone(old.id):
                change = "renamed"
            elif old.parameters != new.parameters or (has_head(new) and _head(old) != _head(new)):
                change = "signature"
            elif was.own != version.own or Counter(was.imported) - Counter(version.imported):
                change = "body"
            else:
                continue
            place, earlier = (path_of(identifier), new.line), (old.id, old.signature) if old else (None, None)
            changes.append(Change(identifier, new.kind, change, *place, new.signature, *earlier))
        for identifier, (old, *_) in self.old.items():
            if identifier not in self.successor:
                place = path_of(identifier), old.line
                changes.append(Change(identifier, old.kind, "removed", *place, None, identifier, old.signature))
        return sorted(changes, key=lambda change: (change.path, change.line, change.id))


def _current(reader: Reader, path: str, index_is_earlier: bool) -> Source:
    raw = reader.tree.read(path)
    if not index_is_earlier and digest(raw).hex() != reader.kept(contents)[path]:
        raise UnreadableError("it has changed since indexing")
    return Source(path, raw)


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def _withdrawn(old: Version, new: Version) -> set[str]:
    was, now = old.definition, new.definition
    if was.kind == "module":
        earlier, later = (Counter([*each.imported, *WORD.findall(" ".join(each.own))]) for each in (old, new))
        return set(earlier - later)
    # What stands before a name, such as `export` or `pub`.
    before, after = ("".join(each.lines[len(each.decorators) :][:1])[: each.definition.column] for each in (old, new))
    return {was.name} if was.parent == path_of(now.id) and before != after else set()


def has_head(definition: Definition) -> bool:
    return definition.kind in ("function", "method", "macro", "class", "interface")


def _head(definition: Definition) -> str:
    """A signature, whatever its layout."""
    return re.sub(r"\s+|,\s*(?=\))", "", definition.signature or "")


def _likeness(old: Version, new: Version) -> float:
    earlier, later = (
        re.findall(r"\w+|\S", re.sub(rf"\b{re.escape(each.definition.name)}\b", "_", "\n".join(each.lines[:60])))
        for each in (old, new)
    )
    return difflib.SequenceMatcher(None, earlier, later, autojunk=False).ratio()
