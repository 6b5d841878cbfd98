"""Walks a skeleton's tree, and makes a symbol and an entry of each declaration."""

import re
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from tree_sitter import Node

from edgewise.languages.c import shapes
from edgewise.languages.c.collection import Collection
from edgewise.languages.c.shapes import CALLABLE, UNKNOWN, Context, Entry, EntryKind, Scope, Type
from edgewise.languages.c.skeleton import BRACKETS
from edgewise.languages.c.typenames import SPECIFIERS, Declarator, Reader, spelled
from edgewise.syntax.facts import Definition, Parameter, SymbolKind, Trait
from edgewise.syntax.parsing import one_line

_ENUMERATOR = re.compile(rf"[{{,]\s*+([A-Za-z_]\w*+)(?!\s*\()|{BRACKETS}")
_WORD = re.compile(r"[A-Za-z_]\w*")
_CONVERSION = re.compile(r"operator\s++(?!new\b|delete\b)[\w:]")
_MARKED = re.compile(r"__attribute__\s*\(\([^)]*\b(?:constructor|destructor|used|section)\b")
_FLAGS = {
    "static": shapes.STATIC,
    "virtual": shapes.VIRTUAL,
    "explicit": shapes.EXPLICIT,
    "override": shapes.VIRTUAL | shapes.OVERRIDE,
    "final": shapes.VIRTUAL | shapes.OVERRIDE,
}
_ENTRY_POINTS = ("main", "wmain", "WinMain", "wWinMain", "DllMain", "LLVMFuzzerTestOneInput")


class Around(NamedTuple):
    """What a declaration stands in. `owner` is the namespaces between `parent` and it, and `record` its class."""

    parent: Definition
    scope: Scope = ()
    owner: Scope = ()
    record: str | None = None
    template: tuple[str, ...] = ()
    own_template: tuple[str, ...] = ()
    internal: bool = False
    local: bool = False
    start: int | None = None


class Piece(NamedTuple):
    """A declaration whose types and expressions are still to be read. `function` is its function declarator."""

    node: Node
    around: Around
    context: Context
    symbol: Definition | None
    function: Node | None = None


class _Function(NamedTuple):
    node: Node
    around: Around
    word: Node
    declarator: Node
    entry: Entry
    parameters: tuple[Parameter, ...]


class Declarations:
    def __init__(self, collection: Collection, reader: Reader) -> None:
        self._all = collection
        self._reader = reader
        self._text = collection.text
        self._functions: list[_Function] = []
        self._pieces: list[Piece] = []

    def read(self, nodes: list[Node], around: Around) -> list[Piece]:
        for node in nodes:
            self._visit(node, around)
        self._add_functions()
        return self._pieces

    def _visit(self, node: Node, around: Around) -> None:
        if handler := _HANDLERS.get(node.type):
            handler(self, node, around)
        elif node.type in SPECIFIERS:
            self._specifier(node, around, None, alone=True)

    def _children(self, node: Node, around: Around) -> None:
        for child in node.named_children:
            self._visit(child, around)

    def _start(self, node: Node) -> int:
        return node.start_byte + self._reader.base

    def _end(self, node: Node) -> int:
        return node.end_byte + self._reader.base

    def _symbol(
        self, name: str, kind: SymbolKind, at: int, node: Node, around: Around, owner: Scope = (), overload: str = ""
    ) -> Definition:
        text = self._text
        start, end = self._start(node) if around.start is None else around.start, self._end(node)
        span = text.line(start), text.line(end - 1)
        dotted = ".".join(around.owner + owner)
        symbol = self._all.definitions.add(
            name, kind, text.position(at), span, around.parent, owner=dotted, overload=overload
        )
        body = node.child_by_field_name("body")
        written = text.clean[start : self._start(body) if body else min(end, start + 600)].partition("{")[0]
        symbol.signature = one_line(text.original[start : start + len(written)] if '"' in written else written).rstrip(
            ";"
        )
        symbol.doc = text.doc(span[0])
        symbol.traits = ("local",) if around.local else ()
        self._all.named.add(at)
        if kind not in ("field", "variable", "constant"):
            self._all.spans.append((start, end, symbol.id))
        return symbol

    def _entry(self, kind: EntryKind, name: str, identifier: str, node: Node, around: Around) -> Entry:
        flags = shapes.MEMBER * (around.record is not None) | shapes.PLAIN_C * (not self._all.cpp)
        entry = Entry(kind, name, identifier, self._all.path, flags, self._text.guard(self._start(node)))
        entry.scope, entry.template = around.scope, around.own_template
        return entry

    def _enter(self, kind: EntryKind, name: str, identifier: str, node: Node, around: Around, of: Type | None) -> Entry:
        entry = self._entry(kind, name, identifier, node, around)
        entry.type = of
        self._all.enter(entry, around.local)
        return entry

    def _piece(self, node: Node, around: Around, symbol: Definition | None) -> None:
        if self._all.cpp:
            source = (symbol or around.parent).id
            self._pieces.append(Piece(node, around, Context(source, around.scope, (), around.template), symbol))

    def _namespace(self, node: Node, around: Around) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        names = _WORD.findall(self._reader.text(name)) if name else []
        if node.children[0].type == "inline" and names:
            self._enter("alias", names.pop(), "", node, around, _qualified(around.scope))
        for each in names:
            self._enter("namespace", each, "", node, around, None)
            around = around._replace(scope=(*around.scope, each), owner=(*around.owner, each))
        if body:
            self._children(body, around._replace(internal=around.internal or not name))

    def _namespace_alias(self, node: Node, around: Around) -> None:
        _, name, *target = _WORD.findall(self._reader.text(node))
        self._enter("alias", name, "", node, around, _qualified(tuple(target), None))

    def _using(self, node: Node, around: Around) -> None:
        if not node.named_children:
            return
        named = self._reader.name(node.named_children[-1])[0]
        if node.children[1].type in ("namespace", "enum"):
            self._all.usings.append((around.scope, named))
        elif named.owner:
            inherits_constructors = around.record and named.name == named.owner.name
            self._enter("using", around.record or "" if inherits_constructors else named.name, "", node, around, named)

    def _template(self, node: Node, around: Around) -> None:
        listed = node.child_by_field_name("parameters")
        heads = (self._reader.text(each).partition("=")[0] for each in (listed.named_children if listed else ()))
        names = tuple((_WORD.findall(head) or [""])[-1] for head in heads)
        start = self._start(node) if around.start is None else around.start
        around = around._replace(template=around.template + names, own_template=names, start=start)
        for each in listed.named_children if listed else ():
            if written := each.child_by_field_name("default_type") or each.child_by_field_name("type"):
                self._piece(written, around, None)
        self._children(node, around)

    def _friend(self, node: Node, around: Around) -> None:
        """A friend function belongs to the namespace, though its body sees the class."""
        for child in node.named_children:
            if child.type == "function_definition":
                self._declaration(child, around._replace(record=None))
            elif child.type in ("type_identifier", "qualified_identifier", "template_type"):
                self._piece(child, around, None)
            else:
                if child.type == "declaration":
                    self._piece(child, around, None)
                self._all.named.update(
                    m.start() for m in _WORD.finditer(self._text.code, self._start(child), self._end(child))
                )

    def _alias(self, node: Node, around: Around) -> None:
        name, target = node.child_by_field_name("name"), node.child_by_field_name("type")
        if name and target:
            symbol = self._symbol(self._reader.text(name), "type", self._start(name), node, around)
            self._enter("alias", symbol.name, symbol.id, node, around, self._reader.type(target))
            self._piece(node, around, symbol)

    def _typedef(self, node: Node, around: Around) -> None:
        base, specifier = self._reader.specified(node), node.child_by_field_name("type")
        declared = [self._reader.declarator(each, base) for each in node.children_by_field_name("declarator")]
        # `typedef struct {...} Name` and `typedef struct Name {...} Name` make one symbol.
        own = next((d.name for d in declared if d.type is base and not d.function and d.name), None)
        if specifier and specifier.type in SPECIFIERS and specifier.child_by_field_name("body"):
            own = own if own and base.name in ("?", self._reader.text(own)) else None
            base = self._specifier(specifier, around._replace(start=self._start(node)), own) or base
        else:
            own = None
        for each in declared:
            if each.name and each.name != own and not each.name.is_missing:
                symbol = self._symbol(self._reader.text(each.name), "type", self._start(each.name), node, around)
                target = CALLABLE if each.function else each.type
                self._enter("alias", symbol.name, symbol.id, node, around, target)
                self._piece(node, around, symbol)

    def _specifier(self, node: Node, around: Around, typedef: Node | None, alone: bool = False) -> Type | None:
        """A struct, class, union or enum. Returns its name if it is defined here."""
        tag, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        named, word = self._reader.name(name) if (name := tag or typedef) else (UNKNOWN, node)
        is_enum = node.type == "enum_specifier"
        if body is None:
            self._all.named.update([self._start(word)] if alone else ())
            if alone and self._all.cpp and name and not named.owner and not named.arguments:
                self._enter("forward", named.name, "", node, around, None)
            return None
        if name is None:
            # The members of a nameless union or enum are those of what is around it.
            if is_enum:
                self._enumerators(body, [around._replace(start=None)], Type("int"))
            elif around.record is not None:
                self._children(body, around._replace(start=None))
            return None
        qualifier = named.names()[:-1]
        symbol = self._symbol(named.name, "enum" if is_enum else "class", self._start(word), node, around, qualifier)
        if typedef and tag:
            symbol.also = (self._text.position(self._start(typedef)),)
            self._all.named.add(self._start(typedef))
        outer = around._replace(scope=around.scope + qualifier if self._all.cpp else ())
        key = spelled(named) if word.parent and word.parent.type == "template_type" else named.name
        if qualifier or key != named.name:
            self._piece(name, around, symbol)
        if key != named.name:
            self._enter("specialised", named.name, symbol.id, node, outer, None)
        entry = self._entry("enum" if is_enum else "class", key, symbol.id, node, outer)
        entry.flags |= shapes.TAG_ONLY * (not typedef and not self._all.cpp)
        entry.flags |= shapes.INTERNAL * bool(around.internal or typedef or around.record is not None)
        self._all.enter(entry, around.local)
        inner = Around(symbol, (*outer.scope, key), (), named.name, around.template, (), around.internal, around.local)
        if is_enum:
            scoped = node.children[1].type in ("class", "struct")
            entry.flags |= shapes.EXPLICIT * scoped
            self._enumerators(body, [inner] if scoped else [inner, outer], Type(key))
            return Type(key)
        for clause in node.children if self._all.cpp else ():
            if clause.type == "base_class_clause":
                bases = (self._reader.type(base) for base in clause.named_children if base.type != "access_specifier")
                entry.bases = tuple(bases)
                self._piece(clause, outer, symbol)
        self._children(body, inner)
        entry.flags |= shapes.CONVERTS * bool(_CONVERSION.search(self._text.code, self._start(body), self._end(body)))
        return Type(key)

    def _enumerators(self, body: Node, places: list[Around], of: Type) -> None:
        start = self._start(body)
        around, text = places[0], self._text
        for match in _ENUMERATOR.finditer(text.code, start, self._all.skeleton.blocks.get(start, self._end(body))):
            if match[1]:
                name, (line, column) = text.original[match.start(1) : match.end(1)], text.position(match.start(1))
                symbol = self._all.definitions.add(
                    name, "constant", (line, column), (line, line), around.parent, owner=".".join(around.owner)
                )
                self._all.named.add(match.start(1))
                for place in places if self._all.cpp else ():
                    self._enter("variable", name, symbol.id, body, place, of)

    def _declaration(self, node: Node, around: Around) -> None:
        reader, specifier = self._reader, node.child_by_field_name("type")
        base, declarators = reader.specified(node), node.children_by_field_name("declarator")
        if specifier and specifier.type in SPECIFIERS:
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
                self._function(node, around, declared, declared.function, named, word)
            elif node.type != "function_definition":
                has_variables = True
                self._variable(node, around, declared.type, named, word)
        if has_variables:
            self._piece(node, around, None)

    def _variable(self, node: Node, around: Around, of: Type, named: Type, word: Node) -> None:
        is_field = around.record is not None
        self._all.named.add(self._start(word))
        if named.owner or named.name == "_":
            return
        identifier = ""
        if not self._text.clean.startswith("extern", self._start(node)):
            kind: SymbolKind = "field" if is_field else "constant" if of.const and not of.pointers else "variable"
            identifier = self._symbol(named.name, kind, self._start(word), node, around).id
        # A header that reads as C may still hold objects of C++'s classes, whose names mix cases.
        may_be_object = self._all.is_header and of.name.lower() != of.name != of.name.upper()
        if self._all.cpp or not is_field or may_be_object:
            entry = self._enter("variable", named.name, identifier, node, around, of)
            entry.flags |= shapes.MUTABLE * self._text.clean.startswith(("mutable", "static"), self._start(node))

    def _function(
        self, node: Node, around: Around, declared: Declarator, function: Node, named: Type, word: Node
    ) -> None:
        reader, qualifier = self._reader, named.names()[:-1]
        is_constructor = self._all.cpp and named.name == (qualifier[-1] if qualifier else around.record)
        entry = self._entry("constructor" if is_constructor else "function", named.name, "", node, around)
        entry.type, entry.qualifier = declared.type, qualifier
        self._all.has_methods |= around.record is not None
        for child in (*node.children, *function.children):
            kind = child.type
            if kind in ("storage_class_specifier", "virtual", "explicit_function_specifier", "virtual_specifier"):
                entry.flags |= _FLAGS.get(reader.text(child), 0)
            elif kind == "type_qualifier" and child.start_byte > function.start_byte:
                entry.flags |= shapes.CONST * (reader.text(child) == "const")
            elif kind == "trailing_return_type" and child.named_children:
                entry.type = reader.type(child.named_children[-1])
            elif kind in ("compound_statement", "try_statement"):
                entry.flags |= shapes.HAS_BODY
        if around.internal or (entry.flags & shapes.STATIC and around.record is None):
            entry.flags |= shapes.INTERNAL
        parameters, types = list[Parameter](), list[Type]()
        for each, parameter in reader.parameters(function):
            name = reader.text(parameter.name) if parameter.name else f"#{len(types) + 1}"
            if each.type != "variadic_parameter_declaration":
                parameters.append(Parameter(name, optional=each.type == "optional_parameter_declaration"))
                types.append(parameter.type)
        listed = function.child_by_field_name("parameters")
        if listed and "..." in self._text.clean[self._start(listed) : self._end(listed)]:
            entry.flags |= shapes.VARIADIC
        entry.parameters, entry.required = tuple(types), sum(not each.optional for each in parameters)
        parameters += [Parameter("...", "rest")] if entry.flags & shapes.VARIADIC else []
        self._functions.append(_Function(node, around, word, function, entry, tuple(parameters)))

    def _add_functions(self) -> None:
        """Ids come last: an overload's needs its siblings, and a prototype must not take its body's."""
        forms: dict[tuple[Scope, str], set[str]] = defaultdict(set)
        for each in self._functions if self._all.cpp else ():
            forms[each.entry.scope + each.entry.qualifier, each.entry.name].add(_overload(each.entry))
        for each in sorted(self._functions, key=lambda each: not each.entry.flags & shapes.HAS_BODY):
            made = self._all.skeleton.made
            start = self._start(each.node.child_by_field_name("type") or each.node) if made else -1
            entry, around = each.entry, each.around
            if start in made:
                symbol, qualifier = self._made_function(each, start, *made[start])
            else:
                overloaded = len(forms.get((entry.scope + entry.qualifier, entry.name), ())) > 1
                symbol, qualifier = self._named_function(each, _overload(entry) if overloaded else ""), entry.qualifier
            if self._all.cpp:
                context = Context(symbol.id, around.scope, qualifier, around.template, bool(entry.flags & shapes.CONST))
                self._pieces.append(Piece(each.node, around, context, symbol, each.declarator))

    def _named_function(self, function: _Function, overload: str) -> Definition:
        node, around, word, _, entry, parameters = function
        kind: SymbolKind = "method" if around.record is not None or entry.qualifier else "function"
        symbol = self._symbol(entry.name, kind, self._start(word), node, around, entry.qualifier, overload)
        # The defaults of an out-of-line definition are in its declaration.
        symbol.parameters = None if self._all.cpp and not self._is_first_declaration(entry) else parameters
        head = self._text.clean[self._text.line_starts[symbol.start_line - 1] : self._start(word)]
        is_internal = entry.flags & shapes.INTERNAL
        traits: dict[Trait, object] = {
            "abstract": around.record and (symbol.signature or "").replace(" ", "").endswith("=0"),
            "constructor": entry.kind == "constructor",
            "decorated": "__attribute__" in head and _MARKED.search(head),
            "entry": entry.name in _ENTRY_POINTS and not entry.scope,
            "exported": not is_internal and ("API" in head or "EXPORT" in head or "dllexport" in head),
            "special": self._all.cpp and re.match(r"~|operator\W|c?(?:begin|end)$", entry.name),
        }
        symbol.traits += tuple(trait for trait, holds in traits.items() if holds)
        entry.id = symbol.id
        entry.flags |= shapes.FALLBACK * ("__weak" in head or "((weak))" in head)
        if around.record is None and around.parent.kind == "class":
            entry.scope = entry.scope[:-1]
        self._all.enter(entry, around.local)
        if self._all.cpp or not entry.flags & shapes.HAS_BODY:
            self._all.functions.append((entry, symbol.line, symbol.column))
        self._all.note_doc(entry, symbol.doc)
        return symbol

    def _is_first_declaration(self, entry: Entry) -> bool:
        return not entry.qualifier and bool(self._all.is_header or entry.flags & (shapes.MEMBER | shapes.INTERNAL))

    def _made_function(self, function: _Function, start: int, macro: str, arguments: str) -> tuple[Definition, Scope]:
        """`MACRO(Fixture, name) {...}` is named by its arguments, and may be a method of a subclass of the first."""
        words = list(_WORD.finditer(self._text.clean, start + len(macro), self._text.clean.find("{", start)))
        is_pair = len(words) == 2 and arguments.count(",") == 1
        name, at = (words[is_pair][0], words[is_pair].start()) if words else (macro, start)
        owner = (words[0][0],) if is_pair else ()
        symbol = self._symbol(name, "function", at, function.node, function.around, owner)
        self._all.named.discard(start)
        symbol.traits += ("test" if "TEST" in macro.upper() else "decorated",)
        return symbol, owner


def _overload(entry: Entry) -> str:
    return f"({','.join(map(spelled, entry.parameters))}){'const' if entry.flags & shapes.CONST else ''}"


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
