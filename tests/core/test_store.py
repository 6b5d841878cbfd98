"""The published index survives other processes, damage and a full disk."""

import dataclasses
import json
import resource
import signal
import subprocess
from pathlib import Path

import duckdb
import pytest

import edgewise
from support import CHECKOUT, EDGEWISE, PYTHON, built, edges, run, run_json, write

PROJECT = {"a.py": "def f(): ...\n", "b.py": "from a import f\nf()\n"}
MORE = {"c.py": "from a import f\nf()\n"}


@pytest.fixture
def root(tmp_path):
    built(write(tmp_path / "project", PROJECT), layer=1)
    return tmp_path / "project"


def database_of(root):
    return Path(run_json(root, "status")["database"])


def test_other_clients_see_the_documented_views(root):
    with duckdb.connect(database_of(root), read_only=True) as connection:
        for view, record in (("edges", edgewise.Edge), ("symbols", edgewise.Symbol)):
            columns = [column[0] for column in connection.execute(f"SELECT * FROM {view}").description]
            assert columns == [field.name for field in dataclasses.fields(record)]
        rows = connection.execute("SELECT * FROM edges ORDER BY line").fetchall()
    assert [
        tuple(json.loads(line).values()) for line in run(root, "export", "--format", "jsonl").stdout.splitlines()
    ] == rows


def test_a_shell_that_has_the_index_open_for_writing_blocks_nothing(root):
    script = "import duckdb, sys; held = duckdb.connect(sys.argv[1]); print(flush=True); input()"
    with subprocess.Popen(
        [PYTHON, "-c", script, database_of(root)], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as shell:
        shell.stdout.readline()
        assert run_json(root, "callers", "f")["total"] == 1
        write(root, MORE)
        assert run_json(root, "callers", "f")["total"] == 2
        shell.communicate(b"\n")
    assert len(list(root.glob(".edgewise/*.duckdb*"))) == 1


def test_writers_take_turns_and_the_work_is_done_once(tmp_path):
    root = write(tmp_path, PROJECT)
    writers = [subprocess.Popen([EDGEWISE, "resolve", "--json"], cwd=root, stdout=subprocess.PIPE) for _ in range(3)]
    assert sorted(json.loads(writer.communicate()[0])["parsed"] for writer in writers) == [0, 0, 2]


def test_a_query_does_not_wait_long_for_another_writer(root):
    write(root, MORE | {"edgewise.toml": "refresh_seconds = 0.2"})
    answers = []
    with edgewise.open(root, progress=lambda *_: answers or answers.append(run_json(root, "callers", "f"))) as graph:
        graph.index()
    assert answers[0]["total"] == 1
    assert answers[0]["warnings"] == ["the answer may be out of date: another process is updating the index"]


def overwrite(path, start):
    data = path.read_bytes()
    path.write_bytes(data[:start] + b"\xff" * (len(data) - start))


@pytest.mark.parametrize(
    ("pattern", "spoil"),
    [
        ("*.duckdb", lambda path: overwrite(path, 0)),
        ("*.duckdb", lambda path: overwrite(path, 20_000)),
        ("*.duckdb", lambda path: path.write_bytes(b"")),
        ("*.duckdb", Path.unlink),
        ("current.json", lambda path: path.write_text("{")),
        ("current.json", lambda path: path.write_text(path.read_text().replace("index-", "../../index-"))),
        ("cache.sqlite", lambda path: (overwrite(path, 100), write(path.parents[1], {"a.py": "def f(): pass\n"}))),
    ],
)
def test_a_damaged_index_is_built_again_with_a_message(root, pattern, spoil):
    spoil(next((root / ".edgewise").glob(pattern)))
    answer = run_json(root, "callers", "f")
    assert answer["total"] == 1
    assert "built again" in answer["warnings"][0]
    assert run_json(root, "callers", "f")["warnings"] == []


def test_a_newer_format_is_refused_and_left_alone(root):
    (root / ".edgewise/current.json").write_text('{"format": 99}')
    before = {path: path.read_bytes() for path in (root / ".edgewise").iterdir()}
    for words in (["callers", "f"], ["resolve"], ["index", "--rebuild"], ["status"]):
        assert "has format 99" in run(root, *words, code=1).stderr
    assert {path: path.read_bytes() for path in (root / ".edgewise").iterdir()} == before


def test_a_full_disk_leaves_the_last_index_whole(root):
    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    write(root, MORE)
    assert "the index in" in run(root, "index", code=1, preexec_fn=small_disk).stderr
    assert run_json(root, "callers", "f", "--no-refresh")["total"] == 1
    assert run_json(root, "callers", "f")["total"] == 2
    assert len(list(root.glob(".edgewise/*.duckdb*"))) == 1


def test_the_index_can_live_elsewhere(tmp_path, monkeypatch):
    root = write(tmp_path / "project", PROJECT | {"sub/x.py": ""})
    write(tmp_path, {"kept/notes.txt": "mine"})
    monkeypatch.setenv("EDGEWISE_INDEX_DIR", str(tmp_path / "kept"))
    run(root, "resolve", "--rebuild")
    assert run_json(root / "sub", "callers", "f")["total"] == 1
    assert not (root / ".edgewise").exists()
    assert (tmp_path / "kept/notes.txt").read_text() == "mine"
    monkeypatch.setenv("EDGEWISE_INDEX_DIR", str(tmp_path / "kept/notes.txt/index"))
    assert "set EDGEWISE_INDEX_DIR to a writable folder" in run(root, "index", code=1).stderr


def test_an_index_that_git_tracks_is_not_believed(root):
    database = database_of(root)
    with duckdb.connect(database) as connection:
        connection.execute("UPDATE edge_rows SET line = 77")
    pointer = json.loads((root / ".edgewise/current.json").read_text())
    (root / ".edgewise/current.json").write_text(json.dumps(pointer | {"size": database.stat().st_size}))
    assert run_json(root, "callers", "f")["results"][0]["line"] == 77
    for words in (["init", "-q"], ["add", "-f", "."]):
        subprocess.run(["git", *words], cwd=root, check=True)
    answer = run_json(root, "callers", "f")
    assert answer["results"][0]["line"] == 2
    assert "git tracks .edgewise/" in answer["warnings"][0]


def test_links_in_the_index_folder_lead_nowhere(root, tmp_path):
    outside = write(tmp_path, {"precious": "mine"}) / "precious"
    for name in ("cache.sqlite", "current.json.new", ".gitignore"):
        (root / ".edgewise" / name).unlink(missing_ok=True)
        (root / ".edgewise" / name).symlink_to(outside)
    write(root, MORE)
    with edgewise.open(root) as graph:
        assert len(edges(graph)) == 4
    assert outside.read_text() == "mine"


def test_readers_get_whole_answers_while_writers_are_killed():
    words = [PYTHON, CHECKOUT / "benchmarks/stress.py", "--readers", "2", "--kills", "6", "--seed", "7"]
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.stdout.endswith("6 kills, 0 faults\n"), done.stdout + done.stderr
