"""`accuracy`."""

import click

from edgewise.accuracy import layout
from edgewise.accuracy.report import Accuracy
from edgewise.cli import options
from edgewise.cli.output import complain, print_json, print_table, say, warn

_SHARE = click.FloatRange(0, 1)


@click.command()
@click.argument("folder", metavar="[DIR]", required=False)
@click.option("--truth", metavar="FILE", help="Score against this SCIP index, JSON lines or saved trace.")
@click.option("--save", metavar="FILE", help="Write the oracle's truth, or the run's trace, as JSON lines.")
@click.option("--language", "languages", metavar="NAME", multiple=True, help="Measure only this language.")
@click.option("--mistakes", type=click.IntRange(0), metavar="N", default=5, help="Samples of each sort of mistake.")
@click.option("--min-precision", type=_SHARE, metavar="X", help="Exit 1 if the calls' precision is below this.")
@click.option("--min-recall", type=_SHARE, metavar="X", help="Exit 1 if the calls' recall is below this.")
@options.min_confidence
@options.trust
@options.no_refresh
@options.as_json
@options.change_directory
def accuracy(
    folder: str | None,
    truth: str | None,
    save: str | None,
    languages: tuple[str, ...],
    mistakes: int,
    min_precision: float | None,
    min_recall: float | None,
    min_confidence: float,
    trust: bool,
    no_refresh: bool,
    as_json: bool,
) -> int:
    """Precision, recall and calibration against a compiler."""
    with options.open_graph(folder, no_refresh=no_refresh, trust=trust) as graph:
        report = graph.accuracy(
            truth=truth, save=save, languages=languages, min_confidence=min_confidence, mistakes=mistakes
        )
    warn(report.warnings)
    if as_json:
        print_json(report, total=len(report.results))
    else:
        _print_report(report)
    return int(_falls_short(report, min_precision, min_recall))


def _print_report(report: Accuracy) -> None:
    for line in layout.summary(report):
        say(line)
    for table in layout.tables(report):
        say()
        say(table.title)
        rows = [table.heading, *table.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        print_table([[c if n < table.labels else c.rjust(widths[n]) for n, c in enumerate(row)] for row in rows], "  ")
    for title, mistakes in layout.mistake_groups(report).items():
        say()
        say(title)
        for mistake in mistakes:
            say("  {}  {}".format(*layout.describe(mistake)))
            say(f"      {mistake.text}")


def _falls_short(report: Accuracy, min_precision: float | None, min_recall: float | None) -> bool:
    floors = [("precision", report.precision, min_precision), ("recall", report.recall, min_recall)]
    problems = [
        f"{name} could not be measured" if value is None else f"{name} {value:.4f} is below {least:g}"
        for name, value, least in floors
        if least is not None and (value is None or value < least)
    ]
    if not report.complete and (min_precision, min_recall) != (None, None):
        problems.append("an oracle or a server failed, so the floors are not proved for the whole project")
    for problem in problems:
        complain(problem)
    return bool(problems)
