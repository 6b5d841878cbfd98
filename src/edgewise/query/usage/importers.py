"""The uses of a file. Most have no edge to it: `from cart import Cart` points at the class."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable

from edgewise.model import LIKELY, Symbol
from edgewise.query.conventions import conventions
from edgewise.query.hierarchy import closure
from edgewise.query.reader import Reader, among, edge_order
from edgewise.query.texts import code_texts
from edgewise.query.usage.relations import Found
from edgewise.wording import first_few


def add_importers(reader: Reader, module: Symbol, found: Found) -> None:
    """Adds the imports of the file's symbols, and warns of the uses that those may not cover."""
    edges = found.edges[module.id]
    edges += reader.edges("kind = 'import' AND target_path = $1 AND target != $1 AND path != $1", module.path)
    edges.sort(key=edge_order)
    listed = {module.path, *(edge.path for edge in edges)}
    query = "SELECT DISTINCT path FROM edges WHERE target_path = ? AND confidence >= ?"
    if not edges and (users := {path for (path,) in reader.rows(query, module.path, LIKELY)} - listed):
        found.warnings.append(f"its symbols are used without an import of this file, in {first_few(sorted(users))}")
    folder, name = posixpath.split(module.path)
    is_front = bool(conventions(module.language).folder_files.fullmatch(name))
    if is_front or not edges:
        stem = folder if is_front else posixpath.splitext(module.path)[0]
        if through := _naming(reader, stem, _importing_the_same(reader, module.path) - listed):
            found.warnings.append(f"what it imports may be imported through it, in {first_few(through)}")


def _importing_the_same(reader: Reader, path: str) -> set[str]:
    """The files that import a symbol which this one imports too, by name or with a whole module."""
    imports = "FROM edges WHERE kind = 'import' AND target_path IS NOT NULL"
    whole = defaultdict(list)
    for source, target in reader.rows(f"SELECT DISTINCT path, target {imports} AND target = target_path"):
        whole[source].append(target)
    modules = closure([path], whole)
    named = f"target IN (SELECT target {imports} AND {among('path', [path, *modules])})"
    query = f"SELECT DISTINCT path {imports} AND ({named} OR {among('target_path', modules)})"
    return {importer for (importer,) in reader.rows(query)}


def _naming(reader: Reader, stem: str, paths: Iterable[str]) -> list[str]:
    """Those that spell the last part of a module's path, other than after another package's name."""
    folder, word = posixpath.split(stem)
    pattern = re.compile(rf"(?:{re.escape(posixpath.basename(folder))}[./]|(?<!\w[./]))\b{re.escape(word)}\b".encode())
    return sorted(path for path in paths if pattern.search(code_texts(reader).data(path)))
