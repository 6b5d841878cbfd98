"""Files that are used as a whole, names that a type inherits, and code that a bundle or a library takes up."""

import pytest

import edgewise
from support import write

PROJECT = {
    "requirements.txt": "flask\n",
    "shop/__init__.py": "from shop.cart import Cart\n",
    "shop/cart.py": """
        from flask.views import View

        class Stored:
            def save(self): ...
        class Audited(Stored):
            def save(self): ...
        class Priced(Stored):
            total = 0
        class Cart(Priced, Audited): ...
        class Page(View): ...
        class Price:
            def euros(self): ...
    """,
    "shop/lonely.py": "from shop.cart import Page\n",
    "shop/urls.py": "",
    "conf.py": "BODY_LIMIT = 1\nUPLOAD_LIMIT = BODY_LIMIT\nURLS = 'shop.urls'\n",
    "ping.py": "from lib import settings\nfrom shop.cart import Page\nprint(settings.BODY_LIMIT, Page.lonely)\n",
    "app.py": """
        from flask import Flask, render_template
        from shop import Cart

        app = Flask(__name__)
        print(Cart().total)

        @app.get("/bill")
        def bill():
            return render_template("bill.html")

        @app.get("/about")
        def about():
            return render_template("about.html")
    """,
    "templates/bill.html": '{% include "row.html" %}\n',
    "templates/row.html": "<p>{{ price.euros() }}</p>\n",
    "templates/about.html": "<a href=\"{{ url_for('bill') }}\">Bill</a>\n",
    "web/package.json": '{"private": true}',
    "web/Child.vue": '<script setup>\nimport { pad } from "./pad"\n</script>\n<template>{{ pad(1) }}</template>\n',
    "web/Parent.vue": '<script setup>\nimport Child from "./Child.vue"\n</script>\n<template><Child/></template>\n',
    "web/pad.ts": "export function pad(n) {}\nexport class Bulk { execute() {} idle() {} }\nnew Bulk();\n",
    "web/page.html": "<script>const bulk = new window.app.Bulk(); bulk.execute();</script>\n",
    "web/bundle.json": '{"entry": "front.ts"}',
    "web/front.ts": 'export * from "./chart";\n',
    "web/chart.ts": "export function drawChart() {}\n",
    "web/merged.ts": """
        export {};
        declare global {
          interface Window { shop: 1 }
        }
        declare module "library" {
          interface Register { shop: 1 }
        }
        interface Forgotten { shop: 1 }
    """,
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    with edgewise.open(write(tmp_path_factory.mktemp("whole"), PROJECT)) as graph:
        graph.index()
        yield graph


def test_impact_goes_on_to_what_renders_a_template_but_not_along_its_links(graph):
    answer = graph.impact("euros", min_confidence=0)
    assert [route.pattern for route in answer.routes] == ["/bill"]
    assert "templates/about.html" in [each.id for each in answer]


def test_impact_goes_on_to_the_tags_of_a_component(graph):
    assert [each.id for each in graph.impact("web/pad.ts::pad")] == ["web/Child.vue", "web/Parent.vue"]


def test_impact_names_the_reads_of_a_setting_that_have_no_edge(graph):
    assert graph.impact("BODY_LIMIT").warnings[0].endswith("target is not known: ping.py:3")


def test_the_references_of_a_file_hold_the_imports_of_its_symbols(graph):
    assert [edge.path for edge in graph.references("shop/cart.py")] == [
        "app.py",
        "ping.py",
        "shop/__init__.py",
        "shop/lonely.py",
    ]
    assert graph.references("shop/__init__.py").warnings == ("what it imports may be imported through it, in app.py",)
    assert graph.references("shop/urls.py").warnings[0].endswith("conf.py:3")
    lonely = graph.references("shop/lonely.py")
    assert not lonely and not lonely.warnings


@pytest.mark.parametrize("name", ["Priced.total", "shop/cart.py"])
def test_what_is_used_but_not_called_is_not_plainly_denied(graph, name):
    assert "`references`" in graph.callers(name).warnings[-1]


def test_an_inherited_member_is_named_through_its_heir(graph):
    assert graph.symbol("Cart.save").id == "shop/cart.py::Audited.save"
    with pytest.raises(edgewise.SymbolError, match=r"flask\.views\.View"):
        graph.symbol("Page.as_view")


def test_a_route_is_named_with_its_method_in_any_case(graph):
    assert graph.symbol("get /bill").id == "app.py::bill"
    with pytest.raises(edgewise.SymbolError, match="with its method"):
        graph.symbol("/bill")


def test_what_a_bundle_or_a_library_takes_up_is_not_unused(graph):
    assert [each.name for each in graph.unused(path="web")] == ["Forgotten", "idle"]
    with pytest.raises(edgewise.UsageError, match="does not judge modules"):
        graph.unused(kind="module")


def test_a_change_names_the_paths_and_requests_that_it_leads_astray(tmp_path):
    app = """
        from flask import Blueprint, Flask, render_template
        app, shop = Flask(__name__), Blueprint("shop", __name__, url_prefix="/store")
        @shop.get("/bill", endpoint="new_bill")
        def bill():
            return render_template("shop/bill.html"), "other/cart.html"
        app.register_blueprint(shop)
    """
    files = {
        "page.test.js": 'test("bill", () => fetch("/shop/bill"));\n',
        "mail.txt.j2": "{{ url_for('shop.old_bill') }}\n",
    }
    root = write(tmp_path, {"requirements.txt": "flask\n", "app.py": app, **files})
    now = (root / "app.py").read_text()
    with edgewise.open(root) as graph:
        graph.index()
        gone = graph.impact(before={"templates/shop/bill.html": "<p></p>\n", "templates/shop/cart.html": "<p></p>\n"})
        assert [each for each in gone.warnings if "is gone" in each] == [
            "templates/shop/bill.html is gone, and is still named in app.py:5"
        ]
        stray = "a route may have changed, and none is found for 1 request: page.test.js:1"
        moved = graph.impact(before={"app.py": now.replace("/store", "/shop").replace("new_bill", "old_bill")})
        assert {stray, "old_bill is gone from app.py, and is still named in mail.txt.j2:1"} <= set(moved.warnings)
        assert moved.tests == ("page.test.js",)
        assert stray not in graph.impact(before={"app.py": now.replace("other/", "")}).warnings
