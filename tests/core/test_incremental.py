"""After any sequence of edits, an updated index equals a clean build.

Each project is a set of files with several versions, which differ in what other files can see of them.
EDGEWISE_EXAMPLES=50 runs more sequences.
"""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, example, given, seed, settings
from hypothesis import strategies as st

import edgewise
from support import edges, write

PYTHON = {
    "pkg/__init__.py": ["from .factory import *\n", "from .other import make\n", ""],
    "pkg/base.py": [
        "class Base:\n    def run(self): ...\n    def stop(self): self.run()\n",
        "class Base:\n    def stop(self): self.run()\n",
        "class Base(dict):\n    def run(self): ...\n    def run(self, twice): ...\n",
    ],
    "pkg/kinds.py": [
        "from pkg.base import Base\nclass A(Base):\n    def run(self): ...\nclass B(Base): ...\n",
        "from pkg.base import Base\nclass B(Base):\n    def run(self): ...\nclass A(B): ...\n",
        "from pkg.base import Base\nclass A(Base:\nclass B:\n    def run(self): ...\n",
    ],
    "pkg/box.py": [
        "from typing import Generic, TypeVar\nT = TypeVar('T')\nclass Box(Generic[T]):\n    def take(self) -> T: ...\n",
        "from .kinds import B\nclass Box:\n    def __init__(self):\n        self.item = B()\n    def take(self):\n        return self.item\n",
    ],
    "pkg/factory.py": [
        f"from .box import Box\nfrom .kinds import A, B\ndef make(){result}\ndef use(thing):\n    thing.run()\n"
        for result in (" -> Box[A]: ...", " -> Box[B]: ...", ":\n    return Box()")
    ],
    "pkg/other.py": ["from . import kinds\ndef make() -> kinds.A: ...\n", "from . import make\n"],
    "main.py": [
        f"import pkg\nfrom pkg import factory, kinds, make\nmake().take().run()\nmake().stop()\nfactory.use(kinds.{name}())\n"
        for name in "AB"
    ],
}
TYPESCRIPT = {
    "tsconfig.json": [
        '{"compilerOptions": {"strict": true, "paths": {"@/*": ["./%s/*"]}}}' % f for f in ("src", "moved")
    ],
    "src/index.ts": ['export * from "./factory";\n', 'export { other as make } from "./factory";\n'],
    "src/base.ts": [
        "export class Base { run() {} stop() { this.run(); } }\n",
        "export interface Runs { run(): void }\nexport class Base implements Runs { stop() {} run() {} }\n",
    ],
    "src/kinds.ts": [
        'import { Base } from "./base";\nexport class A extends Base { run() {} }\nexport class B extends Base {}\n',
        'import { Base } from "./base";\nexport class B extends Base { run() {} }\nexport class A extends B {}\n',
    ],
    "src/factory.ts": [
        f'import {{ A, B }} from "./kinds";\nexport function make() {{ return [new {one}()].map((x) => x); }}\n'
        f"export function other(): {two}[] {{ return []; }}\n"
        for one, two in ("AB", "BA")
    ],
    "main.ts": [
        f'import {{ make }} from "{where}";\nmake()[0].run();\nmake()[0].stop();\n' for where in ("./src", "@/index")
    ],
}
GO = {
    "go.mod": ["module example.com/m\n\ngo 1.21\n", "module example.com/m\n\ngo 1.22\n"],
    "kinds/base.go": [
        "package kinds\ntype Runner interface{ Run() }\ntype Base struct{}\nfunc (Base) Run() {}\n",
        "package kinds\ntype Runner interface{ Run(); Stop() }\ntype Base struct{}\nfunc (Base) Stop() {}\nfunc (Base) Run() {}\n",
    ],
    "kinds/kinds.go": [
        "package kinds\ntype A struct{ Base }\ntype B struct{ Base }\n",
        "package kinds\ntype A struct{ B }\ntype B struct{ Base }\n",
    ],
    "kinds/methods.go": [f"package kinds\nfunc ({name}) Run() {{}}\n" for name in "AB"],
    "factory.go": [
        f'package main\nimport "example.com/m/kinds"\nfunc same[T any](x T) T {{ return x }}\nvar made = same({value})\n'
        for value in ("kinds.A{}", "kinds.B{}", "kinds.Runner(nil)")
    ],
    "main.go": ["package main\nfunc main() { made.Run() }\n", "package main\nfunc main() { same(made).Run() }\n"],
}
PROJECTS = {"python": PYTHON, "typescript": TYPESCRIPT, "go": GO}

ACTIONS = ["rewrite", "rewrite", "rewrite", "shift", "delete", "move", "revert"]
STEPS = st.lists(st.tuples(st.sampled_from(ACTIONS), st.integers(0, 6), st.integers(1, 2)), min_size=3, max_size=4)


def apply(root, versions, action, number, version):
    name = list(versions)[number % len(versions)]
    path = root / name
    if action == "revert":
        shutil.rmtree(root / "moved", ignore_errors=True)
        write(root, {name: texts[0] for name, texts in versions.items()})
    elif action == "rewrite" or not path.exists():
        texts = [text for text in versions[name] if not path.exists() or text != path.read_text()]
        write(root, {name: texts[version % len(texts)]})
    elif action == "shift":
        path.write_text("\n" * version + path.read_text())
    else:
        write(root, {f"moved/{path.name}": path.read_bytes()} if action == "move" else {})
        path.unlink()


def contents(graph):
    return edges(graph), graph.sql("SELECT * FROM symbols ORDER BY ALL").results


@pytest.mark.parametrize("language", PROJECTS)
@seed(20261225)
@settings(
    max_examples=int(os.environ.get("EDGEWISE_EXAMPLES", "2")),
    deadline=None,
    database=None,
    phases=[Phase.explicit, Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(steps=STEPS)
@example(steps=[("rewrite", 4, 2), ("move", 2, 1), ("revert", 0, 1)])
def test_an_update_equals_a_clean_build(language, steps):
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "project")
        root.mkdir()
        apply(root, PROJECTS[language], "revert", 0, 0)
        with edgewise.open(root) as graph:
            assert graph.resolve().warnings == ()
            for number, step in enumerate(steps):
                apply(root, PROJECTS[language], *step)
                graph.resolve()
                copy = Path(scratch, str(number), "project")
                with edgewise.open(shutil.copytree(root, copy, ignore=shutil.ignore_patterns(".edgewise"))) as clean:
                    clean.resolve()
                    assert contents(graph) == contents(clean), steps[: number + 1]
