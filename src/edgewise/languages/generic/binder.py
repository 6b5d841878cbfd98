"""Gives each use its verdict: by rule where a lookup finds the name, and by ranked guess where none does."""

from msgspec.structs import replace

from edgewise.binding.guessing import Clues, guess
from edgewise.binding.project import Project, TooDeepError
from edgewise.binding.rules import Rule
from edgewise.binding.sites import Bound, Site, Verdict, external, ranked, resolved, unresolved
from edgewise.languages.generic.describing import is_test
from edgewise.languages.generic.dialect import Dialect
from edgewise.languages.generic.imports import Layout
from edgewise.languages.generic.lookup import Lookup, Meaning
from edgewise.languages.generic.namesakes import folder_of, type_name
from edgewise.languages.generic.shapes import (
    CALLABLES,
    HOLDERS,
    SUPER,
    TYPES,
    UNKNOWN,
    VALUE,
    Body,
    Entry,
    Interface,
    Use,
)
from edgewise.syntax.facts import path_of

RULES = {
    "namespace": Rule("it lies in a namespace that this file is in or names", "inference"),
    "open-import": Rule("an import brings in all the names of the module that has it", "inference"),
    "global-name": Rule("the name is global, and this defines it", "inference"),
    "class-hierarchy": Rule("it is the nearest member of this name among the base types", "inference"),
    "overloaded-name": Rule("it is in sight, but a library's overload for other types may be meant", "guess"),
    "extension": Rule("it extends a type that is named like the receiver's", "inference"),
    "several-definitions": Rule("several definitions of the name are in sight, and this is one", "inference"),
    "outside-import": Rule("it is imported from a module that was not found in the project", "inference"),
    "local-value": Rule("a parameter or a local variable is called, which no definition stands for", "inference"),
}

TARGETS = {
    "call": CALLABLES | TYPES,
    "reference": CALLABLES,
    "type_ref": TYPES,
    "inherits": HOLDERS,
    "implements": HOLDERS,
    "overrides": CALLABLES,
}
_WEIGHTS = (1.0, 3.0, 4.0, 4.0)


def _among_overloads(found: Meaning | None) -> Meaning | None:
    is_callable = found and any(entry.kind in CALLABLES for entry in found.entries)
    return found._replace(evidence="overloaded-name") if found and is_callable else found


class GenericBinder:
    def __init__(self, project: Project[Layout, Interface], dialect: Dialect) -> None:
        self._lookup = Lookup(project, dialect)
        self._dialect = dialect

    def bind(self, path: str, body: Body) -> Bound:
        sites = []
        for use in body.uses:
            try:
                site = self._site(path, use)
            except TooDeepError:
                site = Site(use.kind, use.line, use.column, use.name, use.source, unresolved("too-deep"))
                site.tentative = use.tentative
            sites += [site] if site else []
        reached = {path_of(s.verdict.targets[0]) for s in sites if s.verdict.outcome == "resolved"}
        owners = {member: self._holder(path, container) for member, container in body.adopted.items()}
        parents = {member: owner.id for member, owner in owners.items() if owner}
        return Bound(sites, sorted(reached.union(self._lookup.imported_files(path))), parents=parents)

    def _site(self, path: str, use: Use) -> Site | None:
        site = Site(use.kind, use.line, use.column, use.name, use.source, unresolved("local-value"))
        key = self._dialect.key(use.name)
        if use.alias and use.alias[-1] not in (UNKNOWN, VALUE):
            aliased = self._meaning(path, replace(use, receiver=use.alias[:-1], count=None), use.alias[-1])[1]
            if aliased:
                site.verdict = self._verdict(path, aliased._replace(evidence="alias"), TARGETS["call"])
                return site
        if use.local:
            return site
        if use.kind == "import":
            site.verdict = self._import(path, use.count or 0)
            return site
        holder, meaning = self._meaning(path, use, key)
        if meaning:
            site.verdict = self._verdict(path, meaning, TARGETS[use.kind])
        elif use.tentative:
            return None
        else:
            site.verdict = external("outside-base") if use.kind == "overrides" else self._guess(path, use, key)
        if use.tentative and site.verdict.outcome not in ("resolved", "ambiguous"):
            return None
        kinds = {entry.kind for entry in meaning.entries} if meaning else set()
        if use.kind == "call" and kinds == {"method"} and use.receiver != (SUPER,):
            receiver = holder.container if holder else use.owner
            site.virtual = True
            site.receiver = typed.id if receiver and (typed := self._holder(path, receiver)) else None
        if use.kind in ("inherits", "implements") and (deriving := self._holder(path, use.owner)):
            site.source = deriving.id
            site.kind = "implements" if kinds == {"interface"} and deriving.kind != "interface" else use.kind
        return site

    def _meaning(self, path: str, use: Use, key: str) -> tuple[Meaning | None, Meaning | None]:
        """What the receiver means, and what the name does."""
        lookup = self._lookup
        if use.kind == "overrides":
            bases = (base.after("class-hierarchy") for base in lookup.bases(use.owner) if base.container)
            inherited = (lookup.member(path, base, key, use.count, constructs=False) for base in bases)
            return None, next((found for found in inherited if found and found.evidence != "extension"), None)
        if not use.receiver:
            found = lookup.bare(path, use.scope, use.owner, key, use.count)
            return None, _among_overloads(found) if self._dialect.uniform_calls and use.kind == "call" else found
        holder = lookup.evaluate(path, use.scope, use.owner, use.receiver)
        found = holder and lookup.member(path, holder, key, use.count)
        if self._dialect.uniform_calls and not (holder and not holder.entries and holder.container):
            # `a.f(b)` is `f(a, b)`.
            free = lookup.bare(path, use.scope, use.owner, key, None if use.count is None else use.count + 1)
            found = _among_overloads(free) if free and free.entries else found
        if found and found.evidence == "outside-type":
            # An extension of a library's base type, or a member of a type that a syntax error hid.
            near = lookup.namesakes(key).near(path, (), use.label)
            found = None if any(entry.extends or entry.astray for entry in near) else found
        return holder, found

    def _import(self, path: str, number: int) -> Verdict:
        meaning = self._lookup.imported(path, number, None)
        file = self._lookup.file_named(path, number)
        if file and not (meaning and meaning.entries and self._lookup.project.interface(path).imports[number].member):
            return resolved("import", file)
        if meaning is None:
            return unresolved("namespace")
        if meaning.entries:
            # An import of an overloaded name means all of them.
            if len({entry.path for entry in meaning.entries}) == 1:
                return resolved(meaning.evidence, *(entry.id for entry in meaning.entries))
            return self._verdict(path, meaning, frozenset(entry.kind for entry in meaning.entries))
        return self._verdict(path, meaning, HOLDERS)

    def _verdict(self, path: str, meaning: Meaning, kinds: frozenset[str]) -> Verdict:
        if meaning.outside is not None:
            return external(meaning.evidence, meaning.outside)
        entries = [entry for entry in meaning.entries if entry.kind in kinds]
        if len(entries) == 1 and not meaning.capped:
            return resolved(meaning.evidence, entries[0].id)
        if meaning.container and not meaning.entries and "module" in kinds:
            files = self._lookup.declarers(meaning.container) or ()
            return resolved("import", *files) if len(files) == 1 else unresolved("namespace")
        if not entries:
            return unresolved("variable-value" if meaning.entries else "namespace")
        verdict = ranked("several-definitions", {e.id: _WEIGHTS[self._nearness(path, e)] for e in entries})
        return Verdict("ambiguous", verdict.evidence, verdict.targets, verdict.shares, verdict.capped or meaning.capped)

    def _guess(self, path: str, use: Use, key: str) -> Verdict:
        namesakes = self._lookup.namesakes(key)
        near = namesakes.near(path, self._lookup.imported_files(path), use.label)
        capped = len(near) < len(namesakes.entries)
        sees_methods = use.receiver or self._dialect.implicit_self
        near = [e for e in near if (not e.local or e.path == path) and (sees_methods or e.kind != "method")]
        if not near and not capped:
            return external("foreign-name", None if use.receiver else use.name)
        from_tests = is_test(path)
        clues = [
            Clues(
                entry.id if entry.kind in TARGETS[use.kind] else None,
                type_name(entry),
                self._nearness(path, entry),
                fits=entry.takes(use.count),
                test_only=not from_tests and is_test(entry.path),
            )
            for entry in near
        ]
        label = "" if use.label.startswith("<") else use.label
        return guess(label, clues, None, capped=capped)

    def _nearness(self, path: str, entry: Entry) -> int:
        if entry.path == path:
            return 3
        return 2 if entry.path in self._lookup.imported_files(path) else int(folder_of(entry.path) == folder_of(path))

    def _holder(self, path: str, container: str) -> Entry | None:
        """The type or module whose members a container holds."""
        outer, _, key = container.rpartition(".")
        found = self._lookup.own(path, outer, key, None)
        holders = [entry for entry in found.entries if entry.kind not in CALLABLES] if found else []
        return holders[0] if len(holders) == 1 else None
