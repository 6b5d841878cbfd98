"""Follows an expression step by step, by declared types and by what is plainly assigned or returned.

This is no type checker. What a library's collection or a type parameter gives is taken from custom, with a doubt.
"""

from collections.abc import Sequence
from typing import Protocol

from edgewise.binding.doubts import Doubt
from edgewise.binding.project import Project, remembered
from edgewise.languages.generic.dialect import Dialect
from edgewise.languages.generic.imports import Layout
from edgewise.languages.generic.meanings import FROM_LIBRARY, UNACCOUNTED, Meaning
from edgewise.languages.generic.namesakes import Namesakes
from edgewise.languages.generic.shapes import (
    ARRAY,
    CALLABLES,
    EACH,
    ELEMENT,
    FUNCTION,
    HOLDERS,
    MODULE,
    NULL,
    PERHAPS,
    ROOT,
    SELF,
    SUPER,
    TYPE_VARIABLE,
    TYPES,
    UNKNOWN,
    VALUE,
    VARIABLES,
    Called,
    Entry,
    Expression,
    Interface,
    Mark,
    Step,
    Typed,
    Wanted,
    instance_container,
    key_of,
    static_container,
)

_CALLED = CALLABLES | TYPES
_NAMED = VARIABLES | HOLDERS


class Types(Protocol):
    def bases(self, container: str) -> tuple[Meaning, ...]: ...
    def outside_bases(self, container: str) -> tuple[Meaning, ...]: ...


class Names(Protocol):
    """The lookups that evaluation needs. They need it in turn, to find bases and imports."""

    project: Project[Layout, Interface]

    @property
    def types(self) -> Types: ...
    def namesakes(self, key: str) -> Namesakes: ...
    def declarers(self, namespace: str) -> tuple[str, ...] | None: ...
    def bare(self, path: str, scope: str, owner: str, wanted: Wanted) -> Meaning | None: ...
    def member(self, path: str, holder: Meaning, wanted: Wanted, *, constructs: bool = True) -> Meaning | None: ...
    def module(self, path: str, key: str, by_alias: bool) -> Meaning | None: ...


class Evaluation:
    def __init__(self, names: Names, dialect: Dialect) -> None:
        self.project = names.project
        self._names = names
        self._dialect = dialect

    @remembered()
    def evaluate(self, path: str, scope: str, owner: str, expression: Expression) -> Meaning | None:
        """The container or the outside name whose members follow an expression."""
        head, steps = expression[0], expression[1:]
        if head == TYPE_VARIABLE:
            bound = self.evaluate(path, scope, owner, steps) if steps and isinstance(steps[0], Typed) else None
            return bound and bound.through("declared-type", Doubt.TYPE_VARIABLE.value)
        if head in (ROOT, MODULE):
            holder = self._names.module(path, key_of(steps[0]), head == MODULE) if steps else None
            steps = steps[1:]
        else:
            holder = self._first(path, scope, owner, head, steps)
        for step in steps:
            holder = holder and self._step(path, scope, holder, step)
        return holder

    def wanted(self, step: str | Called) -> Wanted:
        is_sorted = self._dialect.separate_names and not self._dialect.uniform_access
        if isinstance(step, Called):
            return Wanted(step.key, _CALLED if is_sorted else None, step.count)
        return Wanted(step, _NAMED if is_sorted or (self._dialect.separate_statics and step[0].isupper()) else None)

    def inside(self, meaning: Meaning | None, key: str, receiver: Meaning | None = None) -> Meaning | None:
        """Where the members of what a name means are: in a type or module, or in the type of a value."""
        if meaning is None or not meaning.entries:
            return meaning
        holders = tuple(entry for entry in meaning.entries if entry.kind in HOLDERS and not entry.type)
        if holders and len({entry.inner for entry in holders}) == 1:
            return meaning._replace(entries=holders, container=holders[0].inner)
        if receiver and receiver.container and all(entry.type == (SELF,) for entry in meaning.entries):
            return receiver._replace(container=instance_container(receiver.container)).as_value("declared-type")
        found = {self._held(entry, key) for entry in meaning.entries}
        held = found.pop() if len(found) == 1 and not meaning.capped else None
        return held and held.after(meaning)

    def _first(self, path: str, scope: str, owner: str, head: Step, steps: Sequence[Step]) -> Meaning | None:
        if isinstance(head, Typed):
            return self._typed(path, scope, head)
        if head == SELF:
            return Meaning("own-class", container=owner, is_value=True) if owner else None
        if head == SUPER:
            return next((base.through("class-hierarchy") for base in self._names.types.bases(owner)), None)
        if head in (UNKNOWN, NULL, FUNCTION):
            return None
        key = key_of(head)
        found = self._names.bare(path, scope, owner, self.wanted(head))
        if found and found.outside is None:
            return self._result(path, scope, found, head, None)
        # An undefined name that is written like a type is a library's. Any other may be an undeclared variable.
        if not found and self._is_foreign_type(key):
            if self._dialect.top_level == "file-name" and steps and self._names.declarers(key_of(steps[0])):
                return Meaning("namespace", container="")
            found = Meaning("outside-type", outside=key)
        if isinstance(head, str):
            return found
        if found and (key[0].isupper() and not self._dialect.generic_arity):
            return found.as_value("")._replace(element=self._named(path, scope, head))
        return self._from_library(path, scope, head) if found or not self._names.namesakes(key).entries else None

    def _step(self, path: str, scope: str, holder: Meaning, step: Step) -> Meaning | None:
        if step == VALUE:
            # A variable that was assigned a class stands for that class.
            return (
                holder.through("assignment-flow")
                if holder.outside is None
                else holder.as_value("")._replace(is_value=holder.is_value)
            )
        if step == PERHAPS:
            return holder._replace(doubts=holder.doubts | Doubt.NARROWING.value)
        if step in (ELEMENT, EACH):
            return self._element(holder, step == EACH)
        assert not isinstance(step, Typed)
        key = key_of(step)
        if key == self._dialect.class_member and holder.container:
            return holder._replace(container=static_container(holder.container), entries=())
        found = self._names.member(path, holder, self.wanted(step)) if holder.outside != "" else None
        if found and found.outside is None:
            return self._result(path, scope, found, step, holder)
        if key in self._dialect.identity_members:
            return holder
        if holder.container is not None:
            bases = self._names.types.outside_bases(holder.container)
            if not bases:
                return self._named(path, scope, step)
            holder = bases[0]._replace(element=next((base.element for base in bases if base.element), None))
        elif found and not holder.is_value and (self._dialect.constructs(key) or isinstance(step, str)):
            # A nested type or namespace, or an instance of one. A constant is taken to be of the library's types.
            if self._dialect.constructs(key):
                return holder.as_value("")
            if key[0].isupper() or holder.evidence != "outside-type":
                return found
        if holder.element and key in self._dialect.element_members:
            return self._element(holder, is_loop=False)
        if holder.element and key in self._dialect.same_members:
            return holder._replace(outside=ARRAY, doubts=holder.doubts | Doubt.LIBRARY_TYPE.value)
        return self._from_library(path, scope, step)

    def _result(self, path: str, scope: str, found: Meaning, step: Step, receiver: Meaning | None) -> Meaning | None:
        """What it gives to read or call the project's own definitions."""
        key, entries = key_of(step), found.entries
        if entries and all(entry.type[:1] == (TYPE_VARIABLE,) for entry in entries):
            is_generic = entries[0].marks & Mark.GENERIC
            given = self._named(path, scope, step) if is_generic else self._type_argument(receiver, entries[0])
            if given:
                return given.through("inferred-type", Doubt.TYPE_VARIABLE.value | found.doubts)
        held = self.inside(found, key, receiver)
        is_made = all(entry.kind in HOLDERS for entry in entries) and (
            isinstance(step, Called) or self._dialect.constructs(key)
        )
        if held and entries and is_made:
            return held._replace(is_value=True, element=self._named(path, scope, step))
        return held or self._named(path, scope, step)

    def _type_argument(self, receiver: Meaning | None, member: Entry) -> Meaning | None:
        """The last type argument of the type that declares a member."""
        if receiver is None or receiver.container is None:
            return None
        holders = (receiver, *self._names.types.bases(receiver.container))
        return next((each.element for each in holders if each.container == member.container or each.element), None)

    def _element(self, holder: Meaning, is_loop: bool) -> Meaning | None:
        if holder.container is not None:
            element = holder.element or next(
                (b.element for b in self._names.types.outside_bases(holder.container)), None
            )
        elif is_loop and any(word in (holder.outside or "") for word in ("Dictionary", "Map")):
            return holder  # A pair, whose value is the element.
        else:
            element = holder.element
        if element is None:
            return None if holder.container else FROM_LIBRARY
        return element.through("container-flow", holder.doubts | Doubt.LIBRARY_TYPE.value * (holder.outside != ARRAY))

    def _from_library(self, path: str, scope: str, step: Step) -> Meaning:
        return self._named(path, scope, step) or FROM_LIBRARY

    def _named(self, path: str, scope: str, step: Step) -> Meaning | None:
        """By custom, a call that names a type gives a value of it."""
        found = self.evaluate(path, scope, "", step.named) if isinstance(step, Called) and step.named else None
        return found and found.through("inferred-type", Doubt.TYPE_VARIABLE.value)

    def _typed(self, path: str, scope: str, typed: Typed) -> Meaning | None:
        kinds = HOLDERS if self._dialect.separate_names else None
        first, *rest = typed.keys
        if first in self._dialect.top_types:
            return None
        if first == ARRAY or first in self._dialect.primitives:
            holder: Meaning | None = Meaning("outside-type", outside=first)
        elif first == ROOT:
            holder = self._names.module(path, rest.pop(0), False)
        else:
            holder = self.inside(self._names.bare(path, scope, "", Wanted(first, kinds)), first)
            if not holder and (self._is_foreign_type(first) or (rest and self._dialect.separate_names)):
                holder = Meaning("outside-type", outside=first)
        for key in rest:
            holder = holder and self.inside(self._names.member(path, holder, Wanted(key, kinds), constructs=False), key)
        if holder is None:
            return None
        element = self.evaluate(path, scope, "", typed.element) if typed.element else holder.element
        return holder.as_value("declared-type")._replace(element=element)

    def _is_foreign_type(self, key: str) -> bool:
        if key in self._dialect.primitives:
            return True
        is_own = any(e.kind in HOLDERS or not self._dialect.separate_names for e in self._names.namesakes(key).entries)
        return key[0].isupper() and len(key) > 1 and not is_own

    @remembered()
    def _held(self, entry: Entry, key: str) -> Meaning | None:
        if (
            entry.kind not in CALLABLES
            and not self._dialect.separate_names
            and self._names.declarers(entry.inner) is not None
        ):
            return Meaning("scope", (entry,), entry.inner)  # A table that functions were put into.
        found = None
        if entry.type:
            found = self.evaluate(entry.path, entry.scope, entry.container, entry.type)
        if found is None and entry.kind in CALLABLES and self._dialect.constructs(key):
            return Meaning("declared-type", container=instance_container(entry.container), is_value=True)
        if found is None or found.evidence == UNACCOUNTED:
            return found
        if entry.kind in HOLDERS:
            return found._replace(is_value=False)  # another name for a type
        is_inferred = entry.marks & Mark.INFERRED
        evidence = (
            "declared-type" if not is_inferred else "return-flow" if entry.kind in CALLABLES else "attribute-flow"
        )
        return found.through(evidence)
