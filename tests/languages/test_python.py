"""Python's source roots, and which imports count as a library's. Resolution is tested by tests/cases."""

import pytest
from languages.in_memory import bound

import edgewise
from edgewise.binding.doubts import Doubt
from support import built, edges, write

USER = "from tide import rise\nrise()\n"
DEFINITION = "def rise(): ...\n"


def calls(root):
    return {edge.name: edge for edge in built(root, layer=1)[1] if edge.kind == "call"}


def test_each_setting_gives_a_source_root(tmp_path):
    settings = {
        "a/pytest.ini": "[pytest]\npythonpath = code\n",
        "b/ty.toml": '[environment]\nroot = ["code"]\n',
        "c/pyrightconfig.json": '{"extraPaths": ["code"], /* a comment */}',
        "d/pyproject.toml": '[tool.setuptools]\npackage-dir = {"" = "code"}\n',
        "e/setup.cfg": "[options]\npackage_dir =\n    = code\n",
        "f/setup.py": "setup(package_dir={'': 'code'})\n",
        "g/mypy.ini": "[mypy]\nmypy_path = $MYPY_CONFIG_FILE_DIR/code\n",
        "h/checks/conftest.py": "sys.path.append(str(Path(__file__).parents[1] / 'code'))\n",
    }
    projects = [path[0] for path in settings]
    sources = {"checks/user.py": USER, "code/tide.py": DEFINITION, "decoy/tide.py": DEFINITION}
    write(tmp_path, settings | {f"{each}/{path}": text for each in projects for path, text in sources.items()})
    found = [edge for edge in built(tmp_path, layer=1)[1] if (edge.kind, edge.name) == ("call", "rise")]
    assert [(edge.target, edge.evidence) for edge in found] == [(f"{p}/code/tide.py::rise", "import") for p in projects]


def test_a_package_may_have_another_name_than_its_folder(tmp_path):
    files = {
        "pyproject.toml": '[tool.setuptools]\npackage-dir = {"tide" = "code"}\n',
        "code/__init__.py": DEFINITION,
        "user.py": USER,
    }
    assert calls(write(tmp_path, files))["rise"].target == "code/__init__.py::rise"


def test_an_import_is_external_only_if_a_library_accounts_for_it(tmp_path):
    files = {
        "requirements.txt": "python-moon>=2\n",
        ".venv/pyvenv.cfg": "",
        ".venv/lib/python3.11/site-packages/sun/__init__.py": "",
        "user.py": "import json, moon, sun, tide\njson.load()\nmoon.wax()\nsun.shine()\ntide.rise()\n",
    }
    outcomes = {name: edge.outcome for name, edge in calls(write(tmp_path, files)).items()}
    assert outcomes == {"load": "external", "wax": "external", "shine": "external", "rise": "unresolved"}


def test_asking_about_every_site_keeps_the_read_of_a_field_that_is_called(tmp_path):
    code = """
        class Boat: ...
        def launch(): ...
        class Yard:
            made: type[Boat] = Boat
            start = staticmethod(launch)
            def work(self):
                return self.made(), self.start
    """
    with edgewise.open(write(tmp_path, {"yard.py": code})) as graph:
        graph.resolve(all=True)
        found = {(edge.kind, edge.target) for edge in edges(graph) if edge.line == 7}
    assert found >= {("read", "yard.py::Yard.made"), ("read", "yard.py::Yard.start"), ("reference", "yard.py::launch")}


def test_a_librarys_proxy_may_stand_for_a_class_of_the_project():
    code = "from werkzeug.local import LocalProxy\nclass App:\n    def serve_forever(self): ...\n"
    code += "current_app = LocalProxy(None)\ncurrent_app.serve_forever()\n"
    assert bound("python", {"a.py": code})[0]["a.py"].sites[-1].verdict.targets == ("a.py::App.serve_forever",)


@pytest.mark.parametrize(
    ("definition", "doubt"),
    [
        ("def make() -> Cat: ...", 0),
        ("class make(Cat):\n    def __new__(cls): ...", Doubt.CONSTRUCTION),
        ("class Meta(type):\n    def __call__(cls): ...\nclass make(Cat, metaclass=Meta): ...", Doubt.CONSTRUCTION),
        ("def change(function): ...\n@change\ndef make() -> Cat: ...", Doubt.DECORATOR),
        ("from typing import overload\n@overload\ndef make() -> Cat: ...\ndef make() -> Cat: ...", Doubt.OVERLOAD),
    ],
)
def test_a_doubt_travels_with_the_value_to_another_file(definition, doubt):
    files = {
        "pets.py": f"class Cat:\n    def speak(self): ...\n{definition}\npet = make()\n",
        "user.py": "from pets import pet\npet.speak()\n",
    }
    [call] = [site for site in bound("python", files)[0]["user.py"].sites if site.kind == "call"]
    assert (call.verdict.targets, call.verdict.doubts) == (("pets.py::Cat.speak",), doubt)


def test_a_method_that_extends_a_librarys_is_no_likely_guess_though_built_in_types_do_not_fit():
    code = "import orm\nclass Tree(orm.Rows):\n    def count(self):\n        return super().count()\n"
    code += "def size(found):\n    found.exclude()\n    found.count()\n"
    verdict = bound("python", {"a.py": code})[0]["a.py"].sites[-1].verdict
    assert (verdict.targets, verdict.shares[0] < 0.5) == (("a.py::Tree.count",), True)


def test_dependencies_are_missing_until_the_project_has_an_environment_with_them(tmp_path, monkeypatch):
    for variable in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        monkeypatch.delenv(variable, raising=False)
    code = "import ropes\n\nclass Knot:\n    def tie(self): ...\n\ndef moor(line: ropes.Line):\n    line.end().tie()\n"
    with edgewise.open(write(tmp_path, {"requirements.txt": "ropes\n", "dock.py": code})) as graph:
        [warning] = graph.resolve(all=True).warnings
        assert "not installed (ropes)" in warning and "`python -m venv .venv && .venv/bin/pip install -r" in warning
        write(tmp_path, {".venv/lib/python3.11/site-packages/ropes-1.0.dist-info/METADATA": ""})
        assert graph.resolve(all=True).warnings == ()
