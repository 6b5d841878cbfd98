"""The real Python servers."""

import os
import venv

import pytest

import edgewise
from support import built, edges, run_json, write

GENERIC = {
    "shop.py": """
        from typing import Generic, TypeVar
        T = TypeVar("T")
        class Cart:
            def total(self): ...
        class Bill:
            def total(self): ...
        class Box(Generic[T]):
            def take(self) -> T: ...
    """,
    "main.py": """
        from shop import Bill, Box, Cart
        def pay(box: Box[Cart]):
            return "🛒🛒", box.take().total()
    """,
}


def total_of(found):
    return [(edge.target, edge.resolution, edge.evidence) for edge in found if edge.name == "total"]


def test_each_server_corrects_layer_1_and_a_change_of_server_asks_again(tmp_path):
    with edgewise.open(write(tmp_path, GENERIC)) as graph:
        graph.index()
        assert len(total_of(edges(graph))) == 2
        assert not any(edge.pending for edge in edges(graph))
        for server in ("basedpyright", "ty"):
            assert graph.resolve(servers=[server]).warnings == ()
            assert total_of(edges(graph)) == [("shop.py::Cart.total", "type_resolved", server)]


def test_all_asks_about_what_layer_1_has_settled_too(tmp_path):
    root = write(tmp_path, GENERIC | {"plain.py": "def f(): ...\nf()\n"})
    with edgewise.open(root) as graph:
        graph.resolve()
        usual = edges(graph)
        [before] = graph.callers("plain.f")
        graph.resolve(all=True)
        [after] = graph.callers("plain.f")
        assert (before.resolution, after.resolution) == ("syntactic", "type_resolved")
        assert after.confidence >= before.confidence
        graph.resolve()
        assert edges(graph) == usual


UNTYPED = {
    "shop.py": """
        class Cart:
            def total(self): ...
        class Bill:
            def total(self): ...
        def first(things):
            return things[0]
    """,
    "main.py": """
        from shop import Bill, Cart, first
        open(__file__ + ".ran", "w")
        first([Bill()])
        first([Cart()]).total()
    """,
}


def test_ty_is_spared_untyped_receivers_unless_a_test_may_narrow_them(tmp_path):
    code = """from typing import TypeGuard
class A:
    def run(self): ...
class B:
    def run(self): ...
def is_b(value) -> TypeGuard[B]: ...
def plain(one, other):
    one.run()
    other.part().run()
def guarded(one):
    if is_b(one):
        one.run()
"""
    with edgewise.open(write(tmp_path, {"a.py": code})) as graph:
        summary = graph.resolve()
        assert (summary.asked, summary.pending) == (1, 0)
        assert [(edge.line, edge.evidence) for edge in graph.callers("B.run", min_confidence=0.9)] == [(12, "ty")]
        # The one answer is kept, and the sites that were spared are asked about now.
        assert 1 + graph.resolve(all=True).asked == graph.resolve(all=True, rebuild=True).asked > 3


def test_ty_is_asked_about_a_member_that_only_a_subclass_has_unless_the_class_is_exact(tmp_path):
    code = """
        from typing import Self
        class Base:
            @classmethod
            def make(cls) -> Self: ...
            def use(self):
                self.extra()
        class Special(Base):
            def extra(self): ...
            @classmethod
            def make(cls) -> Self:
                super().make().extra()
    """
    with edgewise.open(write(tmp_path, {"a.py": code})) as graph:
        assert graph.resolve().asked == 1
        assert [edge.source for edge in graph.callers("extra", min_confidence=0.9)] == ["a.py::Special.make"]


@pytest.mark.parametrize("is_installed", [False, True])
def test_ty_is_asked_about_what_a_library_hands_out_only_if_it_finds_the_library(tmp_path, is_installed):
    models = """
        from shelfware import Manager, Model
        class Book(Model):
            objects = Manager()
        class Queue:
            def first(self): ...
            def refresh(self): ...
    """
    main = """
        from models import Book
        def use():
            books = [Book.objects.first()]
            books[0].refresh()
    """
    root = write(tmp_path, {"models.py": models, "main.py": main, "requirements.txt": "shelfware\n"})
    venv.create(root / ".venv")
    if is_installed:
        library = "class Model:\n    def refresh(self): ...\nclass Manager:\n    def first(self) -> Model: ...\n"
        write(next(root.glob(".venv/lib/*/site-packages")), {"shelfware.py": library})
    with edgewise.open(root) as graph:
        summary, usual = graph.resolve(), edges(graph)
        assert (summary.asked, summary.pending) == (2 * is_installed, 0)
        outcomes = graph.sql("SELECT DISTINCT outcome FROM edges WHERE kind = 'call' AND path = 'main.py'")
        assert list(outcomes) == [("external" if is_installed else "ambiguous",)]
        assert any("not installed (shelfware)" in warning for warning in summary.warnings) != is_installed
        graph.resolve(all=True, rebuild=True)
        assert [e for e in edges(graph) if e.kind == "call" and e.path == "main.py"] == [
            e for e in usual if e.kind == "call" and e.path == "main.py"
        ]


def test_jedi_gives_a_second_opinion_without_running_the_project(tmp_path):
    root = write(tmp_path, UNTYPED)
    expected = [("shop.py::Cart.total", "type_resolved", "jedi")]
    with edgewise.open(root) as graph:
        graph.resolve()
        usual = edges(graph)
        assert {resolution for _, resolution, _ in total_of(usual)} == {"syntactic"}
        assert total_of(graph.explain("main.py:4")) == expected
        assert edges(graph) == usual
        assert graph.resolve(deep=True).warnings == ()
        assert total_of(edges(graph)) == expected
        assert graph.resolve(deep=True).asked == 0
        graph.resolve()
        assert edges(graph) == usual
    assert not list(root.glob("*.ran"))


@pytest.mark.parametrize("server", ["ty", "basedpyright"])
def test_nothing_of_the_project_runs_or_is_written_to(tmp_path, server, monkeypatch):
    root, marker = write(tmp_path / "project", GENERIC), tmp_path / "ran"
    venv.create(root / ".venv")
    touch = f"import os; open({str(marker)!r}, 'w')\n"
    script = f"#!/bin/sh\ntouch '{marker}'\n"
    (root / ".venv/bin/python").unlink()
    write(root, {".venv/bin/python": script, "bin/ty": script, "bin/node": script, "bin/uv": script})
    write(root, {f"{name}.py": touch for name in ("sitecustomize", "setup", "conftest", "msgspec", "json", "gi")})
    write(
        root, {"pyrightconfig.json": '{"venvPath": ".", "venv": ".venv"}', "ty.toml": "[environment]\npython = '.venv'"}
    )
    write(next(root.glob(".venv/lib/*/site-packages")), {"marker.pth": touch})
    for program in (root / ".venv/bin/python", *(root / "bin").iterdir()):
        program.chmod(0o755)
    monkeypatch.setenv("PATH", os.pathsep.join([str(root / "bin"), ".", os.environ["PATH"]]))
    before = set(root.rglob("*"))
    assert run_json(root, "resolve", "--deep", "--server", server)["complete"]
    assert not marker.exists()
    assert {path.relative_to(root).parts[0] for path in set(root.rglob("*")) - before} == {".edgewise"}


def test_a_broken_project_file_does_not_blind_the_server(tmp_path):
    summary, found = built(write(tmp_path, GENERIC | {"pyproject.toml": "[project\nname ="}))
    assert summary.warnings == ("pyproject.toml cannot be parsed, so imports may be taken for a library's",)
    assert total_of(found) == [("shop.py::Cart.total", "type_resolved", "ty")]


def test_another_checkout_on_the_python_path_does_not_take_the_imports(tmp_path, monkeypatch):
    elsewhere = [str(write(tmp_path / "other", GENERIC)), *filter(None, [os.environ.get("PYTHONPATH")])]
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(elsewhere))
    assert total_of(built(write(tmp_path / "own", GENERIC))[1]) == [("shop.py::Cart.total", "type_resolved", "ty")]


def test_a_list_that_other_code_fills_leaves_its_calls_open_to_other_targets(tmp_path):
    files = {
        "stack.py": """
            class Strip:
                def process(self): ...
            class Stack:
                def __init__(self):
                    self.filters = []
                    self.filters.append(Strip())
                def run(self):
                    for each in self.filters:
                        each.process()
        """,
        "indent.py": """
            class Indent:
                def process(self): ...
            def enable(stack):
                stack.filters.append(Indent())
        """,
    }
    with edgewise.open(write(tmp_path, files)) as graph:
        for build in (graph.index, graph.resolve):
            build()
            assert len(graph.callers("Strip.process")) == 1
            assert graph.callers("Indent.process").unresolved == 1


def test_overrides_are_sure_only_where_the_type_of_the_receiver_is_known(tmp_path):
    code = """
        from typing import Generic, TypeVar
        T = TypeVar("T")
        class Base:
            def save(self): ...
        class Plain(Base): ...
        class Special(Base):
            def save(self): ...
        class Box(Generic[T]):
            def take(self) -> T: ...
        def known(one: Base):
            one.save()
        def unknown(box: Box[Plain]):
            box.take().save()
    """
    with edgewise.open(write(tmp_path, {"a.py": code})) as graph:
        graph.resolve()
        sure = {edge.source: edge.confidence >= 0.9 for edge in graph.callers("Special.save")}
    assert sure == {"a.py::known": True, "a.py::unknown": False}
