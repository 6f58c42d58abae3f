"""The official Python MCP client, version 1. mcp_clients.py is the other end."""

import asyncio
from urllib.parse import parse_qsl, urlsplit

import httpx
from mcp import ClientSession
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import OAuthClientInformationFull, OAuthClientMetadata, OAuthToken

from interop.clients.lines import Json, serve
from interop.consenting import allow


class Storage:
    tokens: OAuthToken | None = None
    client: OAuthClientInformationFull | None = None

    async def get_tokens(self) -> OAuthToken | None:
        return self.tokens

    async def set_tokens(self, tokens: OAuthToken) -> None:
        self.tokens = tokens

    async def get_client_info(self) -> OAuthClientInformationFull | None:
        return self.client

    async def set_client_info(self, client_info: OAuthClientInformationFull) -> None:
        self.client = client_info


def oauth(link: str, key: str) -> httpx.Auth:
    came_back: dict[str, str] = {}

    async def browse(address: str) -> None:
        came_back.update(parse_qsl(urlsplit(allow(address, key)).query))

    async def callback() -> tuple[str, str]:
        return came_back["code"], came_back["state"]

    client = OAuthClientMetadata.model_validate({"client_name": "Interop", "redirect_uris": ["http://localhost:8976/"]})
    return OAuthClientProvider(link, client, Storage(), browse, callback)


async def make_call(call: Json) -> Json:
    told: list[str | None] = []

    async def note(progress: float, total: float | None, message: str | None) -> None:
        told.append(message)

    link, key = call["link"], call["key"]
    auth, headers = (oauth(link, key), {}) if call["oauth"] else (None, {"Authorization": f"Bearer {key}"})
    # With httpx's own timeout, of five seconds.
    async with (
        httpx.AsyncClient(auth=auth, headers=headers) as http,
        streamable_http_client(link, http_client=http) as (read, write, _),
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
