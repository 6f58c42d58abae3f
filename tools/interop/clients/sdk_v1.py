"""The Python SDK 1.x as a partner. Usage: sdk_v1.py LINK KEY QUESTION; prints what it saw, as JSON."""

import asyncio
import json
import sys
import uuid
from collections.abc import Iterable

from a2a.client import AuthInterceptor, ClientCallContext, ClientConfig, CredentialService, create_client
from a2a.types import Artifact, GetTaskRequest, Message, Part, Role, SendMessageRequest, StreamResponse, TaskState

LINK, KEY, QUESTION = sys.argv[1:]


class OneKey(CredentialService):
    """The header is never named here: the SDK has to find it on the card."""

    async def get_credentials(self, security_scheme_name: str, context: ClientCallContext | None) -> str:
        return KEY


def text_of(artifacts: Iterable[Artifact]) -> str:
    return "".join(part.text for artifact in artifacts for part in artifact.parts)


async def ask(streaming: bool) -> list[StreamResponse]:
    client = await create_client(LINK, ClientConfig(streaming=streaming), [AuthInterceptor(OneKey())])
    message = Message(message_id=str(uuid.uuid4()), role=Role.ROLE_USER, parts=[Part(text=QUESTION)])
    return [event async for event in client.send_message(SendMessageRequest(message=message))]


async def main() -> None:
    (reply,), events = await asyncio.gather(ask(streaming=False), ask(streaming=True))
    assert reply.task.status.state == events[-1].status_update.status.state == TaskState.TASK_STATE_COMPLETED

    streamed = ""
    for update in (event.artifact_update for event in events if event.HasField("artifact_update")):
        streamed = (streamed if update.append else "") + text_of([update.artifact])
    client = await create_client(LINK, interceptors=[AuthInterceptor(OneKey())])
    fetched = await client.get_task(GetTaskRequest(id=events[0].task.id))
    remarks = sum(len(event.status_update.status.message.parts) for event in events)
    sent = text_of(reply.task.artifacts)
    print(json.dumps({"sent": sent, "streamed": streamed, "fetched": text_of(fetched.artifacts), "remarks": remarks}))


asyncio.run(main())
