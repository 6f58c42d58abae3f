"""Connections that are opened, and then neither finished nor read."""

import contextlib
import json
import socket
import time
from collections import Counter
from collections.abc import Iterator
from urllib.parse import urlsplit

from faults.isolation.scene import MIB, HostileAgent, Scene, fresh, sending, tally, text_part, watched
from rig.door import Door, envelope, message
from rig.process import wait_until

# Long enough for every request that waits for room to be refused.
HOLD_SECONDS = 7


@contextlib.contextmanager
def opened(scene: Scene, count: int) -> Iterator[list[socket.socket]]:
    with contextlib.ExitStack() as stack:
        connections = [stack.enter_context(socket.socket()) for _ in range(count)]
        for connection in connections:
            # The kernel would otherwise take a reply off the server's hands.
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            connection.connect(("127.0.0.1", scene.server.port))
            connection.setblocking(False)
        yield connections


def request(door: Door, body: bytes) -> bytes:
    head = f"POST {urlsplit(door.url).path} HTTP/1.1\r\nX-Embed-Key: {door.key}\r\nContent-Length: {len(body)}\r\n\r\n"
    return head.encode() + body


def hold(scene: Scene, requests: list[bytes], seconds: float = HOLD_SECONDS) -> str:
    """Sends as much of each request as the server takes, and reads only each reply's status."""
    with opened(scene, len(requests)) as connections:
        unsent = {connection: memoryview(text) for connection, text in zip(connections, requests, strict=True) if text}
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            for connection, rest in list(unsent.items()):
                try:
                    unsent[connection] = rest[connection.send(rest) :]
                except BlockingIOError:
                    continue
                except OSError:
                    unsent[connection] = rest[:0]
            unsent = {connection: rest for connection, rest in unsent.items() if rest}
            time.sleep(0.01)
        return tally(Counter(map(state_of, connections)))


def state_of(connection: socket.socket) -> str:
    try:
        line = connection.recv(12)
    except BlockingIOError:
        return "held"
    except OSError:
        return "closed"
    return f"HTTP {line[-3:].decode()}" if line else "closed"


def unread_replies(times: int) -> str:
    """600 reads of a task of 4 MiB."""
    with fresh() as scene:
        (door,) = scene.lookup()
        task = door.send(json.loads(text_part(4))["text"])
        read = request(door, json.dumps(envelope("GetTask", {"id": task.id})).encode())
        return watched(scene, lambda: hold(scene, [read] * 600 * times))


def unread_streams(times: int) -> str:
    """64 subscribers to each of ten tasks whose answer so far has 2 MiB."""
    with fresh() as scene, HostileAgent() as agent:
        requests = []
        for door in scene.fronting(agent, times):
            for _ in range(10):
                task = door.call(
                    "SendMessage", {**message("long answer"), "configuration": {"returnImmediately": True}}
                )
                wait_until(lambda: door.get(task["task"]["id"]).answer, "it has answered", pause=0.2)  # noqa: B023
                subscription = envelope("SubscribeToTask", {"id": task["task"]["id"]})
                requests += [request(door, json.dumps(subscription).encode())] * 64
        return watched(scene, lambda: hold(scene, requests))


def unfinished_uploads(times: int) -> str:
    """600 uploads of 4 MiB that stop one byte short."""
    with fresh() as scene:
        (door,) = scene.lookup()
        upload = request(door, b"".join(sending(text_part(4))()))[:-1]
        return watched(scene, lambda: hold(scene, [upload] * 600 * times))


def members_uploads(times: int) -> str:
    """100 uploads of 32 MiB to the management API that stop one byte short."""
    with fresh() as scene:
        lines = [
            "POST /skills HTTP/1.1",
            f"Authorization: Bearer {scene.attacker.token}",
            f"Content-Length: {32 * MIB}",
        ]
        head = "\r\n".join([*lines, "", ""])
        upload = head.encode() + b" " * (32 * MIB - 1)
        return watched(scene, lambda: hold(scene, [upload] * 100 * times))


def silent_connections(_: int) -> str:
    """More connections than the server takes, from the other team's own address: silent, or with an endless header."""
    with fresh("--max-connections", "8000") as scene:
        endless = b"GET / HTTP/1.1\r\nX: " + b"x" * 60_000
        return watched(scene, lambda: hold(scene, [b""] * 9000, 2) + "; " + hold(scene, [endless] * 9000, 4))


def members_replies(times: int) -> str:
    """200 reads and empty edits of a skill of 7.8 MB."""
    with fresh() as scene:
        skill = scene.attacker.create("/skills", name="Long", description="Long.", body="crate " * 1_300_000)
        head = f" /skills/{skill} HTTP/1.1\r\nAuthorization: Bearer {scene.attacker.token}\r\n"
        requests = [f"GET{head}\r\n".encode(), f"PATCH{head}Content-Length: 2\r\n\r\n{{}}".encode()]
        return watched(scene, lambda: hold(scene, requests * 100 * times))


def long_heads(times: int) -> str:
    """Ten partners each open 1,000 requests with a header of 60 KB, and send no body."""
    with fresh() as scene:
        header = b"\r\nX: " + b"x" * 60_000 + b"\r\n"
        heads = [request(door, b"{}").replace(b"\r\n", header, 1)[:-1] for door in scene.lookup(10 * times)]
        return watched(scene, lambda: hold(scene, heads * (1000 // times)))
