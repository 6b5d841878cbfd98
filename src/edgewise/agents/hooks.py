"""Claude Code's `PostToolUse` hook. It answers from the index as it stands, and never waits for an update."""

import contextlib
import json
import os
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edgewise.agents import usage
from edgewise.agents.wording import marks, one_line
from edgewise.languages.catalog import language_of
from edgewise.model import LIKELY
from edgewise.store.directory import IndexDirectory, find_root
from edgewise.wording import first_of, name_of

if TYPE_CHECKING:
    from edgewise.query.reader import Reader

_HOOKS = {"Read": "read", "Edit": "edit", "MultiEdit": "edit", "Write": "edit"}
_BUDGET = 1200
_MOST_CALLERS = 3
_LINES_OF_A_READ = 2000

Payload = Mapping[str, Any]


def respond(payload: Payload) -> str | None:
    """The hook's output for one event, or None if there is nothing to say."""
    hook = _HOOKS.get(payload["tool_name"])
    if hook is None or payload.get("hook_event_name", "PostToolUse") != "PostToolUse":
        return None
    file = Path(os.path.realpath(Path(payload.get("cwd") or ".", payload["tool_input"]["file_path"])))
    directory = IndexDirectory(find_root(file.parent))
    pointer = directory.pointer()
    # An index that came with a clone could put any words before the model.
    if pointer is None or not language_of(file.name) or directory.is_tracked():
        return None
    if os.environ.get("EDGEWISE_INDEX_DIR") and pointer.root != str(directory.root):
        return None
    path = file.relative_to(directory.root).as_posix()
    try:
        lines = _ask(directory, lambda reader: (_after_read if hook == "read" else _after_edit)(reader, path, payload))
    except Exception:
        usage.record(directory, "hook", hook, 0, failed=True)
        raise
    text = "\n".join(map(one_line, lines))
    usage.record(directory, "hook", hook, len(text))
    output = {"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": text}}
    return json.dumps(output) if text else None


def _ask(directory: IndexDirectory, question: "Callable[[Reader], list[str]]") -> list[str]:
    from edgewise.indexing.updater import Updater
    from edgewise.query.access import Access

    with contextlib.closing(Access(Updater(directory), False, None)) as access:
        return access.read(question)


def _after_read(reader: "Reader", path: str, payload: Payload) -> list[str]:
    from edgewise.query.sources import Sources
    from edgewise.query.usage.relations import CALLS, incoming

    first, last = _lines_read(payload)
    entries = reader.entries("path = ? AND id != path", path)
    # A class counts as read only with its head, and a function with any of its lines.
    symbols = [
        symbol
        for symbol, start, _, traits in entries
        if start <= last
        and first <= (symbol.end_line if symbol.kind in ("function", "method") else symbol.line)
        and symbol.kind not in ("field", "constant", "variable")
        and "local" not in traits
    ]
    changed = Sources(reader).lines(path) is None
    if not symbols or (changed and (first > 1 or last < max(entry.symbol.end_line for entry in entries))):
        return []
    found, ids, rows = incoming(reader, symbols, CALLS), {symbol.id for symbol in symbols}, []
    constructors = {each.symbol.id for each in entries if "constructor" in each.traits and each.symbol.parent in ids}
    for symbol in symbols:
        callers: dict[str, float] = defaultdict(float)
        for edge in found.edges[symbol.id]:
            if edge.path != path and edge.confidence >= LIKELY:
                callers[edge.source] = max(callers[edge.source], edge.confidence)
        if callers and symbol.id not in constructors:
            surest = sorted(callers, key=lambda each: -round(callers[each], 1))[:_MOST_CALLERS]
            named = first_of((each + marks(callers[each]) for each in surest), len(callers))
            rows.append((len(callers), f"{name_of(symbol.id)} <- {named}"))
    if not rows:
        return []
    shown = _within_budget([line for _, line in sorted(rows, key=lambda row: -row[0])])
    doubts = [f"{len(rows) - len(shown):,} more symbols have some"] * (len(rows) > len(shown))
    faint = any(edge.confidence < LIKELY and edge.path != path for edges in found.edges.values() for edge in edges)
    doubts += ["other calls are possible"] * bool(faint or found.unresolved or found.pending)
    doubts += ["the file has changed since it was indexed"] * changed
    footer = [f"({'; '.join(doubts)}; `edgewise callers SYMBOL` tells more)"] if doubts else []
    return [f"edgewise: callers outside {path}", *shown, *footer]


def _lines_read(payload: Payload) -> tuple[int, int]:
    response, given = payload.get("tool_response"), payload["tool_input"]
    told = (response.get("file") if isinstance(response, dict) else None) or {}
    first = max(1, int(told.get("startLine") or given.get("offset") or 1))
    return first, first + int(told.get("numLines") or given.get("limit") or _LINES_OF_A_READ) - 1


def _after_edit(reader: "Reader", path: str, payload: Payload) -> list[str]:
    from edgewise.agents.edits import judge_edit
    from edgewise.agents.wording import broken

    breaks, doubts = judge_edit(reader, path, payload["tool_input"], payload.get("tool_response"))
    shown = _within_budget([broken(each) for each in sorted(breaks, key=lambda each: -round(each.confidence, 1))])
    doubts = [f"{len(breaks) - len(shown):,} more"] * (len(breaks) > len(shown)) + doubts
    if not shown and not doubts:
        return []
    footer = [f"({'; '.join(doubts)}; `edgewise impact --diff` tells more)"] if doubts else []
    return [f"edgewise: this edit of {path} {'breaks' if shown else 'may break callers'}", *shown, *footer]


def _within_budget(lines: list[str]) -> list[str]:
    size = 0
    return [line[:_BUDGET] for number, line in enumerate(lines) if (size := size + len(line)) <= _BUDGET or not number]
