"""Pins every address that the server would call to a mock on loopback, and keeps the run's own token alive."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import schemathesis
from schemathesis import Case, HookContext, Response


class Mock(BaseHTTPRequestHandler):
    """A counterparty's card, a provider's list of models, and a refusal for everything else."""

    def do_GET(self) -> None:
        card = {
            "name": "Mock",
            "description": "Answers nothing.",
            "version": "1.0.0",
            "protocolVersion": "0.3.0",
            "url": f"{ORIGIN}/rpc",
            "capabilities": {},
            "defaultInputModes": ["text/plain"],
            "defaultOutputModes": ["text/plain"],
            "skills": [],
        }
        self.reply(200, {"data": [{"id": "mock"}]} if "models" in self.path else card)

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.reply(400, {"error": {"message": "The mock does not answer."}})

    def reply(self, status: int, document: object) -> None:
        body = json.dumps(document).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


mock = ThreadingHTTPServer(("127.0.0.1", 0), Mock)
ORIGIN = f"http://127.0.0.1:{mock.server_port}"
threading.Thread(target=mock.serve_forever, daemon=True).start()

issued_tokens: set[str] = set()


@schemathesis.hook
def before_call(context: HookContext, case: Case[Any], kwargs: dict[str, object]) -> None:
    path = case.operation.path
    if path.startswith(("/connections", "/counterparties", "/agents/{id}/upstream", "/alerts")):
        pin_addresses(case)
    if path == "/tokens/{id}":
        spare_own_token(case)


@schemathesis.hook
def after_call(context: HookContext, case: Case[Any], response: Response) -> None:
    if case.operation.path == "/tokens" and response.status_code == 201:
        issued_tokens.add(response.json()["id"])


def pin_addresses(case: Case[Any]) -> None:
    if isinstance(case.body, (str, bytes, list)):
        # Raw text could still be an object with an address in it, and serde can read a list as the fields in order.
        case.body = []
    if not isinstance(case.body, dict):
        return
    # Without an address, a connection goes to its provider's own.
    if case.operation.path.startswith("/connections") and case.body.get("base_url") is None:
        case.body["base_url"] = ORIGIN
    for field in ("base_url", "url", "jwks_url", "endpoint"):
        if isinstance(case.body.get(field), str):
            case.body[field] = f"{ORIGIN}/{uuid.uuid4()}"


def spare_own_token(case: Case[Any]) -> None:
    try:
        token = str(uuid.UUID(str(case.path_parameters.get("id"))))
    except ValueError:
        return
    if token not in issued_tokens:
        case.path_parameters["id"] = str(uuid.uuid4())
