"""One Go file's symbols, declarations and postings."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tree_sitter import Node

from edgewise.languages.go import terms as t
from edgewise.languages.go import values as v
from edgewise.languages.go.constraints import constraint_of
from edgewise.languages.go.repair import top_level
from edgewise.languages.go.terms import Body, Table, is_exported
from edgewise.languages.go.walking import Walker, operands
from edgewise.syntax.facts import Definition, Definitions, Facts, Parameter, SymbolKind, Trait
from edgewise.syntax.parsing import one_line, text
from edgewise.workspace.source import Source

_TEST = re.compile(r"(Test|Benchmark|Example|Fuzz)(?![a-z])")
_DIRECTIVE = re.compile(r"//(?:[a-z0-9]+:[a-z0-9]|export |line )")
_HANDED_OVER = ("//export ", "//go:linkname ", "//go:wasmexport ")
_TYPE_KINDS: dict[str, SymbolKind] = {"struct_type": "class", "interface_type": "interface"}
# The errors package looks for these through interfaces that it does not name.
_FOUND_BY_ASSERTION = frozenset({"Unwrap", "Is", "As"})


def extract(source: Source) -> Facts[Table, Body]:
    return _Extractor(source).facts()


class _Extractor(Walker):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.definitions = Definitions(source.path, source.path.rpartition("/")[2], source.line_count)
        self.table = Table("", "", [], self.terms, {}, {}, {})
        self.folder = t.folder_of(source.path)
        self.places: dict[str, tuple[int, int]] = {}
        self.import_places: list[tuple[int, int]] = []
        self.postings: dict[str, list[Any]] = defaultdict(list)
        self.bodies: list[tuple[int, int]] = []
        self.variables: list[int] = []
        self.is_public = False
        self.handlers |= {
            "package_clause": self._package,
            "import_spec": self._import,
            "function_declaration": self._function_declaration,
            "method_declaration": self._method_declaration,
            "type_spec": self._type,
            "type_alias": self._type,
            "var_spec": self._variables,
            "const_declaration": self._constants,
            "struct_type": self._struct,
            "interface_type": self._interface,
        }

    def facts(self) -> Facts[Table, Body]:
        source, table, module = self.source, self.table, self.definitions.module
        nodes, error_line = top_level(source.data)
        self.each(nodes)
        clause = next((node.start_point[0] for node in nodes if node.type == "package_clause"), 0)
        uses_c = any(path == "C" for _, path in table.imports)
        table.constraint = constraint_of(source.path, "\n".join(source.lines[:clause]), uses_c)
        module.doc, module.signature = self._doc(clause)[0], f"package {table.package}"
        if t.is_test(source.path):
            module.traits = ("test",)
        elif table.package:
            self.postings[f"package {self.folder}"] = [table.package, table.constraint]
        symbols = [definition.id for definition in self.definitions.all]
        body = Body(table, self.uses, symbols, self.places, self.import_places)
        hidden = [] if error_line else self.bodies
        return Facts(self.definitions.all, table.pruned(), body, dict(self.postings), hidden, error_line)

    def _package(self, node: Node) -> int:
        if not self.table.package and (names := operands(node)):
            self.table.package = text(names[0])
            hidden = t.is_test(self.source.path) or "internal" in self.folder.split("/")
            self.is_public = self.table.package != "main" and not hidden
        return 0

    def _import(self, node: Node) -> int:
        literal = node.child_by_field_name("path")
        if literal and (path := text(literal).strip('"`')):
            self.table.imports.append((text(node.child_by_field_name("name")), path))
            line, column = self.source.position(literal.start_point)
            self.import_places.append((line, column + 2 + path.rfind("/")))
            if path.startswith("internal/"):
                self.postings["standard library"] = []
        return 0

    def _define_symbol(self, name: Node, kind: SymbolKind, node: Node, signature: str, owner: str = "") -> Definition:
        parent, row = self.definitions.all[self.owner], node.start_point[0]
        position = self.source.position(name.start_point)
        span = row + 1, min(node.end_point[0] + 1, self.source.line_count)
        symbol = self.definitions.add(text(name), kind, position, span, parent, owner=owner)
        symbol.signature = one_line(signature)
        # A member on its type's own line has no comment of its own above it.
        symbol.doc, directives = self._doc(row) if not self.owner or row >= parent.line else (None, [])
        is_local = parent.kind in ("function", "method") or "local" in parent.traits
        # Any package can reach a method through an interface, and reflection reaches fields.
        reachable = self.is_public or kind in ("method", "field")
        traits: dict[Trait, bool] = {
            "local": is_local,
            "exported": is_exported(symbol.name) and reachable and not is_local,
            "decorated": any(line.startswith(_HANDED_OVER) for line in directives),
        }
        symbol.traits = tuple([trait for trait, has in traits.items() if has])
        return symbol

    def _doc(self, row: int) -> tuple[str | None, list[str]]:
        """The comment that ends just above a row, and the compiler directives in it."""
        lines, start = self.source.lines, row
        while start and lines[start - 1].lstrip().startswith("//"):
            start -= 1
        comments = [line.strip() for line in lines[start:row]]
        if not comments and row and lines[row - 1].endswith("*/"):
            start = next((above for above in range(row - 1, -1, -1) if "/*" in lines[above]), row)
            block = "\n".join(lines[start:row]).strip()
            return (block[2:-2].strip() or None) if block.startswith("/*") else None, []
        prose = [line[2:].removeprefix(" ") for line in comments if not _DIRECTIVE.match(line)]
        return "\n".join(prose).strip() or None, comments

    @contextmanager
    def _inside(self) -> Iterator[None]:
        """Enter the symbol that was defined last, with a scope for its type parameters."""
        owner, count = self.owner, len(self.variables)
        self.owner = len(self.definitions.all) - 1
        self.scopes.append({})
        yield
        self.scopes.pop()
        self.owner = owner
        del self.variables[count:]

    def _declare(self, name: str, term: int) -> None:
        if self.scopes:
            self.scopes[-1][name] = term
        elif name not in ("_", "init") and name not in self.table.names:
            self.table.names[name] = term
            self.postings[f"name {self.folder} {name}"] = []

    def _slot(self, operator: str) -> int:
        """A term to be filled in later, as it may refer to itself."""
        self.terms.append((operator,))
        return len(self.terms) - 1

    def _type_parameters(self, node: Node) -> list[int]:
        declared = []
        for declaration in operands(node.child_by_field_name("type_parameters")):
            names = [text(name) for name in declaration.children_by_field_name("name") if name.is_named]
            slots = [self._slot(t.PARAMETER) for _ in names]
            self.scopes[-1].update(zip(names, slots, strict=True))
            self.variables += slots
            declared.append((declaration, names, slots))
        for declaration, names, slots in declared:
            constraint = self.visit(declaration.child_by_field_name("type"))
            for name, slot in zip(names, slots, strict=True):
                self.terms[slot] = t.PARAMETER, name, constraint
        return [slot for _, _, slots in declared for slot in slots]

    def function(self, node: Node, symbol: Definition | None = None, receiver: dict[str, int] | None = None) -> int:
        scope = receiver or {}
        types, parameters = self._parameters(node.child_by_field_name("parameters"), scope)
        result = node.child_by_field_name("result")
        if result and result.type != "parameter_list":
            results = [self.visit(result)]
        else:
            results = self._parameters(result, scope)[0]
        if symbol:
            symbol.parameters = tuple(parameters)
        if body := node.child_by_field_name("body"):
            self.bodies.append(body.byte_range)
            self.scopes.append(scope)
            self.each(body.named_children)
            self.scopes.pop()
        dots = "..." if parameters and parameters[-1].passing == "rest" else ""
        tuples = [self.term(t.COMPOSITE, v.TUPLE, "", *each) for each in (types, results)]
        return self.term(t.COMPOSITE, v.SIGNATURE, dots, *tuples)

    def _parameters(self, listed: Node | None, scope: dict[str, int]) -> tuple[list[int], list[Parameter]]:
        types, parameters = [], []
        for declaration in operands(listed):
            term = self.visit(declaration.child_by_field_name("type"))
            if is_rest := declaration.type == "variadic_parameter_declaration":
                term = self.term(t.COMPOSITE, v.SLICE, "", term)
            for name in [text(name) for name in declaration.children_by_field_name("name") if name.is_named] or ["_"]:
                scope[name] = self.term(t.VALUE, term)
                types.append(term)
                parameters.append(Parameter(name, "rest" if is_rest else "position"))
        return types, parameters

    def _function_declaration(self, node: Node) -> int:
        name = node.child_by_field_name("name")
        if name is None or self.scopes:
            return self.function(node)
        symbol = self._define_symbol(name, "function", node, _header(node))
        if symbol.name == "init" or (symbol.name == "main" and self.table.package == "main"):
            symbol.traits += ("entry",)
        elif t.is_test(self.source.path) and _TEST.match(symbol.name):
            symbol.traits += ("test",)
        elif symbol.name == "_":
            symbol.traits += ("special",)
        with self._inside():
            variables = self._type_parameters(node)
            signature = self.function(node, symbol)
        self._declare(symbol.name, self.term(t.FUNCTION, symbol.id, signature, *variables))
        return 0

    def _method_declaration(self, node: Node) -> int:
        name, receiver = node.child_by_field_name("name"), node.child_by_field_name("receiver")
        base = next((each.child_by_field_name("type") for each in operands(receiver)), None)
        arguments = None
        while base is not None and base.type != "type_identifier":
            arguments = base.child_by_field_name("type_arguments") or arguments
            base = next(iter(operands(base)), None)
        if name is None or base is None:
            return self.function(node)
        owner = text(base)
        symbol = self._define_symbol(name, "method", node, _header(node), owner)
        if symbol.name in _FOUND_BY_ASSERTION:
            symbol.traits += ("special",)
        with self._inside():
            for position, argument in enumerate(operands(arguments)):
                variable = self.term(t.RECEIVER_PARAMETER, self.term(t.NAME, owner), str(position))
                self.scopes[-1][text(argument)] = variable
                self.variables.append(variable)
            scope: dict[str, int] = {}
            self._parameters(receiver, scope)
            signature = self.function(node, symbol, scope)
        self.table.methods.setdefault(owner, {}).setdefault(symbol.name, self._method(symbol, signature, owner))
        self.postings[f"methods {self.folder} {owner}"] = []
        return 0

    def _method(self, symbol: Definition, signature: int, owner: str) -> int:
        self.places[symbol.id] = symbol.line, symbol.column
        self.postings[f"method {symbol.name}"].append([symbol.id, owner])
        return self.term(t.METHOD, symbol.name, signature, symbol.id)

    def _type(self, node: Node) -> int:
        name, written = node.child_by_field_name("name"), node.child_by_field_name("type")
        if name is None or written is None:
            return 0
        operator = t.ALIAS if node.type == "type_alias" else t.NAMED
        kind = _TYPE_KINDS.get(written.type, "type")
        signature = text(node) if kind == "type" else _header(node, written) + written.type.removesuffix("_type")
        symbol = self._define_symbol(name, kind, node, f"type {signature}")
        slot = self._slot(operator)
        self._declare(symbol.name, slot)
        with self._inside():
            variables = self._type_parameters(node)
            if kind == "type":
                underlying = self.visit(written)
            else:
                underlying = (self._struct if kind == "class" else self._interface)(written, symbol)
        self.terms[slot] = operator, symbol.id, underlying, *variables
        self.table.types[symbol.id] = slot
        self.places[symbol.id] = symbol.line, symbol.column
        if operator == t.ALIAS and written.type == "type_identifier":
            self.postings[f"alias {self.folder} {text(written)}"].append(symbol.name)
        if kind == "type" and (base := self._last_name(underlying)):
            self.postings[f"built on {base}"].append(symbol.id)
        return 0

    def _last_name(self, index: int) -> str:
        term = self.terms[index]
        if term[0] == t.INDEX:
            return self._last_name(term[1])
        if term[0] in (t.NAMED, t.ALIAS) and len(term) > 1:
            return t.name_of(term[1])
        return term[-1] if term[0] in (t.NAME, t.SELECT) and term[-1] not in v.PREDECLARED else ""

    def _embed(self, node: Node, symbol: Definition | None) -> int:
        term = self.named(node, "embed" if symbol else "type")[0]
        name = self._last_name(term)
        if symbol and name:
            self.postings[f"built on {name}"].append(symbol.id)
        return self.term(t.EMBEDDED, name, term)

    def _struct(self, node: Node, symbol: Definition | None = None) -> int:
        members = []
        for field in (field for listed in operands(node) for field in operands(listed)):
            written = field.child_by_field_name("type")
            names = [name for name in field.children_by_field_name("name") if name.is_named]
            if written and not names:
                members.append(self._embed(written, symbol))
                continue
            for name in names if symbol else ():
                self._define_symbol(name, "field", field, f"{text(name)} {text(written)}")
            term = self.visit(written)
            members += [self.term(t.FIELD, text(name), term) for name in names]
        return self.term(t.STRUCT, self.term(t.MEMBERS, *members), *self.variables)

    def _interface(self, node: Node, symbol: Definition | None = None) -> int:
        members, names = [], []
        key = symbol.id if symbol else None
        for element in operands(node):
            inner = operands(element)
            if element.type == "method_elem":
                method = self._define_symbol(inner[0], "method", element, text(element))
                method.traits += ("abstract",)
                with self._inside():
                    signature = self.function(element, method)
                members.append(self._method(method, signature, symbol.name if symbol else ""))
                key = key or method.id
                names.append(method.name)
            elif len(inner) == 1 and inner[0].type in ("type_identifier", "qualified_type", "generic_type"):
                members.append(self._embed(inner[0], symbol))
            else:
                members.append(self.term(t.UNION, *self.each(inner)))
        term = self.term(t.INTERFACE, self.term(t.MEMBERS, *members), *self.variables)
        for name in names:
            self.postings[f"requires {name}"].append([key, names])
        if key and not symbol:
            self.table.types[key] = term
        return term

    def _constants(self, node: Node) -> int:
        values: list[int] = []
        for spec in operands(node):
            values = self._specification(spec, "constant", values)
        return 0

    def _variables(self, node: Node) -> int:
        self._specification(node, "variable", [])
        return 0

    def _specification(self, node: Node, kind: SymbolKind, previous: list[int]) -> list[int]:
        """A constant with neither type nor value repeats those of the one before it."""
        names = [name for name in node.children_by_field_name("name") if name.is_named]
        written, given = node.child_by_field_name("type"), node.child_by_field_name("value")
        for name in names:
            if not self.scopes and text(name) != "_":
                head = text(node).partition("\n")[0]
                self._define_symbol(name, kind, node, f"{'const' if kind == 'constant' else 'var'} {head}")
        declared = [self.term(t.VALUE, self.visit(written))] * len(names) if written else []
        values = self.each(operands(given)) if given else previous or [0]
        values = declared or self.spread(len(names), values)
        for name, value in zip(names, values, strict=True):
            self._declare(text(name), value if self.scopes else self.term(t.VARIABLE, value))
        return values


def _header(node: Node, end: Node | None = None) -> str:
    """A declaration's text up to its body."""
    end = end or node.child_by_field_name("body")
    return (node.text or b"")[: end.start_byte - node.start_byte if end else None].decode("utf-8", "replace")
