"""Looks names up in classes, by Python's order of base classes.

A class is known by its id. One from outside the project has its qualified name after `OUTSIDE` instead.
"""

from collections.abc import Callable

from msgspec import Struct

from edgewise.binding.project import remembered
from edgewise.binding.terms import Ref
from edgewise.languages.python import values as v
from edgewise.languages.python.declarations import Declarations, Lineage, PythonProject
from edgewise.languages.python.shapes import MEMBERS, SUBCLASSES, Member, Role, last_name
from edgewise.languages.python.values import Values
from edgewise.syntax.facts import path_of

OUTSIDE = "!"
UNKNOWN_BASE = "!?"
OBJECT = f"{OUTSIDE}builtins.object"

_MOST_SUBCLASSES = 24

Summary = Callable[[str, Ref, int], Values]
"""Gives the values of a term in the interface at a path, following parameters for a number of hops."""


class Found(Struct, frozen=True, gc=False):
    """The class that has a member. It is `doubtful` if an outside or unknown base comes first, and may have it too."""

    owner: str
    doubtful: bool = False

    @property
    def in_project(self) -> bool:
        return self.owner[0] != OUTSIDE


class Classes:
    def __init__(self, project: PythonProject, declarations: Declarations, summary: Summary) -> None:
        self.project = project
        self._declarations = declarations
        self._summary = summary

    @remembered(())
    def bases(self, class_id: str) -> tuple[str, ...]:
        found = []
        for base in self._declarations.heading(class_id).bases:
            flow = self._summary(path_of(class_id), base, 0)
            known = [each for each in map(_class_key, flow.values) if each and each != class_id]
            found.append(known[0] if known and (len(known) == 1 or not flow.step) else UNKNOWN_BASE)
        return tuple(dict.fromkeys(found))

    @remembered(())
    def order(self, class_id: str) -> tuple[str, ...]:
        """The C3 linearisation. Where there is none, the bases are taken from the left."""
        bases = self.bases(class_id)
        if len(bases) == 1 and class_id not in (above := self._order_of_base(bases[0])):
            return class_id, *above
        lines = [list(self._order_of_base(base)) for base in bases] + [list(bases)]
        merged = {class_id: None}
        while lines := [line for line in lines if line]:
            heads = (line[0] for line in lines if not any(line[0] in other[1:] for other in lines))
            head = next(heads, lines[0][0])
            merged[head] = None
            lines = [[entry for entry in line if entry != head] for line in lines]
        return tuple(merged)

    def _order_of_base(self, base: str) -> tuple[str, ...]:
        return (base,) if base[0] == OUTSIDE else self.order(base) or (base,)

    def members(self, class_id: str, name: str) -> list[tuple[str, Member]]:
        """Each of the project's classes in the order that has a name, with what it has."""
        return self._declarations.members_along(self._lineage(class_id), name)

    @remembered()
    def _lineage(self, class_id: str) -> Lineage:
        return self._declarations.lineage(owner for owner in self.order(class_id) or (class_id,) if owner[0] != OUTSIDE)

    @remembered()
    def find(self, class_id: str, name: str, after: str = "") -> Found | None:
        """The first class in the order that has a member, or the first after a given one."""
        order = self.order(class_id) or (class_id,)
        having = dict(self.members(class_id, name))
        outside, field = None, None
        for owner in order[order.index(after) + 1 :] if after in order else order:
            if owner in having:
                if having[owner].in_body:
                    return Found(owner, bool(outside))
                field = field or (None if after else Found(owner))
            elif owner[0] == OUTSIDE:
                members = v.members_of_built_in(owner[1:])
                if members is None:
                    outside = outside or owner
                elif name in members:
                    return field or Found(outside or owner)
        if field or outside:
            return field or Found(str(outside), True)
        return Found(OBJECT) if name in v.OBJECT_MEMBERS else None

    def find_on(self, receiver: v.Object, name: str) -> Found | None:
        """Where an instance, a class or `super()` finds a name."""
        if type(receiver) is v.Super:
            return self.find(receiver.id, name, receiver.id)
        found = self.find(receiver.id, name)
        if type(receiver) is v.Instance or name in v.OBJECT_MEMBERS or (found and found.in_project):
            return found
        if metaclass := self.metaclass(receiver.id):
            return self.find(metaclass, name) or found
        return found or (Found(f"{OUTSIDE}builtins.type") if name in v.TYPE_MEMBERS else None)

    @remembered("")
    def metaclass(self, class_id: str) -> str:
        """The class's metaclass, if that is one of the project's."""
        for owner in self.order(class_id):
            if owner[0] != OUTSIDE and (ref := self._declarations.heading(owner).metaclass):
                values = self._summary(path_of(owner), ref, 0).values
                if values and type(values[0]) is v.Class:
                    return values[0].id
        return ""

    @remembered("")
    def field(self, class_id: str, name: str) -> str:
        """The symbol of the field that a class has under a name; empty if it has none, or a method.

        A class that only assigns on `self` to what a base has already makes no field of its own.
        """
        is_private = name.startswith("__") and not name.endswith("__")
        for owner, member in self.members(class_id, name):
            is_own = member.in_body or member.annotated or is_private
            if is_own or all(above == owner for above, _ in self.members(owner, name)):
                return f"{path_of(owner)}::{member.symbol}" if member.symbol else ""
        return ""

    @remembered(False)
    def is_open(self, class_id: str) -> bool:
        """Whether a class has a base with unknown members."""
        return any(base[0] == OUTSIDE and v.members_of_built_in(base[1:]) is None for base in self.order(class_id))

    @remembered(())
    def subclasses(self, class_id: str) -> tuple[str, ...]:
        """The direct subclasses, or the first few of them."""
        posted = self.project.posted(SUBCLASSES, last_name(class_id))
        named = [f"{path}::{local}" for path, classes in posted for local in classes]
        return tuple(subclass for subclass in named[:_MOST_SUBCLASSES] if class_id in self.bases(subclass))

    def are_related(self, one: str, other: str) -> bool:
        return one in self.order(other) or other in self.order(one)

    @remembered(frozenset())
    def roles(self, name: str) -> frozenset[Role]:
        """What the project's classes and modules have under a name."""
        return frozenset({owner.role for _, owners in self.project.posted(MEMBERS, name) for owner in owners})

    @remembered(())
    def owners(self, name: str, with_fields: bool) -> tuple[str, ...]:
        """The classes that have a member of this name themselves."""
        return tuple(
            f"{path}::{owner.local}"
            for path, owners in self.project.posted(MEMBERS, name)
            for owner in owners
            if owner.local and (with_fields or owner.role != "field")
        )

    def is_rare(self, name: str) -> bool:
        """Whether this name on an unknown receiver can hardly mean anything but one of a few project members."""
        posted = self.project.posted(MEMBERS, name)
        return sum(len(owners) for _, owners in posted) <= 3 and name not in v.COMMON_MEMBERS


def _class_key(value: v.Value) -> str:
    value = v.unsubscripted(value)
    if type(value) is v.Class:
        return value.id
    return OUTSIDE + value.name if type(value) is v.External else ""
