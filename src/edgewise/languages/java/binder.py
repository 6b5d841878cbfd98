"""Binds one file: its imports, the types that it names, what its methods override, and its code."""

from edgewise.binding.project import Project, TooDeepError
from edgewise.binding.sites import Bound, external, resolved, unresolved
from edgewise.languages.java.calls import Calls
from edgewise.languages.java.layout import Layout
from edgewise.languages.java.overloads import Overloads
from edgewise.languages.java.shapes import ABSTRACT, CONSTRUCTOR, PRIVATE, STATIC, At, Body, Interface, Term, Unit
from edgewise.languages.java.type_values import Class, Scope, in_project
from edgewise.languages.java.values import finished
from edgewise.syntax.facts import path_of


class JavaBinder:
    def __init__(self, project: Project[Layout, Interface]) -> None:
        self._types = Overloads(project)

    def bind(self, path: str, body: Body) -> Bound:
        self._types.begin(path, body)
        file = _File(self._types)
        for imported in body.imports:
            file.bind_import(*imported)
        for unit in body.units:
            file.bind_unit(unit)
        sites = sorted(file.sites, key=lambda site: (site.line, site.column))
        used = {path_of(target) for site in sites for target in site.verdict.targets if in_project(target)}
        package = self._types.package_of(path)
        return Bound(sites, sorted(used | file.imported), f"{package}." if package else "")


class _File(Calls):
    def __init__(self, types: Overloads) -> None:
        super().__init__(types)
        self.imported: set[str] = set()

    def bind_import(self, qualifier: str, static: bool, star: bool, at: At) -> None:
        types, name = self.types, at[0]
        dotted = f"{qualifier}.{name}".lstrip(".")
        if star and not static and (files := types.project.postings(f"package {dotted}")):
            # A package has no symbol, unless it has a file of its own.
            own = [path for path, _ in files if path.endswith("/package-info.java")][:1]
            self.site("import", at, resolved("import", *own) if own else unresolved("namespace"), ask=False)
            return
        owner = types.qualified(qualifier, types.path).type
        if static and not star and isinstance(owner, Class) and not types.member_class(owner.id, name):
            self._import_member(owner.id, at, dotted)
            return
        named = types.qualified(dotted, types.path)
        self.type_site("import", at, named, ask=False)

    def _import_member(self, owner: str, at: At, dotted: str) -> None:
        types, name = self.types, at[0]
        targets = [m.target for m in types.methods(owner, name) if m.flags & STATIC and not m.flags & PRIVATE]
        declarers = (each for each in types.ancestors(owner) if (shape := types.shape(each)) and name in shape.fields)
        targets += [f"{declarer}.{name}" for declarer in list(declarers)[:1]]
        if inside := list(dict.fromkeys(filter(in_project, targets))):
            self.site("import", at, resolved("import", *inside), ask=False)
        elif in_project(owner) and not targets and not types.absent_ancestors(owner):
            self.site("import", at, unresolved("undefined-name"), ask=False)
        else:
            self.site("import", at, external("outside-import", dotted), ask=False)
        self.imported.update([path_of(owner)] if in_project(owner) else [])

    def bind_unit(self, unit: Unit) -> None:
        self.scope, self.source = Scope(unit.owner, unit.variables, unit.header), unit.source
        first = len(self.sites)
        try:
            for kind, dotted, line, column in unit.mentions:
                self._mention(kind, dotted, line, column)
            if unit.at:
                self._declaration(unit, unit.at)
            for value in self.run(unit.steps):
                finished(value, self.written(unit.returns) if unit.returns else None)
        except TooDeepError:
            done = {(site.line, site.column) for site in self.sites[first:]}
            for at in _called(unit.steps):
                if (at[1], at[2]) not in done:
                    self.site("call", at, unresolved("too-deep"))

    def _mention(self, kind: str, dotted: str, line: int, column: int) -> None:
        types = self.types
        named, name = types.named(dotted, self.scope), dotted.rpartition(".")[2]
        if not isinstance(named.type, Class) or (name[:1].islower() and not types.shape(named.type.id)):
            return  # A type variable, or part of a package's name.
        if name.startswith("#"):
            name = types.body.classes[named.type.id].name.rpartition(".")[2]
        at = name, line, column
        if kind == "extends":
            self.type_site("implements" if types.is_interface(named.type.id) else "inherits", at, named, ask=False)
        else:
            self.type_site(
                "inherits" if kind == "inherits" else "implements" if kind == "implements" else "type_ref", at, named
            )

    def _declaration(self, unit: Unit, at: At) -> None:
        types = self.types
        if unit.calls_super:
            for base in types.supers(unit.owner)[:1]:
                members = types.constructors(base, unit.owner, as_subclass=True) if in_project(base.id) else []
                for chosen in types.choose(members, []):
                    if chosen.member.target != base.id:
                        self.site("dispatch", at, resolved("implicit-super", chosen.member.target), ask=False)
        if unit.declared is None:
            self._inherited_implementations(unit.owner, at)
            return
        name, number = unit.declared
        member = types.declared(unit.owner, name)[number]
        if name == CONSTRUCTOR or member.flags & (STATIC | PRIVATE):
            return
        overridden = [each.target for each in types.overridden(member, name)]
        absent = types.absent_ancestors(unit.owner)
        if inside := list(filter(in_project, overridden)):
            self.site("overrides", at, resolved("class-hierarchy", *inside))
        elif overridden:
            self.site("overrides", at, external("class-hierarchy", overridden[0]))
        elif unit.says_override and absent:
            self.site("overrides", at, external("outside-base", f"{absent[0]}.{name}" if len(absent) == 1 else None))

    def _inherited_implementations(self, owner: str, at: At) -> None:
        """A superclass's method may implement an interface that only this class names. That shows at its name."""
        types = self.types
        supers = types.supers(owner)
        if len(supers) < 2 or not in_project(supers[0].id) or types.is_interface(owner):
            return
        added = [each for each in types.ancestors(owner) if each not in types.ancestors(supers[0].id) and each != owner]
        for name in sorted({name for each in added if (shape := types.shape(each)) for name in shape.methods}):
            wanted = [member for member in types.inherited(owner, name) if member.owner in added]
            for member in types.methods(owner, name):
                if (
                    member.owner in (owner, *added)
                    or member.flags & (ABSTRACT | STATIC)
                    or not in_project(member.owner)
                ):
                    continue
                for target in (other.target for other in wanted if types.same_signature(member, other)):
                    make = resolved if in_project(target) else external
                    self.site("overrides", at, make("class-hierarchy", target)).source = member.target


def _called(terms: list[Term]) -> list[At]:
    found, waiting = [], [terms]
    while waiting:
        term = waiting.pop()
        if len(term) > 2 and term[0] in ("call", "new", "chain") and isinstance(term[1], list):
            found.append(tuple(term[1]))
        waiting += [inner for inner in term if isinstance(inner, list)]
    return found
