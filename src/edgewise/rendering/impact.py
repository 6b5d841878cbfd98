"""An impact as text: lists that can be cut or paged, and then what is said of the whole."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from edgewise.query.change.records import Break, Change, ChangedFile, Dependent, Impact
from edgewise.query.routes.records import Route
from edgewise.rendering.breaks import broken
from edgewise.rendering.doubts import doubts
from edgewise.rendering.voice import Voice, by_file, marks, narrow, sureness, table
from edgewise.wording import counted, first_few, name_of, shown_of

_MOST_TERSE_TESTS = 12

Item = Break | Change | ChangedFile | Route | Dependent


class Entry(NamedTuple):
    title: str
    item: Item


def entries(answer: Impact, most: int | None = None) -> list[Entry]:
    """The most pressing first. `most` cuts each list but the dependents, which the answer's limit has cut."""
    lists: dict[str, Sequence[Item]] = {
        "Breaks": answer.breaks,
        "Cannot be judged": answer.unjudged,
        "Changed": telling(answer.changes),
        "Changed files": answer.files,
        "Routes": answer.routes,
    }
    found = []
    for title, items in lists.items():
        found += [Entry(f"{title} ({shown_of(items, most)})", item) for item in items[:most]]
    return found + [Entry(f"Distance {each.distance}", each) for each in answer]


def entry_lines(some: Sequence[Entry], voice: Voice) -> list[str]:
    lines = []
    for title, group in groupby(some, key=lambda entry: entry.title):
        items = [entry.item for entry in group]
        lines += [f"{title}:", *(_terse(items) if voice.terse else _in_full(items))]
    return lines


def verdict(answer: Impact, voice: Voice, *, of_diff: bool, most: int | None = None) -> list[str]:
    """What is known of breaks and of tests. A denial is plain only where all was looked at."""
    lines = []
    if of_diff and not answer.changes and not any(each.is_code for each in answer.files):
        lines.append(
            "Found no changed symbol, but the answer is not certain." if answer.warnings else "No symbol changed."
        )
    if answer.changes and not answer.breaks:
        if answer.unjudged or answer.possible_breaks or answer.warnings:
            lines.append("No break is known, but not everything could be checked.")
        else:
            lines.append("Found no break in the number of arguments, their keywords, or names.")
    if answer.possible_breaks:
        sites = counted(answer.possible_breaks, "more site")
        lines.append(f"{sites} may be broken; {voice.option('min_confidence', 0)} lists them.")
    return lines + _test_lines(answer, voice, most)


def left_out(answer: Impact, voice: Voice, *, of_diff: bool) -> list[str]:
    """Where nothing changed, nothing is denied of its dependents."""
    return [] if of_diff and not answer.changes and not answer.total else doubts(answer, "dependents", voice)


def telling(changes: Iterable[Change]) -> list[Change]:
    """Those that can break something come first."""
    return sorted(changes, key=lambda each: each.change in ("body", "added"))


def how(change: Change) -> str:
    if change.change == "renamed":
        return f"was {change.old_id}"
    if change.change != "signature":
        return ""
    # A record's constructor changes with its fields, under the same head.
    is_same = change.old_signature == change.signature
    return "takes other arguments" if is_same else f"{change.old_signature}  =>  {change.signature}"


def short_name(target: str) -> str:
    """A module or an external name is shown whole."""
    return target.partition("::")[2] or target


def _test_lines(answer: Impact, voice: Voice, most: int | None) -> list[str]:
    if not answer.tests:
        return ["Found no test that reaches this."] if answer.total else []
    if voice.terse:
        rest = "; `edgewise impact --tests` lists all" if len(answer.tests) > _MOST_TERSE_TESTS else ""
        files = f"Test files: {first_few(answer.tests, _MOST_TERSE_TESTS)}{rest}"
        return [files, *(f"({reason})" for reason in answer.widened[:1])]
    heading = f"Test files ({shown_of(answer.tests, most)}):"
    return [heading, *(f"  {file}" for file in answer.tests[:most]), *(f"  ({reason})" for reason in answer.widened)]


def _in_full(items: Sequence[Item]) -> list[str]:
    lines, rows = [], []
    for item in items:
        match item:
            case Break():
                where = f"{item.path}:{item.line}:{item.column}  {name_of(item.source)}"
                lines.append(f"  {where} -> {short_name(item.target)}: {item.reason}  [{sureness(item.confidence)}]")
                if item.text:
                    lines.append(f"    | {item.text}")
            case Change():
                rows.append([item.change, item.id, how(item)])
            case ChangedFile():
                rows.append([item.change, item.path])
            case Route():
                rows.append([item.method, item.pattern, item.handler or ""])
            case Dependent():
                step = f"{item.relation} {short_name(item.via)}"
                rows.append([f"{item.path}:{item.line}", name_of(item.id), sureness(item.confidence), step])
    return lines + table(rows, "  ")


def _terse(items: Sequence[Item]) -> list[str]:
    lines, dependents = [], []
    for item in items:
        match item:
            case Break():
                lines.append(broken(item))
            case Change():
                detail = {"renamed": f", was {item.old_id}", "signature": f", now {item.signature}"}
                lines.append(narrow(f"{item.id}: {item.change}{detail.get(item.change, '')}"))
            case ChangedFile():
                lines.append(f"{item.path}: {item.change}")
            case Route():
                lines.append(f"{item.method} {item.pattern} {item.handler}")
            case Dependent():
                relation = "" if item.relation in ("call", "import") else item.relation
                dependents.append((item.path, name_of(item.id) + marks(item.confidence, relation)))
    return lines + by_file(dependents)
