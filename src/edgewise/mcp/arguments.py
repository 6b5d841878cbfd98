"""Checks a tool's arguments against its schema, with errors that say what to send instead."""

import json
from collections.abc import Mapping
from typing import Any

from edgewise.errors import UsageError

Schema = dict[str, Any]

_WORDS = {"string": "a string", "integer": "a whole number", "number": "a number", "boolean": "true or false"}
_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
}


def checked(schema: Schema, given: Mapping[str, Any]) -> dict[str, Any]:
    """Models send null or "" for what they mean to leave out, and quote numbers; both are taken as meant."""
    properties = schema["properties"]
    if unknown := sorted(given.keys() - properties.keys()):
        raise UsageError(f"there is no argument {unknown[0]!r}; the arguments are {', '.join(properties)}")
    arguments = {
        name: _value(name, properties[name], given[name]) for name in given if given[name] not in (None, "", [])
    }
    if missing := [name for name in schema.get("required", ()) if name not in arguments]:
        raise UsageError(f"{missing[0]} is required: {_wanted(properties[missing[0]])}")
    return arguments


def _value(name: str, schema: Schema, value: Any) -> Any:
    kind = schema["type"]
    if kind != "string" and isinstance(value, str):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            value = [value] if kind == "array" else value
    if kind == "integer" and isinstance(value, float) and value.is_integer():
        value = int(value)
    fits = type(value) in _TYPES[kind] and value in schema.get("enum", [value])
    if fits and kind == "array":
        fits = all(isinstance(each, str) for each in value)
    if fits and kind in ("integer", "number"):
        fits = schema.get("minimum", 0) <= value <= schema.get("maximum", 1e9)
    if not fits:
        raise UsageError(f"{name} must be {_wanted(schema)}, not {json.dumps(value)[:80]}")
    return value


def _wanted(schema: Schema) -> str:
    if "enum" in schema:
        return f"one of {', '.join(schema['enum'])}"
    words = _WORDS.get(schema["type"], "a list of strings")
    if schema["type"] in ("integer", "number"):
        words += f" from {schema.get('minimum', 0)}" + (f" to {schema['maximum']}" if "maximum" in schema else "")
    return words
