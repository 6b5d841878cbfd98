"""A denial is plain only where nothing could contradict it, and then it is plain."""

import pytest

import edgewise
from support import run, write

PROJECT = {
    "steps.py": '''
        """Mentions silent_step() in its docs."""

        __all__ = ["offered"]


        def rinse(): ...
        def in_manifest(): ...
        def in_script(): ...
        def offered(): ...
        def drain(): ...  # silent_step() is only in comments


        def silent_step():
            raise ValueError("silent_step failed")


        def soak():
            drain = "could not soak the cloth"
            return drain
    ''',
    "other.py": "def rinse(): ...\n",
    "settings.py": "PIPELINE = ['steps.rinse']\nPLUGINS = ['plug.in', 'ports.Filter']\n",
    "site_settings.py": "import django\nINSTALLED_APPS = []\nMIDDLEWARE = ['guard.Guard']\n",
    "guard.py": """
        import library
        class Warden:
            def process_exception(self): ...
        class Timer:
            def on_tick(self): ...
        library.install(Timer)
        def load_tests(): ...
        class Guard(Warden): ...
    """,
    "plug/__init__.py": "",
    "plug/in.py": "def configure(): ...\n",
    "deploy.yaml": "# silent_step\nhandler: steps.in_manifest\nabout: how to soak things\n",
    "run.sh": "gunicorn steps:in_script\n",
    "README.md": "Call `steps.silent_step()`.\n",
    "mail/body.tmpl": "[[ port.power_draw ]]\n",
    "ports.py": """
        import threading

        from library import Base, View, receiver


        class Port:
            def power_draw(self): ...
            def idle_port(self): ...
            def write(self, text): ...


        class Filter:
            def process(self): ...


        class Form(Base):
            def __init__(self): ...


        class Edit(View):
            form = Form


        class Meta(type):
            def __new__(cls, *parts): ...


        class Model(metaclass=Meta): ...


        class Table(dict):
            def spare_method(self): ...


        @receiver("saved")
        def on_save(): ...
    """,
    "test_ports.py": "from ports import on_save\n\ndef test_it():\n    on_save()\n",
    "walk.py": """
        class Walker:
            def visit(self, node):
                method = getattr(self, "visit_%s_node" % node, None)
                return method

        class Printer(Walker):
            def visit_leaf_node(self): ...
            def visit_nothing(self): ...

        class Stranger:
            def visit_twig_node(self): ...

        class Shell:
            def do(self, command):
                return getattr(self, command)()

            def quit_now(self): ...

        class Record:
            def same(self, other, field):
                return getattr(self, field) == other

            def never_looked_up(self): ...

        class Checker:
            def handler_for(self, kind):
                self.known[kind] = found = getattr(
                    self, kind.upper(), None
                )
                return found

            def ASSERT(self): ...

        class Shape: ...
        Circle = type("Circle", (Shape,), {})
        class Final: ...
    """,
    "desk.py": "class Desk:\n    def go(self, verb): getattr(self, '_' + verb)()\n    def _tidy(self): ...\n",
    "models.py": """
        from django.contrib import admin
        from django.db import models
        class Order(models.Model):
            def natural_key(self): ...
            def old_total(self): ...
        admin.site.register(Order)
        import beat
        class Job(models.Model):
            def last_change(self): ...
        class Scheduler(beat.Scheduler):
            Changes = Job
    """,
    "migrations/one.py": "def upgrade(): ...\ndef old_filler(): ...\n",
    "commands.py": "def greet(): ...\n",
    "main.py": "import commands\nimport unheard_of\n\nfor name in dir(commands):\n    unheard_of.launch(name)\n",
    "web/a.ts": """
        export class Pad {
          on(kind: string) { const name = `handle${kind}`; return name in this }
          get(kind: string) { return (this as any)[kind.trim()] }
          private tidyUp() {}
        }
        export function quietOne() {} // quietOne()
        export const Text = () => "./quietOne";
    """,
    "app/api/route.ts": "export function GET() {}\nexport function oldHelper() {}\n",
    "go/go.mod": "module example.com/go\n",
    "go/a.go": 'package a\ntype T int\nfunc (T) Shown() {}\nfunc hidden() {}\nvar s = "{{ .Shown }} a.hidden"\n',
    "c/a.h": "int lone_helper(void);\n",
    "c/a.c": '#include "a.h"\nint lone_helper(void) { return 1; }\nint from_python(void) { return 2; }\n',
    "c/bind.py": "import ctypes\n\nctypes.CDLL('a').from_python()\n",
    "rb/a.rb": "class Till\n  before_action :check_user\n  def check_user; end\n  def sleeping; end\nend\n",
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    with edgewise.open(write(tmp_path_factory.mktemp("denials"), PROJECT)) as graph:
        graph.index()
        yield graph


def told(answer):
    """All that an answer says beyond a denial."""
    places = [f"{edge.path}:{edge.line}" for edge in answer]
    return " ".join([*places, *answer.possible_at, *answer.unresolved_at, *answer.warnings])


@pytest.mark.parametrize(
    ("symbol", "evidence"),
    [
        ("steps.rinse", "settings.py:1"),
        ("in_manifest", "deploy.yaml:2"),
        ("in_script", "run.sh:1"),
        ("Port.power_draw", "mail/body.tmpl:1"),
        ("Port.write", "libraries call a method of this name"),
        ("configure", "settings.py:2"),
        ("Filter.process", "settings.py:2"),
        ("Form.__init__", "ports.py:21"),
        ("Meta.__new__", "ports.py:28"),
        ("on_save", "decorated"),
        ("test_it", "a test runner"),
        ("visit_leaf_node", "walk.py:3"),
        ("quit_now", "walk.py:15"),
        ("ASSERT", "walk.py:27"),
        ("process_exception", "site_settings.py:3"),
        ("on_tick", "guard.py:6"),
        ("load_tests", "an entry point"),
        ("Desk._tidy", "desk.py:2"),
        ("natural_key", "django.db.models.Model"),
        ("upgrade", "by convention"),
        ("last_change", "beat.Scheduler"),
        ("app/api/route.ts::GET", "by convention"),
        ("greet", "main.py:4"),
        ("T.Shown", "go/a.go:5"),
        ("from_python", "c/bind.py:3"),
        ("check_user", "rb/a.rb:2"),
        ("unheard_of.launch", "main.py:5"),
    ],
)
def test_what_may_reach_a_symbol_is_named(graph, symbol, evidence):
    assert evidence in told(graph.callers(symbol))


@pytest.mark.parametrize(
    "symbol",
    [
        "silent_step",
        "soak",
        "drain",
        "offered",
        "other.rinse",
        "idle_port",
        "spare_method",
        "old_total",
        "oldHelper",
        "old_filler",
        "visit_nothing",
        "visit_twig_node",
        "never_looked_up",
        "quietOne",
        "go/a.go::hidden",
        "lone_helper",
        "sleeping",
    ],
)
def test_a_true_denial_is_plain(graph, symbol):
    assert told(graph.callers(symbol)) == ""


def test_unused_lists_only_what_callers_denies_plainly(graph):
    listed = [each.id for each in graph.unused(application=True) if each.kind in ("function", "method")]
    assert "steps.py::silent_step" in listed
    assert [each for each in listed if told(graph.callers(each))] == []


def test_references_names_a_list_of_exports(graph):
    assert "steps.py:3" in told(graph.references("offered"))


def test_a_type_that_is_derived_from_at_run_time_is_not_denied(graph):
    assert "walk.py:35" in told(graph.implementations("Shape"))
    assert told(graph.implementations("Final")) == ""


def test_no_path_is_plain_only_if_no_blind_spot_lies_on_the_way(graph):
    assert "walk.py:3" in told(graph.path("Walker.visit", "visit_leaf_node"))
    assert run(graph.root, "path", "drain", "silent_step").stdout == "No path.\n"


def test_a_template_is_searched_as_it_is_now(graph):
    write(graph.root, {"late.conf": "call = idle_port\n"})
    assert "late.conf:1" in told(graph.callers("idle_port"))
    write(graph.root, {"late.conf": None})
    assert told(graph.callers("idle_port")) == ""


def test_the_text_search_covers_other_files_but_no_secrets(graph):
    write(graph.root, {".env": "power_draw=secret\n", "logo.bin": b"\0power_draw"})
    assert [each.path for each in graph.find("power_draw", text=True)] == ["ports.py", "mail/body.tmpl"]
    assert [each.line for each in graph.find("power", text=True, path="mail")] == [1]
