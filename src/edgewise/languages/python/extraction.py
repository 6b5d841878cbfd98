"""A Python file's facts: runs the readers, and sorts what they found into interface, postings and body."""

import re
import sys
from typing import Any

from msgspec.structs import replace

from edgewise.binding.flow import MOST_CALLS
from edgewise.languages.python import terms as t
from edgewise.languages.python.declarations import DeclarationReader, docstring
from edgewise.languages.python.expressions import local_id
from edgewise.languages.python.repair import parse_repaired
from edgewise.languages.python.shapes import Body, Class, Interface, base_key, call_key, filled_key, member_key
from edgewise.languages.python.values import COMMON_MEMBERS
from edgewise.syntax.facts import Facts
from edgewise.workspace.source import Source

_TEST_FILE = re.compile(r"(^|/)(test_[^/]*|[^/]*_test|tests|conftest)\.py$|(^|/)tests/")
_MAIN_GUARD = re.compile(rb"""^if\s+__name__\s*==\s*["']__main__["']""", re.MULTILINE)
_NO_NEWS = frozenset({t.OPAQUE, t.NONE, t.BUILT, t.OPERATED})
_ARGUMENT_DEPTH = 5


def is_test_file(path: str) -> bool:
    return bool(_TEST_FILE.search(path))


def extract(source: Source) -> Facts[Interface, Body]:
    *folders, stem = source.path.rpartition(".")[0].split("/")
    root, data, error_line = parse_repaired(source.data)
    source = source if data is source.data else Source(source.path, data)
    reader = DeclarationReader(source, folders[-1] if stem == "__init__" and folders else stem)
    reader.value(root)
    reader.definitions.module.doc = docstring(root)
    for scope in reader.scopes:
        scope.settle_free_names()
    _fill_containers(reader)
    _mark_traits(reader, stem)
    interface = _interface(reader)
    return Facts(
        definitions=reader.definitions.all,
        interface=interface,
        body=Body(reader.terms.table, reader.uses, list(dict.fromkeys(reader.imports)), reader.tested),
        postings=_postings(reader, interface),
        hidden=[] if error_line else reader.hidden,
        error_line=error_line,
    )


def _fill_containers(reader: DeclarationReader) -> None:
    """What is appended to, or stored in, a container that was made in this file is among its elements."""
    table = reader.terms.table
    names = reader.scopes[0].state

    def containers(index: int, depth: int) -> list[int]:
        operation, inner, *plain = table[index]
        if operation == t.CONTAINER or depth > 5:
            return [index] if operation == t.CONTAINER else []
        if operation == t.GLOBAL:
            inner = (names.get(plain[0], t.ANYTHING),)
        elif operation == t.ATTRIBUTE and (holder := table[inner[0]])[0] == t.SELF and holder[2] in reader.classes:
            shape = reader.classes[holder[2]]
            inner = (shape.fields.get(plain[0]) or shape.members.get(plain[0], t.ANYTHING),)
        elif operation not in (t.UNION, t.LOCAL, t.VARIABLE):
            return []
        return [found for each in inner[:4] for found in containers(each, depth + 1)]

    for holder, added in reader.added.items():
        for index in containers(holder, 0):
            operation, (elements, *keys), kind = table[index]
            keys = [t.ANYTHING] if keys else []
            table[index] = operation, (reader.terms.union([elements, *added]), *keys), kind


def _mark_traits(reader: DeclarationReader, stem: str) -> None:
    module = reader.definitions.module
    if stem in ("__main__", "setup") or _MAIN_GUARD.search(reader.source.data):
        module.traits += ("entry",)
    if is_test_file(module.id):
        for definition in reader.definitions.all:
            if definition is module or definition.name.lower().startswith("test"):
                definition.traits += ("test",)
    for name in dict.fromkeys(reader.exported or ()):
        if exported := reader.scopes[0].symbols.get(name):
            exported.traits += ("exported",)


def _interface(reader: DeclarationReader) -> Interface:
    names = {name: term for name, term in reader.scopes[0].state.items() if isinstance(name, str)}
    for name, values in reader.set_from_inside.items():
        names[name] = reader.terms.union([*([names[name]] if name in names else []), *values])
    excerpt = t.Excerpt(reader.terms.table)
    take = excerpt.take

    def taken(terms: dict[str, int]) -> dict[str, int]:
        return {name: take(term) for name, term in terms.items()}

    return Interface(
        terms=excerpt.table,
        names=taken(names),
        stars=[take(star) for star in reader.stars],
        exported=reader.exported if reader.exports_known else None,
        classes={
            identifier: Class([take(b) for b in c.bases], taken(c.members), taken(c.fields), take(c.metaclass))
            for identifier, c in reader.classes.items()
        },
        functions={
            name: replace(function, result=take(function.result)) for name, function in reader.functions.items()
        },
        variables=[
            local_id(d.id) for d in reader.definitions.all if d.kind in ("field", "constant", "variable", "type")
        ],
    )


def _postings(reader: DeclarationReader, interface: Interface) -> dict[str, object]:
    postings: dict[str, Any] = {}
    for name, index in interface.names.items():
        term = interface.terms[index]
        if term[0] != t.IMPORTED or term[4] not in (name, ""):
            postings[member_key(name)] = [("", "global")]
    for identifier, shape in interface.classes.items():
        for name, index in (shape.fields | shape.members).items():
            term = interface.terms[index]
            function = interface.functions.get(term[2]) if term[0] == t.DEFINED else None
            role = function.role if function else "nested" if term[0] == t.DEFINED else "field"
            postings.setdefault(member_key(name), []).append((identifier, role))
        for name in _base_names(reader, identifier):
            postings.setdefault(base_key(name), []).append(identifier)
    table = reader.terms.table
    for holder in (table[index] for index in reader.added):
        if holder[0] == t.ATTRIBUTE and table[holder[1][0]][0] != t.SELF:
            postings[filled_key(holder[2])] = 0
    return postings | _call_postings(reader)


def _call_postings(reader: DeclarationReader) -> dict[str, object]:
    """The calls that pass something worth following, each group with the terms that it needs."""
    table = reader.terms.table
    groups: dict[str, tuple[t.Excerpt, list[Any]]] = {}
    for name, callee, positional, keywords in reader.calls:
        if not _may_be_ours(reader, name, table[callee]):
            continue
        for argument in (*positional, *keywords.values()):
            if table[argument][0] not in _NO_NEWS:
                break
        else:
            continue
        for key in _callee_names(reader, name, table[callee]):
            if key not in groups:
                groups[key] = t.Excerpt(table), []
            excerpt, calls = groups[key]
            if len(calls) <= MOST_CALLS:
                take = excerpt.take
                by_keyword = {keyword: take(each, _ARGUMENT_DEPTH) for keyword, each in keywords.items()}
                call = take(callee, _ARGUMENT_DEPTH), [take(each, _ARGUMENT_DEPTH) for each in positional], by_keyword
                if call not in calls:
                    calls.append(call)
    return {call_key(key): (excerpt.table, calls) for key, (excerpt, calls) in groups.items()}


def _may_be_ours(reader: DeclarationReader, name: str, callee: t.Term) -> bool:
    """False for the calls that are plainly of built-ins or of the standard library."""
    table = reader.terms.table
    if callee[0] == t.ATTRIBUTE:
        callee = table[callee[1][0]]
        if name in COMMON_MEMBERS and callee[0] not in (t.SELF, t.SUPER):
            return False
    if callee[0] in (t.GLOBAL, t.UNBOUND):
        bound = reader.scopes[0].state.get(callee[2])
        if bound is None:
            return bool(reader.stars)
        callee = table[bound]
    return callee[0] != t.IMPORTED or bool(callee[2]) or callee[3].partition(".")[0] not in sys.stdlib_module_names


def _callee_names(reader: DeclarationReader, name: str, term: t.Term) -> list[str]:
    """The names under which a call is posted. A constructor is known by its class."""
    table = reader.terms.table
    if term[0] == t.SELF:
        return [term[2].rpartition(".")[2]]
    if name == "__init__":
        holder = table[term[1][0]] if term[0] == t.ATTRIBUTE else term
        owner = table[holder[1][0]] if holder[0] == t.SUPER else holder
        return (
            _base_names(reader, owner[2]) if owner[0] == t.DEFINED else list(filter(None, [_spelling(reader, owner)]))
        )
    return [_spelling(reader, term) or name]


def _base_names(reader: DeclarationReader, identifier: str) -> list[str]:
    bases = reader.classes[identifier].bases if identifier in reader.classes else []
    return list(dict.fromkeys(filter(None, (_spelling(reader, reader.terms.table[base]) for base in bases))))


def _spelling(reader: DeclarationReader, term: t.Term) -> str:
    """The name that a definition has at home, as far as this file shows it."""
    if term[0] == t.GLOBAL and term[2] in reader.scopes[0].state:
        term = reader.terms.table[reader.scopes[0].state[term[2]]]
    if term[0] == t.DEFINED:
        return str(term[2].rpartition(".")[2].partition("#")[0])
    return str(term[-1]) if term[0] in (t.IMPORTED, t.ATTRIBUTE, t.GLOBAL, t.UNBOUND, t.STARRED) else ""
