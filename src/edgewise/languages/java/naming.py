"""What a name means that is not called: a field, a class or a package."""

from edgewise.binding.doubts import Doubt
from edgewise.binding.sites import resolved
from edgewise.languages.java import terms as t
from edgewise.languages.java.classes import Named
from edgewise.languages.java.guesses import Guesses
from edgewise.languages.java.members import FoundField
from edgewise.languages.java.recording import Recorder
from edgewise.languages.java.type_values import Array, Class, Type
from edgewise.languages.java.values import Package, Static, Value, finished


class Naming:
    def __init__(self, recorder: Recorder, guesses: Guesses) -> None:
        self._recorder = recorder
        self._guesses = guesses
        self._declarations = recorder.types.declarations
        self._classes = recorder.types.classes

    def own_field(self, term: t.Name) -> FoundField | None:
        """A field of the classes around, as far out as the one whose local variable has the name."""
        caller, may_be_hidden = self._recorder.scope.owner, False
        for owner, _ in self._recorder.around(caller):
            if owner == term.declarer:
                break
            if field := self._recorder.field(self._recorder.own_type(owner), term.at.name, caller):
                return self._use(term, field, "past-outside-base" if may_be_hidden else "scope")
            may_be_hidden = may_be_hidden or bool(self._classes.absent_ancestors(owner))
        return None

    def imported(self, term: t.Name) -> Value:
        """A name that is no variable or field around."""
        recorder, name = self._recorder, term.at.name
        for key, evidence in ((name, "import"), ("*", "star-import")):
            for owner in self._classes.imported(
                tuple(self._declarations.static_imports(recorder.path, key)), recorder.path
            ):
                if field := self._recorder.field(Class(owner), name, recorder.scope.owner):
                    return self._use(term, field, evidence).type
        named = self._classes.simple(name, recorder.scope)
        if named is None and not _looks_like_a_class(name):
            return Package(name)
        return self._class(term.at, named or Named(Class(name), "undefined-name"))

    def select(self, term: t.Select, outer: Value, evidence: str) -> Value:
        recorder, name = self._recorder, term.at.name
        if isinstance(outer, Package):
            return self._in_package(term, outer)
        receiver = outer.type if isinstance(outer, Static) else finished(outer)
        if isinstance(receiver, Array) and name == "length":
            return "int"
        if field := self._recorder.field(receiver, name, recorder.scope.owner):
            return self._use(term, field, evidence).type
        if not isinstance(outer, Static) or not isinstance(receiver, Class):
            if receiver is None:
                self._guess(term.at, term.access, term.receiver)
            return None
        if not self._classes.member_class(receiver.id, name) and not _looks_like_a_class(name):
            return None
        return self._class(term.at, self._classes.inside(Named(receiver, "import"), name))

    def label(self, at: t.At, selector: Type) -> None:
        """After `case`: a constant of the selector's enum, or else one that is in scope."""
        term = t.Name(at)
        if self._classes.viewed_as(selector, "java.lang.Enum"):
            if field := self._recorder.field(selector, at.name, self._recorder.scope.owner):
                self._use(term, field, "declared-type")
        elif not self.own_field(term):
            count = len(self._recorder.sites)
            if not _looks_like_a_class(at.name):
                self.imported(term)
            if selector is None and len(self._recorder.sites) == count:
                self._guess(at, "read", None)

    def _in_package(self, term: t.Select, outer: Package) -> Value:
        name, path = term.at.name, self._recorder.path
        dotted = f"{outer.name}.{name}"
        if self._classes.top_level(dotted, path) or (_looks_like_a_class(name) and "." in outer.name):
            return self._class(term.at, self._classes.qualified(dotted, path))
        return Package(dotted)

    def _class(self, at: t.At, named: Named) -> Value:
        self._recorder.type_name("type_ref", at, named)
        return Static(named.type)

    def _use(self, term: t.Name | t.Select, field: FoundField, evidence: str) -> FoundField:
        if field.target:
            doubts = Doubt.LIBRARY_TYPE.value if evidence == "past-outside-base" else 0
            self._recorder.access(term.at, term.access, resolved(evidence, field.target).doubted(doubts))
        return field

    def _guess(self, at: t.At, access: t.Access, receiver: t.Term | None) -> None:
        if verdict := self._guesses.field(at.name, receiver):
            self._recorder.access(at, access, verdict)


def _looks_like_a_class(name: str) -> bool:
    return name[:1].isupper() and not name.isupper()
