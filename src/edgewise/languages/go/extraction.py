"""One Go file's symbols, declarations and postings."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace
from tree_sitter import Node

from edgewise.binding.terms import UNKNOWN_TERM, Ref
from edgewise.languages.go import facts as f
from edgewise.languages.go import terms as t
from edgewise.languages.go.comments import comment_above
from edgewise.languages.go.constraints import constraint_of
from edgewise.languages.go.facts import Body, File, Import, Member, Requirement
from edgewise.languages.go.names import folder_of, is_exported, is_standard, is_test, likely_name
from edgewise.languages.go.repair import top_level
from edgewise.languages.go.statements import Statements
from edgewise.languages.go.transfers import last_name
from edgewise.languages.go.walking import Walker, operands
from edgewise.syntax.facts import Decorator, Definition, Definitions, Facts, SymbolKind, Trait
from edgewise.syntax.parsing import one_line, text
from edgewise.workspace.source import Source

_TEST = re.compile(r"(Test|Benchmark|Example|Fuzz)(?![a-z])")
_TAG_KEY = re.compile(r'([\w-]+):\\?"')
_EXPORTING_DIRECTIVES = ("//export ", "//go:linkname ", "//go:wasmexport ")
_TYPE_KINDS: dict[str, SymbolKind] = {"struct_type": "class", "interface_type": "interface"}
# The errors package looks for these through interfaces that it does not name.
_FOUND_BY_ASSERTION = frozenset({"Unwrap", "Is", "As"})


def extract(source: Source) -> Facts[File, Body]:
    return _Declarations(source).facts()


class _Declarations:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._folder = folder_of(source.path)
        self._symbols = Definitions(source.path, source.path.rpartition("/")[2], source.line_count)
        self._walker = walker = Walker(source)
        self._statements = Statements(walker)
        self._body, self._file = walker.body, walker.body.file
        self._variables: list[Ref] = []
        self._holder = ""
        self._is_public = False
        self._methods: dict[str, list[Member]] = defaultdict(list)
        self._fields: dict[str, list[Member]] = defaultdict(list)
        self._requirements: dict[str, list[Requirement]] = defaultdict(list)
        self._built_on: dict[str, list[str]] = defaultdict(list)
        self._renamed: dict[str, list[str]] = defaultdict(list)
        self._aliases: list[str] = []
        walker.handlers |= self._statements.handlers()
        walker.handlers |= {
            "package_clause": self._package,
            "import_spec": self._import,
            "function_declaration": self._function_declaration,
            "method_declaration": self._method_declaration,
            "type_spec": self._type,
            "type_alias": self._type,
            "var_spec": self._variable_specification,
            "const_declaration": self._constants,
            "struct_type": self._struct,
            "interface_type": self._interface,
        }

    def facts(self) -> Facts[File, Body]:
        source, file, module = self._source, self._file, self._symbols.module
        nodes, error_line = top_level(source.data)
        self._walker.each(nodes)
        clause = next((node.start_point[0] for node in nodes if node.type == "package_clause"), 0)
        uses_c = any(each.path == "C" for each in file.imports)
        file.constraint = constraint_of(source.path, "\n".join(source.lines[:clause]), uses_c)
        said = {term.name for term in file.terms if isinstance(term, t.Name)}
        file.imports = [replace(each, misnamed=not each.has_alias and each.name not in said) for each in file.imports]
        file.transfers = self._walker.transfers.all()
        module.doc, module.signature = comment_above(source.lines, clause)[0], f"package {file.package}"
        module.traits = ("test",) if is_test(source.path) else ()
        self._body.symbols = [definition.id for definition in self._symbols.all]
        hidden = [] if error_line else self._statements.bodies
        return Facts(self._symbols.all, file.interface(), self._body, self._postings(), hidden, error_line)

    def _postings(self) -> dict[str, object]:
        file, folder = self._file, self._folder
        found = f.NAMES.entries({f"{folder} {name}": file.package for name in file.names})
        found |= f.RECEIVERS.entries({f"{folder} {owner}": file.package for owner in file.methods})
        found |= f.RENAMED.entries({f"{folder} {name}": aliases for name, aliases in self._renamed.items()})
        found |= f.METHODS.entries(self._methods) | f.FIELDS.entries(self._fields)
        found |= f.REQUIREMENTS.entries(self._requirements) | f.BUILT_ON.entries(self._built_on)
        found |= f.TRANSFERS.entries({key: True for key in file.transfers if not key.startswith(f.returned(""))})
        if self._aliases:
            found |= f.ALIASES.entries({"": self._aliases})
        if file.package and not is_test(self._source.path):
            found |= f.PACKAGES.entries({folder: f.Header(file.package, file.constraint)})
        if any(each.path.startswith("internal/") for each in file.imports):
            found |= f.IS_STANDARD_LIBRARY.entries({"": True})
        return found

    def _package(self, node: Node) -> Ref:
        if not self._file.package and (names := operands(node)):
            self._file.package = text(names[0])
            hidden = is_test(self._source.path) or "internal" in self._folder.split("/")
            self._is_public = self._file.package != "main" and not hidden
        return UNKNOWN_TERM

    def _import(self, node: Node) -> Ref:
        literal = node.child_by_field_name("path")
        if literal and (path := text(literal).strip('"`')):
            alias = text(node.child_by_field_name("name"))
            self._file.imports.append(Import(alias or likely_name(path), path, bool(alias)))
            line, column = self._source.position(literal.start_point)
            self._body.import_places.append((line, column + 2 + path.rfind("/")))
            if alias or is_standard(path):
                self._walker.imported.add(alias or likely_name(path))
            if is_standard(path):
                self._walker.transfers.standard.add(alias or likely_name(path))
        return UNKNOWN_TERM

    def _define(self, name: Node, kind: SymbolKind, node: Node, signature: str, owner: str = "") -> Definition:
        parent, row = self._symbols.all[self._walker.owner], node.start_point[0]
        position = self._source.position(name.start_point)
        span = row + 1, min(node.end_point[0] + 1, self._source.line_count)
        symbol = self._symbols.add(text(name), kind, position, span, parent, owner=owner)
        symbol.signature = one_line(signature)
        # A member on its type's own line has no comment of its own above it.
        has_own_line = parent is self._symbols.module or row >= parent.line
        symbol.doc, comments = comment_above(self._source.lines, row) if has_own_line else (None, [])
        is_local = parent.kind in ("function", "method") or "local" in parent.traits
        # Any package can reach a method through an interface, and reflection reaches fields.
        reachable = self._is_public or kind in ("method", "field")
        traits: dict[Trait, bool] = {
            "local": is_local,
            "exported": is_exported(symbol.name) and reachable and not is_local,
            "decorated": any(line.startswith(_EXPORTING_DIRECTIVES) for line in comments),
        }
        symbol.traits = tuple([trait for trait, has in traits.items() if has])
        return symbol

    @contextmanager
    def _inside(self) -> Iterator[None]:
        """Enter the symbol that was defined last, with a scope for its type parameters."""
        walker = self._walker
        owner, holder, count = walker.owner, self._holder, len(self._variables)
        walker.owner, self._holder = len(self._symbols.all) - 1, ""
        walker.scopes.append({})
        yield
        walker.scopes.pop()
        walker.owner, self._holder = owner, holder
        del self._variables[count:]

    def _visit_held(self, holder: str, nodes: list[Node]) -> list[Ref]:
        """The fields of an unnamed struct are named after the field or variable that has it."""
        outer = self._holder
        self._holder = f"{outer}.{holder}" if outer else holder
        terms = self._walker.each(nodes)
        self._holder = outer
        return terms

    def _declare(self, name: str, term: Ref) -> None:
        if self._walker.scopes:
            self._walker.scopes[-1][name] = term
        elif name not in ("_", "init"):
            self._file.names.setdefault(name, term)

    def _type_parameters(self, node: Node) -> tuple[Ref, ...]:
        """Each gets its place first, as a constraint may name any of them."""
        walker, declared = self._walker, []
        for declaration in operands(node.child_by_field_name("type_parameters")):
            names = [text(name) for name in declaration.children_by_field_name("name") if name.is_named]
            places = {name: walker.table.add(t.TypeParameter(name, UNKNOWN_TERM)) for name in names}
            walker.scopes[-1].update(places)
            self._variables += places.values()
            declared.append((declaration, places))
        for declaration, places in declared:
            constraint = walker.visit(declaration.child_by_field_name("type"))
            for name, place in places.items():
                walker.terms[place] = t.TypeParameter(name, constraint)
        return tuple([place for _, places in declared for place in places.values()])

    def _function_declaration(self, node: Node) -> Ref:
        name = node.child_by_field_name("name")
        if name is None or self._walker.scopes:
            return self._statements.function(node)
        symbol = self._define(name, "function", node, _header(node))
        if symbol.name == "init" or (symbol.name == "main" and self._file.package == "main"):
            symbol.traits += ("entry",)
        elif is_test(self._source.path) and _TEST.match(symbol.name):
            symbol.traits += ("test",)
        elif symbol.name == "_":
            symbol.traits += ("special",)
        with self._inside():
            variables = self._type_parameters(node)
            signature = self._statements.function(node, symbol)
        self._declare(symbol.name, self._walker.term(t.Function(symbol.id, signature, variables)))
        return UNKNOWN_TERM

    def _method_declaration(self, node: Node) -> Ref:
        walker = self._walker
        name, receiver = node.child_by_field_name("name"), node.child_by_field_name("receiver")
        base = next((each.child_by_field_name("type") for each in operands(receiver)), None)
        arguments = None
        while base is not None and base.type != "type_identifier":
            arguments = base.child_by_field_name("type_arguments") or arguments
            base = next(iter(operands(base)), None)
        if name is None or base is None:
            return self._statements.function(node)
        owner = text(base)
        self._body.receivers[owner] = walker.term(t.Name(owner))
        symbol = self._define(name, "method", node, _header(node), owner)
        if symbol.name in _FOUND_BY_ASSERTION:
            symbol.traits += ("special",)
        with self._inside():
            for position, argument in enumerate(operands(arguments)):
                variable = walker.term(t.ReceiverParameter(self._body.receivers[owner], position))
                walker.scopes[-1][text(argument)] = variable
                self._variables.append(variable)
            scope: dict[str, Ref] = {}
            self._statements.parameters(receiver, scope)
            signature = self._statements.function(node, symbol, scope)
        self._file.methods.setdefault(owner, {}).setdefault(symbol.name, self._method(symbol, signature, owner))
        return UNKNOWN_TERM

    def _method(self, symbol: Definition, signature: Ref, owner: str) -> Ref:
        self._body.places[symbol.id] = symbol.line, symbol.column
        self._methods[symbol.name].append(Member(symbol.id, owner))
        return self._walker.term(t.Method(symbol.name, signature, symbol.id))

    def _type(self, node: Node) -> Ref:
        walker = self._walker
        name, written = node.child_by_field_name("name"), node.child_by_field_name("type")
        if name is None or written is None:
            return UNKNOWN_TERM
        declaration = t.Alias if node.type == "type_alias" else t.Defined
        kind = _TYPE_KINDS.get(written.type, "type")
        signature = text(node) if kind == "type" else _header(node, written) + written.type.removesuffix("_type")
        symbol = self._define(name, kind, node, f"type {signature}")
        # It gets its place first, as it may refer to itself.
        place = walker.table.add(declaration(symbol.id, UNKNOWN_TERM, ()))
        self._declare(symbol.name, place)
        with self._inside():
            variables = self._type_parameters(node)
            if kind == "type":
                underlying = walker.visit(written)
            else:
                underlying = (self._struct if kind == "class" else self._interface)(written, symbol)
        walker.terms[place] = declaration(symbol.id, underlying, variables)
        self._file.types[symbol.id] = place
        self._body.places[symbol.id] = symbol.line, symbol.column
        if declaration is t.Alias:
            self._aliases.append(symbol.name)
            if written.type == "type_identifier":
                self._renamed[text(written)].append(symbol.name)
        if kind == "type" and (base := last_name(walker.terms, underlying)):
            self._built_on[base].append(symbol.id)
        return UNKNOWN_TERM

    def _embed(self, node: Node, symbol: Definition | None) -> Ref:
        term = self._walker.named(node, "embed" if symbol else "type")[0]
        name = last_name(self._walker.terms, term)
        if symbol and name:
            self._built_on[name].append(symbol.id)
        return self._walker.term(t.Field(name, term, ""))

    def _struct(self, node: Node, symbol: Definition | None = None) -> Ref:
        members = []
        for field in (field for listed in operands(node) for field in operands(listed)):
            written = field.child_by_field_name("type")
            names = [name for name in field.children_by_field_name("name") if name.is_named]
            if written and not names:
                members.append(self._embed(written, symbol))
            elif written:
                symbols = [self._field(name, field, written, symbol) for name in names]
                [type_] = self._visit_held(symbols[0].name, [written])
                members += [self._walker.term(t.Field(each.name, type_, each.id)) for each in symbols]
        return self._walker.term(t.StructType(tuple(members), tuple(self._variables)))

    def _field(self, name: Node, node: Node, written: Node, struct: Definition | None) -> Definition:
        symbol = self._define(name, "field", node, f"{text(name)} {text(written)}", self._holder)
        if symbol.name == "_":
            symbol.traits += ("special",)
        if tag := node.child_by_field_name("tag"):
            line, column = self._source.position(tag.start_point)
            keys = _TAG_KEY.finditer(text(tag))
            symbol.decorators = tuple([Decorator(line, column + key.start(), key[1]) for key in keys])
            symbol.traits += ("decorated",) if symbol.decorators else ()
        if "local" not in symbol.traits:
            self._fields[symbol.name].append(Member(symbol.id, struct.name if struct else self._holder))
        return symbol

    def _interface(self, node: Node, symbol: Definition | None = None) -> Ref:
        walker, members = self._walker, []
        methods: dict[str, Definition] = {}
        mentions = []
        for element in operands(node):
            inner = operands(element)
            if element.type == "method_elem":
                method = methods[text(inner[0])] = self._define(inner[0], "method", element, text(element))
                method.traits += ("abstract",)
                with self._inside():
                    signature = self._statements.function(element, method)
                members.append(self._method(method, signature, symbol.name if symbol else ""))
                mentions += [f"{method.name} {name}" for name in _named_types(walker.terms, signature)][:1]
            elif len(inner) == 1 and inner[0].type in ("type_identifier", "qualified_type", "generic_type"):
                members.append(self._embed(inner[0], symbol))
            else:
                members.append(walker.term(t.Union(tuple(walker.each(inner)))))
        term = walker.term(t.InterfaceType(tuple(members), tuple(self._variables)))
        if methods:
            key = (symbol or next(iter(methods.values()))).id
            requirement = Requirement(key, tuple(methods), tuple(mentions))
            for name in methods:
                self._requirements[name].append(requirement)
            if not symbol:
                self._file.types[key] = term
        return term

    def _constants(self, node: Node) -> Ref:
        values: list[Ref] = []
        for specification in operands(node):
            values = self._specification(specification, "constant", values)
        return UNKNOWN_TERM

    def _variable_specification(self, node: Node) -> Ref:
        self._specification(node, "variable", [])
        return UNKNOWN_TERM

    def _specification(self, node: Node, kind: SymbolKind, previous: list[Ref]) -> list[Ref]:
        """A constant with neither type nor value repeats those of the one before it."""
        walker = self._walker
        names = [name for name in node.children_by_field_name("name") if name.is_named]
        if not names:
            return previous
        written, given = node.child_by_field_name("type"), node.child_by_field_name("value")
        symbols = {}
        if not walker.scopes:
            head = text(node).partition("\n")[0]
            signature = f"{'const' if kind == 'constant' else 'var'} {head}"
            symbols = {text(name): self._define(name, kind, node, signature).id for name in names if text(name) != "_"}
        holder = text(names[0])
        declared = walker.term(t.Value(self._visit_held(holder, [written])[0])) if written else None
        values = self._visit_held(holder, operands(given)) if given else previous or [UNKNOWN_TERM]
        values = walker.spread(len(names), values)
        if declared is not None:
            may_hold, reassigned = walker.transfers.may_hold, self._statements.reassigned
            values = [reassigned(declared, value) if may_hold(value) else declared for value in values]
        for name, value in zip(map(text, names), values, strict=True):
            self._declare(name, walker.term(t.Variable(symbols[name], value)) if name in symbols else value)
        return values


def _named_types(terms: list[t.Term], ref: Ref) -> Iterator[str]:
    """The names of the types in a signature, as far as any that matches it must name them too."""
    term = terms[ref]
    if isinstance(term, t.FunctionType):
        for inner in (*term.parameters, *term.results):
            yield from _named_types(terms, inner)
    elif isinstance(term, t.PointerType | t.SliceType):
        yield from _named_types(terms, term.base if isinstance(term, t.PointerType) else term.element)
    elif isinstance(term, t.Name) and (name := last_name(terms, ref)) not in ("", "error"):
        yield name


def _header(node: Node, end: Node | None = None) -> str:
    """A declaration's text up to its body."""
    end = end or node.child_by_field_name("body")
    return (node.text or b"")[: end.start_byte - node.start_byte if end else None].decode("utf-8", "replace")
