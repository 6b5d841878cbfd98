"""What Python's frameworks run. The routes are held against the real frameworks in test_real.py."""

from support import edges, write

DJANGO = {
    "site/__init__.py": "",
    "site/settings.py": """
        ROOT_URLCONF = "site.urls"
        MIDDLEWARE = ["shop.guard.Guard", "django.middleware.common.CommonMiddleware"]
        """,
    "site/urls.py": """
        from django.contrib import admin
        from django.urls import include, path
        urlpatterns = [path("admin/", admin.site.urls), path("shop/", include("shop.urls"))]
        """,
    "shop/__init__.py": "",
    "shop/guard.py": "class Guard:\n    pass\n",
    "shop/models.py": """
        from django.db import models
        from django.db.models.signals import post_save
        from django.dispatch import Signal, receiver
        paid = Signal()
        class Open(models.QuerySet):
            def late(self): ...
        class Order(models.Model):
            objects = Open.as_manager()
            def total(self): ...
        class Note(models.Model):
            order = models.ForeignKey("shop.Order", models.CASCADE)
            def late(self): ...
            def total(self): ...
        @receiver(post_save, sender=Order)
        def on_order(**extra): ...
        @receiver(post_save, sender=Note)
        def on_note(**extra): ...
        @receiver(paid)
        def on_paid(**extra): ...
        """,
    "shop/views.py": """
        from django.shortcuts import render
        from django.views.generic import ListView
        from shop.models import Note, Order, paid
        def pay(request, pk):
            Order.objects.create()
            paid.send(sender=Order)
            for each in Note.objects.filter(pk=pk):
                each.order.total()
            Order.objects.filter().late()
            return render(request, "shop/pay.html")
        class Orders(ListView):
            def post(self, request): ...
        """,
    "shop/urls.py": """
        from django.contrib.auth.decorators import login_required
        from django.urls import path, re_path
        from shop import views
        app_name = "shop"
        urlpatterns = [path("pay/<int:pk>/", views.pay, name="pay")]
        urlpatterns += [re_path(r"^orders/(?P<year>[0-9]{4})/$", login_required(views.Orders.as_view()), name="all")]
        """,
    "shop/templates/shop/pay.html": "{{ order.total }} <a href=\"{% url 'shop:pay' 1 %}\">\n",
    "shop/tests.py": """
        from django.test import TestCase
        from django.urls import reverse
        class Paying(TestCase):
            def setUp(self):
                self.url = "/shop/orders/2020/"
            def test_post(self):
                self.client.post(self.url)
            def test_pay(self):
                self.client.get(reverse("shop:pay", args=[1]))
        """,
}


def test_django(project):
    app = project(DJANGO)
    assert app.routes() == {
        "* /shop/pay/{pk}/ pay",
        "GET /shop/orders/{year}/ Orders",
        "POST /shop/orders/{year}/ Orders.post",
    }
    assert app.edges("python-clients") == {"tests.py:7 Orders.post", "tests.py:9 pay"}
    assert app.edges("django") == {
        *("views.py:5 on_order", "views.py:6 on_paid", "views.py:10 shop/templates/shop/pay.html"),
        *("tests.py:9 pay", "pay.html:1 pay"),
    }
    assert app.edges("django", "reference") == {
        *("settings.py:2 Guard", "models.py:11 Order", "pay.html:1 Order.total", "pay.html:1 Note.total"),
    }
    assert [(each.line, each.confidence > 0.9) for each in app.graph.callers("Order.total")] == [(8, True)]
    assert [each.line for each in app.graph.callers("Open.late")] == [9]
    assert not app.graph.callers("Note.late", min_confidence=0)


def test_an_update_equals_a_clean_build_when_a_prefix_changes_in_another_file(project):
    edits = [
        {"site/urls.py": DJANGO["site/urls.py"].replace('"shop/"', '"store/"')},
        {
            "shop/views.py": "\n# moved down\n"
            + DJANGO["shop/views.py"].replace("\n        ", "\n").replace("def post", "def put")
        },
        {
            "shop/models.py": DJANGO["shop/models.py"]
            .replace("sender=Note", "sender=Order")
            .replace("def total", "def sum", 1)
        },
        {"shop/guard.py": None, "shop/templates/shop/pay.html": "{{ order.late }}\n"},
        {"shop/guard.py": DJANGO["shop/guard.py"], "site/settings.py": "A = 'shop.guard.Guard'\n"},
    ]
    app, files = project(DJANGO), dict(DJANGO)
    for edit in edits:
        before = app.routes(0), edges(app.graph)
        write(app.root, edit)
        files = {name: text for name, text in (files | edit).items() if text is not None}
        clean = project(files)
        assert before != (app.routes(0), edges(app.graph)) == (clean.routes(0), edges(clean.graph))
    assert "* /store/pay/{pk}/ pay" in app.routes()


def test_an_update_equals_a_clean_build_when_a_listener_or_a_named_symbol_comes_and_goes(project):
    listener = """
        from django.db.models.signals import post_save
        from django.dispatch import receiver
        from shop.models import Order
        @receiver(post_save, sender=Order)
        def on_order(**extra): ...
        """
    files = {
        "shop/__init__.py": "",
        "shop/models.py": "from django.db import models\nclass Order(models.Model): ...\n",
        "shop/audit.py": "from django.db.models.signals import post_save\ndef log(): ...\npost_save.connect(log)\n",
        "shop/work.py": "from shop.models import Order\ndef place():\n    Order().save()\nNEXT = 'shop.models.Note'\n",
    }
    edits = [
        {"shop/signals.py": listener},
        {"shop/models.py": files["shop/models.py"] + "class Note: ...\n"},
        {"shop/signals.py": None},
        {"shop/models.py": files["shop/models.py"]},
    ]
    app = project(files)
    for edit in edits:
        before = edges(app.graph)
        write(app.root, edit)
        files = {name: text for name, text in (files | edit).items() if text is not None}
        assert before != edges(app.graph) == edges(project(files).graph)


def test_findings_do_not_depend_on_how_many_files_are_kept(project, monkeypatch):
    kept = project(DJANGO)
    monkeypatch.setattr("edgewise.frameworks.sources._KEPT_BYTES", 0)
    dropped = project(DJANGO)
    assert (dropped.routes(0), edges(dropped.graph)) == (kept.routes(0), edges(kept.graph))


def test_a_part_that_cannot_be_worked_out_is_shown_and_not_sure(project):
    app = project(
        {
            "app.py": """
            from flask import Blueprint, Flask
            app, bp, lost = Flask(__name__), Blueprint("bp", __name__), Blueprint("lost", __name__)
            @bp.route("/a")
            def a(): ...
            @lost.route("/b")
            def b(): ...
            app.register_blueprint(bp, url_prefix=read_settings().prefix)
            """
        }
    )
    assert (app.routes(0.9), app.routes(0.5), app.routes(0)) == (set(), {"GET /{?}/a a"}, {"GET /{?}/a a", "GET /b b"})


def test_commands_run_through_their_test_runner(project):
    app = project(
        {
            "tool.py": """
            import click
            @click.group()
            def cli(): ...
            @cli.command()
            def bake_bread(): ...
            @click.command("eat")
            def consume(): ...
            cli.add_command(consume)
            """,
            "other.py": """
            import typer
            app = typer.Typer()
            @app.command()
            def sweep(): ...
            """,
            "test_tool.py": """
            import other
            from tool import cli
            def test(runner, words):
                runner.invoke(cli, ["bake-bread", "--fast"])
                runner.invoke(cli, "eat all")
                runner.invoke(other.app, words)
            """,
        }
    )
    assert app.edges("click") == {
        f"test_tool.py:{each}" for each in ("4 cli", "4 bake_bread", "5 cli", "5 consume", "6 sweep")
    }


def test_fixtures_and_queued_jobs(project):
    app = project(
        {
            "jobs.py": """
            from rq import Queue
            def mail(): ...
            def later():
                Queue().enqueue(mail)
                Queue().enqueue("jobs.mail")
            """,
            "conftest.py": """
            import pytest
            @pytest.fixture(name="db")
            def database(): ...
            @pytest.fixture
            def user(db): ...
            """,
            "tests/test_a.py": "def test(user, tmp_path): ...\ndef helper(user): ...\n",
        }
    )
    assert app.edges("rq") == {"jobs.py:4 mail", "jobs.py:5 mail"}
    assert app.edges("pytest") == {"conftest.py:5 database", "test_a.py:1 user"}


def test_a_template_and_a_file_of_routes_may_be_deleted(project):
    made = project(
        {
            "app.py": """
                from flask import Flask, render_template

                app = Flask(__name__)

                @app.get("/")
                def home():
                    return render_template("home.html")
                """,
            "more.py": 'from app import app\n\n@app.get("/more")\ndef more(): ...\n',
            "templates/home.html": "<a href=\"{{ url_for('more') }}\">more</a>\n",
        }
    )
    assert made.edges("flask") == {"app.py:7 templates/home.html", "home.html:1 more"}
    write(made.root, {"templates/home.html": None, "more.py": None})
    assert (made.routes(), made.edges("flask")) == ({"GET / home"}, set())


def test_a_setting_is_read_where_django_hands_it_out(project):
    user = """
        from django.conf import settings as active
        from elsewhere import settings
        def limit():
            "active.LIMIT is the most."
            active.DEBUG = False
            return active.LIMIT, getattr(active, "SPARE", 0), settings.LIMIT, active.BUILT_IN
    """
    made = project(
        {
            "site/settings/base.py": "LIMIT = 1\nDEBUG = True\nSPARE = 2\n",
            "site/settings/live.py": "DEBUG = False\n",
            "config.py": "LIMIT = 3\n",
            "user.py": user,
        }
    )
    rows = made.graph.sql("SELECT kind, line, target, confidence >= 0.9 FROM edges WHERE evidence = 'django'")
    assert sorted(rows) == [
        ("read", 6, "site/settings/base.py::LIMIT", True),
        ("read", 6, "site/settings/base.py::SPARE", True),
        ("write", 5, "site/settings/base.py::DEBUG", False),
        ("write", 5, "site/settings/live.py::DEBUG", False),
    ]
    (made.root / "site/settings/live.py").write_text("DEBUG = False\nBUILT_IN = 0\n")
    assert [edge.path for edge in made.graph.references("BUILT_IN")] == ["user.py"]


def test_a_file_whose_routes_take_too_long_to_work_out_is_named(project, monkeypatch):
    monkeypatch.setattr("edgewise.frameworks.trial._MOST_STEPS", 60)
    routes = "".join(f"@app.get('/{number}')\ndef page{number}(): ...\n" for number in range(40))
    answer = project({"app.py": f"from flask import Flask\napp = Flask(__name__)\n{routes}"}).graph.routes()
    assert 0 < answer.total < 40
    assert answer.warnings == ("more routes may be declared in files that were followed only in part: app.py",)
