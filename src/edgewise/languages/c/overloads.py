"""Chooses among overloads by the number of arguments, and then by how well each converts.

A *form* is one function: all the declarations of a name that have the same scope and parameters.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from edgewise.languages.c import shapes
from edgewise.languages.c.conversions import Conversions, Key, Rank, fits, is_known, is_opaque, key_of
from edgewise.languages.c.scopes import Scopes
from edgewise.languages.c.shapes import Entry, Type
from edgewise.languages.c.values import DOUBTFUL, Value
from edgewise.languages.c.view import signature

Candidate = tuple[Entry, Value | None]
"""A function, with the class in which it was found."""
Form = list[Candidate]
Values = tuple[Value | None, ...]

_FEW = 16
_PER_RANK = 0.6
_FOR_A_DOUBTFUL_ARGUMENT = 0.05


class Choice(NamedTuple):
    """The forms that may be meant, each with a weight. `by_types` says that types decided."""

    forms: list[tuple[Form, float]]
    by_types: bool = False


class _Standing(NamedTuple):
    """All that decides between two forms."""

    arguments: tuple[Rank, ...]
    receiver: Rank
    is_template: bool

    @property
    def is_viable(self) -> bool:
        return Rank.IMPOSSIBLE not in (*self.arguments, self.receiver)

    def beats(self, other: "_Standing") -> bool:
        """Nothing converts worse, and something converts better or only the other is a template."""
        pairs = list(zip(self.arguments, other.arguments, strict=True))
        if self.is_template != other.is_template:
            # A deduced parameter takes on `const` as needed.
            pairs = [(_without_const(own), _without_const(theirs)) for own, theirs in pairs]
        pairs.append((self.receiver, other.receiver))
        if any(_may_be_worse(own, theirs) for own, theirs in pairs):
            return False
        return any(own < theirs for own, theirs in pairs) or (other.is_template and not self.is_template)


class Overloads:
    """The functions of one name that a lookup found."""

    def __init__(self, scopes: Scopes, conversions: Conversions, candidates: Iterable[Candidate]) -> None:
        self.candidates = list(candidates)
        self._scopes, self._conversions = scopes, conversions
        by_signature: dict[tuple[object, ...], Form] = {}
        for candidate in self.candidates:
            by_signature.setdefault((candidate[0].scope, signature(candidate[0])), []).append(candidate)
        self._forms = list(by_signature.values())
        self._fitting: dict[int, list[Form]] = {}
        self._by_key: dict[tuple[int, int], dict[Key, list[Form]]] = {}

    @cached_property
    def copying(self) -> "Overloads":
        """Of constructors, those whose first parameter is of their own class."""
        own = [(each, owner) for each, owner in self.candidates if [p.name for p in each.parameters[:1]] == [each.name]]
        return Overloads(self._scopes, self._conversions, own)

    def fitting(self, count: int) -> list[Form]:
        if count not in self._fitting:
            self._fitting[count] = [form for form in self._forms if any(fits(entry, count) for entry, _ in form)]
        return self._fitting[count]

    def may_take(self, arguments: Values) -> bool:
        """For an operator, as the library's may be meant though the project has some of the same name."""
        forms = self.fitting(len(arguments))
        forms = self._narrowed(arguments) if len(forms) > _FEW else forms
        return any(Rank.IMPOSSIBLE not in self._ranks(*form[0], arguments, ()) for form in forms)

    def choose(self, arguments: Values, const: bool, given: Values) -> Choice:
        """`const` is the receiver's, and `given` are the explicit template arguments."""
        forms = self.fitting(len(arguments))
        if given:
            forms = [form for form in forms if form[0][0].template] or forms
        if len(forms) < 2:
            return Choice([(form, 1.0) for form in forms])
        if len(forms) > _FEW and not given:
            forms = self._narrowed(arguments) or forms
        standings = self._standings(forms, arguments, const, given)
        viable = {standing for standing in standings if standing.is_viable}
        unbeaten = {standing for standing in viable if not any(other.beats(standing) for other in viable)}
        best = [(form, standing) for form, standing in zip(forms, standings, strict=True) if standing in unbeaten]
        if len(best) != 1:
            tied = best or zip(forms, standings, strict=True)
            return Choice([(form, _PER_RANK ** (sum(each.arguments) + each.receiver)) for form, each in tied], True)
        winner = best[0][0]
        is_doubtful = any(argument and argument.certainty == DOUBTFUL for argument in arguments)
        others = [(form, _FOR_A_DOUBTFUL_ARGUMENT) for form in forms if is_doubtful and form is not winner]
        return Choice([(winner, 1.0), *others], by_types=True)

    def _narrowed(self, arguments: Values) -> list[Form]:
        """Without the forms that take another class than an argument's, so that many cost no more than few."""
        fewest = self.fitting(len(arguments))
        for position, argument in enumerate(arguments):
            keys = self._conversions.keys(argument)
            lists = [self._keys_at(position, len(arguments)).get(key, []) for key in keys]
            if keys and sum(map(len, lists)) < len(fewest):
                fewest = list({id(form): form for each in lists for form in each}.values())
        return fewest

    def _keys_at(self, position: int, count: int) -> dict[Key, list[Form]]:
        """The forms by what they take at a position, itself or through a constructor."""
        if (position, count) not in self._by_key:
            table = self._by_key[position, count] = {}
            for form in self.fitting(count):
                function, owner = form[0]
                written = function.parameters[position] if position < len(function.parameters) else None
                taken = self._scopes.type(self._scopes.place_of(function, owner), written)
                for key in (key_of(taken), *(self._conversions.made_from(taken) if taken and taken.record else ())):
                    table.setdefault(key, []).append(form)
        return self._by_key[position, count]

    def _standings(self, forms: Sequence[Form], arguments: Values, const: bool, given: Values) -> list[_Standing]:
        # An unknown argument decides nothing where all take the same type.
        parameters = [signature(form[0][0])[1:] for form in forms]
        agreed = {at for at in range(len(arguments)) if len({each[at : at + 1] for each in parameters}) == 1}
        standings = []
        for function, owner in (form[0] for form in forms):
            ranks = self._ranks(function, owner, arguments, given)
            decisive = tuple(Rank.EXACT if at in agreed else rank for at, rank in enumerate(ranks))
            standings.append(_Standing(decisive, _receiver_rank(function, const), bool(function.template)))
        return standings

    def _ranks(self, function: Entry, owner: Value | None, arguments: Values, given: Values) -> list[Rank]:
        place = self._scopes.place_of(function, owner, given)
        ranks, deduced = [], dict[str, Entry | str]()
        for written, argument in zip(function.parameters, arguments, strict=False):
            if written.name in function.template[len(given) :] and not written.owner:
                # The elements of a pack may all differ.
                ranks.append(_deduction_rank(written, argument, {} if function.flags & shapes.VARIADIC else deduced))
                continue
            rank = self._conversions.rank(argument, self._scopes.type(place, written), written)
            ranks.append(Rank.CONSTRUCTED_FOR_REFERENCE if (rank, written.reference) == (Rank.CONSTRUCTED, 1) else rank)
        return ranks + [Rank.EXACT if function.template else Rank.ELLIPSIS] * (len(arguments) - len(ranks))


def _deduction_rank(written: Type, argument: Value | None, deduced: dict[str, Entry | str]) -> Rank:
    """A template's parameter takes anything, but not two of: a pointer, a type of the project, another type."""
    if argument is None or not is_known(argument):
        return Rank.UNSURE
    if argument.pointers < written.pointers:
        return Rank.IMPOSSIBLE
    if is_opaque(argument):
        return Rank.EXACT
    sort = (
        "pointer" if argument.pointers > written.pointers else argument.head if isinstance(argument.head, Entry) else ""
    )
    return Rank.EXACT if deduced.setdefault(written.name, sort) == sort else Rank.IMPOSSIBLE


def _receiver_rank(function: Entry, is_const: bool) -> Rank:
    takes_receiver = function.kind == "function" and function.flags & (shapes.MEMBER | shapes.STATIC) == shapes.MEMBER
    if not takes_receiver or bool(function.flags & shapes.CONST) == is_const:
        return Rank.EXACT
    return Rank.IMPOSSIBLE if is_const else Rank.ADDS_CONST


def _without_const(rank: Rank) -> Rank:
    return Rank.EXACT if rank == Rank.ADDS_CONST else rank


def _may_be_worse(own: Rank, theirs: Rank) -> bool:
    return own == Rank.UNSURE or own > theirs or (theirs == Rank.UNSURE and own > Rank.ADDS_CONST)
