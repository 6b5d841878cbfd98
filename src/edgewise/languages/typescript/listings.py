"""The ways into a file's interface, and the digest of what lies behind each.

A file lists terms under keys such as `export save`. Another file depends only on the keys that it has looked up.
"""

import hashlib
import typing
from collections.abc import Iterator
from enum import IntFlag, auto
from functools import cache

import msgspec
from msgspec.structs import astuple

from edgewise.binding.project import Posting
from edgewise.binding.terms import Ref
from edgewise.languages.typescript import terms as t

EXPORT = "export"
"""By name. The value of `module.exports` or `export =` is exported as `REQUIRED`."""
OWNER = "owner"
"""The shapes that have a method or a field of the name."""
STARS = "stars"
"""The key of a file's `export *` specifiers."""

GLOBAL = Posting("global", bool)
MODULE = Posting("module", bool)
"""By the specifier in `declare module`."""
CLASS = Posting("class", bool)
"""A JavaScript file's classes, which JSDoc may name without an import."""
HEIR = Posting("heir", bool)
"""Classes, by the name of the class that they extend."""
CALL = Posting("call", bool)
"""The calls whose arguments may flow into parameters, by the callee's name or `file_key`."""
FIELD_GIVEN = Posting("given", bool)
"""Each `Passing` into a field of the name."""
STORED_IN = Posting("stored", bool)
"""Each `Passing` into a container of the name, which another file declares."""
LISTENER = Posting("listener", bool)
"""Each `Passing` to an emitter, by the event."""
TEMPLATE = Posting("template", bool)
"""Components' classes, by the path of their template."""
TAG = Posting("tag", bool)
"""Components that need no import, by their tag."""

AMBIENT = Posting("ambient", bool)
"""Posted under no name by files that a server reads for every other."""
STAR = Posting("star", list[str])
"""A file's `export *` specifiers, by their `star_key`."""
ROLES = Posting("member", int)
"""What a file has under the name of a member or an export, as `Role` flags."""


class Role(IntFlag):
    METHOD = auto()
    ACCESSOR = auto()
    ALIAS = auto()  # a field that may be another name for a function
    FIELD = auto()  # any other field
    STORED = auto()  # a field, constant or variable that is a symbol
    EXPORT = auto()  # an export that may run
    ADDED = auto()  # it may be added to a type of another file or of a library
    OFFERED = auto()  # an export of any kind


# Plain numbers are joined far faster than flags.
METHOD, ACCESSOR, ALIAS, FIELD, STORED, RUNNABLE_EXPORT, ADDED, OFFERED = map(int, Role)
RUNNABLE = METHOD | ACCESSOR | ALIAS


def key(listing: str, name: str) -> str:
    return f"{listing} {name}"


def digests(interface: t.Interface) -> dict[str, bytes]:
    """For each key, a digest of all the terms that can be reached from it. The cost is linear in the file."""
    by_term = _term_digests(interface.terms)
    found = {
        name: _digest([interface.typed, *(by_term[ref] for ref in refs)]) for name, refs in interface.entries.items()
    }
    return found | {STARS: _digest(interface.stars)} if interface.stars else found


def _term_digests(terms: list[t.AnyTerm]) -> dict[Ref, bytes]:
    """A term's digest covers those that it names. The terms of a cycle are digested together, in a walk's order."""
    named = [_references(term) for term in terms]
    found: dict[Ref, bytes] = {}
    for cycle in _cycles(named):
        own = {ref: _digest(_without_references(terms[ref])) for ref in cycle}
        order = [min(cycle, key=lambda ref: (own[ref], ref))]
        numbers = {order[0]: 0}
        for ref in order:
            for other in named[ref]:
                if other in own and other not in numbers:
                    numbers[other] = len(order)
                    order.append(other)
        whole = _digest([(own[ref], [numbers.get(each, found.get(each)) for each in named[ref]]) for ref in order])
        found |= {ref: _digest((whole, number)) for ref, number in numbers.items()}
    return found


@cache
def _referring_fields(kind: type[t.Term]) -> tuple[int, ...]:
    hints = typing.get_type_hints(kind, include_extras=True)
    referring = Ref, list[Ref], tuple[Ref, ...], t.Members
    return tuple(number for number, name in enumerate(kind.__struct_fields__) if hints[name] in referring)


def _references(term: t.Term) -> list[Ref]:
    found: list[Ref] = []
    fields = astuple(term)
    for number in _referring_fields(type(term)):
        field = fields[number]
        if isinstance(field, dict):
            found += (ref for refs in field.values() for ref in refs)
        else:
            found += [field] if isinstance(field, int) else field
    return found


def _without_references(term: t.Term) -> list[object]:
    """A term's fields, with only the outline of those that name other terms."""
    fields: list[object] = list(astuple(term))
    for number in _referring_fields(type(term)):
        field = fields[number]
        if isinstance(field, dict):
            fields[number] = {name: len(refs) for name, refs in field.items()}
        else:
            fields[number] = len(field) if isinstance(field, list | tuple) else None
    return [type(term).__name__, *fields]


def _cycles(named: list[list[Ref]]) -> Iterator[list[Ref]]:
    """The strongly connected components, each after those that it reaches (Tarjan's algorithm)."""
    done = len(named)
    lowest: dict[Ref, int] = {}
    open_terms: list[Ref] = []
    for root in range(len(named)):
        if root in lowest:
            continue
        lowest[root] = 0
        open_terms.append(root)
        path = [(root, 0, iter(named[root]))]
        while path:
            ref, height, others = path[-1]
            other = next(others, None)
            if other is None:
                path.pop()
                if lowest[ref] == height:
                    cycle = open_terms[height:]
                    del open_terms[height:]
                    lowest.update(dict.fromkeys(cycle, done))
                    yield cycle
                elif path:
                    lowest[path[-1][0]] = min(lowest[path[-1][0]], lowest[ref])
            elif other in lowest:
                lowest[ref] = min(lowest[ref], lowest[other])
            else:
                lowest[other] = len(open_terms)
                path.append((other, len(open_terms), iter(named[other])))
                open_terms.append(other)


def _digest(value: object) -> bytes:
    return hashlib.blake2b(msgspec.msgpack.encode(value), digest_size=8).digest()
