"""A file's declarations: its symbols, the shapes of its classes, and a unit of code for each member."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from tree_sitter import Node

from edgewise.languages.java import shapes as s
from edgewise.languages.java import terms as t
from edgewise.languages.java.code import Expressions, Statements
from edgewise.languages.java.generated import Asked, Generator, Property, Recipe, lombok_annotations
from edgewise.languages.java.nodes import CLASSES, dimensions, dotted, javadoc, last_name, modifiers_of, opened, parts
from edgewise.languages.java.origins import may_be_function
from edgewise.languages.java.reading import Declared, Reader
from edgewise.languages.java.repair import respelled, with_braces_closed
from edgewise.languages.java.shapes import CONSTRUCTOR, Body, Interface, Method, Posted, Shape, Unit, Variables
from edgewise.languages.java.symbols import CONSTRUCTORS, Symbols
from edgewise.languages.jvm import java_postings
from edgewise.syntax.facts import Definition, Facts, Parameter, SymbolKind
from edgewise.syntax.parsing import first_error_line, parse, text
from edgewise.workspace.source import Source

_METHODS = ("method_declaration", "annotation_type_element_declaration", *CONSTRUCTORS)
_FIELDS = ("field_declaration", "constant_declaration", "local_variable_declaration", "enum_constant")
_KINDS: dict[str, SymbolKind] = {"interface": "interface", "annotation_type": "interface", "enum": "enum"}
_OF_OBJECT = ("equals", "hashCode", "toString")
_IMPLIED_BASES = {"record": "java.lang.Record", "annotation_type": "java.lang.annotation.Annotation"}


@dataclass
class _Owner:
    """The class whose members are being read, and what its generated members are made from."""

    id: str
    shape: Shape
    definition: Definition
    asked: Asked = field(default_factory=dict)
    components: list[Property] = field(default_factory=list)
    properties: list[Property] = field(default_factory=list)
    recipes: list[Recipe] = field(default_factory=list)


def extract(source: Source) -> Facts[Interface, Body]:
    data = source.data
    root = parse("java", data)
    if root.has_error:
        data = respelled(data)
        root = parse("java", data)
    error_line = first_error_line(root)
    closed = with_braces_closed(data) if error_line else data
    return _Declarations(source, closed).facts(root if closed is data else parse("java", closed), error_line)


class _Declarations:
    def __init__(self, source: Source, data: bytes) -> None:
        self._reader = reader = Reader(source)
        self._symbols = Symbols(source, data)
        self._file = Interface()
        self._body = reader.body
        self._around = self._symbols.module
        self._bodies: list[tuple[int, int]] = []
        self._overriding: set[str] = set()
        reader.handlers |= Statements(reader).handlers() | Expressions(reader, self._anonymous_class).handlers()
        reader.handlers |= dict.fromkeys(CLASSES, lambda node: self._class(node, None, in_block=True))

    def facts(self, root: Node, error_line: int | None) -> Facts[Interface, Body]:
        module = self._symbols.module
        loose: list[Node] = []
        for node in opened(root):
            if node.type == "package_declaration":
                self._package(node)
            elif node.type == "import_declaration":
                self._import(node)
            elif node.type in CLASSES:
                self._class(node, None)
            elif node.type == "module_declaration":
                self._module(node)
            else:
                loose.append(node)
        if loose:
            # The members of a compact source file, or of a class whose header is broken.
            shape = self._file.classes[f"{module.id}::"] = Shape(module.name, s.FINAL)
            self._members(loose, _Owner(f"{module.id}::", shape, module))
        self._file.transfers = self._reader.transfers.all()
        hidden = [] if error_line else self._bodies
        return Facts(self._symbols.definitions.all, self._file, self._body, self._postings(), hidden, error_line)

    def _postings(self) -> dict[str, object]:
        methods, fields = defaultdict(list), defaultdict(list)
        for shape in self._file.classes.values():
            for name, overloads in shape.methods.items():
                for each in overloads:
                    if name == CONSTRUCTOR or (each.flags & s.GENERATED and name in _OF_OBJECT):
                        continue
                    overrides = each.symbol in self._overriding
                    methods[name].append(Posted(each.symbol, each.flags, len(each.parameters), overrides))
            for name, one in shape.fields.items():
                if not one.flags & s.PRIVATE:
                    fields[name].append(Posted(one.symbol, one.flags))
        top_level = [shape.name for key, shape in self._file.classes.items() if not shape.outer and key[-1] != ":"]
        found = s.METHODS.entries(methods) | s.FIELDS.entries(fields) | s.TYPES.entries(dict.fromkeys(top_level, True))
        found |= java_postings(self._file.package, self._symbols.definitions.all)
        return (
            found | s.PACKAGES.entries({self._file.package: True}) | s.TRANSFERS.entries(self._reader.transfers.shared)
        )

    @contextmanager
    def _unit(self, around: Definition, owner: str, *, in_code: bool) -> Iterator[Unit]:
        reader, symbols = self._reader, self._symbols
        outer = reader.unit, reader.origins.owner, self._around, symbols.in_code
        reader.unit, self._around, symbols.in_code = Unit(around.id, owner), around, in_code
        if owner in self._file.classes:
            reader.origins.owner = owner
        self._body.units.append(reader.unit)
        with reader.scope(reader.unit.steps):
            yield reader.unit
        reader.unit, reader.origins.owner, self._around, symbols.in_code = outer

    @contextmanager
    def _code_of(self, around: Definition) -> Iterator[None]:
        outer = self._around, self._symbols.in_code
        self._around, self._symbols.in_code = around, True
        yield
        self._around, self._symbols.in_code = outer

    def _package(self, node: Node) -> None:
        *annotations, name = parts(node)
        self._file.package, self._symbols.module.doc = dotted(name), javadoc(node)
        for annotation in annotations:
            self._reader.step(annotation)

    def _import(self, node: Node) -> None:
        kinds = {child.type: child for child in node.children}
        named = kinds.get("scoped_identifier") or kinds.get("identifier")
        if named is None:
            return
        if text(node).split()[1:2] == ["module"]:
            self._file.imports.setdefault("*", []).append("<module>")
            return
        whole, static, star = dotted(named), "static" in kinds, "asterisk" in kinds
        qualifier, _, name = whole.rpartition(".")
        table = self._file.static_imports if static else self._file.imports
        table.setdefault("*" if star else name, []).append(whole if star else qualifier)
        self._body.imports.append(s.Import(qualifier, static, star, self._reader.at(last_name(named))))

    def _module(self, node: Node) -> None:
        for directive in parts(node.child_by_field_name("body")):
            if directive.type in ("uses_module_directive", "provides_module_directive"):
                for service in parts(directive):
                    self._reader.written(service)

    def _variables(self, node: Node) -> Variables:
        found = []
        for variable in parts(node.child_by_field_name("type_parameters")):
            inner = {child.type: child for child in parts(variable)}
            bounds = "&".join(map(self._reader.written, parts(inner.get("type_bound"))))
            found.append((text(inner.get("type_identifier")), bounds or "java.lang.Object"))
        return tuple(found)

    def _class(self, node: Node, outer: _Owner | None, *, in_block: bool = False) -> None:
        reader, name = self._reader, node.child_by_field_name("name")
        if name is None or name.is_missing:
            return
        word = node.type.removesuffix("_declaration")
        kind = _KINDS.get(word, "class")
        implied = s.INTERFACE | s.ABSTRACT if kind == "interface" else s.FINAL if word == "record" else 0
        implied |= s.PUBLIC | s.STATIC if outer and outer.shape.flags & s.INTERFACE else 0
        modifiers = modifiers_of(node, implied)
        definition = self._symbols.define(node, name, kind, outer.definition if outer else self._around, modifiers)
        shape = Shape(f"{self._file.package}.{definition.qualified_name}".lstrip("."), modifiers.flags)
        is_local = "local" in definition.traits
        (self._body if is_local or in_block else self._file).classes[definition.id] = shape
        if outer:
            shape.outer = outer.id
            outer.shape.nested.setdefault(definition.name, definition.id)
        elif in_block:
            shape.outer, shape.captured = reader.unit.owner, reader.unit.variables
            reader.names[f"#{definition.name}"] = Declared(len(self._body.local_classes), "")
            self._body.local_classes.append(definition.id)
        with self._unit(definition, definition.id, in_code=is_local) as header:
            header.header, header.at = True, reader.at(name)
            shape.variables = self._variables(node)
            shape.supers = self._supers(node, word, reader.spelled(definition.name))
        owner = _Owner(definition.id, shape, definition, lombok_annotations(modifiers.annotations, self._file))
        self._members(list(opened(node.child_by_field_name("body"))), owner, node if word == "record" else None)
        header.calls_super = word == "class" and CONSTRUCTOR not in shape.methods
        self._generate(owner, word)

    def _anonymous_class(self, body: Node, base: str, at: t.At) -> str:
        """It has a symbol, so that its methods have a type to belong to."""
        reader = self._reader
        position, span = reader.source.position(body.start_point), (at.line, body.end_point[0] + 1)
        definition = self._symbols.definitions.add("<anonymous>", "class", position, span, self._around)
        definition.signature, definition.traits = f"new {at.name}()", ("local", "special")
        shape = Shape(at.name, s.FINAL, supers=(base,), outer=reader.unit.owner, captured=reader.unit.variables)
        self._body.classes[definition.id] = shape
        with self._unit(definition, definition.id, in_code=True) as header:
            header.header = True
            header.mentions.append(s.Mention("anonymous", base.partition("<")[0], at.line, at.column))
        self._members(list(opened(body)), _Owner(definition.id, shape, definition))
        return definition.id

    def _supers(self, node: Node, word: str, name: str) -> tuple[str, ...]:
        reader = self._reader
        implied = f"java.lang.Enum<{name}>" if word == "enum" else _IMPLIED_BASES.get(word)
        found = [implied] if implied else []
        for clause in node.named_children:
            if clause.type == "superclass":
                found += [reader.written(base, "inherits") for base in parts(clause)]
            elif clause.type in ("super_interfaces", "extends_interfaces"):
                kind: s.MentionKind = "implements" if clause.type == "super_interfaces" else "inherits"
                found += [reader.written(base, kind) for listed in parts(clause) for base in parts(listed)]
                if word == "class" and not node.child_by_field_name("superclass"):
                    found.insert(0, "java.lang.Object")
            elif clause.type in ("permits", "modifiers"):
                reader.inside(clause)
        return tuple(found)

    def _members(self, members: list[Node], owner: _Owner, record: Node | None = None) -> None:
        counts = Counter(text(each.child_by_field_name("name")) for each in members if each.type in _METHODS)
        with self._unit(owner.definition, owner.id, in_code="local" in owner.definition.traits):
            if record:
                self._components(record, owner)
            for node in members:
                if node.type in CLASSES:
                    self._class(node, owner)
                elif node.type in _METHODS:
                    self._method(node, owner, counts)
                elif node.type in _FIELDS:
                    self._fields(node, owner)
                else:
                    with self._code_of(self._around):
                        self._reader.step(node)

    def _generate(self, owner: _Owner, word: str) -> None:
        classes = self._body.classes if owner.id in self._body.classes else self._file.classes
        name = owner.definition.name
        generator = Generator(owner.id, self._reader.spelled(name), classes)
        if word == "enum":
            generator.enum()
        elif word == "record":
            generator.record(owner.components)
        generator.lombok(owner.asked, owner.components + owner.properties)
        for recipe in owner.recipes:
            generator.builder(
                recipe if recipe.result != "void" else generator.recipe(recipe.settings, recipe.properties)
            )
        # A call of a generated constructor points at the class, and can be checked if there is only one.
        if len(generator.constructors) == 1:
            owner.definition.parameters = _parameters(generator.constructors[0])
        for properties in generator.constructors:
            names = [each.name if may_be_function(each.written) else None for each in properties]
            self._reader.transfers.constructor(owner.id, name, names)

    def _components(self, record: Node, owner: _Owner) -> None:
        listed = record.child_by_field_name("parameters")
        owner.components = self._formal(listed, "")
        for node, component in zip(_formal_nodes(listed), owner.components, strict=True):
            name = node.child_by_field_name("name") or last_name(node)
            definition = self._symbols.define(node, name, "field", owner.definition, modifiers_of(node, s.PUBLIC))
            component.symbol = _within_file(definition)
            component.flags |= s.FINAL
            owner.shape.fields[component.name] = s.Field(component.written, s.PRIVATE | s.FINAL, component.symbol)
        owner.shape.components = tuple(each.written for each in owner.components)

    def _formal(self, listed: Node | None, symbol: str) -> list[Property]:
        found = []
        for node in _formal_nodes(listed):
            name, written = self._reader.parameter(node)
            asked = lombok_annotations(modifiers_of(node).annotations, self._file)
            found.append(Property(name, written, s.VARARGS if node.type == "spread_parameter" else 0, symbol, asked))
        return found

    def _method(self, node: Node, owner: _Owner, counts: Counter[str]) -> None:
        reader = self._reader
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None or name.is_missing:
            return
        modifiers, constructs = modifiers_of(node), node.type in CONSTRUCTORS
        if owner.shape.flags & s.INTERFACE and not modifiers.flags & s.PRIVATE:
            modifiers = modifiers._replace(flags=modifiers.flags | s.PUBLIC | (0 if body else s.ABSTRACT))
        with self._unit(owner.definition, owner.id, in_code=self._symbols.in_code) as unit:
            formal = owner.components
            if node.type != "compact_constructor_declaration":
                formal = self._formal(node.child_by_field_name("parameters"), _within_file(owner.definition))
            overload = f"({','.join(map(self._simple, formal))})" if counts[text(name)] > 1 else ""
            definition = self._symbols.define(node, name, "method", owner.definition, modifiers, overload)
            definition.parameters = _parameters(formal)
            self._around, self._symbols.in_code = definition, True
            unit.source, unit.at, unit.variables = definition.id, reader.at(name), self._variables(node)
            unit.returns = "void" if constructs else reader.written(node.child_by_field_name("type")) + dimensions(node)
            unit.says_override, unit.calls_super = "Override" in modifiers.annotations, constructs
            flags = modifiers.flags | (formal[-1].flags & s.VARARGS if formal else 0)
            flags |= s.STATIC if "UtilityClass" in owner.asked else 0
            types = tuple(each.written for each in formal)
            method = Method(flags, types, unit.returns, unit.variables, _within_file(definition))
            self._add_method(owner, CONSTRUCTOR if constructs else definition.name, method, unit)
            if "Builder" in (asked := lombok_annotations(modifiers.annotations, self._file)):
                owner.recipes.append(Recipe(asked["Builder"], _as_fields(formal, owner), unit.returns, unit.variables))
            self._method_code(node, definition.name, formal)
        if body:
            self._bodies.append(body.byte_range)

    def _add_method(self, owner: _Owner, name: str, method: Method, unit: Unit) -> None:
        overloads = owner.shape.methods.setdefault(name, [])
        unit.declared = name, len(overloads)
        overloads.append(method)
        if unit.says_override:
            self._overriding.add(method.symbol)

    def _method_code(self, node: Node, name: str, formal: list[Property]) -> None:
        reader = self._reader
        for position, each in enumerate(formal):
            value = t.Argument(name, position, len(formal)) if may_be_function(each.written) else t.UNKNOWN
            reader.declare(each.name, each.written, value)
        for child in node.named_children:
            if child.type in ("modifiers", "throws", "ERROR", "block", "constructor_body"):
                reader.inside(child)
        reader.step(node.child_by_field_name("value"))

    def _simple(self, parameter: Property) -> str:
        """A parameter's type as it stands in an overload's id."""
        name = re.sub(r"<.*>", "", parameter.written).rpartition(".")[2]
        if local := re.match(r"#(\d+)", name):
            name = self._body.classes[self._body.local_classes[int(local[1])]].name.rpartition(".")[2]
        return f"{name[:-2]}..." if parameter.flags & s.VARARGS else name

    def _fields(self, node: Node, owner: _Owner) -> None:
        reader, is_enum_constant = self._reader, node.type == "enum_constant"
        is_implied_constant = is_enum_constant or owner.shape.flags & s.INTERFACE
        modifiers = modifiers_of(node, s.PUBLIC | s.STATIC | s.FINAL if is_implied_constant else 0)
        kind: SymbolKind = "constant" if modifiers.flags & s.STATIC and modifiers.flags & s.FINAL else "field"
        own_name = reader.spelled(owner.definition.name)
        base = own_name if is_enum_constant else reader.written(node.child_by_field_name("type"))
        asked = lombok_annotations(modifiers.annotations, self._file)
        is_final = owner.asked.get("FieldDefaults", {}).get("makeFinal") == "true" and "NonFinal" not in asked
        flags = modifiers.flags | (s.FINAL if is_final else 0)
        reader.step(modifiers.node)
        for declarator in [node] if is_enum_constant else node.children_by_field_name("declarator"):
            name, value = declarator.child_by_field_name("name"), declarator.child_by_field_name("value")
            if name is None or name.is_missing:
                continue
            definition = self._symbols.define(node, name, kind, owner.definition, modifiers)
            written, symbol = base + dimensions(declarator), _within_file(definition)
            owner.shape.fields[definition.name] = s.Field(written, flags, symbol)
            owner.properties.append(Property(definition.name, written, flags, symbol, asked, value is not None))
            with self._code_of(definition):
                if is_enum_constant:
                    self._enum_constant(node, reader.at(name), owner.definition.name)
                elif value:
                    term = reader.term(value)
                    reader.steps.append(t.Cast(written, term))
                    reader.transfers.store(t.Name(reader.at(name)), term)

    def _enum_constant(self, node: Node, at: t.At, enum: str) -> None:
        reader = self._reader
        arguments = reader.arguments(node)
        reader.steps.append(t.Chain(at, arguments, "constant"))
        reader.transfers.call(enum, None, arguments)
        if body := node.child_by_field_name("body"):
            self._anonymous_class(body, reader.spelled(enum), t.At(enum, at.line, at.column))


def _formal_nodes(listed: Node | None) -> list[Node]:
    return [node for node in parts(listed) if node.type in ("formal_parameter", "spread_parameter")]


def _parameters(formal: list[Property]) -> tuple[Parameter, ...]:
    return tuple(Parameter(each.name, "rest" if each.flags & s.VARARGS else "position") for each in formal)


def _as_fields(formal: list[Property], owner: _Owner) -> list[Property]:
    """A builder's setter stands for the field that its parameter is named after, if there is one."""
    for each in formal:
        if each.name in owner.shape.fields:
            each.symbol = owner.shape.fields[each.name].symbol
    return formal


def _within_file(definition: Definition) -> str:
    return definition.id.partition("::")[2]
