# pip install "a2a-sdk>=1"
import asyncio
import uuid

import httpx
from a2a.client import ClientConfig, create_client
from a2a.types import Message, Part, Role, SendMessageRequest

ENDPOINT = "{{endpoint}}"
KEY = "{{key}}"


async def main() -> None:
    async with httpx.AsyncClient(headers={"X-Embed-Key": KEY}, timeout=300) as http:
        client = await create_client(ENDPOINT, ClientConfig(httpx_client=http))
        question = Part(text="{{question}}")
        message = Message(message_id=str(uuid.uuid4()), role=Role.ROLE_USER, parts=[question])
        async for event in client.send_message(SendMessageRequest(message=message)):
            for part in event.artifact_update.artifact.parts:
                print(part.text, end="", flush=True)
        print()


asyncio.run(main())
