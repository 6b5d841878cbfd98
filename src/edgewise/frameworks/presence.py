"""Which models are at work in a project: those whose framework it uses."""

import re
from collections.abc import Iterator, Mapping, Sequence

from edgewise.frameworks.models import Model
from edgewise.frameworks.rulebook import last_name, normalised
from edgewise.frameworks.sources import Module, Sources, is_among

_BEFORE_A_PACKAGE = re.compile(r"""(?:\b(?:import|from|use|using|static)\s+\\?|["'])$""")
_AFTER_A_PACKAGE = re.compile(r"""[\s./:\\"';]""")
_SAMPLED_FILES = 12


def mentions(module: Module, models: Sequence[Model]) -> Iterator[tuple[str, bool]]:
    """The models whose framework a file seems to use, each with whether that is by a sign and no import."""
    text = module.source.text
    for model in models:
        if any(sign in text for sign in model.signs) or is_among(module.path, model.sign_paths):
            yield model.name, True
        elif any(_is_imported(text, package) for package in model.packages):
            yield model.name, False


def seems_to_listen(module: Module, model: Model) -> bool:
    """Whether a file may subscribe to a topic, which makes that sought. A wrong guess only costs time."""
    rules = (rule for rule in model.rule if any(action.topic for action in rule.listen))
    names = (last_name(name) for rule in rules for name in rule.call)
    return any(f"{name}(" in module.source.text or f"@{name}" in module.source.text for name in names)


def _is_imported(text: str, package: str) -> bool:
    at = text.find(package)
    while at >= 0:
        if _BEFORE_A_PACKAGE.search(text, max(0, at - 16), at) and _AFTER_A_PACKAGE.match(text, at + len(package)):
            return True
        at = text.find(package, at + 1)
    return False


def is_at_work(model: Model, mentioned: Mapping[str, bool], sources: Sources) -> bool:
    """A framework's own repository imports it too, and is no application of it."""
    for path in sorted(mentioned)[:_SAMPLED_FILES]:
        if model.in_project or mentioned[path]:
            return True
        imports = (site.verdict for site in sources.glance(path).bound.sites if site.kind == "import")
        if any(not each.in_project and model.provides(normalised("".join(each.targets))) for each in imports):
            return True
    return False
