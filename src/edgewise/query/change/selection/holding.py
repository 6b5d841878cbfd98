"""The rules for what runs because something holds it, as a type does its members and a framework its hooks."""

from collections.abc import Container
from functools import cached_property

from edgewise.languages.reflection import is_one_of, reflection
from edgewise.query.change.selection.edges import EdgeRules
from edgewise.query.change.selection.gates import Gates
from edgewise.query.change.selection.logic import Reason, Rules
from edgewise.query.change.selection.program import (
    FUNCTIONS,
    File,
    Item,
    Program,
    declared,
    held,
    hosting,
    named,
    reflecting,
)
from edgewise.query.hierarchy import TYPES, VALUES, Hierarchy, closure, outside_bases
from edgewise.query.naming import last_name
from edgewise.query.reader import Reader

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
        reader: Reader,
        program: Program,
        edges: EdgeRules,
        gates: Gates,
        mentioned: Container[str],
        rules: Rules,
    ) -> None:
        self._program, self._hierarchy, self._edges, self._rules = program, reader.kept(Hierarchy), edges, rules
        self._reader = reader
        self._gates, self._mentioned = gates, mentioned
        self._escapes = edges.decorators.may_keep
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
            elif item.id not in self._edges.decorators.all_wrappers:
                rules.add(holder.id, item.id)
            for wrapper in self._edges.decorators.wrappers.get(item.id, ()):
                rules.add(named(file.family, item.name), wrapper)
                rules.add(held(file.path), wrapper)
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
        elif item.id not in self._gates.by_word and self._escapes(file, item):
            is_declared = item.id in self._gates.served and conventions.declarations.search(file.head_of(item))
            rules.add(file.path, declared(item.id) if is_declared else item.id, Reason(_DECORATED, item.id))

    def _add_member(self, file: File, item: Item, owner: Item) -> None:
        rules = self._rules
        if "constructor" in item.traits and owner.id in self._gates.served:
            rules.add(declared(owner.id), item.id)
        elif item.kind != "field":
            rules.add(item.id, owner.id)
        if item.kind not in FUNCTIONS or "constructor" in item.traits:
            rules.add(owner.id, item.id)
        elif self._is_called_unnamed(file, item, owner):
            rules.add(owner.id, item.id, Reason(_UNNAMED, item.id))
        else:
            rules.add(("mixed in", owner.id), item.id, Reason(_UNNAMED, item.id))
            rules.add_both(named(file.family, item.name), owner.id, item.id, Reason(_NAMED, item.id))
            rules.add_both(("reflected", owner.id), owner.id, item.id, Reason(_REFLECTED, item.id))
            is_used = not self._edges.targets.isdisjoint([item.id, *closure([item.id], self._hierarchy.bases)])
            if not is_used and item.name not in self._mentioned:
                rules.add_both(reflecting(file.family), owner.id, item.id, Reason(_REFLECTED, item.id))
            for base in self._hierarchy.bases.get(item.id, ()):
                rules.add_both(base, owner.id, item.id)
        is_test = item.test and bool(file.conventions.test_names.fullmatch(item.name))
        is_waiting = is_test or owner.id in self._gates.served or self._is_gated(item)
        if item.kind in FUNCTIONS and not is_waiting and self._escapes(file, item):
            rules.add(hosting(file.family), item.id, Reason(_HELD, file.path))

    def _add_type(self, file: File, item: Item) -> None:
        rules = self._rules
        if item.id in self._registered and "local" not in item.traits:
            rules.add(file.path, item.id, Reason(_REGISTERED, item.id))
        if item.id in self._under_libraries:
            for base in closure([item.id], self._hierarchy.bases):
                rules.add(item.id, ("mixed in", base))
            if not item.test and not self._is_gated(item):
                self._add_hosted(file, item)
        for base in self._hierarchy.bases.get(item.id, ()):
            # Reflection on `self` sees the members of bases and of subtypes.
            rules.add(("reflects", base), ("reflects", item.id))
            rules.add_both(("reflected", item.id), item.id, ("reflected", base))
            for lister in file.conventions.subtype_listers:
                listed = "listed", base
                rules.add_both(named(file.family, lister), base, listed)
                rules.add_both(listed, file.path, item.id, Reason(_REGISTERED, item.id))
        rules.add(("reflects", item.id), ("reflected", item.id))

    def _add_hosted(self, file: File, item: Item) -> None:
        """A framework may find a type with its base by itself, and make an instance."""
        if item.id in self._gates.served:
            if item.id not in self._edges.targets:
                self._rules.add(hosting(file.family), declared(item.id))
        elif not file.conventions.command_files.search(f"/{file.path}"):
            self._rules.add(hosting(file.family), item.id, Reason(_HELD, file.path))

    def _is_gated(self, item: Item) -> bool:
        """Whether a symbol is a handler, has one, or is a member of one."""
        owner = item if item.kind in TYPES else self._program.type_of(item)
        return item.id in self._gates.handlers or (owner is not None and owner.id in self._gated_types)

    @cached_property
    def _gated_types(self) -> set[str]:
        handlers, members = self._gates.handlers, self._program.members
        return {*handlers, *(owner for owner in members if any(each.id in handlers for each in members[owner]))}

    def _is_called_unnamed(self, file: File, method: Item, owner: Item) -> bool:
        case_methods = file.conventions.case_methods
        return (
            "special" in method.traits
            or any(is_one_of(names, method.name) for names in self._called_by_bases(file, owner))
            or (method.test and (not case_methods or bool(case_methods.fullmatch(method.name))))
            or method.id in self._edges.overriding_outside
            or owner.id in self._under_libraries
            or bool(file.conventions.implicit_methods.fullmatch(method.name))
            or self._escapes(file, method)
        )

    def _called_by_bases(self, file: File, owner: Item) -> list[str]:
        """Patterns for the names that its bases use, where they are libraries' types of which that is known."""
        known, case_methods = reflection(file.language).bases, file.conventions.case_methods
        bases = self._reader.kept(outside_bases, owner.id)
        names = [known[last_name(base)] for base in bases if last_name(base) in known]
        return [*names, case_methods.written] if any(map(file.conventions.case_bases.fullmatch, bases)) else names

    def _types_under_libraries(self) -> set[str]:
        """The types with a library's base that may call any of their methods, and their subtypes."""
        direct = []
        for identifier, bases in self._hierarchy.outside_bases.items():
            item = self._program.items.get(identifier)
            if item and item.kind in TYPES and not all(_is_known(self._program.files[item.path], b) for b in bases):
                direct.append(identifier)
        return {*direct, *closure(direct, self._hierarchy.derived)}

    def _registered_types(self) -> set[str]:
        watchers = []
        for item in self._program.items.values():
            registering = self._program.files[item.path].conventions.registering_types
            if item.kind in TYPES and registering.search(item.signature):
                watchers.append(item.id)
            elif item.kind == "method" and registering.fullmatch(item.name) and item.id in self._edges.keepers:
                watchers.append(item.parent)
        return {*watchers, *closure(watchers, self._hierarchy.derived)}


def _is_known(file: File, base: str) -> bool:
    """Whether it is known which methods a library's type calls."""
    conventions = file.conventions
    is_listed = conventions.inert_bases.fullmatch(base) or conventions.case_bases.fullmatch(base)
    return bool(is_listed) or last_name(base) in reflection(file.language).bases
