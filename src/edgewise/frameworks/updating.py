"""Keeps each file's findings up to date, running the models again only over what a change can reach."""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from msgspec import Struct

from edgewise.binding.wiring import Wiring
from edgewise.frameworks.findings import Findings, Namesake, Order, code_of
from edgewise.frameworks.models import Model
from edgewise.frameworks.presence import is_at_work, mentions, seems_to_listen
from edgewise.frameworks.sources import Sources, is_markup, keys_of

_MOST_ROUNDS = 5
_NOTHING = Findings()
_LIKE_A_TEST = re.compile(r"(?:^|[/_.])(?:tests?|specs?)[/_.]", re.IGNORECASE)

Survey = Callable[[Sequence[str], Order], Iterable[tuple[str, Findings]]]


class State(Struct):
    """All that is kept between runs.

    `mentioned` holds, for each model, the files that seem to use it. `namesakes` holds, for each name in a
    template, the symbols that have it.
    """

    paths: list[str] = []
    mentioned: dict[str, dict[str, bool]] = {}
    at_work: list[str] = []
    findings: dict[str, Findings] = {}
    namesakes: dict[str, list[Namesake]] = {}


class Updater:
    """`own` are the names of the project's own models, which are always at work."""

    def __init__(
        self, state: State, sources: Sources, models: Mapping[str, Model], own: Collection[str], survey: Survey
    ) -> None:
        self._state = state
        self._sources = sources
        self._models = models
        self._own = own
        self._survey = survey
        self._is_changed = False
        self._listening: set[str] = set()

    def update(self, changed: Collection[str], moved: Collection[str]) -> dict[str, Wiring] | None:
        """`moved` are the changed files that came or went. Returns all wirings, or None if they are as they were."""
        state, families = self._state, self._sources.families
        at_work = self._models_at_work(changed)
        if at_work != state.at_work:
            changed = {*families, *state.findings}
            state.at_work, state.namesakes, self._is_changed = at_work, {}, True
        if not at_work and not state.findings:
            return None
        stale, sought = self._reached(changed, moved), self._sought()
        for path in stale - families.keys():
            self._keep(path, _NOTHING)
        stale |= self._asking(sought - self._sought())
        stale = {path for path in stale & families.keys() if self._concerns(path) or path in state.findings}
        # The order saves repeats: listeners tell much of what is sought, and tests are the dearest to run.
        tests = set(filter(_LIKE_A_TEST.search, stale))
        listening = (stale & self._listening) - tests
        self._settle([listening, stale - listening - tests, tests])
        self._find_namesakes(changed)
        if not self._is_changed:
            return None
        from edgewise.frameworks.linking import link

        return link(state.findings, self._models, state.namesakes)

    def _settle(self, groups: Sequence[set[str]]) -> None:
        """Run the models over each group of files, and again over those that use what then comes to be sought."""
        sought, waiting = self._sought(), set().union(*groups)
        for group in groups:
            stale = group
            waiting -= group
            for _ in range(_MOST_ROUNDS):
                if not stale:
                    break
                for path, found in self._survey(sorted(stale), Order(self._state.at_work, sorted(sought))):
                    self._keep(path, found)
                before, sought = sought, self._sought()
                stale = self._asking(before ^ sought) - waiting

    def _concerns(self, path: str) -> bool:
        family = self._sources.families.get(path)
        models = (self._models[name] for name in self._state.at_work)
        return any(family in model.languages or (model.templates and is_markup(path, family)) for model in models)

    def _models_at_work(self, changed: Collection[str]) -> list[str]:
        mentioned, by_family = self._state.mentioned, defaultdict(list)
        for model in self._models.values():
            mentioned[model.name] = {p: sign for p, sign in mentioned.get(model.name, {}).items() if p not in changed}
            for family in model.languages:
                by_family[family].append(model)
        for path in changed:
            if models := by_family.get(self._sources.families.get(path, "")):
                module = self._sources.glance(path)
                for name, by_sign in mentions(module, models):
                    mentioned[name][path] = by_sign
                    if seems_to_listen(module, self._models[name]):
                        self._listening.add(path)
        return [
            name
            for name, model in sorted(self._models.items())
            if name in self._own or is_at_work(model, mentioned[name], self._sources)
        ]

    def _reached(self, changed: Collection[str], moved: Collection[str]) -> set[str]:
        families = self._sources.families

        def differs(path: str, outline: bytes) -> bool:
            return not outline or path not in families or outline != self._sources.outline(path)

        def has_other_ids(path: str, digest: bytes) -> bool:
            return path not in families or digest != self._sources.ids(path)[1]

        keys = {key for path in moved for key in keys_of(path)}
        return set(changed) | {
            path
            for path, found in self._state.findings.items()
            if not keys.isdisjoint(found.keys)
            or any(each in changed and differs(each, outline) for each, outline in found.consulted.items())
            or any(each in changed and has_other_ids(each, digest) for each, digest in found.searched.items())
        }

    def _sought(self) -> frozenset[str]:
        return frozenset(symbol for found in self._state.findings.values() for symbol in found.sought)

    def _asking(self, symbols: Collection[str]) -> set[str]:
        """The files whose findings may depend on whether one of some symbols is sought."""
        codes = set(map(code_of, symbols))
        findings = self._state.findings.items() if codes else ()
        return {path for path, found in findings if not codes.isdisjoint(array("I", found.asked))}

    def _keep(self, path: str, found: Findings) -> None:
        old = self._state.findings.pop(path, _NOTHING)
        self._is_changed |= found.published() != old.published()
        if found != _NOTHING:
            self._state.findings[path] = found

    def _find_namesakes(self, changed: Collection[str]) -> None:
        """A name that is new to the templates is looked for in all files, and the others only in those that changed."""
        state, families = self._state, self._sources.families
        names = {word.spot.name for found in state.findings.values() for word in found.words}
        is_new = not names <= state.namesakes.keys()
        namesakes: dict[str, list[Namesake]] = {
            name: [] if is_new else [each for each in state.namesakes[name] if each.path not in changed]
            for name in sorted(names)
        }
        hosts = {
            family for name in state.at_work if self._models[name].templates for family in self._models[name].languages
        }
        for path in (families if is_new else changed) if names else ():
            module = self._sources.glance(path) if families.get(path) in hosts else None
            for each in module.definitions if module and not module.is_test else ():
                if each.name in names and each.kind in ("function", "method", "field") and "local" not in each.traits:
                    namesakes[each.name].append(Namesake(each.id, path, each.kind != "function"))
        namesakes = {name: sorted(found) for name, found in namesakes.items()}
        self._is_changed |= namesakes != state.namesakes
        state.namesakes = namesakes
