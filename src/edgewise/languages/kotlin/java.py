"""Lets Kotlin's lookups see the project's Java declarations as their own."""

import re

from msgspec.structs import replace

from edgewise.binding.project import remembered
from edgewise.binding.sites import Bound, Site
from edgewise.languages import jvm
from edgewise.languages.generic.lookup import HEAD, Lookup
from edgewise.languages.generic.namesakes import Namesakes
from edgewise.languages.generic.shapes import NAMES, TYPES, Entry, Expression, Interface, Mark, Typed, within
from edgewise.languages.java.shapes import FIELDS, METHODS
from edgewise.syntax.facts import path_of


class LookupWithJava(Lookup):
    @remembered()
    def namesakes(self, key: str) -> Namesakes:
        """A getter is also a property, as Kotlin reads it."""
        entries = [entry for _, posted in self.project.posted(NAMES, key) for entry in posted]
        entries += [_entry(member) for member in self._named(key)]
        getter = key if re.match("is[A-Z]", key) else f"get{key[:1].upper()}{key[1:]}"
        getters = (member for member in self._named(getter) if member.kind == "method" and member.count == 0)
        return Namesakes(entries + [replace(_entry(member), kind="field", most=None) for member in getters])

    def declarers(self, namespace: str) -> tuple[str, ...] | None:
        own = super().declarers(namespace)
        return () if own is None and self.project.posted(jvm.JAVA_PACKAGES, namespace) else own

    def head(self, path: str, key: str = HEAD) -> Interface:
        return self._java_interface(path) if _is_java(path) else super().head(path, key)

    def with_accessors(self, bound: Bound) -> Bound:
        """Reading or writing a Java class's property is a call of its getter or setter."""
        for site in bound.sites:
            if site.kind in ("read", "write") and site.verdict.in_project:
                accessors = [self._accessor(site, target) for target in site.verdict.targets]
                if all(accessors):
                    site.kind, site.virtual = "call", True
                    site.verdict = replace(site.verdict, targets=tuple(filter(None, accessors)))
        return bound

    def _accessor(self, site: Site, target: str) -> str | None:
        members = self._members(path_of(target)) if _is_java(path_of(target)) else []
        getter = next((member for member in members if member.id == target and member.kind == "method"), None)
        if getter is None or site.kind == "read":
            return getter.id if getter else None
        setter = re.sub("^(?:get|is)", "set", getter.name)
        return next((each.id for each in members if (each.owner, each.name) == (getter.owner, setter)), getter.id)

    def _named(self, name: str) -> list[jvm.JavaMember]:
        posted = self.project.posted
        paths = {path for path, _ in (*posted(jvm.JAVA_CLASSES, name), *posted(METHODS, name), *posted(FIELDS, name))}
        return [member for path in sorted(paths) for member in self._members(path) if member.name == name]

    def _members(self, path: str) -> list[jvm.JavaMember]:
        return [member for _, members in self.project.posted(jvm.JAVA_FILES, path) for member in members]

    @remembered()
    def _java_interface(self, path: str) -> Interface:
        """Its imports are not known, so only the types of its own package are found."""
        classes = [member for member in self._members(path) if member.kind in TYPES]
        outer = {within(each.owner, each.name): each.owner for each in classes}
        packages = [each.owner for each in classes[:1] if each.owner]
        return Interface(outer | dict.fromkeys(packages, ""), list(outer), packages, [], (), {})


def _is_java(path: str) -> bool:
    return path.lower().endswith(".java")


def _entry(member: jvm.JavaMember) -> Entry:
    inner = member.id if member.kind == "method" else within(member.owner, member.name)
    is_static = re.search(r"\bstatic\b", member.signature) is not None
    entry = Entry(member.id, member.kind, member.owner, inner, member.owner, marks=Mark.STATIC.value * is_static)
    if member.kind in TYPES:
        return entry
    entry = replace(entry, type=_declared_type(member))
    if member.count is None:
        return entry
    takes_more = "..." in member.signature
    return replace(entry, least=member.count - takes_more, most=None if takes_more else member.count)


def _declared_type(member: jvm.JavaMember) -> Expression:
    written = re.search(rf"([\w.]+)(?:<.*?([\w.]+)>+)?\s+{re.escape(member.name)}\b", member.signature)
    if written is None:
        return ()
    element = (Typed(tuple(written[2].split("."))),) if written[2] else ()
    return (Typed(tuple(written[1].split(".")), element),)
