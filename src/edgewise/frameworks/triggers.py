"""The lines that may matter to a framework, told from layer 1's sites without parsing anything."""

import re
from collections.abc import Container, Iterator

from edgewise.binding.sites import Site
from edgewise.frameworks.rulebook import Rulebook, last_name, normalised
from edgewise.frameworks.sources import Lines, Module, is_among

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
    return Lines(site.line for site in module.bound.sites if _starts(site, module, rules, rules.builders))


def is_open(site: Site | None) -> bool:
    """Whether layer 1 could not tell a site's target, though the project has something of its name."""
    if site is None or site.verdict.outcome == "resolved" or site.verdict.evidence == "foreign-name":
        return False
    return site.verdict.outcome == "ambiguous" or not site.verdict.targets


def wanted_lines(module: Module, rules: Rulebook, sought: Container[str]) -> Iterator[int]:
    open_lines = []
    for site in module.bound.sites:
        targets = site.verdict.targets
        if site.kind == "import":
            continue
        if (
            (targets and targets[0] in sought)
            or _starts(site, module, rules, rules.starters)
            or (rules.takes_any_call and site.kind == "call" and site.verdict.outcome != "resolved")
        ):
            yield site.line
        elif is_open(site):
            open_lines.append(site.line)
    words = [word for model in rules.models for word in model.words]
    yield from _lines_with(module, words)
    doubtful = Lines(open_lines)
    for line in _lines_with(module, sorted(rules.hints)) if doubtful else ():
        if doubtful.any_within(line, module.around(line).end_line):
            yield line
    for model in rules.models:
        if model.injection and is_among(module.path, model.injection.paths):
            yield from (each.line for each in module.definitions if each.parameters)
    for definition in module.definitions:
        if definition.name in rules.starters and definition.kind in ("variable", "constant"):
            yield definition.line


def _starts(site: Site, module: Module, rules: Rulebook, names: Container[str]) -> bool:
    verdict = site.verdict
    target = verdict.targets[0] if verdict.targets and not verdict.in_project else ""
    if site.name not in names and (not target or target.endswith(site.name) or last_name(target) not in names):
        return False
    outside = normalised(target)
    if not _EVERYDAY.fullmatch(site.name) or any(model.provides(outside) for model in rules.models):
        return True
    return verdict.evidence != "builtin" and bool(_TELLING.search(module.source.lines[site.line - 1]))


def _lines_with(module: Module, words: list[str]) -> Iterator[int]:
    if present := [word for word in words if word in module.source.text]:
        yield from (n for n, line in enumerate(module.source.lines, 1) if any(word in line for word in present))
