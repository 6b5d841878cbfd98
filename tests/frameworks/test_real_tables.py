"""Routes against the tables that the real frameworks print. benchmarks/route_tables.py records those."""

import json
import shutil
from pathlib import Path

import pytest

import edgewise
from edgewise.accuracy import routes
from support import PYTHON, run

APPLICATIONS = Path(__file__).with_name("applications")
# A .NET assembly knows a handler's class, and not its file.
HOLDERS = {"rails": "handler.path", "laravel": "handler.path", "aspnet": "parent.name"}


@pytest.mark.parametrize("framework", HOLDERS)
def test_routes_are_those_of_the_framework(framework, tmp_path):
    with edgewise.open(shutil.copytree(APPLICATIONS / framework, tmp_path / framework)) as graph:
        graph.index()
        rows = graph.sql(f"""
            SELECT method, pattern, {HOLDERS[framework]}, handler.name FROM routes
            LEFT JOIN symbols handler ON handler.id = routes.handler
            LEFT JOIN symbols parent ON parent.id = handler.parent
            WHERE confidence >= 0.5
        """)
        found = {f"{method} {pattern} {holder}:{name}" for method, pattern, holder, name in rows}
    table = set((APPLICATIONS / f"{framework}.txt").read_text().splitlines())
    assert (sorted(found - table), sorted(table - found)) == ([], [])


@pytest.mark.parametrize("framework", sorted(table.stem for table in APPLICATIONS.glob("*.json")))
def test_routes_are_those_that_the_framework_served(framework, tmp_path, monkeypatch):
    served = [routes.Served(*row) for row in json.loads((APPLICATIONS / f"{framework}.json").read_text())]
    monkeypatch.setattr(routes, "served_routes", lambda *_: served)
    with edgewise.open(shutil.copytree(APPLICATIONS / framework, tmp_path / framework)) as graph:
        graph.index()
        score = graph.route_accuracy(["recorded"])
    assert (score.wrong, score.missed) == ((), ()) and score.served > 3


@pytest.mark.parametrize(("framework", "count"), [("flask", 13), ("fastapi", 9), ("django", 12)])
def test_accuracy_asks_the_running_framework(framework, count, tmp_path):
    root = shutil.copytree(APPLICATIONS / framework, tmp_path / "application")
    run(root, "index")
    score = json.loads(run(root, "accuracy", "--routes", "--no-refresh", "--json", "--", PYTHON, "app.py").stdout)
    assert (score["wrong"], score["missed"], score["served"]) == ([], [], count)


def test_a_route_that_is_not_served_counts_as_wrong(tmp_path):
    root = shutil.copytree(APPLICATIONS / "flask", tmp_path / "application")
    with edgewise.open(root, refresh=False) as graph:
        graph.index()
        (root / "app.py").write_text((root / "app.py").read_text().replace('"/health"', '"/alive"'))
        score = graph.route_accuracy([PYTHON, "app.py"])
    assert (len(score.wrong), len(score.missed)) == (2, 2) and score.precision == score.recall < 1
