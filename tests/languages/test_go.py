"""Go's symbols, project layouts, server set-up and oracle. Resolution itself is tested by tests/cases/go."""

import os
import shutil

import pytest
from languages.in_memory import bound

import edgewise
from edgewise.accuracy.oracles.go import judge
from edgewise.languages.catalog import implementation
from edgewise.languages.go.constraints import build_for, constraint_of, holds
from edgewise.languages.go.extraction import extract
from edgewise.workspace.files import ProjectFiles
from edgewise.workspace.source import Source
from support import CASES, built, edges, write

LIBRARY = "package lib\n\ntype Tool struct{}\n\nfunc New() Tool { return Tool{} }\n\nfunc (Tool) Use() {}\n"


def module(path, rest="", go="1.21"):
    return f"module {path}\n\ngo {go}\n{rest}\n"


def user(import_path):
    return f'package main\n\nimport "{import_path}"\n\nfunc main() {{ lib.New().Use() }}\n'


def uses(found):
    return {edge.path: (edge.target_path, edge.evidence) for edge in found if (edge.kind, edge.name) == ("call", "Use")}


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file() and ".edgewise" not in path.parts}


def asked_about_everything(root, *warnings):
    """The edges, from a run that must be complete and leave the project as it was."""
    before = contents(root)
    with edgewise.open(root) as graph:
        summary = graph.resolve(all=True)
        assert (summary.warnings, summary.complete) == (warnings, True)
        assert contents(root) == before
        return edges(graph)


def test_symbols(tmp_path):
    code = """
        // Package shop sells.
        package shop

        // Cart holds items.
        //
        //go:generate nothing
        type Cart[T any] struct {
            Items, spare []T
        }

        type Payer interface{ Pay() }

        const Limit = 3

        func init() {}
        func init() {}

        //export hook
        func hook() { type scratch int }
        """
    method = "package shop\n\n/* Add adds. */\nfunc (c *Cart[T]) Add(first T, rest ...T) (count int) {\n\treturn 0\n}\n"
    write(tmp_path, {"go.mod": module("example.com/m"), "shop/cart.go": code, "shop/add.go": method})
    with edgewise.open(tmp_path) as graph:
        graph.index()
        columns = "id, qualified_name, kind, line, end_line, parent, signature, doc"
        symbols = {row[0]: row[1:] for row in graph.sql(f"SELECT {columns} FROM symbols")}
    assert symbols["shop/add.go::Cart.Add"] == (
        *("example.com/m/shop.Cart.Add", "method", 4, 6, "shop/cart.go::Cart"),
        *("func (c *Cart[T]) Add(first T, rest ...T) (count int)", "Add adds."),
    )
    assert symbols["shop/cart.go::Cart"][1:] == (
        *("class", 7, 9, "shop/cart.go", "type Cart[T any] struct", "Cart holds items."),
    )
    assert symbols["shop/cart.go::Cart.spare"][-2] == "spare []T"
    assert symbols["shop/cart.go"][-1] == "Package shop sells."

    found = extract(Source("cart.go", (tmp_path / "shop/cart.go").read_bytes())).definitions
    traits = {definition.id.partition("::")[2]: set(definition.traits) for definition in found}
    assert traits["Payer.Pay"] == {"abstract", "exported"}
    assert traits["init#2"] == {"entry"}
    assert (traits["Limit"], traits["hook"], traits["hook.scratch"]) == ({"exported"}, {"decorated"}, {"local"})
    tests = extract(Source("a_test.go", b"package a\nfunc TestIt() {}\nfunc Testy() {}\n")).definitions
    assert [definition.traits for definition in tests] == [("test",), ("test",), ()]
    parameters = extract(Source("add.go", method.encode())).definitions[1].parameters
    assert [(each.name, each.passing) for each in parameters] == [("first", "position"), ("rest", "rest")]


def test_external_names(tmp_path):
    code = """
        package a

        import (
            "a/generated"
            "example.com/unheard"
            "net/http"
            "gopkg.in/yaml.v3"
        )

        func f(client *http.Client, err error) {
            client.Do(nil)
            yaml.Marshal(err.Error())
            generated.Make()
            unheard.Of().Go()
        }
        """
    found = built(write(tmp_path, {"go.mod": module("a"), "a.go": code}), layer=1)[1]
    names = {edge.target for edge in found if edge.kind == "call" and edge.outcome == "external"}
    assert names == {"net/http.Client.Do", "gopkg.in/yaml.v3.Marshal", "error.Error"}
    unaccounted = {edge.name for edge in found if (edge.outcome, edge.evidence) == ("unresolved", "unknown-import")}
    assert unaccounted == {"generated", "unheard", "Make", "Of", "Go"}


def test_missing_modules(tmp_path, monkeypatch):
    monkeypatch.setenv("GOMODCACHE", str(tmp_path / "cache"))
    required = "require (\n\tx.io/Here v1.0.0\n\tx.io/gone v1.0.0\n\tx.io/far v1.0.0 // indirect\n\tx.io/own v1.0.0\n)"
    manifest = module("a", f"{required}\nreplace x.io/own => ./own")
    write(tmp_path, {"a/go.mod": manifest, "cache/x.io/!here@v1.0.0/go.mod": "", "cache/x.io/gone@v0.9.0/go.mod": ""})
    language, files = implementation("go"), ProjectFiles(tmp_path / "a", [], ["go.mod"])
    assert language.missing_dependencies(language.layout(files), files).names == ["x.io/gone"]


def test_only_a_call_as_the_sole_argument_may_pass_several():
    code = 'package a\nimport "os"\nfunc f(any) {}\nfunc g() { name := os.Getenv(""); f(name); f(os.Getenv("")) }'
    sites = bound("go", {"a.go": code})[0]["a.go"].sites
    assert [site.arguments.spread for site in sites if site.name == "f"] == [False, True]


@pytest.mark.parametrize(
    "shape",
    [
        "type I{n} interface {{ Run(); M{n}() }}\ntype T{n} int\nfunc (T{n}) Run() {{}}\nfunc (T{n}) M{n}() {{}}",
        "type I{n} interface {{ Run(*T{n}) }}\ntype T{n} struct{{ sync.Mutex }}\nfunc (T{n}) Run(*T{n}) {{}}",
    ],
    ids=["by names", "by signatures"],
)
def test_satisfaction_costs_in_proportion(shape):
    def lookups(count):
        files = {f"f{n}.go": f'package a\nimport "sync"\n{shape.format(n=n)}' for n in range(count)}
        found, total = bound("go", files)
        implemented = [site.verdict for site in found["f7.go"].sites if site.kind == "implements"]
        assert [verdict.targets for verdict in implemented if verdict.in_project] == [("f7.go::I7",)]
        assert sum(len(each.imports) for each in found.values()) < 2 * count
        return total

    assert lookups(200) <= 4.2 * lookups(50)


@pytest.mark.parametrize(
    ("name", "header", "on_linux"),
    [
        ("linux.go", "", True),
        ("a_windows_test.go", "", False),
        ("a_linux_arm64.go", "", False),
        ("_a.go", "", False),
        ("a.go", "//go:build unix && !(darwin || race) && go1.18", True),
        ("a.go", "// +build windows linux,amd64\n// +build !cgo", True),
        ("a.go", "// +build windows linux,arm", False),
        ("a.go", "//go:build " + "(" * 5000 + "plan9", True),
    ],
    ids=range(8),
)
def test_each_file_has_a_build(name, header, on_linux):
    constraint = constraint_of(name, header, uses_c=False)
    assert holds(constraint, build_for("", "linux", "amd64")) == on_linux
    assert holds(constraint, build_for(constraint, "linux", "amd64"))


def test_a_syntax_error_costs_only_its_declaration(tmp_path):
    code = """
        package a

        func broken() {
            if early() {
                x := )

        // T comes after the error.
        type T struct{}

        func (T) Late() {}

        func early() bool { T{}.Late(); return true }
        """
    found = built(write(tmp_path, {"a.go": code}), layer=1)[1]
    calls = {(edge.source, edge.target) for edge in found if edge.kind == "call"}
    assert calls == {("a.go::broken", "a.go::early"), ("a.go::early", "a.go::T.Late")}


def test_cycles_and_growing_types_end(tmp_path):
    doubling = "".join(f"x{n + 1} := twice(x{n})\n" for n in range(60))
    code = f"""package a
        type A B
        type B A
        type C = C
        type D[T any] struct{{ *D[[]T] }}
        type I interface{{ I; M() }}
        var a, b = b, a
        func twice[T any](T) func(T, T)
        func f(v A, c C, d D[int], i I, x0 int) {{
            v.M(); c.M(); d.M(); a.M(); _ = {" + ".join(['"x"'] * 20_000)}
            {doubling} x60.M()
            i.M()
        }}"""
    summary, found = built(write(tmp_path, {"a.go": code}), layer=1)
    assert (summary.warnings, summary.skipped) == ((), 0)
    sure = [edge.line for edge in found if (edge.kind, edge.name) == ("call", "M") and edge.confidence >= 0.9]
    assert sure == [72]


def test_modules_workspaces_and_replacements(tmp_path):
    replace = "require example.com/lib v1.0.0\nreplace (\n\texample.com/lib => ../fork // ours\n)"
    files = {
        "work/go.work": "go 1.99\n\nuse (\n\t./app\n\t./lib\n\t./absent\n)\n",
        "work/app/go.mod": module("example.com/app"),
        "work/app/main.go": user("example.com/lib"),
        "work/lib/go.mod": module("example.com/lib"),
        "work/lib/lib.go": LIBRARY,
        "fork/go.mod": module("example.com/lib"),
        "fork/lib.go": LIBRARY,
        "replacing/go.mod": module("example.com/replacing", replace),
        "replacing/main.go": user("example.com/lib"),
        "newer/go.mod": module("example.com/newer", "toolchain go1.99.1", go="1.99"),
        "newer/main.go": user("example.com/newer/lib"),
        "newer/lib/lib.go": LIBRARY,
        "lacking/go.mod": module("example.com/lacking", "require example.com/absent v1.2.3"),
        "lacking/main.go": user("example.com/lacking/lib"),
        "lacking/other.go": 'package main\n\nimport "example.com/absent"\n\nfunc other() { absent.Gone() }\n',
        "lacking/lib/lib.go": LIBRARY,
    }
    expected = {
        "work/app/main.go": "work/lib/lib.go",
        "replacing/main.go": "fork/lib.go",
        "newer/main.go": "newer/lib/lib.go",
        "lacking/main.go": "lacking/lib/lib.go",
    }
    root = write(tmp_path, files)
    assert uses(built(root, layer=1)[1]) == {path: (target, "declared-type") for path, target in expected.items()}
    missing = "dependencies are not installed (example.com/absent), and gopls leaves 1 site open"
    found = asked_about_everything(root, f"{missing}; `go mod download` fetches them")
    assert uses(found) == {path: (target, "gopls") for path, target in expected.items()}
    assert [(e.outcome, e.target) for e in found if e.name == "Gone"] == [("external", "example.com/absent.Gone")]


def test_a_checkout_of_the_standard_library_keeps_its_own_packages(tmp_path):
    files = {"go.mod": module("std"), "log/log.go": LIBRARY.replace("package lib", "package log")}
    files["main.go"] = user("log").replace("lib.", "log.")
    assert uses(asked_about_everything(write(tmp_path, files))) == {"main.go": ("log/log.go", "declared-type")}


def test_no_go_mod(tmp_path):
    decoy = {"errors/errors.go": "package errors\n\nfunc New(string) {}\n"}
    standard = {"other.go": 'package main\n\nimport "errors"\n\nvar failure = errors.New("")\n'}
    root = write(tmp_path, {"main.go": user("example.com/old/lib"), "lib/lib.go": LIBRARY, **decoy, **standard})
    found = built(root, layer=1)[1]
    assert uses(found) == {"main.go": ("lib/lib.go", "declared-type")}
    assert {edge.outcome for edge in found if edge.path == "other.go"} == {"external"}
    assert uses(asked_about_everything(root)) == {"main.go": ("lib/lib.go", "gopls")}


def test_gopls_follows_a_type_through_a_vendored_generic(tmp_path):
    code = """
        package main

        import (
            "example.com/app/lib"
            "example.com/pick"
        )

        type Decoy struct{}

        func (Decoy) Use() {}

        func main() { pick.Second(Decoy{}, lib.New()).Use() }
        """
    files = {
        "go.mod": module("example.com/app", "require example.com/pick v1.0.0"),
        "main.go": code,
        "lib/lib.go": LIBRARY,
        "vendor/modules.txt": "# example.com/pick v1.0.0\n## explicit; go 1.21\nexample.com/pick\n",
        "vendor/example.com/pick/pick.go": "package pick\n\nfunc Second[A, B any](a A, b B) B { return b }\n",
    }
    root = write(tmp_path, files)
    assert max(edge.confidence for edge in built(root, layer=1)[1] if edge.name == "Use") < 0.9
    assert uses(built(root)[1]) == {"main.go": ("lib/lib.go", "gopls")}


def test_a_broken_go_mod_is_noticed(tmp_path):
    callers = {f"{name}.go": f"package lib\n\nfunc {name}() {{ New().Use(); New() }}\n" for name in "abc"}
    with edgewise.open(write(tmp_path, {"go.mod": module("m", "nonsense"), "lib.go": LIBRARY, **callers})) as graph:
        (warning,) = graph.resolve(all=True).warnings
        assert "running blind" in warning and "go list" in warning
        assert uses(edges(graph)) == dict.fromkeys(callers, ("lib.go", "declared-type"))


def test_nothing_of_the_project_runs(tmp_path, monkeypatch):
    marker = tmp_path / "ran"
    script = f"#!/bin/sh\ntouch {marker}\nexit 1\n"
    files = {
        "go.mod": module("example.com/app", "toolchain go1.99.0"),
        "main.go": "//go:generate ./bin/go\n" + user("example.com/app/lib"),
        "c.go": 'package main\n\n// int one() { return 1; }\nimport "C"\n\nvar one = C.one()\n',
        "lib/lib.go": LIBRARY,
        **{f"bin/{name}": script for name in ("go", "go1.99.0", "gopackagesdriver", "cc")},
    }
    root = write(tmp_path / "project", files)
    for program in (root / "bin").iterdir():
        program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{root / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("CC", str(root / "bin/cc"))
    monkeypatch.setenv("GOPACKAGESDRIVER", str(root / "bin/gopackagesdriver"))
    assert uses(asked_about_everything(root)) == {"main.go": ("lib/lib.go", "gopls")}
    assert any(site.name == "Use" and site.targets for site in judge(root, ["lib/lib.go", "main.go"], False).sites)
    assert not marker.exists()


def test_an_update_equals_a_clean_build(tmp_path):
    root = write(tmp_path / "a", {"go.mod": module("m"), "main.go": user("m/lib"), "lib/lib.go": LIBRARY})
    steps = [
        {"api/api.go": "package api\n\ntype User interface{ Use() }\n"},
        {"lib/lib.go": LIBRARY.replace("func (Tool) Use() {}", "type Base struct{}")},
        {"lib/use.go": "package lib\n\nfunc (Base) Use() {}\n"},
        {"lib/lib.go": LIBRARY.replace("func (Tool) Use() {}", "type Base struct{}").replace("{}", "{ Base }", 1)},
        {"hook.go": "package main\n\nvar hook func()\n\nfunc fire() { hook() }\n", "set.go": "package main\n"},
        {"set.go": "package main\n\nfunc set() { hook = main }\n"},
        {"set.go": "package main\n\nfunc set() { hook = fire }\n"},
        {"go.mod": module("renamed")},
        {"api/api.go": None},
    ]
    previous = built(root, layer=1)[1]
    for number, step in enumerate(steps):
        updated = built(write(root, step), layer=1)[1]
        clean = shutil.copytree(root, tmp_path / str(number), ignore=shutil.ignore_patterns(".edgewise"))
        assert updated == built(clean, layer=1)[1] != previous
        previous = updated


def test_a_new_function_or_method_rebinds_few_files(tmp_path):
    users = {f"cmd/{name}/main.go": user("m/lib") for name in "abcd"}
    root = write(tmp_path / "a", {"go.mod": module("m"), "lib/lib.go": LIBRARY, **users})
    built(root, layer=1)
    grown = LIBRARY.replace("type", 'import "os"\n\nfunc Fresh() { os.Exit(0) }\n\nfunc (Tool) Spare() {}\n\ntype')
    summary, updated = built(write(root, {"lib/lib.go": grown}), layer=1)
    clean = shutil.copytree(root, tmp_path / "clean", ignore=shutil.ignore_patterns(".edgewise"))
    assert (summary.bound, updated) == (1, built(clean, layer=1)[1])


def test_a_body_is_no_part_of_the_interface():
    before, after = (
        extract(Source("a.go", f"package a\nvar v = func() {{ {body} }}\nfunc f() {{ {body} }}\ntype T int\n".encode()))
        for body in ("", "x := g(T(1))\nx.y()")
    )
    assert (before.interface, before.postings) == (after.interface, after.postings)
    assert [end - start for start, end in after.hidden] == [len("{ x := g(T(1))\nx.y() }")] * 2
    assert before.body != after.body


def test_layer_1_agrees_with_the_compiler(tmp_path):
    members = ["receivers", "method-sets", "builds-and-tests", "reads-and-writes"]
    for name in members:
        shutil.copytree(CASES / "go" / name, tmp_path / name)
    write(tmp_path, {"go.work": "go 1.26\n" + "".join(f"use ./{name}\n" for name in members)})
    before = contents(tmp_path)
    truth = judge(tmp_path, sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.go")), False)
    assert (truth.unjudged, truth.warnings, contents(tmp_path)) == (0, (), before)
    places = {(site.kind, site.path, site.line, site.column) for site in truth.sites}
    wanted = {(s.kind, s.path, s.line, s.column, each.path, each.line) for s in truth.sites for each in s.targets}
    found = [(e.kind, e.path, e.line, e.column, e.target_path, e.target_line) for e in built(tmp_path, layer=1)[1]]
    assert {edge for edge in found if edge[:4] in places and edge[4]} == wanted
    assert {edge[0] for edge in wanted} == {
        *("call", "reference", "read", "write", "type_ref", "inherits", "implements", "overrides")
    }
