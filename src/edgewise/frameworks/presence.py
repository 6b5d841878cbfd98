"""Which models are at work in a project: those whose framework it uses."""

import re
from collections.abc import Iterator, Mapping, Sequence

from edgewise.frameworks.models import Model
from edgewise.frameworks.sources import Module, Sources

_BEFORE_A_PACKAGE = re.compile(r"""(?:\b(?:import|from|use|using|static)\s+\\?|["'])$""")
_AFTER_A_PACKAGE = re.compile(r"""[\s./:\\"';]""")
_SAMPLED_FILES = 5


def mentions(module: Module, models: Sequence[Model]) -> Iterator[tuple[str, int]]:
    """The models whose framework a file seems to use, each with the line of an import, or 0 for another sign."""
    text = module.source.text
    for model in models:
        if any(sign in text for sign in model.signs):
            yield model.name, 0
        elif starts := [at for package in model.packages if (at := _imported_at(text, package)) >= 0]:
            yield model.name, text.count("\n", 0, min(starts)) + 1


def _imported_at(text: str, package: str) -> int:
    at = text.find(package)
    while at >= 0:
        if _BEFORE_A_PACKAGE.search(text, max(0, at - 16), at) and _AFTER_A_PACKAGE.match(text, at + len(package)):
            return at
        at = text.find(package, at + 1)
    return -1


def is_at_work(model: Model, mentioned: Mapping[str, int], sources: Sources) -> bool:
    """A framework's own repository imports it too, and is no application of it."""
    for path in sorted(mentioned)[:_SAMPLED_FILES]:
        if model.in_project or not mentioned[path]:
            return True
        imports = [s for s in sources.module(path).bound.sites if s.kind == "import" and s.line >= mentioned[path]]
        if imports and not imports[0].verdict.in_project:
            return True
    return False
