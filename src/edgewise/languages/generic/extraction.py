"""From a query's captures to a file's facts: nests them by position, and settles the local names."""

import posixpath
import re
from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

from tree_sitter import Query

from edgewise.binding.sites import SiteKind
from edgewise.languages.generic.captures import Capture, captures
from edgewise.languages.generic.describing import describe, is_test
from edgewise.languages.generic.dialect import Dialect
from edgewise.languages.generic.imports import read_imports
from edgewise.languages.generic.reading import Reading, Span
from edgewise.languages.generic.shapes import (
    CALLABLES,
    HOLDERS,
    MODULE,
    ROOT,
    SELF,
    SUPER,
    TYPES,
    UNKNOWN,
    VALUE,
    VARIABLES,
    Body,
    Entry,
    Expression,
    Interface,
    Use,
    file_container,
    within,
)
from edgewise.syntax.facts import Definition, Definitions, Facts, SymbolKind
from edgewise.syntax.parsing import first_error_line, parse
from edgewise.workspace.source import Source

_USES = frozenset({"call", "reference", "type_ref", "inherits", "implements"})
_ANONYMOUS = "<anonymous>"
_MOST_STEPS = 12
_MOST_ASSIGNMENTS = 4


@dataclass
class _Scope:
    """A stretch of the file. `parent` is the symbol around it, and `prefix` what goes between that and its members.

    A block has no container of its `own` until something is defined in it.
    """

    end: int
    outer: "_Scope | None"
    own: str | None
    owner: str
    parent: Definition
    prefix: str = ""
    is_type: bool = False
    is_local: bool = False
    locals: dict[str, list[Capture]] = field(default_factory=dict)
    defined: dict[str, list["_Defined"]] = field(default_factory=dict)

    @property
    def container(self) -> str:
        scope = self
        while scope.own is None and scope.outer:
            scope = scope.outer
        return scope.own or ""


class _Defined(NamedTuple):
    definition: Definition
    entry: Entry
    scope: _Scope
    captures: list[Capture]


class Extraction:
    def __init__(self, source: Source, dialect: Dialect, query: Query) -> None:
        self._source = source
        self._dialect = dialect
        self._reading = Reading(source, dialect)
        self._root = parse(dialect.grammar, source.data)
        self._captures = captures(query, self._root, self._reading)
        stem = posixpath.splitext(posixpath.basename(source.path))[0]
        self._definitions = Definitions(source.path, stem, source.line_count, dialect.joiner)
        self._definitions.module.traits = ("test",) if is_test(source.path) else ()
        self._private = file_container(source.path)
        top = {"global": "", "file": self._private, "file-name": stem[:1].upper() + stem[1:]}[dialect.top_level]
        self._top = _Scope(len(source.data) + 1, None, top, top, self._definitions.module)
        self._interface = Interface({}, [], [top] if top else [], [], (), {})
        self._body = Body([], {})
        self._postings: dict[str, Any] = {}
        self._defined: list[_Defined] = []
        self._calls = {c.node.byte_range: c for c in self._captures if c.role == "call"}
        if dialect.top_level == "file-name":
            self._declare(top)

    def facts(self) -> Facts[Interface, Body]:
        imports = read_imports([c for c in self._captures if c.role == "import"], self._reading, self._dialect)
        placed = self._nest()
        for defined in self._defined:
            self._post(defined)
        for number, (statement, name) in enumerate(imports):
            self._interface.imports.append(statement)
            place = self._source.position(name.point)
            self._body.uses.append(Use("import", *place, name.text, self._source.path, "", "", count=number))
        for capture, scope in placed:
            self._use(capture, scope)
        for capture in self._captures:
            if capture.role == "export":
                self._interface.export = self._reading.chain(capture.node.byte_range)
        self._body.uses.sort(key=lambda use: (use.line, use.column, use.kind))
        error_line = first_error_line(self._root)
        return Facts(self._definitions.all, self._interface, self._body, self._postings, error_line=error_line)

    def _nest(self) -> list[tuple[Capture, _Scope]]:
        """Make the symbols and scopes in the order of the text. Returns each use with the scope around it."""
        rests = sorted(c.node.start_byte for c in self._captures if c.properties.get("extent") == "rest")
        events = sorted(
            ((self._extent(capture, rests), number, capture) for number, capture in enumerate(self._captures)),
            key=lambda event: (event[0][0], -event[0][1], event[1]),
        )
        scope, ignored_until, placed = self._top, 0, []
        for (start, end), _, capture in events:
            while scope.outer and scope.end <= start:
                scope = scope.outer
            if capture.role == "ignore":
                ignored_until = max(ignored_until, end)
            elif capture.role in _USES:
                placed += [(capture, scope)] if start >= ignored_until else []
            elif capture.role == "scope":
                scope = _Scope(end, scope, None, scope.owner, scope.parent, is_local=True)
                if "object" in capture.properties:
                    scope.prefix, scope.is_type, scope.is_local = _ANONYMOUS, True, False
                    scope.owner = self._furnish(scope)
            elif capture.role in ("namespace", "extension"):
                scope = self._open(capture, scope, end)
            elif capture.role in ("local", "definition"):
                scope = self._define(capture, scope, end)
        return placed

    def _extent(self, capture: Capture, rests: list[int]) -> Span:
        if capture.role in _USES and capture.name:
            return capture.name.offset, capture.name.offset
        start, end = capture.node.byte_range
        if capture.properties.get("extent") == "file":
            return 0, self._top.end
        if capture.properties.get("extent") == "rest":
            following = bisect_right(rests, start)
            return start, rests[following] if following < len(rests) else self._top.end
        return start, max(end, capture.nodes.get("body", capture.node).end_byte)

    def _open(self, capture: Capture, scope: _Scope, end: int) -> _Scope:
        """A namespace, or a block that adds members to a type."""
        assert capture.name
        container = within(scope.container, *(part for part in capture.name.parts if part != ROOT))
        is_type = capture.role == "extension"
        self._declare(container, exactly=not is_type)
        self._enter(container, scope, is_type)
        if not is_type:
            self._interface.namespaces.append(container)
        prefix = within(capture.name.qualifier, capture.name.text) if is_type else ""
        return _Scope(end, scope, container, container, scope.parent, prefix, is_type)

    def _furnish(self, block: _Scope) -> str:
        """A scope's own container, made now if it has none."""
        if block.own is None:
            assert block.outer
            block.own = f"{self._private}<{len(self._interface.outer)}>"
            self._enter(block.own, block.outer, block.is_type)
        return block.own

    def _enter(self, container: str, scope: _Scope, is_type: bool) -> None:
        if container != scope.container and container not in self._interface.outer:
            self._interface.outer[container] = scope.container
            self._interface.types += [container] if is_type else []

    def _declare(self, namespace: str, *, exactly: bool = True) -> None:
        """Post a container and those above it; True says that this file declares that very namespace."""
        self._postings[f"namespace {namespace}"] = exactly or self._postings.get(f"namespace {namespace}", False)
        while (namespace := namespace.rpartition(".")[0]) and not namespace.startswith("/"):
            self._postings.setdefault(f"namespace {namespace}", False)

    def _define(self, capture: Capture, scope: _Scope, end: int) -> _Scope:
        assert capture.name
        key, home = capture.name.parts[-1], scope
        if "value" in capture.nodes and self._alias([capture]) == (key,):
            return scope  # `local print = print` changes nothing.
        while "member" in capture.properties and home.outer and home.is_local:
            home = home.outer
        if capture.role == "local" or (capture.kind in VARIABLES and home.is_local):
            scope.locals.setdefault(key, []).append(capture)
            return scope
        owner = self._reading.name(capture.nodes["owner"]) if "owner" in capture.nodes else None
        owners = tuple(part for part in (owner.parts if owner else capture.name.parts[:-1]) if part != ROOT)
        container = self._container(capture, owners, home)
        kind = _kind(capture.kind, home.is_type or bool(owners and self._dialect.self_words))
        parameters = capture.nodes.get("parameters")
        least, most = self._reading.arity(parameters) if parameters and self._dialect.overloads else (0, None)
        known = home.defined.setdefault(within("", *owners, key), [])
        last = known[-1] if known and known[-1].entry.kind == kind else None
        if last and (kind not in CALLABLES or (self._dialect.clauses and last.entry.most == most)):
            defined = last
            defined.captures.append(capture)
            defined.definition.also += (self._source.position(capture.name.point),)
            if kind not in VARIABLES:
                defined.definition.end_line = self._lines(capture, end)[1]
        else:
            prefix = within(home.prefix, *((owner.qualifier, owner.text) if owner else (capture.name.qualifier,)))
            definition = self._add(capture, kind, home, prefix, end)
            inner = definition.id if kind in CALLABLES else within(container, key)
            extends = self._reading.type(capture.nodes["extends"])[-1] if "extends" in capture.nodes else ""
            if extends and parameters and parameters.start_byte < capture.nodes["extends"].start_byte:
                least -= 1
            elif extends:
                self._interface.extended[inner] = self._reading.type(capture.nodes["extends"])
            local = home.is_local and not owners
            definition.traits += ("local",) if local else ()
            entry = Entry(
                "",
                definition.id,
                kind,
                container,
                inner,
                home.container,
                (),
                least,
                most,
                extends,
                local,
                self._root.has_error,
            )
            defined = _Defined(definition, entry, scope, [capture])
            known.append(defined)
            self._defined.append(defined)
            if prefix and kind not in HOLDERS:
                self._body.adopted[definition.id] = container
        if kind in VARIABLES:
            return scope
        inner = defined.entry.inner
        self._enter(inner, scope, kind in TYPES)
        if kind in HOLDERS:
            return _Scope(end, scope, inner, inner, defined.definition, is_type=kind in TYPES or self._dialect.reopens)
        return _Scope(end, scope, inner, container if owners else scope.owner, defined.definition, is_local=True)

    def _container(self, capture: Capture, owners: Expression, home: _Scope) -> str:
        if "global" in capture.properties:
            return ""
        if not owners:
            return self._private if "private" in capture.properties and not home.outer else self._furnish(home)
        scope: _Scope | None = home
        while scope and owners[0] not in scope.defined and owners[0] not in scope.locals:
            scope = scope.outer
        if owners[0] in self._dialect.self_words:
            base = home.owner
        elif scope and owners[0] in scope.defined:
            base = scope.defined[owners[0]][-1].entry.inner
        else:
            base = within((scope or (self._top if home.is_local else home)).container, owners[0])
        container = within(base, *owners[1:])
        self._declare(container, exactly=False)
        return container

    def _lines(self, capture: Capture, end: int) -> Span:
        first = capture.nodes.get("signature", capture.node).start_point[0] + 1
        if "extent" in capture.properties:
            last = self._source.line_count if end == self._top.end else self._source.data.count(b"\n", 0, end)
            return first, max(first, last)
        row, column = max(capture.node.end_point, capture.nodes.get("body", capture.node).end_point)
        return first, max(first, row + bool(column))

    def _add(self, capture: Capture, kind: SymbolKind, home: _Scope, prefix: str, end: int) -> Definition:
        assert capture.name
        place = self._source.position(capture.name.point)
        first, last = self._lines(capture, end)
        span = min(first, place[0]), max(last, place[0])
        definition = self._definitions.add(capture.name.text, kind, place, span, home.parent, owner=prefix)
        namespace = home.outer.container if home.prefix and home.outer else home.container
        if home.parent is self._definitions.module and namespace and not namespace.startswith("/"):
            joiner = self._dialect.namespace_joiner or self._dialect.joiner
            definition.qualified_name = namespace.replace(".", joiner) + joiner + definition.qualified_name
        describe(definition, capture, self._source, self._reading, self._root)
        return definition

    def _post(self, defined: _Defined) -> None:
        definition, entry, scope, (capture, *_) = defined
        key = self._dialect.key(definition.name)
        if capture.kind == "constructor":
            if entry.container.rpartition(".")[2] == key:
                return  # The name means the class.
            entry = entry._replace(type=(SELF,))
        elif entry.kind in VARIABLES or "type" in capture.nodes:
            entry = entry._replace(type=self._held(defined.captures, scope, 0))
        self._postings.setdefault(f"name {key}", []).append(entry[1:])
        if entry.kind == "method" and capture.kind != "constructor":
            declared = re.search(r"\boverride\b", definition.signature or "") is not None
            place = definition.line, definition.column, definition.name, definition.id
            use = Use("overrides", *place, entry.scope, entry.container, count=entry.most, tentative=not declared)
            self._body.uses.append(use)

    def _use(self, capture: Capture, scope: _Scope) -> None:
        assert capture.name
        kind, name = cast(SiteKind, capture.role), capture.name
        is_value = kind in ("call", "reference")
        written = self._receiver(capture, 0)
        if not written and name.parts[-1] in (*self._dialect.self_words, *self._dialect.super_words):
            return
        receiver = self._settled(written, scope, name.offset, 0) if is_value else written
        local, alias = False, cast(Expression, ())
        if is_value and not written:
            holder = self._scope_of(name.parts[0], scope, name.offset)
            local = holder is not None and name.parts[0] not in holder.defined
            if holder and kind == "call":
                key = name.parts[0]
                alias = self._alias(holder.locals[key] if local else holder.defined[key][0].captures)
                alias = alias and self._settled(alias, holder, name.offset, 0)
            if holder and self._dialect.ordered and not local and not _is_in_sight(holder, capture):
                receiver = (UNKNOWN,)
        tentative = kind == "reference" or "tentative" in capture.properties
        if local and tentative:
            return
        place = *self._source.position(name.point), name.text, scope.parent.id, scope.container, scope.owner
        use = Use(kind, *place, receiver, written[-1] if written else "", self._count(capture), tentative, local, alias)
        if kind in ("inherits", "implements"):
            # A base is named from around the type, where its own members are out of sight.
            use.scope = self._interface.outer.get(scope.owner, "")
            self._postings.setdefault(f"bases {scope.owner}", []).append((use.scope, (*receiver, name.parts[-1])))
            use.kind = "type_ref" if scope.prefix == _ANONYMOUS else kind
        self._body.uses.append(use)

    def _alias(self, declarations: list[Capture]) -> Expression:
        """The plain name that a variable is assigned once, as in `local insert = table.insert`."""
        first = declarations[0]
        if (
            len(declarations) > 1
            or "value" not in first.nodes
            or not (first.role == "local" or first.kind in VARIABLES)
        ):
            return ()
        span = self._value(first)
        chain = () if span in self._calls or self._source.data.find(b"(", *span) >= 0 else self._reading.chain(span)
        return () if UNKNOWN in chain else chain

    def _value(self, capture: Capture) -> Span:
        place = capture.nodes.get("name") if "parallel" in capture.properties else None
        return self._reading.value_span(capture.nodes["value"], place)

    def _count(self, capture: Capture) -> int | None:
        arguments = capture.nodes.get("arguments")
        if not self._dialect.overloads or not (arguments or capture.extra_arguments):
            return None
        items = self._reading.items(arguments) if arguments else []
        if any(self._source.data.endswith(b"...", start, end) for start, end in items):
            return None
        if uncounted := self._dialect.uncounted_argument:
            items = [span for span in items if not re.match(uncounted, self._reading.text(span))]
        return len(items) + len(capture.extra_arguments)

    def _receiver(self, capture: Capture, depth: int) -> Expression:
        """What stands before a use's name, as it is written."""
        assert capture.name
        qualifier = capture.name.parts[:-1]
        if "dynamic" in capture.properties:
            return (UNKNOWN,)
        if "receiver" in capture.nodes:
            return self._expression(capture.nodes["receiver"].byte_range, depth + 1) + qualifier
        if "selector" in capture.nodes:
            return self._reading.chain(self._reading.before_selector(capture.nodes["selector"]))
        if "module" in capture.nodes:
            return MODULE, *self._reading.chain(capture.nodes["module"].byte_range)
        return (MODULE, *qualifier) if qualifier and self._dialect.module_qualifiers else qualifier

    def _expression(self, span: Span, depth: int) -> Expression:
        call = self._calls.get(span)
        if depth > _MOST_STEPS:
            return (UNKNOWN,)
        return (*self._receiver(call, depth), call.name.parts[-1]) if call and call.name else self._reading.chain(span)

    def _settled(self, expression: Expression, scope: _Scope, offset: int, depth: int) -> Expression:
        """An expression in which a local variable has given way to what it holds."""
        head, rest = expression[0] if expression else "", expression[1:]
        if head in self._dialect.self_words:
            extended = self._interface.extended.get(scope.container)
            return (*extended, VALUE, *rest) if extended else (SELF, *rest)
        if head in self._dialect.super_words:
            return SUPER, *rest
        holder = self._scope_of(head, scope, offset)
        if holder and head not in holder.defined:
            expression = *self._held(holder.locals[head], holder, depth + 1), VALUE, *rest
        return (UNKNOWN,) if len(expression) > _MOST_STEPS or expression[:1] == (UNKNOWN,) else expression

    def _held(self, declarations: list[Capture], scope: _Scope, depth: int) -> Expression:
        """A variable's declared type, or else the value that all its assignments agree on."""
        if len(declarations) > _MOST_ASSIGNMENTS or depth > _MOST_ASSIGNMENTS:
            return (UNKNOWN,)
        found = set()
        for capture in declarations:
            if "type" in capture.nodes:
                named = self._reading.type(capture.nodes["type"])
                found.add((SELF,) if named[0] in self._dialect.self_words else named)
            elif "value" in capture.nodes:
                span = self._value(capture)
                found.add(self._settled(self._expression(span, 0), scope, span[0], depth))
            else:
                found.add((UNKNOWN,))
        return found.pop() if len(found) == 1 else (UNKNOWN,)

    def _scope_of(self, key: str, innermost: _Scope, offset: int) -> _Scope | None:
        """The scope that defines a name, or has it as a local variable at this place."""
        scope: _Scope | None = innermost
        while scope:
            if key in scope.defined:
                return scope
            if key in scope.locals:
                first = scope.locals[key][0]
                # `val total = total()` does not call itself.
                if offset >= (first.node.end_byte if "value" in first.nodes else 0):
                    return scope
            scope = scope.outer
        return None


def _kind(captured: str, is_member: bool) -> SymbolKind:
    if captured == "constructor":
        return "method"
    members = {"function": "method", "variable": "field"} if is_member else {}
    return cast(SymbolKind, members.get(captured, captured))


def _is_in_sight(scope: _Scope, use: Capture) -> bool:
    """Where definitions take effect in order: whether the scope's own has done so at this use."""
    assert use.name
    first = scope.defined[use.name.parts[0]][0].captures[0]
    return "recursive" in first.nodes or first.kind in HOLDERS or first.node.end_byte <= use.name.offset
