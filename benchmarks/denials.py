"""Does a true denial stay plain? Plants dead functions in a copy of a project, and asks about each.

python benchmarks/denials.py ROOT [--count 20] [--seed 1] [--layer 2] [--sample 30]

Half of the functions stand at the top of a module and half are methods, of modules and classes drawn at random outside
tests. Each name joins the first word of one of the project's functions to the last word of another, so it looks like
its neighbours. Python and TypeScript are planted in. `--sample` also prints some of the project's own functions that
get a plain "No callers", to be checked against the source.
"""

import argparse
import random
import re
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path

import edgewise

_PLANTED = "language IN ('python', 'typescript') AND NOT test AND path NOT LIKE '%.d.ts' AND path NOT LIKE '%.pyi'"


def new_names(graph: edgewise.Graph, chance: random.Random):
    names = [name for (name,) in graph.sql("SELECT DISTINCT name FROM symbols WHERE kind = 'function' ORDER BY 1")]
    words = [found for name in names if len(found := re.findall("[A-Z]?[a-z]{2,}", name)) > 1]
    while True:
        yield chance.choice(words)[0].lower(), chance.choice(words)[-1].lower(), chance.choice(["old", "extra", "raw"])


def plant(graph: edgewise.Graph, count: int, chance: random.Random) -> list[str]:
    """Returns the ids of the new functions."""
    modules = graph.sql(
        f"""SELECT id, path, language, end_line FROM symbols WHERE kind = 'module' AND {_PLANTED}
        AND id IN (SELECT parent FROM symbols WHERE kind IN ('function', 'class')) ORDER BY 1"""
    )
    classes = graph.sql(
        f"""SELECT id, path, language, end_line FROM symbols WHERE kind = 'class' AND parent = path AND {_PLANTED}
        AND id IN (SELECT parent FROM symbols WHERE kind = 'method') ORDER BY 1"""
    )
    methods = min(count // 2, len(classes))
    holders = chance.choices(modules, k=count - methods) + chance.sample(classes, methods)
    insertions, planted = defaultdict(list), []
    for (holder, path, language, end), words in zip(holders, new_names(graph, chance), strict=False):
        is_method = holder != path
        if language == "python":
            name = "_".join(words)
            text = f"\n    def {name}(self):\n        return 1\n" if is_method else f"\ndef {name}():\n    return 1\n"
        else:
            name = words[0] + "".join(word.capitalize() for word in words[1:])
            text = f"  {name}() {{ return 1; }}\n" if is_method else f"\nexport function {name}() {{ return 1; }}\n"
            end -= is_method  # before the closing brace
        insertions[path].append((end, text))
        planted.append(f"{holder}{'.' if is_method else '::'}{name}")
    for path, own in insertions.items():
        lines = (graph.root / path).read_text().splitlines(keepends=True)
        for line, text in sorted(own, reverse=True):
            lines.insert(line, text)
        (graph.root / path).write_text("".join(lines))
    return planted


def doubts(graph: edgewise.Graph, symbol: str) -> list[str]:
    answer = graph.callers(symbol)
    counts = {"callers": len(answer), "possible": answer.possible, "unresolved": answer.unresolved}
    return [*(f"{count} {what}" for what, count in counts.items() if count), *answer.warnings]


def sample(graph: edgewise.Graph, size: int, planted: list[str], chance: random.Random) -> None:
    uncalled = graph.sql(
        """SELECT id FROM symbols WHERE kind IN ('function', 'method') AND NOT test
        AND id NOT IN (SELECT target FROM edges WHERE kind IN ('call', 'dispatch') AND target IS NOT NULL) ORDER BY 1"""
    )
    drawn = [each for (each,) in chance.sample(uncalled, len(uncalled)) if each not in planted]
    denied = (each for each in drawn if not doubts(graph, each))
    for _, symbol in zip(range(size), denied, strict=False):
        print("denied:", symbol)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("root", type=Path)
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--layer", type=int, choices=(1, 2), default=2)
    parser.add_argument("--sample", type=int, default=0)
    options = parser.parse_args()
    chance = random.Random(options.seed)
    with tempfile.TemporaryDirectory() as scratch:
        root = shutil.copytree(options.root, Path(scratch, "project"), symlinks=True)
        with edgewise.open(root) as graph:
            graph.index()
            planted = plant(graph, options.count, chance)
            (graph.resolve if options.layer == 2 else graph.index)()
        with edgewise.open(root, refresh=False) as graph:
            unused = graph.unused()
            listed = {each.id for each in unused}
            plain = found = 0
            for symbol in planted:
                told = doubts(graph, symbol)
                plain += not told
                is_found = symbol in listed or graph.symbol(symbol).parent in listed
                found += is_found
                if told or not is_found:
                    print(symbol, *told, f"unused: {unused.set_aside.get(symbol, is_found)}", sep="\n    ")
            print(f"{len(planted)} planted: {plain} plainly denied, {found} listed by `unused`")
            sample(graph, options.sample, planted, chance)


if __name__ == "__main__":
    main()
