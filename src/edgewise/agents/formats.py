"""Changes the settings in a JSON or TOML text, and keeps the rest of it. Each raises `ValueError` to refuse."""

import contextlib
import json
import re
import tomllib
from collections.abc import Callable, Iterator, MutableMapping
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from edgewise.workspace.files import lenient_json

NAME = "edgewise"

Table = MutableMapping[str, Any]
Change = Callable[[Table], None]

_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*"|//[^\n]*|/\*.*?\*/|[{}\[\]]', re.DOTALL)


def edit_json(text: str, change: Change, *, comments: bool) -> str:
    """With `comments`, the text may have those and trailing commas."""
    try:
        settings = json.loads(text.strip() or "{}", object_pairs_hook=_distinct)
    except json.JSONDecodeError as error:
        if comments:
            with contextlib.suppress(json.JSONDecodeError):
                return _edit_commented(text, change)
        raise ValueError(f"it is not JSON: {error}") from error
    if not _changes(settings, change):
        return text
    indent = re.search(r"\n([ \t]+)", text)
    return json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n" if settings else ""


def edit_toml(text: str, change: Change) -> str:
    try:
        wanted, document = tomllib.loads(text), tomlkit.parse(text)
    except (ValueError, TOMLKitError) as error:
        raise ValueError(f"it is not TOML: {error}") from error
    change(wanted)
    if wanted == tomllib.loads(text):
        return text
    change(document)
    # tomlkit puts a new table among dotted keys, where it takes in those that follow.
    for edited in (tomlkit.dumps(document), f"{text.rstrip()}\n\n{tomlkit.dumps(_own_parts(wanted))}"):
        with contextlib.suppress(ValueError):
            if tomllib.loads(edited) == wanted:
                return edited.strip() and edited.rstrip("\n") + "\n"
    raise ValueError("it is laid out in a way that cannot be edited safely")


def _changes(settings: object, change: Change) -> bool:
    if not isinstance(settings, dict):
        raise ValueError("it does not hold a JSON object")
    before = json.dumps(settings)
    change(settings)
    return json.dumps(settings) != before


def _edit_commented(text: str, change: Change) -> str:
    """Laying the text out anew would lose its comments, so our one line is put in or taken out where it fits."""
    wanted = lenient_json(text)
    if not _changes(wanted, change):
        return text
    assert isinstance(wanted, dict)
    for edited in _with_own_line(text, _own_parts(wanted)):
        with contextlib.suppress(ValueError):
            found = lenient_json(edited)
            # A table that was there before ours may stay behind, empty.
            if isinstance(found, dict) and _without_empty(found) == _without_empty(wanted):
                return edited
    raise ValueError("it has comments, and is laid out in a way that cannot be edited safely")


def _with_own_line(text: str, own: dict[str, Any]) -> Iterator[str]:
    if not own:
        for line in re.finditer(rf'\n[^\n]*"{NAME}":[^\n]*', text):
            yield text[: line.start()] + text[line.end() :]
        return
    [(key, entry)] = own.items()
    for brace in (token for token in _TOKEN.finditer(text) if token[0] == "{"):
        above, below = text[: brace.end()], text[brace.end() :]
        is_empty = _TOKEN.sub(lambda token: "" if token[0][0] == "/" else token[0], below).lstrip().startswith("}")
        end = ("" if is_empty else ",") + ("" if below.startswith("\n") else "\n")
        yield f"{above}\n    {json.dumps(entry)[1:-1]}{end}{below}"
        if key not in lenient_json(text):  # type: ignore[operator]
            yield f"{above}\n  {json.dumps(own)[1:-1]}{end}{below}"


def _own_parts(settings: Table) -> dict[str, Any]:
    return {key: {NAME: part[NAME]} for key, part in settings.items() if isinstance(part, dict) and NAME in part}


def _without_empty(settings: Table) -> dict[str, Any]:
    return {key: part for key, part in settings.items() if part != {}}


def _distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        raise ValueError("an object in it has a key twice, and one would be lost")
    return table
