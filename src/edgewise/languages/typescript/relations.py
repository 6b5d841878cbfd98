"""How two types relate: whether one fits the other, and what that implies for a type parameter."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator

from edgewise.binding.flow import UNKNOWN, Flow
from edgewise.binding.project import remembered
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript import values as v
from edgewise.languages.typescript.members import Members
from edgewise.languages.typescript.values import LIBRARY, Instance, Place, Value

Fit = bool | None
"""None where it cannot be told."""

_DEPTH = 3
_MOST_COMPARED = 6
_LOOSE_KINDS = {"sum": ("string", "number"), "enum": ("string", "number")}


class Relations(Members):
    @abstractmethod
    def result(self, signature: Place) -> Flow: ...

    def signatures(self, value: Value, constructs: bool = False) -> tuple[Place, ...]:
        if isinstance(value, v.Signatures):
            return () if constructs else value.places
        if isinstance(value, v.Both):
            return tuple(place for part in value.parts for place in self.signatures(part, constructs))
        if isinstance(value, v.Free):
            return tuple(place for each in self.bound_of(value).values for place in self.signatures(each, constructs))
        found = (
            self.lookup(value, t.CONSTRUCT if constructs else t.CALL, value) if isinstance(value, Instance) else None
        )
        return tuple(place for place in found.places if isinstance(self.at(place), t.Function)) if found else ()

    def all_fit(self, given: Flow, wanted: Flow, depth: int = _DEPTH) -> Fit:
        if v.ANY in wanted.values:
            return True
        values = [value for value in given.values if value != v.NULL] or given.values
        fits = [self.fits_any(value, wanted, depth) for value in values]
        return _every([*fits, None] if given.open else fits)

    def fits_any(self, value: Value, wanted: Flow, depth: int = _DEPTH) -> Fit:
        fits = [self.fits(value, each, depth) for each in wanted.values]
        return True if True in fits else None if wanted.open or None in fits else False

    @remembered()
    def fits(self, value: Value, wanted: Value, depth: int) -> Fit:
        if value == wanted or wanted == v.ANY:
            return True
        if isinstance(wanted, v.Free):
            bound = self.bound_of(wanted)
            return self.fits_any(value, bound, depth) if self.at(wanted).constraint else True
        if isinstance(wanted, v.Both):
            return _every(self.fits(value, part, depth) for part in wanted.parts)
        if isinstance(value, v.Free):
            return self.all_fit(self.bound_of(value), v.only(wanted), depth)
        if value == v.ANY or isinstance(value, v.Outside):
            return None
        if isinstance(wanted, v.Simple):
            simple = next((part for part in v.parts_of(value) if isinstance(part, v.Simple)), None)
            return simple is not None and _simple_fits(simple, wanted)
        if value == v.NULL:
            return False
        if isinstance(wanted, v.Signatures):
            return bool(self.signatures(value))
        if isinstance(wanted, v.Row):
            return isinstance(value, v.Row) and (len(value.items) == len(wanted.items) or None)
        if isinstance(wanted, Instance):
            return self._fits_shape(value, wanted, depth)
        if isinstance(value, v.Simple):
            return None if value.kind == "RegExp" else False
        return None

    def _fits_shape(self, value: Value, wanted: Instance, depth: int) -> Fit:
        shape = self.at(wanted)
        if seen := self.seen_as(value, wanted):
            given = wanted.setting.given
            pairs = (
                (seen.setting.given.get(key), each) for key, each in given.items() if key[1] in shape.type_parameters
            )
            if all(ours == theirs for ours, theirs in pairs):
                return True
            if not depth:
                return None
            arguments = (
                (self.evaluate(seen.path, ref, seen.setting), self.evaluate(wanted.path, ref, wanted.setting))
                for ref in shape.type_parameters
            )
            # An argument that is not worked out is taken to fit, as the types' names agree.
            return all(self.all_fit(ours, theirs, depth - 1) is not False for ours, theirs in arguments)
        if wanted.path == LIBRARY:
            if shape.name == "Function":
                return bool(self.signatures(value)) or isinstance(value, v.Static)
            return shape.name == "Object" or (shape.name in ("Iterable", "String") and None)
        required = self.required(wanted)
        if isinstance(value, v.Simple | v.Signatures) and not required and shape.members:
            return False
        fits: list[Fit] = []
        for name in required:
            if name in (t.CALL, t.CONSTRUCT):
                if not self.signatures(value, name == t.CONSTRUCT) and not isinstance(value, v.Static):
                    return False
                continue
            found = self.member(value, name)
            if found is None or (not found.places and isinstance(value, v.Simple | v.Row)):
                return False
            if not found.places:
                fits.append(None)
            elif (depth and len(required) <= _MOST_COMPARED) or (depth == _DEPTH and self._is_literal(wanted, name)):
                fits.append(self.all_fit(self.declared(found), self.read(v.only(wanted), name), depth - 1) is not False)
        return _every(fits)

    def _is_literal(self, value: Instance, name: str) -> bool:
        found = self.member(value, name)
        if not found or not found.places:
            return False
        first = found.places[0]
        return isinstance(self.term(first.path, getattr(self.at(first), "declared", 0)), t.Primitive)

    @remembered(())
    def required(self, value: Instance) -> tuple[str, ...]:
        """The names of the members that every value of a type has."""
        optional: dict[str, bool] = {}
        for each in self.ancestors(value):
            if isinstance(each, Instance) and each.path != LIBRARY:
                for name, refs in self.at(each).members.items():
                    optional.setdefault(name, not refs or getattr(self.term(each.path, refs[0]), "optional", False))
        return tuple(
            name for name, may_lack in optional.items() if not may_lack and name not in (t.INDEX, "constructor")
        )

    def implied(self, wanted: Flow, given: Flow, parameter: tuple[str, int], depth: int = _DEPTH) -> Iterator[Flow]:
        """What a type parameter must be for `given` to fit `wanted`, in which it is free."""
        naked = False
        others = []
        for part in (part for value in wanted.values for part in v.parts_of(value)):
            if isinstance(part, v.Free):
                naked |= (part.path, part.ref) == parameter
            elif not isinstance(part, v.Simple | v.Outside):
                others.append(part)
        for part in others if depth else ():
            for value in given.values:
                for flow in self._implied_inside(part, value, parameter, depth - 1):
                    naked = False
                    yield flow
        if naked and (given.values or given.open):
            yield given

    def _implied_inside(self, wanted: Value, value: Value, parameter: tuple[str, int], depth: int) -> Iterator[Flow]:
        if isinstance(wanted, v.Row) and isinstance(value, v.Row):
            for ours, theirs in zip(wanted.items, value.items, strict=False):
                yield from self.implied(self.force(ours), self.force(theirs), parameter, depth)
        elif isinstance(wanted, v.Signatures):
            for signature in self.signatures(value)[-1:]:
                yield from self._implied_by_signature(wanted.places[0], signature, parameter, depth)
        elif isinstance(wanted, Instance):
            yield from self._implied_by_shape(wanted, value, parameter, depth)

    def _implied_by_signature(
        self, wanted: Place, given: Place, parameter: tuple[str, int], depth: int
    ) -> Iterator[Flow]:
        theirs = self.at(given).parameters
        for position, ref in enumerate(self.at(wanted).parameters):
            expected = self.evaluate(wanted.path, ref, wanted.setting)
            if self.term(wanted.path, ref).rest:
                row = v.Row(tuple(Place(given.path, each, given.setting) for each in theirs[position:]))
                yield from self.implied(expected, v.only(row), parameter, 0)
            elif position < len(theirs) and self.term(given.path, theirs[position]).declared:
                yield from self.implied(
                    expected, self.evaluate(given.path, theirs[position], given.setting), parameter, depth
                )
        expected = self.result(wanted)
        if self._may_mention(expected, parameter):
            yield from self.implied(expected, self.result(given), parameter, depth)

    def _implied_by_shape(
        self, wanted: Instance, value: Value, parameter: tuple[str, int], depth: int
    ) -> Iterator[Flow]:
        shape = self.at(wanted)
        if shape.kind != "literal" and (seen := self.seen_as(value, wanted)):
            for ref in shape.type_parameters:
                expected = self.evaluate(wanted.path, ref, wanted.setting)
                if self._may_mention(expected, parameter):
                    yield from self.implied(expected, self.evaluate(seen.path, ref, seen.setting), parameter, depth)
            return
        if (wanted.path == LIBRARY and shape.kind != "literal") or (
            shape.kind != "literal" and not shape.type_parameters
        ):
            return
        for constructs in (False, True):
            for signature in self.signatures(wanted, constructs)[:1]:
                if constructs and isinstance(value, v.Static):
                    made = v.only(Instance(value.path, value.ref, value.setting))
                    yield from self.implied(self.result(signature), made, parameter, depth)
                for given in self.signatures(value, constructs)[-1:]:
                    yield from self._implied_by_signature(signature, given, parameter, depth)
        for name in [name for name in shape.members if name not in (t.CALL, t.CONSTRUCT)][:_MOST_COMPARED]:
            expected = self.read(v.only(wanted), name)
            if self._may_mention(expected, parameter) and self.member(value, name):
                yield from self.implied(expected, self.read(v.only(value), name), parameter, depth)

    @staticmethod
    def _may_mention(flow: Flow, parameter: tuple[str, int]) -> bool:
        return any(
            (each.path, each.ref) == parameter
            if isinstance(each, v.Free)
            else not isinstance(each, v.Simple | v.Outside)
            for each in flow.values
        )

    def conditional(self, path: str, term: t.Conditional, setting: v.Setting) -> Flow:
        subject, pattern = self.evaluate(path, term.subject, setting), self.evaluate(path, term.pattern, setting)
        named = self.term(path, term.subject)
        distributes = isinstance(named, t.Reference) and isinstance(self.term(path, named.name), t.TypeParameter)
        flows = [UNKNOWN] if subject.open else []
        for value in subject.values:
            fit = self.fits_any(value, pattern) if not isinstance(value, v.Free) else None
            if fit is None:
                flows.append(
                    v.only(value)
                    if isinstance(value, v.Free) and term.subject in (term.then, term.otherwise)
                    else UNKNOWN
                )
                continue
            pairs = [(named.name, v.only(value))] if distributes else []
            for ref in term.inferred if fit else ():
                pairs.append((ref, next(self.implied(pattern, v.only(value), (path, ref)), UNKNOWN)))
            flows.append(self.evaluate(path, term.then if fit else term.otherwise, setting.extended(path, pairs)))
        return v.joined(flows).through(max(subject.step, v.INFERRED if path != LIBRARY else 0))


def _simple_fits(value: v.Simple, wanted: v.Simple) -> Fit:
    if value.kind != wanted.kind:
        return None if wanted.kind in _LOOSE_KINDS.get(value.kind, ()) else False
    return wanted.text is None or value.text == wanted.text or (value.text is None and None)


def _every(fits: Iterable[Fit]) -> Fit:
    listed = list(fits)
    return False if False in listed else None if None in listed else True
