"""Java's symbols, project layouts, server set-up and oracle. Resolution itself is tested by tests/cases/java."""

import os
import shutil
import subprocess
import textwrap

import pytest
from languages.in_memory import bound

import edgewise
from edgewise.accuracy.oracles.java import judge
from edgewise.languages.java.extraction import extract
from edgewise.languages.java.members import Members
from edgewise.languages.java.subtyping import Subtyping
from edgewise.lsp.servers import known_servers
from edgewise.workspace.source import Source
from support import CASES, built, edges, write

TOOL = "package lib;\npublic class Tool { public void use() {} }\n"
USER = "package app;\nclass App { void run(lib.Tool tool) { tool.use(); } }\n"


def symbols(code, path="Cart.java"):
    facts = extract(Source(path, textwrap.dedent(code).encode()))
    return {each.id.partition("::")[2]: each for each in facts.definitions}


def calls(found):
    return {edge.name: edge for edge in found if edge.kind == "call"}


def contents(root):
    return {path: path.is_file() and path.read_bytes() for path in root.rglob("*") if ".edgewise" not in path.parts}


def test_symbols():
    found = symbols("""
        package shop;

        /**
         * Holds items.
         */
        @Entity
        public class Cart<T> {
            public static final int LIMIT = 3, spare[] = {};
            private Cart() {}
            /// Adds one.
            @Deprecated public <U> void add(Map.Entry<T, U> item, int count) throws Full {}
            void add(String... names) { Runnable task = new Runnable() { public void run() {} }; }
            public static void main(String[] words) {}
            @Test void empties() {}
            private Object readResolve() { return this; }
            public interface Payer { void pay(); }
            enum Size { SMALL }
            record Line(int count) {}
        }
    """)
    assert {name: (each.kind, *each.traits) for name, each in found.items()} == {
        "": ("module",),
        "Cart": ("class", "decorated", "exported"),
        "Cart.LIMIT": ("constant", "exported"),
        "Cart.spare": ("constant", "exported"),
        "Cart.Cart": ("method", "constructor"),
        "Cart.add(Entry,int)": ("method", "exported"),
        "Cart.add(String...)": ("method",),
        "Cart.add(String...).<anonymous>": ("class", "local", "special"),
        "Cart.add(String...).<anonymous>.run": ("method", "local"),
        "Cart.main": ("method", "entry", "exported"),
        "Cart.empties": ("method", "decorated", "test"),
        "Cart.readResolve": ("method", "special"),
        "Cart.Payer": ("interface", "abstract", "exported"),
        "Cart.Payer.pay": ("method", "abstract", "exported"),
        "Cart.Size": ("enum",),
        "Cart.Size.SMALL": ("constant",),
        "Cart.Line": ("class",),
        "Cart.Line.count": ("field",),
    }
    cart, add = found["Cart"], found["Cart.add(Entry,int)"]
    assert (cart.doc, cart.signature, cart.start_line, cart.line) == ("Holds items.", "public class Cart<T>", 7, 8)
    assert [(each.written, each.line, each.column) for each in cart.decorators] == [("Entity", 7, 2)]
    assert [each.name for each in found["Cart.Line"].parameters] == ["count"]
    assert (add.doc, add.signature) == ("Adds one.", "public <U> void add(Map.Entry<T, U> item, int count) throws Full")
    assert [(each.name, each.passing) for each in found["Cart.add(String...)"].parameters] == [("names", "rest")]


@pytest.mark.parametrize("broken", ["if (open) {", "int count = ;", "first(1, ;"])
def test_a_syntax_error_costs_only_the_broken_part(tmp_path, broken):
    code = f"""
        class Cart {{
            void first() {{
                {broken}
            }}
            void second() {{
                third();
            }}
            void third() {{}}
        }}
    """
    edge = calls(built(write(tmp_path, {"Cart.java": code}), 1)[1])["third"]
    assert (edge.source, edge.target) == ("Cart.java::Cart.second", "Cart.java::Cart.third")


def test_cycles_and_long_expressions_end(tmp_path):
    joined = " + ".join(["1"] * 20_000)
    files = {
        "A.java": "class A<T extends U, U extends T> extends B { void f(T t) { t.g(); g(); } }",
        "B.java": f"class B extends A {{ void g() {{ h({joined}); }}\nvoid h(long n) {{}}\nvoid h(String s) {{}} }}",
        "pom.xml": "<project><unclosed>",
    }
    summary, found = built(write(tmp_path, files), 1)
    assert (summary.skipped, calls(found)["h"].target) == (0, "B.java::B.h(long)")


def test_a_copy_that_no_build_file_chooses_is_not_sure(tmp_path):
    files = {"one/lib/Tool.java": TOOL, "two/lib/Tool.java": TOOL, "two/app/App.java": USER}
    edge = calls(built(write(tmp_path, files), 1)[1])["use"]
    assert (edge.target_path, edge.evidence) == ("two/lib/Tool.java", "nearest-copy")
    assert edge.confidence < 0.9


def test_an_inner_class_takes_type_arguments_from_the_heir_of_its_outer_class(tmp_path):
    code = """
        class Chain<K> { class Link { K key; } Link head; }
        class Words extends Chain<String> {
            void f() { print(head.key); }
            static void print(Object any) {}
            static void print(String word) {}
        }
        class Reader { void f(Words words) { Words.print(words.head.key); } }
    """
    found = [edge for edge in built(write(tmp_path, {"A.java": code}), 1)[1] if edge.name == "print"]
    assert [(edge.line, edge.target) for edge in found if edge.outcome == "resolved"] == [
        (3, "A.java::Words.print(String)")
    ]


def test_lombok_accessors_and_compact_source_files(tmp_path):
    files = {
        "lib/Tool.java": TOOL,
        "Box.java": "import lombok.Data;\n@Data class Box { private lib.Tool tool; }",
        "Main.java": "void main() { open(List.of()); }\nvoid open(List<Box> all) { all.get(0).getTool().use(); }",
    }
    found = calls(built(write(tmp_path, files), 1)[1])
    assert [found[name].target for name in ("open", "get", "getTool", "use")] == [
        "Main.java::open",
        "java.util.List.get",
        "Box.java::Box.tool",
        "lib/Tool.java::Tool.use",
    ]


def test_an_update_equals_a_clean_build(tmp_path):
    shed = "package app;\nimport lib.*;\nclass Shed {{ {} take() {{ return null; }} }}"
    root = write(
        tmp_path / "edited",
        {
            "lib/Tool.java": TOOL,
            "app/Shed.java": shed.format("Object"),
            "app/App.java": "package app;\nclass App { void run(Shed shed) { shed.take().use(); } }",
        },
    )
    steps = [
        ({"app/Shed.java": shed.format("Tool")}, "lib/Tool.java"),
        ({"app/Tool.java": TOOL.replace("lib", "app")}, "app/Tool.java"),
        ({"app/Tool.java": "package app;\nclass Tool extends lib.Tool {}"}, "lib/Tool.java"),
    ]
    built(root, 1)
    for number, (edit, target) in enumerate(steps):
        updated = built(write(root, edit), 1)[1]
        clean = shutil.copytree(root, tmp_path / str(number), ignore=shutil.ignore_patterns(".edgewise"))
        assert updated == built(clean, 1)[1]
        assert (calls(updated)["use"].target_path, calls(updated)["use"].outcome) == (target, "resolved")
    summary, _ = built(write(root, {"lib/Tool.java": TOOL.replace("{}", "{ new Object() { int n; }; }")}), 1)
    assert (summary.parsed, summary.bound) == (1, 1)


def test_a_new_method_or_field_rebinds_one_file(tmp_path):
    users = {f"app/App{number}.java": USER.replace("App", f"App{number}") for number in range(4)}
    root = write(tmp_path / "edited", {"lib/Tool.java": TOOL, **users})
    built(root, 1)
    grown = TOOL.replace(
        "public class Tool {", "import java.util.List;\npublic class Tool { List<Tool> all; void b() {}"
    )
    summary, updated = built(write(root, {"lib/Tool.java": grown}), 1)
    clean = shutil.copytree(root, tmp_path / "clean", ignore=shutil.ignore_patterns(".edgewise"))
    assert (summary.bound, updated) == (1, built(clean, 1)[1])


def test_what_nothing_accounts_for_is_unresolved():
    code = """package com.acme.shop;
        import com.acme.shop.generated.Made;
        import com.unheard.Of;
        import org.springframework.web.bind.annotation.*;
        class A { @GetMapping void f(Made made) { made.go(); Of.it(); } }"""
    found, _ = bound("java", {"A.java": code, "B.java": "package com.acme.shop; class B { Twin twin; }"})
    verdicts = {
        site.name: (site.verdict.outcome, *site.verdict.targets) for each in found.values() for site in each.sites
    }
    assert [verdicts[name] for name in ("GetMapping", "go", "it", "Twin")] == [
        ("external", "org.springframework.web.bind.annotation.GetMapping"),
        ("unresolved", "com.acme.shop.generated.Made.go"),
        ("unresolved", "com.unheard.Of.it"),
        ("unresolved", "com.acme.shop.Twin"),
    ]


def test_a_call_that_no_longer_fits_points_at_the_only_overload():
    code = "class Mill { Mill(int a) {} void grind(int a, int b) {} void f() { new Mill().grind(1); grind(); } }"
    sites = [site for site in bound("java", {"M.java": code})[0]["M.java"].sites if site.kind == "call"]
    assert [(site.verdict.outcome, *site.verdict.targets, site.arguments.count) for site in sites] == [
        ("resolved", "M.java::Mill.Mill", 0),
        ("resolved", "M.java::Mill.grind", 1),
        ("resolved", "M.java::Mill.grind", 0),
    ]


def test_overloads_cost_in_proportion(monkeypatch):
    compared = []
    for owner, name in ((Subtyping, "fits"), (Members, "same_signature"), (Members, "is_accessible")):
        original = getattr(owner, name)
        monkeypatch.setattr(
            owner, name, lambda *given, run=original, **named: compared.append(0) or run(*given, **named)
        )

    def cost(count):
        compared.clear()
        node = "class N{0} {{ void accept(Visitor v, Printer p) {{ v.visit(this); p.visit(this); }} }}"
        files = {f"N{n}.java": node.format(n) for n in range(count)}
        methods = "".join(f"public void visit(N{n} node) {{}}" for n in range(count))
        files["Visitor.java"] = f"class Visitor {{ {methods} }}"
        files["Printer.java"] = f"class Printer extends Visitor {{ {methods} }}"
        found, lookups = bound("java", files)
        targets = [site.verdict.targets for site in found["N7.java"].sites if site.kind == "call"]
        assert targets == [("Visitor.java::Visitor.visit(N7)",), ("Printer.java::Printer.visit(N7)",)]
        assert sum(site.kind == "overrides" for site in found["Printer.java"].sites) == count
        return len(compared) + lookups

    assert cost(200) <= 4.2 * cost(50)


def test_layer_1_follows_types_through_an_installed_jar(tmp_path, monkeypatch):
    library = """package far.away;
        public class Shelf<T extends Comparable<T>> {
            public static final long SIZE = 1L;
            public interface Picker<A, B> { B pick(A a); }
            public class Slot { public Slot(T item) {} public T item; }
            public static <U extends Comparable<U>> Shelf<U> of(U... items) { return null; }
            public <R> java.util.List<? extends R> map(Picker<? super T, R> picker) { return null; }
            public Slot first() { return null; }
        }"""
    write(tmp_path, {"Shelf.java": library})
    javac = known_servers()["jdtls"].home / "bin/javac"
    subprocess.run([javac, "-d", "classes", "Shelf.java"], cwd=tmp_path, check=True, capture_output=True)
    jar = tmp_path / ".m2/repository/x/y/1/y-1.jar"
    jar.parent.mkdir(parents=True)
    (tmp_path / "classes/far/away/Broken.class").write_bytes(b"\xca\xfe\xba\xbe")
    os.rename(shutil.make_archive(jar, "zip", tmp_path / "classes"), jar)
    code = """import far.away.*;
        abstract class Book implements Comparable<Book> {
            abstract Page open();
            void read(Broken broken) { Shelf.of(this, this).map(book -> book.open()).get(0).turn(); }
        }
        class Page { void turn() {} }
        class Wheel { void turn() {} void open() {} }"""
    root = write(tmp_path / "app", {"Book.java": code, "build.gradle": "implementation 'x:y:1'"})
    monkeypatch.setenv("HOME", str(tmp_path))
    found = calls(built(root, 1)[1])
    assert [(found[name].outcome, found[name].target) for name in ("of", "open", "turn")] == [
        ("external", "far.away.Shelf.of"),
        ("resolved", "Book.java::Book.open"),
        ("resolved", "Book.java::Page.turn"),
    ]


def test_the_server_sees_every_module_and_runs_no_build(tmp_path):
    root, marker = tmp_path / "a project", tmp_path / "marker"
    shutil.copytree(CASES / "java/modules-and-absent-libraries", root)
    shutil.copytree(CASES / "java/language-rules", root / "mill")
    script = f'new File("{marker}").text = "ran"\n'
    stray = 'package far;\nclass Stray { int g(String s, int n) { return g("\U0001f600", g("", 1)); } }'
    write(root, {"build.gradle": script, "settings.gradle": script, "Stray.java": stray})
    write(root, dict.fromkeys(["gradlew", "mvnw"], f"#!/bin/sh\ntouch '{marker}'\n"))
    for wrapper in ("gradlew", "mvnw"):
        (root / wrapper).chmod(0o755)
    before, first = contents(root), built(root, 1)[1]
    with edgewise.open(root) as graph:
        summary = graph.resolve(all=True)
        second = edges(graph)
    assert (summary.warnings, summary.complete) == ((), True)
    assert not marker.exists()
    assert contents(root) == before

    def claims(found):
        return {(e.kind, e.path, e.line, e.column, e.target) for e in found if e.target_path and e.confidence >= 0.7}

    assert claims(second) == claims(first)
    answered = {(edge.path.partition("/")[0], edge.name) for edge in second if edge.evidence == "jdtls"}
    assert answered >= {
        ("pier", "punch"),
        ("kiosk", "punch"),
        ("Stray.java", "g"),
        ("mill", "super"),
        ("mill", "grind"),
    }


def test_javac_agrees_with_layer_1(tmp_path):
    root = shutil.copytree(CASES / "java/language-rules", tmp_path / "mill")
    shutil.copytree(CASES / "java/reads-and-writes", root, dirs_exist_ok=True)
    truth = judge(root, sorted(path.relative_to(root).as_posix() for path in root.rglob("*.java")), trust=False)
    assert (truth.warnings, truth.unjudged) == ((), 0)
    assert {site.kind for site in truth.sites} == {
        "call",
        "reference",
        "read",
        "write",
        "type_ref",
        "inherits",
        "implements",
        "overrides",
    }
    judged = {(site.kind, site.path, site.line, site.column) for site in truth.sites}
    expected = {(s.kind, s.path, s.line, s.column, t.path, t.line) for s in truth.sites for t in s.targets}
    claimed = {(e.kind, e.path, e.line, e.column, e.target_path, e.target_line) for e in built(root, 1)[1]}
    assert {claim for claim in claimed if claim[:4] in judged and claim[4]} == expected


def test_javac_does_not_judge_what_an_absent_type_misleads_it_about(tmp_path):
    code = """import absent.Clock;
import absent.Hour;
class Bell {
    void ring(Hour hour) {}
    void ring(String tune) {}
    void set(Hour hour) {} void set(Clock clock) {} void stop() {}
    void test(Clock clock) { set(clock); ring("chime"); Clock.wind(); stop(); }
}"""
    write(tmp_path, {"Bell.java": code, "Clock.java": "class Clock { static void wind() {} }"})
    truth = judge(tmp_path, ["Bell.java", "Clock.java"], trust=False)
    assert [site.name for site in truth.sites if site.line == 7 and site.kind != "overrides"] == ["stop"]


def test_the_server_is_not_asked_about_the_type_of_variable_arguments():
    sites = bound("java", {"A.java": "class A { void f(A one, A... more) {} }"})[0]["A.java"].sites
    assert [site.ask for site in sites if site.kind == "type_ref"] == [True, False]
