"""A server that fails costs a warning and a bounded retry, and the syntactic edges stay."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest

import edgewise
from edgewise.languages.base import MissingDependencies
from edgewise.languages.catalog import implementation
from support import EDGEWISE, PYTHON, built, edges, run, run_json, wait_until, write

PROJECT = {
    "tank.py": "class Tank:\n    def drain(self):\n        pass\n",
    "main.py": "from tank import Tank\n\ndef clean(tank):\n    tank.drain()\n",
}


def describe_server(notes, fault, program=PYTHON):
    """Make the faulty server Python's default, through the user's configuration folder."""
    notes.mkdir(exist_ok=True)
    arguments = [str(Path(__file__).with_name("faulty_server.py")), fault, str(notes)]
    description = f"""
        languages = ["python"]
        default = true
        programs = [{json.dumps(program)}]
        arguments = {json.dumps(arguments)}
        start_seconds = {2 if fault == "silent" else 60}
    """
    write(os.environ["XDG_CONFIG_HOME"], {"edgewise/language_servers/faulty.toml": description})


def recorded_processes(notes):
    return [int(note.stem) for note in notes.iterdir() if note.stem.isdigit()]


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("fault", "cause", "starts"),
    [
        ("stillborn", "exited with code 1: no licence for this machine", 2),
        ("silent", "did not answer the handshake within 2 s", 2),
        ("crash", "out of cheese", 2),
        ("hang", "answered nothing for 1 s", 2),
        ("not-json", "not a protocol message: b'hello'", 2),
        ("no-header", "not a protocol message: b'Traceback", 2),
        ("not-a-location", "not a location", 2),
        ("refuse", "refused some requests, the first at", 1),
    ],
)
def test_a_failing_server_leaves_the_syntactic_edges_pending(tmp_path, fault, cause, starts):
    root = write(tmp_path / "project", PROJECT | {"edgewise.toml": f"request_seconds = {1 if fault == 'hang' else 60}"})
    describe_server(tmp_path / "notes", fault)
    with edgewise.open(root) as graph:
        summary = graph.resolve()
        answer = graph.callers("Tank.drain", min_confidence=0)
    assert not summary.complete
    assert [warning for warning in summary.warnings if "faulty" in warning and cause in warning], summary.warnings
    assert [(edge.line, edge.resolution, edge.pending) for edge in answer] == [(4, "syntactic", True)]
    assert any(cause in warning for warning in answer.warnings)
    assert len(list((tmp_path / "notes").glob("*.started"))) == starts
    wait_until(lambda: all(map(is_gone, recorded_processes(tmp_path / "notes"))))


def test_a_missing_server_is_named_and_used_once_it_is_there(tmp_path):
    root = write(tmp_path / "project", PROJECT)
    describe_server(tmp_path / "notes", "empty", program=str(tmp_path / "later"))
    done = run(root, "resolve", "--strict", code=1)
    assert "faulty is not installed; `edgewise servers install python`" in done.stderr
    assert {server["name"]: server["state"] for server in run_json(root, "servers")["results"]}["faulty"] == "missing"
    (tmp_path / "later").write_text(f'#!/bin/sh\nexec "{PYTHON}" "$@"\n')
    (tmp_path / "later").chmod(0o755)
    answer = run_json(root, "callers", "drain", "--min-confidence", "0")
    assert answer["warnings"] == []
    assert [edge["pending"] for edge in answer["results"]] == [False]


@pytest.mark.parametrize("fault", ["crash-once", "slow", "empty"])
def test_a_server_that_comes_round_completes_the_run(tmp_path, fault):
    describe_server(tmp_path / "notes", fault)
    summary, found = built(write(tmp_path / "project", PROJECT))
    assert summary.complete
    assert summary.warnings == ()
    assert [edge.target for edge in found if edge.name == "drain"] == ["tank.py::Tank.drain"]


def test_a_place_that_is_no_definition_gives_no_edge(tmp_path):
    describe_server(tmp_path / "notes", "nowhere")
    _, found = built(write(tmp_path / "project", PROJECT))
    assert [(edge.target, edge.resolution) for edge in found if edge.name == "drain"] == [
        ("tank.py::Tank.drain", "syntactic")
    ]


def test_one_file_that_crashes_the_server_does_not_cost_the_others(tmp_path):
    describe_server(tmp_path / "notes", "poison")
    _, found = built(write(tmp_path / "project", PROJECT | {"a_poison.py": "def f(x):\n    x.drain()\n"}))
    assert {edge.path for edge in found if edge.pending} == {"a_poison.py"}


@pytest.mark.parametrize(("fault", "cause"), [("empty", "is running blind"), ("wrong", "gives wrong answers")])
def test_a_server_that_cannot_confirm_certain_calls_is_noticed(tmp_path, fault, cause):
    files = {
        f"user{n}.py": "from tools import cut\n\ndef f(x):\n    cut()\n    cut()\n    x.drain()\n" for n in range(4)
    }
    files |= {"tools.py": "def cut():\n    pass\n", "decoy.py": "def cut():\n    pass\n", "tank.py": PROJECT["tank.py"]}
    describe_server(tmp_path / "notes", fault)
    summary, found = built(write(tmp_path / "project", files))
    assert cause in summary.warnings[0]
    assert all(edge.pending for edge in found if edge.name == "drain")
    assert {edge.target for edge in found if edge.name == "cut"} == {"tools.py::cut"}


def test_a_server_that_confirms_few_sites_is_reported_by_the_build_and_the_status(tmp_path):
    describe_server(tmp_path / "notes", "empty")
    with edgewise.open(
        write(tmp_path / "project", PROJECT | {"many.py": "def f(x):\n" + "    x.drain()\n" * 120})
    ) as graph:
        [warning] = graph.resolve().warnings
        assert warning.startswith("language server faulty confirmed only 0 of the 121 sites")
        assert graph.status().warnings == graph.resolve().warnings == (warning,)
        assert warning not in graph.callers("Tank.drain", min_confidence=0).warnings


def test_missing_dependencies_are_named_with_the_sites_that_stay_open(tmp_path, monkeypatch):
    describe_server(tmp_path / "notes", "empty")
    missing = MissingDependencies(["pump", "valve"], "pip install -e .")
    monkeypatch.setattr(implementation("python"), "missing_dependencies", lambda *_: missing)
    with edgewise.open(write(tmp_path / "project", PROJECT)) as graph:
        [warning] = graph.resolve().warnings
        assert "(pump, valve), and faulty leaves 1 site open; `pip install -e .` fetches them" in warning
        assert graph.status().warnings == (warning,)


def test_a_server_is_asked_while_files_are_still_being_bound(tmp_path):
    describe_server(tmp_path / "notes", "empty")

    def hold_up(step, done, total):
        if step == "Binding" and done == total:
            wait_until((tmp_path / "notes" / "asked").exists)

    with edgewise.open(write(tmp_path / "project", PROJECT), progress=hold_up) as graph:
        summary = graph.resolve()
    assert (summary.complete, summary.asked, len(list((tmp_path / "notes").glob("*.started")))) == (True, 1, 1)


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_no_server_outlives_edgewise(tmp_path, ending):
    root, notes = write(tmp_path / "project", PROJECT), tmp_path / "notes"
    describe_server(notes, "hang")
    with subprocess.Popen([EDGEWISE, "resolve", "."], cwd=root, stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: list(notes.glob("*.child")))
        family = [child.pid for child in psutil.Process(process.pid).children(recursive=True)]
        process.send_signal(ending)
        assert "Traceback" not in process.stderr.read()
    assert set(recorded_processes(notes)) <= set(family)
    wait_until(lambda: all(map(is_gone, family)))


def test_a_long_layer_2_is_cut_short_for_a_query_and_resumed(tmp_path):
    files = {f"user{n}.py": "def f(x, y):\n    x.drain()\n    y.drain()\n" for n in range(20)}
    root = write(tmp_path / "project", PROJECT | {"edgewise.toml": "refresh_seconds = 3"})
    describe_server(tmp_path / "notes", "slow")
    with edgewise.open(root) as graph:
        graph.resolve()
        write(root, files)
        time.sleep(0.05)
        answer = graph.callers("Tank.drain", min_confidence=0)
        assert any("await a language server" in warning or "out of date" in warning for warning in answer.warnings)
        assert graph.resolve().complete
        assert not any(edge.pending for edge in edges(graph))


def test_a_broken_description_and_an_unknown_name_are_explained(tmp_path):
    root = write(tmp_path, PROJECT)
    assert "the known ones are" in run(root, "resolve", "--server", "nope", code=2).stderr
    write(os.environ["XDG_CONFIG_HOME"], {"edgewise/language_servers/odd.toml": 'languages = "python"\nprograms = []'})
    assert "odd.toml does not describe a server" in run(root, "resolve", code=1).stderr
