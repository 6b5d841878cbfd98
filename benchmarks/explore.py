"""Does one call show the code that a task is about? Asks `explore` the subjects of past commits, at their parents.

python benchmarks/explore.py CLONE [--commits 40] [--seed 1] [--verbose]

The commits are drawn from the last 600 that are no merges, among those that change one to five functions outside
tests. A function is *named* if the answer has its file's path and the line with its name, and *shown* if it also has
one of the lines that the commit changed or stand next to what it added. Each answer is cut to 12,000 characters.

The grep baseline ranks the source files outside tests by the rarity of the subject's words in them, and prints
`git grep -i -n -p -C2` of those words for one file after another. This measures tools, and not an agent.
"""

import argparse
import itertools
import math
import random
import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import codegraph
from corpora import command

import edgewise
from edgewise.query.exploring.terms import parse_question
from edgewise.rendering.exploration import exploration_lines

SIZE = 12_000
_HISTORY = 600
_MOST_FUNCTIONS = 5
_SHORTEST_TELLING_LINE = 15
_SOURCE = re.compile(r"\.(?:py|[jt]sx?|go|java|rs|c|cc|cpp|rb|php|cs|kt)$")
_TESTS = re.compile(r"(?:^|/)(?:tests?|tests_\w+|e2e|__tests__)/|[._]test\.|(?:^|/)test_")


class Changed(NamedTuple):
    """A function as it was before a commit: the line with its name, and the lines that tell of the change."""

    id: str
    head: str
    lines: list[str]


def git(root: Path, *words: str) -> str:
    return subprocess.run(["git", "-C", root, *words], capture_output=True, errors="replace").stdout


def changed_lines(root: Path, commit: str) -> dict[str, list[int]]:
    """The parent's lines that a commit changes, or after which it adds some."""
    lines, path = defaultdict(list), ""
    for line in git(root, "diff", "-U0", "--no-renames", f"{commit}^", commit).split("\n"):
        if line.startswith("--- "):
            path = line.removeprefix("--- a/")
        elif (hunk := re.match(r"@@ -(\d+)(?:,(\d+))?", line)) and _SOURCE.search(path) and not _TESTS.search(path):
            lines[path] += range(int(hunk[1]), int(hunk[1]) + max(1, int(hunk[2] or 1)))
    return lines


def changed_functions(graph: edgewise.Graph, lines: dict[str, list[int]]) -> list[Changed]:
    found = []
    for path, numbers in lines.items():
        query = "SELECT id, line, end_line FROM symbols WHERE path = ? AND kind IN ('function', 'method') AND NOT test"
        functions, text = graph.sql(query, [path]), (graph.root / path).read_text(errors="replace").split("\n")
        by_function = defaultdict(list)
        for number in numbers:
            if around := [each for each in functions if each[1] <= number <= each[2]]:
                by_function[min(around, key=lambda each: each[2] - each[1])].append(number)
        for (identifier, first, last), own in by_function.items():
            telling = [n for n in range(first, last + 1) if len(text[n - 1].strip()) >= _SHORTEST_TELLING_LINE]
            nearest = {min(telling or [first], key=lambda n: abs(n - number)) for number in own}
            found.append(Changed(identifier, text[first - 1].strip()[:80], [text[n - 1].strip()[:80] for n in nearest]))
    return found


def tasks(graph: edgewise.Graph, count: int, seed: int) -> Iterator[tuple[str, list[Changed]]]:
    """Each subject with its functions, while the parent is checked out and indexed."""
    log = git(graph.root, "log", "--no-merges", "--min-parents=1", f"-{_HISTORY}", "--format=%H %s").splitlines()
    drawn = list(enumerate(line.split(" ", 1) for line in log))
    random.Random(seed).shuffle(drawn)
    telling = ((age, *commit) for age, commit in drawn if len(commit[-1].split()) >= 3)
    changes = ((age, commit, subject, changed_lines(graph.root, commit)) for age, commit, subject in telling)
    small = (each for each in changes if 0 < len(each[-1]) <= _MOST_FUNCTIONS)
    # In the order of history, so that each update has little to do.
    while batch := sorted(itertools.islice(small, count)):
        for _, commit, subject, lines in batch:
            git(graph.root, "checkout", "-qf", f"{commit}^")
            graph.index()
            functions = changed_functions(graph, lines)
            if 0 < len(functions) <= _MOST_FUNCTIONS:
                count -= 1
                yield subject, functions


def ask_edgewise(graph: edgewise.Graph, subject: str) -> str:
    return "\n".join(exploration_lines(graph.explore(subject, budget=SIZE), SIZE))


def ask_codegraph(root: Path, subject: str, home: Path) -> str:
    environment = codegraph.environment(home)
    command(codegraph.program(), "sync" if (root / ".codegraph").exists() else "init", root, environment=environment)
    return command(codegraph.program(), "explore", "-p", root, "--", subject, environment=environment)


def ask_grep(root: Path, subject: str) -> str:
    words, scores = parse_question(subject).terms, defaultdict(float)
    for word in words:
        counts = dict(line.rsplit(":", 1) for line in git(root, "grep", "-icF", "-e", word).splitlines())
        counts = {path: int(n) for path, n in counts.items() if _SOURCE.search(path) and not _TESTS.search(path)}
        for path, number in counts.items():
            scores[path] += math.log1p(number) / math.log(1 + len(counts))
    patterns = [each for word in words for each in ("-e", word)]
    answer = ""
    for path in sorted(scores, key=lambda path: -scores[path]):
        if len(answer) < SIZE:
            answer += git(root, "grep", "-inpF", "-C2", "--heading", *patterns, "--", path)
    return answer


def judge(answer: str, function: Changed) -> tuple[bool, bool]:
    answer = answer[:SIZE]
    is_named = function.id.partition("::")[0] in answer and function.head.rstrip(":{ ") in answer
    return is_named, is_named and any(line in answer for line in function.lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--commits", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    results: dict[str, list[list[tuple[bool, bool]]]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "project")
        command("git", "clone", "-q", options.clone, root)
        with edgewise.open(root, refresh=False) as graph:
            for subject, functions in tasks(graph, options.commits, options.seed):
                answers = {
                    "edgewise": ask_edgewise(graph, subject),
                    "codegraph": ask_codegraph(root, subject, Path(scratch)),
                    "grep": ask_grep(root, subject),
                }
                for tool, answer in answers.items():
                    results[tool].append([judge(answer, each) for each in functions])
                if options.verbose:
                    print(subject, {tool: sum(shown for _, shown in own[-1]) for tool, own in results.items()})
    print("| Tool | Functions | Named | Shown | Commits with one shown |\n|---|---|---|---|---|")
    for tool, commits in results.items():
        every = [each for commit in commits for each in commit]
        named, shown = (sum(column) for column in zip(*every, strict=True))
        helped = sum(any(is_shown for _, is_shown in commit) for commit in commits)
        print(f"| {tool} | {len(every)} | {named} | {shown} | {helped} of {len(commits)} |")


if __name__ == "__main__":
    main()
