"""Claude Code's hooks. Those around a tool answer from the index as it stands; only `Stop` waits for an update."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edgewise.agents import usage
from edgewise.agents.turns import Turn
from edgewise.agents.worktrees import checkouts_of
from edgewise.errors import UsageError
from edgewise.rendering.voice import clean, marks
from edgewise.store.directory import IndexDirectory, find_root
from edgewise.wording import counted, first_few, first_of, name_of

if TYPE_CHECKING:
    from edgewise.graph import Graph
    from edgewise.query.change.records import Break

Payload = Mapping[str, Any]
Output = dict[str, object]

_TOOL_HOOKS = {"Read": "read", "Edit": "edit", "MultiEdit": "edit", "Write": "edit"}
_OWN_TOOLS = "mcp__edgewise__"
_BUDGET = 1200
_MOST_CALLERS = 3
_MOST_TESTS = 12
_MOST_NOTES = 3
_LINES_OF_A_READ = 2000


def seconds_for(payload: Payload) -> int:
    """How long a hook may take before it gives up."""
    return 50 if payload.get("hook_event_name") == "Stop" else 5


def respond(payload: Payload) -> str | None:
    """The hook's output for one event, or None if there is nothing to say."""
    handler = _HANDLERS.get(payload.get("hook_event_name", "PostToolUse"))
    output = handler(payload) if handler else None
    return json.dumps(output) if output else None


def _before_tool(payload: Payload) -> Output | None:
    """The server stays where the session began, so each call is told where the agent is now."""
    if not payload["tool_name"].startswith(_OWN_TOOLS) or payload["tool_input"].get("root"):
        return None
    root = find_root(Path(payload.get("cwd") or "."))
    if len(checkouts_of(root)) == 1:
        return None
    arguments = {**payload["tool_input"], "root": str(root)}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": arguments}}


def _after_tool(payload: Payload) -> Output | None:
    hook = _TOOL_HOOKS.get(payload["tool_name"])
    if hook is None:
        return None
    file = Path(os.path.realpath(Path(payload.get("cwd") or ".", payload["tool_input"]["file_path"])))
    directory = _index_around(file.parent)
    if directory is None:
        return None
    path = file.relative_to(directory.root).as_posix()
    if hook == "edit":
        _note_edit(_turn(directory, payload), path, payload.get("tool_response"))
    tell = _after_read if hook == "read" else _after_edit
    text = _ask(directory, hook, lambda graph: tell(graph, path, payload))
    return {"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": text}} if text else None


def _at_prompt(payload: Payload) -> None:
    if directory := _index_around(Path(payload.get("cwd") or ".")):
        _turn(directory, payload).begin()


def _at_stop(payload: Payload) -> Output | None:
    directory = _index_around(Path(payload.get("cwd") or "."))
    if directory is None:
        return None
    turn = _turn(directory, payload)
    # The agent has been held back once already.
    if payload.get("stop_hook_active"):
        turn.begin()
        return None
    text = _ask(directory, "stop", lambda graph: _left_broken(*turn.finish(graph)), refresh=True)
    return {"decision": "block", "reason": text} if text else None


_HANDLERS: dict[str, Callable[[Payload], Output | None]] = {
    "UserPromptSubmit": _at_prompt,
    "PreToolUse": _before_tool,
    "PostToolUse": _after_tool,
    "Stop": _at_stop,
}


def _index_around(folder: Path) -> IndexDirectory | None:
    """Where the index is, or where a new worktree's is to be made from that of another checkout."""
    directory = IndexDirectory(find_root(folder))
    pointer = directory.pointer()
    # An index that came with a clone could put any words before the model.
    if directory.is_tracked():
        return None
    if os.environ.get("EDGEWISE_INDEX_DIR"):
        return directory if pointer and pointer.root == str(directory.root) else None
    if pointer or IndexDirectory(checkouts_of(directory.root)[0]).pointer():
        return directory
    return None


def _turn(directory: IndexDirectory, payload: Payload) -> Turn:
    return Turn(directory, str(payload.get("session_id")))


def _ask(directory: IndexDirectory, hook: str, tell: "Callable[[Graph], list[str]]", *, refresh: bool = False) -> str:
    from edgewise.graph import Graph

    try:
        with Graph(directory.root, refresh=refresh) as graph:
            if directory.pointer() is None:
                graph.index()
            text = "\n".join(map(clean, tell(graph)))
    except UsageError:
        return ""  # The file is not an indexed one.
    except Exception:
        usage.record(directory, "hook", hook, 0, failed=True)
        raise
    usage.record(directory, "hook", hook, len(text))
    return text


def _note_edit(turn: Turn, path: str, response: object) -> None:
    if isinstance(response, dict) and isinstance(response.get("originalFile"), str):
        turn.note_edit(path, response["originalFile"])
    elif isinstance(response, dict) and response.get("type") == "create":
        turn.note_edit(path, None)


def _after_read(graph: "Graph", path: str, payload: Payload) -> list[str]:
    first, last = _lines_read(payload)
    answer = graph.called_in(path, start=first, end=last)
    if not answer:
        return []
    rows = []
    for each in answer:
        surest = [caller + marks(confidence) for caller, confidence in each.callers.items()][:_MOST_CALLERS]
        rows.append(f"{name_of(each.id)} <- {first_of(surest, len(each.callers))}")
    shown = _within_budget(rows)
    doubts = []
    if left_out := [name_of(each.id) for each in answer[len(shown) :]]:
        doubts.append(f"also called: {first_few(left_out)}")
    if places := answer.possible_at + answer.unresolved_at:
        count = answer.possible + answer.unresolved
        doubts.append(f"other calls are possible at {first_of(places[:_MOST_CALLERS], count)}")
    doubts += answer.warnings[:_MOST_NOTES]
    return [f"edgewise: callers outside {path}", *shown, *_footer(doubts)]


def _lines_read(payload: Payload) -> tuple[int, int]:
    response, given = payload.get("tool_response"), payload["tool_input"]
    told = (response.get("file") if isinstance(response, dict) else None) or {}
    first = max(1, int(told.get("startLine") or given.get("offset") or 1))
    return first, first + int(told.get("numLines") or given.get("limit") or _LINES_OF_A_READ) - 1


def _after_edit(graph: "Graph", path: str, payload: Payload) -> list[str]:
    from edgewise.agents.edits import broken_by

    breaks, doubts = broken_by(graph, path, payload["tool_input"], payload.get("tool_response"))
    if not breaks and not doubts:
        return []
    heading = f"edgewise: this edit of {path} {'breaks' if breaks else 'may break callers'}"
    return [heading, *_break_lines(sorted(breaks, key=lambda each: -round(each.confidence, 1))), *_footer(doubts)]


def _left_broken(breaks: "Sequence[Break]", tests: Sequence[str]) -> list[str]:
    if not breaks:
        return []
    lines = [f"edgewise: this turn's edits leave {counted(len(breaks), 'break')}", *_break_lines(breaks)]
    if tests:
        lines.append(f"Tests to run: {first_few(tests, _MOST_TESTS)}")
    return [*lines, "Mend them, or tell the user why they stay."]


def _break_lines(breaks: "Sequence[Break]") -> list[str]:
    from edgewise.rendering.breaks import broken

    lines = _within_budget([broken(each) for each in breaks])
    if rest := [f"{each.path}:{each.line}" for each in breaks[len(lines) :]]:
        lines.append(f"and at {first_few(rest, 10)}")
    return lines


def _footer(doubts: Sequence[str]) -> list[str]:
    return [f"({'; '.join(doubts)})"] if doubts else []


def _within_budget(lines: Sequence[str]) -> list[str]:
    """The first lines, and at least one."""
    kept: list[str] = []
    room = _BUDGET
    for line in lines:
        room -= len(line)
        if kept and room < 0:
            break
        kept.append(line[:_BUDGET])
    return kept
