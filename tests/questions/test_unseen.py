"""What may be used without an edge is never answered with a plain "none"."""

import pytest

import edgewise
from support import run, write

PROJECT = {
    "pay/__init__.py": "from .ways import Card as Plastic, Till\nfrom .coins import *\n",
    "pay/coins.py": "class Penny: ...\n",
    "pay/ways.py": """
        import threading
        from typing import Protocol

        import web


        class Payer(Protocol):
            def pay(self, sum): ...
            def refund(self, sum): ...


        class Card:
            def pay(self, sum): ...
            def refund(self, sum): ...
            def __str__(self): return ""


        class Voucher:
            def pay(self, sum): ...


        class Till(threading.Thread):
            def run(self): ...
            def open(self): return charge(Card()), Voucher()


        def charge(payer: Payer):
            payer.pay(1)
            return worth


        def worth(item): ...


        @web.route
        def page(): ...
    """,
    "web/shapes.ts": """
        interface Shape { area(): number; grow?(): void }
        class Square { area() { return 1 } fetch() {} }
        class Wire { fetch() {} }
        export function total(shape: Shape) { return shape.area() }
        total(new Square());
        fetch("/");
    """,
    "go/go.mod": "module example.com/go\n",
    "go/job.go": """
        package job

        type Job struct{ Run func() }

        func (j *Job) Start() { j.Run() }
        func (j *Job) Error() string { return "" }
    """,
    "lost/tools.py": "def launch(): ...\n",
    "lost/main.py": "pass\nlaunch()\n",
    "jvm/Bank.java": "class Bank { void audit() {} }\n",
    "jvm/Use.kt": "fun check(bank: Bank) { bank.audit() }\n",
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    with edgewise.open(write(tmp_path_factory.mktemp("unseen"), PROJECT)) as graph:
        graph.index()
        yield graph


@pytest.mark.parametrize(
    ("symbol", "told"),
    [
        ("Card.pay", "may reach it: pay/ways.py::Payer.pay at pay/ways.py:28"),
        ("Square.area", "may reach it: web/shapes.ts::Shape.area at web/shapes.ts:4"),
        ("worth", "used as a value, through which it may be called: pay/ways.py:29"),
        ("Card.__str__", "the language calls it"),
        ("Till.run", "may use it: threading.Thread"),
        ("Job.Error", "overrides a library's method: error.Error"),
        ("page", "decorated"),
    ],
)
def test_callers_without_an_edge_are_told(graph, symbol, told):
    answer = graph.callers(symbol)
    assert not answer
    assert told in " ".join(answer.warnings)


def test_a_class_that_lacks_a_member_does_not_fit(graph):
    assert run(graph.root, "callers", "Voucher.pay").stdout == "No callers of pay/ways.py::Voucher.pay.\n"
    assert graph.implementations("Payer").warnings[0].endswith("declaring it: pay/ways.py::Card")


def test_what_fits_a_structural_type_is_depended_on_and_is_not_unused(graph):
    assert [(each.id, each.confidence) for each in graph.impact("Card.pay")] == [("pay/ways.py::charge", 0.5)]
    assert "web/shapes.ts::Square.area" in [each.id for each in graph.impact("Shape.area")]
    unused = graph.unused()
    assert unused.set_aside["pay/ways.py::Card.pay"] == "fits a structural type: pay/ways.py::Payer.pay"
    assert "pay/ways.py::Voucher.pay" in [each.id for each in unused]


def test_unresolved_sites_are_named_on_request(graph):
    assert graph.callers("tools.launch").unresolved == 1
    assert "the unresolved sites are at lost/main.py:2" in graph.callers("tools.launch", min_confidence=0).warnings


def test_a_call_of_a_field_is_among_its_callers(graph):
    assert [edge.source for edge in graph.callers("Job.Run")] == ["go/job.go::Job.Start"]


def test_a_call_from_another_language_is_found(graph):
    assert [edge.source for edge in graph.callers("Bank.audit")] == ["jvm/Use.kt::check"]


def test_the_callees_of_a_class_say_that_its_members_are_left_out(graph):
    assert "members of this class" in graph.callees("Till").warnings[0]


@pytest.mark.parametrize(
    ("spelling", "id"),
    [
        ("pay.Till", "pay/ways.py::Till"),
        ("pay.Till.open", "pay/ways.py::Till.open"),
        ("pay.Penny", "pay/coins.py::Penny"),
        ("(*Job).Start", "go/job.go::Job.Start"),
        ("ways.py:27", "pay/ways.py::charge"),
    ],
)
def test_a_symbol_is_found_as_its_users_spell_it(graph, spelling, id):
    assert graph.symbol(spelling).id == id


def test_a_module_does_not_stand_for_what_it_does_not_import(graph):
    with pytest.raises(edgewise.SymbolError):
        graph.symbol("pay.Voucher")


def test_a_global_is_offered_beside_the_members_of_its_name(graph):
    with pytest.raises(edgewise.SymbolError) as raised:
        graph.callers("fetch")
    assert raised.value.choices[-1] == "::fetch"
    assert [edge.line for edge in graph.callers("::fetch")] == [6]


def test_a_name_in_code_that_cannot_be_parsed_is_told(tmp_path):
    with edgewise.open(write(tmp_path, {"a.go": "package a\n\nfunc lost() {}\n\n) lost ] (\n"})) as graph:
        graph.index()
        assert graph.callers("lost").warnings == ("its name stands in code that could not be parsed: a.go:5",)


def test_a_project_file_that_cannot_be_parsed_is_told_until_it_is_mended(tmp_path):
    files = {
        "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./src/*"]}',
        "src/a.ts": "export function cut() {}\n",
        "b.ts": 'import { cut } from "@/a";\ncut();\n',
    }
    with edgewise.open(write(tmp_path, files)) as graph:
        graph.index()
        assert graph.callers("cut").warnings[0].startswith("tsconfig.json cannot be parsed")
        write(tmp_path, {"tsconfig.json": files["tsconfig.json"] + ",}} // mended"})
        assert (len(graph.callers("cut")), graph.callers("cut").warnings) == (1, ())
