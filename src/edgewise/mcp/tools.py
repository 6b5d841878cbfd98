"""The tools as a model sees them, and one call of one. Advice on when to use them belongs to the policy."""

import logging
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from edgewise.agents import usage
from edgewise.agents.live import LiveGraph
from edgewise.agents.wording import one_line
from edgewise.errors import EdgewiseError, SymbolError, UsageError
from edgewise.indexing.updater import NoIndexError
from edgewise.mcp import reading, relations
from edgewise.mcp.arguments import Schema, checked
from edgewise.mcp.pages import narrow, notes

LONGEST_ANSWER = 20_000
_MOST_CHOICES = 20


class Tool(NamedTuple):
    answer: Callable[..., list[str]]
    description: str
    schema: Schema


def _tool(
    answer: Callable[..., list[str]], description: str, required: Sequence[str] = (), **properties: Schema
) -> Tool:
    schema = {"type": "object", "properties": properties}
    return Tool(answer, description, schema | {"required": list(required)} if required else schema)


_TEXT: Schema = {"type": "string"}
_TEXTS: Schema = {"type": "array", "items": _TEXT}
_FLAG: Schema = {"type": "boolean"}
_OFFSET: Schema = {"type": "integer"}
_POSITIVE: Schema = {"type": "integer", "minimum": 1}
_PATH: Schema = _TEXT | {"description": "File, folder or glob"}
_SYMBOL: Schema = _TEXT | {"description": "Id, Class.method or FILE:LINE"}
_CONFIDENCE: Schema = {"type": "number", "maximum": 1, "default": 0.5}

TOOLS = {
    "search": _tool(
        reading.search,
        "Find symbols by name, name parts or words of their docs. With text, find source lines by regex.",
        ["query"],
        query=_TEXT,
        text=_FLAG,
        kind=_TEXT | {"description": "class, function, method..."},
        path=_PATH,
        offset=_OFFSET,
    ),
    "read": _tool(
        reading.read,
        "Source of symbols, or of a file from line start to end, with callers and callees. Or a file's outline.",
        symbols=_TEXTS | {"description": "Ids, Class.method or FILE:LINE"},
        file=_TEXT,
        start=_POSITIVE,
        end=_POSITIVE,
        outline=_FLAG,
        positions=_FLAG | {"description": "Add the lines of the calls"},
    ),
    "relationships": _tool(
        relations.relationships,
        "A symbol's callers, callees, subtypes or overrides, references, or call path to another, as 'file: name"
        " lines'. Unmarked edges are sure. A library's name works too.",
        ["symbol", "relation"],
        symbol=_SYMBOL,
        relation=_TEXT | {"enum": ["callers", "callees", "implementations", "references", "path"]},
        to=_TEXT | {"description": "End of the path"},
        depth=_POSITIVE,
        source=_FLAG | {"description": "Add each site's line"},
        min_confidence=_CONFIDENCE,
        offset=_OFFSET,
    ),
    "impact": _tool(
        relations.impact,
        "What depends on a symbol or a git diff, nearest first, the tests that reach it, and the calls a diff breaks.",
        symbol=_SYMBOL,
        diff=_TEXT | {"description": "Revision or range; HEAD for uncommitted changes"},
        depth=_POSITIVE,
        min_confidence=_CONFIDENCE,
        offset=_OFFSET,
    ),
    "overview": _tool(
        relations.overview,
        "Languages, packages, cycles, entry points and most used symbols.",
        path=_PATH,
        limit=_POSITIVE | {"maximum": 200},
    ),
    "match": _tool(
        reading.match,
        "Find code by shape. $X is one node and $$$ any number, as in requests.get($URL, $$$).",
        ["pattern"],
        pattern=_TEXT,
        exclude=_TEXTS | {"description": "Patterns a match must not fit"},
        inside=_TEXTS | {"description": "Patterns around a match"},
        language=_TEXT,
        path=_PATH,
        offset=_OFFSET,
    ),
}


def call(live: LiveGraph, name: str, arguments: Mapping[str, Any]) -> tuple[str, bool]:
    """A tool's answer, and whether it is an error."""
    early: list[str] = []
    failed = True
    try:
        if name not in TOOLS:
            raise UsageError(f"there is no tool {name!r}; the tools are {', '.join(TOOLS)}")
        keywords = checked(TOOLS[name].schema, arguments)
        graph, early = (live.standing, []) if name == "match" else live.current()
        lines, failed = TOOLS[name].answer(graph, **keywords), False
    except NoIndexError:
        lines = ["the index is being built again; ask again in a moment"]
    except (EdgewiseError, OSError) as error:
        choices = error.choices if isinstance(error, SymbolError) else ()
        lines = [*map(narrow, str(error).split("\n")), *choices[:_MOST_CHOICES]]
        lines += [f"and {len(choices) - _MOST_CHOICES:,} more; add its class or file"] * (len(choices) > _MOST_CHOICES)
    except Exception as error:
        logging.getLogger(__name__).exception("%s failed", name)
        lines = [narrow(f"edgewise has a fault ({error!r}); read the source instead")]
    text = "\n".join(map(one_line, [*notes(early), *lines]))
    if len(text) > LONGEST_ANSWER:
        cut = "\nCut: the answer is too long; ask for less."
        text = text[: LONGEST_ANSWER - len(cut)] + cut
    if name in TOOLS:
        usage.record(live.directory, "tool", name, len(text), failed=failed)
    return text, failed
