"""A file's declarations: its symbols, the shapes of its classes, and a unit of code for each member."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from tree_sitter import Node

from edgewise.languages.java.layout import is_test
from edgewise.languages.java.repair import respelled, with_braces_closed
from edgewise.languages.java.shapes import (
    ABSTRACT,
    CONSTRUCTOR,
    FINAL,
    GENERATED,
    INTERFACE,
    PRIVATE,
    PROTECTED,
    PUBLIC,
    STATIC,
    VARARGS,
    At,
    Body,
    Interface,
    Method,
    Shape,
    Unit,
    Variables,
)
from edgewise.languages.java.terms import ANNOTATIONS, CLASSES, TermReader, dimensions, last_name, parts
from edgewise.syntax.facts import Definition, Definitions, Facts, Parameter, SymbolKind, Trait
from edgewise.syntax.parsing import first_error_line, one_line, parse, text
from edgewise.workspace.source import Source

_FLAGS = {
    "public": PUBLIC,
    "protected": PROTECTED,
    "private": PRIVATE,
    "static": STATIC,
    "final": FINAL,
    "abstract": ABSTRACT,
}
_CONSTRUCTORS = ("constructor_declaration", "compact_constructor_declaration")
_METHODS = ("method_declaration", "annotation_type_element_declaration", *_CONSTRUCTORS)
_FIELDS = ("field_declaration", "constant_declaration", "local_variable_declaration")
_KINDS: dict[str, SymbolKind] = {"interface": "interface", "annotation_type": "interface", "enum": "enum"}
_IMPLIED_BASES = {"record": "java.lang.Record", "annotation_type": "java.lang.annotation.Annotation"}
_INERT = re.compile(r"Override|Deprecated|SuppressWarnings|SafeVarargs|FunctionalInterface|Nullable|No[nt][nN]ull")
_TESTING = re.compile(r"\w*Test|Test(Factory|Template)|(Before|After)(Each|All|Class|Method)?")
_SERIALIZATION = ("readObject", "readObjectNoData", "readResolve", "writeObject", "writeReplace", "serialVersionUID")


class _Modifiers(NamedTuple):
    flags: int = 0
    annotations: tuple[str, ...] = ()
    node: Node | None = None


class _Owner(NamedTuple):
    """The class whose members are being read."""

    id: str
    shape: Shape
    definition: Definition
    annotations: tuple[str, ...] = ()


def extract(source: Source) -> Facts[Interface, Body]:
    root = parse("java", data := source.data)
    if root.has_error:
        root = parse("java", data := respelled(data))
    error_line = first_error_line(root)
    closed = with_braces_closed(data) if error_line else data
    reader = _Reader(source, closed)
    reader.file(root if closed is data else parse("java", closed))
    hidden = [] if error_line else reader.bodies
    return Facts(reader.symbols.all, reader.interface, reader.body, reader.postings, hidden, error_line)


class _Reader(TermReader):
    def __init__(self, source: Source, data: bytes) -> None:
        super().__init__(source)
        self._data = data
        self.symbols = Definitions(source.path, source.path.rpartition("/")[2].removesuffix(".java"), source.line_count)
        self.interface = Interface()
        self.postings: dict[str, object] = {}
        self.bodies: list[tuple[int, int]] = []
        self._around = self.symbols.module
        self._in_code = False
        self._named: dict[str, list[tuple[str, int, int, bool]]] = {}
        self.body.units.append(self.unit)

    def file(self, root: Node) -> None:
        module = self.symbols.module
        module.traits = ("test",) if is_test(module.id) else ()
        loose: list[Node] = []
        for node in _opened(root):
            if node.type == "package_declaration":
                self.interface.package = _dotted(parts(node)[-1])
                module.doc = _doc(node)
                for annotation in parts(node)[:-1]:
                    self.step(annotation)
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
            shape = self.interface.classes[f"{module.id}::"] = Shape(module.name, FINAL)
            self._members(loose, _Owner(f"{module.id}::", shape, module))
        self.postings |= {f"method {name}": found for name, found in self._named.items()}
        self.postings[f"package {self.interface.package}"] = 0

    def local_class(self, node: Node) -> None:
        self._class(node, None, local=True)

    def anonymous_class(self, body: Node, base: str, at: At) -> str:
        """It has a symbol, so that its methods have a type to belong to."""
        position = self.source.position(body.start_point)
        definition = self.symbols.add("<anonymous>", "class", position, (at[1], body.end_point[0] + 1), self._around)
        definition.signature, definition.traits = f"new {at[0]}()", ("local", "special")
        shape = Shape(at[0], FINAL, supers=(base,), outer=self.unit.owner, captured=self.unit.variables)
        self.body.classes[definition.id] = shape
        with self._unit(definition, definition.id, in_code=True) as header:
            header.header = True
            header.mentions.append(("extends", base.partition("<")[0], at[1], at[2]))
        self._members(list(_opened(body)), _Owner(definition.id, shape, definition))
        return definition.id

    @contextmanager
    def _unit(self, around: Definition, owner: str, *, in_code: bool) -> Iterator[Unit]:
        outer = self.unit, self._around, self._in_code
        self.unit, self._around, self._in_code = Unit(around.id, owner), around, in_code
        self.body.units.append(self.unit)
        with self.scope(self.unit.steps):
            yield self.unit
        self.unit, self._around, self._in_code = outer

    def _import(self, node: Node) -> None:
        kinds = {child.type: child for child in node.children}
        named = kinds.get("scoped_identifier") or kinds.get("identifier")
        if named is None:
            return
        if text(node).split()[1:2] == ["module"]:
            self.interface.imports.setdefault("*", []).append("<module>")
            return
        dotted, static, star = _dotted(named), "static" in kinds, "asterisk" in kinds
        qualifier, _, name = dotted.rpartition(".")
        table = self.interface.static_imports if static else self.interface.imports
        table.setdefault("*" if star else name, []).append(dotted if star else qualifier)
        self.body.imports.append((qualifier, static, star, self.at(last_name(named))))

    def _module(self, node: Node) -> None:
        for directive in parts(node.child_by_field_name("body")):
            if directive.type in ("uses_module_directive", "provides_module_directive"):
                for service in parts(directive):
                    self.written(service)

    def _define(
        self, node: Node, name: Node, kind: SymbolKind, parent: Definition, modifiers: _Modifiers, overload: str = ""
    ) -> Definition:
        span = node.start_point[0] + 1, node.end_point[0] + 1
        position = self.source.position(name.start_point)
        definition = self.symbols.add(text(name), kind, position, span, parent, overload=overload)
        body = node.child_by_field_name("body") or name.next_sibling
        end = body.start_byte if body and body.type.endswith(("body", "block", "=", ",")) else node.end_byte
        start, words = node.start_byte, []
        if modifiers.node:
            start = modifiers.node.end_byte
            words = [child.type for child in modifiers.node.children if not child.is_named]
        definition.signature = one_line(
            " ".join([*words, self._data[start:end].decode("utf-8", "replace").rstrip(";")])
        )
        definition.doc = _doc(node)
        reachable = parent is self.symbols.module or "exported" in parent.traits
        traits: dict[Trait, object] = {
            "abstract": modifiers.flags & ABSTRACT,
            "constructor": node.type in _CONSTRUCTORS,
            "decorated": not all(map(_INERT.fullmatch, modifiers.annotations)),
            "entry": kind == "method" and definition.name == "main" and not modifiers.flags & PRIVATE,
            "exported": reachable and modifiers.flags & (PUBLIC | PROTECTED),
            "local": self._in_code or "local" in parent.traits,
            "special": definition.name in _SERIALIZATION or node.type == "annotation_type_element_declaration",
            "test": "test" in parent.traits or any(map(_TESTING.fullmatch, modifiers.annotations)),
        }
        definition.traits = tuple(trait for trait, holds in traits.items() if holds)
        return definition

    def _variables(self, node: Node) -> Variables:
        found = []
        for variable in parts(node.child_by_field_name("type_parameters")):
            inner = {child.type: child for child in parts(variable)}
            bounds = "&".join(map(self.written, parts(inner.get("type_bound"))))
            found.append((text(inner.get("type_identifier")), bounds or "java.lang.Object"))
        return tuple(found)

    def _class(self, node: Node, outer: _Owner | None, *, local: bool = False) -> None:
        name = node.child_by_field_name("name")
        if name is None or name.is_missing:
            return
        word = node.type.removesuffix("_declaration")
        kind = _KINDS.get(word, "class")
        implied = INTERFACE | ABSTRACT if kind == "interface" else FINAL if word == "record" else 0
        implied |= PUBLIC | STATIC if outer and outer.shape.flags & INTERFACE else 0
        modifiers = _modifiers(node, implied)
        definition = self._define(node, name, kind, outer.definition if outer else self._around, modifiers)
        qualified = f"{self.interface.package}.{definition.qualified_name}".lstrip(".")
        shape = Shape(qualified, modifiers.flags, outer=outer.id if outer else "")
        is_local = "local" in definition.traits
        (self.body if is_local else self.interface).classes[definition.id] = shape
        if outer:
            outer.shape.nested.setdefault(definition.name, definition.id)
        elif local:
            shape.outer, shape.captured = self.unit.owner, self.unit.variables
            self.names[f"#{definition.name}"] = len(self.body.local_classes), ""
            self.body.local_classes.append(definition.id)
        else:
            self.postings[f"type {qualified}"] = 0
        with self._unit(definition, definition.id, in_code=is_local) as header:
            header.header, header.at = True, self.at(name)
            shape.variables = self._variables(node)
            shape.supers = self._supers(node, word, self.spelled(definition.name))
        owner = _Owner(definition.id, shape, definition, modifiers.annotations)
        members = list(_opened(node.child_by_field_name("body")))
        self._members(members, owner, node if word == "record" else None)
        header.calls_super = word == "class" and CONSTRUCTOR not in shape.methods
        if word == "enum":
            flags, own = PUBLIC | STATIC | GENERATED, self.spelled(definition.name)
            shape.methods.setdefault("values", []).append(Method(flags, (), f"{own}[]"))
            shape.methods.setdefault("valueOf", []).append(Method(flags, ("java.lang.String",), own))

    def _supers(self, node: Node, word: str, name: str) -> tuple[str, ...]:
        implied = f"java.lang.Enum<{name}>" if word == "enum" else _IMPLIED_BASES.get(word)
        found = [implied] if implied else []
        for clause in node.named_children:
            if clause.type == "superclass":
                found += [self.written(base, "inherits") for base in parts(clause)]
            elif clause.type in ("super_interfaces", "extends_interfaces"):
                kind = "implements" if clause.type == "super_interfaces" else "inherits"
                found += [self.written(base, kind) for listed in parts(clause) for base in parts(listed)]
                if word == "class" and not node.child_by_field_name("superclass"):
                    found.insert(0, "java.lang.Object")
            elif clause.type in ("permits", "modifiers"):
                self.inside(clause)
        return tuple(found)

    def _members(self, members: list[Node], owner: _Owner, record: Node | None = None) -> None:
        counts = Counter(text(each.child_by_field_name("name")) for each in members if each.type in _METHODS)
        is_local = "local" in owner.definition.traits
        with self._unit(owner.definition, owner.id, in_code=is_local):
            components = self._components(record, owner) if record else []
            accessors = [
                (name, Method(PUBLIC | FINAL | GENERATED, (), written, suffix=f".{name}"))
                for name, written, _ in components
            ]
            for node in members:
                if node.type in CLASSES:
                    self._class(node, owner)
                elif node.type in _METHODS:
                    self._method(node, owner, counts, components)
                elif node.type in _FIELDS or node.type == "enum_constant":
                    accessors += self._fields(node, owner)
                else:
                    self._in_code = True
                    self.step(node)
                    self._in_code = is_local
        methods = owner.shape.methods
        for name, accessor in accessors:
            if all(len(method.parameters) != len(accessor.parameters) for method in methods.get(name, ())):
                self._add(owner, name, accessor)
        canonical = tuple(written for _, written, _ in components)
        if record and all(method.parameters != canonical for method in methods.get(CONSTRUCTOR, ())):
            flags = PUBLIC | GENERATED | (VARARGS if components and components[-1][2] else 0)
            self._add(owner, CONSTRUCTOR, Method(flags, canonical, "void"))

    def _components(self, record: Node, owner: _Owner) -> list[tuple[str, str, bool]]:
        listed = record.child_by_field_name("parameters")
        components = self._parameters(listed)
        for node, (name, written, _) in zip(_formal(listed), components, strict=True):
            named = node.child_by_field_name("name") or last_name(node)
            self._define(node, named, "field", owner.definition, _modifiers(node, PUBLIC))
            owner.shape.fields[name] = written, PRIVATE
        owner.shape.components = tuple(written for _, written, _ in components)
        return components

    def _parameters(self, listed: Node | None) -> list[tuple[str, str, bool]]:
        return [(*self.parameter(node), node.type == "spread_parameter") for node in _formal(listed)]

    def _method(self, node: Node, owner: _Owner, counts: Counter[str], components: list[tuple[str, str, bool]]) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None or name.is_missing:
            return
        modifiers = _modifiers(node, 0)
        if owner.shape.flags & INTERFACE and not modifiers.flags & PRIVATE:
            modifiers = modifiers._replace(flags=modifiers.flags | PUBLIC | (0 if body else ABSTRACT))
        is_local, constructs = self._in_code, node.type in _CONSTRUCTORS
        with self._unit(owner.definition, owner.id, in_code=is_local) as unit:
            listed = node.child_by_field_name("parameters")
            compact = node.type == "compact_constructor_declaration"
            parameters = components if compact else self._parameters(listed)
            overload = ""
            if counts[text(name)] > 1:
                overload = f"({','.join(self._simple(written, rest) for _, written, rest in parameters)})"
            definition = self._define(node, name, "method", owner.definition, modifiers, overload)
            definition.parameters = tuple(Parameter(n, "rest" if rest else "position") for n, _, rest in parameters)
            self._around, self._in_code = definition, True
            unit.source, unit.at, unit.variables = definition.id, self.at(name), self._variables(node)
            unit.returns = "void" if constructs else self.written(node.child_by_field_name("type")) + dimensions(node)
            unit.says_override, unit.calls_super = "Override" in modifiers.annotations, constructs
            flags = modifiers.flags | (VARARGS if parameters and parameters[-1][2] else 0)
            types, key = tuple(written for _, written, _ in parameters), CONSTRUCTOR if constructs else definition.name
            unit.declared = key, len(owner.shape.methods.get(key, ()))
            suffix = definition.id.removeprefix(owner.id)
            self._add(
                owner, key, Method(flags, types, unit.returns, unit.variables, suffix), overrides=unit.says_override
            )
            unit.steps += [["declare", self.slot(each), written, None] for each, written, _ in parameters]
            for child in node.named_children:
                if child.type in ("modifiers", "throws", "ERROR") or child == body:
                    self.inside(child)
            self.step(node.child_by_field_name("value"))
        if body:
            self.bodies.append((body.start_byte, body.end_byte))

    def _simple(self, written: str, rest: bool) -> str:
        name = re.sub(r"<.*>", "", written).rpartition(".")[2]
        if local := re.match(r"#(\d+)", name):
            name = self.body.classes[self.body.local_classes[int(local[1])]].name.rpartition(".")[2]
        return f"{name[:-2]}..." if rest else name

    def _add(self, owner: _Owner, name: str, method: Method, *, overrides: bool = False) -> None:
        owner.shape.methods.setdefault(name, []).append(method)
        if name != CONSTRUCTOR and owner.id not in self.body.classes:
            symbol = (owner.id + method.suffix).partition("::")[2]
            self._named.setdefault(name, []).append((symbol, len(method.parameters), method.flags, overrides))

    def _fields(self, node: Node, owner: _Owner) -> list[tuple[str, Method]]:
        """Reads one declaration, and gives the accessors that Lombok would write for it."""
        accessors: list[tuple[str, Method]] = []
        constant = node.type == "enum_constant"
        modifiers = _modifiers(node, PUBLIC | STATIC | FINAL if constant or owner.shape.flags & INTERFACE else 0)
        kind: SymbolKind = "constant" if modifiers.flags & STATIC and modifiers.flags & FINAL else "field"
        base = self.spelled(owner.definition.name) if constant else self.written(node.child_by_field_name("type"))
        self.step(modifiers.node)
        for declarator in [node] if constant else node.children_by_field_name("declarator"):
            name = declarator.child_by_field_name("name")
            if name is None or name.is_missing:
                continue
            definition = self._define(node, name, kind, owner.definition, modifiers)
            written = base + dimensions(declarator)
            owner.shape.fields[definition.name] = written, modifiers.flags
            accessors += self._lombok_accessors(owner, definition, written, modifiers)
            outer = self._around, self._in_code
            self._around, self._in_code = definition, True
            if constant:
                self.steps.append(["chain", self.at(name), self.arguments(node), "constant"])
                if body := node.child_by_field_name("body"):
                    self.anonymous_class(body, base, (owner.definition.name, *self.at(name)[1:]))
            elif value := declarator.child_by_field_name("value"):
                self.steps.append(["cast", written, self.term(value)])
            self._around, self._in_code = outer
        return accessors

    def _lombok_accessors(
        self, owner: _Owner, field: Definition, written: str, modifiers: _Modifiers
    ) -> Iterator[tuple[str, Method]]:
        static = modifiers.flags & STATIC
        asked = {*modifiers.annotations, *(() if static else owner.annotations)}
        imports = self.interface.imports
        asked = {name for name in asked if "lombok" in imports.get(name, imports.get("*", ()))}
        flags, suffix = PUBLIC | GENERATED | static, field.id.removeprefix(owner.id)
        stem = re.sub(r"^is(?=[A-Z])", "", field.name) if written == "boolean" else field.name
        stem = stem[:1].upper() + stem[1:]
        if asked & {"Getter", "Data", "Value"}:
            yield f"{'is' if written == 'boolean' else 'get'}{stem}", Method(flags, (), written, (), suffix)
        if asked & {"Setter", "Data"} and not modifiers.flags & FINAL:
            yield f"set{stem}", Method(flags, (written,), "void", (), suffix)


def _opened(node: Node | None) -> Iterator[Node]:
    """The declarations in a body, those inside a syntax error included."""
    for child in parts(node):
        if child.type in ("ERROR", "enum_body_declarations"):
            yield from _opened(child)
        else:
            yield child


def _formal(listed: Node | None) -> list[Node]:
    return [node for node in parts(listed) if node.type in ("formal_parameter", "spread_parameter")]


def _dotted(node: Node) -> str:
    return "".join(text(node).split())


def _modifiers(declaration: Node, flags: int) -> _Modifiers:
    node = declaration.child(0)
    if node is None or node.type != "modifiers":
        return _Modifiers(flags)
    annotations = []
    for child in node.children:
        flags |= _FLAGS.get(child.type, 0)
        if child.type in ANNOTATIONS:
            annotations.append(text(child.child_by_field_name("name")).rpartition(".")[2])
    return _Modifiers(flags, tuple(annotations), node)


def _doc(node: Node) -> str | None:
    """The Javadoc before a declaration, in either form."""
    comment, lines = node.prev_sibling, []
    while comment and comment.type == "line_comment":
        if (line := text(comment)).startswith("///"):
            lines.append(line[3:].strip())
        comment = comment.prev_sibling
    if not lines and comment and comment.type == "block_comment" and (block := text(comment)).startswith("/**"):
        return re.sub(r"(?m)^[ \t]*\*+ ?", "", block[3:-2]).strip() or None
    return "\n".join(reversed(lines)) or None
