"""Other versions of a project: the files that differ from the indexed ones, and an index of such a version."""

import contextlib
import posixpath
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import TypeVar

from edgewise.errors import UsageError
from edgewise.indexing.snapshot import Goal
from edgewise.indexing.updater import Updater, goal_of
from edgewise.languages.catalog import is_project_file, language_of, specs
from edgewise.query.access import Access
from edgewise.query.change.comparison import Difference, against_working_tree, between_commits, fate, files_of
from edgewise.query.change.git import Git
from edgewise.query.reader import Reader, among
from edgewise.query.sources import contents
from edgewise.store.directory import IndexDirectory
from edgewise.workspace.files import folders_above
from edgewise.workspace.ignore import patterns
from edgewise.workspace.source import UnreadableError

T = TypeVar("T")

_IMPORT_HOPS = 2
_MOST_IMPORTED_FILES = 300
_LARGEST_OTHER_FILE = 256 * 1024


def since(reader: Reader, revision: str, question: Callable[[Reader, Difference], T]) -> T:
    """Ask about a diff. Where it ends at a commit that is not checked out, that commit is indexed on the side."""
    git = Git(reader.root)
    old, new = git.ends(revision)
    if new is None:
        return question(reader, against_working_tree(git, old, partial(_is_source, reader)))

    def ask(index: Reader) -> T:
        return question(index, between_commits(git, old, new, partial(_is_source, index)))

    if not against_working_tree(git, new, partial(_is_source, reader)).before:
        return ask(reader)
    with indexed(files_of(git, new, _shapes_the_answer), goal_of(reader.pointer)) as access:
        return access.read(ask)


def given(reader: Reader, before: Mapping[str, str | bytes | None]) -> Difference:
    """The earlier texts that a caller has handed in."""
    difference = Difference()
    for name, content in before.items():
        full = (reader.root / name).resolve()
        if not full.is_relative_to(reader.root):
            raise UsageError(f"{name} lies outside {reader.root}")
        path = full.relative_to(reader.root).as_posix()
        raw = content.encode("utf-8", "replace") if isinstance(content, str) else content
        if _is_source(reader, path):
            difference.before[path] = raw
        elif raw != (now := _read(reader, path)):
            difference.others[path] = fate(raw is not None, now is not None)
    return difference


def _is_source(reader: Reader, path: str) -> bool:
    return path in reader.kept(contents) or _was_source(reader, path)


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


def _shapes_the_answer(path: str, size: int) -> bool:
    """A commit's files are all tracked, so what it ignores has no say."""
    name = posixpath.basename(path)
    is_needed = language_of(name) or is_project_file(path) or size <= _LARGEST_OTHER_FILE
    return bool(is_needed) and name != ".gitignore"


def _read(reader: Reader, path: str) -> bytes | None:
    try:
        return reader.tree.read(path)
    except UnreadableError:
        return None


def earlier_part(reader: Reader, before: Mapping[str, bytes | None], paths: Collection[str]) -> dict[str, bytes]:
    """As much of the earlier version as it takes to bind some files: those beside them, and those that they use."""
    folders = {posixpath.dirname(path) for path in paths}
    known = reader.kept(contents)
    whole = {*paths, *before, *(path for path in known if posixpath.dirname(path) in folders)}
    frontier = set(paths)
    for _ in range(_IMPORT_HOPS):
        query = f"""SELECT DISTINCT target_path FROM edges
            WHERE {among("path", frontier)} AND outcome = 'resolved' AND kind != 'dispatch' ORDER BY 1"""
        frontier = {path for (path,) in reader.rows(query)[:_MOST_IMPORTED_FILES] if path}
        whole |= frontier | _passing_on(reader, frontier)
    files: dict[str, bytes | None] = {}
    # Empty files above them keep the layout as it is, as `__init__.py` marks a package.
    for folder in {folder for path in whole for folder in folders_above(path)}:
        with contextlib.suppress(OSError):
            for file in (reader.root / folder).iterdir():
                path = posixpath.join(folder, file.name)
                if is_project_file(path):
                    files[path] = _read(reader, path)
                elif path in known:
                    files[path] = b""
    files |= {path: _read(reader, path) for path in whole} | dict(before)
    return {path: raw for path, raw in files.items() if raw is not None}


def _passing_on(reader: Reader, paths: Collection[str]) -> set[str]:
    """The files that may re-export from some: they import from them, and lie beside or above them. Highest first."""
    query = f"""SELECT DISTINCT path FROM edges WHERE kind = 'import' AND {among("target_path", paths)}
        AND starts_with(target_path, regexp_replace(path, '[^/]*$', '')) ORDER BY len(split(path, '/')), path"""
    return {path for (path,) in reader.rows(query)[:_MOST_IMPORTED_FILES]}


def installed_beside(root: Path, files: Collection[str]) -> dict[str, Path]:
    """The folders, such as `node_modules`, in which the projects among some files have their packages."""
    folders = {"", *(posixpath.dirname(path) for path in files if is_project_file(path))}
    return {
        posixpath.join(folder, top): root / folder / top
        for folder in folders
        for spec in specs().values()
        for pattern in spec.dependencies
        if (top := pattern.partition("/")[0]) and any(map(Path.is_dir, (root / folder).glob(pattern)))
    }


@contextlib.contextmanager
def indexed(files: Mapping[str, bytes], goal: Goal, links: Mapping[str, Path] | None = None) -> Iterator[Access]:
    """An index of some files, in a temporary folder that has `links` to folders elsewhere."""
    with tempfile.TemporaryDirectory(prefix="edgewise-") as scratch:
        root = Path(scratch).resolve() / "project"
        root.mkdir()
        for path, raw in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(raw)
        for path, target in (links or {}).items():
            with contextlib.suppress(FileExistsError):
                (root / path).symlink_to(target)
        # Never where EDGEWISE_INDEX_DIR points: the project's own index is there.
        directory = IndexDirectory(root, root.parent / "index")
        with contextlib.closing(Updater(directory)) as updater, contextlib.closing(Access(updater, False, None)) as it:
            updater.build(goal, ask=goal.layer == 2, rebuild=False, jobs=None, progress=None)
            yield it
