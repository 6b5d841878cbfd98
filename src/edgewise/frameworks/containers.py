"""What every language does to strings, lists and maps, as far as a route's path may depend on it."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import count

from edgewise.frameworks.values import UNKNOWN, Lazy, Unknown, Value, as_text, force

_SLOT = re.compile(r"%\((\w+)\)[sd]|%[sdv]|\{(\w*)(?:[:!][^{}]*)?\}")
_LONGEST = 4000

MUTATORS = frozenset({"append", "push", "add", "extend", "insert", "update", "unshift"})
_SAME = {"copy", "toString", "to_string", "to_owned", "as_str", "into", "clone", "iter", "into_iter", "filter", "slice"}
_SAME |= {"list", "tuple", "sorted", "str", "String", "freeze", "encodeURIComponent", "encodeURI", "quote"}
_FROM_THE_ENVIRONMENT = (".getenv", ".environ.get", ".ENV.fetch", ".env")  # Their default is taken.
_LOWER, _UPPER = ("lower", "toLowerCase", "downcase"), ("upper", "toUpperCase", "upcase")


def joined(parts: Sequence[Value]) -> Value:
    values = [force(part) for part in parts]
    kinds = set(map(type, values))
    if list in kinds:
        return [item for each in values for item in (each if isinstance(each, list) else [each])][:_LONGEST]
    if kinds <= {Unknown}:
        return Unknown.PARAMETER if Unknown.PARAMETER in values else UNKNOWN
    if str in kinds:
        return "".join(map(as_text, values))[:_LONGEST]
    return values


def filled(template: Value, given: Value) -> Value:
    """A slot for which nothing is given stays as it is."""
    text, values = force(template), force(given)
    if not isinstance(text, str):
        return UNKNOWN
    listed = values if isinstance(values, list) else [values]
    named = values if isinstance(values, dict) else {str(number): each for number, each in enumerate(listed)}
    numbers = count()

    def fill(slot: re.Match[str]) -> str:
        key = slot[1] or slot[2] or str(next(numbers))
        return as_text(named[key]) if key in named else slot[0]

    return _SLOT.sub(fill, text)[:_LONGEST]


def item(holder: Value, key: Value) -> Value:
    name = as_text(key)
    if isinstance(holder, dict):
        return holder.get(name, UNKNOWN)
    return holder[int(name)] if isinstance(holder, list) and has_item(holder, name) else UNKNOWN


def has_item(holder: Value, key: Value) -> bool:
    """Whether a list has an item of that number, known or not."""
    number = as_text(key)
    return (
        isinstance(holder, list)
        and bool(re.fullmatch(r"-?\d{1,6}", number))
        and -len(holder) <= int(number) < len(holder)
    )


def pairs(holder: Value) -> list[tuple[str, Value]]:
    holder = force(holder)
    if isinstance(holder, dict):
        return list(holder.items())
    return [(str(number), each) for number, each in enumerate(holder)] if isinstance(holder, list) else []


def of_function(dotted: str, arguments: Sequence[Value]) -> Value:
    """The result of one of the language's own functions, or None."""
    name = dotted.rpartition(".")[2]
    if name in ("of", "asList"):
        return list(arguments)
    if dotted.endswith(_FROM_THE_ENVIRONMENT) and len(arguments) == 2:
        return arguments[1]
    if arguments and name in _SAME:
        return arguments[0]
    if arguments and name in ("entries", "keys", "values") and isinstance(holder := force(arguments[0]), dict):
        return _of_map(holder, name, [], {})
    if name in ("urljoin", "JoinPath", "URL") and len(arguments) == 2:
        base, path = map(as_text, reversed(arguments) if name == "URL" else arguments)
        return f"{base.rstrip('/')}/{path.lstrip('/')}"
    return None


def of_method(
    holder: str | list[Value] | dict[str, Value],
    name: str,
    arguments: Sequence[Value],
    keywords: Mapping[str, Value],
    call: Callable[[Value, Value], Value],
) -> Value:
    """`call` runs a function on one item."""
    if name in _SAME:
        return holder
    if isinstance(holder, str):
        return _of_string(holder, name, arguments, keywords)
    if isinstance(holder, dict):
        return _of_map(holder, name, arguments, keywords)
    if name in ("map", "forEach", "each", "flatMap") and (function := keywords.get("block", *arguments[:1])):
        return [call(function, each) for each in list(holder)]
    if name == "join" and arguments:
        return as_text(arguments[0]).join(map(as_text, holder))
    if name == "concat":
        return joined([holder, *arguments])
    if name in MUTATORS and len(holder) < _LONGEST:
        added = force(arguments[0]) if name == "extend" and arguments else None
        holder += added if isinstance(added, list) else arguments[name == "insert" :]
    return UNKNOWN


def _of_string(text: str, name: str, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
    if name in ("format", "formatted"):
        return filled(text, {**{str(number): each for number, each in enumerate(arguments)}, **keywords})
    if name == "join" and arguments:
        return text.join(as_text(each) for _, each in pairs(arguments[0]))
    given = [as_text(each) for each in arguments]
    if name == "replace" and len(given) == 2:
        return text.replace(given[0], given[1])[:_LONGEST] if given[0] else text
    if name in ("strip", "lstrip", "rstrip") and len(given) < 2:
        return str(getattr(text, name)(*given))
    return text.lower() if name in _LOWER else text.upper() if name in _UPPER else UNKNOWN


def _of_map(holder: dict[str, Value], name: str, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
    if name in ("items", "entries"):
        return [[key, value] for key, value in holder.items()]
    if name in ("keys", "values"):
        return list(holder if name == "keys" else holder.values())
    if name in ("get", "pop") and arguments:
        return holder.get(as_text(arguments[0]), arguments[1] if len(arguments) > 1 else None)
    if name == "setdefault" and len(arguments) == 2:
        return holder.setdefault(as_text(arguments[0]), arguments[1])
    if name == "update":
        holder.update([*(pairs(arguments[0]) if arguments else ()), *keywords.items()])
    return UNKNOWN


def later(compute: Callable[[], Value], *needs: Value) -> Value:
    """The result at once, unless something that it needs is lazy."""
    return Lazy(compute) if Lazy in map(type, needs) else compute()
