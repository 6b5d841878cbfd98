"""What a change of some symbols, or a diff, breaks and reaches."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from edgewise.errors import UsageError
from edgewise.query.change.breaks import Misfits, places, surest
from edgewise.query.change.changes import Diff
from edgewise.query.change.comparison import Difference
from edgewise.query.change.dependents import Link, Step, nearest_first, spread
from edgewise.query.change.orphans import Orphans, unchecked_names
from edgewise.query.change.records import Break, ChangedFile, Dependent, Impact
from edgewise.query.change.routes import reached_routes
from edgewise.query.change.selection.choosing import Changed, choose_tests
from edgewise.query.change.strays import Strays, named_files
from edgewise.query.change.withdrawals import cut_off
from edgewise.query.denials.blindspots import caveats
from edgewise.query.denials.records import Way
from edgewise.query.hierarchy import TYPES, VALUES, Tests
from edgewise.query.naming import last_name
from edgewise.query.reader import Reader, Table, among, checked_confidence, checked_limit
from edgewise.query.sources import Sources
from edgewise.query.usage.relations import USES, awaiting, doubted, named_places, open_sites
from edgewise.syntax.facts import path_of
from edgewise.wording import counted

_MOST_CAVEATS = 12
# A change may reach thousands of symbols, and whole records of them would take most of its time.
_PLACES = Table(("id", "kind", "path", "line", "column", "test"), "symbol_rows")


@dataclass(frozen=True)
class Scope:
    """How much of the dependents is asked for. It has no say in the tests."""

    min_confidence: float
    limit: int | None
    depth: int | None

    def __post_init__(self) -> None:
        checked_confidence(self.min_confidence)
        checked_limit(self.limit)
        if self.depth is not None and self.depth < 1:
            raise UsageError(f"the depth must be 1 or more, not {self.depth}")


def impact_of_symbols(reader: Reader, changed: Sequence[str], scope: Scope) -> Impact:
    return _reached(reader, changed, {}, Changed(changed), scope, ())


def impact_of_diff(reader: Reader, difference: Difference, scope: Scope) -> Impact:
    sources, diff = Sources(reader), Diff(reader, difference.before)
    misfits, orphans = Misfits(reader, diff), Orphans(reader, diff, sources, may_ask=True)
    lost_sites = [*orphans.breaks, *cut_off(reader, diff)]
    breaks, faint_breaks = _listed([*misfits.breaks, *lost_sites], scope.min_confidence, sources)
    broken = {(each.path, each.line, each.target) for each in breaks}
    doubtful = (
        each for each in misfits.unjudged + orphans.unjudged if (each.path, each.line, each.target) not in broken
    )
    unjudged, faint_unjudged = _listed(doubtful, scope.min_confidence, sources)
    lost = defaultdict(list)
    for each in lost_sites + orphans.unjudged:
        lost[each.target].append(Link(each.source, each.kind, each.confidence))
    changed = _changed_symbols(reader, diff)
    loaded = _loaded(reader, diff)
    removed = {path: "removed" for path in diff.old if path in diff.before and path not in diff.new}
    others = removed | difference.others
    strays = Strays(reader, diff, loaded)
    stranded = [*(each.source for each in lost_sites + orphans.unjudged), *strays.sources]
    for_tests = Changed(
        symbols=[*changed, *stranded, *_former_owners(diff)],
        loaded=sorted(loaded),
        others=others,
    )
    warnings = [*difference.warnings, *diff.warnings, *unchecked_names(reader, diff), *sources.warnings]
    warnings += named_files(reader, (path for path, fate in others.items() if fate == "removed"))
    warnings += strays.warnings
    return replace(
        _reached(reader, changed, lost, for_tests, scope, warnings),
        breaks=breaks,
        unjudged=unjudged,
        changes=tuple(diff.changes),
        possible_breaks=len((faint_breaks | faint_unjudged) - places((*breaks, *unjudged))),
        files=(*diff.files, *(ChangedFile(*each) for each in sorted(difference.others.items()))),
    )


def _listed(
    found: Iterable[Break], least: float, sources: Sources
) -> tuple[tuple[Break, ...], set[tuple[str, int, int]]]:
    """Those that are sure enough, with their text, and the places of the others."""
    distinct = surest(found)
    kept = (each for each in distinct if each.confidence >= least)
    listed = tuple(replace(each, text=sources.line(each.path, each.line, each.column)) for each in kept)
    return listed, places(distinct) - places(listed)


def _changed_symbols(reader: Reader, diff: Diff) -> list[str]:
    present = [change.id for change in diff.changes if change.change != "removed"]
    # What a type demands of its implementations is part of the type.
    present += [each.parent for each in diff.demanded if each.parent]
    # A declaration that stands for a body elsewhere is no symbol of the graph.
    return [id for (id,) in reader.rows(f"SELECT id FROM symbol_rows WHERE {among('id', present)} ORDER BY 1")]


def _former_owners(diff: Diff) -> list[str]:
    """An override, a special method or a fixture that is gone had no site that would now be missing it."""
    return [diff.successor[each.parent] for each in diff.gone if each.parent in diff.successor]


def _loaded(reader: Reader, diff: Diff) -> set[str]:
    """The files in which code has changed that runs when they are loaded."""
    paths = {each.path for each in diff.files} | diff.unreadable
    with_sites = set(reader.rows(f"SELECT DISTINCT path, line FROM edge_rows WHERE {among('path', diff.before)}"))
    for change in (change for change in diff.changes if change.change != "removed"):
        new, old = diff.new[change.id], diff.old.get(change.old_id or "")
        definition = new.definition
        if "local" in definition.traits:
            continue
        lines = range(definition.start_line, definition.end_line + 1)
        is_computed = change.kind in VALUES and any((change.path, line) in with_sites for line in lines)
        is_redecorated = new.decorators != (old.decorators if old else [])
        if is_computed or is_redecorated or change.kind in (*TYPES, "module"):
            paths.add(path_of(change.id))
    return paths


def _reached(
    reader: Reader,
    changed: Sequence[str],
    lost: Mapping[str, Sequence[Link]],
    for_tests: Changed,
    scope: Scope,
    warnings: Sequence[str],
) -> Impact:
    steps, faint = spread(reader, [*changed, *lost], lost, scope.min_confidence, scope.depth)
    order = nearest_first(steps)
    unresolved, pending = open_sites(reader, {last_name(each) for each in changed if "::" in each}, USES, changed)
    doubts = _caveats(reader, changed, steps)
    notes = [*warnings, *named_places(unresolved, scope.min_confidence), *awaiting(pending), *_sentences(doubts)]
    choice = choose_tests(reader, for_tests._replace(doubted=list(doubts)))
    results = dependents_of(reader, order[: checked_limit(scope.limit)], steps)
    faint_places = {(path, line, column) for _, _, path, line, column, _ in reader.lookup(_PLACES, "id", faint)}
    return Impact(
        **reader.common(results, None, notes, total=len(order)),
        **doubted(faint_places, unresolved),
        tests=choice.files,
        widened=choice.widened,
        routes=tuple(reached_routes(reader, changed, steps, scope.min_confidence)),
    )


def dependents_of(reader: Reader, ids: Sequence[str], steps: Mapping[str, Step]) -> list[Dependent]:
    rows = {row[0]: row for row in reader.lookup(_PLACES, "id", ids)}
    results = []
    for id, kind, path, line, _, test in (rows[each] for each in ids if each in rows):
        distance, confidence, via, relation = steps[id]
        results.append(Dependent(id, kind, path, line, distance, round(confidence, 4), via, relation, test))
    return results


def _caveats(reader: Reader, changed: Sequence[str], steps: Mapping[str, Step]) -> dict[str, list[str]]:
    """How each changed symbol may be used without an edge. That a runner calls a test goes without saying."""
    tests, own = reader.kept(Tests), set(changed)
    direct = {source: step for source, step in steps.items() if step.via in own and step.relation != "import"}
    used = {step.via for source, step in direct.items() if not tests.holds(source)}
    asked = [each for each in changed if not tests.holds(each) and ("::" in each or len(own) == 1)]
    found = caveats(reader, asked, used=used)
    # A setting is read by its name on a library's object, however many plain uses it has.
    values = [each.id for each in reader.symbols_by("id", used.intersection(asked)) if each.kind in VALUES]
    others = [way for way in Way if way is not Way.UNBOUND]
    for id, notes in caveats(reader, values, used=used, listed=others, by_name=True).items():
        found[id] += notes
    return {id: notes for id, notes in found.items() if notes}


def _sentences(doubts: Mapping[str, Sequence[str]]) -> list[str]:
    ids = sorted(doubts)
    sentences = [f"{id}: {note}" for id in ids[:_MOST_CAVEATS] for note in doubts[id]]
    if rest := ids[_MOST_CAVEATS:]:
        sentences.append(f"{counted(len(rest), 'more symbol')} may be used where no edge says so, such as {rest[0]}")
    return sentences
