"""The choice of tests: all that may run a change, only files that the runner takes, and no more than need be."""

import pytest

import edgewise
from support import run, write

PYTHON = {
    "pyproject.toml": "[tool.pytest.ini_options]\npython_files = ['test_*.py', 'check_*.py']\n",
    "README.md": "A farm.\n",
    "farm/__init__.py": "",
    "farm/barn.py": """
        class Barn:
            def open(self): ...
            def burn(self): ...
            def __len__(self): return count()
        class Shed:
            def open(self): ...
        def count(): return 0
        def sweep(): ...
        def feed(): ...
        def water(): ...
        def milk(): ...
        def idle(): ...
        """,
    "farm/walk.py": """
        class Walker:
            def visit(self, node): return getattr(self, f"visit_{node}")()
        class Printer(Walker):
            def visit_leaf(self): ...
        """,
    "farm/filters.py": "def upper(x): ...\ndef plain(): ...\nFILTERS = {'upper': upper}\n",
    "farm/render.py": "from farm.filters import FILTERS\ndef render(name): return FILTERS[name]('a')\n",
    "farm/early.py": """
        def start(): ...
        def late(): ...
        def demo(): ...
        start()
        if __name__ == "__main__":
            demo()
        """,
    "farm/hooks.py": "from library import receiver\n@receiver('saved')\ndef on_save(): ...\ndef other(): ...\n",
    "farm/steps.py": "def rinse(): ...\ndef spin(): ...\n",
    "farm/rates.py": "def rates(): return open('rates.json')\n",
    "farm/rates.json": "{}\n",
    "farm/unnamed.csv": "1\n",
    "tests/conftest.py": """
        import pytest
        from farm.barn import Barn, feed
        @pytest.fixture
        def grain(): feed()
        @pytest.fixture
        def barn(grain): return Barn()
        """,
    "tests/base.py": """
        from farm.barn import milk, water
        class Base:
            def setup_method(self): water()
            def test_milk(self): milk()
        """,
    "tests/inner/conftest.py": """
        import pytest
        from farm.barn import sweep
        @pytest.fixture(autouse=True)
        def tidy(): sweep()
        """,
    "tests/inner/test_inner.py": "def test(): ...\n",
    "tests/test_barn.py": "def test(barn): barn.open()\n",
    "tests/test_marked.py": "import pytest\n@pytest.mark.usefixtures('grain')\ndef test(): ...\n",
    "tests/test_heir.py": "from base import Base\nclass TestHeir(Base): ...\n",
    "tests/test_walk.py": "from farm.walk import Printer\ndef test(): Printer().visit('leaf')\n",
    "tests/test_render.py": "from farm.render import render\ndef test(): render('upper')\n",
    "tests/test_plain.py": "from farm.filters import plain\ndef test(): plain()\n",
    "tests/test_early.py": "from farm.early import late\ndef test(): late()\n",
    "tests/test_hooks.py": "from farm.hooks import other\ndef test(): other()\n",
    "tests/test_string.py": "from library import run\ndef test(): run('farm.steps.rinse')\n",
    "tests/check_rates.py": "from farm.rates import rates\ndef test(): rates()\n",
}
ALL_PYTHON = "barn check_rates early heir hooks inner marked plain render string walk"

OTHERS = {
    "web/package.json": '{"jest": {"setupFilesAfterEnv": ["./boot.js"]}, "devDependencies": {"jest": "29"}}',
    "web/boot.js": "import { prepare } from './src/kit'\nbeforeEach(() => prepare())\n",
    "web/src/kit.ts": "export function prepare() {}\nexport function cut() {}\nexport function glue() {}\n",
    "web/src/cut.test.ts": "import { cut } from './kit'\ntest('cut', () => cut())\n",
    "web/src/__tests__/helper.ts": "import { glue } from '../kit'\nexport function stick() { glue() }\n",
    "web/src/__tests__/glue.ts": "import { stick } from './helper'\nit('glues', () => stick())\n",
    "go/go.mod": "module example.com/mill\n\ngo 1.21\n",
    "go/mill.go": """
        package mill
        func Grind() {}
        func Sift() {}
        func Oil() {}
        type Sack struct{}
        func (Sack) String() string { return "" }
        """,
    "go/grind_test.go": 'package mill\nimport "testing"\nfunc TestGrind(t *testing.T) { Grind() }\n',
    "go/sift_test.go": 'package mill\nimport "testing"\nfunc TestSift(t *testing.T) { Sift(); t.Log(Sack{}) }\n',
    "go/main_test.go": 'package mill\nimport "testing"\nfunc TestMain(m *testing.M) { Oil() }\n',
    "java/src/main/java/Pump.java": "class Pump {\n  static void prime() {}\n  static void drain() {}\n}\n",
    "java/src/test/java/BaseTest.java": """
        import org.junit.jupiter.api.*;
        abstract class BaseTest {
          @BeforeEach void before() { Pump.prime(); }
          @Test void inherited() {}
        }
        """,
    "java/src/test/java/HeirTest.java": "class HeirTest extends BaseTest {}\n",
    "java/src/test/java/DrainTest.java": """
        import org.junit.jupiter.api.Test;
        class DrainTest {
          @Test void drains() { Pump.drain(); }
        }
        """,
    "rust/Cargo.toml": '[package]\nname = "well"\nversion = "0.1.0"\nedition = "2021"\n',
    "rust/src/lib.rs": """
        pub fn dig() {}
        pub fn draw() {}
        #[cfg(test)]
        mod tests {
            #[test]
            fn digs() { super::dig(); }
        }
        """,
    "rust/tests/common/mod.rs": "pub fn bucket() { well::draw(); }\n",
    "rust/tests/draws.rs": "mod common;\n#[test]\nfn draws() { common::bucket(); }\n",
}

# What need not be chosen, each beside what must be.
NARROW = {
    "pyproject.toml": """
        [project.entry-points."mill.sieves"]
        coarse = "mill.sieves:Coarse"
        [tool.mypy]
        files = ["mill/sieves.py"]
        """,
    "mill/__init__.py": "",
    "mill/marks.py": """
        import functools
        HOOKS = []
        def timed(function):
            @functools.wraps(function)
            def wrapper(*arguments): return tick(), function(*arguments)
            return wrapper
        def hook(function):
            HOOKS.append(function)
            return function
        def tick(): ...
        """,
    "mill/stones.py": """
        from mill.marks import hook, timed
        class Stone:
            def __init__(self): ...
        class Sacks(dict):
            def get(self, key): ...
            def empty(self): ...
        @timed
        def grind(): ...
        @hook
        def oil(): ...
        def check(thing): return isinstance(thing, Stone)
        """,
    "mill/sieves.py": "class Coarse:\n    def __init__(self): ...\n",
    "mill/loading.py": """
        from importlib.metadata import entry_points
        def one(key): return [each for each in entry_points() if each.name == key][0].load()
        def every(): return [each.load() for each in entry_points()]
        """,
    "tests/test_grind.py": "from mill.stones import Sacks, Stone, grind\ndef test(): grind(), Stone(), Sacks()\n",
    "tests/test_check.py": "from mill.stones import check\ndef test(): check(1)\n",
    "tests/test_one.py": "from mill.loading import one\ndef test(): one('coarse')\n",
    "tests/test_other.py": "from mill.loading import one\ndef test(): one('fine')\n",
    "tests/test_every.py": "from mill.loading import every\ndef test(): every()\n",
}
DJANGO = {
    "shop/__init__.py": "",
    "shop/models.py": "from django.db import models\nclass Item(models.Model):\n    def label(self): ...\n",
    "shop/admin.py": """
        from django.contrib import admin
        from shop.forms import Order
        from shop.models import Item
        class ItemAdmin(admin.ModelAdmin):
            form = Order
            def get_queryset(self, request): ...
        admin.site.register(Item, ItemAdmin)
        """,
    "shop/forms.py": "from django import forms\nclass Order(forms.Form):\n    def clean_count(self): ...\n",
    "shop/templatetags/money.py": """
        from django import template
        register = template.Library()
        @register.filter(name="euros")
        def in_euros(cents): ...
        @register.simple_tag
        def vat(): ...
        """,
    "shop/templates/page.html": "{% vat %}<script>start()</script>\n",
    "shop/management/commands/restock.py": """
        from django.core.management import BaseCommand
        class Command(BaseCommand):
            def handle(self): ...
        """,
    "tests/test_admin.py": "import django.test\ndef test(client): client.get('/admin/')\n",
    "tests/test_form.py": "import django.test\nfrom shop.forms import Order\ndef test(): Order().is_valid()\n",
    "tests/test_tag.py": "from django.template import Template\ndef test(): Template('{{ 5|euros }}').render()\n",
    "tests/test_command.py": "from django.core import management\ndef test(): management.call_command('restock')\n",
}


def indexed(root, files):
    graph = edgewise.open(write(root, files))
    graph.index()
    return graph


@pytest.fixture(scope="module")
def farm(tmp_path_factory):
    with indexed(tmp_path_factory.mktemp("farm"), PYTHON) as graph:
        yield graph


@pytest.fixture(scope="module")
def others(tmp_path_factory):
    with indexed(tmp_path_factory.mktemp("others"), OTHERS) as graph:
        yield graph


def names(impact):
    return " ".join(sorted(path.rpartition("/")[2].removeprefix("test_").removesuffix(".py") for path in impact.tests))


@pytest.mark.parametrize(
    ("symbol", "tests"),
    [
        ("Barn.open", "barn"),
        ("barn.count", "barn"),
        ("Barn.burn", ""),
        ("Shed.open", ""),
        ("idle", ""),
        ("feed", "barn marked"),
        ("sweep", "inner"),
        ("water", "heir"),
        ("barn.milk", "heir"),
        ("visit_leaf", "walk"),
        ("filters.upper", "render"),
        ("start", "early"),
        ("demo", ""),
        ("on_save", "hooks"),
        ("rinse", "string"),
        ("spin", ""),
        ("farm.rates.rates", "check_rates"),
    ],
)
def test_the_tests_of_a_python_function(farm, symbol, tests):
    assert names(farm.impact(symbol)) == tests
    assert names(farm.impact(symbol, min_confidence=1, depth=1)) == tests


@pytest.mark.parametrize(
    ("path", "earlier", "tests"),
    [
        ("farm/rates.json", "[]", "check_rates"),
        ("farm/unnamed.csv", "2", ALL_PYTHON),
        ("pyproject.toml", "", ALL_PYTHON),
        ("README.md", "", ""),
        ("tests/inner/conftest.py", "", "inner"),
        ("tests/test_walk.py", None, "walk"),
        ("farm/hooks.py", PYTHON["farm/hooks.py"].replace("receiver\n", "receiver  # Why.\n"), ""),
        ("farm/filters.py", "import os\n" + PYTHON["farm/filters.py"], "plain render"),
    ],
)
def test_the_tests_of_a_changed_file(farm, path, earlier, tests):
    assert names(farm.impact(before={path: earlier})) == tests


def test_what_cannot_run_is_left_out(tmp_path):
    expected = {
        "grind": "grind",
        "tick": "grind",
        "oil": "check grind",
        "Stone.__init__": "grind",
        "Sacks.get": "grind",
        "Sacks.empty": "",
        "Coarse.__init__": "every one",
    }
    with indexed(tmp_path, NARROW) as graph:
        assert {symbol: names(graph.impact(symbol)) for symbol in expected} == expected


def test_what_a_framework_loads_waits_for_a_request_or_its_name(tmp_path):
    every = "admin command form tag"
    expected = {
        "Item.label": every,
        "ItemAdmin.get_queryset": "admin",
        "Order.clean_count": "admin form",
        "in_euros": "tag",
        "vat": every,
        "Command.handle": "command",
    }
    with indexed(tmp_path, DJANGO) as graph:
        assert {symbol: names(graph.impact(symbol)) for symbol in expected} == expected
        assert names(graph.impact(before={"shop/templates/page.html": "<script>start()</script>\n"})) == every


def test_the_examples_in_docs_are_tests_where_the_runner_takes_them(tmp_path):
    files = {
        "tools.py": "def cut(): ...\ndef glue(): ...\n",
        "guide.py": '"""\n>>> from tools import cut\n>>> cut()\n"""\n',
        "Cargo.toml": '[package]\nname = "well"\nversion = "0.1.0"\n',
        "src/lib.rs": """
            /// ```text
            /// draw
            /// ```
            /// Then:
            /// ```
            /// well::dig();
            /// ```
            pub fn dig() {}
            pub fn draw() {}
            """,
    }
    with indexed(tmp_path, files) as graph:
        assert [names(graph.impact(each)) for each in ("cut", "dig", "draw")] == ["", "lib.rs", ""]
        write(tmp_path, {"pytest.ini": "[pytest]\naddopts = --doctest-modules\n"})
        assert [names(graph.impact(each)) for each in ("cut", "glue")] == ["guide", ""]


def test_what_widened_the_choice_goes_to_standard_error(farm):
    done = run(farm.root / "tests", "impact", "sweep", "--tests")
    assert done.stdout == "inner/test_inner.py\n"
    assert "1 test file more: tests/inner/conftest.py::tidy is a fixture that no test has to ask for" in done.stderr
    assert farm.impact("filters.plain").widened == ()


@pytest.mark.parametrize(
    ("symbol", "tests"),
    [
        ("web/src/kit.ts::cut", "cut.test.ts"),
        ("web/src/kit.ts::glue", "glue.ts"),
        ("prepare", "cut.test.ts glue.ts"),
        ("Grind", "grind_test.go"),
        ("Sack.String", "sift_test.go"),
        ("Oil", "grind_test.go sift_test.go"),
        ("Pump.prime", "HeirTest.java"),
        ("Pump.drain", "DrainTest.java"),
        ("dig", "lib.rs"),
        ("draw", "draws.rs"),
    ],
)
def test_the_tests_of_jest_go_junit_and_cargo(others, symbol, tests):
    assert names(others.impact(symbol)) == tests
