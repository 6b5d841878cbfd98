"""`servers` and `servers install`."""

from collections.abc import Sequence

import click

from edgewise.cli import options
from edgewise.cli.output import print_json, print_table


@click.group(invoke_without_command=True, subcommand_metavar="[install LANGUAGE...]")
@options.as_json
@options.change_directory
@click.pass_context
def servers(context: click.Context, as_json: bool) -> None:
    """Which language servers are found, and whether they start."""
    if context.invoked_subcommand is None:
        _report((), as_json)


@servers.command()
@click.argument("languages", metavar="LANGUAGE...", nargs=-1, required=True)
@options.as_json
def install(languages: tuple[str, ...], as_json: bool) -> int:
    """Download the pinned server of each language into the user's cache. A server's own name works too."""
    return int(not _report(languages, as_json))


def _report(to_install: Sequence[str], as_json: bool) -> bool:
    with options.open_graph() as graph:
        answer = graph.servers(install=to_install)
    if as_json:
        print_json(answer)
    else:
        rows = [
            (", ".join(s.languages), s.name if s.default else f"--server {s.name}", s.state, s.detail or s.program)
            for s in answer
        ]
        print_table([("languages", "server", "state", ""), *rows])
    return all(server.state == "works" for server in answer)
