"""Finds a member on a value, and the types that a value derives from."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

from edgewise.binding.flow import UNKNOWN, Flow, Step
from edgewise.binding.project import remembered
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript import values as v
from edgewise.languages.typescript.names import Names, merged
from edgewise.languages.typescript.terms import Ref
from edgewise.languages.typescript.values import BARE, LIBRARY, Found, Instance, Place, Setting, Value

_DOUBTFUL = Found(evidence="unknown-receiver")
_MOST_ANCESTORS = 64


class Members(Names):
    @abstractmethod
    def declared(self, found: Found) -> Flow:
        """The value of what a name or a member stands for."""

    def member(self, value: Value, name: str) -> Found | None:
        """None if the value is known to lack it."""
        if isinstance(value, v.Outside):
            return v.outside(value.name and f"{value.name}.{name}", "outside-type")
        found: Found | None = self._member(value, name)
        return found

    @remembered()
    def _member(self, value: Value, name: str) -> Found | None:
        if name == "constructor" and isinstance(value, Instance) and self.at(value).kind == "class":
            # This is the class as a value, and not its method of that name.
            return Found((), v.only(v.Static(value.path, value.ref, value.setting)), step=Step.ATTRIBUTE)
        found = self.lookup(value, name, value)
        if found and found.places:
            return found
        fallback = self.lookup(self.built_in("Object"), name, value) if name in _OF_EVERY_OBJECT else None
        return found or fallback or (self.lookup(value, t.INDEX, value) if name not in (t.CALL, t.CONSTRUCT) else None)

    def lookup(self, value: Value, name: str, this: Value) -> Found | None:
        if isinstance(value, Instance):
            return self._on_instance(value, name, this)
        if isinstance(value, v.Static):
            return self._on_static(value, name)
        if isinstance(value, v.Module):
            return self.exported(value.path, name, "value")
        if isinstance(value, v.Signatures):
            return self._on_function(value, name)
        if isinstance(value, v.Both):
            findings = [self.lookup(part, name, this) for part in value.parts]
            found = merged(
                [each for each in findings if each and each.places and each.places[0].path != LIBRARY] or findings
            )
            return (
                found._replace(step=v.INFERRED)
                if found and sum(bool(each and each.places) for each in findings) > 1
                else found
            )
        if isinstance(value, v.Free):
            bounds = [each for each in self.bound_of(value).values if each != v.NULL]
            return merged([self.lookup(each, name, this) for each in bounds]) if bounds else _DOUBTFUL
        if isinstance(value, v.Mapping):
            return self._on_mapping(value, name)
        if isinstance(value, v.Row):
            return self.lookup(self.as_array(value), name, this)
        if isinstance(value, v.Outside):
            return self.member(value, name) if name != t.INDEX else None
        assert isinstance(value, v.Simple)
        if value.kind in ("string", "sum", "enum"):
            return self.lookup(self.built_in("String"), name, this)
        return (
            _DOUBTFUL
            if value == v.ANY
            else v.outside(f"{value.kind[0].upper()}{value.kind[1:]}.{name}", "outside-type")
        )

    def _on_instance(self, value: Instance, name: str, this: Value) -> Found | None:
        shape = self.at(value)
        if refs := shape.members.get(name):
            setting = value.setting
            if this != value and shape.kind != "object":
                setting = setting.extended(value.path, [(value.ref, v.only(this))])
            return Found(tuple(Place(value.path, ref, setting) for ref in refs))
        if value.path == LIBRARY:
            inherited = (self.lookup(base, name, this) for base in self.ancestors(value)[1:])
            found = next((each for each in inherited if each and each.places), None)
            return found or (v.outside(f"{shape.name or 'Object'}.{name}", "outside-type") if name != t.INDEX else None)
        if not shape.bases:
            if shape.kind != "class" and name in ("call", "apply", "bind") and t.CALL in shape.members:
                return self.lookup(self.built_in("Function"), name, this)
            return None
        return self.inherited(self.ancestors(value)[1:], name, this)

    def inherited(self, ancestors: Sequence[Value], name: str, this: Value) -> Found | None:
        beyond = None
        for base in ancestors:
            if isinstance(base, Instance) and base.path != LIBRARY and name not in self.at(base).members:
                continue
            found = self.lookup(base, name, this)
            if found and found.places:
                return found._replace(step=v.INFERRED) if beyond is _DOUBTFUL else found
            if found and beyond is not _DOUBTFUL:
                beyond = (
                    found
                    if found is _DOUBTFUL or not isinstance(base, v.Outside)
                    else beyond or found._replace(evidence="outside-base")
                )
        return beyond

    @remembered(())
    def ancestors(self, value: Instance) -> tuple[Value, ...]:
        """The value and all that it derives from, nearest first. `any` stands for a base that is unknown."""
        found: dict[object, Value] = {(value.path, value.ref): value}
        for ref in self.at(value).bases:
            flow = self.evaluate(value.path, ref, value.setting)
            for base in [part for each in flow.values if each != v.NULL for part in v.parts_of(each)] or [v.ANY]:
                for each in self.ancestors(base) if isinstance(base, Instance) else (base,):
                    found.setdefault((each.path, each.ref) if isinstance(each, Instance) else each, each)
        return tuple(found.values())[:_MOST_ANCESTORS]

    def _on_static(self, value: v.Static, name: str) -> Found | None:
        shape = self.at(value)
        if refs := shape.statics.get(name):
            return self.all_of(value.path, refs, "both" if shape.kind == "enum" else "value", value.setting)
        if shape.kind != "class" or name == t.INDEX:
            return None
        if name == "prototype":
            return Found((), v.only(Instance(value.path, value.ref, value.setting)))
        for ref in shape.parents:
            for parent in self.evaluate(value.path, ref, value.setting).values or (v.ANY,):
                if found := self.member(parent, name):
                    return found._replace(evidence="outside-base") if isinstance(parent, v.Outside) else found
        return self._of_functions(value, name)

    def _on_function(self, value: v.Signatures, name: str) -> Found | None:
        first = value.places[0]
        shape = self.at(first).shape
        if shape and (name == "prototype" or name in self.term(first.path, shape).statics):
            return self._on_static(v.Static(first.path, shape, first.setting), name)
        return self._of_functions(value, name)

    def _of_functions(self, value: Value, name: str) -> Found | None:
        found = self.lookup(self.built_in("Function"), name, value)
        return found if found and found.places else None

    def _on_mapping(self, value: v.Mapping, name: str) -> Found | None:
        """A member that is mapped from another type's keeps that one's declaration."""
        term, path = self.at(value), value.path
        key = v.STRING if name == t.INDEX else v.Simple("string", name)
        setting = value.setting.extended(path, [(term.parameter, v.only(key))])
        keys = self.term(path, term.keys)
        if isinstance(keys, t.Operation) and keys.operator == "keyof":
            source = self.evaluate(path, keys.operand, value.setting)
            if source.values and not any(self.member(each, name) for each in source.values if each != v.NULL):
                return None
        elif name != t.INDEX:
            allowed = self.evaluate(path, term.keys, value.setting)
            if not allowed.open and all(
                isinstance(k, v.Simple) and k.text not in (None, name) and k.kind != "enum" for k in allowed.values
            ):
                return None
        if term.renamed:
            renamed = self.evaluate(path, term.renamed, setting)
            if not renamed.values and not renamed.open:
                return None
        mapped = self.term(path, term.value)
        if isinstance(mapped, t.Index) and getattr(self.term(path, mapped.key), "name", 0) == term.parameter:
            sources = [each for each in self.evaluate(path, mapped.receiver, setting).values if each != v.NULL]
            if len(sources) == 1:
                return self.member(sources[0], name)
        return Found((Place(path, term.value, setting),), evidence="mapped")

    @remembered(UNKNOWN)
    def bound_of(self, value: v.Free) -> Flow:
        flow = self.evaluate(value.path, self.at(value).constraint, value.setting)
        bounds = (self.bound_of(each) if isinstance(each, v.Free) else v.only(each) for each in flow.values)
        return v.joined(bounds) if flow.values else UNKNOWN

    def read(self, receiver: Flow, name: str) -> Flow:
        """The value of a member. What lacks the member adds nothing, as a check will have ruled it out."""
        findings = [self.member(value, name) for value in receiver.values if value != v.NULL]
        flows = [self.declared(found) for found in findings if found]
        if not flows:
            return UNKNOWN
        flow = v.joined(flows)
        return Flow(flow.values, max(flow.step, receiver.step), flow.open or receiver.open)

    def element(self, container: Flow) -> Flow:
        """What iterating gives."""
        flows = [self._element(value) for value in container.values if value != v.NULL]
        flow = v.joined(flows) if flows else UNKNOWN
        return Flow(flow.values, max(flow.step, container.step), flow.open or container.open)

    @remembered(UNKNOWN)
    def _element(self, value: Value) -> Flow:
        if isinstance(value, v.Row):
            return v.joined(map(self.force, value.items)).through(Step.ELEMENT) if value.items else UNKNOWN
        if isinstance(value, v.Free):
            return self.element(self.bound_of(value))
        if isinstance(value, v.Simple):
            return v.only(v.STRING) if value.kind == "string" else UNKNOWN
        return self.argument_of(value, "Iterable") or UNKNOWN

    def argument_of(self, value: Value, name: str) -> Flow | None:
        """The type argument of a built-in type, if the value is of that type."""
        wanted = self.built_in(name)
        found = self.seen_as(value, wanted)
        return self.evaluate(LIBRARY, self.at(wanted).type_parameters[0], found.setting) if found else None

    def seen_as(self, value: Value, shape: Place) -> Instance | None:
        """The value as an instance of one of the shapes that it derives from."""
        for part in v.parts_of(self.as_array(value) if isinstance(value, v.Row) else value):
            for each in self.ancestors(part) if isinstance(part, Instance) else ():
                if isinstance(each, Instance) and each.ref == shape.ref and each.path == shape.path:
                    return each
        return None

    def as_array(self, row: v.Row) -> Instance:
        return self.built_in("Array", self._element(row))

    def built_in(self, name: str, *arguments: Any) -> Instance:
        ref = v.library().globals[name][0]
        pairs = zip(self.term(LIBRARY, ref).type_parameters, arguments, strict=False)
        return Instance(LIBRARY, ref, BARE[0].extended(LIBRARY, pairs))

    def applied(self, place: Place, parameters: list[Ref], arguments: Sequence[Any]) -> Setting:
        """The setting inside a generic declaration. Arguments that are left out take their defaults."""
        setting = place.setting.extended(place.path, zip(parameters, arguments, strict=False))
        for parameter in parameters[len(arguments) :]:
            default = self.term(place.path, parameter).default
            setting = setting.extended(
                place.path, [(parameter, Place(place.path, default, setting) if default else UNKNOWN)]
            )
        return setting


_OF_EVERY_OBJECT = frozenset(
    {"toString", "hasOwnProperty", "valueOf", "isPrototypeOf", "propertyIsEnumerable", "toLocaleString"}
)
