"""Whether a decorator may keep what it is given, to run it from somewhere else."""

import re
from collections import defaultdict
from functools import cache

from edgewise.query.change.selection.program import FUNCTIONS, File, Item, Program

_FIRST_PARAMETER = re.compile(r"\(\W*(\w+)")


class Decorators:
    """A library's decorator keeps its function unless it is known not to. One of the project is read."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._by_name = {item.qualified_name: item for item in program.items.values() if item.kind == "function"}
        self._keeps = cache(self._may_keep)
        self.wrappers: dict[str, list[str]] = {}
        """For each decorator that keeps nothing, the functions in it that run only when a decorated one is called."""
        uses = defaultdict(set)
        for item in program.items.values():
            for name in self._by_name.keys() & item.decorators:
                uses[name].add(_has_arguments(name, program.files[item.path].head_of(item)))
        for name, forms in uses.items():
            if len(forms) == 1 and not self._keeps(name, has_arguments := forms.pop()):
                receivers = self._receivers(self._by_name[name], has_arguments)
                self.wrappers[self._by_name[name].id] = [each.id for own in receivers for each in self._inner(own)]
        self.all_wrappers = {each for own in self.wrappers.values() for each in own}

    def may_keep(self, file: File, item: Item) -> bool:
        if not item.decorators:
            return "decorated" in item.traits
        conventions, head = file.conventions, file.head_of(item)
        known = conventions.plain, conventions.fixtures, conventions.test_decorators, conventions.commands
        unknown = (name for name in item.decorators if not any(each.fullmatch(name) for each in known))
        return any(self._keeps(name, _has_arguments(name, head)) for name in unknown)

    def _may_keep(self, decorator: str, has_arguments: bool) -> bool:
        function = self._by_name.get(decorator)
        if function is None:
            return True
        receivers = self._receivers(function, has_arguments)
        return not receivers or any(map(self._lets_out, receivers))

    def _receivers(self, decorator: Item, has_arguments: bool) -> list[Item]:
        """What is given the decorated function. A decorator with arguments returns that."""
        return self._inner(decorator) if has_arguments else [decorator]

    def _inner(self, function: Item) -> list[Item]:
        return [each for each in self._program.members.get(function.id, ()) if each.kind in (*FUNCTIONS, "class")]

    def _lets_out(self, receiver: Item) -> bool:
        """Whether a function does more with its first parameter, or with a wrapper of it, than mark and return it."""
        file, wrappers = self._program.files[receiver.path], self._inner(receiver)
        conventions, parameter = file.conventions, _FIRST_PARAMETER.search(receiver.signature)
        if not (conventions.harmless_uses and parameter and receiver.kind == "function"):
            return True
        if not all(conventions.plain.fullmatch(name) for each in wrappers for name in each.decorators):
            return True
        prose = {line.strip() for line in receiver.doc.split("\n")}
        # A wrapper's own body runs only when the decorated function is called.
        own = (n for n in range(receiver.line, receiver.end_line + 1) if file.owner_at(n) is receiver)
        lines = (file.lines[n - 1].strip() for n in own)
        code = [line for line in lines if line.strip("\"'") not in prose and not line.startswith(conventions.comments)]
        rest = conventions.harmless_uses.sub(" ", "\n".join(code))
        return not {parameter[1], *(each.name for each in wrappers)}.isdisjoint(re.findall(r"\w+", rest))


def _has_arguments(decorator: str, head: str) -> bool:
    return f"{decorator.rpartition('.')[2]}(" in head
