"""What every oracle gives.

An oracle is a function `judge(root: Path, paths: Sequence[str], trust: bool) -> Truth` in the module of this package
that is named after its language family. It imports nothing from `edgewise.languages`, writes nothing into the
project, runs none of its code without `trust`, and raises `EdgewiseError` when it is missing or fails.
"""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class TruthTarget:
    """A definition whose name is on `line`. An edge hits it with a `target_line` from `start` to `line`."""

    path: str
    line: int
    start: int
    name: str


@dataclass(frozen=True, slots=True)
class TruthSite:
    """A site as a compiler sees it, with the acceptable spellings of its target. No targets means external.

    `kind` is `call`, `read`, `write`, `type_ref`, `inherits`, `implements` or `overrides`.
    Positions are as in an edge.
    """

    kind: str
    path: str
    line: int
    column: int
    name: str
    targets: tuple[TruthTarget, ...]


@dataclass(frozen=True, slots=True)
class Truth:
    """`oracle` is a name and version. `unjudged` counts the calls that it saw and could not bind."""

    oracle: str
    sites: list[TruthSite]
    unjudged: int = 0
    independent: bool = True
    warnings: tuple[str, ...] = ()
