"""Looks names up in modules, by Python's rules for imports."""

from collections.abc import Sequence

from msgspec import Struct

from edgewise.binding.flow import UNKNOWN
from edgewise.binding.project import remembered
from edgewise.binding.terms import UNKNOWN_TERM, Ref
from edgewise.languages.python import terms as t
from edgewise.languages.python import values as v
from edgewise.languages.python.declarations import Declarations, PythonProject
from edgewise.languages.python.modules import Modules
from edgewise.languages.python.shapes import MEMBERS, Owner
from edgewise.languages.python.values import Module, Values

_ROUTES = ("", "import", "star-import", "loose-import", "lazy-export")


class Binding(Struct, frozen=True, gc=False):
    """Where a name leads once imports are followed: a term of the interface at `path`, or else a plain `flow`.

    With neither, the term is one of the table that the name stands in. `route` is the least reliable kind of import
    on the way, as its evidence; empty if there was none.
    """

    path: str
    term: Ref
    flow: Values | None = None
    route: str = ""


Bindings = tuple[Binding, ...]


class Names:
    def __init__(self, project: PythonProject, declarations: Declarations, modules: Modules) -> None:
        self.project = project
        self._declarations = declarations
        self._modules = modules

    def bindings(self, path: str, table: Sequence[t.Term], ref: Ref, depth: int = 0) -> Bindings:
        """Follow a term of the file at `path`, as far as it is a name."""
        term = table[ref]
        if type(term) is t.Global:
            return self._global(path, term.name)
        if type(term) is t.Imported:
            return self.imported(path, term)
        if type(term) is t.Unbound:
            return self._unbound(path, term.name)
        if type(term) is t.Starred and type(star := table[term.module]) is t.Imported:
            offered = self._offered(self._modules.find(path, star.level, star.module), term.name)
            return offered or self.bindings(path, table, term.earlier, depth)
        if type(term) is t.Union and depth < 4:
            # An assignment beside a definition or an import is most often its fallback.
            usual = sorted(term.alternatives, key=lambda each: type(table[each]) is t.Variable)
            return tuple(dict.fromkeys(b for each in usual for b in self.bindings(path, table, each, depth + 1)))
        return (Binding("", ref),)

    @remembered(())
    def imported(self, path: str, term: t.Imported) -> Bindings:
        module = self._modules.find(path, term.level, term.module)
        if not term.name:
            found: Bindings = (_of_module(module),)
        elif module.path == path and (inner := self._modules.inside(module, term.name)).path:
            # In a package's own `__init__.py`, `from . import x` is what first binds x.
            found = (_of_module(inner),)
        else:
            found = self.in_module(module, term.name)
        return routed(found, "import" if module.sure else "loose-import")

    @remembered(())
    def in_module(self, module: Module, name: str) -> Bindings:
        if module.path and (found := self._own(module.path, name) or self._starred(module.path, name)):
            return found
        inner = self._modules.inside(module, name)
        if inner.path or inner.folders or not module.path:
            return (_of_module(inner),)
        return self._lazy(module, name) or self._from_outside_star(module.path, name)

    @remembered(())
    def _global(self, path: str, name: str) -> Bindings:
        if name == t.OWN_MODULE.name:
            return (_of_module(Module(path, (), name)),)
        return self._own(path, name) or self._unbound(path, name)

    def _lazy(self, package: Module, name: str) -> Bindings:
        """A package with a `__getattr__` most likely hands out the one definition of the name that is in it."""
        if not package.path or not package.folders or self._declarations.name(package.path, "__getattr__") is None:
            return ()
        posted, inside = self.project.posted(MEMBERS, name), f"{package.folders[0]}/".lstrip("/")
        paths = [path for path, owners in posted if path.startswith(inside) and Owner("", "global") in owners]
        return routed(self._own(paths[0], name), "lazy-export") if len(paths) == 1 else ()

    def _own(self, path: str, name: str) -> Bindings:
        ref = self._declarations.name(path, name)
        if ref is None:
            return ()
        found = self.bindings(path, self._declarations.terms(path), ref)
        return tuple([b if b.path or b.flow else Binding(path, b.term, None, b.route) for b in found])

    def _unbound(self, path: str, name: str) -> Bindings:
        if found := self._starred(path, name):
            return found
        if name in v.BUILT_INS:
            return (_of_value(v.External(f"builtins.{name}"), "builtin"),)
        # A name that is used above its definition, as in a quoted annotation or a stub.
        return self._own(path, name) or self._from_outside_star(path, name)

    def _star_modules(self, path: str) -> list[Module]:
        return [self._modules.find(path, star.level, star.module) for star in reversed(self._declarations.stars(path))]

    @remembered(())
    def _starred(self, path: str, name: str) -> Bindings:
        return next(filter(None, (self._offered(module, name) for module in self._star_modules(path))), ())

    def _offered(self, module: Module, name: str) -> Bindings:
        """What `from module import *` binds to a name."""
        if not module.path:
            return ()
        is_listed = self._declarations.exports(module.path, name)
        if is_listed:
            return routed(self.in_module(module, name), "star-import")
        if is_listed is False or name.startswith("_"):
            return ()
        return routed(self._own(module.path, name) or self._starred(module.path, name), "star-import")

    def _from_outside_star(self, path: str, name: str) -> Bindings:
        outside = [module.name for module in self._star_modules(path) if not module.path]
        unknown = [each for each in outside if not self._modules.is_library(each.partition(".")[0])]
        qualified = f"{(unknown or outside)[0]}.{name}" if unknown or len(outside) == 1 else ""
        return (_of_value(v.External(qualified), "star-import"),) if outside else ()


def routed(bindings: Bindings, route: str) -> Bindings:
    """The same bindings, reached by an import of some kind."""
    weaker = _ROUTES[_ROUTES.index(route) :]
    return tuple([b if b.route in weaker else Binding(b.path, b.term, b.flow, route) for b in bindings])


def _of_value(value: v.Value, route: str = "") -> Binding:
    return Binding("", UNKNOWN_TERM, v.only(value), route)


def _of_module(module: Module) -> Binding:
    if module.path or module.folders:
        return _of_value(module)
    return Binding("", UNKNOWN_TERM, UNKNOWN) if module.name.startswith(".") else _of_value(v.External(module.name))
