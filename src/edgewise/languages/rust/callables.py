"""Which functions a value may be: those that are stored where it came from."""

from collections.abc import Iterable, Iterator
from itertools import islice

from edgewise.binding.project import remembered
from edgewise.binding.sites import Verdict
from edgewise.languages.rust import shapes, stores
from edgewise.languages.rust.declared import Types
from edgewise.languages.rust.impls import Impls, behind_references
from edgewise.languages.rust.items import Target, in_project
from edgewise.languages.rust.position import Origin
from edgewise.languages.rust.shapes import Handle, Store, Term

_MOST_FUNCTIONS = 200
_MOST_PLACES = 40


class Callables:
    def __init__(self, types: Types, impls: Impls) -> None:
        self.project = types.project
        self._types, self._items, self._impls = types, types.items, impls

    def verdict(self, origins: Iterable[Origin], count: int) -> Verdict | None:
        """On a call with this many arguments. None if no function is seen to reach it."""
        return self._verdict(tuple(islice(origins, _MOST_FUNCTIONS + 1)), count)

    @remembered()
    def _verdict(self, origins: tuple[Origin, ...], count: int) -> Verdict | None:
        waiting = list(origins)
        seen, functions, from_table = set(waiting), list[str](), False
        for origin in waiting:
            if origin.kind == "function":
                functions += [self._items[origin.item].id] if len(self._items[origin.item].inputs) == count else []
            elif len(seen) - len(functions) <= _MOST_FUNCTIONS + _MOST_PLACES:
                further = [each for each in self._held(origin)[: _MOST_FUNCTIONS + 1] if each not in seen]
                from_table |= bool(further) and self._items.kind(origin.item) != "function"
                seen.update(further)
                waiting += further
        if not functions:
            return None
        evidence, is_capped = "table-entry" if from_table else "callable-flow", len(seen) > _MOST_FUNCTIONS
        return Verdict("resolved", evidence, tuple(sorted(functions[:_MOST_FUNCTIONS])), capped=is_capped)

    @remembered()
    def _held(self, place: Origin) -> list[Origin]:
        item = self._items[place.item]
        if place.kind == "field":
            key = stores.field_key(place.detail)
        elif place.kind == "parameter":
            key = stores.parameter_key(item.name, int(place.detail))
        else:
            key = stores.result_key(item)
        fitting = [(scope, store) for scope, store in self._items.stores(key) if self._is_into(place, scope, store)]
        return list(dict.fromkeys(origin for scope, store in fitting for origin in self._stored(scope, store)))

    def _is_into(self, place: Origin, scope: Handle, store: Store) -> bool:
        """Whether a store under the place's name is into the place itself. With no owner, the name must be unique."""
        if place.kind == "result":
            return True
        if store.owner is not None:
            return self.item_at(scope, store.owner, is_type=place.kind == "field") == place.item
        if place.kind == "field":
            return self._fields_named(place.detail) in ([], [place.item])
        function = self._items[place.item]
        methods = [each for _, posted in self.project.posted(shapes.METHODS, function.name) for each in posted]
        is_only = (
            sum(not each.implements for each in methods) <= 1 and function.name not in self._items.standard_methods
        )
        return function.takes_self and is_only

    def _stored(self, scope: Handle, store: Store) -> Iterator[Origin]:
        if store.function is None:
            yield Origin("parameter", scope, str(store.position))
        elif store.function.form == "field":
            name = store.function.names[0]
            yield from (Origin("field", owner, name) for owner in self._fields_named(name)[:_MOST_PLACES])
        elif item := self.item_at(scope, store.function):
            kind = self._items.kind(item)
            if kind in ("function", "constant"):
                yield Origin("function" if kind == "function" else "result", item)

    def _fields_named(self, name: str) -> list[Handle]:
        """The structs with a field of this name that may hold a function."""
        return self._items.listed(f"holder {name}")

    def item_at(self, scope: Handle, path: Term, is_type: bool = False) -> Handle | None:
        """The project's item at a path, without inference."""
        if path.form != "path":
            return None
        owner: Target
        if path.names[0] == "Self":
            owner, used = behind_references(self._types.own_type(scope)).head, 1
        else:
            found, used = self._types.names.walk(scope, path.names, "type" if is_type else "value")
            if found is None or isinstance(found.target, str):
                return None
            is_alias = self._items.kind(found.target) == "alias"
            owner = self._types.declared(found.target).head if is_alias else found.target
        if isinstance(owner, str) or not in_project(owner) or len(path.names) - used > 1:
            return None
        if used == len(path.names):
            return owner
        members = [member for family in self._impls.members(owner, path.names[-1]) for _, member in family.pairs]
        found_members = self._items.named(owner, path.names[-1]) or members
        return found_members[0] if len(found_members) == 1 and in_project(found_members[0]) else None
