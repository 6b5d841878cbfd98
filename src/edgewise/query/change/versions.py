"""Other versions of a project: the files that differ from the indexed ones, and an index of such a version."""

import contextlib
import posixpath
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import TypeVar

from edgewise.errors import UsageError
from edgewise.indexing.snapshot import Goal
from edgewise.indexing.updater import Updater, goal_of
from edgewise.languages.catalog import language_of, project_file_pattern
from edgewise.query.access import Access
from edgewise.query.change.git import Git, is_blob
from edgewise.query.reader import Reader, among
from edgewise.query.sources import contents, read_indexed
from edgewise.store.directory import IndexDirectory
from edgewise.workspace.files import folders_above
from edgewise.workspace.ignore import patterns
from edgewise.workspace.source import UnreadableError

T = TypeVar("T")

Before = dict[str, bytes | None]
"""The earlier bytes of each file that differs; None for one that did not exist."""

_IMPORT_HOPS = 2
_MOST_IMPORTED_FILES = 300


def since(reader: Reader, revision: str, question: Callable[[Reader, Before], T]) -> T:
    """Ask about a diff. Where it ends at a commit that is not checked out, that commit is indexed on the side."""
    git = Git(reader.root)
    old, new = git.ends(revision)
    earlier = git.files(old)
    if new is None or not _differences(reader, git, later := git.files(new)):
        return question(reader, _differences(reader, git, earlier))
    needed = {path: blob for path, blob in later.items() if _shapes_the_index(path)}
    with indexed(git.read(needed), goal_of(reader.pointer)) as access:
        return access.read(lambda other: question(other, _differences(other, git, earlier)))


def given(reader: Reader, before: Mapping[str, str | bytes | None]) -> Before:
    """The earlier texts that a caller has handed in, of the files that count."""
    found: Before = {}
    for name, content in before.items():
        full = (reader.root / name).resolve()
        if not full.is_relative_to(reader.root):
            raise UsageError(f"{name} lies outside {reader.root}")
        path = full.relative_to(reader.root).as_posix()
        if path in reader.kept(contents) or _was_source(reader, path):
            found[path] = content.encode("utf-8", "replace") if isinstance(content, str) else content
    return found


def _differences(reader: Reader, git: Git, blobs: Mapping[str, str]) -> Before:
    indexed_files = reader.kept(contents)
    wanted = {path: blob for path, blob in blobs.items() if path not in indexed_files and _was_source(reader, path)}
    current = {}
    for path in indexed_files.keys() & blobs.keys():
        raw = _read(reader, path) or b""
        if not is_blob(raw, blobs[path]):
            wanted[path], current[path] = blobs[path], raw.replace(b"\r\n", b"\n")
    before: Before = {path: raw for path, raw in git.read(wanted).items() if raw != current.get(path)}
    # The files of a submodule are another repository's.
    added = indexed_files.keys() - blobs.keys()
    folders = {folder for path in added for folder in folders_above(path) if folder}
    nested = tuple(f"{folder}/" for folder in folders if (reader.root / folder / ".git").exists())
    return before | {path: None for path in added if not path.startswith(nested)}


def _was_source(reader: Reader, path: str) -> bool:
    """Whether a file that the index lacks is gone, and would have been indexed."""
    if not language_of(posixpath.basename(path)) or "::" in path or (reader.root / path).exists():
        return False
    include, exclude = reader.settings.include, reader.settings.exclude
    if (exclude and patterns("\n".join(exclude)).verdict(path)) or (
        include and not patterns("\n".join(include)).verdict(path)
    ):
        return False
    return not path.startswith(reader.kept(_skipped_folders))


def _skipped_folders(reader: Reader) -> tuple[str, ...]:
    return tuple(path for (path,) in reader.rows("SELECT path FROM skipped_rows WHERE path LIKE '%/'"))


def _shapes_the_index(path: str) -> bool:
    name = posixpath.basename(path)
    return bool(language_of(name) or project_file_pattern().match(name) or name in (".gitignore", "edgewise.toml"))


def _read(reader: Reader, path: str) -> bytes | None:
    try:
        return read_indexed(reader, path)
    except UnreadableError:
        return None


def earlier_part(reader: Reader, before: Before, paths: Collection[str]) -> dict[str, bytes]:
    """As much of the earlier version as it takes to bind some files: those beside them, and those that they use."""
    folders = {posixpath.dirname(path) for path in paths}
    known = reader.kept(contents)
    whole = {*paths, *before, *(path for path in known if posixpath.dirname(path) in folders)}
    frontier = set(paths)
    for _ in range(_IMPORT_HOPS):
        query = f"""SELECT DISTINCT target_path FROM edges
            WHERE {among("path", frontier)} AND outcome = 'resolved' AND kind != 'dispatch' ORDER BY 1"""
        frontier = {path for (path,) in reader.rows(query)[:_MOST_IMPORTED_FILES] if path}
        whole |= frontier
    files: dict[str, bytes | None] = {}
    # Empty files above them keep the layout as it is, as `__init__.py` marks a package.
    for folder in {folder for path in whole for folder in folders_above(path)}:
        with contextlib.suppress(OSError):
            for file in (reader.root / folder).iterdir():
                path = posixpath.join(folder, file.name)
                if project_file_pattern().match(file.name):
                    files[path] = _read(reader, path)
                elif path in known:
                    files[path] = b""
    files |= {path: _read(reader, path) for path in whole} | before
    return {path: raw for path, raw in files.items() if raw is not None}


@contextlib.contextmanager
def indexed(files: Mapping[str, bytes], goal: Goal) -> Iterator[Access]:
    """An index of some files, in a temporary folder."""
    with tempfile.TemporaryDirectory(prefix="edgewise-") as scratch:
        root = Path(scratch).resolve() / "project"
        root.mkdir()
        for path, raw in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(raw)
        # Never where EDGEWISE_INDEX_DIR points: the project's own index is there.
        directory = IndexDirectory(root, root.parent / "index")
        with contextlib.closing(Updater(directory)) as updater, contextlib.closing(Access(updater, False, None)) as it:
            updater.build(goal, ask=goal.layer == 2, rebuild=False, jobs=None, progress=None)
            yield it
