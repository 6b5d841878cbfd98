"""The entry point: finds the command, and turns errors into messages and exit codes."""

import contextlib
import gc
import importlib
import os
import signal
import sys
import threading

import click

from edgewise.cli.options import change_directory
from edgewise.cli.output import complain
from edgewise.errors import EdgewiseError, SymbolError, UsageError
from edgewise.rendering.voice import clean
from edgewise.version import __version__

# Each module of this package defines commands under their own names, and is imported only when one is used.
_MODULES = {
    "building": ("index", "resolve", "status"),
    "relations": ("callers", "callees", "references", "implementations", "path"),
    "reading": ("find", "outline", "show"),
    "impact": ("impact",),
    "analysis": ("explore", "overview", "unused"),
    "routes": ("routes",),
    "matching": ("match",),
    "sql": ("sql",),
    "exporting": ("export",),
    "accuracy": ("accuracy",),
    "servers": ("servers",),
    "watching": ("watch",),
    "fleet": ("fleet",),
    "agents": ("mcp", "lsp", "setup", "usage", "hook"),
}
_MOST_CHOICES = 30


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in _MODULES.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module, names in _MODULES.items():
            if cmd_name in names:
                command: click.Command = getattr(importlib.import_module(f"{__package__}.{module}"), cmd_name)
                return command
        return None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@change_directory
@click.version_option(__version__, prog_name="edgewise", message="%(prog)s %(version)s")
def edgewise() -> None:
    """A code graph that knows how sure it is. Start with `edgewise resolve` in a project."""


def main() -> None:
    gc.set_threshold(50_000, 20, 20)  # Imports make many objects that stay, and collecting among them slows the start.
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        code = edgewise.main(prog_name="edgewise", standalone_mode=False)
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        code = error.exit_code
    except (click.Abort, KeyboardInterrupt):
        complain("interrupted")
        code = 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 141
    except (EdgewiseError, OSError) as error:
        complain(str(error))
        choices = error.choices if isinstance(error, SymbolError) else ()
        lines = [clean(choice) for choice in choices[:_MOST_CHOICES]]
        if len(choices) > len(lines):
            lines.append(f"and {len(choices) - len(lines)} more")
        sys.stderr.writelines(f"  {line}\n" for line in lines)
        code = 2 if isinstance(error, UsageError) else 1
    if threading.active_count() > 1:
        sys.exit(code or 0)
    # All is closed by now, and unloading DuckDB and the rest would be a tenth of a quick command's time.
    with contextlib.suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()
    os._exit(code or 0)
