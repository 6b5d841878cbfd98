"""Looks names up in modules and in classes, by Python's rules for imports and for the order of base classes."""

from abc import ABC, abstractmethod

from msgspec import Struct

from edgewise.binding.flow import UNKNOWN, Flow, union
from edgewise.binding.project import Project, remembered
from edgewise.languages.python import terms as t
from edgewise.languages.python import values as v
from edgewise.languages.python.layout import Layout
from edgewise.languages.python.modules import Module, Modules
from edgewise.languages.python.shapes import Class, Function, Interface, Table, base_key, last_name, member_key

_MOST_SUBCLASSES = 24


class Binding(Struct, frozen=True, gc=False):
    """Where a name leads once imports are followed: a term of some file's interface, or else a plain `flow`.

    `route` is the least reliable kind of import on the way, as its evidence; empty if there was none.
    """

    path: str
    term: int
    flow: Flow | None = None
    route: str = ""


class Member(Struct, frozen=True, gc=False):
    """The class that has a member: a project class's id, or an outside one's name after `OUTSIDE`.

    `doubtful` says that an outside or unknown base comes before it, and may have the member too.
    """

    owner: str
    doubtful: bool = False


OUTSIDE = "!"
UNKNOWN_BASE = "!?"
_ROUTES = ("", "import", "star-import", "loose-import", "lazy-export")


class Namespaces(ABC):
    def __init__(self, project: Project[Layout, Interface]) -> None:
        self.project = project
        self.modules = Modules(project)

    @abstractmethod
    def summary(self, path: str, term: int, hops: int) -> Flow:
        """The values of a term in a file's interface."""

    def class_shape(self, class_id: str) -> tuple[str, Class]:
        path, _, local = class_id.partition("::")
        return path, self.project.interface(path).classes[local]

    def function_shape(self, function_id: str) -> Function:
        path, _, local = function_id.partition("::")
        return self.project.interface(path).functions[local]

    def bindings(self, path: str, table: Table, index: int, depth: int = 0) -> tuple[Binding, ...]:
        """Follow a term that is a name. A term of `table` itself comes back with an empty path."""
        term = table[index]
        operation = term[0]
        if operation == t.GLOBAL:
            return self.global_name(path, term[2])
        if operation == t.UNBOUND:
            return self._unbound(path, term[2])
        if operation == t.IMPORTED:
            return self.imported(path, term[2], term[3], term[4])
        if operation == t.STARRED:
            _, _, level, module, _ = table[term[1][0]]
            offered = self._offered(self.modules.find(path, level, module), term[2])
            return offered or self.bindings(path, table, term[1][1], depth)
        if operation == t.UNION and depth < 4:
            # An assignment beside a definition or an import is most often its fallback.
            usual = sorted(term[1], key=lambda inner: table[inner][0] == t.VARIABLE)
            return tuple(dict.fromkeys(b for inner in usual for b in self.bindings(path, table, inner, depth + 1)))
        return (Binding("", index),)

    @remembered(())
    def global_name(self, path: str, name: str) -> tuple[Binding, ...]:
        return self._own(path, name) or self._unbound(path, name)

    @remembered(())
    def imported(self, path: str, level: int, dotted: str, name: str) -> tuple[Binding, ...]:
        module = self.modules.find(path, level, dotted)
        # In a package's own `__init__.py`, `from . import x` is what first binds x.
        inner = self.modules.inside(module, name) if name and module.path == path else None
        found = self.in_module(module, name) if name and not (inner and inner.path) else (_of_module(inner or module),)
        return _routed(found, "import" if module.sure else "loose-import")

    @remembered(())
    def in_module(self, module: Module, name: str) -> tuple[Binding, ...]:
        if module.path and (found := self._own(module.path, name) or self._starred(module.path, name)):
            return found
        inner = self.modules.inside(module, name)
        if inner.path or inner.folders or not module.path:
            return (_of_module(inner),)
        return self._lazy(module, name) or self._from_outside_star(module.path, name)

    def _lazy(self, package: Module, name: str) -> tuple[Binding, ...]:
        """A package with a `__getattr__` most likely hands out the one definition of the name that is in it."""
        if not package.path or not package.folders or "__getattr__" not in self.project.interface(package.path).names:
            return ()
        posted, inside = self.project.postings(member_key(name)), f"{package.folders[0]}/".lstrip("/")
        paths = [path for path, entries in posted if path.startswith(inside) and ["", "global"] in entries]
        return _routed(self._own(paths[0], name), "lazy-export") if len(paths) == 1 else ()

    def _own(self, path: str, name: str) -> tuple[Binding, ...]:
        interface = self.project.interface(path)
        if name not in interface.names:
            return ()
        found = self.bindings(path, interface.terms, interface.names[name])
        return tuple(b if b.path or b.flow else Binding(path, b.term, None, b.route) for b in found)

    def _unbound(self, path: str, name: str) -> tuple[Binding, ...]:
        if found := self._starred(path, name):
            return found
        if name in v.BUILT_INS:
            return (Binding("", 0, Flow(((v.EXTERNAL, f"builtins.{name}"),)), "builtin"),)
        # A name that is used above its definition, as in a quoted annotation or a stub.
        return self._own(path, name) or self._from_outside_star(path, name)

    def _star_modules(self, path: str) -> list[Module]:
        interface = self.project.interface(path)
        return [self.modules.find(path, *interface.terms[star][2:4]) for star in reversed(interface.stars)]

    @remembered(())
    def _starred(self, path: str, name: str) -> tuple[Binding, ...]:
        return next(filter(None, (self._offered(module, name) for module in self._star_modules(path))), ())

    def _offered(self, module: Module, name: str) -> tuple[Binding, ...]:
        if not module.path:
            return ()
        exported = self.project.interface(module.path).exported
        if exported is not None:
            return _routed(self.in_module(module, name), "star-import") if name in exported else ()
        if name.startswith("_"):
            return ()
        return _routed(self._own(module.path, name) or self._starred(module.path, name), "star-import")

    def _from_outside_star(self, path: str, name: str) -> tuple[Binding, ...]:
        outside = [module.name for module in self._star_modules(path) if not module.path]
        qualified = f"{outside[0]}.{name}" if len(outside) == 1 else ""
        return (Binding("", 0, Flow(((v.EXTERNAL, qualified),)), "star-import"),) if outside else ()

    def flow_of(self, bindings: tuple[Binding, ...], hops: int) -> Flow:
        flows = [binding.flow or self.summary(binding.path, binding.term, hops) for binding in bindings]
        return flows[0] if len(flows) == 1 else union(flows) if flows else UNKNOWN

    @remembered(())
    def bases(self, class_id: str) -> tuple[str, ...]:
        path, shape = self.class_shape(class_id)
        found = []
        for base in shape.bases:
            flow = self.summary(path, base, 0)
            values = [
                value[1].values[0] if value[0] == v.GENERIC and value[1].values else value for value in flow.values
            ]
            known = [value for value in values if value[0] in (v.CLASS, v.EXTERNAL) and value[1] != class_id]
            if known and (len(known) == 1 or not flow.step):
                found.append(known[0][1] if known[0][0] == v.CLASS else OUTSIDE + known[0][1])
            else:
                found.append(UNKNOWN_BASE)
        return tuple(dict.fromkeys(found))

    @remembered(())
    def order(self, class_id: str) -> tuple[str, ...]:
        """The C3 linearisation. Where there is none, the bases are taken from the left."""
        bases = self.bases(class_id)
        lines = [[base] if base.startswith(OUTSIDE) else list(self.order(base)) for base in bases] + [list(bases)]
        merged = {class_id: None}
        while lines := [line for line in lines if line]:
            heads = (line[0] for line in lines if not any(line[0] in other[1:] for other in lines))
            head = next(heads, lines[0][0])
            merged[head] = None
            lines = [[entry for entry in line if entry != head] for line in lines]
        return tuple(merged)

    @remembered()
    def member(self, class_id: str, name: str, after: str = "") -> Member | None:
        """The first class in the order that has a member, or the first after a given one."""
        order = self.order(class_id) or (class_id,)
        outside, field = None, None
        for owner in order[order.index(after) + 1 :] if after in order else order:
            if owner.startswith(OUTSIDE):
                members = v.members_of_built_in(owner[1:])
                if members is None:
                    outside = outside or owner
                elif name in members:
                    return field or Member(outside or owner)
                continue
            shape = self.class_shape(owner)[1]
            if name in shape.members:
                return Member(owner, bool(outside))
            if name in shape.fields and not after:
                field = field or Member(owner)
        if field or outside:
            return field or Member(str(outside), True)
        return Member(f"{OUTSIDE}builtins.object") if name in v.OBJECT_MEMBERS else None

    @remembered(())
    def subclasses(self, class_id: str) -> tuple[str, ...]:
        """The direct subclasses, or the first few of them."""
        named = [
            f"{path}::{local}" for path, ids in self.project.postings(base_key(last_name(class_id))) for local in ids
        ]
        return tuple(subclass for subclass in named[:_MOST_SUBCLASSES] if class_id in self.bases(subclass))


def _of_module(module: Module) -> Binding:
    if module.path or module.folders:
        return Binding("", 0, Flow(((v.MODULE, module),)))
    return Binding("", 0, UNKNOWN if module.name.startswith(".") else Flow(((v.EXTERNAL, module.name),)))


def _routed(bindings: tuple[Binding, ...], route: str) -> tuple[Binding, ...]:
    return tuple(
        b if b.route in _ROUTES[_ROUTES.index(route) :] else Binding(b.path, b.term, b.flow, route) for b in bindings
    )
