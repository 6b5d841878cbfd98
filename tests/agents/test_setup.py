import json
import tomllib

import pytest

from edgewise.agents.setup import plan
from edgewise.workspace.files import lenient_json
from support import run, write

OWN = {
    ".mcp.json": json.dumps({"mcpServers": {"other": {"command": "é"}}}, indent=4, ensure_ascii=False) + "\n",
    ".claude/settings.json": json.dumps(
        {"model": "x", "hooks": {"PostToolUse": [{"matcher": "Edit", "hooks": [{"command": "fmt"}]}]}}, indent="\t"
    )
    + "\n",
    "CLAUDE.md": b"# Ours\r\n\r\nBe kind.\r\n",
    ".codex/config.toml": '# ours\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "y" # why\n',
    "AGENTS.md": "Be brief.\n",
    ".cursor/mcp.json": json.dumps({"mcpServers": {"other": {"command": "y"}}}, indent=2) + "\n",
}


def tree(root):
    return {path.relative_to(root).as_posix(): path.is_file() and path.read_bytes() for path in root.rglob("*")}


def apply(root, client, remove=False):
    for edit in plan(root, client, remove=remove):
        assert edit.problem is None
        edit.apply()


@pytest.fixture
def root(tmp_path):
    return write(tmp_path.resolve() / "project", {"edgewise.toml": ""})


def test_each_client_gets_its_own_format(root):
    for client in ("claude", "codex", "cursor"):
        run(root, "setup", client)
    claude = json.loads((root / ".mcp.json").read_text())["mcpServers"]["edgewise"]
    program = claude["command"]
    assert program.endswith("edgewise")
    assert claude == {"type": "stdio", "command": program, "args": ["mcp"]}
    [group] = json.loads((root / ".claude/settings.json").read_text())["hooks"]["PostToolUse"]
    assert group["matcher"] == "Read|Edit|MultiEdit|Write"
    assert group["hooks"] == [{"type": "command", "command": f"{program} hook", "timeout": 10}]
    codex = tomllib.loads((root / ".codex/config.toml").read_text())
    assert {"EDGEWISE_INDEX_DIR", "XDG_CACHE_HOME"} <= set(codex["mcp_servers"]["edgewise"].pop("env_vars"))
    assert codex == {"mcp_servers": {"edgewise": {"command": program, "args": ["mcp"]}}}
    cursor = json.loads((root / ".cursor/mcp.json").read_text())["mcpServers"]["edgewise"]
    assert cursor["args"] == ["mcp", "-C", "${workspaceFolder}"]
    assert (root / ".cursor/rules/edgewise.mdc").read_text().startswith("---\n")
    for name in ("CLAUDE.md", "AGENTS.md", ".cursor/rules/edgewise.mdc"):
        assert "Read nothing just in case" in (root / name).read_text()


@pytest.mark.parametrize("files", [{}, OWN], ids=["empty", "configured"])
@pytest.mark.parametrize("client", ["claude", "codex", "cursor", "vscode", "gemini", "opencode"])
def test_it_merges_is_idempotent_and_is_undone_to_the_byte(root, client, files):
    before = tree(write(root, files))
    apply(root, client)
    after = tree(root)
    assert after != before
    for name, content in before.items():
        assert all(line.rstrip(b",") in after[name] for line in (content or b"").splitlines())
    apply(root, client)
    assert tree(root) == after
    apply(root, client, remove=True)
    assert tree(root) == before


@pytest.mark.parametrize(
    "text", ['mcp_servers = { other = { command = "y" } }\n', 'mcp_servers.other.command = "y"\nb = 1']
)
def test_other_layouts_of_toml_keep_their_meaning(root, text):
    apply(write(root, {".codex/config.toml": text}), "codex")
    settings = tomllib.loads((root / ".codex/config.toml").read_text())
    assert settings["mcp_servers"].pop("edgewise")["args"] == ["mcp"]
    assert settings == tomllib.loads(text)


def test_an_adjusted_entry_and_a_private_mode_stay(root):
    text = '{"mcpServers": {"edgewise": {"command": "uvx", "args": ["edgewise", "mcp", "--trust"]}}}'
    write(root, {".mcp.json": text, ".claude/settings.json": "{}"})
    (root / ".claude/settings.json").chmod(0o600)
    apply(root, "claude")
    assert (root / ".mcp.json").read_text() == text
    assert (root / ".claude/settings.json").stat().st_mode & 0o777 == 0o600


def test_a_dry_run_shows_and_writes_nothing(root):
    before = tree(root)
    assert "Would create .codex/config.toml" in (shown := run(root, "setup", "codex", "--dry-run").stdout)
    assert "+[mcp_servers.edgewise]" in shown
    assert tree(root) == before


@pytest.mark.parametrize(
    ("client", "name", "content"),
    [
        ("claude", ".mcp.json", b'{"mcpServers": {} // ours\n}'),
        ("claude", ".mcp.json", b'{"mcpServers": []}'),
        ("claude", ".mcp.json", b'{"a": 1, "a": 2}'),
        ("claude", ".claude/settings.json", b'{"hooks": {"PostToolUse": 3}}'),
        ("claude", "CLAUDE.md", b"<!-- edgewise:begin -->\nOurs.\n"),
        ("codex", ".codex/config.toml", b"[half"),
        ("codex", "AGENTS.md", b"caf\xe9"),
    ],
)
def test_what_cannot_be_parsed_is_left_with_a_message(root, client, name, content):
    assert f"{name} is left as it is: " in run(write(root, {name: content}), "setup", client, code=1).stderr
    assert (root / name).read_bytes() == content


def test_links_are_followed_only_within_the_project(root):
    outside = write(root.parent / "outside", {"servers.json": "{}"})
    (root / ".mcp.json").symlink_to(outside / "servers.json")
    (root / ".claude").symlink_to(outside)
    (write(root, {"AGENTS.md": "Ours.\n"}) / "CLAUDE.md").symlink_to("AGENTS.md")
    assert run(root, "setup", "claude", code=1).stderr.count("a link leads out") == 2
    assert tree(outside) == {"servers.json": b"{}"}
    assert (root / "CLAUDE.md").is_symlink()
    assert "edgewise:begin" in (root / "AGENTS.md").read_text()


def test_a_new_claude_md_keeps_agents_md_in_force(tmp_path):
    write(tmp_path, {"AGENTS.md": "Never touch billing/.\n"})
    run(tmp_path, "setup", "claude")
    made = (tmp_path / "CLAUDE.md").read_text()
    assert made.startswith("@AGENTS.md\n\n<!-- edgewise:begin")
    (tmp_path / "CLAUDE.md").write_text(made.removeprefix("@AGENTS.md\n\n"))
    run(tmp_path, "setup", "claude")
    assert (tmp_path / "CLAUDE.md").read_text() == made
    run(tmp_path, "setup", "claude", "--remove")
    assert [path.name for path in tmp_path.iterdir()] == ["AGENTS.md"]


@pytest.mark.parametrize(
    ("client", "name", "key", "policy"),
    [
        ("vscode", ".vscode/mcp.json", "servers", ".github/copilot-instructions.md"),
        ("gemini", ".gemini/settings.json", "mcpServers", "GEMINI.md"),
        ("opencode", "opencode.json", "mcp", "AGENTS.md"),
    ],
)
@pytest.mark.parametrize("text", ["", '{\n  // ours\n  "KEY": {\n    "other": {},\n  },\n}\n', "{\n  /* ours */\n}\n"])
def test_further_clients_get_their_files_and_comments_stay(root, client, name, key, policy, text):
    before = tree(write(root, {name: text.replace("KEY", key)} if text else {}))
    apply(root, client)
    entry = lenient_json((root / name).read_text())[key]["edgewise"]
    command = entry["command"] if client == "opencode" else [entry["command"], *entry["args"]]
    assert (command[0].rpartition("/")[2], command[1]) == ("edgewise", "mcp")
    assert entry.get("type") == {"vscode": "stdio", "opencode": "local"}.get(client)
    assert "explore" in (root / policy).read_text()
    assert ("ours" in (root / name).read_text()) == bool(text)
    apply(root, client, remove=True)
    assert tree(root) == before


def test_opencode_keeps_claude_md_in_force(root):
    apply(write(root, {"CLAUDE.md": "Ours.\n"}), "opencode")
    assert not (root / "AGENTS.md").exists()
    assert "edgewise:begin" in (root / "CLAUDE.md").read_text()


def test_what_an_earlier_release_wrote_is_upgraded(root):
    hook = {"type": "command", "command": "uvx edgewise hook", "timeout": 10}
    earlier = {
        ".claude/settings.json": json.dumps({"hooks": {"PostToolUse": [{"matcher": "Read|Edit", "hooks": [hook]}]}}),
        "CLAUDE.md": "<!-- edgewise:begin -->\nSearch first.\n<!-- edgewise:end -->\n",
        ".codex/config.toml": '[mcp_servers.edgewise]\ncommand = "edgewise"\nargs = ["mcp", "--trust"]\n',
    }
    apply(write(root, earlier), "claude")
    apply(root, "codex")
    hooks = json.loads((root / ".claude/settings.json").read_text())["hooks"]
    commands = {event: [each["command"] for group in own for each in group["hooks"]] for event, own in hooks.items()}
    assert commands == dict.fromkeys(["PostToolUse", "PreToolUse", "UserPromptSubmit", "Stop"], [hook["command"]])  # noqa: RUF024
    assert "Search first" not in (root / "CLAUDE.md").read_text()
    entry = tomllib.loads((root / ".codex/config.toml").read_text())["mcp_servers"]["edgewise"]
    assert (entry["args"], "JAVA_HOME" in entry["env_vars"]) == (["mcp", "--trust"], True)
