"""Files as people really save them give the graph of clean ones."""

import dataclasses
import json
import os

import pytest

import edgewise
from edgewise.workspace.source import Source, UnreadableError
from support import built, run_json, write

LIBRARY = '''# -*- coding: latin-1 -*-
from typing import Generic, TypeVar
T = TypeVar("T")
class Café:
    """Sert le café.

    Très chaud.
    """
    def verse(self): ...
class Thé:
    def verse(self): ...
class Plateau(Generic[T]):
    def prends(self) -> T: ...
def déjà(p: "Plateau[Thé]"): return "é", p.prends().verse()
'''
USER = """# -*- coding: latin-1 -*-
from lib import Café, Plateau

def sers(p: Plateau[Café]):
    return "àéî", p.prends().verse()
"""
SAVINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-without-mark": lambda text: text.encode("utf-16-be"),
    "latin-1": lambda text: text.encode("latin-1"),
    "form-feed": lambda text: text.replace("\n\ndef", "\n\f\ndef").encode(),
    "no-last-newline": lambda text: text.rstrip().encode(),
}


def graph_of(root):
    summary, found = built(root)
    assert summary.warnings == ()
    with edgewise.open(root) as graph:
        return found, graph.sql("SELECT * FROM symbols ORDER BY id").results


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    found, symbols = graph_of(write(tmp_path_factory.mktemp("clean"), {"lib.py": LIBRARY, "user.py": USER}))
    assert [(e.path, e.line, e.column, e.target, e.resolution) for e in found if e.name == "verse"] == [
        ("lib.py", 14, 53, "lib.py::Thé.verse", "type_resolved"),
        ("user.py", 5, 30, "lib.py::Café.verse", "type_resolved"),
    ]
    return found, symbols


@pytest.mark.parametrize("saving", SAVINGS)
def test_the_graph_is_the_same(tmp_path, clean, saving):
    save = SAVINGS[saving]
    assert graph_of(write(tmp_path, {"lib.py": save(LIBRARY), "user.py": save(USER)})) == clean


@pytest.mark.parametrize(
    ("encoding", "code"),
    [
        ("shift_jis", "# この関数は価格を計算します\ndef price(): ...\n# 価格の表示機能\nprice()\n"),
        ("cp1251", "# Считает цену товара\ndef цена(): ...\n\nprint(цена())\n"),
        ("cp1252", "# It\u2019s in €\ndef größe(): ...\n\ngröße()\n"),
        ("cp857", "# coding: cp857\ndef ağ(): ...\n\nağ()\n"),
    ],
)
def test_other_encodings(encoding, code):
    assert Source("a.py", code.encode(encoding)).text == code


def test_code_wherever_people_keep_it(tmp_path):
    cells = [
        {"cell_type": "markdown", "source": ['Call `sers(1)` with "source": [\n']},
        {"source": ["%%bash\n", "sers 1"], "cell_type": "code"},
        {
            "cell_type": "code",
            "outputs": [{"source": ["sers(0)"], "text": ["sers(0)\n"]}],
            "source": ["!pip install x\n", "from user import Café, Plateau\n", "if 1:\n", "    %cd ..\n", "n = !ls"],
        },
        {"cell_type": "code", "source": ["def f(p: Plateau[Café]):\n", "    %timeit -n 3 p.prends().verse()"]},
    ]
    notebook = json.dumps({"cells": cells, "nbformat": 4}, indent=1)
    script = USER.replace("# -*- coding: latin-1 -*-", "#!/usr/bin/env -S python3.12 -u")
    files = {"lib.py": LIBRARY, "user.py": USER, "LOUD.PY": USER, "serve": script, "study.ipynb": notebook}
    summary, found = built(write(tmp_path, files | {"NOTES": "sers(1)\n"}))
    line = notebook[: notebook.index("%timeit")].count("\n") + 1
    assert summary.warnings == ()
    assert [(e.path, e.line, e.resolution) for e in found if e.target == "lib.py::Café.verse"] == [
        (path, at, "type_resolved")
        for path, at in (("LOUD.PY", 5), ("serve", 5), ("study.ipynb", line), ("user.py", 5))
    ]
    assert not [edge for edge in found if edge.name == "sers"]
    assert run_json(tmp_path, "status")["partial"] == []


def test_a_notebook_on_one_line_or_broken():
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": "a()\nb()"}] * 2}).encode()
    assert Source("n.ipynb", notebook).text == "a()\nb()\na()\nb()\n"
    with pytest.raises(UnreadableError, match="not a notebook"):
        Source("n.ipynb", notebook[:-9])


def test_tabs_and_emoji_count_as_one_column_each(tmp_path):
    user = USER.replace("    return", "\treturn").replace("àéî", "🍰🍰🍰")
    _, found = built(write(tmp_path, {"lib.py": LIBRARY.encode(), "user.py": user.encode()}))
    assert [(e.column, e.target) for e in found if (e.path, e.name) == ("user.py", "verse")] == [
        (27, "lib.py::Café.verse")
    ]


@pytest.mark.parametrize("folder", ["old toys", "shelf #3", "100%20 it's", "größe 日本"])
def test_odd_folder_names(tmp_path, clean, folder):
    files = {f"{folder}/lib.py": LIBRARY, f"{folder}/user.py": USER, f"{folder}/pyproject.toml": ""}
    found, _ = graph_of(write(tmp_path / folder, files))

    def moved(value):
        return value.removeprefix(f"{folder}/") if isinstance(value, str) else value

    assert [edgewise.Edge(*map(moved, dataclasses.astuple(edge))) for edge in found] == clean[0]


def test_syntax_that_is_newer_than_the_grammar_is_read_whole(tmp_path):
    code = """
        class Entity: ...
        class Store[
            T: Entity = Entity,  # a = b
            U = dict[str, int], *Ts = *tuple[int, ...], **P = [int],
        ]:
            def add[V = int](self, name):
                try:
                    print(t"{self.add(name)}")
                except KeyError, ValueError:
                    pass
        type Alias[T = Entity] = list[T]
    """
    _, found = built(write(tmp_path, {"a.py": code}), layer=1)
    assert [(edge.source, edge.target) for edge in found if edge.name == "add"] == [("a.py::Store.add",) * 2]
    assert [edge.line for edge in found if edge.kind == "type_ref" and edge.name == "Entity"] == [3, 3, 11]
    assert run_json(tmp_path, "find", "Store.add")["results"][0]["signature"] == "def add[V = int](self, name)"
    assert run_json(tmp_path, "status")["partial"] == []


@pytest.mark.parametrize(
    "broken",
    [
        "    total = helper(1, [2,",
        "    total = 'never closed",
        "    if total\n        helper()",
        "    total = ) helper",
        "    def (:",
        "<<<<<<< HEAD\n    helper()\n=======\n    pass\n>>>>>>> other",
    ],
)
def test_a_syntax_error_costs_only_the_broken_part(tmp_path, broken):
    head, tail = "def helper(): ...\ndef unfinished():\n", "\nclass Later:\n    def run(self):\n        helper()\n"
    _, found = built(write(tmp_path, {"a.py": head + broken + tail}), layer=1)
    assert ("a.py::Later.run", "a.py::helper") in {(edge.source, edge.target) for edge in found}
    [note] = run_json(tmp_path, "status")["partial"]
    assert note["path"] == "a.py"
    assert note["reason"].startswith("syntax error at line")


def test_what_cannot_be_read_is_reported_and_the_run_goes_on(tmp_path):
    secret = write(tmp_path / "elsewhere", {"secret.py": "def hidden(): ...\n"})
    root = write(
        tmp_path / "project", {"good.py": "def f(): ...\n", "image.py": bytes(range(256)) * 9, "empty.py": b""}
    )
    os.mkfifo(root / "pipe.py")
    links = {"gone.py": "nowhere.py", "a.py": "b.py", "b.py": "a.py", "up": ".", "twin.py": "good.py"}
    for name, target in (links | {"out.py": secret / "secret.py", "outside": secret}).items():
        (root / name).symlink_to(target)
    (root / os.fsdecode(b"caf\xe9.py")).write_text("")
    with edgewise.open(root) as graph:
        assert "2 files, among them caf" in graph.resolve().warnings[0]
        assert {note.path: note.reason for note in graph.status().skipped} == {
            "a.py": "link loop",
            "b.py": "link loop",
            "up": "link loop",
            "gone.py": "dangling link",
            "twin.py": "link to good.py",
            "out.py": "link out of the root",
            "outside": "link out of the root",
            "pipe.py": "not a regular file",
            "image.py": "binary file",
            "caf\\xe9.py": "its name is not valid UTF-8",
        }
        assert [row[0] for row in graph.sql("SELECT id FROM symbols ORDER BY 1")] == [
            "empty.py",
            "good.py",
            "good.py::f",
        ]
