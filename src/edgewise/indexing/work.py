"""How a run is to go about its work, what it did, and the summary that a user gets of it."""

from collections import Counter
from dataclasses import dataclass, field

from edgewise.model import Progress, Summary
from edgewise.store.directory import DamagedIndexError, Pointer

FOREVER = float("inf")


@dataclass(frozen=True)
class Effort:
    """Only a run that `asks` starts servers. `deadline` is a monotonic time, after which it stops with what it has.

    A run `is_requested` if a user has called for it, and not a query or a watch. It tries again what failed before.
    """

    progress: Progress
    asks: bool = True
    is_requested: bool = False
    trust: bool = False
    jobs: int | None = None
    deadline: float = FOREVER


@dataclass
class Work:
    """What a run did. `warnings` are of this run alone; those about the index are in its pointer."""

    parsed: int = 0
    bound: int = 0
    asked: int = 0
    layer2_seconds: float = 0.0
    warnings: list[str] = field(default_factory=list)


def summarise(work: Work, pointer: Pointer, seconds: float) -> Summary:
    resolutions: Counter[str] = Counter()
    outcomes: Counter[str] = Counter()
    tally, pending = pointer.tally, 0
    try:
        for resolution, outcome, edges, waiting in tally["groups"]:
            resolutions[resolution] += edges
            outcomes[outcome] += edges
            pending += waiting
        files, symbols, skipped = (int(tally[key]) for key in ("files", "symbols", "skipped"))
    except (KeyError, TypeError, ValueError) as error:
        raise DamagedIndexError("the index's pointer is damaged; `--rebuild` builds it again") from error
    hint = " that is not skipped; `edgewise status` says why" if skipped else ""
    nothing = [] if files else [f"{pointer.root} holds no source file in a known language{hint}"]
    return Summary(
        files=files,
        symbols=symbols,
        edges=outcomes.total(),
        resolutions=dict(resolutions.most_common()),
        outcomes=dict(outcomes.most_common()),
        pending=pending,
        skipped=skipped,
        complete=not pending,
        parsed=work.parsed,
        bound=work.bound,
        asked=work.asked,
        layer1_seconds=round(seconds - work.layer2_seconds, 3),
        layer2_seconds=round(work.layer2_seconds, 3),
        warnings=(*work.warnings, *map(str, pointer.warnings), *map(str, pointer.shortfalls), *pointer.gaps, *nothing),
    )
