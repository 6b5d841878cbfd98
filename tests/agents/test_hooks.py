"""The hooks, with the payloads that Claude Code sends."""

import json
import shutil
import subprocess

import pytest

import edgewise
from edgewise.agents.hooks import respond
from edgewise.store.directory import IndexDirectory
from support import run, run_json, write

PRICE = "def price(item):\n    return len(item)\n"


@pytest.fixture(scope="module")
def indexed(make_shop):
    with edgewise.open(make_shop()) as graph:
        graph.index()
        return graph.root


@pytest.fixture
def root(indexed, tmp_path):
    return shutil.copytree(indexed, tmp_path.resolve() / "shop")


def event(root, tool, name, response, **tool_input):
    return {
        "session_id": "abc123",
        "transcript_path": str(root / "transcript.jsonl"),
        "cwd": str(root),
        "permission_mode": "default",
        "hook_event_name": "PostToolUse",
        "tool_name": tool,
        "tool_input": {"file_path": str(root / name), **tool_input},
        "tool_response": response,
    }


def read(root, name="shop/cart.py", **part):
    return event(root, "Read", name, {"type": "text", "file": {"filePath": str(root / name)}}, **part)


def edit(root, old, new, name="shop/cart.py", original=True):
    text = (root / name).read_text()
    assert text.count(old) == 1
    (root / name).write_text(text.replace(old, new))
    response = {"filePath": str(root / name), "originalFile": text} if original else {"success": True}
    return event(root, "Edit", name, response, old_string=old, new_string=new)


def context(output):
    if not output:
        return []
    [(key, told)] = json.loads(output).items()
    assert (key, told["hookEventName"]) == ("hookSpecificOutput", "PostToolUse")
    return told["additionalContext"].split("\n")


def said(payload):
    return context(respond(payload))


def test_the_command_answers_a_read_and_an_edit_without_the_writers_lock(root):
    with IndexDirectory(root).writing(float("inf"), lambda: None):
        lines = context(run(root, "hook", input=json.dumps(read(root))).stdout)
        assert lines[0] == "edgewise: callers outside shop/cart.py"
        assert {"price <- shop/checkout.py::checkout", "Cart <- shop/checkout.py::start"} <= set(lines)
        payload = edit(root, "def price(item)", "# Taxed.\ndef price(item, tax)")
        assert context(run(root, "hook", input=json.dumps(payload)).stdout) == [
            "edgewise: this edit of shop/cart.py breaks",
            "shop/cart.py:5 Cart.add -> price: does not pass tax",
            "shop/checkout.py:6 checkout -> price: does not pass tax",
        ]
    assert not said(read(root, "shop/decoy.py"))
    counts = [(use["name"], use["calls"], use["silent"]) for use in run_json(root, "usage")["results"]]
    assert counts == [("read", 2, 1), ("edit", 1, 0)]


def test_a_read_of_a_part_tells_of_that_part(root):
    assert said(read(root, offset=14, limit=1))[1:] == ["price <- shop/checkout.py::checkout"]
    assert not said(read(root, offset=17))


@pytest.mark.parametrize("updated", [False, True], ids=["earlier index", "updated index"])
@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        ("def price(item)", "def price(item, tax=0)", []),
        ("return len(item)", "return 2", []),
        ("def lonely()", "def lonely(x)", []),
        ("def price(item):", "def price(item:", []),
        ("    def add(self, item, count=1):\n        return 0", "    pass", []),
        (PRICE, "from shop.prices import price\n", []),
        ("count=1):\n        return price", "*, count=1):\n        return price", ["shop/checkout.py:5"]),
        ("def price(", "def cost(", ["shop/cart.py:5", "shop/checkout.py:1", "shop/checkout.py:6"]),
        (PRICE, "", ["shop/cart.py:5", "shop/checkout.py:1", "shop/checkout.py:6"]),
    ],
)
def test_an_edit_tells_of_what_it_broke_and_of_nothing_else(root, updated, old, new, lines):
    payload = edit(write(root, {"shop/prices.py": PRICE}), old, new)
    if updated:
        with edgewise.open(root) as graph:
            graph.index()
    assert sorted(line.split()[0] for line in said(payload)[1:] if "its base" not in line) == lines


@pytest.mark.parametrize(("old", "new"), [("def price(item)", "def price()"), (PRICE, "")])
def test_the_earlier_text_is_worked_out_where_the_payload_lacks_it(root, old, new):
    assert any(line.startswith("shop/checkout.py:6") for line in said(edit(root, old, new, original=False)))


def test_a_call_that_the_same_edit_mends_is_not_broken(root):
    write(root, {"own.py": "def f(a): ...\nf(\n    1,\n)\nf(2)\n"})
    with edgewise.open(root) as graph:
        graph.index()
    lines = said(edit(root, "(a): ...\nf(\n    1,\n", "(a, b): ...\nf(\n    1,\n    2,\n", "own.py"))
    assert lines[1:] == ["own.py:6 (module) -> f: does not pass b"]


def test_a_caller_that_changed_since_indexing_is_not_called_broken(root):
    edit(root, 'price("tea")', 'price("tea", 1)', "shop/checkout.py")
    lines = said(edit(root, "def price(item)", "def price(item, tax)"))
    assert not any(line.startswith("shop/checkout.py") for line in lines)
    assert "not judged: 1 site in code changed since indexing" in lines[-1]


def test_an_index_that_came_with_a_clone_is_not_quoted(root):
    for words in (["init"], ["add", "--force", "."]):
        subprocess.run(["git", *words], cwd=root, check=True, capture_output=True)
    assert not said(read(root))


def test_whatever_goes_wrong_it_is_silent_and_exits_0(root, tmp_path):
    unindexed = write(tmp_path / "other", {"a.py": ""})
    for database in root.glob(".edgewise/*.duckdb"):
        database.write_bytes(b"damaged")
    for payload in ("", "[]", '{"tool_name": "Read"}', json.dumps(read(root)), json.dumps(read(unindexed, "a.py"))):
        assert run(root, "hook", input=payload).stdout == ""
    assert not (unindexed / ".edgewise").exists()
