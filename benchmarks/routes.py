"""An application's routes against the table of its running framework, beside codegraph's.

    python benchmarks/routes.py ROOT [--mistakes N] [--no-peer] -- COMMAND

The command is that of `edgewise accuracy --routes`. For edgewise a route is right if its method, its path and its
handler all are. codegraph is judged more kindly: by the path alone, without its outer slashes, and by the method
where it gives one.
"""

import argparse
import contextlib
import os
import re
import shutil
import sqlite3
import tempfile
from pathlib import Path

import codegraph
from corpora import command
from timing import print_table

import edgewise
from edgewise.accuracy.routes import Served, plain_pattern, served_routes


def peer(root: Path, served: list[Served]) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        left_out = shutil.ignore_patterns(".edgewise", "node_modules", ".git")
        copy = shutil.copytree(root, Path(scratch, "project"), symlinks=True, ignore=left_out)
        command(codegraph.program(), "init", copy, environment=codegraph.environment(Path(scratch)))
        with contextlib.closing(sqlite3.connect(copy / ".codegraph" / "codegraph.db")) as database:
            names = [name for (name,) in database.execute("SELECT DISTINCT name FROM nodes WHERE kind = 'route'")]
    claimed = {_of_peer(name) for name in names}
    table = {(each.method, plain_pattern(each.pattern).strip("/")) for each in served}
    matches = [(ours, real) for ours in claimed for real in table if ours[1] == real[1] and _fits(ours[0], real[0])]
    right, found = (len(set(side)) for side in zip(*matches, strict=True)) if matches else (0, 0)
    return f"{right / len(claimed):.3f} / {found / len(table):.3f}" if claimed else "none found"


def _of_peer(name: str) -> tuple[str, str]:
    method, path = name.split(" ", 1) if re.match("[A-Z]+ ", name) else ("*", name)
    path = re.sub(r"\(\?P<\w+>[^)]*\)", "{x}", path).strip("^$")
    return "*" if method in ("ANY", "ALL", "VIEWSET") else method, plain_pattern(path).strip("/")


def _fits(claimed: str, real: str) -> bool:
    return "*" in (claimed, real) or claimed == real


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("root", type=lambda text: Path(text).resolve())
    parser.add_argument("command", nargs="+")
    parser.add_argument("--mistakes", type=int, default=0)
    parser.add_argument("--no-peer", action="store_true")
    given = parser.parse_args()
    os.chdir(given.root)
    with edgewise.open(given.root) as graph:
        graph.index()
        score = graph.route_accuracy(given.command)
    for title, routes in (("wrong", score.wrong), ("missed", score.missed)):
        for route in routes[:: max(1, len(routes) // (given.mistakes or 1))][: given.mistakes]:
            print(f"{title}: {route}")
    theirs = "-" if given.no_peer else peer(given.root, served_routes(given.root, given.command))
    row = given.root.name, score.served, f"{score.precision or 0:.3f} / {score.recall:.3f}", theirs
    print_table(("Application", "Routes served", "edgewise", f"codegraph {codegraph.VERSION}"), [row])
