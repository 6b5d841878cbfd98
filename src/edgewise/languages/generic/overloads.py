"""Chooses among overloads by a rough fit of the arguments. Where that leaves a doubt, the server decides."""

from collections.abc import Sequence

from edgewise.binding.doubts import Doubt
from edgewise.binding.project import remembered
from edgewise.binding.sites import Arguments
from edgewise.languages.generic.dialect import Dialect
from edgewise.languages.generic.lookup import Lookup
from edgewise.languages.generic.meanings import Meaning
from edgewise.languages.generic.shapes import (
    ARRAY,
    CALLABLES,
    FUNCTION,
    NULL,
    TYPE_VARIABLE,
    Entry,
    Expression,
    Mark,
    Slot,
    Typed,
    Use,
    Wanted,
    key_of,
    plain,
)

# The odds of an overload, for each argument.
_EXACT, _SUBTYPE, _UNKNOWN, _GENERIC, _TOP, _CONVERTED, _UNFIT = 40.0, 4.0, 1.0, 1.5, 0.3, 0.2, 0.001
_PER_STEP = 0.3  # of widening, or up the bases
_PER_DEFAULT = 0.3
_REST = 0.1
_EXTENSION = 0.05
_CLEAR = 0.75  # the share from which one overload counts as chosen
_PLAIN = 0.997  # and without a doubt
_FUNCTION_TYPES = ("Func", "Action", "Predicate", "Expression", "Comparison", "Function", "Runnable")


class Overloads:
    def __init__(self, lookup: Lookup, dialect: Dialect) -> None:
        self.project = lookup.project
        self._lookup = lookup
        self._dialect = dialect

    def weighed(
        self, path: str, use: Use, holder: Meaning | None, found: Meaning
    ) -> tuple[Meaning, dict[Entry, float]]:
        """What a call means, given the overloads that the nearest type has. The weights are for an unclear choice."""
        rivals = self._inherited(path, use, found)
        if not use.receiver and self._has_bare_extension(path, use, found):
            found = found._replace(doubts=found.doubts | Doubt.OVERLOAD.value)
        if (
            holder
            and holder.is_value
            and (extended := self._lookup.extensions(path, holder, Wanted(use.key, CALLABLES, use.count)))
        ):
            rivals += [entry for entry in extended.entries if entry not in found.entries]
        if len(found.entries) + len(rivals) == 1:
            # A library's base may have an overload that fits better.
            is_unfit = self._has_outside_base(found) and self.odds(path, use, found.entries[0]) < _TOP / 10
            return found._replace(doubts=found.doubts | Doubt.CONVERSION.value * is_unfit), {}
        weights = {entry: self.odds(path, use, entry, holder) for entry in found.entries}
        weights |= {
            entry: self.odds(path, use, entry) * (_EXTENSION if entry.extends else _PER_STEP) for entry in rivals
        }
        best = max(weights, key=weights.__getitem__)
        if weights[best] < _CLEAR * sum(weights.values()):
            return found._replace(entries=tuple(weights)), weights
        is_plain = weights[best] >= _PLAIN * sum(weights.values()) and weights[best] >= _TOP
        return Meaning("overload", (best,), doubts=found.doubts | Doubt.OVERLOAD.value * (not is_plain)), {}

    def overridden(self, use: Use, candidates: Sequence[Entry]) -> Entry | None:
        """The nearest whose parameters have the same types, as far as their names tell."""

        def likeness(entry: Entry) -> float:
            pairs = list(zip(use.passed, (slot.type for slot in entry.slots or ()), strict=False))
            if any(_spelled(own) != _spelled(other) and TYPE_VARIABLE not in _spelled(other) for own, other in pairs):
                return 0 if self._dialect.explicit_overrides and use.tentative else 0.5
            return 1 + sum(_spelled(own) == _spelled(other) for own, other in pairs)

        fitting = [entry for entry in candidates if entry.slots is None or use.count in (None, len(entry.slots))]
        best = max(fitting, key=likeness, default=None)
        return best if best and likeness(best) else None

    def _has_bare_extension(self, path: str, use: Use, found: Meaning) -> bool:
        """Whether an extension of the implicit receiver may be meant, as it is where the arguments fit no member."""
        others = (entry for entry in self._lookup.namesakes(use.key).near(path, ()) if entry not in found.entries)
        return any(entry.extends and not _lists_its_receiver(entry) and entry.takes(use.count) for entry in others)

    def _has_outside_base(self, found: Meaning) -> bool:
        return bool(self._lookup.types.outside_bases(found.entries[0].container))

    def _inherited(self, path: str, use: Use, found: Meaning) -> list[Entry]:
        """The overloads in the bases that no nearer one overrides."""
        nearer, inherited, wanted = list(found.entries), [], Wanted(use.key, CALLABLES, use.count)
        for container in self._lookup.types.lineage(found.entries[0].container)[1:] if use.passed else ():
            above = self._lookup.own(path, container, wanted)
            entries = above.entries if above else ()
            seen, here = set(map(_signature, nearer)), set(map(_signature, entries))
            # One with a type parameter is overridden by a nearer one that overrides nothing else.
            is_filled_in = any(_signature(entry) not in here for entry in nearer)
            fresh = [e for e in entries if _signature(e) not in seen and not (is_filled_in and _has_type_variable(e))]
            inherited += fresh
            nearer += fresh
        return inherited

    def odds(self, path: str, use: Use, entry: Entry, holder: Meaning | None = None) -> float:
        if entry.slots is None or use.arguments is None:
            return _UNKNOWN
        odds = _UNFIT if use.is_generic and not entry.marks & Mark.GENERIC else 1.0
        odds *= 0.8 if entry.marks & Mark.GENERIC else 1.0
        passed, arguments = use.passed, use.arguments
        if _lists_its_receiver(entry) and names_its_receiver(use, entry):
            passed, arguments = passed[1:], Arguments(arguments.count - 1, arguments.keywords)
        slots = _filled(entry.slots, arguments, use.trailing)
        if slots is None:
            return _UNFIT**2
        for value, slot in zip(passed, slots, strict=False):
            given = self._lookup.values.evaluate(path, use.scope, use.owner, value)
            fit = self._fit(value, given, entry, slot.type)
            if slot.type[0] == TYPE_VARIABLE and not entry.marks & Mark.GENERIC and holder and holder.element:
                fit = self._compared(given, holder.element) if given and given.outside != "" else fit
            if slot.parameter.passing == "rest" and isinstance(slot.type[0], Typed) and slot.type[0].keys == (ARRAY,):
                fit = max(
                    fit * (len(slots) == len(entry.slots)), self._fit(value, given, entry, slot.type[0].element) * _REST
                )
            odds *= fit
        return odds * _PER_DEFAULT ** any(slot not in slots for slot in entry.slots)

    def _fit(self, value: Expression, given: Meaning | None, entry: Entry, written: Expression) -> float:
        if isinstance(written[0], Typed) and written[0].keys[-1] in self._dialect.top_types:
            return _TOP
        taken = self._taken(entry, written)
        if value[0] == FUNCTION:
            if taken and len(value) > 1 and _function_arity(taken) not in (None, len(value) - 2):
                return _UNFIT
            is_function = written == (FUNCTION,) or (taken and _is_function_type(taken))
            return _EXACT if is_function else _UNKNOWN if not taken else _TOP if self._is_open(taken) else _UNFIT
        if value == (NULL,):
            return _UNFIT if taken and taken.outside in self._dialect.widening else _UNKNOWN
        if written[0] == TYPE_VARIABLE:
            return _GENERIC if given and given.outside != "" else _UNKNOWN
        if given is None or given.outside == "":
            return _UNKNOWN
        if written == (FUNCTION,):
            return _CONVERTED if self._is_open(given) else _UNFIT
        return self._compared(given, taken) if taken else _UNKNOWN

    def _compared(self, given: Meaning, taken: Meaning) -> float:
        if given.container is not None and taken.container is not None:
            lineage = self._lookup.types.lineage(given.container)
            if taken.container not in lineage:
                return _UNFIT * (30 if given.doubts else 1)
            steps = lineage.index(taken.container)
            return max(_EXACT * _PER_STEP**steps, _SUBTYPE / steps if steps else 0)
        if taken.container is not None:
            return _UNFIT * 10  # It takes a conversion.
        name = _last(taken)
        if given.container is not None:
            bases = self._lookup.types.outside_bases(given.container)
            return _SUBTYPE if name in map(_last, bases) else _CONVERTED if bases and self._is_open(taken) else _UNFIT
        own, widening = _last(given), self._dialect.widening
        elements = self._compared(given.element, taken.element) / _EXACT if given.element and taken.element else 1
        if own == name:
            return _EXACT * max(elements, _UNFIT)
        if own in widening and name in widening:
            steps = widening.index(name) - widening.index(own)
            return _SUBTYPE * 0.5**steps if steps > 0 else _UNFIT * 30
        if self._is_open(taken) and (self._is_open(given) or given.element):
            return (
                _UNKNOWN * elements if bool(given.element) == bool(taken.element) or not given.element else _CONVERTED
            )
        return _UNFIT * (10 if self._is_open(taken) or self._is_open(given) else 1)

    def _is_open(self, meaning: Meaning) -> bool:
        """Whether it is a library's type whose relatives are not known."""
        return (
            meaning.outside is not None and meaning.outside != ARRAY and _last(meaning) not in self._dialect.primitives
        )

    @remembered()
    def _taken(self, entry: Entry, written: Expression) -> Meaning | None:
        return self._lookup.values.evaluate(entry.path, entry.scope, entry.container, written)


def names_its_receiver(use: Use, entry: Entry) -> bool:
    """Whether an extension method that lists its receiver is called as a plain function."""
    return not use.receiver or use.label == plain(entry.container.rpartition(".")[2])


def _lists_its_receiver(entry: Entry) -> bool:
    return bool(entry.extends) and entry.most is not None and entry.most > len(entry.slots or ())


def _filled(slots: Sequence[Slot], arguments: Arguments, trailing: bool) -> list[Slot] | None:
    """The slot of each argument, or None if one has none."""
    positional = [slot for slot in slots if slot.parameter.passing in ("position", "either", "rest")]
    rest = next((number for number, slot in enumerate(positional) if slot.parameter.passing == "rest"), None)
    by_name = {slot.parameter.name: slot for slot in slots}
    if (rest is None and arguments.count > len(positional)) or not by_name.keys() >= set(arguments.keywords):
        return None
    found = [positional[number if rest is None else min(number, rest)] for number in range(arguments.count)]
    found += [by_name[keyword] for keyword in arguments.keywords] + list(slots[-1:] if trailing else ())
    return found if arguments.spread or all(slot.parameter.optional or slot in found for slot in slots) else None


def _has_type_variable(entry: Entry) -> bool:
    return not entry.marks & Mark.GENERIC and any(TYPE_VARIABLE in spelled for spelled in _signature(entry))


def _signature(entry: Entry) -> tuple[str, ...]:
    return tuple(_spelled(slot.type) for slot in entry.slots or ())


def _spelled(written: Expression) -> str:
    head = written[0]
    return key_of(head) + (f"<{_spelled(head.element)}" if isinstance(head, Typed) and head.element else "")


def _last(meaning: Meaning) -> str:
    return (meaning.outside or "").rpartition(".")[2]


def _function_arity(meaning: Meaning) -> int | None:
    """By the names of .NET's delegates."""
    name, _, count = _last(meaning).partition("`")
    if name == "Expression" and meaning.element:
        return _function_arity(meaning.element)
    return {"Func": int(count or 0) - 1, "Action": int(count or 0), "Predicate": 1}.get(name)


def _is_function_type(meaning: Meaning) -> bool:
    return _last(meaning).startswith(_FUNCTION_TYPES) or any(entry.kind == "type" for entry in meaning.entries)
