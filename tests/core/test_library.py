"""The records, and the commands that build and explain."""

import json
import os
import pty
import subprocess

import pytest

import edgewise
from support import EDGEWISE, run, run_json, write

SHOP = {
    "src/shop/__init__.py": "",
    "src/shop/cart.py": '''
        """Carts."""
        from dataclasses import dataclass, field
        LIMIT = 3

        class Basket:
            def save(self, *, force=False): ...

        class Cart(Basket):
            """A cart.

            It has wheels.
            """
            def __init__(self):
                self.items = []

            @staticmethod
            def add(
                item: str,  # what to add
                count: int = 1,
            ) -> None:
                pass

            def save(self, **options):
                super().save(force=True, **options)

        def twice(): ...
        def twice(): ...

        @dataclass
        class Line:
            item: str
            notes: list = field(default_factory=list)
    ''',
    "main.py": "import requests\nfrom shop.cart import Cart\nclass Trolley(Cart): ...\nTrolley()\nrequests.get('x')\n",
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    with edgewise.open(write(tmp_path_factory.mktemp("shop"), SHOP)) as opened:
        opened.resolve()
        yield opened


def test_symbols(graph):
    path = "src/shop/cart.py"
    signature = "def add(item: str, count: int = 1) -> None"
    assert graph.symbol("Cart.add") == edgewise.Symbol(
        f"{path}::Cart.add",
        "add",
        "shop.cart.Cart.add",
        "method",
        "python",
        path,
        17,
        9,
        21,
        f"{path}::Cart",
        signature,
        None,
        ("builtins.staticmethod",),
    )
    assert graph.symbol("Cart").doc == "A cart.\n\nIt has wheels."
    assert (graph.symbol(path).qualified_name, graph.symbol(path).doc) == ("shop.cart", "Carts.")
    listed = dict(graph.sql(f"SELECT replace(id, '{path}::', ''), kind FROM symbols WHERE path = '{path}'"))
    assert listed.items() >= {"LIMIT": "constant", "Cart.items": "field", "twice#2": "function", path: "module"}.items()


def test_a_dataclass_has_the_parameters_of_its_fields(graph):
    [(parameters,)] = graph.sql("SELECT parameters FROM symbol_rows WHERE name = 'Line'")
    assert json.loads(parameters) == [["item", "either", False], ["notes", "either", True]]


def test_an_external_target_has_its_qualified_name(graph):
    [edge] = graph.explain("main.py:5")
    assert (edge.target, edge.target_path, edge.outcome, edge.source) == ("requests.get", None, "external", "main.py")


def test_a_constructor_is_called_through_the_classes_that_inherit_it(graph):
    assert [(edge.line, edge.name) for edge in graph.callers("Cart.__init__")] == [(4, "Trolley")]


def test_explaining_a_super_call(graph):
    text = run(graph.root, "resolve", "src/shop/cart.py:24:18").stdout
    assert "call -> src/shop/cart.py::Basket.save at src/shop/cart.py:6" in text
    assert "the call passes 0 positional arguments, force= and a spread" in text
    assert "builtins.super" not in text
    assert "Nothing at main.py:3:1 " in run(graph.root, "resolve", "main.py:3:1").stdout
    assert "has lines 1 to 5" in run(graph.root, "resolve", "main.py:99", code=2).stderr
    assert "src/shop/cart.py" in run(graph.root, "resolve", "elsewhere/cart.py:1", code=2).stderr


def test_the_summary_and_the_status_agree_with_the_views(graph):
    summary, status = run_json(graph.root, "resolve"), run_json(graph.root, "status")
    [(symbols, edges)] = graph.sql(
        "SELECT (SELECT count(*) FROM symbols), count(*) FROM edges WHERE kind != 'dispatch'"
    )
    assert (summary["files"], summary["symbols"], summary["edges"]) == (3, symbols, edges)
    assert sum(summary["outcomes"].values()) == sum(summary["resolutions"].values()) == edges
    [python] = status["results"]
    assert (python["language"], python["server"], python["edges"], status["fresh"]) == ("python", "ty", edges, True)


def test_progress_shows_on_a_terminal_and_not_in_a_pipe(tmp_path):
    root = write(tmp_path, SHOP)
    assert run(root, "resolve").stderr == ""
    screen, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm"}
    subprocess.run([EDGEWISE, "index", "--rebuild"], cwd=root, stderr=terminal, env=environment, check=True)
    assert b"Parsing" in os.read(screen, 100_000)
    os.close(screen)
    os.close(terminal)


def test_an_empty_folder_says_so(tmp_path):
    assert "holds no source file" in run(tmp_path, "resolve").stderr
