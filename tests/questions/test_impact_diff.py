"""A diff is git's diff, and its verdict says no more than was checked."""

import hashlib
import subprocess

import pytest

import edgewise
from support import run, write

LIBRARY = {"cart.py": "def price(x):\n    return x\n"}
TAXED = "def price(x, tax):\n    return x\n"
MAIN = {"app/main.py": "from shop.cart import price\n\n\ndef main():\n    return price(1)\n"}


def git(root, *words):
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"]
    subprocess.run(["git", *settings, *words], cwd=root, check=True, capture_output=True)


def commit(root, files=()):
    git(write(root, dict(files)), "init")
    git(root, "add", "-A")
    git(root, "commit", "-m", "Change")
    return root


def diff(root, revision="HEAD"):
    with edgewise.open(root) as graph:
        graph.index()
        return graph.impact(diff=revision)


def places(breaks):
    return [f"{each.path}:{each.line}" for each in breaks]


def test_a_submodule_is_compared_with_the_commit_that_was_recorded(tmp_path):
    root = commit(tmp_path / "project", MAIN)
    git(root, "submodule", "add", commit(tmp_path / "library", LIBRARY), "shop")
    commit(root)
    assert not diff(root).changes
    write(root, {"shop/cart.py": TAXED})
    assert places(diff(root).breaks) == ["app/main.py:5"]
    commit(root / "shop")
    commit(root)
    assert places(diff(root, "HEAD~..HEAD").breaks) == ["app/main.py:5"]
    git(root, "submodule", "deinit", "shop")
    assert "the submodule shop has changed" in " ".join(diff(root, "HEAD~").warnings)


def test_what_a_sparse_checkout_leaves_out_is_not_removed(tmp_path):
    commit(tmp_path, MAIN | {"shop/cart.py": LIBRARY["cart.py"]})
    commit(tmp_path, {"shop/cart.py": TAXED})
    git(tmp_path, "sparse-checkout", "set", "app")
    clean = diff(tmp_path)
    assert (clean.changes, clean.breaks, clean.files) == ((), (), ())
    assert "shop/cart.py has changed, but lies outside the sparse checkout" in diff(tmp_path, "HEAD~").warnings


def test_attributes_make_no_change(tmp_path):
    data = b"weights"
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{hashlib.sha256(data).hexdigest()}\nsize 7\n"
    attributes = "id.py ident\nwide.py working-tree-encoding=UTF-16\ndos.py text eol=crlf\nmodel.bin filter=lfs\n"
    files = {"id.py": "ID = '$Id$'\n", "wide.py": "A = 'é'\n".encode("utf-16"), "dos.py": "B = 1\nC = 2\n"}
    commit(tmp_path, files | {".gitattributes": attributes, "model.bin": pointer})
    write(tmp_path, dict.fromkeys(files))
    git(tmp_path, "checkout", ".")
    git(tmp_path, "config", "filter.lfs.clean", "false")
    write(tmp_path, {"model.bin": data} | {name: (tmp_path / name).read_bytes() for name in files})
    assert "$Id: " in (tmp_path / "id.py").read_text()
    clean = diff(tmp_path)
    assert (clean.changes, clean.files) == ((), ())
    write(tmp_path, {"model.bin": b"others"})
    assert [(each.path, each.change) for each in diff(tmp_path).files] == [("model.bin", "changed")]


TOP_LEVELS = {
    "a.c": "// One.\n#if FAST\nint f(void);\n#endif\n",
    "a.py": '"""One."""\nfrom . import b\n# One.\nregister(\n    a,\n    "one",\n)\n'
    "@app\ndef f(): ...\n@app\ndef g(): ...\n",
    "a.go": "//go:build fast\n\n// One.\npackage a\n",
    "a.tsx": "// One.\nrender(<p>\n  // one\n</p>,\n  a\n  * b)\n",
    "a.rb": "# One.\nuse Fast\n",
}


@pytest.fixture(scope="module")
def top_levels(tmp_path_factory):
    with edgewise.open(write(tmp_path_factory.mktemp("top"), TOP_LEVELS)) as graph:
        graph.index()
        yield graph


@pytest.mark.parametrize(
    ("path", "now", "was"),
    [
        ("a.c", "#if FAST", "#if !FAST"),
        ("a.py", "    a,\n", ""),
        ("a.py", '"one"', '"two"'),
        ("a.py", "from . import", "from .. import"),
        ("a.py", "from . import b\n", ""),
        ("a.py", "f(): ...\n@app\ndef g", "g(): ...\n@app\ndef f"),
        ("a.go", "fast", "slow"),
        ("a.tsx", "// one", "// two"),
        ("a.tsx", "* b", "* c"),
        ("a.rb", "Fast", "Slow"),
    ],
)
def test_a_changed_line_of_code_is_a_change(top_levels, path, now, was):
    impact = top_levels.impact(before={path: TOP_LEVELS[path].replace(now, was)})
    assert impact.changes or [each.is_code for each in impact.files] == [True]


def test_comments_are_no_change(top_levels):
    impact = top_levels.impact(before={path: text.replace("One.", "Two.") for path, text in TOP_LEVELS.items()})
    assert (impact.changes, impact.files) == ((), ())


def test_the_verdict_is_plain_only_where_all_was_checked(tmp_path):
    files = {
        "edgewise.toml": "refresh_seconds = 0.001\n",
        "a.py": "def f(a): ...\ndef g(): f(1)\ndef spare(): ...\n",
        "a.lua": "function cost(x) return x end\nfunction run() return cost(1) end\n",
        "jobs.yaml": "run: a.spare\n",
    }
    run(commit(tmp_path, files), "index")

    def told(path, old, new):
        write(tmp_path, files | {path: files[path].replace(old, new)})
        done = run(tmp_path, "impact", "--diff")
        return done.stdout + done.stderr

    assert "Found no break" in told("a.py", "f(1)", "f(2)")
    assert "a.py:2:10  g -> f: does not pass b" in told("a.py", "f(a)", "f(a, b)")
    unchecked = told("a.lua", "cost(x)", "cost(x, tax)")
    assert "Cannot be judged (1):\n  a.lua:2" in unchecked
    named = told("a.py", "def spare(): ...\n", "")
    assert "spare was removed, and is named in text that cannot be checked: jobs.yaml:1" in named
    assert "Found no break" not in unchecked + named


def edited(root, files, path, old, new):
    """The impact of one replacement, and the breaks that the index from before it gives."""
    with edgewise.open(write(root, files)) as graph:
        graph.index()
        before = (root / path).read_text()
        assert old in before
        (root / path).write_text(before.replace(old, new))
        at_once = graph.breaks_of_edit(path, before)
        return graph.impact(before={path: before}), at_once


def test_caveats_stay_when_several_symbols_change(tmp_path):
    text = "from library import hook\n@hook\ndef a(): return 1\n@hook\ndef b(): return 1\n"
    impact, _ = edited(tmp_path, {"app.py": text}, "app.py", "1", "2")
    assert [each.partition(":: ")[0].split(": ")[0] for each in impact.warnings] == ["app.py::a", "app.py::b"]


MODELS = {
    "models.py": """
        from dataclasses import dataclass
        from enum import Enum
        LIMIT = 3
        class Role(Enum):
            BOSS = 1
        @dataclass
        class User:
            is_boss: bool = False
        class Form:
            is_boss: bool = False
        """,
    "auth.py": """
        import models
        from models import Form, Role, User
        def check(user: User, form: Form):
            user.is_boss
            form.is_boss
            User(is_boss=True)
            User()
            return Role.BOSS
        models.LIMIT
        """,
}
PROPS = {
    "a.tsx": "export function Ask({ onOk }: { onOk: () => void }) {\n  return null\n}\n",
    "b.tsx": "import { Ask } from './a'\nexport const Page = () => <Ask onOk={() => {}} />\n",
}
MILL = {
    "Mill.java": "class Mill {\n  void grind(String grain) {}\n}\n",
    "Farm.java": 'class Farm {\n  private Mill mill;\n  void work() {\n    mill.grind("rye");\n  }\n}\n',
}
GO = {"a.go": "package a\n\ntype T struct {\n\tShort int\n}\n", "b.go": "package a\n\nvar n = T{}.Short\n"}
PASSED = {
    "a.go": "package a\n\nfunc F(a string) {}\n",
    "b.go": 'package a\n\nimport "fmt"\n\nfunc G() {\n\tname := fmt.Sprint(1)\n\tF(name)\n}\n',
}


@pytest.mark.parametrize(
    ("files", "path", "old", "new", "broken"),
    [
        (MODELS, "models.py", "User:\n    is_boss", "User:\n    is_chief", {"auth.py:4", "auth.py:6"}),
        (MODELS, "models.py", "User:\n", "User:\n    name: str\n", {"auth.py:6", "auth.py:7"}),
        (MODELS, "models.py", "BOSS", "CHIEF", {"auth.py:8"}),
        (MODELS, "models.py", "LIMIT = 3\n", "", {"auth.py:9"}),
        (PROPS, "a.tsx", "onOk", "onDone", {"b.tsx:2"}),
        (PROPS, "a.tsx", "void }", "void; title: string }", {"b.tsx:2"}),
        (PROPS, "a.tsx", "void }", "void; title?: string }", set()),
        (MILL, "Mill.java", "grain", "grain, int sacks", {"Farm.java:4"}),
        (GO, "a.go", "Short", "Brief", {"b.go:3"}),
        (PASSED, "a.go", "a string", "a string, b int", {"b.go:7"}),
    ],
    ids=[
        *("field", "required field", "variant", "constant", "prop", "required prop", "optional prop", "overload"),
        *("go field", "a variable is no spread"),
    ],
)
def test_what_an_edit_breaks_with_and_without_an_update(tmp_path, files, path, old, new, broken):
    impact, at_once = edited(tmp_path, files, path, old, new)
    assert (set(places(impact.breaks)), impact.broken) == (broken, bool(broken))
    assert set(places(at_once)) == broken


CALLS = {
    "A.cs": "class A {\n  static int Cost(int x) { return x; }\n  static int Run() { return Cost(1); }\n}\n",
    "a.kt": "\nfun cost(x: Int): Int = x\nfun run(): Int = cost(1)\n",
    "a.php": "<?php\nfunction cost($x) { return $x; }\nfunction run() { return cost(1); }\n",
    "a.rb": "\ndef cost(x) = x\ndef run = cost(1)\n",
}


def test_arguments_are_checked_in_csharp_kotlin_php_and_ruby(tmp_path):
    more = {"int x": "int x, int tax", "x: Int": "x: Int, tax: Int", "($x)": "($x, $tax)", "(x)": "(x, tax)"}
    files = {path: text.replace(old, more[old]).encode() for (path, text), old in zip(CALLS.items(), more, strict=True)}
    with edgewise.open(write(tmp_path, files)) as graph:
        graph.index()
        breaks = graph.impact(before=CALLS).breaks
    assert places(breaks) == [f"{path}:3" for path in CALLS]
    assert all(each.reason.endswith("tax") for each in breaks)


def test_dependents_go_on_through_values_and_nested_functions(tmp_path):
    files = {
        "deps.py": """
            from typing import Annotated
            from fastapi import Depends
            LIMIT = 1
            def who(): return LIMIT
            Me = Annotated[str, Depends(who)]
            def unrelated(): LIMIT = 2
            """,
        "views.py": "from deps import Me\ndef profile(me: Me): ...\n",
        "ui.tsx": """
            import { useMutation } from 'library'
            function save() {}
            function useSave() { return useMutation({ mutationFn: () => save() }) }
            export function Page() { useSave() }
            """,
    }
    with edgewise.open(write(tmp_path, files)) as graph:
        graph.index()
        assert [each.id for each in graph.impact("LIMIT", depth=1)] == ["deps.py::who"]
        assert "views.py::profile" in [each.id for each in graph.impact("who")]
        assert "ui.tsx::Page" in [each.id for each in graph.impact("save")]


def test_the_routes_that_a_change_reaches(tmp_path):
    files = {
        "views.py": """
            from django.views.generic import ListView
            def load(): ...
            def user(request): return load()
            def health(request): ...
            class Base(ListView):
                def get_queryset(self): return load()
            class Users(Base): ...
            """,
        "urls.py": """
            from django.urls import path
            import views
            urlpatterns = [
                path("users/<int:id>", views.user), path("users", views.Users.as_view()), path("health", views.health)
            ]
            """,
        "settings.py": "ROOT_URLCONF = 'urls'\n",
    }
    with edgewise.open(write(tmp_path, files)) as graph:
        graph.index()
        assert {each.pattern for each in graph.impact("load").routes} == {"/users", "/users/{id}"}
    assert "/users/{id}  views.py::user" in run(tmp_path, "impact", "load").stdout
    assert "| `/users/{id}` | `views.py::user` |" in run(tmp_path, "impact", "load", "--markdown").stdout
