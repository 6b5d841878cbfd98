"""`accuracy`."""

import sys

import click

from edgewise.accuracy import layout
from edgewise.accuracy.markdown import markdown_report
from edgewise.accuracy.page import html_report
from edgewise.accuracy.report import Accuracy
from edgewise.cli import options
from edgewise.cli.output import complain, print_json, print_table, say, warn
from edgewise.cli.routes import print_route_accuracy

_SHARE = click.FloatRange(0, 1)


class _WithCommand(click.Command):
    """What follows `--` is the command to run, and so is never taken for DIR."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        cut = args.index("--") if "--" in args and not {"--run", "--routes"}.isdisjoint(args) else len(args)
        ctx.meta["command"] = args[cut + 1 :]
        return super().parse_args(ctx, args[:cut])


@click.command(cls=_WithCommand)
@click.argument("folder", metavar="[DIR] [-- COMMAND]", required=False)
@click.option("--truth", metavar="FILE", help="Score against this SCIP index, JSON lines or saved trace.")
@click.option("--run", is_flag=True, help="Run COMMAND, and score against what it runs, in Python or under Node.")
@click.option(
    "--routes",
    is_flag=True,
    help="Run COMMAND, which loads the application or prints its routes, and score the routes.",
)
@click.option("--save", metavar="FILE", help="Write the oracle's truth, or the run's trace, as JSON lines.")
@click.option("--language", "languages", metavar="NAME", multiple=True, help="Measure only this language.")
@click.option("--mistakes", type=click.IntRange(0), metavar="N", default=5, help="Samples of each sort of mistake.")
@click.option("--min-precision", type=_SHARE, metavar="X", help="Exit 1 if the calls' precision is below this.")
@click.option("--min-recall", type=_SHARE, metavar="X", help="Exit 1 if the calls' recall is below this.")
@click.option("--format", "format_name", type=click.Choice(["text", "markdown", "html"]), default="text")
@options.min_confidence
@options.trust
@options.no_refresh
@options.as_json
@options.change_directory
def accuracy(
    folder: str | None,
    truth: str | None,
    run: bool,
    routes: bool,
    save: str | None,
    languages: tuple[str, ...],
    mistakes: int,
    min_precision: float | None,
    min_recall: float | None,
    format_name: str,
    min_confidence: float,
    trust: bool,
    no_refresh: bool,
    as_json: bool,
) -> int:
    """Precision, recall and calibration against a compiler, or against a run."""
    if as_json and format_name != "text":
        raise click.UsageError("give --json or --format, not both")
    if run and min_precision is not None:
        raise click.UsageError("a run proves no edge wrong, so it has no precision; use --min-recall")
    if routes and (run or truth or save or languages or format_name != "text"):
        raise click.UsageError("--routes goes with none of --run, --truth, --save, --language and --format")
    command = click.get_current_context().meta["command"] if run or routes else None
    with options.open_graph(folder, no_refresh=no_refresh, trust=trust) as graph:
        if routes:
            scored = graph.route_accuracy(command or (), min_confidence=min_confidence)
            if as_json:
                print_json(scored)
            else:
                print_route_accuracy(scored, mistakes)
            return int(_falls_short(scored.precision, scored.recall, True, min_precision, min_recall))
        report = graph.accuracy(
            truth=truth, run=command, save=save, languages=languages, min_confidence=min_confidence, mistakes=mistakes
        )
    warn(report.warnings)
    if as_json:
        print_json(report, total=len(report.results), judged_share=report.judged_share)
    elif format_name == "text":
        _print_report(report)
    else:
        document = html_report(report, graph.root.name) if format_name == "html" else markdown_report(report)
        sys.stdout.buffer.write(document.encode(errors="replace"))
    return int(_falls_short(report.precision, report.recall, report.complete, min_precision, min_recall))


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


def _falls_short(
    precision: float | None,
    recall: float | None,
    is_complete: bool,
    min_precision: float | None,
    min_recall: float | None,
) -> bool:
    floors = [("precision", precision, min_precision), ("recall", recall, min_recall)]
    problems = [
        f"{name} could not be measured" if value is None else f"{name} {value:.4f} is below {least:g}"
        for name, value, least in floors
        if least is not None and (value is None or value < least)
    ]
    if not is_complete and (min_precision, min_recall) != (None, None):
        problems.append("an oracle or a server failed, so the floors are not proved for the whole project")
    for problem in problems:
        complain(problem)
    return bool(problems)
