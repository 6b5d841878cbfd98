"""Chooses among the declarations of one name, which may stand in different files and under different conditions."""

import re

from msgspec.structs import replace

from edgewise.binding.sites import Verdict, external, ranked, resolved, unaccounted, unresolved
from edgewise.languages.c import shapes
from edgewise.languages.c.conditions import is_foreign
from edgewise.languages.c.index import is_unusual
from edgewise.languages.c.library import is_standard_name
from edgewise.languages.c.shapes import Entry, Guard
from edgewise.languages.c.view import INACTIVE, MACROS, View
from edgewise.syntax.facts import path_of

TYPES = ("class", "enum", "alias")
_FUNCTIONS = ("function", "constructor")
_OTHER_KINDS = (*_FUNCTIONS, *MACROS, "setting", "variable")
_FOR_OTHER_SYSTEMS = re.compile(r"HAVE_|\b_*(?:STDC|GNUC)|\bNO_|\bNEED_")
_NEVER_ASKED = frozenset(("field-value", "local-value", "variable-value", "several-bodies"))
_FOR_AN_EARLIER_FILE = 0.1

_Odds = dict[Entry, float]


class Choices:
    def __init__(self, view: View) -> None:
        self._view = view

    def foreign(self, name: str) -> Verdict:
        """For a name that the project does not declare. It may come from a header that nothing accounts for."""
        is_standard = name.startswith("std::") or is_standard_name(name)
        return unaccounted(name) if self._view.lacks_header and not is_standard else external("foreign-name", name)

    def macro(self, name: str, line: int, kinds: tuple[str, ...] = MACROS) -> Verdict | None:
        """The verdict on a name in C++, if a macro may have taken it."""
        view = self._view
        here = view.guard(line)
        macros = [entry for entry in view.macros(name, line, here) if entry.kind in kinds]
        is_in_force = any(view.odds(entry.guard, here) == 1 for entry in macros)
        return self.choose(macros, here) if is_in_force or (macros and name.isupper()) else None

    def choose(self, found: list[Entry], here: Guard, evidence: str | None = None) -> Verdict:
        """Among the visible declarations of one thing. `evidence` None goes by the file."""
        view, best = self._view, found[0]
        if (
            len(found) == 1
            and best.id
            and not best.guard
            and (best.kind not in _FUNCTIONS or best.flags & shapes.HAS_BODY)
        ):
            return resolved(evidence or self._by_file(best), best.id)
        odds = {entry: view.odds(entry.guard, here) for entry in found}
        if len(found) > 1:
            odds = self._without_hidden(odds, here)
        weights: dict[str, float] = {}
        for entry, weight in odds.items():
            for target, share in view.bodies(entry).items():
                weights[target] = max(weights.get(target, 0), weight * share)
        # An `extern` variable has no symbol.
        weights.pop("", None)
        if not weights:
            return unresolved("undefined-name")
        verdict = self._among_targets(odds, weights, here, evidence)
        for entry in odds:
            is_linked_elsewhere = entry.kind == "function" and not entry.flags & (shapes.HAS_BODY | shapes.INTERNAL)
            if is_linked_elsewhere and "function" in view.left_out(entry):
                return _capped(verdict, "several-bodies")
        return verdict

    def _among_targets(self, odds: _Odds, weights: dict[str, float], here: Guard, evidence: str | None) -> Verdict:
        best = max(odds, key=odds.__getitem__)
        if odds[best] < 1 and self._is_stand_in(best, here):
            return ranked("inactive-definition", weights, 3 * INACTIVE)
        if len(weights) > 1:
            is_in_sight = all(path_of(target) in self._view.paths for target in weights)
            return ranked("conditional-definition" if is_in_sight or len(odds) > 1 else "several-bodies", weights)
        return resolved(
            "fallback-definition" if self._is_fallback(best, here) else evidence or self._by_file(best), *weights
        )

    def _by_file(self, entry: Entry) -> str:
        return "scope" if entry.path == self._view.path else "import"

    def _is_stand_in(self, inactive: Entry, here: Guard) -> bool:
        """Live code that calls what only an unused branch defines gets it from a library."""
        replaces_function = inactive.kind in MACROS and not inactive.name.isupper() and self._view.odds(here) == 1
        return replaces_function or _is_for_other_systems(inactive, inactive.id in self._view.bodies(inactive))

    def _is_fallback(self, entry: Entry, here: Guard) -> bool:
        if entry.id not in self._view.bodies(entry) or all(clause in here for clause in entry.guard):
            return False
        # A prototype under a condition is likely to declare a library's function for the systems that do not.
        is_prototype = entry.kind in _FUNCTIONS and not entry.flags & (shapes.HAS_BODY | shapes.MEMBER)
        return is_prototype or any("HAVE_" in clause or f"({entry.name})" in clause for clause in entry.guard)

    def _without_hidden(self, odds: _Odds, here: Guard) -> _Odds:
        """A macro hides a function, and this file's own definition those of other files."""
        odds = {entry: weight for entry, weight in odds.items() if weight} or odds
        in_force = [entry for entry, weight in odds.items() if weight == 1]
        if macros := [entry for entry in in_force if _is_macro(entry)]:
            return self._among_macros(odds, macros, here)
        if in_force:
            # Such a macro only renames the thing in some builds.
            odds = {entry: weight for entry, weight in odds.items() if entry.kind != "word-macro"}
        own = [entry for entry in odds if entry.path == self._view.path and entry.id and _always_holds(entry, here)]
        return {own[0]: 1.0} if own and not any(map(_is_macro, odds)) else odds

    def _among_macros(self, odds: _Odds, in_force: list[Entry], here: Guard) -> _Odds:
        """A definition hides its fallback, and the file that is read last those before it."""
        paths = {entry.path for entry in in_force if not entry.flags & shapes.FALLBACK}
        if paths:
            odds = {
                entry: weight * (INACTIVE if entry.flags & shapes.FALLBACK else 1) for entry, weight in odds.items()
            }
        odds = {entry: weight * (1 if _is_macro(entry) else INACTIVE) for entry, weight in odds.items()}
        if len(paths) > 1:
            last = max(sorted(paths), key=lambda path: self._view.reading_order.get(path, -1))
            return {
                entry: weight * (1 if entry.path == last else _FOR_AN_EARLIER_FILE) for entry, weight in odds.items()
            }
        certain = [entry for entry in in_force if _always_holds(entry, here)]
        own = [entry for entry in certain if entry.path == self._view.path]
        return dict.fromkeys(own or certain, 1.0) if certain else odds

    def weigh(self, unseen: _Odds) -> Verdict:
        """Among declarations that no include is seen to lead to."""
        verdict, first = self._weigh(unseen), next(iter(unseen))
        rivals = TYPES if first.kind in TYPES else _OTHER_KINDS
        return verdict if self._view.left_out(first).isdisjoint(rivals) else _capped(verdict, "nearest-definition")

    def _weigh(self, unseen: _Odds) -> Verdict:
        view, weights = self._view, dict[str, float]()
        has_body = any(entry.flags & shapes.HAS_BODY and not entry.flags & shapes.INTERNAL for entry in unseen)
        for entry, weight in unseen.items():
            is_prototype = entry.kind in _FUNCTIONS and not entry.flags & shapes.HAS_BODY
            for target, share in view.bodies(entry).items():
                weight_here = weight * share * (view.odds(entry.guard) or INACTIVE)
                if target and not (is_prototype and has_body and target == entry.id):
                    weights[target] = max(weights.get(target, 0), weight_here)
        best = next(iter(unseen))
        if is_unusual(view.path, best.path) and len(weights) == 1:
            return ranked("inactive-definition", weights, 1.0)
        if len(weights) == 1 and (view.odds(best.guard) == 1 or not _is_for_other_systems(best, True)):
            return resolved("only-definition", *weights)
        return ranked("nearest-definition", weights, 0.1)


def is_worth_asking(verdict: Verdict) -> bool:
    """A server names the variable that holds a function, and the prototype of one with several bodies."""
    return verdict.evidence not in _NEVER_ASKED


def _capped(verdict: Verdict, evidence: str) -> Verdict:
    """For a choice that left some definitions out. `evidence` replaces that of a verdict which seemed certain."""
    if verdict.outcome == "resolved":
        verdict = ranked(evidence, dict.fromkeys(verdict.targets, 1.0), elsewhere=1.0)
    return replace(verdict, capped=True)


def _is_for_other_systems(entry: Entry, is_defined_here: bool) -> bool:
    """Whether it may stand in for something that the usual platform has itself."""
    return any(is_foreign(clause) or (is_defined_here and _FOR_OTHER_SYSTEMS.search(clause)) for clause in entry.guard)


def _is_macro(entry: Entry) -> bool:
    return entry.kind in MACROS or entry.kind == "setting"


def _always_holds(entry: Entry, here: Guard) -> bool:
    return all(clause in here for clause in entry.guard)
