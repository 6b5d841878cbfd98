"""Binds one file: its imports, the headers of its items, and through `expressions` their bodies."""

from collections.abc import Callable

from tree_sitter import Node

from edgewise.binding.project import Project, TooDeepError
from edgewise.binding.sites import Bound, Verdict, external, resolved, unresolved
from edgewise.languages.rust.declared import REFERENCES, Type, Types, Variable, in_project, substituted
from edgewise.languages.rust.expressions import Expressions
from edgewise.languages.rust.macros import transcribed
from edgewise.languages.rust.names import Found
from edgewise.languages.rust.shapes import Body, Handle, Item
from edgewise.languages.rust.solving import Solver
from edgewise.languages.rust.terms import parts, use_leaves, word
from edgewise.syntax.facts import path_of
from edgewise.syntax.parsing import parse
from edgewise.workspace.cargo import Packages


class RustBinder:
    def __init__(self, project: Project[Packages, list[Item]]) -> None:
        self._types = Types(project)

    def bind(self, path: str, body: Body) -> Bound:
        return _File(self._types, path, body).bound()


class _File(Expressions):
    def __init__(self, types: Types, path: str, body: Body) -> None:
        super().__init__(types, path, body)
        self._parents: dict[str, str] = {}
        self._imports: set[str] = set()

    def bound(self) -> Bound:
        types = self.types
        for name, offset in self.body.unwrapped:
            self.macro_site(offset, name, types.lookup(self.scope, name, "macro"))
        self._items(parse("rust", self.body.code))
        for name, offset, index in self.body.derives:
            impl = self.path, index
            trait, self.source = types.trait_of(impl), self._implementer(impl) or self.path
            found = Found(trait.head, "import") if trait and trait.head != "?" else None
            site = self.record_at(
                "implements", offset, name, self.verdict(found) if found else external("outside-macro")
            )
            # A server would name the derive macro, not the trait.
            site.ask = False
        sites = [self.sites[key] for key in sorted(self.sites)]
        # An impl can be anywhere in a crate, so the server reads all that the crate's root leads to.
        self._imports.update(module[0] for module in types.ancestry((self.path, 0)))
        package = types.package(self.path)
        libraries = [types.project.layout[each].library for each in package.dependencies.values() if each is not None]
        self._imports.update(path for path in (package.library, *libraries) if types.project.exists(path))
        self._imports.update(path_of(t) for s in sites if s.verdict.outcome == "resolved" for t in s.verdict.targets)
        return Bound(sites, sorted(self._imports), types.qualifier(self.path), parents=self._parents)

    def _items(self, container: Node | None) -> None:
        for child in parts(container):
            self.statement(child)

    def statement(self, node: Node) -> None:
        index = self.body.starts.get(node.start_byte + self.shift)
        reader = _READERS.get(node.type)
        if node.type in ("ERROR", "foreign_mod_item"):
            self._items(node.child_by_field_name("body") or node)
        elif reader is None:
            self.value(node)
        elif index is None:
            self._unlisted(node)
        else:
            outer = self.scope, self.source, self.solver, self.locals, self.returns, self.waiting
            try:
                handle = self.path, index
                self.solver, self.waiting = Solver(self.types, handle), []
                reader(self, node, handle, self.types.item(handle))
                self.choose_impls()
            except TooDeepError:
                self.record("reference", node.child_by_field_name("name") or node.children[0], unresolved("too-deep"))
            self.scope, self.source, self.solver, self.locals, self.returns, self.waiting = outer

    def _unlisted(self, node: Node) -> None:
        """An item inside a macro. It is no symbol, but the calls in it are sites."""
        outer, self.locals = self.locals, {}
        for parameter in parts(node.child_by_field_name("parameters")):
            self.bind(parameter.child_by_field_name("pattern"), self.written(parameter.child_by_field_name("type")))
        body = node.child_by_field_name("body") or node.child_by_field_name("value")
        if body and body.type == "declaration_list":
            self._items(body)
        elif node.type in ("function_item", "const_item", "static_item"):
            self.value(body)
        self.locals = outer

    def _enter(self, node: Node, handle: Handle, item: Item) -> None:
        """Go into an item, and record the names in its generics."""
        self.scope, self.source, self.locals = handle, item.id or self.source, {}
        self.type_sites(node.child_by_field_name("type_parameters"))
        for child in node.named_children:
            if child.type == "where_clause":
                self.type_sites(child)

    def _module(self, node: Node, handle: Handle, item: Item) -> None:
        if item.file is None:
            macros = len(self.local_macros)
            self._enter(node, handle, item)
            self._items(node.child_by_field_name("body"))
            del self.local_macros[len(self.local_macros) if item.spreads else macros :]
        else:
            file = self.types.file_of(handle)
            verdict = resolved("import", file) if file else unresolved("missing-module")
            self.record("import", node.child_by_field_name("name") or node, verdict).ask = False

    def _use(self, node: Node, handle: Handle, _: Item) -> None:
        leaves = [leaf for _, _, leaf in use_leaves(node.child_by_field_name("argument"))]
        for index, leaf in enumerate(leaves or [node.child_by_field_name("name")], handle[1]):
            found = [
                each for space in ("type", "value", "macro") if (each := self.types.imported((self.path, index), space))
            ]
            own = [each for each in found if in_project(each.target)]
            if leaf and (found or word(leaf)):
                site = self.record(
                    "import", leaf, self.verdict((own or found)[0]) if found else unresolved("undefined-name")
                )
                if own:
                    targets = tuple(dict.fromkeys(self.types.name_of(each.target) for each in own))
                    site.verdict = Verdict("resolved", site.verdict.evidence, targets)

    def _type(self, node: Node, handle: Handle, item: Item) -> None:
        self._enter(node, handle, item)
        self.type_sites(node.child_by_field_name("type"))
        for bound in parts(node.child_by_field_name("bounds")):
            self.type_sites(bound, "inherits" if item.kind == "trait" else "type_ref")
        body = node.child_by_field_name("body")
        if item.kind in ("trait", "enum"):
            self._items(body)
        else:
            for field in parts(body):
                if field.type != "visibility_modifier":
                    self.type_sites(field.child_by_field_name("type") if field.type == "field_declaration" else field)
        self.value(node.child_by_field_name("value"))

    def _implementer(self, impl: Handle) -> str | None:
        """The id of the project's type that an impl is for."""
        own = self.types.declared(impl)
        while own.head in (*REFERENCES, "dyn") and own.arguments and isinstance(own.arguments[0], Type):
            own = own.arguments[0]
        return self.types.name_of(own.head) if in_project(own.head) else None

    def _impl(self, node: Node, handle: Handle, item: Item) -> None:
        owner = self._implementer(handle)
        self.source = owner or self.source
        self._enter(node, handle, item)
        self.type_sites(node.child_by_field_name("type"))
        negative = any(child.type == "!" for child in node.children)
        self.type_sites(node.child_by_field_name("trait"), "type_ref" if negative else "implements")
        for indexes in item.names.values() if owner else ():
            self._parents |= {self.types.item((self.path, index)).id: owner or "" for index in indexes}
        self._items(node.child_by_field_name("body"))

    def _function(self, node: Node, handle: Handle, item: Item) -> None:
        types = self.types
        self._enter(node, handle, item)
        if types.item(types.above(handle)).trait:
            self.record("overrides", node.child_by_field_name("name") or node, self._overridden(handle, item))
        listed = [p for p in parts(node.child_by_field_name("parameters")) if p.type != "variadic_parameter"]
        for parameter, declared in zip(listed, types.signature(handle).inputs, strict=False):
            value = substituted(declared, {}, fresh=True)
            if parameter.type == "self_parameter":
                self.locals["self"] = value
            else:
                self.type_sites(parameter.child_by_field_name("type") or parameter)
                self.bind(parameter.child_by_field_name("pattern"), value)
        self.returns = self.written(node.child_by_field_name("return_type"))
        self.check(node.child_by_field_name("body"), self.returns)

    def _overridden(self, handle: Handle, item: Item) -> Verdict:
        trait = self.types.trait_of(self.types.above(handle))
        if trait is None or trait.head == "?":
            return self.verdict(None)
        if isinstance(trait.head, str) or not in_project(trait.head):
            return external("outside-base", f"{self.types.name_of(trait.head)}::{item.name}")
        declared = self.types.item(trait.head).names.get(item.name)
        if not declared:
            return unresolved("undefined-name")
        return resolved("class-hierarchy", self.types.name_of((trait.head[0], declared[0])))

    def _constant(self, node: Node, handle: Handle, item: Item) -> None:
        self.scope, self.locals, self.returns = handle, {}, Variable()
        self.check(node.child_by_field_name("value"), self.written(node.child_by_field_name("type")))

    def _macro_rules(self, node: Node, handle: Handle, item: Item) -> None:
        self.local_macros.append(handle[1])
        outer = self.shift, self.in_macro_rule
        self.source, self.in_macro_rule = item.id, True
        for rule in node.named_children:
            for fragment, shift in transcribed(rule):
                self.shift = outer[0] + shift
                self.value(fragment)
        self.shift, self.in_macro_rule = outer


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
