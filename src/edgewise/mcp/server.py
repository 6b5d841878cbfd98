"""The protocol: the SDK's server on standard input and output."""

import asyncio
import contextlib
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from edgewise.agents.clients import policy
from edgewise.agents.live import end_on_signals
from edgewise.mcp.checkouts import Checkouts
from edgewise.mcp.tools import TOOLS, call
from edgewise.version import __version__

# Claude Code shows only the names of other tools, until the model searches for them.
_ALWAYS_LOADED = {"anthropic/alwaysLoad": True}
_ROOTS_SECONDS = 1


def serve(root: Path, *, trust: bool) -> None:
    """Returns when the client closes our input, without waiting for a call or an update that is under way."""
    checkouts, threads = Checkouts(root, trust=trust), ThreadPoolExecutor(4)
    end_on_signals(checkouts.stop)

    async def list_tools(_context: object, _parameters: object) -> types.ListToolsResult:
        hints = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
        tools = [
            types.Tool(name=name, description=tool.description, input_schema=tool.schema, annotations=hints)
            for name, tool in TOOLS.items()
        ]
        for each in tools:
            if TOOLS[each.name].is_main:
                each.meta = _ALWAYS_LOADED
        return types.ListToolsResult(tools=tools)

    async def call_tool(
        context: ServerRequestContext[Any], parameters: types.CallToolRequestParams
    ) -> types.CallToolResult:
        arguments = parameters.arguments or {}
        folders = await _client_folders(context) if "root" not in arguments and checkouts.are_several() else []
        text, failed = await asyncio.wrap_future(threads.submit(call, checkouts, parameters.name, arguments, folders))
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)

    async def run() -> None:
        server = Server(
            "edgewise", version=__version__, instructions=policy(), on_list_tools=list_tools, on_call_tool=call_tool
        )
        server.middleware.clear()  # the SDK's tracing
        async with stdio_server() as (incoming, outgoing):
            checkouts.home.start()
            await server.run(incoming, outgoing, server.create_initialization_options())

    asyncio.run(run())
    checkouts.stop()


async def _client_folders(context: ServerRequestContext[Any]) -> list[str]:
    """The client's roots. Only clients of the protocols before 2026 can be asked for them."""
    if not context.session.check_client_capability(types.ClientCapabilities(roots=types.RootsCapability())):
        return []
    with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"):
        listed = await asyncio.wait_for(context.session.list_roots(), _ROOTS_SECONDS)
        return [unquote(urlparse(str(each.uri)).path) for each in listed.roots]
    return []
