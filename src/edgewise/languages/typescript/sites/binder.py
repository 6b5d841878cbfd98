"""Binds a file use by use."""

import re
from collections.abc import Callable, Iterable, Iterator

from edgewise.binding.driver import bind_file
from edgewise.binding.project import Project
from edgewise.binding.sites import TOO_DEEP, Bound, Site, SiteKind
from edgewise.languages.typescript import listings
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.inference.engine import Engine
from edgewise.languages.typescript.inference.evaluation import RULES
from edgewise.languages.typescript.project.layout import Layout
from edgewise.languages.typescript.sites import declarations, dispatch, plain_names, selections
from edgewise.languages.typescript.sites.file import File

_EXTENSION = re.compile(r"(?:/index)?(?:\.d)?\.\w+$")
_ALWAYS_SITES: dict[t.UseKind, SiteKind] = {
    "call": "call",
    "tag": "call",
    "type_ref": "type_ref",
    "import": "import",
    "inherits": "inherits",
    "implements": "implements",
}
_OF_MEMBERS: dict[t.UseKind, Callable[[File, t.Use, t.Member], Iterator[Site]]] = {
    "call": selections.called,
    "tag": selections.called,
    "read": selections.read,
    "base": selections.read,
    "write": selections.written,
}
_OF_OTHERS: dict[t.UseKind, Callable[[File, t.Use], Iterator[Site]]] = {
    "call": plain_names.called,
    "tag": plain_names.called,
    "read": plain_names.accessed,
    "base": plain_names.accessed,
    "write": plain_names.accessed,
    "key": selections.key,
    "type_ref": declarations.declaration,
    "import": declarations.declaration,
    "inherits": declarations.declaration,
    "implements": declarations.declaration,
    "loads": declarations.loaded,
    "overrides": declarations.override,
    "redefines": declarations.override,
    "implied": dispatch.implied,
    "computed": dispatch.computed,
    "handed": dispatch.handed,
    "emit": dispatch.emitted,
}


class TypeScriptBinder:
    def __init__(self, project: Project[Layout, t.Interface]) -> None:
        self._engine = Engine(project, RULES)

    def bind(self, path: str, body: t.Body) -> Bound:
        return bind_file(_FileBinder(File(self._engine, path, body), body))


class _FileBinder:
    def __init__(self, file: File, body: t.Body) -> None:
        self._file, self._body = file, body

    def units(self) -> Iterable[t.Use]:
        component = self._body.component
        # Braces in a file that no component names belong to some other kind of template.
        return () if component and not self._file.values(component).values else self._body.uses

    def findings(self, use: t.Use) -> Iterable[Site]:
        file = self._file
        term = file.terms[use.term]
        while type(term) is t.Narrowed:
            term = file.terms[term.subject]
        if type(term) is t.Member and use.kind in _OF_MEMBERS:
            return _OF_MEMBERS[use.kind](file, use, term)
        return _OF_OTHERS[use.kind](file, use)

    def left_open(self, use: t.Use) -> Iterable[Site]:
        return [self._file.site(use, _ALWAYS_SITES[use.kind], TOO_DEEP)] if use.kind in _ALWAYS_SITES else []

    def finish(self, sites: list[Site]) -> Bound:
        file, engine = self._file, self._file.engine
        self._spare_shorthands(sites)
        if twins := list(declarations.implementations(file, self._body.callables)):
            sites = sorted(sites + twins, key=lambda site: (site.line, site.column))
        ambient = [path for path, _ in engine.project.posted(listings.AMBIENT, "")]
        entries = [file.path] if engine.modules.is_entry(file.path) else []
        return Bound(sites, [*file.imports, *ambient], _EXTENSION.sub("", file.path) + ".", entries=entries)

    def _spare_shorthands(self, sites: list[Site]) -> None:
        """`{a}` reads one thing and writes another. A place has one answer, which is for the write.

        `ask_at` tells `accept` that a write is a key's.
        """
        keys = {(use.line, use.column) for use in self._body.uses if use.kind == "key"}
        for site in sites if keys else ():
            if (site.line, site.column) in keys:
                site.ask &= site.kind == "write"
                site.ask_at = site.line, site.column
