"""An agent on the Python SDK 0.3 that speaks HTTP+JSON alone. Usage: rest_v03.py PORT streaming|polled

It asks back when told "ask", and otherwise returns the message's parts as an artifact.
"""

import sys

import uvicorn
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.apps import A2ARESTFastAPIApplication
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard, AgentSkill, Part, TextPart
from a2a.utils import new_task

PORT = int(sys.argv[1])


class Mirror(AgentExecutor):
    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.message
        if not (task := context.current_task):
            await event_queue.enqueue_event(task := new_task(context.message))
        updater = TaskUpdater(event_queue, task.id, task.context_id)
        if context.get_user_input() == "ask":
            question = updater.new_agent_message([Part(root=TextPart(text="Which site?"))])
            await updater.requires_input(question, final=True)
            return
        await updater.add_artifact(context.message.parts, "mirror")
        await updater.complete()

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.task_id
        assert context.context_id
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


card = AgentCard(
    name="Mirror",
    description="Returns what it is sent.",
    version="1.0.0",
    url=f"http://127.0.0.1:{PORT}",
    preferred_transport="HTTP+JSON",
    capabilities=AgentCapabilities(streaming=sys.argv[2] == "streaming"),
    default_input_modes=["*/*"],
    default_output_modes=["*/*"],
    skills=[AgentSkill(id="mirror", name="Mirror", description="Returns any parts.", tags=["mirror"])],
)
app = A2ARESTFastAPIApplication(card, DefaultRequestHandler(Mirror(), InMemoryTaskStore())).build()
uvicorn.run(app, host="127.0.0.1", port=PORT)
