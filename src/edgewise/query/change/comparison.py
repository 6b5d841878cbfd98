"""The files that differ from a commit's, as `git diff` would tell, with the untracked ones."""

import hashlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from edgewise.query.change.git import Git, is_blob
from edgewise.workspace.source import UnreadableError, read_bytes

_EXPANDED_ID = re.compile(rb"\$Id:[^$\n]*\$")
_LARGE_FILE_POINTER = b"version https://git-lfs"


@dataclass
class Difference:
    """`before` holds the earlier bytes of each source file that differs, or None for one that did not exist.

    `others` are the files that differ and cannot be compared symbol by symbol, each with what became of it: `added`,
    `removed` or `changed`.
    """

    before: dict[str, bytes | None] = field(default_factory=dict)
    others: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.before or self.others)


IsSource = Callable[[str], bool]


def against_working_tree(git: Git, commit: str | None, is_source: IsSource) -> Difference:
    difference = Difference()
    _compare_working_tree(git, commit, "", is_source, difference)
    return difference


def between_commits(git: Git, old: str | None, new: str | None, is_source: IsSource) -> Difference:
    difference = Difference()
    _compare_commits(git, old, new, "", is_source, difference)
    return difference


def files_of(git: Git, commit: str, is_wanted: Callable[[str, int], bool]) -> dict[str, bytes]:
    """A commit's files, with those of its submodules. `is_wanted` takes a path and a size."""
    tree = git.tree(commit, sizes=True)
    files = git.read({path: blob for path, blob in tree.files.items() if is_wanted(path, tree.sizes[path])})
    for folder, inner_commit in tree.submodules.items():
        if (inner := git.submodule(folder)) and inner.has(inner_commit):
            files |= {f"{folder}/{path}": raw for path, raw in files_of(inner, inner_commit, is_wanted).items()}
    return files


def _compare_commits(
    git: Git, old: str | None, new: str | None, prefix: str, is_source: IsSource, difference: Difference
) -> None:
    earlier, later = git.tree(old), git.tree(new)
    paths = {path for path, _ in earlier.files.items() ^ later.files.items()}
    sources = {path: earlier.files[path] for path in paths & earlier.files.keys() if is_source(prefix + path)}
    stored = git.read(sources)
    for path in sorted(paths):
        if is_source(prefix + path):
            difference.before[prefix + path] = stored.get(path)
        else:
            difference.others[prefix + path] = fate(path in earlier.files, path in later.files)
    for folder in sorted({folder for folder, _ in earlier.submodules.items() ^ later.submodules.items()}):
        commits, inner = (earlier.submodules.get(folder), later.submodules.get(folder)), git.submodule(folder)
        if inner and all(inner.has(commit) for commit in commits if commit):
            _compare_commits(inner, *commits, f"{prefix}{folder}/", is_source, difference)
        else:
            _note_unread_submodule(prefix + folder, difference)


def _compare_working_tree(
    git: Git, commit: str | None, prefix: str, is_source: IsSource, difference: Difference
) -> None:
    earlier, staged = git.tree(commit), git.staged()
    present = staged.tracked | {path for path in git.untracked() if not path.endswith("/")}
    for path in sorted(present - earlier.files.keys()):
        if is_source(prefix + path) and (git.root / path).exists():
            difference.before[prefix + path] = None
        elif path in staged.known or (git.root / path).is_file():
            difference.others[prefix + path] = "added"
    unsure = {path: blob for path, blob in earlier.files.items() if staged.known.get(path) != blob}
    _compare_files(git, unsure, staged.known, prefix, is_source, difference)
    for folder in sorted({*earlier.submodules, *staged.submodules}):
        was, inner = earlier.submodules.get(folder), git.submodule(folder)
        if inner and (was is None or inner.has(was)):
            _compare_working_tree(inner, was, f"{prefix}{folder}/", is_source, difference)
        elif inner or was != staged.submodules.get(folder):
            _note_unread_submodule(prefix + folder, difference)


def _compare_files(
    git: Git,
    blobs: Mapping[str, str],
    known: Mapping[str, str],
    prefix: str,
    is_source: IsSource,
    difference: Difference,
) -> None:
    """Compare files on disk with the objects that they were."""
    current: dict[str, bytes | None] = {}
    for path, blob in blobs.items():
        raw = _on_disk(git, path)
        if raw is None and path in known:
            difference.others[prefix + path] = "changed"
            difference.warnings.append(f"{prefix}{path} has changed, but lies outside the sparse checkout")
        elif raw is None and not is_source(prefix + path):
            difference.others[prefix + path] = "removed"
        elif raw is None or not is_blob(raw, blob):
            current[path] = raw
    attributes, stored = git.attributes(current), git.read({path: blobs[path] for path in current})
    for path, raw in current.items():
        if raw is not None and _stands_for(stored[path], raw, attributes[path]):
            continue
        if not is_source(prefix + path):
            difference.others[prefix + path] = "changed"
        elif "filter" in attributes[path]:
            # What a filter stores may be the text, tidied, or nothing like it.
            difference.warnings.append(f"{prefix}{path} is compared as it is stored, since git's filters are not run")
            difference.before[prefix + path] = stored[path]
        else:
            difference.before[prefix + path] = stored[path]


def _stands_for(stored: bytes, raw: bytes, attributes: Mapping[str, str]) -> bool:
    """Whether a file on disk is the stored one, as git checks it out."""
    if "filter" in attributes and stored.startswith(_LARGE_FILE_POINTER):
        return hashlib.sha256(raw).hexdigest().encode() in stored
    if encoding := attributes.get("working-tree-encoding"):
        try:
            raw = raw.decode(encoding.upper().removesuffix("-BOM")).removeprefix("\ufeff").encode()
        except (LookupError, UnicodeError):
            return False
    if "ident" in attributes:
        raw = _EXPANDED_ID.sub(b"$Id$", raw)
    return stored in (raw, raw.replace(b"\r\n", b"\n"))


def _on_disk(git: Git, path: str) -> bytes | None:
    full = git.root / path
    try:
        return read_bytes(full) if full.resolve() == full else None
    except UnreadableError:
        return None


def _note_unread_submodule(folder: str, difference: Difference) -> None:
    difference.others[folder] = "changed"
    difference.warnings.append(f"the submodule {folder} has changed, but one of its two versions is not at hand")


def fate(existed: bool, exists: bool) -> str:
    if existed and exists:
        return "changed"
    return "added" if exists else "removed"
