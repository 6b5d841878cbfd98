"""An agent's turn, also in a linked worktree: the hooks with their documented payloads, and the SDK's client."""

import asyncio
import json
import os
import signal
import subprocess
import warnings

import pytest
from mcp import Client, StdioServerParameters, types

import edgewise
from edgewise.agents.hooks import respond
from support import EDGEWISE, run, write

TEST = "from shop.checkout import start\n\ndef test_start():\n    start()\n"


def git(root, *words):
    subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *words], cwd=root, check=True)


@pytest.fixture
def root(make_shop):
    root = make_shop({"tests/test_shop.py": TEST, ".gitignore": "notes.txt\n.claude/\n", "page.tmpl": "<p>\n"})
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "one"]):
        git(root, *words)
    with edgewise.open(root) as graph:
        graph.index()
    return root


@pytest.fixture
def worktree(root):
    git(root, "worktree", "add", "-q", ".claude/worktrees/try")
    return root / ".claude/worktrees/try"


def hook(folder, event, **more):
    common = {"session_id": "abc", "transcript_path": "t.jsonl", "cwd": str(folder), "permission_mode": "default"}
    return json.loads(respond({**common, "hook_event_name": event, **more}) or "null")


def stop(folder, active=False):
    return hook(folder, "Stop", stop_hook_active=active)


def by_shell(folder, old, new):
    file = folder / "shop/cart.py"
    before = file.read_text()
    file.write_text(before.replace(old, new))
    return before


def by_tool(folder, old, new):
    given = {"file_path": str(folder / "shop/cart.py"), "old_string": old, "new_string": new}
    response = {"originalFile": by_shell(folder, old, new)}
    return hook(folder, "PostToolUse", tool_name="Edit", tool_input=given, tool_response=response)


@pytest.mark.parametrize("change", [by_tool, by_shell])
def test_the_breaks_of_a_turn_are_told_once_with_the_tests(root, change):
    assert hook(root, "UserPromptSubmit", prompt="tax it") is None
    change(root, "def price(item)", "def price(item, tax)")
    git(root, "commit", "-qam", "two")
    output = stop(root)
    assert output["decision"] == "block"
    assert "shop/checkout.py:6 checkout -> price: does not pass tax" in output["reason"]
    assert "Tests to run: tests/test_shop.py" in output["reason"]
    assert stop(root, active=True) is None
    hook(root, "UserPromptSubmit", prompt="thanks")
    assert stop(root) is None


def test_a_call_that_a_shell_command_got_wrong_is_told(root):
    hook(root, "UserPromptSubmit", prompt="go on")
    write(root, {"shop/new.py": "from shop.cart import price\nprice()\n"})
    assert "shop/new.py:2" in stop(root)["reason"]


def test_a_break_that_is_mended_or_was_there_before_is_not_told(root):
    by_shell(root, "def price(item)", "def price(item, tax)")
    hook(root, "UserPromptSubmit", prompt="go on")
    by_tool(root, "class Cart", "class Trolley")
    by_tool(root, "class Trolley", "class Cart")
    assert stop(root) is None


def test_an_agent_that_was_held_back_is_let_go(root):
    by_shell(root, "def price(item)", "def price()")
    payload = {"session_id": "abc", "cwd": str(root), "hook_event_name": "Stop", "stop_hook_active": True}
    assert run(root, "hook", input=json.dumps(payload)).stdout == ""


def test_the_hooks_answer_for_a_new_worktree(root, worktree):
    hook(worktree, "UserPromptSubmit", prompt="tax it")
    told = by_tool(worktree, "def price(item)", "def price(item, tax)")["hookSpecificOutput"]["additionalContext"]
    assert "shop/checkout.py:6" in told
    assert "does not pass tax" in stop(worktree)["reason"]
    assert stop(root) is None


def test_the_server_answers_for_the_worktree_that_the_agent_is_in(root, worktree, tmp_path):
    by_shell(worktree, "def price(item)", "def price(item, tax)")
    write(root, {"notes.txt": "ignored\n"})
    event = hook(worktree / "shop", "PreToolUse", tool_name="mcp__edgewise__impact", tool_input={"diff": "HEAD"})
    assert "permissionDecision" not in event["hookSpecificOutput"]
    server = StdioServerParameters(command=EDGEWISE, args=["mcp"], cwd=root, env=dict(os.environ))

    async def talk():
        async with Client(server) as client:

            async def ask(tool, arguments):
                while "still" in (text := (await client.call_tool(tool, arguments)).content[0].text)[:200]:
                    await asyncio.sleep(0.1)
                return text

            assert "call `explore` first" in client.instructions
            loaded = {each.name for each in (await client.list_tools()).tools if each.meta}
            assert loaded == {"explore", "read", "relationships", "impact"}
            there = await ask("impact", event["hookSpecificOutput"]["updatedInput"])
            assert there.startswith(f"Root: {worktree}\n")
            assert "does not pass tax" in there
            assert "price(item, tax)" in await ask("read", {"file": str(worktree / "shop/cart.py")})
            here = await ask("explore", {"question": "price"})
            assert here.startswith(f"Root: {root}. If you work in another worktree, pass it as root: {worktree}")
            assert "def price(item):" in here
            assert "in no checkout" in await ask("overview", {"root": str(tmp_path)})
            assert (await ask("read", {"file": "page.tmpl"})).endswith("page.tmpl\n1\t<p>")
            assert "\tignored" not in await ask("read", {"file": "notes.txt"})

    asyncio.run(talk())


def test_the_server_follows_the_roots_of_an_older_client(root, worktree):
    async def roots(_context):
        return types.ListRootsResult(roots=[types.Root(uri=worktree.as_uri())])

    async def talk():
        server = StdioServerParameters(command=EDGEWISE, args=["mcp"], cwd=root, env=dict(os.environ))
        async with Client(server, mode="legacy", list_roots_callback=roots) as client:
            return (await client.call_tool("match", {"pattern": "price($X)"})).content[0].text

    with warnings.catch_warnings(action="ignore"):
        assert asyncio.run(talk()).startswith(f"Root: {worktree}.")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_the_server_ends_on_a_signal_while_its_input_is_open(root, number):
    with subprocess.Popen([EDGEWISE, "mcp"], cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        server.stdin.flush()
        assert server.stdout.readline()
        server.send_signal(number)
        assert server.wait(60) == 128 + number
