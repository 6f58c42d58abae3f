"""An agent behind the door, beside the same agent called directly."""

import base64
import hashlib
import json
import random
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from bench.memory import peak_mib_during
from bench.run import SERVER_CPU, Run, Table, median_milliseconds
from rig import web
from rig.door import Door, Task, message
from rig.installation import running
from rig.owner import Owner
from rig.web import Json

PDF = "application/pdf"
LARGEST_FILE_MIB = 25


def file_part(content: bytes) -> Json:
    return {"raw": base64.b64encode(content).decode(), "filename": "sent.pdf", "mediaType": PDF}


def content_of(size: int) -> bytes:
    return random.Random(size).randbytes(size)


def digest_part(file: Json) -> Json:
    return {"text": hashlib.sha256(file["raw"].encode()).hexdigest()}


def answer_to(parts: list[Json]) -> list[Json]:
    match parts[0].get("text", "").split():
        case ["digest"]:
            return [digest_part(parts[1])]
        case ["file", size]:
            return [file_part(content_of(int(size)))]
    return parts


class EchoAgent(BaseHTTPRequestHandler):
    """Answers at once, with the parts that it was sent, unless it is asked for a file or for the digest of one."""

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
        artifacts = [{"artifactId": "echo", "parts": answer_to(sent["parts"])}]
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


def front(owner: Owner, address: str) -> Door:
    engine = {"kind": "upstream", "counterparty": owner.create("/counterparties", url=address)}
    return owner.open_door(owner.create_agent("Front", engine=engine))


def exchange(door: Door, parts: list[Json], expected: Json) -> Task:
    params = {**message(""), "configuration": {"historyLength": 0}}
    params["message"]["parts"] = parts
    task = door.call("SendMessage", params)["task"]
    if task["artifacts"][0]["parts"] != [expected]:
        raise web.RefusedError("the answer is not the expected part")
    return Task.read(task).completed()


def echo(door: Door, part: Json) -> Task:
    return exchange(door, [part], part)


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
        door, directly = front(owner, address), Door(address, address, "")
        for title, size, times in [("1 KiB", 1 << 10, 200), ("1 MiB", 1 << 20, 15), ("25 MiB", 25 << 20, 3)]:
            content, path = content_of(size), Path(folder, "sent.pdf")
            path.write_bytes(content)
            part = file_part(content)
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


def file_memory(run: Run) -> None:
    """the memory that a file of 25 MiB takes on its way to an agent, and on its way from one"""
    table = Table("Memory for a file", "Way", "File, MiB", "Idle MiB", "Peak MiB", "Times its size")

    def upload(door: Door, size: int) -> None:
        file = file_part(content_of(size))
        exchange(door, [{"text": "digest"}, file], digest_part(file))

    def download(door: Door, size: int) -> None:
        exchange(door, [{"text": f"file {size}"}], file_part(content_of(size)))

    for way, move in {"to an agent": upload, "from an agent": download}.items():
        # A fresh server for each, since a used one hides the file in memory that it has freed.
        with echo_agent() as address, running(cpu=SERVER_CPU) as (_, server, owner):
            door = front(owner, address)
            # So that what is loaded on first use is not charged to the file.
            move(door, 1 << 10)
            idle, peak = server.anonymous_mib(), peak_mib_during(server, partial(move, door, LARGEST_FILE_MIB << 20))
        times = (peak - idle) / LARGEST_FILE_MIB
        table.row(way, LARGEST_FILE_MIB, idle, peak, times)
        run.at_most(f"Memory for a file of {LARGEST_FILE_MIB} MiB {way}, against its size", times, 2, "times")
