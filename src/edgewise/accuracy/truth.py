"""Gets truth from the oracles, and reads and writes it as JSON lines."""

import gzip
import importlib
import importlib.util
import posixpath
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct

from edgewise.accuracy.oracles.base import Truth, TruthSite, TruthTarget
from edgewise.accuracy.sources import Sources
from edgewise.errors import EdgewiseError

T = TypeVar("T")

_ORACLES = f"{__package__}.oracles"
_WORD = re.compile(r"[\w$]+")
_MOST_STRAY = 0.01


class _Heading(Struct):
    """The optional first line."""

    oracle: str
    unjudged: int = 0
    independent: bool = True
    warnings: tuple[str, ...] = ()


class _Target(Struct):
    path: str
    line: int
    start: int | None = None
    name: str = ""


class _Row(Struct):
    path: str
    line: int
    column: int
    name: str
    targets: list[_Target]
    kind: Literal["call", "type_ref", "inherits", "implements", "overrides", "reference", "read", "write"] = "call"


def has_oracle(family: str) -> bool:
    return importlib.util.find_spec(f"{_ORACLES}.{family}") is not None


def ask_oracle(family: str, root: Path, paths: Sequence[str], trust: bool) -> Truth:
    if not has_oracle(family):
        raise EdgewiseError(f"there is no oracle for {family}; give a SCIP index or JSON lines with --truth")
    truth: Truth = importlib.import_module(f"{_ORACLES}.{family}").judge(root, paths, trust)
    return truth


def read_file(file: Path) -> bytes:
    """A file's bytes, unpacked if it is gzipped."""
    try:
        data = file.read_bytes()
        return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    except (OSError, EOFError, zlib.error) as error:
        raise EdgewiseError(f"cannot read {file}: {getattr(error, 'strerror', None) or error}") from error


def write_lines(file: Path, rows: Iterable[object]) -> None:
    data = msgspec.json.Encoder().encode_lines(rows)
    try:
        file.write_bytes(gzip.compress(data, 6, mtime=0) if file.suffix == ".gz" else data)
    except OSError as error:
        raise EdgewiseError(f"cannot write {file}: {error.strerror}") from error


def parse_lines(file: Path, lines: Iterable[tuple[int, bytes]], kind: type[T]) -> Iterator[T]:
    decoder = msgspec.json.Decoder(kind)
    for number, line in lines:
        try:
            if line.strip():
                yield decoder.decode(line)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise EdgewiseError(f"{file}:{number} is not a line of truth: {error}") from error


def write_truth(file: Path, truth: Truth) -> None:
    write_lines(file, [_Heading(truth.oracle, truth.unjudged, truth.independent, truth.warnings), *truth.sites])


def parse_truth(file: Path, data: bytes) -> Truth:
    lines = list(enumerate(data.splitlines(), 1))
    heading = _Heading(file.name)
    if lines and b'"targets"' not in lines[0][1] and b'"oracle"' in lines[0][1]:
        [heading] = parse_lines(file, [lines.pop(0)], _Heading)
    sites = []
    for row in parse_lines(file, lines, _Row):
        targets = tuple(TruthTarget(posixpath.normpath(t.path), t.line, t.start or t.line, t.name) for t in row.targets)
        sites.append(TruthSite(row.kind, posixpath.normpath(row.path), row.line, row.column, row.name, targets))
    return Truth(heading.oracle, sites, heading.unjudged, heading.independent, heading.warnings)


def checked_against(sources: Sources, truth: Truth, origin: Path) -> Truth:
    """Ready truth, once its names prove to be where it says. A few stray sites are left out, with a warning."""
    stray = [site for site in truth.sites if not stands_in(sources, site)]
    if not stray:
        return truth
    in_file = Counter(site.path for site in truth.sites)
    changed = any(count > max(2, in_file[path] / 2) for path, count in Counter(site.path for site in stray).items())
    example = f"{stray[0].name} at {stray[0].path}:{stray[0].line}:{stray[0].column}"
    count = f"{len(stray):,} of its {len(truth.sites):,} sites, or their targets, are not in {sources.root}"
    if changed or len(stray) > _MOST_STRAY * len(truth.sites):
        raise EdgewiseError(f"{origin} is truth for other sources: {count}, such as {example}")
    left_out = set(stray)
    warning = f"{origin}: {count} and are left out, such as {example}"
    return replace(truth, sites=[s for s in truth.sites if s not in left_out], warnings=(*truth.warnings, warning))


def stands_in(sources: Sources, site: TruthSite) -> bool:
    """Whether a site's name is at its place, and one of its targets' names at theirs. Operators always pass."""
    text = sources.line(site.path, site.line)[max(0, site.column - 1) :]
    if not text or (_WORD.fullmatch(site.name) and site.name not in _WORD.findall(text[: len(site.name) + 3])):
        return False
    named = [target for target in site.targets if _WORD.fullmatch(target.name)]
    return not named or len(named) < len(site.targets) or any(t.name in sources.line(t.path, t.line) for t in named)
