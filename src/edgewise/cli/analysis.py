"""`path`, `impact`, `overview` and `unused`."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import click

from edgewise.cli import options, reading
from edgewise.cli.output import (
    clean,
    complain,
    print_answer,
    print_footer,
    print_json,
    print_table,
    say,
    sureness,
    target_of,
    warn,
)
from edgewise.cli.relations import print_edges
from edgewise.model import SURE, Answer
from edgewise.query.records import Break, Change, Impact, Overview, Unused
from edgewise.wording import counted, first_of, name_of

_MOST_DEPENDENCIES = 4


@click.command()
@click.argument("source", metavar="FROM")
@click.argument("target", metavar="TO")
@options.min_confidence
@options.no_refresh
@options.as_json
@options.change_directory
def path(source: str, target: str, min_confidence: float, no_refresh: bool, as_json: bool) -> None:
    """How one symbol reaches another, or a library's name."""
    with options.open_graph(no_refresh=no_refresh) as graph:
        edges = graph.path(options.from_here(source), options.from_here(target), min_confidence=min_confidence)

    def for_people() -> None:
        print_edges(edges, lambda edge: f"{name_of(edge.source)} -> {target_of(edge)}", tree=False)
        print_footer(edges, "path")

    print_answer(edges, as_json, for_people)


@click.command()
@click.argument("subject", metavar="[SYMBOL | --diff [REV]]", required=False)
@click.option("--diff", is_flag=True, help="Take the changes since REV (by default HEAD), or in A..B or A...B.")
@click.option("--tests", is_flag=True, help="Print only the test files, one a line.")
@click.option("--markdown", is_flag=True, help="Print Markdown, as for a pull request's comment.")
@click.option("--check", is_flag=True, help="Exit 1 if a break is sure.")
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
    if markdown and (tests or as_json):
        raise click.UsageError("--markdown goes with neither --tests nor --json")
    if check:
        keywords["min_confidence"] = min(keywords["min_confidence"], SURE)
    with options.open_graph(no_refresh=no_refresh) as graph:
        if diff:
            answer = graph.impact(diff=subject or "HEAD", wait=check or tests, **keywords)
        else:
            answer = graph.impact(options.from_here(subject or ""), wait=tests, **keywords)
    if tests:
        faint = f"{answer.possible:,} possible dependents are not followed; --min-confidence 0 follows them"
        warnings = (*answer.warnings, *[faint] * bool(answer.possible))
        warn(warnings)
        if as_json:
            print_json(Answer(results=answer.tests, total=len(answer.tests), warnings=warnings))
        for file in () if as_json else answer.tests:
            say(os.path.relpath(graph.root / file))
    elif markdown:
        print("\n".join(_markdown(answer, diff, keywords["limit"] or None)))
        warn(answer.warnings)
    else:
        print_answer(answer, as_json, lambda: _print_impact(answer, diff, keywords["limit"] or None, keywords["depth"]))
    if check and answer.broken:
        complain(f"sure breaks: {sum(each.confidence >= SURE for each in answer.breaks):,}")
    return int(check and answer.broken)


def _print_impact(answer: Impact, diff: bool, most: int | None, depth: int | None) -> None:
    if diff and not answer.changes and not answer.breaks:
        say("No symbol changed.")
        warn(answer.warnings)
        return
    if diff:
        say(f"Changed ({_count(answer.changes, most)}):")
        print_table([(each.change, each.id, _how(each)) for each in _telling(answer.changes)[:most]], "  ")
        for title, breaks in (("Breaks", answer.breaks), ("Cannot be judged", answer.unjudged)):
            if breaks:
                say(f"{title} ({_count(breaks, most)}):")
            for each in breaks[:most]:
                where = f"{each.path}:{each.line}:{each.column}  {name_of(each.source)}"
                say(f"  {where} -> {_name(each.target)}: {each.reason}  [{sureness(each.confidence)}]")
                if each.text:
                    say(f"    | {each.text}")
        if verdict := _verdict(answer):
            say(verdict)
    for distance, group in groupby(answer, key=lambda each: each.distance):
        say(f"Distance {distance}:")
        rows = [
            (f"{d.path}:{d.line}", name_of(d.id), sureness(d.confidence), f"{d.relation} {_name(d.via)}") for d in group
        ]
        print_table(rows, "  ")
    if answer.tests:
        say(f"Test files ({_count(answer.tests, most)}):")
        print_table([(file,) for file in answer.tests[:most]], "  ")
    elif answer.total:
        say(f"Found no test that reaches this{' within this depth' * bool(depth)}.")
    print_footer(answer, "dependents")


def _name(target: str) -> str:
    """A module or an external name is shown whole."""
    return target.partition("::")[2] or target


def _verdict(answer: Impact) -> str:
    none = "" if answer.breaks else "Found no break in the number of arguments, their keywords, or names. "
    faint = f"{answer.possible_breaks:,} possible breaks; --min-confidence 0 shows them."
    return (none + faint * bool(answer.possible_breaks)).strip()


def _count(items: Sequence[object], most: int | None) -> str:
    return f"{most:,} of {len(items):,}" if most and len(items) > most else f"{len(items):,}"


def _telling(changes: Sequence[Change]) -> list[Change]:
    """Those that can break something come first."""
    return sorted(changes, key=lambda each: each.change in ("body", "added"))


def _how(change: Change) -> str:
    if change.change == "renamed":
        return f"was {change.old_id}"
    return f"{change.old_signature}  =>  {change.signature}" if change.change == "signature" else ""


def _markdown(answer: Impact, diff: bool, most: int | None) -> Iterator[str]:
    yield "## Impact\n"
    counts = [f"changed symbols: {len(answer.changes):,}", f"**breaks: {len(answer.breaks):,}**"] * diff
    yield ", ".join([*counts, f"dependents: {answer.total:,}", f"test files: {len(answer.tests):,}"]).capitalize() + "."
    for title, breaks in (("Breaks", answer.breaks), ("Cannot be judged", answer.unjudged)):
        if breaks:
            yield f"\n### {title} ({_count(breaks, most)})\n"
            yield from _table(("Site", "Source", "Target", "Why", "Confidence"), [*map(_break_row, breaks[:most])])
    changes = [(each.change, _code(each.id), _code(_how(each))) for each in _telling(answer.changes)[:most]]
    near = [(str(d.distance), _code(d.id), _code(d.via), sureness(d.confidence)) for d in answer]
    for title, total, header, rows in (
        ("Changed symbols", len(answer.changes), ("Change", "Symbol", "How"), changes),
        ("Dependents", answer.total, ("Distance", "Symbol", "Through", "Confidence"), near),
        ("Test files", len(answer.tests), ("File",), [(_code(file),) for file in answer.tests[:most]]),
    ):
        if rows:
            yield f"\n<details><summary>{title} ({_count(range(total), most)})</summary>\n"
            yield from _table(header, rows)
            yield "\n</details>"
    unknown = {
        "possible breaks": answer.possible_breaks,
        "possible dependents": answer.possible,
        "unresolved sites of the same names": answer.unresolved,
    }
    if any(unknown.values()):
        yield f"\nNot listed: {', '.join(f'{count:,} {what}' for what, count in unknown.items() if count)}."
    yield from (f"\nWarning: {_code(warning)}" for warning in answer.warnings)


def _break_row(each: Break) -> tuple[str, ...]:
    texts = f"{each.path}:{each.line}", each.text or name_of(each.source), _name(each.target), each.reason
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


@click.command()
@click.option("--path", metavar="PATH", callback=reading.from_here, help="Only this folder.")
@click.option(
    "--budget", type=click.IntRange(0), metavar="N", default=3900, show_default=True, help="Most characters; 0 for any."
)
@options.limit(20, "entries of each list")
@options.no_refresh
@options.as_json
@options.change_directory
def overview(path: str | None, budget: int, limit: int, no_refresh: bool, as_json: bool) -> None:
    """Languages, packages, cycles, entry points and hubs."""
    with options.open_graph(no_refresh=no_refresh) as graph:
        answer = graph.overview(path=path, limit=limit)

    def for_people() -> None:
        longest = max(len(answer), len(answer.packages), len(answer.entry_points), len(answer.cycles))
        texts = ("".join(f"{clean(line)}\n" for line in _overview(answer, most)) for most in range(longest, -1, -1))
        fitting = (text for text in texts if not budget or not limit or len(text) <= budget)
        print(next(fitting, f"The overview needs more than {budget} characters.\n"), end="")
        warn(answer.warnings)

    print_answer(answer, as_json, for_people)


def _overview(answer: Overview, most: int) -> Iterator[str]:
    totals = answer.totals
    languages = ", ".join(f"{name} {files:,}" for name, files in answer.languages.items()) or "none"
    yield f"{totals['files']:,} files ({languages}), {totals['test_files']:,} of tests; {totals['symbols']:,} symbols"
    if not most:
        return
    yield f"Packages ({_count(range(totals['packages']), most)}), with the sure edges into others:"
    for package in answer.packages[:most]:
        uses = [f"{name} {count:,}" for name, count in package.depends_on.items()]
        arrow = f" -> {first_of(uses[:_MOST_DEPENDENCIES], len(uses))}" if uses else ""
        yield f"  {package.path} ({counted(package.files, 'file')}, {counted(package.symbols, 'symbol')}){arrow}"
    if answer.cycles:
        yield f"Cycles ({_count(range(totals['cycles']), most)}), of packages that all depend on each other:"
        yield from (f"  {first_of(cycle[: max(2, most)], len(cycle))}" for cycle in answer.cycles[:most])
    if answer.entry_points:
        yield f"Entry points: {first_of(answer.entry_points[:most], totals['entry_points'])}"
    if answer:
        yield f"Hubs ({_count(range(answer.total), most)}), by the other files that surely use them:"
        yield from (f"  {hub.files:>4}  {hub.id} ({hub.kind})" for hub in answer[:most])


@click.command()
@click.option("--set-aside", is_flag=True, help="Also list what has no edge but may be used, with the reason.")
@reading.filters
@options.limit()
@options.no_refresh
@options.as_json
@options.change_directory
def unused(set_aside: bool, no_refresh: bool, as_json: bool, **keywords: Any) -> None:
    """The functions, methods and types that nothing in the project uses."""
    with options.open_graph(no_refresh=no_refresh) as graph:
        answer = graph.unused(**keywords)
    print_answer(answer, as_json, lambda: _print_unused(answer, set_aside))


def _print_unused(answer: Unused, set_aside: bool) -> None:
    print_table([(f"{symbol.path}:{symbol.line}", symbol.kind, name_of(symbol.id)) for symbol in answer])
    print_footer(answer, "unused symbols")
    if answer.set_aside:
        hint = "" if set_aside else "; --set-aside lists them"
        say(f"Set aside, since they may be used without an edge ({len(answer.set_aside):,}{hint}):")
        reasons = Counter(reason.partition(": ")[0] for reason in answer.set_aside.values())
        counts = [(f"{count:,}", reason) for reason, count in reasons.most_common()]
        print_table(list(answer.set_aside.items()) if set_aside else counts, "  ")
