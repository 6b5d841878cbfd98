import pytest

import edgewise
from support import run, write

FILES = {
    "pyproject.toml": '[project.scripts]\nrun = "lib:launch"\n',
    "templates/page.html": "{{ card.caption }}",
    "other.py": "def twin(): ...\ntwin()\n",
    "tests/test_lib.py": "def test_it(): ...\n",
    "lib.py": '''
        import json
        from somewhere import route

        __all__ = ["public"]
        SPARE = 1
        READ = 2


        def dead():
            """Nothing calls dead or twin."""


        # recursive is never called
        def recursive():
            return recursive() + READ


        def twin(): ...
        def public(): ...
        def launch(): ...
        def by_string(): ...
        def passed(): ...


        @route("/")
        def view(): ...


        class DeadClass:
            def first(self):
                return self.second()

            def second(self): ...


        class Encoder(json.JSONEncoder):
            def default(self, value): ...


        class Card:
            def __len__(self): ...
            def caption(self): ...
            def guessed(self): ...
            def visit_name(self): ...
            def idle(self): ...


        class Plugin: ...
        class Found(Plugin): ...


        def start(thing, kind):
            thing.guessed()
            getattr(thing, "visit_" + kind)
            return Card(), Encoder, passed, "lib.by_string", Plugin.__subclasses__()


        start(input(), "")
    ''',
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    with edgewise.open(write(tmp_path_factory.mktemp("unused"), FILES)) as graph:
        graph.index()
        yield graph


def test_only_what_nothing_reaches_is_unused(graph):
    names = ["dead", "recursive", "twin", "DeadClass", "Card.idle"]
    assert [symbol.id for symbol in graph.unused()] == [f"lib.py::{name}" for name in names]
    assert [symbol.name for symbol in graph.unused(kind="constant")] == ["SPARE"]


@pytest.mark.parametrize(
    ("symbol", "reason"),
    [
        ("lib.py::public", "exported"),
        ("lib.py::view", "decorated"),
        ("lib.py::by_string", "configuration: lib.py:"),
        ("lib.py::Card.caption", "templates/page.html:1"),
        ("lib.py::Card.visit_name", "put together"),
        ("lib.py::Card.__len__", "the language calls it"),
        ("lib.py::Encoder.default", "library"),
        ("lib.py::Found", "subclasses"),
        ("tests/test_lib.py::test_it", "test"),
    ],
)
def test_the_rest_is_set_aside_with_the_reason(graph, symbol, reason):
    assert reason in graph.unused().set_aside[symbol]


def test_the_command_counts_what_it_sets_aside(graph):
    assert "--set-aside lists them" in run(graph.root, "unused").stdout
    assert "lib.py::view" in run(graph.root, "unused", "--set-aside").stdout
