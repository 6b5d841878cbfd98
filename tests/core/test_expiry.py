"""An answer goes out of date by name, so an edit asks the server only what it can have changed."""

import shutil

import pytest

import edgewise
from support import edges, write

BASE = """\
from typing import TypeVar

T = TypeVar("T")


def same(x: T) -> T:
    return x


class A:
    def go(self): ...

    def count(self) -> int: ...


class B:
    def go(self): ...


def make() -> A:
    return same(A())
"""
PROJECT = {
    "base.py": BASE,
    "held.py": "from base import make as build\n\nkept = build()\n",
    "far.py": "from held import kept\nfrom base import B, same\n\n"
    "def one():\n    kept.go()\n\ndef two():\n    same(B()).go()\n",
    "counter.py": "from base import A, same\n\ndef f():\n    same(A()).count()\n\ndef g():\n    same(A()).go()\n",
    **{f"use{n}.py": "from base import A, same\n\ndef f():\n    same(A()).go()\n" for n in range(12)},
}


@pytest.fixture(scope="module")
def resolved(tmp_path_factory):
    with edgewise.open(write(tmp_path_factory.mktemp("expiry"), PROJECT)) as graph:
        graph.resolve(all=True)
    return graph.root


@pytest.fixture
def graph(resolved, tmp_path):
    with edgewise.open(shutil.copytree(resolved, tmp_path / "project"), refresh=False) as opened:
        yield opened


def waiting_after(graph, old, new):
    """The work of layer 1, and the definitions and modules whose sites wait for the server."""
    assert old in BASE
    write(graph.root, {"base.py": BASE.replace(old, new)})
    summary = graph.index()
    return (summary.parsed, summary.bound), {edge.source for edge in edges(graph) if edge.pending}


def test_a_function_that_nobody_uses_asks_nothing(graph):
    work, waiting = waiting_after(graph, "class A:", "def extra():\n    pass\n\n\nclass A:")
    assert (work, waiting) == ((1, 1), set())
    assert graph.resolve(all=True).asked == 0
    assert [(edge.line, edge.evidence) for edge in graph.callers("same") if edge.path == "base.py"] == [(25, "ty")]


def test_a_body_asks_only_about_itself(graph):
    assert waiting_after(graph, "return same(A())", "return A()") == ((1, 1), {"base.py::make"})


def test_a_parameter_asks_only_about_the_functions_that_call_the_method(graph):
    work, waiting = waiting_after(graph, "count(self)", "count(self, start=0)")
    assert (work, waiting) == ((1, 1), {"base.py::A.count", "counter.py::f"})
    assert graph.resolve(all=True).asked == 4


def test_a_parameter_binds_again_only_the_guesses_whose_arguments_it_lets_in(tmp_path):
    calls = {"none.py": "", "one.py": "1", "two.py": "1, 2"}
    files = {name: f"def f(thing):\n    thing.count({given})\n" for name, given in calls.items()}
    with edgewise.open(write(tmp_path, files | {"base.py": BASE})) as graph:
        graph.index()
        before = {edge.path: edge.confidence for edge in edges(graph) if edge.name == "count"}
        write(tmp_path, {"base.py": BASE.replace("count(self)", "count(self, start=0)")})
        assert graph.index().bound == 2
        after = {edge.path: edge.confidence for edge in edges(graph) if edge.name == "count"}
        assert [path for path in calls if after[path] != before[path]] == ["one.py"]


def test_a_result_is_followed_through_aliases_and_variables(graph):
    _, waiting = waiting_after(graph, "make() -> A", "make() -> B")
    assert waiting == {"base.py::make", "held.py", "far.py", "far.py::one"}
    graph.resolve(all=True)
    assert [edge.line for edge in graph.callers("B.go")] == [5, 8]


@pytest.mark.parametrize(
    ("old", "new"),
    [("import TypeVar", "import Any, TypeVar"), ("class B:\n", "class B:\n    def __getattr__(self, name): ...\n")],
)
def test_imports_and_special_methods_fall_back_on_the_importers(graph, old, new):
    _, waiting = waiting_after(graph, old, new)
    assert {source.partition("::")[0] for source in waiting} == set(PROJECT)


def test_a_doc_comment_belongs_to_its_new_function(tmp_path):
    files = {
        "go.mod": "module example.com/m\n\ngo 1.21\n",
        "a.go": "package main\n\nfunc first() {}\n",
        "b.go": "package main\n\nfunc main() {\n\tfirst()\n}\n",
    }
    with edgewise.open(write(tmp_path, files)) as graph:
        assert graph.resolve(all=True).asked
        write(tmp_path, {"a.go": files["a.go"] + "\n// second does nothing.\nfunc second() {}\n"})
        assert graph.resolve(all=True).asked == 0
