"""An update does only the work that an edit calls for. Work is counted, never timed."""

import os
import shutil
import subprocess
import threading

import pytest

import edgewise
from edgewise.processes import Child
from support import EDGEWISE, PYTHON, built, edges, run, run_json, write

PROJECT = {
    "shop.py": """
        from typing import Generic, TypeVar
        T = TypeVar("T")
        class Cart:
            def run(self): ...
        class Till:
            def run(self): ...
        class Box(Generic[T]):
            def take(self) -> T: ...
    """,
    "factory.py": """
        from shop import Box, Cart, Till
        def make() -> Box[Cart]:
            return Box()
    """,
    "middle.py": "from factory import make\n",
    "main.py": "from middle import make\nmake().take().run()\n",
    "apart.py": "def f(thing):\n    thing.run()\n",
}


@pytest.fixture
def graph(tmp_path):
    with edgewise.open(write(tmp_path / "project", PROJECT)) as opened:
        opened.resolve()
        yield opened


def edit(root, path, old, new):
    text = (root / path).read_text()
    assert old in text
    (root / path).write_text(text.replace(old, new))


def run_target(graph):
    return [edge.target for edge in graph.explain("main.py:2") if edge.name == "run"]


def work_of(summary):
    return summary.parsed, summary.bound, summary.asked


def test_no_change_starts_no_worker_or_server(graph, monkeypatch):
    os.utime(graph.root / "shop.py")
    monkeypatch.setattr(Child, "__init__", None)
    assert work_of(graph.resolve()) == work_of(graph.resolve()) == work_of(graph.index()) == (0, 0, 0)


def test_a_body_edit_redoes_one_file_and_moves_the_edges_that_point_into_it(graph, tmp_path):
    alone, _ = built(write(tmp_path / "alone", {name: PROJECT[name] for name in ("shop.py", "factory.py")}))
    edit(graph.root, "shop.py", "class Cart:\n    def run(self): ...", "class Cart:\n    def run(self): print(\n\n)")
    summary = graph.resolve()
    assert (summary.parsed, summary.bound) == (1, 1)
    assert summary.asked <= alone.asked
    assert [(edge.path, edge.resolution) for edge in graph.callers("Cart.run")][-1] == ("main.py", "type_resolved")
    assert {edge.target_line for edge in graph.callers("Box.take")} == {10}


def test_a_return_type_reaches_files_that_do_not_import_it_and_no_others(graph):
    assert run_target(graph) == ["shop.py::Cart.run"]
    edit(graph.root, "factory.py", "Box[Cart]", "Box[Till]")
    assert graph.index().parsed == 1
    with edgewise.open(graph.root, refresh=False) as stale:
        pending = [edge for edge in edges(stale) if edge.pending]
    assert "main.py" in {edge.path for edge in pending} <= {"factory.py", "middle.py", "main.py"}
    assert [edge.resolution for edge in pending if edge.name == "run"] == ["type_resolved"]
    assert run_target(graph) == ["shop.py::Till.run"]


def test_an_edit_of_the_same_size_and_time_is_seen(graph):
    for _ in range(5):
        assert run_target(graph) == ["shop.py::Cart.run"]
    before = os.stat(graph.root / "factory.py")
    edit(graph.root, "factory.py", "Box[Cart]", "Box[Till]")
    os.utime(graph.root / "factory.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert graph.status().changed == ("factory.py",)
    assert not graph.status().fresh
    assert run_target(graph) == ["shop.py::Till.run"]
    assert graph.status().fresh


def test_a_warm_process_sees_files_in_new_folders(graph):
    for depth in range(1, 4):
        for _ in range(4):
            assert len(graph.callers("make")) == depth
        write(graph.root, {"new/" * depth + "user.py": "from factory import make\nmake()\n"})


def test_no_refresh_answers_from_the_index_as_it_stands(graph):
    write(graph.root, {"more.py": "from factory import make\nmake()\n"})
    assert run_json(graph.root, "callers", "make", "--no-refresh")["total"] == 1
    assert run_json(graph.root, "callers", "make")["total"] == 2


@pytest.mark.parametrize("step", ["Binding", "Asking ty"])
def test_a_file_that_changes_during_a_run_is_not_recorded_as_fresh(tmp_path, step):
    root = write(tmp_path / "project", PROJECT)
    edits = ["\n\n\nclass Cart"]

    def meddle(name, *_):
        if name == step and edits:
            edit(root, "shop.py", "class Cart", edits.pop())

    with edgewise.open(root, progress=meddle) as graph:
        graph.resolve()
        assert not graph.status().fresh
        found = edges(graph)
    assert found == built(shutil.copytree(root, tmp_path / "clean", ignore=shutil.ignore_patterns(".edgewise")))[1]


def test_settings_project_files_and_dependencies_count_as_changes(tmp_path):
    files = {f"{folder}/tools.py": "def cut(): ...\n" for folder in ("one", "two")}
    root = write(tmp_path, files)
    write(
        root, {"main.py": "import tools, lib\nclass Cart:\n def run(self): ...\ntools.cut()\nlib.same(Cart()).run()\n"}
    )
    with edgewise.open(root) as graph:
        graph.resolve()
        for folder in ("one", "two"):
            write(root, {"pyproject.toml": f"[tool.pytest.ini_options]\npythonpath = ['{folder}']"})
            assert [edge.target_path for edge in graph.explain("main.py:4")] == [f"{folder}/tools.py"]
        assert graph.callers("Cart.run", min_confidence=0)[0].resolution == "syntactic"
        packages = ".venv/lib/python3.11/site-packages"
        stub = "from typing import TypeVar\nT = TypeVar('T')\ndef same(x: T) -> T: ...\n"
        write(root, {".venv/pyvenv.cfg": "home = /usr/bin\nversion = 3.11.0", f"{packages}/lib.py": stub})
        assert graph.callers("Cart.run")[0].resolution == "type_resolved"
        write(root, {"edgewise.toml": "exclude = ['two/']"})
        assert not graph.sql("SELECT * FROM edges WHERE target_path = 'two/tools.py'")


def test_a_dependency_that_is_fetched_later_counts_as_a_change(tmp_path, monkeypatch):
    monkeypatch.setenv("GOMODCACHE", str(tmp_path / "cache"))
    files = {
        "go.mod": "module example.com/m\n\ngo 1.21\n\nrequire example.com/far v1.0.0\n",
        "main.go": 'package main\n\nimport "example.com/far"\n\nfunc main() { far.Make().Run() }\n',
    }
    with edgewise.open(write(tmp_path / "project", files)) as graph:
        assert "dependencies are not installed (example.com/far)" in " ".join(graph.resolve(all=True).warnings)
        assert graph.status().fresh
        write(tmp_path / "cache", {"example.com/far@v1.0.0/go.mod": "module example.com/far\n"})
        assert not graph.status().fresh
        summary = graph.resolve(all=True)
        assert summary.asked and "dependencies are not installed" not in " ".join(summary.warnings)


def test_a_moved_project_keeps_its_index(graph, tmp_path):
    before = edges(graph)
    summary, after = built(shutil.copytree(graph.root, tmp_path / "moved", copy_function=shutil.copyfile))
    assert work_of(summary) == (0, 0, 0)
    assert after == before


def test_a_worktree_starts_from_the_main_index_and_has_its_own_answers(graph):
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", "-C", graph.root]
    for words in (
        ["init"],
        ["add", "."],
        ["commit", "-m", "first"],
        ["worktree", "add", "tree"],
        ["worktree", "add", "same"],
    ):
        subprocess.run([*git, *words], check=True, capture_output=True)
    edit(graph.root / "tree", "factory.py", "Box[Cart]", "Box[Till]")
    assert run_json(graph.root / "tree", "resolve")["parsed"] == 1
    assert run_json(graph.root / "tree", "callers", "Till.run")["results"][-1]["path"] == "main.py"
    with edgewise.open(graph.root / "same") as same:
        assert work_of(same.resolve()) == (0, 0, 0)
        assert edges(same) == edges(graph)
    assert run_target(graph) == ["shop.py::Cart.run"]


def test_watch_takes_in_edits_with_a_warm_server(tmp_path):
    root, stop = write(tmp_path, PROJECT), threading.Event()
    timer = threading.Timer(120, stop.set)
    timer.start()
    with edgewise.open(root) as graph, edgewise.open(root, refresh=False) as onlooker:
        updates = graph.watch(stop=stop)
        assert next(updates).parsed == len(PROJECT)
        for old, new in (("Cart", "Till"), ("Till", "Cart")):
            edit(root, "factory.py", f"Box[{old}]", f"Box[{new}]")
            assert next(updates).parsed == 1
            assert run_target(onlooker) == [f"shop.py::{new}.run"]
        write(root, {"edgewise.toml": "exclude = ["})
        assert "not valid TOML" in next(updates).warnings[0]
        stop.set()
        list(updates)
    timer.cancel()


def test_the_watch_command_prints_a_line_for_each_update(tmp_path):
    root = write(tmp_path, PROJECT)
    with subprocess.Popen([EDGEWISE, "watch"], cwd=root, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert "5 files parsed" in process.stdout.readline()
            write(root, {"sub/more.py": "x = 1\n"})
            assert "1 file parsed" in process.stdout.readline()
        finally:
            process.terminate()


def test_a_trace_adds_observed_edges_until_their_files_change(tmp_path):
    files = {
        "lib.py": "class Plug:\n    def go(self): ...\n",
        "main.py": "import lib\nvars(lib.Plug)['go'](None)\ngetattr(lib, 'Pl' + 'ug')().go()\n",
    }
    root, trace = write(tmp_path / "project", files), tmp_path / "trace.jsonl"
    run(root, "accuracy", "--save", trace, "--run", "--", PYTHON, "main.py")

    def observed():
        answer = run_json(root, "callers", "Plug.go")
        return [(e["kind"], e["line"], e["confidence"]) for e in answer["results"] if e["resolution"] == "observed"]

    assert run(root, "resolve", "--trace", trace).stderr == ""
    assert ("dispatch", 3, 1.0) in observed()
    write(root, {"other.py": "x = 1\n"})
    assert observed()
    write(root, {"lib.py": "\n\n" + files["lib.py"] + "# edited\n"})
    assert not observed()
    assert "their files have changed" in run(root, "resolve", "--trace", trace).stderr
    assert "main.py:1" in run(root, "resolve", "--trace", "main.py", code=1).stderr


def test_a_check_in_a_child_process_sees_what_our_own_would(graph):
    script = """if True:
        import edgewise, edgewise.indexing.updater as updater
        updater.usable_cores = lambda: 2
        with edgewise.open(".") as graph:
            graph.look_ahead()
            found = graph._access.read(lambda reader: reader.listing().others)
            print(graph._updater._checks == 1, found, len(graph.callers("make")))
    """

    def asked():
        return subprocess.run([PYTHON, "-c", script], cwd=graph.root, capture_output=True, text=True).stdout

    write(graph.root, {"notes.txt": ""})
    assert asked() == "True ['notes.txt'] 1\n"
    write(graph.root, {"more.py": "from factory import make\nmake()\n"})
    assert asked() == "False ['notes.txt'] 2\n"
