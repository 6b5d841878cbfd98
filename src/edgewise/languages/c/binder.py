"""Layer 1 for one C or C++ file."""

from collections.abc import Iterator

import msgspec

from edgewise.binding.project import Project
from edgewise.binding.sites import Bound, Site, Verdict, external, ranked, resolved
from edgewise.languages.c import shapes
from edgewise.languages.c.calls import Calls
from edgewise.languages.c.evaluation import Evaluation
from edgewise.languages.c.index import Index
from edgewise.languages.c.mentions import Mentions
from edgewise.languages.c.scopes import Scopes, inside
from edgewise.languages.c.shapes import Body, Context, Entry, Interface, Layout
from edgewise.languages.c.values import DEPENDENT, Value
from edgewise.languages.c.view import View, most_alike, signature


class CBinder:
    def __init__(self, project: Project[Layout, Interface]) -> None:
        self._index = Index(project)

    def bind(self, path: str, body: Body) -> Bound:
        view = View(self._index, path, body)
        bound = Bound([], [], merged={}, parents={}, docs=dict(_docs(view)))
        self._includes(view, bound)
        for entry, _, _ in body.functions:
            if (target := next(iter(view.bodies(entry)))) != entry.id:
                bound.merged[entry.id] = target
        if body.cpp:
            scopes = Scopes(view)
            calls = Calls(view, scopes)
            mentions, evaluation = calls.mentions, Evaluation(view, scopes, calls)
            evaluation.run()
            bound.sites += evaluation.sites
            _methods(view, scopes, bound)
        else:
            mentions = Mentions(view, None)
        for passage in body.passages:
            bound.sites += mentions.sites(passage)
        # One declaration may name several things, and is read for each.
        unique = {(site.line, site.column, site.kind): site for site in reversed(bound.sites)}
        bound.sites = [unique[key] for key in sorted(unique)]
        for site in bound.sites if body.cpp else ():
            # A place has one answer, and in `Lock held(mutex)` the constructor's is worth more than the type's.
            if site.ask and site.ask_at and (named := unique.get((site.line, site.column, "type_ref"))):
                named.ask = False
        for site in bound.sites if len(body.guards) > 1 else ():
            # In a branch that it does not compile, clangd guesses by name.
            site.ask = site.ask and view.odds(view.guard(site.line)) == 1
        return bound

    def _includes(self, view: View, bound: Bound) -> None:
        for spelling, line, column in view.body.includes:
            paths = self._index.included(view.folder, spelling)
            if len(paths) > 1:
                verdict = ranked("loose-import", dict.fromkeys(paths, 1.0))
            else:
                verdict = resolved("import", *paths) if paths else external("foreign-name", spelling[1:])
            bound.imports += paths
            # Without stated flags, the server's include folders are only our own guess again.
            bound.sites.append(Site("import", line, column, spelling[1:], view.path, verdict, ask=len(paths) > 1))


def _docs(view: View) -> Iterator[tuple[str, str]]:
    """The doc of a prototype in sight, for each body that has none of its own."""
    for name, identifier in view.body.undocumented:
        for path, value in view.index.project.postings(shapes.doc_key(name)):
            prototypes = msgspec.convert(value, list[tuple[Entry, str]]) if path in view.paths else []
            yield from ((identifier, doc) for entry, doc in prototypes if identifier in view.bodies(entry))


def _methods(view: View, scopes: Scopes, bound: Bound) -> None:
    """Move out-of-line methods under their class, and find what each method overrides."""
    for entry, line, column in view.body.functions:
        if not entry.qualifier and not entry.flags & shapes.MEMBER:
            continue
        owner = scopes.place(Context("", entry.scope, entry.qualifier))[1]
        if owner is None or not isinstance(owner.head, Entry):
            continue
        if entry.qualifier:
            bound.parents[entry.id] = owner.head.id
        elif entry.kind == "function" and not entry.flags & shapes.STATIC:
            verdicts = list(dict.fromkeys(_overridden(view, scopes, entry, owner)))
            bound.sites += [Site("overrides", line, column, entry.name, entry.id, each) for each in _joined(verdicts)]


def _joined(verdicts: list[Verdict]) -> list[Verdict]:
    """A method may override one of each base."""
    targets = [target for each in verdicts if each.outcome == "resolved" for target in each.targets]
    return [resolved("class-hierarchy", *targets)] if targets else verdicts[:1]


def _overridden(view: View, scopes: Scopes, method: Entry, owner: Value) -> Iterator[Verdict]:
    for base in scopes.bases(owner):
        line = [base, *scopes.ancestors(base)] if base else []
        alike = [found for each in line if (found := _namesake(view, scopes, method, owner, each))]
        if any(each.flags & shapes.VIRTUAL for each in alike):
            yield resolved("class-hierarchy", next(iter(view.bodies(alike[0]))))
        elif method.flags & shapes.OVERRIDE:
            outside = next((each.head for each in line if isinstance(each.head, str)), DEPENDENT.head)
            yield external("outside-base", None if outside == DEPENDENT.head else f"{outside}::{method.name}")


def _namesake(view: View, scopes: Scopes, method: Entry, owner: Value, base: Value) -> Entry | None:
    """The base's own method with the same parameters."""
    record = base.head
    if not isinstance(record, Entry):
        return None
    name = f"~{record.name}" if method.name.startswith("~") else method.name
    others = [entry for entry in view.declared_in(record.path, name, inside(record)) if entry.kind == "function"]
    for other in most_alike(method, others):
        own, its = scopes.place_of(method, owner), scopes.place_of(other, base)
        types = [
            (scopes.type(own, a), scopes.type(its, b)) for a, b in zip(method.parameters, other.parameters, strict=True)
        ]
        is_same = all(a and b and (a.head, a.pointers) == (b.head, b.pointers) for a, b in types)
        if is_same or signature(other) == signature(method) or method.flags & shapes.OVERRIDE:
            return other
    return None
