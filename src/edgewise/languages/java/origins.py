"""Where a function object comes from, by syntax alone. Extraction notes where they go, and `callables.py` follows.

A collection is one with its elements, so what is put into a map or a list comes out of it again.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from edgewise.languages.java import terms as t
from edgewise.languages.java.shapes import CONSTRUCTOR, Origin, Subject, Transfer

STORING = frozenset({"add", "addAll", "addFirst", "addLast", "offer", "push", "put", "putAll", "putIfAbsent", "set"})
PASSING_ON = frozenset({
    "asList", "build", "computeIfAbsent", "copyOf", "entry", "entrySet", "get", "getOrDefault", "getValue", "iterator",
    "next", "of", "ofEntries", "ofNullable", "orElse", "orElseThrow", "peek", "poll", "pop", "put", "remove",
    "requireNonNull", "stream", "take", "unmodifiableList", "unmodifiableMap", "values",
})  # fmt: skip
"""The methods of the JDK's collections whose result holds what their receiver or their arguments do."""
_VISITING = frozenset({"forEach", "ifPresent", "map", "flatMap", "filter", "anyMatch", "allMatch"})
_FUNCTIONAL = re.compile(
    r"(Function|Consumer|Supplier|Predicate|Operator|Runnable|Callable|Comparator|Handler|Listener|Callback|Action)\b"
)
_PLAIN = re.compile(r"(?:[a-z]+|String|CharSequence|Object|Integer|Long|Boolean|Double|BigDecimal|[A-Z])(?:\[\])*")
_DEEPEST = 12


def may_be_function(written: str) -> bool:
    return not _PLAIN.fullmatch(written)


class Origins:
    """Follows the local variables of one file, in the order of its text. `owner` is the named class around the code."""

    def __init__(self) -> None:
        self.owner = ""
        self._values: dict[int, list[t.Term]] = defaultdict(list)
        self._types: dict[int, str] = {}

    def declare(self, declaration: t.Declare) -> None:
        self._values[declaration.slot].append(declaration.value)
        value = declaration.value
        if written := declaration.written or (value.written if isinstance(value, t.New) else None):
            self._types[declaration.slot] = written

    def assign(self, target: t.Term | None, value: t.Term) -> None:
        if (slot := _slot(target)) is not None:
            self._values[slot].append(value)

    def call(self, call: t.Call) -> None:
        if call.receiver is None or not call.arguments:
            return
        last = call.arguments[-1]
        if call.at.name in STORING:
            self.assign(call.receiver, last)
        elif call.at.name in _VISITING and isinstance(last, t.Lambda) and last.slots:
            self._values[last.slots[-1]].append(call.receiver)

    def written_type(self, slot: int) -> str:
        return self._types.get(slot, "")

    def of(self, term: t.Term) -> list[Origin]:
        return list(dict.fromkeys(self._of(term, set(), 0)))

    def _of(self, term: t.Term, seen: set[int], depth: int) -> Iterator[Origin]:
        if depth > _DEEPEST:
            return
        if (slot := _slot(term)) is not None and not isinstance(term, t.Index):
            inner = [] if slot in seen else self._values.get(slot, [])
            seen.add(slot)
        else:
            inner = _inner(term)
            if origin := self._direct(term):
                yield origin
        for each in inner:
            yield from self._of(each, seen, depth + 1)

    def _direct(self, term: t.Term) -> Origin | None:
        if isinstance(term, t.Argument):
            return Origin("argument", Subject(self.owner), term.callee, term.position, term.count)
        if isinstance(term, t.Reference) and (subject := self.subject(term.receiver)):
            return Origin("reference", subject, CONSTRUCTOR if term.constructs else term.at.name)
        if isinstance(term, t.Call) and (subject := self.subject(term.receiver)):
            return Origin("result", subject, term.at.name)
        if isinstance(term, t.Name | t.Select | t.New) and (subject := self.subject(term)):
            return Origin("instance" if isinstance(term, t.New) else "field", subject)
        return None

    def subject(self, term: t.Term | None) -> Subject | None:
        if term is None or isinstance(term, t.This | t.Super):
            return Subject(self.owner)
        if isinstance(term, t.Select):
            outer = self.subject(term.receiver)
            return outer and Subject(outer.owner, outer.written, (*outer.names, term.at.name))
        if isinstance(term, t.Name) and term.slot is None:
            return Subject(self.owner, "", (term.at.name,))
        written = ""
        if isinstance(term, t.Local | t.Name):
            written = "" if term.slot is None else self.written_type(term.slot)
        elif isinstance(term, t.TypeName | t.New | t.Cast | t.Typed):
            written = term.written.partition("<")[0]
        # A local class is known to no other file.
        return Subject(self.owner, written.partition("<")[0]) if written and "#" not in written else None


def _slot(term: t.Term | None) -> int | None:
    while isinstance(term, t.Index):
        term = term.array
    return term.slot if isinstance(term, t.Local | t.Name) else None


def _inner(term: t.Term) -> list[t.Term]:
    """The terms whose function objects this one passes on."""
    match term:
        case t.Call() if term.at.name in PASSING_ON:
            return [*term.arguments, *([term.receiver] if term.receiver else [])]
        case t.New() if term.at.name.endswith(("Map", "List", "Set", "Deque")):
            return term.arguments
        case t.NewArray():
            return term.elements
        case t.Choice():
            return [step.value for step in term.steps if isinstance(step, t.Yield)]
        case t.Cast() | t.Implicit():
            return [term.value]
        case t.Index():
            return [term.array]
        case t.Element():
            return [term.sequence]
    return []


class Transfers:
    """Notes where function objects go while a file is read. `shared` are the keys that other files need to find."""

    def __init__(self, origins: Origins) -> None:
        self.shared: dict[str, bool] = {}
        self._origins = origins
        self._found: dict[str, dict[Transfer, None]] = {}

    def all(self) -> dict[str, list[Transfer]]:
        return {key: list(transfers) for key, transfers in self._found.items()}

    def store(self, target: t.Term, value: t.Term) -> None:
        while isinstance(target, t.Index):
            target = target.array
        if not isinstance(target, t.Name | t.Select) or _slot(target) is not None:
            return
        into = self._origins.subject(target)
        if into is None:
            return
        for origin in self._origins.of(value):
            # Others' fields are filled all the time, so only what plainly is a function is noted for them.
            if self._is_plainly_function(origin, value):
                self._add(f"stored {target.at.name}", Transfer(origin, into), shared=True)
            elif not into.written and len(into.names) == 1 and origin.kind in ("argument", "instance"):
                self._add(f"stored {target.at.name}", Transfer(origin, into), shared=False)

    def call(self, name: str, receiver: t.Term | None, arguments: list[t.Term]) -> None:
        if name in STORING and receiver and arguments:
            self.store(receiver, arguments[-1])
        for position, argument in enumerate(arguments):
            is_local = isinstance(argument, t.Local) and _FUNCTIONAL.search(self._origins.written_type(argument.slot))
            is_table = isinstance(argument, t.Call) and argument.at.name in ("of", "asList")
            if is_local or is_table or isinstance(argument, t.Reference):
                for origin in self._origins.of(argument):
                    if self._is_plainly_function(origin, argument):
                        transfer = Transfer(origin, self._origins.subject(receiver), position, len(arguments))
                        self._add(f"passed {name}", transfer, shared=True)

    def constructor(self, class_id: str, class_name: str, fields: list[str | None]) -> None:
        """A generated one, which puts each argument into a field."""
        for position, name in enumerate(fields):
            if name:
                origin = Origin("argument", Subject(class_id), class_name, position, len(fields))
                self._add(f"stored {name}", Transfer(origin, Subject(class_id, "", (name,))), shared=False)

    def result(self, symbol: str, value: t.Term) -> None:
        for origin in self._origins.of(value):
            if origin.kind in ("reference", "field"):
                self._add(f"returned {symbol}", Transfer(origin), shared=False)

    def _is_plainly_function(self, origin: Origin, value: t.Term) -> bool:
        if origin.kind == "reference":
            return True
        return isinstance(value, t.Local) and bool(_FUNCTIONAL.search(self._origins.written_type(value.slot)))

    def _add(self, key: str, transfer: Transfer, *, shared: bool) -> None:
        self._found.setdefault(key, {})[transfer] = None
        if shared:
            self.shared[key] = True
