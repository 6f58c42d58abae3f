"""Load from wrk, with every reply checked by load.lua."""

import secrets
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from bench.servers import Target
from rig import web
from rig.process import output_of

CONNECTIONS = 32
SCRIPT = Path(__file__).with_name("load.lua")


@dataclass(frozen=True)
class Outcome:
    replies: int
    per_second: float
    p50_ms: float
    p99_ms: float
    server_cpu_us: float


def load(
    target: Target, kind: str, seconds: int, *, ids: Path | None = None, most: int = 0, connections: int = CONNECTIONS
) -> Outcome:
    """Raises unless every reply was right. `most`, if given, ends the load after that many replies."""
    url = target.door.link if kind in ("card", "bad links") else target.door.url
    web.loopback_port(url)
    settings = {
        "LOAD": kind,
        "KEY": target.door.key,
        "TEXT": target.stream_text if kind == "stream" else target.send_text,
        "CHUNKS": str(target.chunks),
        "NONCE": secrets.token_hex(8),
        "IDS": str(ids),
        "MOST": str(most),
    }
    cpu_before = target.server.cpu_seconds()
    command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=60s", f"--script={SCRIPT}", url]
    *numbers, first_bad = output_of(command, env=settings).partition("RESULT ")[2].split(" ", 5)
    cpu = target.server.cpu_seconds() - cpu_before
    good, failed, micros, p50, p99 = map(int, numbers)
    if failed or not good:
        raise RuntimeError(f"{kind}: {good} right replies and {failed} failures. First wrong reply: {first_bad}")
    return Outcome(good, good / micros * 1e6, p50 / 1000, p99 / 1000, cpu / good * 1e6)


def measure(
    target: Target, kind: str, seconds: int, ids: Path | None = None, connections: int = CONNECTIONS
) -> Outcome:
    """A load after a second of warm-up. Without `ids`, a get reads one new task."""
    with tempfile.NamedTemporaryFile("w") as one_id:
        if kind == "get" and not ids:
            print(target.door.send(target.send_text).id, file=one_id, flush=True)
            ids = Path(one_id.name)
        load(target, kind, 1, ids=ids, connections=4)
        settle(target)
        return load(target, kind, seconds, ids=ids, connections=connections)


def settle(target: Target) -> None:
    """wrk leaves with requests in flight. Waits until they are worked off, so that the next load does not pay."""
    for _ in range(100):
        before = target.server.cpu_seconds()
        time.sleep(0.2)
        if target.server.cpu_seconds() - before < 0.02:
            return
