"""One trial: the models run over one file, with all that is found and read on the way.

A trial keeps nothing from another, so its findings depend only on the files that it consulted.
"""

from collections.abc import Sequence
from typing import Protocol

from edgewise.binding.sites import SiteKind
from edgewise.binding.wiring import Link
from edgewise.frameworks.findings import Findings, Spot
from edgewise.frameworks.models import Model
from edgewise.frameworks.rulebook import Match, Rulebook
from edgewise.frameworks.sources import Module, Sources
from edgewise.frameworks.values import Invocation, Object, Scope, Value
from edgewise.syntax import program as p
from edgewise.syntax.facts import path_of

_MOST_STEPS = 400_000


class ExhaustedError(Exception):
    """A trial has taken all the steps that it may."""


class Trial:
    """`sought` are the project's wrappers around a framework, and the other symbols whose uses are worth running."""

    def __init__(self, sources: Sources, rules: Rulebook, root: Module, sought: frozenset[str]) -> None:
        self.sources = sources
        self.rules = rules
        self.root = root
        self._sought = sought
        self.asked: set[str] = set()
        """The symbols for which it mattered whether they are sought."""
        self.findings = Findings()
        self.routers: list[Object] = []
        """The routers whose blocks are running, innermost last."""
        self.has_given = False
        """Whether a framework has given an object to the function that is being run."""
        self.origin = ""
        """That of the innermost function that is running."""
        self.steps_left = _MOST_STEPS

    def spend(self) -> None:
        self.steps_left -= 1
        if self.steps_left < 0:
            raise ExhaustedError

    def is_sought(self, symbol: str | None) -> bool:
        if symbol is None:
            return False
        self.asked.add(symbol)
        return symbol in self._sought

    def sought_among(self, symbols: set[str]) -> set[str]:
        self.asked |= symbols
        return symbols & self._sought

    def consult(self, path: str, *, whole: bool = False) -> Module:
        if path == self.root.path:
            return self.root
        if whole or path not in self.findings.consulted:
            self.findings.consulted[path] = b"" if whole else self.sources.outline(path)
        return self.sources.module(path)

    def has_symbol(self, symbol: str) -> bool:
        path = path_of(symbol)
        ids, self.findings.searched[path] = self.sources.ids(path)
        return symbol in ids

    def files(self, key: str) -> list[str]:
        self.findings.keys.append(key)
        return [path for path in self.sources.under_key(key) if self.sources.families[path] == self.root.family]

    def spot(self, place: p.Place, name: str, model: str) -> Spot:
        site = self.root.site(place)
        return Spot(*place, name, site.source if site else self.root.around(place[0]).id, model)

    def link(self, kind: SiteKind, spot: Spot, target: str | None, model: Model, *, replaces: bool = False) -> None:
        """Without a target, the edge says that the name is a library's."""
        place = spot.place
        self.findings.links.append(
            Link(kind, *place, target, "resolved" if target else "external", model.confidence, model.name, replaces)
        )

    def model(self, name: str) -> Model:
        return next(model for model in self.rules.models if model.name == name)


class Runner(Protocol):
    """What the parts of the engine ask of each other."""

    trial: Trial

    def value(self, node: p.Expression, scope: Scope) -> Value: ...
    def module_scope(self, path: str) -> Scope: ...
    def run_module(self, path: str, call: Invocation) -> None: ...
    def invoke(self, callee: Value, call: Invocation) -> Value: ...
    def run_alone(self, function: Value, receiver: Value = None) -> Value: ...
    def decorate(self, decorated: Value, decorator: p.Expression, scope: Scope) -> None: ...
    def fire(
        self, matches: Sequence[Match], call: Invocation, receiver: Value, made: Object | None = None
    ) -> Value: ...
