"""Google ADK as a partner: runs one turn of a session, and tells what the session kept.

ADK 1 is on SDK 0.3, whose types are pydantic models. ADK 2 is on SDK 1.x, whose types are protobuf messages.
"""

import asyncio
import functools
from collections.abc import AsyncGenerator
from typing import Any

import httpx
from a2a import types as a2a_types
from a2a.client import ClientConfig, ClientFactory
from google.adk.a2a.converters.part_converter import convert_a2a_part_to_genai_part, convert_genai_part_to_a2a_part
from google.adk.agents import BaseAgent, InvocationContext, LoopAgent
from google.adk.agents.remote_a2a_agent import RemoteA2aAgent
from google.adk.events import Event
from google.adk.runners import InMemoryRunner
from google.genai.types import Content, Part
from google.protobuf.json_format import MessageToDict, ParseDict

from interop.clients.lines import Json, serve

APP, USER, REMOTE = "interop", "user", "remote"
IS_V03 = hasattr(a2a_types, "TaskQueryParams")
sdk: Any = a2a_types
runners: dict[str, InMemoryRunner] = {}


class Colleague(BaseAgent):
    """Says what the user said, so that the remote agent gets it as another agent's words."""

    async def _run_async_impl(self, ctx: InvocationContext) -> AsyncGenerator[Event, None]:
        assert ctx.user_content
        content = Content(role="model", parts=ctx.user_content.parts)
        yield Event(author=self.name, invocation_id=ctx.invocation_id, content=content)


def json_of(value: Any) -> Json:
    document: Json = value.model_dump(mode="json", exclude_none=True) if IS_V03 else MessageToDict(value)
    return document


def part_from(document: Json) -> Part:
    part = convert_a2a_part_to_genai_part(sdk.Part(**document) if IS_V03 else ParseDict(document, sdk.Part()))
    assert part
    return part


def parts_of(events: list[Event]) -> list[Part]:
    return [part for event in events if event.content for part in event.content.parts or []]


@functools.cache
def http_with(key: str) -> httpx.AsyncClient:
    return httpx.AsyncClient(headers={"X-Embed-Key": key})


async def start(call: Json) -> InMemoryRunner:
    http = http_with(call["key"])
    factory = ClientFactory(ClientConfig(httpx_client=http, streaming=call["streaming"]))
    agent: BaseAgent = RemoteA2aAgent(REMOTE, call["link"], httpx_client=http, a2a_client_factory=factory)
    if call["relaying"]:
        # In the second round, the colleague's words are all that is new to the remote agent.
        agent = LoopAgent(name="rounds", sub_agents=[Colleague(name="colleague"), agent], max_iterations=2)
    runner = InMemoryRunner(agent, app_name=APP)
    await runner.session_service.create_session(app_name=APP, user_id=USER, session_id=call["session"])
    return runner


async def fetch(runner: InMemoryRunner, task_id: str) -> Json:
    """ADK has no call of its own for this, so its SDK client is borrowed."""
    assert isinstance(runner.agent, BaseAgent)
    client = vars(runner.agent.find_agent(REMOTE))["_a2a_client"]
    return json_of(await client.get_task((sdk.TaskQueryParams if IS_V03 else sdk.GetTaskRequest)(id=task_id)))


async def run_turn(call: Json) -> Json:
    session_id = call["session"]
    if session_id not in runners:
        runners[session_id] = await start(call)
    runner = runners[session_id]
    said = Content(role="user", parts=[part_from(part) for part in call["message"]["parts"]])
    events = [event async for event in runner.run_async(user_id=USER, session_id=session_id, new_message=said)]
    errors = [event.error_message for event in events if event.error_message]
    assert not errors, errors

    session = await runner.session_service.get_session(app_name=APP, user_id=USER, session_id=session_id)
    assert session
    asked_at = max(place for place, event in enumerate(session.events) if event.author != REMOTE)
    kept = [part for part in parts_of(session.events[asked_at + 1 :]) if not part.thought and part.text != ""]
    notes = events[-1].custom_metadata or {}
    return {
        "request": notes["a2a:request"],
        "kept": [json_of(convert_genai_part_to_a2a_part(part)) for part in kept],
        "thoughts": [part.text for part in parts_of(events) if part.thought],
        "fetched": await fetch(runner, notes["a2a:task_id"]),
    }


asyncio.run(serve(run_turn))
