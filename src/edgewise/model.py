"""The public records. The words are those of docs/graph.md."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar, overload

SURE = 0.9
LIKELY = 0.5

T = TypeVar("T", covariant=True)

StrPath = str | os.PathLike[str]
Progress = Callable[[str, int, int], None]
"""Called during a long run with the step's name, the work done, and the work in all."""


@dataclass(frozen=True, slots=True)
class Symbol:
    """A definition. `line` and `column` are where its name stands.

    `decorators` are its decorators, annotations or attributes, by resolved name. `test` says that it is a test, or
    lies in one or in a file of tests.
    """

    id: str
    name: str
    qualified_name: str
    kind: str
    language: str
    path: str
    line: int
    column: int
    end_line: int
    parent: str | None
    signature: str | None
    doc: str | None
    decorators: tuple[str, ...] = ()
    test: bool = False

    def __post_init__(self) -> None:
        # A row of the view has a list here, and a symbol must be hashable.
        object.__setattr__(self, "decorators", tuple(self.decorators))


@dataclass(frozen=True, slots=True)
class Edge:
    """A site and one target. `confidence` is the probability that the edge is right."""

    kind: str
    path: str
    line: int
    column: int
    name: str
    source: str
    target: str | None
    target_path: str | None
    target_line: int | None
    outcome: str
    pending: bool
    resolution: str
    confidence: float
    evidence: str


@dataclass(frozen=True, kw_only=True)
class Answer(Sequence[T], Generic[T]):
    """A query's results, and what they leave out.

    `total` counts the results before the limit. `possible` counts the edges below the least confidence asked for,
    and `unresolved` the sites of the same name whose candidates are unknown or were capped.
    """

    results: tuple[T, ...]
    total: int
    possible: int = 0
    unresolved: int = 0
    warnings: tuple[str, ...] = ()

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[T]: ...
    def __getitem__(self, index: int | slice) -> T | Sequence[T]:
        return self.results[index]

    def __iter__(self) -> Iterator[T]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)


@dataclass(frozen=True, slots=True)
class FileNote:
    """A file or folder that was skipped, or read only in part, and why."""

    path: str
    reason: str


@dataclass(frozen=True, slots=True)
class LanguageStatus:
    """How much of one language is resolved, and by what. The counts leave `dispatch` edges out."""

    language: str
    files: int
    symbols: int
    edges: int
    resolutions: dict[str, int]
    outcomes: dict[str, int]
    pending: int
    server: str | None


@dataclass(frozen=True, slots=True)
class Repository:
    """A repository of a store, and what the last run did about it.

    `state` is `indexed`; `relinked` if it is unchanged and was indexed again for a change in another; `unchanged`;
    `kept` if it was not looked at; or `failed`, with a `problem`. `uses` are those that it was indexed beside.
    """

    name: str
    source: str
    state: str
    files: int
    symbols: int
    edges: int
    uses: tuple[str, ...]
    problem: str | None


@dataclass(frozen=True, slots=True)
class FleetSummary:
    """What one run of `fleet` did, and the store that it left."""

    store: str
    repositories: tuple[Repository, ...]
    seconds: float
    warnings: tuple[str, ...]

    @property
    def failed(self) -> tuple[Repository, ...]:
        return tuple(each for each in self.repositories if each.problem)


@dataclass(frozen=True, slots=True)
class Status:
    """The state of an index. `layer` is the one it was built to; `changed` lists the files that differ from it.

    Only a store has `repositories`. They are not looked at, so it is `fresh` if its last update read them all.
    """

    root: str
    database: str
    layer: int
    fresh: bool
    complete: bool
    changed: tuple[str, ...]
    languages: tuple[LanguageStatus, ...]
    skipped: tuple[FileNote, ...]
    partial: tuple[FileNote, ...]
    warnings: tuple[str, ...]
    repositories: tuple[Repository, ...] = ()


@dataclass(frozen=True, slots=True)
class Summary:
    """What one run of `index` or `resolve` did, and the index that it left."""

    files: int
    symbols: int
    edges: int
    resolutions: dict[str, int]
    outcomes: dict[str, int]
    pending: int
    skipped: int
    complete: bool
    parsed: int
    bound: int
    asked: int
    layer1_seconds: float
    layer2_seconds: float
    warnings: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Server:
    """A language server on this machine. `state` is `works`, `missing` or `broken`, and `detail` says more."""

    name: str
    languages: tuple[str, ...]
    default: bool
    state: str
    program: str | None
    detail: str


@dataclass(frozen=True, kw_only=True)
class Explanation(Answer[Edge]):
    """The edges at a place. `reasons` holds a sentence for each."""

    reasons: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Rows(Answer[tuple[object, ...]]):
    """The result of an SQL query."""

    columns: tuple[str, ...]
