"""From a name in a string to a module or symbol of the project, by the paths of its files."""

import posixpath
import re

from edgewise.frameworks.rulebook import normalised
from edgewise.frameworks.trial import Trial

_WORD_START = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_SETTINGS = ("settings", "config", "configs", "configuration")


def modules_ending(trial: Trial, ending: str, here: str) -> list[str]:
    """The modules whose path, without its extension, ends so. The nearest comes first."""
    name = ending.rpartition("/")[2]
    if not name:
        return []
    trial.findings.keys += name, f"{name}/"
    fitting = [path for path in trial.sources.ending_in(ending) if trial.sources.families[path] == trial.root.family]
    if len(fitting) > 1:
        fitting.sort(key=lambda path: (-len(posixpath.commonpath([path, here])), len(path), path))
    return fitting


def symbol_named(trial: Trial, dotted: str, here: str | None = None) -> str | None:
    """The id for `package.module.name`. A package offers what its modules define."""
    outer, _, name = dotted.replace(":", ".").rpartition(".")
    for module in modules_ending(trial, outer.replace(".", "/"), here or trial.root.path):
        folder, _, file_name = module.rpartition("/")
        inside = trial.files(f"{folder.rpartition('/')[2]}/") if file_name.startswith("__init__") else []
        for path in (module, *(each for each in inside if each.rpartition("/")[0] == folder)):
            if trial.has_symbol(f"{path}::{name}"):
                return f"{path}::{name}"
    return None


def class_named(trial: Trial, name: str, here: str) -> str | None:
    """The id of a class that has a file of its own: `Admin/FishPond` in `Admin/FishPond.*` or `admin/fish_pond.*`."""
    names = re.split("[./]", normalised(name))
    snake = [_WORD_START.sub("_", each).lower() for each in names]
    for ending in (names[-2:], snake, names[-1:]):
        paths = modules_ending(trial, "/".join(ending), here)
        for path in sorted(paths, key=lambda each: each.count("/")):
            for definition in trial.consult(path).definitions:
                if definition.kind == "class" and definition.name.rpartition(":")[2] == names[-1]:
                    return definition.id
    return None


def settings_named(trial: Trial, name: str) -> list[str]:
    """The constants of a name in files of settings, other than the tests'."""
    paths = sorted({path for key in _SETTINGS for path in (*trial.files(key), *trial.files(f"{key}/"))})
    modules = [trial.consult(path) for path in paths if "test" not in path.rpartition("/")[2]]
    return [each.id for module in modules if not module.is_test for each in module.definitions if each.name == name]
