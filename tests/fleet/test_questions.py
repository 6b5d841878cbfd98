"""A store is asked like a project."""

import asyncio
import json
import shutil

import duckdb
import pytest
from mcp import Client, StdioServerParameters

import edgewise
from support import EDGEWISE, run, run_json, write

SQUEEZE, LOAD = "press/press/core.py::squeeze", "cider/cider/batch.py::RackPress.load"
SERVICES = {
    "billing-service/app.py": """
        from fastapi import APIRouter, FastAPI

        app, router = FastAPI(), APIRouter(prefix="/api/invoices")

        @router.get("/{number}")
        def invoice(number): ...

        app.include_router(router)
        """,
    # The framework's own repository is in the store too.
    "fastapi/pyproject.toml": '[project]\nname = "fastapi"\n',
    "fastapi/fastapi/__init__.py": "from .routing import APIRouter, FastAPI\n",
    "fastapi/fastapi/routing.py": """
        class APIRouter:
            def get(self, path): ...
        class FastAPI(APIRouter):
            def include_router(self, router): ...
        """,
    "shop/client.js": """
        export function byPath(n) { return fetch(`/api/invoices/${n}`); }
        export function byHost(n) { return fetch(`http://billing:8000/api/invoices/${n}`); }
        export function elsewhere(n) { return fetch(`https://pay.example.com/api/invoices/${n}`); }
        export function otherMethod(n) { return fetch(`/api/invoices/${n}`, { method: "DELETE" }); }
        """,
}
TESTS = {
    "cider/tests/test_batch.py": "from cider.batch import start\n\ndef test_start():\n    start()\n",
    "press/tests/test_press.py": "import press\n\ndef test_run():\n    press.squeeze(press.Press().run())\n",
    "weather/test_any.py": "import importlib, sys\n\ndef test():\n    importlib.import_module(sys.argv[1]).main()\n",
}
RIVALS = {
    **{f"{name}/pyproject.toml": '[project]\nname = "jug"\nversion = "1.0"\n' for name in ("jug", "jug-fork")},
    **{f"{name}/jug.py": "def pour(): ...\n" for name in ("jug", "jug-fork")},
    "tools/pyproject.toml": '[project]\nname = "workshop"\n',
    "tools/utils/__init__.py": "def tidy(): ...\n",
    "tavern/requirements.txt": "jug\npress<2\n",
    "tavern/bar.py": "import jug, press, utils\n\njug.pour()\npress.squeeze(1)\nutils.tidy()\n",
}


@pytest.fixture(scope="module")
def store(build, orchard, tmp_path_factory):
    folder = tmp_path_factory.mktemp("it's [a] fleet*")
    others = {"cider/.env": "TOKEN=hunter2\n", "cider/jobs.yml": "run: press.core._scheduled\n"}
    scheduled = {"press/press/jobs.py": "def _scheduled(): ...\n"}
    build(folder, orchard | SERVICES | RIVALS | TESTS | others | scheduled, layer=1)
    # No question needs the repositories.
    shutil.move(folder / "repos", folder / "moved")
    return folder / "store"


def test_commands_answer_across_repositories(store):
    said = run(store.parent, "-C", "store", "callers", SQUEEZE).stdout
    assert "cider/cider/batch.py:6:16  RackPress.load  [sure" in said and 'return squeeze("apple")' in said
    assert "weather" not in said
    with edgewise.open(store) as graph:
        assert {edge.path for edge in graph.references(SQUEEZE)} >= {"cider/cider/batch.py", "press/press/__init__.py"}
        assert [edge.source for edge in graph.implementations("Press.load")] == [LOAD]
        assert [edge.target for edge in graph.path("start", SQUEEZE)] == [
            "press/press/core.py::Press.run",
            LOAD,
            SQUEEZE,
        ]
        assert "cider/cider/batch.py::start" in [each.id for each in graph.impact(SQUEEZE)]
        assert graph.find("RackPress")[0].id == "cider/cider/batch.py::RackPress"
        assert "squeeze" in graph.show(LOAD)[0].source
        assert graph.overview().total and graph.explore("how is fruit squeezed").total
        assert [each.name for each in graph.status().repositories if each.uses == ("press",)] == ["cider"]


def test_tests_are_chosen_in_the_repositories_that_can_run_a_change(store):
    with edgewise.open(store) as graph:
        assert graph.impact(SQUEEZE).tests == ("cider/tests/test_batch.py", "press/tests/test_press.py")
        assert graph.impact(LOAD).tests == ("cider/tests/test_batch.py",)


def test_a_denial_has_looked_into_the_other_repositories(store):
    with edgewise.open(store) as graph:
        unused = graph.unused()
    assert "press/press/core.py::_forgotten" in [symbol.id for symbol in unused]
    assert "cider/jobs.yml:1" in unused.set_aside["press/press/jobs.py::_scheduled"]


def test_requests_reach_the_routes_of_other_repositories(store):
    [route] = run_json(store, "routes")["results"]
    assert (route["pattern"], route["handler"]) == ("/api/invoices/{number}", "billing-service/app.py::invoice")
    with edgewise.open(store) as graph:
        callers = graph.callers("GET /api/invoices/{number}", min_confidence=0)
        assert [edge.source for edge in graph.callers("APIRouter.get")] == ["billing-service/app.py::invoice"]
    assert [edge.source.partition("::")[2] for edge in callers] == ["byPath", "byHost"]
    assert all(0.5 <= edge.confidence < 0.9 for edge in callers)


def test_an_edge_is_not_sure_where_another_provider_or_version_may_be_meant(store):
    calls = "SELECT target, evidence, confidence FROM edges WHERE path = 'tavern/bar.py' AND kind = 'call' ORDER BY 1"
    with edgewise.open(store) as graph:
        assert list(graph.sql(calls)) == [
            ("jug-fork/jug.py::pour", "rival-provider", 0.5),
            ("jug/jug.py::pour", "rival-provider", 0.5),
            (SQUEEZE, "other-version", 0.75),
            ("tools/utils/__init__.py::tidy", "undeclared-provider", 0.75),
        ]
    assert "another version of it is required" in run(store, "resolve", "tavern/bar.py:4").stdout


def test_exports_and_sql(store, tmp_path):
    run(store, "export", "--format=parquet", "-o", tmp_path / "tables")
    crossing = f"SELECT count(*) FROM '{tmp_path}/tables/edges.parquet' WHERE source = ? AND target = ?"
    assert duckdb.execute(crossing, [LOAD, SQUEEZE]).fetchall() == [(1,)]
    assert any(json.loads(line).get("target") == SQUEEZE for line in run(store, "export").stdout.splitlines())
    run(store, "export", "--format=scip", "-o", tmp_path / "scip")
    assert b"RackPress" in (tmp_path / "scip").read_bytes()
    assert "<!doctype html>" in run(store, "export", "--format=html").stdout
    assert "no other file" in run(store, "sql", "FROM read_text('/etc/hostname')", code=2).stderr


def test_the_mcp_server_answers_from_a_store(store):
    async def ask():
        async with Client(StdioServerParameters(command=EDGEWISE, args=["-C", str(store), "mcp"])) as client:
            return await client.call_tool("impact", {"symbol": SQUEEZE})

    result = asyncio.run(ask())
    assert not result.is_error and "RackPress.load" in result.content[0].text


def test_what_needs_a_checkout_is_refused(store):
    for words in (["resolve"], ["impact", "--diff"], ["match", "f($X)"]):
        assert "is a store of many repositories" in run(store, *words, code=2).stderr
    assert not (store / ".edgewise").exists()


def test_secrets_stay_out_of_the_store(store):
    with edgewise.open(store) as graph:
        assert graph.read("cider/jobs.yml").source.startswith("run:")
        assert list(graph.sql("FROM other_rows WHERE path LIKE '%.env'")) == []
    for archive in store.glob("sources/*/sources.zip"):
        assert b"files/.env" not in archive.read_bytes()


@pytest.mark.parametrize(
    ("file", "old", "new", "broken"),
    [
        ("press/core.py", "def squeeze(fruit)", "def squeeze(fruit, force)", [(6, "does not pass force")]),
        ("press/core.py", "def run(", "def operate(", [(10, "run was renamed to press/press/core.py::Press.operate")]),
        ("press/__init__.py", "Press, squeeze", "Press", [(1, "squeeze is no longer imported or exported")]),
        ("press/core.py", "return fruit", "return [fruit]", []),
    ],
)
def test_a_checkout_is_held_against_the_store(store, commit, tmp_path, file, old, new, broken):
    checkout = shutil.copytree(store.parent / "moved/press", tmp_path / "any-name")
    commit(checkout)
    run(checkout, "index")
    write(checkout, {file: (checkout / file).read_text().replace(old, new)})
    answer = json.loads(
        run(checkout, "impact", "--diff", "--store", store, "--check", "--json", code=bool(broken)).stdout
    )
    sure = [each for each in answer["breaks"] if each["confidence"] >= 0.9 and each["path"] != "tests/test_press.py"]
    assert [(each["path"], each["line"], each["reason"]) for each in sure] == [
        ("cider/cider/batch.py", *b) for b in broken
    ]
    assert "cider/cider/batch.py::start" in [each["id"] for each in answer["results"]] or "__init__" in file
