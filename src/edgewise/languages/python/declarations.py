"""The binder's reading of interfaces, one declaration at a time, and the digest of each.

A file is bound again only if a declaration that it read has changed. So each method here names the key under which
`digests` covers all that it returns, together with the terms that those refer to.
"""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from edgewise.binding.project import Project, start_of_key
from edgewise.binding.sites import Arguments
from edgewise.binding.terms import UNKNOWN_TERM, Ref, fingerprint
from edgewise.languages.python import terms as t
from edgewise.languages.python.layout import Layout
from edgewise.languages.python.shapes import Class, Function, Interface, Member
from edgewise.syntax.facts import Parameter

PythonProject = Project[Layout, Interface]

_PLAIN_CALLS = frozenset(map(Arguments, range(4)))


class Lineage(Struct, frozen=True, gc=False):
    """Some classes of the project, made ready for asking each of them for one member after another."""

    classes: tuple[tuple[str, dict[str, Member]], ...]
    keys: tuple[int, ...]


class Declarations:
    def __init__(self, project: PythonProject) -> None:
        self._read = project.declaration
        self._read_named = project.declarations_named
        self._covered = project.covered

    def terms(self, path: str) -> list[t.Term]:
        """To follow the references of a declaration that has been read."""
        return self._covered(path).terms

    def name(self, path: str, name: str) -> Ref | None:
        return self._read(path, f"name {name}").names.get(name)

    def exports(self, path: str, name: str) -> bool | None:
        """Whether `__all__` lists a name; None if the module has no such list."""
        self._read(path, f"name {name}")
        exported = self._read(path, "module").exported
        return None if exported is None else name in exported

    def names(self, path: str) -> list[str]:
        return list(self._read(path, "names").names)

    def stars(self, path: str) -> list[t.Imported]:
        interface = self._read(path, "module")
        return [star for ref in interface.stars if type(star := interface.terms[ref]) is t.Imported]

    def search_path(self, path: str) -> list[str]:
        return self._read(path, "search path").search_path

    def heading(self, class_id: str) -> Class:
        """A class, to read all of it but its members."""
        path, _, local = class_id.partition("::")
        return self._read(path, f"class {local}").classes[local]

    def member(self, class_id: str, name: str) -> Member | None:
        """What the class itself has under a name."""
        path, _, local = class_id.partition("::")
        return self._read(path, f"member {local}.{name}").classes[local].members.get(name)

    def lineage(self, class_ids: Iterable[str]) -> Lineage:
        classes, keys = [], []
        for class_id in class_ids:
            path, _, local = class_id.partition("::")
            classes.append((class_id, self.heading(class_id).members))
            keys.append(start_of_key(path, f"member {local}."))
        return Lineage(tuple(classes), tuple(keys))

    def members_along(self, lineage: Lineage, name: str) -> list[tuple[str, Member]]:
        """Each of the classes that has a name itself, with what it has."""
        self._read_named(lineage.keys, name)
        return [(class_id, members[name]) for class_id, members in lineage.classes if name in members]

    def member_names(self, class_id: str) -> list[str]:
        path, _, local = class_id.partition("::")
        return list(self._read(path, f"members {local}").classes[local].members)

    def function(self, symbol_id: str) -> Function | None:
        """A function, to read all of it but `parameters` and `returned`. None for any other symbol."""
        path, _, local = symbol_id.partition("::")
        return self._read(path, f"function {local}").functions.get(local)

    def parameters(self, symbol_id: str) -> tuple[Parameter, ...]:
        """Empty for a symbol that is no function."""
        path, _, local = symbol_id.partition("::")
        function = self._read(path, f"parameters {local}").functions.get(local)
        return function.parameters if function else ()

    def takes(self, function_id: str, arguments: Arguments) -> bool:
        """Whether a call fits. For a plain one, a new optional parameter mostly changes nothing."""
        if arguments not in _PLAIN_CALLS:
            return arguments.misfit(self.parameters(function_id)) is None
        path, _, local = function_id.partition("::")
        function = self._read(path, f"takes {arguments.count} {local}").functions[local]
        return arguments.misfit(function.parameters) is None

    def returned(self, function_id: str) -> Ref:
        """What a function's body returns, as far as that may be something to call."""
        path, _, local = function_id.partition("::")
        function = self._read(path, f"returned {local}").functions[local]
        return function.returned if function.declared else function.result


def digests(interface: Interface) -> dict[str, bytes]:
    terms, exported = interface.terms, set(interface.exported or ())
    found = {
        "module": fingerprint(terms, interface.stars, interface.exported is None),
        "names": fingerprint(terms, (), list(interface.names)),
        "search path": fingerprint(terms, (), interface.search_path),
    }
    for name in interface.names.keys() | exported:
        roots = [interface.names[name]] if name in interface.names else []
        found[f"name {name}"] = fingerprint(terms, roots, name in exported)
    for local, shape in interface.classes.items():
        found[f"class {local}"] = fingerprint(terms, [shape.metaclass, *shape.bases], shape.wrapped)
        found[f"members {local}"] = fingerprint(terms, (), list(shape.members))
        for name, member in shape.members.items():
            rest = replace(member, value=UNKNOWN_TERM, assigned=UNKNOWN_TERM, given=UNKNOWN_TERM)
            found[f"member {local}.{name}"] = fingerprint(terms, [member.value, member.assigned, member.given], rest)
    for local, function in interface.functions.items():
        head = replace(function, parameters=(), result=UNKNOWN_TERM, decorators=(), returned=UNKNOWN_TERM)
        found[f"parameters {local}"] = fingerprint(terms, (), function.parameters)
        found |= {f"takes {call.count} {local}": b"" for call in _PLAIN_CALLS if not call.misfit(function.parameters)}
        found[f"function {local}"] = fingerprint(terms, [function.result, *function.decorators], head)
        found[f"returned {local}"] = fingerprint(terms, [function.returned if function.declared else function.result])
    return found
