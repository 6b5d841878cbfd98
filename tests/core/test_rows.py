"""How a file's binding and what frameworks add to it become rows."""

import contextlib

from msgspec.structs import replace

from edgewise.binding.sites import Site, Verdict
from edgewise.binding.wiring import Declared, Inline, Link, Wiring
from edgewise.indexing.rows import RowMaker, RowOptions
from edgewise.resolution.verdicts import Rulings
from edgewise.store.cache import Cache
from edgewise.store.records import ServerAnswer
from edgewise.syntax.facts import Decorator, Definition
from support import built, write

FILES = {
    "app.py": """
        import functools
        from guards import guard

        @guard
        @functools.cache
        def serve(task):
            task.delay()
            return lambda: serve(task)
    """,
    "guards.py": "def guard(function):\n    return function\n",
}


@contextlib.contextmanager
def cache_of(root):
    built(write(root, FILES), layer=1)
    with contextlib.closing(Cache(root / ".edgewise" / "cache.sqlite", writable=True)) as cache:
        yield cache


def rows(cache):
    return RowMaker(cache, RowOptions()).rows(cache.files()["app.py"])


def test_a_wiring_adds_routes_links_handlers_and_entries(tmp_path):
    handler = Definition("app.py::serve.handler", "handler", "serve.handler", "function", 8, 12, 8, 8, "app.py::serve")
    wiring = Wiring(
        routes=[Declared("GET", "/", handler.id, 8, "web", 0.99)],
        links=[Link("call", 7, 10, "delay", "app.py::serve", "guards.py::guard", "resolved", 0.98, "queue", True)],
        inlines=[Inline(handler, (8, 12), (8, 31))],
        entries=["app.py::serve"],
    )
    with cache_of(tmp_path) as cache:
        plain = rows(cache)
        cache.put_wiring("app.py", wiring)
        assert (cache.wired(), cache.files()["app.py"].unpublished) == (["app.py"], True)
        wired = rows(cache)
        cache.put_wiring("app.py", Wiring())
        assert (cache.wired(), rows(cache)) == ([], plain)
    assert wired["route_rows"] == [("GET", "/", handler.id, "app.py", 8, "web", 0.99)]
    calls = {(row[4], row[5], row[6]) for row in wired["edge_rows"] if row[0] == "call" and row[2] > 6}
    assert calls == {("delay", "app.py::serve", "guards.py::guard"), ("serve", handler.id, "app.py::serve")}
    traits = {row[0]: row[-1].split(",") for row in wired["symbol_rows"]}
    assert "entry" in traits["app.py::serve"]
    assert handler.id in traits


def test_decorators_have_their_resolved_names(tmp_path, monkeypatch):
    written = (Decorator(4, 2, "guard"), Decorator(5, 12, "cache"), Decorator(6, 1, "unbound"))
    with cache_of(tmp_path) as cache:
        stored = cache.definitions
        monkeypatch.setattr(cache, "definitions", lambda path: [replace(d, decorators=written) for d in stored(path)])
        assert rows(cache)["symbol_rows"][1][12] == ["guards.guard", "functools.cache", "unbound"]


def test_the_sites_at_one_place_share_an_answer(tmp_path):
    source = "class A:\n    size = 0\n    def grow(self): ...\n"
    field, method = "a.py::A.size", "a.py::A.grow"
    guess = Verdict("ambiguous", "same-name", ("b.py::Other.size",), (0.5,))

    def standing(kinds, target):
        sites = [Site(kind, 9, 1, "size", "a.py", guess, tentative=True) for kind in kinds]
        given = Rulings(cache).given(cache.file("a.py"), sites, {(9, 1): ServerAnswer((target,))}, {}, "ty", False)
        return [(site.kind, *verdict.targets) for site, verdict, _, _ in given]

    with cache_of(write(tmp_path, {"a.py": source})) as cache:
        assert standing(["read", "write"], field) == [("read", field), ("write", field)]
        assert standing(["reference", "read"], field) == [("read", field)]
        assert standing(["reference", "read"], method) == standing(["read"], method) == [("reference", method)]
