"""Peer on the official Python SDK. Usage: PEER_KEY=… server.py PORT SQLITE_FILE"""

import asyncio
import contextlib
import hmac
import logging
import os
import sys
from collections.abc import AsyncIterator
from pathlib import Path

import uvicorn
from a2a.helpers import new_task_from_user_message
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import DatabaseTaskStore, TaskUpdater
from a2a.types import AgentCard, Part
from google.protobuf.json_format import Parse
from sqlalchemy import event
from sqlalchemy.engine.interfaces import DBAPIConnection
from sqlalchemy.ext.asyncio import create_async_engine
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

PIECES = ["The answer is here. "] * 20
ANSWER = "".join(PIECES)


class FixedAgent(AgentExecutor):
    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.message
        task = new_task_from_user_message(context.message)
        await event_queue.enqueue_event(task)
        updater = TaskUpdater(event_queue, task.id, task.context_id)
        text = context.get_user_input()
        pieces = PIECES if text in ("stream", "slow") else [ANSWER]
        for place, piece in enumerate(pieces):
            if text == "slow":
                await asyncio.sleep(1)
            is_last = place == len(pieces) - 1
            await updater.add_artifact([Part(text=piece)], artifact_id="answer", append=place > 0, last_chunk=is_last)
        await updater.complete()

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.task_id
        assert context.context_id
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


class RequireKey:
    """Plain ASGI middleware: BaseHTTPMiddleware would slow every stream down."""

    def __init__(self, app: ASGIApp, key: bytes) -> None:
        self.app, self.key = app, key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self.app
        if scope["type"] == "http" and scope["path"] == "/":
            given = next((value for name, value in scope["headers"] if name == b"x-embed-key"), b"")
            if not hmac.compare_digest(given, self.key):
                app = JSONResponse({"error": "X-Embed-Key required"}, 401)
        await app(scope, receive, send)


def sync_fully(connection: DBAPIConnection, _record: object) -> None:
    with contextlib.closing(connection.cursor()) as cursor:
        cursor.execute("PRAGMA journal_mode=WAL")
        cursor.execute("PRAGMA synchronous=FULL")


def main(port: int, database: str) -> None:
    logging.disable(logging.WARNING)
    card = Parse((Path(__file__).parent.parent / "card.json").read_text(), AgentCard())
    card.supported_interfaces[0].url = f"http://127.0.0.1:{port}/"

    # SQLite has one writer: the busy timeout lets the pool's connections take turns.
    engine = create_async_engine(f"sqlite+aiosqlite:///{database}", connect_args={"timeout": 30})
    event.listen(engine.sync_engine, "connect", sync_fully)
    store = DatabaseTaskStore(engine)
    handler = DefaultRequestHandler(FixedAgent(), store, card)

    @contextlib.asynccontextmanager
    async def lifespan(_app: Starlette) -> AsyncIterator[None]:
        await store.initialize()
        yield
        await handler.aclose()
        await engine.dispose()

    app = Starlette(
        routes=create_agent_card_routes(card) + create_jsonrpc_routes(handler, "/"),
        middleware=[Middleware(RequireKey, key=os.environ["PEER_KEY"].encode())],
        lifespan=lifespan,
    )
    uvicorn.run(app, host="127.0.0.1", port=port, loop="uvloop", http="httptools", access_log=False, log_level="error")


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
