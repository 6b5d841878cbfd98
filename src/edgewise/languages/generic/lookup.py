"""What a name means at a place: through the scopes around it, the imports, the namespaces and the bases."""

from collections.abc import Iterator
from typing import NamedTuple

from edgewise.binding.project import Project, remembered
from edgewise.languages.generic.dialect import Dialect
from edgewise.languages.generic.imports import Layout, find_file
from edgewise.languages.generic.namesakes import Namesakes
from edgewise.languages.generic.shapes import (
    CALLABLES,
    HOLDERS,
    MODULE,
    ROOT,
    SELF,
    SUPER,
    UNKNOWN,
    VALUE,
    Entry,
    Expression,
    Import,
    Interface,
    file_container,
    file_of,
    within,
)

BY_RULE = frozenset({"scope", "import", "own-class"})
_MOST_ANCESTORS = 40


class Meaning(NamedTuple):
    """Definitions that exclude each other, or a bare container, or a name from `outside` ("" where it is not known).

    `capped` says that there are more definitions than these.
    """

    evidence: str
    entries: tuple[Entry, ...] = ()
    container: str | None = None
    outside: str | None = None
    capped: bool = False

    def after(self, earlier: str) -> "Meaning":
        """The same, reached by way of other evidence. The weaker of the two stands."""
        weaker = self.evidence if self.evidence not in BY_RULE and earlier in BY_RULE else earlier
        return self._replace(evidence=self.evidence if self.outside is not None else weaker)


class Lookup:
    """`path` is always the file from which a name is seen. `count` is of a call's arguments, where that matters."""

    def __init__(self, project: Project[Layout, Interface], dialect: Dialect) -> None:
        self.project = project
        self._dialect = dialect

    @remembered()
    def namesakes(self, key: str) -> Namesakes:
        posted = self.project.postings(f"name {key}")
        entries = (Entry(path, *row) for path, rows in posted for row in rows)
        return Namesakes([entry._replace(type=tuple(entry.type)) for entry in entries])

    @remembered()
    def declarers(self, namespace: str) -> tuple[str, ...] | None:
        """The files that declare a namespace. None if nothing lies in it or below it."""
        posted = self.project.postings(f"namespace {namespace}")
        return tuple(path for path, exactly in posted if exactly) if posted else None

    @remembered(on_cycle=())
    def imported_files(self, path: str) -> tuple[str, ...]:
        files = (self._file(path, statement) for statement in self.project.interface(path).imports)
        return tuple(dict.fromkeys(filter(None, files)))

    @remembered()
    def evaluate(self, path: str, scope: str, owner: str, expression: Expression) -> Meaning | None:
        """The container or the outside name whose members follow an expression."""
        head, *steps = expression
        holder: Meaning | None
        if head == SELF:
            holder = Meaning("own-class", container=owner) if owner else None
        elif head == SUPER:
            bases = self.bases(owner)
            holder = bases[0].after("class-hierarchy") if bases else None
        elif head in (ROOT, MODULE):
            holder = self._module(path, steps[0], head == MODULE) if steps else None
            steps = steps[1:]
        elif head == UNKNOWN:
            return None
        else:
            holder = self.inside(self.bare(path, scope, owner, head, None), head)
            # An undefined name that is written like a type is a library's. Any other may be an undeclared variable.
            if not holder and head[0].isupper() and len(head) > 1 and not self.namesakes(head).entries:
                wrapped = self._dialect.top_level == "file-name" and steps and self.declarers(steps[0])
                holder = Meaning("namespace", container="") if wrapped else Meaning("outside-type", outside=head)
        for step, following in zip(steps, (*steps[1:], ""), strict=False):
            if holder is None:
                break
            if step == VALUE:
                holder = holder._replace(evidence=_typed(holder))
            elif holder.outside is not None and self._gives_anything(holder, step, following):
                return None
            else:
                holder = self.inside(self.member(path, holder, step, None), step)
        return holder

    @remembered()
    def bare(self, path: str, scope: str, owner: str, key: str, count: int | None) -> Meaning | None:
        """What a name without a receiver means."""
        interface = self.project.interface(path)
        containers = list(_outwards(scope, interface))
        namespaces = [container for container in containers if not container or container in interface.namespaces]
        for container in containers:
            if container in namespaces:
                continue
            if container not in interface.types or self._dialect.implicit_self:
                found = self.member(path, Meaning("scope", container=container), key, count, constructs=False)
                if found:
                    return self._placed(found, path, "own-class")
            if extended := interface.extended.get(container):
                holder = self.evaluate(path, interface.outer[container], owner, (*extended, VALUE))
                if holder and holder.container and (found := self.member(path, holder, key, count, constructs=False)):
                    return found
        for container in (file_container(path), *namespaces):
            found = self.own(path, container, key, count)
            if found and any(entry.path == path for entry in found.entries):
                return found
        if (number := self._bindings(path).get((key, True))) is not None:
            return self.imported(path, number, count)
        for container in self._enclosing(namespaces):
            if container and (found := self.member(path, Meaning("namespace", container=container), key, count)):
                return found
        for holder in self._opened(path):
            if found := self.member(path, holder, key, count, constructs=False):
                return found
        found = self.member(path, Meaning("global-name", container=""), key, count, constructs=False)
        return self._placed(found, path, "global-name") if found else None

    def member(
        self, path: str, holder: Meaning, key: str, count: int | None, *, constructs: bool = True
    ) -> Meaning | None:
        """A member of a container, its own or inherited. With `constructs`, `Cart.new` may mean the class."""
        if holder.container is None:
            extension = self._extension(path, [(holder.outside or "").rpartition(".")[2]], key, count)
            return extension or holder._replace(outside=holder.outside and within(holder.outside, key))
        lineage = self.lineage(holder.container)
        for container in lineage:
            if found := self.own(path, container, key, count):
                return found._replace(evidence="scope" if container == lineage[0] else "class-hierarchy").after(
                    holder.evidence
                )
        if self.declarers(within(holder.container, key)) is not None:
            return Meaning(holder.evidence, container=within(holder.container, key))
        if constructs and holder.entries and self._dialect.constructs(key):
            return holder._replace(container=None)
        if constructs and self._dialect.constructs(key) and file_of(holder.container):
            return holder
        if (file := file_of(holder.container)) and (found := self._handed_on(file, key, count)):
            return found.after(holder.evidence)
        return self._extension(path, [container.rpartition(".")[2] for container in lineage], key, count)

    def inside(self, meaning: Meaning | None, key: str) -> Meaning | None:
        """Where the members of what a name means are: in a type or module, or in the type of a value."""
        if meaning is None or not meaning.entries:
            return meaning
        holders = tuple(entry for entry in meaning.entries if entry.kind in HOLDERS and not entry.type)
        if holders and len({entry.inner for entry in holders}) == 1:
            return meaning._replace(entries=holders, container=holders[0].inner)
        found = {self._held(entry, key) for entry in meaning.entries}
        held = found.pop() if len(found) == 1 and not meaning.capped else None
        return held and held.after(meaning.evidence)

    @remembered()
    def imported(self, path: str, number: int, count: int | None) -> Meaning | None:
        """What an import binds: its member, or else its module."""
        statement = self.project.interface(path).imports[number]
        if statement.file is None:
            *names, last = (*statement.module, *filter(None, [statement.member]))
            found = self._absolute(path, "", names, last, count)
            for namespace in self._enclosing(self.project.interface(path).namespaces):
                if self._dialect.nested_namespaces and found and found.outside is not None:
                    found = self._absolute(path, namespace, names, last, count)
            return found
        file = self._file(path, statement)
        if file is None:
            return Meaning("outside-import", outside=within(statement.file, statement.member or ""))
        holder: Meaning | None = Meaning("import", container=file_container(file))
        if export := self.project.interface(file).export:
            exported = self.evaluate(file, "", "", export)
            holder = exported and exported._replace(
                evidence="import" if exported.evidence in BY_RULE else exported.evidence
            )
        for name in statement.module:
            holder = holder and self.inside(self.member(path, holder, name, None), name)
        return self.member(path, holder, statement.member, count) if holder and statement.member else holder

    def file_named(self, path: str, number: int) -> str | None:
        return self._file(path, self.project.interface(path).imports[number])

    @remembered(on_cycle=())
    def bases(self, container: str) -> tuple[Meaning, ...]:
        written = [(path, *base) for path, bases in self.project.postings(f"bases {container}") for base in bases]
        found = (self.evaluate(path, scope, scope, tuple(name)) for path, scope, name in written[:_MOST_ANCESTORS])
        return tuple(base for base in found if base and base.container != container)

    @remembered(on_cycle=())
    def lineage(self, container: str) -> tuple[str, ...]:
        """A container and its ancestors, the nearest first."""
        found = [container]
        for each in found:
            if len(found) < _MOST_ANCESTORS:
                found += [b.container for b in self.bases(each) if b.container and b.container not in found]
        return tuple(found)

    def own(self, path: str, container: str, key: str, count: int | None) -> Meaning | None:
        group = self.namesakes(key).by_container.get(container)
        if group is None:
            return None
        imported = self.imported_files(path)
        near = group.near(path, imported)
        entries = [entry for entry in near if entry.takes(count)]
        capped = len(near) < len(group.entries)
        # Overloads add up across files. Any other definition hides those that are further away.
        if not self._dialect.overloads or not any(entry.kind in CALLABLES for entry in entries):
            if nearest := [e for e in entries if e.path == path] or [e for e in entries if e.path in imported]:
                entries, capped = nearest, False
            if self._dialect.reopens and entries and all(entry.kind in HOLDERS for entry in entries):
                entries, capped = [min(entries, key=lambda entry: (not _is_home(entry, key), entry.path))], False
        return Meaning("scope", tuple(entries), capped=capped) if entries else None

    def _gives_anything(self, outside: Meaning, step: str, following: str) -> bool:
        """Whether a step from a library's name is a call or a field, which may hand back one of the project's types."""
        is_plain = not step[0].isupper() and not self._dialect.constructs(step)
        return is_plain and (outside.evidence == "outside-type" or following == VALUE)

    def _placed(self, found: Meaning, path: str, evidence: str) -> Meaning:
        """The evidence for a bare name that was found in another file."""
        files = {entry.path for entry in found.entries}
        if found.evidence == "global-name" and files and files <= set(self.imported_files(path)):
            return found._replace(evidence="open-import")
        return found._replace(evidence=evidence) if found.evidence == "scope" and files - {path} else found

    def _extension(self, path: str, types: list[str], key: str, count: int | None) -> Meaning | None:
        near = self.namesakes(key).near(path, (), types[0] if types else "")
        entries = tuple(entry for entry in near if entry.extends and entry.extends in types and entry.takes(count))
        return Meaning("extension", entries) if entries else None

    @remembered()
    def _held(self, entry: Entry, key: str) -> Meaning | None:
        if entry.kind not in CALLABLES and self.declarers(entry.inner) is not None:
            return Meaning("scope", (entry,), entry.inner)  # A table that functions were put into.
        if entry.type:
            found = self.evaluate(entry.path, entry.scope, entry.container, entry.type)
        else:
            made = entry.kind in CALLABLES and self._dialect.constructs(key)
            found = Meaning("scope", container=entry.container) if made else None
        return found and found._replace(evidence=_typed(found))

    def _module(self, path: str, key: str, by_alias: bool) -> Meaning | None:
        number = self._bindings(path).get((key, False)) if by_alias else None
        found = self._absolute(path, "", [], key, None) if number is None else self.imported(path, number, None)
        holder = self.inside(found, key)
        # Something else may have the module's name, as an Erlang record often does.
        is_hidden = holder is None and number is None and self.declarers(key)
        return Meaning("import", container=key) if is_hidden else holder

    def _absolute(self, path: str, start: str, names: list[str], last: str, count: int | None) -> Meaning | None:
        holder: Meaning | None = Meaning("import", container=start)
        for number, name in enumerate((*names, last)):
            if holder is None:
                break
            found = self.member(path, holder, name, count if number == len(names) else None, constructs=False)
            if found is None and not holder.entries and not (number and self.declarers(holder.container or "")):
                return Meaning("outside-import", outside=".".join((*names, last)))
            holder = found if number == len(names) else self.inside(found, name)
        return holder

    @remembered()
    def _bindings(self, path: str) -> dict[tuple[str, bool], int]:
        """The number of the import that binds a name, by the name and whether members count."""
        bindings = {}
        for number, statement in enumerate(self.project.interface(path).imports):
            if statement.binds:
                bindings[statement.binds, statement.member is not None] = number
                if not self._dialect.module_qualifiers:
                    bindings[statement.binds, True] = number
        return bindings

    @remembered(on_cycle=())
    def _opened(self, path: str) -> tuple[Meaning, ...]:
        """The project's containers that a file opens, the last first."""
        imports = enumerate(self.project.interface(path).imports)
        found = (self.inside(self.imported(path, number, None), "") for number, each in imports if each.open)
        return tuple(Meaning("open-import", container=m.container) for m in found if m and m.container)[::-1]

    @remembered()
    def _handed_on(self, file: str, key: str, count: int | None) -> Meaning | None:
        """A name that a file imports and exports again."""
        for number, statement in enumerate(self.project.interface(file).imports):
            if statement.exported and statement.binds == key:
                return self.imported(file, number, count)
            if statement.exported and statement.open:
                holder = self.imported(file, number, None)
                if holder and holder.container and (found := self.member(file, holder, key, count)):
                    return found
        return None

    def _file(self, path: str, statement: Import) -> str | None:
        return statement.file and find_file(self.project, path, statement.file, self._dialect.module_paths)

    def _enclosing(self, namespaces: list[str]) -> Iterator[str]:
        for namespace in namespaces:
            yield namespace
            while self._dialect.nested_namespaces and (namespace := namespace.rpartition(".")[0]):
                yield namespace


def _outwards(scope: str, interface: Interface) -> Iterator[str]:
    seen = set()
    while scope not in seen:
        yield scope
        seen.add(scope)
        scope = interface.outer.get(scope, scope)


def _typed(meaning: Meaning) -> str:
    return "declared-type" if meaning.outside is None else "outside-type"


def _is_home(entry: Entry, key: str) -> bool:
    """Whether a part of a class lies in the file that is named after it."""
    return entry.path.rpartition("/")[2].rpartition(".")[0].replace("_", "").lower() == key.lower()
