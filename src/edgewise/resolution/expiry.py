"""Which of a server's answers an edit puts out of date.

An answer can depend on a definition only through a chain of names: the part of the file around its site mentions one
definition, whose surface mentions the next, and so on. So the names of the definitions that changed are followed
backwards. A part that mentions one loses its answers, and if the mention is on its surface, its own name is followed
too. Where names cannot tell, as after a change to imports or to a special method, all the file's importers lose theirs.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from edgewise.binding.sites import Site
from edgewise.languages.catalog import specs
from edgewise.resolution.confidence import calibration
from edgewise.resolution.mentions import FUNCTIONS, File, Lead, lead_to
from edgewise.resolution.outline import TYPES, Outline, Part, words_of
from edgewise.resolution.texts import uses_are_sites
from edgewise.store.cache import Cache, kin_of
from edgewise.store.records import Answers, Earlier, local_name
from edgewise.syntax.facts import Definition

_FEW_IMPORTERS = 300  # With more, it costs more to list them than it saves.
# A search that has to visit more files than this is spreading over the project, and is given up.
_MOST_VISITS, _MOST_VISITS_PER_FILE = 300, 0.4
_RENAMED_TO = re.compile(rb"(?:\s+as\s+|\s*:\s*)\W?([\w\x80-\xff]+)")


class Expiry:
    """For one family and those that it sees. With `reads_bodies`, their server may infer anything from any text."""

    def __init__(self, cache: Cache, family: str, reads_bodies: bool) -> None:
        self._cache = cache
        self._family = family
        self._reads_bodies = reads_bodies
        self._options = specs()[family].options if len(kin_of(family)) == 1 else {}
        self._file = lru_cache(256)(self._read_file)
        self._leads: set[Lead] = set()
        self._spoiled: set[tuple[str, str]] = set()
        self._stale_lines: dict[str, set[int]] = defaultdict(set)
        # The files whose change cannot be told by name.
        self._untold: set[str] = set()
        # Those with their importers; and all the files that lose every answer for their sake.
        self._taken_in: set[str] = set()
        self._outdated: set[str] = set()

    def expire(self, paths: list[str]) -> None:
        """Take in what has become of these files."""
        cache = self._cache
        importing_otherwise = set()
        for earlier in map(cache.take_earlier, paths):
            self._compare(earlier)
            if earlier.has_other_imports:
                importing_otherwise.add(earlier.path)
        if self._untold:
            # Through their former imports, these may have handed on what has changed.
            self._untold |= importing_otherwise
        self._follow_leads(paths)
        self._outdate_users()
        cache.outdate_answers(self._outdated)
        for path in self._stale_lines.keys() - self._outdated:
            current, stand_ins = cache.answers(path)
            if stale := {place: answer for place, answer in current.items() if place[0] in self._stale_lines[path]}:
                kept = {place: answer for place, answer in current.items() if place not in stale}
                cache.put_answers(path, kept, stand_ins | stale)
                cache.mark([path], unasked=True, unpublished=True)

    def _outdate_users(self) -> None:
        if untold := self._untold - self._taken_in:
            self._taken_in |= self._cache.importers(self._family, untold)
            self._outdated |= self._taken_in | self._cache.answered_from(self._family, untold)

    def _users(self, paths: set[str], most: float = float("inf")) -> set[str]:
        return self._cache.importers(self._family, paths, most) | self._cache.answered_from(self._family, paths)

    def _read_file(self, path: str) -> File | None:
        version = self._cache.version(path)
        return File(path, version, self._cache.answers(path)[0]) if version else None

    # What an edit changed

    def _compare(self, earlier: Earlier) -> None:
        path, state = earlier.path, self._cache.file(earlier.path)
        file = self._file(path) if earlier.version and not self._reads_bodies else None
        if not earlier.is_edited:
            if earlier.has_other_imports:
                self._untold.add(path)
            elif file and earlier.version and state:
                lines = {site.line: site.line for site in earlier.version.bound.sites}
                self._compare_verdicts(earlier.version.bound.sites, file, lines, state.language)
            return
        if file and earlier.version and state and not state.error_line:
            old = Outline(earlier.version)
            if _has_same_frame(old, file.outline):
                lines = _same_lines(old, file.outline)
                current, outdated = (_moved(answers, lines) for answers in self._cache.answers(path))
                self._cache.put_answers(path, current, outdated)
                file.answers = current
                self._compare_parts(old, file)
                self._compare_verdicts(earlier.version.bound.sites, file, lines, state.language)
                return
        self._cache.forget_answers([path])
        self._untold.add(path)

    def _compare_parts(self, old: Outline, file: File) -> None:
        new = file.outline
        changed: set[str] = set()
        for key in {**old.parts, **new.parts}:
            before, after = old.parts.get(key), new.parts.get(key)
            if before and after:
                is_placed_alike = (after.around and after.around.key in changed) or (
                    old.position(before) == new.position(after)
                )
                if is_placed_alike and old.surface(before) == new.surface(after):
                    continue
            changed.add(key)
            for outline, other, part in ((old, new, before), (new, old, after)):
                if part and part.around and part.around.key not in other.parts:
                    self._add_new_members(part)
                elif part:
                    self._spread(file, outline, part, is_edited=True, stays=bool(before and after))
            if after:
                self._stale_lines[file.path].update(new.lines_within(after))

    def _compare_verdicts(self, old_sites: list[Site], file: File, lines: dict[int, int], language: str) -> None:
        """Where the language's own rules now bind a name otherwise, so will the server, whatever the cause."""
        table = calibration(language)
        now = {(site.kind, site.line, site.column): site.verdict for site in file.version.bound.sites}
        for old in old_sites:
            if old.line not in lines or old.kind in ("dispatch", "overrides"):
                continue
            before, after = old.verdict, now.get((old.kind, lines[old.line], old.column))
            if after and (before.outcome, before.targets) == (after.outcome, after.targets):
                continue
            if old.kind == "import":
                self._leads.add(Lead(old.name))
            # The read of a field that is gone is no site any more.
            if after is None or old.kind == "import" or table.is_by_rule(before) or table.is_by_rule(after):
                self._touch(file, file.outline.offset(lines[old.line], old.column), old.name)

    # From a part to its names

    def _spread(self, file: File, outline: Outline, part: Part, is_edited: bool = False, stays: bool = True) -> None:
        """Follow the names that a part defines. `stays` is False for one that was added or removed."""
        if part.head is None or part.is_mixed:
            self._untold.add(file.path)
            return
        for definition in part.definitions:
            if "local" not in definition.traits or definition.kind == "field":
                self._spread_definition(file, outline, part, definition, is_edited, stays)
        if part.head.kind in FUNCTIONS:
            own = {definition.name for definition in part.definitions}
            self._leads.update(Lead(site.name, "field") for site in outline.assignments(part) if site.name not in own)
        if part.head.kind == "enum":
            members = (each for each in outline.parts.values() if each.around is part)
            self._leads.update(Lead(member.head.name) for member in members if member.head)
        if part.head.kind == "constant":
            self._leads.update(Lead(follower.name) for follower in outline.followers(part))

    def _spread_definition(
        self, file: File, outline: Outline, part: Part, definition: Definition, is_edited: bool, stays: bool
    ) -> None:
        words = words_of(definition.name.encode())
        is_directive = is_edited and definition.kind in ("variable", "constant") and definition.name.startswith("__")
        if "constructor" in definition.traits or ("special" in definition.traits and part.around and not is_edited):
            self._spread_to_owner(file, outline, part, definition)
        elif "special" in definition.traits or definition.kind == "macro" or len(words) != 1 or is_directive:
            self._untold.add(file.path)
        else:
            ids = definition.id, outline.version.bound.merged.get(definition.id, definition.id)
            is_found_alike = stays and self._options.get("lookup_ignores_signatures")
            self._leads.add(lead_to(definition, ids if is_found_alike else ()))
            if definition.kind not in TYPES and self._may_be_used_unnamed(part, definition):
                self._spread_to_owner(file, outline, part, definition)

    def _may_be_used_unnamed(self, part: Part, definition: Definition) -> bool:
        """Whether a member can matter where only its type is named, as in unpacking or by fitting a protocol."""
        unnamed = self._options.get("methods_used_unnamed")
        if unnamed is None or definition.name in unnamed or "abstract" in definition.traits:
            return True
        if part.around and part.around.head and part.around.head.kind == "interface":
            return True
        return not (part.head and part.head.kind in FUNCTIONS)

    def _spread_to_owner(self, file: File, outline: Outline, part: Part, definition: Definition) -> None:
        if part.around:
            if owner := file.outline.parts.get(part.around.key):
                self._spoil(file, owner)
        elif definition.kind in ("method", "field", "constant"):
            names = local_name(definition.id).split(".")
            self._leads.update(Lead(owner) for owner in names[-2:-1])

    def _add_new_members(self, part: Part) -> None:
        """The members of a type that came or went are reached through its name, unless declarations can merge."""
        if "methods_used_unnamed" not in self._options:
            named = (d for d in part.definitions if not {"special", "constructor", "local"}.intersection(d.traits))
            self._leads.update(map(lead_to, named))

    # From names to the parts that mention them

    def _follow_leads(self, changed: list[str]) -> None:
        if not self._leads:
            return
        reach: set[str] | None = None
        visits_left = max(_MOST_VISITS, _MOST_VISITS_PER_FILE * self._cache.count(self._family))
        followed: set[Lead] = set()
        while leads := self._leads - followed:
            followed |= leads
            by_word: dict[str, list[Lead]] = defaultdict(list)
            for lead in leads:
                by_word[lead.word].append(lead)
            self._outdate_users()
            paths = self._cache.mentioning(self._family, by_word) - self._outdated
            if len(kin_of(self._family)) == 1 and paths.difference(changed):
                reach = reach or self._users(set(changed), _FEW_IMPORTERS)
                paths = paths & reach if len(reach) <= _FEW_IMPORTERS else paths
            visits_left -= len(paths)
            if visits_left < 0:
                self._untold.update(changed)
                return
            for file in filter(None, map(self._file, paths)):
                self._visit(file, by_word)

    def _visit(self, file: File, leads: dict[str, list[Lead]]) -> None:
        for site, word in file.sites_meaning(leads):
            if site.kind == "write":
                self._stale_lines[file.path].update(file.outline.part_at(site.line).lines)
                continue
            self._touch(file, file.outline.offset(site.line, site.column), site.name)
            if site.kind == "import" and word != site.name:
                self._leads.add(Lead(site.name))
        if not uses_are_sites(self._family):
            for offset, word in file.other_mentions(leads):
                self._touch(file, offset, word)
        # A protocol that declares one of the methods may now be fitted otherwise.
        for method in file.version.definitions if self._has_protocols(file) else ():
            if method.kind == "method" and method.name in leads:
                protocol = file.outline.part_at(method.line).around
                if protocol and self._is_structural(file.outline, protocol):
                    self._spoil(file, protocol)

    def _has_protocols(self, file: File) -> bool:
        return any(name.encode() in file.version.data for name in self._options.get("structural_bases", ()))

    def _is_structural(self, outline: Outline, part: Part) -> bool:
        bases = {name.encode() for name in self._options.get("structural_bases", ())}
        return any(not bases.isdisjoint(words_of(outline.lines[number])) for number in part.lines)

    def _touch(self, file: File, offset: int, word: str) -> None:
        """Take in a mention of a name whose meaning may have changed."""
        outline, line = file.outline, file.outline.place(offset)[0]
        part = outline.part_at(line)
        if outline.is_hidden(offset):
            self._stale_lines[file.path].update(part.lines)
        elif line in file.import_lines and (part.head is None or part.is_mixed):
            self._stale_lines[file.path].add(line)
            self._leads.update(Lead(each.name) for each in part.definitions if each.line == line)
            if renamed := _RENAMED_TO.match(outline.version.data, offset + len(word.encode())):
                self._leads.add(Lead(renamed[1].decode()))
            elif b"=" in outline.lines[line]:
                self._untold.add(file.path)
        else:
            self._spoil(file, part)

    def _spoil(self, file: File, part: Part) -> None:
        if (file.path, part.key) not in self._spoiled:
            self._spoiled.add((file.path, part.key))
            self._stale_lines[file.path].update(file.outline.lines_within(part))
            self._spread(file, file.outline, part)


def _has_same_frame(old: Outline, new: Outline) -> bool:
    """Whether all that belongs to no definition is the same, and the definitions that stay are in the same order."""
    same_order = [key for key in old.parts if key in new.parts] == [key for key in new.parts if key in old.parts]
    return same_order and old.surface(old.rest) == new.surface(new.rest)


def _same_lines(old: Outline, new: Outline) -> dict[int, int]:
    """Where the lines of the parts that are the same to the letter have gone."""
    pairs: Iterable[tuple[Part, Part]] = ((part, new.parts[key]) for key, part in old.parts.items() if key in new.parts)
    same = ((before, after) for before, after in pairs if old.text(before) == new.text(after))
    return {line: moved for before, after in same for line, moved in zip(before.lines, after.lines, strict=True)}


def _moved(answers: Answers, lines: dict[int, int]) -> Answers:
    return {(lines[line], column): answer for (line, column), answer in answers.items() if line in lines}
