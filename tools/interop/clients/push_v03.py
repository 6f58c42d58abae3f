"""The Python SDK 0.3 asks for push notifications, and reads one. It can neither list nor delete a config."""

import asyncio

import httpx
from a2a.client import ClientConfig, ClientFactory
from a2a.types import (
    GetTaskPushNotificationConfigParams,
    Message,
    PushNotificationConfig,
    Task,
    TaskPushNotificationConfig,
)

from interop.clients.lines import Json, serve


async def make(call: Json) -> Json:
    if "body" in call:
        return Task.model_validate_json(call["body"]).model_dump(mode="json", exclude_none=True)
    push = PushNotificationConfig(url=call["url"], token=call["token"])
    http = httpx.AsyncClient(headers={"X-Embed-Key": call["key"]}, timeout=60)
    config = ClientConfig(streaming=False, polling=True, httpx_client=http, push_notification_configs=[push])
    client = await ClientFactory.connect(call["link"], config)
    events = [event async for event in client.send_message(Message.model_validate(call["message"]))]
    (task,) = [event[0].id for event in events if not isinstance(event, Message)]

    spare = PushNotificationConfig(id="spare", url=call["spare_url"])
    await client.set_task_callback(TaskPushNotificationConfig(task_id=task, push_notification_config=spare))
    named = GetTaskPushNotificationConfigParams(id=task, push_notification_config_id="spare")
    read = await client.get_task_callback(named)
    own = await client.get_task_callback(GetTaskPushNotificationConfigParams(id=task))
    return {"task": task, "read": read.push_notification_config.url, "left": [own.push_notification_config.url]}


asyncio.run(serve(make))
