"""`index`, `resolve` and `status`."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence

import click

from edgewise.cli import options
from edgewise.cli.output import complain, print_json, print_table, say, warn
from edgewise.indexing.updater import NoIndexError
from edgewise.model import Explanation, FileNote, Status, Summary
from edgewise.rendering.voice import grade, target_of
from edgewise.wording import counted, first_few

_rebuild = click.option("--rebuild", is_flag=True, help="Start from nothing.")
_jobs = click.option("--jobs", type=click.IntRange(1), metavar="N", help="Worker processes; by default one a core.")
_MOST_NOTES = 10


@click.command()
@click.argument("folder", metavar="[DIR]", required=False)
@_rebuild
@_jobs
@options.as_json
@options.change_directory
def index(folder: str | None, rebuild: bool, jobs: int | None, as_json: bool) -> None:
    """Build or update layer 1, which needs no language server."""
    with options.open_graph(folder) as graph:
        summary = graph.index(rebuild=rebuild, jobs=jobs)
    _print_summary(summary, as_json)


@click.command()
@click.argument("target", metavar="[DIR | FILE:LINE[:COL]]", required=False)
@click.option("--all", "everything", is_flag=True, help="Ask the servers about every site.")
@click.option("--deep", is_flag=True, help="Get a slower second opinion on the calls that are still open.")
@click.option("--trace", metavar="FILE", help="Fold in the calls that `accuracy --run` recorded.")
@click.option("--strict", is_flag=True, help="Exit 1 if layer 2 is incomplete.")
@click.option("--server", "servers", metavar="NAME", multiple=True, help="Use this server for its languages.")
@options.trust
@_rebuild
@_jobs
@options.no_refresh
@options.as_json
@options.change_directory
def resolve(
    target: str | None,
    everything: bool,
    deep: bool,
    trace: str | None,
    strict: bool,
    servers: tuple[str, ...],
    trust: bool,
    rebuild: bool,
    jobs: int | None,
    no_refresh: bool,
    as_json: bool,
) -> int:
    """Build or update both layers, or explain the sites at a place."""
    place = target if target and not os.path.isdir(target) and re.search(r":\d+$", target) else None
    if target and os.path.isfile(target):
        raise click.UsageError(f"{target} is a file; give a folder to resolve, or {target}:LINE to explain a line")
    with options.open_graph(None if place else target, no_refresh=no_refresh, trust=trust) as graph:
        if place is None or everything or deep or trace or servers or rebuild:
            summary = graph.resolve(all=everything, deep=deep, trace=trace, servers=servers, rebuild=rebuild, jobs=jobs)
        if place is None:
            _print_summary(summary, as_json)
            complete = summary.complete
        else:
            try:
                explanation = graph.explain(options.from_here(place))
            except NoIndexError:
                graph.resolve(jobs=jobs)
                explanation = graph.explain(options.from_here(place))
            _print_explanation(explanation, place, as_json)
            complete = not any(edge.pending for edge in explanation)
    if strict and not complete:
        complain("layer 2 is incomplete")
    return int(strict and not complete)


@click.command()
@options.never_refreshes
@options.as_json
@options.change_directory
def status(as_json: bool) -> None:
    """Is the index fresh, how much is resolved, and what was skipped."""
    with options.open_graph() as graph:
        state = graph.status()
    warn(state.warnings)
    if as_json:
        print_json(state, results=state.languages, total=len(state.languages))
        return
    if state.repositories:
        _print_repositories(state)
    else:
        _print_freshness(state)
    _print_languages(state)


def _print_repositories(state: Status) -> None:
    say(f"{state.root}: a store at layer {state.layer}, as its last update left it")
    say()
    rows = [(each.name, f"{each.files:,}", each.source, first_few(each.uses) or "-") for each in state.repositories]
    print_table([("repository", "files", "source", "uses"), *rows])


def _print_freshness(state: Status) -> None:
    stale = f"{len(state.changed):,} changed: {_some(state.changed)}" if state.changed else "its set-up has changed"
    say(f"{state.root}: layer {state.layer}, {'fresh' if state.fresh else f'out of date ({stale})'}")
    say(f"Database: {state.database}")


def _print_languages(state: Status) -> None:
    rows: list[Sequence[object]] = [
        ("language", "files", "symbols", "edges", "pending", "server", "resolution", "outcome")
    ]
    for each in state.languages:
        counts = (f"{count:,}" for count in (each.files, each.symbols, each.edges, each.pending))
        rows.append((each.language, *counts, each.server or "-", _tally(each.resolutions), _tally(each.outcomes)))
    say()
    print_table(rows)
    _print_notes("Skipped", state.skipped)
    _print_notes("Read in part", state.partial)


def _print_summary(summary: Summary, as_json: bool) -> None:
    warn(summary.warnings)
    if as_json:
        print_json(summary, results=[], total=0)
        return
    skipped = f" ({summary.skipped:,} skipped; `edgewise status` says why)" if summary.skipped else ""
    counts = {"file": summary.files, "symbol": summary.symbols, "edge": summary.edges}
    say(", ".join(counted(number, noun) for noun, number in counts.items()) + skipped)
    rows = [
        ("resolution", _tally(summary.resolutions)),
        ("outcome", _tally(summary.outcomes) + (f"; {summary.pending:,} pending" if summary.pending else "")),
        ("layer 1", f"{summary.layer1_seconds:.1f} s, {counted(summary.parsed, 'file')} parsed"),
    ]
    if summary.layer2_seconds:
        rows.append(("layer 2", f"{summary.layer2_seconds:.1f} s, {counted(summary.asked, 'site')} asked"))
    print_table(rows, "  ")


def _print_explanation(explanation: Explanation, place: str, as_json: bool) -> None:
    warn(explanation.warnings)
    if as_json:
        print_json(explanation)
        return
    site = None
    for edge, reason in zip(explanation, explanation.reasons, strict=True):
        if site != (site := (edge.line, edge.column)):
            say(f"{edge.path}:{edge.line}:{edge.column}  {edge.name}  in {edge.source}")
        where = f" at {edge.target_path}:{edge.target_line}" if edge.target_path else ""
        say(f"  {edge.kind} -> {target_of(edge)}{where}  [{edge.resolution}, {grade(edge)}]")
        say(f"    because {reason}")
    if not explanation:
        say(f"Nothing at {place} is a call, an import, or another use of a symbol.")


def _print_notes(title: str, notes: Sequence[FileNote]) -> None:
    by_reason = defaultdict(list)
    for note in notes:
        by_reason[re.sub(r" at line \d+", "", note.reason)].append(note)
    if notes:
        say()
        say(f"{title} ({len(notes):,}):")
    for reason, group in by_reason.items():
        print_table([(note.path, note.reason) for note in group[:_MOST_NOTES]], "  ")
        if len(group) > _MOST_NOTES:
            say(f"  and {len(group) - _MOST_NOTES:,} more ({reason}); --json lists all")


def _tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in sorted(counts.items(), key=lambda item: -item[1])) or "-"


def _some(paths: Sequence[str]) -> str:
    return ", ".join(paths[:3]) + (", ..." if len(paths) > 3 else "")
