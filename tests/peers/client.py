"""The official Python client: `MODE CALLS COMMAND ARG…`. Prints the tools and each call's outcome."""

import asyncio
import json
import sys

from mcp import Client, MCPError, StdioServerParameters


async def main(mode: str, calls: str, command: str, *args: str) -> None:
    results = {}
    async with Client(StdioServerParameters(command=command, args=list(args)), mode=mode) as client:
        tools = [tool.name for tool in (await client.list_tools()).tools]
        for name, arguments in json.loads(calls).items():
            try:
                results[name] = (await client.call_tool(name, arguments)).content[0].text
            except MCPError as error:
                results[name] = f"refused {error.code}"
    print(json.dumps({"tools": tools, "results": results}))


asyncio.run(main(*sys.argv[1:]))
