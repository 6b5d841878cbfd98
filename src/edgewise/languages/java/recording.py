"""Where the binding of a file stands, and the sites that it has found."""

from functools import cache

from edgewise.binding.sites import Site, SiteKind, Verdict, external, resolved, unaccounted
from edgewise.languages.java.classes import Named
from edgewise.languages.java.library import is_jdk
from edgewise.languages.java.origins import Origins
from edgewise.languages.java.shapes import PACKAGES
from edgewise.languages.java.terms import Access, At
from edgewise.languages.java.type_values import Class, Scope, Type, Union, in_project
from edgewise.languages.java.typesystem import TypeSystem

_KINDS: dict[Access, tuple[SiteKind, ...]] = {"read": ("read",), "write": ("write",), "update": ("read", "write")}
_HIDDEN_FROM_SERVERS = frozenset({"outside-import", "outside-base", "unknown-import", "generated"})


class Recorder:
    """`inferences` counts the uses of inferred types, so a caller can tell whether a term's type was declared."""

    def __init__(self, types: TypeSystem) -> None:
        self.types = types
        self.path = types.declarations.path
        self.sites: list[Site] = []
        self.scope = Scope(self.path)
        self.source = self.path
        self.origins = Origins()
        self.inferences = 0
        # What the file asks for again and again is kept. Its lookups are recorded the first time.
        self.named = cache(types.classes.named)
        self.around = cache(types.declarations.around)
        self.own_type = cache(types.classes.own_type)
        self.field = cache(types.members.field)
        self._misleads_server = False
        self._written: dict[tuple[str, Scope], Type] = {}
        self._absent: dict[str, Verdict] = {}
        self._doubtful_copies: dict[str, bool] = {}

    def written(self, written: str) -> Type:
        key = written, self.scope
        if key not in self._written:
            found = self.types.classes.type(written, self.scope)
            self._written[key] = self.types.subtyping.common(found.parts) if isinstance(found, Union) else found
        return self._written[key]

    def evidence_since(self, inferences: int) -> str:
        """For a member of a receiver whose evaluation began at that count."""
        return "declared-type" if self.inferences == inferences else "inferred-type"

    def add(self, kind: SiteKind, at: At, verdict: Verdict, *, ask: bool = True) -> Site:
        if verdict.outcome == "resolved" and kind != "dispatch" and self._is_doubtful_copy(verdict.targets[0]):
            # The server sees the copies in the order that we give it, so it cannot know better.
            verdict, ask = resolved("nearest-copy", *verdict.targets), False
        # Where a server lacks a library or Lombok's members, it picks any overload and does not say so.
        self._misleads_server |= not ask and verdict.evidence in _HIDDEN_FROM_SERVERS
        if self._misleads_server and verdict.evidence in ("open-overload", "inferred-overload"):
            ask = False
        site = Site(kind, at.line, at.column, at.name, self.source, verdict, ask=ask)
        self.sites.append(site)
        return site

    def _is_doubtful_copy(self, target: str) -> bool:
        if target not in self._doubtful_copies:
            self._doubtful_copies[target] = self.types.classes.is_doubtful_copy(target)
        return self._doubtful_copies[target]

    def access(self, at: At, access: Access, verdict: Verdict, *, ask: bool = True) -> None:
        for kind in _KINDS[access]:
            self.add(kind, at, verdict, ask=ask).tentative = verdict.outcome != "resolved"

    def type_name(self, kind: SiteKind, at: At, named: Named, *, ask: bool = True) -> Site | None:
        if not isinstance(named.type, Class):
            return None
        class_id, declarations = named.type.id, self.types.declarations
        if in_project(class_id):
            symbol = declarations.symbol_of(class_id)
            if symbol == class_id:
                return self.add(kind, at, resolved(named.evidence, class_id), ask=ask)
            return self.add(kind, at, resolved("generated", symbol), ask=False)
        if declarations.shape(class_id):
            return self.add(kind, at, external("builtin" if is_jdk(class_id) else "outside-type", class_id), ask=ask)
        verdict = self.absent(class_id)
        return self.add(
            kind, at, verdict, ask=ask and named.evidence == "undefined-name" and verdict.outcome != "external"
        )

    def absent(self, name: str, member: str = "", evidence: str = "outside-import") -> Verdict:
        """For a class or package that is known only by name, or for a member of it."""
        if name not in self._absent:
            self._absent[name] = self._accounted(name)
        verdict = self._absent[name]
        dotted = ".".join(filter(None, (*verdict.targets, member))) if verdict.targets else ""
        return external(evidence, dotted) if verdict.outcome == "external" else unaccounted(dotted)

    def _accounted(self, name: str) -> Verdict:
        """A name that begins with a class's comes from a star import, or else from the file's own package."""
        if "." in name and not name[:1].isupper():
            return external("outside-import", name) if self._is_from_library(name) else unaccounted(name)
        packages = self.types.classes.unseen_packages(self.path)
        if not packages:
            return unaccounted(f"{self.types.declarations.package_of(self.path)}.{name}".lstrip("."))
        dotted = f"{packages[0]}.{name}" if len(packages) == 1 else ""
        is_accounted = any(self._is_from_library(f"{package}.{name}") for package in packages)
        return external("outside-import", dotted) if is_accounted else unaccounted(dotted)

    def _is_from_library(self, name: str) -> bool:
        declarations = self.types.declarations
        package = ".".join(word for word in name.split(".") if not word[:1].isupper())
        if self.types.project.posted(PACKAGES, package) and not declarations.libraries.has_package(package):
            return False
        return declarations.libraries.accounts_for(name, declarations.package_of(self.path))
