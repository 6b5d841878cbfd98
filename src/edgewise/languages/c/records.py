"""The structs of C as one file sees them, and their fields."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from edgewise.binding.namesakes import Namesake, Surroundings, examined, guess
from edgewise.binding.sites import Verdict, resolved
from edgewise.languages.c.shapes import Entry, Field, Guard, Slot, Type
from edgewise.languages.c.view import MACROS, View

_EVIDENCE = ("declared-type", "inferred-type", "macro-type", "only-field", "inactive-definition")
"""For a field, by how its struct was found, strongest first."""
_MOST_ALIASES = 8
_LAST_PARAMETER = Slot("parameter", "")
_MOST_ELSEWHERE = 40
_MOST_NAMESAKES = 200


class Struct(NamedTuple):
    """A value's struct. Without a `record` it is none of the project's. `dimensions` counts for initialisers only."""

    record: Entry | None
    evidence: str = "declared-type"
    dimensions: int = 0


OUTSIDE = Struct(None)


class Records:
    """Where a method returns None, the type is unknown."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._named = cache(self._struct_named)
        self.of_type = cache(self._of_type)
        self.of_name = cache(self._of_name)
        self.field = cache(self._field)
        self.guess = cache(self._guess)
        self._namesakes = cache(self._read_namesakes)

    def _of_type(self, written: Type | None, evidence: str = "declared-type") -> Struct | None:
        """`evidence` is that for the type itself."""
        found = self._named(written.name, 0) if written and written.name != "?" else None
        if found is None or written is None or found.record is None:
            return found
        return Struct(found.record, _weaker(found.evidence, evidence), written.pointers)

    def _struct_named(self, name: str, depth: int) -> Struct | None:
        view = self._view
        entries = [entry for entry in view.seen(name) if entry.kind in ("class", "alias", "enum", *MACROS, "setting")]
        evidence = "declared-type"
        if all(entry.kind == "alias" and entry.type and entry.type.name == name for entry in entries):
            # The struct's definition may be beyond sight.
            weights = {} if view.sees_all else view.unseen(name, (), ("class", "alias"))
            entries, evidence = sorted(weights, key=lambda entry: -weights[entry]), "inferred-type"
        entries = [entry for entry in entries if not (entry.kind == "alias" and entry.type and entry.type.name == name)]
        if not entries:
            return OUTSIDE
        best = max(entries, key=lambda entry: (view.odds(entry.guard), entry.kind == "class"))
        if view.odds(best.guard) < 1:
            # The usual platform may have a struct of this name itself.
            evidence = "inactive-definition"
        elif len({(entry.path, entry.guard) for entry in entries}) > 1:
            evidence = "inferred-type"
        if best.kind in ("class", "enum"):
            return Struct(best, evidence)
        meant = (
            best.type.name if best.kind == "alias" and best.type else best.value.removeprefix("struct ").rstrip(" *")
        )
        found = self._named(meant, depth + 1) if depth < _MOST_ALIASES and meant not in ("", "?") else None
        return found and found._replace(evidence=_weaker(found.evidence, evidence))

    def _of_name(self, name: str, depth: int = 0) -> Struct | None:
        """The struct of a variable, or that which a function or a macro gives."""
        view, kinds = self._view, ("variable", "function", *MACROS)
        entries = [entry for entry in view.seen(name) if entry.kind in kinds] or list(view.unseen(name, (), kinds))
        if not entries:
            return None
        best = max(entries, key=lambda entry: (view.odds(entry.guard), entry.kind in MACROS))
        if best.kind not in MACROS:
            return self.of_type(best.type, "declared-type" if best.path in view.paths else "inferred-type")
        found = self._given_by(best, depth + 1) if depth < _MOST_ALIASES else None
        return found._replace(evidence=_weaker(found.evidence, "macro-type")) if found and found.record else None

    def _given_by(self, macro: Entry, depth: int) -> Struct | None:
        for slot in macro.gives:
            if slot.kind == "field":
                whole = self.holder_of(slot, depth)
                return self.step(whole, slot.name) if slot.name else whole
            callees = [entry for entry in self._view.seen(slot.name) if entry.kind == "macro"]
            if not any(each.gives[-1:] == (_LAST_PARAMETER,) for each in callees):
                return self.of_name(slot.name, depth) if slot.name else None
        return None

    def _field(self, record: Entry, name: str, here: Guard = ()) -> Field | None:
        """A name like `#2` means the field at that position."""
        if record.fields is None and (own := self._of_class(record, name)):
            return own
        if name.startswith("#"):
            names = self.in_order(record)
            return self.field(record, names[int(name[1:])]) if int(name[1:]) < len(names) else None
        if record.fields and name in record.fields and f"{name}'" not in record.fields:
            return record.fields[name]
        found = list(self._all_named(record, name, set()))
        return max(found, key=lambda each: self._view.odds(each[1], here))[0] if found else None

    def in_order(self, record: Entry) -> list[str]:
        """The fields that an initialiser fills one by one. Nothing, if a macro adds some in between."""
        if any(macro.fields for used in record.macros for macro in self._view.seen(used)):
            return []
        return [name for name, field in (record.fields or {}).items() if self._view.odds(field.guard) == 1]

    def _all_named(self, holder: Entry, name: str, seen: set[Entry]) -> Iterator[tuple[Field, Guard]]:
        """Its own, and those of the macros that stand in it, each with its conditions."""
        seen.add(holder)
        key = name
        while holder.fields and key in holder.fields:
            yield holder.fields[key], holder.fields[key].guard
            key += "'"
        for used in holder.macros if key == name else ():
            for macro in self._view.seen(used):
                if macro.fields is not None and macro not in seen:
                    yield from ((field, macro.guard + guard) for field, guard in self._all_named(macro, name, seen))

    def _of_class(self, record: Entry, name: str) -> Field | None:
        """C may include a header that reads as C++."""
        for entry in self._view.declared_in(record.path, name, (*record.scope, record.name)):
            if entry.kind == "variable" and entry.type:
                return Field(entry.id, entry.type, record.name)
        return None

    def _guess(self, name: str, receiver_name: str) -> tuple[Verdict | None, Field | None]:
        """For a receiver of unknown type. Also gives the field, if only one is in sight."""
        view, (fields, is_in_sight, is_capped) = self._view, self._namesakes(name)
        if len(fields) == 1 and is_in_sight:
            return resolved("only-field", fields[0][1].id), fields[0][1]
        if not fields and not is_capped:
            return None, None
        here = Surroundings(view.path, view.paths)
        nearest = examined(here, receiver_name, fields, lambda each: (each[0], each[1].owner))
        namesakes = [Namesake(field.id, path, field.owner, fits=view.odds(field.guard) == 1) for path, field in nearest]
        return guess(here, receiver_name, namesakes, capped=is_capped or len(nearest) < len(fields)), None

    def _read_namesakes(self, name: str) -> tuple[list[tuple[str, Field]], bool, bool]:
        """The fields of a name with their paths, whether they are in sight, and whether there are more."""
        view, by_path = self._view, self._view.index.fields(name)
        paths = in_sight = sorted(by_path.keys() & view.paths.keys())
        if not in_sight and not view.sees_all:
            if len(by_path) > _MOST_ELSEWHERE:
                return [], False, True
            paths = list(by_path)
        fields = [(path, field) for path in paths for field in by_path[path]]
        return fields[:_MOST_NAMESAKES], bool(in_sight), len(fields) > _MOST_NAMESAKES

    def holder_of(self, slot: Slot, depth: int = 0) -> Struct | None:
        """The struct that a field's slot lies in."""
        if not slot.owner and not slot.path:
            return None
        found = self.of_type(Type(slot.owner)) if slot.owner else self.of_name(slot.path[0], depth)
        for name in slot.path if slot.owner else slot.path[1:]:
            found = self.step(found, name)
        return found

    def step(self, whole: Struct | None, name: str, here: Guard = ()) -> Struct | None:
        """The struct of a field, or of an initialiser's part."""
        if whole is None:
            field = None if name.startswith("#") else self.guess(name, "")[1]
            return self.of_type(field.type, "only-field") if field else None
        if whole.record is None:
            return whole
        if whole.dimensions and name.startswith("#"):
            return whole._replace(dimensions=whole.dimensions - 1)
        field = self.field(whole.record, name, here)
        return self.of_type(field.type, whole.evidence) if field else None


def _weaker(one: str, other: str) -> str:
    return max(one, other, key=_EVIDENCE.index)
