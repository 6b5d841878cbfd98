"""The names in `conventions.toml`, each list as something that a name can be looked up in."""

import fnmatch
import re
import tomllib
from pathlib import Path


class Names:
    def __init__(self, words: str) -> None:
        listed = words.split()
        self._exact = frozenset(word for word in listed if "*" not in word)
        patterns = "|".join(fnmatch.translate(word) for word in listed if "*" in word)
        self._pattern = re.compile(patterns) if patterns else None

    def __contains__(self, name: str) -> bool:
        return name in self._exact or (self._pattern is not None and self._pattern.match(name) is not None)


_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))

PLATFORM_MODULES = Names(_LISTS["platform_modules"])
COMMON_PACKAGES = Names(_LISTS["common_packages"])
GLOBAL_OBJECTS = Names("window globalThis self global")
GLOBALS = Names(_LISTS["globals"])
WRAPPERS = Names(_LISTS["wrappers"])
EAGER_METHODS = Names(_LISTS["eager_methods"])
INERT_CALLS = Names(_LISTS["inert_calls"])
STORING = Names(_LISTS["storing"])
TAKING = Names(_LISTS["taking"])
KEEPING = Names(_LISTS["keeping"])
LISTENING = Names(_LISTS["listening"])
EMITTING = Names(_LISTS["emitting"])
GLOBAL_PACKAGES: dict[str, str] = _LISTS["global_packages"]
