"""Handlers of routes and commands. To declare one does not run it: it takes a request, or an invocation.

Where a framework's edge says which handler that leads to, no other runs. Without such an edge, any may. The same holds
for the *served* types, such as forms and views, and a template's tags wait likewise for their word.
"""

import posixpath
import re
from collections import defaultdict

from edgewise.query.change.selection.logic import Fact, Reason, Rules
from edgewise.query.change.selection.program import File, Item, Program, declared, held, hosting, requesting, spelled
from edgewise.query.hierarchy import Hierarchy, closure
from edgewise.query.reader import Reader
from edgewise.query.routes.table import all_routes

_REQUESTED = "{} handles requests, and not every request can be followed to its route"
_INVOKED = "{} is a command, and not every invocation can be followed to its command"
_SERVED = "{} is used for requests, and not every request can be followed to its route"
_SPELLED = "{} is called by its name, which code or a template spells"
_QUOTED = re.compile(r"""["'](\w+)["']""")


class Gates:
    """`handlers` has the fact that lets each handler run, whichever is meant. Each of the `words` starts something."""

    def __init__(self, reader: Reader, program: Program, rules: Rules) -> None:
        self._rules = rules
        self.handlers: dict[str, Fact] = {}
        self._declared_in: dict[str, set[str]] = defaultdict(set)
        self.served: set[str] = set()
        self.words: set[str] = set()
        self.by_word: set[str] = set()
        self._with_routes = {route.path for route in reader.kept(all_routes)}
        self._followed: set[tuple[str, int]] = set()
        for route in reader.kept(all_routes):
            if (item := program.items.get(route.handler or "")) and program.files[item.path].conventions.requests:
                self.handlers[item.id] = requesting(program.files[item.path].family)
                self._declared_in[item.id].add(route.path)
        for identifier, gate in self.handlers.items():
            rules.add_both(gate, program.items[identifier].path, identifier, Reason(_REQUESTED, identifier))
        for file in program.files.values():
            if file.conventions.command_files.search(f"/{file.path}"):
                name = posixpath.splitext(posixpath.basename(file.path))[0]
                self._add_words([name, *file.conventions.command_listers], file.path, held(file.path))
            for item in file.items:
                if item.kind == "class" and _is_served(file, item, reader.kept(Hierarchy)):
                    self.served.add(item.id)
                    rules.add_both(requesting(file.family), declared(item.id), item.id, Reason(_SERVED, item.id))
                if item.decorators and any(map(file.conventions.called_by_word.fullmatch, item.decorators)):
                    self.by_word.add(item.id)
                    self._add_words([item.name, *_QUOTED.findall(file.head_of(item))], file.path, item.id)
                if any(map(file.conventions.commands.fullmatch, item.decorators)):
                    gate = self.handlers[item.id] = "invoking", file.family
                    rules.add_both(gate, file.path, item.id, Reason(_INVOKED, item.id))
        for family in sorted({file.family for file in program.files.values()}):
            rules.add(hosting(family), ("invoking", family))

    def _add_words(self, words: list[str], path: str, started: Fact) -> None:
        self.words.update(words)
        for word in words:
            self._rules.add_both(spelled(word), path, started, Reason(_SPELLED, path))

    def only_declares(self, file: File, line: str) -> bool:
        """Whether a line outside functions that names a served type only hands it to the framework."""
        return file.path in self._with_routes or bool(file.conventions.declarations.search(line))

    def is_declared_at(self, handler: str, file: File, line: str) -> bool:
        """Whether a line that names a handler only hands it to the framework."""
        return file.path in self._declared_in.get(handler, ()) or bool(file.conventions.declarations.search(line))

    def note_followed(self, path: str, line: int) -> None:
        self._followed.add((path, line))

    def add_line(self, file: File, actor: Fact, number: int, line: str) -> None:
        conventions, is_followed = file.conventions, (file.path, number) in self._followed
        is_request = conventions.requests.search(line) or (file.is_test and conventions.requests_in_tests.search(line))
        if (is_request and not is_followed) or conventions.any_request.search(line):
            self._rules.add(actor, requesting(file.family))
        if conventions.invocations.search(line) and not is_followed:
            self._rules.add(actor, ("invoking", file.family))


def _is_served(file: File, item: Item, hierarchy: Hierarchy) -> bool:
    lineage = [item.id, *closure([item.id], hierarchy.bases)]
    bases = [base for each in lineage for base in hierarchy.outside_bases.get(each, ())]
    active = [base for base in bases if not file.conventions.inert_bases.fullmatch(base)]
    return bool(active) and all(map(file.conventions.served_bases.fullmatch, active))
