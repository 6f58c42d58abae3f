"""The servers under load. Each starts fresh, with an empty store, on the server's core."""

import contextlib
import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.run import SERVER_CPU
from rig import places, shop
from rig.door import Door
from rig.installation import running
from rig.process import Command, Process, free_port, output_of

DOORPLATE = "doorplate"
TITLES = {
    DOORPLATE: "Doorplate, SQLite",
    "axum": "Bare axum",
    "rust": "Rust SDK, in memory",
    "js": "JS SDK, SQLite",
    "python": "Python SDK, SQLite",
}
PEER_SOURCES = places.TOOLS / "bench/peers"
PEERS = places.CACHE / "peers"
RUST_PEERS = PEERS / "target/release/examples"


@dataclass(frozen=True)
class Target:
    server: Process
    door: Door
    # What to say for the answer whole and in pieces.
    send_text: str = shop.QUESTION
    stream_text: str = shop.QUESTION


@contextlib.contextmanager
def start(name: str) -> Iterator[Target]:
    if name == DOORPLATE:
        with running(cpu=SERVER_CPU) as (_, server, owner):
            yield Target(server, owner.open_door(shop.create(owner)))
        return
    port, key = free_port(), secrets.token_hex(16)
    settings = {"PEER_KEY": key, "NODE_ENV": "production", "OTEL_INSTRUMENTATION_A2A_SDK_ENABLED": "false"}
    with places.scratch() as folder:
        command = peer_command(name, port, Path(folder) / "tasks.db")
        with Process(command, port, env=settings, cpu=SERVER_CPU) as peer:
            door = Door(f"{peer.url}/.well-known/agent-card.json", f"{peer.url}/", key)
            yield Target(peer, door, stream_text="stream")


def peer_command(name: str, port: int, database: Path) -> Command:
    if name == "js":
        migrator = PEERS / "node/node_modules/.bin/a2a-db"
        output_of([migrator, "upgrade", "--store", "tasks", "--url", f"sqlite:{database}"])
        return ["node", PEERS / "node/server.js", port, database]
    if name == "python":
        return [places.python_of("sdk-v1"), PEER_SOURCES / "python/server.py", port, database]
    return [RUST_PEERS / {"axum": "bare", "rust": "peer"}[name], port]
