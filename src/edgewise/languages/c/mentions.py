"""Binds the names that were found by scanning: all of C, and what C++'s parser did not read."""

import re
from collections.abc import Callable, Iterator

from edgewise.binding.sites import Arguments, Site, SiteKind, Verdict, external, ranked, resolved, unresolved
from edgewise.languages.c import shapes
from edgewise.languages.c.conditions import is_foreign
from edgewise.languages.c.index import is_unusual
from edgewise.languages.c.shapes import BRACKETED_CALL, CALL, LOCAL_CALL, MEMBER_CALL, TAG, Entry, Guard, Passage
from edgewise.languages.c.view import INACTIVE, MACROS, View
from edgewise.syntax.facts import path_of

Ruling = tuple[SiteKind, Verdict] | None

_COUNTED = [Arguments(count) for count in range(16)]
_FUNCTIONS = ("function", "constructor")
_TYPES = ("class", "enum", "alias")
_CALLED = ("function", "macro", "word-macro", "variable", *_TYPES)
_NAMED = ("function", "word-macro", "variable", *_TYPES)
_FOR_OTHER_SYSTEMS = re.compile(r"HAVE_|\b_*(?:STDC|GNUC)|\bNO_|\bNEED_")
_HELD: dict[int, Ruling] = {
    MEMBER_CALL: ("call", unresolved("field-value")),
    LOCAL_CALL: ("call", unresolved("local-value")),
}
_NEVER_ASKED = frozenset(("field-value", "local-value", "variable-value", "several-bodies"))


class Mentions:
    """`guess` gives C++'s verdict on a call whose context is not known, from the name and whether it is a member's."""

    def __init__(self, view: View, guess: Callable[[str, bool, int], Verdict] | None) -> None:
        self._view = view
        self._guess = guess
        self._rulings: dict[tuple[int, str, Guard], Ruling] = {}

    def sites(self, passage: Passage) -> Iterator[Site]:
        view, rulings, source = self._view, self._rulings, passage.source
        is_guarded, own_macros = len(view.body.guards) > 1, view.body.macros
        for number, (form, name, line, column, count) in enumerate(passage.mentions):
            if form == shapes.PARAMETER or (form == shapes.WORD and not view.is_named(name)):
                continue
            is_handed = (
                form == shapes.WORD and number in passage.handed and view.calls_argument(*passage.handed[number])
            )
            form = CALL if is_handed else form
            here = view.guard(line) if is_guarded else ()
            if name in own_macros:
                is_itself = passage.in_macro and any(each == source for _, each in own_macros[name])
                form = BRACKETED_CALL if is_itself and form == CALL else form
                ruling = None if is_itself and form > BRACKETED_CALL else self._rule(form, name, here, line, passage)
            elif (form, name, here) in rulings:
                ruling = rulings[form, name, here]
            else:
                ruling = rulings[form, name, here] = self._rule(form, name, here, line, passage)
            if self._guess and form in (CALL, MEMBER_CALL) and not self._is_macro(ruling):
                verdict = self._only_function(name) if form == CALL else None
                ruling = "call", verdict or self._guess(name, form == MEMBER_CALL, count)
            elif self._guess and not ruling and form == shapes.WORD and (verdict := self._only_function(name)):
                ruling = "reference", verdict
            if ruling and not (is_handed and ruling[1].outcome in ("external", "unresolved")):
                kind, verdict = ruling
                arguments = _arguments(count, passage.in_macro) if kind == "call" else None
                # A server has nothing to say within a macro's definition, and takes `(name)` for the macro.
                ask = not passage.in_macro and form != BRACKETED_CALL and is_worth_asking(verdict)
                # Nor can it find a symbol for a struct that no file is seen to define.
                ask = ask and (kind, verdict.evidence) != ("type_ref", "foreign-name")
                yield Site(kind, line, column, name, source, verdict, arguments, ask=ask)

    def macro(self, name: str, line: int, kinds: tuple[str, ...] = MACROS) -> Verdict | None:
        """The verdict on a name in C++, if a macro may have taken it."""
        view = self._view
        here = view.guard(line)
        macros = [entry for entry in view.macros(name, line, here) if entry.kind in kinds]
        is_in_force = any(view.odds(entry.guard, here) == 1 for entry in macros)
        return self.choose(macros, here) if is_in_force or (macros and name.isupper()) else None

    def _only_function(self, name: str) -> Verdict | None:
        """Where the namespace around a name is not known, but only one function in sight has the name."""
        view = self._view
        entries = view.in_sight(name)
        if any(entry.kind != "function" or entry.flags & shapes.MEMBER for entry in entries):
            return None
        targets = {next(iter(view.bodies(entry))) for entry in entries}
        return resolved("only-definition", *targets) if len(targets) == 1 else None

    def _is_macro(self, ruling: Ruling) -> bool:
        targets = ruling[1].targets if ruling and ruling[1].outcome != "external" else ()
        name = targets[0].rpartition("::")[2].partition("#")[0] if targets else ""
        return bool(name) and any(
            e.kind in MACROS for e in self._view.seen(name) or self._view.unseen(name, (), MACROS)
        )

    def _rule(self, form: int, name: str, here: Guard, line: int, passage: Passage) -> Ruling:
        if form in _HELD:
            return _HELD[form]
        view, is_call = self._view, form in (CALL, BRACKETED_CALL)
        kinds = ("class", "enum") if form == TAG else _CALLED if form == CALL else _NAMED
        found = [e for e in view.seen(name) if e.kind in kinds and e.kind not in MACROS and _has_form(e, form)]
        if form != TAG and len(found) < len(view.seen(name)):
            found += [e for e in view.macros(name, None if passage.in_macro else line, here) if e.kind in kinds]
        if found:
            verdict = self.choose(found, here)
        else:
            unseen = {e: weight for e, weight in view.unseen(name, (), kinds).items() if _has_form(e, form)}
            found, verdict = self._from_afar(name, unseen, form, passage.in_macro)
        if not found:
            return ("call", verdict) if form == CALL else ("type_ref", verdict) if form == TAG else None
        best = next((entry for entry in found if verdict.targets[:1] == (entry.id,)), found[0])
        if best.kind in _TYPES:
            return "type_ref", verdict
        if best.kind == "variable":
            return ("call", unresolved("variable-value")) if is_call else None
        if best.kind == "word-macro" and not is_call and verdict.outcome == "external":
            return None
        return "call" if is_call else "reference", verdict

    def choose(self, found: list[Entry], here: Guard, evidence: str | None = None) -> Verdict:
        """Among the visible declarations of one thing, which may stand under different conditions."""
        view, best = self._view, found[0]
        if len(found) == 1 and not best.guard and (best.kind not in _FUNCTIONS or best.flags & shapes.HAS_BODY):
            return resolved(evidence or ("scope" if best.path == view.path else "import"), best.id)
        odds = {entry: view.odds(entry.guard, here) if entry.guard else 1.0 for entry in found}
        if len(found) > 1:
            odds = self._without_hidden(odds, here)
        weights: dict[str, float] = {}
        for entry, weight in odds.items():
            for target, share in view.bodies(entry).items():
                weights[target] = max(weights.get(target, 0), weight * share)
        best = max(odds, key=lambda entry: odds[entry])
        if best.id:
            weights.pop("", None)  # An `extern` variable, which has no symbol.
        is_defined_here = best.id in view.bodies(best)
        is_conditional = is_defined_here and any(clause not in here for clause in best.guard)
        # Live code that calls what only an unused branch defines gets it from a library.
        is_stand_in = best.kind in MACROS and not best.name.isupper()
        if odds[best] < 1 and (_is_for_other_systems(best, is_defined_here) or (is_stand_in and view.odds(here) == 1)):
            return ranked("inactive-definition", weights, 3 * INACTIVE)
        if len(weights) > 1:
            is_in_sight = all(path_of(target) in view.paths for target in weights)
            return ranked("conditional-definition" if is_in_sight or len(odds) > 1 else "several-bodies", weights)
        if is_conditional and any("HAVE_" in clause or f"({best.name})" in clause for clause in best.guard):
            return resolved("fallback-definition", *weights)
        if is_conditional and best.kind in _FUNCTIONS and not best.flags & (shapes.HAS_BODY | shapes.MEMBER):
            # It is likely to declare a library's function for the systems that do not.
            return resolved("fallback-definition", *weights)
        return resolved(evidence or ("scope" if best.path == view.path else "import"), *weights)

    def _without_hidden(self, odds: dict[Entry, float], here: Guard) -> dict[Entry, float]:
        """A macro hides a function, a definition its fallback, and this file's own those of other files."""
        odds = {entry: weight for entry, weight in odds.items() if weight} or odds
        in_force = [entry for entry, weight in odds.items() if weight == 1]
        if any(not entry.flags & shapes.FALLBACK and entry.kind in MACROS for entry in in_force):
            odds = {e: weight * (INACTIVE if e.flags & shapes.FALLBACK else 1) for e, weight in odds.items()}
        macros = [entry for entry in in_force if entry.kind in MACROS]
        if in_force and not macros:
            # Such a macro only renames the thing in some builds.
            odds = {entry: weight for entry, weight in odds.items() if entry.kind != "word-macro"}
        if macros:
            odds = {e: weight * (1 if e.kind in MACROS else INACTIVE) for e, weight in odds.items()}
        if len(paths := {entry.path for entry in macros if not entry.flags & shapes.FALLBACK}) > 1:
            last = max(sorted(paths), key=lambda path: self._view.reading_order.get(path, -1))
            return {entry: weight * (1 if entry.path == last else 0.1) for entry, weight in odds.items()}
        certain = [e for e in macros or odds if all(clause in here for clause in e.guard)]
        own = [entry for entry in certain if entry.path == self._view.path]
        if macros and certain:
            return dict.fromkeys(own or certain, 1.0)
        if own and not any(entry.kind in MACROS for entry in odds):
            return dict.fromkeys(own[:1], 1.0)
        return odds

    def _from_afar(
        self, name: str, unseen: dict[Entry, float], form: int, in_macro: bool
    ) -> tuple[list[Entry], Verdict]:
        """No visible file declares the name. Its header may be beyond sight, or be included by the includer."""
        view = self._view
        if not unseen:
            return [], external("foreign-name", name)
        if view.complete and not in_macro and not shapes.is_header(view.path) and form != TAG:
            # All its headers are known, so only a linker can still supply the name.
            linked = shapes.HAS_BODY | shapes.INTERNAL
            unseen = {e: w for e, w in unseen.items() if form == CALL and e.flags & linked == shapes.HAS_BODY}
            if not unseen:
                return [], external("outside-import", name)
        elif form == TAG and (in_headers := {e: w for e, w in unseen.items() if shapes.is_header(e.path)}):
            unseen = in_headers
        elif form == shapes.WORD and not any(shapes.is_header(entry.path) for entry in unseen):
            return [], external("outside-import", name)
        return list(unseen), self.weigh(unseen)

    def weigh(self, unseen: dict[Entry, float]) -> Verdict:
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


def _is_for_other_systems(entry: Entry, is_defined_here: bool) -> bool:
    """Whether it may stand in for something that the usual platform has itself."""
    return any(is_foreign(clause) or (is_defined_here and _FOR_OTHER_SYSTEMS.search(clause)) for clause in entry.guard)


def _has_form(entry: Entry, form: int) -> bool:
    return form == TAG or not entry.flags & shapes.TAG_ONLY


def _arguments(count: int, in_macro: bool) -> Arguments | None:
    if count < 0:
        return None
    # A macro's parameter may stand for several arguments.
    return Arguments(count, spread=in_macro) if in_macro or count >= len(_COUNTED) else _COUNTED[count]
