"""Load from wrk, with every reply checked by load.lua."""

import secrets
import time
from dataclasses import dataclass
from pathlib import Path

from bench.run import Run
from bench.servers import Target
from rig import web
from rig.process import output_of

CONNECTIONS = 32
# An agent's visitors may send 600 messages a minute whatever its settings, so their load moves from agent to agent.
VISITS_PER_AGENT = 550
SCRIPT = Path(__file__).with_name("load.lua")


@dataclass(frozen=True)
class Outcome:
    replies: int
    per_second: float
    p50_ms: float
    p99_ms: float
    server_cpu_us: float
    server_mib: float


def load(
    target: Target,
    kind: str,
    seconds: int,
    *,
    ids: Path | None = None,
    most: int = 0,
    connections: int = CONNECTIONS,
    pause_ms: float = 0,
) -> Outcome:
    """Raises unless every reply was right. `most`, if given, ends the load after that many replies.

    With `pause_ms`, each connection waits about that long before each request.
    """
    url = target.door.link if kind in ("card", "bad links") else target.door.url
    web.loopback_port(url)
    settings = {
        "LOAD": kind,
        "KEY": target.door.key,
        "TEXT": target.stream_text if kind.endswith("stream") else target.send_text,
        "NONCE": secrets.token_hex(8),
        "IDS": str(ids),
        "MOST": str(most),
        "VISITS_PER_AGENT": str(VISITS_PER_AGENT),
        "PAUSE_MS": str(pause_ms),
    }
    cpu_before = target.server.cpu_seconds()
    command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=60s", f"--script={SCRIPT}", url]
    *numbers, first_bad = output_of(command, env=settings).partition("RESULT ")[2].split(" ", 5)
    if not target.server.is_running():
        raise RuntimeError(f"{kind}: the server ended during the load:\n{target.server.log()[-2000:]}")
    cpu = target.server.cpu_seconds() - cpu_before
    good, failed, micros, p50, p99 = map(int, numbers)
    if failed or not good:
        raise RuntimeError(f"{kind}: {good} right replies and {failed} failures. First wrong reply: {first_bad}")
    return Outcome(good, good / micros * 1e6, p50 / 1000, p99 / 1000, cpu / good * 1e6, target.server.anonymous_mib())


def measure(run: Run, target: Target, kind: str, ids: Path | None = None, connections: int = CONNECTIONS) -> Outcome:
    """A load of the run's length, after a warm-up."""
    warm_up(target, kind, ids)
    with run.attached(target.server):
        return load(target, kind, run.seconds, ids=ids, connections=connections)


def warm_up(target: Target, kind: str, ids: Path | None = None) -> None:
    load(target, kind, 1, ids=ids, connections=4)
    settle(target)


def fill(target: Target, ids: Path, count: int, connections: int = CONNECTIONS) -> int:
    """Sends at least `count` messages, and adds their tasks' ids to the file. Returns how many it sent."""
    sent = 0
    while sent < count:
        # wrk waits out its time even after the last reply, so the bursts are short.
        sent += load(target, "fill", 2, ids=ids, most=count - sent, connections=connections).replies
    settle(target)
    return sent


def settle(target: Target) -> None:
    """wrk leaves with requests in flight. Waits until they are worked off, so that the next load does not pay."""
    for _ in range(100):
        before = target.server.cpu_seconds()
        time.sleep(0.2)
        if target.server.cpu_seconds() - before < 0.02:
            return
