"""Strings that name something of the project: a dotted path, as in settings, or a template."""

import re
from fnmatch import fnmatchcase

from edgewise.frameworks.models import Model, Templates
from edgewise.frameworks.naming import symbol_named
from edgewise.frameworks.templates import templates_named
from edgewise.frameworks.trial import Trial

_DOTTED = re.compile(r"""(["'])([A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+)\1""")
_FILE_NAME = re.compile(r"""(["'])([\w./-]+\.\w{2,6})\1""")


def link_strings(trial: Trial) -> None:
    for model in trial.rules.models:
        if model.dotted_strings:
            _link_dotted(trial, model)
        if model.templates:
            _link_templates(trial, model, model.templates)


def _link_dotted(trial: Trial, model: Model) -> None:
    source = trial.root.source
    targets: dict[str, str | None] = {}
    for found in _DOTTED.finditer(source.text):
        outer, _, name = found[2].rpartition(".")
        if found[2] not in targets:
            spellings = (each.format(outer=outer, name=name) for each in model.dotted_strings)
            targets[found[2]] = next(filter(None, (symbol_named(trial, each) for each in spellings)), None)
        if target := targets[found[2]]:
            spot = trial.spot(trial.root.place_at(found.end(2) - len(name)), name, model.name)
            trial.link("reference", spot, target, model)


def _link_templates(trial: Trial, model: Model, templates: Templates) -> None:
    for found in _FILE_NAME.finditer(trial.root.source.text):
        if any(fnmatchcase(f"/{templates.folder}/{found[2]}", each) for each in templates.paths):
            for path in templates_named(trial, found[2], templates):
                spot = trial.spot(trial.root.place_at(found.start(2)), found[2], model.name)
                trial.link("dispatch", spot, path, model)
