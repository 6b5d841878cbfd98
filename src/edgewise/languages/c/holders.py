"""Which functions a call through a pointer may run: those that are stored where the pointer came from."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from edgewise.binding.sites import Verdict
from edgewise.languages.c import shapes
from edgewise.languages.c.conversions import fits
from edgewise.languages.c.index import closeness
from edgewise.languages.c.records import Records
from edgewise.languages.c.shapes import Entry, Slot
from edgewise.languages.c.view import View

_MOST_SLOTS = 200
_MOST_UNTYPED = 2000
"""Of the stores into fields of one name whose struct is not written out, only so many are examined."""


class _Source(NamedTuple):
    """A slot, with the file that names it."""

    slot: Slot
    path: str


class Holders:
    def __init__(self, view: View, records: Records) -> None:
        self._view, self._index, self._records = view, view.index, records
        self.verdict = cache(self._verdict)
        self._functions = cache(self._functions_named)

    def of_variable(self, variable: Entry, count: int) -> Verdict | None:
        """Within its class, C++ names a field as it does a variable."""
        slots = [Slot("name", variable.name)]
        if variable.flags & shapes.MEMBER and variable.scope:
            slots.append(Slot("field", variable.name, owner=variable.scope[-1]))
        return self.verdict(tuple(slots), count)

    def _verdict(self, slots: tuple[Slot, ...], count: int) -> Verdict | None:
        """On a call with this many arguments, or -1. None if no function is seen to reach it."""
        waiting = [_Source(slot, self._view.path) for slot in slots]
        seen, is_capped = set(waiting), False
        functions: dict[str, None] = {}
        for source in waiting:
            if named := self._functions(source):
                functions |= dict.fromkeys(each.id for each in named if count < 0 or fits(each, count))
                continue
            further = (each for each in self._stored_in(source) if each not in seen)
            for each in islice(further, _MOST_SLOTS + 1 - len(seen) if len(seen) <= _MOST_SLOTS else 0):
                seen.add(each)
                waiting.append(each)
            has_more = source.slot.kind == "field" and len(self._untyped_stores(source.slot)) > _MOST_UNTYPED
            is_capped = is_capped or has_more or len(seen) > _MOST_SLOTS
        if not functions:
            return None
        evidence = "callable-flow" if all(slot.kind in ("parameter", "result") for slot in slots) else "table-entry"
        return Verdict("resolved", evidence, tuple(sorted(functions)), capped=is_capped)

    def _functions_named(self, source: _Source) -> list[Entry]:
        """The functions that a name means in its file: the file's own, or else the nearest."""
        slot, path = source
        if slot.kind != "name":
            return []
        entries = self._index.private(path, slot.name) or [
            each for group in self._index.groups(slot.name) for each in group
        ]
        if any(each.kind == "variable" and each.path == path for each in entries):
            return []
        bodies = [each for each in entries if each.kind == "function" and each.flags & shapes.HAS_BODY]
        if not bodies and not any(each.flags & shapes.INTERNAL for each in entries):
            # The file has only declared it.
            bodies = [
                each
                for group in self._index.groups(slot.name)
                for each in group
                if each.kind == "function" and each.flags & shapes.HAS_BODY
            ]
        bodies = [each for each in bodies if _is_meant(each, slot, path)]
        nearness = {each: (each.path == path, closeness(path, each.path)) for each in bodies}
        nearest = max(nearness.values(), default=None)
        return [each for each in bodies if nearness[each] == nearest]

    def _stored_in(self, source: _Source) -> Iterator[_Source]:
        slot, path = source
        if slot.kind == "field":
            yield from self._stored_in_field(slot)
            return
        is_private = self._is_private(path, slot.name)
        for other, _, value in self._index.stores(slot.key):
            if other == path or not (is_private or self._is_private(other, slot.name)):
                yield _Source(value, other)
        if slot.kind == "name":
            # In C++ this may be a field, which others fill through its object.
            fields = [
                each
                for each in self._view.in_sight(slot.name)
                if each.kind == "variable" and each.flags & shapes.MEMBER
            ]
            yield from (
                _Source(Slot("field", slot.name, owner=each.scope[-1]), path) for each in fields[:1] if len(fields) == 1
            )

    def _is_private(self, path: str, name: str) -> bool:
        return any(entry.flags & shapes.INTERNAL for entry in self._index.private(path, name))

    def _stored_in_field(self, slot: Slot) -> Iterator[_Source]:
        holder = self._records.holder_of(slot)
        record = holder.record if holder and holder.record else self._likely_holder(slot)
        owners = [record.name, *self._index.aliases(record.name)] if record else [slot.owner] if not slot.path else []
        keys = [Slot("field", name, owner=owner).key for owner in owners for name in self._spellings(record, slot.name)]
        stores: Iterable[tuple[str, Slot, Slot]] = (
            store for key in dict.fromkeys(keys) for store in self._index.stores(key)
        )
        for path, _, value in stores:
            # A struct of a source file is not that of the same name in another.
            if record is None or shapes.is_header(record.path) or path == record.path or path in self._view.paths:
                yield _Source(value, path)
        is_only = self._has_one_field(slot.name)
        for path, place, value in islice(self._untyped_stores(slot), _MOST_UNTYPED):
            other = None if is_only else self._records.holder_of(place)
            if is_only or (record and other and other.record and other.record.id == record.id):
                yield _Source(value, path)

    def _untyped_stores(self, field: Slot) -> list[tuple[str, Slot, Slot]]:
        return self._index.stores(Slot("field", field.name).key)

    def _spellings(self, record: Entry | None, name: str) -> list[str]:
        """A field goes by its name, and in an initialiser also by its position."""
        if record is None:
            return [name]
        if record.fields is None:
            declared = self._view.declared_in(record.path, name, (*record.scope, record.name))
            return [name, *(f"#{entry.required}" for entry in declared if entry.kind == "variable")]
        active = self._records.in_order(record)
        return [name, f"#{active.index(name)}"] if name in active else [name]

    def _likely_holder(self, slot: Slot) -> Entry | None:
        """A class of C++ by its last name, or else the only struct in sight with such a field."""
        if slot.owner and not slot.path:
            return next((entry for entry in self._view.in_sight(slot.owner) if entry.kind == "class"), None)
        field = self._records.guess(slot.name, "")[1]
        found = self._records.of_type(shapes.Type(field.owner)) if field else None
        return found.record if found else None

    def _has_one_field(self, name: str) -> bool:
        in_structs = sum(map(len, islice(self._index.fields(name).values(), 2)))
        in_classes = (each for group in self._index.groups(name) for each in group if each.kind == "variable")
        return in_structs + len(list(islice(in_classes, 2))) <= 1


def _is_meant(function: Entry, slot: Slot, path: str) -> bool:
    """A method is named with its class, except in that class's own files."""
    owners = (*function.scope, *function.qualifier)
    if slot.owner:
        return slot.owner in owners
    is_method = function.flags & shapes.MEMBER or function.qualifier
    return not is_method or function.path == path
