"""`mcp`, `lsp`, `setup`, `usage` and `hook`."""

import contextlib
import json
import os
import signal
import sys
from pathlib import Path

import click

from edgewise.agents.clients import clients
from edgewise.cli import options
from edgewise.cli.output import complain, print_answer, print_table, say, warn
from edgewise.model import Answer
from edgewise.store.directory import IndexDirectory, find_root

_SECONDS_FOR_INPUT = 5
_DONE = {"create": "Created", "update": "Updated", "delete": "Deleted"}


@click.command()
@options.trust
@options.change_directory
def mcp(trust: bool) -> None:
    """Serve the graph to a coding agent, over MCP on standard input and output."""
    from edgewise.mcp.server import serve

    serve(find_root(Path.cwd()), trust=trust)
    _leave(0)


@click.command()
@click.option("--stdio", is_flag=True, expose_value=False, help="Changes nothing; some editors pass it.")
@options.trust
@options.change_directory
def lsp(trust: bool) -> None:
    """Serve the graph to an editor, as a language server on standard input and output."""
    from edgewise.editor.server import serve

    _leave(serve(trust=trust))


def _leave(code: int) -> None:
    """A thread may be in the middle of an update. The index is safe against that, and our servers die with us."""
    with contextlib.suppress(OSError, ValueError):
        sys.stdout.flush()
    os._exit(code)


@click.command()
@click.argument("client", type=click.Choice(list(clients())))
@click.option("--dry-run", is_flag=True, help="Show the changes, and make none.")
@click.option("--remove", is_flag=True, help="Take out what setup put in.")
@options.change_directory
def setup(client: str, dry_run: bool, remove: bool) -> int:
    """Register the MCP server and a short policy in this project's configuration for an agent."""
    import difflib

    from edgewise.agents.setup import plan, program

    failed = False
    for edit in plan(find_root(Path.cwd()), client, remove=remove):
        problem = edit.problem
        if not problem and not dry_run:
            try:
                edit.apply()
            except OSError as error:
                problem = error.strerror
        if problem:
            complain(f"{edit.name} is left as it is: {problem}")
            failed = True
        elif edit.action == "keep":
            say(f"Nothing to change in {edit.name}")
        elif dry_run:
            say(f"Would {edit.action} {edit.name}")
            for line in [*difflib.unified_diff(edit.before.splitlines(), edit.after.splitlines(), n=0)][2:]:
                say(f"  {line.rstrip()}")
        else:
            say(f"{_DONE[edit.action]} {edit.name}")
    if not remove and program() != "edgewise":
        warn(["edgewise is not on PATH, so the configuration names its place on this machine"])
    if not remove and clients()[client].note:
        say(clients()[client].note)
    return int(failed)


@click.command()
@click.option("--reset", is_flag=True, help="Start counting anew, after printing.")
@options.as_json
@options.change_directory
def usage(reset: bool, as_json: bool) -> None:
    """How often agents called each tool and hook here, and the size of the answers."""
    from edgewise.agents import usage as counts

    directory = IndexDirectory(find_root(Path.cwd()))
    uses = counts.uses(directory)

    def for_people() -> None:
        rows = []
        for use in uses:
            numbers = use.calls, use.silent, use.errors, use.characters, use.largest
            rows.append((f"{use.kind} {use.name}", *(f"{number:,}" for number in numbers), use.since))
        if rows:
            print_table([("", "calls", "silent", "errors", "characters", "largest", "since"), *rows])
        if not any(use.kind == "tool" for use in uses):
            say("No agent has called a tool here.")

    print_answer(Answer(results=tuple(uses), total=len(uses)), as_json, for_people)
    if reset:
        counts.reset(directory)


@click.command()
@options.change_directory
def hook() -> None:
    """Answer one hook event of Claude Code, given on standard input. Always exits 0."""
    if sys.stdin.isatty():
        complain("hook reads an event from Claude Code; `edgewise setup claude` installs it")
        return
    signal.signal(signal.SIGALRM, _give_up)
    signal.alarm(_SECONDS_FOR_INPUT)
    try:
        from edgewise.agents.hooks import respond, seconds_for

        payload = json.loads(sys.stdin.buffer.read())
        signal.alarm(seconds_for(payload))
        if output := respond(payload):
            print(output)
    except Exception as error:
        if os.environ.get("EDGEWISE_DEBUG"):
            complain(f"the hook failed: {error!r}")
    signal.alarm(0)


def _give_up(*_: object) -> None:
    raise RuntimeError("it took too long")
