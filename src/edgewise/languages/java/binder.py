"""Binds one file: its imports, the types that it names, what its methods override, and its code."""

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import astuple

from edgewise.binding.driver import bind_file
from edgewise.binding.project import Project, TooDeepError
from edgewise.binding.sites import TOO_DEEP, Bound, Site, SiteKind, external, resolved, unresolved
from edgewise.languages.java import terms as t
from edgewise.languages.java.expressions import Expressions
from edgewise.languages.java.layout import Layout
from edgewise.languages.java.recording import Recorder
from edgewise.languages.java.shapes import (
    ABSTRACT,
    CONSTRUCTOR,
    PACKAGES,
    PRIVATE,
    STATIC,
    Body,
    Import,
    Interface,
    Mention,
    Unit,
)
from edgewise.languages.java.type_values import Class, Scope, in_project
from edgewise.languages.java.typesystem import TypeSystem
from edgewise.languages.java.values import finished
from edgewise.languages.jvm import has_kotlin, link_to_kotlin
from edgewise.syntax.facts import path_of


class JavaBinder:
    def __init__(self, project: Project[Layout, Interface]) -> None:
        self._types = TypeSystem(project)

    def bind(self, path: str, body: Body) -> Bound:
        self._types.declarations.path, self._types.declarations.body = path, body
        return link_to_kotlin(self._types.project, path, bind_file(_FileBinder(self._types, body)))


class _FileBinder:
    def __init__(self, types: TypeSystem, body: Body) -> None:
        self._types = types
        self._declarations = types.declarations
        self._classes = types.classes
        self._members = types.members
        self._body = body
        self._recorder = Recorder(types)
        self._expressions = Expressions(self._recorder)
        self._imported: set[str] = set()

    def units(self) -> Iterable[Import | Unit]:
        return *self._body.imports, *self._body.units

    def findings(self, unit: Import | Unit) -> Iterator[Site]:
        sites = self._recorder.sites
        sites.clear()
        try:
            if isinstance(unit, Import):
                self._import(unit)
            else:
                self._unit(unit)
        except TooDeepError:
            yield from sites
            raise
        yield from sites

    def left_open(self, unit: Import | Unit) -> Iterator[Site]:
        if isinstance(unit, Import):
            return
        waiting: list[object] = [unit.steps]
        while waiting:
            each = waiting.pop()
            if isinstance(each, t.Call | t.New | t.Chain):
                yield Site("call", each.at.line, each.at.column, each.at.name, unit.source, TOO_DEEP)
            waiting += each if isinstance(each, list) else astuple(each) if isinstance(each, Struct) else ()

    def finish(self, sites: list[Site]) -> Bound:
        named = (site.verdict.targets for site in sites if site.kind != "dispatch" and site.verdict.in_project)
        used = {path_of(target) for targets in named for target in targets if in_project(target)}
        package = self._declarations.package_of(self._recorder.path)
        return Bound(sites, sorted(used | self._imported), f"{package}." if package else "")

    def _import(self, imported: Import) -> None:
        recorder, at = self._recorder, imported.at
        dotted = f"{imported.qualifier}.{at.name}".lstrip(".")
        if imported.star and not imported.static and (files := self._types.project.posted(PACKAGES, dotted)):
            # A package has no symbol, unless it has a file of its own.
            own = [path for path, _ in files if path.endswith("/package-info.java")][:1]
            recorder.add("import", at, resolved("import", *own) if own else unresolved("namespace"), ask=False)
            return
        if imported.static and not imported.star:
            owner = self._classes.qualified(imported.qualifier, recorder.path).type
            if isinstance(owner, Class) and not self._classes.member_class(owner.id, at.name):
                self._import_member(owner.id, at, dotted)
                return
        if imported.star and not imported.static and self._declarations.libraries.has_package(dotted):
            recorder.add("import", at, external("outside-type", dotted), ask=False)
        else:
            recorder.type_name("import", at, self._classes.qualified(dotted, recorder.path), ask=False)

    def _import_member(self, owner: str, at: t.At, dotted: str) -> None:
        methods = self._members.methods(owner, at.name, ())
        targets = [each.target for each in methods if each.flags & STATIC and not each.flags & PRIVATE]
        if field := self._members.field(Class(owner), at.name, owner):
            targets.append(field.target or dotted)
        if inside := list(dict.fromkeys(filter(in_project, targets))):
            verdict = resolved("import", *inside)
        elif targets:
            verdict = external("outside-type", dotted)
        elif not in_project(owner):
            verdict = self._recorder.absent(owner, at.name)
        elif self._classes.absent_ancestors(owner):
            verdict = external("outside-base", dotted)
        else:
            verdict = unresolved("undefined-name")
        self._recorder.add("import", at, verdict, ask=False)
        if in_project(owner):
            self._imported.add(path_of(owner))

    def _unit(self, unit: Unit) -> None:
        recorder = self._recorder
        recorder.scope, recorder.source = Scope(unit.owner, unit.variables, unit.header), unit.source
        recorder.origins.owner = unit.owner
        for mention in unit.mentions:
            self._mention(mention)
        if unit.at:
            if unit.calls_super:
                self._implicit_super(unit.owner, unit.at)
            if unit.declared:
                self._overrides(unit, unit.at, *unit.declared)
            else:
                self._inherited_implementations(unit.owner, unit.at)
        for value in self._expressions.run(unit.steps):
            finished(value, recorder.written(unit.returns) if unit.returns else None)

    def _mention(self, mention: Mention) -> None:
        named, name = self._recorder.named(mention.dotted, self._recorder.scope), mention.dotted.rpartition(".")[2]
        if not isinstance(named.type, Class) or (name[:1].islower() and not self._declarations.shape(named.type.id)):
            return  # A type variable, or part of a package's name.
        if name.startswith("#"):
            name = self._body.classes[named.type.id].name.rpartition(".")[2]
        at = t.At(name, mention.line, mention.column)
        if mention.kind == "anonymous":
            kind: SiteKind = "implements" if self._declarations.is_interface(named.type.id) else "inherits"
            self._recorder.type_name(kind, at, named, ask=False)
        else:
            self._recorder.type_name(mention.kind, at, named, ask=mention.ask)

    def _implicit_super(self, owner: str, at: t.At) -> None:
        for base in self._classes.supers(owner)[:1]:
            members = self._members.constructors(base, owner, as_subclass=True) if in_project(base.id) else []
            for chosen in self._types.overloads.choose(members, []):
                if chosen.member.target != base.id:
                    self._recorder.add("dispatch", at, resolved("implicit-super", chosen.member.target), ask=False)

    def _overrides(self, unit: Unit, at: t.At, name: str, number: int) -> None:
        recorder, member = self._recorder, self._members.member(unit.owner, name, number)
        if name == CONSTRUCTOR or member.flags & (STATIC | PRIVATE):
            return
        overridden = [each.target for each in self._members.overridden(member, name)]
        if inside := list(filter(in_project, overridden)):
            recorder.add("overrides", at, resolved("class-hierarchy", *inside))
        elif overridden:
            recorder.add("overrides", at, external("class-hierarchy", overridden[0]))
        elif (unit.says_override or has_kotlin(self._types.project)) and (
            absent := self._classes.absent_ancestors(unit.owner)
        ):
            # That it overrides something which is not the project's is certain, whatever accounts for the base.
            is_named = len(absent) == 1 and not in_project(absent[0])
            verdict = external("outside-base", f"{absent[0]}.{name}" if is_named else None)
            # Without the annotation, the site counts only if a Kotlin base has the method.
            recorder.add("overrides", at, verdict, ask=unit.says_override).tentative = not unit.says_override

    def _inherited_implementations(self, owner: str, at: t.At) -> None:
        """A superclass's method may implement an interface that only this class names. That shows at its name."""
        classes, members = self._classes, self._members
        supers = classes.supers(owner)
        if len(supers) < 2 or not in_project(supers[0].id) or self._declarations.is_interface(owner):
            return
        inherited = classes.ancestors(supers[0].id)
        added = [each for each in classes.ancestors(owner) if each not in inherited and each != owner]
        for name in sorted({name for each in added for name in self._declarations.method_names(each)}):
            bases = [each for each in inherited if in_project(each) and self._declarations.methods(each, name)]
            if not bases:
                continue
            wanted = [member for member in members.inherited(owner, name) if member.owner in added]
            for member in members.methods(owner, name, ()):
                if member.owner not in bases or member.flags & (ABSTRACT | STATIC):
                    continue
                for target in (other.target for other in wanted if members.same_signature(member, other)):
                    verdict = (resolved if in_project(target) else external)("class-hierarchy", target)
                    self._recorder.add("overrides", at, verdict).source = member.target
