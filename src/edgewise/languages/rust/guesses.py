"""Verdicts on a method or a field that inference did not find."""

from collections.abc import Sequence
from functools import cache

from edgewise.binding.namesakes import Namesake, Surroundings, examined, guess
from edgewise.binding.sites import Verdict, external, ranked, unresolved
from edgewise.languages.rust import shapes
from edgewise.languages.rust.declared import REFERENCES, Type, Types
from edgewise.languages.rust.items import in_project
from edgewise.languages.rust.members import is_in_scope
from edgewise.languages.rust.names import PRIMITIVES
from edgewise.languages.rust.position import Position
from edgewise.languages.rust.shapes import Member

# The outline names the standard methods that carry types. These are frequent too.
_COMMON = frozenset(
    "clear clone_from contains_key extend_from_slice finish kind push_str reserve reverse sort source swap "  # noqa: SIM905
    "truncate".split()
)
_WIDE_TRAITS = ("std::iter::", "std::io::")
"""The outline lists only some of the methods of these."""

_MOST_NAMESAKES = 200

_Posted = Sequence[tuple[str, Member]]


class Guesses:
    def __init__(self, types: Types, at: Position) -> None:
        self._types, self._items, self._at = types, types.items, at
        self._path = at.frame.scope[0]
        self._posted = cache(self._read_posted)

    def is_project_method(self, name: str) -> bool:
        return bool(self._types.project.posted(shapes.METHODS, name))

    def is_common(self, name: str) -> bool:
        return name in _COMMON or name in self._items.standard_methods

    def missed(self, steps: list[Type], name: str, spelled: str, count: int | None, *, whole: bool) -> Verdict:
        """For a method that none of the receiver's types is known to have. `whole` says that they all are known.

        `spelled` is the receiver's name, and `count` is of a method call's arguments, or None for a path.
        """
        if not whole or not steps:
            return self._method(name, spelled, count)
        frame, items, last = self._at.frame, self._items, steps[-1]
        # A macro may have written the impl, and then the trait's own item is the nearest symbol.
        declared = [each for each in items.listed(f"trait {name}") if in_project(each)]
        if visible := [each for each in declared if is_in_scope(frame.solver, frame.scope, items.above(each))]:
            return ranked("trait-item", dict.fromkeys(map(items.name_of, visible), 1.0), 2.0 * ("::" in last.head))
        is_ours = self.is_project_method(name)
        if in_project(last.head):
            traits = [trait for trait in frame.solver.impls.by_trait(last.head) if trait]
            if any(isinstance(each, str) or items.name_of(each).startswith(_WIDE_TRAITS) for each in traits):
                return external("outside-base")
            return self._method(name, spelled, count) if is_ours else unresolved("undefined-name")
        # A type that is not in the outline may dereference to its argument.
        inner = [frame.solver.peeled(each) for each in last.arguments] if "::" in last.head else []
        if is_ours and count is not None and any(each is None or in_project(each.head) for each in inner):
            return self._method(name, spelled, count)
        named = next((step for step in steps if step.head not in REFERENCES), last)
        has_name = named is last and (last.head in PRIMITIVES or "::" in items.name_of(last.head))
        spelling = f"{items.name_of(last.head)}::{name}" if has_name else None
        return external("outside-type" if is_ours else "foreign-name", spelling)

    def field(self, name: str, spelled: str) -> Verdict | None:
        """None if no struct of the project has such a field."""
        candidates, is_capped = self._candidates(name, True, None, spelled)
        if not candidates and not is_capped:
            return None
        namesakes = [Namesake(field.id, path, field.type_name, in_test=field.in_test) for path, field in candidates]
        return guess(self._surroundings(), spelled, namesakes, capped=is_capped)

    def _method(self, name: str, spelled: str, count: int | None) -> Verdict:
        candidates, is_capped = self._candidates(name, False, count, spelled)
        if not candidates and not is_capped:
            return external("foreign-name")
        # Where one trait declares the method, that declaration stands for all its impls.
        declared = [each for each in self._items.listed(f"trait {name}") if in_project(each)]
        root = self._items.name_of(declared[0]) if len(declared) == 1 else None
        namesakes = [
            Namesake(
                method.id,
                path,
                method.type_name,
                in_test=method.in_test,
                overrides=bool(root and method.implements),
                root=root if method.implements else None,
            )
            for path, method in candidates
        ]
        built_in = (0, 0) if is_capped or self.is_common(name) else None
        return guess(self._surroundings(), spelled, namesakes, built_in, capped=is_capped)

    def _surroundings(self) -> Surroundings:
        source = self._at.frame.source
        return Surroundings(self._path, in_test="test" in source, caller=source)

    def _candidates(self, name: str, is_field: bool, count: int | None, spelled: str) -> tuple[_Posted, bool]:
        """The members that are worth a look, and whether there are more."""
        posted, total = self._posted(name, is_field, count)
        nearest = examined(Surroundings(self._path), spelled, posted, lambda each: (each[0], each[1].type_name))
        return nearest, len(nearest) < total

    def _read_posted(self, name: str, is_field: bool, count: int | None) -> tuple[_Posted, int]:
        """The nearest of the members that this file can reach, and the number of all."""
        folder, here = self._path.rpartition("/")[0], Surroundings(self._path)
        posted = [
            (path, member)
            for path, members in self._types.project.posted(shapes.FIELDS if is_field else shapes.METHODS, name)
            if self._types.modules.is_reachable(folder, path.rpartition("/")[0])
            for member in members
            if count in (None, member.arity)
        ]
        return sorted(posted, key=lambda each: -here.nearness(each[0]))[:_MOST_NAMESAKES], len(posted)
