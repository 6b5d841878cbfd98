"""Binds one file: its imports, the headers of its items, and through `expressions` their bodies."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from edgewise.binding.driver import bind_file
from edgewise.binding.project import Project
from edgewise.binding.sites import TOO_DEEP, Bound, Site, Verdict, external, resolved, unresolved
from edgewise.languages.rust.callables import Callables
from edgewise.languages.rust.cargo import Packages
from edgewise.languages.rust.declared import Types, substituted
from edgewise.languages.rust.expressions import Expressions
from edgewise.languages.rust.impls import FileImpls, Impls, behind_references
from edgewise.languages.rust.items import Items, in_project
from edgewise.languages.rust.modules import Modules
from edgewise.languages.rust.names import Found, Names, Space
from edgewise.languages.rust.position import Frame, Local, Origin, Position
from edgewise.languages.rust.recording import Recorder
from edgewise.languages.rust.shapes import Body, Handle, Interface, Item
from edgewise.languages.rust.solving import Solver
from edgewise.languages.rust.terms import COMMENTS, parts, segments, use_leaves, word
from edgewise.languages.rust.trees import TREES
from edgewise.syntax.facts import path_of

_SPACES: tuple[Space, ...] = ("type", "value", "macro")
_CONTAINERS = frozenset({"mod_item", "impl_item", "trait_item"})


class RustBinder:
    def __init__(self, project: Project[Packages, Interface]) -> None:
        items = Items(project)
        modules = Modules(items)
        self._types = Types(items, modules, Names(items, modules))
        self._impls = Impls(self._types)
        self._callables = Callables(self._types, self._impls)

    def bind(self, path: str, body: Body) -> Bound:
        return bind_file(_File(self._types, FileImpls(self._impls), self._callables, path, body))


class _Unit(NamedTuple):
    """An item without the items in it, or a macro's call. `source` is the id of the symbol around it.

    The unit without a node is what extraction took out of the code: the calls that wrap items, and the derives.
    """

    node: Node | None
    scope: Handle
    source: str
    attributes: tuple[Node, ...] = ()


class _File:
    def __init__(self, types: Types, impls: FileImpls, callables: Callables, path: str, body: Body) -> None:
        self._types, self._items, self._impls, self._path, self._body = types, types.items, impls, path, body
        self._at = Position(self._frame((path, 0), path))
        self._sites = Recorder(types, self._at, body.code)
        self._expressions = Expressions(types, callables, self._at, self._sites, body, self._read_in_block)
        self._written = self._expressions.written
        self._parents: dict[str, str] = {}
        self._owners: dict[Handle, str] = {}

    def units(self) -> Iterator[_Unit]:
        root = self._path, 0
        yield _Unit(None, root, self._path)
        yield from self._units_in(TREES.take(self._body.code), root, self._path)

    def findings(self, unit: _Unit) -> list[Site]:
        self._read(unit)
        self._expressions.associated.choose_impls()
        return self._sites.taken()

    def left_open(self, unit: _Unit) -> list[Site]:
        self._expressions.associated.forget()
        self._sites.taken()
        handle = self._handle(unit.node) if unit.node else None
        self._at.frame = self._frame(unit.scope, (handle and self._items[handle].id) or unit.source)
        self._at.shift, self._at.in_macro_rule = 0, False
        waiting = [unit.node] if unit.node and unit.node.type not in _CONTAINERS else []
        for node in waiting:
            waiting += node.named_children
            if node.type == "call_expression":
                callee = node.children[0].child_by_field_name("field") or node.children[0]
                if (name := segments(callee)[-1][0]) and not name.child_count:
                    self._sites.record("call", name, TOO_DEEP)
        return self._sites.taken()

    def finish(self, sites: list[Site]) -> Bound:
        modules, project = self._types.modules, self._types.project
        # An impl can be anywhere in a crate, so the server reads all that the crate's root leads to.
        imports = {module[0] for module in modules.ancestry((self._path, 0))}
        package = modules.package(self._path)
        libraries = [project.layout[each].library for each in package.dependencies.values() if each is not None]
        imports.update(path for path in (package.library, *libraries) if project.exists(path))
        imports.update(
            path_of(each) for site in sites if site.verdict.outcome == "resolved" for each in site.verdict.targets
        )
        return Bound(sites, sorted(imports), modules.qualifier(self._path), parents=self._parents)

    def _frame(self, scope: Handle, source: str) -> Frame:
        return Frame(scope, source, Solver(self._types, self._impls, scope))

    def _handle(self, node: Node) -> Handle | None:
        """None for what is no item, or an item inside a macro."""
        index = self._body.starts.get(node.start_byte + self._at.shift) if node.type in _READERS else None
        return None if index is None else (self._path, index)

    def _units_in(self, container: Node | None, scope: Handle, source: str) -> Iterator[_Unit]:
        attributes: list[Node] = []
        for node in container.named_children if container else ():
            if node.type == "attribute_item":
                attributes.append(node)
            elif node.type not in COMMENTS and node.type != "inner_attribute_item":
                yield from self._units_of(_Unit(node, scope, source, tuple(attributes)), node)
                attributes = []

    def _units_of(self, unit: _Unit, node: Node) -> Iterator[_Unit]:
        body = node.child_by_field_name("body")
        if node.type in ("ERROR", "foreign_mod_item"):
            yield from self._units_in(body or node, unit.scope, unit.source)
            return
        yield unit
        if node.type in _CONTAINERS or node.type == "enum_item":
            handle = self._handle(node)
            source = handle and (self._items[handle].id or self._owners.get(handle))
            yield from self._units_in(body, handle or unit.scope, source or unit.source)

    def _read_in_block(self, node: Node) -> None:
        frame = self._at.frame
        for unit in self._units_of(_Unit(node, frame.scope, frame.source), node):
            self._read(unit)
        self._at.frame = frame

    def _read(self, unit: _Unit) -> None:
        node, handle = unit.node, self._handle(unit.node) if unit.node else None
        self._at.frame = self._frame(unit.scope, unit.source)
        if node is None:
            self._read_taken_out()
        elif handle is not None:
            item = self._items[handle]
            if item.kind not in ("use", "macro") and item.file is None:
                self._at.frame = self._frame(handle, unit.source if item.kind == "constant" else item.id or unit.source)
            for attribute in unit.attributes:
                self._expressions.invocations.attribute(attribute)
            _READERS[node.type](self, node, handle, item)
        elif node.type in ("function_item", "const_item", "static_item"):
            self._unlisted(node)
        elif node.type not in _READERS:
            self._expressions.value(node)

    def _read_taken_out(self) -> None:
        for name, offset in self._body.unwrapped:
            self._expressions.invocations.record(offset, name)
        for name, offset, index in self._body.derives:
            impl = self._path, index
            trait, self._at.frame.source = self._types.trait_of(impl), self._implementer(impl) or self._path
            is_known = trait and trait.head != "?"
            verdict = (
                self._sites.verdict(Found(trait.head, "import")) if trait and is_known else external("outside-macro")
            )
            # A server would name the derive macro, not the trait.
            self._sites.at_offset("implements", offset, name, verdict).ask = False

    def _unlisted(self, node: Node) -> None:
        """An item inside a macro. It is no symbol, but the calls in it are sites."""
        for parameter in parts(node.child_by_field_name("parameters")):
            value = self._written.type(parameter.child_by_field_name("type"))
            self._expressions.patterns.bind(parameter.child_by_field_name("pattern"), value, 0)
        self._expressions.value(node.child_by_field_name("body") or node.child_by_field_name("value"))

    def _generics(self, node: Node) -> None:
        self._written.record(node.child_by_field_name("type_parameters"))
        for child in node.named_children:
            if child.type == "where_clause":
                self._written.record(child)

    def _module(self, node: Node, handle: Handle, item: Item) -> None:
        if item.file is not None:
            file = self._types.modules.file_of(handle)
            verdict = resolved("import", file) if file else unresolved("missing-module")
            self._sites.record("import", node.child_by_field_name("name") or node, verdict).ask = False

    def _use(self, node: Node, handle: Handle, _: Item) -> None:
        leaves = [leaf for _, _, leaf in use_leaves(node.child_by_field_name("argument"))]
        for index, leaf in enumerate(leaves or [node.child_by_field_name("name")], handle[1]):
            if leaf and word(leaf):
                self._sites.record("import", leaf, self._imported((self._path, index)))

    def _imported(self, use: Handle) -> Verdict:
        found = [each for space in _SPACES if (each := self._types.names.imported(use, space))]
        if own := [each for each in found if in_project(each.target)]:
            return resolved(own[0].evidence, *dict.fromkeys(self._items.name_of(each.target) for each in own))
        return self._sites.verdict(found[0]) if found else unresolved("undefined-name")

    def _type(self, node: Node, _: Handle, item: Item) -> None:
        self._generics(node)
        self._written.record(node.child_by_field_name("type"))
        for bound in parts(node.child_by_field_name("bounds")):
            self._written.record(bound, "inherits" if item.kind == "trait" else "type_ref")
        body = node.child_by_field_name("body")
        for field in body.named_children if body and item.kind in ("struct", "variant") else ():
            if field.type == "attribute_item":
                self._expressions.invocations.attribute(field)
            elif field.type != "visibility_modifier" and field.type not in COMMENTS:
                self._written.record(field.child_by_field_name("type") if field.type == "field_declaration" else field)
        self._expressions.value(node.child_by_field_name("value"))

    def _implementer(self, impl: Handle) -> str | None:
        """The id of the project's type that an impl is for."""
        head = behind_references(self._types.declared(impl)).head
        return self._items.name_of(head) if in_project(head) else None

    def _impl(self, node: Node, handle: Handle, item: Item) -> None:
        if owner := self._implementer(handle):
            self._at.frame.source = self._owners[handle] = owner
            self._parents |= {
                self._items[self._path, index].id: owner for each in item.names.values() for index in each
            }
        self._generics(node)
        self._written.record(node.child_by_field_name("type"))
        is_negative = any(child.type == "!" for child in node.children)
        self._written.record(node.child_by_field_name("trait"), "type_ref" if is_negative else "implements")

    def _function(self, node: Node, handle: Handle, item: Item) -> None:
        frame = self._at.frame
        self._generics(node)
        if self._items[self._items.above(handle)].trait:
            self._sites.record("overrides", node.child_by_field_name("name") or node, self._overridden(handle, item))
        listed = [each for each in parts(node.child_by_field_name("parameters")) if each.type != "variadic_parameter"]
        typed = zip(listed, self._types.signature(handle).inputs, strict=False)
        for position, (parameter, declared) in enumerate(typed, -item.takes_self):
            value, mark = substituted(declared, {}, fresh=True), frame.trail.mark()
            if parameter.type == "self_parameter":
                frame.locals["self"] = Local(value)
                continue
            frame.trail.add(Origin("parameter", handle, str(position)))
            self._written.record(parameter.child_by_field_name("type") or parameter)
            self._expressions.patterns.bind(parameter.child_by_field_name("pattern"), value, mark)
        frame.returns = self._written.type(node.child_by_field_name("return_type"))
        self._expressions.check(node.child_by_field_name("body"), frame.returns)

    def _overridden(self, handle: Handle, item: Item) -> Verdict:
        trait = self._types.trait_of(self._items.above(handle))
        if trait is None or trait.head == "?":
            is_from_glob = self._types.names.outside_globs(handle)
            return external("outside-glob") if is_from_glob else unresolved("undefined-name")
        if isinstance(trait.head, str) or not in_project(trait.head):
            return external("outside-base", f"{self._items.name_of(trait.head)}::{item.name}")
        declared = self._items.named(trait.head, item.name)
        return (
            resolved("class-hierarchy", self._items.name_of(declared[0])) if declared else unresolved("undefined-name")
        )

    def _constant(self, node: Node, *_: object) -> None:
        self._expressions.check(node.child_by_field_name("value"), self._written.type(node.child_by_field_name("type")))

    def _macro_rules(self, node: Node, handle: Handle, item: Item) -> None:
        self._at.frame.source = item.id
        self._expressions.invocations.define(node, handle)


_READERS: dict[str, Callable[[_File, Node, Handle, Item], None]] = {
    **dict.fromkeys(
        ("struct_item", "union_item", "enum_item", "enum_variant", "trait_item", "type_item", "associated_type"),
        _File._type,
    ),
    **dict.fromkeys(("function_item", "function_signature_item"), _File._function),
    **dict.fromkeys(("const_item", "static_item"), _File._constant),
    **dict.fromkeys(("use_declaration", "extern_crate_declaration"), _File._use),
    "impl_item": _File._impl,
    "macro_definition": _File._macro_rules,
    "mod_item": _File._module,
}
