"""Times edgewise beside codegraph, in turn and in one run, and prints Markdown tables.

    python benchmarks/speed.py [PART ...] [--application FOLDER] [--runs 3] [--chart docs/performance.svg]

With no part named, all run but `client` and `asking`. An application is any project of yours: `cold` then also builds a
copy of it. Nothing else should be running on the machine.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import codegraph
from client import compare_clients
from corpora import command, corpora
from timing import DJANGO_EDITS, EDGEWISE, Cost, Edit, folder_megabytes, print_table, spread, timed, working_copy

import edgewise

USUAL_PARTS = ("cold", "edits", "worktree", "queries")
PARTS = (*USUAL_PARTS, "client", "asking")
_QUESTIONS = (
    "how does a request reach its view",
    "how is a queryset turned into SQL",
    "where are form fields validated",
    "how are migrations applied",
    "password hashing and checking",
)
_PATIENCE = 5


class Pair:
    """Two copies of a corpus, as each tool writes its index into the one that it reads."""

    def __init__(self, name: str, scratch: Path, root: Path | None = None) -> None:
        root = root or next(each for each in corpora(name) if each.name == name).root()
        self.name = name
        self.ours = working_copy(root, scratch / name / "ours")
        self.theirs = working_copy(root, scratch / name / "theirs")
        self._environment = codegraph.environment(scratch)

    def edgewise(self, *words: str, memory: bool = False) -> Cost:
        return timed([EDGEWISE, *words], self.ours, memory=memory)

    def codegraph(self, *words: str, memory: bool = False) -> Cost:
        return timed([codegraph.program(), *words], self.theirs, self._environment, memory)

    def build(self) -> None:
        self.edgewise("resolve", ".")
        if not (self.theirs / ".codegraph").exists():
            self.codegraph("init", ".")


def cold(pair: Pair, runs: int, with_index: bool = True) -> dict[str, float]:
    """A first run of each tool watches its memory, and does not count for time."""
    tools: dict[str, tuple[Callable[..., Cost], str, Path]] = {
        "codegraph init": (pair.codegraph, "init", pair.theirs / ".codegraph"),
        "edgewise index": (pair.edgewise, "index", pair.ours / ".edgewise"),
        "edgewise resolve": (pair.edgewise, "resolve", pair.ours / ".edgewise"),
    }
    if not with_index:
        del tools["edgewise index"]
    costs, sizes = defaultdict(list), {}
    for run in range(runs + 1):
        for name, (tool, word, index) in tools.items():
            shutil.rmtree(index, ignore_errors=True)
            costs[name].append(tool(word, ".", memory=run == 0))
            sizes[name] = folder_megabytes(index)
    figures = {
        name: (median(c.wall for c in rest), median(c.cpu for c in rest), first.megabytes, sizes[name])
        for name, (first, *rest) in costs.items()
    }
    rows = []
    for name, (wall, *others) in figures.items():
        peer = figures["codegraph init"]
        rest = [f"{own:.1f} ({own / theirs:.2f})" for own, theirs in zip(others, peer[1:], strict=True)]
        rows.append([name, spread([cost.wall for cost in costs[name][1:]]), f"{wall / peer[0]:.2f}", *rest])
    print_table([f"{pair.name}, cold", "wall s", "ratio", "CPU s (ratio)", "peak MB (ratio)", "index MB (ratio)"], rows)
    return {f"{pair.name}, {name}": each[0] / figures["codegraph init"][0] for name, each in figures.items()}


def side_by_side(title: str, steps: dict[str, Callable[[int], tuple[Cost, Cost]]], runs: int) -> dict[str, float]:
    rows, ratios = [], {}
    for name, step in steps.items():
        ours, theirs = ([cost.wall for cost in side] for side in zip(*map(step, range(runs)), strict=True))
        ratios[f"django, {name}"] = median(ours) / median(theirs)
        rows.append([name, spread(ours), spread(theirs), f"{median(ours) / median(theirs):.2f}"])
    print_table([title, "edgewise s", "codegraph s", "ratio"], rows)
    return ratios


def edits(pair: Pair, runs: int) -> dict[str, float]:
    def unchanged(_: int) -> tuple[Cost, Cost]:
        return pair.edgewise("resolve"), pair.codegraph("sync")

    def edited(edit: Edit, number: int) -> tuple[Cost, Cost]:
        with edit.made(pair.ours, pair.theirs):
            costs = unchanged(number)
        unchanged(number)
        return costs

    steps = {"no change": unchanged} | {name: partial(edited, edit) for name, edit in DJANGO_EDITS.items()}
    ratios = side_by_side("django, from a cold process", steps, runs)
    delays = []
    with subprocess.Popen([EDGEWISE, "watch", "--json"], cwd=pair.ours, stdout=subprocess.PIPE) as watch:
        try:
            watch.stdout.readline()
            for _ in range(runs + 1):
                time.sleep(0.5)
                started = time.perf_counter()
                with DJANGO_EDITS["one body edit"].made(pair.ours):
                    assert json.loads(watch.stdout.readline())["parsed"] == 1
                    delays.append(time.perf_counter() - started)
                watch.stdout.readline()
        finally:
            watch.terminate()
    print(f"Under `watch`, an edit is published after {spread(delays[1:])} s; the first after {delays[0]:.2f} s.\n")
    return ratios


def worktree(pair: Pair, runs: int) -> dict[str, float]:
    """The first `resolve` in a new linked worktree, in which one function is new, beside that of the main checkout."""
    main = working_copy(pair.ours, pair.ours.with_name("main"))
    git = "git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"
    for words in (["init"], ["add", "."], ["commit", "--message=all"]):
        command(*git, *words, folder=main)
    whole, seconds = timed([EDGEWISE, "resolve", "."], main).wall, []
    for number in range(runs):
        linked = main.with_name(f"linked{number}")
        command(*git, "worktree", "add", "--detach", linked, folder=main)
        with DJANGO_EDITS["a new function"].made(linked):
            seconds.append(timed([EDGEWISE, "resolve", "."], linked).wall)
    row = ["a new worktree", spread(seconds), f"{whole:.2f}", f"{median(seconds) / whole:.2f}"]
    print_table(["django", "edgewise s", "cold build s", "ratio"], [row])
    return {}


def queries(pair: Pair, runs: int) -> dict[str, float]:
    def callers(_: int) -> tuple[Cost, Cost]:
        return pair.edgewise("callers", "mark_safe"), pair.codegraph("callers", "mark_safe")

    ratios = side_by_side("django, from a cold process", {"callers": callers}, runs)
    with edgewise.open(pair.ours) as graph:
        sample = "SELECT id FROM symbols WHERE kind IN ('function', 'method') ORDER BY hash(id) LIMIT 60"
        symbols = [symbol for (symbol,) in graph.sql(sample)]
        rows = []
        asked = dict.fromkeys((graph.callers, graph.callees, graph.references, graph.show, graph.impact), symbols)
        for question, subjects in (asked | {graph.explore: [*_QUESTIONS, *symbols[:15]]}).items():
            times = []
            for subject in subjects:
                started = time.perf_counter()
                question(subject)
                times.append((time.perf_counter() - started) * 1000)
            rows.append([question.__name__, f"{median(times):.1f}", f"{sorted(times)[len(times) * 9 // 10]:.1f}"])
    print_table(["django, warm process, freshness check included", "median ms", "90th percentile ms"], rows)
    return ratios


def asking(pair: Pair) -> list[object]:
    """`resolve` beside `resolve --all`, where the server is slow. The latter is stopped once it has lost by far."""
    own = pair.edgewise("resolve", ".", "--strict").wall
    shutil.rmtree(pair.ours / ".edgewise")
    started = time.perf_counter()
    try:
        words = [EDGEWISE, "resolve", ".", "--all", "--strict"]
        subprocess.run(words, cwd=pair.ours, check=True, capture_output=True, timeout=own * _PATIENCE)
    except subprocess.TimeoutExpired:
        return [pair.name, f"{own:.1f}", f"over {own * _PATIENCE:.0f}", f"under {1 / _PATIENCE:.2f}"]
    whole = time.perf_counter() - started
    return [pair.name, f"{own:.1f}", f"{whole:.1f}", f"{own / whole:.2f}"]


def chart(ratios: dict[str, float]) -> str:
    bars = {name: ratio for name, ratio in ratios.items() if "codegraph" not in name}
    left, height = 230, 28 * len(bars) + 56
    unit = 380 / max(1.0, *bars.values())
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 680 {height}" font-family="sans-serif" font-size="13">',
        f'<rect width="680" height="{height}" fill="white"/>',
        '<text x="12" y="22" font-weight="bold">Wall time as a share of codegraph\'s (shorter is faster)</text>',
        f'<path d="M{left + unit:.0f} 32V{height - 20}" stroke="#888" stroke-dasharray="4"/>',
        f'<text x="{left + unit:.0f}" y="{height - 6}" text-anchor="middle" fill="#555">codegraph</text>',
    ]
    for row, (name, ratio) in enumerate(bars.items()):
        top = 38 + 28 * row
        parts.append(f'<text x="{left - 10}" y="{top + 14}" text-anchor="end">{name}</text>')
        parts.append(f'<rect x="{left}" y="{top}" width="{ratio * unit:.0f}" height="19" fill="#2b6cb0"/>')
        parts.append(f'<text x="{left + ratio * unit + 6:.0f}" y="{top + 14}">{ratio:.2f}</text>')
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--application", type=Path, help="a project to build from nothing too")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--chart", type=Path, help="write the ratios as an SVG chart")
    options = parser.parse_args()
    parts = options.parts or USUAL_PARTS
    if not set(parts) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    ratios: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as scratch:
        django = Pair("django", Path(scratch))
        if "cold" in parts:
            ratios |= cold(django, options.runs) | cold(Pair("rxjs", Path(scratch)), options.runs)
        if "cold" in parts and (folder := options.application):
            ratios |= cold(Pair(folder.resolve().name, Path(scratch), folder), options.runs, with_index=False)
        for part in (edits, worktree, queries):
            if part.__name__ in parts:
                django.build()
                ratios |= part(django, options.runs + 2)
        if "client" in parts:
            compare_clients(django.ours)
        if "asking" in parts:
            rows = [asking(Pair(name, Path(scratch))) for name in ("commons-lang3", "leveldb")]
            print_table(["cold, one run", "resolve s", "resolve --all s", "ratio"], rows)
    if options.chart:
        options.chart.write_text(chart(ratios))


if __name__ == "__main__":
    main()
