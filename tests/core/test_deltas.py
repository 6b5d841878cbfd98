"""An edit is published as a delta over the last whole graph, and nobody can tell the difference."""

import shutil

import duckdb
import pytest

import edgewise
from edgewise.store.dispatch import Derivation, Hierarchy
from support import write

PROJECT = {
    "base.py": "class Base:\n    def run(self): ...\n",
    "left.py": "from base import Base\nclass Left(Base): ...\n",
    "right.py": "from base import Base\nclass Right(Base):\n    def run(self): ...\n",
    "both.py": "from left import Left\nfrom right import Right\nclass Both(Left): ...\n",
    "main.py": "from base import Base\nfrom left import Left\ndef go(left: Left):\n    left.run()\n",
    **{f"padding{number}.py": "" for number in range(20)},
}
EDITS = [
    # Now a Left can be a Right, though no method and no call has changed.
    {"both.py": PROJECT["both.py"].replace("Both(Left)", "Both(Left, Right)")},
    {"main.py": PROJECT["main.py"] + "def again(base: Base):\n    base.run()\n"},
    {"new.py": "from right import Right\nclass New(Right):\n    def run(self): ...\n", "blob.py": b"\0\1\2\0"},
    {"both.py": PROJECT["both.py"]},
    {"new.py": None, "blob.py": None},
    {f"padding{number}.py": "x = 1\n" for number in range(5)},
    {"right.py": "class Right:\n    def run(self): ...\n"},
]
TABLES = ("edges", "symbols", "dispatch_rows", "file_rows", "skipped_rows")


def contents(execute):
    return {table: sorted(map(repr, execute(f"SELECT * FROM {table}"))) for table in TABLES}


def test_deltas_and_their_merges_equal_clean_builds(tmp_path):
    root, kinds = write(tmp_path / "project", PROJECT), []
    with edgewise.open(root) as graph:
        graph.index()
        [base] = root.glob(".edgewise/*.duckdb")
        for number, edit in enumerate(EDITS):
            write(root, edit)
            summary = graph.index()
            kinds.append((base.exists(), len(list(root.glob(".edgewise/delta-*")))))
            copy = shutil.copytree(root, tmp_path / str(number), ignore=shutil.ignore_patterns(".edgewise"))
            with edgewise.open(copy) as clean:
                built, expected = clean.index(), contents(clean.sql)
            assert contents(graph.sql) == expected, edit
            assert (summary.files, summary.symbols, summary.outcomes) == (built.files, built.symbols, built.outcomes)
            alone = shutil.copy(graph.status().database, tmp_path / f"alone{number}.duckdb")
            with duckdb.connect(alone, read_only=True) as client:
                assert contents(lambda query: client.execute(query).fetchall()) == expected
            if number == 0:
                assert [edge.path for edge in graph.callers("Right.run")] == ["main.py"]
    assert kinds == [(True, 1)] * 5 + [(False, 0), (False, 1)]


@pytest.mark.parametrize("pattern", ["delta-*", "index-*"])
def test_the_loss_of_a_delta_or_its_base_is_mended(tmp_path, pattern):
    with edgewise.open(write(tmp_path, PROJECT)) as graph:
        graph.index()
        write(tmp_path, EDITS[0])
        graph.index()
    next((tmp_path / ".edgewise").glob(pattern)).unlink()
    with edgewise.open(tmp_path) as graph:
        answer = graph.callers("Right.run")
    assert (len(answer), "built again" in answer.warnings[0]) == (1, True)


@pytest.mark.parametrize("name", ["what?", "it's [a] *b* %41 #c", "naïve \\ dir"])
def test_any_character_may_be_in_the_root(tmp_path, name):
    with edgewise.open(write(tmp_path / name, PROJECT)) as graph:
        graph.index()
        write(graph.root, EDITS[0])
        assert len(graph.callers("Right.run")) == 1
        assert graph.status().warnings == ()
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_receiver_gets_only_the_overrides_that_it_can_have():
    types = [Derivation(False, "Base", name, 1.0) for name in ("A", "B")] + [Derivation(False, "B", "C", 1.0)]
    methods = [Derivation(True, "Base.m", "A.m", 0.99), Derivation(True, "Base.m", "B.m", 0.6)]
    methods.append(Derivation(True, "B.m", "C.m", 0.9))
    owners = {f"{name}.m": name for name in ("Base", "A", "B", "C")}
    rows = Hierarchy(types + methods).dispatch([("Base.m", "C"), ("Base.m", "")], owners)
    assert sorted(row[1:] for row in rows) == [
        *[("", "A.m", 0.85), ("", "B.m", 0.6), ("", "C.m", 0.6)],
        *[("C", "B.m", 0.6), ("C", "C.m", 0.6)],
    ]
