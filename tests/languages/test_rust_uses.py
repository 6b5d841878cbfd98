"""What Rust's files depend on, and what its attributes, fields and crates give."""

import subprocess

from languages.counting import calls_of
from languages.in_memory import bound

import edgewise
from edgewise.accuracy.oracles.rust import judge
from edgewise.languages.rust.extraction import extract
from edgewise.languages.rust.server import missing_crates
from edgewise.languages.rust.solving import Solver
from edgewise.syntax.parsing import parse
from edgewise.workspace.files import ProjectFiles
from edgewise.workspace.source import Source
from support import CASES, built, edges, write

MANIFEST = '[package]\nname = "tide-pool"\nversion = "0.1.0"\nedition = "2021"\n'


def bindings(files):
    return bound("rust", files)[0]


def verdicts(files, kind):
    sites = bindings(files)["src/lib.rs"].sites
    return {site.name: (site.verdict.outcome, *site.verdict.targets) for site in sites if site.kind == kind}


def test_an_edit_binds_only_the_files_that_name_what_changed(tmp_path):
    crab = "pub struct Crab { pub legs: u8 }\nimpl Crab { pub fn walk(&self) {} }\npub fn one() -> Crab { todo!() }\n"
    files = {
        "src/lib.rs": "mod crab; mod walker; mod counter;",
        "src/crab.rs": crab,
        "src/walker.rs": "use crate::crab::*;\nfn run() { one().walk(); one().hide(); }",
        "src/counter.rs": "fn count(crab: crate::crab::Crab) -> u8 { crab.legs }",
    }
    with edgewise.open(write(tmp_path, {"Cargo.toml": MANIFEST, **files})) as graph:
        graph.index()
        write(tmp_path, {"src/crab.rs": "pub fn unused() {}\n" + crab})
        assert graph.index().bound == 1
        write(tmp_path, {"src/crab.rs": crab.replace("pub fn walk", "pub fn hide(&self) {} pub fn walk")})
        assert graph.index().bound == 2
        assert {edge.target for edge in edges(graph) if edge.name == "hide"} == {"src/crab.rs::Crab.hide"}


def test_a_crate_that_nothing_declares_is_not_external(tmp_path):
    code = "use tides::Chart;\nfn run(chart: Chart) { chart.read(); moon::phase(); jar::keep(); serde_json::json(); }"
    files = {"src/lib.rs": code, "Cargo.toml": MANIFEST + '[dependencies]\njar = "1"\n'}
    outcomes = {edge.name: edge.outcome for edge in built(write(tmp_path, files), layer=1)[1] if edge.kind == "call"}
    assert outcomes == {"read": "unresolved", "phase": "unresolved", "keep": "external", "json": "external"}
    assert verdicts({"src/lib.rs": code}, "call")["read"] == ("unresolved", "tides::Chart::read")


def test_crates_that_are_not_fetched_are_named(tmp_path, monkeypatch):
    needed = '[dependencies]\njar = "1"\nlid = "2"\nnet = { git = "elsewhere" }\n'
    lock = '[[package]]\nname = "jar"\nversion = "1.2.0"\n[[package]]\nname = "lid"\nversion = "2.0.0"\n'
    root = write(tmp_path / "project", {"Cargo.toml": MANIFEST + needed, "Cargo.lock": lock})
    write(tmp_path / "cargo/registry/src/index/jar-1.2.0", {"Cargo.toml": '[package]\nname = "jar"\n'})
    monkeypatch.setenv("CARGO_HOME", str(tmp_path / "cargo"))
    assert missing_crates(ProjectFiles(root, (), ["Cargo.lock", "Cargo.toml"])) == ["lid"]


def test_attributes_are_decorators_and_name_functions():
    code = """
        use actix_web::get;
        mod dates { pub fn serialize() {} fn helper() {} }
        fn size() {}
        fn parse_depth() {}
        struct Pool {
            #[serde(with = "dates", rename = "size")] filled: u8,
            #[arg(value_parser = parse_depth)] depth: u8,
        }
        #[get("/")]
        #[inline]
        fn index() {}
    """
    assert verdicts({"src/lib.rs": code}, "call") == {"get": ("external", "actix_web::get")}
    assert verdicts({"src/lib.rs": code}, "dispatch") == {
        "dates": ("resolved", "src/lib.rs::dates.serialize"),
        "parse_depth": ("resolved", "src/lib.rs::parse_depth"),
    }
    index = extract(Source("a.rs", code.encode())).definitions[-1]
    assert [(each.written, each.line, each.column) for each in index.decorators] == [
        ("get", 10, 11),
        ("inline", 11, 11),
    ]


def test_a_literal_is_checked_against_the_fields():
    code = """
        struct Pool { depth: u8, #[cfg(test)] probe: u8, salt: u8 }
        fn make(old: Pool) { Pool { depth: 1, salt: 2 }; Pool { depth: 1, ..old }; Pool { depth: 1 }; }
    """
    pool = extract(Source("a.rs", code.encode())).definitions[1]
    sites = [site for site in bindings({"lib.rs": code})["lib.rs"].sites if site.kind == "call"]
    assert [site.arguments.misfit(pool.parameters) for site in sites] == [None, None, "does not pass salt"]


def test_what_a_librarys_wrapper_holds_is_doubted():
    code = """
        use axum::extract::State;
        struct Store { size: u8 }
        impl Store { fn purge(&self) {} }
        fn handle(State(store): State<Store>, wrapped: State<Store>, plain: Store) {
            store.purge(); wrapped.purge(); wrapped.size; plain.purge();
        }
    """
    sites = [site for site in bindings({"lib.rs": code})["lib.rs"].sites if site.line == 6]
    assert [(site.verdict.outcome, bool(site.verdict.doubts)) for site in sites] == [
        *[("resolved", True)] * 3,
        ("resolved", False),
    ]


def test_the_work_for_impls_grows_as_they_do():
    line = "struct C@; impl From<C@> for E { fn from(_: C@) -> E { E } } fn g@(c: C@) -> E { E::from(c); c.into() }\n"

    def work(count):
        code = "struct E;\n" + "".join(line.replace("@", str(number)) for number in range(count))
        calls, found = calls_of(Solver.matched, lambda: bindings({"lib.rs": code}))
        chosen = [site.verdict.targets for site in found["lib.rs"].sites if (site.kind, site.name) == ("call", "from")]
        assert len(set(chosen)) == count
        return calls

    assert work(280) <= 4 * work(70)


def test_a_file_is_parsed_once():
    bindings({"lib.rs": "fn warm_up() {}"})  # It also reads the outline of the standard library.
    files = {"lib.rs": "mod tide; fn ebb() { tide::flow() }", "tide.rs": "pub fn flow() {}"}
    assert calls_of(parse, lambda: bindings(files))[0] == len(files)


def test_a_chain_that_is_too_deep_leaves_its_function_open():
    aliases = "".join(f"type A{number} = A{number + 1};\n" for number in range(200))
    code = f"{aliases}fn leaf() {{}}\nfn deep(a: A0) {{ a.run(); }}\nfn after() {{ leaf(); }}"
    sites = bindings({"lib.rs": code})["lib.rs"].sites
    assert [(site.source, site.verdict.evidence) for site in sites if site.kind == "call"] == [
        ("lib.rs::deep", "too-deep"),
        ("lib.rs::after", "scope"),
    ]


def test_the_oracle_judges_reads_and_writes():
    truth = judge(CASES / "rust/reads-and-writes", ["src/lib.rs"], False)
    found = {(s.kind, s.line, s.name, s.targets[0].line) for s in truth.sites if s.kind in ("read", "write")}
    assert {each for each in found if each[2] == "length"} == {
        ("write", 23, "length", 9),
        ("write", 28, "length", 9),
        ("read", 29, "length", 5),
        ("write", 29, "length", 5),
        ("read", 30, "length", 5),
        ("read", 31, "length", 9),
        ("read", 34, "length", 18),
    }
    assert {("write", 30, "LAUNCHED", 2), ("read", 28, "SHORTEST", 21), ("read", 35, "Low", 17)} <= found


def test_the_oracle_uses_registry_crates_and_runs_their_build_scripts_only_with_trust(tmp_path, monkeypatch):
    marker = tmp_path / "ran"
    jar = {
        "Cargo.toml": '[package]\nname = "jar"\nversion = "1.2.0"\n',
        ".cargo-checksum.json": '{"files": {}}',
        "build.rs": f'fn main() {{ std::fs::write("{marker}", "").unwrap(); }}',
        "src/lib.rs": "pub fn keep<T>(held: T) -> T { held }",
    }
    write(tmp_path / "registry/jar", jar)
    source = f'[source.crates-io]\nreplace-with = "own"\n[source.own]\ndirectory = "{tmp_path / "registry"}"\n'
    monkeypatch.setenv("CARGO_HOME", str(write(tmp_path / "cargo", {"config.toml": source})))
    code = "struct Crab;\nimpl Crab { fn walk(&self) {} }\npub fn run() { jar::keep(Crab).walk(); }"
    root = write(tmp_path / "project", {"Cargo.toml": MANIFEST + '[dependencies]\njar = "1"\n', "src/lib.rs": code})
    subprocess.run(["cargo", "fetch", "--offline", "--quiet"], cwd=root, check=True)
    for trust in (False, True):
        truth = judge(root, ["src/lib.rs"], trust)
        assert [target.line for site in truth.sites if site.name == "walk" for target in site.targets] == [2]
        assert (truth.warnings, marker.exists()) == ((), trust)
    assert {path.name for path in root.iterdir()} == {"Cargo.toml", "Cargo.lock", "src"}
