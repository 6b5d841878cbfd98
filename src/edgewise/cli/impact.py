"""`impact`."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any

import click

from edgewise.cli import options
from edgewise.cli.output import complain, print_answer, print_json, print_lines, say, warn
from edgewise.model import SURE, Answer
from edgewise.query.change.records import Break, Impact
from edgewise.rendering.impact import entries, entry_lines, how, left_out, short_name, telling, verdict
from edgewise.rendering.voice import PERSON, clean, sureness
from edgewise.wording import name_of, shown_of


@click.command()
@click.argument("subject", metavar="[SYMBOL | --diff [REV]]", required=False)
@click.option("--diff", is_flag=True, help="Take the changes since REV (by default HEAD), or in A..B or A...B.")
@click.option("--tests", is_flag=True, help="Print only the test files, one a line.")
@click.option("--markdown", is_flag=True, help="Print Markdown, as for a pull request's comment.")
@click.option("--check", is_flag=True, help="Exit 1 if a break is sure.")
@click.option("--store", metavar="STORE", help="Also look into the other repositories of this store.")
@click.option("--depth", type=click.IntRange(1), metavar="N", help="Follow dependents only this far.")
@options.min_confidence
@options.limit()
@options.no_refresh
@options.as_json
@options.change_directory
def impact(
    subject: str | None,
    diff: bool,
    tests: bool,
    markdown: bool,
    check: bool,
    no_refresh: bool,
    as_json: bool,
    **keywords: Any,
) -> int:
    """What depends on a symbol or a diff, which tests reach it, and which calls no longer fit."""
    if not diff and (subject is None or check):
        raise click.UsageError("--check needs --diff" if check else "give a SYMBOL, or --diff")
    if keywords["store"] and not diff:
        raise click.UsageError("--store needs --diff; for a symbol, ask the store itself with -C STORE")
    if markdown and (tests or as_json):
        raise click.UsageError("--markdown goes with neither --tests nor --json")
    if check:
        keywords["min_confidence"] = min(keywords["min_confidence"], SURE)
    with options.queried_graph(no_refresh) as graph:
        if diff:
            answer = graph.impact(diff=subject or "HEAD", **keywords)
        else:
            answer = graph.impact(options.from_here(subject or ""), wait=tests, **keywords)
    if tests:
        notes = (*answer.warnings, *answer.widened)
        warn(answer.warnings)
        for reason in answer.widened:
            click.echo(clean(f"widened: {reason}"), err=True)
        if as_json:
            print_json(Answer(results=answer.tests, total=len(answer.tests), warnings=notes))
        else:
            for file in answer.tests:
                say(os.path.relpath(graph.root / file))
    elif markdown:
        print("\n".join(_markdown(answer, diff, keywords["limit"] or None)))
        warn(answer.warnings)
    else:
        print_answer(answer, as_json, lambda: _print_impact(answer, diff, keywords["limit"] or None))
    if check and answer.broken:
        complain(f"sure breaks: {sum(each.confidence >= SURE for each in answer.breaks):,}")
    return int(check and answer.broken)


def _print_impact(answer: Impact, diff: bool, most: int | None) -> None:
    print_lines(entry_lines(entries(answer, most), PERSON))
    if len(answer) < answer.total:
        say(f"{len(answer):,} of {answer.total:,} dependents; --limit 0 shows all.")
    print_lines(verdict(answer, PERSON, of_diff=diff, most=most))
    print_lines(left_out(answer, PERSON, of_diff=diff))
    warn(answer.warnings)


def _markdown(answer: Impact, diff: bool, most: int | None) -> Iterator[str]:
    yield "## Impact\n"
    counts = [f"changed symbols: {len(answer.changes):,}", f"**breaks: {len(answer.breaks):,}**"] if diff else []
    counts.append(f"dependents: {answer.total:,}")
    if answer.routes:
        counts.append(f"routes: {len(answer.routes):,}")
    counts.append(f"test files: {len(answer.tests):,}")
    yield ", ".join(counts).capitalize() + "."
    for title, breaks in (("Breaks", answer.breaks), ("Cannot be judged", answer.unjudged)):
        if breaks:
            yield f"\n### {title} ({shown_of(breaks, most)})\n"
            yield from _table(("Site", "Source", "Target", "Why", "Confidence"), [*map(_break_row, breaks[:most])])
    changes = [(each.change, _code(each.id), _code(how(each))) for each in telling(answer.changes)[:most]]
    near = [(str(d.distance), _code(d.id), _code(d.via), sureness(d.confidence)) for d in answer]
    files = [(each.change, _code(each.path)) for each in answer.files[:most]]
    routes = [(_code(each.method), _code(each.pattern), _code(each.handler or "")) for each in answer.routes[:most]]
    for title, total, header, rows in (
        ("Changed symbols", len(answer.changes), ("Change", "Symbol", "How"), changes),
        ("Changed files", len(answer.files), ("Change", "File"), files),
        ("Routes", len(answer.routes), ("Method", "Pattern", "Handler"), routes),
        ("Dependents", answer.total, ("Distance", "Symbol", "Through", "Confidence"), near),
        ("Test files", len(answer.tests), ("File",), [(_code(file),) for file in answer.tests[:most]]),
    ):
        if rows:
            yield f"\n<details><summary>{title} ({shown_of(range(total), most)})</summary>\n"
            yield from _table(header, rows)
            yield "\n</details>"
    for reason in answer.widened:
        yield f"\nTests: {_code(reason)}"
    unknown = {
        "possible breaks": answer.possible_breaks,
        "possible dependents": answer.possible,
        "unresolved sites of the same names": answer.unresolved,
    }
    if any(unknown.values()):
        yield f"\nNot listed: {', '.join(f'{count:,} {what}' for what, count in unknown.items() if count)}."
    yield from (f"\nWarning: {_code(warning)}" for warning in answer.warnings)


def _break_row(each: Break) -> tuple[str, ...]:
    texts = f"{each.path}:{each.line}", each.text or name_of(each.source), short_name(each.target), each.reason
    return *map(_code, texts), sureness(each.confidence)


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    for row in (header, ["---"] * len(header), *rows):
        # A backslash of the text before a bar must not undo the bar's escape.
        yield "| " + " | ".join(re.sub(r"(\\*)\|", r"\1\1\\|", cell) for cell in row) + " |"


def _code(text: str) -> str:
    """A code span, in which nothing is markup."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    space = " " * (len(fence) > 1)
    return f"{fence}{space}{clean(text)}{space}{fence}" if text else ""
