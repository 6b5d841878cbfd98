"""What to say of a name that no lookup finds."""

from msgspec.structs import replace

from edgewise.binding.namesakes import MOST_EXAMINED, Namesake, Surroundings, guess
from edgewise.binding.project import remembered
from edgewise.binding.sites import Verdict, external, ranked, resolved, unaccounted
from edgewise.languages.generic.describing import is_test
from edgewise.languages.generic.dialect import Dialect
from edgewise.languages.generic.lookup import Lookup
from edgewise.languages.generic.meanings import UNACCOUNTED, Meaning
from edgewise.languages.generic.namesakes import type_name
from edgewise.languages.generic.overloads import Overloads
from edgewise.languages.generic.shapes import (
    CALLABLES,
    GENERATED,
    HOLDERS,
    SELF,
    SUPER,
    VARIABLES,
    Entry,
    Mark,
    Use,
    Wanted,
    plain,
    within,
)

_MOST_SUBTYPE_MEMBERS = 40
_CLEARLY = 3


class Guesses:
    def __init__(self, lookup: Lookup, overloads: Overloads, dialect: Dialect) -> None:
        self.project = lookup.project
        self._lookup = lookup
        self._overloads = overloads
        self._dialect = dialect

    def in_subtypes(self, path: str, use: Use, holder: Meaning, wanted: Wanted) -> tuple[Verdict, Entry] | None:
        """A member that the receiver's type lacks, and that some of its subtypes have."""
        assert holder.container is not None
        lookup, found = self._lookup, dict[Entry, float]()
        if not lookup.namesakes(wanted.key).entries:
            return None
        for container in lookup.types.descendants(holder.container):
            lineage = lookup.types.lineage(container)
            if use.receiver == (SUPER,):
                lineage = lineage[lineage.index(holder.container) + 1 :] if holder.container in lineage else ()
            if meaning := lookup.inherited(path, lineage, wanted):
                root = self._root(path, meaning.entries[0], wanted.key) if use.receiver != (SUPER,) else None
                found[root or meaning.entries[0]] = found.get(root or meaning.entries[0], 0) + 1
        if not found or len(found) > _MOST_SUBTYPE_MEMBERS:
            return None
        best = max(found, key=found.__getitem__)
        weights = {e.id: weight for e, weight in found.items() if (e.kind in VARIABLES) == (best.kind in VARIABLES)}
        # Each subtype's may run for `self`. Any other receiver was narrowed to one of them.
        if use.receiver in ((), (SELF,), (SUPER,)):
            return resolved("subtype-member", *sorted(weights)), best
        return ranked("subtype-member", weights, 0.1), best

    def from_base(self, holder: Meaning, key: str, is_self: bool) -> Verdict | None:
        """A member that a type of the project must have from a library's base."""
        container = holder.container or ""
        bases = self._bases_of_self(container) if is_self else self._lookup.types.outside_bases(container)
        if not bases:
            return None
        dotted = plain(within(bases[0].outside or "", key))
        return unaccounted(dotted) if bases[0].evidence == UNACCOUNTED else external("outside-base", dotted)

    def by_name(self, path: str, use: Use, wanted: Wanted, holder: Meaning | None) -> tuple[Verdict, Entry | None]:
        """Ranked namesakes, and the best of them."""
        lookup, dialect = self._lookup, self._dialect
        namesakes, imported = lookup.namesakes(wanted.key), lookup.imported_files(path)
        near = namesakes.near(path, imported, use.label)
        capped = len(near) < len(namesakes.entries)
        near = [entry for entry in near if self._may_be_meant(path, use, entry, wanted)]
        if not near and not capped:
            return external("foreign-name", None if use.receiver else use.name), None
        if use.passed and len(near) > 1:
            near = self._best_overloads(path, use, near)
        here = Surroundings(path, imported, is_test(path), use.source)
        label = "" if use.label.startswith("<") else plain(use.label)
        built_in = None
        is_from_library = holder and holder.outside == "" and not all(entry.extends for entry in near)
        # A bare name in a type with a library's base is most often that base's, in a block too.
        may_be_inherited = bool(not use.receiver and use.owner and self._bases_of_self(use.owner))
        if wanted.key in dialect.common_names or is_from_library or may_be_inherited:
            shared = sum(other in dialect.common_names for other in use.others)
            built_in = shared, (len(use.others) - shared) * bool(dialect.common_names)
        candidates = [self._namesake(path, use, entry, wanted) for entry in near]
        rivals = self._generated(path, wanted.key) if use.receiver else ()
        verdict = guess(here, label, (*candidates, *rivals), built_in, capped=capped)
        best = next((entry for entry in near if entry.id == verdict.targets[0]), None) if verdict.targets else None
        best = best or next(iter(near), None)
        if best and any((entry.kind in VARIABLES) != (best.kind in VARIABLES) for entry in near):
            # A site has one kind, so the other kind of member only takes its share.
            pairs = zip(near, candidates, strict=True)
            kept = [c if (e.kind in VARIABLES) == (best.kind in VARIABLES) else _without_target(c) for e, c in pairs]
            verdict = guess(here, label, (*kept, *rivals), built_in, capped=capped)
        is_bare = not use.receiver and verdict.in_project and dialect.declared_results | dialect.separate_statics
        return replace(verdict, evidence="unknown-self") if is_bare and not may_be_inherited else verdict, best

    def _best_overloads(self, path: str, use: Use, entries: list[Entry]) -> list[Entry]:
        """Leave out each that fits the arguments clearly worse than another of its type."""
        odds = {entry: self._overloads.odds(path, use, entry) * entry.takes(use.count) for entry in entries}
        best: dict[tuple[str, str], float] = {}
        for entry in entries:
            best[entry.container, entry.extends] = max(best.get((entry.container, entry.extends), 0), odds[entry])
        return [entry for entry in entries if odds[entry] * _CLEARLY >= best[entry.container, entry.extends]]

    def _may_be_meant(self, path: str, use: Use, entry: Entry, wanted: Wanted) -> bool:
        if (entry.marks & Mark.LOCAL and entry.path != path) or (wanted.kinds and entry.kind not in wanted.kinds):
            return False
        if use.receiver:
            is_member = entry.kind != "function" or entry.extends or not self._dialect.separate_names
            return bool(is_member) and not (use.kind == "read" and entry.kind in HOLDERS)
        return self._dialect.implicit_self or entry.kind not in ("method", "field")

    def _namesake(self, path: str, use: Use, entry: Entry, wanted: Wanted) -> Namesake:
        is_member = entry.kind in ("method", "field") and not entry.extends
        has = [self._has(path, entry.container, other) for other in use.others] if is_member else []
        lacks = 0 if self._lookup.types.outside_bases(entry.container) else has.count(False)
        root = self._root(path, entry, wanted.key) if is_member else None
        fits = entry.takes(use.count) and not (entry.marks & Mark.STATIC and use.receiver and not entry.extends)
        if fits and use.arguments and entry.slots is not None and not self._dialect.overloads:
            count = use.arguments.count + bool(use.arguments.keywords)
            fits = use.arguments.spread or entry.takes(count) or entry.takes(count + len(use.arguments.keywords) - 1)
        is_target = use.kind != "call" or self._dialect.uniform_access or entry.kind not in VARIABLES
        return Namesake(
            entry.id if is_target else None,
            entry.path,
            type_name(entry),
            shared=has.count(True),
            missing=lacks,
            overrides=root is not None,
            fits=fits,
            in_test=is_test(entry.path),
            root=root.id if root else None,
            subtypes=len(self._lookup.types.subtypes(entry.container)) if is_member else 0,
        )

    @remembered()
    def _bases_of_self(self, container: str) -> tuple[Meaning, ...]:
        """The libraries' types that `self` may derive from: in a mixin, the bases of the classes that use it."""
        types = self._lookup.types
        below = () if self._dialect.declared_results or not container else types.subtypes(container)
        return next(filter(None, map(types.outside_bases, (container, *below))), ())

    @remembered()
    def _generated(self, path: str, key: str) -> tuple[Namesake, ...]:
        """The members that macros may have made. They are no targets, and take their share."""
        places = [(file, each) for file, containers in self.project.posted(GENERATED, key) for each in containers]
        unwritten = (place for place in places[:MOST_EXAMINED] if not self._has(path, place[1], key))
        return tuple(Namesake(None, file, container.rpartition(".")[2]) for file, container in unwritten)

    @remembered()
    def _has(self, path: str, container: str, key: str) -> bool | None:
        """None for what every object may have."""
        if self._lookup.inherited(path, self._lookup.types.lineage(container), Wanted(key)):
            return True
        return None if key in self._dialect.universal_names else False

    @remembered()
    def _root(self, path: str, entry: Entry, key: str) -> Entry | None:
        """The topmost member that this one overrides."""
        wanted = Wanted(
            key, CALLABLES if entry.kind in CALLABLES else VARIABLES, entry.most if self._dialect.overloads else None
        )
        found = self._lookup.inherited(path, self._lookup.types.lineage(entry.container)[:0:-1], wanted)
        return found.entries[0] if found else None


def _without_target(namesake: Namesake) -> Namesake:
    return replace(namesake, target=None, root=None)
