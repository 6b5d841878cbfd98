"""What one file sees: its includes, the macros and conditions in force, and the bodies behind declarations."""

import posixpath
from bisect import bisect_right
from collections.abc import Container
from functools import cached_property

from msgspec.structs import replace

from edgewise.languages.c import shapes
from edgewise.languages.c.conditions import CPLUSPLUS, PLAIN_C, PREDEFINED, evaluate
from edgewise.languages.c.index import Index, closeness, place_of
from edgewise.languages.c.shapes import Body, Entry, Guard, Scope, Type
from edgewise.workspace.files import nearest_folder

MACROS = ("macro", "word-macro")
INACTIVE = 0.02
"""The weight of a definition under a condition that does not hold on the usual platform."""

_FEW = 12
_MOST_HANDED_ON = 3


class View:
    def __init__(self, index: Index, path: str, body: Body) -> None:
        self.index, self.path, self.body = index, path, body
        self.folder = posixpath.dirname(path)
        self.paths, self.complete = index.visible(path)
        project = index.project
        self._private = [project.interface(each).private for each in self.paths if not shapes.is_header(each)]
        self._private += [project.interface(path).private] if shapes.is_header(path) else []
        stated = project.layout.macros.get(nearest_folder(path, project.layout.macros) or "", {})
        self._predefined = PREDEFINED | (CPLUSPLUS if body.cpp else PLAIN_C) | stated
        self._guard_lines = [line for line, _ in body.guards]
        self._seen: dict[tuple[str, Scope], list[Entry]] = {}
        self._in_sight: dict[str, list[Entry]] = {}
        self._named: dict[str, bool] = {}
        self._clauses: dict[str, bool] = {}
        self._bodies: dict[Entry, dict[str, float]] = {}

    def seen(self, name: str, scope: Scope = ()) -> list[Entry]:
        """The entries in this file and those that it includes."""
        found = self._seen.get((name, scope))
        if found is None:
            found = [e for table in self._private for e in table.get(name, ()) if place_of(e) == scope]
            if by_path := self.index.public(name).get(scope):
                paths = by_path if len(by_path) < len(self.paths) else sorted(self.paths)
                for path in paths:
                    if path in self.paths and path in by_path:
                        guard = self.paths[path]
                        found += [replace(e, guard=guard + e.guard) for e in by_path[path]] if guard else by_path[path]
            self._seen[name, scope] = found
        return found

    def unseen(self, name: str, scope: Scope, kinds: Container[str]) -> dict[Entry, float]:
        """The entries in other files, weighed by nearness."""
        by_path = self.index.public(name).get(scope, {})
        paths = self.index.nearest(name, scope, self.folder) if len(by_path) > _FEW else by_path
        return {
            entry: closeness(self.path, path) if len(paths) > 1 else 1.0
            for path in paths
            if path not in self.paths
            for entry in by_path[path]
            if entry.kind in kinds
        }

    def declared_in(self, path: str, name: str, scope: Scope) -> list[Entry]:
        if path in self.paths:
            return [entry for entry in self.seen(name, scope) if entry.path == path]
        return self.index.public(name).get(scope, {}).get(path, [])

    def defined_outside(self, record: Entry, name: str) -> list[Entry]:
        """A class's out-of-line methods of a name, which show a member that a macro declares."""
        place = "::", record.name
        found = self.seen(name, place) or (shapes.is_header(record.path) and self.unseen(name, place, ("function",)))
        return [e for e in found or () if e.kind == "function" and _is_in(e, (*record.scope, record.name))]

    def everywhere(self, name: str) -> list[list[Entry]]:
        """The entries in any scope, in groups."""
        return [table[name] for table in self._private if name in table] + self.index.groups(name)

    def in_sight(self, name: str) -> list[Entry]:
        """The entries in any scope of this file and those that it includes."""
        if name not in self._in_sight:
            groups = self.everywhere(name)
            self._in_sight[name] = [entry for group in groups if group[0].path in self.paths for entry in group]
        return self._in_sight[name]

    def is_named(self, name: str) -> bool:
        if name not in self._named:
            self._named[name] = any(name in table for table in self._private) or bool(self.index.public(name))
        return self._named[name]

    @cached_property
    def reading_order(self) -> dict[str, int]:
        """When the compiler is done with each file, given that includes come first in it."""
        order: dict[str, int] = {}
        begun: set[str] = set()

        def read(path: str) -> None:
            begun.add(path)
            for each in self.index.includes(path)[0]:
                if each in self.paths and each not in begun:
                    read(each)
            order[path] = len(order)

        read(self.path)
        return order

    def guard(self, line: int) -> Guard:
        return self.body.guards[bisect_right(self._guard_lines, line) - 1][1]

    def odds(self, guard: Guard, here: Guard = ()) -> float:
        """The weight of a definition under one guard, for a site under another. It is 0 if they exclude each other."""
        weight = 1.0
        for clause in guard:
            if clause in here:
                continue
            if f"!({clause})" in here or (clause.startswith("!(") and clause[2:-1] in here):
                return 0.0
            if clause not in self._clauses:
                self._clauses[clause] = False  # It may test a macro that it guards.
                self._clauses[clause] = bool(evaluate(clause, self._macro_text))
            weight = weight if self._clauses[clause] else INACTIVE
        return weight

    def _macro_text(self, name: str, without_fallbacks: bool) -> str | None:
        if name in self._predefined:
            return self._predefined[name]
        for entry in sorted(self.seen(name), key=lambda entry: entry.flags & shapes.FALLBACK):
            is_passed = without_fallbacks and entry.flags & shapes.FALLBACK
            if entry.kind in (*MACROS, "setting") and not is_passed and self.odds(entry.guard) == 1:
                return entry.value
        return None

    def macros(self, name: str, line: int | None, here: Guard) -> list[Entry]:
        """The definitions that may be in force on a line, or with None anywhere in the file."""
        found = [entry for entry in self.seen(name) if entry.kind in MACROS]
        if not found or line is None or name not in self.body.macros:
            return found
        own = {entry.id: entry for entry in found if entry.path == self.path}
        events = [(at, own.get(identifier or ""), not identifier) for at, identifier in self.body.macros[name]]
        # A header that is included later on may define the macro anew.
        lines = {self.index.included(self.folder, spelling): at for spelling, at, _ in self.body.includes}
        others = [(lines.get((entry.path,), 0), entry) for entry in found if entry.path != self.path]
        first, found = events[0][0], [entry for at, entry in others if at < events[0][0]]
        events += [(at, e, not e.flags & shapes.FALLBACK and not e.guard) for at, e in others if at >= first]
        for at, entry, removes in sorted(events, key=lambda event: event[0]):
            if at > line:
                break
            guard = self.guard(at)
            replaces = entry and entry.path == self.path and all(clause in here for clause in guard)
            if (removes or replaces) and self.odds(guard, here) == 1:
                found = []
            found += [entry] if entry and not (removes and found and entry.path != self.path) else []
        return found

    def calls_argument(self, macro: str, position: int, depth: int = 0) -> bool:
        """Whether a macro calls what it is given, itself or through another."""
        uses = [use for entry in self.seen(macro) if entry.kind == "macro" for use in entry.passes]
        return depth < _MOST_HANDED_ON and any(
            own == position and (not other or self.calls_argument(other, theirs, depth + 1))
            for own, other, theirs in uses
        )

    def bodies(self, declared: Entry) -> dict[str, float]:
        """The ids that a function's declaration stands for, the likeliest first and weighing 1."""
        if declared.flags & shapes.HAS_BODY or declared.kind not in ("function", "constructor"):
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
        scope, name = declared.scope, declared.name
        found: list[Entry] = []
        for place in [scope, ("::", scope[-1])] if scope else [scope]:
            found += self.seen(name, place)
            if not declared.flags & shapes.INTERNAL:
                others = self.unseen(name, place, (declared.kind,))
                found += [entry for entry in others if not entry.flags & shapes.INTERNAL]
        found = [e for e in found if e.kind == declared.kind and e.flags & shapes.HAS_BODY]
        # A class that seems global may stand in a namespace that a macro opens.
        found = [e for e in found if _is_in(e, scope)] or [e for e in found if e.qualifier == scope]
        if declared.flags & shapes.MEMBER:
            # A class of the same name in another file has its own methods.
            found = [e for e in found if e.qualifier and (shapes.is_header(declared.path) or e.path in self.paths)]
        if all(entry.flags & shapes.PLAIN_C and not shapes.is_header(entry.path) for entry in found):
            return found
        same = [entry for entry in found if signature(entry) == signature(declared)]
        if same or not found:
            # Beside `inner::File::read`, a plain `File::read` is another class's.
            longest = max((len(entry.qualifier) for entry in same if not entry.scope), default=0)
            return [entry for entry in same if entry.scope or len(entry.qualifier) == longest]
        if all(entry.flags & shapes.PLAIN_C for entry in found):
            return found
        # An alias may spell the same type, so take the closest of those that no other declaration claims.
        claimed = {signature(e) for e in self.declared_in(declared.path, name, scope) if e.kind == declared.kind}
        return most_alike(declared, [entry for entry in found if signature(entry) not in claimed])


def signature(function: Entry) -> tuple[object, ...]:
    return function.flags & shapes.CONST, *map(_key, function.parameters)


def most_alike(function: Entry, others: list[Entry]) -> list[Entry]:
    """Those with the same shape of parameters that spell the most of them alike."""
    scores = {
        other: sum(a == b for a, b in zip(signature(function), signature(other), strict=True))
        for other in others
        if len(other.parameters) == len(function.parameters) and not (other.flags ^ function.flags) & shapes.CONST
    }
    return [other for other, score in scores.items() if score == max(scores.values())]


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
