"""The sites that no name stands for: what a file's types implement, and what its methods override."""

from collections import defaultdict
from collections.abc import Iterator

from edgewise.binding.sites import Site, SiteKind, external, resolved
from edgewise.binding.terms import Ref
from edgewise.languages.go import library
from edgewise.languages.go import terms as t
from edgewise.languages.go import values as v
from edgewise.languages.go.evaluation import Evaluator
from edgewise.languages.go.facts import Body
from edgewise.languages.go.names import name_of
from edgewise.languages.go.satisfaction import Satisfaction

_STRONGEST_FIRST = ("method-set", "generic-method-set", "known-methods", "some-methods")


class Relations:
    """`parents` collects the type of each method."""

    def __init__(self, body: Body, evaluator: Evaluator, satisfaction: Satisfaction) -> None:
        self.parents: dict[str, str] = {}
        self._body = body
        self._terms = body.file.terms
        self._path = evaluator.packages.path
        self._evaluator = evaluator
        self._satisfaction = satisfaction

    def sites(self) -> Iterator[Site]:
        for symbol, ref in self._body.file.types.items():
            yield from self._of_type(symbol, ref)
        for owner, refs in self._body.file.methods.items():
            named = self._evaluator.type(self._path, self._body.receivers[owner])
            if isinstance(named, v.Named):
                methods = self._method_symbols(tuple(refs.values()))
                self.parents |= dict.fromkeys(methods, self._evaluator.members.declaration(named).symbol)
                yield from self._overrides(named, methods)

    def _of_type(self, symbol: str, ref: Ref) -> Iterator[Site]:
        term, own = self._terms[ref], self._evaluator.type(self._path, ref)
        if not isinstance(term, t.Defined) or not isinstance(own, v.Named):
            return
        if self._satisfaction.is_concrete(own):
            found = {each.symbol: each.evidence for each in self._satisfaction.of(own) if each.symbol}
            yield from self._relate("implements", symbol, found)
        elif isinstance(interface := self._terms[term.type], t.InterfaceType):
            # A struct that embeds this interface passes calls through other interfaces on to it.
            yield from self._overrides(own, self._method_symbols(interface.members))

    def _method_symbols(self, refs: tuple[Ref, ...]) -> list[str]:
        return [term.symbol for ref in refs if isinstance(term := self._terms[ref], t.Method)]

    def _overrides(self, named: v.Named, methods: list[str]) -> Iterator[Site]:
        satisfaction = self._satisfaction
        overridden: dict[str, dict[str, str]] = defaultdict(dict)
        satisfied = [each for value in satisfaction.with_embedders(named) for each in satisfaction.of(value)]
        for each in sorted(satisfied, key=lambda each: _STRONGEST_FIRST.index(each.evidence)):
            for own, target in each.pairs:
                if own != target:
                    overridden[own].setdefault(target, each.evidence)
        for symbol in methods:
            yield from self._relate("overrides", symbol, overridden[symbol])

    def _relate(self, kind: SiteKind, source: str, evidence_by_target: dict[str, str]) -> Iterator[Site]:
        groups: dict[str, list[str]] = defaultdict(list)
        outside = []
        for target, evidence in sorted(evidence_by_target.items()):
            if library.is_library(target):
                outside.append(external(evidence, library.qualified_name(target)))
            else:
                groups[evidence].append(target)
        for verdict in [resolved(evidence, *group) for evidence, group in groups.items()] + outside:
            yield Site(kind, *self._body.places[source], name_of(source), source, verdict, ask=False)
