"""Verdicts on C++ calls: from the functions that lookup found, or else from the name alone."""

from functools import cache
from typing import NamedTuple

from edgewise.binding.namesakes import Namesake, Surroundings, examined, guess
from edgewise.binding.sites import Verdict, ranked, resolved, unresolved
from edgewise.languages.c import shapes
from edgewise.languages.c.choices import Choices
from edgewise.languages.c.conversions import Conversions, fits
from edgewise.languages.c.overloads import Choice, Overloads, Values
from edgewise.languages.c.scopes import Found, Scopes
from edgewise.languages.c.shapes import Entry, Guard, Scope, words
from edgewise.languages.c.values import DOUBTFUL, INFERRED, Value
from edgewise.languages.c.view import View

_MOST_NAMESAKES = 200
_STANDARD_MEMBERS = words(
    """size empty begin end data clear find insert erase append push_back pop_back get reset swap length compare
    front back at count str c_str substr resize reserve assign push pop top release lock unlock read write"""
)


class Called(NamedTuple):
    """`function` is the likeliest."""

    verdict: Verdict
    result: Value | None
    function: Entry


class Calls:
    """Each result is kept, so that a call costs the same however many overloads there are."""

    def __init__(self, view: View, scopes: Scopes, choices: Choices) -> None:
        self._view, self._scopes, self._choices = view, scopes, choices
        self._conversions = Conversions(scopes)
        self._all_namesakes = cache(self._read_namesakes)
        self.overloads = cache(self._overloads)
        self.constructors = cache(self._constructors)
        self.call = cache(self._call)
        self.by_name = cache(self._by_name)
        self.field_by_name = cache(self._field_by_name)
        self._associated = cache(self._with_namespaces)

    def _overloads(self, found: Found) -> Overloads:
        return Overloads(
            self._scopes,
            self._conversions,
            [(entry, found.owner) for entry in found.entries if entry.kind == "function"],
        )

    def _constructors(self, made: Value) -> Overloads:
        return Overloads(self._scopes, self._conversions, self._scopes.constructors(made))

    def with_associated(self, found: Found, name: str, arguments: Values) -> Found:
        """Argument-dependent lookup."""
        if not found.kinds <= {"function"}:
            return found
        types = [each for argument in arguments if argument for each in (argument, *argument.arguments) if each]
        types += [base for each in types for base in self._scopes.ancestors(each)]
        scopes = dict.fromkeys(self._scopes.namespace_of(each.head) for each in types if isinstance(each.head, Entry))
        return self._associated(found, name, tuple(scopes)) if scopes else found

    def _with_namespaces(self, found: Found, name: str, scopes: tuple[Scope, ...]) -> Found:
        more = [entry for scope in scopes for entry in self._view.seen(name, scope) if entry.kind == "function"]
        return Found(list(dict.fromkeys(([] if found.unseen else found.entries) + more))) if more else found

    def _call(
        self,
        overloads: Overloads,
        arguments: Values,
        evidence: str | None,
        here: Guard,
        const: bool = False,
        given: Values = (),
    ) -> Called:
        """`evidence` None goes by the file."""
        choice = overloads.choose(arguments, const, given)
        if not choice.forms:
            verdict = self._among(Choice([([each], 1.0) for each in overloads.candidates]), "misfit", here)
            return Called(verdict, None, overloads.candidates[0][0])
        form = max(choice.forms, key=lambda each: each[1])[0]
        if len(choice.forms) > 1:
            verdict = self._among(choice, "overload-guess", here)
        elif evidence == "doubtful-type":
            verdict = self._among(choice, evidence, here)
        else:
            verdict = self._choices.choose(
                [entry for entry, _ in form], here, "overload" if choice.by_types else evidence
            )
        result = self._result(*form[0], arguments, given)
        results = (self._result(*each[0], arguments, given) for each, _ in choice.forms if each is not form)
        if result and not all(each and each.head == result.head for each in results):
            result = result.at_most(DOUBTFUL)
        return Called(verdict, result, form[0][0])

    def _among(self, choice: Choice, evidence: str, here: Guard) -> Verdict:
        weights: dict[str, float] = {}
        for form, weight in choice.forms:
            for entry, _ in form:
                target = next(iter(self._view.bodies(entry)))
                weights[target] = max(weights.get(target, 0), weight * (self._view.odds(entry.guard, here) or 0.001))
        return resolved(evidence, *weights) if len(weights) == 1 else ranked(evidence, weights)

    def _result(self, function: Entry, owner: Value | None, arguments: Values, given: Values) -> Value | None:
        if function.kind == "constructor" or function.type is None:
            return owner
        if len(given) < len(function.template):
            deduced = _deduced(function, arguments)
            given += tuple(deduced.get(name) for name in function.template[len(given) :])
        value = self._scopes.type(self._scopes.place_of(function, owner, given), function.type)
        value = value and value._replace(temporary=function.type.reference != 1)
        return value.at_most(owner.certainty) if value and owner else value

    def _by_name(self, name: str, is_member: bool, count: int, receiver: str = "") -> Verdict:
        """A guess, for a call whose receiver or whose surroundings are not known."""
        kinds = ("function", "variable") if is_member else ("function", "constructor", "class", "alias")
        entries, is_capped = self._namesakes(name, kinds, is_member, receiver)
        if not entries:
            return Verdict("unresolved", "same-name", capped=True) if is_capped else self._choices.foreign(name)
        if all(entry.kind == "variable" for entry in entries):
            return unresolved("unknown-receiver")
        has_constructors = any(entry.kind == "constructor" for entry in entries)
        namesakes = [
            Namesake(
                None if entry.kind == "variable" else next(iter(self._view.bodies(entry))),
                *_described(entry),
                overrides=bool(entry.flags & shapes.OVERRIDE),
                fits=count < 0 or entry.kind not in ("function", "constructor") or fits(entry, count),
            )
            for entry in entries
            if not (has_constructors and entry.kind == "class")
        ]
        built_in = (0, 0) if name in _STANDARD_MEMBERS else None
        return guess(Surroundings(self._view.path, self._view.paths), receiver, namesakes, built_in, capped=is_capped)

    def _field_by_name(self, name: str, receiver: str) -> Verdict | None:
        """None if no class has such a field."""
        entries, is_capped = self._namesakes(name, ("variable",), True, receiver)
        if not entries and not is_capped:
            return None
        namesakes = [Namesake(entry.id, *_described(entry)) for entry in entries]
        built_in = (0, 0) if name in ("first", "second") else None
        return guess(Surroundings(self._view.path, self._view.paths), receiver, namesakes, built_in, capped=is_capped)

    def _namesakes(self, name: str, kinds: tuple[str, ...], is_member: bool, receiver: str) -> tuple[list[Entry], bool]:
        """Those that are worth a look, and whether there are more."""
        entries, count = self._all_namesakes(name, kinds, is_member)
        nearest = list(examined(Surroundings(self._view.path, self._view.paths), receiver, entries, _described))
        return nearest, len(nearest) < count

    def _read_namesakes(self, name: str, kinds: tuple[str, ...], is_member: bool) -> tuple[list[Entry], int]:
        """The first of them, those in sight before the others, and the number of all."""
        entries = [entry for group in self._view.everywhere(name) for entry in group if entry.kind in kinds]
        entries = [entry for entry in entries if not entry.qualifier and (entry.flags & shapes.MEMBER or not is_member)]
        return sorted(entries, key=lambda entry: entry.path not in self._view.paths)[:_MOST_NAMESAKES], len(entries)


def _described(entry: Entry) -> tuple[str, str]:
    return entry.path, entry.scope[-1] if entry.scope else ""


def _deduced(function: Entry, arguments: Values) -> dict[str, Value | None]:
    deduced: dict[str, Value | None] = {}
    for written, argument in zip(function.parameters, arguments, strict=False):
        if argument is None or argument.pointers < written.pointers:
            continue
        inner = zip(written.arguments, argument.arguments, strict=False)
        for each, value in inner if written.arguments else [(written, argument)]:
            if value and value.pointers >= each.pointers:
                plain = value._replace(pointers=value.pointers - each.pointers).at_most(INFERRED)
                deduced.setdefault(each.name, plain._replace(head="int") if plain.head == "0" else plain)
    return deduced
