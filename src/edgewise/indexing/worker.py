"""A worker process: extracts and binds files, one at a time, for the run that started it."""

import gc
import os
import re
import signal
import sys
import threading
from array import array
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from edgewise.binding.project import Project
from edgewise.languages.base import Binder, Language
from edgewise.languages.catalog import implementation
from edgewise.store.cache import DAMAGE, MINIFIED, Cache, Extracted, Linked, pack
from edgewise.syntax.facts import without_spans
from edgewise.workspace.source import Source, UnreadableError, digest, read_bytes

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
        return self._cache.postings(self._family, key, Any if kind is object else kind)


class Worker:
    def __init__(self, root: Path, cache: Path) -> None:
        self._root = root
        self._cache_path = cache
        self._family = ""
        self._binding: tuple[Cache, Project[Any, Any], Binder[Any]]

    def extract(self, path: str, language: str) -> Extracted:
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
        # Answers hold ids, so whatever renumbers a symbol has to outdate them.
        ids = "\0".join(definition.id for definition in facts.definitions).encode()
        return Extracted(
            language=facts.language or language,
            content=content,
            lines=source.line_count,
            irregular=source.irregular,
            error_line=facts.error_line,
            interface_digest=digest(interface),
            surface=digest(ids + without_spans(source.data, facts.hidden)),
            interface=interface,
            definitions=pack(facts.definitions),
            body=pack(facts.body),
            postings={key: msgspec.msgpack.encode(value) for key, value in facts.postings.items()},
        )

    def bind(self, path: str, family: str) -> Linked:
        language = implementation(family)
        if family != self._family:
            cache = Cache(self._cache_path)
            layout = cache.note(f"layout {family}", language.layout_type)
            project: Project[Any, Any] = Project(layout, cache.paths(family), _Shelf(cache, family, language))
            self._binding, self._family = (cache, project, language.binder(project)), family
        cache, project, binder = self._binding
        lookups = project.begin_file()
        with cache.reading():
            bound = binder.bind(path, cache.body(path, language.body_type))
        for evidence in {site.verdict.evidence for site in bound.sites} - language.rules.keys():
            raise LookupError(f"the evidence {evidence!r} is not among the language's rules")
        imports, bound.imports = sorted(set(bound.imports) - {path}), []
        return Linked(pack(bound), array("I", sorted(lookups)).tobytes(), imports, bound.merged)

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
            # Extraction leaves cycles, which are cheapest to collect at once. Binding leaves few.
            if method == "extract":
                gc.collect(0)
            elif gc.get_count()[0] > _MOST_UNCOLLECTED:
                gc.collect()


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
