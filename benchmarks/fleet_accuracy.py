"""Calls across repositories against the compiler, which gets all of a set in sight as one project.

    python benchmarks/fleet_accuracy.py [LANGUAGE ...] [--layer 1|2] [--mistakes N]

The sets are in fleet.toml. `fleet` gets each package as it is published. For the compiler they are put together
without any code of `fleet`: Python's on one search path, TypeScript's by `paths`, and Go's in a workspace.
An edge counts from confidence 0.5, if it or the truth leads into another repository.
"""

import argparse
import json
import re
import shutil
import tempfile
import tomllib
from dataclasses import replace
from pathlib import Path

from corpora import CACHE, Corpus, command
from timing import print_table

import edgewise
from edgewise.accuracy.claims import Claim
from edgewise.accuracy.oracles.base import Truth
from edgewise.accuracy.scoring import edges_from, judge
from edgewise.accuracy.truth import ask_oracle, parse_truth, read_file, write_truth
from edgewise.fleet.store import key_of

SETS = tomllib.loads(Path(__file__).with_name("fleet.toml").read_text())
_CALLS = """SELECT kind, path, line, "column", name, target_path, coalesce(target_line, 0), confidence, evidence
    FROM edges WHERE kind = 'call'"""


def repositories(language: str) -> dict[str, Path]:
    table, found = SETS[language], {}
    for package, version in table["packages"].items():
        shape = {"keep": table.get("keep", []), "drop": table.get("drop", [])}
        corpus = Corpus(package, language, "report", table["source"], package, version, **shape)
        found[re.sub(r"/v\d+$", "", package).rpartition("/")[2]] = corpus.root()
    return found


def truth_of(language: str, roots: dict[str, Path], paths: list[str]) -> Truth:
    file = CACHE / "truth" / f"fleet-{key_of(sorted(map(str, roots.values())), paths)}.jsonl.gz"
    if not file.exists():
        with tempfile.TemporaryDirectory() as scratch:
            together = Path(scratch).resolve()
            for name, root in roots.items():
                shutil.copytree(root, together / name)
            file.parent.mkdir(parents=True, exist_ok=True)
            write_truth(file, _TRUTH[language](together, list(roots), paths))
    return parse_truth(file, read_file(file))


def _python_truth(root: Path, names: list[str], paths: list[str]) -> Truth:
    """The wheels are laid over each other, as an installation would."""
    for name in names:
        shutil.copytree(root / name, root / ".installed", dirs_exist_ok=True)
    home = {path.partition("/")[2]: path for path in paths}
    truth = ask_oracle("python", root / ".installed", sorted(home), False)
    sites = [
        replace(site, path=home[site.path], targets=tuple(replace(t, path=home[t.path]) for t in site.targets))
        for site in truth.sites
    ]
    return replace(truth, sites=sites)


def _typescript_truth(root: Path, names: list[str], sources: list[str]) -> Truth:
    paths = {}
    for name in names:
        package = json.loads((root / name / "package.json").read_text())["name"]
        paths[package] = [f"./{name}/src/index.ts", f"./{name}/src/index.tsx"]
    options = {"strict": True, "moduleResolution": "bundler", "module": "esnext", "jsx": "preserve", "paths": paths}
    (root / "tsconfig.json").write_text(json.dumps({"compilerOptions": options | {"target": "esnext"}}))
    return ask_oracle("typescript", root, sources, False)


def _go_truth(root: Path, names: list[str], paths: list[str]) -> Truth:
    (root / "go.work").write_text("go 1.24\n" + "".join(f"use ./{name}\n" for name in names))
    command("go", "list", "-e", "-deps", "-test", *(f"./{name}/..." for name in names), folder=root)
    return ask_oracle("go", root, paths, False)


_TRUTH = {"python": _python_truth, "typescript": _typescript_truth, "go": _go_truth}


def crosses(path: str, target: str | None) -> bool:
    return bool(target) and path.partition("/")[0] != (target or "").partition("/")[0]


def row(language: str, layer: int, mistakes: int) -> list[object]:
    roots = repositories(language)
    with tempfile.TemporaryDirectory() as store:
        summary = edgewise.build_fleet(store, [f"{name}={root}" for name, root in roots.items()], layer=layer)
        print(*summary.warnings, sep="\n")
        with edgewise.open(store) as graph:
            claims = [Claim(*each) for each in graph.sql(_CALLS, limit=0)]
            files = "SELECT path FROM symbols WHERE kind = 'module' AND language = ? ORDER BY 1"
            paths = [path for (path,) in graph.sql(files, [language], limit=0)]
    truth = truth_of(language, roots, paths)
    print(*truth.warnings, sep="\n")
    sites = [site for site in truth.sites if site.kind == "call"]
    wanted = {site for site in sites if site.targets and all(crosses(site.path, each.path) for each in site.targets)}
    edges = [
        each
        for each in edges_from(0.5, judge(claims, sites))
        if crosses(each.claim.path, each.claim.target_path) or not wanted.isdisjoint(each.sites)
    ]
    found = {site for each in edges for site in each.found} & wanted
    wrong = [each for each in edges if not each.right]
    for each in wrong[:mistakes]:
        print("wrong:", *each.claim[1:], "; truth:", *(target for site in each.sites for target in site.targets))
    for site in sorted(wanted - found, key=repr)[:: max(1, len(wanted - found) // (mistakes or 1))][:mistakes]:
        print("missed:", site.path, site.line, site.column, site.targets[0])
    figures = f"{1 - len(wrong) / len(edges):.3f}", f"{len(found) / len(wanted):.3f}"
    return [language, len(roots), truth.oracle, f"{len(wanted):,}", *figures]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("languages", nargs="*", default=list(_TRUTH))
    parser.add_argument("--layer", type=int, default=2)
    parser.add_argument("--mistakes", type=int, default=0)
    given = parser.parse_args()
    rows = [row(language, given.layer, given.mistakes) for language in given.languages]
    print_table(("Set", "Repositories", "Compiler", "Calls across", "Precision", "Recall"), rows)
