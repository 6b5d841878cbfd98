"""The rules for what runs because something holds it, as a type does its members and a framework its hooks."""

from collections.abc import Container
from functools import cache

from edgewise.query.change.selection.edges import EdgeRules
from edgewise.query.change.selection.gates import Gates
from edgewise.query.change.selection.logic import Reason, Rules
from edgewise.query.change.selection.program import (
    FUNCTIONS,
    File,
    Item,
    Program,
    held,
    hosting,
    named,
    reflecting,
)
from edgewise.query.hierarchy import TYPES, VALUES, Hierarchy, closure

_NAMED = "the name of {} is used where the graph cannot tell what it means"
_UNNAMED = "{} may be called by the language, a library or the runner, so all that uses its type counts"
_DECORATED = "{} is handed to a decorator, so all that loads its file counts"
_REGISTERED = "{} may be registered by its base, so all that loads its file counts"
_REFLECTED = "{} may be looked up by reflection"
_HELD = "{} is loaded by name, or by a framework"
_STORED = "{} is made when its file is loaded"


class HoldingRules:
    """`mentioned` are the names that some text uses."""

    def __init__(
        self,
        program: Program,
        hierarchy: Hierarchy,
        edges: EdgeRules,
        gates: Gates,
        mentioned: Container[str],
        rules: Rules,
    ) -> None:
        self._program, self._hierarchy, self._edges, self._rules = program, hierarchy, edges, rules
        self._gates, self._mentioned = gates, mentioned
        self._by_name = {item.qualified_name: item for item in program.items.values() if item.kind in FUNCTIONS}
        self._keeps = cache(self._may_keep)
        self._under_libraries = self._types_under_libraries()
        self._registered = self._registered_types()
        for file in program.files.values():
            self._add_file(file)

    def _add_file(self, file: File) -> None:
        rules = self._rules
        rules.add(held(file.path), file.path)
        if file.is_partial:
            rules.add(file.path, held(file.path), Reason("{} could be read only in part", file.path))
        self._add_packages(file)
        for item in file.items:
            rules.add(item.id, file.path)
            holder = self._program.holder(item)
            if holder is None:
                self._add_top_level(file, item)
            elif holder.kind in TYPES:
                self._add_member(file, item, holder)
            else:
                rules.add(holder.id, item.id)
            if item.kind in TYPES:
                self._add_type(file, item)

    def _add_packages(self, file: File) -> None:
        if file.conventions.folder_is_package:
            package = "package", file.family, file.folder
            self._rules.add(file.path, package)
            if not file.is_test:
                self._rules.add(package, file.path)
        folder = file.folder
        while folder and file.conventions.package_file:
            if (marker := f"{folder}/{file.conventions.package_file}") in self._program.files:
                self._rules.add(file.path, marker)
            folder = folder.rpartition("/")[0]

    def _add_top_level(self, file: File, item: Item) -> None:
        rules, conventions, name = self._rules, file.conventions, named(file.family, item.name)
        if conventions.inert_values.fullmatch(item.name) or item.id in self._gates.handlers:
            return
        rules.add(held(file.path), item.id, Reason(_HELD, file.path))
        # A method at the top level is one of a type from elsewhere.
        if conventions.autoloaded or item.kind == "method":
            rules.add(name, item.id, Reason(_NAMED, item.id))
        else:
            rules.add_both(name, file.path, item.id, Reason(_NAMED, item.id))
        if item.kind in VALUES:
            if item.id in self._edges.keepers or file.family not in self._edges.with_reads:
                rules.add(file.path, item.id, Reason(_STORED, item.id))
        elif "special" in item.traits or conventions.run_on_load.fullmatch(item.name):
            rules.add(file.path, item.id, Reason("{} may run once its file is loaded", item.id))
        elif self._escapes(file, item):
            rules.add(file.path, item.id, Reason(_DECORATED, item.id))

    def _add_member(self, file: File, item: Item, owner: Item) -> None:
        rules = self._rules
        if item.kind != "field":
            rules.add(item.id, owner.id)
        if item.kind not in FUNCTIONS or "constructor" in item.traits:
            rules.add(owner.id, item.id)
        elif self._is_called_unnamed(file, item, owner):
            rules.add(owner.id, item.id, Reason(_UNNAMED, item.id))
        else:
            rules.add_both(named(file.family, item.name), owner.id, item.id, Reason(_NAMED, item.id))
            rules.add_both(("reflected", owner.id), owner.id, item.id, Reason(_REFLECTED, item.id))
            if item.id not in self._edges.targets and item.name not in self._mentioned:
                rules.add_both(reflecting(file.family), owner.id, item.id, Reason(_REFLECTED, item.id))
            for base in self._hierarchy.bases.get(item.id, ()):
                rules.add_both(base, owner.id, item.id)
        if item.kind in FUNCTIONS and self._escapes(file, item) and not self._is_gated(item):
            rules.add(hosting(file.family), item.id, Reason(_HELD, file.path))

    def _add_type(self, file: File, item: Item) -> None:
        rules = self._rules
        if item.id in self._registered and "local" not in item.traits:
            rules.add(file.path, item.id, Reason(_REGISTERED, item.id))
        if item.id in self._under_libraries and not item.test and not self._is_gated(item):
            rules.add(hosting(file.family), item.id, Reason(_HELD, file.path))
        for base in self._hierarchy.bases.get(item.id, ()):
            # Reflection on `self` sees the members of bases and of subtypes.
            rules.add(("reflects", base), ("reflects", item.id))
            rules.add_both(("reflected", item.id), item.id, ("reflected", base))
            for lister in file.conventions.subtype_listers:
                listed = "listed", base
                rules.add_both(named(file.family, lister), base, listed)
                rules.add_both(listed, file.path, item.id, Reason(_REGISTERED, item.id))
        rules.add(("reflects", item.id), ("reflected", item.id))

    def _is_gated(self, item: Item) -> bool:
        """Whether a symbol is a handler, has one, or is a member of one."""
        owner = item if item.kind in TYPES else self._program.type_of(item)
        related = [item, owner, *self._program.members.get(owner.id, ())] if owner else [item]
        return any(each.id in self._gates.handlers for each in related)

    def _is_called_unnamed(self, file: File, method: Item, owner: Item) -> bool:
        return (
            "special" in method.traits
            or method.test
            or method.id in self._edges.overriding_outside
            or owner.id in self._under_libraries
            or bool(file.conventions.implicit_methods.fullmatch(method.name))
            or self._escapes(file, method)
        )

    def _escapes(self, file: File, item: Item) -> bool:
        """Whether a decorator may keep a symbol, to run it from somewhere else."""
        conventions = file.conventions
        if not item.decorators:
            return "decorated" in item.traits
        known = conventions.plain, conventions.fixtures, conventions.test_decorators, conventions.commands
        return any(self._keeps(name) for name in item.decorators if not any(each.fullmatch(name) for each in known))

    def _may_keep(self, decorator: str) -> bool:
        """A function of the project keeps nothing if it only marks what it is given, or wraps it."""
        function = self._by_name.get(decorator)
        if function is None or function.kind != "function":
            return True
        if self._program.files[function.path].family not in self._edges.with_reads:
            return True
        # What takes any arguments is the wrapper, which runs only when the function is called.
        inner = [each for each in self._program.members.get(function.id, ()) if "*" not in each.signature]
        text = self._program.files[function.path].lines[function.line - 1 : function.end_line]
        is_stored = any("] = " in line or "]=" in line for line in text)
        return is_stored or not self._edges.keepers.isdisjoint(each.id for each in (function, *inner))

    def _types_under_libraries(self) -> set[str]:
        """The types whose methods a library's base may call: its subtypes, and their other bases."""
        items, files, hierarchy = self._program.items, self._program.files, self._hierarchy
        direct = [
            id
            for id, bases in hierarchy.outside_bases.items()
            if id in items and items[id].kind in TYPES
            if not all(map(files[items[id].path].conventions.inert_bases.fullmatch, bases))
        ]
        heirs = [*direct, *closure(direct, hierarchy.derived)]
        return {*heirs, *closure(heirs, hierarchy.bases)}

    def _registered_types(self) -> set[str]:
        watchers = []
        for item in self._program.items.values():
            registering = self._program.files[item.path].conventions.registering_types
            if item.kind in TYPES and registering.search(item.signature):
                watchers.append(item.id)
            elif item.kind == "method" and registering.fullmatch(item.name) and item.id in self._edges.keepers:
                watchers.append(item.parent)
        return {*watchers, *closure(watchers, self._hierarchy.derived)}
