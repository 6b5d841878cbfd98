"""What a name means at a place: through the scopes around it, the imports, the namespaces and the bases."""

import re
from collections.abc import Iterator, Sequence

from edgewise.binding.doubts import Doubt
from edgewise.binding.project import Project, remembered
from edgewise.languages.generic.dialect import Dialect
from edgewise.languages.generic.evaluation import Evaluation
from edgewise.languages.generic.hierarchy import Hierarchy
from edgewise.languages.generic.imports import Layout, find_file
from edgewise.languages.generic.meanings import UNACCOUNTED, Meaning
from edgewise.languages.generic.namesakes import Namesakes
from edgewise.languages.generic.shapes import (
    CALLABLES,
    EVERYWHERE,
    HOLDERS,
    NAMES,
    NAMESPACES,
    TYPE_VARIABLE,
    VARIABLES,
    Entry,
    Import,
    Interface,
    Wanted,
    file_container,
    file_of,
    instance_container,
    plain,
    static_container,
    within,
)

HEAD = ""
"""The key of the declaration that has a file's imports, namespaces and export. A container's has its place."""

_CONSTANTS = HOLDERS | {"constant"}
_DOMAINS = frozenset({"com", "org", "net", "io", "dev", "de", "me", "co", "github", "package", "src", "lib"})


class Lookup:
    """`path` is always the file from which a name is seen."""

    def __init__(self, project: Project[Layout, Interface], dialect: Dialect) -> None:
        self.project = project
        self._dialect = dialect
        self.values = Evaluation(self, dialect)
        self.types = Hierarchy(project, self.values, dialect)

    @remembered()
    def namesakes(self, key: str) -> Namesakes:
        return Namesakes([entry for _, entries in self.project.posted(NAMES, key) for entry in entries])

    @remembered()
    def declarers(self, namespace: str) -> tuple[str, ...] | None:
        """The files that declare a namespace. None if nothing lies in it or below it."""
        posted = self.project.posted(NAMESPACES, namespace)
        return tuple(path for path, exactly in posted if exactly) if posted else None

    def head(self, path: str, key: str = HEAD) -> Interface:
        return self.project.declaration(path, key)

    @remembered(on_cycle=())
    def imported_files(self, path: str) -> tuple[str, ...]:
        files = (self._file(path, statement) for statement in self.head(path).imports)
        return tuple(dict.fromkeys(filter(None, files)))

    @remembered()
    def bare(self, path: str, scope: str, owner: str, wanted: Wanted) -> Meaning | None:
        """What a name without a receiver means."""
        if self._dialect.separate_statics and wanted.key in self._dialect.primitives and wanted.kinds != HOLDERS:
            return self._in_scopes(path, [each for each in self._outwards(path, scope) if each], "", wanted)
        interface, containers = self.head(path), list(self._outwards(path, scope))
        namespaces = [container for container in containers if not container or container in interface.namespaces]
        if found := self._in_scopes(path, [each for each in containers if each not in namespaces], owner, wanted):
            return found
        for container in (file_container(path), *namespaces):
            found = self.own(path, container, wanted)
            if found and any(entry.path == path for entry in found.entries):
                return found
        if (number := self._bindings(path).get((wanted.key, True))) is not None:
            found = self.imported(path, number, wanted.arity)
            if not (found and found.entries and wanted.kinds) or any(e.kind in wanted.kinds for e in found.entries):
                return found
        for container in self._enclosing(namespaces):
            if container and (found := self.member(path, Meaning("namespace", container=container), wanted)):
                return found
        if found := self._in_opened(path, wanted):
            return found
        found = self.member(path, Meaning("global-name", container=""), wanted, constructs=False)
        if not found and self._dialect.separate_statics:
            above = ("Class", "Module") if owner != instance_container(owner) else ()
            found = self.inherited(path, ("", *above, *self.types.lineage("Object"), "Kernel"), wanted)
        return self._placed(found, path, "global-name") if found else None

    def member(self, path: str, holder: Meaning, wanted: Wanted, *, constructs: bool = True) -> Meaning | None:
        """A member of a container, its own or inherited. With `constructs`, `Cart.new` may mean the class."""
        key, container = wanted.key, holder.container
        if container is None:
            if self._dialect.separate_statics and holder.outside in self._dialect.primitives:
                reopened = holder.outside if holder.is_value else static_container(holder.outside or "")
                if found := self.inherited(path, self.types.lineage(reopened or ""), wanted):
                    return found.through("class-hierarchy")
            dotted = holder.outside and within(holder.outside, key)
            return self.extensions(path, holder, wanted) or holder._replace(outside=dotted, element=None)
        is_class = bool(holder.entries) and not holder.is_value
        if self._dialect.separate_statics and (is_class or container != instance_container(container)):
            found = self._class_member(path, instance_container(container), wanted, constructs)
        else:
            found = self.inherited(path, self.types.lineage(container), wanted)
        if found:
            return found.after(holder)
        if self.declarers(within(container, key)) is not None:
            return Meaning(holder.evidence, container=within(container, key))
        constructs = constructs and self._dialect.constructs(key) and not self._dialect.separate_statics
        if constructs and (holder.entries or file_of(container)):
            return holder._replace(container=None) if holder.entries else holder
        if (file := file_of(container)) and (found := self._handed_on(file, wanted)):
            return found.after(holder)
        is_namespace = not (holder.entries or holder.is_value or holder.evidence == "own-class")
        return None if is_namespace else self.extensions(path, holder, wanted)

    def _class_member(self, path: str, container: str, wanted: Wanted, constructs: bool) -> Meaning | None:
        """Where a class has methods of its own. It also has its constants, and a module has its functions."""
        if found := self.inherited(path, self.types.lineage(static_container(container)), wanted):
            return found
        named = self.holder(path, container)
        if named and constructs and self._dialect.constructs(wanted.key):
            return Meaning("scope", (named,))
        is_module = named and named.kind == "module"
        return self.inherited(
            path, self.types.lineage(container), wanted if is_module else Wanted(wanted.key, _CONSTANTS)
        )

    def inherited(self, path: str, lineage: Sequence[str], wanted: Wanted) -> Meaning | None:
        """The definitions in the first of some containers that has any."""
        for container in lineage:
            if found := self.own(path, container, wanted):
                return found if container == lineage[0] else found._replace(evidence="class-hierarchy")
        return None

    def own(self, path: str, container: str, wanted: Wanted) -> Meaning | None:
        key, kinds, count = wanted
        group = self.namesakes(key).by_container.get(container)
        if group is None:
            return None
        imported = self.imported_files(path)
        near = group.near(path, imported)
        entries = [entry for entry in near if (kinds is None or entry.kind in kinds) and entry.takes(count)]
        capped = len(near) < len(group.entries)
        # Overloads add up across files. Any other definition hides those that are further away.
        if len(entries) > 1 and not (self._dialect.overloads and any(entry.kind in CALLABLES for entry in entries)):
            if self._dialect.reopens and all(entry.kind in HOLDERS for entry in entries):
                entries, capped = [min(entries, key=lambda entry: home_first(entry.path, key, path))], False
            elif nearest := [e for e in entries if e.path == path] or [e for e in entries if e.path in imported]:
                entries, capped = nearest, False
        return Meaning("scope", tuple(entries), capped=capped) if entries else None

    def holder(self, path: str, container: str) -> Entry | None:
        """The type or module whose members a container holds."""
        outer, _, key = instance_container(container).rpartition(".")
        found = self.own(path, outer, Wanted(key, HOLDERS)) or self.own(path, outer, Wanted(key, VARIABLES))
        return found.entries[0] if found and len(found.entries) == 1 else None

    @remembered()
    def imported(self, path: str, number: int, count: int | None) -> Meaning | None:
        """What an import binds: its member, or else its module."""
        statement = self.head(path).imports[number]
        if statement.file is None:
            names = *statement.module, *filter(None, [statement.member])
            found = self.absolute(path, "", names, count)
            for namespace in self._enclosing(self.head(path).namespaces) if self._dialect.nested_namespaces else ():
                if found and found.outside is not None:
                    nested = self.absolute(path, namespace, names, count)
                    found = nested if nested and nested.outside is None else found
            return found
        file = self._file(path, statement)
        if file is None:
            return self.outside(re.split(r"[/:]", statement.file), within(statement.file, statement.member or ""))
        holder: Meaning | None = Meaning("import", container=file_container(file))
        if export := self.head(file).export:
            exported = self.values.evaluate(file, "", "", export)
            holder = exported and exported.through("import")
        for name in statement.module:
            holder = holder and self.values.inside(self.member(path, holder, Wanted(name)), name)
        return (
            self.member(path, holder, Wanted(statement.member, None, count)) if holder and statement.member else holder
        )

    def file_named(self, path: str, number: int) -> str | None:
        return self._file(path, self.head(path).imports[number])

    def module(self, path: str, key: str, by_alias: bool) -> Meaning | None:
        """The holder that the first part of a qualified name means."""
        number = self._bindings(path).get((key, False)) if by_alias else None
        found = self.absolute(path, "", (key,), None) if number is None else self.imported(path, number, None)
        holder = self.values.inside(found, key)
        # Something else may have the module's name, as an Erlang record often does.
        is_hidden = holder is None and number is None and self.declarers(key)
        if holder and holder.evidence == UNACCOUNTED and number is None and not by_alias:
            return holder._replace(evidence="outside-type")  # No import is involved.
        return Meaning("import", container=key) if is_hidden else holder

    def absolute(self, path: str, start: str, names: Sequence[str], count: int | None) -> Meaning | None:
        holder: Meaning | None = Meaning("import", container=start)
        for number, name in enumerate(names, 1):
            if holder is None:
                break
            is_last = number == len(names)
            found = self.member(path, holder, Wanted(name, None, count if is_last else None), constructs=False)
            if found is None and is_last:
                found = self._generic_type(path, holder, name)
            if found is None and not holder.entries:
                return self.outside(names, ".".join(names), known=number - 1)
            holder = found if is_last else self.values.inside(found, name)
        return holder

    def outside(self, names: Sequence[str], dotted: str, known: int = 0) -> Meaning:
        """A library's name, on evidence. The first `known` of its parts are namespaces of the project."""
        telling = [name for name in names[known:] if name.lower() not in _DOMAINS][:2]
        is_own = known > 0 and any(self.declarers(".".join(names[:end])) for end in range(1, known + 1))
        is_declared = not is_own and names[0] not in (".", "..") and any(map(self.project.layout.declares, telling))
        is_known = is_declared or re.match(rf"(?:{self._dialect.libraries})(?![\w-])", dotted)
        return Meaning("outside-import" if is_known else UNACCOUNTED, outside=dotted)

    def _generic_type(self, path: str, holder: Meaning, name: str) -> Meaning | None:
        if not self._dialect.generic_arity:
            return None
        return self.member(path, holder, Wanted(f"{name}`1"), constructs=False)

    def _in_scopes(self, path: str, containers: Sequence[str], owner: str, wanted: Wanted) -> Meaning | None:
        interface = self.head(path)  # The places of the containers were looked up on the way here.
        # Where a class has methods of its own, only constants are sought in the types around a place.
        goes_by_self = self._dialect.separate_statics and not wanted.key[:1].isupper()
        doubts = 0
        for container in containers:
            is_type = container in interface.types
            if not is_type or (self._dialect.implicit_self and not goes_by_self):
                # The bases of the types further out count in some languages, and after all the scopes in others.
                if is_type and self._dialect.separate_statics:
                    found = self.own(path, container, wanted)
                else:
                    found = self.member(
                        path,
                        Meaning("own-class" if is_type else "scope", container=container),
                        wanted,
                        constructs=False,
                    )
                if found:
                    evidence = "scope" if found.evidence == "own-class" else found.evidence
                    doubts = found.doubts | doubts * is_type
                    return self._placed(found._replace(evidence=evidence, doubts=doubts), path, "own-class")
            if extended := interface.extended.get(container):
                holder = self.values.evaluate(path, interface.outer[container], owner, extended)
                found = holder and self.member(path, holder, wanted, constructs=False)
                if found and found.entries:
                    return found
                # A member of an extended library's type would come before those of the types further out.
                if not holder or holder.container is None or self.types.outside_bases(holder.container):
                    doubts = Doubt.LIBRARY_TYPE.value
        if self._dialect.separate_statics and owner:
            return self.member(path, Meaning("own-class", container=owner), wanted)
        return None

    def _in_opened(self, path: str, wanted: Wanted) -> Meaning | None:
        """Overloads add up across the imports. Otherwise the last import wins."""
        found = (self.member(path, holder, wanted, constructs=False) for holder in self._opened(path))
        meanings = [meaning for meaning in found if meaning and (meaning.entries or not self._dialect.generic_arity)]
        entries = tuple(dict.fromkeys(entry for meaning in meanings for entry in meaning.entries))
        if self._dialect.overloads and entries and all(entry.kind in CALLABLES for entry in entries):
            return meanings[0]._replace(entries=entries)
        return meanings[0] if meanings else None

    def _placed(self, found: Meaning, path: str, evidence: str) -> Meaning:
        """The evidence for a bare name that was found in another file."""
        files = {entry.path for entry in found.entries}
        if found.evidence == "global-name" and files and files <= set(self.imported_files(path)):
            return found._replace(evidence="open-import")
        return found._replace(evidence=evidence) if found.evidence == "scope" and files - {path} else found

    def extensions(self, path: str, holder: Meaning, wanted: Wanted) -> Meaning | None:
        """The extensions of the nearest of a value's types that has any."""
        near = self.namesakes(wanted.key).near(path, (), (holder.container or holder.outside or "").rpartition(".")[2])
        near = [e for e in near if e.extends and e.takes(wanted.arity) and (not wanted.kinds or e.kind in wanted.kinds)]
        # A library's own member comes first.
        if not near or (holder.container is None and wanted.key in self._dialect.common_names):
            return None
        if holder.container is None:
            dotted = [holder.outside or ""]
        else:
            outer = (base.outside or "" for base in self.types.outside_bases(holder.container))
            dotted = [*self.types.lineage(holder.container), *outer]
        types = [name.rpartition(".")[2] for name in dotted]
        types += [TYPE_VARIABLE, *self._dialect.top_types] if holder.is_value else []
        fitting = [entry for entry in near if entry.extends in types]
        nearest = min((types.index(entry.extends) for entry in fitting), default=0)
        entries = tuple(entry for entry in fitting if entry.extends == types[nearest])
        has_rivals = len(fitting) > len(entries) or wanted.key in self._dialect.universal_names
        doubts = Doubt.OVERLOAD * has_rivals | Doubt.LIBRARY_TYPE * (holder.container is None)
        return Meaning("extension", entries, doubts=holder.doubts | int(doubts)) if entries else None

    @remembered()
    def _bindings(self, path: str) -> dict[tuple[str, bool], int]:
        """The number of the import that binds a name, by the name and whether members count."""
        bindings = {}
        for number, statement in enumerate(self.head(path).imports):
            if statement.binds:
                bindings[statement.binds, statement.member is not None] = number
                if not self._dialect.module_qualifiers:
                    bindings[statement.binds, True] = number
        return bindings

    @remembered(on_cycle=())
    def _opened(self, path: str) -> tuple[Meaning, ...]:
        """The project's containers that a file opens, the last first."""
        places = [(file, number) for file, numbers in self.project.posted(EVERYWHERE, "") for number in numbers]
        places += [(path, number) for number in range(len(self.head(path).imports))]
        found = (self.imported(file, number, None) for file, number in places if self.head(file).imports[number].open)
        containers = dict.fromkeys(holder.container for m in found if (holder := self.values.inside(m, "")))
        return tuple(Meaning("open-import", container=container) for container in containers if container)[::-1]

    @remembered()
    def _handed_on(self, file: str, wanted: Wanted) -> Meaning | None:
        """A name that a file imports and exports again."""
        for number, statement in enumerate(self.head(file).imports):
            if statement.exported and statement.binds == wanted.key:
                return self.imported(file, number, wanted.arity)
            if statement.exported and statement.open:
                holder = self.imported(file, number, None)
                if holder and holder.container and (found := self.member(file, holder, wanted)):
                    return found
        return None

    def _file(self, path: str, statement: Import) -> str | None:
        return statement.file and find_file(self.project, path, statement.file, self._dialect.module_paths)

    def _enclosing(self, namespaces: list[str]) -> Iterator[str]:
        for namespace in namespaces:
            yield namespace
            while self._dialect.nested_namespaces and (namespace := namespace.rpartition(".")[0]):
                yield namespace

    def _outwards(self, path: str, scope: str) -> Iterator[str]:
        seen = set()
        while scope not in seen:
            yield scope
            seen.add(scope)
            scope = self.head(path, scope).outer.get(scope, scope)


def home_first(path: str, key: str, seen_from: str = "") -> tuple[bool, bool, str]:
    """Orders the parts of a type: first the one in the file that is named after it."""
    stem = path.rpartition("/")[2].rpartition(".")[0]
    return path != seen_from, stem.replace("_", "").lower() != plain(key).lower(), path
