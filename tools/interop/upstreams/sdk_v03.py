"""An agent on the Python SDK 0.3. Usage: sdk_v03.py FOLDER PORT

It plays the scripts that agents.py wrote to the folder, and serves the folder under /files.
"""

import json
import sys
from pathlib import Path

import uvicorn
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.apps import A2AStarletteApplication
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCard, DataPart, Message, Part, TaskArtifactUpdateEvent, TaskStatusUpdateEvent
from a2a.utils import new_task
from starlette.staticfiles import StaticFiles

FOLDER, PORT = Path(sys.argv[1]), int(sys.argv[2])
SCRIPTS = json.loads((FOLDER / "scripts.json").read_text())


class Scripted(AgentExecutor):
    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.message
        assert context.call_context
        script = next(script for words, script in SCRIPTS.items() if words in context.get_user_input())
        if "message" in script[0]:
            await event_queue.enqueue_event(Message(**script[0]["message"]))
            return
        if not (task := context.current_task):
            await event_queue.enqueue_event(task := new_task(context.message))
        updater, ids = (
            TaskUpdater(event_queue, task.id, task.context_id),
            {"taskId": task.id, "contextId": task.context_id},
        )
        for step in script:
            match step:
                case {"statusUpdate": update}:
                    await event_queue.enqueue_event(TaskStatusUpdateEvent(**update | ids, final=step is script[-1]))
                case {"artifactUpdate": update}:
                    await event_queue.enqueue_event(TaskArtifactUpdateEvent(**update | ids))
                case {"echo": "parts"}:
                    await updater.add_artifact(context.message.parts, "received")
                case {"echo": "request"}:
                    request = {
                        "headers": context.call_context.state["headers"],
                        "messageMetadata": context.message.metadata or {},
                        "requestMetadata": context.metadata,
                    }
                    await updater.add_artifact([Part(root=DataPart(data=request))], "request")

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        """A script is over before anyone could stop it."""


card = AgentCard(**json.loads((FOLDER / "card.json").read_text()), url=f"http://127.0.0.1:{PORT}/")
app = A2AStarletteApplication(card, DefaultRequestHandler(Scripted(), InMemoryTaskStore())).build()
app.mount("/files", StaticFiles(directory=FOLDER))
# A connection that closes just as a client uses it again would fail that call.
uvicorn.run(app, host="127.0.0.1", port=PORT, timeout_keep_alive=3600)
