"""The agents that `setup` knows, read from `clients.toml`, and the policy that each is given."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class ServerFile:
    files: Sequence[str]
    key: str
    entry: Mapping[str, object]
    upgrade: Sequence[str] = ()
    comments: bool = False


@dataclass(frozen=True)
class PolicyFile:
    files: Sequence[str]
    head: str = ""
    hides: str = ""
    importing: str = ""


@dataclass(frozen=True)
class HookFile:
    file: str
    events: Mapping[str, Mapping[str, object]]


@dataclass(frozen=True)
class Client:
    server: ServerFile
    policy: PolicyFile
    hooks: HookFile | None
    note: str


@cache
def clients() -> dict[str, Client]:
    tables = tomllib.loads(Path(__file__).with_name("clients.toml").read_text("utf-8"))
    return {
        name: Client(
            ServerFile(**table["server"]),
            PolicyFile(**table["policy"]),
            HookFile(**table["hooks"]) if "hooks" in table else None,
            table.get("note", ""),
        )
        for name, table in tables.items()
    }


def policy() -> str:
    return Path(__file__).with_name("policy.md").read_text("utf-8")
