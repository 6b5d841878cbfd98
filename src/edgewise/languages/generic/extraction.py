"""From a query's captures to a file's facts: nests them by position, and makes the symbols."""

import posixpath
from bisect import bisect_right
from collections import defaultdict
from typing import cast

from tree_sitter import Node, Query

from edgewise.languages.generic.captures import USES, Capture, captures
from edgewise.languages.generic.describing import describe, is_test
from edgewise.languages.generic.dialect import Dialect
from edgewise.languages.generic.imports import read_imports
from edgewise.languages.generic.posting import Postings
from edgewise.languages.generic.reading import Reading, Span
from edgewise.languages.generic.repair import parsed
from edgewise.languages.generic.scopes import Defined, Placed, Scope
from edgewise.languages.generic.shapes import (
    CALLABLES,
    HOLDERS,
    ROOT,
    TYPE_VARIABLE,
    TYPES,
    VARIABLES,
    Body,
    Entry,
    Interface,
    Mark,
    Use,
    file_container,
    instance_container,
    plain,
    static_container,
    within,
)
from edgewise.languages.generic.signatures import Signatures
from edgewise.languages.generic.uses import Uses
from edgewise.languages.generic.values import Values
from edgewise.syntax.facts import Decorator, Definition, Definitions, Facts, SymbolKind
from edgewise.syntax.parsing import first_error_line
from edgewise.workspace.source import Source

_ANONYMOUS = "<anonymous>"


class Extraction:
    def __init__(self, source: Source, dialect: Dialect, query: Query) -> None:
        self._source = source
        self._dialect = dialect
        self._reading = reading = Reading(source, dialect)
        self._root = parsed(source.data, dialect)
        self._captures = found = captures(query, self._root, reading)
        stem = posixpath.splitext(posixpath.basename(source.path))[0]
        self._definitions = Definitions(source.path, stem, source.line_count, dialect.joiner)
        self._definitions.module.traits = ("test",) if is_test(source.path) else ()
        self._private = file_container(source.path)
        top = {"global": "", "file": self._private, "file-name": stem[:1].upper() + stem[1:]}[dialect.top_level]
        self._top = Scope(len(source.data) + 1, None, top, top, self._definitions.module)
        self._interface = Interface({}, [], [top] if top else [], [], (), {})
        self._values = Values(found, reading, dialect, self._interface)
        signatures = Signatures(found, reading, dialect)
        self._uses = Uses(source, found, reading, dialect, self._values, signatures)
        self._postings = Postings(reading, dialect, self._values, signatures)
        self._adopted: dict[str, str] = {}
        self._defined: list[Defined] = []
        self._placed: list[Placed] = []
        self._assigned: dict[tuple[str, str], list[Placed]] = defaultdict(list)
        if dialect.top_level == "file-name":
            self._postings.declare(top)

    def facts(self) -> Facts[Interface, Body]:
        self._read_type_variables()
        self._nest()
        for defined in self._defined:
            defined.values.extend(self._assigned.get((defined.entry.container, defined.key), ()))
            self._uses.all += self._postings.define(defined)
        self._read_imports()
        for capture, scope in self._placed:
            self._use(capture, scope)
        for capture in self._captures:
            if capture.role == "export":
                self._interface.export = self._reading.chain(capture.node.byte_range)
        body = Body(self._uses.finish(), self._adopted)
        hidden = self._hidden() if self._dialect.declared_results else []
        postings = self._postings.all()
        return Facts(self._definitions.all, self._interface, body, postings, hidden, first_error_line(self._root))

    def _read_type_variables(self) -> None:
        variables = [(c.name.parts[-1], c) for c in self._captures if c.role == "type_variable" and c.name]
        known = self._reading.type_variables
        known.update(dict.fromkeys((key for key, _ in variables), (TYPE_VARIABLE,)))
        for key in list(known):
            bounds = {self._reading.type(c.nodes["type"]) for k, c in variables if k == key and "type" in c.nodes}
            known[key] += bounds.pop() if len(bounds) == 1 else ()

    def _read_imports(self) -> None:
        found = [capture for capture in self._captures if capture.role == "import"]
        for number, (statement, name, everywhere) in enumerate(read_imports(found, self._reading, self._dialect)):
            self._interface.imports.append(statement)
            self._postings.everywhere += [number] * everywhere
            place = *self._source.position(name.point), name.text, self._source.path
            self._uses.all.append(Use("import", *place, "", "", "", count=number))

    def _hidden(self) -> list[Span]:
        """The bodies of functions whose result a compiler does not infer."""
        functions = (c for c in self._captures if c.kind in ("function", "constructor") and "body" in c.nodes)
        spans = ((capture, capture.nodes["body"].byte_range) for capture in functions)
        return [span for c, span in spans if "type" in c.nodes or self._source.data.startswith(b"{", span[0])]

    def _nest(self) -> None:
        """Make the symbols and scopes in the order of the text, and note the scope around each use."""
        rests = sorted(c.node.start_byte for c in self._captures if c.properties.get("extent") == "rest")
        events = sorted(
            ((self._extent(capture, rests), number, capture) for number, capture in enumerate(self._captures)),
            key=lambda event: (event[0][0], -event[0][1], event[1]),
        )
        scope, ignored_until = self._top, 0
        for (start, end), _, capture in events:
            while scope.outer and scope.end <= start:
                scope = scope.outer
            if capture.role in USES:
                self._placed += [Placed(capture, scope)] if start >= ignored_until else []
            elif capture.role == "ignore":
                ignored_until = max(ignored_until, end)
            elif capture.role == "scope":
                scope = self._block(capture, scope, end)
            elif capture.role in ("namespace", "extension"):
                scope = self._open(capture, scope, end)
            elif capture.role in ("local", "definition"):
                scope = self._define(capture, scope, end)
            elif capture.role == "result" and scope.function:
                scope.function.values.append(Placed(capture, scope))
            elif capture.role == "generated":
                self._postings.generate(capture, instance_container(scope.owner))
            elif capture.role == "assigned" and capture.name:
                self._assigned[scope.owner, capture.name.parts[-1]].append(Placed(capture, scope))

    def _extent(self, capture: Capture, rests: list[int]) -> Span:
        if capture.role in USES and capture.name:
            return capture.name.offset, capture.name.offset
        start, end = capture.node.byte_range
        if capture.properties.get("extent") == "file":
            return 0, self._top.end
        if capture.properties.get("extent") == "rest":
            following = bisect_right(rests, start)
            return start, rests[following] if following < len(rests) else self._top.end
        return start, max(end, capture.nodes.get("body", capture.node).end_byte)

    def _block(self, capture: Capture, outer: Scope, end: int) -> Scope:
        if "transparent" in capture.properties:
            return outer
        block = Scope(end, outer, None, outer.owner, outer.parent, is_local=True)
        block.is_lambda = "lambda" in capture.properties
        if "static" in capture.properties and outer.owner:
            block.own = block.owner = static_container(outer.owner)
            block.is_type, block.is_local = True, False
            self._enter(block.own, outer, is_type=True)
        elif "object" in capture.properties:
            block.prefix, block.is_type, block.is_local = _ANONYMOUS, True, False
            block.owner = self._furnish(block)
        return block

    def _open(self, capture: Capture, scope: Scope, end: int) -> Scope:
        """A namespace, or a block that adds members to a type."""
        assert capture.name
        container = within(scope.container, *(part for part in capture.name.parts if part != ROOT))
        is_type = capture.role == "extension"
        self._postings.declare(container, exactly=not is_type)
        self._enter(container, scope, is_type)
        if not is_type:
            self._interface.namespaces.append(container)
        prefix = within(capture.name.qualifier, capture.name.text) if is_type else ""
        return Scope(end, scope, container, container, scope.parent, prefix, is_type)

    def _furnish(self, block: Scope) -> str:
        """A scope's own container, made now if it has none."""
        if block.own is None:
            assert block.outer
            block.own = f"{self._private}<{len(self._interface.outer)}>"
            self._enter(block.own, block.outer, block.is_type)
        return block.own

    def _enter(self, container: str, scope: Scope, is_type: bool) -> None:
        if container != scope.container and container not in self._interface.outer:
            self._interface.outer[container] = scope.container
            self._interface.types += [container] if is_type else []

    def _define(self, capture: Capture, scope: Scope, end: int) -> Scope:
        assert capture.name
        key, home, place = capture.name.parts[-1], scope, Placed(capture, scope)
        renames_itself = "value" in capture.nodes and self._values.alias([place]) == (key,)
        if renames_itself and not self._dialect.separate_names:
            return scope  # `local print = print` changes nothing.
        while "member" in capture.properties and home.outer and home.is_local:
            home = home.outer
        if capture.role == "local" or (capture.kind in VARIABLES and home.is_local):
            scope.locals.setdefault(key, []).append(place)
            return scope
        if capture.kind in TYPES and (listed := capture.nodes.get("type_parameters")):
            key = self._reading.type_key(key, self._reading.text(listed.byte_range)[1:-1])
        defined = self._symbol(place, key, home, end)
        if defined.entry.kind in VARIABLES:
            self._uses.add_assignment(capture, scope)
            if "accessor" not in capture.properties:
                return scope
            return Scope(end, scope, None, scope.owner, defined.definition, is_local=True)
        inner, kind = defined.entry.inner, defined.entry.kind
        self._enter(inner, scope, kind in TYPES or (kind in HOLDERS and self._dialect.separate_statics))
        if kind in HOLDERS:
            owner = static_container(inner) if self._dialect.separate_statics else inner
            return Scope(end, scope, inner, owner, defined.definition, is_type=kind in TYPES or self._dialect.reopens)
        is_put_in = len(capture.name.parts) > 1 or "owner" in capture.nodes or self._dialect.separate_statics
        owner = defined.entry.container if is_put_in and kind == "method" else scope.owner
        return Scope(end, scope, inner, owner, defined.definition, is_local=True, function=defined)

    def _symbol(self, place: Placed, key: str, home: Scope, end: int) -> Defined:
        """A new symbol, or the one that this place defines again."""
        capture = place.capture
        assert capture.name
        owner = self._reading.name(capture.nodes["owner"]) if "owner" in capture.nodes else None
        owners = tuple(part for part in (owner.parts if owner else capture.name.parts[:-1]) if part != ROOT)
        container = self._container(place, owners, home)
        kind = _kind(capture.kind, home.is_type or bool(owners and self._dialect.self_words))
        known = home.defined.setdefault(within("", *owners, key), [])
        last = next((each for each in reversed(known) if each.entry.container == container), None)
        if last and any("extends" in each.nodes for each in (capture, last.places[0].capture)):
            last = None  # An extension of another type only has the name.
        if last and last.entry.kind == kind and (kind not in CALLABLES or self._is_clause(capture, last)):
            last.places.append(place)
            last.definition.also += (self._source.position(capture.name.point),)
            if kind not in VARIABLES:
                last.definition.end_line = self._lines(capture, end)[1]
            return last
        prefix = within(home.prefix, *((owner.qualifier, owner.text) if owner else (capture.name.qualifier,)))
        definition = self._add(capture, kind, home, prefix, end)
        inner = definition.id if kind in CALLABLES else within(container, key)
        if "extends" in capture.nodes and not _is_parameter(capture.nodes["extends"], capture):
            self._interface.extended[inner] = self._reading.type(capture.nodes["extends"])
        is_local = home.is_local and not owners
        definition.traits += ("local",) if is_local else ()
        marks = Mark.LOCAL * is_local | Mark.ASTRAY * self._root.has_error
        entry = Entry(definition.id, kind, container, inner, home.container, marks=int(marks))
        defined = Defined(definition, key, entry, [place], [])
        known.append(defined)
        self._defined.append(defined)
        if prefix and kind not in HOLDERS:
            self._adopted[definition.id] = instance_container(container)
        return defined

    def _is_clause(self, capture: Capture, last: Defined) -> bool:
        def length(of: Capture) -> int | None:
            listed = of.nodes.get("parameters")
            return len(self._reading.items(listed)) if listed and self._dialect.overloads else None

        return self._dialect.clauses and length(capture) == length(last.places[0].capture)

    def _container(self, place: Placed, owners: tuple[str, ...], home: Scope) -> str:
        properties = place.capture.properties
        if "global" in properties:
            return ""
        if owners:
            container = self._named_container(owners, home)
        elif "private" in properties and not home.outer:
            container = self._private
        elif "member" in properties and self._dialect.separate_statics and place.scope.owner:
            container = place.scope.owner
        else:
            container = self._furnish(home)
        return static_container(container) if "static" in properties and container else container

    def _named_container(self, owners: tuple[str, ...], home: Scope) -> str:
        scope: Scope | None = home
        while scope and owners[0] not in scope.defined and owners[0] not in scope.locals:
            scope = scope.outer
        if owners[0] in self._dialect.self_words:
            base = home.owner
        elif scope and owners[0] in scope.defined:
            base = scope.defined[owners[0]][-1].entry.inner
        else:
            base = within((scope or (self._top if home.is_local else home)).container, owners[0])
        container = within(base, *owners[1:])
        self._postings.declare(container, exactly=False)
        return container

    def _lines(self, capture: Capture, end: int) -> Span:
        first = capture.nodes.get("signature", capture.node).start_point[0] + 1
        if "extent" in capture.properties:
            last = self._source.line_count if end == self._top.end else self._source.data.count(b"\n", 0, end)
            return first, max(first, last)
        row, column = max(capture.node.end_point, capture.nodes.get("body", capture.node).end_point)
        return first, max(first, row + bool(column))

    def _add(self, capture: Capture, kind: SymbolKind, home: Scope, prefix: str, end: int) -> Definition:
        assert capture.name
        place = self._source.position(capture.name.point)
        first, last = self._lines(capture, end)
        span = min(first, place[0]), max(last, place[0])
        definition = self._definitions.add(capture.name.text, kind, place, span, home.parent, owner=prefix)
        namespace = home.outer.container if home.prefix and home.outer else home.container
        if home.parent is self._definitions.module and namespace and not namespace.startswith("/"):
            joiner = self._dialect.namespace_joiner or self._dialect.joiner
            definition.qualified_name = plain(namespace).replace(".", joiner) + joiner + definition.qualified_name
        describe(definition, capture, self._source, self._reading, self._root)
        return definition

    def _use(self, capture: Capture, scope: Scope) -> None:
        use = self._uses.add(capture, scope)
        if use and "decorator" in capture.properties:
            self._decorate(capture, use, scope)
        if use and use.kind in ("inherits", "implements"):
            use.owner = instance_container(scope.owner)
            # A base is named from around the type, where its own members are out of sight. A mixin is named inside.
            is_mixin = "mixin" in capture.properties
            use.scope = use.scope if is_mixin else self._interface.outer.get(use.owner, "")
            is_static = "static" in capture.properties or scope.container != instance_container(scope.container)
            self._postings.derive(static_container(use.owner) if is_static else use.owner, use, capture)
            use.kind = "type_ref" if scope.prefix == _ANONYMOUS else use.kind

    def _decorate(self, capture: Capture, use: Use, scope: Scope) -> None:
        """It belongs to the symbol whose head it stands in, or to the one that is declared next."""
        assert capture.name
        definitions, place = self._definitions.all, (use.line, use.column)
        following = bisect_right(definitions, place, lo=1, key=lambda each: (each.line, each.column))
        is_own = (scope.parent.line, scope.parent.column) > place
        if is_own or (following < len(definitions) and not scope.is_local):
            definition = scope.parent if is_own else definitions[following]
            definition.decorators += (Decorator(*place, within(capture.name.qualifier, use.name)),)
            definition.traits += () if "decorated" in definition.traits else ("decorated",)
            use.source = definition.id


def _is_parameter(node: Node, capture: Capture) -> bool:
    return "parameters" in capture.nodes and capture.nodes["parameters"].start_byte < node.start_byte


def _kind(captured: str, is_member: bool) -> SymbolKind:
    if captured == "constructor":
        return "method"
    members = {"function": "method", "variable": "field"} if is_member else {}
    return cast(SymbolKind, members.get(captured, captured))
