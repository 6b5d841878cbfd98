"""What an earlier release stored is kept, and two releases can share an index.

stored/format1.tar.gz is a project with the index that release 58a2f2d wrote for it, by `resolve --trace` and one hook.
Only the root in its current.json was changed afterwards.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

import edgewise
from support import CHECKOUT, PYTHON, edges, run_json, write


@pytest.fixture
def root(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("stored") / "format1.tar.gz", tmp_path, filter="data")
    return tmp_path


def observed(graph):
    return [(edge.path, edge.line, edge.target) for edge in edges(graph) if edge.resolution == "observed"]


def test_format_1_is_read_as_it_stands_and_then_brought_forward(root):
    usage = run_json(root, "usage")["results"]
    assert [use["calls"] for use in usage] == [1]
    with edgewise.open(root, refresh=False) as graph:
        recorded = observed(graph)
        assert ("lib.py", 10, "lib.py::Fuse.go") in recorded
        assert {edge.line for edge in graph.callers("Fuse.go")} == {10}
        assert (graph.symbol("test_start").test, graph.symbol("lib.start").test) == (True, False)
        assert graph.sql("SELECT * FROM routes").total == 0
        assert not graph.status().fresh
    with edgewise.open(root) as graph:
        assert observed(graph) == recorded
        assert graph.callers("lib.start").warnings == ()
        assert (graph.status().fresh, graph.status().layer) == (True, 2)
    assert json.loads((root / ".edgewise/current.json").read_text())["format"] == 2
    assert run_json(root, "usage")["results"] == usage


def test_two_releases_do_not_undo_each_other(tmp_path):
    package = shutil.copytree(edgewise.__path__[0], tmp_path / "other" / "src" / "edgewise")
    for data in ("frameworks", "language_servers"):
        (tmp_path / "other" / data).symlink_to(CHECKOUT / data)
    with open(package / "indexing" / "work.py", "a") as file:
        file.write("# another release\n")
    root = write(tmp_path / "project", {"a.py": "def f(): ...\n", "b.py": "from a import f\nf()\n"})

    def parsed_by_the_other():
        environment = os.environ | {"PYTHONPATH": str(package.parent)}
        words = [PYTHON, "-m", "edgewise", "index", "--json"]
        return json.loads(subprocess.run(words, cwd=root, env=environment, capture_output=True).stdout)["parsed"]

    with edgewise.open(root) as graph:
        assert graph.index().parsed == parsed_by_the_other() == 2
        theirs = (root / ".edgewise/current.json").read_text()
        assert len(graph.callers("f")) == 1
        assert (root / ".edgewise/current.json").read_text() == theirs
        write(root, {"b.py": "from a import f\nf()\nf()\n"})
        assert graph.index().parsed == parsed_by_the_other() == 1
        assert len(graph.callers("f")) == 2
