"""Wires edgewise into an agent's configuration in the project, and takes it out again."""

import json
import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from tomlkit.exceptions import TOMLKitError

from edgewise.agents.clients import Client, HookFile, PolicyFile, ServerFile, clients, policy
from edgewise.agents.formats import NAME, Table, edit_json, edit_toml
from edgewise.store.directory import write_atomically
from edgewise.workspace.source import UnreadableError, read_bytes

_BEGIN, _END = "<!-- edgewise:begin -->", "<!-- edgewise:end -->"
_HOOK = re.compile(r"\bedgewise['\"]? (?:.* )?hook\b")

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
    if shutil.which(NAME):
        return NAME
    return os.path.abspath(sys.argv[0]) if Path(sys.argv[0]).name == NAME else f"{sysconfig.get_path('scripts')}/{NAME}"


def plan(root: Path, client: str, *, remove: bool) -> Iterator[FileEdit]:
    for name, editor in _editors(root, clients()[client], remove).items():
        yield _edit(root, name, editor)


def _editors(root: Path, client: Client, remove: bool) -> dict[str, Editor]:
    def chosen(names: Sequence[str]) -> list[str]:
        existing = [name for name in names if os.path.lexists(root / name)] or [names[0]]
        return existing if remove else existing[:1]

    editors: dict[str, Editor] = {}
    change = partial(_remove_server if remove else _add_server, client.server)
    for name in chosen(client.server.files):
        in_json = partial(edit_json, change=change, comments=client.server.comments)
        editors[name] = partial(edit_toml, change=change) if name.endswith(".toml") else in_json
    if client.hooks:
        hooking = partial(_remove_hooks if remove else _add_hooks, client.hooks)
        editors[client.hooks.file] = partial(edit_json, change=hooking, comments=False)
    for name in chosen(client.policy.files):
        editors[name] = partial(_with_policy, head=_head(root, client.policy, name), remove=remove)
    return editors


def _head(root: Path, file: PolicyFile, name: str) -> str:
    is_hiding = file.hides and name == file.files[0] and os.path.lexists(root / file.hides)
    return file.importing if is_hiding else file.head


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
        edited = "{}\n" if name.endswith((".json", ".jsonc")) else "\n"  # so that the link does not dangle
    return FileEdit(name, file, before, edited and mark + edited.replace("\n", "\r\n" if "\r\n" in before else "\n"))


def _part(settings: Table, key: str, kind: type) -> Any:
    """What stands under a key, if it is of the right kind."""
    if key in settings and not isinstance(settings[key], kind):
        raise ValueError(f"its {key} is not {'a list' if kind is list else 'a table'}")
    return settings.get(key, kind())


def _add_server(server: ServerFile, settings: Table) -> None:
    """An entry that is there already is the user's to adjust, and only gains what an earlier release did not write."""
    servers = _part(settings, server.key, dict)
    entry = json.loads(json.dumps(server.entry).replace('"{program}"', json.dumps(program())))
    if NAME in servers:
        for key in server.upgrade:
            if key not in _part(servers, NAME, dict):
                servers[NAME][key] = entry[key]
    elif server.key in settings:
        servers[NAME] = entry
    else:
        settings[server.key] = {NAME: entry}


def _remove_server(server: ServerFile, settings: Table) -> None:
    servers = _part(settings, server.key, dict)
    if NAME in servers:
        del servers[NAME]
        if not servers and server.key in settings:
            del settings[server.key]


def _groups(settings: Table, event: str) -> list[Any]:
    groups: list[Any] = _part(_part(settings, "hooks", dict), event, list)
    return groups


def _own_hooks(group: Any) -> list[Any]:
    hooks = _part(group, "hooks", list) if isinstance(group, dict) else []
    return [hook for hook in hooks if isinstance(hook, dict) and _HOOK.search(str(hook.get("command")))]


def _add_hooks(hooks: HookFile, settings: Table) -> None:
    """A further event gets the command that the user's other hooks of ours have."""
    own = {event: [hook for group in _groups(settings, event) for hook in _own_hooks(group)] for event in hooks.events}
    command = next((hook["command"] for found in own.values() for hook in found), f"{shlex.quote(program())} hook")
    for event, wanted in hooks.events.items():
        if not own[event]:
            group = {"matcher": wanted["matcher"]} if "matcher" in wanted else {}
            group["hooks"] = [{"type": "command", "command": command, "timeout": wanted["timeout"]}]
            settings.setdefault("hooks", {})[event] = [*_groups(settings, event), group]


def _remove_hooks(hooks: HookFile, settings: Table) -> None:
    for event in hooks.events:
        groups = _groups(settings, event)
        for group in list(filter(_own_hooks, groups)):
            group["hooks"] = [hook for hook in group["hooks"] if hook not in _own_hooks(group)]
            if not group["hooks"]:
                groups[:] = [other for other in groups if other is not group]
            if not groups:
                del settings["hooks"][event]
            if not settings["hooks"]:
                del settings["hooks"]


def _with_policy(text: str, head: str, remove: bool) -> str:
    """`head` starts a file that is made for the policy alone."""
    block = f"{_BEGIN}\n{policy()}{_END}\n"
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
