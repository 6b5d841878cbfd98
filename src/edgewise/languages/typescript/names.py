"""From a name to its declarations, through imports, re-exports and the global scope."""

from abc import ABC, abstractmethod
from typing import Any

from edgewise.binding.flow import Flow
from edgewise.binding.project import Project, remembered
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript import values as v
from edgewise.languages.typescript.extraction import COMPONENT_FILES
from edgewise.languages.typescript.layout import Layout
from edgewise.languages.typescript.modules import Location, Modules
from edgewise.languages.typescript.terms import AnyTerm, Interface, Ref, Space
from edgewise.languages.typescript.values import BARE, LIBRARY, Found, Place, Setting, Value
from edgewise.workspace.files import nearest_folder

_DECLARATIONS = t.Function, t.Shape, t.Variable, t.Parameter, t.Alias, t.TypeParameter
_LOST = Found(evidence="missing-export")


class Names(ABC):
    """`body` holds the terms of the file being bound that are not in its interface; no other file reaches them."""

    def __init__(self, project: Project[Layout, Interface]) -> None:
        self.project = project
        self.body: list[AnyTerm] = []
        self.modules = Modules(project.layout, project.exists)

    @abstractmethod
    def evaluate(self, path: str, ref: Ref, setting: Setting) -> Flow: ...

    @abstractmethod
    def member(self, value: Value, name: str) -> Found | None: ...

    def interface(self, path: str) -> Interface:
        return v.library() if path == LIBRARY else self.project.interface(path)

    def term(self, path: str, ref: Ref) -> Any:
        terms = (v.library() if path == LIBRARY else self.project.interface(path)).terms
        return terms[ref] if ref < len(terms) else self.body[ref - len(terms)]

    def at(self, place: Place) -> Any:
        return self.term(place.path, place.ref)

    def force(self, place: Place) -> Flow:
        return self.evaluate(place.path, place.ref, place.setting)

    def named(self, path: str, ref: Ref, space: Space, setting: Setting = BARE[0]) -> Found | None:
        """The declarations of a name. A member is followed only where it qualifies a type."""
        term = self.term(path, ref)
        if isinstance(term, _DECLARATIONS):
            return Found((Place(path, ref, setting),)) if t.is_in_space(term, space) else None
        if isinstance(term, t.Import):
            return self.imported(path.rpartition("/")[0], term.specifier, term.name, space)
        if isinstance(term, t.Global):
            return self.global_("" if path == LIBRARY else path, term.name, space)
        if isinstance(term, t.Merged):
            return self.all_of(path, term.declarations, space, setting)
        if isinstance(term, t.Narrowed):
            return self.named(path, term.subject, space, setting)
        if isinstance(term, t.Member) and space != "value":
            outer = self.named(path, term.receiver, "both", setting)
            return outer and self.inside(outer, term.name, space)
        return None

    def all_of(self, path: str, refs: list[Ref], space: Space, setting: Setting = BARE[0]) -> Found | None:
        return merged([self.named(path, ref, space, setting) for ref in refs])

    def inside(self, outer: Found, name: str, space: Space) -> Found | None:
        """A name in a module, a namespace or an enum."""
        found = []
        for place in outer.places:
            term = self.at(place)
            if isinstance(term, t.Shape) and name in term.statics:
                found.append(self.all_of(place.path, term.statics[name], "both" if term.kind == "enum" else space))
            elif isinstance(term, t.Variable) and term.fixed and term.values:
                found += [self._in_value(value, name, space) for value in self.force(place).values]
        found += [self._in_value(value, name, space) for value in outer.flow.values]
        inner = merged(found)
        is_plain = inner and inner.evidence in ("scope", "import")
        return inner._replace(evidence=outer.evidence) if inner and is_plain else inner

    def _in_value(self, value: Value, name: str, space: Space) -> Found | None:
        return self.exported(value.path, name, space) if isinstance(value, v.Module) else self.member(value, name)

    @remembered()
    def locate(self, folder: str, specifier: str) -> Location:
        return self.modules.find(folder, specifier)

    @remembered(_LOST)
    def imported(self, folder: str, specifier: str, name: str, space: Space) -> Found:
        # As for the compiler, a module that is declared by name goes before any file.
        if not specifier.startswith(".") and (declared := self._declared_module(specifier, name, space)):
            return declared
        path, evidence = self.locate(folder, specifier)
        if path is None:
            if evidence == "missing-module":
                return Found(evidence=evidence)
            return v.outside(specifier if name in (t.WHOLE, t.REQUIRED, "default") else f"{specifier}.{name}", evidence)
        assigned = self.interface(path).assigned
        if name == t.WHOLE or (name == t.REQUIRED and not assigned):
            return Found((), v.only(v.Module(path)), evidence)
        found = self._assigned(path, space) if name == t.REQUIRED else self.exported(path, name, space)
        if found is None:
            return _LOST
        return found._replace(evidence=evidence) if found.evidence in ("scope", "import") else found

    def _declared_module(self, specifier: str, name: str, space: Space) -> Found | None:
        is_whole = name in (t.WHOLE, t.REQUIRED)
        for path, _ in self.project.postings(f"module:{specifier}"):
            module = Found(tuple(Place(path, ref, BARE[0]) for ref in self.interface(path).modules[specifier]))
            if found := self.inside(module, t.REQUIRED if is_whole else name, space):
                return found._replace(evidence="declared-module")
            if is_whole:
                return Found((), self.force(module.places[0]), "declared-module")
        return None

    def _assigned(self, path: str, space: Space) -> Found | None:
        ref = self.interface(path).assigned
        return self.named(path, ref, space) or self.named(path, ref, "value")

    @remembered()
    def exported(self, path: str, name: str, space: Space) -> Found | None:
        interface = self.interface(path)
        if name in interface.exports:
            if found := self.all_of(path, interface.exports[name], space):
                return found
            if space == "type" and not interface.typed:
                return self.all_of(path, interface.exports[name], "value")
        if name == "default" and path.endswith(COMPONENT_FILES):
            return Found((), v.only(v.Module(path)))
        if interface.assigned and (whole := self._assigned(path, "both")):
            found = self.inside(whole, name, space) if space != "value" else None
            found = found or merged(
                [self.member(each, name) for each in self.evaluate(path, interface.assigned, BARE[0]).values]
            )
            if name == "default" and not (found and found.places):
                return self._assigned(path, space)
            if found:
                return found
        beyond = None
        for specifier in interface.stars if name != "default" else ():
            source, evidence = self.locate(path.rpartition("/")[0], specifier)
            found = self.exported(source, name, space) if source else None
            if found and (found.places or found.evidence != "outside-star"):
                return found
            beyond = (
                beyond
                or found
                or (v.outside(f"{specifier}.{name}", "outside-star") if evidence == "outside-import" else None)
            )
        return beyond

    def global_(self, path: str, name: str, space: Space) -> Found:
        paths = [each for each, _ in self.project.postings(f"global:{name}")] if path else []
        if len(paths) > 1:
            configs = self.project.layout.configs
            home = nearest_folder(path, configs)
            paths = [each for each in paths if nearest_folder(each, configs) == home] or paths
        return self._global(tuple(paths), name, space)

    @remembered(_LOST)
    def _global(self, paths: tuple[str, ...], name: str, space: Space) -> Found:
        known = self.all_of(LIBRARY, v.library().globals.get(name, []), space)
        if known:
            return known._replace(evidence="builtin")
        own = [found for path in paths if (found := self.all_of(path, self.interface(path).globals[name], space))]
        if found := merged(own):
            return found._replace(evidence="global" if len(own) == 1 else "repeated-global")
        return v.outside(name, "builtin")


def merged(findings: list[Found | None] | list[Found]) -> Found | None:
    """The declarations of them all, or else the first value."""
    present = [found for found in findings if found]
    declared = [found for found in present if found.places]
    if len(declared) > 1:
        return declared[0]._replace(places=tuple(dict.fromkeys(p for found in declared for p in found.places)))
    return next(iter(declared or present), None)
