"""An agent behind the door, beside the same agent called directly."""

import base64
import json
import random
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from bench.run import SERVER_CPU, Run, Table, median_milliseconds
from rig import web
from rig.door import Door, Task, message
from rig.installation import running
from rig.web import Json

PDF = "application/pdf"


class EchoAgent(BaseHTTPRequestHandler):
    """Answers at once, with the parts that it was sent."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        interface = {"url": f"http://{self.headers['Host']}/", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}
        skill = {"id": "echo", "name": "Echo", "description": "Repeats.", "tags": ["echo"]}
        modes = {name: ["text/plain", PDF] for name in ("defaultInputModes", "defaultOutputModes")}
        card = {"name": "Echo", "description": "Repeats.", "version": "1.0.0", "capabilities": {}, "skills": [skill]}
        self.reply({**card, **modes, "supportedInterfaces": [interface]})

    def do_POST(self) -> None:
        call = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        sent = call["params"]["message"]
        artifacts = [{"artifactId": "echo", "parts": sent["parts"]}]
        status = {"state": "TASK_STATE_COMPLETED"}
        task = {"id": sent["messageId"], "contextId": "echo", "status": status, "artifacts": artifacts}
        self.reply({"jsonrpc": "2.0", "id": call["id"], "result": {"task": task}})

    def reply(self, document: Json) -> None:
        body = json.dumps(document).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "max-age=600")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Prints nothing, since the tables go to the same terminal."""


@contextmanager
def echo_agent() -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), EchoAgent) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def echo(door: Door, part: Json) -> Task:
    params = {**message(""), "configuration": {"historyLength": 0}}
    params["message"]["parts"] = [part]
    task = door.call("SendMessage", params)["task"]
    if task["artifacts"][0]["parts"] != [part]:
        raise web.RefusedError("the part came back changed")
    return Task.read(task).completed()


def fetch(url: str, headers: Mapping[str, str], content: bytes) -> None:
    if web.request("GET", url, None, headers).ok().body != content:
        raise web.RefusedError("the file came back changed")


def upstream(_: Run) -> None:
    """a file to an agent and back: directly, through the door and with the CLI; and its download from the API"""
    table = Table("An agent behind the door", "File", "Directly, ms", "A2A, ms", "Ratio", "API download, ms", "CLI, ms")
    with (
        echo_agent() as address,
        running(cpu=SERVER_CPU) as (installation, server, owner),
        tempfile.TemporaryDirectory() as folder,
    ):
        engine = {"kind": "upstream", "counterparty": owner.create("/counterparties", url=address)}
        door, directly = owner.open_door(owner.create_agent("Front", engine=engine)), Door(address, address, "")
        for title, size, times in [("1 KiB", 1 << 10, 200), ("1 MiB", 1 << 20, 15), ("25 MiB", 25 << 20, 3)]:
            content, path = random.Random(size).randbytes(size), Path(folder, "sent.pdf")
            path.write_bytes(content)
            part = {"raw": base64.b64encode(content).decode(), "filename": path.name, "mediaType": PDF}
            alone, fronted = (median_milliseconds(partial(echo, to, part), times) for to in (directly, door))
            task = f"/tasks/{echo(door, part).id}"
            file = f"{server.url}{task}/files/{owner.call('GET', task)['artifacts'][0]['files'][0]['id']}"
            download = median_milliseconds(partial(fetch, file, owner.headers, content), 3)
            words = ["call", door.link, f"--key={door.key}", f"--file={path}", f"--save-to={folder}"]
            table.row(
                title,
                alone,
                fronted,
                fronted / alone,
                download,
                median_milliseconds(partial(installation.run, *words), 3),
            )
