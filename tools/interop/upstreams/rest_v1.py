"""An agent on the Python SDK 1.x that speaks HTTP+JSON alone. Usage: rest_v1.py PORT streaming|polled

It asks back when told "ask", and otherwise returns the message's parts as an artifact.
"""

import sys

import uvicorn
from a2a.helpers import new_task_from_user_message
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_rest_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard, AgentInterface, AgentSkill, Part
from starlette.applications import Starlette

PORT = int(sys.argv[1])


class Mirror(AgentExecutor):
    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.message
        if not (task := context.current_task):
            await event_queue.enqueue_event(task := new_task_from_user_message(context.message))
        updater = TaskUpdater(event_queue, task.id, task.context_id)
        if context.get_user_input() == "ask":
            await updater.requires_input(updater.new_agent_message([Part(text="Which site?")]))
            return
        await updater.add_artifact(list(context.message.parts), "mirror")
        await updater.complete()

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.task_id
        assert context.context_id
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


card = AgentCard(
    name="Mirror",
    description="Returns what it is sent.",
    version="1.0.0",
    supported_interfaces=[
        AgentInterface(url=f"http://127.0.0.1:{PORT}/rest", protocol_binding="HTTP+JSON", protocol_version="1.0")
    ],
    capabilities=AgentCapabilities(streaming=sys.argv[2] == "streaming"),
    default_input_modes=["*/*"],
    default_output_modes=["*/*"],
    skills=[AgentSkill(id="mirror", name="Mirror", description="Returns any parts.", tags=["mirror"])],
)
handler = DefaultRequestHandler(Mirror(), InMemoryTaskStore(), card)
app = Starlette(routes=create_agent_card_routes(card) + create_rest_routes(handler, path_prefix="/rest"))
uvicorn.run(app, host="127.0.0.1", port=PORT)
