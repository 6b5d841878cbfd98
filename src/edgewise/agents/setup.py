"""Wires edgewise into an agent's configuration in the project, and takes it out again."""

import contextlib
import json
import os
import re
import shlex
import shutil
import sys
import sysconfig
import tomllib
from collections.abc import Callable, Iterator, MutableMapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from edgewise.store.directory import write_atomically
from edgewise.workspace.source import UnreadableError, read_bytes

_NAME = "edgewise"
_BEGIN, _END = "<!-- edgewise:begin -->", "<!-- edgewise:end -->"
_RULE_HEAD = "---\ndescription: How to find code with edgewise\nalwaysApply: true\n---\n"
_AGENTS_IMPORT = "@AGENTS.md\n"
_HOOK = re.compile(r"\bedgewise['\"]? (?:.* )?hook\b")
_HOOKED_TOOLS = "Read|Edit|MultiEdit|Write"
_HOOK_SECONDS = 10

Table = MutableMapping[str, Any]
Editor = Callable[[str], str]
"""From a file's text to the text that it should have. A missing file is empty. Raises `ValueError` to refuse."""


@dataclass(frozen=True)
class FileEdit:
    """What is to become of one file. `file` is where `name` leads. With a `problem`, it is left alone."""

    name: str
    file: Path
    before: str = ""
    after: str = ""
    problem: str | None = None

    @property
    def action(self) -> str:
        if self.before == self.after:
            return "keep"
        return "create" if not self.before else "update" if self.after else "delete"

    def apply(self) -> None:
        if self.action == "delete":
            self.file.unlink()
            folder = self.file.parent
            for _ in range(self.name.count("/")):
                if any(folder.iterdir()) or folder.name not in self.name.split("/"):
                    break
                folder.rmdir()
                folder = folder.parent
        elif self.action != "keep":
            self.file.parent.mkdir(parents=True, exist_ok=True)
            mode = self.file.stat().st_mode if self.file.exists() else None
            write_atomically(self.file, self.after.encode())
            if mode is not None:
                self.file.chmod(mode)


def program() -> str:
    """The bare name where it works, since the configuration may be shared."""
    if shutil.which(_NAME):
        return _NAME
    return (
        os.path.abspath(sys.argv[0]) if Path(sys.argv[0]).name == _NAME else f"{sysconfig.get_path('scripts')}/{_NAME}"
    )


def plan(root: Path, client: str, *, remove: bool) -> Iterator[FileEdit]:
    for name, editor in _editors(root, client, remove).items():
        yield _edit(root, name, editor)


def _editors(root: Path, client: str, remove: bool) -> dict[str, Editor]:
    def server(key: str, *arguments: str, **more: str) -> Callable[[Table], None]:
        entry = None if remove else {**more, "command": program(), "args": ["mcp", *arguments]}
        return lambda settings: _set_server(settings, key, entry)

    def policy(head: str = "") -> Editor:
        return lambda text: _with_policy(text, head, remove)

    if client == "codex":
        return {".codex/config.toml": _toml(server("mcp_servers")), "AGENTS.md": policy()}
    if client == "cursor":
        # Cursor does not promise to start a server in the project's folder.
        return {
            ".cursor/mcp.json": _json(server("mcpServers", "-C", "${workspaceFolder}", type="stdio")),
            ".cursor/rules/edgewise.mdc": policy(_RULE_HEAD),
        }
    memories = [name for name in ("CLAUDE.md", ".claude/CLAUDE.md") if os.path.lexists(root / name)] or ["CLAUDE.md"]
    # Claude Code reads AGENTS.md only where there is no CLAUDE.md, so a new one has to import it.
    head = _AGENTS_IMPORT if memories == ["CLAUDE.md"] and os.path.lexists(root / "AGENTS.md") else ""
    return {
        ".mcp.json": _json(server("mcpServers", type="stdio")),
        ".claude/settings.json": _json(_remove_hook if remove else _add_hook),
        **dict.fromkeys(memories if remove else memories[:1], policy(head)),
    }


def _edit(root: Path, name: str, editor: Editor) -> FileEdit:
    file = Path(os.path.realpath(root / name))
    try:
        if not file.is_relative_to(root) or ".git" in file.relative_to(root).parts:
            raise ValueError("a link leads out of the project's files")
        before = read_bytes(file).decode() if os.path.lexists(file) else ""
        mark = "\ufeff" if before.startswith("\ufeff") else ""
        plain = before.removeprefix(mark).replace("\r\n", "\n")
        edited = editor(plain)
    except UnicodeError:
        return FileEdit(name, file, problem="it is not UTF-8")
    except (UnreadableError, ValueError, TOMLKitError, RecursionError) as error:
        return FileEdit(name, file, problem=str(error))
    if edited == plain:
        return FileEdit(name, file, before, before)
    if not edited and (root / name).is_symlink():
        edited = "{}\n" if name.endswith(".json") else "\n"  # so that the link does not dangle
    return FileEdit(name, file, before, edited and mark + edited.replace("\n", "\r\n" if "\r\n" in before else "\n"))


def _json(change: Callable[[Table], None]) -> Editor:
    def editor(text: str) -> str:
        try:
            settings = json.loads(text.strip() or "{}", object_pairs_hook=_distinct)
        except json.JSONDecodeError as error:
            raise ValueError(f"it is not JSON: {error}") from error
        if not isinstance(settings, dict):
            raise ValueError("it does not hold a JSON object")
        before = json.dumps(settings)
        change(settings)
        if json.dumps(settings) == before:
            return text
        indent = re.search(r"\n([ \t]+)", text)
        return json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n" if settings else ""

    return editor


def _distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(table := dict(pairs)) < len(pairs):
        raise ValueError("an object in it has a key twice, and one would be lost")
    return table


def _toml(change: Callable[[Table], None]) -> Editor:
    def editor(text: str) -> str:
        try:
            wanted, document = tomllib.loads(text), tomlkit.parse(text)
        except (ValueError, TOMLKitError) as error:
            raise ValueError(f"it is not TOML: {error}") from error
        change(wanted)
        if wanted == tomllib.loads(text):
            return text
        change(document)
        # tomlkit puts a new table among dotted keys, where it takes in those that follow.
        own = {key: {_NAME: part[_NAME]} for key, part in wanted.items() if isinstance(part, dict) and _NAME in part}
        for edited in (tomlkit.dumps(document), f"{text.rstrip()}\n\n{tomlkit.dumps(own)}"):
            with contextlib.suppress(ValueError):
                if tomllib.loads(edited) == wanted:
                    return edited.strip() and edited.rstrip("\n") + "\n"
        raise ValueError("it is laid out in a way that cannot be edited safely")

    return editor


def _part(settings: Table, key: str, kind: type) -> Any:
    """What stands under a key, if it is of the right kind."""
    if key in settings and not isinstance(settings[key], kind):
        raise ValueError(f"its {key} is not {'a list' if kind is list else 'a table'}")
    return settings.get(key, kind())


def _set_server(settings: Table, key: str, entry: dict[str, Any] | None) -> None:
    """An entry that is there already is the user's to adjust, and stays as it is."""
    servers = _part(settings, key, dict)
    if entry is not None and _NAME not in servers:
        if key in settings:
            servers[_NAME] = entry
        else:
            settings[key] = {_NAME: entry}
    elif entry is None and _NAME in servers:
        del servers[_NAME]
        if not servers and key in settings:
            del settings[key]


def _groups(settings: Table) -> list[Any]:
    groups: list[Any] = _part(_part(settings, "hooks", dict), "PostToolUse", list)
    return groups


def _own_hooks(group: Any) -> list[Any]:
    hooks = _part(group, "hooks", list) if isinstance(group, dict) else []
    return [hook for hook in hooks if isinstance(hook, dict) and _HOOK.search(str(hook.get("command")))]


def _add_hook(settings: Table) -> None:
    groups = _groups(settings)
    if not any(map(_own_hooks, groups)):
        hook = {"type": "command", "command": f"{shlex.quote(program())} hook", "timeout": _HOOK_SECONDS}
        settings.setdefault("hooks", {})["PostToolUse"] = [*groups, {"matcher": _HOOKED_TOOLS, "hooks": [hook]}]


def _remove_hook(settings: Table) -> None:
    groups = _groups(settings)
    for group in list(filter(_own_hooks, groups)):
        group["hooks"] = [hook for hook in group["hooks"] if hook not in _own_hooks(group)]
        if not group["hooks"]:
            groups[:] = [other for other in groups if other is not group]
        if not groups:
            del settings["hooks"]["PostToolUse"]
        if not settings["hooks"]:
            del settings["hooks"]


def _with_policy(text: str, head: str, remove: bool) -> str:
    """`head` starts a file that is made for the policy alone."""
    block = f"{_BEGIN}\n{Path(__file__).with_name('policy.md').read_text('utf-8')}{_END}\n"
    if _BEGIN not in text and _END not in text:
        above = text if text.strip() else head
        return text if remove else (f"{above.removesuffix(chr(10))}\n\n{block}" if above else block)
    if (text.count(_BEGIN), text.count(_END)) != (1, 1) or text.index(_END) < text.index(_BEGIN):
        raise ValueError(f"it does not have one {_BEGIN} followed by one {_END}")
    above, below = text.partition(_BEGIN)[0], text.partition(_END)[2].removeprefix("\n")
    if not remove:
        # An earlier release made the file without its head.
        above = f"{head}\n" if head and not (above + below).strip() else above
        return above + block + below
    rest = (above[:-1] if above.endswith("\n\n") else above) + below
    return "" if rest == head else rest
