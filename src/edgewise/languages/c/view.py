"""What one file sees: its includes, the macros and conditions in force, and the bodies behind declarations."""

import posixpath
import re
import sys
from bisect import bisect_right
from collections.abc import Container
from functools import cache, cached_property
from operator import itemgetter

from msgspec.structs import replace

from edgewise.languages.c import registers, shapes
from edgewise.languages.c.conditions import CPLUSPLUS, PLAIN_C, PREDEFINED, evaluate
from edgewise.languages.c.index import MOST_NEAREST, Index, closeness, place_of
from edgewise.languages.c.library import is_known_header
from edgewise.languages.c.shapes import Body, Entry, Guard, Scope, Type
from edgewise.workspace.files import nearest_folder

MACROS = ("macro", "word-macro")
INACTIVE = 0.02
"""The weight of a definition under a condition that does not hold on the usual platform."""

_FIRST, _SECOND = itemgetter(0), itemgetter(1)
_MOST_HANDED_ON = 3
_MOST_COMPARED = 64
_MOST_INCLUDERS = 4
_ONLY_SETTINGS = re.compile(r"config|version|export|platform|build", re.IGNORECASE)
"""The generated headers that hold macros for conditions, and declare no functions."""


class View:
    """`complete` says that all the includes were followed, and `sees_all` that nothing else can be in scope."""

    def __init__(self, index: Index, path: str, body: Body) -> None:
        self.index, self.path, self.body = index, path, body
        self.folder = posixpath.dirname(path)
        self.paths, self.complete = index.visible(path)
        # A list sees what the files that include it see.
        self.includers = index.includers(path) if shapes.ending_of(path) in shapes.LIST_ENDINGS else []
        for includer in self.includers[:_MOST_INCLUDERS]:
            self.paths = index.visible(includer)[0] | self.paths
        # Arduino joins the files of a sketch into one.
        self.sees_all = self.complete and not shapes.is_header(path) and shapes.ending_of(path) != ".ino"
        project = index.project
        self._private_tables = [
            project.interface(each).private for each in self.paths if each == path or not shapes.is_header(each)
        ]
        self._private = _joined(self._private_tables)
        stated = project.layout.macros.get(nearest_folder(path, project.layout.macros) or "", {})
        self._predefined = PREDEFINED | (CPLUSPLUS if body.cpp else PLAIN_C) | stated
        self._guard_lines = [line for line, _ in body.guards]
        self._seen: dict[tuple[str, Scope], list[Entry]] = {}
        self._in_sight: dict[str, list[Entry]] = {}
        self._clauses: dict[str, bool] = {}
        self._bodies: dict[Entry, dict[str, float]] = {}
        self._public = cache(index.public)
        self.register_file = cache(self._register_file)
        self.calls_argument = cache(self._calls_argument)
        self.declared_in = cache(self._declared_in)
        self.assigns_argument = cache(self._assigns_argument)
        self.access_as_field = cache(self._access_as_field)
        self.may_discard = cache(self._may_discard)
        self._defined = cache(self._defined_like)

    @cached_property
    def lacks_header(self) -> bool:
        """Whether the file includes a header that nothing accounts for, and that may declare functions."""
        lost = (
            each for each in self.body.includes if self.is_unaccounted(each[0]) and not _ONLY_SETTINGS.search(each[0])
        )
        return any(self.odds(self.guard(line)) == 1 for _, line, _ in lost)

    def is_unaccounted(self, spelling: str) -> bool:
        return not self.index.included(self.folder, spelling) and not is_known_header(spelling[1:])

    def _register_file(self, name: str) -> str | None:
        """The visible table of registers that defines a constant."""
        return next((path for path, table in self._registers if registers.holds(table, name)), None)

    @cached_property
    def _registers(self) -> list[tuple[str, bytes]]:
        tables = self.index.register_tables()
        return [(path, self.index.head(path).registers) for path in self.paths if path in tables]

    def seen(self, name: str, scope: Scope = ()) -> list[Entry]:
        """The entries in this file and those that it includes."""
        found = self._seen.get((name, scope))
        if found is None:
            found = [e for e in self._private[name] if place_of(e) == scope] if name in self._private else []
            if by_path := self._public(name).get(scope):
                for path in by_path if len(by_path) <= MOST_NEAREST else sorted(by_path.keys() & self.paths.keys()):
                    if guard := self.paths.get(path):
                        found += [replace(entry, guard=guard + entry.guard) for entry in by_path[path]]
                    elif guard is not None:
                        found += by_path[path]
            self._seen[name, scope] = found
        return found

    def unseen(self, name: str, scope: Scope, kinds: Container[str]) -> dict[Entry, float]:
        """The entries in other files, weighed by nearness."""
        by_path = self._public(name).get(scope, {})
        paths = self.index.nearest(name, scope, self.folder).paths if len(by_path) > MOST_NEAREST else by_path
        return {
            entry: closeness(self.path, path) if len(paths) > 1 else 1.0
            for path in paths
            if path not in self.paths
            for entry in by_path[path]
            if entry.kind in kinds
        }

    def left_out(self, entry: Entry) -> frozenset[str]:
        """The kinds of an entry's namesakes that are too far for `unseen`, and define something."""
        if len(self._public(entry.name).get(entry.scope, ())) <= MOST_NEAREST:
            return frozenset()
        return self.index.nearest(entry.name, entry.scope, self.folder).left_out

    def _declared_in(self, path: str, name: str, scope: Scope) -> list[Entry]:
        if path in self.paths:
            return [entry for entry in self.seen(name, scope) if entry.path == path]
        return self._public(name).get(scope, {}).get(path, [])

    def defined_outside(self, record: Entry, name: str) -> list[Entry]:
        """A class's out-of-line methods of a name, which show a member that a macro declares."""
        place = "::", record.name
        found = self.seen(name, place) or (shapes.is_header(record.path) and self.unseen(name, place, ("function",)))
        return [e for e in found or () if e.kind == "function" and _is_in(e, (*record.scope, record.name))]

    def everywhere(self, name: str) -> list[list[Entry]]:
        """The entries in any scope, in groups."""
        return [table[name] for table in self._private_tables if name in table] + self.index.groups(name)

    def in_sight(self, name: str) -> list[Entry]:
        """The entries in any scope of this file and those that it includes."""
        if name not in self._in_sight:
            groups = self.everywhere(name)
            self._in_sight[name] = [entry for group in groups if group[0].path in self.paths for entry in group]
        return self._in_sight[name]

    def is_named(self, name: str) -> bool:
        return name in self._private or bool(self._public(name))

    @cached_property
    def reading_order(self) -> dict[str, int]:
        """When the compiler is done with each file, given that includes come first in it."""
        order: dict[str, int] = {}
        self._read(self.path, set(), order)
        return order

    def _read(self, path: str, begun: set[str], order: dict[str, int]) -> None:
        begun.add(path)
        for each in self.index.includes(path)[0]:
            if each in self.paths and each not in begun:
                self._read(each, begun, order)
        order[path] = len(order)

    def guard(self, line: int) -> Guard:
        return self.body.guards[bisect_right(self._guard_lines, line) - 1][1]

    def stretch(self, line: int) -> tuple[int, int, Guard]:
        """The first line that has the same guard as this one, the first that has the next guard, and the guard."""
        lines, place = self._guard_lines, bisect_right(self._guard_lines, line)
        return lines[place - 1], lines[place] if place < len(lines) else sys.maxsize, self.body.guards[place - 1][1]

    def odds(self, guard: Guard, here: Guard = ()) -> float:
        """The weight of a definition under one guard, for a site under another. It is 0 if they exclude each other."""
        weight = 1.0
        for clause in guard:
            if clause in here:
                continue
            if here and (f"!({clause})" in here or (clause.startswith("!(") and clause[2:-1] in here)):
                return 0.0
            if clause not in self._clauses:
                self._clauses[clause] = False  # It may test a macro that it guards.
                self._clauses[clause] = bool(evaluate(clause, self._macro_text))
            weight = weight if self._clauses[clause] else INACTIVE
        return weight

    def _macro_text(self, name: str, without_fallbacks: bool) -> str | None:
        if name in self._predefined:
            return self._predefined[name]
        if not (seen := self.seen(name)):
            return None
        for entry in sorted(seen, key=lambda entry: entry.flags & shapes.FALLBACK):
            is_passed = without_fallbacks and entry.flags & shapes.FALLBACK
            if entry.kind in (*MACROS, "setting") and not is_passed and self.odds(entry.guard) == 1:
                return entry.value
        return None

    def macros(self, name: str, line: int | None, here: Guard) -> list[Entry]:
        """The definitions that may be in force on a line, or with None anywhere in the file."""
        found = [entry for entry in self.seen(name) if entry.kind in MACROS]
        if not found or line is None or name not in self.body.macros:
            return found
        found, changes = self._macro_changes(name, found)
        for at, entry, removes in changes:
            if at > line:
                break
            guard, is_own = self.guard(at), entry is not None and entry.path == self.path
            replaces = is_own and all(clause in here for clause in guard)
            if (removes or replaces) and self.odds(guard, here) == 1:
                found = []
            if entry and (is_own or not (removes and found)):
                found.append(entry)
        return found

    def macro_era(self, name: str, line: int) -> int:
        """For a macro that this file defines: a number that lines share if `macros` gives the same for them."""
        own = bisect_right(self.body.macros[name], line, key=_FIRST)
        return own + bisect_right(self.body.includes, line, key=_SECOND)

    def _macro_changes(
        self, name: str, macros: list[Entry]
    ) -> tuple[list[Entry], list[tuple[int, Entry | None, bool]]]:
        """The definitions in force before this file's first, and each later change: its line, the new definition, and
        whether it removes those before. A header that is included later on may define the macro anew.
        """
        own = {entry.id: entry for entry in macros if entry.path == self.path}
        changes = [(at, own.get(identifier or ""), not identifier) for at, identifier in self.body.macros[name]]
        lines = {self.index.included(self.folder, spelling): at for spelling, at, _ in self.body.includes}
        others = [(lines.get((entry.path,), 0), entry) for entry in macros if entry.path != self.path]
        first = changes[0][0]
        changes += [
            (at, entry, not entry.flags & shapes.FALLBACK and not entry.guard) for at, entry in others if at >= first
        ]
        return [entry for at, entry in others if at < first], sorted(changes, key=lambda change: change[0])

    def _calls_argument(self, macro: str, position: int, depth: int = 0) -> bool:
        """Whether a macro calls what it is given, itself or through another."""
        uses = [use for entry in self.seen(macro) if entry.kind == "macro" for use in entry.passes]
        return depth < _MOST_HANDED_ON and any(
            own == position and (not other or self.calls_argument(other, theirs, depth + 1))
            for own, other, theirs in uses
        )

    def _assigns_argument(self, macro: str, position: int) -> int:
        """What a macro does to what it is given, itself or through another, if it writes to it. Or else 0."""
        access = self._access_to_argument(macro, position, 0)
        return access if access & shapes.WRITE else 0

    def _access_to_argument(self, macro: str, position: int, depth: int) -> int:
        access = 0
        for entry in self.seen(macro) if depth < _MOST_HANDED_ON else ():
            for own, other, theirs in entry.passes:
                if own == position:
                    access |= theirs if other == "=" else self._access_to_argument(other, theirs, depth + 1)
        return access or shapes.READ

    def _access_as_field(self, macro: str, position: int, depth: int = 0) -> int:
        """What a macro does to the field that an argument names, as the last of `list_entry` does. Or else 0."""
        if macro == shapes.AS_FIELD:
            return position
        if macro.endswith("offsetof"):
            return shapes.READ if position == 1 else 0
        access = 0
        for entry in self.seen(macro) if depth <= _MOST_HANDED_ON else ():
            for own, other, theirs in entry.passes:
                if own == position:
                    access |= self.access_as_field(other, theirs, depth + 1)
        return access

    def _may_discard(self, macro: str, depth: int = 0) -> bool:
        """Whether a macro may leave an argument out of the code, itself or through another, as an assertion does."""
        in_force = [entry for entry in self.seen(macro) if entry.kind == "macro" and self.odds(entry.guard) == 1]
        further = (name for entry in in_force for name in entry.calls if depth < _MOST_HANDED_ON)
        return any(entry.flags & shapes.DISCARDS for entry in in_force) or any(
            self.may_discard(name, depth + 1) for name in further
        )

    def bodies(self, declared: Entry) -> dict[str, float]:
        """The ids that a prototype or an `extern` variable stands for, the likeliest first and weighing 1."""
        is_declaration = declared.kind in ("function", "constructor") or (
            declared.kind == "variable" and not declared.id
        )
        if declared.flags & shapes.HAS_BODY or not is_declaration:
            return {declared.id: 1.0}
        if declared not in self._bodies:
            found = self._definitions(declared)
            weights = {entry.id: self._weight(declared, entry) if len(found) > 1 else 1.0 for entry in found}
            ranked = sorted(weights, key=lambda target: -weights[target])
            # The declaration is merged with the first, so that one leads even in a tie.
            shares = {
                each: min(weights[each] / weights[ranked[0]], 0.5 if rank else 1) for rank, each in enumerate(ranked)
            }
            self._bodies[declared] = shares or {declared.id: 1.0}
        return self._bodies[declared]

    def _weight(self, declared: Entry, body: Entry) -> float:
        odds = self.odds(body.guard) or INACTIVE
        weight = closeness(self.path, body.path) * odds
        weight *= 8 if _stem(body.path) == _stem(declared.path) else 1
        weight *= 1000 if body.path in self.paths and odds >= self.odds(declared.guard) else 1
        return weight * (INACTIVE if body.flags & shapes.FALLBACK else 1)

    def _definitions(self, declared: Entry) -> list[Entry]:
        flags = declared.flags & (shapes.INTERNAL | shapes.MEMBER)
        found = self._defined(declared.name, declared.scope, declared.kind, flags, shapes.is_header(declared.path))
        if found.are_linked_c or declared.kind == "variable":
            return found.entries
        if same := found.by_signature.get(signature(declared)):
            # Beside `inner::File::read`, a plain `File::read` is another class's.
            longest = max((len(entry.qualifier) for entry in same if not entry.scope), default=0)
            return [entry for entry in same if entry.scope or len(entry.qualifier) == longest]
        if all(entry.flags & shapes.PLAIN_C for entry in found.entries):
            return found.entries
        # An alias may spell the same type, so take the closest of those that no other declaration claims.
        if declared.path not in found.unclaimed:
            siblings = self.declared_in(declared.path, declared.name, declared.scope)
            claimed = {signature(entry) for entry in siblings if entry.kind == declared.kind}
            found.unclaimed[declared.path] = [entry for entry in found.entries if signature(entry) not in claimed]
        return most_alike(declared, found.unclaimed[declared.path][:_MOST_COMPARED])

    def _defined_like(self, name: str, scope: Scope, kind: str, flags: int, in_header: bool) -> "_Definitions":
        """The definitions that may belong to a declaration, whatever its parameters."""
        found: list[Entry] = []
        for place in [scope, ("::", scope[-1])] if scope else [scope]:
            found += self.seen(name, place)
            if not flags & shapes.INTERNAL:
                found += [entry for entry in self.unseen(name, place, (kind,)) if not entry.flags & shapes.INTERNAL]
        found = [entry for entry in found if entry.kind == kind and entry.flags & shapes.HAS_BODY]
        # A class that seems global may stand in a namespace that a macro opens.
        found = [entry for entry in found if _is_in(entry, scope)] or [
            entry for entry in found if entry.qualifier == scope
        ]
        if flags & shapes.MEMBER:
            # A class of the same name in another file has its own methods.
            found = [entry for entry in found if entry.qualifier and (in_header or entry.path in self.paths)]
        return _Definitions(found)


class _Definitions:
    """The bodies of one name. `unclaimed` holds those that match no declaration of a file, by its path."""

    def __init__(self, entries: list[Entry]) -> None:
        self.entries = entries
        self.are_linked_c = all(entry.flags & shapes.PLAIN_C and not shapes.is_header(entry.path) for entry in entries)
        self.by_signature = by_signature([] if self.are_linked_c else entries)
        self.unclaimed: dict[str, list[Entry]] = {}


def _joined(tables: list[dict[str, list[Entry]]]) -> dict[str, list[Entry]]:
    if len(tables) == 1:
        return tables[0]
    joined: dict[str, list[Entry]] = {}
    for table in tables:
        for name, entries in table.items():
            joined.setdefault(name, []).extend(entries)
    return joined


def by_signature(functions: list[Entry]) -> dict[tuple[object, ...], list[Entry]]:
    table: dict[tuple[object, ...], list[Entry]] = {}
    for function in functions:
        table.setdefault(signature(function), []).append(function)
    return table


def signature(function: Entry) -> tuple[object, ...]:
    return function.flags & shapes.CONST, *map(_key, function.parameters)


def most_alike(function: Entry, others: list[Entry]) -> list[Entry]:
    """Those with the same shape of parameters that spell the most of them alike."""
    scores = {
        other: sum(a == b for a, b in zip(signature(function), signature(other), strict=True))
        for other in others
        if len(other.parameters) == len(function.parameters) and not (other.flags ^ function.flags) & shapes.CONST
    }
    best = max(scores.values(), default=0)
    return [other for other, score in scores.items() if score == best]


def _key(written: Type) -> tuple[object, ...]:
    const = written.const and bool(written.pointers or written.reference)
    return written.name, written.pointers, written.reference, const, *map(_key, written.arguments)


def _is_in(definition: Entry, scope: Scope) -> bool:
    """Under `using namespace`, a qualifier may leave out the start of the scope."""
    if not definition.qualifier:
        return True
    lexical, qualifier = definition.scope, definition.qualifier
    return scope[-len(qualifier) :] == qualifier and scope[: len(lexical)] == lexical


def _stem(path: str) -> str:
    return posixpath.basename(path).rpartition(".")[0]
