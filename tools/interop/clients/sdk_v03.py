"""The Python SDK 0.3 as a partner: sends a message, and reads its task again."""

import asyncio
from dataclasses import dataclass

from a2a.client import AuthInterceptor, Client, ClientCallContext, ClientConfig, ClientFactory, CredentialService
from a2a.types import Message, TaskQueryParams
from pydantic import BaseModel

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
        clients[link, key, streaming] = await ClientFactory.connect(link, config, interceptors=[interceptor])
    return clients[link, key, streaming]


def json_of(model: BaseModel) -> Json:
    return model.model_dump(mode="json", exclude_none=True)


async def send(call: Json) -> Json:
    client = await connect(call["link"], call["key"], call["streaming"])
    events = []
    async for event in client.send_message(Message.model_validate(call["message"])):
        if isinstance(event, Message):
            return {"events": [json_of(event)]}
        task, update = event
        events.append(json_of(update or task))
    return {"events": events, "fetched": json_of(await client.get_task(TaskQueryParams(id=task.id)))}


asyncio.run(serve(send))
