"""A project's own models, checked before they are used."""

from collections.abc import Sequence
from inspect import signature
from pathlib import Path

from edgewise.errors import EdgewiseError
from edgewise.frameworks.formulas import calls_in
from edgewise.frameworks.models import Model, read_model
from edgewise.frameworks.vocabulary import FUNCTIONS
from edgewise.workspace.source import UnreadableError, read_source


def own_models(root: Path, paths: Sequence[str]) -> dict[str, Model]:
    """A project's own model is named after its file, and replaces a shipped one of that name."""
    models = {}
    for path in paths:
        try:
            model = read_model(Path(path).stem, read_source(root, path).text, path)
        except UnreadableError as error:
            raise EdgewiseError(f"{path}, which the setting `frameworks` names, {error}") from error
        check_formulas(model, path)
        model.in_project = True
        models[model.name] = model
    return models


def check_formulas(model: Model, origin: str) -> None:
    for formula in model.formulas():
        try:
            calls = calls_in(formula)
        except EdgewiseError as error:
            raise EdgewiseError(f"{origin}: {error}") from error
        for name, count in calls:
            if name not in FUNCTIONS:
                raise EdgewiseError(f"{origin}: there is no function {name}; there are {', '.join(sorted(FUNCTIONS))}")
            if count != (wanted := len(signature(FUNCTIONS[name]).parameters) - 1):
                raise EdgewiseError(f"{origin}: in {formula!r}, {name} takes {wanted} and is given {count} arguments")
