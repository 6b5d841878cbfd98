"""Turns a Python file's uses into sites."""

import contextlib
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from edgewise.binding.driver import bind_file
from edgewise.binding.project import TooDeepError
from edgewise.binding.sites import TOO_DEEP, Bound, Site, resolved
from edgewise.languages.python import terms as t
from edgewise.languages.python.attribute_sites import AttributeSites
from edgewise.languages.python.classes import OBJECT
from edgewise.languages.python.context import Analyses, FileContext
from edgewise.languages.python.declarations import PythonProject
from edgewise.languages.python.dispatch import Dispatch
from edgewise.languages.python.name_sites import DECLARING, NameSites
from edgewise.languages.python.shapes import NO_RECEIVER, Body, Interface, Use, UseKind
from edgewise.syntax.facts import path_of


class PythonBinder:
    def __init__(self, project: PythonProject) -> None:
        self._analyses = Analyses(project)

    def bind(self, path: str, body: Body) -> Bound:
        return bind_file(_FileBinder(self._analyses, path, body))


class _FileBinder:
    def __init__(self, analyses: Analyses, path: str, body: Body) -> None:
        self._path = path
        self._body = body
        self._inference = analyses.inference
        self._members = analyses.members
        self._project = analyses.inference.project
        self._imports = self._imported_files()
        self._context = FileContext(analyses, path, body, frozenset(self._imports))
        self._dispatch = Dispatch(self._context)
        self._names = NameSites(self._context, self._dispatch)
        self._attributes = AttributeSites(self._context, self._names, self._dispatch)
        self._handlers: dict[UseKind, Callable[[Use], list[Site]]] = {
            "operator": self._dispatch.of_operator,
            "invocation": self._dispatch.of_value,
            "callback": self._dispatch.handed_over,
            "metaclass": self._dispatch.of_metaclass,
            "keyword": self._attributes.of_keyword,
            "key": self._attributes.of_key,
            "written key": self._attributes.of_key,
            "name read": self._attributes.of_literal_name,
            "name written": self._attributes.of_literal_name,
        }

    def units(self) -> Iterable[Use]:
        return self._body.uses

    def findings(self, use: Use) -> Iterable[Site]:
        if handler := self._handlers.get(use.kind):
            return handler(use)
        if use.kind == "overrides":
            return self._override(use)
        if use.kind == "qualifier":
            return ()
        if use.receiver != NO_RECEIVER:
            return self._attributes.sites(use)
        meaning = self._names.meaning(use)
        if use.kind == "call" and meaning.verdict.evidence == "local-value" and (sites := self._held_method(use)):
            return sites
        return self._names.sites(use, meaning)

    def left_open(self, use: Use) -> Iterable[Site]:
        is_site = use.kind == "call" or use.kind in DECLARING
        return [self._context.site(use, DECLARING.get(use.kind, "call"), TOO_DEEP)] if is_site else []

    def finish(self, sites: list[Site]) -> Bound:
        module = self._inference.modules.qualified_name(self._path)
        own = self._project.covered(self._path)
        return Bound(
            _without_repeated_dispatch(sites),
            self._imports,
            qualifier=f"{module}.",
            merged=self._stubbed(own) or self._inherited_fields(own),
            shadows=self._shadows(own),
            entries=[f"{self._path}::{name}" for name in self._project.layout.entries.get(module, ())],
        )

    def _imported_files(self) -> list[str]:
        modules, last = self._inference.modules, None
        found: list[str | None] = []
        for ref in self._body.imports:
            term = self._body.terms[ref]
            assert type(term) is t.Imported
            if (term.level, term.module) != last:
                last = term.level, term.module
                module, on_the_way = modules.reach(self._path, *last)
                found += on_the_way
            if term.name:
                found.append(modules.inside(module, term.name).path)
                with contextlib.suppress(TooDeepError):
                    found += [binding.path for binding in self._inference.names.imported(self._path, term)]
        paths = [path for path in dict.fromkeys(found) if path]
        return paths + [f"{path}i" for path in paths if self._project.exists(f"{path}i")]

    def _held_method(self, use: Use) -> list[Site]:
        """After `write = out.write`, a call of `write` is as one of `out.write`, if that has a target."""
        ref = t.plain(self._body.terms, use.term)
        term = self._body.terms[ref]
        if type(term) is not t.Attribute:
            return []
        sites = self._attributes.sites(replace(use, name=term.name, term=ref, receiver=term.holder))
        # A server would only name the variable.
        calls = [replace(site, name=use.name, ask=False) for site in sites if site.kind == "call"]
        return [site for site in calls if site.verdict.outcome != "unresolved"]

    def _override(self, use: Use) -> list[Site]:
        owner, name = self._body.terms[use.term], use.name
        if type(owner) is not t.Defined or (name.startswith("__") and not name.endswith("__")):
            return []  # A private name is mangled for each class.
        class_id = f"{self._path}::{owner.local}"
        is_method = use.source in self._project.covered(self._path).functions
        above = self._inference.classes.find(class_id, name, class_id)
        if above and above.in_project:
            targets = self._members.own(above.owner, name, "code" if is_method else "data")
            evidence = "past-outside-base" if above.doubtful else "class-hierarchy"
            return [self._context.site(use, "overrides", resolved(evidence, target)) for target in targets[:1]]
        if above and is_method and not above.doubtful and above.owner != OBJECT:
            verdict = self._members.outside("outside-base", f"{above.owner[1:]}.{name}")
            return [self._context.site(use, "overrides", verdict)]
        return []

    def _stubbed(self, stub: Interface) -> dict[str, str]:
        """A stub's symbols are those of the module beside it."""
        real = self._path.removesuffix("i")
        if not self._path.endswith(".pyi") or not self._project.exists(real):
            return {}
        defined = _symbols(self._project.interface(real))
        return {f"{self._path}::{local}": f"{real}::{local}" for local in _symbols(stub) if local in defined}

    def _inherited_fields(self, own: Interface) -> dict[str, str]:
        """What a class only assigns on `self` is the field of its base, if that has one of the name."""
        merged = {}
        for local, shape in own.classes.items():
            assigned = {name: each for name, each in shape.members.items() if each.symbol and not each.in_body}
            with contextlib.suppress(TooDeepError):
                for name, member in assigned.items() if shape.bases else ():
                    symbol = f"{self._path}::{member.symbol}"
                    field = self._inference.classes.field(f"{self._path}::{local}", name)
                    if field and field != symbol and not path_of(field).endswith(".pyi"):
                        merged[symbol] = field
        return merged

    def _shadows(self, own: Interface) -> list[tuple[str, str]]:
        """With several bases, a method also hides those of its name further on in the order."""
        pairs: list[tuple[str, str]] = []
        for local, shape in own.classes.items():
            with contextlib.suppress(TooDeepError):
                pairs += self._members.hidden_in(f"{self._path}::{local}") if len(shape.bases) > 1 else ()
        return list(dict.fromkeys(pairs))


def _symbols(interface: Interface) -> dict[str, None]:
    """The local ids of a file's functions, classes, fields and variables."""
    fields = [member.symbol for shape in interface.classes.values() for member in shape.members.values()]
    variables = [term.local for term in interface.terms if type(term) is t.Variable]
    return dict.fromkeys(filter(None, (*interface.functions, *interface.classes, *fields, *variables)))


def _without_repeated_dispatch(sites: list[Site]) -> list[Site]:
    """Two uses at one place may lead to the same function, as an argument that is both named and a callback does."""
    kept = []
    seen: set[tuple[int, int, str]] = set()
    for site in sites:
        if site.kind == "dispatch" and site.verdict.outcome == "resolved":
            targets = tuple(each for each in site.verdict.targets if (site.line, site.column, each) not in seen)
            seen.update((site.line, site.column, target) for target in targets)
            if not targets:
                continue
            site = replace(site, verdict=replace(site.verdict, targets=targets))
        kept.append(site)
    return kept
