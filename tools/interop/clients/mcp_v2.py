"""The official Python MCP client, version 2. mcp_clients.py is the other end."""

import asyncio

import httpx2
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client

from interop.clients.lines import Json, serve
from interop.consenting import allow
from rig import web


def oauth(key: str) -> httpx2.Auth:
    async def browse(address: str) -> None:
        await asyncio.to_thread(lambda: web.request("GET", allow(address, key)))

    return BrowserAuth("Interop", open_url=browse)


async def make_call(call: Json) -> Json:
    told: list[str | None] = []

    async def note(progress: float, total: float | None, message: str | None) -> None:
        told.append(message)

    auth, headers = (oauth(call["key"]), {}) if call["oauth"] else (None, {"Authorization": f"Bearer {call['key']}"})
    # With httpx's own timeout, of five seconds.
    async with (
        httpx2.AsyncClient(auth=auth, headers=headers) as http,
        Client(streamable_http_client(call["link"], http_client=http)) as client,
    ):
        tools = (await client.list_tools()).tools
        result = await client.call_tool("ask", call["message"], progress_callback=note if call["streaming"] else None)
        return {
            "revision": client.protocol_version,
            "tools": [tool.model_dump(mode="json", by_alias=True) for tool in tools],
            "progress": told,
            "result": result.model_dump(mode="json", by_alias=True, exclude_none=True),
        }


asyncio.run(serve(make_call))
