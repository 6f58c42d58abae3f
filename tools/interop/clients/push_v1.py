"""The Python SDK 1.x asks for push notifications, and reads one."""

import asyncio

import httpx
from a2a.client import ClientConfig, create_client
from a2a.types import (
    DeleteTaskPushNotificationConfigRequest,
    GetTaskPushNotificationConfigRequest,
    ListTaskPushNotificationConfigsRequest,
    SendMessageRequest,
    StreamResponse,
    TaskPushNotificationConfig,
)
from google.protobuf.json_format import MessageToDict, Parse, ParseDict

from interop.clients.lines import Json, serve


async def make(call: Json) -> Json:
    if "body" in call:
        return MessageToDict(Parse(call["body"], StreamResponse()).task)
    push = TaskPushNotificationConfig(url=call["url"], token=call["token"])
    http = httpx.AsyncClient(headers={"X-Embed-Key": call["key"]}, timeout=60)
    config = ClientConfig(streaming=False, polling=True, httpx_client=http, push_notification_config=push)
    client = await create_client(call["link"], config)
    request = ParseDict({"message": call["message"]}, SendMessageRequest())
    (task,) = [response.task.id async for response in client.send_message(request)]

    spare = TaskPushNotificationConfig(task_id=task, id="spare", url=call["spare_url"])
    await client.create_task_push_notification_config(spare)
    read = await client.get_task_push_notification_config(
        GetTaskPushNotificationConfigRequest(task_id=task, id="spare")
    )
    await client.delete_task_push_notification_config(DeleteTaskPushNotificationConfigRequest(task_id=task, id="spare"))
    left = await client.list_task_push_notification_configs(ListTaskPushNotificationConfigsRequest(task_id=task))
    return {"task": task, "read": read.url, "left": [config.url for config in left.configs]}


asyncio.run(serve(make))
