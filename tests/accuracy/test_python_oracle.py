"""mypy as an oracle."""

import importlib.metadata

import pytest

import edgewise
from edgewise.accuracy.oracles.python import judge
from support import write

FILES = {
    "pyproject.toml": '[tool.mypy]\nplugins = ["plugin.py"]\n',
    "mypy.ini": "[mypy]\nplugins = plugin.py\n",
    "plugin.py": "open(__file__ + '.ran', 'w')\n",
    "broken.py": "def (:\n",
    "misplaced.py": "break\n",
    "src/farm/__init__.py": "from farm.animals import Animal as Animal\n",
    "src/farm/animals.pyi": "class Animal: ...\n",
    "src/farm/animals.py": """
        from typing import overload
        class Animal:
            def speak(self): ...
            @classmethod
            def born(cls): return cls()
            @property
            def voice(self): return self.speak
        class Goat(Animal):
            def speak(self): super().speak()
            def climb(self): ...
        class Radio:
            def speak(self): ...
        @overload
        def feed(what: int) -> int: ...
        @overload
        def feed(what: str) -> str: ...
        def feed(what): return what
        """,
    "main.py": """
        import absent
        from broken import lost
        from farm import Animal, animals
        def tend(one: Animal, either: "animals.Goat | animals.Radio", unknown, callback):
            "é🐐"; one.speak()
            either.speak()
            unknown.speak()
            callback()
            absent.speak()
            lost()
            animals.feed("").upper()
            one.voice()
        """,
    "latin.py": "# coding: latin-1\r\nfrom main import tend\r\n'é'; tend()\r\n".encode("latin-1"),
    "tools/pyproject.toml": "",
    "tools/main.py": "def tend(): ...\n",
    "tools/use.py": "from main import tend\ntend()\n",
}
ANIMALS = "src/farm/animals.py"


@pytest.fixture(scope="module")
def farm(tmp_path_factory):
    root = write(tmp_path_factory.mktemp("farm"), FILES)
    return root, judge(root, sorted(path for path in FILES if ".py" in path), False)


@pytest.mark.parametrize(
    ("site", "targets"),
    [
        (("call", "main.py", 5, 15), [(ANIMALS, 3)]),
        (("call", "main.py", 6, 12), [(ANIMALS, 9), (ANIMALS, 12)]),
        (("call", "main.py", 7, 13), None),
        (("call", "main.py", 8, 5), []),
        (("call", "main.py", 9, 12), []),
        (("call", "main.py", 10, 5), None),
        (("call", "main.py", 11, 13), [(ANIMALS, 14), (ANIMALS, 16), (ANIMALS, 17)]),
        (("call", "main.py", 11, 22), []),
        (("call", "main.py", 12, 9), None),
        (("call", "latin.py", 3, 6), [("main.py", 4)]),
        (("call", "tools/use.py", 2, 1), [("tools/main.py", 1)]),
        (("call", ANIMALS, 4, 6), []),
        (("call", ANIMALS, 5, 27), [(ANIMALS, 2)]),
        (("call", ANIMALS, 9, 30), [(ANIMALS, 3)]),
        (("reference", ANIMALS, 7, 34), [(ANIMALS, 3)]),
        (("type_ref", "main.py", 4, 15), [(ANIMALS, 2)]),
        (("type_ref", "main.py", 4, 55), [(ANIMALS, 11)]),
        (("inherits", ANIMALS, 8, 12), [(ANIMALS, 2)]),
        (("overrides", ANIMALS, 9, 9), [(ANIMALS, 3)]),
        (("overrides", ANIMALS, 10, 9), []),
        (("overrides", ANIMALS, 12, 9), []),
    ],
)
def test_sites(farm, site, targets):
    found = {(s.kind, s.path, s.line, s.column): sorted((t.path, t.line) for t in s.targets) for s in farm[1].sites}
    assert found.get(site) == targets


def test_it_says_what_it_left_out(farm):
    assert farm[1].unjudged == 3
    assert farm[1].warnings == ("mypy cannot read 2 of the files, such as broken.py",)


def test_the_project_is_neither_run_nor_written(farm):
    root = farm[0]
    assert {str(file.relative_to(root)) for file in root.rglob("*") if file.is_file()} == set(FILES)


def test_a_missing_mypy_gives_no_score(shop, monkeypatch):
    def version(name):
        raise importlib.metadata.PackageNotFoundError(name)

    monkeypatch.setattr(importlib.metadata, "version", version)
    with edgewise.open(shop) as graph, pytest.raises(edgewise.EdgewiseError, match="pip install mypy"):
        graph.accuracy()


def test_a_failing_mypy_gives_no_score(shop, monkeypatch, tmp_path):
    write(tmp_path, {"mypy/__init__.py": "raise MemoryError('none left')\n"})
    with edgewise.open(shop) as graph, pytest.raises(edgewise.EdgewiseError, match=r"mypy .* failed: .*none left"):
        monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
        graph.accuracy()


def test_the_oracles_truth_can_be_saved_and_used_again(shop, tmp_path):
    with edgewise.open(shop) as graph:
        report = graph.accuracy(save=tmp_path / "truth.jsonl")
        assert (report.precision, report.recall, report.judged, report.unjudged) == (1, 1, 5, 1)
        assert graph.accuracy(truth=tmp_path / "truth.jsonl") == report
