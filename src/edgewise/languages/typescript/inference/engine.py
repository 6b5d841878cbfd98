"""The terms of all files, and their evaluation. The other modules of this package give it its rules."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeVar

from edgewise.binding.project import Posting, Project, remembered
from edgewise.binding.terms import Ref
from edgewise.languages.typescript import listings
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.inference import values as v
from edgewise.languages.typescript.inference.library import library
from edgewise.languages.typescript.inference.values import LIBRARY, Found, Place, Setting, Value, Values
from edgewise.languages.typescript.project.layout import Layout
from edgewise.languages.typescript.project.modules import Location, Modules

TermT = TypeVar("TermT", bound=t.Term)


class Rules(NamedTuple):
    """What the engine calls back into: the evaluation of each kind of term, member lookup, and type inference."""

    by_term: Mapping[type[t.Term], Callable[["Engine", Place], Values]]
    member: Callable[["Engine", Value, str], Found | None]
    inferred: Callable[["Engine", v.Inferred], Values]


class Engine:
    """A file's terms are entered by the keys of `listings`, which records the lookup, and then read freely."""

    def __init__(self, project: Project[Layout, t.Interface], rules: Rules) -> None:
        self.project = project
        self.modules = Modules(project.layout, project.exists)
        self._rules, self._member, self._inferred = rules
        self._terms: dict[str, list[t.AnyTerm]] = {}

    def begin_file(self, path: str, body: t.Body) -> list[t.AnyTerm]:
        """Returns the terms of the file to bind. Those of its body follow its interface's; no other file sees them."""
        self._terms = {LIBRARY: library().terms, path: self.project.covered(path).terms + body.terms}
        return self._terms[path]

    def term(self, path: str, ref: Ref) -> t.AnyTerm:
        try:
            return self._terms[path][ref]
        except KeyError:
            terms = self._terms[path] = self.project.covered(path).terms
            return terms[ref]

    def at(self, place: Place) -> t.AnyTerm:
        return self.term(place.path, place.ref)

    def get(self, place: Place, kind: type[TermT]) -> TermT:
        term = self.term(place.path, place.ref)
        assert isinstance(term, kind)
        return term

    def shape(self, place: Place) -> t.Shape:
        return self.get(place, t.Shape)

    def function(self, place: Place) -> t.Function:
        return self.get(place, t.Function)

    def is_typed(self, path: str) -> bool:
        return path == LIBRARY or self.project.covered(path).typed

    def entries(self, path: str, listing: str, name: str) -> list[Ref]:
        key = listings.key(listing, name)
        return self.project.declaration(path, key).entries.get(key, [])

    def stars(self, path: str) -> list[str]:
        return self.project.declaration(path, listings.STARS).stars

    def listed(self, listing: Posting[bool], name: str, most_files: int | None = None) -> list[Place]:
        """What all files list under a name; nothing if too many do."""
        paths = self.project.posted(listing, name)
        if most_files is not None and len(paths) > most_files:
            return []
        return [Place(path, ref) for path, _ in paths for ref in self.entries(path, listing.kind, name)]

    @remembered(0)
    def roles(self, name: str) -> int:
        """What the project has under the name of a member or an export, as `Role` flags."""
        found = 0
        for _, role in self.project.posted(listings.ROLES, name):
            found |= role
        return found

    @remembered()
    def locate(self, folder: str, specifier: str) -> Location:
        return self.modules.find(folder, specifier)

    def member(self, value: Value, name: str) -> Found | None:
        """None if the value is known to lack it."""
        return self._member(self, value, name)

    def force(self, place: Place) -> Values:
        return self.evaluate(place.path, place.ref, place.setting)

    def beside(self, place: Place, ref: Ref) -> Values:
        """The values of another term of a place's file, in the same setting."""
        return self.evaluate(place.path, ref, place.setting)

    def evaluate(self, path: str, ref: Ref, setting: Setting) -> Values:
        if not ref:
            return v.UNKNOWN
        term = self.term(path, ref)
        if type(term) is t.Primitive:
            return v.NOTHING if term.kind == "never" else v.only(v.Simple(term.kind, term.text))
        if type(term) is t.Function:
            return v.only(v.Signatures((Place(path, ref, setting),)))
        if type(term) is t.Shape:
            made = v.Instance if term.kind in ("object", "literal", "interface") else v.Static
            return v.only(made(path, ref, setting if term.local or term.kind == "literal" else setting.bare))
        if type(term) is t.TypeParameter:
            return self._argument(path, ref, setting)
        if type(term) is t.Import or type(term) is t.Global or (type(term) is t.Variable and not term.local):
            setting = setting.bare
        return self._evaluated(path, ref, setting)

    @remembered(v.NOTHING)
    def _evaluated(self, path: str, ref: Ref, setting: Setting) -> Values:
        return self._rules[type(self.term(path, ref))](self, Place(path, ref, setting))

    def _argument(self, path: str, ref: Ref, setting: Setting) -> Values:
        given = setting.given.get((path, ref))
        if given is None:
            return v.only(v.Free(path, ref, setting.bare))
        if isinstance(given, Place):
            return self.force(given)
        return self._inferred(self, given) if isinstance(given, v.Inferred) else given

    def declared(self, found: Found) -> Values:
        """The value of what a name or a member stands for."""
        places = found.places
        if len(places) < 2:
            values = self.force(places[0]) if places else found.flow
        else:
            functions = tuple(place for place in places if isinstance(self.at(place), t.Function))
            others = [place for place in places if place not in functions and not _is_setter(self.at(place))]
            overloads = [v.only(v.Signatures(functions))] if functions else []
            values = v.intersected([*overloads, *map(self.force, others)] or [v.UNKNOWN])
        return values.through(found.step).doubted(found.doubts)


def _is_setter(term: t.Term) -> bool:
    return isinstance(term, t.Variable) and term.role == "setter"
