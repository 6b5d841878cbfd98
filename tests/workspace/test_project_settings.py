"""Imports that the project's own settings explain, and the files that shape the graph without being in it."""

import json

import pytest

import edgewise
from support import write

CALLED = "def grind(): ...\n"
DECOY = {"other/stones.py": CALLED}
CLASSES = "class A:\n    def run(self): ...\nclass B:\n    def run(self): ...\n"


def targets(graph, name):
    likely = "SELECT target FROM edges WHERE kind = 'call' AND name = ? AND confidence >= 0.5"
    return [target for (target,) in graph.sql(likely, [name])]


@pytest.mark.parametrize(
    ("files", "target"),
    [
        (
            {
                "pytest.ini": "[pytest]\npythonpath = source\n",
                "source/stones.py": CALLED,
                "tests/test_a.py": "from stones import grind\ngrind()\n",
            },
            "source/stones.py::grind",
        ),
        (
            {
                "pyproject.toml": "[tool.setuptools]\npackage-dir = {mill = 'src'}\n",
                "src/__init__.py": "",
                "src/stones.py": CALLED,
                "tests/test_a.py": "from mill.stones import grind\ngrind()\n",
            },
            "src/stones.py::grind",
        ),
        (
            {
                "mill/pyproject.toml": "[project]\nname = 'mill'\n",
                "mill/mill/__init__.py": "",
                "mill/mill/stones.py": CALLED,
                "bakery/pyproject.toml": "[project]\nname = 'bakery'\ndependencies = ['mill']\n",
                "bakery/bakery/__init__.py": "from mill import stones\nstones.grind()\n",
            },
            "mill/mill/stones.py::grind",
        ),
        (
            {
                "tsconfig.json": '{"extends": "./config/paths.json"}',
                "config/paths.json": '{"compilerOptions": {"paths": {"@mill/*": ["../src/mill/*"]}}}',
                "src/mill/stones.ts": "export function grind() {}\n",
                "src/main.ts": 'import { grind } from "@mill/stones"\ngrind()\n',
            },
            "src/mill/stones.ts::grind",
        ),
    ],
    ids=["pytest.ini", "package-dir", "a sibling project", "extends"],
)
def test_an_import_that_a_setting_explains(tmp_path, files, target):
    with edgewise.open(write(tmp_path, files | DECOY)) as graph:
        graph.index()
        assert targets(graph, "grind") == [target]


def test_an_ignored_compilation_database_is_read_again(tmp_path):
    files = {f"{folder}/pick.h": "static int pick(void) { return 1; }\n" for folder in "ab"}
    write(tmp_path, files | {".gitignore": "build/\n", "m.c": "#include <pick.h>\nint main(void) { return pick(); }\n"})
    with edgewise.open(tmp_path) as graph:
        for folder in "ab":
            entry = {"directory": str(tmp_path), "file": "m.c", "command": f"cc -I{folder} -c m.c"}
            write(tmp_path, {"build/compile_commands.json": json.dumps([entry])})
            graph.index()
            assert targets(graph, "pick") == [f"{folder}/pick.h::pick"]


def test_an_ignored_module_that_is_generated_anew_outdates_the_servers_answers(tmp_path):
    write(tmp_path, {".gitignore": "gen.py\n", "model.py": CLASSES, "m.py": "from gen import make\nmake().run()\n"})
    with edgewise.open(tmp_path) as graph:
        for made in "AB":
            write(tmp_path, {"gen.py": f"import model\ndef make() -> model.{made}: ...\n"})
            graph.resolve()
            assert targets(graph, "run") == [f"model.py::{made}.run"]


def test_an_included_list_is_followed_through_its_edits(tmp_path):
    structs = "struct A { void run() {} };\nstruct B { void run() {} };\n"
    write(tmp_path, {"m.cc": structs + '#include "pick.def"\nvoid go(Chosen c) { c.run(); }\n'})
    with edgewise.open(tmp_path) as graph:
        for chosen in "AB":
            write(tmp_path, {"pick.def": f"typedef {chosen} Chosen;\n"})
            graph.index()
            assert [each.partition("(")[0] for each in targets(graph, "run")] == [f"m.cc::{chosen}.run"]
