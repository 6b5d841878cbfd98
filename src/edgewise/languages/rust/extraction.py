"""One file's items and symbols. Function bodies are entered only for the items in them."""

import posixpath
import re
import textwrap
from collections.abc import Callable
from typing import NamedTuple

from tree_sitter import Node

from edgewise.languages.rust.macros import unwrap_items
from edgewise.languages.rust.shapes import Body, Item, Term
from edgewise.languages.rust.terms import (
    COMMENTS,
    SELF_TERM,
    UNIT_TERM,
    Lines,
    generics,
    parts,
    reference_form,
    term,
    use_leaves,
    word,
)
from edgewise.syntax.facts import Definition, Definitions, Facts, Parameter, SymbolKind, Trait
from edgewise.syntax.parsing import first_error_line, one_line, text
from edgewise.workspace.source import Source

_ITEM_KEYWORD = re.compile(rb"\b(?:fn|use|struct|enum|union|impl|trait|const|static|type|mod|macro_rules|extern)\b")
_ATTRIBUTE_NAME = re.compile(r"(?:unsafe\s*\(\s*)?([\w:]+)")
_DERIVE = re.compile(rb"\bderive\s*\(([^()]*)\)")
_DERIVED_IN = {"Debug": ("std", "fmt", "Debug"), "Hash": ("std", "hash", "Hash")}
_INERT = frozenset(
    "allow cfg cfg_attr cold deny deprecated derive doc expect forbid ignore inline link link_name macro_export "  # noqa: SIM905
    "macro_use must_use non_exhaustive path repr should_panic target_feature track_caller warn".split()
)
_ENTRIES = frozenset({"no_mangle", "export_name", "proc_macro", "proc_macro_derive", "proc_macro_attribute"})
_TYPES: dict[str, tuple[str, SymbolKind]] = {
    "struct_item": ("struct", "class"),
    "union_item": ("struct", "class"),
    "enum_item": ("enum", "enum"),
    "trait_item": ("trait", "interface"),
    "type_item": ("alias", "type"),
    "associated_type": ("alias", "type"),
}


class _Place(NamedTuple):
    """Where an item stands. `owner` is the name of an impl's type, and `traits` pass on to what is inside."""

    scope: int
    symbol: Definition
    owner: str = ""
    traits: tuple[Trait, ...] = ()


def extract(source: Source) -> Facts[list[Item], Body]:
    return _Extractor(source).facts()


def impl_key(own_type: Term, parameters: dict[str, Term]) -> str:
    """The word under which the impls for a type are posted: its last name, its form, or `any` for a parameter."""
    while own_type.form in ("&", "&mut", "dyn") and own_type.arguments:
        own_type = own_type.arguments[0]
    if own_type.form != "path":
        return own_type.form
    return "any" if own_type.names[0] in parameters else own_type.names[-1]


class _Extractor:
    def __init__(self, source: Source) -> None:
        self._code, self._root, unwrapped = unwrap_items(source.data)
        self._lines = Lines(self._code)
        folder, name = posixpath.split(source.path.removesuffix(".rs"))
        name = posixpath.basename(folder) if name == "mod" and folder else name
        self._symbols = Definitions(source.path, name, source.line_count, "::")
        self._items = [Item("module", name, -1, source.path)]
        self._body = Body(self._code, {}, unwrapped, [])
        self._postings: dict[str, list[object]] = {}
        self._hidden: list[tuple[int, int]] = []
        self._leading: list[Node] = []

    def facts(self) -> Facts[list[Item], Body]:
        module = self._symbols.module
        in_tests = not {"tests", "benches"}.isdisjoint(module.id.split("/")) or module.name in ("tests", "test")
        module.traits = ("test",) if in_tests else ()
        module.doc = _doc(self._root.named_children, "inner")
        self._container(self._root, _Place(0, module, "", module.traits))
        error_line = first_error_line(self._root)
        return Facts(self._symbols.all, self._items, self._body, dict(self._postings), self._hidden, error_line)

    def _container(self, node: Node | None, place: _Place) -> None:
        leading: list[Node] = []
        for child in node.named_children if node else ():
            if child.type in COMMENTS or child.type == "attribute_item":
                leading.append(child)
                continue
            self._leading, leading = leading, []
            if reader := _READERS.get(child.type):
                reader(self, child, place)

    def _attributes(self) -> dict[str, list[str]]:
        """What follows the name in each attribute of the current item."""
        found: dict[str, list[str]] = {}
        for node in self._leading:
            if node.type == "attribute_item" and (name := _ATTRIBUTE_NAME.match(inner := text(node)[2:-1].strip())):
                found.setdefault(name[1], []).append(inner[name.end() :].strip())
        return found

    def _add(self, node: Node, kind: str, name: str, scope: int) -> tuple[int, Item]:
        item, index = Item(kind, name, scope), len(self._items)
        self._items.append(item)
        self._body.starts.setdefault(node.start_byte, index)
        if name:
            self._items[scope].names.setdefault(name, []).append(index)
        item.public = kind == "variant" or node.children[0].type == "visibility_modifier"
        item.condition = ",".join(each[1:-1] for each in self._attributes().get("cfg", ()))
        return index, item

    def _symbol(self, node: Node, kind: SymbolKind, place: _Place, *traits: Trait) -> Definition:
        name = node.child_by_field_name("name") or node
        first = next((each for each in self._leading if each.type == "attribute_item"), node)
        position, span = self._lines.position(name.start_byte), (first.start_point[0] + 1, node.end_point[0] + 1)
        symbol = self._symbols.add(word(name), kind, position, span, place.symbol, owner=place.owner)
        rest = node.child_by_field_name("body") or node.child_by_field_name("value")
        end = rest.start_byte if rest and rest.type != "ordered_field_declaration_list" else node.end_byte
        head = self._code[node.start_byte : name.end_byte if kind == "macro" else end]
        symbol.signature = one_line(head.decode("utf-8", "replace")).rstrip(" ;=,")
        symbol.doc = _doc(self._leading, "outer")
        attributes = self._attributes()
        marks = {*place.traits, *traits}
        last_names = {attribute.rpartition(":")[2] for attribute in attributes}
        if last_names & {"test", "bench", "rstest"} or "(test)" in attributes.get("cfg", ()):
            marks.add("test")
        if last_names & _ENTRIES:
            marks.add("entry")
        if any(each not in _INERT and not each.startswith(("rustfmt:", "clippy:")) for each in attributes):
            marks.add("decorated")
        bare_pub = node.children[0].type == "visibility_modifier" and node.children[0].child_count == 1
        if (bare_pub and "local" not in marks) or "macro_export" in attributes:
            marks.add("exported")
        symbol.traits = tuple(sorted(marks))
        return symbol

    def _declare(
        self, node: Node, kind: str, symbol_kind: SymbolKind, place: _Place, *traits: Trait
    ) -> tuple[Item, _Place]:
        """An item with its symbol, and the place inside it."""
        symbol = self._symbol(node, symbol_kind, place, *traits)
        index, item = self._add(node, kind, symbol.name, place.scope)
        item.id = symbol.id
        item.generics, item.clauses = generics(node)
        passed = ("test", "local", "exported") if kind in ("trait", "enum") else ("test", "local")
        return item, _Place(index, symbol, "", tuple(trait for trait in symbol.traits if trait in passed))

    def _post(self, key: str, value: object) -> None:
        self._postings.setdefault(key, []).append(value)

    def _module(self, node: Node, place: _Place) -> None:
        attributes, body = self._attributes(), node.child_by_field_name("body")
        if body:
            item, inside = self._declare(node, "module", "module", place)
            inside.symbol.doc = inside.symbol.doc or _doc(body.named_children, "inner")
            self._container(body, inside)
        else:
            index, item = self._add(node, "module", word(node.child_by_field_name("name")), place.scope)
            item.file = attributes.get("path", [""])[0].strip('= "')
            self._post(f"mod {posixpath.basename(item.file).removesuffix('.rs') or item.name}", index)
        item.spreads = "macro_use" in attributes

    def _type(self, node: Node, place: _Place) -> None:
        item, inside = self._declare(node, *_TYPES[node.type], place)
        body = node.child_by_field_name("body")
        if item.kind == "alias":
            item.type = term(node.child_by_field_name("type"))
            if self._items[place.scope].kind not in ("impl", "trait"):
                self._post(f"alias {impl_key(item.type, item.generics)}", item.name)
        elif item.kind == "trait":
            self._container(body, inside)
        else:
            self._derives(item, inside.scope)
            self._fields(item, body, inside)

    def _derives(self, item: Item, index: int) -> None:
        own_type = Term("path", (item.name,), tuple(Term("path", (name,)) for name in item.generics))
        for node in self._leading:
            listed = _DERIVE.search(self._code, node.start_byte, node.end_byte) if node.type not in COMMENTS else None
            for path in re.finditer(rb"(?:\w+::)*(\w+)", listed[1]) if listed else ():
                names = _DERIVED_IN.get(path[0].decode()) or tuple(path[0].decode().split("::"))
                self._post(f"impl {item.name}", len(self._items))
                self._body.derives.append(
                    (names[-1], (listed.start(1) if listed else 0) + path.start(1), len(self._items))
                )
                derived = Item("impl", "", self._items[index].parent, type=own_type, trait=Term("path", names))
                derived.generics = item.generics
                self._items.append(derived)

    def _fields(self, item: Item, body: Node | None, inside: _Place) -> None:
        if body and body.type == "ordered_field_declaration_list":
            item.fields = {str(number): term(each) for number, each in enumerate(body.children_by_field_name("type"))}
        else:
            self._container(body, inside)

    def _field(self, node: Node, place: _Place) -> None:
        name = self._symbol(node, "field", place).name
        self._items[place.scope].fields[name] = term(node.child_by_field_name("type"))

    def _variant(self, node: Node, place: _Place) -> None:
        item, inside = self._declare(node, "variant", "constant", place)
        self._fields(item, node.child_by_field_name("body"), inside)

    def _impl(self, node: Node, place: _Place) -> None:
        index, item = self._add(node, "impl", "", place.scope)
        item.generics, item.clauses = generics(node)
        written, trait = node.child_by_field_name("type"), node.child_by_field_name("trait")
        item.type, item.trait = term(written), term(trait) if trait else None
        key = impl_key(item.type, item.generics)
        if not any(child.type == "!" for child in node.children):
            self._post(f"impl {key}", index)
        owner = key if key.isidentifier() and key != "any" else "".join(text(written).split()).replace("::", ".")
        traits = {*place.traits, *(("special",) if trait else ()), *(("test",) if item.condition == "test" else ())}
        self._container(node.child_by_field_name("body"), _Place(index, place.symbol, owner, tuple(traits)))

    def _function(self, node: Node, place: _Place) -> None:
        around, body = self._items[place.scope], node.child_by_field_name("body")
        member = around.kind in ("impl", "trait")
        traits: list[Trait] = ["abstract"] if body is None and member else []
        if place.scope == 0 and word(node.child_by_field_name("name")) == "main":
            traits.append("entry")
        item, inside = self._declare(node, "function", "method" if member else "function", place, *traits)
        output = node.child_by_field_name("return_type")
        item.type = term(output) if output else UNIT_TERM
        if any(child.type == "function_modifiers" and "async" in text(child) for child in node.children):
            future = Term("path", ("std", "future", "Future"), (Term("=", ("Output",), (item.type,)),))
            item.type = Term("dyn", (), (future,))
        inside.symbol.parameters = self._parameters(node, item)
        if around.kind == "trait":
            self._post(f"trait {item.name}", inside.scope)
        if member:
            type_name = place.owner or around.name
            arity = len(item.inputs) - 1 if item.takes_self else -1
            self._post(f"method {item.name}", [item.id, type_name, arity, "test" in inside.traits, bool(around.trait)])
        if body and not self._nested(body, inside):
            self._hidden.append((body.start_byte, body.end_byte))

    def _parameters(self, node: Node, item: Item) -> tuple[Parameter, ...]:
        listed, inputs = [], []
        for parameter in parts(node.child_by_field_name("parameters")):
            pattern = parameter.child_by_field_name("pattern")
            if parameter.type == "self_parameter":
                item.takes_self = True
                by_reference = parameter.children[0].type == "&"
                inputs.append(Term(reference_form(parameter), (), (SELF_TERM,)) if by_reference else SELF_TERM)
            elif parameter.type == "variadic_parameter":
                listed.append(Parameter("...", "rest"))
            else:
                inputs.append(term(parameter))
                if pattern and pattern.type == "self":
                    item.takes_self = True
                else:
                    listed.append(Parameter(one_line(text(pattern)) or "_"))
        item.inputs = tuple(inputs)
        return tuple(listed)

    def _nested(self, body: Node, place: _Place) -> bool:
        """Read the items in the blocks of an expression. Says whether an impl is among them, which others can see."""
        before, position = len(self._items), body.start_byte
        blocks: dict[int, Node] = {}
        while keyword := _ITEM_KEYWORD.search(self._code, position, body.end_byte):
            position = keyword.end()
            token = body.descendant_for_byte_range(keyword.start(), keyword.end())
            node = token.parent if token and not token.is_named else None
            block = node.parent if node and node.type in _READERS else None
            if node and block and block.type == "block":
                blocks[block.start_byte] = block
                position = node.end_byte
        open_blocks = [(body.end_byte, place.scope)]
        for start, block in sorted(blocks.items()):
            while open_blocks[-1][0] <= start:
                open_blocks.pop()
            self._leading = []
            index, _ = self._add(block, "block", "", open_blocks[-1][1])
            open_blocks.append((block.end_byte, index))
            self._container(block, _Place(index, place.symbol, "", (*place.traits, "local")))
        return any(item.kind == "impl" or item.spreads for item in self._items[before:])

    def _constant(self, node: Node, place: _Place) -> None:
        item, inside = self._declare(node, "constant", "constant" if node.type == "const_item" else "variable", place)
        item.type = term(node.child_by_field_name("type"))
        if value := node.child_by_field_name("value"):
            self._nested(value, inside)

    def _use(self, node: Node, place: _Place) -> None:
        if node.type == "extern_crate_declaration":
            name = word(node.child_by_field_name("name"))
            path: tuple[str, ...] = ("crate",) if name == "self" else ("extern", name)
            leaves = [(path, word(node.child_by_field_name("alias")) or name)]
        else:
            leaves = [(path, name) for path, name, _ in use_leaves(node.child_by_field_name("argument"))]
        for path, name in leaves:
            index, item = self._add(node, "use", name, place.scope)
            item.type = Term("path", path)
            if name not in (path[-1], "*", "_"):
                self._items[place.scope].names.setdefault("_", []).append(index)
                self._post(f"alias {path[-1]}", name)

    def _macro(self, node: Node, place: _Place) -> None:
        item, inside = self._declare(node, "macro", "macro", place)
        item.public = item.spreads = "exported" in inside.symbol.traits
        self._post(f"macro {item.name}", inside.scope)

    def _foreign(self, node: Node, place: _Place) -> None:
        self._container(node.child_by_field_name("body"), place)


def _doc(nodes: list[Node], side: str) -> str | None:
    comments = [text(node.child_by_field_name("doc")) for node in nodes if node.child_by_field_name(side)]
    return textwrap.dedent("\n".join(comment.rstrip("\n") for comment in comments)).strip() or None


_READERS: dict[str, Callable[[_Extractor, Node, _Place], None]] = {
    **dict.fromkeys(_TYPES, _Extractor._type),
    "mod_item": _Extractor._module,
    "field_declaration": _Extractor._field,
    "enum_variant": _Extractor._variant,
    "impl_item": _Extractor._impl,
    "function_item": _Extractor._function,
    "function_signature_item": _Extractor._function,
    "const_item": _Extractor._constant,
    "static_item": _Extractor._constant,
    "use_declaration": _Extractor._use,
    "extern_crate_declaration": _Extractor._use,
    "macro_definition": _Extractor._macro,
    "foreign_mod_item": _Extractor._foreign,
    "ERROR": _Extractor._container,
}
