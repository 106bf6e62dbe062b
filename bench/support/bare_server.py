"""The least that a server on the MCP SDK can do: its one tool returns the body at a URL, over our pipes."""

import asyncio

import wreq
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from echolocate.frontends.mcp.stdio import PipesAsFile
from echolocate.frontends.pipes import Pipes

http = wreq.Client(no_proxy=True)


async def call_tool(_, params):
    response = await http.get(params.arguments["url"])
    return types.CallToolResult(content=[types.TextContent(text=await response.text())])


async def main():
    server = Server("bare", on_call_tool=call_tool, get_tool_input_schema=lambda _: None)
    server.middleware.clear()
    file = PipesAsFile(Pipes())
    async with stdio_server(file, file) as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


if __name__ == "__main__":
    asyncio.run(main())
