"""Past a limit comes a quick, clear skip, and the rest of the run is whole."""

import os
import signal

import psutil
import pytest

import edgewise
from support import built, run, write

GOOD = {"good.py": "def f(): ...\nf()\n"}


def skipped_in(root, **options):
    with edgewise.open(root, **options) as graph:
        graph.index(jobs=1)
        assert len(graph.callers("good.f")) == 1
        return {note.path: note.reason for note in graph.status().skipped}


def test_sizes_and_depths(tmp_path):
    files = {
        "sum.py": "x = " + " + ".join(["a"] * 100_000),
        "nested.py": "x = " + "[" * 50_000 + "]" * 50_000,
        "long_chain.py": "x = " + " + ".join(["len('')"] * 2000),
        "large.py": "# " + "x" * 2**20,
        "packed.py": "a=1;b=len(c);" * 3000,
        "bundle.js": "function a(b){return/\"/.test(b)?'é':c(b)}" * 500,
        "embedded.py": 'SCRIPT = "' + "function a(b){return c(b);}" * 500 + '"',
        "edgewise.toml": "max_file_megabytes = 1",
    }
    assert skipped_in(write(tmp_path, GOOD | files)) == {
        "bundle.js": "minified",
        "large.py": "larger than 1 MB (max_file_megabytes)",
        "nested.py": "nested too deeply (max_nesting)",
        "packed.py": "minified",
        "sum.py": "nested too deeply (max_nesting)",
    }
    write(tmp_path, {"edgewise.toml": None})
    assert "large.py" not in skipped_in(tmp_path)


@pytest.mark.parametrize(
    ("fault", "reason"), [(signal.SIGSTOP, "took longer than 4 s (file_seconds)"), (signal.SIGSEGV, "by signal 11")]
)
def test_a_worker_that_hangs_or_crashes_costs_one_file_until_the_next_run(tmp_path, fault, reason):
    files = {f"a{number:02}.py": "x = 1\n" for number in range(20)}
    root = write(tmp_path, GOOD | files | {"edgewise.toml": "file_seconds = 4"})

    def strike(step, done, total):
        if (step, done) == ("Parsing", 1):
            [worker] = [child for child in psutil.Process().children() if "indexing.worker" in str(child.cmdline())]
            os.kill(worker.pid, fault)

    [found] = skipped_in(root, progress=strike).values()
    assert reason in found
    assert skipped_in(root) == {}


def flask_pages(word):
    page = "from app import app\n\n@app.get('/{}{}')\ndef page(): ...\n"
    pages = {f"page{number}.py": page.format(word, number) for number in range(160)}
    return pages | {"app.py": "import flask\n\napp = flask.Flask(__name__)\n"}


def test_routes_are_not_lost_to_a_killed_worker_or_an_interrupted_run(tmp_path):
    def kill_worker(step, done, total):
        if (step, done) == ("Following frameworks", 1):
            [worker] = [child for child in psutil.Process().children() if "indexing.worker" in str(child.cmdline())]
            worker.kill()

    def interrupt(step, done, total):
        if step == "Following frameworks":
            raise KeyboardInterrupt

    with edgewise.open(write(tmp_path, flask_pages("old")), progress=kill_worker) as graph:
        assert graph.index(jobs=1).warnings
    with edgewise.open(tmp_path) as graph:
        assert (graph.index().warnings, graph.routes("/old").total) == ((), 160)
    with (
        edgewise.open(write(tmp_path, flask_pages("new")), progress=interrupt) as graph,
        pytest.raises(KeyboardInterrupt),
    ):
        graph.index()
    with edgewise.open(tmp_path) as graph:
        graph.index()
        assert (graph.routes("/old").total, graph.routes("/new").total) == (0, 160)


def test_cycles_and_long_chains_end(tmp_path):
    files = {
        "a.py": "from b import *\nfrom b import B, g\nclass A(B):\n    def f(self):\n        self.h()\ng()\nx = x()\n",
        "b.py": "from a import *\nfrom a import A, g\nclass B(A):\n    def f(self):\n        return self.f().f()\n",
        "chain.py": "class C0:\n    def m(self): ...\n"
        + "".join(f"class C{n + 1}(C{n}): ...\n" for n in range(400))
        + "C400().m()\nC20().m()\n",
    }
    summary, found = built(write(tmp_path, files), layer=1)
    assert summary.warnings == ()
    assert [edge.outcome for edge in found if (edge.kind, edge.name) == ("call", "g")] == ["unresolved"]
    assert [edge.target for edge in found if edge.name == "m"][-1] == "chain.py::C0.m"
    with edgewise.open(tmp_path) as graph:
        assert [edge.source for edge in graph.implementations("a.A")] == ["b.py::B"]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    root = write(tmp_path_factory.mktemp("sql"), GOOD | {"edgewise.toml": "sql_seconds = 1\nsql_megabytes = 64"})
    with edgewise.open(root) as graph:
        graph.index()
        yield graph


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("DELETE FROM edge_rows", "one statement that reads"),
        ("SELECT 1; SELECT 2", "one statement that reads"),
        ("", "one statement that reads"),
        ("COPY edges TO '{root}/out.csv'", "one statement that reads"),
        ("EXPLAIN ANALYZE COPY edges TO '{root}/out.csv'", "only the index"),
        ("ATTACH '{root}/other.db'", "one statement that reads"),
        ("SET enable_external_access = true", "one statement that reads"),
        ("SELECT * FROM read_text('{root}/good.py')", "only the index"),
        ("SELECT * FROM glob('{root}/*')", "only the index"),
        ("SELECT nothing FROM edges", "nothing"),
        ("SELECT sum(hash(range)) FROM range(1e13::BIGINT)", "sql_seconds"),
        ("SELECT list(range) FROM range(1e9::BIGINT)", "sql_megabytes"),
    ],
)
def test_sql_can_only_read_the_index(small, query, message):
    with pytest.raises(edgewise.EdgewiseError, match=message):
        small.sql(query.format(root=small.root))
    assert sorted(path.name for path in small.root.iterdir()) == [".edgewise", "edgewise.toml", "good.py"]
    assert small.sql("SELECT count(*) FROM edges").results == ((1,),)


def test_sql_says_what_it_cut_and_keeps_text_as_text(small):
    done = run(small.root, "sql", "SELECT range, chr(27) || '[2J' AS escape FROM range(7)", "--limit", "2")
    assert "2 of 7 rows" in done.stdout
    assert "\x1b" not in done.stdout


def test_a_large_graph_gives_the_same_answers_without_joining_all_its_symbols(tmp_path, monkeypatch):
    files = {
        "base.py": "import os\nclass Base:\n    def run(self):\n        return os.getcwd(), missing()\n",
        "user.py": "from base import Base\nclass Sub(Base):\n    def run(self): ...\ndef use(one: Base): one.run()\n",
    }

    def answers():
        with edgewise.open(tmp_path) as graph:
            graph.index()
            asked = graph.callers("Sub.run"), graph.callees("Base.run", min_confidence=0), graph.references("base.py")
            return [list(each) for each in (*asked, graph.implementations("Base"), graph.path("use", "Base.run"))]

    write(tmp_path, files)
    usual = answers()
    monkeypatch.setattr("edgewise.query.reader._MOST_LOADED_ROWS", 0)
    assert answers() == usual
    assert all(usual)
    assert [(edge.target_path, edge.target_line) for edge in usual[0]] == [("user.py", 3)]


def test_a_graph_that_is_too_large_to_choose_tests_gives_them_all_and_says_so(tmp_path, monkeypatch):
    files = {
        "a.py": "def f(): ...\n",
        "test_a.py": "import a\ndef test_f(): a.f()\n",
        "test_b.py": "def test_g(): ...\n",
    }
    with edgewise.open(write(tmp_path, files)) as graph:
        graph.index()
        assert graph.impact("f").tests == ("test_a.py",)
        monkeypatch.setattr("edgewise.query.change.selection.choosing._MOST_SYMBOLS", 1)
        impact = graph.impact("f")
    assert impact.tests == ("test_a.py", "test_b.py")
    assert "too large" in impact.widened[0]
