"""An agent on the Python SDK 1.x that speaks A2A 1.0 alone. Usage: sdk_v1.py FOLDER PORT

It plays the scripts that agents.py wrote to the folder, and serves the folder under /files.
"""

import json
import sys
from pathlib import Path

import uvicorn
from a2a.helpers import new_task_from_user_message
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCard, Message, Part, TaskArtifactUpdateEvent, TaskStatusUpdateEvent
from google.protobuf.json_format import MessageToDict, ParseDict
from starlette.applications import Starlette
from starlette.staticfiles import StaticFiles

FOLDER, PORT = Path(sys.argv[1]), int(sys.argv[2])
SCRIPTS = json.loads((FOLDER / "scripts.json").read_text())


class Scripted(AgentExecutor):
    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.message
        script = next(script for words, script in SCRIPTS.items() if words in context.get_user_input())
        if "message" in script[0]:
            await event_queue.enqueue_event(ParseDict(script[0]["message"], Message()))
            return
        if not (task := context.current_task):
            await event_queue.enqueue_event(task := new_task_from_user_message(context.message))
        updater, ids = (
            TaskUpdater(event_queue, task.id, task.context_id),
            {"taskId": task.id, "contextId": task.context_id},
        )
        for step in script:
            match step:
                case {"statusUpdate": update}:
                    await event_queue.enqueue_event(ParseDict(update | ids, TaskStatusUpdateEvent()))
                case {"artifactUpdate": update}:
                    await event_queue.enqueue_event(ParseDict(update | ids, TaskArtifactUpdateEvent()))
                case {"echo": "parts"}:
                    await updater.add_artifact(list(context.message.parts), "received")
                case {"echo": "request"}:
                    request = {
                        "headers": context.call_context.state["headers"],
                        "messageMetadata": MessageToDict(context.message.metadata),
                        "requestMetadata": context.metadata,
                    }
                    await updater.add_artifact([ParseDict({"data": request}, Part())], "request")

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        """A script is over before anyone could stop it."""


interface = {"url": f"http://127.0.0.1:{PORT}/", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}
card = ParseDict(json.loads((FOLDER / "card.json").read_text()) | {"supportedInterfaces": [interface]}, AgentCard())
handler = DefaultRequestHandler(Scripted(), InMemoryTaskStore(), card)
app = Starlette(routes=create_agent_card_routes(card) + create_jsonrpc_routes(handler, "/"))
app.mount("/files", StaticFiles(directory=FOLDER))
# A connection that closes just as a client uses it again would fail that call.
uvicorn.run(app, host="127.0.0.1", port=PORT, timeout_keep_alive=3600)
