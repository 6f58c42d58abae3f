"""The official Python MCP client, version 1. mcp_clients.py is the other end."""

import asyncio

import httpx
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client

from interop.clients.lines import Json, serve


async def make_call(call: Json) -> Json:
    told: list[str | None] = []

    async def note(progress: float, total: float | None, message: str | None) -> None:
        told.append(message)

    # With httpx's own timeout, of five seconds.
    async with (
        httpx.AsyncClient(headers={"Authorization": f"Bearer {call['key']}"}) as http,
        streamable_http_client(call["link"], http_client=http) as (read, write, _),
        ClientSession(read, write) as session,
    ):
        revision = (await session.initialize()).protocolVersion
        tools = (await session.list_tools()).tools
        result = await session.call_tool("ask", call["message"], progress_callback=note if call["streaming"] else None)
        return {
            "revision": revision,
            "tools": [tool.model_dump(mode="json", by_alias=True) for tool in tools],
            "progress": told,
            "result": result.model_dump(mode="json", by_alias=True, exclude_none=True),
        }


asyncio.run(serve(make_call))
