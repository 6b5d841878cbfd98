"""Symbols, flags, server set-up, scaling and the oracle of C and C++. tests/cases/c and cpp test resolution."""

import json
import shutil

import pytest

import edgewise
from edgewise.accuracy.oracles.c import judge
from edgewise.languages.c.compilation import Compilation
from edgewise.languages.c.conditions import evaluate, is_foreign
from edgewise.languages.c.extraction import extract
from edgewise.languages.c.index import MOST_VISIBLE
from edgewise.workspace.files import ProjectFiles
from edgewise.workspace.source import Source
from support import CASES, built, edges, write


def facts(path, code):
    return extract(Source(path, code.encode()))


def targets(found, name, kind="call"):
    return {(edge.target, edge.evidence) for edge in found if (edge.kind, edge.name) == (kind, name)}


def test_symbols_of_c():
    code = """/* Limits. */
#define LIMIT 3
#define TWICE(x) ((x) * 2)
typedef struct { int size; void (*free)(void *); } Pool;
enum colour { RED = TWICE(1), GRÜN };
static int grow(Pool *pool, ...);

/** Grows it.
 * Twice. */
static int __init grow(Pool *pool, ...)
{
    return 0;
}
int main(void) { return 0; }
"""
    found = {each.id.removeprefix("a.c::"): each for each in facts("a.c", code).definitions[1:]}
    assert {name: each.kind for name, each in found.items()} == {
        "LIMIT": "constant",
        "TWICE": "macro",
        "Pool": "class",
        "Pool.size": "field",
        "Pool.free": "field",
        "colour": "enum",
        "colour.RED": "constant",
        "colour.GRÜN": "constant",
        "grow#2": "function",
        "grow": "function",
        "main": "function",
    }
    grow = found["grow"]
    assert (grow.line, grow.column, grow.end_line, grow.doc) == (10, 19, 13, "Grows it.\nTwice.")
    assert grow.signature == "static int __init grow(Pool *pool, ...)"
    assert [(each.name, each.passing) for each in grow.parameters] == [("pool", "position"), ("...", "rest")]
    assert (found["main"].traits, found["main"].parameters, found["LIMIT"].doc) == (("entry",), (), "Limits.")


@pytest.mark.parametrize(
    ("path", "code", "names"),
    [
        ("a.c", "static DEFINE_TABLE(a, b) = {1};\nEXPORT(a);\nstatic u32 b[2] __initdata = {1, 2};", ["b"]),
        ("a.c", "static __always_inline __printf(1, 2) int a(char __user *f, ...) __acquires(x) {}", ["a"]),
        ("a.c", "struct a { COMMON_FIELDS MORE_FIELDS } __packed;\ntypedef int (WINAPI *b)(int);", ["a", "b"]),
        ("a.c", "UNUSED(static void a(int b)) {}", ["a"]),
        ("a.c", "local void *a OF((int));\nlocal void *a(n) int n; { return 0; }", ["a", "a"]),
        ("a.cc", "NS_BEGIN\nclass A { Q_OBJECT Q_PROPERTY(int a)\npublic slots: int b(); signals: int c(); };", "Abc"),
        (
            "a.cc",
            "template<class T> struct A { T b; };\ninline B::operator bool() const {}",
            ["A", "b", "operator bool"],
        ),
    ],
)
def test_declarations_among_macros(path, code, names):
    assert [each.name for each in facts(path, code).definitions[1:]] == list(names)


def test_symbols_of_cpp(tmp_path):
    header = """
        namespace shop {
        struct Cart {
            Cart();
            void add(int count = 1);
            void add(const char* name) const {}
            virtual void pay() = 0;
            bool operator==(const Cart&) const { return true; }
        };
        }
    """
    source = '#include "cart.h"\nusing namespace shop;\nCart::Cart() = default;\nvoid Cart::add(int count) {}\n'
    with edgewise.open(write(tmp_path, {"cart.h": header, "cart.cc": source})) as graph:
        graph.index()
        found = {row[0]: row[1:] for row in graph.sql("SELECT id, kind, language, parent FROM symbols")}
    method = "method", "cpp", "cart.h::shop.Cart"
    assert {name: rest for name, rest in found.items() if "::" in name} == {
        "cart.h::shop.Cart": ("class", "cpp", "cart.h"),
        **dict.fromkeys(("cart.cc::Cart.Cart", "cart.cc::Cart.add", "cart.h::shop.Cart.add(const char*)const"), method),
        **dict.fromkeys(("cart.h::shop.Cart.pay", "cart.h::shop.Cart.operator=="), method),
    }
    traits = {each.name: each.traits for each in facts("cart.h", header).definitions}
    assert (traits["Cart"], traits["pay"], traits["operator=="]) == (("constructor",), ("abstract",), ("special",))


@pytest.mark.parametrize(
    ("code", "language"),
    [
        ('#ifdef __cplusplus\nextern "C" {\n#endif\nint f(int class);\n#ifdef __cplusplus\n}\n#endif\n', "c"),
        ("/* class A { }; std::string */ struct a { int (*f)(void); };", "c"),
        ("struct A { int f(); };", "cpp"),
        ("#include <vector>\nint f();", "cpp"),
    ],
)
def test_a_header_is_of_the_language_that_it_uses(code, language):
    assert facts("a.h", code).language == language


@pytest.mark.parametrize("name", ["a.c", "a.cc"])
def test_a_syntax_error_costs_only_its_function(tmp_path, name):
    code = "void leaf(void) {}\nvoid broken(void) {\n    if (leaf( {\n}\nvoid after(void) {\n    leaf();\n}\n"
    found = built(write(tmp_path, {name: code}), layer=1)[1]
    assert (f"{name}::after", f"{name}::leaf", "resolved") in {(e.source, e.target, e.outcome) for e in found}
    assert facts(name, code).error_line == 2


def test_cycles_and_cut_off_text_end(tmp_path):
    cycles = """
        #include "a.hpp"
        #if A
        #define A A
        #endif
        struct A : B {}; struct B : A {}; using C = D; using D = C; namespace e = e; using namespace e;
        template <class T> struct G : G<G<T>> { G<T*> operator->(); };
        void f(A a, C c, G<int> g) { a.x(); c.x(); g->x(); g.x(); }
    """
    whole = (CASES / "cpp/lookup/include/farm.h").read_text() + (CASES / "cpp/dispatch/main.cpp").read_text()
    cut = {f"cut{size}.{ending}": whole[:size] for size in range(7, len(whole), 97) for ending in ("c", "cc")}
    summary, found = built(write(tmp_path, {"a.hpp": cycles, **cut}), layer=1)
    assert (summary.skipped, summary.warnings) == (0, ())
    assert sum((edge.path, edge.name) == ("a.hpp", "x") for edge in found) == 4


def test_conditions():
    macros = {"A": "B + 1", "B": "2", "EMPTY": ""}
    clauses = ["A == 3 && defined EMPTY", "!defined(C) || 1 / 0", "(A << 1) > 0x5", "C", "F(1, (2)) + 0", "((", ""]
    assert [evaluate(each, lambda name, _: macros.get(name)) for each in clauses] == [1, 1, 1, 0, 0, 0, 0]
    assert [is_foreign(each) for each in ("defined(_WIN32)", "!defined(_WIN32)", "_MSC_VER || OWN")] == [
        True,
        False,
        False,
    ]


def test_conditions_assume_a_recent_library_and_the_languages_features():
    clauses = ["SSL_VERSION < 3", "SSL_VERSION >= 3", "__has_feature(cxx_rtti)", "__has_feature(thread_sanitizer)"]
    assert [evaluate(each, lambda *_: None) for each in clauses] == [0, 0, 1, 0]


def test_stated_flags_choose_the_header_and_the_branch(tmp_path):
    header = "#ifdef WIDE\n#define width() 2\n#else\n#define width() 1\n#endif\n"
    command = {"directory": str(tmp_path / "build"), "file": "../main.c", "command": "cc -I ../two -DWIDE -c ../main.c"}
    files = {"one/size.h": header, "two/size.h": header, "main.c": "#include <size.h>\nint f() { return width(); }"}
    found = built(write(tmp_path, {**files, "compile_commands.json": json.dumps([command, 7, {}])}), layer=1)[1]
    assert [e.target for e in found if e.kind == "call" and e.confidence >= 0.5] == ["two/size.h::width"]


def test_only_harmless_flags_are_taken(tmp_path):
    flags = "-Xclang\n-load\n-fplugin=x.so\n@more\n-oout\n--config=x\n-I/outside\n-include\n/outside/x.h\n-DX=1\n"
    files = ProjectFiles(write(tmp_path, {"compile_flags.txt": flags}), ["a.c"], ["compile_flags.txt"])
    plain = ["-xc", "-std=gnu17", "-w", "-ferror-limit=0", "-DX=1"]
    assert Compilation(files, trust=False).arguments("a.c") == plain
    assert Compilation(files, trust=True).arguments("a.c") == [*plain, "-I/outside"]


def test_the_server_runs_nothing_and_writes_nothing(tmp_path):
    root = tmp_path / "project"
    arguments = [str(root / "gcc"), "-MD", "-MF", str(root / "written.d"), "-DRIGHT", "-c", "main.c"]
    files = {
        "gcc": f"#!/bin/sh\ntouch {tmp_path}/ran\n",
        ".clangd": f"CompileFlags:\n  Compiler: {root}/gcc\n  Add: [-URIGHT]\n",
        "compile_commands.json": json.dumps([{"directory": str(root), "file": "main.c", "arguments": arguments}]),
        "main.c": "#ifdef RIGHT\nvoid f(void) {}\n#else\nvoid f(void) {}\n#endif\nvoid g(void) { f(); }\n",
    }
    (write(root, files) / "gcc").chmod(0o755)
    with edgewise.open(root) as graph:
        assert graph.resolve(all=True).warnings == ()
        assert targets(edges(graph), "f") == {("main.c::f", "clangd")}
    assert {path.name for path in (*root.iterdir(), *tmp_path.iterdir())} == {*files, ".edgewise", "project"}


def test_a_declarations_type_does_not_answer_for_its_constructor(tmp_path):
    code = "struct A { A(int) {} A(char*) {} };\nvoid f() { A a(1); }\n"
    with edgewise.open(write(tmp_path, {"a.cc": code})) as graph:
        graph.resolve(all=True)
        assert targets(edges(graph), "A") == {("a.cc::A.A(int)", "clangd")}


def test_a_name_beyond_the_followed_includes_is_still_found(tmp_path):
    last = MOST_VISIBLE + 5
    files = {f"h{number}.h": f'#include "h{number + 1}.h"\n' for number in range(last)}
    files |= {f"h{last}.h": "static inline void deep(void) {}\n", "a.c": '#include "h0.h"\nvoid f(void) { deep(); }\n'}
    with edgewise.open(write(tmp_path, files)) as graph:
        graph.index()
        assert targets(edges(graph), "deep") == {(f"h{last}.h::deep", "only-definition")}
        # Neither a static function nor a body concerns another file.
        write(tmp_path, {"b.c": "static void deep(void) {}\n"})
        assert graph.index().bound == 1


def test_an_update_equals_a_clean_build(tmp_path):
    root = shutil.copytree(CASES / "cpp/lookup", tmp_path / "updated")
    header = (root / "include/farm.h").read_text()
    changes = [
        {"include/farm.h": header.replace("static Barn& main();", "static ::Barn& main();")},
        {"src/barn.cc": None, "src/moved.cc": (root / "src/barn.cc").read_text()},
    ]
    before = built(root)[1]
    for number, change in enumerate(changes):
        updated = built(write(root, change))[1]
        clean = shutil.copytree(root, tmp_path / f"clean{number}", ignore=shutil.ignore_patterns(".edgewise"))
        assert before != updated == built(clean)[1]
        before = updated


def test_a_body_without_a_doc_takes_its_prototypes(tmp_path):
    header = "// Opens.\nint open_it();\n// Declared.\nint shut();\nstruct A {\n// Counts.\nint f(int);\nint f();\n};\n"
    source = '#include "a.h"\nint open_it() {}\n// Defined.\nint shut() {}\nint A::f(int) {}\nint A::f() {}\n'
    with edgewise.open(write(tmp_path, {"a.h": header, "a.cc": source, "b.cc": "static int open_it() {}"})) as graph:
        for word in ("Opens", "Unlocks"):
            write(tmp_path, {"a.h": header.replace("Opens", word)})
            graph.index()
            assert {row[0]: row[1] for row in graph.sql("SELECT id, doc FROM symbols WHERE doc IS NOT NULL")} == {
                "a.cc::open_it": f"{word}.",
                "a.cc::shut": "Defined.",
                "a.cc::A.f(int)": "Counts.",
            }


def test_the_oracle(tmp_path):
    files = {
        "a.h": "struct A { A(int); virtual int f(); };\nstruct B : A { int f(); };\n#define ID(x) x\n",
        "a.cc": '#include "a.h"\nA::A(int) {}\nint A::f() { return 0; }\n',
        "b.cc": '#include <stdlib.h>\n#include "a.h"\n'
        "int g(int (*h)()) { /* é */ A a(1); return ID(a.f()) + h() + abs(1); }\n",
    }
    truth = judge(write(tmp_path, files), sorted(files), False)
    found = {(s.kind, s.path, s.column, s.name): [(t.path, t.line) for t in s.targets] for s in truth.sites}
    assert {key[2:]: value for key, value in found.items() if key[:2] == ("call", "b.cc")} == {
        (29, "A"): [("a.cc", 2)],
        (44, "ID"): [("a.h", 3)],
        (49, "f"): [("a.cc", 3)],
        (56, "h"): [],
        (62, "abs"): [],
    }
    assert (found["inherits", "a.h", 12, "A"], found["overrides", "a.h", 20, "f"]) == ([("a.h", 1)], [("a.cc", 3)])
    assert truth.warnings == ()
