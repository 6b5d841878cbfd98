"""Finds what a C++ method overrides."""

from collections.abc import Iterator
from functools import cache

from edgewise.binding.sites import Verdict, external, resolved
from edgewise.languages.c import shapes
from edgewise.languages.c.scopes import Scopes, inside
from edgewise.languages.c.shapes import Entry
from edgewise.languages.c.values import DEPENDENT, Value
from edgewise.languages.c.view import View, by_signature, most_alike, signature

_MOST_COMPARED = 64


class Overrides:
    def __init__(self, view: View, scopes: Scopes) -> None:
        self._view, self._scopes = view, scopes
        self._methods = cache(self._read_methods)

    def verdict(self, method: Entry, owner: Value) -> Verdict | None:
        """A method may override one of each base."""
        verdicts = list(self._in_each_base(method, owner))
        targets = dict.fromkeys(target for each in verdicts if each.outcome == "resolved" for target in each.targets)
        return resolved("class-hierarchy", *targets) if targets else next(iter(verdicts), None)

    def _in_each_base(self, method: Entry, owner: Value) -> Iterator[Verdict]:
        for base in self._scopes.bases(owner):
            line = [base, *self._scopes.ancestors(base)] if base else []
            alike = [found for each in line if (found := self._same_in(each, method, owner))]
            if any(each.flags & shapes.VIRTUAL for each in alike):
                yield resolved("class-hierarchy", next(iter(self._view.bodies(alike[0]))))
            elif method.flags & shapes.OVERRIDE:
                outside = next((each.head for each in line if isinstance(each.head, str)), DEPENDENT.head)
                yield external("outside-base", None if outside == DEPENDENT.head else f"{outside}::{method.name}")

    def _same_in(self, base: Value, method: Entry, owner: Value) -> Entry | None:
        """The base's own method with the same parameters, which may be spelled otherwise."""
        if not isinstance(base.head, Entry):
            return None
        methods, table = self._methods(base.head, f"~{base.head.name}" if method.name.startswith("~") else method.name)
        if same := table.get(signature(method)):
            return same[0]
        for other in most_alike(method, methods[:_MOST_COMPARED]):
            own = self._types(method, owner)
            if method.flags & shapes.OVERRIDE or (own is not None and own == self._types(other, base)):
                return other
        return None

    def _types(self, method: Entry, owner: Value) -> list[tuple[Entry | str, int]] | None:
        """None if that of any parameter is unknown."""
        place = self._scopes.place_of(method, owner)
        found = [self._scopes.type(place, each) for each in method.parameters]
        return [(each.head, each.pointers) for each in found if each] if all(found) else None

    def _read_methods(self, record: Entry, name: str) -> tuple[list[Entry], dict[tuple[object, ...], list[Entry]]]:
        methods = [
            entry for entry in self._view.declared_in(record.path, name, inside(record)) if entry.kind == "function"
        ]
        return methods, by_signature(methods)
