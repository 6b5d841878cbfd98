"""TypeScript's and JavaScript's symbols, layouts, server set-up and oracle. Resolution is tested by tests/cases."""

import json
import shutil

import pytest

import edgewise
from edgewise.accuracy.oracles.typescript import judge
from edgewise.languages.typescript.project.layout import find_layout
from edgewise.languages.typescript.project.modules import Modules
from edgewise.languages.typescript.reading.extraction import extract
from edgewise.workspace.files import ProjectFiles
from edgewise.workspace.source import Source
from support import CASES, built, edges, write


def facts_of(path, code):
    return extract(Source(path, code.encode()))


def symbols_of(path, code):
    return {each.id.partition("::")[2]: each for each in facts_of(path, code).definitions}


def calls(found, name):
    return {edge.path: (edge.target, edge.evidence) for edge in found if (edge.kind, edge.name) == ("call", name)}


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file() and ".edgewise" not in path.parts}


def test_typescript_symbols():
    code = """
/**
 * Holds items.
 */
@sealed
export abstract class Cart<T> {
  constructor(private readonly owner: string, limit = 3) {}
  abstract total(): number;
  get size() { return 0; }
  private empty = () => {};
}
export function add(item: string): void;
export function add(item: number): void;
export function add(item: unknown) {
  const check = (...rest: unknown[]) => {};
}
interface Payer { name: string }
interface Payer { pay(): void }
const LIMIT = 3;
export default function () {}
"""
    found = symbols_of("cart.ts", code)
    assert {name: (each.kind, each.line, sorted(each.traits)) for name, each in found.items() if name} == {
        "Cart": ("class", 6, ["abstract", "decorated", "exported"]),
        "Cart.constructor": ("method", 7, ["constructor", "exported", "special"]),
        "Cart.owner": ("field", 7, []),
        "Cart.total": ("method", 8, ["abstract", "exported"]),
        "Cart.size": ("method", 9, ["exported", "property"]),
        "Cart.empty": ("method", 10, []),
        "add": ("function", 14, ["exported"]),
        "add.check": ("function", 15, ["local"]),
        "Payer": ("interface", 17, []),
        "Payer.name": ("field", 17, []),
        "Payer.pay": ("method", 18, ["abstract"]),
        "LIMIT": ("constant", 19, []),
        "default": ("function", 20, ["exported"]),
    }
    cart, add = found["Cart"], found["add"]
    assert (cart.doc, cart.signature, cart.start_line, cart.end_line) == (
        "Holds items.",
        "abstract class Cart<T>",
        5,
        11,
    )
    assert (add.signature, add.parameters, add.start_line) == ("function add(item: unknown)", None, 12)
    assert [(each.name, each.optional) for each in found["Cart.constructor"].parameters] == [
        ("owner", False),
        ("limit", True),
    ]
    assert found["add.check"].parameters[0].passing == "rest"


def test_javascript_symbols():
    code = """#!/usr/bin/env node
function Kite() { this.tug = () => {}; }
Kite.prototype.rise = function rise() {};
const wind = { gust() {}, speed: 3 };
exports.launch = () => {};
exports.Kite = Kite;
"""
    found = symbols_of("kite.test.js", code)
    assert sorted(found[""].traits) == ["entry", "test"]
    assert {
        name: (each.parent.partition("::")[2], "exported" in each.traits) for name, each in found.items() if name
    } == {
        "Kite": ("", True),
        "Kite.tug": ("Kite", True),
        "Kite.rise": ("Kite", True),
        "wind": ("", False),
        "wind.gust": ("wind", False),
        "wind.speed": ("wind", False),
        "launch": ("", True),
    }


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.ts", "interface A<in out T> {}"),
        ("a.ts", "interface A {\n  <T>(a: T): T\n  // Or none.\n  <T>(): T\n}"),
        ("a.ts", "interface A {\n  <T>(): T\n  <const T>(a: T): T\n}\nconst b = () =>\n  <T>(c: T) => c"),
        ("a.ts", "export type * from './b';"),
        ("a.ts", "let a: import('./b').B<string>;"),
        ("a.ts", "let a: keyof import('./b').B;"),
        ("a.ts", "mock<typeof import('./b').c>();"),
        ("a.ts", "abstract class A { static accessor a = 1; abstract override readonly b: string }"),
        ("a.ts", "export { a } from './b.json' with { type: 'json' };"),
        ("a.ts", "interface A {\n  name: string\n  in: string\n}"),
        ("a.ts", "styled.div<{ wide: boolean }>`a ${b} c\n${tag<D[]>`e`}`;"),
        ("a.tsx", "<a href='b?c=1&d=2'>Salt & pepper</a>;"),
        ("a.jsx", "<a href='b?c=1&d=2'>Q&A</a>;"),
        ("a.js", "function flow(a: string): number {}"),
    ],
)
def test_syntax_that_the_grammar_lacks(path, code):
    facts = facts_of(path, f"{code}\nfunction after() {{}}\n")
    assert (facts.error_line, facts.definitions[-1].name) == (None, "after")


def test_a_typed_body_is_not_part_of_the_interface():
    before = facts_of("a.ts", "export function f(): number { return 1; }\nexport const g = () => 1;")
    after = facts_of("a.ts", "\nexport function f(): number { log(1); return 2; }\nexport const g = () => 1;")
    assert (before.interface, before.postings) == (after.interface, after.postings)
    assert [end - start for start, end in after.hidden] == [len("{ log(1); return 2; }")]
    assert (
        facts_of("a.ts", "export function f(): number { return 1; }\nexport const g = () => f;").interface
        != before.interface
    )


@pytest.mark.parametrize(
    ("folder", "specifier", "path"),
    [
        ("app/src", "./a.js", "app/src/a.ts"),
        ("app/src", "./made", "app/generated/made.ts"),
        ("app/src", "../../kit", "kit/src/main.ts"),
        ("app/src", "kit", "kit/src/main.ts"),
        ("app/src", "kit/src/extra", "kit/src/extra.mjs"),
        ("app/src", "published", None),
        ("app/src", "../../../a", None),
        ("broken", "./b", "broken/b/index.js"),
    ],
)
def test_modules_are_found(tmp_path, folder, specifier, path):
    manifests = {
        "pnpm-workspace.yaml": "packages:\n  - 'kit'\n  - app\n",
        "app/package.json": '{"dependencies": {"kit": "1", "published": "1"}}',
        "app/tsconfig.json": '{"extends": ["./tsconfig.json"], "compilerOptions": {"rootDirs": ["src", "generated"]}}',
        "kit/package.json": '{"name": "kit", "main": "dist/cjs/main.js"}',
        "fixtures/package.json": '{"name": "published"}',
        "broken/tsconfig.json": '{"compilerOptions": {"paths": 3, "baseUrl": {}}, "references": [1], "extends": 2}',
        "broken/package.json": "{",
    }
    sources = [
        "app/src/a.ts",
        "app/generated/made.ts",
        "kit/src/main.ts",
        "kit/src/extra.mjs",
        "fixtures/index.js",
        "broken/b/index.js",
    ]
    layout = find_layout(ProjectFiles(write(tmp_path, manifests), sources, sorted(manifests)))
    assert Modules(layout, sources.__contains__).find(folder, specifier).path == path


def test_errors_and_cycles_cost_only_their_own_part(tmp_path):
    files = {
        "a.ts": """
            export * from "./b";
            export class A extends B {}
            class B extends A {}
            type Deep<T> = T extends object ? Deep<[T]> : never;
            export function good() {}
            function bad() { const = ; }
            declare const deep: Deep<A>;
            deep.run(); new A().run(); good();
        """,
        "b.ts": 'export * from "./a";\nimport { lost, good } from "./b";\nlost(); good();\n',
    }
    _, found = built(write(tmp_path, files), layer=1)
    assert calls(found, "good") == {"a.ts": ("a.ts::good", "scope"), "b.ts": ("a.ts::good", "import")}
    assert calls(found, "lost") == {"b.ts": (None, "missing-export")}


def test_the_server_finds_sources_and_runs_nothing_of_the_project(tmp_path, monkeypatch):
    root = shutil.copytree(CASES / "typescript" / "workspace-packages", tmp_path / "mill")
    marker = tmp_path / "ran"
    script = f"require('fs').writeFileSync({json.dumps(str(marker))}, '');\n"
    mapper = {"name": "mapper", "version": "1.0.0", "typescript": {"contentMapper": {"exec": ["node", "index.js"]}}}
    files = {
        "node_modules/typescript/lib/tsserver.js": script,
        "node_modules/mapper/index.js": script,
        "node_modules/mapper/package.json": json.dumps(mapper),
        "node_modules/yeast/index.d.ts": "export function rise(): void;\n",
        "scripts/tsconfig.json": json.dumps(
            {
                "compilerOptions": {"plugins": [{"name": "mapper"}]},
                "contentMappers": [{"package": "mapper", "extensions": [".x"]}],
            }
        ),
        "scripts/go.js": 'require("jquery");\nrequire("@mill/stone").grind();\n',
        "loose.js": 'import { grind } from "@mill/stone";\ngrind();\n',
    }
    write(root, files)
    # An `npm` that the server finds first shows whether it tries to fetch types.
    for program in (root / "node_modules/.bin/tsgo", tmp_path / "bin/npm"):
        write(program.parent, {program.name: f"#!/bin/sh\ntouch '{marker}'\n"})
        program.chmod(0o755)
        monkeypatch.setenv("PATH", str(program.parent), prepend=":")
    before = contents(root)
    with edgewise.open(root) as graph:
        summary = graph.resolve(all=True)
        found = edges(graph)
    assert (summary.warnings, summary.complete, marker.exists(), contents(root)) == ((), True, False, before)
    callers = ["loose.js", "scripts/go.js", "packages/bakery/src/main.ts"]
    assert calls(found, "grind") == dict.fromkeys(callers, ("packages/stone/code/index.ts::grind", "tsgo"))
    assert calls(found, "bake") == {callers[-1]: ("packages/bakery/src/tools/oven.ts::bake", "tsgo")}
    assert calls(found, "rise") == {callers[-1]: ("yeast.rise", "tsgo")}


def test_an_update_equals_a_clean_build(tmp_path):
    files = {
        "pets.ts": "export class Cat { go() {} }\nexport class Dog { go() {} }\n",
        "make.ts": 'import { Cat, Dog } from "./pets";\nexport function make() { return new Cat(); }\n',
        "main.ts": 'import { make } from "./make";\nmake().go();\n',
        "walk.js": "export function walk(pet) { pet.go(); }\n",
        "user.js": 'import { walk } from "./walk.js";\nimport { make } from "./make";\nwalk(make());\n',
    }
    root = write(tmp_path / "edited", files)
    assert {target for target, _ in calls(built(root)[1], "go").values()} == {"pets.ts::Cat.go"}
    files["make.ts"] = files["make.ts"].replace("new Cat", "new Dog")
    summary, updated = built(write(root, {"make.ts": files["make.ts"]}))
    assert summary.parsed == 1
    assert {path: target for path, (target, _) in calls(updated, "go").items()} == dict.fromkeys(
        ["main.ts", "walk.js"], "pets.ts::Dog.go"
    )
    assert updated == built(write(tmp_path / "clean", files))[1]


def test_the_oracle(tmp_path):
    code = """
        interface Shape { area(): number }
        class Box implements Shape { area() { return "🍜".length + Math.abs(1); } }
        export function use(shape: Shape, done: () => void, lost: any) { shape.area(); done(); lost.area(); new Box(); }
    """
    truth = judge(write(tmp_path, {"a.ts": code}), ["a.ts"], False)
    assert {
        (site.kind, site.line, site.column, site.name): [each.line for each in site.targets] for site in truth.sites
    } == {
        ("implements", 2, 22, "Shape"): [1],
        ("overrides", 2, 30, "area"): [1],
        ("read", 2, 50, "length"): [],
        ("call", 2, 64, "abs"): [],
        ("type_ref", 3, 28, "Shape"): [1],
        ("call", 3, 72, "area"): [1],
        ("call", 3, 80, "done"): [],
        ("call", 3, 105, "Box"): [2],
    }
    assert truth.unjudged == 1


def test_a_rename_breaks_a_read_whose_type_passes_through_a_library(tmp_path):
    user = 'import { hold } from "keep";\nimport { boat } from "./boat";\nhold(boat).held.length;\n"".length;\n'
    files = {
        "package.json": '{"dependencies": {"keep": "1"}}',
        "node_modules/keep/index.d.ts": "export function hold<T>(value: T): { held: T };\n",
        "boat.ts": "interface Boat { size: number }\nexport declare const boat: Boat;\n",
        "user.ts": user,
    }
    with edgewise.open(write(tmp_path, files)) as graph:
        graph.resolve()
        impact = graph.impact(before={"boat.ts": files["boat.ts"].replace("size", "length")})
    assert [(each.path, each.line) for each in impact.breaks] == [("user.ts", 3)]


def test_what_a_script_may_have_put_on_the_global_object_is_not_external(tmp_path):
    files = {
        "script.js": "function toast() {}\n",
        "module.js": "export class Bulk { execute() {} }\nfunction hidden() {}\nObject.assign(window, { hidden });\n",
        "shout.js": "window.shout = function () {};\n",
        "user.js": "window.shout(window.innerWidth, window.location);\n",
        "page.js": "window.toast();\nwindow.hidden();\nnew window.app.Bulk().execute();\nwindow.location.reload();\n",
    }
    with edgewise.open(write(tmp_path, files)) as graph:
        graph.index()
        calls = graph.sql("SELECT name, outcome, target FROM edges WHERE kind = 'call' AND path = 'page.js'")
        assert [edge.path for edge in graph.callers("shout")] == ["user.js"]
    assert {name: (outcome, target) for name, outcome, target in calls} == {
        "toast": ("resolved", "script.js::toast"),
        "hidden": ("unresolved", None),
        "Bulk": ("unresolved", None),
        "execute": ("ambiguous", "module.js::Bulk.execute"),
        "reload": ("external", "window.location.reload"),
    }
