"""`find`, `outline`, `show` and `overview`."""

import pytest

import edgewise
from support import run, run_json, write

FILES = {
    "app/__init__.py": "",
    "app/__main__.py": "from app.web.views import page\npage([])\n",
    "app/text/filters.py": """
        def join(parts):
            return parts


        def slugify(title):
            \"\"\"Make a heading safe for addresses.\"\"\"
            from app.web.views import page

            def squeeze(word):
                return word

            return squeeze(title)  # TODO: accents
    """,
    "app/web/views.py": """
        from app.text.filters import slugify


        class HTTPRequestParser:
            limit = 3

            def parse_header(self, line):
                # TODO: folding
                return slugify(line)


        class StrictParser(HTTPRequestParser):
            @staticmethod
            def parse(line): ...

            def parse_header(self, line):
                return ", ".join(line)


        def page(words):
            return slugify(words.join("a"))
    """,
    "app/web/feeds.py": "from app.text.filters import slugify\n\ndef feed(words):\n    return slugify(words.join(1))\n",
    "app/store/rows.py": "".join(f"def row{n}(): ...\n" for n in range(6)),
    "tests/test_parse.py": "def parse(): ...\ndef test_slugify(): ...\n",
}


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with edgewise.open(write(tmp_path_factory.mktemp("app"), FILES)) as graph:
        graph.index()
        yield graph


@pytest.mark.parametrize(
    ("text", "best"),
    [
        ("parse", "app/web/views.py::StrictParser.parse"),
        ("slugify", "app/text/filters.py::slugify"),
        ("http_request_parser", "app/web/views.py::HTTPRequestParser"),
        ("parser request", "app/web/views.py::HTTPRequestParser"),
        ("strict parseHeader", "app/web/views.py::StrictParser.parse_header"),
        ("StrictParser.parse_header", "app/web/views.py::StrictParser.parse_header"),
        ("sulgify", "app/text/filters.py::slugify"),
        ("safe address", "app/text/filters.py::slugify"),
    ],
)
def test_find_ranks_the_best_match_first(app, text, best):
    assert app.find(text)[0].id == best


def test_find_says_when_it_has_only_near_spellings(app):
    assert "spelled like it" in app.find("sulgify").warnings[0]
    assert not app.find("zebra's")


def test_find_filters(app):
    assert [each.path for each in app.find("parse", kind="function")] == ["tests/test_parse.py"]
    assert {each.path for each in app.find("parse", path="app/*")} == {"app/web/views.py"}
    assert not app.find("parse", language="go")
    for wrong in ({"kind": "klass"}, {"language": "pithon"}, {"path": "nowhere"}):
        with pytest.raises(edgewise.UsageError):
            app.find("parse", **wrong)


def test_text_matches_are_grouped_by_symbol(app):
    assert run(app.root, "find", "--text", r"TODO: \w+").stdout.split("\n") == [
        "app/text/filters.py::slugify",
        "    12  return squeeze(title)  # TODO: accents",
        "app/web/views.py::HTTPRequestParser.parse_header",
        "     8  # TODO: folding",
        "",
    ]
    assert [each.line for each in app.find("TODO", text=True, kind="method")] == [8]
    with pytest.raises(edgewise.UsageError, match="regular expression"):
        app.find("(", text=True)


def test_an_outline_has_signatures_and_no_bodies_or_locals(app):
    assert [each.name for each in app.outline("app/text/filters.py")] == ["join", "slugify"]
    printed = run(app.root / "app/web", "outline", "views.py").stdout
    assert "7-9      def parse_header(self, line)\n" in printed
    assert "return" not in printed


def test_show_gives_source_and_neighbours(app):
    base, method = app.show("HTTPRequestParser.parse_header", "StrictParser.parse")
    assert base.derived == ("app/web/views.py::StrictParser.parse_header",)
    assert base.callees == ("app/text/filters.py::slugify",)
    assert (method.start_line, method.source) == (13, "    @staticmethod\n    def parse(line): ...")
    printed = run(app.root, "show", "slugify", "--limit", 2).stdout
    assert "     5  def slugify(title):\n" in printed
    assert "2 of 8 lines" in printed
    assert "app/web/feeds.py::feed" in printed


def test_overview_ranks_hubs_on_sure_edges_and_finds_cycles(app):
    overview = app.overview()
    assert (overview[0].id, overview[0].files) == ("app/text/filters.py::slugify", 2)
    assert "app/text/filters.py::join" not in [hub.id for hub in overview]
    assert overview.cycles == (("app/web", "app/text"),)
    assert overview.entry_points == ("app/__main__.py",)
    assert run_json(app.root, "overview")["languages"] == {"python": 7}


def test_overview_keeps_to_its_budget(app):
    printed = run(app.root, "overview", "--budget", 450).stdout
    assert len(printed) <= 450
    assert "Packages (1 of 5)" in printed or "Packages (2 of 5)" in printed


def test_sql_as_json_loses_no_column_and_stays_json(tmp_path):
    run(write(tmp_path, {"a.py": "def f(): ...\n"}), "index")
    assert "AS" in run(tmp_path, "sql", "SELECT a.id, b.id FROM symbols a, symbols b", "--json", code=2).stderr
    assert '[{"share": "nan"}]' in run(tmp_path, "sql", "SELECT 0 / 0.0 AS share", "--json").stdout
    assert "fresh" in run(tmp_path, "status", "--no-refresh").stdout


def test_find_gives_the_same_answer_once_it_searches_in_memory(tmp_path):
    code = 'def parse_body():\n    """Read a request."""\ndef parser(): ...\nclass Other:\n    def parse(self): ...\n'
    with edgewise.open(write(tmp_path, {"a.py": code})) as graph:
        graph.index()
        rounds = [[[each.name for each in graph.find(text)] for text in ("parse", "request")] for _ in range(3)]
        assert rounds == [[["parse", "parse_body", "parser"], ["parse_body"]]] * 3
        assert [each.name for each in graph.find("parse", kind="method", language="python", path="a.py")] == ["parse"]
