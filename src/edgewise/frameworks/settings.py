"""The constants of a library's object that stand for the project's settings, as in Django's `settings.DEBUG`."""

from edgewise.binding.wiring import Link
from edgewise.frameworks.models import Model
from edgewise.frameworks.trial import Trial

_ONE_OF_SEVERAL = 0.75  # Which file of settings is in force is decided when the program starts.


def link_settings(trial: Trial) -> None:
    for model in trial.rules.models:
        if model.settings_object and model.settings_object.rpartition(".")[2] in trial.root.source.text:
            _link(trial, model)


def _link(trial: Trial, model: Model) -> None:
    for site in trial.root.bound.sites:
        if site.kind in ("read", "write") and site.verdict.targets == (f"{model.settings_object}.{site.name}",):
            constants = _constants(trial, site.name)
            confidence = model.confidence if len(constants) == 1 else _ONE_OF_SEVERAL
            place = site.line, site.column, site.name, site.source
            trial.findings.links += [
                Link(site.kind, *place, each, "resolved", confidence, model.name) for each in constants
            ]


def _constants(trial: Trial, name: str) -> list[str]:
    paths = sorted({*trial.files("settings"), *trial.files("settings/")})
    return [f"{path}::{name}" for path in paths if trial.has_symbol(f"{path}::{name}")]
