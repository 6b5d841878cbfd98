"""Edges between Java and Kotlin. Each has its own binder, and they meet only through postings.

Kotlin's lookups read Java's declarations as their own. Java's binder leaves a Kotlin name unaccounted for, with its
dotted name, and `link_to_kotlin` then gives it its target.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import TypeVar

from msgspec import Struct

from edgewise.binding.namesakes import Namesake, Surroundings, examined, guess
from edgewise.binding.project import Posting, Project
from edgewise.binding.rules import Rule
from edgewise.binding.sites import Bound, Site, Verdict, ranked, resolved
from edgewise.languages.generic.shapes import (
    BASES,
    CALLABLES,
    NAMES,
    TYPES,
    VARIABLES,
    Base,
    Entry,
    Mark,
    Typed,
    key_of,
)
from edgewise.syntax.facts import Definition

LayoutT = TypeVar("LayoutT")
InterfaceT = TypeVar("InterfaceT")

RULES = {"other-language": Rule("Kotlin declares it, under the name that Java spells", "inference")}


class JavaMember(Struct, array_like=True, gc=False):
    """`owner` is the dotted name of its class, or of a class's package. `count` is of a method's parameters."""

    id: str
    kind: str
    owner: str
    name: str
    signature: str
    count: int | None


JAVA_FILES = Posting("java file", list[JavaMember])  # by path
JAVA_CLASSES = Posting("java class", bool)  # by simple name
JAVA_PACKAGES = Posting("java package", bool)
HAS_KOTLIN = Posting("kotlin", bool)  # under ""

_OBJECTS = ("Companion", "INSTANCE")
_KINDS = {"call": CALLABLES | TYPES, "read": VARIABLES, "write": VARIABLES}
_KINDS |= dict.fromkeys(("reference", "overrides"), CALLABLES)


def java_postings(package: str, definitions: Sequence[Definition]) -> dict[str, object]:
    """What a Java file tells Kotlin. The first definition is its module."""
    owners, members = {definitions[0].id: package}, []
    for each in definitions[1:]:
        owner = owners.get(each.parent or "")
        if owner is not None and "constructor" not in each.traits:
            count = None if each.parameters is None else len(each.parameters)
            members.append(JavaMember(each.id, each.kind, owner, each.name, each.signature or "", count))
            if each.kind in TYPES:
                owners[each.id] = f"{owner}.{each.name}".lstrip(".")
    classes = JAVA_CLASSES.entries({member.name: True for member in members if member.kind in TYPES})
    parts = package.split(".")
    packages = JAVA_PACKAGES.entries({".".join(parts[:end]): True for end in range(1, len(parts) + 1)})
    bases = {owners[each.id]: found for each in members if each.kind in TYPES and (found := _bases(each))}
    return JAVA_FILES.entries({definitions[0].id: members}) | classes | packages | BASES.entries(bases)


def _bases(member: JavaMember) -> list[Base]:
    header, count = member.signature, 1
    while count:
        header, count = re.subn(r"<[^<>]*>|\([^()]*\)", "", header)
    listed = re.search(r"\b(?:extends|implements)\b(.*?)(?:\bpermits\b|$)", header)
    names = [name for name in re.findall(r"[\w.]+", listed[1]) if name != "implements"] if listed else []
    return [Base(member.owner, (Typed(tuple(name.split("."))),), False) for name in names]


def has_kotlin(project: Project[LayoutT, InterfaceT]) -> bool:
    return bool(project.posted(HAS_KOTLIN, ""))


def link_to_kotlin(project: Project[LayoutT, InterfaceT], path: str, bound: Bound) -> Bound:
    """Give a Java file's open sites their targets in Kotlin."""
    if not has_kotlin(project):
        return bound
    bases: dict[str, list[str]] = defaultdict(list)
    for site in bound.sites:
        verdict = site.verdict
        if verdict.outcome != "unresolved" and verdict.evidence not in ("foreign-name", "outside-base"):
            continue
        named = _entries(project, site.name, _KINDS.get(site.kind, TYPES))
        owners = [_owner(verdict.targets[0])] if verdict.targets else []
        if site.kind == "overrides":
            owners += [
                base for deriving, own in bases.items() if site.source.startswith(f"{deriving}.") for base in own
            ]
        owners = _with_bases(project, owners) if site.kind in _KINDS else owners
        # Java calls a property's accessors, which are its reads and writes.
        if site.kind == "call" and not _nearest(named, owners) and (field := _property_of(site.name)):
            properties = _entries(project, field, VARIABLES) + _entries(project, f"is{site.name[3:]}", VARIABLES)
            if _nearest(properties, owners):
                site.kind, named = "write" if site.name.startswith("set") else "read", properties
        if linked := _linked(path, site, named, owners):
            site.verdict, site.virtual = linked, site.kind == "call"
            site.arguments = None  # Defaults and receivers count otherwise in Java.
            if site.kind in ("inherits", "implements"):
                bases[site.source] += [entry.inner for entry in named if entry.id in linked.targets]
    return bound


def _with_bases(project: Project[LayoutT, InterfaceT], owners: list[str]) -> list[str]:
    """Some classes and their Kotlin ancestors, the nearest first. A base is taken by its simple name."""
    found = list(owners)
    for owner in found:
        names = [key_of(base.type[0]) for _, bases in project.posted(BASES, owner) for base in bases]
        found += [each.inner for name in names for each in _entries(project, name, TYPES) if each.inner not in found]
    return found


def _nearest(named: list[Entry], owners: list[str]) -> list[Entry]:
    return next((own for owner in owners if (own := [entry for entry in named if _is_in(entry, owner)])), [])


def _entries(project: Project[LayoutT, InterfaceT], name: str, kinds: frozenset[str]) -> list[Entry]:
    entries = (entry for _, posted in project.posted(NAMES, name) for entry in posted)
    return [entry for entry in entries if entry.kind in kinds and not entry.marks & Mark.LOCAL]


def _linked(path: str, site: Site, named: list[Entry], owners: list[str]) -> Verdict | None:
    exact = _nearest(named, owners)
    count = site.arguments.count if site.arguments else None
    exact = [entry for entry in exact if entry.takes(count and count - bool(entry.extends))] or exact
    if len(exact) == 1:
        return resolved("other-language", exact[0].id)
    if exact:
        return ranked("other-language", dict.fromkeys((entry.id for entry in exact), 1.0))
    methods = [entry for entry in named if entry.kind == "method"]
    if site.kind != "call" or not methods:
        return None
    here = Surroundings(path, caller=site.source)
    near = examined(here, "", methods, lambda entry: (entry.path, entry.container))
    candidates = [Namesake(e.id, e.path, e.container.rpartition(".")[2], fits=e.takes(count)) for e in near]
    return guess(here, "", candidates, capped=len(near) < len(methods))


def _owner(dotted: str) -> str:
    return ".".join(part for part in dotted.split(".")[:-1] if part not in _OBJECTS)


def _is_in(entry: Entry, owner: str) -> bool:
    """The functions of `Util.kt` are in the class `UtilKt`."""
    stem = entry.path.rpartition("/")[2].partition(".")[0]
    return owner in (entry.container, f"{entry.container}.{stem[:1].upper()}{stem[1:]}Kt".lstrip("."))


def _property_of(accessor: str) -> str:
    if accessor.startswith("is"):
        return accessor
    rest = accessor[3:] if accessor.startswith(("get", "set")) else ""
    return rest[:1].lower() + rest[1:]
