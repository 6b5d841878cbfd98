"""C++ name lookup: through classes and their bases, namespaces, using-directives and aliases."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from edgewise.languages.c import shapes
from edgewise.languages.c.records import Records
from edgewise.languages.c.shapes import Context, Entry, Scope, Type
from edgewise.languages.c.typenames import spelled
from edgewise.languages.c.values import (
    DEPENDENT,
    DOUBTFUL,
    INFERRED,
    NUMBERS,
    Value,
    is_in_standard,
    library_member,
)
from edgewise.languages.c.view import View

TYPE_KINDS = frozenset(("class", "enum", "alias", "forward", "namespace", "using"))
_ANY_KINDS = TYPE_KINDS | {"function", "variable"}
_MOST_DEPTH = 24
_MOST_ARGUMENTS = 60


class Place(NamedTuple):
    """Where a name is looked up. `bindings` are the template parameters in force, with their types if known."""

    scope: Scope
    bindings: tuple[tuple[str, Value | None], ...] = ()
    owner: Value | None = None


@dataclass(eq=False)
class Found:
    """`owner` is the class in which the entries were found. `unseen` says that no visible file declares them.

    With no entries, `outside` is the base or the qualifier, not of the project, that may have the name.
    """

    entries: list[Entry]
    owner: Value | None = None
    unseen: bool = False
    outside: Value | None = None

    @cached_property
    def kinds(self) -> frozenset[str]:
        return frozenset(entry.kind for entry in self.entries)

    @cached_property
    def has_virtual(self) -> bool:
        return any(entry.flags & shapes.VIRTUAL for entry in self.entries)


NOTHING = Found([])


class Scopes:
    """Serves one file, and keeps its results for that file only."""

    def __init__(self, view: View, records: Records) -> None:
        self._view, self._records = view, records
        self._usings: dict[Scope, list[Type]] = {}
        for path in view.paths:
            for scope, named in view.index.head(path).usings:
                self._usings.setdefault(scope, []).append(named)
        self._nominated: dict[Scope, list[Scope]] = {}
        self._classes: dict[Scope, Entry | None] = {}
        self._bases: dict[Value, list[Value | None]] = {}
        self._found: dict[tuple[Place, Type, bool], Found] = {}
        self._types: dict[tuple[Place, Type], Value | None] = {}
        self._in_namespaces: dict[tuple[tuple[Scope, ...], str, frozenset[str], bool], Found | None] = {}
        self._members: dict[tuple[Value, str, frozenset[str]], Found] = {}
        self._depth = 0
        self._used: list[Scope] = []
        self._used = self._nominations(())[1:]
        self._classes.clear()

    def place(self, context: Context) -> tuple[Place, Value | None]:
        """The place of a context's steps, and the class of its `this`."""
        scope = context.scope
        bindings = tuple((name, DEPENDENT) for name in context.template)
        if context.qualifier:
            named = None
            for name in context.qualifier:
                named = Type(name, owner=named)
            found = self.lookup(Place(scope), named or shapes.UNKNOWN, types=True)
            owner = self.value_of(found, Place(scope), named or shapes.UNKNOWN) if found.entries else None
            head = owner.head if owner else found.entries[0] if found.entries else None
            scope = inside(head) if isinstance(head, Entry) else scope
        record = self._class_at(scope)
        if context.local:
            # The function's own types were entered under the scope as written.
            self._nominated.setdefault(context.local, self._nominated_by(context.local))
            scope = context.local if context.local[:-1] == scope else (*scope, "", *context.local)
        return Place(scope, bindings), own_value(record)._replace(const=context.const) if record else None

    def lookup(self, place: Place, named: Type, types: bool) -> Found:
        key = place, named, types
        if key not in self._found:
            self._found[key] = NOTHING
            if self._depth < _MOST_DEPTH:
                self._depth += 1
                self._found[key] = self._lookup(place, named, TYPE_KINDS if types else _ANY_KINDS)
                self._depth -= 1
        return self._found[key]

    def _lookup(self, place: Place, named: Type, kinds: frozenset[str]) -> Found:
        name, owner = named.name, named.owner
        if owner is None:
            return self._unqualified(place, name, kinds)
        if not owner.name:
            return self._in_namespace((), name, kinds, False) or self._in_namespace((), name, kinds, True) or NOTHING
        around = self.lookup(place, owner, types=True)
        value = self.value_of(around, place, owner)
        if value and isinstance(value.head, Entry) and value.head.kind == "namespace":
            scope = inside(value.head)
            found = self._in_namespace(scope, name, kinds, False) or self._in_namespace(scope, name, kinds, True)
            return found or Found([], outside=Value("::".join(scope)))
        if value and isinstance(value.head, Entry):
            found = self.member(value._replace(pointers=0), name, kinds)
            # A class of the project has no member from outside, unless through a base.
            return found if found.entries or found.outside else Found([], outside=DEPENDENT.at_most(DOUBTFUL))
        return Found([], outside=value)

    def _unqualified(self, place: Place, name: str, kinds: frozenset[str]) -> Found:
        if any(name == parameter for parameter, _ in place.bindings):
            return Found([], outside=DEPENDENT)
        outside = None
        scopes = _outwards(place.scope)
        for scope in scopes if self._view.is_named(name) else ():
            if record := self._class_at(scope):
                is_owner = place.owner and place.owner.head is record
                found = self.member(place.owner if place.owner and is_owner else own_value(record), name, kinds)
                if found.entries:
                    return _with_outside(found, outside)
                outside = outside or (found.outside if found.outside != DEPENDENT else None)
            elif in_namespace := self._in_namespace(scope, name, kinds, False):
                return _with_outside(in_namespace, outside)
        for scope in scopes if self._view.is_named(name) else ():
            if in_namespace := self._in_namespace(scope, name, kinds, True):
                return _with_outside(in_namespace, outside)
        return Found([], outside=outside)

    def _in_namespace(self, scope: Scope, name: str, kinds: frozenset[str], unseen: bool) -> Found | None:
        key = tuple(self._nominations(scope)), name, kinds, unseen
        if key not in self._in_namespaces:
            self._in_namespaces[key] = self._in_any_of(*key)
        return self._in_namespaces[key]

    def _in_any_of(self, scopes: tuple[Scope, ...], name: str, kinds: frozenset[str], unseen: bool) -> Found | None:
        view = self._view
        entries: list[Entry] = []
        for each in scopes:
            if unseen:
                others = view.unseen(name, each, kinds - {"forward"}).items()
                weights = {e: weight for e, weight in others if e.kind != "class" or shapes.is_header(e.path)}
                nearest = max(weights.values(), default=0)
                paths = {entry.path for entry, weight in weights.items() if weight == nearest}
                entries += [entry for entry in weights if entry.path in paths and self._may_be_meant(entry)]
            else:
                entries += [entry for entry in view.seen(name, each) if entry.kind in kinds]
        entries = [entry for entry in entries if not entry.flags & shapes.MEMBER]
        return self._expanded(Found(entries, None, unseen), kinds) if entries else None

    def _may_be_meant(self, entry: Entry) -> bool:
        """A source file whose headers are all known cannot mean a declaration in another one."""
        return not self._view.sees_all or entry.kind != "variable"

    def _nominations(self, scope: Scope) -> list[Scope]:
        if scope not in self._nominated:
            self._nominated[scope] = [scope]
            self._nominated[scope] = self._nominated_by(scope)
        return self._nominated[scope]

    def _in_full(self, scope: Scope) -> Scope:
        """Under `using namespace n`, `class A::B {...}` is entered without the `n` that `A` stands in."""
        seen = self._view.seen
        if not scope or not self._used or seen(scope[0]):
            return scope
        return next((used + scope for used in self._used if seen(scope[0], used)), scope)

    def _nominated_by(self, scope: Scope) -> list[Scope]:
        """A namespace, and those that its using-directives bring in."""
        scopes = list(dict.fromkeys((scope, self._in_full(scope))))
        for current in scopes:
            for named in self._usings.get(current, ()):
                if named == shapes.GLOBAL:
                    scopes += [] if () in scopes else [()]
                    continue
                # Not through the kept results: they would miss the directives that are not yet followed.
                found = self._lookup(Place(current), named, TYPE_KINDS)
                value = self.value_of(found, Place(current), named) if found.entries else None
                if value and isinstance(value.head, Entry) and inside(value.head) not in scopes:
                    scopes.append(inside(value.head))
                    self._nominated[scope] = scopes
        return scopes

    def _expanded(self, found: Found, kinds: frozenset[str]) -> Found:
        """With using-declarations followed, and forward declarations replaced by the class."""
        if all(entry.kind not in ("using", "forward") for entry in found.entries):
            return found
        entries = [entry for entry in found.entries if entry.kind not in ("using", "forward")]
        outside, owner = None, found.owner
        for entry in found.entries:
            if entry.kind == "using" and entry.type:
                further = self.lookup(self.place_of(entry, found.owner), entry.type, types=kinds is TYPE_KINDS)
                owner = owner if entries else further.owner
                entries += [each for each in further.entries if each not in entries]
                outside = further.outside
                if not further.entries and self._view.odds(entry.guard) == 1:
                    # The library's is in use, and the project's own stands in for it elsewhere.
                    entries = [each for each in entries if self._view.odds(each.guard) == 1]
            elif entry.kind == "forward" and not any(each.kind == "class" for each in entries):
                record = self._class_at(inside(entry))
                entries += [record] if record else []
                outside = Value("::".join(entry.scope)).at_most(DOUBTFUL) if not record else None
        return Found(entries, owner, found.unseen, None if entries else outside)

    def _class_at(self, scope: Scope) -> Entry | None:
        if scope not in self._classes:
            weights = self._classes_named(scope) if scope else {}
            self._classes[scope] = max(weights, key=lambda entry: weights[entry], default=None)
        return self._classes[scope]

    def _classes_named(self, scope: Scope) -> dict[Entry, float]:
        view, outer, name = self._view, scope[:-1], scope[-1]
        seen = view.seen(name, outer)
        if in_sight := {entry: view.odds(entry.guard) for entry in seen if entry.kind == "class"}:
            return in_sight
        if any(entry.kind == "namespace" for entry in seen):
            return {}
        # Under `using namespace`, the class may have been entered with or without the start of its scope.
        shorter = [outer[len(used) :] for used in self._used if outer[: len(used)] == used and len(outer) > len(used)]
        for places in ([self._in_full(scope)[:-1]], shorter):
            if found := {entry: 1.0 for place in places for entry in view.seen(name, place) if entry.kind == "class"}:
                return found
        return {
            entry: weight * view.odds(entry.guard) for entry, weight in view.unseen(name, outer, ("class",)).items()
        }

    def namespace_of(self, entry: Entry) -> Scope:
        scope = entry.scope
        while self._class_at(scope):
            scope = scope[:-1]
        return scope

    def member(self, owner: Value, name: str, kinds: frozenset[str] = _ANY_KINDS, depth: int = 0) -> Found:
        """A member of a class or of its bases. The class's own name is one too."""
        key = owner, name, kinds
        found = self._members.get(key) or self._member(owner, name, kinds, depth)
        # While a class's bases are being looked up, their members are missed.
        if found.entries:
            self._members[key] = found
        return found

    def _member(self, owner: Value, name: str, kinds: frozenset[str], depth: int) -> Found:
        record = owner.head
        if not isinstance(record, Entry) or depth > _MOST_DEPTH:
            return Found([], outside=owner)
        if name == record.name:
            return Found([record], owner)
        if entries := [e for e in self._view.declared_in(record.path, name, inside(record)) if e.kind in kinds]:
            return self._expanded(Found(entries, owner), kinds)
        has_plain_fields = record.fields is not None or record.macros
        if has_plain_fields and "variable" in kinds and (field := self._records.field(record, name)):
            entry = Entry("variable", name, field.id, record.path, shapes.MEMBER, type=field.type, scope=inside(record))
            return Found([entry], owner)
        outside = None
        for base in self.bases(owner):
            found = self.member(base, name, kinds, depth + 1) if base else Found([], outside=DEPENDENT)
            if found.entries:
                return found
            outside = outside or found.outside
        if "function" in kinds and (entries := self._view.defined_outside(record, name)):
            return Found(entries, owner)
        return Found([], outside=outside)

    def bases(self, owner: Value) -> list[Value | None]:
        record = owner.head
        if not isinstance(record, Entry) or not record.bases:
            return []
        if owner not in self._bases:
            self._bases[owner] = []
            place = self.place_of(record, None)._replace(bindings=_bound(record, owner))
            found = (self.type(place, base) for base in record.bases)
            self._bases[owner] = [b and b._replace(const=owner.const).at_most(owner.certainty) for b in found]
        return self._bases[owner]

    def ancestors(self, owner: Value) -> list[Value]:
        """Nearest first. Each class comes once, so cycles and diamonds end."""
        found, heads = [owner], {owner.head}
        for each in found:
            for base in self.bases(each):
                if base and base.head not in heads:
                    heads.add(base.head)
                    found.append(base)
        return found[1:]

    def constructors(self, owner: Value, depth: int = 0) -> list[tuple[Entry, Value]]:
        record = owner.head
        if not isinstance(record, Entry) or depth > _MOST_DEPTH:
            return []
        entries = self._view.declared_in(record.path, record.name.partition("<")[0], inside(record))
        found = [(entry, owner) for entry in entries if entry.kind == "constructor"]
        for entry in entries:
            if entry.kind == "using" and entry.type and entry.type.owner:
                base = self.type(self.place_of(entry, owner), entry.type.owner)
                found += self.constructors(base, depth + 1) if base else []
        return found

    def place_of(self, entry: Entry, owner: Value | None, given: tuple[Value | None, ...] = ()) -> Place:
        """Where an entry's own types are looked up. `given` are its template arguments, as far as they are known."""
        bindings = tuple(zip(entry.template, (*given, *[None] * len(entry.template)), strict=False))
        if owner and isinstance(owner.head, Entry):
            bindings += _bound(owner.head, owner)
        # A nested class does not carry the arguments of the template around it.
        for length in range(len(entry.scope) - bool(owner), 0, -1):
            record = self._class_at(entry.scope[:length])
            if record is None:
                break
            bindings += tuple((name, None) for name in record.template)
        return Place(entry.scope, bindings, owner)

    def type(self, place: Place, written: Type | None) -> Value | None:
        if written is None or written.name in ("?", "auto"):
            return None
        key = place, written
        if key not in self._types:
            self._types[key] = None
            if written.name in NUMBERS and not self._view.is_named(written.name):
                value: Value | None = Value(NUMBERS[written.name])
            else:
                bare = Type(written.name, owner=written.owner, arguments=written.arguments)
                value = self.value_of(self.lookup(place, bare, types=True), place, bare)
            if value and (written.pointers or written.const):
                const = value.const or (written.const and not value.pointers)
                value = value._replace(pointers=value.pointers + written.pointers, const=const)
            self._types[key] = value
        return self._types[key]

    def value_of(self, found: Found, place: Place, named: Type) -> Value | None:
        """The type that a looked-up name stands for."""
        if self._depth >= _MOST_DEPTH:
            return None
        self._depth += 1
        value = self._value_of(found, place, named)
        self._depth -= 1
        return value if value is None or _size(value) <= _MOST_ARGUMENTS else value._replace(arguments=())

    def _value_of(self, found: Found, place: Place, named: Type) -> Value | None:
        arguments = tuple(self.type(place, each) for each in named.arguments)
        if not found.entries:
            return self._outside_value(found.outside, place, named, arguments)
        odds = {entry: self._view.odds(entry.guard) for entry in found.entries if entry.kind in TYPE_KINDS}
        if not odds:
            return None
        entry = max(odds, key=lambda each: (odds[each], each.kind != "alias"))
        is_one_of_several = len(odds) > 1 and entry.kind != "namespace" and bool(entry.guard)
        certainty = DOUBTFUL if found.unseen and entry.kind != "namespace" else INFERRED * is_one_of_several
        if entry.kind == "alias":
            value = self.type(self.place_of(entry, found.owner, arguments), entry.type)
            return value and value.at_most(certainty)
        if found.owner and found.owner.head is entry and not arguments:
            return found.owner._replace(const=False)
        if entry.template and self._is_specialised(entry):
            exact = [each for each in self._view.seen(spelled(named), entry.scope) if not each.template]
            entry, certainty = (exact[0], INFERRED) if exact else (entry, DOUBTFUL)
        return Value(entry, arguments, certainty=certainty)

    def _is_specialised(self, template: Entry) -> bool:
        view, name, scope = self._view, template.name, template.scope
        return any(e.kind == "specialised" for e in view.seen(name, scope)) or bool(
            view.unseen(name, scope, ("specialised",))
        )

    def _outside_value(
        self, outside: Value | None, place: Place, named: Type, arguments: tuple[Value | None, ...]
    ) -> Value | None:
        name = named.name
        if name in ("basic_string", "basic_string_view") and arguments and arguments[0] and arguments[0].head == "char":
            return Value(f"std::{name.removeprefix('basic_')}")
        if not named.owner:
            for parameter, value in place.bindings:
                if parameter == name:
                    return value and (value if value == DEPENDENT else value.at_most(INFERRED))
            if name in NUMBERS:
                return Value(NUMBERS[name])
            return Value(f"std::{name}" if is_in_standard(name) else name, arguments)
        if outside is None or outside.head == DEPENDENT.head:
            return outside if named.owner.name else Value(name, arguments)
        if name in NUMBERS:
            return Value(NUMBERS[name])
        if outside.arguments:
            return library_member(outside, name)
        return Value(f"{outside.head}::{name}", arguments, certainty=outside.certainty)


def _with_outside(found: Found, outside: Value | None) -> Found:
    return found if found.outside == outside else replace(found, outside=outside)


def inside(entry: Entry) -> Scope:
    return (*entry.scope, entry.name)


def own_value(record: Entry) -> Value:
    """A class as its own members see it."""
    return Value(record, (DEPENDENT,) * len(record.template))


def _bound(record: Entry, owner: Value) -> tuple[tuple[str, Value | None], ...]:
    given = owner.arguments if "<" not in record.name or DEPENDENT in owner.arguments else ()
    return tuple(zip(record.template, (*given, *[None] * len(record.template)), strict=False))


def _outwards(scope: Scope) -> list[Scope]:
    """An empty name separates a function's real scope from that of its own types."""
    if "" in scope:
        return [scope[scope.index("") + 1 :], *_outwards(scope[: scope.index("")])]
    return [scope[:length] for length in range(len(scope), -1, -1)]


def _size(value: Value) -> int:
    return 1 + sum(_size(each) for each in value.arguments if each)
