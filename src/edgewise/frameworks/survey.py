"""Runs the models over one file. Only the functions with a line that may matter to a framework are run."""

import contextlib
import re
from bisect import bisect_left
from collections.abc import Container, Iterator
from fnmatch import fnmatchcase

from edgewise.binding.sites import Site
from edgewise.frameworks.evaluation import Evaluation
from edgewise.frameworks.findings import Findings
from edgewise.frameworks.firing import Firing
from edgewise.frameworks.models import Convention, Model, Rule
from edgewise.frameworks.rulebook import Match, Rulebook, last_name, normalised
from edgewise.frameworks.sources import Module, Sources
from edgewise.frameworks.strings import link_strings
from edgewise.frameworks.trial import ExhaustedError, Trial, is_open
from edgewise.frameworks.values import File, Invocation

# Everyday code has these names too, so such a call counts only on a line that looks like a route or a request.
_EVERYDAY = re.compile(
    "get|post|put|patch|delete|head|options|all|use|route|request|send|register|connect|invoke|open|match|group|handle"
    "|mount|merge|nest|any|name|command|apply|s|si|map|scope|root|member|collection|emit|stream|forward|task|action",
    re.IGNORECASE,
)
_TELLING = re.compile(
    r"""["'`}]/|://|^\s*[@\[.]|client|route|app\b|api|http|axios|url|server|runner|signal|sender|\($""", re.IGNORECASE
)


def survey(sources: Sources, rules: Rulebook, path: str, sought: Container[str]) -> Findings:
    module = sources.module(path)
    trial = Trial(sources, rules, module, sought)
    lines = sorted({*_wanted_lines(module, rules, sought)})
    conventions = [(m, each) for m in rules.models for each in m.convention if _is_among(path, each.paths)]

    def is_wanted(first: int, last: int) -> bool:
        at = bisect_left(lines, first)
        return at < len(lines) and lines[at] <= last

    evaluation = Evaluation(trial, is_wanted)
    with contextlib.suppress(ExhaustedError):
        for model, convention in conventions:
            _apply(evaluation, model, convention)
        link_strings(trial)
        with contextlib.suppress(RecursionError):
            if lines:
                evaluation.module_scope(path)
        # The list grows as nested functions are met.
        for definition in evaluation.waiting:
            with contextlib.suppress(RecursionError):
                evaluation.run_waiting(definition)
    return _without_repeats(trial.findings)


def _wanted_lines(module: Module, rules: Rulebook, sought: Container[str]) -> Iterator[int]:
    open_lines = []
    for site in module.bound.sites:
        targets = site.verdict.targets
        if site.kind == "import":
            continue
        if (
            (targets and targets[0] in sought)
            or _starts(site, module, rules)
            or (rules.takes_any_call and site.kind == "call" and site.verdict.outcome != "resolved")
        ):
            yield site.line
        elif is_open(site):
            open_lines.append(site.line)
    words = [word for model in rules.models for word in model.words]
    yield from _lines_with(module, words)
    for line in _lines_with(module, sorted(rules.hints)) if open_lines else ():
        around = module.around(line)
        at = bisect_left(open_lines, line)
        if at < len(open_lines) and open_lines[at] <= around.end_line:
            yield line
    for model in rules.models:
        if model.injection and _is_among(module.path, model.injection.paths):
            yield from (each.line for each in module.definitions if each.parameters)
    for definition in module.definitions:
        if definition.name in rules.starters and definition.kind in ("variable", "constant"):
            yield definition.line


def _starts(site: Site, module: Module, rules: Rulebook) -> bool:
    verdict = site.verdict
    outside = normalised(verdict.targets[0]) if verdict.targets and not verdict.in_project else ""
    if site.name not in rules.starters and last_name(outside) not in rules.starters:
        return False
    if not _EVERYDAY.fullmatch(site.name) or any(model.provides(outside) for model in rules.models):
        return True
    return verdict.evidence != "builtin" and bool(_TELLING.search(module.source.lines[site.line - 1]))


def _lines_with(module: Module, words: list[str]) -> Iterator[int]:
    if present := [word for word in words if word in module.source.text]:
        yield from (n for n, line in enumerate(module.source.lines, 1) if any(word in line for word in present))


def _is_among(path: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(f"/{path}", pattern) for pattern in patterns)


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
