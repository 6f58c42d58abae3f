"""An agent on the Python SDK that counts what happens to each message. Usage: counting_agent.py PORT 1.0|0.3

It answers a text with that text and " is done", in two chunks. Between them it waits until its task is polled, or until
`POST /release` names the text. So a task is still running at the fault, however slow the machine.

A text that begins with "unnamed" gets no reply during that wait, so its caller does not learn the task's id.
"""

import asyncio
import sys
from collections import Counter, defaultdict
from collections.abc import AsyncGenerator

import uvicorn
from a2a.helpers import new_task_from_user_message
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.context import ServerCallContext
from a2a.server.events import Event, EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCard, CancelTaskRequest, GetTaskRequest, Part, SendMessageRequest, Task
from google.protobuf.json_format import ParseDict
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

PORT, REVISION = int(sys.argv[1]), sys.argv[2]

text_of_task: dict[str, str] = {}
# All by the message's text.
executions: Counter[str] = Counter()
cancellations: Counter[str] = Counter()
released: defaultdict[str, asyncio.Event] = defaultdict(asyncio.Event)


class Counting(AgentExecutor):
    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.message
        text, task = context.get_user_input(), new_task_from_user_message(context.message)
        executions[text] += 1
        text_of_task[task.id] = text
        await event_queue.enqueue_event(task)
        updater = TaskUpdater(event_queue, task.id, task.context_id)
        await updater.start_work()
        await updater.add_artifact([Part(text=text)], "report")
        await released[text].wait()
        await updater.add_artifact([Part(text=" is done")], "report", append=True, last_chunk=True)
        await updater.complete()

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.task_id
        assert context.context_id
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


class Handler(DefaultRequestHandler):
    async def on_message_send_stream(
        self, params: SendMessageRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event, None]:
        text = params.message.parts[0].text
        async for event in super().on_message_send_stream(params, context):
            if text.startswith("unnamed"):
                await released[text].wait()
            yield event

    async def on_get_task(self, params: GetTaskRequest, context: ServerCallContext) -> Task | None:
        task: Task | None = await super().on_get_task(params, context)
        released[text_of_task[params.id]].set()
        return task

    async def on_cancel_task(self, params: CancelTaskRequest, context: ServerCallContext) -> Task | None:
        # Counted here, because the SDK does not tell the executor of a request to cancel a task that has ended.
        cancellations[text_of_task[params.id]] += 1
        task: Task | None = await super().on_cancel_task(params, context)
        return task


async def counts(_: Request) -> JSONResponse:
    return JSONResponse({"executions": executions, "cancellations": cancellations})


async def release(request: Request) -> JSONResponse:
    for text in (await request.json())["texts"]:
        released[text].set()
    return JSONResponse({})


card = ParseDict(
    {
        "name": "Report desk",
        "description": "Writes reports, which takes a while.",
        "version": "1.0.0",
        "supportedInterfaces": [
            {"url": f"http://127.0.0.1:{PORT}/", "protocolBinding": "JSONRPC", "protocolVersion": REVISION}
        ],
        "capabilities": {"streaming": True},
        "defaultInputModes": ["text/plain"],
        "defaultOutputModes": ["text/plain"],
        "skills": [{"id": "report", "name": "Report", "description": "Writes a report.", "tags": ["reports"]}],
    },
    AgentCard(),
)
routes = [
    *create_agent_card_routes(card),
    *create_jsonrpc_routes(Handler(Counting(), InMemoryTaskStore(), card), "/", enable_v0_3_compat=REVISION == "0.3"),
    Route("/counts", counts),
    Route("/release", release, methods=["POST"]),
]
# A connection that closes just as a client uses it again would fail that call. Replies that are held back must not
# delay the exit.
uvicorn.run(Starlette(routes=routes), host="127.0.0.1", port=PORT, timeout_keep_alive=3600, timeout_graceful_shutdown=1)
