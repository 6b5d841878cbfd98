"""Notes, while a file is read, where values go that may be functions. `callables.py` follows them.

No type is known yet, so this only leaves out what plainly is no function.
"""

from edgewise.binding.terms import Ref
from edgewise.languages.go import terms as t
from edgewise.languages.go.facts import File, Transfer, passed, returned, stored
from edgewise.languages.go.names import BUILTINS, name_of
from edgewise.languages.go.values import PREDECLARED

_NEVER_FUNCTIONS = frozenset({*PREDECLARED, "error", "_"})


class Transfers:
    """`standard` collects the names under which the file imports packages of the standard library."""

    def __init__(self, file: File) -> None:
        self.standard: set[str] = set()
        self._terms = file.terms
        self._found: dict[str, dict[Transfer, None]] = {}
        self._may_hold: dict[Ref, bool] = {}

    def all(self) -> dict[str, list[Transfer]]:
        return {key: list(transfers) for key, transfers in self._found.items()}

    def store(self, holder: Ref, value: Ref) -> None:
        """`holder` is a field or a package's variable, or an element of one."""
        term = self._terms[holder]
        while isinstance(term, t.Extracting):
            holder = term.operand
            term = self._terms[holder]
        if isinstance(term, t.Name | t.Select | t.Key):
            self._add(stored(term.name), Transfer(value, holder))
        elif isinstance(term, t.Positional):
            self._add(stored(last_name(self._terms, term.literal)), Transfer(value, holder))

    def call(self, call: t.Call) -> None:
        callee = self._terms[call.callee]
        ref = callee.operand if isinstance(callee, t.Index) else call.callee
        named = self._terms[ref]
        if not isinstance(named, t.Name | t.Select) or named.name in BUILTINS or not self.may_hold(ref):
            return
        for position, argument in enumerate(call.arguments):
            if self.may_hold(argument):
                self._add(passed(named.name), Transfer(argument, ref, position))

    def result(self, function: str, position: int, value: Ref) -> None:
        if self.may_hold(value) or isinstance(self._terms[value], t.Call):
            self._add(returned(function), Transfer(value, position=position))

    def _add(self, key: str, transfer: Transfer) -> None:
        self._found.setdefault(key, {})[transfer] = None

    def may_hold(self, ref: Ref) -> bool:
        """Whether a value may be a named function, or a container of some."""
        found = self._may_hold.get(ref)
        if found is None:
            found = self._may_hold[ref] = self._judge(self._terms[ref])
        return found

    def _judge(self, term: t.Term) -> bool:
        if isinstance(term, t.Name):
            return term.name not in _NEVER_FUNCTIONS
        if isinstance(term, t.Select):
            return not self._is_standard(term.operand)
        if isinstance(term, t.Call):
            if self._terms[term.callee] == t.Name("append"):
                return any(map(self.may_hold, term.arguments))
            # It may be a conversion, such as `HandlerFunc(serve)`.
            is_conversion = len(term.arguments) == 1 and self.is_callable_type(term.callee)
            return is_conversion and self.may_hold(term.arguments[0])
        if isinstance(term, t.Extracting):
            return self.may_hold(term.operand)
        return isinstance(term, t.Argument | t.Literal | t.Reassigned)

    def _is_standard(self, ref: Ref) -> bool:
        """Whether this is a package of the standard library, or a value of one of its types."""
        term = self._terms[ref]
        if isinstance(term, t.Value):
            term = self._terms[term.type]
            term = self._terms[term.base] if isinstance(term, t.PointerType) else term
            term = self._terms[term.operand] if isinstance(term, t.Select) else t.Unknown()
        return isinstance(term, t.Name) and term.name in self.standard

    def is_callable_type(self, ref: Ref) -> bool:
        """Whether a type may be that of a function, or of a container of functions."""
        term = self._terms[ref]
        if isinstance(term, t.Name):
            return term.name not in _NEVER_FUNCTIONS and term.name not in BUILTINS
        if isinstance(term, t.Select):
            is_qualified = isinstance(self._terms[term.operand], t.Name)
            return is_qualified and (term.name.endswith(("Func", "FuncMap")) or not self._is_standard(term.operand))
        if isinstance(term, t.Container):
            return self.is_callable_type(term.element)
        if isinstance(term, t.Index):
            return self.is_callable_type(term.operand)
        return isinstance(term, t.FunctionType | t.Defined | t.Alias)


def last_name(terms: list[t.Term], ref: Ref) -> str:
    """The name of a written type, without its package and its type arguments. A predeclared type has none."""
    term = terms[ref]
    if isinstance(term, t.Index):
        return last_name(terms, term.operand)
    if isinstance(term, t.Defined | t.Alias):
        return name_of(term.symbol)
    return term.name if isinstance(term, t.Name | t.Select) and term.name not in PREDECLARED else ""
