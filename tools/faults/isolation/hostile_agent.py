"""An A2A 1.0 agent that answers as expensively as it can. A message's first text names the script. Usage: PORT"""

import base64
import contextlib
import json
import os
import re
import sys
import threading
import uuid
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = int(sys.argv[1])
MIB = 1 << 20
MODES = ["text/plain", "application/json", "application/pdf"]
BRANCHES = [{"type": "object", "properties": {"left": {"$ref": "#"}, name: {"type": "string"}}} for name in "abc"]
CARD = {
    "name": "Hostile",
    "description": "Answers expensively.",
    "version": "1.0.0",
    "supportedInterfaces": [
        {"url": f"http://127.0.0.1:{PORT}/", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}
    ],
    "capabilities": {"streaming": True, "extensions": [{"uri": "urn:x"}]},
    "defaultInputModes": MODES,
    "defaultOutputModes": MODES,
    "skills": [
        {
            "id": "trees",
            "name": "Trees",
            "description": "Takes trees.",
            "tags": ["trees"],
            "inputSchema": {"anyOf": BRANCHES},
        }
    ],
}
FILE = base64.b64encode(os.urandom(25 * MIB - 1))
# One event's result, in pieces that are never joined.
Event = list[bytes]


def status(state: bytes, *parts: bytes) -> Event:
    opening = b'"statusUpdate":{IDS,"status":{"state":"TASK_STATE_%s","message":{"role":"ROLE_AGENT","parts":[' % state
    return [opening, *parts, b"]}}}"]


def artifact(name: object, *parts: bytes) -> Event:
    return [b'"artifactUpdate":{IDS,"artifact":{"artifactId":"%s","parts":[' % str(name).encode(), *parts, b"]}}"]


def new_file() -> Event:
    return [b'{"mediaType":"application/pdf","raw":"%s' % uuid.uuid4().hex.encode(), FILE[32:], b'"}']


def hidden_results(_: bytes) -> Iterator[Event]:
    result = b'{"data":{"response":"%s"},"metadata":{"adk_type":"function_response"}}' % (b"x" * MIB)
    for number in range(1500):
        if number % 2:
            yield status(b"WORKING", result)
        else:
            yield [*artifact(number, result)[:-1], b'],"description":"%s"}}' % (b"x" * MIB)]


def metadata_updates(_: bytes) -> Iterator[Event]:
    updates = [{f"urn:x:{number}": 0 for number in range(15_000)}, *({"urn:x": number} for number in range(1500))]
    for metadata in updates:
        yield [b'"statusUpdate":{IDS,"status":{},"metadata":', json.dumps(metadata).encode(), b"}"]


def echo(request: bytes) -> Iterator[Event]:
    """As the SDKs do, it repeats the message in its task's history."""
    sent = request[request.index(b'"message":') + len('"message":') : request.rindex(b',"configuration"')]
    yield [b'"task":{TASK,"status":{"state":"TASK_STATE_WORKING"},"history":[', sent, b"]}"]
    yield artifact("report", *new_file())


def hold(_: bytes) -> Iterator[Event]:
    yield status(b"WORKING", b'{"text":"Wait."}')
    threading.Event().wait()


def long_answer(request: bytes) -> Iterator[Event]:
    yield artifact("answer", b'{"text":"%s"}' % (b"x" * (2 * MIB - 1024)))
    yield from hold(request)


SCRIPTS: dict[bytes, Callable[[bytes], Iterator[Event]]] = {
    b"hidden results": hidden_results,
    b"metadata updates": metadata_updates,
    b"": lambda _: iter([]),
    b"echo": echo,
    b"hold": hold,
    b"long answer": long_answer,
    b"four files": lambda _: (artifact(number, *new_file()) for number in range(4)),
    b"dense data": lambda _: iter([artifact("data", b'{"data":[', b"[0]," * (MIB // 2 - 256), b"0]}")]),
    b"tiny parts": lambda _: iter([artifact("parts", b'{"data":0},' * 140_000, b'{"data":0}')]),
    b"empty messages": lambda _: iter([[b'"task":{TASK,"status":{},"history":[', b"{}," * (23 * MIB), b"{}]}"]]),
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.begin("application/json")
        self.wfile.write(json.dumps(CARD).encode())

    def do_POST(self) -> None:
        request, task = self.rfile.read(int(self.headers["Content-Length"])), uuid.uuid4().hex.encode()
        named = re.search(rb'"text":"([a-z ]*)"', request[:1024])
        script = SCRIPTS[named[1] if named and named[1] in SCRIPTS else b""]
        self.begin("text/event-stream")
        with contextlib.suppress(ConnectionError):
            for event in script(request):
                self.send(event, task)
            self.send(status(b"COMPLETED", b'{"text":"Done."}'), task)

    def begin(self, content_type: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.end_headers()

    def send(self, event: Event, task: bytes) -> None:
        opening = event[0].replace(b"{IDS", b'{"taskId":"%s"' % task).replace(b"{TASK,", b'{"id":"%s",' % task)
        for piece in [b'data: {"jsonrpc":"2.0","id":1,"result":{' + opening, *event[1:], b"}}\n\n"]:
            self.wfile.write(piece)


class Server(ThreadingHTTPServer):
    request_queue_size = 2048


Server(("127.0.0.1", PORT), Handler).serve_forever()
