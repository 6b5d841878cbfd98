"""A worker process: extracts and binds files, and makes their rows, for the run that started it."""

import gc
import os
import re
import signal
import sys
import threading
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import msgspec

from edgewise.binding.project import Project, lookup_code
from edgewise.binding.sites import Site
from edgewise.languages.base import Binder, Language
from edgewise.languages.catalog import implementation
from edgewise.resolution.confidence import calibration
from edgewise.resolution.probes import probes_in
from edgewise.resolution.questions import Scope
from edgewise.resolution.texts import uses_are_sites
from edgewise.store.cache import DAMAGE, MINIFIED, Cache
from edgewise.store.codes import packed_codes
from edgewise.store.records import Extracted, Linked, name_of, pack, unpack
from edgewise.workspace.source import Source, UnreadableError, digest, read_bytes

if TYPE_CHECKING:
    from edgewise.indexing.wiring import Errands

_FRAMES_PER_LEVEL = 3
_STACK_BYTES = 256 * 2**20
_MOST_UNCOLLECTED = 1_500_000
_MINIFIED_BYTES = 4000
_MINIFIED_LINE = 1000
_STRINGS = re.compile("|".join(rf"{quote}(?:[^{quote}\\]++|\\.)*+{quote}" for quote in "\"'"))


class _Shelf:
    def __init__(self, cache: Cache, family: str, language: Language[Any, Any, Any]) -> None:
        self._cache, self._family, self._language = cache, family, language

    def interface(self, path: str) -> Any:
        return self._cache.interface(path, self._language.interface_type)

    def postings(self, key: str, kind: Any) -> list[tuple[str, Any]]:
        return self._cache.postings(self._family, key, kind)


class Worker:
    """It serves one run, and the cache does not change under what it has read: facts are whole before any binding."""

    def __init__(self, root: Path, cache: Path) -> None:
        self._root = root
        self._cache_path = cache
        self._family = self._publication = ""
        self._binding: tuple[Project[Any, Any], Binder[Any]] | None = None

    @cached_property
    def _cache(self) -> Cache:
        return Cache(self._cache_path)

    def extract(self, path: str, language: str) -> Extracted:
        return self._extract(path, language, is_revision=False)

    def revise(self, path: str, language: str) -> Extracted:
        """Extract a file whose earlier facts are in the cache, and compare the two."""
        return self._extract(path, language, is_revision=True)

    def _extract(self, path: str, language: str, is_revision: bool) -> Extracted:
        content = b""
        try:
            raw = read_bytes(self._root / path)
            content = digest(raw)
            source = Source(path, raw)
        except UnreadableError as error:
            return Extracted(language, content, str(error))
        if _is_minified(source):
            return Extracted(language, content, MINIFIED)
        facts = implementation(language).extract(source)
        interface = pack(facts.interface)
        extracted = Extracted(
            language=facts.language or language,
            content=content,
            lines=source.line_count,
            irregular=source.irregular,
            error_line=facts.error_line,
            interface_digest=digest(interface),
            interface=interface,
            hidden=pack(facts.hidden),
            definitions=pack(facts.definitions),
            body=pack(facts.body),
            postings={key: msgspec.msgpack.encode(value) for key, value in facts.postings.items()},
        )
        if is_revision:
            extracted.changed_declarations = self._changed_declarations(path, implementation(language), interface)
            names = {each.id: each.qualified_name for each in self._cache.definitions(path)}
            extracted.is_requalified = any(
                names.get(each.id, each.qualified_name) != each.qualified_name for each in facts.definitions
            )
        return extracted

    def _changed_declarations(self, path: str, language: Language[Any, Any, Any], packed: bytes) -> list[str]:
        old, new = self._cache.interface(path, language.interface_type), unpack(packed, language.interface_type)
        if pack(old) == packed:
            return []
        before, after = language.declarations(old), language.declarations(new)
        return [key for key in {*before, *after} if before.get(key) != after.get(key)]

    def bind(self, path: str, family: str) -> Linked:
        cache, language = self._cache, implementation(family)
        if family != self._family or self._binding is None:
            layout = cache.note(f"layout {family}", language.layout_type)
            project: Project[Any, Any] = Project(layout, cache.paths(family), _Shelf(cache, family, language))
            self._binding, self._family = (project, language.binder(project)), family
        project, binder = self._binding
        lookups = project.begin_file()
        with cache.reading():
            bound = binder.bind(path, cache.body(path, language.body_type))
        for evidence in {site.verdict.evidence for site in bound.sites} - language.rules.keys():
            raise LookupError(f"the evidence {evidence!r} is not among the language's rules")
        imports, bound.imports = sorted(set(bound.imports) - {path}), []
        lookups.update(lookup_code("import", imported) for imported in imports)
        names = _names_bound_under_another(bound.sites)
        if uses_are_sites(family):
            names.update(site.name for site in bound.sites)
            # For the protocols that declare a method.
            names.update(each.name for each in cache.definitions(path) if each.kind == "method")
        lookups.update(lookup_code("name", name) for name in names)
        unexplained = [site for site in bound.sites if site.kind == "import" and not site.verdict.in_project]
        return Linked(
            bound=pack(bound),
            lookups=packed_codes(lookups),
            imports=digest("\0".join(imports).encode()),
            merged=bound.merged,
            qualifier=bound.qualifier,
            sites_to_ask=self._sites_to_ask(path, bound.sites),
            open_imports=sorted({name for site in unexplained for name in (site.name, *site.verdict.targets)}),
        )

    @cached_property
    def _waiting_servers(self) -> dict[str, Scope]:
        return self._cache.note("waiting servers", dict[str, Scope]) or {}

    def _sites_to_ask(self, path: str, sites: list[Site]) -> list[Site] | None:
        file = self._cache.file(path) if self._waiting_servers else None
        scope = self._waiting_servers.get(file.language) if file else None
        if file is None or scope is None:
            return None
        table = calibration(file.language)
        wanted = scope.wanted(sites, table)
        chosen = set(map(id, (*wanted.values(), *probes_in(path, sites, table)))) if wanted else ()
        return [site for site in sites if id(site) in chosen]

    @cached_property
    def _errands(self) -> "Errands":
        from edgewise.indexing.wiring import Errands

        return Errands(self._root, self._cache)

    def survey(self, path: str, errand: str) -> object:
        """What the models of frameworks find in a file."""
        self._binding = None
        return self._errands.survey(path, errand)

    def rows(self, paths: str, publication: str) -> dict[str, bytes]:
        """The rows of some files, whose paths are joined by NULs, for the publication of that name."""
        from edgewise.indexing.rows import RowMaker, RowOptions
        from edgewise.store.batches import to_bytes

        if publication != self._publication:
            self._publication = publication
            self._row_maker = RowMaker(self._cache, self._cache.note("row options", RowOptions))
        with self._cache.reading():
            return {table: to_bytes(batch) for table, batch in self._row_maker.batches(paths.split("\0")).items()}

    def serve(self, tasks: BinaryIO, results: BinaryIO) -> None:
        """Answer each `[method, path, argument]` with `[failure, result]`, both with their length before them.

        `["load", family]` gets no answer.
        """
        while header := tasks.read(4):
            method, *arguments = msgspec.msgpack.decode(tasks.read(int.from_bytes(header)))
            if method == "load":
                implementation(*arguments)
                continue
            reply: tuple[str | None, object]
            try:
                reply = None, getattr(self, method)(*arguments)
            except RecursionError:
                reply = "nested too deeply (max_nesting)", None
            except DAMAGE as error:
                reply = f"cache: {error}", None
            except Exception as error:
                if os.environ.get("EDGEWISE_DEBUG"):
                    sys.excepthook(type(error), error, error.__traceback__)
                reply = f"edgewise failed on it ({type(error).__name__}: {error}); please report this", None
            data = msgspec.msgpack.encode(reply)
            results.write(len(data).to_bytes(4) + data)
            results.flush()
            # Extraction and frameworks leave cycles, which are cheapest to collect at once. Binding leaves few.
            if method in ("extract", "revise", "survey"):
                gc.collect(0)
            elif gc.get_count()[0] > _MOST_UNCOLLECTED:
                gc.collect()


def _names_bound_under_another(sites: list[Site]) -> set[str]:
    """The names of the targets that their sites do not spell, as after a renaming import."""
    bound = (site for site in sites if site.verdict.outcome == "resolved" and site.kind != "dispatch")
    return set(map(name_of, {each for site in bound for each in site.verdict.targets if not _spells(site, each)}))


def _spells(site: Site, target: str) -> bool:
    return target.endswith(site.name) and target[-len(site.name) - 1 :][:1] in ".:"


def _is_minified(source: Source) -> bool:
    """Nearly all of it is long lines of dense code. One long table in a file of ordinary code does not count."""
    if len(source.data) < _MINIFIED_BYTES or len(source.data) < 200 * source.line_count:
        return False
    if ".min." in source.path.rpartition("/")[2]:
        return True
    dense = (line for line in source.lines if len(line) > _MINIFIED_LINE and _is_dense(line))
    return sum(map(len, dense)) > 0.8 * len(source.text)


def _is_dense(line: str) -> bool:
    """Many statements and few spaces, apart from the longest string, which may hold anything."""
    code = line.replace(max(_STRINGS.findall(line), key=len, default=" "), "")
    return line.count(" ") * 12 < len(line) < 200 * (code.count(";") + code.count("){"))


def main() -> None:
    root, cache, nesting = sys.argv[1:4]
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    gc.freeze()
    gc.disable()  # Automatic collection would cost a fifth of the time.
    sys.setrecursionlimit(1000 + _FRAMES_PER_LEVEL * int(float(nesting)))
    threading.stack_size(_STACK_BYTES)
    threading.Thread(target=Worker(Path(root), Path(cache)).serve, args=(sys.stdin.buffer, results)).start()
