# pip install "google-adk[a2a]"
import asyncio

import httpx
from google.adk.agents.remote_a2a_agent import RemoteA2aAgent
from google.adk.runners import InMemoryRunner

CARD = "{{endpoint}}/.well-known/agent-card.json"
KEY = "{{key}}"


async def main() -> None:
    async with httpx.AsyncClient(headers={"X-Embed-Key": KEY}, timeout=300) as http:
        # Use it like any other agent, for instance among another's sub_agents.
        agent = RemoteA2aAgent("partner", CARD, httpx_client=http)
        await InMemoryRunner(agent).run_debug("{{question}}")


asyncio.run(main())
