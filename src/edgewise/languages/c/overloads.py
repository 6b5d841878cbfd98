"""Chooses among overloads by the number of arguments, and then by how well each converts."""

from typing import NamedTuple

from edgewise.languages.c import shapes
from edgewise.languages.c.scopes import Scopes
from edgewise.languages.c.shapes import Entry, Type
from edgewise.languages.c.values import DEPENDENT, DOUBTFUL, NUMBERS, Value, is_standard
from edgewise.languages.c.view import signature

EXACT, QUALIFIED, PROMOTED, CONVERTED, TO_BOOL, CONSTRUCTED, LENT, ELLIPSIS, UNSURE, IMPOSSIBLE = range(10)
"""How an argument converts, best first. LENT is a constructed value for `const T&`, which `T&&` beats."""

_SMALL = frozenset(("bool", "char", "signed char", "unsigned char", "short", "unsigned short"))
_ARITHMETIC = frozenset(NUMBERS.values())

Candidate = tuple[Entry, Value | None]
"""A function, with the class in which it was found."""


class Choice(NamedTuple):
    """Each group holds the declarations of one function, and has a weight. `by_types` says that types decided."""

    groups: list[tuple[list[Candidate], float]]
    by_types: bool = False


def fits(function: Entry, count: int) -> bool:
    return function.required <= count and bool(count <= len(function.parameters) or function.flags & shapes.VARIADIC)


class Overloads:
    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes

    def choose(
        self, candidates: list[Candidate], arguments: list[Value | None], const: bool, given: tuple[Value | None, ...]
    ) -> Choice:
        """`const` is the receiver's, and `given` are the explicit template arguments."""
        by_form: dict[tuple[object, ...], list[Candidate]] = {}
        for candidate in candidates:
            by_form.setdefault((candidate[0].scope, signature(candidate[0])), []).append(candidate)
        groups = [group for group in by_form.values() if any(fits(entry, len(arguments)) for entry, _ in group)]
        if given and any(group[0][0].template for group in groups):
            groups = [group for group in groups if group[0][0].template]
        if len(groups) < 2:
            return Choice([(group, 1.0) for group in groups])
        ranks = [self._ranks(group[0], arguments, const, given) for group in groups]
        # An unknown argument decides nothing where all take the same type.
        for position in range(len(arguments)):
            if len({signature(group[0][0])[position + 1 : position + 2] for group in groups}) == 1:
                for each in ranks:
                    each[position] = EXACT
        viable = [number for number, each in enumerate(ranks) if IMPOSSIBLE not in each]
        best = [n for n in viable if not any(_beats(ranks[o], ranks[n], groups[o], groups[n]) for o in viable)]
        if len(best) == 1:
            is_doubtful = any(argument and argument.doubt == DOUBTFUL for argument in arguments)
            others = [(group, 0.05) for number, group in enumerate(groups) if is_doubtful and number not in best]
            return Choice([(groups[best[0]], 1.0), *others], by_types=True)
        return Choice([(groups[n], 0.6 ** sum(ranks[n])) for n in best or range(len(groups))], by_types=True)

    def _ranks(
        self, candidate: Candidate, arguments: list[Value | None], const: bool, given: tuple[Value | None, ...]
    ) -> list[int]:
        function, owner = candidate
        place = self._scopes.place_of(function, owner, given)
        ranks, deduced = [], dict[str, object]()
        for written, argument in zip(function.parameters, arguments, strict=False):
            if written.name in function.template[len(given) :] and not written.owner:
                fitting = not written.pointers or (argument and argument.pointers >= written.pointers)
                if argument and _is_known(argument) and not _is_opaque(argument):
                    # One parameter cannot be deduced as two of: a pointer, a type of the project, a number.
                    sort = argument.pointers > written.pointers or (isinstance(argument.head, Entry) and argument.head)
                    is_pack = function.flags & shapes.VARIADIC
                    fitting = fitting and bool(deduced.setdefault(written.name, sort) == sort or is_pack)
                ranks.append(UNSURE if not _is_known(argument) else EXACT if fitting else IMPOSSIBLE)
            else:
                rank = self._rank(argument, self._scopes.type(place, written), written)
                ranks.append(LENT if rank == CONSTRUCTED and written.reference == 1 else rank)
        ranks += [ELLIPSIS if not function.template else EXACT] * (len(arguments) - len(ranks))
        is_const = bool(function.flags & shapes.CONST)
        takes_receiver = (
            function.kind == "function" and function.flags & (shapes.MEMBER | shapes.STATIC) == shapes.MEMBER
        )
        return [*ranks, EXACT if is_const == const or not takes_receiver else IMPOSSIBLE if const else QUALIFIED]

    def _rank(self, argument: Value | None, parameter: Value | None, written: Type, direct: bool = False) -> int:
        """`direct` rules out a second conversion by a constructor."""
        if argument is None or parameter is None or not _is_known(argument) or not _is_known(parameter):
            return UNSURE
        if argument.head in ("0", "nullptr") and (parameter.pointers or parameter.head == "()"):
            return CONVERTED
        argument = argument._replace(head="int") if argument.head == "0" else argument
        distance = self._distance(argument, parameter)
        if distance is not None and argument.pointers == parameter.pointers:
            return _same_kind_rank(argument, parameter, written, distance)
        if all(is_standard(each) and each.library_name.endswith("stream") for each in (argument, parameter)):
            is_opposite = {argument.library_name[0], parameter.library_name[0]} == {"i", "o"}
            return UNSURE if is_opposite else CONVERTED
        if written.reference == 1 and not parameter.const and not parameter.pointers:
            return UNSURE if _is_opaque(argument) or _is_opaque(parameter) else IMPOSSIBLE
        if record := parameter.record:
            return IMPOSSIBLE if direct else self._construction(argument, parameter, record)
        if argument.record:
            return UNSURE if self._may_convert(argument) else IMPOSSIBLE
        if {argument.library_name, parameter.library_name} == {"iterator", "reverse_iterator"}:
            return IMPOSSIBLE
        if _is_opaque(argument) or _is_opaque(parameter):
            return UNSURE
        if argument.pointers:
            if parameter.head == "void" and parameter.pointers == 1:
                return CONVERTED if parameter.const or not argument.const else IMPOSSIBLE
            if parameter.library_name in ("string", "string_view") and argument.head == "char":
                return IMPOSSIBLE if direct else CONSTRUCTED
            return TO_BOOL if parameter.library_name == "bool" else IMPOSSIBLE
        if _is_number(argument) and parameter.library_name in _ARITHMETIC:
            is_small = argument.head in _SMALL or isinstance(argument.head, Entry)
            is_promoted = parameter.head == ("int" if is_small else "double" if argument.head == "float" else None)
            return PROMOTED if is_promoted else CONVERTED
        if is_standard(parameter) and not parameter.pointers and not direct:
            takes_others = parameter.library_name not in ("string", "vector", "map", "set")
            return UNSURE if takes_others else IMPOSSIBLE
        return UNSURE if "()" in (argument.head, parameter.head) and argument.head != "int" else IMPOSSIBLE

    def _distance(self, argument: Value, parameter: Value) -> int | None:
        """How far up the argument's hierarchy the parameter's type is."""
        if argument.head == parameter.head:
            pairs = zip(argument.arguments, parameter.arguments, strict=False)
            differ = any(a and b and _is_known(a) and _is_known(b) and a.head != b.head for a, b in pairs)
            return None if differ else 0
        heads = [base.head for base in self._scopes.ancestors(argument._replace(pointers=0))]
        return heads.index(parameter.head) + 1 if parameter.head in heads else None

    def _construction(self, argument: Value, parameter: Value, record: Entry) -> int:
        ranks = [UNSURE if _is_opaque(argument) or (argument.record and self._may_convert(argument)) else IMPOSSIBLE]
        for function, owner in self._scopes.constructors(parameter):
            if fits(function, 1) and function.parameters and not function.flags & shapes.EXPLICIT:
                written = function.parameters[0]
                taken = self._scopes.type(self._scopes.place_of(function, owner), written)
                if not (taken and taken.head is record):
                    ranks.append(max(CONSTRUCTED, self._rank(argument, taken, written, direct=True)))
        return min(ranks)

    def _may_convert(self, argument: Value) -> bool:
        classes = (argument, *self._scopes.ancestors(argument))
        return any(not isinstance(each.head, Entry) or each.head.flags & shapes.CONVERTS for each in classes)


def _is_known(value: Value | None) -> bool:
    return value is not None and value.head != DEPENDENT.head


def _is_number(value: Value) -> bool:
    head = value.head
    is_plain_enum = isinstance(head, Entry) and head.kind == "enum" and not head.flags & shapes.EXPLICIT
    return not value.pointers and (is_plain_enum or head in _ARITHMETIC)


def _is_opaque(value: Value) -> bool:
    """An outside type that may be an alias of anything, or derive from it."""
    head = value.head
    if not isinstance(head, str) or head in _ARITHMETIC or head in ("void", "()", "nullptr", "va_list"):
        return False
    return not is_standard(value) or head.endswith(("_t", "iterator", "type"))


def _same_kind_rank(argument: Value, parameter: Value, written: Type, distance: int) -> int:
    is_shared = bool(parameter.pointers or written.reference)
    if is_shared and argument.const and not parameter.const:
        return IMPOSSIBLE
    if written.reference and not parameter.pointers and not parameter.const:
        is_bound = argument.temporary == (written.reference == 2)
        return (CONVERTED if distance else EXACT) if is_bound else IMPOSSIBLE
    if distance:
        return CONVERTED if distance == 1 else TO_BOOL
    return QUALIFIED if is_shared and parameter.const and (not argument.const or argument.temporary) else EXACT


def _beats(one: list[int], other: list[int], one_group: list[Candidate], other_group: list[Candidate]) -> bool:
    """No argument converts worse, and one converts better or only the other is a template."""
    pairs = list(zip(one, other, strict=True))
    is_template, is_other_template = bool(one_group[0][0].template), bool(other_group[0][0].template)
    if is_template != is_other_template:
        # A deduced parameter takes on `const` as needed.
        pairs = [(a * (a != QUALIFIED), b * (b != QUALIFIED)) for a, b in pairs[:-1]] + pairs[-1:]
    if any(a == UNSURE or (b == UNSURE and a > QUALIFIED) or a > b for a, b in pairs):
        return False
    return any(a < b for a, b in pairs) or (is_other_template and not is_template)
