"""Which bindings of a name can reach each of its uses, by Python's scope rules and the flow of control."""

from dataclasses import dataclass, field
from typing import Literal

from edgewise.binding.terms import UNKNOWN_TERM, Ref
from edgewise.languages.python import terms as t
from edgewise.syntax.facts import Definition

ScopeKind = Literal["module", "class", "function", "inline"]
State = dict[str | Ref, Ref]
"""The term of each name at one point. A term as a key is an attribute that has been assigned or checked."""

_VALUES = frozenset({t.Local, t.Passed, t.Receiver})


@dataclass(slots=True)
class Loop:
    """`carried` holds a reserved term for each name that the loop reads from before it, or from its last turn."""

    entry: State
    first_binding: int
    carried: dict[str, Ref] = field(default_factory=dict)


class Scope:
    """An `inline` scope is a comprehension's, which runs where it stands.

    `variables` are the local names that were last bound to a value, and not by a definition or an import. `outer`
    holds those that are declared `global` or `nonlocal`, and `declared` the annotation of those that have one. A
    function `shapes_others` if it assigns to something whose type other code may infer.
    """

    def __init__(self, kind: ScopeKind, parent: "Scope | None", symbol: Definition, terms: t.Terms) -> None:
        self.kind = kind
        self.parent = parent
        self.symbol = symbol
        self.terms = terms
        self.state: State = {}
        self.ended = False
        self.bindings: list[tuple[str, Ref]] = []
        self.outer: dict[str, str] = {}
        self.variables: set[str] = set()
        self.declared: dict[str, Ref] = {}
        self.symbols: dict[str, Definition] = {}
        self.returns: list[Ref] = []
        self.yields: list[Ref] = []
        self.receiver: Ref | None = None
        self.super_calls: set[str] = set()
        self.shapes_others = False
        self._loops: list[Loop] = []
        self._free: dict[str, Ref] = {}
        self._names: set[str] = set()

    def bind(self, name: str, term: Ref) -> None:
        self.state[name] = term
        if type(self.terms.terms[term]) in _VALUES:
            self.variables.add(name)
        else:
            self.variables.discard(name)
        self.bindings.append((name, term))
        self._names.add(name)

    def read(self, name: str) -> Ref:
        term = self.state.get(name)
        if term is None:
            return self._read_unbound(name)
        for loop in self._loops:
            if loop.entry.get(name) == term and term != self.receiver:
                if name not in loop.carried:
                    loop.carried[name] = self.terms.reserve()
                return loop.carried[name]
        return term

    def _read_unbound(self, name: str) -> Ref:
        if self.parent is None:
            return self.terms.shared(t.Unbound(name))
        if self.kind == "function":
            reserved = self._free.get(name)
            if reserved is None:
                reserved = self._free[name] = self.terms.reserve()
            return reserved
        outer = self.parent
        while self.kind == "class" and outer.kind == "class" and outer.parent:
            outer = outer.parent
        return outer.read(name)

    def closed_over(self, name: str) -> Ref:
        """What a function around this scope has bound to a name so far."""
        scope = self.parent
        while scope and (scope.kind != "function" or name not in scope.state):
            scope = scope.parent
        return scope.state[name] if scope else UNKNOWN_TERM

    def enter_loop(self) -> None:
        self._loops.append(Loop(dict(self.state), len(self.bindings)))

    def leave_loop(self) -> None:
        loop = self._loops.pop()
        inside: dict[str, list[Ref]] = {}
        for name, term in self.bindings[loop.first_binding :]:
            inside.setdefault(name, []).append(term)
        for name, reserved in loop.carried.items():
            self.terms.terms[reserved] = t.Union((loop.entry[name], *inside.get(name, ())[:16]))
        self.join([self.state, loop.entry])

    def join(self, states: list[State]) -> None:
        """Go on from the ends of several branches; with none, the code that follows cannot be reached."""
        self.ended = not states
        if len(states) == 1:
            self.state = states[0]
        elif states:
            first, joined = states[0], dict(states[0])
            differing = {key for state in states[1:] for key, _ in state.items() ^ first.items()}
            for key in sorted(differing, key=str):
                # An attribute that one branch left alone is what it always was.
                reaching = (state.get(key, key if isinstance(key, int) else None) for state in states)
                joined[key] = self.terms.union(term for term in reaching if term is not None)
            self.state = joined

    def ever(self, name: str) -> Ref | None:
        """All that a name is ever bound to here, as an inner function sees it. For use once the file is read."""
        if name not in self._names or name in self.outer:
            return None
        return self.terms.union(term for bound, term in self.bindings if bound == name)

    def settle_free_names(self) -> None:
        for name, reserved in self._free.items():
            scope: Scope | None = self
            while scope and scope.parent and scope.outer.get(name) != "global":
                if scope.kind != "class" and (term := scope.ever(name)) is not None:
                    self.terms.terms[reserved] = t.Union((term,))
                    break
                scope = scope.parent
            else:
                self.terms.terms[reserved] = t.Global(name)
