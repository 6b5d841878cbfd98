"""Gives each use its verdict: by rule where a lookup finds the name, and by ranked guess where none does."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from edgewise.binding.doubts import Doubt
from edgewise.binding.driver import bind_file
from edgewise.binding.namesakes import Surroundings
from edgewise.binding.rules import Rule
from edgewise.binding.sites import (
    TOO_DEEP,
    Arguments,
    Bound,
    Site,
    SiteKind,
    Verdict,
    external,
    ranked,
    resolved,
    unaccounted,
    unresolved,
)
from edgewise.languages.generic.dialect import Dialect
from edgewise.languages.generic.guesses import Guesses
from edgewise.languages.generic.lookup import Lookup
from edgewise.languages.generic.meanings import UNACCOUNTED, Meaning
from edgewise.languages.generic.overloads import Overloads, names_its_receiver
from edgewise.languages.generic.shapes import (
    CALLABLES,
    HOLDERS,
    SELF,
    SUPER,
    TYPES,
    VARIABLES,
    Body,
    Entry,
    Mark,
    Typed,
    Use,
    Wanted,
    instance_container,
    plain,
)
from edgewise.syntax.facts import path_of

RULES = {
    "namespace": Rule("it lies in a namespace that this file is in or names", "inference"),
    "open-import": Rule("an import brings in all the names of the module that has it", "inference"),
    "global-name": Rule("the name is global, and this defines it", "inference"),
    "overloaded-name": Rule("it is in sight, but a library's overload for other types may be meant", "guess"),
    "extension": Rule("it extends a type that is named like the receiver's", "inference"),
    "several-definitions": Rule("several definitions of the name are in sight, and this is one", "inference"),
    "subtype-member": Rule("the receiver's type lacks the member, and this subtype has it", "inference"),
    "unknown-self": Rule("nothing in sight has the name, and a block may run on an object that has this", "guess"),
    "misfit": Rule("it has the name, though the arguments do not fit it", "inference"),
    # These follow custom here, and not each language's own rules.
    "class-hierarchy": Rule("it is the nearest member of this name among the base types", "inference"),
    "outside-import": Rule("it is imported from a library", "inference"),
    "local-value": Rule("a parameter or a local variable is called, which no definition stands for", "inference"),
}

TARGETS = {
    "call": CALLABLES | TYPES,
    "reference": CALLABLES,
    "read": VARIABLES,
    "write": VARIABLES,
    "type_ref": TYPES,
    "inherits": HOLDERS,
    "implements": HOLDERS,
    "overrides": CALLABLES | VARIABLES,
}
_ACCESSES = ("read", "write", "reference")


class GenericBinder:
    def __init__(self, lookup: Lookup, dialect: Dialect) -> None:
        overloads = Overloads(lookup, dialect)
        self._parts = lookup, dialect, overloads, Guesses(lookup, overloads, dialect)

    def bind(self, path: str, body: Body) -> Bound:
        return bind_file(_File(path, body, *self._parts))


class _File:
    def __init__(
        self, path: str, body: Body, lookup: Lookup, dialect: Dialect, overloads: Overloads, guesses: Guesses
    ) -> None:
        self._path = path
        self._body = body
        self._lookup = lookup
        self._dialect = dialect
        self._overloads = overloads
        self._guesses = guesses
        self._reached: set[str] = set()

    def units(self) -> Iterable[Use]:
        return self._body.uses

    def left_open(self, use: Use) -> Iterable[Site]:
        return [self._site(use, use.kind, TOO_DEEP)]

    def finish(self, sites: list[Site]) -> Bound:
        reached = {path_of(target) for site in sites if site.verdict.in_project for target in site.verdict.targets}
        owners = {member: self._lookup.holder(self._path, place) for member, place in self._body.adopted.items()}
        parents = {member: owner.id for member, owner in owners.items() if owner}
        return Bound(
            sites, sorted(reached.union(self._reached, self._lookup.imported_files(self._path))), parents=parents
        )

    def findings(self, use: Use) -> Iterable[Site]:
        if use.kind == "import":
            return [self._site(use, "import", self._import(use.count or 0))]
        if use.kind == "overrides":
            verdict = self._overridden(use)
            site = replace(self._site(use, "overrides", verdict), ask=False)  # A server would name the method itself.
            return [site] if verdict.in_project or not use.tentative else []
        if use.alias and isinstance(key := use.alias[-1], str) and not key.startswith("<"):
            aliased = replace(use, receiver=use.alias[:-1], key=key, count=None)
            found = self._meaning(aliased, Wanted(key))[1]
            if found and not any(entry.kind in VARIABLES for entry in found.entries):
                return [self._site(use, "call", self._verdict(found._replace(evidence="alias"), TARGETS["call"]))]
        if use.local:
            held = self._lookup.values.evaluate(self._path, use.scope, use.owner, use.held)
            if sites := list(self._call_operator(use, held)):
                return sites
            may_be_function = self._dialect.separate_names and not self._dialect.method_values
            if not may_be_function or not self._meaning(use, self._wanted(use))[1]:
                return [self._site(use, "call", unresolved("local-value"))]
        return self._named(use)

    def _named(self, use: Use) -> Iterator[Site]:
        wanted = self._wanted(use)
        holder, found = self._meaning(use, wanted)
        if use.kind == "call" and not (found and found.entries) and (other := self._second_choice(use, wanted)):
            found = other
        if holder:
            self._reached.update(entry.path for entry in holder.entries)
        if found is None:
            yield from self._unfound(use, wanted, holder)
        elif found.outside is not None:
            verdict = self._verdict(found, HOLDERS)
            is_open = verdict.doubts and use.kind != "reference" and self._lookup.namesakes(wanted.key).entries
            if (use.kind not in _ACCESSES and not use.tentative) or is_open:
                yield self._site(use, use.kind, verdict)
        elif found.entries:
            yield from self._found(use, holder, found)
        elif use.kind not in _ACCESSES and not use.tentative:
            yield self._site(use, use.kind, self._verdict(found, TARGETS[use.kind]))

    def _wanted(self, use: Use) -> Wanted:
        dialect, key = self._dialect, use.key
        if use.kind == "write" and dialect.uniform_access and use.receiver and dialect.separate_statics:
            return Wanted(f"{key}=")
        if not dialect.separate_names:
            return Wanted(key, None, use.count)
        if use.names_type:
            return Wanted(key, HOLDERS)
        if use.kind == "call":
            return Wanted(key, TARGETS["call"] | (VARIABLES if dialect.uniform_access else set()), use.count)
        if use.kind == "read" and not dialect.method_values:
            return Wanted(key, VARIABLES | HOLDERS)
        return Wanted(key, {"write": VARIABLES, "reference": CALLABLES | VARIABLES}.get(use.kind))

    def _meaning(self, use: Use, wanted: Wanted) -> tuple[Meaning | None, Meaning | None]:
        """What the receiver means, and what the name does."""
        path, lookup = self._path, self._lookup
        if use.suffix:
            holder, found = self._meaning(replace(use, suffix=""), wanted._replace(key=wanted.key + use.suffix))
            if found and found.entries:
                return holder, found
        if not use.receiver:
            return None, self._bare(use, wanted)
        if use.receiver == (SUPER,) and use.key and use.owner:
            found = lookup.inherited(path, lookup.types.lineage(use.owner)[1:], wanted)
            return Meaning("own-class", container=use.owner), found and found._replace(evidence="class-hierarchy")
        holder = lookup.values.evaluate(path, use.scope, use.owner, use.receiver)
        if not use.key:  # the constructor of the receiver's type
            named = holder and holder.container and lookup.holder(path, holder.container)
            return None, Meaning("own-class", (named,)) if named else holder
        found = lookup.member(path, holder, wanted) if holder and holder.outside != "" else None
        if self._dialect.uniform_calls and not (holder and not holder.entries and holder.container):
            # `a.f(b)` is `f(a, b)`.
            free = lookup.bare(path, use.scope, use.owner, wanted._replace(arity=use.count and use.count + 1))
            found = _among_overloads(free) if free and free.entries else found
        if found and found.evidence == "outside-type" and holder:
            # An extension of a library's base type, or a member of a type that a syntax error hid.
            near = lookup.namesakes(wanted.key).near(path, (), use.label)
            may_extend = holder.is_value and any(e.extends and not self._is_own_type(e.extends) for e in near)
            if may_extend or any(entry.marks & Mark.ASTRAY and entry.kind == "function" for entry in near):
                return holder, None
            # A check may have narrowed the value to a type of the project that derives from a library's.
            may_be_narrowed = self._dialect.smart_casts and holder.outside not in self._dialect.primitives
            if may_be_narrowed and any(entry.extends or lookup.types.outside_bases(entry.container) for entry in near):
                found = found._replace(doubts=found.doubts | Doubt.NARROWING.value)
        return holder, found

    def _is_own_type(self, key: str) -> bool:
        """Only where the language's server is asked all the same, as a library's type may have the name too."""
        entries = self._lookup.namesakes(key).entries
        return self._dialect.smart_casts and any(entry.kind in ("class", "interface", "enum") for entry in entries)

    def _bare(self, use: Use, wanted: Wanted) -> Meaning | None:
        path, lookup = self._path, self._lookup
        if use.implicit and (holder := lookup.values.evaluate(path, use.scope, use.owner, use.implicit)):
            found = lookup.member(path, holder, wanted, constructs=False)
            if found and found.entries:
                return found.through("inferred-type")
        found = lookup.bare(path, use.scope, use.owner, wanted)
        if not found and use.in_block and use.owner != instance_container(use.owner):
            found = lookup.bare(path, use.scope, instance_container(use.owner), wanted)
        if found and found.entries and use.in_block:
            if found.evidence != "extension" and any(e.extends and e.kind == "function" for e in found.entries):
                return None  # It needs the block's unknown receiver, whose own member would come first.
            rivals = lookup.namesakes(use.key).near(path, ()) if self._dialect.declared_results else ()
            if any(entry.kind in ("method", "field") or entry.extends for entry in (*found.entries, *rivals)):
                found = found._replace(doubts=found.doubts | Doubt.NARROWING.value)
        return _among_overloads(found) if self._dialect.uniform_calls and use.kind == "call" else found

    def _second_choice(self, use: Use, wanted: Wanted) -> Meaning | None:
        """A variable that is called, or a function that the arguments do not fit."""
        if not self._dialect.separate_names or use.names_type:
            return None
        if self._dialect.method_values or self._dialect.call_operator:
            found = self._meaning(use, Wanted(use.key, VARIABLES))[1]
            if found and found.entries and (self._dialect.method_values or self._may_be_called(use, found)):
                return found
        if wanted.arity is not None and use.key not in self._dialect.common_names:
            holder, found = self._meaning(use, wanted._replace(arity=None))
            container = holder.container if holder else use.owner
            if found and found.entries and not self._lookup.types.outside_bases(container or ""):
                return found._replace(evidence="misfit", doubts=found.doubts | Doubt.OVERLOAD.value)
        return None

    def _found(self, use: Use, holder: Meaning | None, found: Meaning) -> Iterator[Site]:
        kinds = {entry.kind for entry in found.entries}
        kind = self._kind(use, kinds)
        if kind is None:
            return
        if use.kind == "call" and kind == "read" and not self._dialect.uniform_access:
            called = list(self._call_operator(use, self._lookup.values.inside(found, use.key)))
            yield from called or [self._site(use, "call", unresolved("variable-value"))]
        if kind == "read" and not use.receiver and found.entries[0].type == (Typed((use.key,)),):
            # In `Color.Red`, a member `Color` of the type `Color` gives way to the type.
            found = found._replace(doubts=found.doubts | Doubt.CONVERSION.value)
        weights: dict[Entry, float] = {}
        if kind == "call" and self._dialect.overloads and kinds <= CALLABLES:
            found, weights = self._overloads.weighed(self._path, use, holder, found)
        site = self._site(use, kind, self._verdict(found, TARGETS[kind], weights), found.entries[0])
        if use.tentative and not site.verdict.in_project:
            return
        if kind == "call" and kinds == {"method"} and use.receiver != (SUPER,):
            receiver = holder.container if holder else use.owner
            is_exact = holder and holder.entries and not holder.is_value and self._dialect.separate_names
            site.virtual = not is_exact
            site.receiver = typed.id if receiver and (typed := self._lookup.holder(self._path, receiver)) else None
        if kind in ("inherits", "implements") and (deriving := self._lookup.holder(self._path, use.owner)):
            site.source = deriving.id
            site.kind = "implements" if kinds == {"interface"} and deriving.kind != "interface" else kind
        yield site
        if kind == "call" and kinds <= TYPES and self._makes_own_class(use, holder):
            below = self._lookup.types.descendants(found.entries[0].inner)
            if made := [entry.id for each in below if (entry := self._lookup.holder(self._path, each))]:
                yield self._site(use, "dispatch", resolved("subtype-member", *made))
        if kind == "read" and all(entry.marks & Mark.ACCESSOR for entry in found.entries):
            yield replace(site, kind="reference")

    def _makes_own_class(self, use: Use, holder: Meaning | None) -> bool:
        """As `new static` does, and `new` in a class's own method: it makes whichever subclass is running."""
        if self._dialect.separate_statics:
            return self._dialect.constructs(use.key) and not (holder and holder.entries)
        return use.receiver == (SELF,) and use.name == "static"

    def _kind(self, use: Use, kinds: set[str]) -> SiteKind | None:
        """A name that is only mentioned gets its kind from what it means."""
        if not kinds.isdisjoint(TARGETS[use.kind]):
            return use.kind
        if not kinds.isdisjoint(VARIABLES):
            return "read" if use.kind in ("call", "reference") or use.tentative else use.kind
        if use.kind == "write":
            return "call" if kinds <= CALLABLES and self._dialect.uniform_access else None
        if use.kind == "read":
            return "reference" if kinds <= CALLABLES else "type_ref" if kinds <= TYPES else None
        return use.kind

    def _unfound(self, use: Use, wanted: Wanted, holder: Meaning | None) -> Iterator[Site]:
        path, guesses = self._path, self._guesses
        is_mention = use.kind in _ACCESSES and not (self._dialect.uniform_access and use.receiver)
        if not use.key:
            yield self._site(use, use.kind, unresolved("unknown-receiver"))
            return
        if use.tentative or (use.kind in _ACCESSES and not self._lookup.namesakes(wanted.key).entries):
            return
        if use.kind == "call" and self._may_call_a_variable(use):
            yield replace(self._site(use, "read", unresolved("unknown-receiver")), tentative=True)
        if not use.receiver and self._dialect.implicit_self and use.owner and not use.names_type:
            holder = Meaning("own-class", container=use.owner)
        verdict, best = None, None
        if holder and holder.container is not None:
            is_self = use.receiver in ((), (SELF,), (SUPER,))
            may_be_below = not (is_self and self._dialect.declared_results) and (is_self or holder.is_value)
            if may_be_below and (below := guesses.in_subtypes(path, use, holder, wanted)):
                verdict, best = below
            elif not use.in_block and not any(entry.extends for entry in self._lookup.namesakes(wanted.key).entries):
                verdict = guesses.from_base(holder, use.key, is_self)
                verdict = verdict and verdict.doubted(
                    Doubt.LIBRARY_TYPE.value * bool(self._lookup.namesakes(wanted.key).entries)
                )
        if verdict is None and self._is_out_of_sight(use):
            yield self._site(use, use.kind, unresolved("undefined-name"))
            return
        if verdict is None:
            verdict, best = guesses.by_name(path, use, wanted, holder)
        kind = self._kind(use, {best.kind}) if best and verdict.in_project else use.kind
        if kind and (verdict.in_project or verdict.doubts or not is_mention):
            site = self._site(use, kind, verdict, best if len(verdict.targets) == 1 else None)
            site.virtual = kind == "call" and use.receiver != (SUPER,) and bool(best and best.kind == "method")
            yield site

    def _is_out_of_sight(self, use: Use) -> bool:
        """Where types are declared, a bare name that no rule finds is a library's, unless a syntax error hid it."""
        if use.receiver or use.in_block or use.kind not in _ACCESSES or not self._dialect.declared_results:
            return False
        return not any(entry.marks & Mark.ASTRAY for entry in self._lookup.namesakes(use.key).near(self._path, ()))

    def _may_call_a_variable(self, use: Use) -> bool:
        """Then the site is a read too, should a server say so."""
        namesakes = self._lookup.namesakes(use.key).near(self._path, ())
        return self._dialect.declared_results and any(entry.kind in VARIABLES for entry in namesakes)

    def _may_be_called(self, use: Use, variable: Meaning) -> bool:
        held = self._lookup.values.inside(variable, use.key)
        is_function = held is None or any(entry.kind == "type" for entry in held.entries)
        return is_function or any(self._call_operator(use, held))

    def _call_operator(self, use: Use, held: Meaning | None) -> Iterator[Site]:
        """The method that runs when a value of one of the project's types is called."""
        if held and held.container and self._dialect.call_operator:
            wanted = Wanted(self._dialect.call_operator, CALLABLES, use.count)
            if (found := self._lookup.member(self._path, held, wanted)) and found.entries:
                site = self._site(use, "call", self._verdict(found, CALLABLES), found.entries[0])
                site.virtual, site.ask = True, False
                yield site
                if site.verdict.outcome == "resolved":
                    yield self._site(use, "dispatch", resolved("implicit-call", *site.verdict.targets))

    def _overridden(self, use: Use) -> Verdict:
        lookup, found = self._lookup, []
        wanted = Wanted(use.key, VARIABLES if use.label == "field" else CALLABLES)
        inner = instance_container(use.owner)
        starts = [lookup.types.lineage(b.container) for b in lookup.types.bases(inner) if b.container]
        for lineage in starts if use.owner == inner else [lookup.types.lineage(use.owner)[1:]]:
            above = (lookup.own(self._path, each, wanted) for each in lineage if self._may_override(use, each))
            if entry := self._overloads.overridden(use, [entry for own in above if own for entry in own.entries]):
                found.append(entry.id)
        return resolved("class-hierarchy", *dict.fromkeys(found)) if found else external("outside-base")

    def _may_override(self, use: Use, container: str) -> bool:
        """Where overriding is declared, a member without the word can only implement an interface's."""
        if not (self._dialect.explicit_overrides and use.tentative):
            return True
        base = self._lookup.holder(self._path, container)
        return base is not None and base.kind == "interface"

    def _import(self, number: int) -> Verdict:
        meaning = self._lookup.imported(self._path, number, None)
        file = self._lookup.file_named(self._path, number)
        if file and not (meaning and meaning.entries and self._lookup.head(self._path).imports[number].member):
            return resolved("import", file)
        if meaning is None:
            return unresolved("namespace")
        # An import of an overloaded name means all of them.
        if len({entry.path for entry in meaning.entries}) == 1:
            return resolved(meaning.evidence, *(entry.id for entry in meaning.entries))
        return self._verdict(meaning, frozenset(entry.kind for entry in meaning.entries) or HOLDERS)

    def _verdict(self, meaning: Meaning, kinds: frozenset[str], weights: dict[Entry, float] | None = None) -> Verdict:
        if meaning.outside is not None:
            name = plain(meaning.outside)
            verdict = unaccounted(name) if meaning.evidence == UNACCOUNTED else external(meaning.evidence, name)
            return verdict.doubted(meaning.doubts)
        entries = [entry for entry in meaning.entries if entry.kind in kinds]
        if len(entries) == 1 and not meaning.capped:
            return resolved(meaning.evidence, entries[0].id).doubted(meaning.doubts)
        if meaning.container and not meaning.entries and "module" in kinds:
            files = self._lookup.declarers(meaning.container) or ()
            return resolved("import", *files) if len(files) == 1 else unresolved("namespace")
        if not entries:
            return unresolved("variable-value" if meaning.entries else "namespace")
        here = Surroundings(self._path, self._lookup.imported_files(self._path))
        odds = {entry.id: here.nearness(entry.path) * (weights[entry] if weights else 1) for entry in entries}
        verdict = ranked("several-definitions", odds)
        return replace(verdict, capped=verdict.capped or meaning.capped)

    def _site(self, use: Use, kind: SiteKind, verdict: Verdict, target: Entry | None = None) -> Site:
        site = Site(kind, use.line, use.column, use.name, use.source, verdict)
        site.tentative = use.tentative or (use.kind in _ACCESSES and kind != "call")
        if kind == "call" and use.arguments:
            site.arguments = _as_taken(use, use.arguments, target)
        return site


def _as_taken(use: Use, given: Arguments, target: Entry | None) -> Arguments:
    """The arguments as the target's parameters see them, where the language moves some."""
    slots = target.slots if target else None
    count, keywords, spread = given.count, given.keywords, given.spread
    if use.trailing:
        # It goes to the last parameter, past any defaults.
        is_known = slots and count + len(keywords) < len(slots) and slots[-1].parameter.passing == "either"
        keywords += (slots[-1].parameter.name,) if slots and is_known else ()
        count, spread = count + (slots is not None and not is_known), spread or slots is None
    if (
        target
        and slots is not None
        and target.extends
        and target.most != len(slots)
        and names_its_receiver(use, target)
    ):
        count = max(0, count - 1)
    ways = {slot.parameter.passing for slot in slots or ()}
    if keywords and slots and ways <= {"position", "rest"}:
        count, keywords = count + 1, ()  # They become one table.
    return Arguments(count, keywords, spread)


def _among_overloads(found: Meaning | None) -> Meaning | None:
    is_callable = found and any(entry.kind in CALLABLES for entry in found.entries)
    return found._replace(evidence="overloaded-name") if found and is_callable else found
