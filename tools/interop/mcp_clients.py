"""The official MCP clients, each run as a program of its own."""

import json
from dataclasses import dataclass

from interop.stock import Program
from rig.owner import Owner
from rig.places import TOOLS
from rig.process import output_of
from rig.web import Json

# Each with the revision that it settles on.
MCP_CLIENTS = {
    "python-mcp-2": (Program("clients/mcp_v2.py", "mcp-v2"), "2026-07-28"),
    "python-mcp-1": (Program("clients/mcp_v1.py", "mcp-v1"), "2025-11-25"),
    "typescript-mcp-2": (Program("clients/mcp-v2.js"), "2026-07-28"),
    "typescript-mcp-1": (Program("clients/mcp-v1.js"), "2025-11-25"),
}


@dataclass(frozen=True)
class McpServer:
    url: str
    key: str
    # The client then gets only the address, and the key is for the person who consents.
    oauth: bool = False


@dataclass(frozen=True)
class Asked:
    revision: str
    tools: list[Json]
    progress: list[str]
    result: Json

    @property
    def structured(self) -> Json:
        structured: Json = self.result["structuredContent"]
        return structured


def publish(owner: Owner, agent: str) -> McpServer:
    """Publishes the agent on MCP alone, for a new partner."""
    url = owner.call("POST", f"/agents/{agent}/channels/mcp")["url"]
    return McpServer(url, owner.create_partner(agent)["key"])


def ask_each(client: str, server: McpServer, *calls: tuple[Json, bool]) -> list[Asked]:
    """Each call is its arguments, and whether it asks for progress. They are made at the same time."""
    target = {"link": server.url, "key": server.key, "oauth": server.oauth}
    written = [{**target, "message": call, "streaming": on} for call, on in calls]
    results = json.loads(
        output_of(MCP_CLIENTS[client][0].command, json.dumps(written) + "\n", {"PYTHONPATH": str(TOOLS)})
    )
    for result in results:
        if "error" in result:
            raise RuntimeError(f"{client} failed:\n{result['error']}")
    return [Asked(**result) for result in results]


def ask(client: str, server: McpServer, message: str, thread: str | None = None) -> Asked:
    return ask_each(client, server, ({"message": message} | ({"thread": thread} if thread else {}), True))[0]
