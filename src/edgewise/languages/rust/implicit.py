"""The impls of standard traits that run without being named: for `?`, `for`, `{}` and the end of a value."""

import re
from itertools import count, islice

from tree_sitter import Node

from edgewise.binding.sites import ranked, resolved
from edgewise.languages.rust.declared import Type, Value
from edgewise.languages.rust.items import in_project
from edgewise.languages.rust.position import Position
from edgewise.languages.rust.recording import Recorder
from edgewise.languages.rust.solving import MOST_IMPLS
from edgewise.languages.rust.terms import segments
from edgewise.syntax.parsing import text

_PLACEHOLDER = re.compile(r"\{\{|\{(\w*)(:[^{}]*)?\}")
_DEEPEST_CONTAINER = 3


class Implicit:
    """Each site stands at the node `place`."""

    def __init__(self, at: Position, sites: Recorder) -> None:
        self._at, self._sites = at, sites

    def call(self, place: Node, trait: str, method: str, subject: Value) -> None:
        for target in self._implementations(trait, method, subject):
            self._sites.record("dispatch", place, resolved("implicit-call", target))

    def made(self, path: Node, value: Value) -> None:
        """Where a value ends is not followed, so its `drop` runs on behalf of the place that makes it."""
        self.call(segments(path)[-1][0] or path, "Drop", "drop", value)

    def conversion(self, place: Node, error: Value) -> None:
        """`?` turns an error into that of the function around it."""
        solver = self._at.frame.solver
        result, given = solver.known(self._at.frame.returns), solver.known(error)
        wanted = solver.known(result.arguments[1]) if result and len(result.arguments) == 2 else None
        if wanted is None or (given and given.head == wanted.head):
            return
        targets = self._implementations("From", "from", wanted, error)
        if given and len(targets) == 1:
            self._sites.record("dispatch", place, resolved("implicit-call", *targets))
        elif targets:
            self._sites.record("dispatch", place, ranked("several-impls", dict.fromkeys(targets, 1.0), elsewhere=1.0))

    def formatting(self, place: Node, template: Node, values: list[Value]) -> None:
        """`values` are those of the arguments after a format string."""
        positions = count()
        for placeholder in _PLACEHOLDER.finditer(text(template)):
            name, style = placeholder.groups()
            if name is None:
                continue
            if name.isidentifier():
                given = [local.type] if (local := self._at.frame.locals.get(name)) else []
            else:
                given = values[int(name) if name.isdecimal() else next(positions) :][:1]
            trait = "fmt::Debug" if style and style.endswith("?") else "fmt::Display"
            for value in self._with_contents(given):
                self.call(place, trait, "fmt", value)

    def _with_contents(self, values: list[Value]) -> list[Value]:
        """A standard container formats what it holds."""
        found = list(values)
        for _ in range(_DEEPEST_CONTAINER):
            known = filter(None, map(self._at.frame.solver.peeled, values))
            values = [inner for each in known if not in_project(each.head) for inner in each.arguments]
            found += values
        return found

    def _implementations(self, trait: str, method: str, subject: Value, *arguments: Value) -> list[str]:
        solver = self._at.frame.solver
        own = solver.peeled(subject)
        if own is None or not in_project(own.head):
            return []
        bound = Type(solver.types.standard(trait), arguments)
        for spelling in (subject, own):
            impls = [impl for impl, _ in islice(solver.matching(bound, spelling), MOST_IMPLS) if in_project(impl)]
            if members := [member for impl in impls for member in solver.items.named(impl, method)]:
                return list(map(solver.items.name_of, members))
        return []
