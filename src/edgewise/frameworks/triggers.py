"""The lines that may matter to a framework, told from layer 1's sites without parsing anything."""

import re
from collections.abc import Container, Iterable, Iterator
from functools import cache

from edgewise.binding.sites import Site
from edgewise.frameworks.rulebook import Rulebook, last_name, normalised
from edgewise.frameworks.sources import Lines, Module, is_among
from edgewise.frameworks.trial import Trial

# Everyday code has these names too, so such a call counts only on a line that looks like a route or a request.
_EVERYDAY = re.compile(
    "get|post|put|patch|delete|head|options|all|use|route|request|send|register|connect|invoke|open|match|group|handle"
    "|mount|merge|nest|any|name|command|apply|s|si|map|scope|root|member|collection|emit|stream|forward|task|action",
    re.IGNORECASE,
)
_TELLING = re.compile(
    r"""["'`}]/|://|^\s*[@\[.]|client|route|app\b|api|http|axios|url|server|runner|signal|sender|\($""", re.IGNORECASE
)


def routing_lines(module: Module, rules: Rulebook) -> Lines:
    """Where a file makes routers, or declares and mounts something on them."""
    return Lines(site.line for site in _starting(module, rules, rules.builders))


def is_open(site: Site | None) -> bool:
    """Whether layer 1 could not tell a site's target, though the project has something of its name."""
    if site is None or site.verdict.outcome == "resolved" or site.verdict.evidence == "foreign-name":
        return False
    return site.verdict.outcome == "ambiguous" or not site.verdict.targets


def wanted_lines(trial: Trial) -> Iterator[int]:
    module, rules = trial.root, trial.rules
    sites = [site for site in module.bound.sites if site.kind != "import"]
    sought = trial.sought_among({site.verdict.targets[0] for site in sites if site.verdict.targets})
    wanted = [site for site in _starting(module, rules, rules.starters) if site.kind != "import"]
    if sought:
        wanted += [site for site in sites if site.verdict.targets and site.verdict.targets[0] in sought]
    if rules.takes_any_call:
        wanted += [site for site in sites if site.kind == "call" and site.verdict.outcome != "resolved"]
    yield from (site.line for site in wanted)
    yield from _lines_with(module, [word for model in rules.models for word in model.words])
    if hinted := list(_lines_with(module, rules.hints)):
        taken = set(map(id, wanted))
        doubtful = Lines(site.line for site in sites if is_open(site) and id(site) not in taken)
        yield from (line for line in hinted if doubtful.any_within(line, module.around(line).end_line))
    for model in rules.models:
        if model.injection and is_among(module.path, model.injection.paths):
            yield from (each.line for each in module.definitions if each.parameters)
    for definition in module.definitions:
        if definition.name in rules.starters and definition.kind in ("variable", "constant"):
            yield definition.line


def _starting(module: Module, rules: Rulebook, names: Container[str]) -> Iterator[Site]:
    """The sites that have one of some names, or that are bound to a library's of such a name under another."""
    is_telling = cache(lambda line: _TELLING.search(module.source.lines[line - 1]))
    for site in module.bound.sites:
        verdict = site.verdict
        target = verdict.targets[0] if verdict.targets and not verdict.in_project else ""
        if site.name not in names and (not target or target.endswith(site.name) or last_name(target) not in names):
            continue
        if (
            not _EVERYDAY.fullmatch(site.name)
            or (target and any(model.provides(normalised(target)) for model in rules.models))
            or (verdict.evidence != "builtin" and is_telling(site.line))
        ):
            yield site


def _lines_with(module: Module, words: Iterable[str]) -> Iterator[int]:
    text = module.source.text
    for word in words:
        line, counted, at = 1, 0, text.find(word)
        while at >= 0:
            line += text.count("\n", counted, at)
            yield line
            counted, at = at, text.find(word, at + 1)
