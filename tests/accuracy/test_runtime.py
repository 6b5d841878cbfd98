"""`accuracy --run`."""

import json

import pytest

import edgewise
from support import PYTHON, run, run_json, write

FILES = {
    "zoo.py": """
        class Animal:
            def __init__(self): self.legs = 4
            def speak(self): ...
            @property
            def size(self): return 1
            def __add__(self, other): return 2
        class Goat(Animal):
            def __init__(self): super().__init__()
            def speak(self): ...
        def herd():
            yield 1
        async def rest(): ...
        def key(value): return value
        def in_thread(): key(1)
        def in_child(): key(2)
        def in_fork(): key(3)
        def never(): key(4)
        """,
    "main.py": """
        import asyncio, json, os, subprocess, sys, threading, zoo
        def hear(animal: zoo.Animal):
            animal.speak()
        hear(zoo.Goat())
        animal = zoo.Animal()
        "é🐐"; hear(animal)
        animal.size
        animal + zoo.key(1)
        list(zoo.herd())
        async def night(): await zoo.rest()
        asyncio.run(night())
        sorted([1], key=zoo.key)
        print(json.dumps("a".upper()))
        hidden = eval("zoo.Goat()")
        (hidden
            .speak())
        if not os.fork():
            zoo.in_fork()
            os._exit(0)
        os.wait()
        thread = threading.Thread(target=zoo.in_thread)
        thread.start()
        thread.join()
        subprocess.run([sys.executable, "-c", "import zoo; zoo.in_child()"], check=True)
        """,
}


@pytest.fixture(scope="module")
def traced(tmp_path_factory):
    root, trace = write(tmp_path_factory.mktemp("zoo"), FILES), tmp_path_factory.mktemp("trace") / "trace.jsonl"
    done = run(root.parent, "accuracy", root, "--json", "--save", trace, "--run", "--", PYTHON, "main.py")
    return root, trace, done


@pytest.mark.parametrize(
    ("site", "ran"),
    [
        (("main.py", 3, 12), {("speak", 3, True), ("speak", 9, True)}),
        (("main.py", 4, 10), {("Goat", 7, True)}),
        (("main.py", 6, 7), {("hear", 2, True)}),
        (("main.py", 7, 8), {("size", 5, False)}),
        (("main.py", 8, 1), {("__add__", 6, False)}),
        (("main.py", 8, 14), {("key", 13, True)}),
        (("main.py", 9, 10), {("herd", 10, True)}),
        (("main.py", 10, 30), {("rest", 12, True)}),
        (("main.py", 12, 1), {("builtins.sorted", None, True), ("key", 13, False)}),
        (("main.py", 13, 12), {("json.dumps", None, True)}),
        (("main.py", 13, 22), {("str.upper", None, True)}),
        (("main.py", 16, 6), {("speak", 9, True)}),
        (("zoo.py", 8, 33), {("__init__", 2, True)}),
        (("zoo.py", 14, 18), {("key", 13, True)}),
        (("zoo.py", 15, 17), {("key", 13, True)}),
        (("zoo.py", 16, 16), {("key", 13, True)}),
        (("zoo.py", 17, 14), set()),
    ],
)
def test_what_ran_at_a_site(traced, site, ran):
    rows = [json.loads(line) for line in traced[1].read_text().splitlines()]
    here = [row for row in rows if (row["path"], row["line"], row["column"]) == site]
    assert {(row["target_name"], row["target_line"], row["named"]) for row in here} == ran


def test_the_report_is_alone_on_standard_output_and_a_saved_trace_gives_the_same(traced):
    root, trace, done = traced
    report = json.loads(done.stdout)
    assert '"A"' in done.stderr
    assert report["precision"] is None
    assert report["run"]["named"] == report["run"]["named_found"] == 15
    assert 1 < report["run"]["targets_per_site"] < 1.2
    assert run_json(root, "accuracy", "--truth", trace)["run"] == report["run"]
    assert {file.name for file in root.iterdir()} == {*FILES, ".edgewise"}


def test_a_call_that_the_graph_lacks_is_missed_and_an_edit_voids_the_trace(tmp_path):
    main = "import other\ndef found(): ...\nfound()\nglobals()['lost'] = getattr(other, 'lo' + 'st')\nlost()\n"
    root = write(tmp_path / "project", {"main.py": main, "other.py": "def lost(): ...\n"})
    with edgewise.open(root) as graph:
        report = graph.accuracy(run=[PYTHON, "main.py"], save=tmp_path / "trace.gz")
        assert report.recall == 0.5
        assert [(mistake.text, mistake.expected) for mistake in report.mistakes] == [("lost()", ("other.py:1",))]
        write(root, {"other.py": "def lost(): pass\n"})
        with pytest.raises(edgewise.EdgewiseError, match=r"trace of other sources: .* other\.py"):
            graph.accuracy(truth=tmp_path / "trace.gz")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (["no-such-program"], "cannot run no-such-program"),
        (
            [PYTHON, "-c", "import main; b = main.Basket(); main.fill(b, b); exit(3)"],
            "failed with exit code 3; --save FILE",
        ),
        ([PYTHON, "-c", "pass"], "ran none of the Python files"),
    ],
)
def test_a_run_that_fails_gives_no_score(shop, command, message):
    with edgewise.open(shop) as graph, pytest.raises(edgewise.EdgewiseError, match=message):
        graph.accuracy(run=command)


def test_the_users_own_sitecustomize_still_runs(shop, tmp_path, monkeypatch):
    write(tmp_path, {"sitecustomize.py": "OWN = True\n"})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    with edgewise.open(shop) as graph:
        script = "import main, sitecustomize; sitecustomize.OWN; main.fill(main.Basket(), set())"
        assert graph.accuracy(run=[PYTHON, "-c", script]).recall == 1


PYTHON_TESTS = {
    "mill.py": "def grind(): sift()\ndef sift(): ...\ndef oil(): ...\ndef hide(): ...\ndef seek(n): eval(n[::-1])()\n",
    "test_grind.py": """
        import unittest, mill
        class Grind(unittest.TestCase):
            @classmethod
            def setUpClass(cls): mill.oil()
            def test(self): mill.grind()
        """,
    "test_sift.py": """
        import unittest, mill
        class Sift(unittest.TestCase):
            def test(self): mill.sift(); mill.seek("edih")
        """,
}


def functions(trace):
    rows = [json.loads(line) for line in trace.read_text().splitlines()]
    return {row["function"]: (row["tests"], [each[0] for each in row["callers"]]) for row in rows if "function" in row}


@pytest.mark.parametrize("runner", ["pytest", "unittest"])
def test_the_answers_are_held_against_the_tests_that_ran(tmp_path, runner):
    with edgewise.open(write(tmp_path / "project", PYTHON_TESTS)) as graph:
        answers = graph.accuracy(run=[PYTHON, "-m", runner], save=tmp_path / "trace").answers
    ran = functions(tmp_path / "trace")
    assert ran["sift"] == (["test_grind.py", "test_sift.py"], ["grind", "test"])
    assert ran["oil"][0] == ["test_grind.py"]
    assert (answers.calls, answers.calls_found, answers.missed_calls) == (2, 1, ("mill.py::seek -> mill.py::hide",))
    assert (answers.tested, answers.test_files, answers.ideal) == (5, 2, 0.6)
    assert answers.safe + len(answers.unsafe_choices) == 5
    assert {*answers.unsafe_choices} <= {"mill.py::hide: test_sift.py"}


def test_a_run_under_node_leaves_the_project_as_it_was(tmp_path):
    files = {
        "mill.mjs": """
            export const sift = (grain) => ({ grain })
            export class Mill {
              grind() { "use strict"; return [1].map(sift), this.#turn() }
              #turn() {}
            }
            function early() {}
            early()
            """,
        "grind.test.mjs": """
            import test from "node:test"
            import { Mill } from "./mill.mjs"
            test("grinds", () => new Mill().grind())
            """,
        "sift.test.mjs": """
            import assert from "node:assert"
            import test from "node:test"
            import { sift } from "./mill.mjs"
            test("sifts", () => assert.equal(sift(1).grain, 1))
            """,
    }
    root = write(tmp_path / "project", files)
    text = (root / "mill.mjs").read_text()
    with edgewise.open(root) as graph:
        graph.index()
    with edgewise.open(root, refresh=False) as graph:
        report = graph.accuracy(run=["node", "--test"], save=tmp_path / "trace")
    ran = functions(tmp_path / "trace")
    assert ran["sift"][0] == ["grind.test.mjs", "sift.test.mjs"]
    assert (ran["#turn"], ran["early"]) == ((["grind.test.mjs"], ["grind"]), ([], []))
    assert (report.recall, report.answers.safe, report.answers.tested) == (1, 3, 3)
    assert (root / "mill.mjs").read_text() == text


def test_a_trace_that_lists_no_functions_still_opens(traced, tmp_path):
    root, trace, done = traced
    calls = [line for line in trace.read_text().splitlines(keepends=True) if '"target_digest"' in line]
    with edgewise.open(root) as graph:
        report = graph.accuracy(truth=write(tmp_path, {"trace": "".join(calls)}) / "trace")
    assert (report.run.named, report.answers) == (json.loads(done.stdout)["run"]["named"], None)


def test_the_share_that_was_judged_stands_beside_the_figure(tmp_path):
    main = "def used(): ...\ndef idle():\n    used()\n    used()\n    used()\nused()\n"
    done = run(write(tmp_path, {"main.py": main}), "accuracy", "--run", "--", PYTHON, "main.py")
    assert "is 1.000, on the 25 % of the call sites" in done.stdout
    assert "only 1 of 4 call sites (25 %) were judged, which is under half" in done.stderr
