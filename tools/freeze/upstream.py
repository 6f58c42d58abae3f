"""The counterparties of a fixture: their cards, and a mock agent that speaks A2A 0.3."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self

from rig.web import Json

# A counterparty's address is sealed, so the test has to listen here too. Systems hand out only higher ports.
PORT = 24817
ORIGIN = f"http://127.0.0.1:{PORT}"
KEY = "test-only-upstream-key"
CARD_PATH = "/cards/warehouse"


def card(version: str, *skills: str) -> Json:
    return {
        "name": "Lager Süd",
        "description": "Counts and books crates.",
        "version": version,
        "protocolVersion": "0.3.0",
        "url": f"{ORIGIN}/rpc",
        "capabilities": {"streaming": True},
        "securitySchemes": {"gate": {"type": "http", "scheme": "Bearer"}},
        "security": [{"gate": []}],
        "defaultInputModes": ["text/plain", "application/json"],
        "defaultOutputModes": ["text/plain", "application/json"],
        "skills": [{"id": name, "name": name, "description": f"Knows the {name}.", "tags": [name]} for name in skills],
    }


def text(words: str) -> Json:
    return {"kind": "text", "text": words}


def data(value: Json, **metadata: str) -> Json:
    return {"kind": "data", "data": value, "metadata": metadata}


def events_for(message: Json) -> list[Json]:
    """A message that begins with "book" is asked a question, one with "fail" fails, and any other is answered."""
    task, context = (message.get(name) or str(uuid.uuid4()) for name in ("taskId", "contextId"))

    def status(state: str, *parts: Json) -> Json:
        said = {"message": {"role": "agent", "messageId": str(uuid.uuid4()), "parts": parts}} if parts else {}
        return {"kind": "status-update", "taskId": task, "contextId": context, "status": {"state": state, **said}}

    def chunk(*parts: Json) -> Json:
        artifact = {"artifactId": "stock", "parts": parts}
        return {"kind": "artifact-update", "taskId": task, "contextId": context, "append": True, "artifact": artifact}

    opened = {"kind": "task", "id": task, "contextId": context, "status": {"state": "submitted"}}
    words = message["parts"][0].get("text", "")
    if words.startswith("book"):
        form = data({"form": {"site": ["Köln", "東京"]}})
        return [opened, chunk(text("One slot is free.")), status("input-required", text("Which site?"), form)]
    if words.startswith("fail"):
        return [opened, chunk(text("So far")), status("failed", text("The ledger is locked."))]
    return [
        opened,
        status("working", text("Zähle Kisten…"), data({"name": "count"}, adk_type="function_call")),
        chunk(text("Seven crates 📦")),
        chunk(data({"crates": 7, "tonnes": 1.25, "site": "Köln", "damaged": None}), data({"bays": [1, 2]})),
        status("completed"),
    ]


class Handler(BaseHTTPRequestHandler):
    server: "Upstream"

    def do_GET(self) -> None:
        document = self.server.documents.get(self.path)
        self.reply(200 if document else 404, "application/json", json.dumps(document))

    def do_POST(self) -> None:
        call = json.loads(self.rfile.read(int(self.headers["Content-Length"])))

        def envelope(result: Json) -> str:
            return json.dumps({"jsonrpc": "2.0", "id": call["id"], "result": result})

        if self.headers["Authorization"] != f"Bearer {KEY}":
            self.reply(401, "text/plain", "")
        elif call["method"] == "message/stream":
            events = events_for(call["params"]["message"])
            self.server.tasks.append(events[0]["id"])
            self.reply(200, "text/event-stream", "".join(f"data: {envelope(event)}\n\n" for event in events))
        else:
            state = "canceled" if call["method"] == "tasks/cancel" else "input-required"
            task = {"kind": "task", "id": call["params"]["id"], "status": {"state": state}}
            self.reply(200, "application/json", envelope(task))

    def reply(self, status: int, media_type: str, body: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", media_type)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format: str, *arguments: object) -> None:
        """Requests are not logged."""


class Upstream(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", PORT), Handler)
        # What a GET of each path gives.
        self.documents = {CARD_PATH: card("2.4.1", "stock")}
        # The id of the task that each message went to.
        self.tasks: list[str] = []

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()
