"""Layer 1 for one C or C++ file."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from edgewise.binding.driver import bind_file
from edgewise.binding.project import Project
from edgewise.binding.sites import TOO_DEEP, Bound, Site, Verdict, external, ranked, resolved, unaccounted
from edgewise.languages.c import shapes
from edgewise.languages.c.choices import Choices
from edgewise.languages.c.evaluation import Evaluation
from edgewise.languages.c.holders import Holders
from edgewise.languages.c.index import Index
from edgewise.languages.c.mentions import Mentions
from edgewise.languages.c.overrides import Overrides
from edgewise.languages.c.records import Records
from edgewise.languages.c.scopes import Scopes
from edgewise.languages.c.shapes import Body, Context, Entry, Interface, Layout, Passage
from edgewise.languages.c.view import View


class CBinder:
    def __init__(self, project: Project[Layout, Interface]) -> None:
        self._index = Index(project)

    def bind(self, path: str, body: Body) -> Bound:
        view = View(self._index, path, body)
        if shapes.ending_of(path) in shapes.LIST_ENDINGS and not view.includers:
            return Bound([])
        file = _File(view)
        try:
            return bind_file(file)
        finally:
            file.release()


class _Include(NamedTuple):
    spelling: str
    line: int
    column: int


class _Function(NamedTuple):
    entry: Entry
    line: int
    column: int


_Unit = int | Passage | _Include | _Function
"""A number is that of a step."""


class _Cpp(NamedTuple):
    scopes: Scopes
    evaluation: Evaluation
    overrides: Overrides


class _File:
    def __init__(self, view: View) -> None:
        self._view, self._body = view, view.body
        self._bound = Bound([], list(view.includers), merged={}, parents={}, docs={})
        choices, records = Choices(view), Records(view)
        holders = Holders(view, records)
        self._caching = view, records, holders
        self._cpp = None
        if view.body.cpp:
            scopes = Scopes(view, records)
            self._cpp = _Cpp(scopes, Evaluation(view, scopes, choices, records, holders), Overrides(view, scopes))
        self._mentions = Mentions(
            view, choices, records, holders, self._cpp.evaluation.calls.by_name if self._cpp else None
        )

    def release(self) -> None:
        """Objects that cache their own methods form cycles, and a worker collects those only now and then."""
        for each in self._caching:
            vars(each).clear()

    def units(self) -> Iterator[_Unit]:
        yield from map(_Include._make, self._body.includes)
        yield from range(len(self._body.steps))
        yield from map(_Function._make, self._body.functions)
        yield from self._body.passages

    def findings(self, unit: _Unit) -> Iterable[Site]:
        if isinstance(unit, int):
            return self._cpp.evaluation.run(unit) if self._cpp else ()
        if isinstance(unit, Passage):
            return self._mentions.sites(unit)
        return self._include(unit) if isinstance(unit, _Include) else self._function(unit)

    def left_open(self, unit: _Unit) -> Iterator[Site]:
        if isinstance(unit, Passage):
            calls = (each for each in unit.mentions if each.form in (shapes.CALL, shapes.MEMBER_CALL))
            yield from (Site("call", each.line, each.column, each.name, unit.source, TOO_DEEP) for each in calls)
        elif isinstance(unit, int) and (step := self._body.steps[unit]).operation in ("call", "method", "new"):
            source = self._body.contexts[step.context].source
            yield Site("call", step.line, step.column, step.type.name, source, TOO_DEEP)

    def finish(self, sites: list[Site]) -> Bound:
        view = self._view
        # One declaration may name several things, and is read for each.
        unique: dict[tuple[int, int, str], Site] = {}
        for site in sites:
            # Several things may run unnamed at one place, such as `begin` and `end`.
            what = f"dispatch {site.name}" if site.kind == "dispatch" else site.kind
            unique.setdefault((site.line, site.column, what), site)
        self._bound.sites = list(unique.values())
        for site in self._bound.sites if self._cpp else ():
            # A place has one answer, and in `Lock held(mutex)` the constructor's is worth more than the type's.
            if site.ask and site.ask_at and (named := unique.get((site.line, site.column, "type_ref"))):
                named.ask = False
        # clangd cannot parse a list or a sketch alone, and in a branch that it does not compile it guesses by name.
        is_partial = shapes.ending_of(view.path) in (*shapes.LIST_ENDINGS, ".ino")
        until, is_compiled = 0, False
        for site in self._bound.sites if is_partial or len(self._body.guards) > 1 else ():
            if site.ask and site.line >= until:
                _, until, guard = view.stretch(site.line)
                is_compiled = not is_partial and view.odds(guard) == 1
            site.ask = site.ask and is_compiled
        self._bound.docs.update(self._docs())
        return self._bound

    def _include(self, include: _Include) -> Iterator[Site]:
        view, name = self._view, include.spelling[1:]
        paths = view.index.included(view.folder, include.spelling)
        self._bound.imports += paths
        verdict: Verdict
        if len(paths) > 1:
            verdict = ranked("loose-import", dict.fromkeys(paths, 1.0))
        elif paths:
            verdict = resolved("import", *paths)
        else:
            verdict = unaccounted(name) if view.is_unaccounted(include.spelling) else external("foreign-name", name)
        # Without stated flags, the server's include folders are only our own guess again. It knows the system's.
        ask = len(paths) > 1 or verdict.outcome == "unresolved"
        yield Site("import", include.line, include.column, name, view.path, verdict, ask=ask)

    def _function(self, function: _Function) -> Iterator[Site]:
        """Merge a prototype with its body, move an out-of-line method under its class, and find what it overrides."""
        entry = function.entry
        if (body := next(iter(self._view.bodies(entry)))) != entry.id:
            self._bound.merged[entry.id] = body
        if self._cpp is None or not (entry.qualifier or entry.flags & shapes.MEMBER):
            return
        owner = self._cpp.scopes.place(Context("", entry.scope, entry.qualifier))[1]
        if owner is None or not isinstance(owner.head, Entry):
            return
        may_override = entry.kind == "function" and not entry.flags & shapes.STATIC
        if entry.qualifier:
            self._bound.parents[entry.id] = owner.head.id
        elif may_override and (verdict := self._cpp.overrides.verdict(entry, owner)):
            yield Site("overrides", function.line, function.column, entry.name, entry.id, verdict)

    def _docs(self) -> Iterator[tuple[str, str]]:
        """The doc of a prototype in sight, for each body that has none of its own."""
        view, lacking = self._view, {identifier for _, identifier in self._body.undocumented}
        for name in dict.fromkeys(name for name, _ in self._body.undocumented):
            for path, prototypes in view.index.project.posted(shapes.DOCS, name):
                for entry, doc in prototypes if path in view.paths else ():
                    yield from ((identifier, doc) for identifier in view.bodies(entry) if identifier in lacking)
