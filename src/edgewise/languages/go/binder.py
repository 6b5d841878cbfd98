"""Turns a Go file's uses into sites."""

from collections.abc import Iterable, Iterator

from edgewise.binding.doubts import Doubt
from edgewise.binding.driver import bind_file
from edgewise.binding.project import Project
from edgewise.binding.sites import (
    TOO_DEEP,
    Arguments,
    Bound,
    Site,
    SiteKind,
    Verdict,
    external,
    resolved,
    unaccounted,
    unresolved,
)
from edgewise.binding.terms import Ref
from edgewise.languages.go import library
from edgewise.languages.go import terms as t
from edgewise.languages.go import values as v
from edgewise.languages.go.callables import Callables
from edgewise.languages.go.conventions import methods_called_by
from edgewise.languages.go.evaluation import Evaluator
from edgewise.languages.go.facts import FIELDS, METHODS, Body, File, Use, UseKind
from edgewise.languages.go.guesses import Guesses
from edgewise.languages.go.imports import UNACCOUNTED, Imports
from edgewise.languages.go.layout import Layout
from edgewise.languages.go.members import Meaning
from edgewise.languages.go.names import is_exported, name_of
from edgewise.languages.go.packages import Packages
from edgewise.languages.go.relations import Relations
from edgewise.languages.go.satisfaction import Requirements, Satisfaction

_CALLS = ("call", "indexed-call")
_ACCESSES: dict[UseKind, tuple[SiteKind, ...]] = {
    "value": ("read",),
    "call": ("read",),
    "indexed-call": ("read",),
    "type": ("read",),  # The grammar takes the key in `table[key](x)` for a type argument.
    "write": ("write",),
    "key": ("write",),
    "update": ("read", "write"),
}


class GoBinder:
    def __init__(self, project: Project[Layout, File]) -> None:
        self._project = project
        self._imports = Imports(project)
        self._requirements = Requirements(project)

    def bind(self, path: str, body: Body) -> Bound:
        return bind_file(_FileBinder(self._project, self._imports, self._requirements, path, body))


class _FileBinder:
    """A unit is one use, or the whole body for the sites that are no uses."""

    def __init__(
        self, project: Project[Layout, File], imports: Imports, requirements: Requirements, path: str, body: Body
    ) -> None:
        self._layout = project.layout
        self._imports = imports
        self._path = path
        self._body = body
        self._terms = body.file.terms
        self._packages = Packages(project, imports, path, body.file)
        self._evaluator = evaluator = Evaluator(self._packages)
        self._imported = [self._packages.find(path, each.path) for each in body.file.imports]
        self._folders = {package.folder for package in self._imported if package.folder is not None}
        self._callables = Callables(evaluator)
        self._guesses = Guesses(project, evaluator, self._folders)
        self._relations = Relations(body, evaluator, Satisfaction(evaluator, requirements))

    def units(self) -> Iterable[Use | Body]:
        return *self._body.uses, self._body

    def findings(self, unit: Use | Body) -> Iterable[Site]:
        if isinstance(unit, Body):
            return self._whole_file()
        if unit.kind == "local-call":
            return self._value_call(unit, "local-value")
        meaning = self._evaluator.meanings.of(self._path, unit.term)
        if unit.kind == "key":
            return self._key(unit, meaning)
        match meaning.what:
            case "package":
                return ()
            case "variable" | "field":
                return self._value(unit, meaning)
            case "function":
                return self._function(unit, meaning)
            case "type":
                return self._type(unit, meaning)
            case "outside":
                return self._outside(unit, meaning)
            case "unknown":
                return self._unknown(unit, meaning)

    def left_open(self, unit: Use | Body) -> Iterable[Site]:
        return [self._site("call", unit, TOO_DEEP)] if isinstance(unit, Use) and unit.kind == "call" else []

    def finish(self, sites: list[Site]) -> Bound:
        package, import_path = self._body.file.package, self._layout.import_path(self._path)
        suffix = "_test" if package.endswith("_test") else ""
        qualifier = f"{import_path + suffix if import_path else package}."
        return Bound(
            sites, self._imports.read_with(self._path, self._folders), qualifier, parents=self._relations.parents
        )

    def _whole_file(self) -> Iterator[Site]:
        for package, place in zip(self._imported, self._body.import_places, strict=True):
            if package.folder is None:
                verdict = _outside_verdict(package.evidence, package.path)
            else:
                main_file = self._imports.main_file(package.folder, package.name, self._packages.build)
                verdict = resolved(package.evidence, main_file)
            yield Site("import", *place, package.path.rpartition("/")[2], self._path, verdict, ask=False)
        for use in self._body.indirect:
            yield from self._dispatch(use, use.term)
        for reflection in self._body.reflections:
            if methods := self._guesses.reflected(reflection):
                yield self._site("dispatch", reflection.use, resolved("computed-name", *methods))
        yield from self._relations.sites()

    def _site(self, kind: SiteKind, use: Use, verdict: Verdict) -> Site:
        site = Site(kind, use.line, use.column, use.name, self._body.symbols[use.source], verdict)
        if kind == "call" and isinstance(call := self._terms[use.whole], t.Call):
            site.arguments = self._arguments(use, call)
        return site

    def _twins(self, use: Use, meaning: Meaning) -> list[Site]:
        return [self._site("dispatch", use, resolved("other-build", *meaning.twins))] if meaning.twins else []

    def _type(self, use: Use, meaning: Meaning) -> list[Site]:
        if not meaning.symbol or (meaning.evidence == "builtin" and use.kind != "embed"):
            return []
        return [self._site("inherits" if use.kind == "embed" else "type_ref", use, _verdict(meaning))]

    def _function(self, use: Use, meaning: Meaning) -> list[Site]:
        is_call = use.kind in _CALLS
        if library.is_library(meaning.symbol):
            callee = library.qualified_name(meaning.symbol)
            return [self._site("call", use, _verdict(meaning)), *self._handed_over(use, callee)] if is_call else []
        site = self._site("call" if is_call else "reference", use, _verdict(meaning))
        if meaning.virtual and isinstance(selector := self._terms[use.term], t.Select):
            site.virtual = True
            receiver, members = self._evaluator.value(self._path, selector.operand), self._evaluator.members
            if isinstance(receiver, v.Named) and isinstance(members.underlying(receiver), v.Interface):
                site.receiver = members.declaration(receiver).symbol
        return [site, *self._twins(use, meaning)]

    def _value(self, use: Use, meaning: Meaning) -> list[Site]:
        sites = self._accesses(use, meaning)
        if use.kind == "call":
            sites += self._value_call(use, f"{meaning.what}-value")
        elif use.kind == "indexed-call":
            sites += self._dispatch(use, use.term, "table-entry")
        return sites

    def _accesses(self, use: Use, meaning: Meaning) -> list[Site]:
        if not meaning.symbol:
            return self._embedded_field(use, meaning)
        if library.is_library(meaning.symbol):
            return []
        verdict = _verdict(meaning)
        return [self._site(kind, use, verdict) for kind in _ACCESSES.get(use.kind, ())] + self._twins(use, meaning)

    def _embedded_field(self, use: Use, meaning: Meaning) -> list[Site]:
        """It has no symbol, and is named after its type."""
        embedded = v.dereferenced(meaning.type)
        if not isinstance(embedded, v.Named) or library.is_library(embedded.path):
            return []
        symbol = self._evaluator.members.declaration(embedded).symbol
        if name_of(symbol) != use.name:
            return []
        site = self._site("type_ref", use, resolved("scope", symbol))
        site.ask = False
        return [site]

    def _value_call(self, use: Use, evidence: str) -> list[Site]:
        # A server names the field or variable, which is the target of the read and not of the call.
        site = self._site("call", use, unresolved(evidence))
        site.ask = False
        return [site, *self._dispatch(use, use.term)]

    def _dispatch(self, use: Use, value: Ref, evidence: str | None = None) -> list[Site]:
        """The functions that a value may be."""
        held = self._callables.held(self._path, value)
        if not held.functions:
            return []
        evidence = evidence or ("table-entry" if held.from_table else "callable-flow")
        return [self._site("dispatch", use, resolved(evidence, *held.functions))]

    def _handed_over(self, use: Use, callee: str = "") -> list[Site]:
        """What a library may run of what it is given: as arguments, or as the value of a key."""
        whole = self._terms[use.whole]
        values = whole.arguments if isinstance(whole, t.Call) and use.kind != "key" else (use.whole,)
        functions = {
            function
            for value in values
            if self._may_be_function(value)
            for function in self._callables.held(self._path, value).functions
        }
        functions.update(method for value in values for method in self._methods(value, methods_called_by(callee)))
        return [self._site("dispatch", use, resolved("handed-over", *sorted(functions)))] if functions else []

    def _methods(self, value: Ref, names: tuple[str, ...]) -> Iterator[str]:
        """The project's methods of some names that a value has."""
        type_ = v.dereferenced(self._evaluator.value(self._path, value))
        if not isinstance(type_, v.Named):
            return
        for name in names:
            found = self._evaluator.members.select(type_, name, self._path)
            if found.what == "function" and not found.virtual and not library.is_library(found.symbol):
                yield found.symbol

    def _may_be_function(self, value: Ref) -> bool:
        if isinstance(self._terms[value], t.Untyped | t.Value | t.Unknown):
            return False
        type_ = self._evaluator.value(self._path, value)
        is_named_so = isinstance(type_, v.Outside) and type_.name.endswith(("Func", "FuncMap"))
        return is_named_so or self._callables.can_hold(type_)

    def _outside(self, use: Use, meaning: Meaning) -> list[Site]:
        verdict = _outside_verdict(meaning.evidence, meaning.symbol)
        if use.kind in _CALLS:
            handed_over = [] if meaning.evidence == "builtin" else self._handed_over(use, meaning.symbol)
            return [self._site("call", use, verdict), *handed_over]
        if use.kind in ("type", "embed"):
            return [self._site("inherits" if use.kind == "embed" else "type_ref", use, verdict)]
        # The package may be the project's after all, which a server can tell.
        return self._tentative(use, verdict) if meaning.evidence == UNACCOUNTED else []

    def _tentative(self, use: Use, verdict: Verdict) -> list[Site]:
        """Sites for a name that is not called, if the project has anything of that name that it could mean."""
        if self._guesses.namesakes(FIELDS, use.name):
            kinds = _ACCESSES[use.kind]
        elif use.kind == "value" and (verdict.targets or self._guesses.namesakes(METHODS, use.name)):
            kinds = ("reference",)
        else:
            return []
        sites = [self._site(kind, use, verdict) for kind in kinds]
        for site in sites:
            site.tentative = True
        return sites

    def _unknown(self, use: Use, meaning: Meaning) -> list[Site]:
        selector = self._terms[use.term]
        if use.kind in ("type", "embed"):
            return [self._site("inherits" if use.kind == "embed" else "type_ref", use, unresolved("undefined-name"))]
        if not isinstance(selector, t.Select) or meaning.evidence == "undefined-name":
            return [self._site("call", use, unresolved("undefined-name"))] if use.kind in _CALLS else []
        receiver, caller = self._terms[selector.operand], self._body.symbols[use.source]
        if use.kind != "call":
            fields = self._guesses.namesakes(FIELDS, use.name)
            guess = self._guesses.ranked(receiver, use.name, caller, fields) if fields else None
            return self._tentative(use, guess or unresolved("unknown-receiver"))
        if methods := self._guesses.namesakes(METHODS, use.name):
            site = self._site("call", use, self._guesses.ranked(receiver, use.name, caller, methods))
            site.virtual = True  # Should a server name an interface's method here, its implementations may run.
            return [site]
        if not is_exported(use.name) or self._guesses.namesakes(FIELDS, use.name):
            return [self._site("call", use, unresolved("unknown-receiver"))]
        return [self._site("call", use, external("foreign-name")), *self._handed_over(use)]

    def _key(self, use: Use, meaning: Meaning) -> list[Site]:
        """An element of a composite literal. The use has no name if the key is none, or is that of a local."""
        key = self._terms[use.term]
        assert isinstance(key, t.Key | t.Positional)
        if meaning.what == "field":
            if isinstance(key, t.Key):
                return self._accesses(Use("key", use.line, use.column, key.name, use.source, use.term), meaning)
            return self._positional(use, meaning)
        if isinstance(key, t.Positional):
            return []
        shape = self._evaluator.meanings.literal_type(self._path, key)
        named = self._evaluator.meanings.name(self._path, use.name) if use.name else meaning
        sites = [self._site("read", use, _verdict(named))] if named.what == "variable" else []
        if isinstance(shape, v.Container):
            return sites
        # Only a library knows whether its type is a map, or a struct with a field of this name.
        for site in sites:
            site.verdict, site.tentative = site.verdict.doubted(Doubt.LIBRARY_TYPE.value), True
        use = Use("key", use.line, use.column, key.name, use.source, use.term, use.whole)
        if isinstance(shape, v.Outside) and not shape.unaccounted:
            return sites + self._handed_over(use, shape.name)
        return sites or self._tentative(use, unresolved("unknown-receiver"))

    def _positional(self, use: Use, meaning: Meaning) -> list[Site]:
        if not meaning.symbol or library.is_library(meaning.symbol):
            return []
        site = self._site("write", use, resolved("field-order", meaning.symbol))
        site.name, site.ask = name_of(meaning.symbol), False
        return [site]

    def _arguments(self, use: Use, call: t.Call) -> Arguments:
        count = len(call.arguments)
        if call.nested:
            results = self._evaluator.value(self._path, call.arguments[0])
            if results == v.UNKNOWN or (isinstance(results, v.Outside) and not results.name):
                return Arguments(1, spread=True)
            count = len(results.results) if isinstance(results, v.Several) else 1
        callee = self._terms[use.term]
        if use.kind == "call" and isinstance(callee, t.Select):
            # A method expression's first argument is the receiver.
            count -= isinstance(self._evaluator.value(self._path, callee.operand), v.TypeName)
        return Arguments(max(0, count - call.spread), spread=call.spread)


def _verdict(meaning: Meaning) -> Verdict:
    if library.is_library(meaning.symbol):
        return external(meaning.evidence, library.qualified_name(meaning.symbol))
    return Verdict("resolved", meaning.evidence, (meaning.symbol,), doubts=meaning.doubts)


def _outside_verdict(evidence: str, dotted: str) -> Verdict:
    return unaccounted(dotted) if evidence == UNACCOUNTED else external(evidence, dotted)
