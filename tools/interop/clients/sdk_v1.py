"""The Python SDK 1.x as a partner: sends a message, and reads its task again."""

import asyncio
from dataclasses import dataclass

from a2a.client import AuthInterceptor, Client, ClientCallContext, ClientConfig, CredentialService, create_client
from a2a.types import GetTaskRequest, SendMessageRequest
from google.protobuf.json_format import MessageToDict, ParseDict

from interop.clients.lines import Json, serve

clients: dict[tuple[str, str, bool], Client] = {}


@dataclass
class OneKey(CredentialService):
    """The header is never named here: the SDK has to find it on the card."""

    key: str

    async def get_credentials(self, security_scheme_name: str, context: ClientCallContext | None) -> str:
        return self.key


async def connect(link: str, key: str, streaming: bool) -> Client:
    if (link, key, streaming) not in clients:
        config, interceptor = ClientConfig(streaming=streaming), AuthInterceptor(OneKey(key))
        clients[link, key, streaming] = await create_client(link, config, [interceptor])
    return clients[link, key, streaming]


async def send(call: Json) -> Json:
    client = await connect(call["link"], call["key"], call["streaming"])
    request = ParseDict({"message": call["message"]}, SendMessageRequest())
    responses = [response async for response in client.send_message(request)]
    events = [MessageToDict(response) for response in responses]
    first = responses[0]
    if first.HasField("message"):
        return {"events": events}
    task_id = first.task.id or first.status_update.task_id or first.artifact_update.task_id
    return {"events": events, "fetched": MessageToDict(await client.get_task(GetTaskRequest(id=task_id)))}


asyncio.run(serve(send))
