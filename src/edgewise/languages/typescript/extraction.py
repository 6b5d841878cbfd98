"""One file's facts: the walk, and what can only be settled once all of the file is known."""

import re
from collections.abc import Iterable

from edgewise.languages.typescript import components
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.grammar import parse_script
from edgewise.languages.typescript.statements import Statements
from edgewise.languages.typescript.table import Renumbering
from edgewise.languages.typescript.terms import Body, Interface, Members, Ref, Use
from edgewise.languages.typescript.walking import mark
from edgewise.syntax.facts import Facts
from edgewise.syntax.parsing import first_error_line
from edgewise.workspace.source import Source

DECLARATION_FILES = (".d.ts", ".d.mts", ".d.cts")
COMPONENT_FILES = (".vue", ".svelte")
_TEST_FILE = re.compile(r"(?:^|/)(?:__tests__|tests?|specs?|e2e)/|[._-](?:test|spec|cy)(?:-d)?\.\w+$")
_ENTRY = re.compile(rb"\A#!|require\.main\s*===?\s*module|import\.meta\.main")
_NULL = t.Primitive("null")
_SUFFIXES = {"ts": "ts", "mts": "ts", "cts": "ts", "tsx": "tsx"}
_LISTS_EXPORTS = re.compile(rb"^export\s*(?:\{|=|default\s+[\w$]+;)", re.MULTILINE)


def is_test_file(path: str) -> bool:
    return _TEST_FILE.search(path) is not None


def file_key(path: str) -> str:
    """A module's name, as both its path and a specifier give it."""
    return (
        "/" + path.rpartition("/")[2].partition(".")[0]
        if not path.rpartition("/")[2].startswith("index.")
        else file_key(path.rpartition("/")[0])
    )


def extract(source: Source) -> Facts[Interface, Body]:
    extension = source.path.rpartition(".")[2]
    data, markup, suffix = source.data, b"", _SUFFIXES.get(extension, "js")
    if source.path.endswith(COMPONENT_FILES):
        data, markup, suffix = components.split(data)
    root = parse_script(data, suffix)
    walk = _File(source, typed=suffix != "js")
    walk.visit(root)
    if markup:
        walk.take_markup(markup, extension)
    interface, body, postings = walk.finish()
    return Facts(walk.definitions.all, interface, body, postings, walk.opaque_bodies, first_error_line(root))


class _File(Statements):
    """`_additions` are the shapes whose members may be added to a type that is declared elsewhere."""

    def take_markup(self, markup: bytes, framework: str) -> None:
        self.is_module = True
        for offset, name, binding, called in components.mentions(markup, framework):
            if binding in self.top.declared:
                point = markup.count(b"\n", 0, offset), offset - markup.rfind(b"\n", 0, offset) - 1
                term = self.table.mention(self.top, binding, "value")
                self.uses.append(("call" if called else "read", point, name, "", term, -1, False))

    def finish(self) -> tuple[Interface, Body, dict[str, object]]:
        if self.file.path.endswith(DECLARATION_FILES) and self.is_module and not _LISTS_EXPORTS.search(self.file.data):
            self.offer_all()
        if not self.is_module and not self.file.path.endswith((".mjs", ".cjs", ".mts", ".cts")):
            self.globals = self.globals | self.top.declared
        self.table.bind_names()
        declared = [ref for refs in (*self.globals.values(), *self.modules.values()) for ref in refs]
        self._additions = self._interfaces(declared)
        if self.is_module:
            # There, `declare module` adds to a module and does not declare it.
            self.modules.clear()
        self._apply_assignments()
        self._mark_traits()
        for point, ref in self.second_names:
            # For `exports = {a}`, the server names the property and not what it holds.
            made = self.symbols.get(getattr(self.table.at(ref), "symbol", ""))
            if made and made.kind in ("function", "class"):
                made.also += (self.file.position(point),)
        uses = [use for use in self.uses if use[0] not in ("read", "base", "store") or self._may_matter(use[4])]
        owners, postings = self._catalogue()
        calls = self._flowing_calls()
        postings |= dict.fromkeys((f"call:{name}" for name in calls), True)
        numbers = Renumbering(self.table)
        assigned = numbers.one(next(iter(self.exported.pop(t.REQUIRED, ())), self.commonjs))
        exports, scripted, modules, owners, calls = map(
            numbers.members, (self.exported, self.globals, self.modules, owners, calls)
        )
        count = numbers.close()
        position = self.file.position
        listed = [
            Use(kind, *position(point), name, source, numbers.one(term), arguments, spread)
            for kind, point, name, source, term, arguments, spread in uses
        ]
        numbers.close()
        interface = Interface(
            numbers.terms[:count], exports, self.stars, assigned, scripted, modules, owners, calls, self.typed
        )
        callables = [
            (symbol, made.name, made.line, made.column)
            for symbol, made in self.symbols.items()
            if not self.typed and made.kind in ("function", "method", "class") and "local" not in made.traits
        ]
        return interface, Body(numbers.terms[count:], listed, callables), postings

    def _interfaces(self, refs: Iterable[Ref]) -> list[Ref]:
        """The interfaces among some declarations, and in the namespaces among them."""
        found = []
        for ref in dict.fromkeys(map(self.table.bound, refs)):
            kind = getattr(self.terms[ref], "kind", "")
            if kind == "interface":
                found.append(ref)
            elif kind == "namespace":
                inner = [each for refs in self.terms[ref].statics.values() for each in refs]
                found += self._interfaces(each for each in inner if self.table.bound(each) > ref)
        return found

    def _apply_assignments(self) -> None:
        table = self.table
        for target, value in self.assignments:
            term = table.at(target)
            if isinstance(term, t.Variable | t.Parameter) and value not in term.values:
                self._add_value(term, value)
        for receiver, name, ref in self.attachments:
            if holder := table.holder(receiver):
                self._attach(*holder, name, ref)
            elif self.terms[ref].role == "definition":
                owner = self.symbols[self.terms[ref].symbol].qualified_name.split(".")[-2:][0]
                self._additions.append(self.add(t.Shape("object", name=owner, members={name: [ref]})))
        for prototype, base in self.prototypes:
            if (holder := table.holder(prototype)) and not holder[1]:
                holder[0].bases.append(base)
        for container, value in self.stores:
            term = table.at(container)
            if isinstance(term, t.Member) and (holder := table.holder(term.receiver)):
                term = self.terms[(holder[0].statics if holder[1] else holder[0].members).get(term.name, [0])[0]]
            if isinstance(term, t.Variable) and not term.declared and value not in term.contents:
                term.contents.append(value)
        for term in self.terms:
            # A declared type hides the value from other files, unless it is the function that the name defines.
            if type(term) is t.Variable and term.declared and term.role != "definition":
                term.values = []

    def _add_value(self, term: t.Variable | t.Parameter, value: Ref) -> None:
        if isinstance(term, t.Variable):
            term.fixed &= not term.values and not term.local
        # In TypeScript the first value fixes the type.
        is_open = isinstance(term, t.Variable) and (not term.values or self.terms[term.values[0]] == _NULL)
        if not term.declared and (not self.typed or is_open):
            term.values.append(value)

    def _attach(self, shape: t.Shape, static: bool, name: str, ref: Ref) -> None:
        members, given = shape.statics if static else shape.members, self.terms[ref]
        known = self.terms[members[name][0]] if members.get(name) else None
        if known is None:
            # TypeScript adds members by assignment to functions alone.
            if not self.typed or (static and shape.kind == "class"):
                members[name] = [ref]
        elif isinstance(known, t.Variable) and known.role == "field" and not self._is_rebinding(name, given):
            is_blank = not known.declared and all(self.terms[each] == _NULL for each in known.values)
            if is_blank and given.fixed and not known.symbol:
                members[name] = [ref]
            else:
                known.declared = known.declared or given.declared
                self._add_value(known, given.values[0])

    def _is_rebinding(self, name: str, given: t.Variable) -> bool:
        """Whether the assignment is `this.name = this.name.bind(this)`."""
        bind = self.terms[getattr(self.terms[given.values[0]], "callee", 0)]
        return (
            getattr(bind, "name", "") == "bind"
            and getattr(self.terms[getattr(bind, "receiver", 0)], "name", "") == name
        )

    def _may_matter(self, ref: Ref) -> bool:
        """Whether reading this may be a reference to a function or a class, or run a getter."""
        term = self.table.at(ref)
        if type(term) is t.Variable:
            return term.role == "definition" or (term.fixed and not term.local)
        return type(term) is not t.Parameter

    def _flowing_calls(self) -> Members:
        """The calls that may reach a function of the project, by its name, or by its file's after a slash."""
        found: Members = {}
        for name, ref in self.calls:
            callee = self.table.at(self.terms[ref].callee)
            if isinstance(callee, t.Import):
                is_whole = callee.name in (t.REQUIRED, "default")
                name = file_key(callee.specifier) if is_whole else callee.name
            elif isinstance(callee, t.Member) and isinstance(self.table.at(callee.receiver), t.Global):
                continue
            if not isinstance(callee, t.Parameter):
                found.setdefault(name, []).append(ref)
        return found

    def _catalogue(self) -> tuple[Members, dict[str, object]]:
        """The shapes by the names of their methods, and what other files may look up by name."""
        owners: Members = {}
        roles: dict[str, set[str]] = {}
        for ref, shape in enumerate(self.terms):
            if type(shape) is t.Shape:
                for name, declarations in (*shape.members.items(), *shape.statics.items()):
                    for role in self._roles(declarations) if name != "constructor" else ["field"]:
                        roles.setdefault(name, set()).add(role)
                        if role != "field" and ref not in owners.setdefault(name, []):
                            owners[name].append(ref)
        for name in (name for ref in self._additions for name in self.terms[ref].members):
            roles.setdefault(name, set()).add("added")
        for name, declarations in self.exported.items():
            roles.setdefault(name, set()).update(
                "field" if r == "field" else "export" for r in self._roles(declarations)
            )
        postings: dict[str, object] = {f"member:{name}": sorted(each) for name, each in roles.items() if each}
        for ref, shape in enumerate(self.terms if not self.typed else ()):
            if type(shape) is t.Shape and shape.kind == "class" and shape.members and not shape.local:
                owners.setdefault(t.class_key(shape.name), []).append(ref)
                postings[t.class_key(shape.name)] = True
        postings |= dict.fromkeys((f"global:{name}" for name in self.globals), True)
        postings |= dict.fromkeys((f"module:{name}" for name in self.modules), True)
        if (
            self.typed
            and (self.globals or self.modules or self._additions)
            and (self.is_module or self.file.path.endswith(DECLARATION_FILES))
        ):
            postings["ambient"] = True
        return owners, postings

    def _roles(self, declarations: Iterable[Ref]) -> list[str]:
        found = []
        for term in map(self.table.at, declarations):
            if isinstance(term, t.Merged):
                found += self._roles(term.declarations)
            elif isinstance(term, t.Variable) and term.role in ("getter", "setter"):
                found.append("accessor")
            elif isinstance(term, t.Variable) and term.role != "definition":
                found.append("alias" if self._may_be_alias(term) else "field")
            elif not isinstance(term, t.Alias) and getattr(term, "kind", "") != "interface":
                found.append("method")
        return found

    def _may_be_alias(self, variable: t.Variable) -> bool:
        """Whether it may be another name for a function or a class."""
        value = self.table.at(variable.values[0]) if variable.fixed and variable.values else None
        if isinstance(value, t.Variable):
            return value.role == "definition" or (value.fixed and not value.local)
        if isinstance(value, t.Member):
            receiver = self.table.at(value.receiver)
            return not isinstance(receiver, t.Parameter) and not (isinstance(receiver, t.Variable) and receiver.local)
        return isinstance(value, t.Function | t.Import | t.Merged) or getattr(value, "kind", "") == "class"

    def _mark_traits(self) -> None:
        module = self.definitions.module
        if _ENTRY.search(self.file.data):
            mark(module, "entry")
        if is_test_file(self.file.path):
            mark(module, "test")
        waiting = [self.commonjs, *(ref for refs in (self.exported | self.globals).values() for ref in refs)]
        seen = set()
        while waiting:
            term = self.table.at(waiting.pop())
            if id(term) in seen:
                continue
            seen.add(id(term))
            if made := self.symbols.get(getattr(term, "symbol", "")):
                if made.name.startswith("#") or (made.signature or "").startswith("private "):
                    continue
                mark(made, "exported")
            if isinstance(term, t.Merged):
                waiting += term.declarations
            elif isinstance(term, t.Variable):
                waiting += [*term.values, term.attached]
            elif isinstance(term, t.Function):
                waiting.append(term.shape)
            elif isinstance(term, t.Shape):
                waiting += [ref for refs in (*term.members.values(), *term.statics.values()) for ref in refs]
                waiting += [ref for ref in term.bases if getattr(self.terms[ref], "kind", "") == "object"]
