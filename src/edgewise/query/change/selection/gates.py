"""Handlers of routes and commands. To declare one does not run it: it takes a request, or an invocation.

Where a framework's edge says which handler that leads to, no other runs. Without such an edge, any may.
"""

from collections import defaultdict

from edgewise.query.change.selection.logic import Fact, Reason, Rules
from edgewise.query.change.selection.program import File, Program, hosting
from edgewise.query.reader import Reader
from edgewise.query.routes.table import all_routes

_REQUESTED = "{} handles requests, and not every request can be followed to its route"
_INVOKED = "{} is a command, and not every invocation can be followed to its command"


class Gates:
    """`handlers` has the fact that lets each handler run, whichever is meant."""

    def __init__(self, reader: Reader, program: Program, rules: Rules) -> None:
        self._rules = rules
        self.handlers: dict[str, Fact] = {}
        self._declared_in: dict[str, set[str]] = defaultdict(set)
        self._followed: set[tuple[str, int]] = set()
        for route in reader.kept(all_routes):
            if (item := program.items.get(route.handler or "")) and program.files[item.path].conventions.requests:
                self.handlers[item.id] = "requesting", program.files[item.path].family
                self._declared_in[item.id].add(route.path)
        for identifier, gate in self.handlers.items():
            rules.add_both(gate, program.items[identifier].path, identifier, Reason(_REQUESTED, identifier))
        for file in program.files.values():
            for item in file.items:
                if any(map(file.conventions.commands.fullmatch, item.decorators)):
                    gate = self.handlers[item.id] = "invoking", file.family
                    rules.add_both(gate, file.path, item.id, Reason(_INVOKED, item.id))
        for family in sorted({file.family for file in program.files.values()}):
            rules.add(hosting(family), ("invoking", family))

    def is_declared_at(self, handler: str, file: File, line: str) -> bool:
        """Whether a line that names a handler only hands it to the framework."""
        return file.path in self._declared_in.get(handler, ()) or bool(file.conventions.declarations.search(line))

    def note_followed(self, path: str, line: int) -> None:
        self._followed.add((path, line))

    def add_line(self, file: File, actor: Fact, number: int, line: str) -> None:
        conventions, is_followed = file.conventions, (file.path, number) in self._followed
        is_request = conventions.requests.search(line) or (file.is_test and conventions.requests_in_tests.search(line))
        if (is_request and not is_followed) or conventions.any_request.search(line):
            self._rules.add(actor, ("requesting", file.family))
        if conventions.invocations.search(line) and not is_followed:
            self._rules.add(actor, ("invoking", file.family))
