"""Google ADK, 1.x or 2.x, as a partner. Usage: adk.py LINK KEY QUESTION; prints what it kept, as JSON."""

import asyncio
import json
import sys
from dataclasses import dataclass

import httpx
from a2a import types as a2a_types
from a2a.client import ClientConfig, ClientFactory
from google.adk.agents.remote_a2a_agent import RemoteA2aAgent
from google.adk.events import Event
from google.adk.runners import InMemoryRunner
from google.genai.types import Content, Part

LINK, KEY, QUESTION = sys.argv[1:]
APP, USER = "interop", "user"


@dataclass
class Turn:
    # What the session holds afterwards, and so what another agent would be shown.
    kept: str
    fetched: str
    thoughts: int


def parts_of(events: list[Event]) -> list[Part]:
    return [part for event in events if event.content for part in event.content.parts or []]


async def fetch(agent: RemoteA2aAgent, task_id: str) -> str:
    """ADK has no call of its own for this, so its SDK client is borrowed. ADK 1 is on SDK 0.3, and ADK 2 on 1.x."""
    client, is_v03 = vars(agent)["_a2a_client"], hasattr(a2a_types, "TaskQueryParams")
    task = await client.get_task(getattr(a2a_types, "TaskQueryParams" if is_v03 else "GetTaskRequest")(id=task_id))
    return "".join((part.root if is_v03 else part).text for artifact in task.artifacts for part in artifact.parts)


async def ask(streaming: bool) -> Turn:
    async with httpx.AsyncClient(headers={"X-Embed-Key": KEY}) as http:
        factory = ClientFactory(ClientConfig(httpx_client=http, streaming=streaming))
        agent = RemoteA2aAgent("partner", LINK, httpx_client=http, a2a_client_factory=factory)
        runner = InMemoryRunner(agent, app_name=APP)
        session = await runner.session_service.create_session(app_name=APP, user_id=USER)
        question = Content(role="user", parts=[Part(text=QUESTION)])
        events = [event async for event in runner.run_async(user_id=USER, session_id=session.id, new_message=question)]
        errors = [event.error_message for event in events if event.error_message]
        assert not errors, errors

        stored = await runner.session_service.get_session(app_name=APP, user_id=USER, session_id=session.id)
        assert stored
        spoken = parts_of([event for event in stored.events if event.author == agent.name])
        return Turn(
            kept="".join(part.text or "<not text>" for part in spoken if not part.thought and part.text != ""),
            fetched=await fetch(agent, (events[-1].custom_metadata or {})["a2a:task_id"]),
            thoughts=sum(bool(part.thought) and part.text != QUESTION for part in parts_of(events)),
        )


async def main() -> None:
    sent, streamed = await asyncio.gather(ask(streaming=False), ask(streaming=True))
    seen = {"sent": sent.kept, "streamed": streamed.kept, "fetched": streamed.fetched, "remarks": streamed.thoughts}
    print(json.dumps(seen))


asyncio.run(main())
