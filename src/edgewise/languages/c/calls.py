"""Verdicts on C++ calls: from the functions that lookup found, or else from the name alone."""

from edgewise.binding.guessing import MOST_EXAMINED, Clues, guess
from edgewise.binding.sites import Verdict, external, ranked, resolved, unresolved
from edgewise.languages.c import shapes
from edgewise.languages.c.mentions import Mentions
from edgewise.languages.c.overloads import Candidate, Choice, Overloads, fits
from edgewise.languages.c.scopes import Scopes
from edgewise.languages.c.shapes import Entry, Guard, words
from edgewise.languages.c.values import DOUBTFUL, INFERRED, Value
from edgewise.languages.c.view import View

_STANDARD_MEMBERS = words(
    """size empty begin end data clear find insert erase append push_back pop_back get reset swap length compare
    front back at count str c_str substr resize reserve assign push pop top release lock unlock read write"""
)


class Calls:
    def __init__(self, view: View, scopes: Scopes) -> None:
        self._view = view
        self._scopes = scopes
        self._overloads = Overloads(scopes)
        self.mentions = Mentions(view, self.by_name)
        self._guesses: dict[tuple[str, bool, int, str], Verdict] = {}

    def call(
        self,
        candidates: list[Candidate],
        arguments: list[Value | None],
        evidence: str | None,
        here: Guard,
        const: bool = False,
        given: tuple[Value | None, ...] = (),
    ) -> tuple[Verdict, Value | None, Entry]:
        """The verdict, what the call returns, and the likeliest function. `evidence` None goes by the file."""
        choice = self._overloads.choose(candidates, arguments, const, given)
        if not choice.groups:
            verdict = self._among(Choice([([each], 1.0) for each in candidates]), "misfit", here)
            return verdict, None, candidates[0][0]
        group = max(choice.groups, key=lambda each: each[1])[0]
        if len(choice.groups) > 1:
            verdict = self._among(choice, "overload-guess", here)
        elif evidence == "doubtful-type":
            verdict = self._among(choice, evidence, here)
        else:
            entries = [entry for entry, _ in group]
            verdict = self.mentions.choose(entries, here, "overload" if choice.by_types else evidence)
        results = [self._result(*each[0], arguments, given) for each, _ in choice.groups]
        result = self._result(*group[0], arguments, given)
        is_agreed = all(each and result and each.head == result.head for each in results)
        return verdict, result and (result if is_agreed else result.doubted(DOUBTFUL)), group[0][0]

    def _among(self, choice: Choice, evidence: str, here: Guard) -> Verdict:
        weights: dict[str, float] = {}
        for group, weight in choice.groups:
            for entry, _ in group:
                target = next(iter(self._view.bodies(entry)))
                weights[target] = max(weights.get(target, 0), weight * (self._view.odds(entry.guard, here) or 0.001))
        return resolved(evidence, *weights) if len(weights) == 1 else ranked(evidence, weights)

    def _result(
        self, function: Entry, owner: Value | None, arguments: list[Value | None], given: tuple[Value | None, ...]
    ) -> Value | None:
        if function.kind == "constructor" or function.type is None:
            return owner
        if len(given) < len(function.template):
            deduced = _deduced(function, arguments)
            given += tuple(deduced.get(name) for name in function.template[len(given) :])
        value = self._scopes.type(self._scopes.place_of(function, owner, given), function.type)
        value = value and value._replace(temporary=function.type.reference != 1)
        return value and value.doubted(owner.doubt if owner else 0)

    def by_name(self, name: str, is_member: bool, count: int, receiver: str = "") -> Verdict:
        """A guess, for a call whose receiver or whose surroundings are not known."""
        key = name, is_member, count, receiver
        if key not in self._guesses:
            self._guesses[key] = self._guess(*key)
        return self._guesses[key]

    def _guess(self, name: str, is_member: bool, count: int, receiver: str) -> Verdict:
        view = self._view
        kinds = ("function", "variable") if is_member else ("function", "constructor", "class", "alias")
        groups = view.everywhere(name)
        capped = len(groups) > MOST_EXAMINED
        entries = [
            entry
            for group in groups
            if not capped or group[0].path in view.paths
            for entry in group
            if entry.kind in kinds and not entry.qualifier and (entry.flags & shapes.MEMBER or not is_member)
        ]
        if not entries:
            return Verdict("unresolved", "same-name", capped=True) if capped else external("foreign-name", name)
        if all(entry.kind == "variable" for entry in entries):
            return unresolved("unknown-receiver")
        has_constructors = any(entry.kind == "constructor" for entry in entries)
        clues = [
            Clues(
                None if entry.kind == "variable" else next(iter(view.bodies(entry))),
                entry.scope[-1] if entry.scope else "",
                3 if entry.path == view.path else 2 if entry.path in view.paths else 0,
                overrides=bool(entry.flags & shapes.OVERRIDE),
                fits=count < 0 or entry.kind not in ("function", "constructor") or fits(entry, count),
            )
            for entry in entries
            if not (has_constructors and entry.kind == "class")
        ]
        return guess(receiver, clues, (0, 0) if name in _STANDARD_MEMBERS else None, capped=capped)


def _deduced(function: Entry, arguments: list[Value | None]) -> dict[str, Value | None]:
    deduced: dict[str, Value | None] = {}
    for written, argument in zip(function.parameters, arguments, strict=False):
        if argument is None or argument.pointers < written.pointers:
            continue
        inner = zip(written.arguments, argument.arguments, strict=False)
        for each, value in inner if written.arguments else [(written, argument)]:
            if value and value.pointers >= each.pointers:
                plain = value._replace(pointers=value.pointers - each.pointers).doubted(INFERRED)
                deduced.setdefault(each.name, plain._replace(head="int") if plain.head == "0" else plain)
    return deduced
