"""Routes against the tables that the real frameworks print. benchmarks/route_tables.py records those."""

import shutil
from pathlib import Path

import pytest

import edgewise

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
