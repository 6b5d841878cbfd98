"""Turns a Go file's uses into sites."""

from collections import defaultdict

from edgewise.binding.guessing import MOST_EXAMINED, Clues, guess, likeness
from edgewise.binding.project import Project
from edgewise.binding.sites import Arguments, Bound, Site, SiteKind, Verdict, external, resolved, unresolved
from edgewise.languages.go import library
from edgewise.languages.go import terms as t
from edgewise.languages.go import values as v
from edgewise.languages.go.evaluation import Evaluator
from edgewise.languages.go.layout import Layout
from edgewise.languages.go.members import Meaning
from edgewise.languages.go.packages import Packages
from edgewise.languages.go.satisfaction import Satisfaction
from edgewise.languages.go.terms import Body, Table, Term, Use

_STRONGEST_FIRST = ("method-set", "generic-method-set", "known-methods", "some-methods")


class GoBinder:
    def __init__(self, project: Project[Layout, Table]) -> None:
        self._project = project

    def bind(self, path: str, body: Body) -> Bound:
        return _FileBinder(self._project, path, body).bound()


class _FileBinder:
    def __init__(self, project: Project[Layout, Table], path: str, body: Body) -> None:
        self.project = project
        self.path = path
        self.body = body
        self.terms: list[Term] = body.table.terms
        self.packages = Packages(project, path, body.table)
        self.evaluator = Evaluator(self.packages)
        self.satisfaction = Satisfaction(self.evaluator)
        self.sites: list[Site] = []
        self.folders = {t.folder_of(path)}
        self.has_unplaced = any(each.evidence == "unplaced-import" for each in self.packages.imports(path).values())

    def bound(self) -> Bound:
        self._imports()
        for use in self.body.uses:
            if use.kind == "local-call":
                self._add("call", use, unresolved("local-value")).ask = False
            else:
                self._use(use, self.evaluator.meaning(self.path, use.term))
        self._types()
        parents = self._methods()
        self.sites.sort(key=lambda site: (site.line, site.column))
        files = [path for folder in sorted(self.folders) for path in self.project.files_in(folder)]
        own = t.folder_of(self.path) if t.is_test(self.path) else None
        read = [path for path in files if not t.is_test(path) or t.folder_of(path) == own]
        package = self.body.table.package
        import_path = self.project.layout.import_path(self.path)
        suffix = "_test" if package.endswith("_test") else ""
        return Bound(self.sites, read, f"{import_path + suffix if import_path else package}.", parents=parents)

    def _imports(self) -> None:
        for (_, import_path), place in zip(self.body.table.imports, self.body.import_places, strict=True):
            package = self.packages.find(self.path, import_path)
            if package.folder is None:
                verdict = external(package.evidence, import_path)
            else:
                verdict = resolved(package.evidence, self.packages.face(package))
                self.folders.add(package.folder)
            self.sites.append(Site("import", *place, import_path.rpartition("/")[2], self.path, verdict, ask=False))

    def _add(self, kind: SiteKind, use: Use, verdict: Verdict) -> Site:
        site = Site(kind, use.line, use.column, use.name, self.body.symbols[use.source], verdict)
        if kind == "call" and use.call:
            site.arguments = self._arguments(use)
        self.sites.append(site)
        return site

    def _use(self, use: Use, meaning: Meaning) -> None:
        what, is_call = meaning.what, use.kind in ("call", "indexed-call")
        as_type: SiteKind = "inherits" if use.kind == "embed" else "type_ref"
        if what == "function":
            if is_call or not library.is_library(meaning.symbol):
                self._function(use, meaning, "call" if is_call else "reference")
        elif what == "type":
            if meaning.symbol and (meaning.evidence != "builtin" or use.kind == "embed"):
                self._add(as_type, use, _verdict(meaning.evidence, meaning.symbol))
        elif what == "value":
            if use.kind == "call":
                self._add("call", use, unresolved(meaning.evidence))
        elif what == "outside":
            evidence = "unplaced-import" if self._may_be_own(use, meaning) else meaning.evidence
            if use.kind != "value":
                self._add("call" if is_call else as_type, use, external(evidence, meaning.symbol))
            elif evidence == "unplaced-import":
                self._add("reference", use, external(evidence, meaning.symbol)).tentative = True
        elif what == "unknown":
            self._unknown(use, meaning, "call" if is_call else "reference" if use.kind == "value" else as_type)

    def _may_be_own(self, use: Use, meaning: Meaning) -> bool:
        """Whether a receiver may come from a package that is the project's after all."""
        if not self.has_unplaced or meaning.evidence not in ("outside-type", "outside-flow", "outside-base"):
            return False
        is_standard = library.is_standard(meaning.symbol.rsplit(".", 2)[0])
        return not is_standard and bool(self.project.postings(f"method {use.name}"))

    def _function(self, use: Use, meaning: Meaning, kind: SiteKind) -> None:
        site = self._add(kind, use, _verdict(meaning.evidence, meaning.symbol))
        if meaning.virtual:
            site.virtual = True
            receiver = self.evaluator.value(self.path, self.terms[use.term][1])
            members = self.evaluator.members
            is_interface = receiver.kind == v.NAMED and members.underlying(receiver).kind == v.INTERFACE
            site.receiver = members.term(receiver)[1] if is_interface else None
        if meaning.twins:
            self._add("dispatch", use, resolved("other-build", *meaning.twins))

    def _unknown(self, use: Use, meaning: Meaning, kind: SiteKind) -> None:
        term = self.terms[use.term]
        if term[0] != t.SELECT or meaning.evidence == "undefined-name" or kind not in ("call", "reference"):
            if kind != "reference":
                self._add(kind, use, unresolved("undefined-name"))
            return
        exported = t.is_exported(use.name)
        methods = [
            (path, symbol, owner)
            for path, posted in self.project.postings(f"method {use.name}")
            if exported or t.folder_of(path) == t.folder_of(self.path)
            for symbol, owner in posted
        ]
        if kind == "reference" or use.kind == "indexed-call":
            if methods:
                self._add(kind, use, unresolved("unknown-receiver")).tentative = True
        elif methods:
            # Should a server name an interface's method here, its implementations may run.
            self._add(kind, use, self._guess(self.terms[term[1]], methods, exported)).virtual = True
        else:
            self._add(kind, use, external("foreign-name") if exported else unresolved("unknown-receiver"))

    def _guess(self, receiver: Term, methods: list[tuple[str, str, str]], exported: bool) -> Verdict:
        name = receiver[-1] if receiver[0] in (t.NAME, t.SELECT) else ""
        clues = [
            Clues(symbol, owner, self._nearness(path), test_only=t.is_test(path) and not t.is_test(self.path))
            for path, symbol, owner in methods
        ]
        if capped := len(clues) > MOST_EXAMINED:
            clues = [each for each in clues if each.nearness or likeness(name, each.type_name)]
        return guess(name, clues, (0, 0) if exported else None, capped=capped)

    def _nearness(self, path: str) -> int:
        return 3 if t.folder_of(path) == t.folder_of(self.path) else 2 if t.folder_of(path) in self.folders else 0

    def _arguments(self, use: Use) -> Arguments:
        _, _, dots, *arguments = self.terms[use.call]
        count = len(arguments)
        if count == 1 and not dots and self.terms[arguments[0]][0] == t.CALL:
            # `f(g())` passes all of g's results.
            only = self.evaluator.value(self.path, arguments[0])
            if only == v.UNKNOWN or (only.kind == v.OUTSIDE and not only.name):
                return Arguments(1, spread=True)
            count = len(only.parts) if only.kind == v.TUPLE else 1
        callee = self.terms[use.term]
        is_method_expression = callee[0] == t.SELECT and self.evaluator.value(self.path, callee[1]).kind == v.META
        return Arguments(max(0, count - bool(dots) - (is_method_expression and use.kind == "call")), spread=bool(dots))

    def _types(self) -> None:
        for symbol, index in self.body.table.types.items():
            if self.terms[index][0] != t.NAMED:
                continue
            own, underlying = self.evaluator.type(self.path, index), self.terms[self.terms[index][2]]
            if self.satisfaction.is_concrete(own):
                found = {each.symbol: each.evidence for each in self.satisfaction.of(own) if each.symbol}
                self._relate("implements", symbol, found)
            elif underlying[0] == t.INTERFACE:
                # A struct that embeds this interface passes calls through other interfaces on to it.
                self._overrides(
                    own, [each for each in self.terms[underlying[1]][1:] if self.terms[each][0] == t.METHOD]
                )

    def _methods(self) -> dict[str, str]:
        """Add the `overrides` sites, and return each method's type."""
        parents: dict[str, str] = {}
        for owner, methods in self.body.table.methods.items():
            named = self.evaluator.type(self.path, self.terms.index((t.NAME, owner)))
            if named.kind == v.NAMED:
                self._overrides(named, list(methods.values()))
                parents |= {self.terms[index][3]: self.evaluator.members.term(named)[1] for index in methods.values()}
        return parents

    def _overrides(self, named: v.Type, methods: list[int]) -> None:
        overridden: dict[str, dict[str, str]] = defaultdict(dict)
        satisfied = [each for value in self.satisfaction.with_embedders(named) for each in self.satisfaction.of(value)]
        for each in sorted(satisfied, key=lambda each: _STRONGEST_FIRST.index(each.evidence)):
            for own, target in each.pairs:
                if own != target:
                    overridden[own].setdefault(target, each.evidence)
        for symbol in [self.terms[index][3] for index in methods]:
            self._relate("overrides", symbol, overridden[symbol])

    def _relate(self, kind: SiteKind, source: str, targets: dict[str, str]) -> None:
        """`targets` gives the evidence for each."""
        groups: dict[str, list[str]] = defaultdict(list)
        verdicts = []
        for target, evidence in sorted(targets.items()):
            if library.is_library(target):
                verdicts.append(_verdict(evidence, target))
            else:
                groups[evidence].append(target)
        for verdict in [resolved(evidence, *group) for evidence, group in groups.items()] + verdicts:
            self.sites.append(Site(kind, *self.body.places[source], t.name_of(source), source, verdict, ask=False))


def _verdict(evidence: str, symbol: str) -> Verdict:
    return (
        external(evidence, library.qualified_name(symbol)) if library.is_library(symbol) else resolved(evidence, symbol)
    )
