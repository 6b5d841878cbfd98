"""The installed server, driven by the SDK's client and by a raw one."""

import asyncio
import contextlib
import json
import os
import re
import subprocess

import psutil
import pytest
from mcp import Client, StdioServerParameters

import edgewise
from edgewise.store.directory import IndexDirectory
from support import EDGEWISE, run, run_json, wait_until, write

MANY = "from shop.cart import lonely\n" + "".join(f"def user_{n}():\n    lonely()\n" for n in range(700))
GUESS = "class Oven:\n    def preheat_slowly(self): ...\n\ndef bake(thing):\n    thing.preheat_slowly()\n"


class Raw:
    """A client of the older protocol, which opens with `initialize`."""

    def __init__(self, root):
        self.root = root
        self.process = subprocess.Popen([EDGEWISE, "mcp"], cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        client = {"name": "raw", "version": "1"}
        self.greeting = self.ask("initialize", protocolVersion="2024-11-05", capabilities={}, clientInfo=client)
        self.send(method="notifications/initialized")

    def send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def ask(self, method, **params):
        self.send(id=1, method=method, params=params)
        return json.loads(self.process.stdout.readline())["result"]

    def attempt(self, tool, **arguments):
        result = self.ask("tools/call", name=tool, arguments=arguments)
        return result["content"][0]["text"], result["isError"]

    def __call__(self, tool, error=False, **arguments):
        text, failed = self.attempt(tool, **arguments)
        assert failed == error, text
        return text

    def settle(self):
        wait_until(lambda: not re.search("still (indexing|being built)", self.attempt("overview")[0]), 200)
        return self

    def close(self):
        self.process.communicate(timeout=60)


@pytest.fixture(scope="module")
def tool(make_shop, tmp_path_factory):
    root = make_shop({"many.py": MANY, "guess.py": GUESS, ".env": "KEY=hidden\n", "bare.py": "print(1)\n"})
    secret = write(tmp_path_factory.mktemp("outside"), {"secret.py": "def hidden(): ...\n"}) / "secret.py"
    (root / "link.py").symlink_to(secret)
    with contextlib.closing(Raw(root)) as client:
        yield client.settle()


def test_the_sdk_client_lists_and_calls_the_tools(tool):
    async def talk():
        server = StdioServerParameters(command=EDGEWISE, args=["mcp", "-C", str(tool.root)], env=dict(os.environ))
        async with Client(server) as client:
            arguments = {"symbol": "price", "relation": "callers"}
            return await client.list_tools(), await client.call_tool("relationships", arguments)

    listed, answer = asyncio.run(talk())
    assert [each.name for each in listed.tools] == [
        "explore",
        "search",
        "read",
        "relationships",
        "impact",
        "overview",
        "match",
    ]
    assert all(each.annotations.read_only_hint for each in listed.tools)
    assert len(listed.model_dump_json(by_alias=True, exclude_none=True)) < 4500
    assert "shop/cart.py: Cart.add 5\nshop/checkout.py: checkout 6" in answer.content[0].text


def test_the_older_handshake_is_answered_in_its_own_version(tool):
    assert (tool.greeting["protocolVersion"], tool.greeting["serverInfo"]["name"]) == ("2024-11-05", "edgewise")
    assert len(json.dumps(tool.ask("tools/list"), separators=(",", ":"))) < 4500


def test_search_finds_symbols_and_lines(tool):
    assert tool("search", query="customer buy").startswith("shop/cart.py::Cart 1: class Cart")
    assert tool("search", query=r"tea.*\d", text=True) == 'shop/checkout.py::checkout\n 5 cart.add("tea", 2)'


def test_read_puts_the_neighbours_beside_the_source_and_positions_only_if_asked(tool):
    assert tool("read", symbols=["cart.price"]).split("\n")[:4] == [
        "shop/cart.py::price (function, lines 13-14)",
        "13\tdef price(item):",
        "14\t    return len(item)",
        "Callers: Cart.add, shop/checkout.py::checkout",
    ]
    assert "Callers: Cart.add at 5, shop/checkout.py::checkout at 6" in tool("read", symbols=["price"], positions=True)
    part = tool("read", file="shop/cart.py", start=5, end=5)
    assert "\nCart.add:\n Overridden by: GiftCart.add\n Callers: shop/checkout.py::checkout\n Callees: price" in part
    assert "def " not in part
    assert " 4-5 def add(self, item, count=1)" in tool("read", file="shop/cart.py", outline=True)
    assert tool("read", file="bare.py") == "bare.py\n1\tprint(1)"


def test_one_wrong_name_does_not_cost_the_others(tool):
    text = tool("read", symbols=["prise", "start"])
    assert text.startswith("Not read: no symbol is called prise; these are near: shop/cart.py::price")
    assert "return checkout(Cart())" in text


def test_relationships(tool):
    def ask(symbol, relation, **more):
        return tool("relationships", symbol=symbol, relation=relation, **more).split("\n")[1:]

    assert ask("Cart.add", "callers") == ["shop/checkout.py: checkout 5"]
    assert ask("Cart", "implementations") == ["shop/cart.py: GiftCart 8"]
    assert ask("start", "callees") == ["shop/checkout.py: checkout 10; shop/cart.py::Cart 10"]
    assert "shop/checkout.py: (module) 1 (import); checkout 6" in ask("price", "references")
    assert ask("start", "path", to="price")[-1] == "shop/checkout.py:6 checkout -> shop/cart.py::price"
    assert ask("Cart.add", "callers", depth=2, source=True)[1] == " shop/checkout.py:10 start | return checkout(Cart())"
    assert tool("relationships", symbol="start", relation="callers").startswith("No callers of ")


def test_unsure_edges_are_marked_as_the_command_line_grades_them(tool):
    [edge] = run_json(tool.root, "callers", "preheat_slowly", "--min-confidence", 0)["results"]
    assert edge["confidence"] < 0.9
    text = tool("relationships", symbol="preheat_slowly", relation="callers", min_confidence=0)
    assert re.search(rf"bake 5 \((likely|possible) {str(edge['confidence'])[:3]}", text)
    assert re.search(r"Callers: bake \(likely\)|Not listed: 1 possible", tool("read", symbols=["preheat_slowly"]))


def test_pages_join_up_to_what_the_command_line_lists(tool):
    lines, offset = [], 0
    while offset is not None:
        text = tool("relationships", symbol="lonely", relation="callers", offset=offset)
        assert len(text) < 6500
        lines += map(int, re.findall(r"user_\d+ (\d+)", text))
        offset = (cut := re.search(r"of 700 sites; go on with offset=(\d+)", text)) and int(cut[1])
    assert lines == [edge["line"] for edge in run_json(tool.root, "callers", "lonely", "--limit", 0)["results"]]


def test_a_long_file_says_where_to_go_on(tool):
    text = tool("read", file="many.py")
    last, following = re.search(r'Cut: lines 1-(\d+) of 1-1401; go on with file="many.py", start=(\d+)', text).groups()
    assert len(text) < 16_000
    assert int(following) == int(last) + 1
    assert f"\n{last}\t" in text
    assert f"\n{following}\t" not in text


def test_impact_overview_and_match(tool):
    assert "Distance 1:\nshop/checkout.py: start\n" in tool("impact", symbol="checkout.checkout")
    assert "shop/cart.py::lonely 1" in tool("overview")
    assert tool("match", pattern="$X.add($$$)", exclude=["$X.add($ONE)"]) == 'shop/checkout.py:5 cart.add("tea", 2)'


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("grep", {}, "the tools are explore, search"),
        ("search", {}, "query is required"),
        ("search", {"name": "x"}, "the arguments are query, text"),
        ("search", {"query": "(", "text": True}, "not a regular expression"),
        ("search", {"query": "price", "offset": 50}, "past the end"),
        ("read", {"symbols": [1]}, "symbols must be a list of strings"),
        ("read", {"file": "shop/cart.py", "start": 99}, "has lines 1 to 18"),
        ("read", {"symbols": "add"}, "matches 3 symbols; give one of them\nshop/cart.py::Cart.add"),
        ("relationships", {"symbol": "price", "relation": "users"}, "one of callers, callees"),
        ("relationships", {"symbol": "price", "relation": "path"}, "needs `to`"),
        ("impact", {"symbol": "price", "depth": 0}, "depth must be a whole number from 1, not 0"),
        ("impact", {}, 'diff="HEAD"'),
    ],
)
def test_a_wrong_argument_says_what_to_send(tool, name, arguments, message):
    assert message in tool(name, error=True, **arguments)


def test_only_indexed_files_are_read(tool):
    secret = (tool.root / "link.py").resolve()
    for file in (str(secret), f"../{secret.parent.name}/secret.py", "link.py", ".env"):
        assert "hidden" not in tool("read", error=True, file=file)
        assert "hidden" not in tool.attempt("match", pattern="def $F(): $$$", path=file)[0]


def test_usage_counts_calls_and_sizes_and_no_source(tool):
    run(tool.root, "usage", "--reset")
    sizes = [len(tool("search", query="price")), len(tool("search", error=True))]
    [use] = run_json(tool.root, "usage")["results"]
    assert (use["name"], use["calls"], use["errors"]) == ("search", 2, 1)
    assert (use["characters"], use["largest"]) == (sum(sizes), max(sizes))
    assert "price" not in (tool.root / ".edgewise/usage.json").read_text()
    assert re.search(r"tool search +2 +0 +1 ", run(tool.root, "usage").stdout)


def test_it_answers_while_indexing_then_stays_fresh_and_leaves_nothing_running(make_shop):
    root = make_shop({"edgewise.toml": "refresh_seconds = 200"})
    for words in (["init"], ["add", "."], ["-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-m", "a"]):
        subprocess.run(["git", *words], cwd=root, check=True, capture_output=True)
    with edgewise.open(root) as graph:
        graph.index()
    # With the writer's lock held, its own indexing cannot get anywhere.
    with IndexDirectory(root).writing(float("inf"), lambda: None):
        tool = Raw(root)
        early = tool("relationships", symbol="price", relation="callers")
    assert early.startswith("Note: still indexing")
    assert "checkout 6" in early
    tool.settle()
    assert run_json(root, "status")["layer"] == 2
    cart = (root / "shop/cart.py").read_text().replace("def price(item)", "def price(item, tax)")
    write(root, {"shop/cart.py": cart, "late.py": "from shop.cart import Cart\nCart().add(1)\n"})
    assert "late.py: (module) 2" in tool("relationships", symbol="Cart.add", relation="callers")
    assert "shop/checkout.py:6 checkout -> price: does not pass tax" in tool("impact", diff="HEAD")
    children = psutil.Process(tool.process.pid).children(recursive=True)
    tool.close()
    assert tool.process.returncode == 0
    wait_until(lambda: not any(map(is_alive, children)))


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_a_failure_to_index_is_the_answer(make_shop):
    with contextlib.closing(Raw(make_shop({"edgewise.toml": "exclude = 3"}))) as tool:
        assert "exclude" in tool("overview", error=True)
