"""`fleet`."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import click

from edgewise.cli import options
from edgewise.cli.output import complain, print_json, print_table, say, warn
from edgewise.cli.progress import progress_bars
from edgewise.fleet.building import build_fleet
from edgewise.model import Repository
from edgewise.wording import counted, first_few


@click.command()
@click.argument("store")
@click.argument("repositories", metavar="[REPOSITORY]...", nargs=-1)
@click.option("--scheduler", metavar="ADDRESS", help="Use this Dask cluster, and not one of this machine's.")
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="Local workers; by default one a core.")
@click.option("--layer", type=click.IntRange(1, 2), metavar="1|2", help="1 starts no language servers.")
@click.option("--remove", metavar="NAME", multiple=True, help="Drop this repository from the store.")
@click.option("--rebuild", is_flag=True, help="Index the repositories again even if they are unchanged.")
@click.option("--strict", is_flag=True, help="Exit 1 if a repository has failed.")
@options.as_json
@options.change_directory
def fleet(store: str, repositories: tuple[str, ...], strict: bool, as_json: bool, **keywords: Any) -> int:
    """Build or update a store of many repositories, which `-C STORE` then asks as one project.

    A repository is a folder or a git URL, or NAME=either. Those of the store that are not named stay as they are, and
    if none is named all are updated.
    """
    with progress_bars() as progress:
        summary = build_fleet(store, repositories, progress=progress, **keywords)
    warn(summary.warnings)
    if as_json:
        print_json(summary, results=summary.repositories, total=len(summary.repositories))
    else:
        _print_summary(summary.store, summary.repositories, summary.seconds)
    is_empty = not any(each.files for each in summary.repositories)
    if fails := bool(summary.failed) and (strict or is_empty):
        complain(f"failed: {first_few([each.name for each in summary.failed])}")
    return int(fails)


def _print_summary(store: str, repositories: Sequence[Repository], seconds: float) -> None:
    counts = (
        counted(sum(getattr(each, f"{noun}s") for each in repositories), noun) for noun in ("file", "symbol", "edge")
    )
    held = "1 repository" if len(repositories) == 1 else f"{len(repositories):,} repositories"
    say(f"{store}: {held}, {', '.join(counts)}")
    rows = []
    for state, count in sorted(Counter(each.state for each in repositories).items()):
        names = first_few([each.name for each in repositories if each.state == state], 8)
        rows.append((state, f"{count:,}" if state in ("unchanged", "kept") else f"{count:,}: {names}"))
    print_table([*rows, ("time", f"{seconds:.1f} s")], "  ")
