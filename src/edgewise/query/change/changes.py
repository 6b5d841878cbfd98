"""Which symbols differ between two versions of some files."""

import difflib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple

from edgewise.languages.catalog import implementation, language_of
from edgewise.query.change.records import Change
from edgewise.query.reader import Reader, among
from edgewise.query.sources import Sources
from edgewise.syntax.facts import Definition, path_of
from edgewise.workspace.source import Source, UnreadableError

# At a file's top level, comments and further imports change nothing for those who import the file.
_INERT = re.compile(r"""\s*(?:$|#|//|/\*|\*|(?:import|from|use|using)\b|[\w"./ -]*,$|"[^"]*"$|[(){}];?$|} from )""")
_COMMENT = re.compile(r"\s*(?:#(?!include)|//|/\*|\*)")
_WORD = re.compile(r"[\w$]+")
_LEAST_LIKENESS = 0.75
_MOST_COMPARED = 2_500


class Version(NamedTuple):
    """A symbol in one version, with its lines; `own` leaves out those of the symbols inside it.

    A module's `own` also leaves out its imports, whose words are in `imported`.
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
    abstract members that a type has gained.
    """

    def __init__(self, reader: Reader, before: Mapping[str, bytes | None], sources: Sources) -> None:
        self.before = dict(before)
        self.old: dict[str, Version] = {}
        self.new: dict[str, Version] = {}
        self.warnings: list[str] = []
        self._old_lines: dict[str, dict[int, int]] = {}
        languages: dict[str, str] = dict(
            reader.rows(f"SELECT path, language FROM file_rows WHERE {among('path', before)}")
        )
        for path, raw in sorted(before.items()):
            lines = sources.lines(path) if path in languages else []
            if lines is not None:
                self._compare(path, languages.get(path) or language_of(path) or "", raw, lines)
        self.successor = {each: each for each in self.old if each in self.new}
        self._pair(lambda version: (version.definition.parent, version.definition.name, version.definition.kind))
        self._pair_alike()
        self.predecessor = {new: old for old, new in self.successor.items()}
        self.gone = [version.definition for id, version in self.old.items() if self._is_gone(id)]
        kept = self.old.keys() & self.new.keys()
        self.withdrawn = {name for id in kept for name in _withdrawn(self.old[id], self.new[id])}
        self.changes = self._changes()
        added = (self.new[change.id].definition for change in self.changes if change.change == "added")
        self.demanded = [each for each in added if "abstract" in each.traits and each.parent in self.predecessor]

    def old_line(self, path: str, line: int) -> int | None:
        """Where a line was, or None if it is new or edited."""
        return self._old_lines[path].get(line) if path in self._old_lines else line

    def _compare(self, path: str, language: str, raw: bytes | None, lines: list[str]) -> None:
        try:
            old = None if raw is None else Source(path, raw)
            old_versions = self._versions(old, language, "was")
            new_versions = self._versions(Source(path, "\n".join(lines).encode()) if lines else None, language, "is")
        except (UnreadableError, RecursionError):
            self.warnings.append(f"{path} cannot be compared with its earlier version")
            return
        self.old |= old_versions
        self.new |= new_versions
        earlier, later = ([line.strip() for line in each] for each in (old.lines if old else [], lines))
        blocks = difflib.SequenceMatcher(None, earlier, later).get_matching_blocks()
        self._old_lines[path] = {new + n: was + n for was, new, size in blocks for n in range(1, size + 1)}

    def _versions(self, source: Source | None, language: str, tense: str) -> dict[str, Version]:
        if source is None:
            return {}
        facts = implementation(language).extract(source)
        if facts.error_line:
            self.warnings.append(f"{source.path} {tense} read in part: syntax error at line {facts.error_line}")
        inner: dict[str | None, set[int]] = defaultdict(set)
        for definition in facts.definitions:
            inner[definition.parent].update(range(definition.start_line, definition.end_line + 1))
        versions = {}
        for definition in facts.definitions:
            span = range(definition.start_line, min(definition.end_line, len(source.lines)) + 1)
            lines = [source.lines[number - 1].rstrip() for number in span]
            # A function's locals are part of its body.
            hidden = inner[definition.id] if definition.kind not in ("function", "method") else ()
            own = [line for number, line in zip(span, lines, strict=True) if line and number not in hidden]
            imported = []
            if definition.kind == "module":
                own = [line for line in own if line.strip("\"' ") not in (definition.doc or "")]
                heads = (line for line in own if _INERT.match(line) and not _COMMENT.match(line))
                imported = [word for line in heads for word in _WORD.findall(re.sub(r" (?:#|//).*", "", line))]
                own = [line for line in own if not _INERT.match(line)]
            versions[definition.id] = Version(definition, lines, own, imported)
        return versions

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


def _withdrawn(old: Version, new: Version) -> set[str]:
    was, now = old.definition, new.definition
    if was.kind == "module":
        earlier, later = (Counter([*each.imported, *_WORD.findall(" ".join(each.own))]) for each in (old, new))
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
