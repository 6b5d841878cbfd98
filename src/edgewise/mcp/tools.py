"""The tools as a model sees them, and one call of one. Advice on when to use them belongs to the policy."""

import logging
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from edgewise.agents import usage
from edgewise.errors import EdgewiseError, SymbolError, UsageError
from edgewise.indexing.updater import NoIndexError
from edgewise.mcp import reading, relations
from edgewise.mcp.arguments import Schema, checked
from edgewise.mcp.checkouts import Checkouts
from edgewise.rendering.doubts import notes
from edgewise.rendering.voice import clean, narrow

LONGEST_ANSWER = 20_000
_MOST_CHOICES = 20
_PLACE_ARGUMENTS = ("file", "path", "symbol", "symbols")


class Tool(NamedTuple):
    """A tool that `is_main` is shown to the model from the start."""

    answer: Callable[..., list[str]]
    description: str
    schema: Schema
    is_main: bool


def _tool(
    answer: Callable[..., list[str]],
    description: str,
    required: Sequence[str] = (),
    *,
    main: bool = False,
    **properties: Schema,
) -> Tool:
    schema = {"type": "object", "properties": {**properties, "root": _TEXT}}
    return Tool(answer, description, schema | {"required": list(required)} if required else schema, main)


_TEXT: Schema = {"type": "string"}
_TEXTS: Schema = {"type": "array", "items": _TEXT}
_FLAG: Schema = {"type": "boolean"}
_OFFSET: Schema = {"type": "integer"}
_POSITIVE: Schema = {"type": "integer", "minimum": 1}
_PATH: Schema = _TEXT | {"description": "File, folder or glob"}
_SYMBOL: Schema = _TEXT | {"description": "Id, Class.method or FILE:LINE"}
_CONFIDENCE: Schema = {"type": "number", "maximum": 1, "default": 0.5}

TOOLS = {
    "explore": _tool(
        reading.explore,
        "How X works, or where to change it, in one call: the source that matters, its calls and routes.",
        ["question"],
        main=True,
        question=_TEXT | {"description": "Plain words, a route or names"},
        path=_TEXT,
    ),
    "search": _tool(
        reading.search,
        "Find symbols by name parts or doc words, and routes by /path. With text, lines of any file by regex.",
        ["query"],
        query=_TEXT,
        text=_FLAG,
        kind=_TEXT | {"description": "class, function, method..."},
        path=_PATH,
        offset=_OFFSET,
    ),
    "read": _tool(
        reading.read,
        "Source of symbols, or of any text file from line start to end, with callers and callees. Or its outline.",
        main=True,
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
        main=True,
        symbol=_SYMBOL,
        relation=_TEXT | {"enum": ["callers", "callees", "implementations", "references", "path"]},
        to=_TEXT | {"description": "End of the path"},
        kind=_TEXTS | {"description": "Of references: read, write..."},
        depth=_POSITIVE,
        source=_FLAG | {"description": "Add each site's line"},
        min_confidence=_CONFIDENCE,
        offset=_OFFSET,
    ),
    "impact": _tool(
        relations.impact,
        "What depends on a symbol or a git diff, nearest first, the tests that reach it, and the calls a diff breaks.",
        main=True,
        symbol=_SYMBOL,
        diff=_TEXT | {"description": "Revision or range; HEAD for uncommitted changes"},
        depth=_POSITIVE,
        min_confidence=_CONFIDENCE,
        offset=_OFFSET,
    ),
    "overview": _tool(
        reading.overview,
        "Languages, packages, cycles, entry points, routes and most used symbols.",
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


def call(
    checkouts: Checkouts, name: str, arguments: Mapping[str, Any], client_folders: Sequence[str] = ()
) -> tuple[str, bool]:
    """A tool's answer, and whether it is an error."""
    heading: list[str] = []
    failed = True
    try:
        if name not in TOOLS:
            raise UsageError(f"there is no tool {name!r}; the tools are {', '.join(TOOLS)}")
        keywords = checked(TOOLS[name].schema, arguments)
        live, heading = checkouts.choose(keywords.pop("root", None), [*_places(keywords), *client_folders])
        graph, early = (live.standing, []) if name == "match" else live.current()
        heading += notes(early)
        lines, failed = TOOLS[name].answer(graph, **keywords), False
    except NoIndexError:
        lines = ["the index is being built again; ask again in a moment"]
    except (EdgewiseError, OSError) as error:
        choices = error.choices if isinstance(error, SymbolError) else ()
        lines = [*map(narrow, str(error).split("\n")), *choices[:_MOST_CHOICES]]
        if len(choices) > _MOST_CHOICES:
            lines.append(f"and {len(choices) - _MOST_CHOICES:,} more; add its class or file")
    except Exception as error:
        logging.getLogger(__name__).exception("%s failed", name)
        lines = [narrow(f"edgewise has a fault ({error!r}); read the source instead")]
    text = "\n".join(map(clean, [*heading, *lines]))
    if len(text) > LONGEST_ANSWER:
        cut = "\nCut: the answer is too long; ask for less."
        text = text[: LONGEST_ANSWER - len(cut)] + cut
    if name in TOOLS:
        usage.record(checkouts.home.directory, "tool", name, len(text), failed=failed)
    return text, failed


def _places(keywords: Mapping[str, Any]) -> list[str]:
    given = [keywords[name] for name in _PLACE_ARGUMENTS if name in keywords]
    return [each for value in given for each in (value if isinstance(value, list) else [value])]
