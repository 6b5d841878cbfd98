"""Walks a skeleton's tree, and makes a symbol and an entry of each declaration."""

import re
from collections.abc import Callable
from typing import Literal

from msgspec.structs import replace
from tree_sitter import Node

from edgewise.languages.c import shapes
from edgewise.languages.c.collection import Collection
from edgewise.languages.c.functions import Functions
from edgewise.languages.c.shapes import CALLABLE, UNKNOWN, Entry, Field, Scope, Type
from edgewise.languages.c.skeleton import BRACKETS
from edgewise.languages.c.symbols import Around, Piece, Symbols
from edgewise.languages.c.typenames import SPECIFIERS, Declarator, Reader, spelled
from edgewise.syntax.facts import Definition, SymbolKind

_ENUMERATOR = re.compile(rf"[{{,]\s*+([A-Za-z_]\w*+)(?!\s*\()|{BRACKETS}")
_WORD = re.compile(r"[A-Za-z_]\w*")
_LEADING_MACRO = re.compile(r"[;{\n][ \t]*+([A-Z]\w*+)(?=[ \t]*+[;\n]|(?<=[A-Z]{2}) +\w++[ *]++\w)")
_INITIALISED = re.compile(r"(?:\s*\[[^\]]*\])*\s*=")
_CONVERSION = re.compile(r"operator\s++(?!new\b|delete\b)[\w:]")


class Declarations:
    def __init__(self, collection: Collection, reader: Reader) -> None:
        self._all = collection
        self._reader = reader
        self._text = collection.text
        self._symbols = Symbols(collection, reader)
        self._functions = Functions(collection, reader, self._symbols)

    def read(self, nodes: list[Node], around: Around) -> list[Piece]:
        for node in nodes:
            self._visit(node, around)
        self._functions.finish()
        return self._symbols.pieces

    def read_fields(self, body: Node, macro: Definition, holder: Entry) -> None:
        """The fields that a macro declares."""
        holder.fields = {}
        self._children(body, Around(macro, record=macro.name, holder=holder))

    def _visit(self, node: Node, around: Around) -> None:
        if handler := _HANDLERS.get(node.type):
            handler(self, node, around)
        elif node.type in SPECIFIERS:
            self._specifier(node, around, None, alone=True)

    def _children(self, node: Node, around: Around) -> None:
        for child in node.named_children:
            self._visit(child, around)

    def _namespace(self, node: Node, around: Around) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        names = _WORD.findall(self._reader.text(name)) if name else []
        if node.children[0].type == "inline" and names:
            self._symbols.enter("alias", names.pop(), "", node, around, _qualified(around.scope))
        for each in names:
            self._symbols.enter("namespace", each, "", node, around, None)
            around = around._replace(scope=(*around.scope, each), owner=(*around.owner, each))
        if body:
            self._children(body, around._replace(internal=around.internal or not name))

    def _namespace_alias(self, node: Node, around: Around) -> None:
        _, name, *target = _WORD.findall(self._reader.text(node))
        self._symbols.enter("alias", name, "", node, around, _qualified(tuple(target), None))

    def _using(self, node: Node, around: Around) -> None:
        if not node.named_children:
            return
        named = self._reader.name(node.named_children[-1])[0]
        if node.children[1].type in ("namespace", "enum"):
            self._all.usings.append((around.scope, named))
        elif named.owner:
            inherits_constructors = around.record and named.name == named.owner.name
            self._symbols.enter(
                "using", around.record or "" if inherits_constructors else named.name, "", node, around, named
            )

    def _template(self, node: Node, around: Around) -> None:
        listed = node.child_by_field_name("parameters")
        heads = (self._reader.text(each).partition("=")[0] for each in (listed.named_children if listed else ()))
        names = tuple((_WORD.findall(head) or [""])[-1] for head in heads)
        start = self._symbols.start(node) if around.start is None else around.start
        around = around._replace(template=around.template + names, own_template=names, start=start)
        for each in listed.named_children if listed else ():
            if written := each.child_by_field_name("default_type") or each.child_by_field_name("type"):
                self._symbols.piece(written, around, None)
        self._children(node, around)

    def _friend(self, node: Node, around: Around) -> None:
        """A friend function belongs to the namespace, though its body sees the class."""
        for child in node.named_children:
            if child.type == "function_definition":
                self._declaration(child, around._replace(record=None))
            elif child.type in ("type_identifier", "qualified_identifier", "template_type"):
                self._symbols.piece(child, around, None)
            else:
                if child.type == "declaration":
                    self._symbols.piece(child, around, None)
                self._all.named.update(
                    m.start()
                    for m in _WORD.finditer(self._text.code, self._symbols.start(child), self._symbols.end(child))
                )

    def _alias(self, node: Node, around: Around) -> None:
        name, target = node.child_by_field_name("name"), node.child_by_field_name("type")
        if name and target:
            symbol = self._symbols.symbol(self._reader.text(name), "type", self._symbols.start(name), node, around)
            self._symbols.enter("alias", symbol.name, symbol.id, node, around, self._reader.type(target))
            self._symbols.piece(node, around, symbol)

    def _typedef(self, node: Node, around: Around) -> None:
        base, specifier = self._reader.specified(node), node.child_by_field_name("type")
        declared = [self._reader.declarator(each, base) for each in node.children_by_field_name("declarator")]
        # `typedef struct {...} Name` and `typedef struct Name {...} Name` make one symbol.
        own = next((d.name for d in declared if d.type is base and not d.function and d.name), None)
        if specifier and specifier.type in SPECIFIERS and specifier.child_by_field_name("body"):
            own = own if own and base.name in ("?", self._reader.text(own)) else None
            self._specifier(specifier, around._replace(start=self._symbols.start(node)), own)
            if own:
                # In `typedef struct {...} Name, *Pointer`, the others are of the first.
                declared = [each._replace(type=replace(each.type, name=self._reader.text(own))) for each in declared]
        else:
            own = None
        for each in declared:
            if each.name and each.name != own and not each.name.is_missing:
                symbol = self._symbols.symbol(
                    self._reader.text(each.name), "type", self._symbols.start(each.name), node, around
                )
                target = CALLABLE if each.function else each.type
                self._symbols.enter("alias", symbol.name, symbol.id, node, around, target)
                if target.name != symbol.name and target is not CALLABLE and specifier and specifier.type in SPECIFIERS:
                    self._all.aliases.setdefault(target.name, []).append(symbol.name)
                self._symbols.piece(node, around, symbol)

    def _specifier(self, node: Node, around: Around, typedef: Node | None, alone: bool = False) -> None:
        """A struct, class, union or enum."""
        tag, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        name = tag or typedef
        if body is None:
            if alone and name:
                self._forward(node, name, around)
        elif name:
            self._definition(node, body, name, around, typedef)
        elif node.type == "enum_specifier":
            self._enumerators(body, [around._replace(start=None)], Type("int"))
        elif around.record is not None:
            # The members of a nameless union or enum are those of what is around it.
            self._children(body, around._replace(start=None))

    def _forward(self, node: Node, name: Node, around: Around) -> None:
        named, word = self._reader.name(name)
        self._all.named.add(self._symbols.start(word))
        if self._all.cpp and not named.owner and not named.arguments:
            self._symbols.enter("forward", named.name, "", node, around, None)

    def _definition(self, node: Node, body: Node, name: Node, around: Around, typedef: Node | None) -> None:
        symbols, (named, word) = self._symbols, self._reader.name(name)
        kind: Literal["enum", "class"] = "enum" if node.type == "enum_specifier" else "class"
        qualifier = named.names()[:-1]
        symbol = symbols.symbol(named.name, kind, symbols.start(word), node, around, qualifier)
        if typedef and typedef != name:
            symbol.also = (self._text.position(symbols.start(typedef)),)
            self._all.named.add(symbols.start(typedef))
        outer = around._replace(scope=around.scope + qualifier if self._all.cpp else ())
        key = spelled(named) if word.parent and word.parent.type == "template_type" else named.name
        if qualifier or key != named.name:
            symbols.piece(name, around, symbol)
        if key != named.name:
            symbols.enter("specialised", named.name, symbol.id, node, outer, None)
        entry = symbols.entry(kind, key, symbol.id, node, outer)
        entry.flags |= shapes.TAG_ONLY * (not typedef and not self._all.cpp)
        entry.flags |= shapes.INTERNAL * bool(around.internal or typedef or around.record is not None)
        self._all.enter(entry, around.local)
        inner = Around(symbol, (*outer.scope, key), (), named.name, around.template, (), around.internal, around.local)
        if kind == "class":
            self._bases(node, entry, outer, symbol)
            self._members(body, entry, inner)
        elif node.children[1].type in ("class", "struct"):
            entry.flags |= shapes.EXPLICIT
            self._enumerators(body, [inner], Type(key))
        else:
            self._enumerators(body, [inner, outer], Type(key))

    def _bases(self, node: Node, entry: Entry, around: Around, symbol: Definition) -> None:
        for clause in node.children if self._all.cpp else ():
            if clause.type == "base_class_clause":
                listed = (base for base in clause.named_children if base.type != "access_specifier")
                entry.bases = tuple(map(self._reader.type, listed))
                self._symbols.piece(clause, around, symbol)

    def _members(self, body: Node, record: Entry, inside: Around) -> None:
        start, end = self._symbols.start(body), self._symbols.end(body)
        if self._all.cpp:
            record.flags |= shapes.CONVERTS * bool(_CONVERSION.search(self._text.code, start, end))
        else:
            record.fields = {}
        record.macros = tuple(dict.fromkeys(_LEADING_MACRO.findall(self._text.clean, start, end)))
        self._children(body, inside._replace(holder=record))

    def _nameless_record(self, body: Node, variable: Node, around: Around) -> Type:
        """The type in `struct {...} name`. It has an entry under a name that no code can spell, and no symbol."""
        own = self._reader.text(variable)
        name = f"{around.holder.name if around.holder else ''}.{own}"
        scope = around.scope if around.record is None else ()
        entry = self._symbols.entry("class", name, "", body, around._replace(scope=scope, record=None))
        entry.flags |= shapes.INTERNAL
        self._all.enter(entry, around.local)
        # Within a struct, its fields count as that struct's own.
        owner = around.owner if around.record is not None else (*around.owner, own)
        self._members(body, entry, around._replace(scope=(*entry.scope, name), owner=owner, record=name, start=None))
        return Type(name)

    def _enumerators(self, body: Node, places: list[Around], of: Type) -> None:
        start = self._symbols.start(body)
        around, text = places[0], self._text
        for match in _ENUMERATOR.finditer(
            text.code, start, self._all.skeleton.blocks.get(start, self._symbols.end(body))
        ):
            if match[1]:
                name, (line, column) = text.original[match.start(1) : match.end(1)], text.position(match.start(1))
                symbol = self._all.definitions.add(
                    name, "constant", (line, column), (line, line), around.parent, owner=".".join(around.owner)
                )
                self._all.named.add(match.start(1))
                for place in places if self._all.cpp else [around._replace(scope=(), record=None)]:
                    self._symbols.enter("variable", name, symbol.id, body, place, of).guard = text.guard(match.start(1))

    def _declaration(self, node: Node, around: Around) -> None:
        reader, specifier = self._reader, node.child_by_field_name("type")
        base, declarators = reader.specified(node), node.children_by_field_name("declarator")
        if specifier and specifier.type in SPECIFIERS:
            body = specifier.child_by_field_name("body")
            first = reader.declarator(declarators[0], base).name if declarators else None
            if body and first and base.name == "?" and specifier.type != "enum_specifier":
                base = self._nameless_record(body, first, around)
            else:
                self._specifier(specifier, around, None, alone=not declarators)
        has_variables = False
        for each in declarators:
            declared = reader.declarator(each, base)
            if declared.name is None or declared.name.is_missing:
                continue
            named, word = reader.name(declared.name)
            if named is UNKNOWN:
                continue
            if word.type == "operator_cast":
                cast = reader.declarator(word.child_by_field_name("declarator"), reader.specified(word))
                declared = Declarator(word, cast.type, cast.function, None)
            if declared.function:
                self._functions.add(node, around, declared, declared.function, named, word)
            elif node.type != "function_definition":
                has_variables = True
                self._variable(node, around, declared.type, named, word)
        if has_variables:
            self._symbols.piece(node, around, None)

    def _variable(self, node: Node, around: Around, of: Type, named: Type, word: Node) -> None:
        at, start = self._symbols.start(word), self._symbols.start(node)
        self._all.named.add(at)
        if named.owner or named.name == "_":
            return
        specifiers = _WORD.findall(self._text.clean, start, min(at, start + 40))
        identifier, is_field = "", around.record is not None
        if "extern" not in specifiers or self._is_initialised(word):
            kind: SymbolKind = "field" if is_field else "constant" if of.const and not of.pointers else "variable"
            identifier = self._symbols.symbol(named.name, kind, at, node, around).id
        if around.holder is not None and around.holder.fields is not None:
            field = Field(identifier, of, around.holder.name, self._text.guard(start))
            self._add_field(around.holder.fields, named.name, field)
            return
        entry = self._symbols.entry("variable", named.name, identifier, node, around)
        entry.type = of
        if is_field:
            entry.flags |= shapes.MUTABLE * ("mutable" in specifiers or "static" in specifiers)
            entry.required = self._position(around.holder, is_static="static" in specifiers)
        elif identifier:
            is_internal = (
                around.internal
                or "static" in specifiers
                or (self._all.cpp and of.const and "extern" not in specifiers and not of.pointers)
            )
            entry.flags |= shapes.HAS_BODY | shapes.INTERNAL * is_internal
        self._all.variable_types[at] = of
        self._all.enter(entry, around.local)

    def _is_initialised(self, word: Node) -> bool:
        return bool(_INITIALISED.match(self._text.code, self._symbols.end(word)))

    def _position(self, record: Entry | None, is_static: bool) -> int:
        """The place of a C++ field in its class's initialiser."""
        if record is None or is_static:
            return -1
        record.required += 1
        return record.required - 1

    def _add_field(self, fields: dict[str, Field], name: str, field: Field) -> None:
        """A field that another branch of an `#if` declares again stands under its name with a mark after it."""
        self._all.fields.setdefault(name, []).append(field)
        while name in fields:
            name += "'"
        fields[name] = field


def _qualified(names: Scope, owner: Type | None = shapes.GLOBAL) -> Type:
    for name in names:
        owner = Type(name, owner=owner)
    return owner or UNKNOWN


_HANDLERS: dict[str, Callable[[Declarations, Node, Around], None]] = {
    "function_definition": Declarations._declaration,
    "declaration": Declarations._declaration,
    "field_declaration": Declarations._declaration,
    "type_definition": Declarations._typedef,
    "alias_declaration": Declarations._alias,
    "namespace_definition": Declarations._namespace,
    "namespace_alias_definition": Declarations._namespace_alias,
    "using_declaration": Declarations._using,
    "template_declaration": Declarations._template,
    "friend_declaration": Declarations._friend,
    "linkage_specification": Declarations._children,
    "declaration_list": Declarations._children,
    "ERROR": Declarations._children,
}
