"""The rules of the models that are at work in one family of languages, by the names that they match."""

from collections import defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import Literal, NamedTuple

from edgewise.frameworks.models import Model, Rule

Occasion = Literal["call", "read", "base", "type", "variable"]
_OCCASIONS: tuple[Occasion, ...] = ("call", "read", "base", "type", "variable")

ANY_NAME = "*"


class Match(NamedTuple):
    model: Model
    rule: Rule


def last_name(dotted: str) -> str:
    return dotted.rpartition(".")[2].rpartition("/")[2]


def normalised(dotted: str) -> str:
    return dotted.replace("::", ".").replace("\\", ".").removeprefix("node:")


def _building_rules(model: Model) -> list[Rule]:
    routing = [rule for rule in model.rule if rule.route or rule.mount or rule.app]
    kinds = {kind for rule in routing for kind in rule.on}
    return routing + [rule for rule in model.rule if rule.makes in kinds]


class Rulebook:
    """`names` are all that a rule matches. `starters` are the calls and bases for which code is worth running, and
    `hints` the names for which it is if layer 1 left something open nearby. `builders` make routers, or add to them.
    """

    def __init__(self, models: Sequence[Model]) -> None:
        self.models = models
        self._rules: dict[tuple[Occasion, str], list[tuple[str, Match]]] = defaultdict(list)
        self._stand_ins = [Match(model, rule) for model in models for rule in model.rule if rule.named]
        self.starters: set[str] = set()
        self.hints: set[str] = set()
        for match in (Match(model, rule) for model in models for rule in model.rule):
            for occasion in _OCCASIONS:
                for name in getattr(match.rule, occasion):
                    self._rules[occasion, last_name(name)].append((name, match))
                    if match.rule.has_effects and match.rule.starts:
                        self.starters.add(last_name(name))
                    elif occasion == "read" or (occasion == "call" and match.rule.gives and not match.rule.on):
                        self.hints.add(last_name(name))
        self.builders = {last_name(name) for model in models for rule in _building_rules(model) for name in rule.call}
        self.settings = {name for model in models for name in model.settings}
        self.takes_any_call = ANY_NAME in self.starters
        self.names = {name for _, name in self._rules}
        # The same few questions are asked at every call.
        self.for_library = cache(self._for_library)
        self.for_kind = cache(self._for_kind)
        self.anywhere = cache(self._anywhere)
        self.stand_ins = cache(self._stand_ins_named)

    def _for_library(self, occasion: Occasion, dotted: str, *, in_project: bool = False) -> Sequence[Match]:
        """A name that nothing declares starts with a dot, and may be any library's."""
        found = []
        for name, match in self._rules.get((occasion, last_name(dotted)), ()):
            if match.rule.on or not (dotted == name or dotted.endswith((f".{name}", f"/{name}"))):
                continue
            is_its_own = match.model.provides(dotted) or dotted.startswith(".")
            if is_its_own and (match.model.in_project or not in_project):
                found.append(match)
        return found

    def _for_kind(self, occasion: Occasion, kind: str, name: str) -> Sequence[Match]:
        found = (match for _, match in self._rules.get((occasion, name), ()))
        return [match for match in found if kind in map(match.model.kind, match.rule.on)]

    def _anywhere(self, occasion: Occasion, name: str) -> Sequence[Match]:
        return [match for _, match in self._rules.get((occasion, name), ()) if match.rule.anywhere]

    def for_variable(self, name: str) -> list[Match]:
        return [match for _, match in self._rules.get(("variable", name), ())]

    def _stand_ins_named(self, receiver_name: str, called: str) -> Sequence[Match]:
        """The rules by which an unknown receiver is taken for a kind of object, from its name."""
        return [
            match
            for match in self._stand_ins
            if any(fnmatchcase(receiver_name, pattern) for pattern in match.rule.named)
            and self.for_kind("call", match.model.kind(match.rule.makes), called)
        ]
