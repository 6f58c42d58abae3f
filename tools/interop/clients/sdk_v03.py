"""The Python SDK 0.3 as a partner. Usage: sdk_v03.py LINK KEY QUESTION; prints what it saw, as JSON."""

import asyncio
import json
import sys

from a2a.client import (
    AuthInterceptor,
    Client,
    ClientCallContext,
    ClientConfig,
    ClientEvent,
    ClientFactory,
    CredentialService,
    create_text_message_object,
)
from a2a.types import Task, TaskQueryParams, TaskState, TaskStatusUpdateEvent
from a2a.utils import get_text_parts

LINK, KEY, QUESTION = sys.argv[1:]


class OneKey(CredentialService):
    """The header is never named here: the SDK has to find it on the card."""

    async def get_credentials(self, security_scheme_name: str, context: ClientCallContext | None) -> str:
        return KEY


def answer_of(task: Task) -> str:
    assert task.status.state == TaskState.completed
    return "".join(text for artifact in task.artifacts or [] for text in get_text_parts(artifact.parts))


async def ask(client: Client) -> list[ClientEvent]:
    events = client.send_message(create_text_message_object(content=QUESTION))
    return [event async for event in events if isinstance(event, tuple)]


async def main() -> None:
    blocking, streaming = [
        await ClientFactory.connect(LINK, ClientConfig(streaming=streaming), interceptors=[AuthInterceptor(OneKey())])
        for streaming in (False, True)
    ]
    ((sent, _),), events = await asyncio.gather(ask(blocking), ask(streaming))
    # The SDK builds this task from the events.
    streamed, _ = events[-1]
    fetched = await blocking.get_task(TaskQueryParams(id=streamed.id))
    remarks = sum(isinstance(update, TaskStatusUpdateEvent) and bool(update.status.message) for _, update in events)
    answers = {"sent": answer_of(sent), "streamed": answer_of(streamed), "fetched": answer_of(fetched)}
    print(json.dumps({**answers, "remarks": remarks}))


asyncio.run(main())
