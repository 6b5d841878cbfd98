"""Keeps each file's findings up to date, running the models again only over what a change can reach."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from fnmatch import fnmatchcase

from msgspec import Struct

from edgewise.binding.wiring import Wiring
from edgewise.frameworks.findings import Findings
from edgewise.frameworks.linking import Namesake, link
from edgewise.frameworks.models import Model
from edgewise.frameworks.presence import is_at_work, mentions
from edgewise.frameworks.rulebook import Rulebook
from edgewise.frameworks.sources import Module, Sources, keys_of
from edgewise.frameworks.survey import survey
from edgewise.frameworks.templates import survey_template
from edgewise.workspace.source import digest

_MOST_ROUNDS = 5
_NOTHING = Findings()
_GIVES_A_FIELD = re.compile(r"(?:self|cls|this)(?:\.|->)\w+[^=(]*=")


class State(Struct):
    """All that is kept between runs.

    `mentioned` holds, for each model, the files that seem to use it. `outlines` are digests of the consulted files
    without their functions' bodies. `namesakes` holds, for each name in a template, the symbols that have it.
    """

    mentioned: dict[str, dict[str, int]] = {}
    at_work: list[str] = []
    findings: dict[str, Findings] = {}
    tests: list[str] = []
    outlines: dict[str, bytes] = {}
    namesakes: dict[str, list[Namesake]] = {}


class Updater:
    """`own` are the names of the project's own models, which are always at work."""

    def __init__(self, state: State, sources: Sources, models: Mapping[str, Model], own: Collection[str]) -> None:
        self.surveyed = 0
        self._state = state
        self._sources = sources
        self._models = models
        self._own = own
        self._rulebooks: dict[str, Rulebook] = {}
        self._is_changed = False

    def update(self, changed: Collection[str], moved: Collection[str]) -> dict[str, Wiring] | None:
        """`moved` are the changed files that came or went. Returns all wirings, or None if they are as they were."""
        state, families = self._state, self._sources.families
        at_work = self._models_at_work(changed)
        if at_work != state.at_work:
            changed = {*families, *state.findings}
            state.at_work, state.namesakes, self._is_changed = at_work, {}, True
        models = [self._models[name] for name in at_work]
        for family in {family for model in models for family in model.languages}:
            self._rulebooks[family] = Rulebook([model for model in models if family in model.languages])
        if not models and not state.findings:
            return None
        stale, sought = self._reached(changed, moved), self._sought()
        for _ in range(_MOST_ROUNDS):
            for path in sorted(stale):
                self._survey(path, sought)
            before, sought = sought, self._sought()
            stale = self._naming(before ^ sought)
        self._keep_outlines(changed)
        self._find_namesakes(changed)
        return link(state.findings, set(state.tests), self._models, state.namesakes) if self._is_changed else None

    def _models_at_work(self, changed: Collection[str]) -> list[str]:
        mentioned, by_family = self._state.mentioned, defaultdict(list)
        for model in self._models.values():
            mentioned[model.name] = {p: line for p, line in mentioned.get(model.name, {}).items() if p not in changed}
            for family in model.languages:
                by_family[family].append(model)
        for path in changed:
            if models := by_family.get(self._sources.families.get(path, "")):
                for name, line in mentions(self._sources.module(path), models):
                    mentioned[name][path] = line
        return [
            name
            for name, model in sorted(self._models.items())
            if name in self._own or is_at_work(model, mentioned[name], self._sources)
        ]

    def _reached(self, changed: Collection[str], moved: Collection[str]) -> set[str]:
        outlines, families = self._state.outlines, self._sources.families
        reshaped = {
            path
            for path in changed
            if path in outlines and (path not in families or outlines[path] != _outline(self._sources.module(path)))
        }
        keys = {key for path in moved for key in keys_of(path)}
        return set(changed) | {
            path
            for path, found in self._state.findings.items()
            if not keys.isdisjoint(found.keys)
            or any(each in reshaped or (whole and each in changed) for each, whole in found.consulted.items())
        }

    def _sought(self) -> frozenset[str]:
        return frozenset(symbol for found in self._state.findings.values() for symbol in found.sought)

    def _naming(self, symbols: Collection[str]) -> set[str]:
        """The files whose trials may meet one of some symbols."""
        if not symbols:
            return set()
        homes = {symbol.partition("::")[0] for symbol in symbols}
        names = {re.split(r"[.:]", symbol.partition("(")[0].partition("#")[0])[-1] for symbol in symbols}
        candidates = (path for path, family in self._sources.families.items() if family in self._rulebooks)
        naming = homes | {path for path in candidates if self._names_any(self._sources.module(path), names, symbols)}
        return naming | {path for path, found in self._state.findings.items() if not naming.isdisjoint(found.consulted)}

    def _names_any(self, module: Module, names: Iterable[str], symbols: Collection[str]) -> bool:
        text = module.source.text
        if "default" not in names and not any(name in text for name in names):
            return False
        return any(site.verdict.targets and site.verdict.targets[0] in symbols for site in module.bound.sites)

    def _survey(self, path: str, sought: frozenset[str]) -> None:
        state, found = self._state, self._findings(path, sought)
        old = state.findings.pop(path, _NOTHING)
        self._is_changed |= found.published() != old.published()
        if found != _NOTHING:
            state.findings[path] = found
        is_test = found != _NOTHING and self._sources.module(path).is_test
        if is_test != (path in state.tests):
            state.tests, self._is_changed = sorted(set(state.tests) ^ {path}), True

    def _findings(self, path: str, sought: frozenset[str]) -> Findings:
        family = self._sources.families.get(path)
        if family is None:
            return _NOTHING
        is_markup = family == "template" or path.lower().endswith((".html", ".htm"))
        for model in (self._models[name] for name in self._state.at_work):
            templates = model.templates
            if templates and is_markup and any(fnmatchcase(f"/{path}", each) for each in templates.paths):
                return survey_template(self._sources, model, templates, path)
        if family not in self._rulebooks:
            return _NOTHING
        self.surveyed += 1
        return survey(self._sources, self._rulebooks[family], path, sought)

    def _keep_outlines(self, changed: Collection[str]) -> None:
        state = self._state
        consulted = {path for found in state.findings.values() for path in found.consulted}
        kept = {path: outline for path, outline in state.outlines.items() if path not in changed}
        state.outlines = {path: kept.get(path) or _outline(self._sources.module(path)) for path in sorted(consulted)}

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
            module = self._sources.module(path) if families.get(path) in hosts else None
            for each in module.definitions if module and not module.is_test else ():
                if each.name in names and each.kind in ("function", "method", "field") and "local" not in each.traits:
                    namesakes[each.name].append(Namesake(each.id, path, each.kind != "function"))
        namesakes = {name: sorted(found) for name, found in namesakes.items()}
        self._is_changed |= namesakes != state.namesakes
        state.namesakes = namesakes


def _outline(module: Module) -> bytes:
    """A digest of all that a trial reads of a file without running one of its functions. It holds no line number."""
    functions = [each for each in module.definitions if each.kind in ("function", "method")]
    hidden = {number for each in functions for number in range(each.line + 1, each.end_line + 1)}
    lines = enumerate(module.source.lines, 1)
    kept = [line for number, line in lines if line and (number not in hidden or _GIVES_A_FIELD.search(line))]
    targets = [site.verdict.targets for site in module.bound.sites if site.line not in hidden]
    return digest(repr((kept, targets, [each.id for each in module.definitions])).encode())
