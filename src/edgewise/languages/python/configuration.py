"""Project files as nested tables, whatever their format. They are untrusted, so one that is broken is empty."""

import configparser
import tomllib
from collections.abc import Iterator, Mapping

from edgewise.workspace.files import lenient_json

Configuration = Mapping[str, object]


def read_configuration(name: str, text: str) -> Configuration:
    try:
        if name.endswith((".cfg", ".ini")):
            parser = configparser.ConfigParser(interpolation=None, strict=False)
            parser.read_string(text)
            return {section: dict(parser[section]) for section in parser.sections()}
        if name.endswith(".json") or name == "Pipfile.lock":
            return table(lenient_json(text))
        return tomllib.loads(text) if name.endswith((".toml", ".lock", "Pipfile")) else {}
    except (ValueError, configparser.Error, RecursionError):
        return {}


def found(value: object, *keys: str) -> Iterator[object]:
    """What lies at the end of some keys. `*` stands for each item of a list or a table."""
    if not keys:
        yield value
    elif keys[0] == "*" and isinstance(value, list | Mapping):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from found(item, *keys[1:])
    elif isinstance(value, Mapping) and keys[0] in value:
        yield from found(value[keys[0]], *keys[1:])


def table(value: object, *keys: str) -> Configuration:
    return next((each for each in found(value, *keys) if isinstance(each, Mapping)), {})


def strings(value: object, *keys: str) -> Iterator[str]:
    """The string, or the strings of the list, at the end of some keys."""
    for each in found(value, *keys):
        yield from (item for item in (each if isinstance(each, list) else [each]) if isinstance(item, str))
