"""`path` through values and callbacks, fields, `unused` in applications, and `overview` of a whole application."""

import pytest

import edgewise
from support import run, write

APP = {
    "api/deps.py": """
        from typing import Annotated
        from library import Depends

        def who(): ...
        Me = Annotated[str, Depends(who)]
        def other(): ...
        OTHER = [other]

        def profile(me: Me): ...
    """,
    "api/models.py": """
        from dataclasses import dataclass

        class Tab:
            total = 0
            note = ""
            spare = None

            def add(self):
                self.total += 1
                self.note = "added"

        def bill(tab: Tab):
            return tab.total
    """,
    "api/wire.py": """
        from dataclasses import asdict, dataclass

        @dataclass
        class Reply:
            status_text: str

        print(asdict(Reply("ok")))
    """,
    "web/package.json": '{"name": "app", "private": true}',
    "web/ui.tsx": """
        import { useMutation } from "library";
        function save() {}
        function useSave() { return useMutation({ mutationFn: () => save() }) }
        export function Page() { useSave() }
        export class Fonts { load() {} private families() {} }
        export function nobodyImportsMe() {}
    """,
    "web/main.ts": 'import { Fonts, Page } from "./ui";\nnew Fonts().load();\nPage();\n',
    "lib/package.json": '{"name": "lib", "exports": {".": "./dist/index.js"}}',
    "lib/index.ts": 'export * from "./open";\nimport { helper } from "./inner";\nhelper();\n',
    "lib/open.ts": "export function offered() {}\nexport class Box { lid() {} private hinge() {} }\n",
    "lib/inner.ts": "export function helper() {}\nexport function leftOver() {}\n",
    "loose/a.ts": "export function unknowable() {}\n",
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    with edgewise.open(write(tmp_path_factory.mktemp("app"), APP)) as graph:
        graph.index()
        yield graph


def test_a_path_goes_through_an_alias_and_not_through_its_neighbour(graph):
    assert [edge.name for edge in graph.path("profile", "who")] == ["Me", "who"]
    assert not graph.path("profile", "other")


def test_a_path_goes_into_a_callback_in_an_object_of_options(graph):
    edges = graph.path("Page", "save")
    assert (edges[0].name, edges[-1].name) == ("useSave", "save")


def test_references_of_one_kind(graph):
    assert [(e.line, e.kind) for e in graph.references("Tab.total", kind="write")] == [(9, "write")]
    assert [e.line for e in graph.references("Tab.total", kind=["read", "write"])] == [9, 9, 13]
    denied = run(graph.root, "references", "Tab.note", "--kind", "read").stdout
    assert denied == "No references of api/models.py::Tab.note of the kind read.\n"
    with pytest.raises(edgewise.UsageError, match="choose from"):
        graph.references("Tab.total", kind="wrote")


def test_a_field_is_shown_with_its_readers_and_writers(graph):
    assert run(graph.root, "show", "Tab.total").stdout.endswith("Readers: Tab.add, bill\nWriters: Tab.add\n")


def test_unused_fields_are_told_apart(graph):
    answer = graph.unused(kind="field", path="api")
    assert [each.name for each in answer] == ["note", "spare"]
    assert answer.never_read == ("api/models.py::Tab.note",)
    assert "serialiser" in answer.set_aside["api/wire.py::Reply.status_text"]


def test_being_exported_is_of_use_only_where_other_projects_can_reach_it(graph):
    answer = graph.unused(language="typescript")
    assert [each.name for each in answer] == ["leftOver", "hinge", "families", "nobodyImportsMe"]
    assert answer.set_aside["lib/open.ts::offered"] == answer.set_aside["loose/a.ts::unknowable"] == "exported"
    assert "--application" in answer.warnings[0]
    assert "unknowable" in run(graph.root, "unused", "--application").stdout
    assert "nobodyImportsMe" not in [each.name for each in graph.unused(application=False)]


def test_a_rule_in_sql_fails_on_a_row(graph):
    query = "SELECT id FROM symbols WHERE name = $name"
    assert "who" in run(graph.root, "sql", "--check", "--param", "name=who", query, code=1).stdout
    run(graph.root, "sql", "--check", "--param", "name=' OR true --", query)


def test_a_back_end_is_divided_beside_a_larger_front_end(tmp_path):
    files = {f"back/{part}/m{n}.py": "def f(): ...\n" for part in ("api", "db", "jobs") for n in range(3)}
    files |= {f"front/{part}/c{n}.ts": "export function f() {}\n" for part in "abc" for n in range(10)}
    with edgewise.open(write(tmp_path, files)) as graph:
        graph.index()
        assert {"back/api", "back/db", "front/a"} <= {each.path for each in graph.overview().packages}


def test_a_long_path_takes_few_statements(tmp_path, monkeypatch):
    from edgewise.query.reader import Reader

    chain = "".join(f"def f{n}():\n    f{n + 1}()\n" for n in range(500)) + "def f500(): ...\n"
    statements, rows = [], Reader.rows
    monkeypatch.setattr(Reader, "rows", lambda *given: statements.append(1) or rows(*given))
    with edgewise.open(write(tmp_path, {"a.py": chain})) as graph:
        graph.index()
        assert len(graph.path("f0", "f500")) == 500
    assert len(statements) < 100
