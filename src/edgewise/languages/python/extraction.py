"""A Python file's facts: runs the readers, and sorts what they found into interface, postings and body."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from edgewise.binding.terms import UNKNOWN_TERM, Ref
from edgewise.languages.python import assignments, calls, definitions, expressions, statements
from edgewise.languages.python import terms as t
from edgewise.languages.python.docstrings import docstring
from edgewise.languages.python.postings import postings
from edgewise.languages.python.reader import Read, Reader
from edgewise.languages.python.repair import parse_repaired
from edgewise.languages.python.search_path import inserted_folders
from edgewise.languages.python.shapes import Body, Class, Interface, Member, is_test_file, local_id
from edgewise.syntax.facts import Facts
from edgewise.syntax.parsing import grammar
from edgewise.workspace.source import Source

_MAIN_GUARD = re.compile(rb"""^if\s+__name__\s*==\s*["']__main__["']""", re.MULTILINE)
_INTERFACE_DEPTH = 14


def extract(source: Source) -> Facts[Interface, Body]:
    *folders, stem = posixpath.splitext(source.path)[0].split("/")
    root, data, error_line = parse_repaired(source.data)
    source = source if data is source.data else Source(source.path, data)
    reader = Reader(source, folders[-1] if stem == "__init__" and folders else stem, _readers())
    reader.value(root)
    reader.definitions.module.doc = docstring(root)
    for scope in reader.scopes:
        scope.settle_free_names()
    _fill_containers(reader)
    _mark_traits(reader, stem)
    names = _module_names(reader)
    return Facts(
        definitions=reader.definitions.all,
        interface=_interface(reader, names),
        body=Body(reader.table, reader.uses, list(dict.fromkeys(reader.imports)), reader.tested),
        postings=postings(reader, names),
        hidden=[] if error_line else reader.hidden,
        error_line=error_line,
    )


@cache
def _readers() -> dict[int, Read]:
    by_name = expressions.READERS | calls.READERS | assignments.READERS | statements.READERS | definitions.READERS
    language = grammar("python")
    named = filter(language.node_kind_is_named, range(language.node_kind_count))
    return {number: read for number in named if (read := by_name.get(language.node_kind_for_id(number) or ""))}


def _fill_containers(reader: Reader) -> None:
    """What is appended to, or stored in, a container that was made in this file is among its elements."""
    added: dict[Ref, list[Ref]] = {}
    for store in reader.stores:
        if store.inside:
            added.setdefault(store.place, []).append(store.value)
    for place, values in added.items():
        for ref in _containers_at(reader, place, 0):
            made = reader.table[ref]
            assert type(made) is t.Container
            more = tuple(values) if made.entries else ()
            elements = reader.terms.union([made.elements, *values])
            labels = made.labels + ("",) * len(more)
            reader.table[ref] = t.Container(made.kind, elements, UNKNOWN_TERM, made.entries + more, labels)


def _containers_at(reader: Reader, ref: Ref, depth: int) -> Iterator[Ref]:
    inner: tuple[Ref, ...] = ()
    match term := reader.table[ref]:
        case t.Container():
            yield ref
        case t.Local() | t.Variable() | t.Typed():
            inner = (term.value,)
        case t.Union():
            inner = term.alternatives[:4]
        case t.Global():
            inner = (reader.module.state.get(term.name, UNKNOWN_TERM),)
        case t.Attribute() if type(holder := reader.table[term.holder]) is t.Receiver:
            member = reader.classes[holder.owner].members.get(term.name)
            inner = (member.assigned or member.value,) if member else ()
    for each in inner if depth <= 5 else ():
        yield from _containers_at(reader, each, depth + 1)


def _mark_traits(reader: Reader, stem: str) -> None:
    module = reader.definitions.module
    is_script = not module.id.endswith((".py", ".pyi"))
    if is_script or stem in ("__main__", "setup") or (b"__main__" in reader.data and _MAIN_GUARD.search(reader.data)):
        module.traits += ("entry",)
    if is_test_file(module.id):
        for definition in reader.definitions.all:
            if definition is module or definition.name.lower().startswith("test"):
                definition.traits += ("test",)
    for name in dict.fromkeys(reader.exported or ()):
        if exported := reader.module.symbols.get(name):
            exported.traits += ("exported",)


def _module_names(reader: Reader) -> dict[str, Ref]:
    """What the module binds, with what its functions assign to those names."""
    names = {name: term for name, term in reader.module.state.items() if isinstance(name, str)}
    for name, values in reader.globals_assigned.items():
        symbol = reader.module.symbols.get(name)
        if symbol and symbol.kind in ("variable", "constant"):
            values = [reader.term(t.Variable(local_id(symbol.id), value)) for value in values]
        names[name] = reader.terms.union([names[name], *values] if name in names else values)
    return names


def _interface(reader: Reader, names: dict[str, Ref]) -> Interface:
    excerpt = t.excerpt(reader.table, _INTERFACE_DEPTH)
    take = excerpt.take

    def taken_member(member: Member) -> Member:
        return replace(member, value=take(member.value), assigned=take(member.assigned), given=take(member.given))

    def taken_class(shape: Class) -> Class:
        members = {name: taken_member(member) for name, member in shape.members.items()}
        return Class(take(shape.bases), members, take(shape.metaclass), shape.wrapped)

    interface = Interface(
        terms=excerpt.terms,
        names=take(names),
        stars=take(reader.stars),
        exported=reader.exported if reader.exports_known else None,
        classes={local: taken_class(shape) for local, shape in reader.classes.items()},
        functions={
            local: replace(
                each, result=take(each.result), decorators=take(each.decorators), returned=take(each.returned)
            )
            for local, each in reader.functions.items()
        },
        search_path=inserted_folders(reader.source.path, reader.source.data),
    )
    excerpt.close()
    return interface
