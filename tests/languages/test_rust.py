"""Rust's symbols, layouts, freshness, server set-up and oracle. Most bindings are checked in tests/cases/rust."""

import shutil

import pytest

import edgewise
from edgewise.accuracy.oracles.rust import judge
from edgewise.errors import EdgewiseError
from edgewise.languages.rust.cargo import Package, read_packages
from edgewise.languages.rust.conditions import holds
from edgewise.languages.rust.extraction import extract
from edgewise.workspace.files import ProjectFiles
from edgewise.workspace.source import Source
from support import CASES, built, edges, write

MANIFEST = '[package]\nname = "tide-pool"\nversion = "0.1.0"\nedition = "2021"\n'


def calls(found, name):
    return [(edge.target, edge.outcome) for edge in found if edge.kind == "call" and edge.name == name]


def test_symbols_have_docs_signatures_parameters_and_traits():
    code = """//! Shore life.
/// Walks sideways.
#[derive(Debug)]
pub struct Crab<T> { pub shell: T }
pub trait Pinch { fn pinch(&self, force: u8); }
impl<T> Pinch for Crab<T> { fn pinch(&self, force: u8) { fn inner() {} } }
#[tokio::main]
async fn main() {}
#[cfg(test)]
mod checks { fn helper() {} }
"""
    symbols = {each.id.removeprefix("a.rs::"): each for each in extract(Source("a.rs", code.encode())).definitions}
    crab = symbols["Crab"]
    assert (crab.doc, crab.signature, crab.start_line, crab.line) == ("Walks sideways.", "pub struct Crab<T>", 3, 4)
    assert symbols["a.rs"].doc == "Shore life."
    assert [parameter.name for parameter in symbols["Crab.pinch"].parameters] == ["force"]
    assert {name: (each.kind, *each.traits) for name, each in symbols.items()} == {
        "a.rs": ("module",),
        "Crab": ("class", "exported"),
        "Crab.shell": ("field", "exported"),
        "Pinch": ("interface", "exported"),
        "Pinch.pinch": ("method", "abstract", "exported"),
        "Crab.pinch": ("method", "special"),
        "Crab.pinch.inner": ("function", "local"),
        "main": ("function", "decorated", "entry"),
        "checks": ("module", "test"),
        "checks.helper": ("function", "test"),
    }


def test_a_method_belongs_to_its_type_in_another_file_and_is_named_by_its_module(tmp_path):
    files = {"src/lib.rs": "pub mod rock;\npub struct Crab;", "src/rock.rs": "impl super::Crab { pub fn hide() {} }"}
    with edgewise.open(write(tmp_path, {"Cargo.toml": MANIFEST, **files})) as graph:
        graph.index()
        found = graph.sql("SELECT qualified_name, parent FROM symbols WHERE name = 'hide'")
        assert list(found) == [("tide_pool::rock::Crab::hide", "src/lib.rs::Crab")]


def test_broken_code_cycles_and_a_broken_manifest_cost_only_themselves(tmp_path):
    code = """
        pub use a::*;
        mod a { pub use super::*; pub use super::b::*; pub use self::x as y; pub use self::y as x; }
        mod b { pub fn sound(_: &str) {} }
        type Loop = Loop;
        trait Up: Down {}
        trait Down: Up {}
        struct Ring;
        impl std::ops::Deref for Ring { type Target = Ring; }
        fn broken() { let = ; }
        fn whole(ring: Ring, up: &dyn Up, odd: Loop) {
            ring.turn(); up.turn(); odd.turn(); x();
            let mut own = Vec::new(); own.push(own);
            println!("é{:?}", sound("ü"));
        }
    """
    _, found = built(write(tmp_path, {"Cargo.toml": "[package\n", "src/lib.rs": code}), layer=1)
    assert [(e.line, e.column, e.target) for e in found if e.name == "sound"] == [(13, 23, "src/lib.rs::b.sound")]


def test_manifests_with_wrong_types_are_read_as_far_as_they_go(tmp_path):
    manifest = 'lib = 3\nbin = [1]\ntarget = { x = 1 }\nfeatures = { default = ["a", 2], a = ["a"] }\n'
    manifest += 'package = { name = "p", edition = 7 }\ndependencies = { up = { path = "../.." }, odd = 1 }'
    package = read_packages(ProjectFiles(write(tmp_path, {"Cargo.toml": manifest}), (), ["Cargo.toml"]))[""]
    assert (package.dependencies, package.features) == ({"up": None, "odd": None}, ["a", "default"])


@pytest.mark.parametrize(
    ("condition", "expected"),
    [('all(unix, feature = "a")', True), ('not(any(windows, feature = "a"))', False), ("test,windows", False)],
)
def test_conditions(condition, expected):
    assert holds(condition, Package(features=["a"])) is expected


def test_an_update_equals_a_clean_build(tmp_path):
    root = write(
        tmp_path / "edited",
        {
            "Cargo.toml": MANIFEST,
            "src/lib.rs": "mod kinds; mod make; mod late;\nfn run() { make::one().walk(); }",
            "src/kinds.rs": "pub struct Crab; pub struct Snail;\nimpl Crab { pub fn walk(&self) {} }",
            "src/make.rs": "pub fn one() -> crate::kinds::Crab { todo!() }",
        },
    )
    steps = [
        ({}, "src/kinds.rs::Crab.walk"),
        ({"src/make.rs": "pub fn one() -> crate::kinds::Snail { todo!() }"}, None),
        ({"src/late.rs": "use crate::kinds::Snail as S;\nimpl S { pub fn walk(&self) {} }"}, "src/late.rs::S.walk"),
    ]
    for number, (edit, target) in enumerate(steps):
        _, updated = built(write(root, edit), layer=1)
        clean = shutil.copytree(root, tmp_path / str(number), ignore=shutil.ignore_patterns(".edgewise"))
        assert updated == built(clean, layer=1)[1]
        assert [found for found, outcome in calls(updated, "walk") if outcome == "resolved"] == [target] * bool(target)


def marked_project(tmp_path):
    """A project in which all that can name a program leaves a marker file."""
    markers, root = tmp_path / "markers", tmp_path / "project"
    markers.mkdir()
    script = f'#!/bin/sh\ntouch {markers}/"$(basename "$0")"\nexit 1\n'
    programs = dict.fromkeys(("wrapper", "check", "toolchain/bin/rustc", "toolchain/bin/cargo"), script)
    write(root, programs)
    for program in programs:
        (root / program).chmod(0o755)
    files = {
        "Cargo.toml": MANIFEST,
        "build.rs": f'fn main() {{ std::fs::write("{markers}/build", "").unwrap(); }}',
        ".cargo/config.toml": f'[build]\nrustc-wrapper = "{root}/wrapper"\n',
        "rust-toolchain.toml": f'[toolchain]\npath = "{root}/toolchain"\n',
        "rust-analyzer.toml": f'checkOnSave = true\n[check]\noverrideCommand = ["{root}/check"]\n',
        "src/lib.rs": """
            pub struct Crab; pub struct Snail;
            impl Crab { fn walk(&self) {} }
            impl Snail { fn walk(&self) {} }
            macro_rules! found { () => { Snail }; }
            pub fn run() { found!().walk(); }
        """,
    }
    return write(root, files), markers


def test_the_server_sees_macros_and_installed_packages_and_runs_nothing(tmp_path, monkeypatch):
    root, markers = marked_project(tmp_path)
    jar = {"Cargo.toml": '[package]\nname = "jar"\n', "src/lib.rs": "pub fn keep<T>(held: T) -> T { held }"}
    write(tmp_path / "cargo/registry/src/index/jar-1.2.0", jar)
    monkeypatch.setenv("CARGO_HOME", str(tmp_path / "cargo"))
    code = (root / "src/lib.rs").read_text() + "pub fn kept() { jar::keep(Crab).walk(); }"
    lock = '[[package]]\nname = "jar"\nversion = "1.2.0"\n'
    write(root, {"Cargo.toml": MANIFEST + '[dependencies]\njar = "1"\n', "Cargo.lock": lock, "src/lib.rs": code})
    before = set(root.rglob("*"))
    summary, found = built(root)
    assert summary.warnings == ()
    assert calls(found, "walk") == [("src/lib.rs::Snail.walk", "resolved"), ("src/lib.rs::Crab.walk", "resolved")]
    assert not list(markers.iterdir())
    assert {path for path in root.rglob("*") if ".edgewise" not in path.parts} == before


def test_trust_lets_the_build_script_run(tmp_path):
    root, markers = marked_project(tmp_path)
    write(root, dict.fromkeys((".cargo/config.toml", "rust-toolchain.toml", "rust-analyzer.toml")))
    with edgewise.open(root, trust=True) as graph:
        assert graph.resolve().warnings == ()
        assert calls(edges(graph), "walk") == [("src/lib.rs::Snail.walk", "resolved")]
    assert [marker.name for marker in markers.iterdir()] == ["build"]
    assert not (root / "target").exists()


def test_the_oracle_picks_impls_by_rustc_types():
    truth = judge(CASES / "rust/types-and-traits", ["src/hive.rs", "src/main.rs"], False)
    found = {(s.kind, s.path, s.line, s.name): [target.line for target in s.targets] for s in truth.sites}
    assert found["call", "src/main.rs", 46, "from"] == [58]
    assert found["call", "src/main.rs", 47, "from"] == [54]
    assert found["call", "src/main.rs", 33, "buzz"] == [4]
    assert found["call", "src/main.rs", 50, "buzz"] == [36]
    assert found["call", "src/main.rs", 52, "clone"] == []
    assert found["call", "src/main.rs", 53, "clone"] == [40]
    assert found["call", "src/main.rs", 57, "Paper"] == [63]
    assert found["overrides", "src/hive.rs", 32, "buzz"] == [4]
    assert found["implements", "src/hive.rs", 31, "Buzz"] == [3]


def test_the_oracle_runs_nothing_and_names_what_it_cannot_compile(tmp_path):
    root, markers = marked_project(tmp_path)
    write(root, {"tests/needy.rs": "use absent::thing;"})
    truth = judge(root, ["build.rs", "src/lib.rs", "tests/needy.rs"], False)
    assert [target.line for site in truth.sites if site.name == "walk" for target in site.targets] == [3]
    assert ["tests/needy.rs" in warning for warning in truth.warnings] == [True]
    assert not list(markers.iterdir())
    with pytest.raises(EdgewiseError, match="unresolved import"):
        judge(root, ["tests/needy.rs"], False)


def test_what_only_a_macro_decides_is_never_called_external(tmp_path):
    code = """
        trait Pinch { fn pinch(&self) {} }
        struct Crab;
        impl Crab { fn walk(&self) {} }
        every_number!(Pinch);
        fn run(claws: u8) {
            claws.pinch();
            let found = some_crab!();
            println!("{:?}", found);
            found.walk();
            Crab.generated();
        }
    """
    _, found = built(write(tmp_path, {"Cargo.toml": MANIFEST, "src/lib.rs": code}), layer=1)
    assert calls(found, "pinch") == [("src/lib.rs::Pinch.pinch", "ambiguous")]
    assert calls(found, "walk") == [("src/lib.rs::Crab.walk", "ambiguous")]
    assert calls(found, "generated") == [(None, "unresolved")]
