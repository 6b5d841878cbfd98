"""Makes the symbols and entries of a file's functions."""

import re
from collections import defaultdict
from typing import NamedTuple

from tree_sitter import Node

from edgewise.languages.c import shapes
from edgewise.languages.c.collection import Collection, Head
from edgewise.languages.c.shapes import Context, Entry, Scope, Type
from edgewise.languages.c.symbols import Around, Piece, Symbols
from edgewise.languages.c.typenames import Declarator, Reader, spelled
from edgewise.syntax.facts import Decorator, Definition, Parameter, SymbolKind, Trait

_WORD = re.compile(r"[A-Za-z_]\w*")
_MARKED = re.compile(r"__attribute__\s*\(\([^)]*\b(?:constructor|destructor|used|section)\b")
_FLAGS = {
    "static": shapes.STATIC,
    "virtual": shapes.VIRTUAL,
    "explicit": shapes.EXPLICIT,
    "override": shapes.VIRTUAL | shapes.OVERRIDE,
    "final": shapes.VIRTUAL | shapes.OVERRIDE,
}
_ENTRY_POINTS = ("main", "wmain", "WinMain", "wWinMain", "DllMain", "LLVMFuzzerTestOneInput")


class _Function(NamedTuple):
    node: Node
    around: Around
    word: Node
    declarator: Node
    entry: Entry
    parameters: tuple[Parameter, ...]


class Functions:
    def __init__(self, collection: Collection, reader: Reader, symbols: Symbols) -> None:
        self._all, self._reader, self._text, self._symbols = collection, reader, collection.text, symbols
        self._functions: list[_Function] = []

    def add(self, node: Node, around: Around, declared: Declarator, function: Node, named: Type, word: Node) -> None:
        qualifier = named.names()[:-1]
        is_constructor = self._all.cpp and named.name == (qualifier[-1] if qualifier else around.record)
        entry = self._symbols.entry("constructor" if is_constructor else "function", named.name, "", node, around)
        entry.type, entry.qualifier = declared.type, qualifier
        self._all.has_methods |= around.record is not None
        self._read_specifiers(node, function, entry)
        if around.internal or (entry.flags & shapes.STATIC and around.record is None):
            entry.flags |= shapes.INTERNAL
        self._functions.append(_Function(node, around, word, function, entry, self._parameters(function, entry)))

    def _read_specifiers(self, node: Node, function: Node, entry: Entry) -> None:
        reader = self._reader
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

    def _parameters(self, function: Node, entry: Entry) -> tuple[Parameter, ...]:
        reader = self._reader
        parameters: list[Parameter] = []
        types: list[Type] = []
        for each, parameter in reader.parameters(function):
            name = reader.text(parameter.name) if parameter.name else f"#{len(types) + 1}"
            if each.type != "variadic_parameter_declaration":
                parameters.append(Parameter(name, optional=each.type == "optional_parameter_declaration"))
                types.append(parameter.type)
        listed = function.child_by_field_name("parameters")
        if listed and "..." in self._text.clean[self._symbols.start(listed) : self._symbols.end(listed)]:
            entry.flags |= shapes.VARIADIC
        entry.parameters, entry.required = tuple(types), sum(not each.optional for each in parameters)
        parameters += [Parameter("...", "rest")] if entry.flags & shapes.VARIADIC else []
        return tuple(parameters)

    def finish(self) -> None:
        """Ids come last: an overload's needs its siblings, and a prototype must not take its body's."""
        forms: dict[tuple[Scope, str], set[str]] = defaultdict(set)
        for each in self._functions if self._all.cpp else ():
            forms[each.entry.scope + each.entry.qualifier, each.entry.name].add(_overload(each.entry))
        for each in sorted(self._functions, key=lambda each: not each.entry.flags & shapes.HAS_BODY):
            made = self._all.skeleton.made
            start = self._symbols.start(each.node.child_by_field_name("type") or each.node) if made else -1
            entry, around = each.entry, each.around
            if start in made:
                symbol, qualifier = self._made_function(each, start, *made[start])
            else:
                overloaded = len(forms.get((entry.scope + entry.qualifier, entry.name), ())) > 1
                symbol, qualifier = self._named_function(each, _overload(entry) if overloaded else ""), entry.qualifier
            if self._all.cpp:
                context = Context(symbol.id, around.scope, qualifier, around.template, bool(entry.flags & shapes.CONST))
                self._symbols.pieces.append(Piece(each.node, around, context, symbol, each.declarator))

    def _named_function(self, function: _Function, overload: str) -> Definition:
        node, around, word, _, entry, parameters = function
        kind: SymbolKind = "method" if around.record is not None or entry.qualifier else "function"
        symbol = self._symbols.symbol(
            entry.name, kind, self._symbols.start(word), node, around, entry.qualifier, overload
        )
        # The defaults of an out-of-line definition are in its declaration.
        symbol.parameters = None if self._all.cpp and not self._is_first_declaration(entry) else parameters
        head = self._text.clean[self._text.line_starts[symbol.start_line - 1] : self._symbols.start(word)]
        is_internal = entry.flags & shapes.INTERNAL
        traits: dict[Trait, object] = {
            "abstract": around.record and (symbol.signature or "").replace(" ", "").endswith("=0"),
            "constructor": entry.kind == "constructor",
            "decorated": "__attribute__" in head and _MARKED.search(head),
            "entry": not entry.scope and (entry.name in _ENTRY_POINTS or self._starts_sketch(entry.name)),
            "exported": not is_internal and ("API" in head or "EXPORT" in head or "dllexport" in head),
            "special": self._all.cpp and re.match(r"~|operator\W|c?(?:begin|end)$", entry.name),
        }
        symbol.traits += tuple(trait for trait, holds in traits.items() if holds)
        entry.id = symbol.id
        names = tuple(each.name for each in parameters)
        self._all.heads[symbol.id] = Head(
            entry.name, names, entry.type.name if entry.type else "", entry.kind == "constructor"
        )
        entry.flags |= shapes.FALLBACK * ("__weak" in head or "((weak))" in head)
        if around.record is None and around.parent.kind == "class":
            entry.scope = entry.scope[:-1]
        self._all.enter(entry, around.local)
        if self._all.cpp or not entry.flags & shapes.HAS_BODY:
            self._all.functions.append((entry, symbol.line, symbol.column))
        self._all.note_doc(entry, symbol.doc)
        return symbol

    def _starts_sketch(self, name: str) -> bool:
        return name in ("setup", "loop") and shapes.ending_of(self._all.path) == ".ino"

    def _is_first_declaration(self, entry: Entry) -> bool:
        return not entry.qualifier and bool(self._all.is_header or entry.flags & (shapes.MEMBER | shapes.INTERNAL))

    def _made_function(self, function: _Function, start: int, macro: str, arguments: str) -> tuple[Definition, Scope]:
        """`MACRO(Fixture, name) {...}` is named by its arguments, and may be a method of a subclass of the first."""
        words = list(_WORD.finditer(self._text.clean, start + len(macro), self._text.clean.find("{", start)))
        is_pair = len(words) == 2 and arguments.count(",") == 1
        name, at = (words[is_pair][0], words[is_pair].start()) if words else (macro, start)
        owner = (words[0][0],) if is_pair else ()
        symbol = self._symbols.symbol(name, "function", at, function.node, function.around, owner)
        self._all.named.discard(start)
        symbol.decorators = (Decorator(*self._text.position(start), macro),)
        symbol.traits += ("test" if "TEST" in macro.upper() else "decorated",)
        return symbol, owner


def _overload(entry: Entry) -> str:
    return f"({','.join(map(spelled, entry.parameters))}){'const' if entry.flags & shapes.CONST else ''}"
