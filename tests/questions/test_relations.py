"""Callers, callees, references, implementations and paths, and the rules that all answers share."""

import dataclasses

import pytest

import edgewise
from support import run, run_json, write

SHOP = {
    "shop/__init__.py": "",
    "shop/cart.py": """
        import requests as web
        from requests import get as fetch


        class Cart:
            def __init__(self, owner):
                self.owner = owner

            def add(self, item, count=1):
                return price(item) * count

            @property
            def size(self):
                return 0


        class GiftCart(Cart):
            def add(self, item, count=1):
                return 0


        class BigGiftCart(GiftCart):
            pass


        def price(item):
            return web.get(item, timeout=3)


        def stock(item, **options):
            fetch(item)
            web.get(item, **options)


        def fill(cart: Cart):
            cart.add("tea")
            cart.add("jam", 2)
            cart.add("egg", count=6)
            return cart.size


        def main():
            fill(GiftCart("me"))


        def ping(n):
            return pong(n)


        def pong(n):
            return ping(n)


        def lonely():
            pass


        def make():
            return price


        quote = make()


        def ask():
            return quote("tea")


        def upward(hook):
            hook()
    """,
    "shop/requests.py": "def get(url):\n    pass\n",
    "shop/wide.py": "class Shape:\n    def draw(self): ...\n"
    + "".join(f"class Shape{n}(Shape):\n    def draw(self): ...\n" for n in range(9))
    + "def last(): ...\ndef paint(shape: Shape):\n    shape.draw()\n    last()\n",
    "shop/vague.py": "".join(f"class Bell{n}:\n    def ring(self): ...\n" for n in range(8))
    + "def sound(thing):\n    thing.ring()\n",
    "shop/mixed.py": "class Door:\n    def open(self): ...\nclass Lock:\n    def open(self): ...\n"
    "class Safe(Lock, Door): ...\n",
    "shop/errors.py": "class Late(ValueError): ...\nclass Later(Late): ...\n",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with edgewise.open(write(tmp_path_factory.mktemp("shop"), SHOP)) as graph:
        graph.index()
        yield graph


def sources(answer):
    return [edge.source.partition("::")[2] for edge in answer]


def texts(answer):
    return [detail.text for detail in answer.details]


@pytest.mark.parametrize(
    "name",
    ["shop/cart.py::Cart.add", "Cart.add", "cart.Cart.add", "shop.cart.Cart.add", "shop/cart.py:9", "shop/cart.py:10"],
)
def test_the_ways_to_name_a_symbol(shop, name):
    assert shop.symbol(name).id == "shop/cart.py::Cart.add"


def test_several_matches_are_listed_and_a_near_one_is_only_suggested(shop):
    with pytest.raises(edgewise.SymbolError) as several:
        shop.callers("add")
    assert several.value.choices == ("shop/cart.py::Cart.add", "shop/cart.py::GiftCart.add")
    done = run(shop.root, "callers", "pricee", code=2)
    assert done.stdout == ""
    assert "shop/cart.py::price" in done.stderr


@pytest.mark.parametrize("name", ["", "a\0b", "art.add", "shop/cart.py:999", "nowhere.py:1", "x' OR '1'='1"])
def test_a_bad_name_is_a_usage_error(shop, name):
    with pytest.raises(edgewise.UsageError):
        shop.callers(name)


@pytest.mark.parametrize("options", [{"depth": 0}, {"limit": -1}, {"min_confidence": 1.5}])
def test_a_bad_option_is_a_usage_error(shop, options):
    with pytest.raises(edgewise.UsageError):
        shop.callers("price", **options)


def test_callers_come_with_their_source_lines(shop):
    assert texts(shop.callers("Cart.add")) == ['cart.add("tea")', 'cart.add("jam", 2)', 'cart.add("egg", count=6)']


def test_an_override_is_called_through_its_base(shop):
    answer = shop.callers("GiftCart.add")
    assert [edge.kind for edge in answer] == ["dispatch"] * 3
    assert {detail.through for detail in answer.details} == {"shop/cart.py::Cart.add"}


def test_a_constructor_is_called_by_its_class_and_by_heirs(shop):
    assert sources(shop.callers("Cart.__init__")) == ["main"]


def test_a_property_and_a_called_variable_have_callers_listed_once(shop):
    assert sources(shop.callers("Cart.size")) == sources(shop.references("Cart.size")) == ["fill"]
    answer = shop.callers("quote")
    assert (sources(answer), answer.unresolved) == (["ask"], 0)


def test_references_include_what_is_no_call(shop):
    assert {"reference", "call"} <= {edge.kind for edge in shop.references("price")}
    assert {"inherits", "type_ref"} == {edge.kind for edge in shop.references("Cart")}


def test_implementations_go_all_the_way_down_also_from_a_library_class(shop):
    assert sources(shop.implementations("Cart")) == ["GiftCart", "BigGiftCart"]
    assert sources(shop.implementations("ValueError")) == ["Late", "Later"]


def test_a_mixin_that_hides_a_method_is_named(shop):
    assert "shop/mixed.py::Lock.open" in shop.implementations("Door.open").warnings[0]
    assert [each.id for each in shop.impact("Door.open")] == ["shop/mixed.py::Lock.open"]


def test_depth_gives_a_tree_and_ends_at_a_cycle(shop):
    answer = shop.callers("Cart.add", depth=3)
    assert list(zip(sources(answer), (detail.depth for detail in answer.details), strict=True)) == [
        ("fill", 1),
        ("main", 2),
        ("fill", 1),
        ("fill", 1),
    ]
    assert sources(shop.callers("Cart.add", depth=3, limit=3)) == ["fill"] * 3
    assert sources(shop.callees("ping", depth=50)) == ["ping", "pong"]


def test_wide_dispatch_does_not_crowd_out_other_callees(shop):
    answer = shop.callees("paint", limit=5)
    assert answer[-1].target == "shop/wide.py::last"
    assert (answer.total, sum(detail.folded for detail in answer.details)) == (11, 6)
    assert len(shop.callees("paint")) == 11


def test_an_external_name_is_found_through_aliases_and_not_taken_for_a_project_symbol(shop):
    assert sources(shop.callers("requests.get")) == ["price", "stock", "stock"]
    assert not shop.callers("shop.requests.get")


def test_argument_filters_set_apart_a_spread(shop):
    answer = shop.callers("requests.get", without_arg=["timeout"])
    assert (texts(answer), answer.possible) == (["fetch(item)"], 1)
    assert "shop/cart.py:32" in answer.warnings[-1]
    assert len(shop.callers("requests.get", without_arg=["timeout"], min_confidence=0)) == 2
    assert texts(shop.callers("requests.get", with_arg="timeout")) == ["return web.get(item, timeout=3)"]


def test_an_argument_passed_by_position_counts(shop):
    assert texts(shop.callers("Cart.add", without_arg=["count"])) == ['cart.add("tea")']


def test_no_callers_is_said_only_when_true(shop):
    assert run(shop.root, "callers", "lonely").stdout == "No callers of shop/cart.py::lonely.\n"
    listed, capped = shop.callers("Bell0.ring"), shop.callers("Bell7.ring")
    assert (len(listed), listed.possible, listed.unresolved) == (0, 1, 0)
    assert (len(capped), capped.possible, capped.unresolved) == (0, 0, 1)
    assert len(shop.callers("Bell0.ring", min_confidence=0)) == 1
    assert "not certain" in run(shop.root, "callers", "Bell7.ring").stdout
    assert shop.callees("upward").unresolved == 1


def test_a_cut_answer_says_so_and_json_holds_edge_records(shop):
    assert "2 of 3 callers" in run(shop.root / "shop", "callers", "cart.py:9", "--limit", 2).stdout
    answer = run_json(shop.root, "callers", "Cart.add", "--limit", 1)
    assert answer["results"] == [dataclasses.asdict(shop.callers("Cart.add")[0])]
    assert (answer["total"], answer["warnings"]) == (3, [])


def test_a_path_follows_calls_into_constructors_and_libraries(shop):
    assert sources(shop.path("main", "requests.get")) == ["main", "fill", "Cart.add", "price"]
    assert sources(shop.path("main", "Cart.__init__")) == ["main"]
    assert "main -> shop/cart.py::fill" in run(shop.root, "path", "main", "price").stdout


def test_a_path_that_is_missing_or_faint_says_so(shop):
    nothing, faint = shop.path("price", "main"), shop.path("sound", "Bell0.ring")
    assert (len(nothing), nothing.possible, len(faint), faint.possible) == (0, 0, 0, 1)
    assert "other kinds of edge" in shop.path("make", "price").warnings[0]


def test_answers_stay_the_same_once_the_tables_are_in_memory(shop):
    with edgewise.open(shop.root, refresh=False) as graph:
        assert len({graph.callers("GiftCart.add", depth=2) for _ in range(20)}) == 1


def test_source_of_a_changed_file_is_left_out(tmp_path):
    with edgewise.open(write(tmp_path, {"a.py": "def f(): ...\nf()  # \x1b[2J\n"}), refresh=False) as graph:
        graph.index()
        assert "f()  # \\x1b[2J" in run(tmp_path, "callers", "f").stdout
        assert texts(graph.callers("f")) == ["f()  # \x1b[2J"]
        write(tmp_path, {"a.py": "import os\ndef f(): ...\nf()\n"})
        answer = graph.callers("f")
        assert texts(answer) == [None]
        assert "changed since indexing" in answer.warnings[0]
        assert graph.show("f")[0].source is None
        assert "not searched" in graph.find("f", text=True).warnings[0]


def test_a_dispatch_at_a_guessed_site_names_the_base_that_it_goes_through(tmp_path):
    text = """
        class Alarm:
            def chime(self): ...
        class Bell:
            def chime(self): ...
        class HandBell(Bell):
            def chime(self): ...
        def sound(bell):
            bell.chime()
    """
    with edgewise.open(write(tmp_path, {"a.py": text})) as graph:
        graph.index()
        answer = graph.callees("sound", min_confidence=0)
        assert {detail.through for detail in answer.details} == {None, "a.py::Bell.chime"}
