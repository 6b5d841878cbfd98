"""What the files of C and C++ depend on, and what their variables, fields and headers give."""

import gc
import json

import pytest
from languages.counting import calls_of
from languages.in_memory import bound

import edgewise
from edgewise.accuracy.oracles.c import judge
from edgewise.languages.c.conversions import Conversions
from edgewise.languages.c.extraction import extract
from edgewise.languages.c.index import MOST_NEAREST
from edgewise.languages.c.view import View
from edgewise.workspace.source import Source
from support import CASES, built, edges, write

POINT = "struct point { int x; int *p; int a[2]; struct point *next; };\nint total;\n#define SET(v) ((v) = 1)\n"


def bindings(files):
    return bound("c", files)[0]


def verdicts(files, kind):
    sites = next(iter(bindings(files).values())).sites
    return {site.name: (site.verdict.outcome, *site.verdict.targets) for site in sites if site.kind == kind}


@pytest.mark.parametrize("path", ["a.c", "a.cc"])
@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("o->x = 1", "write x"),
        ("o->x == 1", "read x"),
        ("o->x <<= 1", "read x, write x"),
        ("o->x <= 1", "read x"),
        ("++o->next->x", "read next, read x, write x"),
        ("(o->x)--", "read x, write x"),
        ("*o->p = 1", "read p"),
        ("*o->p++ = 1", "read p, write p"),
        ("o->a[total] = 1", "read a, read total"),
        ("(*o).x = o[1].x * total", "write x, read x, read total"),
        ("int total = 1; total = 2", ""),
        ("struct point q = {.x = 1}", "write x"),
        ("*o = (struct point){.x = 1}", "write x"),
    ],
)
def test_reads_and_writes(path, statement, expected):
    sites = bindings({path: f"{POINT}void f(struct point *o) {{ {statement}; }}"})[path].sites
    accesses = [site for site in sites if site.kind in ("read", "write")]
    assert ", ".join(f"{site.kind} {site.name}" for site in accesses) == expected
    assert all(site.verdict.outcome == "resolved" for site in accesses)


def test_a_librarys_struct_does_not_get_the_projects_fields():
    code = "struct entry { int st_size; };\nint f(struct stat *s) { return s->st_size; }"
    assert verdicts({"a.c": code}, "read") == {}


def test_a_macro_may_declare_a_field_of_an_unnamed_struct():
    code = "#define FIELDS \\\n  int id; \\\n  struct { int size; } heap;\nstruct loop {\n  FIELDS\n};\n"
    found = verdicts({"a.c": code + "int f(struct loop *l) { return l->heap.size; }"}, "read")
    assert found["heap"] == ("resolved", "a.c::FIELDS.heap")
    assert found["size"][0] == "resolved"


def test_the_server_is_not_asked_about_a_field_that_a_macro_discards():
    macros = "#define IGNORE(test) ((void)0)\n#define CHECK(test) IGNORE(!(test))\n#define KEEP(test) (test)\n"
    code = f"{POINT}{macros}void f(struct point *o) {{\nCHECK(o->x &&\no->p);\nKEEP(o->next);\n}}"
    asked = {site.name: site.ask for site in bindings({"a.c": code})["a.c"].sites if site.kind == "read"}
    assert asked == {"x": False, "p": False, "next": True}


def test_constants_are_read_in_conditions_in_macros_and_from_long_tables():
    table = "".join(f"#define REG_{number} 0x{number:x}\n" for number in range(1200))
    code = '#include "regs.h"\n#define WIDE 1\n#define N 2\n#define TWICE (N * 2)\n#if WIDE\nint x = REG_7;\n#endif\n'
    assert verdicts({"a.c": code, "regs.h": table}, "read") == {
        "N": ("resolved", "a.c::N"),
        "WIDE": ("resolved", "a.c::WIDE"),
        "REG_7": ("resolved", "regs.h::REG_7"),
    }


@pytest.mark.parametrize("declared", ["", "void copy(void);\n"])
def test_a_name_with_too_many_definitions_to_weigh_is_not_certain(declared):
    files = {"near/a.c": f"{declared}void f(void) {{ copy(); }}\n", "near/copy.c": "void copy(void) {}\n"}
    files |= {f"near/h{number}.h": "void copy(void);\n" for number in range(MOST_NEAREST)}
    assert verdicts(files, "call") == {"copy": ("resolved", "near/copy.c::copy")}
    [site] = bindings(files | {"far/copy.c": "void copy(void) {}\n"})["near/a.c"].sites
    assert (site.verdict.outcome, site.verdict.capped) == ("ambiguous", True)


def test_a_call_through_a_field_with_too_many_stores_to_examine_is_capped():
    def dispatch(others):
        ops = "struct ops { void (*run)(void); };\nvoid mine(void) {}\nstruct ops all = { .run = mine };\n"
        stores = "".join(f"get{number}()->run = mine;" for number in range(others))
        files = {
            "a.c": f"{ops}void f(struct ops *o) {{ o->run(); }}\n",
            "b.c": f"struct other {{ void (*run)(void); }};\nvoid g(void) {{ {stores} }}\n",
        }
        [verdict] = [site.verdict for site in bindings(files)["a.c"].sites if site.kind == "dispatch"]
        return verdict.targets, verdict.capped

    assert dispatch(10) == (("a.c::mine",), False)
    assert dispatch(2001) == (("a.c::mine",), True)


def test_a_bound_file_leaves_no_cycles_that_hold_its_facts():
    gc.collect()
    gc.disable()
    try:
        bindings({"a.c": f"{POINT}int f(struct point *o) {{ return o->x + total; }}"})
        assert not any(isinstance(each, View) for each in gc.get_objects())
    finally:
        gc.enable()


def test_a_header_that_nothing_accounts_for_is_not_external():
    code = '#include <stdio.h>\n#include "made.h"\nvoid f(void) { puts(""); made_here(); }'
    assert verdicts({"a.c": code}, "import") == {"stdio.h": ("external", "stdio.h"), "made.h": ("unresolved", "made.h")}
    assert verdicts({"a.c": code}, "call") == {"puts": ("external", "puts"), "made_here": ("unresolved", "made_here")}


def test_a_list_counts_only_where_it_is_included():
    files = {"a.def": "ROW(leaf)\n", "b.def": "ROW(leaf)\n", "a.c": 'void leaf(void) {}\n#include "a.def"\n'}
    found = bindings(files)
    assert [site.verdict.targets for site in found["a.def"].sites if site.name == "leaf"] == [("a.c::leaf",)]
    assert found["b.def"].sites == []
    assert extract(Source("x.inc", b"%macro twice 1\nmov a, b;\n%endmacro\n")).definitions[1:] == []


def test_attributes_are_decorators():
    code = "int x;\n[[nodiscard]] __attribute__((constructor(1), used)) int f() {}\nint g() {}\nTEST(a, b) {}"
    symbols = extract(Source("a.cc", code.encode())).definitions[2:]
    assert [[each.written for each in symbol.decorators] for symbol in symbols] == [
        ["nodiscard", "constructor", "used"],
        [],
        ["TEST"],
    ]


def test_a_compilation_database_may_know_the_root_through_a_link(tmp_path):
    root, link = tmp_path / "project", tmp_path / "link"
    link.symlink_to(root)
    command = {"directory": str(link), "file": "main.c", "command": f"cc -I{link}/two -c main.c"}
    files = {f"{folder}/size.h": "static int width(void) { return 1; }\n" for folder in ("one", "two")}
    files |= {
        "main.c": "#include <size.h>\nint f() { return width(); }",
        "compile_commands.json": json.dumps([command]),
    }
    found = built(write(root, files), layer=1)[1]
    assert [edge.target for edge in found if edge.kind == "call"] == ["two/size.h::width"]


def test_an_edit_binds_only_the_files_that_use_what_changed(tmp_path):
    header = "struct key { void (*press)(void); };\nvoid work(struct key *key);\n"
    filler = '#include "key.h"\nstatic void up(void) {}\nstatic void down(void) {}\nstruct key own = { up };\n'
    files = {"key.h": header, "fill.c": filler, "work.c": '#include "key.h"\nvoid work(struct key *k) { k->press(); }'}
    with edgewise.open(write(tmp_path, files)) as graph:
        graph.index()
        write(tmp_path, {"key.h": header + "static inline void unused(void) {}\n"})
        assert graph.index().bound == 1
        write(tmp_path, {"fill.c": filler.replace("{ up }", "{ down }")})
        assert graph.index().bound == 2
        assert [edge.target for edge in edges(graph) if edge.kind == "dispatch"] == ["fill.c::down"]


def test_the_work_for_overloads_grows_as_they_do():
    line = "struct C@ { C@(int); }; void f(const C@&) {} void g@(C@ c) { f(c); f(unknown()); }\n"

    def work(count):
        code = "".join(line.replace("@", str(number)) for number in range(count))
        calls, found = calls_of(Conversions.rank, lambda: bindings({"a.cc": code}))
        assert (
            len({site.verdict.targets for site in found["a.cc"].sites if site.verdict.evidence == "overload"}) == count
        )
        return calls

    assert work(160) <= 4 * work(40)


def test_the_oracle_judges_reads_and_writes():
    truth = judge(CASES / "c/reads-and-writes", ["mill.c", "mill.h", "store.c"], False)
    found = {(s.kind, s.line, s.name, s.targets[0].path, s.targets[0].line) for s in truth.sites if s.targets}
    assert {
        ("write", 4, "weight", "mill.h", 6),
        ("read", 4, "MOST_SACKS", "mill.h", 1),
        ("read", 7, "turns", "mill.h", 5),
        ("write", 7, "turns", "mill.h", 5),
        ("read", 9, "turns", "mill.h", 10),
        ("write", 11, "weight", "mill.h", 2),
        ("write", 13, "ground", "store.c", 1),
    } <= found
    assert ("write", 9, "turns", "mill.h", 10) not in found
