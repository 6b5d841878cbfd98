"""Runs the models over one file. Only the functions with a line that may matter to a framework are run."""

import contextlib
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase

from edgewise.frameworks.evaluation import Evaluation
from edgewise.frameworks.findings import Findings, Order, code_of
from edgewise.frameworks.firing import Firing
from edgewise.frameworks.models import Convention, Model, Rule
from edgewise.frameworks.rulebook import Match, Rulebook
from edgewise.frameworks.settings import link_settings
from edgewise.frameworks.sources import Lines, Sources, is_among, is_markup
from edgewise.frameworks.strings import link_strings
from edgewise.frameworks.templates import survey_template
from edgewise.frameworks.trial import ExhaustedError, Trial
from edgewise.frameworks.triggers import wanted_lines
from edgewise.frameworks.values import File, Invocation
from edgewise.store.codes import packed_codes


class Surveyor:
    def __init__(self, sources: Sources, models: Mapping[str, Model], order: Order) -> None:
        self.order = order
        self._sources = sources
        self._sought = frozenset(order.sought)
        self._models = [models[name] for name in order.at_work]
        families = {family for model in self._models for family in model.languages}
        self._rules = {each: Rulebook([m for m in self._models if each in m.languages]) for each in families}

    def findings(self, path: str) -> Findings:
        self._sources.make_room()
        family = self._sources.families[path]
        for model in self._models if is_markup(path, family) else ():
            if model.templates and is_among(path, model.templates.paths):
                return survey_template(self._sources, model, model.templates, path)
        if family not in self._rules:
            return Findings()
        return _survey(self._sources, self._rules[family], path, self._sought)


def _survey(sources: Sources, rules: Rulebook, path: str, sought: frozenset[str]) -> Findings:
    module = sources.in_passing(path)
    trial = Trial(sources, rules, module, sought)
    lines = Lines(wanted_lines(trial))
    conventions = [(m, each) for m in rules.models for each in m.convention if is_among(path, each.paths)]

    evaluation = Evaluation(trial, lines)
    link_settings(trial)
    with _noting(ExhaustedError, trial):
        for model, convention in conventions:
            _apply(evaluation, model, convention)
        link_strings(trial)
        with _noting(RecursionError, trial):
            if lines:
                evaluation.module_scope(path)
        # The list grows as nested functions are met.
        for definition in evaluation.waiting:
            with _noting(RecursionError, trial):
                evaluation.run_waiting(definition)
    found = _without_repeats(trial.findings)
    found.asked = packed_codes(map(code_of, trial.asked))
    found.in_test = found.published() != Findings() and module.is_test
    return found


@contextlib.contextmanager
def _noting(limit: type[Exception], trial: Trial) -> Iterator[None]:
    """A limit ends the block, and the findings say so."""
    try:
        yield
    except limit:
        trial.findings.is_cut_short = True


def _apply(evaluation: Evaluation, model: Model, convention: Convention) -> None:
    trial = evaluation.trial
    module = trial.root
    trial.findings.entries += [
        each.id
        for each in module.definitions[1:]
        if any(fnmatchcase(each.qualified_name, pattern) for pattern in convention.entries)
    ]
    if not convention.route:
        return
    call = Invocation(evaluation.module_scope(module.path), (1, 1), "", "")
    firing = Firing(evaluation, evaluation.classes, Match(model, Rule(route=convention.route)), call)
    *folders, name = f"/{module.path}".rpartition(f"/{convention.under}/")[2].split("/")
    # A folder in brackets or after an @ only groups files.
    shown = [folder for folder in folders if not folder.startswith(("(", "@"))]
    firing.names |= {"module": File(module.path), "folder": "/".join(shown), "stem": name.rpartition(".")[0]}
    firing.run()


def _without_repeats(findings: Findings) -> Findings:
    for name in findings.__struct_fields__:
        if isinstance(found := getattr(findings, name), list):
            setattr(findings, name, list(dict.fromkeys(found)))
    return findings
