"""The protocol: the SDK's server on standard input and output."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from edgewise.agents.live import LiveGraph
from edgewise.mcp.tools import TOOLS, call
from edgewise.version import __version__


def serve(root: Path, *, trust: bool) -> None:
    """Returns when the client closes our input, without waiting for a call or an update that is under way."""
    live, threads = LiveGraph(root, trust=trust), ThreadPoolExecutor(4)

    async def list_tools(_context: Any, _parameters: Any) -> types.ListToolsResult:
        hints = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
        return types.ListToolsResult(
            tools=[
                types.Tool(name=name, description=tool.description, input_schema=tool.schema, annotations=hints)
                for name, tool in TOOLS.items()
            ]
        )

    async def call_tool(_context: Any, parameters: types.CallToolRequestParams) -> types.CallToolResult:
        text, failed = await asyncio.wrap_future(
            threads.submit(call, live, parameters.name, parameters.arguments or {})
        )
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)

    async def run() -> None:
        server = Server("edgewise", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)
        server.middleware.clear()  # the SDK's tracing
        async with stdio_server() as (incoming, outgoing):
            live.start()
            await server.run(incoming, outgoing, server.create_initialization_options())

    asyncio.run(run())
    live.stop()
