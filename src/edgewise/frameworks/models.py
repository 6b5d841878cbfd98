"""Frameworks as data: one TOML file each, shipped or the user's. A model names no command, and runs no code."""

import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from edgewise.errors import EdgewiseError

Formula = str
"""An expression in a small part of Python's syntax; see formulas.py. An empty one has no value."""


class _Table(Struct, forbid_unknown_fields=True, kw_only=True):
    pass


class Repeated(_Table):
    """`each` holds `for` clauses, for which the action is taken again and again. It is left out unless `when` holds."""

    each: str = ""
    when: Formula = ""


class RouteAction(Repeated):
    """`at` is the mark whose decorator declares the route, where that is not the rule's own call."""

    at: Formula = ""
    path: Formula = ""
    methods: Formula = ""
    handler: Formula = ""
    name: Formula = ""
    router: Formula = "made or receiver"
    regex: bool = False


class MountAction(Repeated):
    """`replaces` says that `prefix` stands in place of the child's own. One that is `required` must be followed."""

    child: Formula = "made"
    parent: Formula = "receiver"
    prefix: Formula = ""
    namespace: Formula = ""
    replaces: bool = False
    regex: bool = False
    required: bool = True


class RequestAction(Repeated):
    url: Formula = ""
    method: Formula = ""
    name: Formula = ""


class LinkAction(Repeated, kw_only=True):
    """An edge from the call, or from the string `at` among its arguments."""

    target: Formula
    kind: Literal["call", "dispatch", "reference"] = "dispatch"
    at: Formula = ""


class MessageAction(Repeated, kw_only=True):
    """What is sent on a channel reaches its listeners that have no topic, or one of the message's."""

    channel: Formula
    topic: Formula = ""
    handler: Formula = ""


class ShareAction(Repeated, kw_only=True):
    """A part of the paths of routes that are declared elsewhere, which those get from `shared`."""

    name: Formula
    value: Formula


class Rule(_Table):
    """When it holds, by the first group of fields, and what follows, by the others."""

    call: list[str] = []
    read: list[str] = []
    base: list[str] = []
    type: list[str] = []
    variable: list[str] = []
    named: list[str] = []
    on: list[str] = []
    anywhere: bool = False
    decorates: bool = False
    takes: str = ""
    when: Formula = ""
    starts: bool = True

    makes: str = ""
    keeps: dict[str, Formula] = {}
    members: Formula = ""
    gives: Formula = ""
    app: bool = False
    prefix: Formula = ""
    namespace: Formula = ""
    runs: Formula = ""
    entry: Formula = ""
    route: list[RouteAction] = []
    mount: list[MountAction] = []
    request: list[RequestAction] = []
    link: list[LinkAction] = []
    send: list[MessageAction] = []
    listen: list[MessageAction] = []
    share: list[ShareAction] = []

    @property
    def actions(self) -> list[Repeated]:
        return [*self.route, *self.mount, *self.request, *self.link, *self.send, *self.listen, *self.share]

    @property
    def has_effects(self) -> bool:
        acts = self.route or self.mount or self.request or self.link or self.send or self.listen or self.share
        return bool(acts or self.app or self.prefix or self.runs or self.entry)


class Convention(_Table):
    """What holds for the files that match `paths`: their `entries` are run by the framework, and their routes."""

    paths: list[str]
    entries: list[str] = []
    under: str = ""
    route: list[RouteAction] = []


class Injection(_Table):
    """The parameters of some functions are filled by the providers of their names, which have the mark `provider`."""

    paths: list[str]
    functions: list[str]
    provider: str
    shared_file: str


class Templates(_Table):
    """`tags` are pairs of delimiters around code. `helpers` are the files whose functions a template calls by name."""

    paths: list[str]
    tags: list[tuple[str, str]]
    folder: str
    helpers: list[str] = []
    route_names: list[str] = []


class Model(_Table):
    """A framework. It is at work where a file imports from its `packages`, holds `signs`, or is at `sign_paths`."""

    languages: list[str]
    packages: list[str] = []
    signs: list[str] = []
    sign_paths: list[str] = []
    words: list[str] = []
    in_project: bool = False
    confidence: float = 0.9
    placeholders: Literal["brace", "colon", "angle", "bracket"] = "brace"
    join: Literal["plain", "slash", "trim"] = "trim"
    name_separator: str = "."
    allowed_methods: str = ""
    settings: list[str] = []
    settings_object: str = ""
    dotted_strings: list[str] = []
    supplies: dict[str, list[str]] = {}
    rule: list[Rule] = []
    convention: list[Convention] = []
    injection: Injection | None = None
    templates: Templates | None = None
    name: str = ""

    def kind(self, name: str) -> str:
        """A kind of object by its full name. Another model's is written with that model's name before it."""
        return name if "." in name else f"{self.name}.{name}"

    def provides(self, dotted: str) -> bool:
        return any(dotted == each or dotted.startswith((f"{each}.", f"{each}/")) for each in self.packages)

    def formulas(self) -> Iterator[Formula]:
        for rule in self.rule:
            yield from (rule.when, rule.members, rule.gives, rule.prefix, rule.namespace, rule.runs, rule.entry)
            yield from rule.keeps.values()
        actions = [action for rule in self.rule for action in rule.actions]
        for action in (*actions, *(route for convention in self.convention for route in convention.route)):
            yield f"[0 {action.each}]"
            fields = (getattr(action, name) for name in action.__struct_fields__ if name not in ("each", "kind"))
            yield from (field for field in fields if isinstance(field, str))


def read_model(name: str, text: str, origin: str) -> Model:
    try:
        model = msgspec.convert(tomllib.loads(text), Model)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise EdgewiseError(f"{origin} is not a model of a framework: {error}") from error
    model.name = name
    return model


@cache
def shipped_folder() -> Path:
    package = Path(__file__).parents[1]
    installed = package / "framework_models"
    return installed if installed.is_dir() else package.parents[1] / "frameworks"


@cache
def shipped_models() -> Mapping[str, Model]:
    files = sorted(shipped_folder().glob("*.toml"))
    return {file.stem: read_model(file.stem, file.read_text(encoding="utf-8"), str(file)) for file in files}
