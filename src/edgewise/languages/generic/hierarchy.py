"""The bases of types, and what derives from them."""

import re
from typing import Protocol

from edgewise.binding.project import Project, remembered
from edgewise.languages.generic.dialect import Dialect
from edgewise.languages.generic.imports import Layout
from edgewise.languages.generic.meanings import Meaning
from edgewise.languages.generic.shapes import (
    BASES,
    DERIVED,
    Expression,
    Interface,
    instance_container,
    static_container,
    within,
)

_MOST_ANCESTORS = 40
_MOST_DESCENDANTS = 200
_CLASS_METHODS = "ClassMethods"  # By custom, a mixin extends the class that includes it with this module of its own.


class Evaluator(Protocol):
    def evaluate(self, path: str, scope: str, owner: str, expression: Expression) -> Meaning | None: ...


class Hierarchy:
    def __init__(self, project: Project[Layout, Interface], values: Evaluator, dialect: Dialect) -> None:
        self.project = project
        self._values = values
        self._dialect = dialect

    @remembered(on_cycle=())
    def bases(self, container: str) -> tuple[Meaning, ...]:
        """The last mixin first, then the classes, and then the interfaces."""
        written = [(path, base) for path, bases in self.project.posted(BASES, container) for base in bases]
        ordered = [each for each in written[::-1] if each[1].mixin] + [each for each in written if not each[1].mixin]
        found = (self._values.evaluate(path, base.scope, "", base.type) for path, base in ordered[:_MOST_ANCESTORS])
        return tuple(sorted((base for base in found if base and base.container != container), key=_is_interface))

    def lineage(self, container: str) -> tuple[str, ...]:
        """A container and its ancestors, in the order in which a member is sought."""
        return self._lineage(container) or (container,)

    @remembered(on_cycle=())
    def outside_bases(self, container: str) -> tuple[Meaning, ...]:
        """The libraries' types among the ancestors."""
        inner = instance_container(container)
        lineage = dict.fromkeys((*self.lineage(inner), *self.lineage(container)))
        return tuple(base for each in lineage for base in self.bases(each) if base.outside is not None)

    @remembered(on_cycle=())
    def subtypes(self, container: str) -> tuple[str, ...]:
        """The containers that name this one as a base."""
        inner = instance_container(container)
        named = (each for _, posted in self.project.posted(DERIVED, inner.rpartition(".")[2]) for each in posted)
        found = [each for each in dict.fromkeys(named) if any(base.container == inner for base in self.bases(each))]
        return tuple(found if inner == container else map(static_container, found))

    @remembered(on_cycle=())
    def descendants(self, container: str) -> tuple[str, ...]:
        found = {container: None}
        waiting = [container]
        while waiting and len(found) < _MOST_DESCENDANTS:
            fresh = [each for each in self.subtypes(waiting.pop(0)) if each not in found]
            found |= dict.fromkeys(fresh)
            waiting += fresh
        return tuple(found)[1:]

    @remembered(on_cycle=())
    def _lineage(self, container: str) -> tuple[str, ...]:
        inner = instance_container(container)
        if inner != container:
            found = []
            for each in self.lineage(inner):
                extended = (base.container for base in self.bases(static_container(each)) if base.container)
                found += [static_container(each), *(above for module in extended for above in self.lineage(module))]
                found += [within(each, _CLASS_METHODS)] if each != inner else []
            return tuple(dict.fromkeys(found))
        bases = self.bases(container)
        above = [each for base in bases if base.container for each in self.lineage(base.container) if each != container]
        # What two bases share comes after both.
        return container, *list(dict.fromkeys(reversed(above)))[::-1][:_MOST_ANCESTORS]


def _is_interface(base: Meaning) -> bool:
    """A library's is known only by a name such as `IList`."""
    return any(entry.kind == "interface" for entry in base.entries) or bool(
        re.search(r"\bI[A-Z][a-z]", base.outside or "")
    )
