"""One file's items and symbols. Function bodies are entered only for the items in them."""

import posixpath
import re
import textwrap
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from tree_sitter import Node

from edgewise.languages.rust import shapes
from edgewise.languages.rust.attributes import Attribute, condition_of, read_attribute, traits_of
from edgewise.languages.rust.macros import unwrap_items
from edgewise.languages.rust.shapes import Body, Field, Interface, Item, ItemKind, Member, Store, Term
from edgewise.languages.rust.stores import Holder, may_be_callable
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
from edgewise.languages.rust.trees import TREES
from edgewise.syntax.facts import Decorator, Definition, Definitions, Facts, Parameter, SymbolKind, Trait
from edgewise.syntax.parsing import first_error_line, one_line, text
from edgewise.workspace.source import Source

_ITEM_KEYWORD = re.compile(rb"\b(?:fn|use|struct|enum|union|impl|trait|const|static|type|mod|macro_rules|extern)\b")
_DERIVE = re.compile(rb"\bderive\s*\(([^()]*)\)")
_DERIVED_IN = {"Debug": ("std", "fmt", "Debug"), "Hash": ("std", "hash", "Hash")}
_TYPES: dict[str, tuple[ItemKind, SymbolKind]] = {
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


def extract(source: Source) -> Facts[Interface, Body]:
    return Extractor(source).facts()


def impl_key(own_type: Term, parameters: dict[str, Term]) -> str:
    """The word under which the impls for a type are posted: its last name, its form, or `any` for a parameter."""
    while own_type.form in ("&", "&mut", "dyn") and own_type.arguments:
        own_type = own_type.arguments[0]
    if own_type.form != "path":
        return own_type.form
    return "any" if own_type.names[0] in parameters else own_type.names[-1]


class Extractor:
    """`aliases` gives the other names of a type, and `methods` and `fields` the members of each name."""

    def __init__(self, source: Source) -> None:
        self._code, self._root, unwrapped = unwrap_items(source.data)
        TREES.keep(self._code, self._root)
        self._lines = Lines(self._code)
        folder, name = posixpath.split(source.path.removesuffix(".rs"))
        name = posixpath.basename(folder) if name == "mod" and folder else name
        self._symbols = Definitions(source.path, name, source.line_count, "::")
        self._items = [Item("module", name, -1, id=source.path)]
        self._body = Body(self._code, {}, unwrapped, [])
        self._listings: dict[str, list[int]] = {}
        self._keys: Counter[str] = Counter()
        self._holders: list[Holder] = []
        self.aliases: dict[str, list[str]] = {}
        self.methods: dict[str, list[Member]] = {}
        self.fields: dict[str, list[Member]] = {}
        self._hidden: list[tuple[int, int]] = []
        # The comments and attributes before the current item.
        self._leading: list[Node] = []
        self._attributes: list[Attribute] = []

    def facts(self) -> Facts[Interface, Body]:
        module = self._symbols.module
        in_tests = not {"tests", "benches"}.isdisjoint(module.id.split("/")) or module.name in ("tests", "test")
        module.traits = ("test",) if in_tests else ()
        module.doc = _doc(self._root.named_children, "inner")
        self._container(self._root, _Place(0, module, "", module.traits))
        interface = Interface(self._items, self._listings, self._stores())
        postings = {
            **shapes.HAS_KEY.entries(dict.fromkeys((*interface.listings, *interface.stores), True)),
            **shapes.ALIASES.entries(self.aliases),
            **shapes.METHODS.entries(self.methods),
            **shapes.FIELDS.entries(self.fields),
        }
        return Facts(self._symbols.all, interface, self._body, postings, self._hidden, first_error_line(self._root))

    def _stores(self) -> dict[str, list[Store]]:
        free = (item for item in self._items[1:] if self._items[item.parent].kind in ("module", "block"))
        functions = frozenset(item.name.encode() for item in free if item.kind in ("function", "use"))
        stores: dict[str, dict[Store, None]] = {}
        for holder in self._holders:
            for key, store in holder.stores(self._code, functions):
                stores.setdefault(key, {})[store] = None
        return {key: list(distinct) for key, distinct in stores.items()}

    def _container(self, node: Node | None, place: _Place) -> None:
        leading: list[Node] = []
        for child in node.named_children if node else ():
            if child.type in COMMENTS or child.type == "attribute_item":
                leading.append(child)
                continue
            self._leading, leading = leading, []
            self._attributes = [attribute for each in self._leading if (attribute := read_attribute(each))]
            if reader := _READERS.get(child.type):
                reader(self, child, place)

    def _append(self, item: Item, label: str) -> int:
        key = f"{self._items[item.parent].key}/{label}"
        self._keys[key] += 1
        item.key = f"{key}#{self._keys[key]}"
        self._items.append(item)
        return len(self._items) - 1

    def _add(self, node: Node, kind: ItemKind, name: str, scope: int, label: str = "") -> tuple[int, Item]:
        item = Item(kind, name, scope)
        index = self._append(item, label or name)
        self._body.starts.setdefault(node.start_byte, index)
        if name:
            self._items[scope].names.setdefault(name, []).append(index)
        item.public = kind == "variant" or _has_visibility(node)
        item.condition = condition_of(self._attributes)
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
        symbol.decorators = tuple(
            Decorator(*self._lines.position(each.offset), each.name) for each in self._attributes if each.name != "doc"
        )
        marks = {*place.traits, *traits, *traits_of(self._attributes)}
        if _has_visibility(node) and node.children[0].child_count == 1 and "local" not in marks:
            marks.add("exported")
        symbol.traits = tuple(sorted(marks))
        return symbol

    def _declare(
        self, node: Node, kind: ItemKind, symbol_kind: SymbolKind, place: _Place, *traits: Trait
    ) -> tuple[Item, _Place]:
        """An item with its symbol, and the place inside it."""
        symbol = self._symbol(node, symbol_kind, place, *traits)
        index, item = self._add(node, kind, symbol.name, place.scope)
        item.id = symbol.id
        item.generics, item.clauses = generics(node)
        passed = ("test", "local", "exported") if kind in ("trait", "enum") else ("test", "local")
        return item, _Place(index, symbol, "", tuple(trait for trait in symbol.traits if trait in passed))

    def _list(self, key: str, index: int) -> None:
        self._listings.setdefault(key, []).append(index)

    def _module(self, node: Node, place: _Place) -> None:
        attributes, body = {each.name: each.rest for each in self._attributes}, node.child_by_field_name("body")
        if body:
            item, inside = self._declare(node, "module", "module", place)
            inside.symbol.doc = inside.symbol.doc or _doc(body.named_children, "inner")
            self._container(body, inside)
        else:
            index, item = self._add(node, "module", word(node.child_by_field_name("name")), place.scope)
            item.file = attributes.get("path", "").strip('= "')
            self._list(f"mod {posixpath.basename(item.file).removesuffix('.rs') or item.name}", index)
        item.spreads = "macro_use" in attributes

    def _type(self, node: Node, place: _Place) -> None:
        item, inside = self._declare(node, *_TYPES[node.type], place)
        body = node.child_by_field_name("body")
        if item.kind == "alias":
            item.type = term(node.child_by_field_name("type"))
            if self._items[place.scope].kind not in ("impl", "trait"):
                self.aliases.setdefault(impl_key(item.type, item.generics), []).append(item.name)
        elif item.kind == "trait":
            self._container(body, inside)
        else:
            self._derives(item)
            self._fields(item, body, inside, all_optional=node.type == "union_item")

    def _derives(self, item: Item) -> None:
        own_type = Term("path", (item.name,), tuple(Term("path", (name,)) for name in item.generics))
        for node in self._leading:
            listed = _DERIVE.search(self._code, node.start_byte, node.end_byte) if node.type not in COMMENTS else None
            if listed is None:
                continue
            for path in re.finditer(rb"(?:\w+::)*(\w+)", listed[1]):
                names = _DERIVED_IN.get(path[0].decode()) or tuple(path[0].decode().split("::"))
                derived = Item("impl", "", item.parent, type=own_type, trait=Term("path", names))
                derived.generics = item.generics
                index = self._append(derived, f"impl {item.name}")
                self._list(f"impl {item.name}", index)
                self._body.derives.append((names[-1], listed.start(1) + path.start(1), index))

    def _fields(self, item: Item, body: Node | None, inside: _Place, all_optional: bool = False) -> None:
        """A struct's or a variant's fields are its parameters. An enum's body holds its variants."""
        if body is None:
            return
        if body.type == "ordered_field_declaration_list":
            types = body.children_by_field_name("type")
            item.fields = {str(number): Field(term(each)) for number, each in enumerate(types)}
            inside.symbol.parameters = tuple(Parameter(name, "either") for name in item.fields)
            return
        first = len(self._symbols.all)
        self._container(body, inside)
        if item.kind != "enum":
            fields = self._symbols.all[first:]
            conditional = {field.name for field in fields if any(each.written == "cfg" for each in field.decorators)}
            inside.symbol.parameters = tuple(
                Parameter(name, "keyword", optional=all_optional or name in conditional) for name in item.fields
            )

    def _field(self, node: Node, place: _Place) -> None:
        symbol, owner = self._symbol(node, "field", place), self._items[place.scope]
        public = owner.kind == "variant" or _has_visibility(node)
        # Of a field that each configuration declares anew, the first stands for all.
        owner.fields.setdefault(symbol.name, Field(term(node.child_by_field_name("type")), symbol.id, public))
        if may_be_callable(owner.fields[symbol.name].type, owner):
            self._list(f"holder {symbol.name}", place.scope)
        if owner.kind == "struct":
            self.fields.setdefault(symbol.name, []).append(Member(symbol.id, owner.name, "test" in symbol.traits))

    def _variant(self, node: Node, place: _Place) -> None:
        item, inside = self._declare(node, "variant", "constant", place)
        self._fields(item, node.child_by_field_name("body"), inside)

    def _impl(self, node: Node, place: _Place) -> None:
        written, trait = node.child_by_field_name("type"), node.child_by_field_name("trait")
        own_type, (parameters, clauses) = term(written), generics(node)
        key = impl_key(own_type, parameters)
        index, item = self._add(node, "impl", "", place.scope, f"impl {key}")
        item.type, item.trait = own_type, term(trait) if trait else None
        item.generics, item.clauses = parameters, clauses
        if not any(child.type == "!" for child in node.children):
            self._list(f"impl {key}", index)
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
        inside.symbol.parameters = parameters = self._parameters(node, item)
        if around.kind == "trait":
            self._list(f"trait {item.name}", inside.scope)
        if member:
            arity = len(item.inputs) - 1 if item.takes_self else -1
            method = Member(item.id, place.owner or around.name, "test" in inside.traits, arity, bool(around.trait))
            self.methods.setdefault(item.name, []).append(method)
        if body is None:
            return
        typed = enumerate(zip(parameters, item.inputs[item.takes_self :], strict=False))
        callables = {each.name.removeprefix("mut "): at for at, (each, of) in typed if may_be_callable(of, item)}
        self._holders.append(Holder(inside.scope, item, body, callables))
        if not self._nested(body, inside):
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
            self._leading, self._attributes = [], []
            index, _ = self._add(block, "block", "", open_blocks[-1][1])
            open_blocks.append((block.end_byte, index))
            self._container(block, _Place(index, place.symbol, "", (*place.traits, "local")))
        return any(item.kind == "impl" or item.spreads for item in self._items[before:])

    def _constant(self, node: Node, place: _Place) -> None:
        item, inside = self._declare(node, "constant", "constant" if node.type == "const_item" else "variable", place)
        item.type = term(node.child_by_field_name("type"))
        if value := node.child_by_field_name("value"):
            self._holders.append(Holder(inside.scope, item, value, {}))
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
                self.aliases.setdefault(path[-1], []).append(name)

    def _macro(self, node: Node, place: _Place) -> None:
        item, inside = self._declare(node, "macro", "macro", place)
        item.public = item.spreads = "exported" in inside.symbol.traits
        self._list(f"macro {item.name}", inside.scope)

    def _foreign(self, node: Node, place: _Place) -> None:
        self._container(node.child_by_field_name("body"), place)


def _has_visibility(node: Node) -> bool:
    return node.children[0].type == "visibility_modifier"


def _doc(nodes: list[Node], side: str) -> str | None:
    comments = [text(node.child_by_field_name("doc")) for node in nodes if node.child_by_field_name(side)]
    return textwrap.dedent("\n".join(comment.rstrip("\n") for comment in comments)).strip() or None


_READERS: dict[str, Callable[[Extractor, Node, _Place], None]] = {
    **dict.fromkeys(_TYPES, Extractor._type),
    "mod_item": Extractor._module,
    "field_declaration": Extractor._field,
    "enum_variant": Extractor._variant,
    "impl_item": Extractor._impl,
    "function_item": Extractor._function,
    "function_signature_item": Extractor._function,
    "const_item": Extractor._constant,
    "static_item": Extractor._constant,
    "use_declaration": Extractor._use,
    "extern_crate_declaration": Extractor._use,
    "macro_definition": Extractor._macro,
    "foreign_mod_item": Extractor._foreign,
    "ERROR": Extractor._container,
}
